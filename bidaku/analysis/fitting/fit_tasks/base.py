"""What every kind of response that can be fitted has: what a learner predicts, and its score.

A participant's answers are a row of **decisions**: at each gap, between a choice's options, or on
each judged item. The likelihood is of the decisions. Each trial's decisions also give it a
**score**, and the mean score at each **point** makes the curves.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bidaku.analysis.fitting.link.scale import AnswerScale
from bidaku.analysis.trial_structure import is_speech
from bidaku.analysis.trial_table import TrialTable
from bidaku.errors import UserError
from bidaku.language.segmentation import Segmentation
from bidaku.models.reading import Reading
from bidaku.tasks.responses import ResponseKind

Indices = NDArray[np.int64]


class FitTask(ABC):
    """One participant's trials. Each kind of response that can be fitted has a subclass."""

    response_kind: ClassVar[ResponseKind]
    score_name: ClassVar[str]
    point: ClassVar[list[str]]
    """The columns of `scores` that identify a point. One of them is `condition`."""
    needs_segmenter: ClassVar[bool] = False
    is_judged: ClassVar[bool] = False
    """Whether a learner only scores the items, and has no answers of its own."""
    is_ordered: ClassVar[bool] = True
    """Whether the answers are steps, and not options."""
    bases: ClassVar[tuple[str, ...]] = ("familiarity",)
    """Which of a learner's outputs the answers may follow. The link takes the one that fits."""
    limits: ClassVar[tuple[str, ...]] = ("attention", "capacity", "decay")
    """Those that are tried in turn."""
    subject: ClassVar[str]
    decision: ClassVar[str]
    legend: ClassVar[str]
    """How to read `draw`'s figure, with `{people}` for who was fitted."""
    draw: ClassVar[Any]

    utterances: Sequence[Segmentation]
    """With their true boundaries, which only a supervised learner is shown."""
    probes: NDArray[np.bool_]
    decisions: NDArray[Any]
    sizes: Indices | None = None
    """For each choice, the number of options."""
    gaps: Indices | None = None
    """For each gap, the number of units before it and after it."""
    trial_of: NDArray[np.int64]
    """For each decision, its scored trial, counted from 0."""
    guessing: NDArray[np.float64]
    """For each scored trial, the mean score of a guess."""

    @abstractmethod
    def __init__(self, trials: pd.DataFrame) -> None:
        """Take a row for each `utterance` of the training and for each `scored` trial, in order."""

    @classmethod
    @abstractmethod
    def scores(cls, table: TrialTable, by: Sequence[str]) -> pd.DataFrame:
        """Return each scored trial's `point`, score and chance `baseline`, indexed as `table`.

        `by` names the columns that tell kinds of item apart, for a task whose points have kinds.
        """

    @classmethod
    def rows(cls, table: TrialTable, trials: pd.DataFrame) -> pd.DataFrame:
        """Return a row for each `utterance`: each part of the training, a scored trial's last."""
        trials = trials[trials["is_training"] | trials["scored"]]
        if not cls.needs_segmenter and trials["scored"].all():
            raise UserError(
                "The trials do not say what anybody heard before the test, so a learner has "
                "nothing to learn from. Add `listen` rows, or give the words with --training."
            )
        if (trials["stimulus"][trials["scored"]] == "").all():
            raise UserError(
                "The trials have no words. Name their column with --column stimulus=NAME."
            )
        if (odd := trials["stimulus"][~trials["parts"].map(is_speech).astype(bool)]).size:
            raise UserError(
                f"Learners are fitted only to speech that is written out, and “{odd.iloc[0]:.60}” "
                "is not. Recordings need a `form`. Pictures need a column `trial_referents`, and a "
                "learner of referents, such as kachergis."
            )
        rows = zip(trials["parts"].tolist(), trials["scored"].tolist(), strict=True)
        utterances = [parts[-1:] if scored else parts for parts, scored in rows]
        return trials.assign(utterance=utterances).explode("utterance")

    @classmethod
    def panels(cls, table: TrialTable) -> Mapping[str, Sequence[str]]:
        return {"": list(table.first_attempts(cls.response_kind).conditions.cat.categories)}

    @classmethod
    def scale_of(cls, scores: NDArray[np.float64]) -> AnswerScale | None:
        """Return the steps that a link must give, from everyone's scores."""
        return None

    @classmethod
    @abstractmethod
    def link_scores(cls, own: NDArray[Any]) -> NDArray[Any]:
        """Return what the link weighs, from everyone's own probabilities by decision and option."""

    @abstractmethod
    def own_probabilities(
        self, readings: Sequence[Reading], utterances: Indices, units: Indices
    ) -> NDArray[Any]:
        """Return them by run, basis, decision and option, from where these trials were read."""

    def own_scores(self, own: NDArray[Any]) -> NDArray[np.float64]:
        """Return each run's score on each trial if it answered with no link, or else nothing."""
        return np.empty((len(own), 0))

    def score(self, decided: NDArray[Any]) -> NDArray[np.float64]:
        """Return each trial's score, for each row of `decided`."""
        return decided.astype(float)


def scored_trials(scored: TrialTable, **columns: Any) -> pd.DataFrame:
    """Return a row for each trial, with a `baseline` of a half."""
    return scored.frame[["participant"]].assign(
        phase=pd.Categorical(scored.frame["phase"], scored.phases),
        condition=scored.conditions,
        **columns,
        baseline=0.5,
    )
