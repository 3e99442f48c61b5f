"""Wald and likelihood-ratio tests of the fixed effects.

With V for the covariance of β̂, and ℓ for a maximised log-likelihood:

    a contrast c        z = cᵀβ̂ / √(cᵀVc)
    contrasts L         χ² = (Lβ̂)ᵀ(LVLᵀ)⁻¹Lβ̂
    a likelihood ratio  χ² = 2(ℓ₁ − ℓ₀)

Each has the asymptotic p that lme4 gives, and a corrected one from `small_sample`. In a Gaussian
model the first two are lmerTest's t and F tests, which need no further correction.
"""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from scipy.special import chdtrc, ndtr

from bidaku.analysis.mixed.design import Matrix
from bidaku.analysis.mixed.estimation import Estimates
from bidaku.analysis.mixed.failure import FitError
from bidaku.analysis.mixed.families import Gaussian
from bidaku.analysis.mixed.variables import Floats


@dataclass(frozen=True)
class Effect:
    """A coefficient, or a function of them, with its two-sided Wald test and 95% interval."""

    term: str
    estimate: float
    se: float
    z: float
    p: float
    """The p that lme4 gives. The fields below allow for few participants or items."""
    small_sample_df: float
    small_sample_p: float
    low: float
    high: float

    @staticmethod
    def of(term: str, weights: Floats, fit: Estimates) -> "Effect":
        """Test a weighted sum of β, which may go on to the auxiliary parameters."""
        estimate = weights @ np.append(fit.beta, fit.auxiliary)[: len(weights)]
        return Effect.by_delta_method(term, float(estimate), weights, fit)

    @staticmethod
    def by_delta_method(
        term: str, estimate: float, gradient: Floats, fit: Estimates, null: float = 0
    ) -> "Effect":
        """Test whether a function of the parameters, with this gradient, is `null`."""
        size = len(gradient)
        se = float(np.sqrt(gradient @ fit.covariance[:size, :size] @ gradient))
        z, reference = (estimate - null) / se, fit.reference(gradient[None, : len(fit.beta)])
        margin, corrected = reference.margin * se, reference.wald_p(z**2)
        rest = reference.df, corrected, estimate - margin, estimate + margin
        if isinstance(fit.family, Gaussian):
            return TTest(term, estimate, se, z, corrected, *rest)
        return Effect(term, estimate, se, z, float(2 * ndtr(-abs(z))), *rest)

    def row(self) -> dict[str, Any]:
        """Return the fields that a table shows."""
        return asdict(self)


class TTest(Effect):
    """A Gaussian model's effect. `z` is a t, and both ps have Satterthwaite's df."""

    def row(self) -> dict[str, Any]:
        test = {"df": self.small_sample_df, "t": self.z, "p": self.p}
        size = {"term": self.term, "estimate": self.estimate, "se": self.se}
        return size | test | {"low": self.low, "high": self.high}


@dataclass(frozen=True)
class TermTest:
    """A χ² test of all of a term's coefficients at once, and the F test that it becomes."""

    term: str
    chisq: float
    df: int
    p: float
    small_sample_df: float
    small_sample_p: float

    def row(self) -> dict[str, Any]:
        """Return the fields that a table shows."""
        return asdict(self)


class FTest(TermTest):
    """A Gaussian model's Wald test. Both ps are those of F = χ² / df."""

    def row(self) -> dict[str, Any]:
        dfs = {"df": self.df, "denominator_df": self.small_sample_df}
        return {"term": self.term, "f": self.chisq / self.df, **dfs, "p": self.p}


def own_coefficients(term: str, x: Matrix) -> Floats:
    """Return the contrasts that pick out a term's coefficients."""
    return np.asarray(np.eye(len(x.terms))[np.array(x.terms) == term])


def wald_test(term: str, weights: Floats, fit: Estimates) -> TermTest:
    """Test the contrasts that are the rows of `weights`, all at once."""
    sums, reference = weights @ fit.beta, fit.reference(weights)
    chisq = float(sums @ np.linalg.solve(weights @ fit.beta_covariance @ weights.T, sums))
    corrected = reference.wald_p(chisq)
    if isinstance(fit.family, Gaussian):
        return FTest(term, chisq, len(sums), corrected, reference.df, corrected)
    return TermTest(
        term, chisq, len(sums), float(chdtrc(len(sums), chisq)), reference.df, corrected
    )


def likelihood_ratio_test(term: str, x: Matrix, larger: Estimates, smaller: Estimates) -> TermTest:
    """Compare two nested fits by maximum likelihood. `x` is the larger model's matrix."""
    chisq = 2 * (larger.log_likelihood - smaller.log_likelihood)
    if chisq < -1e-4:
        raise FitError(
            "non-convergence",
            f"The model fits better without `{term}`, so the fit with it converged only to a "
            "local maximum. Simplify the random effects.",
        )
    chisq, reference = max(chisq, 0.0), larger.uncertainty.reference(own_coefficients(term, x))
    p, corrected = float(chdtrc(reference.rank, chisq)), reference.likelihood_ratio_p(chisq)
    return TermTest(term, chisq, reference.rank, p, reference.df, corrected)
