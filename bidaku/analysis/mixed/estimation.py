"""From a design and its responses to the estimates, and from estimates to new responses."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag

from bidaku.analysis.mixed import diagnosis
from bidaku.analysis.mixed.design import Matrix, ModelMatrices, RandomDesign
from bidaku.analysis.mixed.families import LOGISTIC, Family, Gaussian
from bidaku.analysis.mixed.families.base import LaplaceFamily
from bidaku.analysis.mixed.families.continuous import require_residuals
from bidaku.analysis.mixed.fitting.block_layout import BlockLayout
from bidaku.analysis.mixed.fitting.profiled import fit_gaussian
from bidaku.analysis.mixed.fitting.search import Diverged, Solution
from bidaku.analysis.mixed.fitting.small_sample import CovarianceUncertainty, ReferenceDistribution
from bidaku.analysis.mixed.model_frame import Responses
from bidaku.analysis.mixed.variables import Floats
from bidaku.analysis.mixed.whitening import Whitened

_SINGULAR_SD = 1e-3


class Estimates(NamedTuple):
    family: Family
    beta: Floats
    auxiliary: Floats
    """The residual SD, the gamma shape, or the cut points about their mean; or nothing."""
    covariance: Floats
    """That of β and then the auxiliary parameters."""
    covariances: tuple[Floats, ...]
    """The covariance of each random term's effects."""
    singular: tuple[bool, ...]
    log_likelihood: float
    eta: Floats
    """Each row's linear predictor, with the random effects at their modes."""
    theta: Floats
    unit: float
    """The size of a large change in η."""
    uncertainty: CovarianceUncertainty

    @property
    def beta_covariance(self) -> Floats:
        return self.covariance[: len(self.beta), : len(self.beta)]

    def reference(self, weights: Floats) -> ReferenceDistribution:
        """Return the distribution of a Wald test of the contrasts that are these rows."""
        if isinstance(self.family, Gaussian):
            return self.uncertainty.satterthwaite(weights)
        return self.uncertainty.reference(weights)


@dataclass(frozen=True, eq=False)
class FitProblem:
    """All of a fit that does not depend on the responses, so that simulations can share it."""

    x: Matrix
    random: Sequence[RandomDesign]
    layout: BlockLayout
    offset: Floats
    family: Family

    @classmethod
    def of(cls, design: ModelMatrices, family: Family = LOGISTIC) -> "FitProblem":
        x, random, offset = design.x, design.random, design.frame.offset
        diagnosis.check_offset(family, offset)
        diagnosis.check_design(x, random)
        return cls(x, random, BlockLayout.of(random, len(x.values)), offset, family)

    @cached_property
    def whitened(self) -> Whitened:
        return Whitened.of(self.x.values[self.layout.order])

    def fit(self, y: Responses, theta: Floats | None = None) -> Estimates:
        """Fit these responses. `theta` is a further start, such as a larger model's estimate."""
        family = self.family
        diagnosis.check_responses(family, self.random, y)
        if not y.trials.all():
            diagnosis.check_design(self.x._replace(values=self.x.values[y.trials > 0]), ())
        solution = None
        # A step of the search may overflow, and is then taken back.
        with np.errstate(all="ignore"), suppress(Diverged):
            if isinstance(family, LaplaceFamily):
                solution = self._approximate(family, y, theta)
            elif isinstance(family, Gaussian):
                solution = self._exact(family, y, theta)
        if solution is None:
            raise diagnosis.not_converged(family)
        return self._estimates(solution)

    def _approximate(
        self, family: LaplaceFamily, y: Responses, theta: Floats | None
    ) -> Solution | None:
        # Importing numba takes longer than most Gaussian fits, which do not need it.
        from bidaku.analysis.mixed.fitting.laplace import Regression, fit_laplace

        order, x = self.layout.order, self.whitened.q
        start = Regression.of(family, x, y.take(order), self.offset[order])
        if start.is_extreme:
            diagnosis.check_separation(family, self.x, y)
        solution = fit_laplace(self.layout, start, theta)
        # The start holds any cut points still, so it misses a separation that needs them to move.
        if len(start.phi) and (not solution or np.ptp(x @ solution.beta) > family.link.extreme):
            diagnosis.check_separation(family, self.x, y)
        return solution

    def _exact(self, family: Gaussian, y: Responses, theta: Floats | None) -> Solution | None:
        """Fit the residuals of least squares, so that a large mean costs no precision."""
        (x, r), order = self.whitened, self.layout.order
        values = (y.values - self.offset)[order]
        beta = np.einsum("i,ij", values, x) / len(x)
        residuals = values - x @ beta
        require_residuals(np.abs(residuals).max() / (np.abs(values).max() or 1))
        if not (found := fit_gaussian(self.layout, x, residuals, family.reml, theta)):
            return None
        return found._replace(
            beta=found.beta + beta,
            # The REML criterion depends on the units of X.
            log_likelihood=found.log_likelihood - family.reml * float(np.log(r.diagonal()).sum()),
            eta=found.eta + x @ beta + self.offset[order],
        )

    def _estimates(self, solution: Solution) -> Estimates:
        layout = self.layout
        factor = layout.covariance_factor(solution.theta)
        covariances, singular = [], []
        for term, block in zip(self.random, layout.blocks, strict=True):
            own = factor[block.columns, block.columns]
            sds = np.linalg.svd(own, compute_uv=False)
            diagnosis.check_spread(self.family, term, solution.unit * sds[0])
            singular.append(bool(sds[-1] < _SINGULAR_SD))
            root = np.linalg.solve(block.r, solution.unit * own)
            covariances.append(root @ root.T)
        eta = np.empty_like(solution.eta)
        eta[layout.order] = solution.eta
        r_inverse = np.asarray(np.linalg.inv(self.whitened.r), float)
        jacobian = block_diag(r_inverse, np.eye(len(solution.auxiliary)))
        return Estimates(
            self.family,
            r_inverse @ solution.beta,
            solution.auxiliary,
            jacobian @ solution.covariance @ jacobian.T,
            tuple(covariances),
            tuple(singular),
            solution.log_likelihood,
            eta,
            solution.theta,
            solution.unit,
            solution.uncertainty.transformed(r_inverse),
        )


def draw_responses(
    design: ModelMatrices,
    beta: Floats,
    covariances: Sequence[Floats],
    trials: Floats,
    rng: np.random.Generator,
    family: Family = LOGISTIC,
    auxiliary: Sequence[float] | Floats = (),
) -> Responses:
    """Draw y from the family at η = o + Xβ + Zb, with a new b ~ N(0, Σ) at each level."""
    eta = design.frame.offset + design.x.values @ beta
    for term, covariance in zip(design.random, covariances, strict=True):
        # The symmetric root is unique, and exists for a singular Σ.
        variances, axes = np.linalg.eigh(covariance)
        root = (axes * np.sqrt(variances.clip(0))) @ axes.T
        b = rng.standard_normal((term.levels, len(root))) @ root
        eta += (term.z.values * b[term.level]).sum(axis=1)
    return family.draw(eta, np.asarray(auxiliary, float), trials, rng)
