"""Safari's engine, as Debian builds it. Playwright cannot drive that build, so Selenium does."""

import json
import os
import shutil
import subprocess

import pytest
from flask import Response
from selenium.webdriver import ActionChains, Keys, WebKitGTK, WebKitGTKOptions, WebKitGTKService
from selenium.webdriver.common.by import By

from bidaku.app.building.launch import launch
from bidaku.app.participants.views import browser_code
from tests.conftest import missing
from tests.support import device_faults as faults
from tests.support.media import recording
from tests.support.same_samples import COUNT_DIFFERENCES, stored_sounds
from tests.support.server import eventually
from tests.support.studies import exported, link, open_trials, right_answer, run_of, tiny
from tests.support.visitor import WATCH_AUDIO

# Selenium's own WebKitGTK class calls what Selenium has deprecated.
pytestmark = pytest.mark.filterwarnings("ignore:setting .* in RemoteConnection:DeprecationWarning")


@pytest.fixture(scope="module")
def display():
    program = shutil.which("Xvfb") or missing("Xvfb")
    command = [program, "-displayfd", "1", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield f":{process.stdout.readline().strip()}"
        finally:
            process.terminate()


@pytest.fixture
def webkit(server, loudspeaker, display):
    """It closes before its server does."""
    program = shutil.which("WebKitWebDriver") or missing("WebKitWebDriver")
    environment = loudspeaker | {"DISPLAY": display, "GDK_BACKEND": "x11"}
    service = WebKitGTKService(program, env=environment, log_output=os.devnull)
    with WebKitGTK(options=WebKitGTKOptions(), service=service) as driver:
        driver.implicitly_wait(30)
        yield driver


@pytest.fixture
def agree(lab, server, webkit, monkeypatch):
    """Launches a study and agrees to it, in a page that has run `script` first."""

    def launch_and_agree(study, script=""):
        reply = browser_code.reply

        def with_script(edition, name):
            if name != "run/start.js":
                return reply(edition, name)
            check = (browser_code.STATIC / name).read_text()
            return Response(f"{script};{check}", mimetype="text/javascript")

        monkeypatch.setattr(browser_code, "reply", with_script)
        launched = launch(lab, study)
        webkit.get(server.url + link(lab, launched))
        find(webkit, "#join .primary:enabled").click()
        token = "return history.state?.run?.token"
        return launched, eventually(lambda: webkit.execute_script(token))

    return launch_and_agree


def find(webkit, selector):
    found = webkit.find_element(By.CSS_SELECTOR, selector)
    eventually(found.is_displayed)
    return found


def test_a_study_is_taken_from_consent_to_code_with_a_reload(lab, webkit, agree):
    launched, token = agree(
        tiny(
            "{name: mark, task: boundaries, items: {sentences: 1}}",
            "{name: pick, task: choice, items: {words: 1, foils: non-words}, time_limit_s: 60}",
            "{name: about, task: form, questions: language-background}",
        )
    )
    sentence, choice, _ = open_trials(lab, token)
    for cut in right_answer(sentence):
        find(webkit, f".sentence > :nth-child({cut}) .gap:enabled").click()
    assert find(webkit, ".sentence").value_of_css_property("-webkit-user-select") == "none"
    find(webkit, ".trial .primary:enabled").click()
    option = find(webkit, f".option:nth-child({right_answer(choice)}):enabled")
    assert find(webkit, "[role=timer]").text.startswith("Time left: ")
    option.click()
    find(webkit, "input:enabled").send_keys("Welsh", Keys.ENTER, "French", Keys.ENTER)
    webkit.refresh()
    assert find(webkit, "input:enabled").get_property("value") == "Welsh"
    find(webkit, ".trial .primary:enabled").click()

    assert find(webkit, ".code").text == (run := run_of(lab, token)).code
    rows = exported(lab, launched)
    assert [row["correct"] for row in rows] == ["", "1", "1", ""]
    assert json.loads(rows[-1]["response"])["other_languages"] == "French"
    assert (run.device["browser"], run.device["input"]) == ("Safari", "mouse")
    assert not {"untrusted_events", "text_without_keystrokes"} & set(run.signs)


def test_stored_sounds_give_the_samples_of_their_wav(lab, server, webkit):
    webkit.get(f"{server.url}/login")
    script = f"return ({COUNT_DIFFERENCES})(arguments[0])"
    assert webkit.execute_script(script, stored_sounds(lab)) == [0] * 5


@pytest.mark.parametrize("fault", ["", faults.DIVIDED_TIMESTAMP], ids=["as it is", "Safari 16"])
def test_a_press_is_timed_by_the_stream_also_after_a_call(lab, webkit, agree, fault):
    items = "{rows: [{sound: s.wav, target: t.wav, onsets: 1000}]}"
    assets = {"s.wav": recording(seconds=4), "t.wav": recording()}
    position = """const { context, when, length } = played.at(-1);
        return 1000 * (context.currentTime - when + 4 - length);"""
    note_press = f"addEventListener('keydown', () => {{ window.at = (() => {{ {position} }})() }});"
    script = fault + faults.FREEZES_AFTER_CALL + WATCH_AUDIO + note_press
    launched, _ = agree(tiny("{name: a, task: detect}", items=items, assets=assets), script)
    find(webkit, ".press:enabled")
    webkit.execute_script("takeCall()")
    find(webkit, "#start-sound").click()
    eventually(lambda: webkit.execute_script(position) > 1500)
    ActionChains(webkit).send_keys(" ").perform()

    find(webkit, ".code")
    [_, row] = exported(lab, launched)
    # The loudspeaker is a little behind the context's clock.
    assert float(row["response"]) == pytest.approx(webkit.execute_script("return at"), abs=250)
