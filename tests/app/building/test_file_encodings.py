"""Uploads that are not Unicode, in the builder and in the lab tools."""

import io

import pytest

from bidaku.app.building.launch import launch
from tests.support.builder import Builder, copy_of
from tests.support.dashboard import contents
from tests.support.media import zipped
from tests.support.pages import on_sqlite
from tests.support.studies import TINY, tiny

pytestmark = on_sqlite
LIST = "/studies/tiny/files/list?path=words.csv"


@pytest.fixture
def admin(app, lab):
    launch(lab, tiny(), state=None)
    return Builder(app, "admin")


def test_a_lists_page_shows_the_guess_and_keeps_another_choice(lab, admin):
    admin.upload({"words.csv": "Mine\nžodis,n\nąžuolas,1\nėglė,2\n".encode("cp1257")})
    guessed = admin.get(LIST).text
    assert "words.csv is not Unicode, and was taken to be" in guessed
    assert "words.csv:1 was set aside as a title" in guessed
    chosen = admin.get(f"{LIST}&encoding=windows-1257")
    assert "ąžuolas" in chosen.text
    assert 'name="encoding" value="windows-1257"' in chosen.text
    admin.post(LIST, {"encoding": "windows-1257", "place": "main"})
    assert "encoding: windows-1257" in copy_of(lab).files["tiny.yaml"]
    assert "ąžuolas" in admin.get(LIST).text


def test_the_steps_to_the_launch_show_the_words_of_guessed_markdown(admin):
    admin.upload({"about.md": "Пожалуйста, прочитайте каждое слово.".encode("cp1251")})
    steps = admin.get("/studies/tiny/build").text
    assert "about.md is not Unicode, and was taken to be windows-1251 (Cyrillic): Пожал" in steps


@pytest.mark.parametrize("pack", [dict, lambda files: {"all.zip": zipped(files)}])
def test_an_uploaded_studys_own_setting_decodes_its_markdown(lab, admin, pack):
    files = {"a.yaml": f"{TINY}encoding: cp1257\n".encode(), "b.md": "Ačiū".encode("cp1257")}
    admin.upload(pack(files), "/uploads", name="mine")
    assert copy_of(lab, "mine").files["b.md"] == "Ačiū"
    admin.upload({"c.md": "Ėglė".encode("cp1257")}, "/studies/mine/uploads")
    assert copy_of(lab, "mine").files["c.md"] == "Ėglė"


def test_a_tool_keeps_an_upload_in_the_chosen_encoding_for_its_jobs(lab, admin):
    corpus = "ąžuolas auga\nėglė auga čia\n"
    sent = {"files": (io.BytesIO(corpus.encode("cp1257")), "lt.txt"), "encoding": "windows-1257"}
    with admin.post("/corpora", sent | {"unit": "character"}) as reply:
        page = admin.get(reply.location).text
    assert "lt.txt was read as windows-1257 (Baltic), as asked: ąžuolas" in page
    [stored] = contents(lab)["workspace_files"]
    assert stored.content.decode("utf-8-sig") == corpus


@pytest.mark.parametrize("state", [None, "open"])
def test_a_lists_guessed_words_are_shown_before_participants_get_them(lab, admin, state):
    launch(lab, tiny(), state=state)
    words = "text\nпожалуйста\nпрочитайте\nкаждое\nслово\n"
    admin.upload({"words.csv": words.encode("cp1251")})
    phase = "  - {name: read, task: listen, items: words.csv, show: text, play: none}\n"
    admin.write(TINY + phase)
    # Whoever applies the change need not be the one who uploaded the list.
    admin.get("/studies/tiny/build")
    assert "taken to be windows-1251 (Cyrillic): пожал" in admin.get("/studies/tiny/build").text
    admin.write(f"{TINY}{phase}encoding: windows-1251")
    assert "taken to be" not in admin.get("/studies/tiny/build").text
