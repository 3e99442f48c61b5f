"""Spoken answers in Chromium, whose fake microphone plays the known signal."""

import pytest
from playwright.sync_api import expect

from tests.support.device_faults import BLOCK_STORAGE, MICROPHONE_FAULTS
from tests.support.server import eventually
from tests.support.studies import run_of, spoken_answers, tiny
from tests.support.visitor import hold_back
from tests.support.voices import error_against, known_signal

HELD = """() => new Promise((resolve) => {
    indexedDB.open("bidaku-recordings").onsuccess = ({ target: { result } }) => {
      result.transaction("held").objectStore("held").count().onsuccess = (event) =>
        resolve(event.target.result);
    };
})"""
A_TONE_300_MS_AFTER_THE_SIGN = """
    AudioContext.prototype.createMediaStreamSource = function () {
      const [voice, signs] = [new GainNode(this, { gain: 0.3 }), new WeakSet()];
      new MutationObserver(() => {
        const sign = document.querySelector(".recording-sign:not(:empty)");
        if (!sign || signs.has(sign)) return;
        signs.add(sign);
        const tone = new OscillatorNode(this);
        tone.connect(voice);
        tone.start(this.currentTime + 0.3);
        tone.stop(this.currentTime + 0.6);
      }).observe(document, { subtree: true, childList: true });
      return voice;
    };
"""


def speaking(count=2, more="", *before):
    settings = f"items: {{words: {count}}}, play: none, show: form, {more}"
    return tiny(*before, f"{{name: say, task: speak, {settings}}}")


def recorded(participant):
    return spoken_answers(participant.lab, participant.launched)


def test_what_is_stored_is_what_the_microphone_gave(start):
    participant = start(speaking(2, "record_s: 0.8, until: time")).finish()

    assert participant.ending == "complete"
    answers = recorded(participant)
    assert len(answers) == 2
    for row, samples in answers:
        told = (row["sample_rate"], row["microphone_processing"], row["rt_ms"], len(samples))
        assert told == ("44100", "none", "", 35280)
        # Chromium scales positive samples by 32,767 on their way to floating point.
        assert error_against(samples, known_signal(44100)) <= 1


def test_the_participant_can_begin_and_end_a_recording_by_keyboard(start, page):
    participant = start(speaking(1, "record_from: button"))
    participant.listen(participant.trial())
    expect(page.get_by_role("button", name="Record")).to_be_enabled()
    page.wait_for_timeout(300)
    for _ in range(2):
        page.keyboard.press("Space")
    page.wait_for_timeout(600)
    page.keyboard.press("Space")

    assert participant.ending == "complete"
    [(row, _)] = recorded(participant)
    began, ended, length = (float(row[x]) for x in ("recording_start_ms", "rt_ms", "recording_ms"))
    assert began > 300
    assert ended > began + 600
    assert length == pytest.approx(ended - began + 300, abs=2)


def test_recordings_outlast_an_outage_and_a_reload_and_then_leave_the_device(start, page):
    participant = start(speaking(3))
    page.route("**/recordings", lambda route: route.abort())
    for _ in range(2):
        participant.answer()
    participant.trial()
    assert (page.evaluate(HELD), recorded(participant)) == (2, [])
    page.reload()
    # The server stores the next, and its receipt is lost.
    page.unroute("**/recordings")
    page.route("**/recordings", lambda route: route.fetch() and route.abort(), times=1)

    assert participant.finish().ending == "complete"
    answers = recorded(participant)
    assert [row["reloaded"] for row, _ in answers] == ["0", "0", "1"]
    for _, samples in answers:
        assert error_against(samples, known_signal(44100)) <= 1
    assert page.evaluate(HELD) == 0


def test_without_storage_the_next_trial_waits_for_the_server(start, page):
    page.add_init_script(BLOCK_STORAGE)
    held = hold_back(page, "**/recordings", times=1)
    participant = start(speaking())
    participant.answer()

    expect(page.get_by_text("Saving your answers")).to_be_visible()
    held.pop().continue_()
    assert participant.finish().ending == "complete"
    assert len(recorded(participant)) == 2


@pytest.mark.parametrize(
    ("fault", "advice"),
    [("NotAllowedError", "not allowed to use"), ("NotFoundError", "cannot find a working")],
)
def test_without_a_microphone_nothing_begins_and_there_is_a_way_out(
    lab, start, page, fault, advice
):
    page.add_init_script(f"{MICROPHONE_FAULTS}; window.refusal = '{fault}';")
    participant = start(speaking(1, "", "{name: long, task: listen, items: {words: 3}}"))
    participant.press("Turn the microphone on")

    expect(page.get_by_role("alert")).to_contain_text(advice)
    expect(page.get_by_role("button", name="Try again")).to_be_visible()
    participant.press("I cannot use a microphone")
    page.get_by_role("dialog").get_by_role("button", name="Stop taking part").click()
    assert (participant.ending, run_of(lab, participant.token).answered) == ("quit", 1)


def test_a_silent_microphone_is_noticed_in_the_check_and_in_mid_run(start, page):
    page.add_init_script(MICROPHONE_FAULTS)
    participant = start(speaking(3, "record_from: button"))

    def is_told_and_mends_it():
        expect(page.get_by_role("alert")).to_contain_text("could not hear you")
        page.evaluate("track.enabled = true")
        expect(page.get_by_role("meter")).not_to_have_js_property("value", -60)
        for name in ("Record", "Yes, go on"):
            participant.press(name)

    participant.press("Turn the microphone on")
    expect(page.get_by_role("meter")).to_be_visible()
    page.evaluate("track.enabled = false")
    page.wait_for_timeout(200)
    participant.press("Record")
    is_told_and_mends_it()
    participant.answer()
    participant.trial()
    page.evaluate("track.enabled = false")
    page.wait_for_timeout(200)
    participant.answer()
    is_told_and_mends_it()

    assert participant.finish().ending == "complete"
    assert [bool(row["peak_db"]) for row, _ in recorded(participant)] == [True, False, True]


def test_a_microphone_that_is_unplugged_or_refused_after_a_reload_can_be_brought_back(start, page):
    page.add_init_script(MICROPHONE_FAULTS)
    participant = start(speaking(2, "record_s: 30"))
    participant.given[participant.trial().number] = None
    expect(page.locator(".recording-sign")).to_have_text("Recording")
    page.evaluate("window.refusal = 'NotFoundError'; track.stop()")
    expect(page.get_by_role("alert")).to_contain_text("cannot find a working")
    [(cut_short, _)] = eventually(lambda: recorded(participant))
    assert float(cut_short["recording_ms"]) < 30_000

    page.add_init_script("window.refusal = 'NotAllowedError'")
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("not allowed to use")
    page.evaluate("window.refusal = undefined")
    for name in ("Try again", "Record", "Yes, go on"):
        participant.press(name)
    assert participant.finish().ending == "complete"
    assert page.evaluate("track.readyState") == "ended"


def test_the_onset_counts_from_the_step_that_opens_the_answer(start, page):
    page.add_init_script(A_TONE_300_MS_AFTER_THE_SIGN)
    steps = "[{text: +, ms: 700}, {show: form, answer: yes}]"
    phase = (
        f"{{name: say, task: speak, items: {{words: 3}}, steps: {steps}, record_s: 1, until: time}}"
    )
    participant = start(tiny(phase)).finish()

    onsets = sorted(float(row["speech_onset_ms"]) for row, _ in recorded(participant))
    assert onsets[1] == pytest.approx(300, abs=50)
