from hypothesis import given
from hypothesis import strategies as st

from bidaku.tables import csv_chunks
from bidaku.tables.blocks import Block, Column, csv_of_blocks

NAMES = ["a", "b", "c"]
TEXTS = st.text(" \t\r\n,\"'=+-@_1.eé½", max_size=4)
CELLS = st.one_of(TEXTS, st.none(), st.booleans(), st.integers(-2, 2), st.floats())
RECORDS = st.lists(st.dictionaries(st.sampled_from(NAMES), CELLS), min_size=2, max_size=2)
LAYERS = st.lists(st.tuples(RECORDS, st.lists(st.integers(0, 1), min_size=3, max_size=3)))


@given(LAYERS)
def test_a_block_is_written_as_its_rows_would_be(layers):
    block, rows = Block(3), [{}, {}, {}]
    for records, codes in layers:
        block.update(records, codes)
        rows = [row | records[code] for row, code in zip(rows, codes, strict=True)]
    expected = csv_chunks(NAMES, ([row.get(name) for name in NAMES] for row in rows))
    assert b"".join(csv_of_blocks(NAMES, [block])) == b"".join(expected)


@given(st.lists(TEXTS, min_size=1))
def test_a_column_of_text_is_quoted_and_escaped(texts):
    block = Block(len(texts), {"a": Column(texts)})
    expected = csv_chunks(NAMES, ([text, None, None] for text in texts))
    assert b"".join(csv_of_blocks(NAMES, [block])) == b"".join(expected)


def test_rows_that_are_alike_are_revised_once():
    block, asked = Block(3, {"a": Column([1, 2, 1]), "b": Column(["x", "y", "z"])}), []
    block.revise(["a"], lambda row: asked.append(row) or ({"b": None} if row["a"] == 1 else {}))
    assert asked == [{"a": 1}, {"a": 2}]
    assert list(block.select([1, 2]).records(["b"])) == [{"b": "y"}, {"b": None}]
