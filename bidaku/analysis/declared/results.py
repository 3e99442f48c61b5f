"""Fitting a declared analysis: its models, their tests and their planned comparisons."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace

import pandas as pd

from bidaku.analysis.declared.bayes_factors import BayesFactor, bayes_factor, coefficient_named
from bidaku.analysis.declared.model_rows import factor_predictors, groups, model_rows, numeric_hint
from bidaku.analysis.declared.outcomes import chance_level, family_for
from bidaku.analysis.declared.reliability import Reliability, reliabilities
from bidaku.analysis.declared.signal_detection import SignalDetection, signal_detection
from bidaku.analysis.declared.trimming import Trimmed, trimmed
from bidaku.analysis.mixed import MixedModel, glmm, parse_formula
from bidaku.analysis.mixed.families import LOGISTIC, Family
from bidaku.analysis.mixed.inference.marginal_means import Estimate, Scale
from bidaku.analysis.mixed.inference.multiplicity import adjusted
from bidaku.analysis.mixed.inference.significance import Effect, TermTest
from bidaku.analysis.rates import chances
from bidaku.analysis.trial_table import Sample, TrialTable
from bidaku.errors import UserError
from bidaku.options import look_up
from bidaku.study.settings.analyses import AGAINST_CHANCE, Analysis

_FEW_PARTICIPANTS = 10
_MOST_USUAL_MEANS = 48


@dataclass
class GroupFit:
    """The model of one level of `each`. What could not be worked out is in `problems`."""

    level: str
    participants: int
    model: MixedModel | None = None
    tests: dict[str, list[TermTest]] = field(default_factory=dict)
    comparisons: list[Effect] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    means: list[Estimate] = field(default_factory=list)
    """Marginal means on the outcome's own scale, tested against any `chance`."""
    chance: float | None = None
    against_chance: Effect | None = None
    """The overall marginal mean, on the outcome's own scale."""
    simple_effects: list[list[Estimate]] = field(default_factory=list)
    """For each that was declared, its differences on the model's scale."""
    signal: SignalDetection | None = None
    bayes_factors: list[BayesFactor] = field(default_factory=list)
    reliabilities: list[Reliability] = field(default_factory=list)

    @contextmanager
    def attempting(self, failure: str) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            self.problems.append(f"{failure}. {error}")

    @property
    def notes(self) -> list[str]:
        if self.model is None:
            return []
        few = f"With under {_FEW_PARTICIPANTS} participants, the tests are not to be relied on."
        return [*([few] if self.participants < _FEW_PARTICIPANTS else []), *self.model.notes]


@dataclass(frozen=True, eq=False)
class AnalysisResults:
    analysis: Analysis
    sample: Sample
    rows: pd.DataFrame | None
    """What trimming left. None if the table lacks what the analysis is made from."""
    fits: list[GroupFit]
    missing: list[str]
    chance: float = float("nan")
    """The share of the rows that guessing would get right, if they are choices."""
    family: Family = LOGISTIC
    trimmed: Sequence[Trimmed] = ()

    @property
    def problems(self) -> list[str]:
        own = (self.placed(fit, problem) for fit in self.fits for problem in fit.problems)
        return [*self.missing, *own]

    def placed(self, fit: GroupFit, text: str) -> str:
        return f"{self.analysis.each} = {fit.level}: {text}" if self.analysis.each else text


def fit_analysis(
    table: TrialTable, analysis: Analysis, advance: Callable[[float], None] = lambda share: None
) -> AnalysisResults:
    """Fit each model, and list what the data cannot support. `advance` is told the share done."""
    try:
        rows = model_rows(table, analysis)
        family = family_for(table, analysis, rows)
        rows, counts = trimmed(rows, analysis)
        parts = groups(rows, analysis)
    except UserError as error:
        return AnalysisResults(
            analysis, Sample(0, 0), None, [], [f"This cannot be run here: {error}"]
        )
    sample = table.where(table.frame["participant"].isin(rows["participant"].unique())).sample
    if rows.empty:
        lack = f"There are no answers to analyse in the phase “{analysis.phase}”"
        filters = " and ".join(f"`{x}`" for x in ("where", "trim") if getattr(analysis, x))
        lack += f" that pass {filters}." if filters else "."
        return AnalysisResults(analysis, sample, rows, [], [lack], family=family, trimmed=counts)
    response = parse_formula(analysis.formula).response
    if not sample.human and "rt_ms" in response and rows["rt_ms"].isna().all():
        lack = "Model learners give no `rt_ms`, so this awaits people’s answers."
        return AnalysisResults(analysis, sample, rows[:0], [], [lack], family=family)
    fits = []
    for level, part in parts.items():
        fit = GroupFit(level, part["participant"].nunique())
        fit.chance = chance_level(table, analysis, part)
        _fit_group(fit, table.located(part), analysis, family, table.factors)
        fits.append(fit)
        advance(len(fits) / len(parts))
    missing = list(_absent_levels(table, rows, analysis))
    chance = chances(table)[rows.index].mean()
    return AnalysisResults(analysis, sample, rows, fits, missing, chance, family, counts)


def _absent_levels(table: TrialTable, rows: pd.DataFrame, analysis: Analysis) -> Iterator[str]:
    """Yield a sentence for each factor whose expected levels do not all have answers."""
    used = {analysis.each, *analysis.where, *parse_formula(analysis.formula).columns}
    for name in (*table.factors, *analysis.columns):
        if name in used and isinstance(rows[name].dtype, pd.CategoricalDtype):
            expected = analysis.where.get(name, rows[name].cat.categories)
            if absent := [level for level in expected if not (rows[name] == level).any()]:
                yield f"There are no answers with {name} = {', '.join(absent)}."


def _fit_group(
    fit: GroupFit, rows: pd.DataFrame, analysis: Analysis, family: Family, between: Sequence[str]
) -> None:
    with fit.attempting("The model could not be fitted"):
        fit.model = glmm(
            rows,
            analysis.formula,
            family=family.name,
            link=family.link.name,
            coding=analysis.coding,
            reference=analysis.reference,
        )
    if (model := fit.model) is None:
        fit.problems[-1] += numeric_hint(rows, parse_formula(analysis.formula))
        return
    fit.participants = rows["participant"][model.design.frame.kept].nunique()
    _add_tests(fit, model, analysis)
    _add_means(fit, model, analysis, analysis.means or _categories(model, rows))
    if analysis.signal:
        with fit.attempting("d′ could not be worked out"):
            fit.signal = signal_detection(model, rows, analysis.signal, between)
    for term, predicted in analysis.bayes_factors.items():
        with fit.attempting(f"There is no Bayes factor for “{term}”"):
            fit.bayes_factors.append(bayes_factor(_tested(fit, model, term), predicted))
    fit.reliabilities = reliabilities(model, rows, analysis, between)


def _add_tests(fit: GroupFit, model: MixedModel, analysis: Analysis) -> None:
    for kind in analysis.tests:
        with fit.attempting(f"The {kind} tests could not be made"):
            fit.tests[kind] = model.term_tests(kind)
    for comparison in analysis.comparisons:
        with fit.attempting(f"“{comparison}” could not be tested"):
            effect = model.compare(comparison.factor, comparison.levels, comparison.against)
            fit.comparisons.append(replace(effect, term=str(comparison)))
    fit.comparisons = adjusted(fit.comparisons, analysis.adjust or "none")
    for each in analysis.simple_effects:
        fit.simple_effects.append([])
        with fit.attempting(f"The simple effects of {each.factor} could not be tested"):
            grid, adjust = model.reference_grid(), analysis.adjust or "tukey"
            fit.simple_effects[-1] += grid.differences(each.factor, each.within, "link", adjust)


def _add_means(fit: GroupFit, model: MixedModel, analysis: Analysis, by: Sequence[str]) -> None:
    is_asked = analysis.means or analysis.chance is not None
    with fit.attempting("The means could not be estimated") if is_asked else suppress(UserError):
        if fit.chance is not None:
            fit.against_chance = replace(model.against_chance(fit.chance), term=AGAINST_CHANCE)
        means = model.reference_grid().means(by, "response", fit.chance, analysis.adjust or "none")
        fit.means = means if analysis.means or len(means) <= _MOST_USUAL_MEANS else []


def _categories(model: MixedModel, rows: pd.DataFrame) -> list[str]:
    formula = model.design.formula
    fixed = (x for x in factor_predictors(rows, formula) if any(x in t for t in formula.fixed))
    return list(dict.fromkeys(each.column for each in fixed))


def _tested(fit: GroupFit, model: MixedModel, term: str) -> Effect:
    """Return the effect of this name, on the model's scale."""
    compared = {each.term: each for each in fit.comparisons}
    if term in compared:
        return compared[term]
    if term == AGAINST_CHANCE and fit.chance is not None:
        # A rating's chance level is no point on the model's scale, so its effect is in ratings.
        scale: Scale = "response" if model.y.levels else "link"
        mean = model.reference_grid().means((), scale, fit.chance)[0].effect
        return replace(mean, term=term, estimate=mean.z * mean.se)
    coefficients = {each.term: each for each in model.coefficients}
    return look_up("coefficient", coefficient_named(term, model.design.x), coefficients)
