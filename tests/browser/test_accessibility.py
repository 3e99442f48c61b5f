"""Every kind of page, under axe in both themes and at the width of a phone."""

from itertools import chain

import pytest
from playwright.sync_api import expect

from bidaku.app.accounts.roles import INCLUDES
from bidaku.app.building.launch import launch
from bidaku.app.building.stages import stages_for
from tests.support.accessibility import NARROW, faults
from tests.support.corpora import sentences
from tests.support.sittings import PHASES, TOMORROW, let_pass
from tests.support.studies import finish, join, link, tiny
from tests.support.visitor import PATIENT, Participant, go_to, is_drawn, log_in_as_admin

# How a page looks does not depend on the database.
pytestmark = pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)


@pytest.fixture
def phone(new_page):
    return new_page(**NARROW)


def test_participant_pages(lab, server, phone):
    study = tiny(
        "{name: sound, task: sound-check}",
        "{name: segment, task: boundaries, items: {sentences: 1}}",
        "{name: pick, task: choice, items: {words: 1, foils: non-words}, replay: yes}",
        "{name: judge, task: yes-no, items: {words: 1}}",
        "{name: rate, task: rating, items: {words: 1}}",
        "{name: sure, task: slider, mix: same-item}",
        "{name: points, task: rating, mix: same-item, lowest: 0, scale: 10}",
        "{name: spell, task: typed, items: {words: 1}, symbols: [ʃ, ə], time_limit_s: 600}",
        "{name: background, task: form, questions: language-background}",
    )
    phone.goto(server.url + link(lab, launch(lab, study)))
    assert faults(phone) == []
    participant = Participant(phone, lab).agree()
    while trial := participant.trial():
        participant.listen(trial)
        assert faults(phone) == [], trial.task
        participant.answer()
    assert faults(phone) == []


def test_dashboard_pages(lab, server, phone):
    launched = launch(lab, tiny())
    finish(lab, join(lab, launched))
    log_in_as_admin(phone, lab, server.url).goto(server.url)
    assert faults(phone) == []
    launch(lab, tiny(name="a draft"), state=None)
    gallery = "new", "new/demo", "new/demo/try"
    for path in (*gallery, "studies/a draft", "studies/a draft/build", "studies/tiny"):
        phone.goto(f"{server.url}/{path}")
        assert faults(phone) == [], path
    expect(phone.locator("figure img").first).to_be_visible(**PATIENT)
    with lab.database.read() as connection:
        stages = stages_for(connection, launched, INCLUDES["owner"])
    for page in chain(*stages.values()):
        go_to(phone, page.label)
        assert phone.title().startswith(page.label)
        assert faults(phone) == [], page.label


def test_corpus_pages(lab, server, phone):
    log_in_as_admin(phone, lab, server.url).get_by_role("link", name="Corpora").click()
    text = "\n".join(sentences()).encode()
    phone.get_by_label("Text files").set_input_files(
        {"name": "toy.txt", "mimeType": "text/plain", "buffer": text}
    )
    phone.get_by_role("button", name="Upload").click()
    phone.get_by_role("checkbox", name="consonants").check()
    assert faults(phone) == []
    phone.get_by_role("button", name="Run").click()
    is_drawn(phone.locator("figure img").first)
    expect(phone.get_by_role("button", name="Stop")).to_be_hidden()
    assert faults(phone) == []
    phone.get_by_role("main").get_by_role("link", name="Corpora", exact=True).click()
    expect(phone.get_by_role("row", name="toy")).to_contain_text("done")
    assert faults(phone) == []


def test_grammar_pages(lab, server, phone):
    log_in_as_admin(phone, lab, server.url).get_by_role("link", name="Grammars").click()
    phone.get_by_label("Paste them").fill("rat\nrada\nkot\nkota")
    assert faults(phone) == []
    phone.get_by_role("button", name="Continue").click()
    for part in ("Features (built-in", "What rules can see", "Your own analysis"):
        phone.get_by_text(part).click()
    phone.get_by_label("A grammar of your own").fill("stem: rad\nsuffix: 0, a\nd -> t / _ #")
    phone.get_by_label("What to run").select_option("score")
    assert faults(phone) == []
    phone.get_by_role("button", name="Run", exact=True).click()
    phone.get_by_text("Every word").click(**PATIENT)
    assert faults(phone) == []


def test_effects_pages(lab, server, phone):
    log_in_as_admin(phone, lab, server.url).get_by_role("link", name="Effects").click()
    assert faults(phone) == []
    phone.get_by_role("button", name="Choose learners").click()
    for box in phone.get_by_role("checkbox").all():
        box.set_checked(box.get_attribute("value") in ("tp", "gomez2002"))
    assert faults(phone) == []
    phone.get_by_role("button", name="Run", exact=True).click()
    is_drawn(phone.locator("figure img").first)
    phone.locator("summary", has_text="More middle words").click()
    assert faults(phone) == []


def test_pages_between_sittings(lab, server, phone):
    launched = launch(lab, tiny(*PHASES, sittings=TOMORROW))
    phone.goto(server.url + link(lab, launched))
    phone.get_by_text("I have done an earlier part").click()
    expect(phone.get_by_role("button", name="Carry on")).to_be_enabled()
    assert faults(phone) == []
    participant = Participant(phone, lab).agree().finish()
    assert faults(phone) == []
    let_pass(lab, participant.token, 13)
    phone.reload()
    expect(phone.get_by_text("The next part is open")).to_be_visible()
    assert faults(phone) == []
    log_in_as_admin(phone, lab, server.url).wait_for_url(lambda url: "/invitation/" not in url)
    phone.goto(f"{server.url}/studies/tiny/recruit")
    expect(phone.get_by_text("1 due now")).to_be_visible()
    assert faults(phone) == []
