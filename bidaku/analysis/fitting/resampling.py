"""Split halves and bootstrap resamples, always of whole participants within conditions.

The halves also give the noise ceiling, which is what the population's true curves would score
against a sample's. With N for the variance of a sample mean's error at a point, and V for the
variance of the sample's curves over the points,

    highest r = √((V − N) / V),    lowest RMSE = √(mean squared error of the sample's means)

The square of the first is the curves' split-half reliability (Spearman, 1910; Brown, 1910).
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import entr, ndtri, stdtrit

from bidaku.analysis.fitting.prediction_counts import (
    LAPSE_RMSE,
    LIKELIHOOD,
    MEASURES,
    RMSE,
    Array,
    Measure,
    ObservedScores,
    R,
    ratio,
)

SPLITS = 5
"""For held-out scores. Each half is held out in turn, so this is 5 × 2 cross-validation."""
CURVE_SPLITS = 100
"""Which setting a half's curves favour is largely luck. Over 5 splits, r moves by 0.03 or so."""
TAILS = (0.025, 0.975)
_CEILING_SPLITS = 500


class Ceiling(NamedTuple):
    """What the population's true mean curves would score against those of a sample."""

    whole: float = np.nan
    half: float = np.nan


def halves(sizes: Sequence[int], splits: int, rng: np.random.Generator) -> Array:
    """Return a row of 0 and 1 for each split, as even as can be in each condition and overall."""
    starts = np.cumsum([0, *sizes[:-1]])
    ranks = [
        start + rng.permuted(np.tile(np.arange(size), (splits, 1)), axis=1)
        for start, size in zip(starts, sizes, strict=True)
    ]
    return np.asarray(np.hstack(ranks) % 2, float)


def bootstrap(sizes: Sequence[int], resamples: int, rng: np.random.Generator) -> Array:
    """Return a row of weights for each resample, by the bootstrap of Rao and Wu (1988).

    Of a condition's n participants, n − 1 are drawn and scaled up to n. Drawing n would give only
    (n − 1) / n of a mean's variance, which matters in small conditions.
    """
    return np.hstack(
        [rng.multinomial(n - 1, np.full(n, 1 / n), resamples) * n / (n - 1) for n in sizes]
    )


def recentred(measure: Measure, scores: Array, ceiling: Ceiling) -> Array:
    """Return the estimate `scores[0]`, then the resamples' scores less the cost of their noise.

    A resample's curves have the sample's noise and as much again of their own. That adds to RMSE²,
    and divides r by √(2 − ceiling²). Left in, it would make nearly every resample score worse than
    the sample, and shrink the differences between models.
    """
    estimate, resampled = scores[0], scores[1:]
    if np.isnan(resampled).all():
        return scores
    if measure in (RMSE, LAPSE_RMSE):
        moved = np.sqrt((estimate**2 + resampled**2 - np.nanmedian(resampled**2)).clip(0))
    else:
        scale = np.sqrt(2 - ceiling.half**2) if measure == R and ceiling.half >= 0 else 1
        moved = estimate + scale * (resampled - np.nanmedian(resampled))
    return np.append(estimate, moved)


def widened(scores: Array, sizes: Sequence[int]) -> Array:
    """Spread the resamples about the estimate `scores[0]`, as Student's t is wider than the normal.

    Resamples take the sample's variance for the true one, which a few participants hardly tell.
    """
    factor = stdtrit(sum(sizes) - len(sizes), TAILS[1]) / ndtri(TAILS[1])
    return np.asarray(scores[0] + factor * (scores - scores[0]))


def interval(resampled: Array) -> tuple[float, float]:
    if np.isnan(resampled).all():
        return np.nan, np.nan
    low, high = np.nanquantile(resampled, TAILS)
    return float(low), float(high)


def noise_ceilings(people: ObservedScores, rng: np.random.Generator) -> dict[Measure, Ceiling]:
    """Return the best scores on the curves for a model that knows only the condition and the trial.

    Halves of a and b participants differ at a point by d, and d √(ab) / (a + b) is distributed
    like the error of their joint mean. A half's error has twice that variance. The error's mean
    square is the least RMSE², and the highest r² is the share of the curves' variance that is not
    error: their split-half reliability. Points that only one half reached are left out.
    """
    first = halves(people.sizes, _CEILING_SPLITS, rng)
    a, b = (people.total(half, people.present) for half in (first, 1 - first))
    shared = a * b > 0
    if not shared.any():
        return dict.fromkeys(MEASURES, Ceiling())

    def error_of(scores: Array) -> Array:
        a_sum, b_sum = (people.total(half, scores) for half in (first, 1 - first))
        return ratio((ratio(a_sum, a) - ratio(b_sum, b)) * np.sqrt(a * b), a + b)

    error, total = error_of(people.observed), people.total(people.everyone, people.observed)
    noise, variance = (
        np.ma.masked_array(np.nan_to_num(x), ~shared).var(axis=1).mean()
        for x in (error, ratio(total, a + b))
    )
    signal, scale = max(variance - noise, 0), np.array([1.0, 2.0])
    highest = Ceiling(*np.sqrt(ratio(np.array(signal), signal + scale * noise)))
    floor = Ceiling(*np.sqrt(scale * np.mean(error[shared] ** 2)))
    likeliest = _likelihood_ceiling(people, error_of)
    return {R: highest, RMSE: floor, LAPSE_RMSE: floor, LIKELIHOOD: likeliest}


def _likelihood_ceiling(people: ObservedScores, error_of: Callable[[Array], Array]) -> Ceiling:
    """Return the log-likelihood of each answer's true share, which is the same for any sample size.

    A sample's own shares p score Σ p log p, and to second order that is too high by Σ var(p) / 2p.
    """
    if people.answers is None:
        return Ceiling()
    trials, score = people.answers.sum(axis=1), 0.0
    asked = people.total(people.everyone, trials)[0]
    for given in people.answers.swapaxes(0, 1):
        share = ratio(people.total(people.everyone, given)[0], asked, 0)
        error = error_of(ratio(given, trials, 0))
        variance = ratio(np.nansum(error**2, axis=0), np.isfinite(error).sum(axis=0), 0)
        score -= float(np.average(entr(share) + ratio(variance, 2 * share, 0), weights=asked))
    return Ceiling(score, score)
