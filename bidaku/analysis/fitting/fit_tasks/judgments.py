"""Judgments of single items: yes or no, or a rating."""

from collections.abc import Sequence
from functools import partial
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import logit

from bidaku.analysis.fitting.charts.kinds import draw_fit_by_kind
from bidaku.analysis.fitting.fit_tasks.base import FitTask, Indices, scored_trials
from bidaku.analysis.fitting.link.scale import YES_OR_NO, AnswerScale
from bidaku.analysis.rates import kinds
from bidaku.analysis.trial_structure import parse_sentence
from bidaku.analysis.trial_table import TrialTable
from bidaku.errors import UserError
from bidaku.language.english import listed
from bidaku.models.reading import Reading
from bidaku.tasks.responses import ResponseKind

_WIDER_SCALE = 1.5
"""As 1 to 7 is to 1 to 5."""


class Judgments(FitTask):
    """A decision is whether the answer is yes, which is also the score."""

    response_kind: ClassVar[ResponseKind] = "binary"
    score_name = "yes_rate"
    point: ClassVar[list[str]] = ["phase", "condition", "kind"]
    is_judged = True
    subject = "yes/no judgments"
    decision = "answer"
    legend = (
        "Filled marks are each model at its best RMSE, through its fitted link. Hollow marks are "
        "the yes-rates of the {people}, with 95% bootstrap intervals."
    )
    draw = staticmethod(
        partial(draw_fit_by_kind, score=score_name, label="Proportion of “yes” answers")
    )

    def __init__(self, trials: pd.DataFrame) -> None:
        self.utterances = list(map(parse_sentence, trials["utterance"].tolist()))
        self.probes = trials["scored"].to_numpy()
        self.decisions = trials["answer"].to_numpy()[self.probes].astype(float)
        self.trial_of = np.arange(len(self.decisions))
        self.guessing = np.full(len(self.decisions), 0.5)

    @classmethod
    def scores(cls, table: TrialTable, by: Sequence[str]) -> pd.DataFrame:
        scored = table.first_attempts(cls.response_kind)
        said_yes = scored.structure["answer"].astype(float)
        return scored_trials(scored, kind=kinds(scored, by), yes_rate=said_yes)

    @classmethod
    def scale_of(cls, scores: NDArray[np.float64]) -> AnswerScale:
        return YES_OR_NO

    @classmethod
    def link_scores(cls, own: NDArray[Any]) -> NDArray[Any]:
        """An item that a learner rules out, or is sure of, is put one unit beyond the others."""
        scores = logit(own)
        others = scores[np.isfinite(scores)]
        low, high = (others.min(), others.max()) if others.size else (0, 0)
        return np.asarray(np.clip(scores, low - 1, high + 1))

    def own_probabilities(
        self, readings: Sequence[Reading], utterances: Indices, units: Indices
    ) -> NDArray[np.float64]:
        asked = utterances[self.probes]
        return np.array([reading.familiarity[asked] for reading in readings])[:, None, :, None]


class Ratings(Judgments):
    """A decision is the rating, which is also the score."""

    response_kind: ClassVar[ResponseKind] = "ordinal"
    score_name = "mean_rating"
    subject = "ratings"
    decision = "rating"
    legend = Judgments.legend.replace("yes-rates", "mean ratings")
    draw = staticmethod(partial(draw_fit_by_kind, score=score_name, label="Mean rating"))

    @classmethod
    def scores(cls, table: TrialTable, by: Sequence[str]) -> pd.DataFrame:
        scored = table.first_attempts(cls.response_kind)
        ratings = scored.structure["answer"].astype(float)
        scales, by_phase = set(scored.structure["options"]), ratings.groupby(scored.frame["phase"])
        # A slider's scale, or a file's, is known only from the ratings that were given.
        spans = by_phase.max() - by_phase.min()
        seem_unlike = () in scales and 0 < _WIDER_SCALE * spans.min() <= spans.max()
        if seem_unlike or len(scales - {()}) > 1:
            raise UserError(
                f"The ratings in {listed(scored.phases)} are on different scales, which one link "
                f"cannot give. Fit one phase, as in --fit-to {scored.phases[-1]}."
            )
        scores = scored_trials(scored, kind=kinds(scored, by), mean_rating=ratings)
        return scores.assign(baseline=np.nan)

    @classmethod
    def scale_of(cls, scores: NDArray[np.float64]) -> AnswerScale:
        return AnswerScale.of_ratings(scores)


class SliderRatings(Ratings):
    response_kind = "number"
