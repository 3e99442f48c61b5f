"""Which of a study's trials a model takes: the same in a report, a command and a notebook."""

from collections.abc import Sequence

import pandas as pd

from bidaku.analysis.mixed.formula import Formula
from bidaku.analysis.mixed.functions import OVER_ALL_ROWS, functions_in
from bidaku.analysis.mixed.variables import DataColumn, alphabetical
from bidaku.analysis.trial_structure import TIMED_OUT
from bidaku.analysis.trial_table import TRIAL_IN_FILE, Sample, TrialTable
from bidaku.errors import UserError
from bidaku.language.english import listed

_FILL_GAPS = {"%in%", "is.na"}


def phases_read(formula: Formula, phases: Sequence[str]) -> list[str]:
    """Return the phases, and those of their timed-out trials if `scale` counts them, as in R."""
    used = {name for each in formula.variables for name in functions_in(each.expression)}
    # With these in the outcome, a missing answer could pass for one that was given.
    recoded = any(functions_in(each.expression) & _FILL_GAPS for each in formula.outcome)
    if recoded or used.isdisjoint(OVER_ALL_ROWS):
        return list(phases)
    return [*phases, *(name + TIMED_OUT for name in phases)]


def answer_columns(formula: Formula, rows: pd.DataFrame) -> list[str]:
    """Return the columns in which a trial that timed out counts as having no value."""
    return [name for name in dict.fromkeys([*formula.response, "rt_ms"]) if name in rows]


def with_own_numbers(frame: pd.DataFrame) -> pd.DataFrame:
    """Return the trials, numbered as they were in the file that they came from."""
    return frame.assign(trial=frame[TRIAL_IN_FILE]) if TRIAL_IN_FILE in frame else frame


def as_variables(table: TrialTable, columns: pd.DataFrame, formula: Formula) -> pd.DataFrame:
    """Return some of the table's columns, of which properties such as `length` can be numbers."""
    columns = with_own_numbers(columns)
    columns = columns.astype(dict.fromkeys(set(table.properties).intersection(columns), object))
    for name in set(formula.columns).difference(formula.response).intersection(columns):
        values = columns[name]
        # Among a study's words, `NA` is one more.
        if values.dtype != "category" and (values == "NA").any() and _holds_words(values):
            columns[name] = pd.Categorical(values, sorted(set(values.dropna()), key=alphabetical))
    return columns


def _holds_words(column: pd.Series) -> bool:
    read = DataColumn.read(column)
    return not (read.is_numeric or read.has_amounts)


def tests_with(table: TrialTable, columns: pd.DataFrame, formula: Formula) -> list[str]:
    """Return the tests in which some trial has a value in each of the formula's columns."""
    return _among(table, columns.index[_is_complete(columns, formula)]).scored().phases


def only_test(table: TrialTable, columns: pd.DataFrame, formula: Formula, how: str) -> list[str]:
    """Return `tests_with`, unless that would pool several unasked. `how` says how to name one."""
    phases = tests_with(table, columns, formula)
    if phases[1:] and "phase" not in formula.columns:
        raise UserError(
            f"The phases {listed(f'“{x}”' for x in phases)} all have the formula's columns. Say "
            f"which to fit, or which to pool, as with {how.format(phases[0])}."
        )
    return phases


def trials_of(
    table: TrialTable,
    columns: pd.DataFrame,
    formula: Formula,
    phases: Sequence[str],
    *,
    names_attempts: bool = False,
) -> tuple[pd.DataFrame, Sample, str]:
    """Return the rows of `columns` to model, whose they are, and a sentence that says so.

    `columns` has some of the table's rows, with their index. Later attempts are left out, unless
    the formula or the caller names them.
    """
    own, every_attempt = table.frame.loc[columns.index], "attempt" in formula.columns
    is_read = own["phase"].isin(phases_read(formula, phases))
    rows = columns[is_read & ((own["attempt"] == 1) | every_attempt | names_attempts)]
    is_late = ~own["phase"][rows.index].isin(phases)
    rows = rows.assign(**{name: rows[name].mask(is_late) for name in answer_columns(formula, rows)})
    if (used := _among(table, rows.index[_is_complete(rows, formula)])).frame.empty:
        where = listed(f"“{x}”" for x in phases) or "any test"
        raise UserError(f"No trial of {where} has {listed(f'`{x}`' for x in formula.columns)}.")
    note = f"The trials are those of {used.sample}, in: {', '.join(used.phases)}."
    return table.located(rows), used.sample, note


def _is_complete(columns: pd.DataFrame, formula: Formula) -> pd.Series:
    """A column that a function may fill in, or that the table lacks, is left for the fit."""
    needed = [each.column for each in formula.variables if each.is_column]
    if not any(functions_in(each.expression) & _FILL_GAPS for each in formula.outcome):
        needed += formula.response
    values = columns.filter(sorted(set(needed))).astype(object)
    return (values.notna() & (values != "")).all(axis="columns")


def _among(table: TrialTable, rows: pd.Index) -> TrialTable:
    return table.where(pd.Series(table.frame.index.isin(rows), table.frame.index))
