from dataclasses import replace
from random import Random

import numpy as np
import pytest

import bidaku
from bidaku import NameChoice, ReferentChoice, Situation, UserError, learner_named
from bidaku.models.situations import Situations
from bidaku.testing import check_learner
from tests.models.referents import plain_learners as plain

NAMES = ("kachergis", "fazly", "propose-but-verify", "pursuit")
SEEN = [("bosa manu", "cup dog"), ("kaki bosa", "cup hat"), ("manu kaki", "hat dog")]


def generated(seed, count=25, size=7):
    """Situations of any size, with words that name nothing, and choices of each kind among them."""
    rng, events = Random(seed), []
    words, referents = [f"w{n}" for n in range(size)], [f"r{n}" for n in range(size)]
    for index in range(count):
        named = rng.sample(range(size), rng.randint(1, 4))
        heard = [words[n] for n in named] + ["the"] * rng.randint(0, 1)
        events.append((heard, [referents[n] for n in named] + rng.sample(referents, 1)))
        if index % 6 == 0 or index == count - 1:
            events += [ReferentChoice([word], rng.sample(referents, 4)) for word in words]
            events += [ReferentChoice("the w1", referents), NameChoice(words, ["r0"])]
    return events


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("name", "oracle", "settings"),
    [
        ("kachergis", plain.Kachergis, {}),
        ("kachergis", plain.Kachergis, {"rate": 3, "uncertainty": 7, "retention": 0.9}),
        ("fazly", plain.Fazly, {}),
        ("fazly", plain.Fazly, {"smoothing": 0.1, "referents": 9, "words": 3}),
    ],
)
def test_the_associative_learners_follow_their_equations(name, oracle, settings, seed):
    learner, events = learner_named(name), generated(seed)
    expected = replace(learner, associator=oracle).choose(events, settings)
    assert learner.choose(events, settings) == pytest.approx(expected, rel=1e-9)


def test_pursuit_is_distributed_as_its_rules_are():
    learner, events, settings = learner_named("pursuit"), generated(0, 14), {"rate": 0.3}
    oracle = replace(learner, associator=plain.Pursuit)
    runs = np.array([oracle.choose(events, settings, seed) for seed in range(300)])
    error = runs.std(axis=0) / np.sqrt(len(runs))
    found = learner.choose(events, settings, runs=50_000)
    assert (abs(found - runs.mean(axis=0)) <= 4.5 * error + 0.004).all()


@pytest.mark.parametrize("settings", [(0.26, 0.45, 1), (0.5, 0.2, 100), (1, 0, 1), (0, 1, 1)])
def test_propose_but_verify_has_the_exact_distribution(settings):
    shown, options = ["ab", "abc", "ac", "ad", "a", "bac"], "acdz"
    events = [*(("word other", list(each)) for each in shown), ReferentChoice("word", [*options])]
    given = dict(zip(("recall", "gain", "confirmations"), settings, strict=True))
    found = learner_named("propose-but-verify").choose(events, given, runs=200_000)
    expected = plain.exact_propose_but_verify(shown, options, *settings)
    assert found == pytest.approx(expected, abs=0.004)


def test_pursuit_gives_a_new_word_the_referent_that_has_no_name():
    events = [("bosa", "cup"), ("manu", "cup dog"), ReferentChoice("manu", "cup dog")]
    assert learner_named("pursuit").choose(events, runs=50) == pytest.approx([1 / 22, 21 / 22])


def test_strengths_that_decay_to_nothing_leave_no_nan():
    events = [("bosa", "cup"), *[("manu", "dog")] * 400, ("bosa", "cup"), *generated(0)]
    found = learner_named("kachergis").choose(events, {"retention": 0.001, "uncertainty": 20})
    assert np.isfinite(found).all()


@pytest.mark.parametrize("name", NAMES)
def test_a_trained_model_finds_the_names_and_shows_them(name):
    model = learner_named(name).train_on_situations(SEEN * 20, seed=1)
    picks, names = model.referents_of("bosa"), model.words_for("dog", ["bosa", "manu", "zo"])
    assert list(picks) == ["cup", "dog", "hat"]
    assert sum(picks.values()) == pytest.approx(1)
    assert model.referents_of("zo", ["cup", "dog"]) == pytest.approx({"cup": 0.5, "dog": 0.5})
    best = model.state.drop_duplicates("word").set_index("word")["referent"]
    assert (best["bosa"], best["manu"]) == (max(picks, key=picks.get), "dog")
    assert max(names, key=names.get) == "manu"
    assert "trained on 60 situations" in repr(model)


@pytest.mark.parametrize("name", ["kachergis", "fazly", "pursuit"])
def test_the_state_has_the_probabilities_that_choices_go_by(name):
    model = learner_named(name).train_on_situations(SEEN * 2)
    own = model.state.query("word == 'bosa'").set_index("referent")["probability"]
    picks = model.referents_of("bosa", own.index)
    assert picks == pytest.approx((own / own.sum()).to_dict())


@pytest.mark.parametrize("name", NAMES)
def test_an_untrained_model_knows_nothing(name):
    model = learner_named(name).train_on_situations([("bosa", []), ([], "cup")])
    assert model.state.empty
    assert model.referents_of("bosa", "cup dog") == {"cup": 0.5, "dog": 0.5}


@pytest.mark.parametrize("name", ["kachergis", "pursuit"])
def test_limits_decide_which_situations_count(name):
    learner, choice = learner_named(name), ReferentChoice("bosa", "cup dog")
    events = [*[("bosa", "cup")] * 5, choice, ("manu", "dog"), ("manu", "cup"), choice]
    first, _, last, _ = learner.choose(events, {"capacity": 2})
    assert (first > 0.9, last) == (True, 0.5)
    assert learner.choose(events, {"attention": 0}) == pytest.approx([0.5] * 4)
    assert 0.5 < learner.choose(events, {"attention": 0.2}, runs=40)[0] < first
    assert set(learner.train_on_situations(events, {"capacity": 2}).state["word"]) == {"manu"}
    check_learner(learner, {"decay": 0.05})


@pytest.mark.parametrize(
    ("call", "says"),
    [
        (lambda x: x.train_on_situations(["bosa cup"]), "is no situation"),
        (lambda x: x.train_on_situations([("bosa", 3)]), "no list of words or referents"),
        (lambda x: x.train_on_situations(SEEN).referents_of("bosa", []), "has no options"),
        (lambda x: x.train_on_situations(SEEN, {"rat": 1}), "Did you mean `rate`"),
        (lambda x: x.choose(SEEN, runs=0), "1 or more"),
        (lambda x: x.train(["bi da"]), "Use `train_on_situations`"),
        (lambda x: learner_named("tp").train_on_situations(SEEN), "does not learn referents"),
        (lambda x: x.choose([(range(8000), range(8000))]), "over 50,000,000 pairs"),
    ],
)
def test_mistakes_are_explained(call, says):
    with pytest.raises(UserError, match=says):
        call(learner_named("kachergis"))


class LearnsWhenAsked(plain.Kachergis):
    def strength(self, word, referent):
        self.observe(bidaku.Situation((word,), (referent,)))
        return super().strength(word, referent)


class KnowsNoNewWord(plain.Kachergis):
    def strength(self, word, referent):
        return dict(self.pairs)[word][referent]


class Negative(plain.Kachergis):
    def strength(self, word, referent):
        return -1


class Noisy(plain.Kachergis):
    def observe(self, situation):
        if self.rng.random() < 0.5:
            super().observe(situation)


class Stateless(plain.Kachergis):
    def state(self):
        return 3


@pytest.mark.parametrize(
    ("associator", "says"),
    [
        (LearnsWhenAsked, "answers differently after a choice"),
        (KnowsNoNewWord, "fails on a choice before any training"),
        (Negative, "a number from 0 up"),
        (Noisy, "Declare `random=True`"),
        (Stateless, "no table"),
    ],
)
def test_the_check_finds_a_learner_that_breaks_a_rule(associator, says):
    sound = replace(learner_named("kachergis"), associator=plain.Kachergis, grid=(0.1,))
    check_learner(sound)
    with pytest.raises(AssertionError, match=says):
        check_learner(replace(sound, associator=associator))


@pytest.mark.parametrize(
    "untidy",
    [
        (["a", "b", "a"], ["x", "y"]),
        (["a", "b"], ("x", "y", "x")),
        ("a b", ["x", "y"]),
        (iter(["a", "b"]), np.array(["x", "y"])),
    ],
)
def test_situations_are_the_same_however_they_are_written(untidy):
    asked = [ReferentChoice(["a"], ["x", "y", "x"]), NameChoice([["a"], ["b", "c"]], ["x", "y"])]
    assert Situations.of([untidy, (["c"], []), *asked]).events == [
        Situation(("a", "b"), ("x", "y")),
        Situation((), ()),
        ReferentChoice(("a",), ("x", "y", "x")),
        NameChoice((("a",), ("b", "c")), ("x", "y")),
    ]
    assert Situations.of([([1, 2], [3])]).words == ["1", "2"]


def test_lists_that_are_changed_later_do_not_change_a_model():
    words = ["bosa"]
    model = learner_named("kachergis").train_on_situations([(words, ["cup"])])
    words[0] = "manu"
    assert model.referents_of("bosa", "cup dog") == {"cup": 1, "dog": 0}


def test_a_set_of_names_is_taken_in_an_order_that_every_process_shares():
    names = [f"w{number}" for number in range(10)]
    assert list(Situations.of([(set(names), frozenset(names))]).words) == names
