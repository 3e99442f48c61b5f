import math
from functools import cache
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy as scipy_entropy

from bidaku.language.productions import (
    edit_distance,
    entropy,
    recall,
    score_production,
    syllabified,
)

PHONES = st.lists(st.sampled_from(["tʃ", "kʰ", "aː", "m", "u", "ã"]), max_size=7).map(tuple)
SYLLABLES = st.sampled_from(["ba", "di", "ku", "mon"])


@cache
def by_definition(first, second):
    if not first or not second:
        return len(first) + len(second)
    return min(
        by_definition(first[1:], second) + 1,
        by_definition(first, second[1:]) + 1,
        by_definition(first[1:], second[1:]) + (first[0] != second[0]),
    )


@given(PHONES, PHONES)
def test_the_edit_distance_counts_phones_and_not_letters(first, second):
    forms, expected = ("".join(first), ".".join(second)), by_definition(first, second)
    assert edit_distance(*forms) == expected
    longer = max(len(first), len(second), 1)
    assert edit_distance(*forms, normalised=True) == pytest.approx(expected / longer)


def alignments(said, key, i=0, j=0):
    yield ()
    for a in range(i, len(key)):
        for b in range(j, len(said)):
            if key[a] == said[b]:
                yield from (((a, b), *rest) for rest in alignments(said, key, a + 1, b + 1))


@given(st.lists(SYLLABLES, max_size=7), st.lists(SYLLABLES, min_size=6, max_size=6))
def test_recall_without_dots_is_that_of_the_best_of_all_alignments(said, key):
    def counts(pairs):
        links = sum(y == (x[0] + 1, x[1] + 1) and y[0] != 3 for x, y in pairwise(pairs))
        return len(pairs), links

    syllables, bigrams = max(map(counts, alignments(said, key)))
    found = recall("".join(said), f"{'.'.join(key[:3])} {'.'.join(key[3:])}")
    assert found[:2] == (syllables / 6, bigrams / 4)


@pytest.mark.parametrize(
    ("said", "key", "expected"),
    [
        ("ki bu du la to bi", "ki.bu.du la.to.bi", (1, 1, 1)),
        ("budulatobi", "ki.bu.du la.to.bi", (5 / 6, 3 / 4, 1 / 2)),
        ("kibu er du latobi", "ki.bu.du la.to.bi", (1, 3 / 4, 1 / 2)),
        ("latobi kibudu", "ki.bu.du la.to.bi", (1 / 2, 1 / 2, 1 / 2)),
        ("", "ki.bu.du la.to.bi", (0, 0, 0)),
        ("kibudu", "ki bu du la", (3 / 4, 2 / 3, 1 / 2)),
        ("kibu", "kibudu", (2 / 3, 1 / 2, 0)),
        ("kaː", "ka", (0, None, None)),
        ("kaɪ", "ka.ɪ", (1, 1, None)),
        ("ka", "...", (None, None, None)),
    ],
)
def test_recall_of_syllables_and_chunks(said, key, expected):
    assert recall(said, key) == expected


@pytest.mark.parametrize(
    ("form", "expected"),
    [("maya", "ma.ya"), ("Antoa", "An.toa"), ("TPV", "TPV"), ("bida.ku lomi", "bida.ku lomi")],
)
def test_only_a_form_with_no_dots_is_cut_by_its_vowels(form, expected):
    assert str(syllabified(form)) == expected


@pytest.mark.parametrize(
    ("said", "key", "distance"),
    [
        ("ka kito", "kaki to", 2),
        ("kakito", "ka.ki to", 1),
        ("  Kaki \u00a0to ", "ˈka.ki to", 0),
        ("bi da ku", "bi.da.ku", 0),
        ("bidaku", "bi.da(vot_ms=20).ku", 0),
        ("tpv", "TPV", 3),
        ("", "bi.da", 4),
    ],
)
def test_word_boundaries_count_where_the_key_has_them(said, key, distance):
    correct, scores = score_production(said, key)
    assert (correct, scores["edit_distance"]) == (distance == 0, distance)


def test_word_boundaries_can_be_made_to_count_or_not():
    assert score_production("ka kito", "kaki to", word_boundaries=False).correct
    assert not score_production("ka kito", "kakito", word_boundaries=True).correct


def test_a_spelling_is_scored_in_the_phones_that_it_stands_for():
    _, scores = score_production("kami", ["sha.mi", "ʃo.mi"], multigraphs=["sh"])
    assert [*scores.values()] == [1, 0.25, 0.5, 0, None]


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 3)), min_size=1))
def test_conditional_entropy_follows_the_chain_rule(pairs):
    def bits(values):
        return scipy_entropy([values.count(each) for each in set(values)], base=2)

    contexts, variants = map(list, zip(*pairs, strict=True))
    assert entropy(variants) == pytest.approx(bits(variants))
    assert entropy(variants, contexts) == pytest.approx(bits(pairs) - bits(contexts), abs=1e-9)


def test_nothing_has_no_entropy():
    assert math.isnan(entropy([]))


def test_a_distance_is_a_share_of_the_longer_form():
    assert score_production("kamito", "ka").scores["normalised_distance"] == pytest.approx(4 / 6)
