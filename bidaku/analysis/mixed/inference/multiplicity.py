"""Corrections for making several comparisons, as in R's `p.adjust` and emmeans."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, TypeVar, get_args

import numpy as np
from scipy.special import stdtrit

from bidaku.analysis.mixed.inference.significance import Effect, TermTest, TTest
from bidaku.analysis.mixed.variables import Floats
from bidaku.errors import UserError
from bidaku.options import look_up

Adjustment = Literal["none", "holm", "bonferroni", "tukey", "fdr"]
Test = TypeVar("Test", bound=Effect | TermTest)


def adjusted(tests: Sequence[Test], method: Adjustment, means: int = 0) -> list[Test]:
    """Return one family of tests, with both their ps and their intervals corrected.

    Holm's and Benjamini & Hochberg's (`fdr`) methods have no intervals, so they get Bonferroni's.
    Tukey's is for the differences between every pair of so many `means`.
    """
    look_up("correction", method, dict.fromkeys(get_args(Adjustment)))
    if method == "tukey" and not means:
        raise UserError(
            "Tukey's correction is for every pair of a factor's levels, as in simple effects. "
            "For other tests, choose holm, bonferroni or fdr."
        )
    if method == "none" or len(tests) < 2:
        return list(tests)
    ps = np.array([[each.p, each.small_sample_p] for each in tests])
    dfs = np.array([each.small_sample_df for each in tests])
    margins = stdtrit(dfs, 1 - 0.025 / len(tests))
    if method == "tukey":
        from scipy.optimize import newton
        from scipy.stats import studentized_range

        plain = np.where([isinstance(each, TTest) for each in tests], dfs, np.inf)
        both = np.column_stack([plain, dfs])
        ranges = np.sqrt(2) * np.abs(stdtrit(both, ps.clip(1e-100) / 2))
        # The integral loses the far tail, where Bonferroni's bound is nearly exact.
        ps = studentized_range.sf(ranges, means, both).clip(ps, ps * len(tests))
        # From Bonferroni's bound this takes a third of the integrals that `ppf` does.
        margins = newton(
            lambda t: np.log(studentized_range.sf(np.sqrt(2) * t, means, dfs) / 0.05),
            margins,
            tol=1e-5,
        )
    else:
        ps = np.column_stack([_adjusted_ps(each, method) for each in ps.T])
    widenings = (margins / stdtrit(dfs, 0.975)).tolist()
    return list(map(_changed, tests, ps.clip(0, 1).tolist(), widenings))


def _adjusted_ps(ps: Floats, method: Adjustment) -> Floats:
    order, count = np.argsort(ps), len(ps)
    if method == "holm":
        rising = np.maximum.accumulate(ps[order] * np.arange(count, 0, -1))
    elif method == "fdr":
        rising = np.minimum.accumulate((ps[order] * count / np.arange(1, count + 1))[::-1])[::-1]
    else:
        rising = ps[order] * count
    return np.asarray(rising[np.argsort(order)])


def _changed(test: Test, ps: Sequence[float], widening: float) -> Test:
    changes: dict[str, Any] = {"p": ps[0], "small_sample_p": ps[1]}
    if isinstance(test, Effect):
        margin = widening * (test.high - test.estimate)
        changes |= {"low": test.estimate - margin, "high": test.estimate + margin}
    return replace(test, **changes)
