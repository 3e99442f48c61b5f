"""Changing a study file's settings, and nothing else in its text."""

from functools import reduce
from operator import getitem

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bidaku.errors import UserError
from bidaku.study.files.document import Document
from bidaku.study.files.editing import plain, with_item, with_plain, with_settings, with_swapped
from bidaku.study.files.source import BUILT_IN, built_in_names
from tests.support.studies import TINY


@pytest.mark.parametrize(
    ("before", "path", "value", "after"),
    [
        ("a: 1  # why\nb: 2\n", ("a",), "no", "a: no  # why\nb: 2\n"),
        ("a: x # why\nb: 2\n", ("a",), "p\n\nq\n", "a: | # why\n  p\n\n  q\nb: 2\n"),
        ("a: |\n  p # text\n\n# next\nb: 2\n", ("a",), "q", "a: q\n\n# next\nb: 2\n"),
        ("a:\n  - p # first\n  - q\nb: 2", ("a",), ["r"], "# first\na: [r]\nb: 2"),
        ("a:\nb: 2\n", ("a",), "1", "a: 1\nb: 2\n"),
        ("a: {b: 1}\n", ("a", "c"), "p, q\n", 'a: {b: 1, c: "p, q\\n"}\n'),
        ("a:\n    b: 1\n\nc: 2", ("a", "d", "e"), "3", "a:\n    b: 1\n    d: {e: 3}\n\nc: 2"),
        ("a: x # why\n", ("a", "b"), ["c"], "a: # why\n  b: [c]\n"),
        ("a: 1", ("b",), "\u2028", 'a: 1\nb: "\\u2028"\n'),
        ("a: {b: 1, c: 2}\n", ("a", "c"), None, "a: {b: 1}\n"),
        ("a: 1 # why\nb: 2\n", ("a",), None, "# why\nb: 2\n"),
        ("a:\n  - b: 1\n    c: 2\n", ("a", 0, "b"), None, "a:\n  - c: 2\n"),
        ("a:\n  b: CODE # CODE\nc: 2\n", ("a",), None, "c: 2\n"),
        ("a: 1\r\nb: 2\r\n", ("a",), None, "b: 2\r\n"),
        ("a: 1\n", ("b", "c"), None, "a: 1\n"),
    ],
)
def test_a_change_is_spliced_into_the_text(before, path, value, after):
    assert with_settings(before, {path: value}) == after


def test_a_change_that_would_read_back_otherwise_is_refused():
    with pytest.raises(UserError, match="unusual way"):
        with_settings("? a\n: 1\n", {("a",): "2"})


def test_an_item_is_added_in_its_lists_own_style():
    assert with_item("a: [p, r]\n", ("a", 0), "q") == "a: [p, q, r]\n"
    assert with_item("a:\n- p: 1\n  q: 2\n- r\n", ("a", 0), "s") == "a:\n- p: 1\n  q: 2\n- s\n- r\n"
    assert with_item("a:\n- p: 1\n", ("a", 0), {"q": "2", "r": "3"}).endswith("- q: 2\n  r: 3\n")


@pytest.mark.parametrize("study", built_in_names())
def test_a_phase_moves_with_its_comments(study):
    text = (BUILT_IN / f"{study}.yaml").read_text("utf-8").replace("\n  - ", "\n  # why\n  - ")
    first, second, third, *others = plain(Document("", text).root)["phases"]
    moved = with_swapped(text, ("phases", 1))
    assert plain(Document("", moved).root)["phases"] == [first, third, second, *others]
    assert with_swapped(moved, ("phases", 1)) == text


@given(st.sampled_from([("title",), ("contact",), ("phases", 0, "text")]), st.text(min_size=1))
def test_any_text_is_written_so_that_it_reads_back(path, value):
    settings = plain(Document("", with_settings(TINY, {path: value})).root)
    assert reduce(getitem, path, settings) == value


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a:\n  b: 1  # why\n  c: 2\n", "a:\n  d: 1  # why\n  c: 2\n"),
        ("a:\n  # one\n  - p\n  # two\n  - q\n", "a:\n  # two\n  - q\n  # one\n  - p\n"),
        ("a:\n  - p  # one\n  - q\n", "a:\n  - o\n  - p  # one\n  - q\n"),
        ("a: [p,   q, r]  # why\n", "a: [p,   q]  # why\n"),
        ("a: {b:   1, c: [p, 'q']}\n", "a: {b:   1, c: [o, 'q'], d: 2}\n"),
    ],
)
def test_only_what_differs_from_the_new_settings_is_rewritten(before, after):
    assert with_plain(before, plain(Document("", after).root)) == after
