"""One link on one set of predictors, fitted to any weighting of the participants.

Its parameters θ are those of its terms, then the cut points, and last the lapse rate. A learner's
link starts with the slope of its scores, which is one over the temperature and never negative.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import logit, rel_entr

from bidaku.analysis.fitting.link.decisions import Array, Decisions, Indices, Term
from bidaku.analysis.fitting.link.scoring import Cells, Prior, fill_chances, maximise, scratch_for
from bidaku.analysis.fitting.link.starts import BANDS, own_starts, steep_starts

Tally = Any
"""A matrix, perhaps sparse, of how often each participant gave each cell each answer."""

_PRIOR_PRECISION = 0.01
"""Of a Gaussian prior, which keeps the parameters finite if the answers are all alike."""
_OWN_PRECISION = 1.0
"""Of the prior that draws one participant's parameters towards everyone's."""
_PRIOR_ANSWERS = 0.1
"""Added to an answer that one half may never have given, so that it stays possible in the other."""
_STEPS_IN_A_DEVIATION = 32
"""Scores that are closer than this share a cell."""
_HIGHEST_LAPSE = 0.99
_LEAST_DIVERGENCE = 1e-4
"""In nats for each decision, which is the last digit that a fit prints."""


class Standard(NamedTuple):
    """What a learner's scores were standardised by."""

    centre: float
    spread: float


@dataclass(frozen=True, eq=False)
class Link:
    decisions: Decisions
    cells: Cells
    cell_of: NDArray[Any]
    terms: int
    """How many parameters the terms have."""
    standard: Standard | None
    """None for a model that learns nothing."""
    has_lapses: bool = False

    @classmethod
    def of_scores(cls, decisions: Decisions, scores: Array) -> Self:
        """Link a learner's scores, by decision and option. It is never told the right option."""
        centre = float(scores.mean(dtype=float)) if decisions.is_ordered else 0.0
        scores = np.nan_to_num(scores - (centre if decisions.is_ordered else scores[:, :1]))
        spread = float(np.sqrt(np.square(scores).sum(dtype=float) / len(scores)))
        if spread < 1e-6 * max(abs(centre), 1e-3):
            scores, spread = 0 * scores, 1.0
        slope = Term(["slope"], 0 * decisions.groups, scores / spread)
        terms = [slope, decisions.bias] if decisions.is_ordered else [slope]
        link = cls.of_terms(decisions, terms, Standard(centre, spread))
        return replace(link, has_lapses=decisions.scale is None)

    @classmethod
    def of_terms(
        cls, decisions: Decisions, terms: Sequence[Term], standard: Standard | None = None
    ) -> Self:
        cell_of = _cell_of(decisions.sizes, terms)
        members, any_member = np.bincount(cell_of), np.zeros(cell_of.max() + 1, np.int64)
        any_member[cell_of] = np.arange(len(cell_of))
        means = [[np.bincount(cell_of, x) / members for x in term.values.T] for term in terms]
        *starts, count = np.cumsum([0, *(len(term.names) for term in terms)]).tolist()
        cuts = int(decisions.sizes[0]) - 1 if decisions.is_ordered else 0
        used = [start + term.levels[any_member] for start, term in zip(starts, terms, strict=True)]
        used += [np.full_like(any_member, count + index) for index in range(cuts + 1)]
        predictors, sizes = np.ascontiguousarray(np.transpose(means)), decisions.sizes[any_member]
        cells = Cells(sizes, predictors, np.column_stack(used), decisions.is_ordered)
        compact = cell_of.astype(np.min_scalar_type(len(members)))
        return cls(decisions, cells, compact, count, standard)

    def beside(self, terms: Sequence[Term]) -> Self:
        """Return a link with this one's scores, and a baseline's terms in place of its bias.

        It has no lapses, as a baseline has none. What they gained would be credited to the scores.
        """
        scores = self.cells.predictors[self.cell_of, :, 0]
        slope = Term(["slope"], 0 * self.decisions.groups, scores)
        return self.of_terms(self.decisions, [slope, *terms], self.standard)

    @property
    def is_flat(self) -> bool:
        """Whether the learner's scores tell no options, items or gaps apart."""
        return not self.cells.predictors[..., 0].any()

    def is_constant(self, theta: Array) -> bool:
        """Return whether decisions with the same bias and options get all but the same chances."""
        chances = pd.DataFrame(self.chances(theta)[0, self.cell_of])
        means = chances.groupby([self.decisions.sizes, self.decisions.groups]).transform("mean")
        return bool(rel_entr(chances, means).to_numpy().sum() / len(chances) < _LEAST_DIVERGENCE)

    def tally(self, answers: Indices) -> Tally:
        owners, (cells, width) = self.decisions.owners, self._shape
        shape = self.decisions.participants, cells * width
        places = self.cell_of.astype(np.int64) * width + answers
        if shape[0] * shape[1] > 4 * len(answers):
            starts = np.searchsorted(owners, np.arange(shape[0] + 1))
            return csr_array((np.ones(len(answers)), places, starts), shape)
        return np.bincount(owners * shape[1] + places, None, np.prod(shape)).reshape(shape) * 1.0

    def fit(self, tally: Tally, weights: Array, lapses: Array | None = None) -> Array:
        """Return the likeliest θ for each row of weights, or for one row at each of `lapses`."""
        counts = self._counts(weights @ tally)
        shares = counts.sum(axis=2, keepdims=True) / counts.sum(axis=(1, 2), keepdims=True).clip(1)
        answers = np.arange(counts.shape[2])
        is_rare = (answers > 0) & (answers < answers[-1]) | (self.decisions.scale is None)
        counts += _PRIOR_ANSWERS * shares * (is_rare & (answers < self.cells.sizes[:, None]))
        prior, thetas = self._prior(), self._guess(counts)
        # With no lapses the posterior is log-concave, so it has one peak.
        self._maximise(counts, prior, thetas)
        if not self.has_lapses:
            return thetas
        starts = np.array([thetas, *steep_starts(self.cells, counts, prior, self.chances)])
        if lapses is not None:
            starts, counts = starts.repeat(len(lapses), axis=1), counts.repeat(len(lapses), axis=0)
            starts[..., -1] = lapses
        prior.is_held[-1], heights = lapses is not None, []
        # Each start keeps to its band of slopes, or most would go a long way to the same peak.
        for start, (lowest, highest) in zip(starts, [(0, np.inf), *BANDS], strict=True):
            prior.lowest[0], prior.highest[0] = lowest, highest
            heights.append(self._maximise(counts, prior, start))
        chosen: Array = starts[np.argmax(heights, axis=0), np.arange(len(counts))]
        prior.lowest[0], prior.highest[0] = 0, np.inf
        self._maximise(counts, prior, chosen)
        return chosen

    def fit_each(self, tally: Tally, everyone: Array) -> tuple[Array, Array]:
        """Return each participant's θ and log-likelihood. They share the cuts and the lapses."""
        prior = self._prior()._replace(centre=everyone)
        prior.precision[:], prior.is_held[self.terms :] = _OWN_PRECISION, True
        counts = self._counts(tally.toarray() if isinstance(tally, csr_array) else tally)
        thetas = np.tile(everyone, (len(counts), 1))
        if everyone[-1]:
            thetas = own_starts(self.cells, counts, prior, self.chances)
        heights = self._maximise(counts, prior, thetas)
        return thetas, heights + _OWN_PRECISION * np.square(thetas - everyone).sum(axis=1) / 2

    def chances(self, thetas: Array) -> Array:
        """Return the probabilities, by row of `thetas`, cell and answer."""
        chances = np.zeros((len(thetas), *self._shape))
        fill_chances(self.cells, thetas, chances, scratch_for(self.cells, thetas.shape[1]))
        return chances

    def log_likelihoods(self, tally: Tally, chances: Array) -> Array:
        """Return each participant's, with a row for each row of `chances`."""
        logarithms = np.log(chances, out=np.zeros_like(chances), where=chances > 0)
        return np.asarray(tally @ logarithms.reshape(len(chances), -1).T).T

    def unstandardised(self, thetas: Array) -> Array:
        """Return θ for the learner's scores as they were, and with cuts that have a mean of 0."""
        assert self.standard
        plain, cuts = thetas.copy(), slice(self.terms, -1)
        plain[:, 0] /= self.standard.spread
        if self.decisions.is_ordered:
            middle = thetas[:, cuts].mean(axis=1, keepdims=True)
            plain[:, 1 : self.terms] -= self.standard.centre * plain[:, :1] + middle
            plain[:, cuts] -= middle
        return plain

    def standardised(self, plain: Array) -> Array:
        assert self.standard
        thetas = plain.copy()
        thetas[:, 1 : self.terms] += self.standard.centre * plain[:, :1]
        thetas[:, 0] *= self.standard.spread
        return thetas

    def named(self, plain: Array) -> dict[str, Array]:
        """Return a learner's unstandardised parameters under the names that they are known by."""
        slope, scale = plain[:, 0].clip(0), self.decisions.scale
        biases = dict(zip(self.decisions.biases, plain[:, 1 : self.terms].T, strict=False))
        if scale is None:
            temperature = np.divide(1, slope, out=np.full_like(slope, np.inf), where=slope > 1e-6)
            return {"temperature": temperature, **biases, "lapse": plain[:, -1].clip(0, 1)}
        steps = (f"{value:.4g}" for value in scale.values)
        names = [f"cut {lower}|{upper}" for lower, upper in pairwise(steps)]
        cuts = dict(zip(names, plain[:, self.terms : -1].T, strict=True))
        return {**biases, "slope": slope, **(cuts if len(cuts) > 1 else {})}

    @property
    def _shape(self) -> tuple[int, int]:
        return len(self.cells.sizes), int(self.cells.sizes.max())

    @property
    def _size(self) -> int:
        return int(self.cells.parameters[0, -1]) + 1

    def _maximise(self, counts: Array, prior: Prior, thetas: Array) -> Array:
        heights = np.empty(len(thetas))
        maximise(self.cells, counts, prior, thetas, heights, scratch_for(self.cells, self._size))
        return heights

    def _counts(self, totals: Array) -> Array:
        return np.array(totals, float, order="C").reshape(len(totals), *self._shape)

    def _prior(self) -> Prior:
        size = self._size
        lowest, highest, is_held = (
            np.full(size, -np.inf),
            np.full(size, np.inf),
            np.zeros(size, bool),
        )
        lowest[0] = 0 if self.standard else -np.inf
        lowest[-1], highest[-1], is_held[-1] = 0, _HIGHEST_LAPSE, True
        # The bias stands for a lone cut.
        is_held[self.terms : -1] = size == self.terms + 2
        centre = np.zeros(size)
        if self.standard and self.has_lapses:
            # Where the answers cannot tell temperature from lapses, the temperature is 1.
            centre[0] = self.standard.spread
        return Prior(centre, np.full(size, _PRIOR_PRECISION), lowest, highest, is_held)

    def _guess(self, counts: Array) -> Array:
        thetas = np.zeros((len(counts), self._size))
        if self.decisions.is_ordered:
            by_step = counts.sum(axis=(0, 1)) + _PRIOR_ANSWERS
            cuts = logit(by_step.cumsum()[:-1] / by_step.sum())
            thetas[:, self.terms : -1] = cuts - cuts.mean()
        return thetas


def _cell_of(sizes: Indices, terms: Sequence[Term]) -> Indices:
    """Number the decisions' different predictors. Rounding never joins values of unlike sign."""
    scaled = (_STEPS_IN_A_DEVIATION * values for term in terms for values in term.values.T)
    rounded = ((np.floor(x) + np.ceil(x)).astype(np.int64) for x in scaled)
    cell_of = np.zeros(len(sizes), np.int64)
    for column in (sizes, *(term.levels for term in terms), *rounded):
        if span := np.ptp(column):
            cell_of = pd.factorize(cell_of * (span + 1) + column - column.min())[0]
    return cell_of
