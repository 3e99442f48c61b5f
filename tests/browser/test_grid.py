"""Typing, pasting, hearing and recording items in the Design page's grid."""

import pytest
from playwright.sync_api import expect

from bidaku.app.building import drafts
from bidaku.app.building.copy_files import CopyFiles
from bidaku.app.building.grid.study_lists import StudyLists
from bidaku.app.building.launch import launch
from bidaku.app.lab import Lab
from bidaku.app.settings import Settings
from bidaku.study import load_study
from tests.support.accessibility import NARROW, faults
from tests.support.builder import copy_of
from tests.support.grid import (
    cell,
    loaded,
    own_syllables,
    own_words,
    panel,
    paste,
    press,
    type_list,
)
from tests.support.grid_files import JUDGED
from tests.support.media import picture, recording
from tests.support.preloaded import PreloadedServer
from tests.support.studies import tiny
from tests.support.visitor import PATIENT, log_in_as_admin

LANGUAGE = JUDGED + "language: {words: {lengths: [2, 2]}}\n"


@pytest.fixture(scope="module")
def site(tmp_path_factory, browser):
    """One server, and one login to it."""
    settings = Settings(home=tmp_path_factory.mktemp("home"), database_url=None, url=None)
    with Lab.open(settings) as lab, PreloadedServer(settings, "--no-demo") as server:
        launch(lab, tiny(), state=None)
        with browser.new_context() as context:
            log_in_as_admin(context.new_page(), lab, server.url)
            login = context.storage_state()
        yield lab, server.url, login


@pytest.fixture
def opened(site, new_page):
    lab, url, login = site

    def open_grid(text, uploads=None, address="", **options):
        with drafts.editing(lab, copy_of(lab).launched.id) as copy:
            copy.files[copy.file] = text
            copy.assets.clear()
            copy.assets.update({name: lab.media.store(x) for name, x in (uploads or {}).items()})
        page = new_page(storage_state=login, **options)
        page.goto(f"{url}/studies/tiny/design?open=words{address}")
        loaded(page)
        return page

    return open_grid


def saved(site, page, key="items"):
    loaded(page)
    copy = copy_of(site[0])
    lists = StudyLists(CopyFiles(site[0].media, copy.file, copy.files, copy.assets))
    sheet = lists.sheet(lists.named(key))
    return [sheet.columns, *sheet.rows]


def keys(page, *presses):
    for each in presses:
        page.keyboard.press(each)


def test_a_list_is_made_and_edited_with_the_keyboard_alone(site, opened):
    page = opened(JUDGED)
    type_list(page, [["Form", "Note"], ["ba.ku", 'two\nlines, "quoted"'], ["mi", ""]])
    expect(cell(page, "note", 1)).to_have_value('two\nlines, "quoted"')
    keys(page, "Control+End", "x", "Tab", "t", "o", "Tab", "y", "Enter")
    keys(page, "ArrowUp", "ArrowUp", "z", "Escape", "ArrowLeft", "F2", "Alt+i", "Enter")
    keys(page, "ArrowDown", "ArrowDown", "Enter", "ArrowUp", "Enter", "Escape", "Enter")
    assert saved(site, page)[2:] == [("mi.ʃɪ", "x"), ("to", "y")]

    keys(page, "Alt+Insert", "s", "u", "Control+Home", "Shift+ArrowDown", "Delete")
    assert saved(site, page)[1:] == [("su", ""), ("to", "y")]
    keys(page, "Control+z")
    expect(cell(page, "form", 1)).to_have_value("ba.ku", **PATIENT)

    keys(page, "Control+Home", "ArrowUp", "ArrowRight", *"kind", "Enter")
    loaded(page)
    press(page, "Add column")
    keys(page, "n", "Enter")
    expect(cell(page, "n", 1)).to_be_focused(**PATIENT)
    assert saved(site, page)[0] == ("form", "kind", "n")
    press(page, "Remove column")
    assert saved(site, page)[0] == ("form", "kind")
    keys(page, "Escape", "Tab")
    expect(page.get_by_role("grid").locator(":focus")).to_have_count(0)


def test_a_long_list_keeps_few_rows_in_the_page_and_leads_to_its_flaws(site, opened):
    rows = "".join(f"ba,{'gone' if n == 4321 else 'a'}.wav,p.png\n" for n in range(1, 5001))
    files = {"w.csv": f"ipa,audio,picture\n{rows}".encode(), "a.wav": recording()}
    page = opened(JUDGED + "items: w.csv\n", files | {"p.png": picture()})
    panel(page).get_by_label("Recording column").select_option("audio")
    press(page, "Go to problem (1 row)")
    expect(cell(page, "audio", 4321)).to_be_focused()
    expect(panel(page).get_by_text("Row 4321: There is no file gone.wav.")).to_be_visible()
    expect(page.get_by_alt_text("Picture of row 4321")).to_have_js_property("naturalWidth", 40)
    assert page.get_by_role("grid").get_by_role("row").count() < 40

    page.get_by_role("link", name="w.csv › row 4,321 › audio").first.click()
    expect(cell(page, "audio", 4321)).to_be_focused(**PATIENT)
    keys(page, "a", "Enter")
    assert saved(site, page)[4321] == ("ba", "a", "p.png")
    expect(panel(page).get_by_role("button", name="Go to problem")).to_be_hidden()
    paste(page, [["ku", "a", f"{'p' * 250}"]] * 5000, cell(page, "ipa", 4322))
    assert len(saved(site, page)) == 1 + 4321 + 5000


def test_own_syllables_and_words_replace_generated_ones_and_are_spoken(site, opened):
    page = opened(LANGUAGE)
    own_syllables(page, ["tik", "o", "ʃu", "pel"])
    press(page, "Generated words")
    loaded(page)
    drawn = ".".join(cell(page, "form", row).input_value() for row in (1, 2))
    assert sorted(drawn.split(".")) == ["o", "pel", "tik", "ʃu"]
    own_words(page, ["tu.pi.ro", "ɣa"])
    assert saved(site, page, "language")[1:] == [("tu.pi.ro",), ("ɣa",)]
    with page.expect_response("**/grid/sound?*") as heard:
        press(page, "Hear row 1")
    assert heard.value.header_value("content-type") == "audio/wav"
    press(page, "Hear row 2")
    expect(panel(page).get_by_role("status")).to_contain_text("has no phone", **PATIENT)
    expect(cell(page, "form", 2)).to_have_attribute("aria-invalid", "true")


def test_syllables_are_recorded_heard_and_recorded_again(site, opened):
    words = JUDGED + "language: {words: {forms: [ba.ɣu]}}\n"
    page = opened(words, address="&list=(voice)", permissions=["microphone"])
    dialog, takes = page.get_by_role("dialog"), []
    press(page, "Record row 1")
    for button in ("Start recording", "Record again", "Next row", "Start recording"):
        dialog.get_by_role("button", name=button).click()
        if button != "Next row":
            page.wait_for_timeout(1200)
            with page.expect_response("**/grid/sound?*") as heard:
                dialog.get_by_role("button", name="Stop").click()
            assert heard.value.ok
            takes.append(copy_of(site[0]).assets["recorded/ba.wav"])
    assert takes[0] != takes[1] == takes[2]
    press(page, "Done")
    expect(page.get_by_role("button", name="Record row 2 again")).to_be_focused()
    copy = copy_of(site[0])
    assert sorted(copy.assets) == ["recorded/ba.wav", "recorded/ɣu.wav"]
    assert load_study(copy.source(site[0].media)).shared.voice.recordings == "recorded"


def test_using_an_uploaded_list_can_be_undone(site, opened):
    page = opened(JUDGED + "items: {rows: [{form: typed}]}\n", {"w.csv": b"ipa\nba"})
    page.get_by_role("link", name="Use w.csv").click()
    page.get_by_role("button", name="Use this list").click()
    expect(cell(page, "ipa", 1)).to_have_value("ba", **PATIENT)
    page.get_by_role("button", name="Undo").click()
    expect(cell(page, "form", 1)).to_have_value("typed", **PATIENT)


def test_the_grid_and_the_files_are_accessible_on_a_phone(site, opened):
    files = {"w.csv": b"form,sound,picture\nba,a.wav,shape-1\nku,b.wav,\n", "a.wav": b"x"}
    page = opened(JUDGED + "items: w.csv\n", files, **NARROW)
    press(page, "IPA keyboard")
    assert faults(page) == []
    press(page, "Record row 1")
    assert faults(page) == []
    for address in ("files", "files/list?path=w.csv"):
        page.goto(f"{site[1]}/studies/tiny/{address}")
        assert faults(page) == [], address
