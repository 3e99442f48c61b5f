"""Debian's Firefox, playing to a sound server of its own."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.conftest import missing
from tests.support.same_samples import COUNT_DIFFERENCES, stored_sounds
from tests.support.studies import exported, run_of, shortened


@pytest.fixture(scope="module")
def browser(loudspeaker):
    program = shutil.which("firefox-esr") or missing("Firefox ESR")
    with sync_playwright() as playwright:
        # Playwright 1.66 sends this Firefox a command that it lacks, so we stay on 1.64.
        options = {"channel": "moz-firefox", "executable_path": program, "env": loudspeaker}
        launched = playwright.firefox.launch(**options)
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
