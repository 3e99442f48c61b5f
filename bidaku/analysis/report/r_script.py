"""An R script that repeats a report's exclusions and models with lme4 and its kin.

Users' text reaches it only through `literal`.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from bidaku.analysis.declared.bayes_factors import coefficient_named
from bidaku.analysis.declared.model_rows import named_columns, phase_rows, phases_read
from bidaku.analysis.declared.results import AnalysisResults
from bidaku.analysis.declared.trimming import limits
from bidaku.analysis.exclusions import Dataset
from bidaku.analysis.mixed.formula import by_name, parse_formula
from bidaku.analysis.mixed.inference.transformations import Transformation
from bidaku.analysis.mixed.study_rows import answer_columns
from bidaku.analysis.rendering import render
from bidaku.analysis.report.r_formula import RFormula, respelt_code
from bidaku.analysis.report.r_literals import RCode, literal
from bidaku.analysis.trial_structure import TIMED_OUT
from bidaku.analysis.trial_table import TRIAL_IN_FILE, TrialTable
from bidaku.errors import UserError
from bidaku.study.plans.column_names import EXCLUDED_BY
from bidaku.study.settings.analyses import AGAINST_CHANCE, PlannedComparison
from bidaku.study.settings.exclusions import DECIMALS, Exclusion
from bidaku.tables import cell_text, column_name

CONVERTED = "converted-trials.csv"
_INVERSES = {
    "identity": "{}",
    "inverse": "(1 / {})",
    "log": "exp({})",
    "log1p": "expm1({})",
    "exp": "log({})",
    "logit": "plogis({})",
}


def r_script(data: Dataset, results: Sequence[AnalysisResults]) -> str:
    models = [_model(each, data.table) for each in results]
    # A converted table has only those who count.
    declared = data.inclusion.exclusions.items() if data.is_export else ()
    return render(
        "analysis.R.jinja",
        r=literal,
        is_export=data.is_export,
        file=(data.source or "trials.csv") if data.is_export else CONVERTED,
        rules=data.rules if data.is_export else [],
        exclusions={name: _exclusion(x, data.table) for name, x in declared if name in data.runs},
        decimals=DECIMALS,
        listed=[x for x in ("learner", "failed", EXCLUDED_BY) if x in data.runs]
        * ("failed" in data.runs),
        expected=sum(data.table.sample),
        timed_out=TIMED_OUT,
        trial_in_file=TRIAL_IN_FILE if TRIAL_IN_FILE in data.table.frame else None,
        heard_tasks=[
            name
            for name, task in data.table.tasks.items()
            if task.is_training or task.response_kind == "segmentation"
        ],
        has_tokens=any(each.analysis.rows == "tokens" for each in results),
        has_targets=any(each.analysis.rows == "targets" for each in results),
        needs_emmeans=any(each and each["plan"].get("needs_emmeans") for each in models),
        models=models,
    )


def _exclusion(rule: Exclusion, table: TrialTable) -> str:
    """Return code that is TRUE for the runs that the rule leaves out."""
    if rule.phase:
        measure = column_name(table.heading_of(rule.measure))
        value = f"run_means(runs, trials, {literal(rule.phase)}, {literal(measure)})"
    else:
        answers = f"listed[[{literal(column_name(rule.question))}]]"
        own = f"tolower({answers})[match(runs$participant, listed$participant)]"
        value = f'ifelse(yes_or_no(runs$simulated) == 1, "", {own})'
    if rule.answers:
        return f'({value} %in% setdiff({literal(rule.listed_answers)}, ""))'
    if rule.unless:
        return f"(!{value} %in% {literal(['', *rule.listed_answers])})"
    ends = {"<": rule.below, ">": rule.above}
    tests = (f"x {sign} {literal(limit)}" for sign, limit in ends.items() if limit is not None)
    return f"with(list(x = number({value})), {' | '.join(tests)})"


def _model(results: AnalysisResults, table: TrialTable) -> dict[str, Any] | None:
    """Return what the template needs of one analysis, or None if the table lacks its columns."""
    analysis, rows = results.analysis, results.rows
    try:
        formula = parse_formula(analysis.formula)
    except UserError:
        return None
    if rows is None or not set(formula.columns) <= set(rows.columns):
        return None
    translation = RFormula(formula, rows, analysis, results.family.name)
    plan = _plan(results, translation)
    numbers = set(rows.select_dtypes("number").columns)
    numbers -= {analysis.outcome} if results.family.name == "binomial" else set()

    def wanted(values: Mapping[str, Sequence[str]]) -> dict[str, Any]:
        return {
            column_name(name): RCode(f"number({literal(each)})") if name in numbers else each
            for name, each in values.items()
        }

    trials = phase_rows(table, analysis)
    return {
        "analysis": analysis,
        "phases": phases_read(analysis),
        "response": list(map(column_name, answer_columns(formula, rows))),
        "respelt": {
            column_name(name): code
            for name in sorted(
                {*numbers, *formula.response}.intersection(named_columns(analysis), trials)
            )
            if (code := respelt_code(name, list(map(cell_text, trials[name].unique().tolist()))))
        },
        "where": wanted(analysis.where),
        "columns": {
            column_name(name): {level: wanted(each) for level, each in levels.items()}
            for name, levels in analysis.columns.items()
        },
        "each": analysis.each and column_name(analysis.each),
        "is_each_numeric": analysis.each in numbers,
        "formula": translation.code,
        "variables": translation.variables,
        "trims": [
            map(literal, [reason, column_name(rule.column), limit, getattr(rule, limit), by])
            for rule in analysis.trim
            for by in [list(map(column_name, rule.within))]
            for limit, reason in limits(rule)
        ],
        "plan": plan,
    }


def _plan(results: AnalysisResults, translation: RFormula) -> dict[str, Any]:
    """Return the family and the tests, without the settings that are empty."""
    analysis, factors = results.analysis, by_name(translation.factors)
    comparisons = [each for each in analysis.comparisons if each.factor in factors]
    signal = analysis.signal if analysis.signal and analysis.signal.factor in factors else None

    def compared(each: PlannedComparison) -> dict[str, Any]:
        factor = factors[each.factor]
        return {
            "name": str(each),
            "factor": translation.predictor(factor),
            "levels": [translation.level(factor, x) or x for x in each.levels],
            "against": [translation.level(factor, x) or x for x in each.against],
        }

    def symbols(columns: Sequence[str]) -> list[str]:
        return [translation.symbol_of(x) for x in columns if x in translation.formula.columns]

    transformation = _transformation(results)
    chance = _chance(results, transformation)
    over_chance = analysis.bayes_factors.get(AGAINST_CHANCE)
    plan = {
        "family": results.family.name,
        "link": results.family.link.name,
        "scale": next((list(fit.model.y.scale) for fit in results.fits if fit.model), []),
        "tests": list(analysis.tests),
        "comparisons": list(map(compared, comparisons)),
        "adjust": analysis.adjust,
        "signal": signal and compared(signal),
        "bayes_factors": list(_bayes_factors(results, list(map(str, comparisons)))),
        "chance": chance,
        "predicted_over_chance": None if chance is None else over_chance,
        "means": symbols(analysis.means),
        "simple_effects": [
            {"factor": symbols([each.factor]), "by": symbols(each.within)}
            for each in analysis.simple_effects
        ],
    }
    if chance is not None or analysis.means or analysis.simple_effects:
        plan["needs_emmeans"] = True
        plan["undo"] = _undoing(transformation) if transformation and transformation.steps else None
    return {name: value for name, value in plan.items() if value not in (None, [])}


def _transformation(results: AnalysisResults) -> Transformation | None:
    """Return how the outcome is made from its column, if that is known and the models agree."""
    if not results.family.auxiliary_name:
        return Transformation()
    with suppress(UserError):
        found = [Transformation.of(fit.model.design.frame) for fit in results.fits if fit.model]
        if len(set(map(_undoing, found))) == 1:
            return found[0]
    return None


def _undoing(transformation: Transformation) -> RCode:
    """Return an R function that turns the outcome back into its column's units."""
    code = "y"
    for curve, slope, shift in transformation.steps:
        # Rounded, since the steps are read off the data.
        slope, shift = float(f"{slope:.10g}"), round(float(shift), 10)
        code = f"({code} - {literal(shift)})" if shift else code
        code = f"({code} / {literal(slope)})" if slope != 1 else code
        if curve.name == "power":
            code = f"({code}^(1 / {np.log2(curve.of(np.array(2.0))):.10g}))"
        else:
            code = _INVERSES[curve.name].format(code)
    return RCode(f"function(y) {code}")


def _chance(results: AnalysisResults, transformation: Transformation | None) -> float | None:
    """Return the chance level as a value of the outcome, if all the models have the same."""
    levels = {fit.chance for fit in results.fits if fit.against_chance}
    if len(levels) != 1 or (chance := levels.pop()) is None or transformation is None:
        return None
    return float(transformation.applied(np.array(chance)))


def _bayes_factors(results: AnalysisResults, compared: list[str]) -> Iterator[dict[str, Any]]:
    """Yield each effect's place among the comparisons, or among the columns of the design."""
    designs = {fit.model.design.x.names: fit.model.design.x for fit in results.fits if fit.model}
    for term, predicted in results.analysis.bayes_factors.items():
        if term in compared:
            yield {"comparison": compared.index(term) + 1, "predicted": predicted}
        elif len(designs) == 1:
            ((names, x),) = designs.items()
            with suppress(UserError):
                column = names.index(coefficient_named(term, x)) + 1
                yield {"column": column, "predicted": predicted}
