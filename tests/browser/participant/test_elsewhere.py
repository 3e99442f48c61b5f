"""One run in two tabs or on two devices, and stopping without a connection."""

import pytest
from playwright.sync_api import expect

from tests.support.device_faults import BLOCK_STORAGE
from tests.support.server import eventually
from tests.support.studies import exported, link, run_of, tiny
from tests.support.visitor import Participant, hold_back

ITEMS = "{rows: [{text: one}, {text: two}, {text: three}]}"
CARRIED_ON = "You have carried on in another tab"
ALREADY_ANSWERED = "your earlier answer was kept"


def written(settings=""):
    return tiny(f"{{name: a, task: yes-no, show: text, {settings}}}", items=ITEMS)


def also_on(page, first, *, is_asked=False):
    """The same person, with the first trial open on another page."""
    first.trial()
    second = Participant(page, first.lab)
    second.token = first.token
    page.goto(first.own_link)
    if is_asked:
        second.press("That was me")
    expect(page.locator(".controls:enabled")).to_be_visible()
    return second


def responses(participant):
    return [row["response"] for row in exported(participant.lab, participant.launched)[1:]]


def wait_until(participant, page, **wanted):
    def is_so():
        page.wait_for_timeout(20)
        run = run_of(participant.lab, participant.token)
        return all(getattr(run, name) == value for name, value in wanted.items())

    eventually(is_so)


def stop(participant):
    participant.press("Stop taking part")
    participant.page.get_by_role("dialog").get_by_role("button", name="Stop").click()


def no(trial):
    return "no"


def test_a_second_tab_gives_way_and_carries_on_from_the_first_unanswered_trial(start, page):
    first = start(written())
    second = also_on(page.context.new_page(), first)
    first.answer()

    expect(second.page.get_by_role("alert")).to_contain_text(CARRIED_ON)
    expect(second.page.locator("[data-trial]")).to_have_count(0)
    second.press("Carry on")
    assert second.trial().number == 3
    second.finish(no)

    assert first.code == second.code
    assert responses(first) == ["yes", "no", "no"]


def test_a_tab_that_was_left_behind_lets_no_trial_time_out(start, page):
    first = start(written("time_limit_s: 60"))
    second = also_on(page.context.new_page(), first)

    expect(page.get_by_role("alert")).to_contain_text(CARRIED_ON)
    expect(page.locator("[data-trial]")).to_have_count(0)
    expect(second.page.locator(".controls")).to_be_enabled()


@pytest.mark.parametrize("is_blocked", [False, True], ids=["second device", "storage blocked"])
def test_an_answer_that_came_second_is_not_dropped_in_silence(start, page, new_page, is_blocked):
    if is_blocked:
        page.context.add_init_script(BLOCK_STORAGE)
    first = start(written())
    other = page.context.new_page() if is_blocked else new_page()
    second = also_on(other, first, is_asked=is_blocked)
    first.answer()
    first.answer()
    wait_until(first, page, answered=3)
    second.answer(no)

    expect(second.page.get_by_role("alert")).to_contain_text(ALREADY_ANSWERED)
    second.press("Carry on")
    assert second.answer(no).number == 4
    assert second.code
    assert responses(first) == ["yes", "yes", "no"]


def test_coming_back_to_a_device_takes_an_answered_trial_away(start, page, new_page):
    first = start(written())
    also_on(new_page(), first).answer()
    wait_until(first, page, answered=2)
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")

    expect(page.get_by_role("alert")).to_contain_text(CARRIED_ON)
    first.press("Carry on")
    assert first.trial().number == 3


def test_an_unsent_answer_that_was_overtaken_is_reported_on_return(start, page, new_page):
    hold_back(page, "**/answers")
    first = start(written())
    second = also_on(new_page(), first)
    first.answer()
    second.answer(no)
    wait_until(first, page, answered=2)
    later = page.context.new_page()
    later.goto(first.own_link)

    expect(later.get_by_role("alert")).to_contain_text(ALREADY_ANSWERED)
    assert responses(first) == ["no"]


@pytest.mark.parametrize("address", ["run", "link"])
def test_stopping_offline_is_sent_when_a_page_next_opens(lab, server, start, page, address):
    participant = start(written())
    participant.trial()
    page.context.set_offline(True)
    participant.answer()
    stop(participant)
    expect(page.get_by_text("Saving your answers")).to_be_visible()
    url = participant.own_link if address == "run" else server.url + link(lab, participant.launched)
    page.close()
    page.context.set_offline(False)
    later = page.context.new_page()
    later.goto(url)

    wait_until(participant, later, status="quit", answered=2)
    if address == "run":
        expect(later.locator("[data-ending=quit]")).to_be_visible()
    expect(later.locator("[data-trial]")).to_have_count(0)
    later.wait_for_function("() => !/:(stopped|answer):/.test(Object.keys(localStorage).join())")


def test_stopping_in_one_tab_stops_the_other(start, page):
    first = start(written())
    second = also_on(page.context.new_page(), first)
    stop(first)

    assert (first.ending, second.ending) == ("quit", "quit")
