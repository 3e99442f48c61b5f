"""Leaving out rows whose measure is extreme."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from bidaku.analysis.declared.model_rows import require_column
from bidaku.language.english import listed
from bidaku.study.settings.analyses import Analysis, Trim

_SDS_PER_MAD = round(1 / ndtri(0.75), 4)


class Trimmed(NamedTuple):
    reason: str
    """Such as `rt_ms under 200`."""
    rows: int
    of: int
    """How many rows had the measure, before any trimming."""


def trimmed(rows: pd.DataFrame, analysis: Analysis) -> tuple[pd.DataFrame, list[Trimmed]]:
    """Return the rows that the analysis keeps, and how many each limit left out."""
    kept, counts = rows, []
    for index, rule in enumerate(analysis.trim):
        require_column(rows, rule.column, ("trim", index, "column"))
        for name in rule.within:
            require_column(rows, name, ("trim", index, "within"))
        for limit, reason in limits(rule):
            is_beyond = _is_beyond(kept, rule, limit).to_numpy()
            counts.append(Trimmed(reason, int(is_beyond.sum()), int(rows[rule.column].count())))
            kept = kept[~is_beyond]
    return kept, counts


def limits(rule: Trim) -> Iterator[tuple[str, str]]:
    """Yield the name of each limit that the rule sets, and whom it leaves out in words."""
    within = f" for each {listed(rule.within)}" if rule.within else ""
    words = {
        "below": "under {:g}",
        "above": "over {:g}",
        "sds": "more than {:g} SDs from its mean{}",
        "mads": "more than {:g} scaled MADs from its median{}",
    }
    for name, said in words.items():
        if (limit := getattr(rule, name)) is not None:
            yield name, f"{rule.column} {said.format(limit, within)}"


def _is_beyond(rows: pd.DataFrame, rule: Trim, limit: str) -> pd.Series:
    values, size = rows[rule.column].astype(float), getattr(rule, limit)
    if limit in ("below", "above"):
        return values.lt(size) if limit == "below" else values.gt(size)
    cells = [pd.factorize(rows[name])[0] for name in rule.within] or [np.zeros(len(rows), int)]

    def by_cell(numbers: pd.Series, summary: Literal["mean", "std", "median"]) -> pd.Series:
        return numbers.groupby(cells).transform(summary)

    if limit == "sds":
        distances, spread = (values - by_cell(values, "mean")).abs(), by_cell(values, "std")
    else:
        distances = (values - by_cell(values, "median")).abs()
        spread = _SDS_PER_MAD * by_cell(distances, "median")
    # Where most values are equal, there is no spread to judge the others by.
    return distances.gt(size * spread) & spread.gt(0)
