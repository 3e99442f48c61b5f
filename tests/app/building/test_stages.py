"""A study's way from the gallery to its report: its stages, and what it says to do next."""

import html
import re

import pytest

from bidaku.app import studies
from bidaku.app.accounts import roles
from bidaku.app.building import drafts
from bidaku.app.building.launch import launch
from bidaku.app.building.unfinished import PLACEHOLDER
from tests.support.builder import Builder, copy_of, current, work_off
from tests.support.coding import CODED
from tests.support.dashboard import contents
from tests.support.pages import on_sqlite
from tests.support.studies import TINY, finish, join, study_of, tiny

pytestmark = on_sqlite


@pytest.fixture
def admin(app):
    return Builder(app, "admin", is_admin=True)


def write(lab, text):
    with drafts.editing(lab, current(lab).id) as copy:
        copy.files[copy.file] = text


def advice(person):
    """The first page's heading for what to do next, and its main button."""
    card = re.search(r'(?s)class="card next-step.*?</section>', person.get("/studies/tiny").text)[0]
    return re.search("<h2>(.*?)<", card)[1], re.search(r"primary[^>]*>(.*?)<", card)[1]


def links(page, row):
    found = re.search(rf'(?s)aria-label="{row}">(.*?)</div>', page.text)[1]
    return {
        label: html.unescape(url) for url, label in re.findall(r'href="(.*?)".*?>(.*?)<', found)
    }


def test_the_first_page_leads_a_draft_from_nothing_to_its_launch(lab, admin):
    admin.post("/launches", {"name": "tiny"})
    assert advice(admin) == ("Next: add what people will do", "Design the study")
    assert "has no trials" in admin.send("build", to="launch").text
    write(lab, TINY.replace("contact", "contcat"))
    assert advice(admin) == ("Next: mend what is wrong", "See the problems")

    write(lab, TINY.replace("[2, 2, 3]", "[2]"))
    assert advice(admin) == ("Next: mend what is wrong", "See the problems")

    write(lab, TINY.replace("A tiny study", "A new study"))
    assert advice(admin) == ("Next: finish writing it", "See what is left")
    admin.send("build", to="apply")
    assert "The title is still" in admin.send("build", to="launch").text
    assert "disabled>Launch" in admin.get("/studies/tiny/build").text

    write(lab, TINY)
    assert advice(admin) == ("Next: check it", "Check and prepare")
    admin.send("build", to="apply")
    assert advice(admin) == ("Next: take it yourself", "Try it as a participant")
    admin.post("/studies/tiny/preview")
    assert advice(admin) == ("Next: launch it", "Go on to launch")
    assert current(lab).state == "draft"
    admin.send("build", to="launch")
    assert advice(admin) == ("Next: invite people", "Set up recruiting")


def test_the_first_page_follows_recruiting_to_the_report(lab, admin):
    launched = launch(lab, tiny(participants_per_cell=1))
    finish(lab, join(lab, launched))
    assert advice(admin) == ("1 of 2 people has finished", "See who has come")
    admin.post("/studies/tiny/state", {"state": "paused"})
    assert advice(admin) == ("The study is paused", "Let people in again")
    admin.post("/studies/tiny/state", {"state": "open"})
    finish(lab, join(lab, launched))
    assert advice(admin) == ("Every condition is full", "Stop recruiting")
    assert "Every condition is full" in admin.post("/studies/tiny/next-step").text
    admin.post("/studies/tiny/state", {"state": "closed"})
    assert advice(admin) == ("Next: write it up", "Go to the report")
    write(lab, TINY)
    assert advice(admin) == ("Next: review your edits", "Review the changes")


def test_starting_text_never_reaches_a_live_study_but_an_old_title_is_no_obstacle(lab, admin):
    untitled = TINY.replace("A tiny study", "A new study")
    launched = launch(lab, study_of(untitled), state=None)
    with lab.database.write() as connection:
        studies.set_state(connection, launched.id, "open")
    write(lab, f"{untitled}  - {{name: bye, task: page, text: {PLACEHOLDER}}}\n")
    admin.send("build", to="apply")
    assert current(lab).stamp == launched.stamp
    assert "still has its starting text" in admin.get("/studies/tiny/build").text

    write(lab, f"{untitled}  - {{name: bye, task: page, text: Bye}}\n")
    admin.send("build", to="apply")
    assert current(lab).study.phases[-1].text == "Bye"


@pytest.mark.parametrize(
    ("role", "stages", "results"),
    [
        ("coder", "Results", "Coding"),
        ("viewer", "Overview Design Run Results", "Report Models Data"),
        ("editor", "Overview Design Run Results Settings", "Report Models Coding Data"),
    ],
)
@pytest.mark.usefixtures("admin")
def test_each_role_is_shown_just_the_pages_that_it_can_open(lab, app, role, stages, results):
    launched, person = launch(lab, study_of(CODED)), Builder(app, "ada")
    with lab.database.write() as connection:
        roles.set_role(connection, launched.id, person.account.id, role)
    first = person.get(re.search(r'href="(/studies/tiny.*?)"', person.get("/").text)[1])
    shown = links(first, "Stages")
    assert list(shown) == stages.split()
    assert list(links(person.get(shown["Results"]), "Pages")) == results.split()
    for stage in shown.keys() - {"Overview"}:
        for url in links(person.get(shown[stage]), "Pages").values():
            assert person.get(url).status_code == 200, url


def test_a_name_may_have_spaces_and_one_that_cannot_be_is_explained(lab, admin):
    made = admin.post("/launches", {"study": "demo", "name": " My  first study ", "customise": ""})
    work_off(lab)
    assert admin.get(made.location).status_code == 200
    assert current(lab, "My first study").study.shared.title.startswith("A two-minute")
    assert "exists already" in admin.post("/launches", {"name": "My first study"}).text
    for name in ("a/b", " ", "what?"):
        assert "cannot be a name" in admin.post("/launches", {"name": name}).text
    assert len(contents(lab)["studies"]) == 1
    refused = admin.post("/launches", {"study": "demo", "name": "what?", "customise": ""})
    assert re.findall(r'name="(?:study|name)" value="(.*?)"', refused.text) == ["demo", "what?"]


def test_a_drafts_card_has_the_title_that_was_typed(lab, admin):
    admin.post("/launches", {"name": "tiny"})
    write(lab, TINY)
    assert "A tiny study" in admin.get("/").text


def test_a_study_in_another_language_is_checked_and_launched(lab, admin):
    admin.post("/launches", {"name": "tiny"})
    write(lab, TINY + "wording: {language: de}\n")
    admin.send("build", to="apply")
    assert not copy_of(lab).changed

    admin.post("/studies/tiny/files/remove", {"path": "de.po"})
    admin.send("build", to="apply")
    admin.send("build", to="launch")
    assert (current(lab).state, current(lab).study.shared.wording.next) == ("open", "Weiter")
    assert not copy_of(lab).changed

    admin.edit("design/controls", {"open": "about", "title": "Klein"})
    assert re.search("About › Title.*A tiny study.*Klein", admin.get("/studies/tiny/build").text)
