"""What a random learner's probabilities are, given their means over a few runs.

A mean of few runs is more extreme than the truth: a gap that four runs all passed over is still cut
now and then. A link that took it at its word would put those cuts down to lapses. So each mean is
replaced by what endless runs would give where that mean is found, which is regression calibration
(Carroll, Ruppert, Stefanski and Crainiceanu, 2006). No participant's answer is used.

This module does it for gaps and judgments, and `shrinkage` for choices.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln, xlogy

from bidaku.analysis.fitting.link.decisions import Array

_MOST_BINS, _FEWEST_IN_A_BIN = 32, 200
_CHANCES = (1 - np.cos(np.linspace(0, np.pi, 41))) / 2
"""Those that a cut may have. They are closest near 0 and 1, where a link is most sensitive."""
_SMOOTHNESS = 1e-3
"""Of mixtures that fit the counts alike, this picks the most even."""


class Calibrated(NamedTuple):
    means: Array
    """From all the runs, and then from each of two halves; by decision and option."""
    unknown: Array
    """Each decision's part of the true variance that all the runs miss, and that a half does."""


class Blocks(NamedTuple):
    """A learner's probabilities in one condition, from a few independent blocks of runs."""

    means: NDArray[Any]
    """By block, decision and option."""
    runs: NDArray[np.int64]
    """How many each block is the mean of."""

    def mean(self, blocks: slice = slice(None)) -> Array:
        runs = self.runs[blocks]
        return np.asarray(np.einsum("b,b...->...", runs / runs.sum(), self.means[blocks]))

    @property
    def parts(self) -> list[slice]:
        """All the blocks, and each half. Of an odd number, the middle one is in neither."""
        half = max(len(self.runs) // 2, 1)
        return [slice(None), slice(half), slice(-half, None)]

    @property
    def noise(self) -> Array:
        """The variance of one run."""
        squares = np.einsum("b,b...->...", self.runs, np.square(self.means - self.mean()))
        return np.asarray(squares / max(len(self.runs) - 1, 1))


def calibrated(blocks: Blocks) -> Calibrated:
    """Take the probabilities of a click or of a yes."""
    means, noises = np.array([*map(blocks.mean, blocks.parts)])[..., 0], blocks.noise[:, 0]
    own, runs, total = blocks.means[..., 0], blocks.runs, blocks.runs.sum()
    if not np.ptp(own, axis=0).any():
        return Calibrated(np.tile(blocks.means[0], (3, 1, 1)), np.zeros((2, len(noises))))
    centre, sums = means[0].mean(), runs[:, None].astype(own.dtype) * own
    signals = np.square(means[0] - centre) - noises / total
    if abs(sums - sums.round()).max() < 1e-5:
        means = _by_mixture(means, [runs[part].sum() for part in blocks.parts])
    else:
        means = _by_other_runs(means, own, runs, noises.mean(), max(signals.mean(), 0))
    known = np.square(means - centre)
    unknown = signals - np.array([known[0], known[1:].mean(axis=0)])
    return Calibrated(means.clip(own.min(), own.max())[..., None], unknown)


def _by_mixture(means: Array, runs: Sequence[int]) -> Array:
    """For runs that say only yes or no, return the mean chance behind each count of yeses.

    The counts are a mixture of binomials, whose weights are estimated from how often each is found
    (Robbins, 1956).
    """
    from scipy.optimize import nnls

    counts = (means * np.array(runs)[:, None]).round().astype(np.int64)
    found = np.bincount(counts[0], minlength=runs[0] + 1) / counts.shape[1]
    precision = 1 / np.sqrt(found + 1 / counts.shape[1])
    weights, _ = nnls(
        np.vstack([_binomial(runs[0]) * precision[:, None], _SMOOTHNESS * np.eye(len(_CHANCES))]),
        np.append(found * precision, 0 * _CHANCES),
        maxiter=100 * len(_CHANCES),
    )
    joint = (_binomial(each) * (weights + 1e-12) for each in runs)
    return np.array([(x @ _CHANCES / x.sum(axis=1))[k] for x, k in zip(joint, counts, strict=True)])


@cache
def _binomial(runs: int) -> Array:
    """Return the probability of each count, at each of `_CHANCES`."""
    yeses = np.arange(runs + 1)[:, None]
    ways = gammaln(runs + 1) - gammaln(yeses + 1) - gammaln(runs - yeses + 1)
    return np.asarray(np.exp(ways + xlogy(yeses, _CHANCES) + xlogy(runs - yeses, 1 - _CHANCES)))


def _by_other_runs(
    means: Array, blocks: NDArray[Any], runs: NDArray[np.int64], noise: float, signal: float
) -> Array:
    """For graded runs, set each block against the mean of the others.

    That is a little noisier than the mean of all, so the shift is scaled down by their
    reliabilities.
    """
    mean, total, half = means[0], runs.sum(), len(runs) // 2

    def unreliability(count: Any) -> float:
        return float(np.mean(noise / (noise + signal * count)))

    def rest(part: Any, count: NDArray[np.int64]) -> Array:
        return np.asarray((mean * total - part * count[:, None]) / (total - count[:, None]))

    scale = unreliability(total) / unreliability(total - runs)
    whole = mean + scale * _shift(rest(blocks, runs), blocks)(mean)
    others = rest(means[1:], np.array([runs[:half].sum(), runs[-half:].sum()]))
    return np.vstack([whole, means[1:] + _shift(means[1:], others)(means[1:])])


def _shift(seen: Array, others: Array) -> Callable[[Array], Array]:
    """Return how far `others` are from `seen` on average, by a rising curve through bins' means."""
    from scipy.optimize import isotonic_regression

    seen, others = seen.ravel(), others.ravel()
    count = np.clip(len(seen) // _FEWEST_IN_A_BIN, 2, _MOST_BINS)
    ranked = np.sort(seen := seen.astype(np.float32))
    edges = np.unique(ranked[np.arange(1, count) * len(seen) // count])
    # A value that is very common gets a bin to itself.
    is_common = ranked.searchsorted(edges, "right") - ranked.searchsorted(edges) > len(seen) / count
    bins = np.union1d(edges, np.nextafter(edges[is_common], 2)).searchsorted(seen, "right")
    members = np.bincount(bins)
    at, found = (np.bincount(bins, x)[members > 0] / members[members > 0] for x in (seen, others))
    rising = isotonic_regression(found, weights=members[members > 0]).x
    return lambda means: np.interp(means, at, rising - at)
