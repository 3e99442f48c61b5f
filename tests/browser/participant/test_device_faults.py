"""Faults of real phones and old browsers, injected into Chromium."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import bidaku
from bidaku.app.building.launch import launch
from tests.support import device_faults as faults
from tests.support.media import recording
from tests.support.studies import exported, link, tiny
from tests.support.visitor import WATCH_AUDIO

JUDGE = "{name: judge, task: yes-no, items: {words: 1}}"
OLD_BROWSER = "Please update it, or open this link in another browser"
# Gives the time in the stream that was being heard, by the latest context's own clock.
PRESS_AT = """(seconds) => {
    const { context, when, length, buffer } = played.at(-1) ?? {};
    const position = context?.currentTime - when + buffer?.duration - length;
    if (played.length < 2 || position < seconds) return false;
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key: " ", bubbles: true }));
    return 1000 * (position - context.outputLatency);
}"""


def detection():
    items = "{rows: [{sound: s.wav, target: t.wav, onsets: 1000}]}"
    assets = {"s.wav": recording(seconds=2.5), "t.wav": recording()}
    return tiny("{name: a, task: detect, window_ms: 900}", items=items, assets=assets)


def only_answer(participant):
    assert participant.ending == "complete"
    [_, row] = exported(participant.lab, participant.launched)
    return row


@pytest.mark.parametrize("fault", ["DIVIDED_TIMESTAMP", "EMPTY_TIMESTAMP"])
def test_presses_are_timed_rightly_though_the_output_timestamp_is_wrong(start, page, fault):
    page.add_init_script(getattr(faults, fault))
    page.add_init_script(WATCH_AUDIO)
    participant = start(detection())
    pressed_at = page.wait_for_function(PRESS_AT, arg=1.3).json_value()

    assert float(only_answer(participant)["response"]) == pytest.approx(pressed_at, abs=100)


def test_a_context_that_refuses_to_resume_is_replaced_at_a_press(start, page):
    page.add_init_script(faults.RESUME_REJECTS)
    participant = start(tiny(JUDGE))
    expect(page.get_by_role("button", name="Turn the sound on")).to_be_focused()
    expect(page.get_by_role("button", name="Yes")).to_be_disabled()
    participant.press("Turn the sound on")

    assert only_answer(participant.finish())["stalls"] == "0"


def test_a_clock_that_froze_between_trials_is_noticed(start, page):
    page.add_init_script(faults.FREEZES_AFTER_CALL)
    participant = start(tiny("{name: a, task: page, text: Hi}", JUDGE))
    participant.trial()
    page.evaluate("takeCall()")
    participant.answer()
    participant.press("Turn the sound on")

    assert participant.finish().ending == "complete"


def test_a_stream_goes_on_from_where_a_call_froze_it_and_presses_keep_their_times(start, page):
    page.add_init_script(faults.FREEZES_AFTER_CALL + WATCH_AUDIO)
    participant = start(detection())
    page.wait_for_function("() => played[1]?.context.currentTime > played[1]?.when + 0.3")
    heard = page.evaluate("takeCall().then(() => played[1].context.currentTime - played[1].when)")
    expect(page.get_by_role("button", name="Turn the sound on")).to_be_focused()
    page.keyboard.press("Space")
    expect(page.get_by_role("button", name="Turn the sound on")).to_be_hidden()
    pressed_at = page.wait_for_function(PRESS_AT, arg=1.3).json_value()

    assert page.evaluate("played.map(({length}) => length).slice(2)") == pytest.approx(
        [2.5 - heard], abs=0.01
    )
    row = only_answer(participant)
    assert float(row["response"]) == pytest.approx(pressed_at, abs=100)
    assert row["stalls"] == "1"


def test_no_latency_is_stored_where_the_browser_does_not_give_it(start, page):
    page.add_init_script(faults.NO_OUTPUT_LATENCY)
    assert only_answer(start(tiny(JUDGE)).finish())["output_latency_ms"] == ""


@pytest.mark.parametrize("lacks", ["AbortSignal.timeout", "AudioContext", "modern syntax"])
def test_an_old_browser_is_told_to_update_and_takes_no_place(lab, server, page, lacks):
    if lacks == "modern syntax":
        page.add_init_script("addEventListener('error', (event) => event.preventDefault())")
        page.route(
            re.compile("/study.js"),
            lambda to: to.fulfill(body="# #", content_type="text/javascript"),
        )
    else:
        page.add_init_script(f"delete window.{lacks}")
    page.goto(server.url + link(lab, launch(lab, tiny())))

    expect(page.get_by_role("alert")).to_contain_text(OLD_BROWSER)
    expect(page.get_by_role("alert")).to_be_in_viewport()
    page.evaluate("document.getAnimations().forEach((delay) => delay.finish())")
    expect(page.get_by_text("Reload this page")).to_be_hidden()
    expect(page.get_by_role("button", name="I agree")).to_be_disabled()


def test_the_check_needs_neither_modules_nor_syntax_newer_than_es5(lab, server, page):
    page.add_init_script("delete window.AbortSignal")
    page.route(re.compile("/study.js"), lambda route: route.abort())
    with page.expect_response("**/start.js") as check:
        page.goto(server.url + link(lab, launch(lab, tiny())))

    expect(page.get_by_role("alert")).to_contain_text(OLD_BROWSER)
    code = re.sub(r"/\*.*?\*/|//[^\n]*", "", check.value.text(), flags=re.DOTALL)
    assert not re.search(r"=>|`|\?[.?]|\.\.\.|,\s*\)|\b(let|const|class|import|export|of)\b", code)


def test_every_user_select_has_the_prefix_that_safari_needs():
    for sheet in Path(bidaku.__file__).parent.glob("static/**/*.css"):
        styles = sheet.read_text()
        assert styles.count(" user-select:") == styles.count(" -webkit-user-select:"), sheet
