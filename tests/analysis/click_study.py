"""Simulated participants in the built-in click study, for tests and benchmarks."""

from functools import cache

from bidaku.analysis import study_table
from bidaku.analysis.simulation import learner_settings
from bidaku.study import load_study

PAPERS_SAMPLE = 219


@cache
def click_study():
    return load_study("meylan2012-click")


def study_settings(learner, levels):
    return learner_settings(click_study())(learner, levels)


def simulated_table(participants, learner, settings=None, lapse=0.0, seed=1, study=None):
    study = load_study(study) if study else click_study()
    return study_table.simulated_table(study, participants, learner, settings, lapse, seed)
