"""A declared analysis's results as tables, and the notes that go with them."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, combinations
from math import log

import pandas as pd

from bidaku.analysis.declared.results import AnalysisResults, GroupFit
from bidaku.analysis.mixed.inference.marginal_means import Estimate
from bidaku.analysis.mixed.summary import random_effect_rows
from bidaku.analysis.mixed.variables import Factor
from bidaku.analysis.report.columns import p_value, report_table
from bidaku.analysis.report.methods.analyses import coding_of
from bidaku.analysis.result_table import ResultTable, Row, ShownColumn
from bidaku.language.english import listed

_TEST_LABELS = {
    "wald": "Wald",
    "anova": "Wald, type III",
    "sequential": "likelihood ratio, in order",
    "drop": "likelihood ratio, dropped",
}


_DETAILS = ("correlations", "sensitivities")
_OF_SPLITS = {"low": ShownColumn("from")}


def model_tables(results: AnalysisResults, stem: str) -> Iterator[ResultTable]:
    each, family = results.analysis.each, results.family
    special = {
        "level": ShownColumn(each or "level"),
        "test": ShownColumn("test", labels=_TEST_LABELS),
        **({"p": ShownColumn("p", p_value)} if family.name == "gaussian" else {}),
    }
    unit = f"in {family.link.unit or f'units of {results.analysis.outcome}'}"
    tables: dict[str, tuple[str, Callable[[GroupFit], Iterable[Row]]]] = {
        "coefficients": (f"Fixed effects, {unit}, with Wald tests", _coefficients),
        "thresholds": ("Thresholds between the ratings", _thresholds),
        "tests": ("Tests of whole terms", _tests),
        "comparisons": (f"Planned comparisons, {unit}, with Wald tests", _comparisons),
        "simple-effects": (f"Simple effects, {unit}", _differences),
        "marginal-means": ("Estimated marginal means", _means),
        "signal": ("Sensitivity and criterion, from the model", _signal),
        "sensitivities": ("Each participant's sensitivity and criterion", _sensitivities),
        "bayes-factors": ("Bayes factors for an effect, against none", _bayes_factors),
        "reliability": ("Split-half reliability, and the middle 95% of the splits", _reliability),
        "random": ("Standard deviations of the random effects", _random),
        "correlations": ("Correlations of the random effects", _correlations),
        "fit": ("Size and likelihood of the fit", _fit),
    }
    for name, (title, records) in tables.items():
        rows = [
            {"level": fit.level, **row} if each else row
            for fit in results.fits
            for row in records(fit)
        ]
        if rows:
            yield report_table(
                f"{stem}-{name}",
                title,
                pd.DataFrame(rows),
                special | (_OF_SPLITS if name == "reliability" else {}),
                sample=results.sample,
                is_detail=name in _DETAILS,
                is_grouped=bool(each),
            )
    if results.trimmed:
        counts = [each._asdict() for each in results.trimmed]
        yield ResultTable(
            f"{stem}-trimming", "Observations that were trimmed", counts, sample=results.sample
        )


def _coefficients(fit: GroupFit) -> Iterable[Row]:
    return (each.row() for each in (fit.model.coefficients if fit.model else ()))


def _thresholds(fit: GroupFit) -> Iterator[Row]:
    for each in fit.model.cut_points if fit.model else ():
        yield {"term": each.term, "estimate": each.estimate, "se": each.se}


def _tests(fit: GroupFit) -> Iterator[Row]:
    # A term with one coefficient has its Wald test in the table of fixed effects.
    wald = fit.model.term_tests("wald") if fit.model else []
    tests = {"wald": wald if any(test.df > 1 for test in wald) else [], **fit.tests}
    for kind, found in tests.items():
        yield from ({"test": kind, **test.row()} for test in found)


def _comparisons(fit: GroupFit) -> Iterable[Row]:
    return (each.row() for each in fit.comparisons)


def _differences(fit: GroupFit) -> Iterator[Row]:
    for each in chain(*fit.simple_effects):
        yield {"difference": _cell_name(each)} | each._replace(levels={}).row()


def _means(fit: GroupFit) -> Iterator[Row]:
    overall = [Estimate({}, fit.against_chance)] if fit.against_chance else []
    chance = {} if fit.chance is None else {"chance": fit.chance}
    for each in [*(x for x in fit.means if x.levels or not overall), *overall]:
        yield {"mean": _cell_name(each) or "overall"} | chance | each._replace(levels={}).row()


def _cell_name(estimate: Estimate) -> str:
    levels = estimate.levels.items()
    return ", ".join(f"{name}: {x if isinstance(x, str) else f'{x:.4g}'}" for name, x in levels)


def _signal(fit: GroupFit) -> Iterable[Row]:
    return [fit.signal.d_prime.row(), fit.signal.criterion.row()] if fit.signal else []


def _sensitivities(fit: GroupFit) -> Iterator[Row]:
    for row in fit.signal.participants.to_dict("records") if fit.signal else ():
        yield {str(name): value for name, value in row.items()}


def _bayes_factors(fit: GroupFit) -> Iterable[Row]:
    return (each._asdict() for each in fit.bayes_factors)


def _reliability(fit: GroupFit) -> Iterable[Row]:
    return (each._asdict() for each in fit.reliabilities)


def _random(fit: GroupFit) -> Iterable[Row]:
    return random_effect_rows(fit.model.variance_components) if fit.model else ()


def _correlations(fit: GroupFit) -> Iterator[Row]:
    for each in fit.model.variance_components if fit.model else ():
        for (row, term), (column, other) in combinations(enumerate(each.terms), 2):
            if (r := each.correlation[row][column]) is not None:
                yield {"group": each.group, "term": term, "with": other, "r": r}


def _fit(fit: GroupFit) -> Iterator[Row]:
    if model := fit.model:
        yield {
            "participants": fit.participants,
            "rows": model.observations,
            "parameters": model.parameters,
            "log_likelihood": model.log_likelihood,
            **model.dispersion,
            "singular": "yes" if model.singular else "no",
        }


def shared_notes(results: AnalysisResults) -> list[str]:
    """Return each note once, naming the groups that it is about unless it is about all."""
    fitted = [fit for fit in results.fits if fit.model]
    notes = []
    for note in dict.fromkeys(note for fit in fitted for note in fit.notes):
        levels = [fit.level for fit in fitted if note in fit.notes]
        is_general = len(levels) == len(fitted)
        notes.append(note if is_general else f"{results.analysis.each} = {listed(levels)}: {note}")
    return notes + _simple_effects(results) + _chance(results) * bool(fitted)


def _chance(results: AnalysisResults) -> list[str]:
    """Warn if chance is not 50%, since readers take the intercept's test for one against chance."""
    if results.rows is None or results.analysis.outcome != "correct":
        return []
    if any(fit.model and fit.model.design.formula.offsets for fit in results.fits):
        return []
    chance = results.chance
    if not abs(chance - 0.5) > 0.001:
        return []
    if results.family.link.name != "logit" or all(fit.against_chance for fit in results.fits):
        return [f"The intercept is tested against 50% correct, but chance is {chance:.0%}."]
    return [
        f"The intercept is tested against 50% correct, but chance is {chance:.0%}. Compare its "
        f"interval with {log(chance / (1 - chance)):.2f} instead.".replace("-", "−")
    ]


def _simple_effects(results: AnalysisResults) -> list[str]:
    """Warn of simple effects under treatment coding, which readers take for main effects."""
    for design in (fit.model.design for fit in results.fits if fit.model):
        interacting = {each for term in design.formula.fixed if len(term) > 1 for each in term}
        if crossed := [
            str(variable)
            for variable, values in design.values.items()
            if isinstance(values, Factor) and design.coding[variable.column] != "sum"
            if variable in interacting
        ]:
            return [
                f"A term that interacts with {listed(crossed, 'or')} is estimated at that factor's "
                "baseline level, and is no main effect. Sum coding gives main effects."
            ]
    return []


def codings(results: AnalysisResults) -> list[str]:
    """Describe how each factor was coded, whether or not the analysis states it."""
    said: dict[str, None] = {}
    for design in (fit.model.design for fit in results.fits if fit.model):
        for variable, values in design.values.items():
            if isinstance(values, Factor):
                coding = design.coding[variable.column]
                base = values.levels[-1 if coding == "sum" else 0]
                said[coding_of(str(variable), coding, base)] = None
    return list(said)
