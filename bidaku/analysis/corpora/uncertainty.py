"""How far a learner's scores depend on its seed."""

from collections.abc import Sequence
from math import comb
from statistics import fmean, stdev
from typing import NamedTuple

_MOST_ARRANGEMENTS = 20_000


class MeanInterval(NamedTuple):
    mean: float | None
    low: float | None = None
    high: float | None = None
    """With `low`, Student's 95% interval of the mean, but never below 0. One run has none."""


def mean_interval(values: Sequence[float]) -> MeanInterval:
    from scipy.special import stdtrit

    if len(values) < 2:
        return MeanInterval(values[0] if values else None)
    mean, count = fmean(values), len(values)
    half = float(stdtrit(count - 1, 0.975)) * stdev(values) / count**0.5
    return MeanInterval(mean, max(mean - half, 0), mean + half)


def rank_sum(first: Sequence[float], second: Sequence[float]) -> float:
    """Return the two-sided p of Wilcoxon's rank-sum test; with ties, exact up to 8 runs a side."""
    from scipy.stats import PermutationMethod, mannwhitneyu

    count, distinct = len(first) + len(second), len({*first, *second})
    if distinct == 1:
        return 1.0
    is_small = comb(count, len(first)) <= _MOST_ARRANGEMENTS
    with_ties = PermutationMethod(_MOST_ARRANGEMENTS) if is_small else "asymptotic"
    method = "exact" if distinct == count else with_ties
    return float(mannwhitneyu(first, second, method=method).pvalue)
