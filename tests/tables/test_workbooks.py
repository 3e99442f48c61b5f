import io
from contextlib import suppress
from datetime import date
from zipfile import ZipFile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bidaku.errors import UserError
from bidaku.tables import parse_table, read_table
from tests.support.damage import damaged
from tests.support.media import zipped


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


with ZipFile(io.BytesIO(workbook(words=[["form", "n"], ["ba", 1]]))) as _parts:
    # Less the time at which it was made, so that every run damages the same bytes.
    SMALL = zipped({n: _parts.read(n) for n in _parts.namelist() if "docProps" not in n})


def test_a_workbook_reads_the_same_as_clean_text():
    rows = [
        ["My list"],
        [],
        [" Form", "ID", "Rate"],
        ["be\u0301do", "01", 0.1 + 0.2],
        [],
        ["nan", 2, 3],
    ]
    table = parse_table(workbook(words=rows), "list.xlsx")
    clean = parse_table("form,id,rate\nbédo,01,0.3\nnan,2,3\n".encode(), "list.csv")
    assert (table.columns, table.rows, table.lines) == (clean.columns, clean.rows, (4, 6))


def test_of_several_sheets_one_must_be_named():
    content = workbook(training=[["form"], ["ba"]], test=[["form"], ["ku"]])
    with pytest.raises(UserError, match="sheets training, test"):
        parse_table(content, "list.xlsx")
    assert parse_table(content, "list.xlsx", sheet="test").rows == (("ku",),)


def test_a_cell_that_became_a_date_is_named():
    with pytest.raises(UserError, match=r"list.xlsx:2: .* date"):
        parse_table(workbook(words=[["form"], [date(2027, 3, 1)]]), "list.xlsx")


def test_a_stray_cell_in_the_far_corner_is_refused_before_it_fills_the_memory():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    book.save(file := io.BytesIO())
    with pytest.raises(UserError, match="as far out as XFD1048576"):
        parse_table(file.getvalue(), "list.xlsx")


def test_decimal_commas_come_with_semicolons_and_only_in_columns_of_numbers():
    table = parse_table(b"form;rate;note\nba;0,5;1,2\nku;-3;a,b\n", "list.csv")
    assert table.rows == (("ba", "0.5", "1,2"), ("ku", "-3", "a,b"))


def test_a_printout_that_is_no_table_is_refused():
    with pytest.raises(UserError, match="not a table"):
        parse_table(b"Words: bida|kupa|doti\n\nStream: bi|da|ku|pa\n", "words.txt")


@pytest.mark.parametrize(
    ("name", "shape", "first"),
    [
        ("experigen__items.txt", (45, 8), "brelowth"),
        ("levenik__CPSAMPA.csv", (42, 14), "01"),
        ("cumulative-phonotactics__verif-final.csv", (128, 6), "A"),
        ("previous-knowledge__SET_tot3.csv", (32, 16), "1"),
        ("simplicity_bias__Consonants.csv", (8, 4), "p"),
    ],
)
def test_lists_from_published_studies(reference_data, name, shape, first):
    table = read_table(reference_data / "lists" / name)
    assert ((len(table.rows), len(table.columns)), table.rows[0][0]) == (shape, first)


def test_a_published_printout_is_no_table(reference_data):
    with pytest.raises(UserError, match="not a table"):
        read_table(reference_data / "lists" / "alparc__example_lexicon.txt")


def test_a_sheet_of_notes_is_passed_over():
    content = workbook(**{"Read me": [["Made in May"]], "words": [["form"], ["ba"]]})
    assert parse_table(content, "list.xlsx").rows == (("ba",),)


def test_a_date_is_kept_where_it_is_labelled_as_one():
    day = date(2027, 3, 1)
    rows = [["Updated", day], ["form", "a", "b", "Date recorded"], ["ba", 1, 2, day]]
    assert parse_table(workbook(words=rows), "list.xlsx").rows == (("ba", "1", "2", "2027-03-01"),)


def test_a_label_merged_down_its_rows_is_in_each_of_them():
    book = openpyxl.Workbook()
    for row in [["Title"], [], ["block", "form"], ["old", "ba"], [None, "ku"], ["new", "do"]]:
        book.active.append(row)
    book.active.merge_cells("A1:B2")
    book.active.merge_cells("A4:A5")
    book.save(file := io.BytesIO())
    rows = parse_table(file.getvalue(), "list.xlsx").rows
    assert rows == (("old", "ba"), ("old", "ku"), ("new", "do"))


def test_a_formula_with_no_value_does_not_read_as_a_blank():
    content = workbook(words=[["form", "block"], ["ba", "#N/A"], ["ku", "=B2"]])
    assert parse_table(content, "list.xlsx").rows == (("ba", "#N/A"), ("ku", "#UNCALCULATED!"))


@given(st.data())
def test_a_damaged_workbook_gives_its_rows_or_a_message(data):
    content = SMALL[:4] + damaged(data, SMALL[4:])
    with suppress(UserError):
        assert parse_table(content, "list.xlsx").rows == (("ba", "1"),)
