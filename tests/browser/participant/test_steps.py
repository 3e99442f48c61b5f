"""Steps and paced trials. A busy machine may delay a frame, so no test asks for a frame's accuracy;
benchmarks/timing.py measures that."""

from itertools import pairwise

import pytest
from playwright.sync_api import expect

from tests.support.device_faults import BLOCK_STORAGE
from tests.support.studies import exported, tiny
from tests.support.visitor import WATCH_AUDIO, hold_back, hold_back_sounds, hurry

# What is on the screen in each frame in which that changes, between the frame's start and now.
WATCH_SCREEN = """
    window.seen = [];
    const look = () => {
      const parts = [...document.querySelectorAll(".shown:not(.spent) > *")];
      const text = parts.map((part) => part.alt ?? part.textContent).join(" ");
      const span = [document.timeline.currentTime, performance.now()];
      if (text !== (seen.at(-1)?.[0] ?? "")) seen.push([text, span]);
    };
    new MutationObserver(look).observe(
      document, { subtree: true, childList: true, attributeFilter: ["class"] });
"""
HIDE = """(hidden) => {
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
}"""
STALL = "(ms) => { for (const end = performance.now() + ms; performance.now() < end; ); }"
WORDS = "{rows: [{form: [ba, di, ku, po, ma, ti]}]}"
IN_ORDER = "order: {shuffle: no}"


def rows(participant):
    expect(participant.page.locator(".code")).to_be_visible()
    return exported(participant.lab, participant.launched)[1:]


def seen(page):
    return [text for text, _ in page.evaluate("seen") if text]


def times(cell):
    return [float(time) for time in cell.split()]


def test_a_string_disappears_before_it_is_recalled(start, page):
    page.add_init_script(WATCH_SCREEN)
    steps = '[{text: "+", ms: 300}, {show: form, ms: time}, {ms: 200}]'
    phase = f"{{name: recall, task: typed, key: form, steps: {steps}}}"
    participant = start(tiny(phase, items="{rows: [{form: ba.di, time: 600}]}"))

    expect(page.get_by_role("textbox")).to_be_focused()
    expect(page.get_by_text("badi")).to_be_hidden()
    assert seen(page) == ["+", "badi"]
    page.keyboard.type("badi\n")

    [row] = rows(participant)
    assert (row["correct"], row["planned_onsets_ms"]) == ("1", "0 300 900 1100")
    measured = times(row["step_onsets_ms"])
    for onset, (_, (earliest, latest)) in zip(measured[:3], page.evaluate("seen"), strict=True):
        assert earliest - 0.5 < float(row["trial_onset_ms"]) + onset - measured[0] < latest + 0.5


def test_paced_sounds_are_a_whole_number_of_samples_apart_and_cannot_be_skipped(start, page):
    page.add_init_script(WATCH_AUDIO)
    phase = "{name: hear, task: listen, paced: yes, play: [form, form], gap_ms: 150, "
    participant = start(tiny(phase + "trial_gap_ms: 400}", items=WORDS))
    expect(page.locator(".waves")).to_be_visible()
    expect(page.get_by_role("button", name="Next")).to_have_count(0)
    page.keyboard.press("Enter")

    stored = rows(participant)
    assert [(row["response"], row["rt_ms"]) for row in stored] == [("", "")] * 6
    assert "timed_out" not in stored[0]
    rate = page.evaluate("played[0].context.sampleRate")
    played = page.evaluate("played.map(({when, length}) => [when, length])")
    gaps = [rate * (after[0] - sum(before)) for before, after in pairwise(played)]
    assert gaps[::2] == pytest.approx([0.15 * rate] * 6, abs=1e-3)
    unpaused = [
        gap for gap, row in zip(gaps[1::2], stored[1:], strict=True) if row["pauses"] == "0"
    ]
    assert unpaused
    assert unpaused == pytest.approx([0.4 * rate] * len(unpaused), abs=1e-3)


@pytest.mark.parametrize("sound", ["", ", play: form"])
@pytest.mark.parametrize("mishap", ["hidden tab", "stall"])
def test_a_mishap_pauses_paced_trials_and_skips_none(start, page, mishap, sound):
    page.add_init_script(WATCH_SCREEN + WATCH_AUDIO)
    steps = f"steps: [{{show: form, ms: 400{sound}}}], trial_gap_ms: 100"
    phase = f"{{name: see, task: listen, paced: yes, {steps}, {IN_ORDER}}}"
    participant = start(tiny(phase, items=WORDS))
    page.wait_for_function("() => seen.length")
    if mishap == "stall":
        page.evaluate(STALL, 1500)
    else:
        page.evaluate(HIDE, True)
        before = seen(page)
        page.wait_for_timeout(1500)
        assert seen(page) == before
        expect(page.locator("#start-sound")).to_be_hidden()
        page.evaluate(HIDE, False)

    stored = rows(participant)
    assert seen(page) == ["ba", "di", "ku", "po", "ma", "ti"]
    assert sum(int(row["pauses"]) for row in stored) >= 1
    assert float(stored[-1]["trial_onset_ms"]) - float(stored[0]["trial_onset_ms"]) > 3300
    assert page.evaluate("played.length") >= 6 * bool(sound)
    if mishap == "stall":
        assert sum(int(row["dropped_frames"]) for row in stored) > 60


@pytest.mark.parametrize("storage", ["", BLOCK_STORAGE])
def test_paced_trials_do_not_wait_for_their_answers_to_be_saved(start, page, storage):
    page.add_init_script(WATCH_SCREEN + storage)
    held = hold_back(page, "**/answers")
    phase = "{name: see, task: listen, paced: yes, steps: [{show: form, ms: 100}], trial_gap_ms: 0}"
    participant = start(tiny(phase, items=WORDS))

    page.wait_for_function("() => seen.filter(([text]) => text).length === 6")
    assert len(held) == 1
    page.unroute_all()
    assert len(rows(participant)) == 6


def test_a_reload_goes_on_from_the_paced_trial_that_it_cut_off(start, page):
    phase = f"{{name: see, task: listen, paced: yes, steps: [{{show: form, ms: 500}}], {IN_ORDER}}}"
    participant = start(tiny(phase, items=WORDS))
    page.wait_for_function("() => document.querySelector('[data-trial=\"4\"]')")
    page.reload()

    stored = rows(participant)
    assert [row["stimulus"] for row in stored] == ["ba", "di", "ku", "po", "ma", "ti"]
    assert [row["reloaded"] for row in stored].count("1") == 1


def test_an_answer_during_the_sound_is_timed_from_its_onset_by_the_keys_own_time(start, page):
    steps = '[{text: "+", ms: 300}, {play: form, answer: yes}]'
    phase = f"{{name: judge, task: yes-no, keys: [A, L], steps: {steps}}}"
    voice = "{consonant_ms: 500, vowel_ms: 1000}"
    participant = start(tiny(phase, items="{rows: [{form: ba.di.ku.po.ma.ti}]}", voice=voice))
    expect(page.get_by_role("button", name="Yes")).to_be_enabled()
    expect(page.locator("kbd")).to_have_text(["A", "L"])
    page.keyboard.press("y")
    pressed = page.evaluate(
        f"""() => {{
          const event = new KeyboardEvent("keydown", {{ key: "l", bubbles: true }});
          ({STALL})(500);
          document.body.dispatchEvent(event);
          return event.timeStamp;
        }}"""
    )

    [row] = rows(participant)
    assert (row["response"], row["planned_onsets_ms"]) == ("no", "0 300")
    onset = float(row["trial_onset_ms"]) + 300
    assert float(row["rt_ms"]) == pytest.approx(pressed - onset, abs=200)


def test_a_paced_answer_does_not_end_its_trial_and_a_missing_one_times_out(start, page):
    steps = "steps: [{show: form, ms: 1500, answer: yes}]"
    phase = f"{{name: judge, task: yes-no, keys: [left, right], paced: yes, {steps}}}"
    participant = start(tiny(phase, items="{rows: [{form: [ba, di]}]}"))
    expect(page.get_by_role("button", name="Yes")).to_be_enabled()
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("ArrowRight")

    first, second = rows(participant)
    assert [(row["response"], row["timed_out"]) for row in (first, second)] == [
        ("yes", "0"),
        ("", "1"),
    ]
    assert first["planned_onsets_ms"] == "0 1500"


def test_options_that_are_sequences_come_one_after_another(start, page):
    page.add_init_script(WATCH_SCREEN)
    steps = "steps: [{show: options, each_ms: 200, blank_ms: 50}], gap_ms: 300"
    items = "{rows: [{a: shape-1 + shape-2, b: shape-3 + shape-1}]}"
    participant = start(
        tiny(f"{{name: pick, task: choice, options: [a, b], {steps}}}", items=items)
    )
    trial = participant.answer()

    [row] = rows(participant)
    shapes = [trial.pictures[int(text.split()[1]) - 1] for text in seen(page)]
    assert shapes == " + ".join(trial.options).split(" + ")
    assert (row["correct"], row["planned_onsets_ms"]) == ("1", "0 200 250 450 750 950 1000 1200")


def test_each_word_of_a_sentence_is_played_and_answered_in_its_own_column(start, page):
    page.add_init_script(WATCH_AUDIO)
    items = "{rows: [{form: ba di.ku po, other: ma ti.lo ne}]}"
    phase = "{name: follow, task: word-by-word, options: [form, other], keys: [up, down]}"
    participant = start(tiny(phase, items=items))
    for place in range(3):
        participant.listen(trial := participant.trial())
        expect(page.locator(".word-grid .written")).to_have_count(6)
        expect(page.locator(f".word-grid > :nth-child({place + 1}) button")).to_have_count(2)
        page.keyboard.press(["ArrowUp", "ArrowDown"][trial.options.index(trial.key)])
        participant.given[trial.number] = None

    stored = [(row["word_position"], row["response"], row["correct"]) for row in rows(participant)]
    assert stored == [("1", "ba", "1"), ("2", "di.ku", "1"), ("3", "po", "1")]
    assert page.evaluate("played.length") == 3


def test_self_paced_reading_shows_one_word_for_each_press_and_then_a_question(start, page):
    read = "{name: read, task: word-by-word, play: none, options: text, alone: yes}"
    ask = "{name: ask, task: yes-no, mix: same-item, show: question}"
    participant = start(tiny(read, ask, items="{rows: [{text: Owls sing., question: Really}]}"))
    for word in ("Owls", "sing."):
        participant.listen(trial := participant.trial())
        expect(page.locator(".word-grid .written")).to_have_text([word])
        page.keyboard.press("Space")
        participant.given[trial.number] = None
    participant.answer(lambda _: "yes")

    stored = rows(participant)
    assert [(row["response"], row["correct"]) for row in stored[:2]] == [
        ("Owls", ""),
        ("sing.", ""),
    ]
    assert all(float(row["rt_ms"]) > 0 for row in stored)


def test_a_sentence_that_does_not_wait_has_its_words_at_set_times(start, page):
    page.add_init_script(WATCH_AUDIO)
    steps = "steps: [{show: options, ms: 250}, {play: form, ms: 700, answer: yes}]"
    phase = f"{{name: follow, task: word-by-word, options: [form, other], paced: yes, {steps}}}"
    stored = rows(start(tiny(phase, items="{rows: [{form: ba di po, other: ma ti ne}]}")))

    assert [row["planned_onsets_ms"] for row in stored] == ["0 250 950", "0 700", "0 700"]
    assert [row["timed_out"] for row in stored] == ["1"] * 3
    if all(row["pauses"] == "0" for row in stored):
        starts = page.evaluate("played.map(({when}) => when)")
        assert [b - a for a, b in pairwise(starts)] == pytest.approx([0.7, 0.7], abs=1e-6)


def test_a_late_file_and_the_stop_question_pause_paced_sounds(start, page):
    page.add_init_script(WATCH_AUDIO)
    held = hold_back_sounds(page, but_first=1)
    participant = start(tiny("{name: hear, task: listen, paced: yes}", items=WORDS))
    page.wait_for_function("() => played.length")
    page.wait_for_timeout(1500)
    assert held
    page.unroute_all()
    page.wait_for_function("() => played.length > 1")
    participant.press("Stop taking part")
    page.wait_for_function("() => played[0].context.state === 'suspended'")
    heard = page.evaluate("played.length")
    page.wait_for_timeout(2000)
    assert page.evaluate("played.length") == heard
    participant.press("Carry on")

    pauses = [int(row["pauses"]) for row in rows(participant)]
    assert len(pauses) == 6
    assert pauses[1] >= 1
    assert sum(pauses) >= 2


def test_a_paced_trial_waits_for_the_end_of_a_sound_that_loads_in_pieces(start, page):
    phase = "{name: hear, task: listen, paced: yes, order: {shuffle: no}, trial_gap_ms: 0}"
    items = f"{{rows: [{{form: [{'.'.join(['ba'] * 21)}, di]}}]}}"
    voice = "{consonant_ms: 200, vowel_ms: 800}"
    long, short = rows(start(tiny(phase, items=items, voice=voice), hurry(page, 10)))

    assert times(long["planned_onsets_ms"]) == pytest.approx([0, 21_000], abs=1)
    assert times(short["planned_onsets_ms"]) == pytest.approx([0, 1000], abs=1)


def test_a_stream_can_be_searched_after_steps_and_with_another_key(start, page):
    page.add_init_script(WATCH_SCREEN)
    steps = "steps: [{show: target, ms: 300}], keys: j, gap_ms: 200"
    phase = f"{{name: find, task: detect, {steps}}}"
    items = "{rows: [{target: ku, form: ba.di.ku.po}]}"
    participant = start(tiny(phase, items=items, voice="{consonant_ms: 200, vowel_ms: 600}"))
    expect(page.get_by_role("button", name="I hear it")).to_be_enabled()
    for key in ("Space", "j"):
        page.keyboard.press(key)

    [row] = rows(participant)
    assert (seen(page), len(row["response"].split())) == (["ku"], 1)
    assert times(row["planned_onsets_ms"]) == pytest.approx([0, 300, 4500], abs=1)
