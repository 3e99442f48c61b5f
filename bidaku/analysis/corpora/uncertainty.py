"""How far a learner's scores depend on its seed."""

from collections.abc import Sequence
from math import comb
from statistics import fmean, stdev
from typing import NamedTuple

_MOST_ARRANGEMENTS = 20_000


class Estimate(NamedTuple):
    mean: float | None
    low: float | None = None
    high: float | None = None
    """With `low`, Student's 95% interval of the mean. One run has none."""


def estimate(values: Sequence[float]) -> Estimate:
    from scipy.special import stdtrit

    if len(values) < 2:
        return Estimate(values[0] if values else None)
    mean, count = fmean(values), len(values)
    half = float(stdtrit(count - 1, 0.975)) * stdev(values) / count**0.5
    return Estimate(mean, mean - half, mean + half)


def rank_sum(first: Sequence[float], second: Sequence[float]) -> float:
    """The two-sided p of Wilcoxon's rank-sum test. With ties it is exact up to 8 runs a side."""
    from scipy.stats import PermutationMethod, mannwhitneyu

    count, distinct = len(first) + len(second), len({*first, *second})
    if distinct == 1:
        return 1.0
    is_small = comb(count, len(first)) <= _MOST_ARRANGEMENTS
    with_ties = PermutationMethod(_MOST_ARRANGEMENTS) if is_small else "asymptotic"
    method = "exact" if distinct == count else with_ties
    return float(mannwhitneyu(first, second, method=method).pvalue)
