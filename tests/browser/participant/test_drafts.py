"""What is typed or marked: Enter, reloads, blanks and time limits."""

import json
import re

import pytest
from playwright.sync_api import expect

from bidaku.app.building.launch import launch
from tests.support.server import eventually
from tests.support.studies import exported, join, link, run_of, tiny
from tests.support.visitor import Participant

FORM = "{name: about, task: form, questions: language-background}"
TYPED = "{name: a, task: typed, key: form, play: none, show: form, symbols: [ʃ]%s}"
MARKED = "{name: b, task: boundaries, play: none, show: form%s}"
ITEMS = "{rows: [{form: ba.ku di}]}"
LIMIT = ", time_limit_s: 60"


def answers(participant, *columns):
    rows = exported(participant.lab, participant.launched)[1:]
    return [tuple(row[column] for column in columns) for row in rows]


def drafts(page):
    return page.evaluate("Object.keys(localStorage).filter((key) => key.includes(':draft:'))")


def test_enter_leads_through_a_questionnaire_and_never_ends_it(lab, start, page):
    participant = start(tiny(FORM))
    page.get_by_role("textbox").first.click()
    page.keyboard.type("Welsh\nFrench\n \n\nOne line.\n And another.\n")
    expect(page.locator(".controls")).to_be_enabled()
    assert run_of(lab, participant.token).answered == 1
    participant.press("Next")

    assert participant.code
    assert json.loads(answers(participant, "response")[0][0]) == {
        "first_language": "Welsh",
        "other_languages": "French",
        "hearing_difficulty": "No",
        "listened_on": "",
        "comments": "One line. And another.",
    }


def test_enter_on_the_own_link_opens_it_and_gives_no_answer(start, page):
    start(tiny(MARKED % "", items=ITEMS))
    expect(page.locator(".controls:enabled")).to_be_visible()
    page.get_by_text("In case you are interrupted").press("Enter")

    expect(page.get_by_text(re.compile("^http"))).to_be_in_viewport(ratio=0.9)
    expect(page.locator(".controls:enabled")).to_be_visible()


def test_the_enter_that_ends_a_composition_gives_no_answer(lab, start, page):
    participant = start(tiny(TYPED % "", items=ITEMS))
    expect(box := page.get_by_role("textbox")).to_be_focused()
    keyboard = page.context.new_cdp_session(page)
    keyboard.send("Input.imeSetComposition", {"text": "か", "selectionStart": 1, "selectionEnd": 1})
    keyboard.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter"})
    keyboard.send("Input.insertText", {"text": "蚊"})
    # As Safari reports it: after the composition has ended.
    late = {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229}
    keyboard.send("Input.dispatchKeyEvent", late)
    expect(box).to_be_enabled()
    page.keyboard.press("Enter")

    assert participant.code
    assert answers(participant, "response") == [("蚊",)]
    assert "text_without_keystrokes" not in run_of(lab, participant.token).signs


def test_what_was_entered_survives_a_reload_and_is_forgotten_once_answered(lab, start, page):
    participant = start(tiny(TYPED % "", MARKED % "", FORM, items=ITEMS))
    page.get_by_role("textbox").press_sequentially("ba")
    participant.press("ʃ")
    page.reload()
    expect(page.get_by_role("textbox")).to_have_value("baʃ")
    participant.press("Next")

    page.locator(".gap").nth(1).click()
    page.reload()
    expect(page.locator(".gap").nth(1)).to_have_attribute("aria-pressed", "true")
    participant.press("Next")

    page.get_by_label("Loudspeakers").check()
    page.get_by_role("textbox").first.press_sequentially("Welsh")
    assert len(drafts(page)) == 1
    page.reload()
    expect(page.get_by_label("Loudspeakers")).to_be_checked()
    participant.press("Next")

    assert participant.code
    [typed, marked, (form,)] = answers(participant, "response")
    assert (typed, marked) == (("baʃ",), ("ba.ku di",))
    assert {"Welsh", "Loudspeakers"} <= set(json.loads(form).values())
    assert drafts(page) == []
    assert run_of(lab, participant.token).signs == {"webdriver": 1}


def test_another_run_on_the_device_does_not_see_a_draft(lab, server, start, page):
    participant = start(tiny(FORM))
    page.get_by_role("textbox").first.fill("Welsh")
    page.goto(f"{server.url}/run/{join(lab, participant.launched)}")

    expect(page.get_by_role("textbox").first).to_be_editable()
    expect(page.get_by_role("textbox").first).to_have_value("")


@pytest.mark.parametrize("phase", [FORM, TYPED % ""])
def test_spaces_do_not_pass_for_a_required_answer(lab, start, page, phase):
    participant = start(tiny(phase, items=ITEMS))
    box = page.get_by_role("textbox").first
    box.fill(" \u00a0\u3000\u200b")
    participant.press("Next")

    expect(box).to_be_focused()
    assert box.evaluate("box => box.validity.valueMissing")
    assert run_of(lab, participant.token).answered == 1


def test_a_space_that_the_first_release_left_unsent_is_still_stored(start, page):
    participant = start(tiny(FORM))
    participant.trial()
    left = {"trial": 2, "response": {"first_language": " ", "comments": "Fun"}, "rt_ms": 9000.5}
    left |= {"output_latency_ms": None, "replays": 0, "focus_lost": 0, "pasted": False}
    left |= {"stalls": 0, "reloaded": False}
    kept = [f"bidaku:answer:{participant.token}:2", json.dumps(left)]
    page.evaluate("(kept) => localStorage.setItem(...kept)", kept)
    page.reload()

    assert participant.code
    assert json.loads(answers(participant, "response")[0][0])["comments"] == "Fun"


def test_a_time_limit_counts_down_and_keeps_what_was_entered(start, page):
    page.clock.install()
    unmarked = (MARKED % LIMIT).replace("name: b", "name: c")
    participant = start(tiny(TYPED % LIMIT, MARKED % LIMIT, unmarked, items=ITEMS))
    page.get_by_role("textbox").fill("bakudi")
    expect(page.get_by_role("timer")).to_contain_text("Time left: ")
    page.clock.fast_forward(50_000)
    expect(page.locator(".countdown [aria-live]")).to_contain_text("seconds")
    assert 0 < int(page.get_by_role("timer").inner_text().split()[2]) <= 10
    page.clock.fast_forward(10_000)
    page.locator(".gap").first.click()
    page.clock.fast_forward(60_000)
    expect(page.locator("[data-trial='4'] .controls:enabled")).to_be_visible()
    page.clock.fast_forward(60_000)

    assert participant.code
    assert answers(participant, "response", "timed_out", "correct", "similarity", "token_f") == [
        ("bakudi", "1", "0", "", ""),
        ("ba ku.di", "1", "0", "", ""),
        ("", "1", "0", "", ""),
    ]


def test_feedback_on_a_late_answer_shows_it_again_after_a_reload(lab, start, page):
    page.clock.install()
    participant = start(tiny(TYPED % f"{LIMIT}, feedback: yes", items=ITEMS))
    page.get_by_role("textbox").fill("bak")
    page.clock.fast_forward(60_000)
    eventually(lambda: page.wait_for_timeout(20) or run_of(lab, participant.token).answered == 2)
    page.reload()

    expect(page.get_by_role("alert")).to_contain_text("The time is up.")
    expect(page.get_by_role("textbox")).to_have_value("bak")
    expect(page.get_by_role("timer")).to_have_count(0)


def test_a_countdown_is_in_the_language_of_the_study(start, page):
    wording = "{language: es, agree: I agree}"
    start(tiny(TYPED % ", time_limit_s: 600", items=ITEMS, wording=wording))
    expect(page.get_by_role("timer")).to_have_text(re.compile(r"^Tiempo restante.*\d+ segundos$"))


def test_items_that_pass_briskly_show_no_countdown(start, page):
    start(tiny("{name: a, task: listen, items: {words: 3}, time_limit_s: 2}")).trial()
    assert page.locator(".countdown").count() == 0


def test_a_supervised_sitting_keeps_a_draft_and_a_stop_only_in_its_tab(lab, server, page):
    url = server.url + link(lab, launch(lab, tiny(FORM)), "supervised")
    participant = Participant(page, lab).agree(f"{url}?participant=7")
    page.get_by_role("textbox").first.fill("Welsh")
    page.reload()
    expect(page.get_by_role("textbox").first).to_have_value("Welsh")
    assert page.evaluate("localStorage.length") == 0

    page.route("**/quit", lambda route: route.abort())
    participant.press("Stop taking part")
    page.get_by_role("dialog").get_by_role("button", name="Stop").click()
    expect(page.get_by_text("Saving your answers")).to_be_visible()
    assert page.evaluate("localStorage.length") == 0
    page.on("dialog", lambda warning: warning.accept())
    page.reload()
    page.unroute_all()

    assert participant.ending == run_of(lab, participant.token).status == "quit"
    assert page.evaluate("sessionStorage.length") == 0
