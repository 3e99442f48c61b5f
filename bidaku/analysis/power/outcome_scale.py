"""Between a model's linear predictor η and the outcome's own units, such as milliseconds."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from bidaku.analysis.mixed.design import ModelMatrices
from bidaku.analysis.mixed.families import Family
from bidaku.analysis.mixed.families.links import LOG
from bidaku.analysis.mixed.families.ordinal import scores
from bidaku.analysis.mixed.functions import OVER_ALL_ROWS, functions_in
from bidaku.analysis.mixed.inference.transformations import Transformation
from bidaku.analysis.mixed.model_frame import ModelFrame, Responses
from bidaku.analysis.mixed.variables import Factor, Floats
from bidaku.analysis.power.planned import PlannedModel
from bidaku.errors import UserError

_FAR = 50
"""An ordinal model's mean has reached an end of the scale by this η."""
_POSITIVE = (0, 1e8)
"""The limits of a mean time or count. A day is under 10⁸ ms."""


@dataclass(frozen=True, eq=False)
class OutcomeScale:
    family: Family
    frame: ModelFrame
    levels: tuple[str, ...]
    """An ordinal outcome's steps."""
    limits: tuple[float, float]
    """Any mean of the outcome lies between these."""
    is_guessed: bool
    """Whether the frame's outcomes only hold the place of real ones."""

    @classmethod
    def of(cls, planned: PlannedModel, pilot: ModelMatrices | None = None) -> Self:
        family, frame = planned.family, (pilot or planned.design).frame
        y, (column, *others) = family.responses(frame, {})[0], frame.formula.response
        limits = (-np.inf, np.inf)
        if family.name == "binomial" or (not others and planned.is_share(column)):
            limits = (0, 1)
        elif y.levels:
            limits = (scores(y)[0], scores(y)[-1])
        elif planned.is_rated:
            limits = (planned.sample[column].min(), planned.sample[column].max())
        elif family.name != "gaussian" or (is_time(column) and not others):
            limits = _POSITIVE
        return cls(family, frame, y.levels, limits, pilot is None)

    @property
    def name(self) -> str:
        """What the values are of."""
        if self.family.name == "binomial":
            return "the proportion"
        return f"the mean {self.column}" if self.levels else self.column

    @property
    def column(self) -> str:
        outcome = self.frame.formula.outcome[0]
        return outcome.column if len(outcome.columns) == 1 else str(outcome)

    @property
    def unit(self) -> str:
        """What η is measured in."""
        if self.family.link.name == "inverse":
            return "reciprocals"
        return self.family.link.unit or f"the units of {self.frame.formula.outcome[0]}"

    @property
    def is_transformed(self) -> bool:
        is_discrete = self.family.name in ("binomial", "ordinal")
        return not (is_discrete or self.frame.formula.outcome[0].is_column)

    @property
    def is_positive(self) -> bool:
        return self.limits == _POSITIVE

    @property
    def is_logged(self) -> bool:
        """Whether an effect multiplies the outcome, and so means the same at any baseline."""
        return [step.curve for step in self._transformation.steps[:1]] == [LOG]

    def allows(self, *values: float) -> bool:
        return all(self.limits[0] < each < self.limits[1] for each in values)

    def value_at(self, eta: float, auxiliary: Floats) -> float:
        """Return the outcome that is expected at η, with the random effects at 0."""
        y = Responses(np.zeros(1), np.ones(1), self.levels)
        with np.errstate(all="ignore"):
            mean, _ = self.family.mean(y, np.array([eta + self.frame.offset.mean()]), auxiliary)
            return float(self._transformation.undone(mean)[0][0])

    def eta_at(self, value: float, auxiliary: Floats) -> float:
        """Undo `value_at`, or refuse a value that the outcome cannot have."""
        if self.allows(value):
            if self.levels:
                from scipy.optimize import brentq

                return float(brentq(lambda x: self.value_at(x, auxiliary) - value, -_FAR, _FAR))
            with np.errstate(all="ignore"):
                (eta,) = self.family.link.of(self._transformation.applied(np.array([value])))
            if np.isfinite(eta):
                return float(eta - self.frame.offset.mean())
        raise UserError(
            f"That would make {self.name} {value:g}, which is at or beyond the end of its scale"
            f"{self.extent}. State another baseline or change."
        )

    @property
    def extent(self) -> str:
        low, high = self.limits
        return "" if self.is_positive or np.isinf(high) else f", from {low:g} to {high:g}"

    def change_of(self, effect: float, halvings: int, eta: float, auxiliary: Floats) -> float:
        """Return the difference that a coefficient makes to the outcome, or NaN if it cannot.

        With no `halvings` it is the step up from η. Two sum-coded levels lie either side of η, and
        each further such factor doubles an interaction's difference between differences.
        """
        start = eta - effect if halvings else eta
        low, high = (self.value_at(each, auxiliary) for each in (start, eta + effect))
        return (high - low) * 2.0 ** max(halvings - 1, 0) if self.allows(low, high) else np.nan

    def effect_of(self, change: float, halvings: int, eta: float, auxiliary: Floats) -> float:
        """Undo `change_of`, or refuse a change for which the scale has no room."""
        usual = self.value_at(eta, auxiliary)
        if not change:
            return 0
        if not halvings:
            return self.eta_at(usual + change, auxiliary) - eta
        from scipy.optimize import brentq

        def excess(size: float) -> float:
            made = self.change_of(size, halvings, eta, auxiliary)
            return float(np.nan_to_num(abs(made / change) - 1, nan=1))

        size = brentq(excess, 0, 1e10, xtol=1e-18, maxiter=500) if self.allows(usual) else 0
        if abs(excess(size)) > 1e-6:
            raise UserError(
                f"Where {self.name} is {usual:.4g}, a change of {change:g} goes beyond the end of "
                f"its scale{self.extent}. State another baseline or change."
            )
        return float(size * np.sign(change * self.change_of(size, halvings, eta, auxiliary)))

    def as_recorded(self, y: Responses) -> Floats:
        """Return responses as the outcome's column would hold them."""
        if self.levels:
            return scores(y).take(y.values.astype(int))
        with np.errstate(all="ignore"):
            return self._transformation.undone(y.values)[0]

    @cached_property
    def _transformation(self) -> Transformation:
        if not self.is_transformed:
            return Transformation()
        outcome = self.frame.formula.outcome[0]
        if self.is_guessed and functions_in(outcome.expression).intersection(OVER_ALL_ROWS):
            raise UserError(
                f"`{outcome}` depends on the data, so it has no units without a pilot. Give a "
                f"pilot, or model `{outcome.column}` without standardising it."
            )
        return Transformation.of(self.frame)


def is_time(column: str) -> bool:
    return column.endswith("_ms")


def halvings_of(design: ModelMatrices) -> dict[str, int]:
    """Count each coefficient's factors that are coded 1 and −1. Their titles name no level."""
    factors = {str(name) for name, values in design.values.items() if isinstance(values, Factor)}
    titled = zip(design.x.names, design.x.titles, strict=True)
    return {name: len(factors.intersection(title.split(" × "))) for name, title in titled}
