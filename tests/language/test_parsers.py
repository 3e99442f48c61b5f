"""The parsers of patterns, rules, phones and sentences, against plain definitions."""

import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bidaku.errors import UserError
from bidaku.language.features import built_in_features
from bidaku.language.patterns import Pattern
from bidaku.language.phones import STRESS, normalise, phones
from bidaku.language.rules import Rule, derive
from bidaku.language.segmentation import Segmentation
from bidaku.language.spelling import Spelling
from bidaku.tables import parse_table

FEATURES = built_in_features()
CLASSES = {"C": ["p", "m"], "V": ["a", "i"]}
AS_REGEX = {
    **{"p": "p", "a": "a", "C": "[pm]", "V": "[ai]", "[+nasal]": "m", "[+voice -high]": "[ma]"},
    **{"C*": "[pm]*", "[+syllabic]*": "[ai]*", "...": "[^#]*", "#": "#"},
}
TOKENS = st.lists(st.sampled_from(list(AS_REGEX)), max_size=4)
WORDS = st.lists(st.text("pmai", min_size=1, max_size=6), min_size=8, max_size=8)
SPACE = st.sampled_from(["", " "])


def regex(tokens):
    return "".join(map(AS_REGEX.get, tokens))


@given(TOKENS, SPACE, WORDS)
@settings(max_examples=150)
def test_a_pattern_matches_as_its_regular_expression_does_however_it_is_spaced(
    tokens, space, words
):
    pattern = Pattern.parse(space.join(tokens), FEATURES, CLASSES)
    for word in words:
        assert pattern.occurs_in(word) == bool(re.search(regex(tokens), f"#{word}#"))


@given(st.sampled_from("pVC0"), st.sampled_from("ma0"), TOKENS, TOKENS, SPACE, WORDS)
@settings(max_examples=150)
def test_a_rule_reads_its_output_to_the_left_and_its_input_to_the_right(
    old, new, left, right, space, words
):
    text = space.join([old, "->", new, "/", *left, "_", *right])
    if old == new:
        with pytest.raises(UserError, match="not a rule"):
            Rule.parse(text, FEATURES, CLASSES)
        return
    rule = Rule.parse(text, FEATURES, CLASSES)
    for word in words:
        done = "#"
        for at, letter in enumerate(whole := f"{word}#"):
            rest = whole[at:] if old == "0" else whole[at + 1 :]
            is_site = re.search(f"{regex(left)}$", done) and re.match(regex(right), rest)
            if is_site and old == "0":
                done += new + letter
            elif is_site and re.fullmatch(AS_REGEX[old], letter):
                done += new.strip("0")
            else:
                done += letter
        assert derive(word, [rule], FEATURES, min) == done.strip("#")


PIECES = [*"paVQ0∅#+*_/[].,=… \nˈ", "->", "→", "...", "+nasal", "-voice", "(optional)"]
SCRAPS = st.lists(st.sampled_from(PIECES), max_size=3).map("".join)


@given(st.tuples(SCRAPS, SCRAPS, SCRAPS, SCRAPS))
@settings(max_examples=200)
def test_any_text_is_a_rule_that_can_be_applied_or_a_message(scraps):
    for index, scrap in enumerate(scraps):
        parts = [scrap if at == index else usual for at, usual in enumerate(["p", "m", "V", "#"])]
        with suppress(UserError):
            rule = Rule.parse("{} -> {} / {} _ {}".format(*parts), FEATURES, CLASSES | {"Q": "ʁ"})
            FEATURES.split(derive("ˈpa.pa+ap", [rule], FEATURES, min))


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("Q -> [+voice]", "“ʁ” in “Q: ʁ” is not in the feature table"),
        ("[+voice -voice] -> p", "two values"),
        ("p -> b -> m", "not a rule"),
        ("p -> b / _ a _", "not a rule"),
        ("p -> b / " + "[" * 200_000, "over 5,000 characters"),
    ],
    ids=lambda value: value[:16],
)
def test_a_rule_that_could_be_misread_is_refused(text, says):
    with pytest.raises(UserError, match=says):
        Rule.parse(text, FEATURES, {"Q": ["ʁ"]})


@given(st.text("tdʃʒʤʧɡaɔɪʊeʰːˈ\u0303\u0361", max_size=8))
def test_a_syllables_phones_are_all_of_it_and_each_is_one_phone(syllable):
    whole = normalise(syllable).replace(STRESS, "").replace(".", "")
    assert normalise("".join(phones(syllable))) == normalise(whole)
    assert all(len(phones(phone)) == 1 for phone in phones(normalise(syllable)))
    assert normalise(normalise(syllable)) == normalise(syllable)


@given(st.text("baʃ.. \t\xa0", max_size=10))
@settings(max_examples=150)
def test_a_sentence_is_read_whole_or_refused_for_an_empty_syllable(text):
    words = [tuple(word.split(".")) for word in text.split()]
    if words and all(map(all, words)):
        parsed = Segmentation.parse(text)
        assert (list(parsed.words), str(parsed)) == (words, " ".join(text.split()))
    else:
        with pytest.raises(UserError, match="empty syllable"):
            Segmentation.parse(text)


def spelling(text):
    return Spelling.from_table(parse_table(text.encode(), "s.csv"), "s.csv")


@pytest.mark.parametrize("text", ["sound,letters\nʃ,sh\nʤ,j", "Spelling;Note;IPA\nsh;x;ʃ\nj;;dʒ"])
def test_a_spelling_tables_phones_may_be_in_either_column(text):
    assert spelling(text)("ʃa.dʒi") == "shaji"


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("ʃ,sh\ndʒ,j", "starts with “ʃ”, which would be lost"),
        ("phone,letters\nʃ,sh\n,j", "s.csv:3: the phone “” is blank"),
        ("phone,letters\ng,g\nɡ,gh", "s.csv:3: .* spelt two ways"),
        ("phone\nʃ", "needs two columns"),
        ("phone,letters\nʃ,", "needs two columns"),
    ],
)
def test_a_spelling_table_that_would_be_misread_is_refused(text, says):
    with pytest.raises(UserError, match=says):
        spelling(text)
