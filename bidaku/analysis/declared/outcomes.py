"""What kind of outcome an analysis has: its family, and its chance level."""

from collections.abc import Collection, Iterable

import pandas as pd

from bidaku.analysis.mixed.evaluation import Evaluator
from bidaku.analysis.mixed.expressions import Call, Expression, Name
from bidaku.analysis.mixed.families import Family, family_of
from bidaku.analysis.mixed.formula import Variable, parse_formula
from bidaku.analysis.mixed.functions import arguments_of, kind_of, listed, unwrapped
from bidaku.analysis.mixed.variables import DataColumn
from bidaku.analysis.rates import chances
from bidaku.analysis.task_traits import TaskTraits
from bidaku.analysis.trial_table import TrialTable
from bidaku.options import SettingError, within
from bidaku.study.settings.analyses import Analysis
from bidaku.tasks.base import Phase
from bidaku.tasks.presentation.recorded import RECORDING_COLUMNS

RECORDED_NUMBERS = {name for name in RECORDING_COLUMNS if name.endswith(("_ms", "_db"))}


def declared_family(analysis: Analysis, tasks: Iterable[Phase | TaskTraits]) -> Family:
    """Return the family that follows from the outcome and from the analysed phases' tasks."""
    return _family(_usual_family(analysis, list(tasks)), analysis)


def family_for(table: TrialTable, analysis: Analysis, rows: pd.DataFrame) -> Family:
    """Return the `declared_family`, unless the rows show that the outcome is of another kind.

    Somebody else's column may hold any numbers, and a score may hold just 0 and 1.
    """
    tasks = [table.tasks[name] for name in rows["task"].unique() if name in table.tasks]
    name = _usual_family(analysis, tasks)
    outcome, *failures = parse_formula(analysis.formula).outcome
    if not (analysis.family or failures):
        with within(("formula",)):
            numbers = _numbers_in(outcome, table.located(rows[list(outcome.columns)]))
        if numbers == {0, 1}:
            name = "binomial"
        elif name == "binomial" and len(numbers) > 2 and outcome.code != "correct":
            name = "ordinal" if outcome.code in analysis.columns else "gaussian"
    return _family(name, analysis)


def chance_level(table: TrialTable, analysis: Analysis, rows: pd.DataFrame) -> float | None:
    """Return the stated chance level, or that of `correct` if every row has the same."""
    if analysis.chance is not None:
        return analysis.chance
    if analysis.outcome != "correct" or analysis.rows != "trials":
        return None
    is_yes_no = table.structure["response_kind"] == "binary"
    levels = chances(table).mask(is_yes_no, 0.5)[rows.index[rows["correct"].notna()]]
    is_known = levels.notna().all() and levels.nunique() == 1
    # An offset is the analyst's own way to allow for chance.
    has_offset = parse_formula(analysis.formula).offsets
    return float(levels.iloc[0]) if is_known and not has_offset else None


def _family(usual: str, analysis: Analysis) -> Family:
    name = analysis.family or usual
    if analysis.signal and (name != "binomial" or analysis.link not in (None, "probit")):
        problem = "d′ comes from a probit model of yes and no, such as `response ~ old`."
        raise SettingError(("signal",), f"{problem} Remove this, or change the model.")
    with within(("link",)):
        return family_of(name, analysis.link or ("probit" if analysis.signal else None))


def _usual_family(analysis: Analysis, tasks: Collection[Phase | TaskTraits]) -> str:
    outcome, *failures = parse_formula(analysis.formula).outcome
    expression = unwrapped(outcome.expression)
    kinds = {task.response_kind for task in tasks}
    scores = {name for task in tasks for name in task.score_columns} - {"timed_out"}
    answers = {"response", *scores} if kinds and kinds <= {"ordinal", "number"} else set()
    match expression:
        case _ if failures:
            return "binomial"
        case Name(name) if name in analysis.columns:
            return "ordinal" if len(analysis.columns[name]) > 2 else "binomial"
        case Name(name) if name in answers and kinds == {"ordinal"}:
            return "ordinal"
        case Call("factor") if levels := arguments_of(expression).get("levels"):
            return "ordinal" if len(listed(levels)) > 2 else "binomial"
    is_measured = _is_measured(expression, {"rt_ms", *RECORDED_NUMBERS, *scores, *answers})
    return "gaussian" if is_measured else "binomial"


def _is_measured(expression: Expression, measures: Collection[str]) -> bool:
    """Return whether a measure enters it other than through a comparison."""
    if isinstance(expression, Call) and kind_of(expression, lambda _: False) == "number":
        return any(_is_measured(each, measures) for each in expression.arguments)
    return isinstance(expression, Name) and expression.column in measures


def _numbers_in(outcome: Variable, rows: pd.DataFrame) -> set[float]:
    """Return the outcome's distinct values, or none if they are not numbers."""
    columns = {name: DataColumn.read(rows[name].astype(object)) for name in outcome.columns}
    if kind_of(outcome.expression, lambda name: not columns[name].is_numeric) != "number":
        return set()
    return set(pd.Series(Evaluator(columns).numbers(outcome.expression)).dropna().tolist())
