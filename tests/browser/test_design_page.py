"""The Design page: its timeline, its participant's screen, its problems, and saving."""

import re
from itertools import count

import pytest
from playwright.sync_api import expect
from sqlalchemy import select

from bidaku.app import studies
from bidaku.app.building import drafts, lifecycle
from bidaku.app.lab import Lab
from bidaku.app.settings import Settings
from bidaku.app.storage import schema
from tests.support.accessibility import NARROW, faults
from tests.support.builder import copy_of
from tests.support.design_page import (
    add_phase,
    block,
    open_part,
    open_phase,
    phase_names,
    problems,
    reviewed,
    screen,
    settled,
)
from tests.support.preloaded import PreloadedServer
from tests.support.studies import TINY, study_of, tiny
from tests.support.visitor import PASSWORD, PATIENT, go_to, log_in_as_admin

PICK = "{name: pick, task: choice, items: {words: 2, foils: non-words}, feedback: yes}"
LEARN = "{name: learn, task: listen, items: {sentences: {by: group, a: 2, b: 3}}, paced: yes}"
STUDY = "# My note\n" + tiny(LEARN, PICK).files["tiny.yaml"]
_numbers = count()


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    """One server and one login, since each test has a study of its own."""
    settings = Settings(home=tmp_path_factory.mktemp("home"), database_url=None, url=None)
    with Lab.open(settings) as lab, PreloadedServer(settings, "--no-demo") as server:
        with browser.new_context() as context:
            log_in_as_admin(context.new_page(), lab, server.url)
            login = context.storage_state()
        yield lab, server, login


class Draft:
    def __init__(self, site, new_page):
        (self.lab, self.server, self.login), self.new_page = site, new_page
        self.name = f"study-{next(_numbers)}"

    def begin(self, text=STUDY, at="design", **options):
        with self.lab.database.read() as connection:
            blank = lifecycle.blank_study(connection, self.name)
            user = connection.execute(select(schema.users)).first()
        lifecycle.begin(self.lab, user, blank, {f"{self.name}.yaml": text}, {})
        return self.visit(at, **options)

    def visit(self, at="design", **options):
        page = self.new_page(storage_state=self.login, **options)
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(f"{self.server.url}/studies/{self.name}/{at}")
        if at.startswith("design"):
            settled(page)
        return page

    @property
    def text(self):
        return copy_of(self.lab, self.name).files[f"{self.name}.yaml"]

    @property
    def design(self):
        return study_of(self.text).shared

    def colleague_writes(self, old, new):
        with self.lab.database.read() as connection:
            study_id = studies.named(connection, self.name).id
        with drafts.editing(self.lab, study_id) as copy:
            copy.files[copy.file] = copy.files[copy.file].replace(old, new)


@pytest.fixture
def draft(site, new_page):
    return Draft(site, new_page)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def status(page):
    return page.get_by_role("region", name="Saving")


def test_phases_are_added_moved_by_every_means_removed_and_brought_back(draft):
    page = draft.begin(at="design?open=phase-1")
    expect(block(page, "learn")).to_contain_text(re.compile(r"2 trials · \d+ s"))
    expect(page.get_by_role("group", name="group: b")).to_contain_text("3 trials")
    press(page, "Copy this phase")
    [_, _, copy, _] = phase_names(page)
    press(page, "Move later")
    assert phase_names(page) == ["consent", "learn", "pick", copy]
    block(page, copy).focus()
    page.keyboard.press("Shift+ArrowLeft")
    page.keyboard.press("Shift+ArrowLeft")
    expect(block(page, copy)).to_have_attribute("data-index", "1", **PATIENT)
    expect(block(page, copy)).to_be_focused()
    settled(page)
    block(page, "pick").drag_to(block(page, "learn"), target_position={"x": 4, "y": 20})
    assert phase_names(page) == ["consent", copy, "pick", "learn"]
    press(page, "Remove this phase")
    assert phase_names(page) == ["consent", copy, "learn"]

    page.reload()
    for _ in range(6):
        press(page, "Undo")
    expect(page.get_by_role("button", name="Undo")).to_be_disabled(**PATIENT)
    assert draft.text == STUDY
    page.keyboard.press("Control+Shift+Z")
    expect(block(page, copy)).to_be_visible(**PATIENT)
    add_phase(page, page.locator("[data-action=add]").first.text_content())
    assert len(draft.design.phases) == 5
    press(page, "Add a phase")
    page.get_by_label("It goes after").select_option(label="pick")
    press(page, "Read instructions")
    assert phase_names(page)[-1] == "instructions"


def test_the_screen_follows_the_typing_and_plays_with_feedback_storing_nothing(draft):
    page = draft.begin()
    open_phase(page, "pick")
    prompt = page.get_by_role("textbox", name="Line on the screen")
    prompt.fill("Which ")
    settled(page)
    prompt.press_sequentially("one?")
    expect(screen(page).get_by_role("heading")).to_have_text("Which one?", **PATIENT)
    expect(prompt).to_be_focused()

    rows = page.get_by_role("group", name="Trials of pick").get_by_role("row")
    presented, right = rows.nth(1).get_by_role("cell").all_inner_texts()[:2]
    press(page, "Play")
    screen(page).locator(".option").nth(presented.split(" | ").index(right)).click()
    expect(screen(page).locator(".notice.right")).to_be_visible(**PATIENT)
    screen(page).get_by_role("button", name="Next").click()
    expect(page.get_by_role("button", name="Show trial 2")).to_have_attribute(
        "aria-pressed", "true"
    )
    press(page, "Stop")

    open_phase(page, "learn")
    page.get_by_label("Show the screen for group").select_option("b")
    expect(page.get_by_text("3 trials in learn")).to_be_visible(**PATIENT)
    press(page, "Play")
    expect(page.get_by_role("button", name="Show trial 3")).to_have_attribute(
        "aria-pressed", "true", **PATIENT
    )
    expect(page.get_by_role("button", name="Play")).to_be_visible(**PATIENT)
    assert page.evaluate("Object.keys(localStorage)") == []
    with draft.lab.database.read() as connection:
        assert not connection.execute(select(schema.runs)).all()


def test_a_problem_leads_to_its_control_and_a_button_mends_a_warning(draft):
    page = draft.begin(STUDY.replace("paced: yes", "fade_s: 100").replace(", foils: non-words", ""))
    assert [each.split(" › ")[0] for each in problems(page)] == ["Mistake: learn", "Mistake: pick"]
    page.get_by_role("link", name="learn › Fade").click()
    fade = page.get_by_role("textbox", name="Fade")
    expect(fade).to_be_focused(**PATIENT)
    expect(fade).to_have_accessible_description(re.compile("not “100”"))
    fade.fill("")
    page.get_by_role("link", name="pick › Wrong options").click()
    foils = page.get_by_role("combobox", name="Wrong options")
    expect(foils).to_be_focused(**PATIENT)
    foils.select_option("non-words")
    reviewed(page)
    press(page, "Add a sound check")
    assert phase_names(page) == ["consent", "sound", "learn", "pick"]
    assert not [each for each in problems(page) if "sound off" in each]


def test_typing_outlasts_a_lost_connection_a_reload_and_a_logout(draft):
    page = draft.begin()
    page.route("**/design/controls", lambda route: route.abort())
    page.get_by_label("Title").fill("Typed offline")
    expect(status(page)).to_contain_text("cannot be reached")
    page.get_by_label("Contact").fill("me@example.org")
    page.reload()
    page.unroute("**/design/controls")
    expect(page.get_by_label("Contact")).to_have_value("me@example.org", **PATIENT)
    assert draft.design.title == "Typed offline"

    open_phase(page, "pick")
    page.context.clear_cookies()
    page.get_by_role("textbox", name="Line on the screen").fill("Typed logged out")
    with page.expect_popup() as tab:
        page.get_by_role("link", name="Log in from another tab").click()
    tab.value.get_by_label("Name").fill("admin")
    tab.value.get_by_label("Password").fill(PASSWORD)
    press(tab.value, "Log in")
    settled(page)
    assert draft.design.phases[2].prompt == "Typed logged out"

    name = page.get_by_label("Name of the phase")
    name.fill("learn")
    name.press("Enter")
    expect(status(page).get_by_role("alert")).to_be_visible(**PATIENT)
    settled(page)
    expect(name).to_have_value("learn")
    name.fill("unfinished")
    page.reload()
    expect(block(page, "unfinished")).to_be_visible(**PATIENT)


def test_a_colleagues_changes_are_merged_shown_or_else_put_to_the_author(draft):
    page = draft.begin()
    page.route("**/design/state", lambda route: route.abort())
    draft.colleague_writes("lab@example.org", "theirs@example.org")
    page.get_by_label("Title").fill("Mine")
    expect(page.get_by_label("Contact")).to_have_value("theirs@example.org", **PATIENT)

    for choice, stands in (("Use theirs", "Theirs"), ("Keep mine", "Mine again")):
        settled(page)
        draft.colleague_writes(
            f"title: {draft.design.title}", f"title: Theirs{'!' * ('mine' in choice)}"
        )
        page.get_by_label("Title").fill("Mine again")
        expect(status(page)).to_contain_text("+title: Theirs", **PATIENT)
        press(page, choice)
        settled(page)
        expect(page.get_by_label("Title")).to_have_value(stands)
        assert draft.design.title == stands

    page.unroute("**/design/state")
    draft.colleague_writes("name: pick", "name: chosen")
    expect(block(page, "chosen")).to_be_visible(**PATIENT)


def test_the_file_saves_as_it_is_typed_marks_its_mistakes_and_shares_undo(draft):
    text = "# a note\n" * 80 + "sead: 1" + TINY
    page = draft.begin(text, at="file")
    expect(page.get_by_role("alert").filter(has_text=".yaml:81: sead")).to_be_in_viewport()
    expect(page.locator(".gutter > :nth-child(81).marked")).to_be_in_viewport()
    page.keyboard.type("# ")
    expect(page.get_by_text("sead: there is")).to_have_count(0, **PATIENT)
    page.keyboard.type("was ")
    go_to(page, "Design")
    assert problems(page) == []
    assert draft.text == text.replace("sead", "# was sead")
    page.get_by_label("Title").fill("Another")
    open_part(page, "Groups")
    go_to(page, "Study file")
    file = page.get_by_role("textbox")
    expect(file).to_have_value(re.compile("# was sead: 1\ntitle: Another"))
    press(page, "Undo")
    expect(file).to_have_value(re.compile("title: A tiny study"), **PATIENT)


def test_axe_finds_nothing(draft):
    more = "  - {name: sure, task: rating, mix: same-item, skip: yes}\n  - {name: x, task: nope}\n"
    text = STUDY + more + "sittings: [{from: pick, hours: [1, 2]}]\n"
    page = draft.begin(text, "design?open=phase-2", **NARROW)
    assert faults(page) == []
    press(page, "Add a phase")
    assert faults(page) == []
    page.goto(page.url.replace("/design", "/file"))
    assert faults(page) == []
