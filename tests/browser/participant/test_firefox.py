"""Debian's Firefox, with a sound server of its own, whose microphone plays the known signal."""

import shutil
import subprocess

import numpy as np
import pytest

from tests.conftest import missing
from tests.support.same_samples import COUNT_DIFFERENCES, stored_sounds
from tests.support.studies import exported, run_of, shortened, spoken_answers, tiny
from tests.support.voices import exact_stretches, known_signal, wav

RATE = 44100
"""The sound server's, so that it resamples nothing."""
ALLOWED = {"media.navigator.permission.disabled": True}


@pytest.fixture(scope="module")
def browser(playwright, loudspeaker):
    program = shutil.which("firefox-esr") or missing("Firefox ESR")
    # Firefox does not take a loudspeaker's monitor for a microphone, and must not hear itself.
    for command in (
        "load-module module-null-sink sink_name=room norewinds=1",
        "load-module module-remap-source master=room.monitor source_name=microphone",
        "set-default-source microphone",
    ):
        subprocess.run(["pactl", *command.split()], env=loudspeaker, check=True)
    # Playwright 1.66 sends this Firefox a command that it lacks, so we stay on 1.64.
    options = {"channel": "moz-firefox", "executable_path": program, "env": loudspeaker}
    launched = playwright.firefox.launch(**options, firefox_user_prefs=ALLOWED)
    yield launched
    launched.close()


def test_stored_sounds_give_the_samples_of_their_wav(lab, server, page):
    page.goto(f"{server.url}/login")
    assert page.evaluate(COUNT_DIFFERENCES, stored_sounds(lab)) == [0] * 5


def test_a_study_is_taken_from_consent_to_code_with_a_reload(lab, start):
    participant = start(shortened("meylan2012-click"))
    for _ in range(3):
        participant.answer()
    participant.trial()
    participant.page.reload()

    assert participant.finish().code == run_of(lab, participant.token).code
    rows = exported(lab, participant.launched)
    assert [int(row["trial"]) for row in rows] == [1, *participant.given]
    sentences = [(row["correct"], row["reloaded"]) for row in rows if row["task"] == "boundaries"]
    assert sentences == [("1", "0"), ("1", "1"), ("1", "0")]
    assert {row["output_latency_ms"] for row in rows} == {""}


@pytest.fixture
def _playing(browser, loudspeaker, tmp_path):
    (file := tmp_path / "known.wav").write_bytes(wav(np.tile(known_signal(RATE), 45), RATE))
    with subprocess.Popen(["paplay", "--device=room", file], env=loudspeaker) as player:
        yield
        player.kill()


@pytest.mark.usefixtures("_playing")
def test_what_is_stored_is_what_the_microphone_gave_before_and_after_a_reload(start):
    phase = "{name: say, task: speak, items: {words: 2}, play: none, show: form, record_s: 0.6, "
    participant = start(tiny(phase + "until: time}"))
    participant.answer()
    participant.trial()
    participant.page.reload()

    assert participant.finish().ending == "complete"
    answers = spoken_answers(participant.lab, participant.launched)
    assert [row["reloaded"] for row, _ in answers] == ["0", "1"]
    for row, samples in answers:
        assert (row["sample_rate"], row["microphone_processing"]) == (str(RATE), "none")
        assert len(samples) == 0.6 * RATE
        # On a busy machine the sound server drops some samples, and Firefox puts in zeros.
        stretches = exact_stretches(samples, known_signal(RATE))
        assert sum(stretches) > 0.99 * np.count_nonzero(samples) > 0.5 * len(samples)
        assert max(stretches) > 0.05 * RATE
