"""An analysis that is stated when the data is already in, by a formula and a few settings."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from bidaku.analysis.declared.dry_run import require_known
from bidaku.analysis.declared.model_rows import factor_predictors
from bidaku.analysis.declared.smaller_rows import MADE_COLUMNS
from bidaku.analysis.mixed.formula import parse_formula
from bidaku.analysis.mixed.variables import DataColumn
from bidaku.analysis.trial_table import TrialTable
from bidaku.language.english import comma_separated
from bidaku.options import SettingError, suggest, within
from bidaku.study.settings.analyses import Analysis


def stated_analysis(table: TrialTable, formula: str, settings: Mapping[str, str]) -> Analysis:
    """Return the analysis that a formula and its settings describe.

    `settings` are a declaration's, flat: `{"reference.type": "a", "tests": "drop,sequential"}`.
    As in R, a predictor that holds only numbers is numeric, unless it is a factor of the design or
    a setting speaks of its levels.
    """
    given: dict[str, Any] = {"name": "model", "formula": formula}
    for key, value in settings.items():
        name, _, part = key.partition(".")
        parsed = comma_separated(value) if "," in value else value
        if part and not isinstance(given.setdefault(name, {}), dict):
            raise SettingError((name,), "this is set twice. Remove one.")
        (given[name] if part else given)[part or name] = parsed
    if "phase" not in given:
        given["phase"] = _only_phase(table)
    is_for_all = isinstance(given.get("coding"), str)
    coding = given.pop("coding") if is_for_all else None
    analysis = Analysis.read(given)
    with within(("formula",)):
        model = parse_formula(formula)
    alone = {variable.column for variable in model.predictors if variable.is_column}
    in_calls = {name for each in model.variables if not each.is_column for name in each.columns}
    in_calls -= {each.column for each in model.groups}
    compared = filter(None, [*analysis.comparisons, *analysis.simple_effects, analysis.signal])
    labels = {*table.factors, *analysis.reference, *analysis.coding, *MADE_COLUMNS[analysis.rows]}
    labels.update(each.factor for each in compared)
    frame = table.frame[table.frame["phase"].isin(analysis.phases)]
    numbers = [
        name
        for name in sorted((alone | in_calls) - labels)
        if name in frame and _is_numeric(table.located(frame[name]), name in alone)
    ]
    analysis = analysis.model_copy(update={"numeric": (*analysis.numeric, *numbers)})
    rows = require_known(table, analysis)
    if is_for_all:
        coded = {variable.column: coding for variable in factor_predictors(rows, model)}
        return Analysis.read(analysis.model_dump() | {"coding": coded})
    return analysis


def _only_phase(table: TrialTable) -> str:
    phases = table.scored().phases
    if len(phases) != 1:
        raise SettingError(("phase",), f"say which, with --set phase=NAME. {suggest('', phases)}")
    return phases[0]


def _is_numeric(column: pd.Series, is_predictor: bool) -> bool:
    """Return whether it holds numbers. Refuse a predictor of numbers with a slip in it."""
    read = DataColumn.read(column.astype(object))
    if is_predictor and read.has_amounts:
        read.numbers()
    return bool(read.values) and read.is_numeric
