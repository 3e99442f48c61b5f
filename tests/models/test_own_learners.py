from dataclasses import replace

import numpy as np
import pytest

from bidaku.errors import UserError
from bidaku.language.corpus import Corpus
from bidaku.language.learner_input import LearnerInput
from bidaku.language.segmentation import Segmentation
from bidaku.models import Learner, Options, Reading
from bidaku.models.variant import variants_of

CORPUS = Corpus.of([("bi", "da", "ku"), ("pa", "do")])


class Settings(Options):
    least: int = 2
    rate: float = 0.5


def own(kernel, **declared):
    return Learner("own", "Own", Settings, kernel, free="least", grid=(1, 2), **declared)


@pytest.mark.parametrize("batch", [False, True])
@pytest.mark.parametrize(
    ("given", "problem"),
    [
        (None, "return a Reading, not NoneType"),
        (Reading([True] * 4, [0, 0]), "each of the 5 units"),
        (Reading([0.2, 0.7, 1, 0, 1], [0, 0]), "true or false"),
        (Reading([False] * 5, [0, 0]), "end of each utterance"),
        (Reading([True] * 5, [0] * 5), "each of the 2 utterances"),
    ],
)
def test_a_malformed_reading_is_refused(given, problem, batch):
    with pytest.raises(UserError, match=f"`own` must .*{problem}"):
        own(lambda *_: given, batch=batch).learn(CORPUS)


def test_ones_and_zeros_are_taken_for_flags():
    ends = own(lambda *_: Reading([0, 1, 1, 0, 1], [0, 0])).learn(CORPUS).ends
    assert CORPUS.units[ends].tolist() == [1, 2, 4]


def test_a_learner_cannot_change_the_corpus_that_others_are_scored_on():
    def careless(corpus, settings, rng):
        corpus.units[:] = 0
        return Reading.blank(corpus)

    own(careless).learn(CORPUS)
    np.testing.assert_equal(CORPUS.units, range(5))


def test_a_learner_that_judges_nothing_does_not_answer_no_to_everything():
    silent = own(lambda corpus, *_: Reading.blank(corpus))
    assert silent.predict([LearnerInput((("bi", "da"),))])
    with pytest.raises(UserError, match="familiarity from 0 to 1"):
        silent.predict([LearnerInput((("bi", "da"),), probe=True)])


def test_a_misspelt_free_setting_is_refused_where_it_is_declared():
    with pytest.raises(UserError, match="Did you mean `least`"):
        replace(own(print), free="lest")


@pytest.mark.parametrize("is_supervised", [False, True])
@pytest.mark.parametrize("method", [Learner.learn, Learner.read])
def test_only_a_supervised_learner_is_shown_the_true_boundaries(method, is_supervised):
    shown = []

    def peeking(corpus, settings, rng):
        shown.append(corpus.gold is not None)
        return Reading.blank(corpus)

    marked = Corpus.of_segmented([Segmentation(("bi", "da", "ku"), (1,))])
    method(own(peeking, supervised=lambda _: is_supervised), marked)
    assert shown == [is_supervised]


def test_two_learners_of_one_name_are_not_taken_for_one():
    first, second = own(print), own(repr)
    assert len(variants_of([first, first], {})) == 1
    with pytest.raises(UserError, match="Two different learners are called `own`"):
        variants_of([first, second], {})


@pytest.mark.parametrize("value", ["nan", "inf"])
def test_a_number_must_be_finite(value):
    with pytest.raises(UserError, match="rate: should be a finite number"):
        Settings.read({"rate": value})
