import unicodedata

import pytest

from bidaku.errors import UserError
from bidaku.language.features import built_in_features, features_from_text
from bidaku.language.word_lists import parse_word_list

BUILT_IN = built_in_features()
WORDS = (("tʃ", "a", "p"), ("n", "a", "n"))


def parsed(text, encoding="utf-8", features=BUILT_IN, **options):
    return parse_word_list(text.encode(encoding), "list.txt", features, **options)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("text", "counts"),
    [
        ("tʃap\nnan", (1, 1)),
        ("\r\n ʧap \r\n\r\nˈna.n\t\r\n", (1, 1)),
        ("word\ntʃ a p\nn  a n\n", (1, 1)),
        ("tʃ a p\t3\nn a n\t0\n", (3, 0)),
        ("tʃap 3\nn a n  12\n", (3, 12)),
        ("tʃap,1e+05\nnan,2.0\n", (100_000, 2)),
        ('"tʃap";3\n"nan";1\n', (3, 1)),
        ("My list\n\nWord,IPA,Frequency\nchap,tʃap,3\nnun,nan,2\n", (3, 2)),
        ("My list;;\n;;\nid;word;count\n1;tʃap;3\n2;nan;2\n", (3, 2)),
    ],
)
def test_a_list_is_read_however_it_was_saved(text, counts, encoding):
    found = parsed(text, encoding)
    assert (found.words, found.counts) == (WORDS, counts)


def test_a_heading_further_down_is_a_word():
    assert parsed("pata\nform\nitem").written == ("pata", "form", "item")


def test_a_test_list_may_have_notes_and_any_column():
    assert parsed("tʃap\tgood\nnan\tbad", counted=False).words == WORDS
    assert parsed("word,Foil\npa,tʃap\nta,nan", column="foil").words == WORDS


def test_a_table_of_ones_own_gives_the_segments():
    table = features_from_text("segment,f,g\nSH,+,+\nS,+,-\nã,-,-\n0,-,+", "table")
    found = parsed(unicodedata.normalize("NFD", "SHãS\nS 0\nSH 0"), features=table)
    assert found.words == (("SH", "ã", "S"), ("S", "0"), ("SH", "0"))
    assert features_from_text(table.as_text(), "copy").rows == table.rows


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("pata\n\npʰata", "list.txt:3: “pʰ” in “pʰata” is not in the feature table"),
        ("p a\nts a", "list.txt:2: “ts” in “ts a” is not in the feature table"),
        ("word,count\npa,1\nta,few", "list.txt:3: the count should be a number"),
        ("word,count\npa,1\n,2", "list.txt:3: a word is missing"),
        ("pa,1\nta", "list.txt:2: the count"),
        ("pa,ta,ka", "list.txt:1: this row has more than a word"),
        ("pa" * 51, "list.txt:1: .* more than 100 segments"),
        ("word\n\n", "has no words"),
        ("", "has no words"),
    ],
)
def test_a_fault_is_named_with_its_line(text, message):
    with pytest.raises(UserError, match=message):
        parsed(text)
