"""Bayes factors for an effect of a stated size (Dienes 2014).

The likelihood is normal, with the estimate b and its standard error s. Under H₁ the effect is
half-normal, with the predicted effect h as its scale and its direction. With v = s² + h²,

    B = 2 N(b; 0, v) Φ(bh / (s√v)) / N(b; 0, s²)

The robustness region (Dienes 2019) is the range of h around the predicted one that gives the same
conclusion.
"""

from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import log_ndtr

from bidaku.analysis.mixed.design import Matrix
from bidaku.analysis.mixed.inference.significance import Effect
from bidaku.errors import UserError
from bidaku.options import suggest

_LOG_CRITERION = np.log(3)
_STEPS = np.logspace(0, 8, 801)
"""The region's ends are sought up to this many times further, or nearer, than the prediction."""


class BayesFactor(NamedTuple):
    term: str
    estimate: float
    se: float
    predicted: float
    bayes_factor: float
    """For an effect, against none."""
    favours: Literal["an effect", "no effect", "neither"]
    """By whether it is over 3, or under 1/3."""
    smallest: float
    largest: float
    """The predicted effects nearest to 0 and furthest from it that give the same conclusion."""


def bayes_factor(effect: Effect, predicted: float) -> BayesFactor:
    b, s = effect.estimate, effect.se

    def log_factor(h: float) -> float:
        v = s**2 + h**2
        ratio = (b * h / s) ** 2 / v / 2 - np.log(v / s**2) / 2
        return float(np.log(2) + ratio + log_ndtr(b * h / s / np.sqrt(v)))

    def conclusion(h: float) -> int:
        return int(np.sign(found)) if abs(found := log_factor(h)) > _LOG_CRITERION else 0

    def end(sizes: list[float], otherwise: float) -> float:
        for inside, outside in pairwise(sizes):
            if (beyond := conclusion(outside)) != reached:
                line = (reached or beyond) * _LOG_CRITERION
                return float(brentq(lambda h, y: log_factor(h) - y, inside, outside, (line,)))
        return otherwise

    reached = conclusion(predicted)
    return BayesFactor(
        *(effect.term, b, s, predicted),
        float(np.exp(min(log_factor(predicted), 700))),
        "neither" if not reached else "an effect" if reached > 0 else "no effect",
        end((predicted / _STEPS).tolist(), 0.0),
        end((predicted * _STEPS).tolist(), predicted * np.inf),
    )


def coefficient_named(name: str, x: Matrix) -> str:
    """Return the coefficient that has this name, or is the only one of the term that has it."""
    own = [each for each, term in zip(x.names, x.terms, strict=True) if name in (each, term)]
    if len(own) > 1:
        raise UserError(
            f"`{name}` has several coefficients. Name one, such as `{own[0]}`, or a comparison."
        )
    if not own:
        raise UserError(
            f"`{name}` is no coefficient, named comparison or known `chance`. "
            + suggest(name, x.names)
        )
    return own[0]
