"""The wider vocabulary, as a participant meets it."""

from itertools import pairwise

import pytest
from playwright.sync_api import expect

from bidaku.app.building.launch import launch
from bidaku.study.wording import Wording
from tests.support.media import picture, recording
from tests.support.server import eventually
from tests.support.studies import exported, join, link, tiny
from tests.support.visitor import (
    SOUNDS,
    WATCH_AUDIO,
    Participant,
    hold_back,
    hold_back_sounds,
    hurry,
    let_one_sound_through,
)

STREAM = "{name: hear, task: listen, items: {stream: 390}}"
HEAD_START = 4


def answers(participant, *columns):
    rows = exported(participant.lab, participant.launched)[1:]
    return [tuple(row[column] for column in columns) for row in rows]


def test_a_stream_starts_with_time_in_hand_and_plays_with_no_gap(start, page):
    hurry(page, 5).add_init_script(WATCH_AUDIO)
    held = hold_back(page, SOUNDS)
    participant = start(tiny(STREAM.replace("listen,", "listen, start: button,")))

    for loaded in range(HEAD_START):
        eventually(lambda: page.wait_for_timeout(20) or held)
        share = f" {100 * loaded // HEAD_START}%" if loaded else ""
        expect(page.locator(".play")).to_have_text(f"Loading…{share}")
        let_one_sound_through(held.pop())
    expect(page.get_by_role("button", name="Play")).to_be_enabled()
    assert eventually(lambda: page.wait_for_timeout(20) or held)
    page.unroute_all()
    participant.finish()

    pieces = page.evaluate("played.map(({when, length}) => [when, length])")
    assert [length for _, length in pieces] == pytest.approx([10] * 5 + [4.6], abs=1e-4)
    assert [after[0] - sum(before) for before, after in pairwise(pieces)] == pytest.approx(
        [0] * 5, abs=1e-9
    )
    assert answers(participant, "stalls") == [("0",)]


def test_however_slow_the_line_a_stream_outlasts_an_outage_of_half_a_minute(start, page):
    start(tiny("{name: a, task: page, text: Hi}")).trial()
    cases = [(count, seconds) for count in (1, 3, 6, 60) for seconds in (0, 0.1, 7, 13, 40)]
    head_starts = page.evaluate(
        """async (cases) => {
          const { headStart } = await import("/static/run/media/files.js");
          return cases.map((each) => headStart(...each));
        }""",
        cases,
    )

    for (count, seconds), loaded in zip(cases, head_starts, strict=True):
        assert 1 <= loaded <= count
        assert all(30 + (n + 1 - loaded) * seconds <= 10 * n for n in range(loaded, count))
    assert head_starts[cases.index((60, 7))] == HEAD_START


def test_a_piece_that_comes_late_is_waited_for_and_recorded(start, page):
    hurry(page, 10).add_init_script(WATCH_AUDIO)
    held = hold_back_sounds(page, but_first=HEAD_START)
    participant = start(tiny(STREAM))

    page.wait_for_function("() => played[3]?.context.currentTime > played[3]?.when + 11")
    expect(page.get_by_role("button", name="Next")).to_be_disabled()
    assert held
    page.unroute_all()

    [(stalls,)] = answers(participant.finish(), "stalls")
    assert int(stalls) >= 1


def test_presses_are_timed_by_the_stream(start, page):
    page.add_init_script(WATCH_AUDIO)
    items = "{rows: [{sound: s.wav, target: t.wav, onsets: 1000}]}"
    assets = {"s.wav": recording(seconds=2), "t.wav": recording()}
    participant = start(tiny("{name: a, task: detect}", items=items, assets=assets))
    page.keyboard.press("Space")

    pressed_at = page.wait_for_function("""() => {
        const { context, when } = played[1] ?? {};
        if (!context || context.currentTime < when + 1.4) return false;
        document.body.dispatchEvent(new KeyboardEvent("keydown", { key: " ", bubbles: true }));
        return 1000 * (context.currentTime - when - context.outputLatency);
    }""").json_value()

    assert participant.code
    [(hits, false_alarms, delay)] = answers(participant, "hits", "false_alarms", "detection_ms")
    assert (hits, false_alarms) == ("1", "0")
    assert float(delay) == pytest.approx(pressed_at - 1000, abs=100)


def test_practice_says_what_was_right_and_only_after_the_answer(server, start, page):
    participant = start(
        tiny(
            "{name: a, task: typed, key: form, feedback: yes, symbols: [ʃ, ŋ]}",
            "{name: b, task: choice, options: [picture, other], feedback: yes}",
            "{name: c, task: rating, scale: 7, play: none, show: form}",
            items="{rows: [{form: ʃa.ŋu, picture: a.png, other: shape-3}]}",
            spelling="{ʃ: sh, ŋ: ng}",
            assets={"a.png": picture()},
        )
    )
    feedback = f"{server.url}/run/{participant.token}/feedback"
    participant.listen(participant.trial())
    assert page.request.get(f"{feedback}/2").status == 409
    participant.press("ʃ")
    page.keyboard.type("a\n")
    expect(page.get_by_role("alert")).to_have_text("That is not right. The answer is: shangu")
    participant.press("Next")
    participant.given[2] = None

    trial = participant.answer(lambda trial: trial.options.index("shape-3") + 1)
    expect(page.locator(".option").nth(trial.options.index("a.png"))).to_have_class(
        "option solution"
    )
    participant.press("Next")
    expect(page.locator(".shown")).to_have_text("shangu")
    participant.answer(lambda trial: 6)

    assert participant.code
    assert answers(participant, "response", "correct") == [("ʃa", "0"), ("shape-3", "0"), ("6", "")]
    assert page.request.get(f"{feedback}/4").status == 409


def test_replays_run_out_and_a_time_limit_ends_the_trial_and_can_screen_out(start, page):
    participant = start(
        tiny(
            "{name: a, task: yes-no, items: {words: 1}, replay: 1}",
            """{name: b, task: yes-no, items: {words: 2}, time_limit_s: 0.3,
                rule: {at_most: {timed_out: 0.5}}}""",
        )
    )
    participant.listen(participant.trial())
    participant.press("Play again")
    page.wait_for_timeout(1000)
    expect(page.get_by_role("button", name="Play again")).to_be_disabled()
    participant.press("Yes")

    assert participant.ending == "screened-out"
    assert answers(participant, "response", "timed_out") == [("yes", ""), ("", "1"), ("", "1")]


def test_only_a_preview_can_skip_ahead(lab, server, page):
    launched = launch(lab, tiny(STREAM, "{name: judge, task: yes-no, items: {words: 1}}"))
    page.goto(f"{server.url}/run/{join(lab, launched, 'preview')}")
    for task in ("consent", "listen", "yes-no"):
        expect(page.locator(f"[data-task={task}]")).to_be_attached()
        page.keyboard.press("a")
        page.get_by_role("button", name="Skip").click()
    expect(page.locator("[data-ending=complete]")).to_be_visible()
    assert page.request.post(f"{server.url}/run/{join(lab, launched)}/skip").status == 400


def test_a_study_can_run_wholly_in_a_right_to_left_language(lab, server, page):
    phrases = {name: f"نص{number}" for number, name in enumerate(Wording.model_fields)}
    phrases |= {"language": "ar", "direction": "rtl", "yes": "نعم", "no": "لا"}
    study = tiny(
        "{name: a, task: sound-check, prompt: اكتب, words: {باب: bab}}",
        "{name: b, task: yes-no, items: {words: 1}, prompt: هل}",
        wording=str(phrases),
        title="دراسة",
    )
    page.goto(server.url + link(lab, launch(lab, study)))
    page.get_by_role("button").click()
    participant, seen = Participant(page, lab), []
    page.get_by_role("button", name=phrases["play"]).click()
    page.get_by_role("textbox").fill("باب")
    seen.append(page.inner_text("body"))
    page.keyboard.press("Enter")
    yes, no = (page.get_by_role("button", name=name) for name in ("نعم", "لا"))
    expect(yes).to_be_enabled()
    assert yes.bounding_box()["x"] > no.bounding_box()["x"]
    seen.append(page.inner_text("body"))
    yes.click()

    code = participant.code
    seen.append(page.inner_text("body").replace(code, ""))
    assert not [letter for letter in "".join(seen) if letter.isascii() and letter.isalpha()]
