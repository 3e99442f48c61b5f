"""Each measure, against a case worked out on paper or a slow version of it."""

import gzip
import io
import random
from collections import Counter
from itertools import combinations, product

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from bidaku.analysis.corpora import Text
from bidaku.analysis.corpora.complexity import Complexity, complexity, mattr, overall
from bidaku.analysis.corpora.lexicons import lexicon_of, skeletons, statistics
from bidaku.analysis.corpora.places import find_places, same_place_pairs
from bidaku.analysis.corpora.roots import match_roots, parse_roots, split_roots
from bidaku.analysis.corpora.uncertainty import mean_interval, rank_sum
from bidaku.errors import UserError
from tests.support.corpora import WORDS, corpus_of, sentences


@given(st.lists(st.integers(0, 5), min_size=1, max_size=30), st.integers(1, 12))
def test_the_moving_ratio_is_the_mean_over_every_window(tokens, window):
    size = min(window, len(tokens))
    windows = [tokens[start : start + size] for start in range(len(tokens) - size + 1)]
    expected = np.mean([len(set(each)) / size for each in windows])
    assert mattr(np.array(tokens), window) == pytest.approx(expected)


def measured(lines):
    corpus = corpus_of(*lines)
    return complexity(corpus, corpus.gold)


def test_inflection_raises_the_type_token_ratio_and_lowers_the_distortion_ratio():
    rng = random.Random(1)
    stems = ["".join(rng.choices("ptkmnslaiu", k=4)) for _ in range(150)]
    affixes = [["".join(rng.choices("ptkmnslaiu", k=2)) for _ in range(6)] for _ in range(2)]
    inflected = list(map("".join, product(stems, *affixes)))
    plain, rich = (measured(sentences(1500, words=words)) for words in (stems, inflected))
    assert rich.mattr > plain.mattr
    assert rich.distortion < plain.distortion
    assert overall([plain, rich])[1] > 0.5


def test_the_compression_measures_are_ratios_of_gzip_sizes():
    lines = sentences(3000)
    numbers = dict(zip(WORDS, "31405267", strict=True))
    numbered = [" ".join(map(numbers.get, line.split())) for line in lines]
    raw, distorted = ("".join(f"{x}\n" for x in text).encode() for text in (lines, numbered))
    packed, found = len(gzip.compress(raw)), measured(lines)
    # Other bytes stand for the symbols, which changes gzip's header a little.
    assert found.compression == pytest.approx(packed / len(raw), rel=0.01)
    assert found.distortion == pytest.approx(len(gzip.compress(distorted)) / packed, rel=0.01)


def test_complexity_does_not_depend_on_the_notation():
    lines = sentences(300)
    assert measured(lines) == measured(x.translate(str.maketrans("kat", "ʔɑθ")) for x in lines)


def test_measures_are_scaled_and_averaged_with_synthesis_only_if_all_have_it():
    corpora = [
        Complexity(0.2, 0.3, 0.9, 8),
        Complexity(0.6, 0.3, 0.5, 2),
        Complexity(0.3, 0.3, 0.7, 5),
    ]
    assert overall(corpora) == pytest.approx([1 / 3, 2 / 3, (0.25 + 0.5 + 0.5) / 3])
    corpora[0] = corpora[0]._replace(synthesis=None)
    assert overall(corpora) == pytest.approx([0, 1, 0.375])
    assert overall(corpora[:1]) == [None]


def test_a_lexicon_its_statistics_and_its_consonants():
    corpus = corpus_of("kata kuti kata", "a")
    lexicon = lexicon_of(corpus, corpus.gold)
    assert lexicon == {tuple("kata"): 2, tuple("kuti"): 1, ("a",): 1}
    assert list(statistics(corpus, lexicon).values()) == [4, 3, 2, 13 / 4]
    assert [skeletons(lexicon, "aiu", by_token)["k", "t"] for by_token in (False, True)] == [2, 3]


def test_only_words_of_three_or_four_consonants_are_proposed_as_roots():
    roots = split_roots(["k-t-b", "ktb", "d r s", "tʃbk", "x.r.b", "bk"], [*"ktbdrsa", "tʃ"], "a")
    assert roots == {tuple("ktb"), tuple("drs"), ("tʃ", "b", "k"), tuple("xrb")}
    proposed = map(tuple, ["ktb", "kt", "ktbs", "ktbsd"])
    assert match_roots(proposed, roots) == pytest.approx((1 / 2, 1 / 4, 2 / 6))


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        "Ktb\nṭrq\n".encode(),
        "Ktb \r\n\r\nt\u0323rq".encode("utf-16"),
        "Root\nKtb\nṭrq\n".encode("utf-8-sig"),
        "gloss;root\nwrite;Ktb\nknock;ṭrq\n".encode(),
        workbook(["root", "gloss"], ["Ktb", "write"], ["ṭrq", "knock"]),
    ],
    ids=["plain", "windows", "heading", "table", "workbook"],
)
def test_a_list_of_roots_as_people_save_it(content):
    assert parse_roots(content, "roots") == ("Ktb", "ṭrq")


@pytest.mark.parametrize(
    ("facts", "problem"),
    [
        ({"roots": ["كتب", "درس", "ktb"]}, "same symbols"),
        ({"roots": ["kataba"]}, "not made of its consonants"),
        ({"roots": ["kt"]}, "three or four"),
        ({"roots": []}, "empty"),
        ({"places": "labial p b"}, "not a new class"),
        ({"places": "dorsal: k g"}, "fewer than two"),
        ({"vowels": "eo"}, "none of its symbols"),
        ({"synthesis": float("nan")}, "a number"),
    ],
)
def test_what_is_stated_of_a_corpus_is_checked_at_once(facts, problem):
    with pytest.raises(UserError, match=f"Corpus toy: .*{problem}"):
        Text("toy", corpus_of(*sentences()), **facts)


def test_doubtful_vowels_and_roots_are_pointed_out():
    text = Text("toy", corpus_of(*sentences()), vowels="a i", roots=["ktb", "drs", "xrb", "kt"])
    notes = " ".join(text.notes)
    for words in ("look like vowels: u", "3 of the 4 roots", "such as x-r-b", "window of 500"):
        assert words in notes


def test_observed_over_expected_leaves_out_identical_pairs():
    words = Counter({tuple("bmt"): 1, tuple("bt"): 2, tuple("tm"): 3, tuple("bb"): 2})
    pairs = same_place_pairs(words, {"labial": ("b", "m"), "dorsal": ("k", "g")})
    # Of 9 pairs, b is first in 5 and second in 2; m is first in 1 and second in 4.
    assert pairs["labial"] == pytest.approx((1, (5 * 4 + 1 * 2) / 9))
    assert pairs["labial"].ratio == pytest.approx(9 / 22)
    assert pairs["dorsal"].ratio is None


def test_the_arabic_places_need_ipa():
    found = find_places("arabic", ["b", "m", "t", "ṭ", "s", "ʃ", "k", "χ", "l"])
    assert list(found.values()) == [("b", "m"), ("t", "ṭ"), ("s", "ʃ"), ("k", "χ")]
    with pytest.raises(UserError, match="in IPA"):
        find_places("arabic", "bmtdsTSkg")


def test_the_interval_is_students():
    values = [0.71, 0.74, 0.73, 0.75, 0.70]
    low, high = stats.ttest_1samp(values, 0).confidence_interval()
    assert mean_interval(values) == pytest.approx((0.726, low, high))
    assert mean_interval([0, 0, 0.3]).low == 0
    assert (mean_interval([0.5]), mean_interval([])) == ((0.5, None, None), (None, None, None))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ([1, 2, 3, 4, 5], [6, 7, 8, 9, 10]),
        ([1, 4, 6, 9], [2, 7, 8, 10]),
        ([1, 1, 2, 3], [3, 3, 4, 2]),
    ],
)
def test_the_rank_sum_test_is_exact_with_or_without_ties(first, second):
    ranks = stats.rankdata(first + second)
    centre = len(first) * ranks.mean()
    distances = [abs(sum(each) - centre) for each in combinations(ranks, len(first))]
    assert rank_sum(first, second) == pytest.approx(np.mean(np.array(distances) >= distances[0]))
