"""Sensitivity and bias in yes-no answers (Macmillan & Creelman 2005).

With H for the rate of yes to signals, and F for that to noise,

    d′ = z(H) − z(F)        c = −(z(H) + z(F)) / 2

A probit model's marginal means are z(H) and z(F) (DeCarlo 1998).
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import pandas as pd
from scipy.special import ndtri

from bidaku.analysis.declared.participant_cells import conditions_of, sides_of, with_sides
from bidaku.analysis.mixed import MixedModel
from bidaku.analysis.mixed.inference.significance import Effect
from bidaku.study.settings.analyses import PlannedComparison

CORRECTION = (
    "the log-linear correction, which adds 0.5 to each count of hits, misses, false alarms and "
    "correct rejections (Hautus, 1995)"
)


class SignalDetection(NamedTuple):
    d_prime: Effect
    criterion: Effect
    participants: pd.DataFrame
    """`participant`, any factors, `hits`, `signals`, `false_alarms`, `noises`, `d_prime` and
    `criterion`. Only those who had both kinds of trial are listed."""


def z_of_rate(yeses: Any, trials: Any) -> Any:
    """Return z of a rate, with the `CORRECTION` that keeps it finite."""
    return ndtri((yeses + 0.5) / (trials + 1))


def signal_detection(
    model: MixedModel, rows: pd.DataFrame, signal: PlannedComparison, between: Sequence[str]
) -> SignalDetection:
    variable, sides = sides_of(model, signal)
    hit, false_alarm = (model.design.mean_row(variable, side) for side in sides)
    answers = with_sides(model, rows, signal)
    parts = (answers[answers["side"] == side].drop(columns=["side", "cell"]) for side in (0, 1))
    signals, noises = (part.groupby("participant").sum() for part in parts)
    own = pd.concat([signals, noises], axis=1, join="inner").astype(int)
    own = own.set_axis(["hits", "signals", "false_alarms", "noises"], axis=1)
    z_hit = z_of_rate(own["hits"], own["signals"])
    z_false = z_of_rate(own["false_alarms"], own["noises"])
    own = own.assign(d_prime=z_hit - z_false, criterion=-(z_hit + z_false) / 2)
    conditions = conditions_of(rows, between).rename(columns=lambda x: x + "_" * (x in own))
    own = conditions.join(own, how="inner")
    return SignalDetection(
        Effect.of("d′", hit - false_alarm, model.estimates),
        Effect.of("criterion", -(hit + false_alarm) / 2, model.estimates),
        own.rename_axis("participant").reset_index(),
    )
