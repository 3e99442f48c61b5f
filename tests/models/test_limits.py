import pickle
from dataclasses import replace

import numpy as np
import pytest

from bidaku.errors import UserError
from bidaku.language.corpus import Corpus
from bidaku.language.learner_input import Naming, Use
from bidaku.models import LEARNERS, Learner, Options, Reading, learner_named
from bidaku.testing import check_learner
from tests.models.languages import QUICK, corpus_of, familiarities, lexicon, sentences

TP = learner_named("tp")
LIMITS = [{"attention": 0.5}, {"capacity": 40}, {"decay": 0.02}]


class Settings(Options):
    decay: float = 7


def remembers(corpus, settings, rng):
    """Each unit is familiar, and a word, if it was heard before."""
    assert type(settings) is Settings
    reading, heard = Reading.blank(corpus), set()
    for index, start in enumerate(corpus.offsets[:-1]):
        units = corpus.units[start : corpus.offsets[index + 1]].tolist()
        reading.ends[start : start + len(units) - 1] = [each in heard for each in units[:-1]]
        if corpus.probes[index]:
            reading.familiarity[index] = units[0] in heard
        else:
            heard.update(units)
    return reading.with_state(lambda: {"unit": [corpus.alphabet[each] for each in heard]})


OWN = Learner("own", "Own", Settings, remembers, "decay", (7,), random=False)
UNITS = [(str(number),) for number in range(200)]


def recall(settings, training=UNITS):
    return np.mean([familiarities(OWN, training, UNITS, settings, x) for x in range(100)], axis=0)


@pytest.mark.parametrize("training", [UNITS, [sum(UNITS, ())]], ids=["utterances", "stream"])
def test_attention_takes_in_that_share_of_the_input(training):
    remembered = recall({"attention": 0.3}, training)
    assert remembered.mean() == pytest.approx(0.3, abs=0.04)
    assert remembered.min() > 0.1


@pytest.mark.parametrize("training", [UNITS, [sum(UNITS, ())]], ids=["utterances", "stream"])
def test_capacity_keeps_exactly_the_latest_units(training):
    assert familiarities(OWN, training, UNITS, {"capacity": 30}).tolist() == [0] * 170 + [1] * 30


def test_what_is_missed_takes_up_no_capacity():
    assert familiarities(OWN, UNITS, UNITS, {"capacity": 30, "attention": 0.5}).sum() == 30


def test_decay_is_exponential_and_is_renamed_beside_a_learners_own():
    expected = np.exp(-0.01 * np.arange(200)[::-1]).reshape(10, 20).mean(axis=1)
    found = recall({"limit_decay": 0.01}).reshape(10, 20).mean(axis=1)
    assert found == pytest.approx(expected, abs=0.04)
    assert familiarities(OWN, UNITS, UNITS, {"decay": 0.5}).all()
    assert list(OWN.limit_grids) == ["attention", "capacity", "limit_decay"]


def test_training_is_segmented_with_what_was_remembered_at_the_time():
    others = [(f"x{number}", "y") for number in range(50)]
    corpus = Corpus.of([("a", "b"), *others[:5], ("a", "b"), *others, ("a", "b")])
    ends = OWN.read(corpus, {"capacity": 20}).ends
    assert [corpus.segmentation(index, ends).cuts for index in (0, 6, 57)] == [(), (1,), ()]


@pytest.mark.parametrize("learner", [OWN, replace(OWN, batch=True)], ids=["online", "batch"])
@pytest.mark.parametrize("limits", [{"capacity": 40}, {"limit_decay": 0.03}], ids=str)
def test_a_sentence_is_segmented_from_exactly_the_memory_that_a_probe_there_has(learner, limits):
    heard = [(str(each), "y") for each in np.random.default_rng(0).integers(25, size=80)]
    corpus = Corpus.of([each for each in heard for _ in range(2)], [True, False] * len(heard))
    reading = learner.read(corpus, limits)
    assert reading.ends[2::4].tolist() == (reading.familiarity[::2] == 1).tolist()
    assert 0.2 < reading.ends[2::4].mean() < 0.8


def test_a_limited_model_answers_a_question_with_one_training():
    runs = []
    counted = replace(OWN, kernel=lambda *given: runs.append(1) or remembers(*given))
    model = counted.train(UNITS, {"capacity": 30})
    assert (model.score(UNITS[-1]), len(runs)) == (1, 2)


@pytest.mark.parametrize("name", [name for name, each in LEARNERS.items() if each.kernel])
def test_a_learner_that_attended_to_nothing_can_still_be_shown_and_asked(name):
    model = LEARNERS[name].train(["pa.ta", "ki.ku"], QUICK.get(name, {}) | {"attention": 0})
    assert "trained on 2" in repr(model)
    assert 0 <= model.judge("pata").familiarity <= 1


@pytest.mark.parametrize("name", ["tp", "parser", "particle-filter", "dibs"])
def test_limits_that_are_off_change_nothing(name):
    learner, gold = learner_named(name), sentences(lexicon(0), 20, 0)
    corpus = Corpus.of_segmented(gold, [False] * 15 + [True] * 5)
    off = learner.read(corpus, {"attention": 1, "decay": 0}, 3)
    np.testing.assert_equal(tuple(off), tuple(learner.read(corpus, None, 3)))


@pytest.mark.parametrize("limits", LIMITS, ids=str)
@pytest.mark.parametrize("name", ["tp", "parser", "dibs", "regularizer"])
def test_a_limited_learner_keeps_every_rule(name, limits):
    check_learner(name, limits)


@pytest.mark.parametrize("limits", LIMITS, ids=str)
@pytest.mark.parametrize("name", ["tp", "tp-batch"])
def test_a_trained_models_state_is_what_it_answers_from(name, limits):
    model = learner_named(name).train([(f"a{n}", f"b{n}") for n in range(60)], limits, seed=2)
    known = {first for first in model.state["first"] if first.startswith("a")}
    assert 0 < len(known) < 60
    assert {f"a{n}" for n in range(60) if model.score((f"a{n}", f"b{n}"))} == known
    assert len(model.ends) == 120


def test_a_learner_of_word_lists_can_be_limited():
    whole, limited = (
        learner_named("ngram").train(["pata", "kiku"], x) for x in ({}, {"capacity": 4})
    )
    assert limited.score("pata") < whole.score("pata")


def test_a_producer_remembers_only_its_latest_observations():
    pairs, learner = [("cup", "zef")] * 30 + [("cup", "nuk")] * 3, learner_named("regularizer")
    state = learner.train_on_pairs(pairs, {"capacity": 5}).state
    assert sorted(state["count"]) == [2, 3]
    assert learner.train_on_pairs(pairs * 10, {"attention": 0.2}).state["count"].sum() < 100


def test_a_producer_goes_on_forgetting_after_it_has_been_asked():
    old, new = ([Use(("cup",), form)] * 3 + [Naming(("cup",))] * 20 for form in ("zef", "nuk"))
    said = learner_named("regularizer").respond(old + new, {"capacity": 3, "alpha": 1000})
    assert (set(said[3:23]), set(said[26:])) == ({"zef"}, {"nuk"})


def test_only_random_limits_make_a_learner_random():
    assert [TP.is_random(each) for each in ({}, *LIMITS)] == [False, True, False, True]
    in_cuts = replace(TP, random=True, random_only_in_cuts=True)
    assert [in_cuts.judges_at_random(each) for each in ({}, LIMITS[0])] == [False, True]


def test_checked_limits_can_be_sent_to_another_process():
    checked = TP.checked({"attention": "0.5", "threshold": 0.6})
    assert pickle.loads(pickle.dumps(checked)) == checked


@pytest.mark.parametrize(
    ("given", "message"),
    [({"attention": 2}, "attention: should be less"), ({"atention": 1}, "mean `attention`")],
)
def test_a_wrong_limit_is_named(given, message):
    with pytest.raises(UserError, match=message):
        TP.read(corpus_of(sentences(lexicon(0), 2, 0)), given)
