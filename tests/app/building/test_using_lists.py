"""Putting an uploaded list to use, and what Files says of a study's uploads."""

import io
import re
from base64 import b64encode

import pytest
from openpyxl import Workbook

from bidaku.app.building.launch import launch
from bidaku.app.building.uploads import unused_recordings
from bidaku.study import load_study
from bidaku.study.materials.making import draw_materials
from tests.support.builder import Builder, copy_of
from tests.support.grid_files import JUDGED
from tests.support.media import recording
from tests.support.pages import on_sqlite
from tests.support.studies import TINY, finish, join, tiny

pytestmark = on_sqlite
LIST = "/studies/tiny/files/list?path=words.csv"
WORDS = ["tu.pi.ro", "go.la.bu", "bi.da.ku", "pa.do.ti"]


@pytest.fixture
def admin(app, lab):
    launch(lab, tiny(), state=None)
    return Builder(app, "admin")


def test_a_list_takes_effect_in_a_study_with_a_generated_language(lab, admin):
    stream = load_study("triplet-stream").renamed("tiny").files
    admin.upload({name: text.encode() for name, text in stream.items() if name != "tiny.yaml"})
    admin.upload({"words.csv": "\n".join(["IPA", *WORDS]).encode()})
    admin.write(stream["tiny.yaml"])
    assert "does not use words.csv" in admin.get("/studies/tiny/files").text
    assert 'value="words" checked' in admin.get(LIST).text
    for place in ("words", "main"):
        admin.write(stream["tiny.yaml"])
        assert admin.post(LIST, {"form": "ipa", "place": place}).status_code == 302
        [cell] = load_study(copy_of(lab).source(lab.media)).cells
        assert set(draw_materials(cell, 1).pools["exposure"][0]["form"].split()) == set(WORDS)
    assert "exposure › How often each word comes (2, 2, 1, 1)" in admin.get(LIST).text


def test_a_second_list_needs_a_name_of_its_own(lab, admin):
    admin.write(before := JUDGED + "items: {rows: [{form: ba}]}\n")
    admin.upload({"words.csv": b"ipa\nku"})
    for name in ("", "items"):
        refused = admin.post(LIST, {"form": "ipa", "place": "second", "name": name})
        assert (refused.status_code, copy_of(lab).files["tiny.yaml"]) == (400, before)
        assert 'value="second" checked' in refused.text
    admin.post(LIST, {"form": "ipa", "place": "second", "name": "My fillers"})
    design = load_study(copy_of(lab).source(lab.media)).shared
    assert (design.items.file, design.tables["My-fillers"].file) == (None, "words.csv")


def test_a_list_is_used_with_its_own_column_names_and_idle_recordings_are_named(lab, admin):
    admin.write(JUDGED)
    words = b"My words,,\nWord,IPA,Audio file\nba,ba.ku,ba"
    admin.upload({"words.csv": words, "Ba.wav": recording()})
    page = admin.get(LIST).text
    assert ":1 was set aside as a title" in page
    assert re.findall(r"selected>(\w+)", page) == ["ipa", "audio_file"]
    for sound, idle in [("", ["Ba.wav"]), ("audio_file", [])]:
        admin.post(LIST, {"form": "ipa", "sound": sound, "place": "main"})
        admin.send("build", to="apply")
        assert unused_recordings(lab.media, copy_of(lab)) == idle


def test_a_shared_zips_own_stimuli_are_not_idle_recordings(lab, admin):
    finish(lab, join(lab, launch(lab, tiny(), state="open")))
    admin.write(TINY.replace("sentences: 3", "sentences: 4"))
    admin.send("build", to="apply")
    admin.upload({"tiny.zip": admin.get("/studies/tiny/share?with-data").data}, "/uploads")
    copy = copy_of(lab, "tiny-2")
    assert any(name.endswith(".flac") for name in copy.assets)
    assert unused_recordings(lab.media, copy) == []
    assert "does not use" not in admin.get("/studies/tiny-2/files").text


def test_files_lists_all_that_is_missing_or_damaged_until_it_is_mended(admin):
    admin.write(JUDGED + "items: words.csv\n")
    admin.upload({"words.csv": b"sound,n\na.wav,1\nb.wav,2\nc.wav,3", "b.wav": b"x"})

    def listed():
        return re.findall(r"words.csv › row (\d) › sound", admin.get("/studies/tiny/files").text)

    assert listed() == ["1", "2", "3"]
    admin.write(JUDGED + "items: words.csv\nseed: 2\n")
    admin.upload({"a.wav": recording()})
    assert listed() == ["2", "3"]


def test_a_workbooks_sheets_are_offered_and_its_missing_files_named(admin):
    book = Workbook()
    for row in [["Audio", "Kind"], ["a", "x"], ["b.wav", "x"], ["c", "y"]]:
        book.active.append(row)
    book.create_sheet("Notes", 0).append(["word"])
    book.create_sheet("Secret").sheet_state = "hidden"
    book.save(file := io.BytesIO())
    book["Notes"].title = "First"
    book.save(two := io.BytesIO())
    admin.upload({"two.xlsx": two.getvalue()})
    assert "<code>word</code>" in admin.get("/studies/tiny/files/list?path=two.xlsx").text
    admin.upload({"a.xlsx": file.getvalue(), "a.wav": b"", "b.xlsx": b"PK\3\4"})
    page = admin.get("/studies/tiny/files/list?path=a.xlsx").text
    assert re.findall(r"sheet=(\w+)", page) == ["Notes", "Sheet"]
    assert 'name="sheet" value="Sheet"' in page
    assert "not uploaded yet: b.wav; c." in page
    assert "not a workbook" in admin.get("/studies/tiny/files/list?path=b.xlsx").text


def test_a_study_that_was_typed_and_recorded_in_the_grid_launches(lab, admin):
    admin.write(JUDGED)
    rows = "".join(f"ba.ku\t{number}\n" for number in range(70))
    paste = {"row": "0", "column": "0", "header": "yes", "text": f"IPA\tn\n{rows}"}
    take = {"do": "record", "list": "(voice)", "wav": b64encode(recording()).decode()}
    steps = [{"do": "new-list"}, {"do": "paste", "list": "items", **paste}]
    for step in [*steps, take | {"row": "0"}, take | {"row": "1"}]:
        assert admin.edit("grid", step).status_code == 200
    admin.send("build", to="apply")
    copy = copy_of(lab)
    assert not copy.changed
    assert sorted(copy.launched_assets) == [
        "items-edited.csv",
        "recorded/ba.wav",
        "recorded/ku.wav",
    ]


def test_a_change_that_cannot_be_made_is_refused_and_changes_nothing(lab, admin):
    admin.write(text := JUDGED + "items: {rows: [{form: ba}]}\n")
    for fields in [
        {"do": "dance"},
        {"do": "rows", "row": "-1", "old": "[]", "new": "[]"},
        {"do": "rows", "row": "0", "old": "[]", "new": '[["a", 1]]'},
        {"do": "paste", "row": "9", "column": "0", "text": "a"},
        {"do": "role", "role": "form", "column": "none"},
        {"do": "record", "row": "0", "wav": "bm8="},
        {"do": "remove-column", "column": "form"},
        {"do": "own-syllables"},
    ]:
        assert admin.edit("grid", {"list": "items"} | fields).json["refused"]
    assert copy_of(lab).files["tiny.yaml"] == text


def test_only_an_editor_may_send_the_grid_a_large_change(app, admin):
    large = {"do": "paste", "text": "x" * 2 * 10**6}
    assert Builder(app, "outsider").post("/studies/tiny/grid", large).status_code == 413
    assert admin.post("/studies/tiny/grid", large).status_code == 400
