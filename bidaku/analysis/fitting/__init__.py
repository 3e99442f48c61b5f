"""Fit learners to participants' answers, and say which fits best and how surely.

training     what was heard, for a table that records only the test
stand_in     the same, drawn from a study
tasks        what a learner predicts in each task, and how answers are scored
attention    the tier that learners attend to
search       the settings to try
runs         a learner in participants' places
predictions  every model run, kept by participant
evidence     choosing and scoring settings on any weighting of the participants
link         the same for yes/no answers, where a learner's scores must first become yes-rates
comparison   held-out scores, intervals and the noise ceiling
recovery     whether the design can tell the learners apart
"""

from bidaku.analysis.fitting.procedure import fit
from bidaku.analysis.fitting.result import Fit, ordering

__all__ = ["Fit", "fit", "ordering"]
