"""Split-half reliability, by permutation (Parsons, Kruijt & Fox 2019).

Each participant's rows are split at random within each cell of the model's factors, since an effect
that fell unevenly would pass for noise. Both halves are scored. Their correlation over participants
is averaged over the splits, and stepped up to the whole length by Spearman and Brown's 2r / (1 +
r). A negative r is stepped up as 2r / (1 + |r|), to stay over −1.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd

from bidaku.analysis.declared.participant_cells import (
    conditions_of,
    factors_of,
    responses_of,
    with_sides,
)
from bidaku.analysis.declared.signal_detection import z_of_rate
from bidaku.analysis.mixed import MixedModel
from bidaku.analysis.mixed.variables import Floats, Integers
from bidaku.errors import UserError
from bidaku.study.settings.analyses import Analysis, PlannedComparison

SPLITS = 1000
_FEWEST_PARTICIPANTS = 5
Score = Callable[[Floats, Floats], Floats]


class Reliability(NamedTuple):
    measure: str
    reliability: float
    low: float
    high: float
    """The middle 95% of the splits. It leaves out the error of sampling participants."""
    participants: int


def reliabilities(
    model: MixedModel, rows: pd.DataFrame, analysis: Analysis, between: Sequence[str]
) -> list[Reliability]:
    """Return that of each participant's mean, of their differences, and of their d′.

    A measure is left out if too few people have two rows of each kind that it needs.
    """
    levels = conditions_of(rows, between)
    conditions = pd.Series(list(map(str, levels.to_numpy(object).tolist())), levels.index)
    everything = responses_of(model, rows).assign(side=0)
    found = [split_half(f"mean {analysis.outcome}", everything, conditions)]
    for each in _differences(model, analysis):
        with suppress(UserError):
            name, score = ("d′", z_of_rate) if each is analysis.signal else (str(each), np.divide)
            found.append(split_half(name, with_sides(model, rows, each), conditions, score))
    return [each for each in found if each]


def _differences(model: MixedModel, analysis: Analysis) -> Iterator[PlannedComparison]:
    """Yield the declared comparisons, and one for each other factor that has two levels."""
    declared = [*analysis.comparisons, *filter(None, [analysis.signal])]
    yield from declared
    for variable, factor in factors_of(model).items():
        if len(factor.levels) == 2 and all(x.factor != str(variable) for x in declared):
            first, second = factor.levels
            yield PlannedComparison(factor=str(variable), levels=(second,), against=(first,))


def _halvings(sizes: Sequence[int], rng: np.random.Generator) -> Integers:
    """Return a row for each split, with 1 for half of each cell's places and 0 for the others."""

    def shuffled(size: int, start: Integers | int = 0) -> Integers:
        return rng.permuted((np.tile(np.arange(size), (SPLITS, 1)) + start) % 2, axis=1)

    # The odd cells' spare rows are themselves shared out evenly.
    spare = iter(shuffled(sum(size % 2 for size in sizes)).T[:, :, None])
    return np.hstack([shuffled(size, next(spare) if size % 2 else 0) for size in sizes])


def split_half(
    measure: str, responses: pd.DataFrame, conditions: pd.Series, score: Score = np.divide
) -> Reliability | None:
    """The measure is the `score` of side 0, less that of any side 1.

    Scores are centred in each condition, so that its effect does not pass for a trait of people.
    """
    rng, sides = np.random.default_rng(0), responses["side"].nunique()
    cells = responses.groupby(["participant", "side"])["total"].size()
    is_usable = cells.ge(2).groupby("participant").sum().eq(sides)
    people = is_usable.index[is_usable]
    if len(people) < _FEWEST_PARTICIPANTS:
        return None
    halves = np.zeros((len(people), 2, SPLITS))
    usable = responses[responses["participant"].isin(people)]
    for (person, side), own in usable.groupby(["participant", "side"]):
        # Sorted, so that the splits do not depend on the order of a table's rows.
        own = own.sort_values(["cell", "total", "trials"])
        values = own[["total", "trials"]].to_numpy(float)
        first = _halvings(np.unique(own["cell"], return_counts=True)[1].tolist(), rng) @ values
        scores = [score(*half.T) for half in (first, values.sum(axis=0) - first)]
        halves[people.get_loc(person)] += np.array(scores) * (-1 if side else 1)
    codes = pd.factorize(conditions[people])[0]
    for code in np.unique(codes):
        halves[codes == code] -= halves[codes == code].mean(axis=0)
    spread = np.sqrt((halves**2).sum(axis=0).prod(axis=0))
    varies = spread > 1e-12
    if varies.mean() < 0.5:
        return None
    r = halves.prod(axis=1).sum(axis=0)[varies] / spread[varies]
    found = np.array([r.mean(), *np.quantile(r, [0.025, 0.975])])
    middle, low, high = (2 * found / (1 + np.abs(found))).tolist()
    return Reliability(measure, middle, low, high, len(people))
