"""A formula and a table as model matrices, with R's columns and R's names for them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from bidaku.analysis.mixed.failure import FitError
from bidaku.analysis.mixed.formula import INTERCEPT, Formula, RandomTerm, Term, Variable, term_name
from bidaku.analysis.mixed.variables import Column, Factor, Floats, Integers, evaluate
from bidaku.errors import UserError
from bidaku.options import suggest

Coding = Literal["treatment", "sum"]
Codings = Mapping[str, Coding]
Values = Mapping[Variable, Floats | Factor]
_MAX_COLUMNS = 500


class Matrix(NamedTuple):
    values: Floats
    names: tuple[str, ...]
    terms: tuple[str, ...]
    """The term that each column belongs to."""
    titles: tuple[str, ...]
    """For a figure: `attested × language: b vs a`, where R has `attested1:languageb`."""

    def keeping(self, terms: Sequence[str]) -> "Matrix":
        kept = [index for index, term in enumerate(self.terms) if term in terms]
        return Matrix(self.values[:, kept], *(tuple(x[i] for i in kept) for x in self[1:]))


class RandomDesign(NamedTuple):
    group: str
    level: Integers
    """Of each row, counted from 0 with none left out."""
    z: Matrix

    @property
    def levels(self) -> int:
        return int(self.level.max()) + 1


class Responses(NamedTuple):
    successes: Floats
    trials: Floats


@dataclass(frozen=True, eq=False)
class Design:
    """The right-hand side of a formula, over the rows that have every value that it needs."""

    formula: Formula
    coding: Codings
    """By column."""
    values: Values
    """A factor's reference level is first under treatment coding, and last under sum coding."""
    x: Matrix
    random: tuple[RandomDesign, ...]
    rows: pd.Index
    labels: tuple[Column, ...]
    """The columns of the factors and the groups."""

    def notes(self) -> list[str]:
        """How each factor is coded, which its coefficients' names do not say, and likely typos."""
        notes = []
        for variable, values in self.values.items():
            if isinstance(values, Factor) and self.coding[variable.column] == "treatment":
                notes.append(f"{variable} is a factor, with {values.levels[0]} as its baseline.")
            elif isinstance(values, Factor):
                *coded, last = values.levels
                key = ", ".join(f"{variable}{i} is {level}" for i, level in enumerate(coded, 1))
                notes.append(f"{variable} is sum-coded: {key}, and {last} is coded −1.")
        return notes + [note for column in self.labels for note in column.lookalike_notes()]

    def mean_row(self, variable: Variable, chosen: Sequence[int]) -> Floats:
        """The row of X whose product with β is the chosen levels' estimated marginal mean.

        Other factors' levels are weighted equally, and numbers are held at their means (Searle,
        Speed & Milliken 1980).
        """
        coded: dict[Variable, Floats] = {}
        for each, values in self.values.items():
            if isinstance(values, Factor):
                levels = np.eye(len(values.levels))
                averaged = levels[list(chosen)] if each == variable else levels
                coded[each] = averaged.mean(axis=0, keepdims=True)
            else:
                coded[each] = values.mean(keepdims=True)
        return _matrix(self.formula.fixed, self.values, self.coding, 1, coded).values.ravel()


def complete_columns(frame: pd.DataFrame, names: Sequence[str]) -> dict[str, Column]:
    """The named columns, less any row that lacks a value in one of them."""
    for name in names:
        if name not in frame.columns:
            hint = suggest(name, map(str, frame.columns))
            raise UserError(f"The formula names `{name}`, but there is no such column. {hint}")
    columns = {name: Column.read(frame[name]) for name in names}
    complete = np.ones(len(frame), bool)
    for name, column in columns.items():
        complete &= column.codes >= 0
        if not complete.any():
            cause = f"every row lacks `{name}` or another value" if len(frame) else "it is empty"
            raise UserError(f"The table has no rows to fit: {cause}.")
    return {name: column.where(complete) for name, column in columns.items()}


def build_design(
    formula: Formula,
    columns: Mapping[str, Column],
    coding: Coding | Codings = "treatment",
    reference: Mapping[str, str] | None = None,
) -> Design:
    reference = reference or {}
    stated = dict.fromkeys(formula.columns, coding) if isinstance(coding, str) else coding
    codings = {name: stated.get(name, "treatment") for name in formula.columns}
    for name in (*reference, *stated):
        if name not in formula.columns:
            hint = suggest(name, formula.columns)
            raise UserError(
                f"`{name}` has a coding or a baseline, but is not in the formula. {hint}"
            )
        if codings[name] not in ("treatment", "sum"):
            raise UserError(f"There is no coding `{codings[name]}`. Choose from: treatment, sum.")
    values = {}
    for variable in formula.predictors:
        column = columns[variable.column]
        found = evaluate(variable, column, reference)
        if isinstance(found, Factor):
            if len(found.levels) < 2:
                raise FitError(
                    "rank deficiency",
                    f"`{variable}` is “{found.levels[0]}” in every row, so it can have no effect. "
                    "Take it out of the formula.",
                )
            if (level := reference.get(column.name)) is not None:
                column.check_level(level)
                found = _with_reference(found, level, codings[column.name])
        values[variable] = found
    rows = next(iter(columns.values())).rows
    random = tuple(_random(term, columns, values, codings) for term in formula.random)
    x = _matrix(formula.fixed, values, codings, len(rows))
    factors = [variable for variable, found in values.items() if isinstance(found, Factor)]
    labels = {each.column: columns[each.column] for each in (*factors, *formula.groups)}
    return Design(formula, codings, values, x, random, rows, tuple(labels.values()))


def _with_reference(factor: Factor, level: str, coding: Coding) -> Factor:
    others = [each for each in factor.levels if each != level]
    levels = (level, *others) if coding == "treatment" else (*others, level)
    return Factor(np.array([levels.index(each) for each in factor.levels])[factor.codes], levels)


def _random(
    term: RandomTerm, columns: Mapping[str, Column], values: Values, coding: Codings
) -> RandomDesign:
    first, *others = (columns[variable.column] for variable in term.group)
    level = first.codes
    for column in others:
        level = pd.factorize(level * len(column.values) + column.codes)[0]
    z = _matrix(term.terms, values, coding, len(level))
    return RandomDesign(term_name(term.group), level, z)


def _matrix(
    terms: Sequence[Term],
    values: Values,
    coding: Codings,
    rows: int,
    instead: Mapping[Variable, Floats] | None = None,
) -> Matrix:
    """Chambers & Hastie (1992, §2.4.1): a factor has contrasts if the rest of its term is already
    in the model, and otherwise a column for every level.

    `instead` gives other rows: a number's values, or weights over a factor's levels.
    """
    blocks = [np.empty((rows, 0))]
    names: list[str] = []
    owners: list[str] = []
    titles: list[str] = []
    has_constant = () in terms
    for position, term in enumerate(terms):
        block, labels, words = np.ones((rows, 1)), [""], [""]
        for variable in term:
            found = values[variable]
            if isinstance(found, Factor):
                _check_width(len(names) + len(labels) * len(found.levels), term)
                rest = set(term) - {variable}
                contrasts = not rest or any(rest <= set(each) for each in terms[:position])
                if contrasts and not has_constant:
                    contrasts, has_constant = False, True
                codes, suffixes, glosses = _codes(
                    found.levels, coding[variable.column] if contrasts else None
                )
                part = instead[variable] @ codes if instead else codes[found.codes]
            else:
                part = (instead[variable] if instead else found)[:, None]
                suffixes = glosses = [""]
            block = (part[:, :, None] * block[:, None, :]).reshape(rows, -1)
            labels = [f"{label}:{variable}{suffix}" for suffix in suffixes for label in labels]
            words = [f"{word} × {variable}{gloss}" for gloss in glosses for word in words]
        blocks.append(block)
        names += [label[1:] or INTERCEPT for label in labels]
        titles += [word.removeprefix(" × ") or "intercept" for word in words]
        owners += [term_name(term)] * len(labels)
    return Matrix(np.hstack(blocks), tuple(names), tuple(owners), tuple(titles))


def _codes(
    levels: Sequence[str], coding: Coding | None
) -> tuple[Floats, Sequence[str], Sequence[str]]:
    """R's `contr.treatment` or `contr.sum`, or else indicators; R's suffixes; and plainer ones."""
    indicators = np.eye(len(levels))
    if coding == "treatment":
        return indicators[:, 1:], levels[1:], [f": {x} vs {levels[0]}" for x in levels[1:]]
    if coding == "sum":
        glosses = [f": {x} vs mean" if len(levels) > 2 else "" for x in levels[:-1]]
        numbers = [str(i) for i in range(1, len(levels))]
        return indicators[:, :-1] - indicators[:, -1:], numbers, glosses
    return indicators, levels, [f": {x}" for x in levels]


def _check_width(width: int, term: Term) -> None:
    if width > _MAX_COLUMNS:
        raise UserError(
            f"With `{term_name(term)}` the model has over {_MAX_COLUMNS} coefficients. "
            "A column with many labels belongs after `|`, in a random term."
        )
