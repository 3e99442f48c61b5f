"""A paper's table of means, and which of a study's trials each row is about."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bidaku.analysis.fitting.fit_tasks.choice_items import CONTRAST
from bidaku.analysis.fitting.participants import Cohort
from bidaku.analysis.fitting.prediction_counts import Array
from bidaku.analysis.trial_table import TrialTable
from bidaku.errors import UserError
from bidaku.options import suggest
from bidaku.tables import column_name, read_table
from bidaku.tables.values import is_number, read_numbers

_FEWEST_ROWS = 3
_NUMBERS = ("mean", "sd", "se", "n")


def read_means(path: str | Path) -> pd.DataFrame:
    """Return the table by line, with `mean` and `se` as proportions."""
    text = read_table(path, needs=["mean"])
    listed = pd.DataFrame(text.rows, list(text.lines), list(text.columns), object)
    if len(listed) < _FEWEST_ROWS:
        raise UserError(
            f"{path} needs {_FEWEST_ROWS} means or more, since a link can meet any two. Add "
            "conditions or kinds of item."
        )
    for name in _NUMBERS:
        written = listed.get(name, pd.Series("", listed.index)).str.rstrip("% ")
        numbers = read_numbers(written.unique())
        listed[name] = written.map(numbers or {}).astype(float)
        is_odd = ~written.map(is_number) if numbers is None else listed[name] < 0
        if (is_odd := is_odd | (written == "") & (name == "mean")).any():
            raise UserError(
                f"{path}:{is_odd.idxmax()}: `{name}` should be a number from 0 up, not "
                f"“{written[is_odd].iloc[0]:.40}”."
            )
    listed["se"] = listed["se"].fillna(listed["sd"] / np.sqrt(listed["n"].where(listed["n"] > 0)))
    if (listed["mean"] > 1).any():
        if (is_odd := (listed["mean"] > 100) | listed["mean"].between(0, 1, "neither")).any():
            raise UserError(
                f"{path}:{is_odd.idxmax()}: write every `mean` as a proportion, or every one as a "
                "percentage."
            )
        listed[["mean", "se"]] /= 100
    return listed


def item_columns(listed: pd.DataFrame, trials: TrialTable, path: str) -> dict[str, str]:
    """Return the trials' name for each column that tells kinds of item apart."""
    known = {column_name(name): name for name in (CONTRAST, "stimulus", *trials.properties)}
    factors = [*map(column_name, trials.factors)]
    if lacking := [name for name in factors if name not in listed]:
        raise UserError(f"{path} has no column `{lacking[0]}`, a factor of the study. Add it.")
    names = [x for x in listed.columns if x not in (*_NUMBERS, *factors, "phase")]
    if odd := [name for name in names if name not in known]:
        hint = suggest(odd[0], known)
        raise UserError(f"{path}: the study has no column `{odd[0]}`. Rename or remove it. {hint}")
    return {name: known[name] for name in names}


def matched_rows(
    listed: pd.DataFrame, cohort: Cohort, by: Mapping[str, str], path: str
) -> tuple[Array, pd.DataFrame]:
    """Return which decisions count towards each row, and the rows as points on the curves."""
    points, factors = cohort.observed, list(next(iter(cohort.levels.values())))
    counted, firsts = [], []
    for line, row in listed.iterrows():
        condition = " / ".join(row[column_name(name)] for name in factors) or "all"
        wanted = {"phase": row.get("phase"), "condition": condition}
        wanted["kind"] = ", ".join(f"{y}: {row[x] or '(none)'}" for x, y in by.items())
        is_meant = pd.Series(True, points.index)
        for name, value in ((x, y) for x, y in wanted.items() if y):
            offered = points[name][is_meant].astype(str)
            if not (is_meant := is_meant & (points[name].astype(str) == value)).any():
                hint = suggest(value, offered.unique())
                raise UserError(f"{path}:{line}: the test has no {name} “{value:.60}”. {hint}")
        if (first := is_meant.idxmax()) in firsts:
            raise UserError(f"{path}:{line}: an earlier row is about the same trials. Merge them.")
        firsts.append(first)
        counted.append(1.0 * np.isin(cohort.points, cohort.columns[is_meant]))
    mean, margin = listed["mean"].to_numpy(), 1.96 * listed["se"].to_numpy()
    columns: dict[str, Any] = {cohort.task.score_name: mean, "n": listed["n"].to_numpy()}
    observed = points.loc[firsts].assign(**columns, low=mean - margin, high=mean + margin)
    for name in cohort.task.point:
        observed[name] = observed[name].cat.remove_unused_categories()
    return np.transpose(counted), observed.reset_index(drop=True)
