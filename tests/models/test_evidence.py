import pickle
from dataclasses import replace
from operator import methodcaller

import numpy as np
import pytest

from bidaku.errors import UserError
from bidaku.language.corpus import Corpus, word_ends
from bidaku.models import Reading, learner_named
from bidaku.testing import check_learner
from tests.models.languages import corpus_of, lexicon, sentences

TP = learner_named("tp")
GOLD = sentences(lexicon(0), 100, 0)
SHORT = Corpus.of([tuple("abc"), tuple("ab")], [False, True])


def own(evidence, **declared):
    def kernel(corpus, settings, rng):
        return Reading.blank(corpus).with_evidence(evidence(corpus))

    return replace(TP, kernel=kernel, judges=False, **declared)


def test_without_evidence_of_its_own_a_reading_offers_its_cuts():
    reading = Reading.blank(SHORT)
    assert not reading.is_graded
    assert reading.evidence.tolist() == [0, 0, 1, 0, 1]


def test_a_graded_reading_is_still_a_pair_and_keeps_its_evidence():
    reading = Reading.blank(SHORT).with_evidence(np.array([0.1, 0.2, 1, 0.3, 1]))
    assert len(reading) == 2
    copies = [pickle.loads(pickle.dumps(reading)), reading._replace(familiarity=np.zeros(2))]
    assert [each.evidence[1] for each in copies] == [0.2, 0.2]
    assert reading.part([3, 4], [1]).evidence.tolist() == [0.3, 1]


@pytest.mark.parametrize("is_state_first", [False, True])
def test_a_kernel_can_give_evidence_and_a_state_in_either_order(is_state_first):
    def kernel(corpus, settings, rng):
        steps = [
            methodcaller("with_evidence", np.full(len(corpus.units), 0.25)),
            methodcaller("with_state", lambda: {"word": ["ab"]}),
        ]
        first, second = steps[::-1] if is_state_first else steps
        reading = second(first(Reading.blank(corpus)))
        return reading._replace(ends=reading.ends.copy())

    learner = replace(TP, kernel=kernel, judges=False)
    assert pickle.loads(pickle.dumps(learner.read(SHORT))).evidence[0] == 0.25
    assert learner.train(SHORT).state["word"].tolist() == ["ab"]


@pytest.mark.parametrize("limits", [{}, {"decay": 0.001}], ids=str)
@pytest.mark.parametrize("name", ["tp", "parser", "particle-filter"])
def test_online_segmenters_have_more_evidence_at_true_boundaries(name, limits):
    corpus = corpus_of(GOLD)
    slower = {"forgetting": 0.008} if name == "parser" else {}
    evidence = learner_named(name).read(corpus, limits | slower).evidence
    assert (evidence[corpus.offsets[1:] - 1] == 1).all()
    assert len(np.unique(evidence)) > 10
    late, is_boundary = evidence[-400:], word_ends(GOLD)[-400:]
    assert late[is_boundary].mean() > late[~is_boundary].mean() + 0.15


def test_parsers_evidence_is_the_unfamiliarity_of_the_chunk_across_the_gap():
    corpus = Corpus.of([tuple("ab")] * 21 + [tuple("zab")], [False] * 20 + [True] * 2)
    reading = learner_named("parser").read(corpus)
    assert reading.evidence[-3:] == pytest.approx([1, 1 - reading.familiarity[20], 1])


@pytest.mark.parametrize("method", ["read", "learn"])
def test_a_batch_learners_evidence_stays_with_its_units(method):
    def by_letter(corpus):
        return np.array(["abc".index(corpus.alphabet[unit]) / 4 for unit in corpus.units])

    corpus = Corpus.of([tuple("cab"), tuple("bca"), tuple("acb")], [False, True, False])
    evidence = getattr(own(by_letter, batch=True), method)(corpus).evidence
    assert evidence.tolist() == [0.5, 0, 1, 0.25, 0.5, 1, 0, 0.5, 1]


@pytest.mark.parametrize("evidence", [[0.5], [0, 0, 1, 2, 1], [0, np.nan, 1, 0, 1]])
def test_wrong_evidence_is_refused(evidence):
    with pytest.raises(UserError, match="`with_evidence` a number from 0 to 1 for each of 5"):
        own(lambda _: evidence).read(SHORT)


def test_evidence_that_looks_ahead_fails_the_check():
    with pytest.raises(AssertionError, match="when more follow"):
        check_learner(own(lambda corpus: np.full(len(corpus.units), 1 / (1 + len(corpus)))))
