"""Rows are set aside only when they cannot be items, and never in silence."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bidaku.errors import UserError
from bidaku.notes import collecting
from bidaku.tables import csv_chunks, parse_table

LOOKALIKES = st.sampled_from(["ba", "s", "ms", "n", "[ba]", "sum", "mean", "count", "sd", "word"])
ITEMS = st.lists(
    st.tuples(LOOKALIKES, st.sampled_from(["old", "new"]), st.integers(1, 9).map(str)),
    min_size=2,
    max_size=7,
)
TIMES = "word,ms\nba,200\nku,310\ndo,240\n"


def read(text, **options):
    return parse_table(text.encode(), "list.csv", **options)


def notes_on(text):
    with collecting() as notes:
        read(text)
    return notes


@given(ITEMS, st.sampled_from([None, "(ms)", "Hz"]), st.sets(st.sampled_from(["Total", "Mean:"])))
def test_units_and_totals_go_and_items_that_look_like_them_stay(items, unit, summaries):
    total = sum(int(number) for *_, number in items)
    figures = {"Total": str(total), "Mean:": f"{total / len(items):.1f}"}
    top = [("word", "block", "length"), *([("", "", unit)] if unit else [])]
    foot = [(label, "", figures[label]) for label in sorted(summaries)]
    assert read("\n".join(map(",".join, [*top, *items, *foot]))).rows == tuple(items)


@pytest.mark.parametrize(
    "text",
    [
        TIMES + "total,750\n",
        TIMES + "Mean,17\n",
        TIMES + ",750\n",
        "word\nba\nku\ndo\nTotal\n",
        "word,gloss\nba,cat\nku,dog\ndo,hen\nsum,\n",
    ],
)
def test_a_row_that_may_be_an_item_or_a_total_stops_the_reader_until_it_has_a_note(text):
    with pytest.raises(UserError, match=r"list\.csv:5: “\w+” may be an item, or a total"):
        read(text)
    assert len(read(text.replace("\n", ",note\n", 1).rstrip() + ",item\n").rows) == 4


def test_an_item_below_a_total_is_not_set_aside_with_it():
    with pytest.raises(UserError, match=r"list\.csv:6: “count”"):
        read(TIMES + "Total,750\ncount,280\n")


def test_whatever_is_set_aside_is_said():
    assert notes_on("My list\n" + TIMES.replace("ms\n", "ms\n,(ms)\n") + "Total,750\nMean,250") == [
        "list.csv:1 was set aside as a title: “My list”.",
        "list.csv:3 was set aside as units: “(ms)”.",
        "list.csv:7 was set aside as a total: “Total, 750”. So was line 8.",
    ]
    assert notes_on(TIMES) == []


def test_a_footnote_is_kept_and_pointed_out():
    text = "word,group,n\nba,a,1\nku,b,2\ndo,a,3\nFrom a dictionary,,\n"
    assert len(read(text).rows) == 4
    assert "list.csv:5 has nothing but “From a dictionary”" in notes_on(text)[0]


def test_a_missing_header_is_pointed_out():
    assert notes_on("subject,correct\n1,correct\n2,correct\n3,wrong\n") == []
    assert "list.csv:1 was taken for the column names" in notes_on("ba,1\nku,2\ndo,3\n")[0]


def test_a_header_is_not_taken_for_a_title():
    assert read(",word\n0,ba\n1,ku\n2,do\n").rows == (("0", "ba"), ("1", "ku"), ("2", "do"))
    with pytest.raises(UserError, match=r"list\.csv:1: .* names only 1 of 2 columns"):
        read("word\nba,1\nku,2\ndo,3\n")
    with pytest.raises(UserError, match="either a title"):
        read("sentence\nHello, there\nYes, sir\nNo, madam\n")


def test_items_above_one_that_is_spelt_like_a_needed_column_are_no_titles():
    with pytest.raises(UserError, match="no column named `word`"):
        read("item,n\nba,1\nword,2\nku,3\n", needs=["word"])


FIRST = "subject,item,correct\ns1,ba,1\ns1,ku,0\n"
BOTH = (("s1", "ba", "1"), ("s1", "ku", "0"), ("s2", "do", "1"))


@pytest.mark.parametrize(
    "second",
    [
        "subject,item,correct\ns2,do,1\n",
        '\ufeff"subject","item","correct"\r\n"s2","do",1\r\n',
        "Subject,Item,Correct\ns2,do,1\n",
        "correct,subject,item\n1,s2,do\n",
        "subject,item,correct\nsubject,item,correct\ns2,do,1\n",
    ],
)
def test_each_of_the_joined_files_is_read_by_its_own_header(second):
    assert read(FIRST + second).rows == BOTH
    assert "list.csv:4 was set aside as a repeated header" in notes_on(FIRST + second)[0]


def test_joined_files_each_lose_their_title_and_total():
    joined = f"Monday\n{FIRST}Total,,1\nTuesday\nsubject,item,correct\ns2,do,1\n"
    assert read(joined).rows == BOTH


@pytest.mark.parametrize("text", ["who,said\na,yes\nwho,said\nb,no\n", "y\n1\ny\n0\n"])
def test_a_header_is_found_again_among_words_and_in_a_single_column(text):
    assert read(text).lines == (2, 4)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FIRST + "subject,item,rt\ns2,do,512\n", ":4: .* they differ in correct, rt"),
        (FIRST + "subject,correct\ns2,1\n", ":4: .* they differ in item"),
        (FIRST.rstrip() + "subject,item,correct\ns2,do,1\n", ":3: .* looks like a header"),
        (FIRST * 9 + "subject;item;correct\ns2;do;1\n", ":28: .*different separators"),
        ("left,right\nba,ku\nright,left\ndo,ti\n", ":3: this row may be an item, or the header"),
        ("a,b,c\nb,c,a\nc,a,b\n", ":2: this row may be an item, or the header"),
    ],
)
def test_a_row_that_may_be_another_files_header_is_named(text, message):
    with pytest.raises(UserError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('s,typed,y\na,ok,1\nb,"ba,0\nc,ok,1\nd,da",1\n', ":3: a quotation mark opens .* line 5"),
        ('s,typed,y\r\na,"ba,0\r\nb,da",1\r\n', ":2: a quotation mark opens .* line 3"),
        ('s,typed\na,7\nb,"ba\nc,ku\nd,da"\n', ":3: a quotation mark opens .* line 5"),
        ('s,a,b\n1,"x,y\n2,x,y\n3,x,y"\n', ":2: a quotation mark opens .* line 4"),
        ('word\tgloss\nba\tcat\nku\t"\ndo\t"\n', ":3: a quotation mark opens .* line 4"),
        ('word\nti\n"ba\nku\ndo"\n', ":3: a quotation mark opens .* line 5"),
        ('s,a,b,y\n1,x,x,0\n2,"ba,da",1\n', ":3: this row has 3 of 4 cells.*stray quotation"),
    ],
)
def test_quotation_marks_that_swallow_rows_or_cells_are_named(text, message):
    with pytest.raises(UserError, match=message):
        read(text)


@pytest.mark.parametrize(
    "cell",
    [
        "<p>Press F, or J.</p>\n<p>Be quick, but careful.</p>\n<p>Ready?</p>",
        '{\n"a": 1,\n"b": 2,\n"c": 3\n}',
        "First this.\nThen, that.",
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_cell_of_several_lines_is_one_cell(cell, ending):
    rows = (("1", "ba"), ("2", cell), ("3", "ku"))
    csv.writer(text := io.StringIO(), lineterminator=ending).writerows([("n", "text"), *rows])
    assert read(text.getvalue()).rows == rows


def test_a_typed_answer_that_imitates_rows_does_not_spoil_an_export():
    rows = (("a", "ok", "1"), ("b", "ba,0\nc,ok,1\nd,da", "1"))
    assert read(b"".join(csv_chunks(["s", "typed", "y"], rows)).decode()).rows == rows


def test_a_semicolon_files_numbers_are_read_as_its_spreadsheet_wrote_them():
    table = read("word;rt;count\nba;1.234,5;1.500\nku;null;31\ndo;0,25;NA\n")
    assert table.rows == (("ba", "1234.5", "1500"), ("ku", "null", "31"), ("do", "0.25", "NA"))
    assert read("word;rt\nba;1.500\nku;2\n").rows == (("ba", "1.500"), ("ku", "2"))


@pytest.mark.parametrize(
    ("first", "second", "last"),
    [
        ("Subtotal,,510", "Subtotal,,540", "Total,,1050"),
        ("Total,,510", "Total,,540", ""),
        ("a Total,,510", "b Total,,540", "Grand Total,,1050"),
        ("Mean of a,,255", "Mean of b,,270", "Grand Average,,262.5"),
        (",Mean,255", ",Mean,270", ""),
    ],
)
def test_subtotals_are_set_aside_and_named(first, second, last):
    text = f"list,word,ms\na,ba,200\na,ku,310\n{first}\nb,do,240\nb,ti,300\n{second}\n{last}"
    with collecting() as said:
        assert read(text).lines == (2, 3, 5, 6)
    assert "list.csv:4 was set aside as a subtotal" in said[0]
    assert said[0].endswith("So was line 7.")


def test_a_row_in_the_middle_that_may_be_an_item_is_kept_and_pointed_out():
    with collecting() as said:
        table = read(TIMES + "total,750\nthe mean dog,100\nti,300\nsum,20\nbi,90\n")
    assert len(table.rows) == 8
    assert said == ["list.csv:5: “total” was kept as an item. If the row is a total, delete it."]


def test_a_last_word_whose_count_adds_up_by_chance_is_kept():
    table = parse_table(b"word,n\nba,1\nku,2\ndi,3\nsum,6\n", "a.csv")
    assert table.rows[-1] == ("sum", "6")
