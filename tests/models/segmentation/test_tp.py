from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bidaku.language.corpus import Corpus
from bidaku.models import learner_named
from bidaku.models.segmentation.tp import TpSettings
from tests.models.languages import familiarities, lexicon, sentences, token_f

TP = learner_named("tp")


def plain_cuts(utterances, settings):
    for index, units in enumerate(utterances):
        counted = utterances[: index + settings.count_first]
        pairs = Counter(pair for each in counted for pair in pairwise(["#", *each, "#"]))
        scores = [
            pairs[x, y] / sum(pairs[pair] for pair in pairs if pair[0] == x)
            if pairs[x, y]
            else settings.unseen
            for x, y in pairwise(units)
        ]
        yield tuple(place for place, tp in enumerate(scores, 1) if tp < settings.threshold)


@given(
    utterances=st.lists(st.text("abc", min_size=1, max_size=8).map(tuple), max_size=12),
    settings=st.builds(
        TpSettings,
        threshold=st.sampled_from(TP.grid),
        count_first=st.booleans(),
        unseen=st.sampled_from([0, 1]),
    ),
)
def test_cuts_are_those_of_the_plain_equation(utterances, settings):
    corpus = Corpus.of(utterances)
    ends = TP.read(corpus, settings).ends
    cuts = [corpus.segmentation(index, ends).cuts for index in range(len(corpus))]
    assert cuts == list(plain_cuts(utterances, settings))


def test_familiarity_is_the_product_of_the_probes_transitions():
    training = [tuple("abc"), tuple("abd"), tuple("ab"), tuple("ac")]
    probes = [tuple("abc"), tuple("ab"), tuple("ba"), ("c",), ("z",)]
    assert familiarities(TP, training, probes) == pytest.approx([1 / 4, 3 / 4, 0, 1, 0])


def test_a_threshold_below_the_transitions_between_words_finds_none():
    words = lexicon(0)
    assert token_f(TP, sentences(words, 200, 0))[-20:].mean() == 1
    structured = sentences(words, 200, 0, slots=(3, 3, 3, 3))
    assert np.all(token_f(TP, structured, {"threshold": 0.1})[-20:] == 0)
    assert np.all(token_f(TP, structured, {"threshold": 0.6})[-20:] == 1)


@given(
    utterances=st.lists(st.text("abc", min_size=1, max_size=8).map(tuple), max_size=8),
    measure=st.sampled_from(["ftp", "btp", "mi"]),
)
def test_evidence_is_one_minus_the_plain_measure(utterances, measure):
    expected = []
    for index, units in enumerate(utterances):
        heard = utterances[: index + 1]
        singles = Counter(unit for each in heard for unit in each)
        pairs, total = Counter(x for each in heard for x in pairwise(each)), singles.total()
        for x, y in pairwise(units):
            joint, apart = pairs[x, y] / total, singles[x] * singles[y] / total**2
            scores = {
                "ftp": pairs[x, y] / singles[x],
                "btp": pairs[x, y] / singles[y],
                "mi": (1 + np.log(joint / apart) / -np.log(joint)) / 2,
            }
            expected.append(1 - scores[measure])
        expected.append(1)
    found = TP.read(Corpus.of(utterances), {"measure": measure}).evidence
    assert found == pytest.approx(expected)


@pytest.mark.parametrize(("measure", "column"), [("btp", "probability"), ("mi", "mi")])
def test_the_state_has_the_measure_that_judges_a_pair(measure, column):
    model = TP.train(["a x b x", "a x a y"], {"measure": measure})
    scores = model.state.set_index(["first", "second"])[column]
    assert [model.score(x) for x in ("a x", "x b")] == pytest.approx(
        [*scores[[("a", "x"), ("x", "b")]]]
    )


def test_smoothing_gives_every_pair_a_count_to_start_from():
    heard = ["a b c", "a b", "a c"]
    model = TP.train(heard, {"smoothing": 2})
    # Four things can follow a unit: a, b, c and the end.
    assert model.score("a b") == pytest.approx((2 + 2) / (3 + 2 * 4))
    assert model.score("b a") == pytest.approx(2 / (2 + 2 * 4))
    assert (model.score("y z"), model.score("z")) == (1 / 4, 0)
    assert model.state["probability"].max() == pytest.approx((2 + 2) / (2 + 2 * 4))
    assert TP.train(heard * 10, {"smoothing": 2}).score("a b") > model.score("a b")


def test_a_pair_that_is_all_there_is_counts_as_independent():
    assert learner_named("tp").train([("pa",)] * 2, {"measure": "mi"}).state["mi"].tolist() == [0.5]
