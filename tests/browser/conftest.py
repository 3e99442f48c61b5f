import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from bidaku.app.building.launch import launch
from tests.conftest import missing
from tests.support.studies import link
from tests.support.visitor import Participant, let_go_of_held
from tests.support.voices import known_signal, wav

_THRIFT = ["--disable-gpu", "--disable-software-rasterizer", "--js-flags=--max-opt=1"]
"""No page needs an imitated graphics card, or lasts long enough to repay the optimiser."""


@pytest.fixture(scope="package")
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="package")
def browser(playwright, tmp_path_factory):
    """Its microphone plays the known signal, to any page that asks."""
    # The whole browser draws a window's toolbars for each test, at more than the test's own cost.
    program = os.environ.get("BIDAKU_TEST_CHROMIUM") or shutil.which("chromium-headless-shell")
    program = program or shutil.which("chromium")
    if not (program or Path(playwright.chromium.executable_path).exists()):
        missing("Chromium")
    (file := tmp_path_factory.mktemp("microphone") / "known.wav").write_bytes(
        wav(known_signal(44100), 44100)
    )
    fake = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
    fake.append(f"--use-file-for-fake-audio-capture={file}")
    launched = playwright.chromium.launch(executable_path=program, args=[*fake, *_THRIFT])
    yield launched
    launched.close()


@pytest.fixture
def new_page(browser):
    """Opens a page in a browser of its own. A script error or a broken policy fails the test."""
    contexts, problems = [], []

    def open_page(**options):
        contexts.append(context := browser.new_context(**options))
        context.on("weberror", lambda error: problems.append(error.error))
        context.on("console", lambda m: "Content Security" in m.text and problems.append(m.text))
        return context.new_page()

    yield open_page
    let_go_of_held()
    for context in contexts:
        context.close()
    assert not problems


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def start(lab, server, page):
    """Launches a study, and gives a participant who has just agreed to it."""

    def launch_and_agree(study, on=page):
        launched = launch(lab, study)
        participant = Participant(on, lab).agree(server.url + link(lab, launched))
        participant.launched = launched
        return participant

    return launch_and_agree
