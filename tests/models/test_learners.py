"""What every learner must do."""

import subprocess
import sys
from functools import cache

import numpy as np
import pytest

from bidaku.errors import UserError
from bidaku.language.corpus import Corpus
from bidaku.language.learner_input import LearnerInput
from bidaku.language.segmentation import Segmentation
from bidaku.models import LEARNERS, learner_named
from bidaku.testing import check_learner
from tests.models.languages import QUICK, lexicon, sentences


@pytest.fixture(params=LEARNERS)
def learner(request):
    return LEARNERS[request.param]


with_a_kernel = pytest.mark.parametrize(
    "learner", [name for name, each in LEARNERS.items() if each.kernel], indirect=True
)


def test_it_passes_the_checks_that_users_import(learner):
    check_learner(learner, QUICK.get(learner.name))


@with_a_kernel
def test_each_trial_gets_back_its_own_utterances(learner):
    heard, asked = [each.units for each in sentences(lexicon(0), 3, 0)], lexicon(0)[:2]
    trials = [LearnerInput(tuple(heard)), LearnerInput(), LearnerInput(tuple(asked), True)]
    predictions = learner.predict(trials, QUICK.get(learner.name))
    assert [[x.segmentation.units for x in trial] for trial in predictions] == [heard, [], asked]


FOR_36_SYLLABLES = {"tracx": {"passes": 6, "test": "mean"}, "srn": {"rate": 0.003}}
"""The networks' defaults are their authors', for 12 syllables. These are the manual's advice."""


@cache
def words_and_foils(seed, slots):
    """Return 150 sentences, and as probes the 12 words and a foil for each."""
    words, rng = lexicon(seed), np.random.default_rng(seed)
    syllables = [syllable for word in words for syllable in word]
    foils = [tuple(rng.choice(syllables, len(word), replace=False)) for word in words]
    heard = [*sentences(words, 150, seed, slots), *map(Segmentation, words + foils)]
    return Corpus.of_segmented(heard, [False] * 150 + [True] * 24)


@with_a_kernel
@pytest.mark.parametrize("slots", [None, (1, 5, 1, 5), (2, 4, 2, 4), (3, 3, 3, 3)])
def test_words_are_more_familiar_than_random_syllables(learner, slots, request):
    if (learner.name, slots) == ("mgl", (1, 5, 1, 5)):
        why = "It goes by frequency, and foils take pairs from two words heard five times as often."
        request.applymarker(pytest.mark.xfail(reason=why, strict=True))
    wins, settings = [], (QUICK | FOR_36_SYLLABLES).get(learner.name)
    for seed in range(20 if learner.name == "mgl" else 8):  # Its lead is the narrowest.
        corpus = words_and_foils(seed, slots)
        found = learner.read(corpus, settings, seed, probes_only=True)[1][150:]
        wins += list(np.sign(found[:12] - found[12:]))
    if learner.name in ("baseline", "mdl"):  # One learns nothing, the other only from words.
        assert not any(wins)
    else:
        assert wins.count(1) > 5 * wins.count(-1)
        assert (np.mean(wins) + 1) / 2 > 0.55


def test_every_setting_is_documented_and_a_wrong_one_is_refused(learner):
    assert all(map(learner.settings.help_for, learner.settings.model_fields))
    run, given = (learner.read, Corpus.of(lexicon(0))) if learner.kernel else (learner.respond, [])
    run = learner.choose if learner.associates else run
    with pytest.raises(UserError, match=learner.free):
        run(given, {learner.free: "-1"})


def test_an_unknown_name_suggests_the_nearest():
    with pytest.raises(UserError, match="Did you mean `particle-filter`"):
        learner_named("particle_filter")


def test_only_the_learner_that_is_asked_for_is_imported_and_listing_them_loads_no_compiler():
    check = """
import sys, bidaku.models
bidaku.models.learner_named("tp").train(["ba di"])
others = {"pandas", "bidaku.models.segmentation.parser", "bidaku.models.phonotactics"}
assert not others & set(sys.modules)
dict(bidaku.models.LEARNERS)
assert not {"numba", "scipy"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", check], check=True)
