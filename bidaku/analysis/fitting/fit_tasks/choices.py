"""Forced choices, among words or among their referents."""

from collections.abc import Sequence
from functools import partial, reduce
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bidaku.analysis.fitting.charts.kinds import draw_fit_by_kind
from bidaku.analysis.fitting.fit_tasks.base import FitTask, Indices, scored_trials
from bidaku.analysis.fitting.fit_tasks.choice_items import choice_kinds, key_first
from bidaku.analysis.rates import chances
from bidaku.analysis.referents.choices import (
    ReferentChoices,
)
from bidaku.analysis.trial_structure import parse_sentence
from bidaku.analysis.trial_table import TrialTable
from bidaku.errors import UserError
from bidaku.language.segmentation import Segmentation
from bidaku.models.learner import Learner
from bidaku.models.link import log_shares, luce_shares
from bidaku.models.reading import Reading
from bidaku.options import Options
from bidaku.tasks.presentation.situations import KEY

_CHOICE = ("parts", "options", "key", "answer")
_RUNS_AT_ONCE = 25
"""A learner of referents takes microseconds, so each of its runs is the mean of so many."""


class Choices(FitTask):
    """A decision is which option is picked, counted from the right one. The score is accuracy."""

    response_kind = "category"
    score_name = "accuracy"
    point: ClassVar[list[str]] = ["phase", "condition", "kind"]
    is_ordered = False
    subject = "forced-choice accuracy"
    decision = "choice"
    legend = (
        "Filled marks are each model at the settings and temperature of its best RMSE. Hollow "
        "marks are the accuracy of the {people}, with 95% bootstrap intervals."
    )
    draw = staticmethod(partial(draw_fit_by_kind, score=score_name, label="Proportion correct"))
    sizes: Indices

    def __init__(self, trials: pd.DataFrame) -> None:
        utterances: list[Segmentation] = []
        probes, sizes, chosen = [], [], []
        columns = trials[["participant", "trial", "scored", "utterance", *_CHOICE]]
        for who, trial, scored, utterance, *choice in columns.to_numpy(object):
            try:
                texts = key_first(*choice) if scored else [utterance]
                utterances += map(parse_sentence, texts)
            except UserError as error:
                raise UserError(f"Participant {who}, trial {trial}: {error}") from None
            probes += [scored] * len(texts)
            if scored:
                sizes.append(len(texts))
                chosen.append(texts.index(choice[-1]))
        self.utterances, self.probes = utterances, np.array(probes, np.bool_)
        self._offer(np.array(sizes), np.array(chosen))

    def _offer(self, sizes: Indices, chosen: Indices) -> None:
        self.sizes, self.decisions = sizes, chosen
        self.trial_of, self.guessing = np.arange(len(sizes)), 1 / sizes

    @classmethod
    def scores(cls, table: TrialTable, by: Sequence[str]) -> pd.DataFrame:
        scored = table.first_attempts(cls.response_kind)
        kind = choice_kinds(table, scored, by)
        scores = scored_trials(scored, kind=kind, accuracy=scored.frame["correct"])
        return scores.assign(baseline=chances(scored))

    @classmethod
    def link_scores(cls, own: NDArray[Any]) -> NDArray[Any]:
        return log_shares(own)

    def own_probabilities(
        self, readings: Sequence[Reading], utterances: Indices, units: Indices
    ) -> NDArray[np.float64]:
        familiarity = np.full((len(readings), 1, len(self.sizes), self.sizes.max()), np.nan)
        is_option = np.arange(self.sizes.max()) < self.sizes[:, None]
        asked = utterances[self.probes]
        familiarity[:, 0, is_option] = [reading.familiarity[asked] for reading in readings]
        return luce_shares(familiarity)

    def own_scores(self, own: NDArray[Any]) -> NDArray[np.float64]:
        """The most familiar option is picked. Options that tie share the pick."""
        picked = own[:, 0] == reduce(np.fmax, np.moveaxis(own[:, 0], -1, 0))[..., None]
        return np.asarray(picked[..., 0] / (picked @ np.ones(picked.shape[-1])))

    def score(self, decided: NDArray[Any]) -> NDArray[np.float64]:
        return np.asarray(decided == 0, float)


class ReferentChoiceTask(Choices):
    """Choices between the referents of a word, or the words for a referent."""

    limits = ()  # They would take a hundred times as long as the learner.
    subject = "choices of referents"

    def __init__(self, trials: pd.DataFrame) -> None:
        self.choices = choices = ReferentChoices.of(trials)
        if (keyless := trials[trials["scored"]][choices.keys < 0]).size:
            raise UserError(
                f"Participant {keyless['participant'].iloc[0]}, trial {keyless['trial'].iloc[0]}: "
                f"the right option is unknown. Name its column with --column {KEY}=NAME."
            )
        places = np.arange(choices.sizes.max())
        self._order = np.argsort(places != choices.keys[:, None], kind="stable")
        self.utterances, self.probes = (), trials["scored"].to_numpy()
        self._offer(choices.sizes, (self._order == choices.chosen[:, None]).argmax(axis=1))

    @classmethod
    def rows(cls, table: TrialTable, trials: pd.DataFrame) -> pd.DataFrame:
        return table.frame.loc[trials.index].assign(**trials[["is_training", "scored", "slot"]])

    def run(
        self, learner: Learner, runs: Sequence[tuple[Options, np.random.Generator]]
    ) -> NDArray[np.float64]:
        """Return what `own_probabilities` does. These learners read no corpus."""
        each = _RUNS_AT_ONCE if learner.random else 1
        shares = [self.choices.strengths(learner, *run, each) for run in runs]
        return np.take_along_axis(np.array(shares), self._order[None], axis=-1)[:, None]
