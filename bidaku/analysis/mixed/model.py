"""What can be asked of a fitted model."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd
from scipy.special import ndtri

from bidaku.analysis.mixed.design import ModelMatrices
from bidaku.analysis.mixed.estimation import Estimates, FitProblem, draw_responses
from bidaku.analysis.mixed.families import LOGISTIC, Family, Gaussian, Ordinal
from bidaku.analysis.mixed.formula import INTERCEPT, by_name
from bidaku.analysis.mixed.inference import term_tests
from bidaku.analysis.mixed.inference.marginal_means import (
    ReferenceGrid,
    Scale,
)
from bidaku.analysis.mixed.inference.multiplicity import Adjustment, adjusted
from bidaku.analysis.mixed.inference.significance import Effect, TermTest
from bidaku.analysis.mixed.model_frame import Responses
from bidaku.analysis.mixed.summary import (
    VarianceComponent,
    as_in_lme4,
    frame_of_tests,
    random_effect_rows,
    shown_table,
    size_text,
    table_of_tests,
    table_of_variances,
)
from bidaku.analysis.mixed.variables import Factor, Floats
from bidaku.analysis.result import Files, Part, Result, as_json
from bidaku.analysis.result_table import ResultTable
from bidaku.errors import UserError
from bidaku.options import look_up
from bidaku.tables import cell_text

if TYPE_CHECKING:
    from bidaku.analysis.trial_table import Sample

_CORRECTED = ("term", "small_sample_df", "small_sample_p", "low", "high")
_LEAST_QUANTILE = 1e-15


def fit_design(
    design: ModelMatrices, reference: Mapping[str, str], family: Family = LOGISTIC
) -> "MixedModel":
    """Fit a model to the responses in its own rows."""
    y, success = family.responses(design.frame, reference)
    problem = FitProblem.of(design, family)
    return MixedModel(design, problem, y, problem.fit(y), success)


@dataclass(frozen=True, eq=False, repr=False)
class MixedModel(Result):
    """A fitted mixed model. Its tables are DataFrames, and it prints its coefficients."""

    design: ModelMatrices
    problem: FitProblem
    y: Responses
    estimates: Estimates
    success: str
    """What is modelled: `response = yes`, or `log(rt_ms)`."""
    sample: "Sample | None" = None
    """Who gave the responses, if they came from a table of trials."""
    data_notes: Sequence[str] = ()
    """What a reader should know of how the rows were chosen."""

    @property
    def family(self) -> Family:
        return self.problem.family

    @property
    def dropped(self) -> int:
        """How many rows were left out for a missing value."""
        return self.design.frame.dropped

    @property
    def observations(self) -> int:
        return len(self.design.rows)

    @property
    def log_likelihood(self) -> float:
        """Under REML, the restricted log-likelihood, as lmer gives it."""
        return self.estimates.log_likelihood

    @property
    def parameters(self) -> int:
        fit = self.estimates
        return len(self._shown) + len(fit.theta) + len(fit.auxiliary)

    @property
    def aic(self) -> float:
        return -2 * self.log_likelihood + 2 * self.parameters

    @property
    def bic(self) -> float:
        return -2 * self.log_likelihood + float(np.log(self.observations)) * self.parameters

    @property
    def singular(self) -> bool:
        """Whether some combination of random effects has no variance. The fit is still valid."""
        return any(self.estimates.singular)

    @property
    def terms(self) -> list[str]:
        """The fixed terms that can be tested, in R's order."""
        return [term for term in dict.fromkeys(self.design.x.terms) if term != INTERCEPT]

    @property
    def fixed_effects(self) -> pd.DataFrame:
        """A row for each coefficient, with its test and its 95% interval."""
        return frame_of_tests(Effect, self.coefficients)

    @property
    def thresholds(self) -> pd.DataFrame:
        """An ordinal model's cut points, as clmm gives them. Other models have none."""
        return frame_of_tests(Effect, self.cut_points)

    @property
    def dispersion(self) -> dict[str, float]:
        """A Gaussian model's residual SD, `sigma`, or a gamma model's `shape`."""
        name = self.family.auxiliary_name
        return {name: float(self.estimates.auxiliary[0])} if name else {}

    @property
    def random_effects(self) -> pd.DataFrame:
        """A row for each random effect: its `group`, their `levels`, its `term` and its `sd`."""
        rows = random_effect_rows(self.variance_components)
        return pd.DataFrame(rows, columns=["group", "levels", "term", "sd"])

    @property
    def _shown(self) -> range:
        """The coefficients' places in β. Thresholds stand for an ordinal model's intercept."""
        return range(isinstance(self.family, Ordinal), len(self.design.x.names))

    @property
    def coefficients(self) -> list[Effect]:
        names = self.design.x.names
        return [self._effect(names[index], np.eye(len(names))[index]) for index in self._shown]

    @property
    def cut_points(self) -> list[Effect]:
        """The rows of `thresholds`."""
        fit, names = self.estimates, list(map("|".join, pairwise(self.y.levels)))
        rows = np.eye(len(fit.covariance))
        places = enumerate(names, len(fit.beta))
        return [Effect.of(name, rows[place] - rows[0], fit) for place, name in places]

    @property
    def variance_components(self) -> list[VarianceComponent]:
        fit = self.estimates
        terms = zip(self.design.random, fit.covariances, fit.singular, strict=True)
        return [VarianceComponent.of(*each, fit.unit) for each in terms]

    @property
    def notes(self) -> list[str]:
        """What a reader of the coefficients needs to be told."""
        notes = [*self.design.notes(self.family.link.unit), *self.design.frame.row_notes]
        notes += self.family.notes(self.y, self.estimates.eta)
        if groups := dict.fromkeys(
            each.group for each in self.variance_components if each.singular
        ):
            notes.append(
                f"The fit is singular: some combination of the random effects by "
                f"{' and by '.join(groups)} has no variance. That is not an error."
            )
        return [*notes, *self.data_notes]

    def contrast(self, weights: Mapping[str, float], name: str | None = None) -> Effect:
        """Return the Wald test of Σ weight × coefficient."""
        places = {self.design.x.names[index]: index for index in self._shown}
        vector = np.zeros(len(self.design.x.names))
        for coefficient, weight in weights.items():
            vector[look_up("coefficient", coefficient, places)] = weight
        label = " ".join(f"{weight:+g} × {each}" for each, weight in weights.items())
        return self._effect(name or label, vector)

    def compare(self, column: str, level: Any, other: Any) -> Effect:
        """Return the Wald test of `level` minus `other`, whatever the coding. A list is averaged.

        Where the factor interacts, this averages over other factors' levels, with numbers at
        their means.
        """
        factors = {x: found for x, found in self.design.values.items() if isinstance(found, Factor)}
        variable = look_up("factor", column, by_name(factors))
        places = {each: index for index, each in enumerate(factors[variable].levels)}
        sides = [
            [cell_text(each) for each in (side if isinstance(side, list | tuple) else [side])]
            for side in (level, other)
        ]
        one, two = (
            self.design.mean_row(
                variable, [look_up("level", factors[variable].level(x) or x, places) for x in side]
            )
            for side in sides
        )
        return self._effect(f"{column}: {' against '.join(map(' and '.join, sides))}", one - two)

    def reference_grid(self, at: Mapping[str, Any] | None = None) -> ReferenceGrid:
        """Return what `marginal_means` and `simple_effects` come from, as `Effect`s."""
        return ReferenceGrid(self.design, self.y, self.estimates, at or {})

    def marginal_means(
        self,
        *columns: str,
        at: Mapping[str, Any] | None = None,
        scale: Scale = "response",
        chance: float | None = None,
        adjust: Adjustment = "none",
    ) -> pd.DataFrame:
        """Return the estimated mean at each combination of these columns' levels, as emmeans does.

        Other factors' levels count equally, and numbers are at their means, unless `at` gives
        their values. The response scale is that of the outcome's column: a probability, a mean
        rating, or the milliseconds behind `log(rt_ms)`. Given `chance`, a value on that scale,
        each mean is tested against it.
        """
        return frame_of_tests(Effect, self.reference_grid(at).means(columns, scale, chance, adjust))

    def simple_effects(
        self,
        column: str,
        by: str | Sequence[str] = (),
        *,
        at: Mapping[str, Any] | None = None,
        scale: Scale = "link",
        adjust: Adjustment = "tukey",
    ) -> pd.DataFrame:
        """Compare every pair of a column's marginal means, within each combination of `by`."""
        within = [by] if isinstance(by, str) else by
        return frame_of_tests(
            Effect, self.reference_grid(at).differences(column, within, scale, adjust)
        )

    def against_chance(self, chance: float) -> Effect:
        """Test whether the overall marginal mean, on the response scale, differs from `chance`."""
        return self.reference_grid().means((), "response", chance)[0].effect

    def adjusted(self, tests: Sequence[Effect], method: Adjustment = "holm") -> pd.DataFrame:
        """Correct several comparisons or coefficients for being made together."""
        return frame_of_tests(Effect, adjusted(tests, method))

    def _effect(self, name: str, weights: Floats) -> Effect:
        if not (weights.any() and np.isfinite(weights).all()):
            raise UserError(f"The comparison “{name}” tests nothing. Compare two fixed effects.")
        return Effect.of(name, weights, self.estimates)

    def wald_tests(self) -> pd.DataFrame:
        """Test each fixed term's coefficients at once: by χ², or in a Gaussian model by F."""
        return frame_of_tests(TermTest, self.term_tests("wald"))

    def anova(self) -> pd.DataFrame:
        """Return type III Wald tests, which unlike `wald_tests` do not depend on the coding."""
        return frame_of_tests(TermTest, self.term_tests("anova"))

    def likelihood_ratio_tests(
        self, kind: Literal["sequential", "drop"], terms: Sequence[str] | None = None
    ) -> pd.DataFrame:
        """Test fixed terms by refitting. Every model that is compared has all the random effects.

        `sequential` adds the fixed terms one by one, in the order of `terms` or else R's. `drop`
        takes each term's columns out of the full model, leaving its interactions in. Gaussian
        models are compared by maximum likelihood, and not by REML.
        """
        return frame_of_tests(TermTest, self.term_tests(kind, terms))

    def term_tests(
        self,
        kind: Literal["wald", "anova", "sequential", "drop"],
        terms: Sequence[str] | None = None,
    ) -> list[TermTest]:
        """Return the rows of `wald_tests`, of `anova` or of `likelihood_ratio_tests`."""
        known = {term: term for term in self.terms}
        tested = [look_up("fixed term", term, known) for term in dict.fromkeys(terms or known)]
        if kind in ("wald", "anova"):
            return term_tests.wald_tests(kind, tested, self.design, self.estimates)
        return term_tests.likelihood_ratio_tests(kind, tested, self.problem, self.y, self.estimates)

    def fitted(self, *, random: bool = True) -> pd.Series:
        """Return each row's probability or mean, with the random effects at their modes or at 0."""
        fit = self.estimates
        eta = fit.eta if random else self.design.frame.offset + self.design.x.values @ fit.beta
        return pd.Series(self.family.mean(self.y, eta, fit.auxiliary)[0], self.design.rows)

    def residuals(self, seed: int | np.random.Generator = 0) -> pd.Series:
        """Return residuals that are about standard normal if the model is right.

        Each is the normal quantile of its response, given the random effects' modes. A discrete
        response covers a range of quantiles, and `seed` picks one (Dunn & Smyth 1996).
        """
        fit = self.estimates
        if isinstance(self.family, Gaussian):
            return pd.Series((self.y.values - fit.eta) / fit.auxiliary[0], self.design.rows)
        low, high = self.family.quantiles(self.y, fit.eta, fit.auxiliary)
        drawn = low + (high - low) * np.random.default_rng(seed).random(len(low))
        return pd.Series(ndtri(drawn.clip(_LEAST_QUANTILE, 1 - _LEAST_QUANTILE)), self.design.rows)

    def simulate(self, seed: int | np.random.Generator) -> pd.Series:
        """Draw new responses for the same rows, from new participants and items.

        They are on the scale of the formula's outcome. An ordinal model's are a categorical.
        """
        design, fit, rng = self.design, self.estimates, np.random.default_rng(seed)
        y = draw_responses(
            design, fit.beta, fit.covariances, self.y.trials, rng, self.family, fit.auxiliary
        )
        if y.levels:
            codes = np.array(y.levels, int)[y.values.astype(int)] - 1
            levels = pd.Index(self.y.levels)
            return pd.Series(pd.Categorical.from_codes(codes, levels, ordered=True), design.rows)
        return pd.Series(y.values.astype(float if self.dispersion else int), design.rows)

    def to_dict(self) -> dict[str, Any]:
        effects, family = self.coefficients, self.family
        return {
            "formula": self.design.formula.text,
            "family": family.name,
            "link": family.link.name,
            **({"reml": family.reml} if isinstance(family, Gaussian) else {}),
            "success": self.success,
            "observations": self.observations,
            "dropped": self.dropped,
            "fixed_effects": list(map(as_in_lme4, effects)),
            **({"thresholds": list(map(as_in_lme4, self.cut_points))} if self.y.levels else {}),
            "small_sample": [{key: getattr(each, key) for key in _CORRECTED} for each in effects],
            **self.dispersion,
            "random_effects": [asdict(each) for each in self.variance_components],
            "log_likelihood": self.log_likelihood,
            "parameters": self.parameters,
            "aic": self.aic,
            "bic": self.bic,
            "singular": self.singular,
            "notes": self.notes,
        }

    @property
    def tables(self) -> dict[str, ResultTable]:
        sds = self.random_effects.drop(columns="levels")
        fixed = ResultTable(
            "fixed_effects", "Fixed effects", self.fixed_effects, sample=self.sample
        )
        random = ResultTable("random_effects", "Random effects", sds, sample=self.sample)
        cuts = ResultTable("thresholds", "Thresholds", self.thresholds, sample=self.sample)
        return {table.name: table for table in (fixed, random, *[cuts] * bool(self.y.levels))}

    def overview(self, further: Sequence[ResultTable] = ()) -> list[Part]:
        """`further` tables, such as tests, go between the estimates and the notes."""
        spread = "".join(f", {name} {size_text(value)}" for name, value in self.dispersion.items())
        heading = (
            f"{self.design.formula.text}\n{self.family.heading(self.success)}, from "
            f"{self.observations} rows. Log-likelihood {self.log_likelihood:.3f}, "
            f"AIC {self.aic:.1f}{spread}."
        )
        fixed = table_of_tests("Fixed effects", self.coefficients)
        sizes = [
            {x: getattr(each, x) for x in ("term", "estimate", "se")} for each in self.cut_points
        ]
        cuts = shown_table("Thresholds", sizes)
        tables = fixed, cuts, table_of_variances(self.variance_components), *further
        return [heading, *(table for table in tables if table.rows), "\n".join(self.notes)]

    def iter_files(self) -> Files:
        yield "model.json", as_json(self.to_dict()).encode()
        yield from super().iter_files()
