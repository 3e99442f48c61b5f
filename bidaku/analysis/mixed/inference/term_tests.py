"""Tests of whole fixed terms: Wald's, those of type III, and likelihood ratios."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, product

import numpy as np

from bidaku.analysis.mixed.design import Matrix, ModelMatrices
from bidaku.analysis.mixed.estimation import Estimates, FitProblem
from bidaku.analysis.mixed.families import Gaussian
from bidaku.analysis.mixed.formula import Term, term_name
from bidaku.analysis.mixed.inference.significance import (
    TermTest,
    likelihood_ratio_test,
    own_coefficients,
    wald_test,
)
from bidaku.analysis.mixed.model_frame import Responses
from bidaku.analysis.mixed.variables import Factor, Floats
from bidaku.analysis.mixed.whitening import Whitened
from bidaku.errors import UserError


def wald_tests(
    kind: str, terms: Sequence[str], design: ModelMatrices, fit: Estimates
) -> list[TermTest]:
    """Test each term's own coefficients, or for an `anova` its marginal means."""
    if kind == "wald":
        return [wald_test(term, own_coefficients(term, design.x), fit) for term in terms]
    fixed = {term_name(term): term for term in design.formula.fixed}
    return [wald_test(term, type_three_contrasts(design, fixed[term]), fit) for term in terms]


def likelihood_ratio_tests(
    kind: str, terms: Sequence[str], problem: FitProblem, y: Responses, full: Estimates
) -> list[TermTest]:
    """Refit with fewer fixed terms, coded as before, and with all the random effects."""
    if isinstance(problem.family, Gaussian) and problem.family.reml:
        problem = replace(problem, family=replace(problem.family, reml=False))
        full = problem.fit(y, full.theta)

    def without(gone: Sequence[str]) -> tuple[Matrix, Estimates]:
        x = problem.x.keeping([term for term in problem.x.terms if term not in gone])
        return x, replace(problem, x=x).fit(y, full.theta) if gone else full

    if kind == "sequential":
        pairs = list(pairwise(without(terms[i:]) for i in range(len(terms) + 1)))
    elif kind == "drop":
        pairs = [(without([term]), without([])) for term in terms]
    else:
        raise UserError(f"There is no test `{kind}`. Choose from: sequential, drop.")
    return [
        likelihood_ratio_test(term, *larger, smaller)
        for term, ((_, smaller), larger) in zip(terms, pairs, strict=True)
    ]


def type_three_contrasts(design: ModelMatrices, term: Term) -> Floats:
    """Return the contrasts of lmerTest's `anova`: those of the term's marginal means.

    Other factors are averaged over, and other numbers are 0.
    """
    x, fixed = design.x, design.formula.fixed
    own = np.array(x.terms) == term_name(term)
    if len(set(fixed) - {()}) == 1:
        # The same hypothesis, in the basis in which lmerTest then works out its df.
        r = Whitened.of(x.values).r
        return np.asarray((r / r.diagonal()[:, None])[own])
    steps, values = {}, {}
    for variable, found in design.values.items():
        if isinstance(found, Factor):
            levels = np.eye(len(found.levels))
            steps[variable], values[variable] = levels[1:] - levels[0], levels.mean(axis=0)
        else:
            width = found.size // len(found)
            steps[variable], values[variable] = np.eye(width), np.zeros(width)
    rows = [
        values | dict(zip(term, chosen, strict=True))
        for chosen in product(*(steps[variable] for variable in term))
    ]
    if len(rows) != own.sum():
        raise UserError(
            f"A type III test of `{term_name(term)}` needs the intercept and the term's own parts "
            "in the model. Add them, as `*` does, or use Wald or likelihood-ratio tests."
        )
    stacked = {variable: np.array([row[variable] for row in rows]) for variable in values}
    containing = [term_name(each) for each in fixed if set(term) <= set(each)]
    return np.asarray(design.x_at(stacked, len(rows)) * np.isin(x.terms, containing))
