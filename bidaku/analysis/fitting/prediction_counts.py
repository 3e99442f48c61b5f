"""Choosing and scoring a learner's settings on any weighting of the participants.

A half of the sample and a bootstrap resample are both rows of weights. Everything that a measure
needs is a weighted sum over participants, so none of them runs a model again.

With y for the participants' mean score at each point, m for the learner's, g for that of guessing
and λ for the lapse rate, the measures are

    log-likelihood    of the decisions under the fitted link, over their number
    r                 Pearson's correlation of m with y, over the points
    RMSE              √mean((m − y)²)
    RMSE with lapses  √mean(((1 − λ) m + λ g − y)²)

On a learner's own clicks, r and RMSE are the measures of Meylan et al. (2012).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise, product
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from bidaku.models.declaration import Value

Array = NDArray[np.float64]

LAPSES = np.arange(101) / 100
_TINY = 1e-12
_ROWS = 50
"""Of weights, so many are scored at once."""
_FEWEST_POINTS_FOR_R = 3
FLATTEST = 0.01
"""A curve whose SD is a smaller share of the participants' is flat, and has no r."""


class Measure(NamedTuple):
    name: str
    title: str
    sign: int
    """1 if more is better, and -1 if less is."""
    limits: tuple[float, float]


R = Measure("r", "r", 1, (-1, 1))
RMSE = Measure("rmse", "RMSE", -1, (0, np.inf))
LAPSE_RMSE = Measure("lapse_rmse", "RMSE with lapses", -1, (0, 1))
LIKELIHOOD = Measure("log_likelihood", "Log-likelihood", 1, (-np.inf, 0))
MEASURES = (LIKELIHOOD, R, RMSE, LAPSE_RMSE)
Scores = dict[Measure, Array]
"""Each measure by row of weights, candidate and variant."""


class Variants(NamedTuple):
    """The values of one thing that a measure chooses along with a learner's settings."""

    name: str = ""
    values: Sequence[Value] = ("",)


_NO_VARIANTS = Variants()


@dataclass(frozen=True, eq=False)
class ObservedScores:
    """The participants' scores: a row for each, by condition, and a column for each point."""

    sizes: Sequence[int]
    present: Array
    """1 where they reached the point. Elsewhere this and their scores are 0."""
    observed: Array
    guessing: Array
    decisions: Array
    """How many each made."""
    answers: Array | None = None
    """How often each gave each answer at each point, where a trial has one decision."""

    @property
    def everyone(self) -> Array:
        return np.ones((1, sum(self.sizes)))

    def total(self, weights: Array, values: Array) -> Array:
        """Sum within each condition for each row of weights, side by side on the last axis."""
        flat = values.reshape(len(values), -1)
        sums = np.empty((len(self.sizes), len(weights), flat.shape[1]))
        for own, (first, last) in zip(sums, pairwise(accumulate([0, *self.sizes])), strict=True):
            np.matmul(weights[:, first:last], flat[first:last], out=own)
        by_condition = np.moveaxis(sums.reshape(*sums.shape[:2], *values.shape[1:]), 0, -2)
        return by_condition.reshape(len(weights), *values.shape[1:-1], -1)

    def means(self, weights: Array, values: Array) -> Array:
        """Return `total` over the weight at each point, and 0 at a point that nobody reached."""
        totals = self.total(weights, values)
        share = ratio(np.ones(1), self.total(weights, self.present), 0)
        totals *= share.reshape(len(weights), *[1] * (totals.ndim - 2), -1)
        return totals

    @cached_property
    def stacked(self) -> Array:
        return np.stack([self.present, self.observed, self.guessing - self.observed], axis=1)


@dataclass(frozen=True, eq=False)
class Curves:
    """A learner's mean scores, and the measures that are taken on them."""

    predicted: Array
    """By fit, participant, candidate, variant and point. One fit stands for all."""
    measures: tuple[Measure, ...] = (R, RMSE)
    variants: Variants = _NO_VARIANTS

    def scores(self, people: ObservedScores, weights: Array, fit: int = 0) -> Scores:
        """Return each measure, over the points that somebody reached.

        With lapse rate λ a curve is (1 − λ) model + λ guess, so its error is (1 − λ) e + λ g.
        """
        own = people.means(weights, people.stacked)
        reached, y, g = own.swapaxes(0, 1)
        points = reached.sum(axis=1, keepdims=True).round()
        e = people.means(weights, self.predicted[fit]).reshape(len(weights), -1, y.shape[1])
        e -= y[:, None]
        products = ratio(e @ own.swapaxes(1, 2), points[..., None])
        e_mean, ey, eg = np.moveaxis(products, -1, 0)
        ee = ratio(np.einsum("bck,bck->bc", e, e), points)
        y_mean, yy, gg = (ratio(x.sum(axis=1, keepdims=True), points) for x in (y, y * y, g * g))

        y_variance, covariance = yy - y_mean**2, ey - e_mean * y_mean
        model_variance = (ee - e_mean**2) + 2 * covariance + y_variance
        varies = (y_variance > _TINY) & (model_variance > FLATTEST**2 * y_variance)
        varies &= points >= _FEWEST_POINTS_FOR_R
        spread = np.sqrt(np.where(varies, model_variance * y_variance, 0))
        scores = {R: ratio(covariance + y_variance, spread).clip(-1, 1), RMSE: np.sqrt(ee)}
        if LAPSE_RMSE in self.measures:
            mixture = np.array([(1 - LAPSES) ** 2, 2 * LAPSES * (1 - LAPSES), LAPSES**2])
            squared = np.stack(np.broadcast_arrays(ee, eg, gg), axis=-1) @ mixture
            scores[LAPSE_RMSE] = np.sqrt(squared.clip(0))
        shape = len(weights), self.predicted.shape[2], -1
        return {measure: scores[measure].reshape(shape) for measure in self.measures}


@dataclass(frozen=True, eq=False)
class PredictionCounts:
    """One model's predictions for each participant, beside what they did.

    Its link is fitted several times: to everyone, and then to each half of each split in turn.
    """

    people: ObservedScores
    splits: Array
    """A row for each way of halving the participants, with 1 for one half and 0 for the other."""
    log_likelihood: Array
    """By fit, participant, candidate and variant."""
    curves: Sequence[Curves]
    """Where two have a measure, the later one gives it."""
    bases: Variants = _NO_VARIANTS

    @property
    def measures(self) -> list[Measure]:
        return [x for x in MEASURES if x == LIKELIHOOD or self.curves_for(x)]

    def curves_for(self, measure: Measure) -> Curves | None:
        return next((x for x in self.curves[::-1] if measure in x.measures), None)

    def variants(self, measure: Measure) -> Variants:
        if measure == LAPSE_RMSE:
            return Variants("lapse", LAPSES.tolist())
        return curves.variants if (curves := self.curves_for(measure)) else self.bases

    def first(self, candidates: int) -> Self:
        """Return the counts of the first so many candidates, less curves that have no others."""
        longer = (x for x in self.curves if x.predicted.shape[2] > candidates)
        curves = [replace(x, predicted=x.predicted[:, :, :candidates]) for x in longer]
        return replace(self, log_likelihood=self.log_likelihood[:, :, :candidates], curves=curves)

    def scores(self, weights: Array) -> Scores:
        """Return each measure, under the link that was fitted to everyone."""
        return next(self._scores(weights, [0]))

    def held_out(self, weights: Array) -> dict[Measure, Array]:
        """Return each measure by row of weights: a half's score at the other half's settings.

        Halves are scored apart. Pooled into one curve, each half's predictions would be set
        against the answers that chose them.
        """
        return self.held_out_among(weights, [self.log_likelihood.shape[2]])[0]

    def held_out_among(self, weights: Array, firsts: Sequence[int]) -> list[dict[Measure, Array]]:
        """Return `held_out` with a choice among the first so many candidates, for each number."""
        rows = np.arange(len(weights))
        found: dict[int, dict[Measure, list[Array]]] = {
            count: {measure: [] for measure in self.measures} for count in firsts
        }
        for split, half in enumerate(self.splits):
            fits = 2 * split + 1, 2 * split + 2
            (first, first_tested), (second_tested, second) = (
                self._scores(weights * x, fits) for x in (half, 1 - half)
            )
            for training, test in ((first, second_tested), (second, first_tested)):
                eligible = _eligible(training)
                for count, measure in product(found, self.measures):
                    chosen = rows, *best(measure, eligible[measure][:, :count])
                    score = test[measure][chosen] + 0 * eligible[measure][chosen]
                    found[count][measure].append(score)
        return [
            {
                measure: ratio(np.nansum(scores, axis=0), np.isfinite(scores).sum(axis=0))
                for measure, scores in found[count].items()
            }
            for count in firsts
        ]

    def held_out_over(self, splits: Array, candidates: int) -> dict[Measure, float]:
        """Return the mean held-out score over other splits, for measures that need no fitted link.

        The choice is among the first so many candidates.
        """
        found, rows = {}, np.arange(2 * len(splits))
        for curves in (x for x in self.curves if len(x.predicted) == 1):
            parts = np.array_split(np.vstack([splits, 1 - splits]), 2 * len(splits) // _ROWS + 1)
            each = [curves.scores(self.people, weights) for weights in parts]
            scores = {x: np.concatenate([own[x][:, :candidates] for own in each]) for x in each[0]}
            for measure, training in _eligible(scores).items():
                chosen = best(measure, training)
                tested = scores[measure][(rows - len(splits), *chosen)]
                tested += 0 * training[(rows, *chosen)]
                found[measure] = float(ratio(np.nansum(tested), np.isfinite(tested).sum()))
        return found

    def choices(self) -> list[tuple[int, int]]:
        """Return the candidate and the variant that each half of each split finds likeliest."""
        halves = fit_weights(self.people, self.splits)[1:]
        totals = np.einsum("fp,fpcv->fcv", halves, self.log_likelihood[1:])
        return list(zip(*(each.tolist() for each in best(LIKELIHOOD, totals)), strict=True))

    def each_held_out(self) -> Array:
        """Return each participant's log-likelihood, at the choices of halves that lack them."""
        return np.asarray(self.each_by_split().mean(axis=0))

    def each_by_split(self) -> Array:
        """Return `each_held_out`, with a row for each split."""
        candidates, variants = np.transpose(self.choices())
        chosen = self.log_likelihood[1:][np.arange(len(candidates)), :, candidates, variants]
        return tested_only(chosen, self.splits)

    def _scores(self, weights: Array, fits: Sequence[int]) -> Iterator[Scores]:
        people, decisions = self.people, (weights @ self.people.decisions)[:, None, None]
        shared: Scores = {}
        for curves in (x for x in self.curves if len(x.predicted) == 1):
            shared |= curves.scores(people, weights)
        for fit in fits:
            likelihood = ratio(np.tensordot(weights, self.log_likelihood[fit], 1), decisions)
            scores = {LIKELIHOOD: likelihood} | shared
            for curves in (x for x in self.curves if len(x.predicted) > 1):
                scores |= curves.scores(people, weights, fit)
            yield scores


def _eligible(scores: Scores) -> Scores:
    """Return the scores that a half chooses by. r is left only at the variant of the best RMSE.

    r ignores a curve's height and spread, which are most of what a temperature changes. Left to
    choose one, it would follow the half's noise.
    """
    if R not in scores or scores[R].shape[2] == 1:
        return scores
    closest = scores[RMSE].round(9).argmin(axis=2, keepdims=True)
    return scores | {R: np.where(np.arange(scores[R].shape[2]) == closest, scores[R], np.nan)}


def fit_weights(people: ObservedScores, splits: Array) -> Array:
    """Return the participants to whom each of a `PredictionCounts`' links is fitted."""
    return np.vstack([people.everyone, *(side for half in splits for side in (half, 1 - half))])


def tested_only(by_half: Array, splits: Array) -> Array:
    """Take everyone's values under each half's fit, and keep for each split the other half's."""
    return np.where(splits == 0, by_half[::2], by_half[1::2])


def defined_measures(counts: Sequence[PredictionCounts]) -> list[Measure]:
    """Return the measures that some learner has. Flat curves, or under three points, have no r."""
    scores = [own.scores(own.people.everyone) for own in counts]
    return [x for x in counts[0].measures if not all(np.isnan(own[x]).all() for own in scores)]


def merit(measure: Measure, scores: Array) -> Array:
    """Return whole numbers that rank the scores, with undefined last and near ties equal."""
    return np.asarray(np.fmax(np.rint(measure.sign * 1e9 * scores), -np.inf))


def best(measure: Measure, scores: Array) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return each row's best candidate and its variant. The first wins a tie."""
    winners = merit(measure, scores).reshape(len(scores), -1).argmax(axis=1)
    return np.divmod(winners, scores.shape[2])


def ratio(above: Array, below: Array, otherwise: float = np.nan) -> Array:
    result = np.full(np.broadcast_shapes(above.shape, below.shape), otherwise, float)
    return np.asarray(np.divide(above, below, out=result, where=below > _TINY))
