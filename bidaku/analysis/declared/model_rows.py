"""The rows that a declared model is fitted to."""

from contextlib import nullcontext, suppress

import numpy as np
import pandas as pd

from bidaku.analysis.declared.outcomes import RECORDED_NUMBERS, family_for
from bidaku.analysis.declared.smaller_rows import MADE_COLUMNS, target_rows, token_rows
from bidaku.analysis.mixed import study_rows
from bidaku.analysis.mixed.evaluation import Evaluator
from bidaku.analysis.mixed.formula import Formula, Variable, parse_formula
from bidaku.analysis.mixed.functions import kind_of
from bidaku.analysis.mixed.variables import DataColumn, Factor
from bidaku.analysis.trial_table import TrialTable, categories
from bidaku.errors import UserError
from bidaku.options import Path, SettingError, suggest
from bidaku.study.settings.analyses import Analysis, Filter
from bidaku.tables import cell_text
from bidaku.tasks.responses import SIMULATED_TEXT

_MOST_STEPS = 8
"""An item property with more values than this, and with decimals, is a measure."""
_NUMBERS = {"trial", "phase_trial", "rt_ms", "replays", "focus_lost", "correct"}


def model_rows(table: TrialTable, analysis: Analysis) -> pd.DataFrame:
    """Return a row for each trial, token or target that `analysis` is about, before any trimming.

    They have their trials' index. A binomial outcome column is 1, 0 or NaN, numbers are floats, and
    any other column that it names is categorical, with NaN for a blank. A `SettingError` has a path
    within the analysis.
    """
    rows = rows_as_answered(table, analysis)
    rows = rows[_matches(rows, analysis.where, ("where",))]
    formula = parse_formula(analysis.formula)
    for name in formula.response:
        require_column(rows, name, ("formula",))
    if (timed_out := ~rows["phase"].isin(analysis.phases)).any():
        answers = study_rows.answer_columns(formula, rows)
        rows = rows.assign(**{name: rows[name].mask(timed_out) for name in answers})
    outcome, *failures = formula.outcome
    if failures or not outcome.is_column:
        return rows
    column, family = rows[outcome.column], family_for(table, analysis, rows).name
    if family == "binomial":
        return rows.assign(**{outcome.column: _ones_and_zeros(column)})
    if family == "ordinal" and outcome.column in analysis.columns:
        return rows
    return rows.assign(**{outcome.column: _as_numbers(table, column, "formula")})


def rows_as_answered(table: TrialTable, analysis: Analysis) -> pd.DataFrame:
    """Return the rows with their new `columns`, before `where`, and with the outcome as it came."""
    frame = phase_rows(table, analysis)
    if analysis.rows != "trials":
        frame = (token_rows if analysis.rows == "tokens" else target_rows)(table, frame)
    numbers = _numeric_columns(table, analysis)
    named = named_columns(analysis)
    labels = {*named, *table.factors, "participant", "phase"} - numbers
    rows = frame.drop(columns=list(numbers), errors="ignore").assign(
        **{name: _as_categories(frame[name]) for name in labels.intersection(frame)}
    )
    # Phases come in the order in which the analysis lists them, so the first is the baseline.
    rows["phase"] = rows["phase"].cat.set_categories(list(dict.fromkeys(phases_read(analysis))))
    for name in numbers.intersection(frame):
        # A badly written column matters only to a model that uses it.
        with nullcontext() if name in named else suppress(SettingError):
            is_trimmed = any(each.column == name for each in analysis.trim)
            rows[name] = _as_numbers(table, frame[name], "trim" if is_trimmed else "numeric")
    for name in analysis.numeric:
        require_column(rows, name, ("numeric",))
    for name, levels in analysis.columns.items():
        if not _has_already(rows, name, levels):
            rows[name] = _derived(rows, name, levels)
    return rows


def phase_rows(table: TrialTable, analysis: Analysis) -> pd.DataFrame:
    frame = table.frame
    is_read = frame["phase"].isin(phases_read(analysis)) & (frame["attempt"] == 1)
    return study_rows.with_own_numbers(frame[is_read])


def phases_read(analysis: Analysis) -> list[str]:
    if analysis.rows != "trials":
        return analysis.phases
    return study_rows.phases_read(parse_formula(analysis.formula), analysis.phases)


def factor_predictors(rows: pd.DataFrame, formula: Formula) -> list[Variable]:
    """Return the predictors that have levels, in rows from `model_rows`."""

    def has_labels(name: str) -> bool:
        return not pd.api.types.is_numeric_dtype(rows[name])

    return [each for each in formula.predictors if kind_of(each.expression, has_labels) != "number"]


def factor_of(rows: pd.DataFrame, variable: Variable) -> Factor:
    """Return one of the `factor_predictors`, with the levels that these rows have."""
    columns = {name: DataColumn.read(rows[name]) for name in variable.columns}
    return Evaluator(columns).labels(variable.expression).without_unused()


def groups(rows: pd.DataFrame, analysis: Analysis) -> dict[str, pd.DataFrame]:
    """Return the rows of each model by their level of `each`, or all under an empty name."""
    if analysis.each is None:
        return {"": rows}
    require_column(rows, analysis.each, ("each",))
    parts = rows.groupby(analysis.each, observed=True)
    return {
        f"{level:.15g}" if isinstance(level, float) else str(level): part for level, part in parts
    }


def _numeric_columns(table: TrialTable, analysis: Analysis) -> set[str]:
    """Return the columns that are numbers, if the rows have them."""
    scores = (table.heading_of(name) for x in table.tasks.values() for name in x.score_columns)
    measured = RECORDED_NUMBERS.difference(table.properties) if "recording" in table.frame else ()
    delays = {"delay_hours"} if {"delay_hours", "sitting"} <= set(table.properties) else ()
    numbers = _NUMBERS.union(scores, measured, delays) - set(table.factors)
    numbers |= set(MADE_COLUMNS[analysis.rows]) - {"word"}
    if "length" in table.properties:
        lengths = table.frame["length"].cat.categories
        numbers |= {"length"} if all(each.isdigit() for each in lengths if each) else set()
    numbers |= {x for x in named_columns(analysis) if _is_continuous(table, x, analysis)}
    return numbers.union(analysis.numeric, (each.column for each in analysis.trim))


def _is_continuous(table: TrialTable, name: str, analysis: Analysis) -> bool:
    """Whether an item property is a measure with many values, of whose levels nothing is said."""
    compared = filter(None, [*analysis.comparisons, *analysis.simple_effects, analysis.signal])
    labels = {*analysis.coding, *analysis.reference, analysis.each, *(x.factor for x in compared)}
    if name not in table.properties or name in labels:
        return False
    column = DataColumn.read(pd.Series(table.frame[name].cat.categories, dtype=object))
    with suppress(UserError):
        return len(column.values) > _MOST_STEPS and bool((column.numbers() % 1 > 0).any())
    return False


def numeric_hint(rows: pd.DataFrame, formula: Formula) -> str:
    """Return the remedy for a model that fails, if a predictor's many levels are all numbers."""
    for name in (x.column for x in formula.predictors if x.is_column and x.column in rows):
        column = DataColumn.read(rows[name])
        if column.is_categorical and len(column.values) > 2 and column.is_numeric:
            return (
                f" `{name}` is taken for {len(column.values)} categories. For a slope, list it "
                "under `numeric` (in the builder, “Read as numbers”)."
            )
    return ""


def _has_already(rows: pd.DataFrame, name: str, levels: dict[str, Filter]) -> bool:
    """Return whether the table has a derived column ready made, and lacks what it is made from."""
    return name in rows and any(source not in rows for each in levels.values() for source in each)


def require_column(rows: pd.DataFrame, name: str, path: Path) -> None:
    if name not in rows:
        is_renamed = name == "form" and "stimulus" in rows
        remedy = "An item's form is in `stimulus`." if is_renamed else suggest(name, rows.columns)
        raise SettingError(path, f"there is no column `{name}`. {remedy}")


def named_columns(analysis: Analysis) -> set[str]:
    """Return every column that the formula or a setting names."""
    return analysis.columns_in_settings.union(parse_formula(analysis.formula).columns)


def _as_categories(column: pd.Series) -> pd.Series:
    if not isinstance(column.dtype, pd.CategoricalDtype):
        # Values of mixed types can be equal but spelt differently, as 1 and 1.0 are.
        spelt = column.map(cell_text) if column.dtype == object else column
        codes, values = pd.factorize(spelt, use_na_sentinel=False)
        column = pd.Series(categories(list(map(cell_text, values.tolist())))[codes], column.index)
    return column.cat.remove_categories("") if "" in column.cat.categories else column


def _as_numbers(table: TrialTable, column: pd.Series, setting: str = "numeric") -> pd.Series:
    if pd.api.types.is_numeric_dtype(column):
        return column.astype(float)
    try:
        numbers = DataColumn.read(table.located(column.astype(object))).numbers()
    except UserError as error:
        raise SettingError((setting,), str(error)) from None
    return pd.Series(numbers, column.index)


def _matches(rows: pd.DataFrame, wanted: Filter, path: Path) -> np.ndarray:
    keep = np.ones(len(rows), bool)
    for name, values in wanted.items():
        require_column(rows, name, (*path, name))
        is_number = pd.api.types.is_numeric_dtype(rows[name])
        listed = pd.to_numeric(pd.Series(values), errors="coerce").dropna() if is_number else values
        keep &= rows[name].isin(listed).to_numpy()
    return keep


def _derived(rows: pd.DataFrame, name: str, levels: dict[str, Filter]) -> "pd.Categorical[str]":
    if name in rows:
        raise SettingError(("columns", name), "there is already a column of this name. Rename it.")
    codes = np.full(len(rows), -1)
    for code, (level, wanted) in enumerate(levels.items()):
        codes[(codes < 0) & _matches(rows, wanted, ("columns", name, level))] = code
    return pd.Categorical.from_codes(codes, pd.Index(list(levels)))


def _ones_and_zeros(column: pd.Series) -> pd.Series:
    read = DataColumn.read(column.astype(object))
    if (stray := read.stray_answer()) is not None:
        test = f"> {stray:.10}" if stray.lstrip("-").replace(".", "", 1).isdigit() else '== "a"'
        held = "typed text" if stray == SIMULATED_TEXT else f"“{stray:.60}”"
        raise SettingError(
            ("formula",),
            f"the outcome `{column.name}` holds {held}, but a logistic model needs yes and no, or "
            f"1 and 0. Use `correct` or a score, a comparison such as I({column.name} {test}), or "
            "for numbers another `family`.",
        )
    return pd.Series(read.outcomes(None)[0], column.index)
