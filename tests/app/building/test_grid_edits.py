"""What the grid's edits do to a study's files, wherever the list is kept."""

import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from bidaku.app.building.grid.examples import generated_items
from bidaku.app.building.grid.using_lists import with_upload
from bidaku.app.storage.media import Media
from bidaku.errors import UserError
from bidaku.study import load_study
from bidaku.study.files.source import BUILT_IN
from bidaku.tables.delimited import copied_rows
from tests.support.grid_files import JUDGED, GridEditor
from tests.support.studies import rows_of

ROWS = """\
factors: {lexicon: [one, two]}
items:
  rows:
    # The trained words.
    - {form: [ba, ku, mi], kind: {by: lexicon, one: old, two: new}}
    - {form: to, kind: filler}  # Only one.
"""


@pytest.fixture(scope="module")
def media(tmp_path_factory):
    return Media(tmp_path_factory.mktemp("media"))


def test_a_cell_is_changed_where_it_is_written(media):
    grid = GridEditor(media, ROWS)
    grid.set(1, "form", "ʃu")
    grid.set(3, "kind", "yes, twice")
    assert grid.text == JUDGED + ROWS.replace("ku", "ʃu").replace("filler", '"yes, twice"')


def test_a_value_that_differs_between_groups_changes_in_one_of_them(media):
    grid = GridEditor(media, ROWS, levels={"lexicon": "two"})
    grid.set(1, "kind", "odd")
    assert [row[1] for row in grid.rows()] == ["new", "odd", "new", "filler"]
    assert grid.rows(lexicon="one") == GridEditor(media, ROWS).rows()
    assert "# The trained words." in grid.text
    assert "# Only one." in grid.text


def test_a_row_that_is_inserted_is_the_same_for_every_group(media):
    grid = GridEditor(media, ROWS)
    grid.do("rows", row="1", old="[]", new='[["su", "filler"]]')
    assert grid.rows(lexicon="two")[:3] == [("ba", "new"), ("su", "filler"), ("ku", "new")]


def test_other_groups_lists_of_values_are_never_taken_apart(media):
    rows = "items: {rows: [{form: {by: g, a: [ba, ku], b: [mi, to, su]}, kind: x}]}"
    grid = GridEditor(media, f"factors: {{g: [a, b]}}\n{rows}\n")
    grid.set(0, "form", "pa")
    with pytest.raises(UserError, match="differs between groups"):
        grid.set(0, "kind", "y")
    assert [row[0] for row in grid.rows() + grid.rows(g="b")] == ["pa", "ku", "mi", "to", "su"]


CELLS = st.sampled_from(["ba", "ku", "-ka", "", "a, b", 'say "x"', "two\nlines", "01", "{x}", "=1"])
NEW_ROWS = st.lists(st.tuples(CELLS, CELLS).filter(any), max_size=3)


@pytest.mark.parametrize("in_a_file", [False, True])
@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 3), NEW_ROWS), max_size=3))
def test_the_study_gets_the_rows_that_the_grid_shows(media, in_a_file, splices):
    table = "w.csv" if in_a_file else "{rows: [{a: [p, q], b: [x, y]}, {a: [r, s], b: z}]}"
    grid = GridEditor(media, f"items: {table}\n", {"w.csv": b"a,b\np,x\np,y\nq,x\nq,y\nr,z\ns,z"})
    expected = grid.rows()
    for start, count, new in splices:
        start = min(start, len(expected))
        old, expected[start : start + count] = expected[start : start + count], new
        grid.do("rows", row=str(start), old=json.dumps(old), new=json.dumps(new))
    assert grid.rows() == expected
    if expected:
        assert [(x["a"], x["b"]) for x in generated_items(grid.lists(), "items")] == expected


def test_rows_that_changed_meanwhile_are_not_overwritten(media):
    with pytest.raises(UserError, match="changed elsewhere"):
        GridEditor(media, ROWS).do("rows", row="0", old='[["ku", "old"]]', new="[]")


def test_an_upload_is_kept_and_every_reader_of_it_takes_the_copy(media):
    original = "Мои слова;;\nWord;Freq;Note\nba;1,5;один\nku;2;два\n".encode("cp1251")
    tables = "tables: {a: {file: w.csv, where: {word: ba}}, b: {from: w.csv}}\n"
    grid = GridEditor(media, f"encoding: cp1251\nitems: w.csv\n{tables}", {"w.csv": original})
    assert "w.csv stays under Files" in grid.set(0, "freq", "3").note
    assert not grid.set(1, "word", "ʃu").note
    assert grid.rows() == [("ba", "3", "один"), ("ʃu", "2", "два")]
    assert grid.text.count("w-edited.csv") == 3
    assert sorted(grid.assets) == ["w-edited.csv", "w.csv"]
    assert media.read(grid.assets["w.csv"]) == original


def test_a_copys_cells_stay_text_in_a_spreadsheet_and_come_back_as_typed(media):
    typed = ["-ka", "=1+1", "@", "+", "'-ka", "'ba", "-1"]
    grid = GridEditor(media, "items: w.csv\n", {"w.csv": b"form\nba"})
    grid.do("paste", row="0", column="0", text="\n".join(typed))
    written = rows_of(media.read(grid.assets["w-edited.csv"]))
    assert [x["form"] for x in written if x["form"].startswith(tuple("=+-@"))] == ["-1"]
    assert [item["form"] for item in generated_items(grid.lists(), "items")] == typed


def test_a_second_list_keeps_the_column_that_has_a_roles_name(media):
    grid = GridEditor(media, "", {"w.csv": b"word,form\nba,plural\n"})
    asked = {"place": "second", "name": "w", "form": "word"}
    grid.text = with_upload(grid.lists(), "w.csv", None, asked).text
    [item] = generated_items(grid.lists(), "w")
    assert item == {"word": "ba", "form": "ba", "list_form": "plural"}


def test_a_copy_that_was_reworked_elsewhere_is_an_upload_too(media):
    grid = GridEditor(
        media, "items: w-edited.csv\n", {"w-edited.csv": b"Notes:,\nform,n\nba,1\nku,2"}
    )
    grid.set(0, "form", "mi")
    assert sorted(grid.assets) == ["w-edited-2.csv", "w-edited.csv"]


def test_editing_one_groups_sheet_leaves_the_others_in_the_workbook(media):
    book = Workbook()
    for name, form in {"A": "ba", "B": "ku"}.items():
        sheet = book.create_sheet(name)
        sheet.append(["form"])
        sheet.append([form])
    book.save(file := io.BytesIO())
    text = "factors: {list: [A, B]}\nitems: {file: w.xlsx, sheet: {by: list}}\n"
    grid = GridEditor(media, text, {"w.xlsx": file.getvalue()})
    grid.set(0, "form", "mi")
    assert (grid.rows(), grid.rows(list="B")) == ([("mi",)], [("ku",)])
    grid.levels = {"list": "B"}
    grid.set(0, "form", "to")
    assert (grid.rows(list="A"), grid.rows()) == ([("mi",)], [("to",)])


def test_a_row_that_a_study_would_set_aside_is_refused(media):
    grid = GridEditor(media, "items: w.csv\n", {"w.csv": b"form,n\nba,1\nku,2\nmi,3"})
    with pytest.raises(UserError, match=r"Row 4 would be misread.*a total"):
        grid.do("paste", row="3", column="0", text="Total:\t6")


@pytest.mark.parametrize(
    ("copied", "rows"),
    [
        ('a\t"two\r\nlines"\r\nb\t"say ""x"""\r\n', [["a", "two\nlines"], ["b", 'say "x"']]),
        ('"ba\n"ku\n', [['"ba'], ['"ku']]),
        ('"Hi" she said\t5"\ra\t', [['"Hi" she said', '5"'], ["a", ""]]),
        ("a\n\nb, c\n", [["a"], [""], ["b, c"]]),
    ],
)
def test_copied_cells_are_split_as_a_spreadsheet_joined_them(copied, rows):
    assert copied_rows(copied) == rows


def test_a_paste_overwrites_from_its_cell_and_a_header_places_its_columns(media):
    grid = GridEditor(media, "items: {rows: [{form: [ba, ku, mi], kind: x}]}\n")
    grid.do("paste", row="1", column="1", text="\t1\nz\t2\nw\t3\n")
    assert grid.rows() == [("ba", "x", ""), ("ku", "", "1"), ("mi", "z", "2"), ("", "w", "3")]
    grid.do("paste", row="1", column="0", text="Kind\tForm\ny\tto", header="yes", inserts="yes")
    assert grid.rows()[:3] == [("ba", "x", ""), ("to", "y", ""), ("ku", "", "1")]


def test_a_long_paste_goes_to_a_file_and_its_columns_get_their_roles(media):
    grid = GridEditor(media, "")
    grid.do("new-list")
    rows = "".join(f"w{n}\tba.ku\t{n}.wav\t\n" for n in range(200))
    grid.do("paste", row="0", column="0", text=f"Word\tIPA\tAudio file\t\n{rows}", header="yes")
    assert len(grid.text) < 300
    last = {"word": "w199", "ipa": "ba.ku", "audio_file": "199.wav"}
    assert generated_items(grid.lists(), "items")[-1] == last | {
        "form": "ba.ku",
        "sound": "199.wav",
    }


@pytest.mark.parametrize("source", ["file: w.csv", "rows: [{form: ba, kind: x}]"])
def test_renaming_a_column_carries_through_and_keeps_its_role(media, source):
    grid = GridEditor(
        media, f"items: {{{source}, where: {{kind: x}}}}\n", {"w.csv": b"form,kind\nba,x"}
    )
    grid.do("rename-column", column="kind", name="Word class")
    grid.do("rename-column", column="form", name="ipa")
    grid.do("rename-column", column="ipa", name="said")
    assert generated_items(grid.lists(), "items") == [
        {"said": "ba", "word_class": "x", "form": "ba"}
    ]
    with pytest.raises(UserError, match="Two columns"):
        grid.do("add-column", name="Said")
    grid.do("remove-column", column="said")
    assert generated_items(grid.lists(), "items") == [{"word_class": "x"}]


def test_a_column_with_a_roles_name_is_kept_when_another_takes_the_role(media):
    text = JUDGED.replace("yes-no", "yes-no, items: w.csv")
    grid = GridEditor(media, "", {"w.csv": b"form,ipa\nplural,ba"}, start=text)
    grid.key = "w.csv"
    grid.do("role", role="form", column="ipa")
    assert generated_items(grid.lists(), "w") == [
        {"form": "ba", "ipa": "ba", "list_form": "plural"}
    ]
    assert load_study(grid.lists().contents.source).shared.phases[0].items.source == "w"


@pytest.mark.parametrize("name", [None, "", " ", "items", "language"])
def test_a_second_list_never_replaces_the_main_one(media, name):
    with pytest.raises(UserError, match="name"):
        GridEditor(media, ROWS).do("new-list", **({} if name is None else {"name": name}))


@pytest.mark.parametrize("path", sorted(BUILT_IN.glob("*.yaml")), ids=lambda path: path.stem)
def test_each_built_in_list_can_be_edited_and_put_back(media, path):
    grid = GridEditor(media, "", start=path.read_text("utf-8"))
    for which in grid.lists().lists.values():
        grid.key = which.key
        if which.is_editable:
            sheet = grid.lists().sheet(which)
            grid.set(0, sheet.columns[0], "zu")
            assert grid.rows()[0][0] == "zu"
            assert grid.rows()[1:] == list(sheet.rows[1:])
            grid.set(0, sheet.columns[0], sheet.rows[0][0])
            assert grid.rows() == list(sheet.rows)


def test_removing_a_column_says_which_settings_still_need_it(media):
    start = JUDGED.replace("yes-no", "yes-no, key: legal")
    table = '{rows: [{form: ba, legal: yes, spare: x}], columns: {picture: "{spare}"}}'
    grid = GridEditor(media, f"items: {table}\n", start=start)
    assert grid.do("remove-column", column="spare").note == "The column spare is removed."
    assert "need it: judge › Right answer." in grid.do("remove-column", column="legal").note
