"""The way back from a transformed outcome, such as `log(rt)` or `-1000 / rt`, to its column."""

from typing import NamedTuple, Self

import numpy as np

from bidaku.analysis.mixed.evaluation import Evaluator
from bidaku.analysis.mixed.expressions import Call, deparse
from bidaku.analysis.mixed.families.links import IDENTITY, INVERSE, LOG, LOGIT, Link
from bidaku.analysis.mixed.functions import operands, unwrapped
from bidaku.analysis.mixed.model_frame import ModelFrame
from bidaku.analysis.mixed.variables import Floats
from bidaku.errors import UserError


def _power(exponent: float) -> Link:
    def inverse(y: Floats) -> Floats:
        return np.asarray(np.maximum(y, 0) ** (1 / exponent))

    return Link("power", "", lambda x: x**exponent, inverse, lambda y: inverse(y) / y / exponent)


_CURVES = {
    **dict.fromkeys(["+", "-", "*", "/", "scale", "center", "as.numeric"], IDENTITY),
    **dict.fromkeys(["log", "log2", "log10"], LOG),
    "log1p": Link("log1p", "", np.log1p, np.expm1, np.exp),
    "exp": Link("exp", "", np.exp, np.log, INVERSE.of),
    "sqrt": _power(0.5),
    "qlogis": LOGIT,
}


class _Step(NamedTuple):
    """y = shift + slope × curve(x)."""

    curve: Link
    slope: float
    shift: float


class Transformation(NamedTuple):
    steps: tuple[_Step, ...] = ()
    """From the outermost function inwards."""

    @classmethod
    def of(cls, frame: ModelFrame) -> Self:
        """An outcome that is made from several columns, such as `after - before`, is kept whole."""
        (outcome,), steps = frame.formula.outcome, []
        evaluator, expression = Evaluator(frame.columns), unwrapped(outcome.expression)
        while isinstance(expression, Call) and evaluator.kind(expression) == "number":
            if expression.function == "ifelse":
                break
            given = operands(expression)
            values = [evaluator.numbers(each)[frame.kept] for each in given]
            if len(varying := [place for place, x in enumerate(values) if np.ptp(x)]) != 1:
                break
            (place,), curve = varying, _CURVES.get(expression.function)
            if expression.function == "^" and not place and (values[0] >= 0).all():
                curve = _power(values[1][0])
            elif place and expression.function not in "+-*":
                curve = INVERSE if expression.function == "/" else None
            if curve is None:
                raise UserError(
                    f"`{deparse(expression)}` cannot be undone, so the model has no response "
                    "scale. Use the link scale, or make that column beforehand."
                )
            inner, outer = curve.of(values[place]), evaluator.numbers(expression)[frame.kept]
            low, high = inner.argmin(), inner.argmax()
            slope = (outer[high] - outer[low]) / (inner[high] - inner[low])
            steps.append(_Step(curve, slope, outer[low] - slope * inner[low]))
            expression = unwrapped(given[place])
        return cls(tuple(steps))

    def applied(self, x: Floats) -> Floats:
        for curve, slope, shift in reversed(self.steps):
            x = shift + slope * curve.of(x)
        return x

    def undone(self, y: Floats) -> tuple[Floats, Floats]:
        """Return the column's values, and their derivatives by y."""
        derivative = np.ones_like(y)
        for curve, slope, shift in self.steps:
            inside = (y - shift) / slope
            y, derivative = curve.inverse(inside), derivative * curve.derivative(inside) / slope
        return y, derivative
