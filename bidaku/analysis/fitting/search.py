"""The settings at which a learner is tried. They never depend on the participants' answers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, product
from math import inf, prod
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bidaku.analysis.learner_choice import LIMITS, usual_search
from bidaku.errors import UserError
from bidaku.models.declaration import Value
from bidaku.models.learner import Learner, spelled
from bidaku.models.limits import limit_names
from bidaku.options import Options, SettingError, suggest

CellSettings = Callable[[str, Mapping[str, str]], Mapping[str, Any]]
"""From a learner's name and a cell's factor levels to that learner's fixed settings there."""
Free = Sequence[str] | Mapping[str, Sequence[Any] | None]
"""Settings to search together: their names, or the values of each (None for its own grid).

The name `limits` adds each limit in turn, with the learner's other settings at their usual values.
"""
Fixed = Mapping[str, Mapping[str, Any]]
"""By condition, the settings that are not searched."""
IDENTITY = "identity"
"""A learner with a switch of this name is fitted both ways, unless it is fixed or searched."""
UNSET = -1
"""The place, on an axis, of a candidate that leaves that setting as it is."""

_LIMITS_IN_TURN: dict[str, tuple[Value, ...]] = {
    "attention": (0.04, 0.15, 0.5),
    "capacity": (100, 400),
    "decay": (0.002, 0.01),
}


@dataclass(frozen=True, eq=False)
class Search:
    learner: Learner
    axes: Mapping[str, Sequence[Value]]
    """The values of each searched setting, in rising order."""
    places: NDArray[np.int64]
    """A row for each candidate, with its place on each axis."""
    settings: Mapping[str, Sequence[Options]]
    """For each condition, every candidate's checked settings."""
    name: str
    """The learner's, unless this is its second fit, without the identity variable."""
    limits: Sequence[str] = ()
    """The axes that are tried in turn. Their candidates come after those of the grid."""

    @property
    def is_supervised(self) -> bool:
        return any(map(self.learner.supervised, chain(*self.settings.values())))

    @property
    def identity(self) -> bool | None:
        """Whether the identity variable is on, if it has one that is the same throughout."""
        found = {getattr(each, IDENTITY, None) for each in chain(*self.settings.values())}
        return found.pop() if _has_identity(self.learner) and len(found) == 1 else None

    @property
    def title(self) -> str:
        variable = {True: " with identity", False: " without identity", None: ""}[self.identity]
        return self.learner.title + variable + " (supervised)" * self.is_supervised

    def __len__(self) -> int:
        return len(self.places)

    @property
    def on_grid(self) -> int:
        """How many candidates there are, less those that add a limit."""
        is_limit = [name in self.limits for name in self.axes]
        return int((self.places[:, is_limit] == UNSET).all(axis=1).sum())

    def usual(self, name: str) -> Value:
        """Return what a setting is in the candidates that leave it unset."""
        value = self.learner.all_settings.model_fields[name].get_default()
        return inf if value is None else value

    @cached_property
    def scales(self) -> tuple[dict[str, Sequence[Value]], NDArray[np.int64]]:
        """`axes` and `places`, in which having no limit is one more value of that limit."""
        axes, places = dict(self.axes), self.places.copy()
        for column, name in enumerate(self.axes):
            if name in self.limits:
                values = [*self.axes[name], self.usual(name)]
                axes[name] = scale = sorted(values)
                places[:, column] = np.array([*map(scale.index, values)])[places[:, column]]
        return axes, places

    @property
    def combinations(self) -> int:
        return prod(len(values) for name, values in self.axes.items() if name not in self.limits)

    def values(self, candidate: int) -> dict[str, Value]:
        places = zip(self.axes.items(), self.places[candidate], strict=True)
        return {name: values[place] for (name, values), place in places if place != UNSET}

    def parameter(self, candidate: int) -> str:
        return ", ".join(self.values(candidate))

    def cell(self, candidate: int) -> Value:
        """Return for a table the one searched value, or all of them as text."""
        values = list(self.values(candidate).values())
        if len(values) != 1 or isinstance(number := values[0], bool | str):
            return ", ".join(map(spelled, values))
        return int(number) if number == int(number) else number

    def describe(self, candidate: int) -> str:
        named = (f"{name} {spelled(value)}" for name, value in self.values(candidate).items())
        return ", ".join(named) or "fixed settings"


def plan_searches(
    learner: Learner, free: Free | None, fixed: Fixed, limits: Sequence[str], most: int, seed: int
) -> list[Search]:
    """Return one search, or two: with the identity variable, and without it.

    `limits` are those that are worth trying on these trials.
    """

    def search(fixed: Fixed) -> Search:
        try:
            return _search(learner, free, fixed, limits, most, seed)
        except SettingError as error:
            raise SettingError((learner.name, *error.path), error.problem) from None

    if not _has_identity(learner) or any(IDENTITY in own for own in (free or (), *fixed.values())):
        return [search(fixed)]
    on, off = (search({x: {**fixed[x], IDENTITY: value} for x in fixed}) for value in (True, False))
    return [on, replace(off, name=f"{learner.name} without identity")]


def _has_identity(learner: Learner) -> bool:
    return learner.grids.get(IDENTITY) == (False, True)


def _search(
    learner: Learner, free: Free | None, fixed: Fixed, limits: Sequence[str], most: int, seed: int
) -> Search:
    """Return every combination of the free values, or `most` of them at random if there are more.

    All are checked before any time is spent.
    """
    wanted = _usual(learner, fixed) if free is None else free
    given = dict(wanted) if isinstance(wanted, Mapping) else dict.fromkeys(wanted)
    in_turn: list[Mapping[str, Value]] = []
    if LIMITS in given and LIMITS not in learner.settings.model_fields:
        del given[LIMITS]
        called, taken = limit_names(learner.settings), {*given, *chain(*fixed.values())}
        in_turn = [{called[x]: value} for x in limits for value in _LIMITS_IN_TURN[x]]
        in_turn = [x for x in (*in_turn, *learner.own_limits) if taken.isdisjoint(x)]
    grid = {name: _axis(learner, name, values) for name, values in given.items()}
    drawn = _places([len(values) for values in grid.values()], most, seed)
    rows = [dict(zip(grid, row, strict=True)) for row in drawn]
    # A setting with one value is as good as fixed.
    lone = {name: 0 for name, values in grid.items() if len(values) == 1}
    added = {name: sorted({x[name] for x in in_turn if name in x}) for name in chain(*in_turn)}
    rows += [lone | {name: added[name].index(x[name]) for name in x} for x in in_turn]
    axes: dict[str, Sequence[Value]] = {**grid, **added}
    changes = [{name: axes[name][place] for name, place in row.items()} for row in rows]
    settings = {
        condition: [learner.checked({**own, **change}) for change in changes]
        for condition, own in fixed.items()
    }
    places = np.array([[row.get(name, UNSET) for name in axes] for row in rows], np.int64)
    return Search(learner, axes, places, settings, learner.name, list(added))


def _usual(learner: Learner, fixed: Fixed) -> Free:
    given = {own.get(learner.free) for own in fixed.values()}
    if len(given) > 1:
        raise UserError(
            f"{learner.name}.{learner.free} is what the fit searches, so it cannot differ between "
            "conditions. Leave it unset, or give it one value."
        )
    return usual_search(learner) if given == {None} else {learner.free: list(given)}


def _axis(learner: Learner, name: str, values: Sequence[Any] | None) -> list[Value]:
    known = learner.all_settings.model_fields
    if name not in known:
        raise SettingError((name,), f"there is no such setting. {suggest(name, known)}")
    tried = (learner.grids | learner.limit_grids).get(name) if values is None else values
    if not tried:
        raise SettingError((name,), f"there are no values to try. List some, as in {name}=10,20.")
    return sorted({getattr(learner.checked({name: value}), name) for value in tried})


def _places(sizes: Sequence[int], most: int, seed: int) -> list[tuple[int, ...]]:
    if prod(sizes) <= most:
        return list(product(*map(range, sizes)))
    rng = Random(seed)
    drawn: set[tuple[int, ...]] = set()
    while len(drawn) < most:
        drawn.add(tuple(rng.randrange(size) for size in sizes))
    return sorted(drawn)
