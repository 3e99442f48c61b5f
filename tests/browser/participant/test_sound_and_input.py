"""What is played, when an answer counts, and what is recorded about it."""

import re
from itertools import pairwise

import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect

from tests.support.studies import exported, tiny
from tests.support.visitor import SOUNDS, WATCH_AUDIO, hold_back_sounds

JUDGE = "{name: judge, task: yes-no, items: {words: 3}, replay: yes}"
SLOW = "{consonant_ms: 200, vowel_ms: 600}"
# As on a phone that allows sound only after a touch.
REFUSE_AUTOPLAY = """
    let isAllowed = false;
    const allow = (event) => { isAllowed ||= event.target.id === "start-sound"; };
    addEventListener("pointerdown", allow, true);
    window.AudioContext = class extends AudioContext {
      constructor() { super(); super.suspend(); }
      resume() { return isAllowed ? super.resume() : new Promise(() => {}); }
    };
"""


def answers(participant, column="response"):
    return [row[column] for row in exported(participant.lab, participant.launched)[1:]]


def test_nothing_advances_in_silence_until_the_button_starts_the_sound(start, page):
    page.add_init_script(REFUSE_AUTOPLAY + WATCH_AUDIO)
    participant = start(tiny(JUDGE))

    expect(page.get_by_role("button", name="Turn the sound on")).to_be_visible()
    page.wait_for_timeout(1000)
    expect(page.get_by_role("button", name="Yes")).to_be_disabled()
    assert page.evaluate("played.length") == 0
    participant.press("Turn the sound on")

    assert participant.finish().ending == "complete"


def test_sound_suspended_midway_holds_the_trial(start, page):
    page.add_init_script(WATCH_AUDIO)
    participant = start(tiny(JUDGE, voice=SLOW))
    expect(page.locator(".waves.sounding")).to_be_visible()
    page.evaluate("played[0].context.suspend()")

    page.wait_for_timeout(3000)
    expect(page.get_by_role("button", name="Yes")).to_be_disabled()
    participant.press("Turn the sound on")
    expect(page.get_by_role("button", name="Yes")).to_be_enabled()


def test_the_sound_check_and_the_trials_play_whole_on_one_audio_clock(lab, start, page):
    page.add_init_script(WATCH_AUDIO)
    files = []
    page.on("request", lambda request: files.extend(re.findall(r"\w+\.flac", request.url)))
    start(
        tiny(
            "{name: sound, task: sound-check}",
            "{name: stream, task: listen, items: {sentences: 1}}",
            "{name: pick, task: choice, items: {words: 1, foils: non-words}}",
        )
    ).finish()

    assert page.evaluate("new Set(played.map((each) => each.context)).size") == 1
    played = page.evaluate("played.map(({when, buffer}) => [when, buffer.duration])")
    lengths = [soundfile.info(lab.media.find(name)).duration for name in files]
    # One buffer for each sound, so no gap can open inside it.
    assert [duration for _, duration in played] == pytest.approx(lengths, abs=1e-4)
    gaps = [after[0] - sum(before) for before, after in pairwise(played)]
    assert gaps[-1] == pytest.approx(0.5, abs=1e-4)
    assert np.min(gaps) > 0


def test_audio_loads_ahead_with_retries_and_the_first_trial_does_not_wait_for_the_rest(start, page):
    held = hold_back_sounds(page, but_first=1)
    page.route(SOUNDS, lambda route: route.abort(), times=2)
    participant = start(tiny("{name: hear, task: listen, items: {words: 3}}"))

    expect(page.get_by_role("button", name="Next")).to_be_enabled()
    assert len(held) == 1
    participant.answer()
    expect(page.get_by_role("button", name="Loading")).to_be_visible()
    page.unroute_all()

    assert participant.finish().ending == "complete"


def test_input_before_the_sound_ends_is_ignored_and_time_counts_from_its_end(start, page):
    participant = start(tiny(JUDGE.replace("3", "1"), voice="{consonant_ms: 500, vowel_ms: 1000}"))
    expect(page.locator(".waves.sounding")).to_be_visible()
    page.keyboard.press("y")
    page.get_by_role("button", name="Yes").click(force=True)

    expect(page.get_by_role("button", name="No", exact=True)).to_be_enabled()
    page.wait_for_timeout(300)
    page.keyboard.press("n")

    assert participant.code
    assert answers(participant) == ["no"]
    assert 300 <= float(answers(participant, "rt_ms")[0]) < 3000


def test_a_double_click_or_a_held_key_answers_one_trial(start, page):
    pages = [f"{{name: {name}, task: page, text: Same}}" for name in "abc"]
    participant = start(tiny(*pages, JUDGE))

    def settles_on(trial):
        expect(page.locator(f'[data-trial="{trial}"] .controls:enabled')).to_be_visible()

    def repeat(key, trial):
        settles_on(trial)
        for _ in range(3):
            page.keyboard.down(key)
        page.wait_for_timeout(500)
        settles_on(trial)
        page.keyboard.up(key)

    page.get_by_role("button", name="Next").dblclick(delay=50)
    settles_on(3)
    page.keyboard.down("Enter")
    repeat("Enter", 4)
    participant.press("Next")
    settles_on(5)
    page.keyboard.down("y")
    repeat("y", 6)
    assert answers(participant, "trial") == ["2", "3", "4", "5"]


def test_replays_focus_pasting_and_latency_are_exported_and_change_nothing(start, page):
    participant = start(tiny(JUDGE))
    participant.listen(participant.trial())
    for _ in range(2):
        participant.press("Play again")
    page.evaluate("dispatchEvent(new Event('blur')); document.dispatchEvent(new Event('paste'))")

    assert participant.finish().ending == "complete"
    flags = [answers(participant, column) for column in ("replays", "focus_lost", "pasted")]
    assert flags == [["2", "0", "0"], ["1", "0", "0"], ["1", "0", "0"]]
    assert all(float(each) > 0 for each in answers(participant, "output_latency_ms"))
    assert answers(participant, "excluded") == [""] * 3


def test_the_labelled_key_works_on_other_layouts(start, page):
    choose = "{name: pick, task: choice, items: {words: 1, foils: non-words}}"
    participant = start(tiny(JUDGE.replace("3", "1"), choose))
    # Y on a German keyboard, then the unshifted 2 of a French one.
    for key, code in [("y", "KeyZ"), ("é", "Digit2")]:
        participant.listen(trial := participant.trial())
        page.locator("body").dispatch_event("keydown", {"key": key, "code": code})
        participant.given[trial.number] = key

    assert participant.code
    assert answers(participant) == ["yes", trial.sounds[1]]


def test_the_browser_is_told_not_to_translate_or_correct(start, page):
    segment = "{name: segment, task: boundaries, items: {sentences: 1}}"
    participant = start(tiny(segment, "{name: sound, task: sound-check}"))
    assert page.locator(".syllable").first.evaluate("syllable => syllable.translate") is False
    participant.answer()
    box = page.get_by_label("The word you heard")
    for attribute, value in {
        "autocorrect": "off",
        "autocomplete": "off",
        "spellcheck": "false",
    }.items():
        expect(box).to_have_attribute(attribute, value)
