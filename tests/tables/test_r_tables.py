"""Lists and lexicons that R's `write.table` wrote."""

import pytest

from bidaku.errors import UserError
from bidaku.language.features import built_in_features
from bidaku.language.word_lists import parse_word_list
from bidaku.tables import parse_table

WRITTEN = [
    '"word" "count"\n"1" "ba" 3\n"2" "k u" 12\n',
    '"word" "count"\r\n"ba" 3\r\n"k u" 12\r\n',
    '"word"\t"count"\n"1"\t"ba"\t3\n"2"\t"k u"\t12\n',
    "word\tcount\n1\tba\t3\n2\tk u\t12\n",
]


@pytest.mark.parametrize("text", WRITTEN)
def test_a_table_is_read_with_or_without_row_names(text):
    table = parse_table(text.encode(), "list.txt", needs=["word"])
    assert table.columns[-2:] == ("word", "count")
    assert [row[-2:] for row in table.rows] == [("ba", "3"), ("k u", "12")]


@pytest.mark.parametrize("text", WRITTEN)
def test_a_lexicon_is_read_with_its_counts(text):
    found = parse_word_list(text.encode(), "list.txt", built_in_features())
    assert (found.words, found.counts) == ((("b", "a"), ("k", "u")), (3, 12))


@pytest.mark.parametrize("text", ["id\tword\n1\tba\tx\n2\tku\ty\n", "list,rt\n1,0,5\n2,1,5\n"])
def test_a_numbered_list_with_a_cell_too_many_is_not_shifted(text):
    with pytest.raises(UserError, match="has 3 cells"):
        parse_table(text.encode(), "list.txt")


@pytest.mark.parametrize(
    ("text", "message"),
    [('"" ""\n"" ""\n', "is empty"), ('[{"word": "ba"}]', "is JSON"), ('["ba", "ku"]', "is JSON")],
)
def test_other_quoted_text_is_refused_as_what_it_is(text, message):
    with pytest.raises(UserError, match=message):
        parse_table(text.encode(), "list.txt")


def test_a_vector_is_one_column():
    found = parse_word_list(b'"x"\n"1" "ba"\n"2" "ku"\n', "list.txt", built_in_features())
    assert (found.written, found.counts) == (("ba", "ku"), (1, 1))


def test_phrases_under_a_heading_of_two_words_stay_one_column():
    assert parse_table(b"test phrase\nba ku\ndo ti\n", "list.txt").rows == (("ba ku",), ("do ti",))
