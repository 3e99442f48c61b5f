"""A call of every model on a tiny input, by the routes that users' calls take, to compile it."""

from random import Random

import pandas as pd

from bidaku.analysis.fitting import fit
from bidaku.analysis.mixed import glmm
from bidaku.analysis.study_table import simulated_table
from bidaku.language.corpus import Corpus
from bidaku.language.segmentation import Segmentation
from bidaku.models import LEARNERS, Learner
from bidaku.models.morphophonology.search.warm_up import warm_up
from bidaku.study import load_study

_SENTENCES = ("bi.da ku.pa", "ku.pa ti.go", "ti.go bi.da", "bi.da ti.go ku.pa") * 3
_SITUATIONS = [(["bosa", "manu"], ["cup", "dog"]), (["bosa", "kita"], ["cup", "hat"])]


def call_every_model() -> None:
    """Those that a new user is likeliest to want come first."""
    fit(simulated_table(load_study("demo"), 4), workers=1)
    _fit_mixed_model()
    for learner in LEARNERS.values():
        # A plug-in's code is not ours to run unasked, and the one slow learner is the MDL search.
        if learner.settings.__module__.startswith("bidaku.") and not learner.slow:
            _call_learner(learner)
    warm_up()


def _call_learner(learner: Learner) -> None:
    """A setting may call for code of its own, so each is tried at both ends of its grid."""
    utterances = [Segmentation.parse(text) for text in (*_SENTENCES, "bi.da")]
    corpus = Corpus.of_segmented(utterances, [False] * len(_SENTENCES) + [True])
    ends = ({name: x} for name, grid in learner.grids.items() for x in (grid[0], grid[-1]))
    for changed in ({}, *ends):
        settings = {learner.free: learner.grid[0]} | changed
        if learner.kernel:
            learner.learn(corpus, settings)
        if learner.associates:
            learner.choose(_SITUATIONS, settings)


def _fit_mixed_model() -> None:
    rng = Random(0)
    rows = [(who, item, rng.randrange(2)) for who in "abcdef" for item in "uvwxyz"]
    answers = pd.DataFrame(rows, columns=["participant", "item", "correct"])
    glmm(answers, "correct ~ 1 + (1 | participant) + (1 | item)")
