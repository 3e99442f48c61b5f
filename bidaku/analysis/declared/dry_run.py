"""A dry run of an analysis: everything short of fitting it.

Whether a model can be estimated depends on the rows and their levels, and not on the answers: its
fixed-effects matrix X must have full column rank, and some level of each grouping factor must give
several answers.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bidaku.analysis.declared.bayes_factors import coefficient_named
from bidaku.analysis.declared.guessing import EVENTS, TIMES
from bidaku.analysis.declared.model_rows import (
    factor_of,
    factor_predictors,
    groups,
    model_rows,
    numeric_hint,
    require_column,
    rows_as_answered,
)
from bidaku.analysis.declared.outcomes import RECORDED_NUMBERS, chance_level, family_for
from bidaku.analysis.declared.trimming import trimmed
from bidaku.analysis.mixed.design import ModelMatrices, build_design
from bidaku.analysis.mixed.diagnosis import check_design
from bidaku.analysis.mixed.families import Family
from bidaku.analysis.mixed.formula import Formula, Term, Variable, by_name, parse_formula
from bidaku.analysis.mixed.functions import labels_sought
from bidaku.analysis.mixed.inference.term_tests import type_three_contrasts
from bidaku.analysis.mixed.inference.transformations import Transformation
from bidaku.analysis.mixed.model_frame import model_frame
from bidaku.analysis.mixed.variables import Factor
from bidaku.analysis.trial_table import TrialTable
from bidaku.errors import UserError
from bidaku.options import Path, SettingError, suggest, within
from bidaku.study.settings.analyses import AGAINST_CHANCE, Analysis, PlannedComparison
from bidaku.tables.values import is_number

_OPEN_ENDED = ("participant", "stimulus", "word", "saved_at")
"""No table shows all the values that these can have."""
_CLOSED_KINDS = {"binary", "category", "ordinal"}


def require_known(table: TrialTable, analysis: Analysis, is_guessed: bool = False) -> pd.DataFrame:
    """Return the analysis's rows, if the table has every column and level that it names.

    Guessed rows are not filtered by answers that guessing may never give.
    """
    with within(("formula",)):
        formula = parse_formula(analysis.formula)
    if unknown := [name for name in analysis.phases if name not in table.phases]:
        hint = suggest(unknown[0], table.phases)
        raise SettingError(("phase",), f"there is no such phase. {hint}")
    everything = rows_as_answered(table, analysis)
    unforeseen = _unforeseen(table, everything)
    where = {x: v for x, v in analysis.where.items() if not (is_guessed and x in unforeseen)}
    rows = model_rows(table, analysis.model_copy(update={"where": where}))
    for name in formula.columns:
        require_column(rows, name, ("formula",))
    _require_levels(everything, analysis.where, ("where",), unforeseen)
    for name, levels in analysis.columns.items():
        is_foreseen = all(unforeseen.isdisjoint(wanted) for wanted in levels.values())
        for level, wanted in levels.items():
            _require_levels(everything, wanted, ("columns", name, level), unforeseen)
            if is_foreseen and not (everything[name] == level).any():
                problem = "no row is left for this level. A row takes the first that suits it."
                raise SettingError(("columns", name, level), problem)
    if rows.empty:
        raise SettingError(("where",), "no row has all these values. Drop one.")
    for name in formula.response:
        if rows[name].isna().all() and not (is_guessed and name in analysis.columns):
            remedy = " With no right answers, model `response`." * (name == "correct")
            raise SettingError(("formula",), f"`{name}` is empty in this phase.{remedy}")
    trimmed(rows, analysis)
    for index, rule in enumerate(analysis.trim):
        if rows[rule.column].isna().all():
            raise SettingError(("trim", index), f"`{rule.column}` is empty in this phase.")
    for name in analysis.figure:
        require_column(rows, name, ("figure",))
    factors = factor_predictors(rows, formula)
    for name in analysis.coding:
        _require_factors(factors, name, ("coding", name))
    for name, level in analysis.reference.items():
        own = _require_factors(factors, name, ("reference", name))
        _require_factor_level(rows, own, level, ("reference", name))
    for index, each in enumerate(analysis.comparisons):
        _require_comparable(rows, formula, each, ("comparisons", index))
    if analysis.signal:
        _require_comparable(rows, formula, analysis.signal, ("signal",))
    _require_fixed(formula, analysis.means, ("means",))
    for index, simple in enumerate(analysis.simple_effects):
        _require_fixed(formula, [simple.factor, *simple.within], ("simple_effects", index))
    if analysis.each is not None:
        require_column(rows, analysis.each, ("each",))
    return rows


def require_estimable(table: TrialTable, rows: pd.DataFrame, analysis: Analysis) -> None:
    """Refuse a model that no answers to these trials could support."""
    stated = parse_formula(analysis.formula)
    formula, family = _without_unknowable(stated), family_for(table, analysis, rows)
    if not (parts := groups(rows, analysis)):
        raise SettingError(("each",), f"`{analysis.each}` is empty in this phase.")
    for part in parts.values():
        if analysis.outcome in analysis.columns:
            # Guessing may never give the answers that it recodes.
            part = part.assign(**{analysis.outcome: np.arange(len(part)) % 2 + 0.0})
        with within(("formula",)):
            frame = model_frame(formula, part, analysis.reference)
            design = build_design(frame, analysis.coding, analysis.reference)
            try:
                check_design(design.x, design.random)
            except UserError as error:
                raise UserError(f"{error}{numeric_hint(part, formula)}") from None
            trials = family.responses(frame, {})[0].trials
            for term in design.random if family.name != "poisson" else ():
                if np.bincount(term.level, trials).max() == 1:
                    raise UserError(
                        f"each `{term.group}` gives only one answer, so its variance cannot be "
                        "estimated. Take its random term out."
                    )
        chance = chance_level(table, analysis, part)
        _require_possible(chance, family, part, analysis)
        if formula == stated:
            _require_means(design, family, analysis)
        named = {*map(str, analysis.comparisons), *[AGAINST_CHANCE] * (chance is not None)}
        for name in sorted(analysis.bayes_factors.keys() - named) if formula == stated else ():
            with within(("bayes_factors", name)):
                coefficient_named(name, design.x)


def _require_possible(
    chance: float | None, family: Family, rows: pd.DataFrame, analysis: Analysis
) -> None:
    if chance is None or family.name == "gaussian":
        return
    lowest, highest = 0.0, 1.0 if family.name == "binomial" else np.inf
    if family.name == "ordinal":
        if analysis.outcome in analysis.columns or analysis.outcome not in rows:
            return
        lowest, highest = rows[analysis.outcome].min(), rows[analysis.outcome].max()
    if not lowest < chance < highest:
        below = f" and under {highest:g}" * bool(np.isfinite(highest))
        raise SettingError(("chance",), f"for this outcome it should be over {lowest:g}{below}.")


def _require_means(design: ModelMatrices, family: Family, analysis: Analysis) -> None:
    """Refuse the tests of marginal means that this design has no room for."""
    for term in filter(None, design.formula.fixed) if "anova" in analysis.tests else ():
        with within(("tests",)):
            type_three_contrasts(design, term)
    for index, simple in enumerate(analysis.simple_effects):
        own = [found for x, found in design.values.items() if simple.factor in x.columns]
        is_factor = any(isinstance(found, Factor) for found in own)
        if not is_factor and len(design.frame.columns[simple.factor].values) > 2:
            problem = f"`{simple.factor}` is a number, so it has a slope and no pairs of levels."
            raise SettingError(("simple_effects", index), f"{problem} Name a category.")
    if family.auxiliary_name and (analysis.means or analysis.chance is not None):
        with within(("means" if analysis.means else "chance",)):
            transformation = Transformation.of(design.frame)
        with np.errstate(all="ignore"):
            null = transformation.applied(np.asarray(analysis.chance or 0, float))
        if analysis.chance is not None and not np.isfinite(null):
            problem = f"`{analysis.outcome}` has no value there. Give it in the column's own units."
            raise SettingError(("chance",), problem)


def _require_comparable(
    rows: pd.DataFrame, formula: Formula, compared: PlannedComparison, path: Path
) -> None:
    factors = factor_predictors(rows, formula)
    if (factor := by_name(factors).get(compared.factor)) is None:
        factor, *_ = _require_factors(factors, compared.factor, (*path, "factor"))
    if all(factor not in term for term in formula.fixed):
        raise SettingError(path, f"`{compared.factor}` is no fixed effect. Add it.")
    for side in ("levels", "against"):
        for level in getattr(compared, side):
            _require_factor_level(rows, [factor], level, (*path, side))


def _require_fixed(formula: Formula, names: Sequence[str], path: Path) -> None:
    fixed = dict.fromkeys(name for term in formula.fixed for x in term for name in x.columns)
    for index, name in enumerate(names):
        if name not in fixed:
            raise SettingError(path, f"`{name}` is no fixed effect. {suggest(name, fixed)}")
        if name in names[:index]:
            raise SettingError(path, f"`{name}` is named twice. Remove one.")


def _unforeseen(table: TrialTable, rows: pd.DataFrame) -> set[str]:
    """Return the columns whose values depend on the answers, and need not all have come up."""
    is_closed = set(table.structure["response_kind"][rows.index]) <= _CLOSED_KINDS
    answers = () if is_closed else ("response", "correct", *table.score_columns)
    return {*TIMES, *answers}.intersection(rows.columns)


def require_formula_levels(
    table: TrialTable, analysis: Analysis, categorised: Collection[str] = ()
) -> None:
    """Refuse a label in the formula that the design never gives, as in `I(kind == "smae")`.

    `categorised` names the codes that have categories.
    """
    rows = rows_as_answered(table, analysis)
    known = {*table.factors, *table.properties, *analysis.columns, *categorised}
    if (table.structure["response_kind"][rows.index] == "binary").all():
        known.add("response")
    for variable in parse_formula(analysis.formula).variables:
        for name, label in labels_sought(variable.expression):
            if name in known:
                _require_level(rows[name], label, ("formula",))


def _without_unknowable(formula: Formula) -> Formula:
    """Drop terms such as `I(rt_ms > 5000)`, of which guessed times tell nothing."""
    unknowable = {
        variable
        for variable in formula.predictors
        if not variable.is_column
        and {*TIMES, *EVENTS, *RECORDED_NUMBERS}.intersection(variable.columns)
    }

    def known(terms: tuple[Term, ...]) -> tuple[Term, ...]:
        return tuple(term for term in terms if unknowable.isdisjoint(term))

    random = (each._replace(terms=known(each.terms) or ((),)) for each in formula.random)
    return replace(formula, fixed=known(formula.fixed), random=tuple(random))


def _require_levels(
    rows: pd.DataFrame, wanted: Mapping[str, Sequence[str]], path: Path, unforeseen: Collection[str]
) -> None:
    for name, levels in wanted.items():
        for level in levels if name in rows and name not in _OPEN_ENDED else ():
            if name not in unforeseen:
                _require_level(rows[name], level, (*path, name))
            elif name == "correct":
                _require_level(pd.Series([0, 1], name=name), level, (*path, name))
            elif pd.api.types.is_numeric_dtype(rows[name]) and not is_number(level):
                raise SettingError((*path, name), f"should be a number, not “{level:.60}”.")


def _require_level(column: pd.Series, level: str, path: Path) -> None:
    values = column.dropna().unique()
    if pd.api.types.is_numeric_dtype(column):
        present = [f"{value:g}" for value in sorted(values)]
        found = bool((column == pd.to_numeric(level, errors="coerce")).any())
    else:
        present = list(values)
        found = level in present
    if not found:
        hint = suggest(level, present[:40])
        raise SettingError(path, f"no row has `{column.name}` = “{level}”. {hint}")


def _require_factors(factors: Sequence[Variable], name: str, path: Path) -> list[Variable]:
    """Return those of the formula's factors that a setting means by this name."""
    if not (own := [variable for variable in factors if variable.column == name]):
        hint = suggest(name, dict.fromkeys(variable.column for variable in factors))
        raise SettingError(path, f"`{name}` is not a categorical predictor of the formula. {hint}")
    return own


def _require_factor_level(
    rows: pd.DataFrame, variables: Sequence[Variable], level: str, path: Path
) -> None:
    with within(("formula",)):
        factors = [factor_of(rows, variable) for variable in variables]
    if all(factor.level(level) is None for factor in factors):
        hint = suggest(level, factors[0].levels[:40])
        raise SettingError(path, f"no row has `{variables[0]}` = “{level}”. {hint}")
