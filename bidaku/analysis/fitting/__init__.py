"""Fit learners to participants' answers, and say which fits best and how surely.

`procedure.fit` takes these steps:

training           add what was heard, to a table that records only the test
imputed_training   draw that from a study, where nobody recorded it
fit_tasks          turn each participant's trials into decisions, by response kind
choice_items       find each choice's right option, and its kind of item
participants       group the participants by condition, and average their scores
suitability        choose the learners, and refuse trials that they could only guess at
attention          choose the tier that learners attend to
search             list the settings and limits to try
runs               run each learner on each participant's trials
predictions        set what it gives against their answers
link               fit the link from its scores to the answers, and models that learn nothing
prediction_counts  choose and score settings on any weighting of the participants
resampling         make split halves and bootstrap resamples, and estimate the noise ceiling
comparison         score the learners on held-out participants, with intervals
individuals        fit each participant alone
recovery           test whether the design can tell the learners apart

`published.fit_means` fits a paper's means, where there are no trials.
"""

from bidaku.analysis.fitting.procedure import fit
from bidaku.analysis.fitting.published import MeansFit, fit_means
from bidaku.analysis.fitting.result import Fit, ordering

__all__ = ["Fit", "MeansFit", "fit", "fit_means", "ordering"]
