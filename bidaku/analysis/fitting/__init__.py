"""Fit learners to participants' answers, and say which fits best and how surely.

`procedure.fit` takes these steps:

training           add what was heard, to a table that records only the test
fit_tasks          turn each participant's trials into decisions, by response kind
participants       group the participants by condition, and average their scores
suitability        choose the learners, and refuse trials that they could only guess at
attention          choose the tier that learners attend to
search             list the settings and limits to try
runs               run each learner on each participant's trials
predictions        set what it gives against their answers
link               fit the link from its scores to the answers, and models that learn nothing
prediction_counts  choose and score settings on any weighting of the participants
resampling         make split halves and bootstrap resamples, and estimate the noise ceiling
luck               estimate how far a held-out likelihood depends on the seed
comparison         score the learners on held-out participants, with intervals
parameters         give the fitted settings and links their intervals
individuals        fit each participant alone
recovery           test whether the design can tell the learners apart
tables             score every setting on all participants, and give the curves
methods            say how the fit was made

`published.fit_means` fits a paper's means, where there are no trials.
"""

from bidaku.analysis.fitting.procedure import fit
from bidaku.analysis.fitting.published import MeansFit, fit_means
from bidaku.analysis.fitting.result import Fit
from bidaku.analysis.fitting.tables import ordering

__all__ = ["Fit", "MeansFit", "fit", "fit_means", "ordering"]
