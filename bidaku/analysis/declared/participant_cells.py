"""A fitted model's own responses, by participant and by the sides of a comparison."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bidaku.analysis.mixed import MixedModel
from bidaku.analysis.mixed.families.ordinal import scores
from bidaku.analysis.mixed.formula import Variable, by_name
from bidaku.analysis.mixed.variables import Factor
from bidaku.options import look_up
from bidaku.study.settings.analyses import PlannedComparison


def responses_of(model: MixedModel, rows: pd.DataFrame) -> pd.DataFrame:
    """Return each modelled row's `participant`, its `total`, the `trials` that it sums, and a
    number for its `cell` of the model's factors."""
    y = model.y
    totals = scores(y)[y.values.astype(int)] if y.levels else y.values
    people = rows["participant"].to_numpy(object)[model.design.frame.kept]
    codes = [np.zeros(len(people)), *(each.codes for each in factors_of(model).values())]
    cells = np.unique(np.column_stack(codes), axis=0, return_inverse=True)[1].ravel()
    return pd.DataFrame({"participant": people, "total": totals, "trials": y.trials, "cell": cells})


def conditions_of(rows: pd.DataFrame, between: Sequence[str]) -> pd.DataFrame:
    """Return the levels of the between-participant factors, indexed by participant."""
    firsts = rows.drop_duplicates("participant")
    return firsts[list(between)].set_axis(firsts["participant"].to_numpy(object))


def factors_of(model: MixedModel) -> dict[Variable, Factor]:
    return {name: x for name, x in model.design.values.items() if isinstance(x, Factor)}


def sides_of(model: MixedModel, compared: PlannedComparison) -> tuple[Variable, list[list[int]]]:
    """Return the comparison's factor, and the places of its `levels` and of those `against`."""
    factors = factors_of(model)
    variable = look_up("factor", compared.factor, by_name(factors))
    factor = factors[variable]
    places = {level: place for place, level in enumerate(factor.levels)}
    sides = compared.levels, compared.against
    return variable, [[look_up("level", factor.level(x) or x, places) for x in s] for s in sides]


def with_sides(model: MixedModel, rows: pd.DataFrame, compared: PlannedComparison) -> pd.DataFrame:
    """Return the compared responses, with a `side` of 0 for `levels` or 1 for `against`."""
    variable, sides = sides_of(model, compared)
    is_first, is_second = (np.isin(factors_of(model)[variable].codes, side) for side in sides)
    return responses_of(model, rows).assign(side=is_second.astype(int))[is_first | is_second]
