"""A study made in the browser alone."""

import io
import re

from openpyxl import Workbook
from playwright.sync_api import expect

from bidaku.app import studies
from tests.support.builder import copy_of
from tests.support.controls import Controls
from tests.support.design_page import add_phase, open_part, open_phase, problems, settled
from tests.support.media import recording
from tests.support.pages import on_sqlite
from tests.support.studies import TINY, exported
from tests.support.visitor import PATIENT, Participant, go_to, log_in_as_admin, start_from_nothing


def word_list():
    book, rows = Workbook(), [["a.wav", "yes", 1], ["b.wav", "no", 1], ["absent.wav", "no", 2]]
    for row in [["My words"], [], ["Sound", "Is Legal", "Set"], *rows]:
        book.active.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def upload(form, files):
    chosen = [{"name": name, "mimeType": "", "buffer": content} for name, content in files.items()]
    form.locator("[type=file]").set_input_files(chosen)
    press(form, "Upload")


@on_sqlite
def test_a_study_is_built_from_a_list_and_recordings_and_then_taken(lab, server, new_page):
    page = log_in_as_admin(new_page(), lab, server.url)
    start_from_nothing(page, "my-study")
    go_to(page, "Files")
    spare = {f"spare-{number}.wav": b"" for number in range(210)}
    upload(page, spare | {"words.xlsx": word_list(), "a.wav": recording()})
    expect(page.get_by_role("heading", name="Files: 212")).to_be_visible(**PATIENT)
    go_to(page, "Design")
    open_part(page, "Words and items")
    follow(page, "Use words.xlsx")
    expect(page.get_by_role("columnheader", name="is_legal")).to_be_visible()
    press(page, "Use this list")

    do = Controls(page)
    open_part(page, "About")
    do.type("Title", "Good words")
    for phase, text in {"consent": "Do you agree?", "instructions": "Listen."}.items():
        open_phase(page, phase)
        do.type("Text", text)
    add_phase(page, "Say yes or no to each item")
    do.choose("Right answer", "is_legal")
    do.within("Only items where").choose("Add a filter", "set")
    open_part(page, "Groups")
    do.type("Participants in each group", "a few")
    count = do.field("Participants in each group")
    expect(count).to_have_accessible_description(re.compile("whole number, not “a few”"))
    do.type("Participants in each group", "3")
    assert any("b.wav" in each for each in problems(page))

    go_to(page, "Files")
    upload(page, {"b.wav": recording(hz=660), "a.wav": recording(), "spare-1.wav": b"new"})
    expect(page.get_by_text("Replaced: spare-1.wav.")).to_be_visible(**PATIENT)
    go_to(page, "Launch")
    press(page, "Check and prepare")
    page.get_by_role("link", name="Listen and preview").click(**PATIENT)
    with page.expect_popup() as preview:
        page.get_by_role("button", name="Preview").click()
    preview.value.get_by_role("button", name="Skip this phase").click()
    go_to(page, "Launch")
    press(page, "Launch")

    url = page.get_by_label("Participant link").input_value()
    assert Participant(new_page(), lab).agree(url).finish().code
    with lab.database.read() as connection:
        rows = exported(lab, studies.named(connection, "my-study"))
    judged = {(row["response"], row["is_legal"]) for row in rows if row["correct"] == "1"}
    assert judged == {("yes", "yes"), ("no", "no")}


@on_sqlite
def test_an_uploaded_studys_mistake_is_cleared_at_its_control(lab, server, page):
    log_in_as_admin(page, lab, server.url)
    follow(page, "New study")
    form = page.get_by_role("form", name="Upload a study")
    text = TINY.replace("task: boundaries", "task: boundaries, promt: Click.")
    with page.expect_navigation(**PATIENT):
        upload(form, {"mine.yaml": text.encode()})
    page.goto(f"{server.url}/studies/mine/design")
    settled(page)
    page.get_by_role("region", name="Problems").get_by_role("link", name="promt").first.click()
    Controls(page).press("Clear promt")
    assert copy_of(lab, "mine").files["mine.yaml"] == TINY
