"""Word boundaries that were marked in sentences."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from math import comb
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bidaku.analysis.curves import POINT, SPAN, panels, trial_scores
from bidaku.analysis.figures.curves import draw_fit
from bidaku.analysis.fitting.fit_tasks.base import FitTask, Indices
from bidaku.analysis.trial_structure import parse_sentence
from bidaku.analysis.trial_table import TrialTable
from bidaku.language.corpus import word_ends
from bidaku.language.scores import token_tally
from bidaku.models.link import log_odds
from bidaku.models.reading import Reading


class Clicks(FitTask):
    """A decision is whether a gap between syllables is clicked. The score is token F."""

    response_kind = "segmentation"
    score_name = "token_f"
    point = POINT
    needs_segmenter = True
    bases = ("cuts", "evidence")
    limits = ("attention",)  # The others would retrain a learner many times in each run.
    subject = "the learning curves"
    decision = "gap"
    legend = (
        "Solid lines are each model at its best RMSE, and dashed lines the {people}. "
        f"Both are lowess curves (span {SPAN}) of mean token F."
    )
    draw = staticmethod(draw_fit)

    def __init__(self, trials: pd.DataFrame) -> None:
        heard = [parse_sentence(text) for text in trials["utterance"].tolist()]
        scored = trials["scored"].to_numpy()
        asked = [sentence for sentence, counts in zip(heard, scored, strict=True) if counts]
        lengths = np.array([len(sentence.units) for sentence in asked])
        self.utterances, self.probes = heard, np.zeros(len(heard), np.bool_)
        self._gold = word_ends(asked)
        self._offsets = np.concatenate(([0], np.cumsum(lengths)))
        self._gaps = np.delete(np.arange(len(self._gold)), self._offsets[1:] - 1)
        is_asked = np.repeat(scored, [len(sentence.units) for sentence in heard])
        self._heard_at = np.flatnonzero(is_asked)[self._gaps]
        self.decisions = word_ends(trials["answer"].to_numpy()[scored])[self._gaps]
        self.trial_of = np.repeat(np.arange(len(asked)), lengths - 1)
        before = self._gaps + 1 - self._offsets[self.trial_of]
        self.gaps = np.column_stack([before, lengths[self.trial_of] - before])
        self.guessing = np.array([guessed_f(len(each.units), each.cuts) for each in asked])

    @classmethod
    def scores(cls, table: TrialTable, by: Sequence[str]) -> pd.DataFrame:
        return trial_scores(table)

    @classmethod
    def panels(cls, table: TrialTable) -> Mapping[str, Sequence[str]]:
        return panels(table)

    @classmethod
    def link_scores(cls, own: NDArray[Any]) -> NDArray[Any]:
        return log_odds(own)

    def own_probabilities(
        self, readings: Sequence[Reading], utterances: Indices, units: Indices
    ) -> NDArray[np.float32]:
        gaps = units[self._heard_at]
        return np.array([(x.ends[gaps], x.evidence[gaps]) for x in readings], np.float32)[..., None]

    def own_scores(self, own: NDArray[Any]) -> NDArray[np.float64]:
        return self.score(own[:, 0, :, 0] > 0)

    def score(self, decided: NDArray[np.bool_]) -> NDArray[np.float64]:
        rows, size = len(decided), len(self._gold)
        ends = np.ones((rows, size), np.bool_)
        ends[:, self._gaps] = decided
        offsets = np.append(size * np.arange(rows)[:, None] + self._offsets[:-1], rows * size)
        return token_tally(ends.ravel(), np.tile(self._gold, rows), offsets).f.reshape(rows, -1)


@lru_cache(maxsize=2**14)
def guessed_f(length: int, cuts: tuple[int, ...]) -> float:
    """Return the mean token F when each gap is clicked with probability a half.

    F = 2 hits / (proposed + true) is a sum over the true words. A word is hit when its own gaps
    fall one way, and the clicks on the other gaps then decide how many words are proposed.
    """
    return sum(
        _guessed_word(length, len(cuts) + 1, stop - start, (start > 0) + (stop < length))
        for start, stop in pairwise((0, *cuts, length))
    )


@lru_cache(maxsize=2**14)
def _guessed_word(length: int, words: int, size: int, edges: int) -> float:
    """Return one word's share of that mean. It has `edges` inside the sentence."""
    others = length - size - edges
    shares = (comb(others, clicks) / 2 ** (length - 1) for clicks in range(others + 1))
    return float(sum(2 * x / (edges + clicks + 1 + words) for clicks, x in enumerate(shares)))
