"""A coder's visit, with no mouse."""

import re

import pytest
from playwright.sync_api import expect

from bidaku.app.building.launch import launch
from bidaku.study import load_study
from bidaku.study.files.source import Source
from tests.support.accessibility import NARROW, faults
from tests.support.coding import CODED, take
from tests.support.studies import QUICK_VOICE, exported, join, study_of
from tests.support.visitor import Participant, log_in_as_admin

pytestmark = pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)
STUDY = CODED + "  - {name: transcription, phase: say, symbols: [ʃ, ə]}\n"
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def launched(lab):
    launched = launch(lab, study_of(STUDY))
    take(lab, launched, MARKUP)
    return launched


def tab_to(page, link):
    for _ in range(60):
        page.keyboard.press("Tab")
        if link.evaluate("link => link === document.activeElement"):
            with page.expect_navigation():
                return page.keyboard.press("Enter")
    pytest.fail("The keyboard never came to the link")


def begin(page, lab, server, code):
    log_in_as_admin(page, lab, server.url).goto(f"{server.url}/studies/tiny/coding")
    tab_to(page, page.get_by_role("region", name=code).get_by_role("link", name="Code new"))


def at(page, number):
    expect(page.locator("#place")).to_contain_text(f"Answer {number} of")


def column(lab, launched, name):
    return sorted(row[name] for row in exported(lab, launched) if row[name])


def test_recordings_are_heard_and_transcribed_through_an_outage(lab, server, launched, page):
    begin(page, lab, server, "transcription")
    keys, sound = page.keyboard, page.locator("audio")
    page.wait_for_function("() => document.querySelector('audio').ended")
    sound.evaluate("audio => audio.addEventListener('play', () => { audio.title = 'again'; })")
    keys.press("Shift+Enter")
    expect(sound).to_have_attribute("title", "again")
    keys.press("Alt+1")
    keys.type("ami fu\n")
    at(page, 2)
    page.route("**/codes/transcription", lambda route: route.abort())
    keys.type("kolu\n")
    expect(page.get_by_role("alert")).to_contain_text("Not stored")
    page.unroute("**/codes/transcription")
    keys.type(" zo\n")
    at(page, 3)
    keys.press("ArrowDown")
    keys.type("0\n")
    expect(page.locator("#end")).to_contain_text("3 coded, and 1 skipped")
    assert column(lab, launched, "transcription") == ["0", "kolu zo", "ʃami fu"]


def test_answers_are_classified_and_put_right_by_single_keys(lab, server, launched, page):
    begin(page, lab, server, "order")
    page.keyboard.down("2")
    at(page, 2)
    page.keyboard.down("2")
    page.keyboard.up("2")
    page.keyboard.press("ArrowUp")
    expect(page.get_by_role("button", pressed=True)).to_contain_text("adjective-first")
    typed = []
    for number in range(1, 9):
        at(page, number)
        typed += page.locator("#typed:visible").all_inner_texts()
        page.keyboard.press("Space")
        page.keyboard.press("1" if number == 1 else "3")
    expect(page.get_by_role("link", name="Back to the codes")).to_be_focused()
    assert typed == [MARKUP] * 4
    assert column(lab, launched, "order") == ["noun-first"] + ["other"] * 7


def test_the_pages_are_accessible(lab, server, launched, new_page):
    begin(phone := new_page(**NARROW), lab, server, "transcription")
    assert faults(phone) == []
    phone.goto(f"{server.url}/studies/tiny/coding/codes/order")
    phone.keyboard.press("1")
    at(phone, 2)
    phone.keyboard.press("ArrowUp")
    assert faults(phone) == []
    phone.goto(f"{server.url}/studies/tiny/coding")
    for summary in phone.locator("summary").all():
        summary.click()
    assert faults(phone) == []


@pytest.mark.parametrize(("name", "count"), [("word-order", 2), ("chunk-recall", 4)])
def test_a_built_in_study_is_previewed_aloud_and_transcribed(lab, server, page, name, count):
    files = load_study(name).files
    text = re.sub(r"(count: )\{by[^}]*\}", r"\g<1>1", files[f"{name}.yaml"])
    text = re.sub(r"(?m)^    order: .*|, order: .*(?=\}$)|(?s:^analyses:.*)", "", text)
    text = re.sub(r"(\{by: \w+\}, where: \{kind: \w+\})", r"\1, count: 1", text)
    text = text.replace("sentences: 18", "sentences: 2").replace("stream: 432", "stream: 12")
    study = load_study(Source.frozen(name, {**files, f"{name}.yaml": text + QUICK_VOICE}))
    launched = launch(lab, study)
    speaker = Participant(log_in_as_admin(page, lab, server.url), lab)
    speaker.token = join(lab, launched, "preview")
    page.goto(f"{server.url}/run/{speaker.token}")
    assert speaker.finish().ending == "complete"

    page.goto(f"{server.url}/studies/{name}/coding/codes/transcription?show=previews")
    for number in range(1, count + 1):
        at(page, number)
        page.keyboard.type("0\n")
    expect(page.locator("#end")).to_contain_text(f"{count} coded.")
    spoken = [x for x in exported(lab, launched, include_simulated=True) if x["recording"]]
    assert [(x["correct"], x["syllable_recall"]) for x in spoken] == [("0", "0.0")] * count
