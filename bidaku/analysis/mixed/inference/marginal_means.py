"""Estimated marginal means and their differences, as in emmeans (Searle, Speed & Milliken 1980).

The model predicts every cell of a reference grid, with its random effects at zero, and a mean
weights the cells equally. The grid has each factor's levels, and each number's mean or, if it has
just two values, both of them.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, product
from math import prod
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from bidaku.analysis.mixed.design import ModelMatrices
from bidaku.analysis.mixed.estimation import Estimates
from bidaku.analysis.mixed.evaluation import Evaluator
from bidaku.analysis.mixed.expressions import Call
from bidaku.analysis.mixed.families import Ordinal
from bidaku.analysis.mixed.families.links import IDENTITY, LOG, LOGIT
from bidaku.analysis.mixed.families.ordinal import scores
from bidaku.analysis.mixed.formula import Variable
from bidaku.analysis.mixed.inference.multiplicity import Adjustment, adjusted
from bidaku.analysis.mixed.inference.significance import Effect
from bidaku.analysis.mixed.inference.transformations import Transformation
from bidaku.analysis.mixed.model_frame import Responses
from bidaku.analysis.mixed.variables import DataColumn, Factor, Floats, Integers
from bidaku.errors import UserError
from bidaku.options import look_up
from bidaku.tables import cell_text

Scale = Literal["link", "response"]
Levels = dict[str, str | float]
_MOST_CELLS = 10_000
_MOST_COMPARED = 30
_OF_TESTS = ("z", "t", "p", "small_sample_p")


class Estimate(NamedTuple):
    """A marginal mean, or a difference between two."""

    levels: Levels
    effect: Effect
    is_tested: bool = True
    ratio_scale: float = 0.0
    """If the difference is one of logs or of log-odds, this turns it into natural ones."""

    def row(self) -> dict[str, Any]:
        effect, hidden = self.effect, ("term", *_OF_TESTS * (not self.is_tested))
        row = {key: value for key, value in effect.row().items() if key not in hidden}
        if self.ratio_scale:
            ratios = np.exp(self.ratio_scale * np.array([effect.estimate, effect.low, effect.high]))
            row |= zip(("ratio", "ratio_low", "ratio_high"), ratios.tolist(), strict=True)
        # A predictor may itself be called `t` or `estimate`.
        return {name + "_" * (name in row): x for name, x in self.levels.items()} | row


class _Axis(NamedTuple):
    """The values that one column takes in the grid."""

    values: Sequence[str] | Sequence[float]
    examples: Integers | None
    """For labels, one of the model's rows that has each."""


@dataclass(frozen=True, eq=False)
class ReferenceGrid:
    design: ModelMatrices
    y: Responses
    fit: Estimates
    at: Mapping[str, Any]
    """The values that some columns take, in place of the usual ones."""

    def means(
        self,
        columns: Sequence[str],
        scale: Scale = "link",
        chance: float | None = None,
        adjust: Adjustment = "none",
    ) -> list[Estimate]:
        """Return the mean at each combination of these columns' values.

        As in emmeans, its interval and its test are made on the link's scale, and then transformed.
        An ordinal model's mean rating is worked out first, in each cell.
        """
        is_rating = isinstance(self.fit.family, Ordinal) and _is_response(scale)
        null = 0.0 if chance is None else self._null(chance, is_rating)
        cells = list(self._cells(columns))
        effects = [
            Effect.by_delta_method(_name(levels), *self._mean(rows, is_rating), self.fit, null)
            for levels, rows in cells
        ]
        effects = adjusted(effects, adjust)
        if _is_response(scale) and not is_rating:
            effects = list(map(self._transformed, effects))
        pairs = zip(cells, effects, strict=True)
        return [Estimate(levels, effect, chance is not None) for (levels, _), effect in pairs]

    def differences(
        self,
        column: str,
        by: Sequence[str] = (),
        scale: Scale = "link",
        adjust: Adjustment = "tukey",
    ) -> list[Estimate]:
        """Compare every pair of a column's values, at each combination of those in `by`.

        Each such combination is a family of its own, for the correction.
        """
        cells = list(self._cells([*by, column]))
        if not 1 < (count := len(self._axes[column].values)) <= _MOST_COMPARED:
            raise UserError(
                f"Simple effects compare from 2 to {_MOST_COMPARED} values, and `{column}` has "
                f"{count} here. Say at which values it is to be taken."
            )
        found, ratio_scale = [], 0 if _is_response(scale) else self._ratio_scale
        for start in range(0, len(cells), count):
            shared = {name: cells[start][0][name] for name in by}
            means = [
                (_text(levels[column]), *self._mean(rows, _is_response(scale)))
                for levels, rows in cells[start : start + count]
            ]
            effects = []
            for one, other in combinations(means, 2):
                name, gradient = f"{one[0]} − {other[0]}", one[2] - other[2]
                if np.allclose(one[2], other[2], rtol=1e-12, atol=0):
                    raise UserError(f"The model makes no difference of `{column}`: {name} is 0.")
                effects.append(Effect.by_delta_method(name, one[1] - other[1], gradient, self.fit))
            found += [
                Estimate(shared | {column: each.term}, each, ratio_scale=ratio_scale)
                for each in adjusted(effects, adjust, count)
            ]
        return found

    def _cells(self, columns: Sequence[str]) -> Iterator[tuple[Levels, Integers]]:
        """Yield each combination of the columns' values, and the grid's rows that have it."""
        axes = {name: look_up("fixed predictor", name, self._axes) for name in columns}
        if len(axes) < len(columns):
            raise UserError(f"A predictor is named twice in {', '.join(columns)}. Name it once.")
        cell = np.zeros(len(self._rows[0]), np.intp)
        for name, axis in axes.items():
            cell = cell * len(axis.values) + self._places[name]
        choices: list[Sequence[str | float]] = [axis.values for axis in axes.values()]
        for index, values in enumerate(product(*choices)):
            yield dict(zip(axes, values, strict=True)), np.flatnonzero(cell == index)

    def _mean(self, rows: Integers, is_response: bool) -> tuple[float, Floats]:
        """Return a mean over these rows of the grid, and its gradient."""
        fit, (x, offset) = self.fit, (each[rows] for each in self._rows)
        eta = offset + x @ fit.beta
        if is_response and isinstance(fit.family, Ordinal):
            means, slopes = fit.family.mean(self.y, eta, fit.auxiliary)
            return float(means.mean()), np.hstack([slopes[:, :1] * x, slopes[:, 1:]]).mean(axis=0)
        if not x.mean(axis=0).any():
            raise UserError("With no intercept, the model fixes this mean. Give it an intercept.")
        mean, slope = self._response(eta.mean()) if is_response else (eta.mean(), 1)
        return float(mean), slope * x.mean(axis=0)

    @cached_property
    def _transformation(self) -> Transformation:
        is_measured = bool(self.fit.family.auxiliary_name)
        return Transformation.of(self.design.frame) if is_measured else Transformation()

    def _response(self, eta: Any) -> tuple[Floats, Floats]:
        link = self.fit.family.link
        with np.errstate(all="ignore"):
            value, slope = self._transformation.undone(link.inverse(eta))
        return value, slope * link.derivative(eta)

    def _transformed(self, effect: Effect) -> Effect:
        values, slopes = self._response(np.array([effect.estimate, effect.low, effect.high]))
        estimate, *ends = values.tolist()
        if not (np.isfinite([*values, slopes[0]]).all() and min(ends) <= estimate <= max(ends)):
            raise UserError(
                f"The interval for “{effect.term}” reaches values that the outcome cannot have, "
                "so it cannot be transformed back. Use the link scale."
            )
        se = effect.se * abs(float(slopes[0]))
        return replace(effect, estimate=estimate, se=se, low=min(ends), high=max(ends))

    def _null(self, chance: float, is_rating: bool) -> float:
        """Return the value of the tested mean that a response of `chance` stands for."""
        family = self.fit.family
        if isinstance(family, Ordinal):
            if not is_rating:
                raise UserError("An ordinal model's chance is a rating: use the response scale.")
            null = chance if scores(self.y).min() < chance < scores(self.y).max() else np.nan
        else:
            with np.errstate(all="ignore"):
                null = float(
                    family.link.of(self._transformation.applied(np.asarray(chance, float)))
                )
        if not np.isfinite(null):
            raise UserError(
                f"The mean response cannot be {chance:g}, so that is no chance level."
                + " Give a probability, such as 0.5." * (family.name == "binomial")
            )
        return null

    @property
    def _ratio_scale(self) -> float:
        match self.fit.family.link, self.design.formula.outcome[0].expression:
            case link, Call("log" | "log2" | "log10" as function, (_,)) if link == IDENTITY:
                return float(np.log(float(function[3:] or np.e)))
        return float(self.fit.family.link in (LOG, LOGIT))

    @cached_property
    def _variables(self) -> list[Variable]:
        """An offset is held at its own mean, unless the grid has one of its columns."""
        formula = self.design.formula
        fixed = [variable for term in formula.fixed for variable in term]
        columns = {*self.at, *(name for variable in fixed for name in variable.columns)}
        follows = any(name in columns for each in formula.offsets for name in each.columns)
        return list(dict.fromkeys([*fixed, *formula.offsets * follows]))

    @cached_property
    def _axes(self) -> dict[str, _Axis]:
        frame, axes = self.design.frame, {}
        for variable in self._variables:
            if isinstance(found := self.design.values.get(variable), Factor):
                axes[variable.column] = self._labels(variable.column, found)
                continue
            for name in (each for each in variable.columns if each not in axes):
                column = frame.columns[name].where(frame.kept)
                if column.is_numeric and not column.is_categorical:
                    axes[name] = self._numbers(column)
                else:
                    axes[name] = self._labels(name, column.factor())
        for name in self.at:
            look_up("fixed predictor", name, axes)
        if (cells := prod(len(axis.values) for axis in axes.values())) > _MOST_CELLS:
            raise UserError(
                f"The predictors have {cells:,} combinations, and the limit is {_MOST_CELLS:,}. "
                "Hold some of them at one value."
            )
        return axes

    def _stated(self, name: str) -> list[str]:
        given = self.at.get(name, [])
        return list(dict.fromkeys(map(cell_text, [given] if np.isscalar(given) else given)))

    def _labels(self, name: str, factor: Factor) -> _Axis:
        places = {level: place for place, level in enumerate(factor.levels)}
        labels = [factor.level(each) or each for each in self._stated(name)] or list(places)
        examples = [np.argmax(factor.codes == look_up("level", each, places)) for each in labels]
        return _Axis(labels, np.array(examples))

    def _numbers(self, column: DataColumn) -> _Axis:
        if stated := self._stated(column.name):
            index = pd.RangeIndex(1, len(stated) + 1, name="stated value")
            numbers = DataColumn.read(pd.Series(stated, index, name=column.name)).numbers()
            return _Axis(numbers.tolist(), None)
        numbers = (numbers := column.numbers())[~np.isnan(numbers)]
        distinct = np.unique(numbers)
        return _Axis(distinct.tolist() if len(distinct) == 2 else [float(numbers.mean())], None)

    @cached_property
    def _places(self) -> dict[str, Integers]:
        """Each row's place on each axis."""
        sizes = [len(axis.values) for axis in self._axes.values()]
        places = np.indices(sizes).reshape(len(sizes), prod(sizes))
        return dict(zip(self._axes, places, strict=True))

    @cached_property
    def _rows(self) -> tuple[Floats, Floats]:
        """Return X and the offset. The grid's rows go after the table's, where `scale(x)` and the
        like keep the centre and the spread that they had in the fit."""
        design, size = self.design, prod(len(axis.values) for axis in self._axes.values())
        table, values = len(design.frame.kept), {}
        for variable in self._variables:
            if isinstance(factor := design.values.get(variable), Factor):
                axis, places = self._axes[variable.column], self._places[variable.column]
                values[variable] = np.eye(len(factor.levels))[factor.codes[axis.examples][places]]
                continue
            evaluator = Evaluator({name: self._extended(name) for name in variable.columns}, table)
            expression = variable.expression
            if isinstance(expression, Call) and expression.function == "poly":
                values[variable] = evaluator.polynomial(expression)[table:]
            else:
                values[variable] = evaluator.numbers(expression)[table:]
            if not np.isfinite(values[variable]).all():
                raise UserError(f"`{variable}` is not defined there. Take it at another value.")
        offset = np.full(size, design.frame.offset.mean())
        if design.formula.offsets and values.keys() >= set(design.formula.offsets):
            offset = np.sum([values[each] for each in design.formula.offsets], axis=0)
        return design.x_at(values, size), offset

    def _extended(self, name: str) -> DataColumn:
        column, axis, places = self.design.frame.columns[name], self._axes[name], self._places[name]
        if axis.examples is None:
            numbers = np.append(column.numbers(), np.take(axis.values, places))
            return DataColumn.read(pd.Series(numbers, name=name))
        codes = np.append(column.codes, column.codes[self.design.frame.kept][axis.examples][places])
        return replace(column, codes=codes, rows=pd.RangeIndex(len(codes)), given=None)


def _is_response(scale: Scale) -> bool:
    return look_up("scale", scale, {"link": False, "response": True})


def _text(value: str | float) -> str:
    return value if isinstance(value, str) else f"{value:g}"


def _name(levels: Levels) -> str:
    return ", ".join(f"{name} = {_text(value)}" for name, value in levels.items()) or "mean"
