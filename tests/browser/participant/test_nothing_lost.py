"""Slow servers, dead networks, reloads and blocked storage."""

import re

from playwright.sync_api import expect

from bidaku.app.building.launch import launch
from tests.support.device_faults import BLOCK_STORAGE
from tests.support.server import eventually
from tests.support.studies import exported, link, open_trials, run_of, tiny
from tests.support.visitor import Participant, hold_back


def stored(participant):
    return [int(row["trial"]) for row in exported(participant.lab, participant.launched)]


def test_no_code_appears_while_saves_are_delayed_by_ten_seconds(start, page):
    page.clock.install()
    held = hold_back(page, "**/answers")
    participant = start(tiny())
    for _ in range(3):
        participant.answer()

    expect(page.get_by_text("Saving your answers")).to_be_visible()
    for count in (1, 2, 3):
        eventually(lambda count=count: page.wait_for_timeout(20) or len(held) == count)
        page.clock.fast_forward(10_000 * (count > 1))
        assert len(stored(participant)) == count
        expect(page.locator("[data-ending]")).to_have_count(0)
        held[-1].continue_()

    assert participant.code
    assert stored(participant) == [1, 2, 3, 4]


def test_a_minute_offline_with_the_page_closed_loses_nothing(lab, server, start, page):
    page.clock.install()
    sounds = []
    page.on("requestfinished", lambda got: sounds.extend(re.findall(r"\.(flac|chunks)", got.url)))
    participant = start(tiny("{name: segment, task: boundaries, items: {sentences: 5}}"))
    needed = [trial.stimulus for trial in open_trials(lab, participant.token)]
    participant.answer()
    eventually(lambda: page.wait_for_timeout(20) or len(sounds) == len(set(needed)))
    eventually(lambda: page.evaluate("!Object.keys(localStorage).join().includes(':answer:')"))
    page.context.set_offline(True)
    for _ in range(3):
        participant.answer()
    for _ in range(12):
        with page.expect_event("requestfailed"):
            page.clock.run_for(5000)

    expect(page.locator("#trouble")).to_contain_text("contact lab@example.org", use_inner_text=True)
    expect(page.locator("#trouble")).to_be_visible()
    assert stored(participant) == [1, 2]
    page.close()
    page.context.set_offline(False)
    participant.page = participant.view = page = page.context.new_page()
    page.goto(server.url + link(lab, participant.launched))
    page.get_by_role("button", name="carry on").click()

    assert participant.answer().number == 6
    assert participant.code
    assert stored(participant) == [1, 2, 3, 4, 5, 6]
    assert {row["correct"] for row in exported(lab, participant.launched)[1:]} == {"1"}


def test_lost_and_false_receipts_are_retried_until_each_answer_is_stored_once(start, page):
    troubles = ["lost", "login page", "proxy", "ok"] * 3

    def meddle(route):
        trouble = troubles.pop(0)
        if trouble == "lost" and len(troubles) > 8:
            route.fetch()
        if trouble == "lost":
            return route.abort()
        if trouble == "ok":
            return route.continue_()
        return route.fulfill(status=200 if trouble == "login page" else 404, body="{}")

    page.route("**/answers", meddle)
    participant = start(tiny()).finish()

    assert (participant.ending, troubles) == ("complete", [])
    assert stored(participant) == [1, 2, 3, 4]


def test_a_refused_answer_names_the_contact_and_is_asked_again_after_a_reload(start, page):
    page.route("**/answers", lambda route: route.continue_(post_data='{"trial": 99}'), times=1)
    participant = start(tiny())
    first = participant.answer()

    expect(page.locator("[data-ending=failed]")).to_contain_text("lab@example.org")
    participant.given.clear()
    page.reload()

    assert participant.trial() == first
    assert participant.finish().ending == "complete"


def test_a_reload_resumes_at_the_first_unanswered_trial_and_is_recorded(lab, start, page):
    participant = start(tiny())
    plan = open_trials(lab, participant.token)
    participant.answer()
    participant.listen(participant.trial())

    page.reload()

    assert participant.trial() == plan[1]
    participant.finish()
    rows = exported(lab, participant.launched)[1:]
    assert [row["stimulus"] for row in rows] == [trial.stimulus for trial in plan]
    assert [row["reloaded"] for row in rows] == ["0", "1", "0"]
    assert exported(lab, participant.launched, "participants.csv")[0]["page_loads"] == "2"


def test_consent_is_sent_again_if_its_reply_is_lost_and_takes_no_second_place(lab, server, page):
    launched = launch(lab, tiny())
    page.goto(url := server.url + link(lab, launched))
    page.route(url, lambda route: route.fetch(max_redirects=0) and route.abort())
    page.get_by_role("button", name="I agree").click()
    for _ in range(2):
        page.wait_for_event("requestfailed")
    page.close()

    Participant(page.context.new_page(), lab).agree(url)

    assert len(exported(lab, launched, "participants.csv")) == 1


def test_with_cookies_and_storage_blocked_each_save_is_waited_for(start, page):
    page.add_init_script(BLOCK_STORAGE)
    held = hold_back(page, "**/answers", times=1)
    participant = start(tiny())
    participant.answer()

    expect(page.get_by_text("Saving your answers")).to_be_visible()
    expect(page.locator("[data-trial]")).to_have_count(0)
    held[0].continue_()

    assert participant.finish().ending == "complete"
    assert page.context.cookies() == []


def test_stopping_is_confirmed_keeps_the_answers_and_frees_the_place(lab, start, page):
    participant = start(tiny())
    participant.answer()
    participant.press("Stop taking part")
    participant.press("Carry on")
    participant.answer()
    participant.press("Stop taking part")
    page.get_by_role("dialog").get_by_role("button", name="Stop taking part").click()

    assert participant.ending == run_of(lab, participant.token).status == "quit"
    assert stored(participant) == [1, 2, 3]
