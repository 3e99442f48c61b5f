"""A table's columns, which may be text, as the numbers and factors that a formula names."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bidaku.analysis.mixed.formula import Variable
from bidaku.errors import UserError
from bidaku.options import suggest
from bidaku.tables import cell_text

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]

_LARGEST, _MOST_COUNTED = 1e100, 1e9
_BLANKS = ("", "NA")
# In a column of words, these may be words.
_BLANK_NUMBERS = ("na", "nan", "n/a", "#n/a", "null")
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")
_OUTCOMES = {
    **dict.fromkeys(["1", "yes", "y", "true", "correct"], 1.0),
    **dict.fromkeys(["0", "no", "n", "false", "incorrect"], 0.0),
}
_TRANSFORMS: dict[str, Callable[[Floats], Floats]] = {
    "log": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "log1p": np.log1p,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "center": lambda x: x - x.mean(),
    "scale": lambda x: (x - x.mean()) / np.sqrt(x.var() * np.divide(len(x), len(x) - 1)),
}


class Factor(NamedTuple):
    codes: Integers
    levels: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Column:
    """Each distinct value is read once, as text."""

    name: str
    codes: Integers
    """Each row's place in `values`, or -1 if it is missing."""
    values: tuple[str, ...]
    is_categorical: bool
    rows: pd.Index
    """The index's name and labels say where a row is: `line 12`."""

    @classmethod
    def read(cls, series: pd.Series) -> "Column":
        is_categorical = isinstance(series.dtype, pd.CategoricalDtype)
        codes, distinct = pd.factorize(series, sort=is_categorical)
        texts = [_text(value) for value in distinct.tolist()]
        filled = [text for text in texts if text not in _BLANKS]
        known = [text for text in filled if text.lower() not in _BLANK_NUMBERS]
        if is_categorical:  # Its maker has already said what is missing.
            filled = [text for text in texts if text]
        elif all(map(_is_number, known)):
            filled = known
        values = tuple(dict.fromkeys(filled))
        place = {text: index for index, text in enumerate(values)}
        recoded = np.array([*(place.get(text, -1) for text in texts), -1])[codes]
        return cls(str(series.name), recoded, values, is_categorical, series.index)

    def where(self, keep: NDArray[np.bool_]) -> "Column":
        if keep.all():
            return self
        used, codes = np.unique(self.codes[keep], return_inverse=True)
        values = tuple(self.values[index] for index in used)
        return Column(self.name, codes, values, self.is_categorical, self.rows[keep])

    def refuse(self, value: str, problem: str) -> NoReturn:
        row = self.rows[int(np.argmax(self.codes == self.values.index(value)))]
        place = f"{self.rows.name or 'row'} {row}"
        raise UserError(f"`{self.name}` is “{value:.60}” in {place}, {problem}")

    def numbers(self) -> Floats:
        for value in self.values:
            if not _is_number(value):
                self.refuse(
                    value,
                    "which is not a number. Correct it or leave it blank; "
                    f"or, if the values are labels, write factor({self.name}).",
                )
        commas = [value for value in self.values if "," in value]
        if commas and (all(map(_THOUSANDS.fullmatch, commas)) or "." in "".join(self.values)):
            self.refuse(
                commas[0],
                "where the comma may mark decimals or thousands. "
                "Write the column with decimal points and no other marks.",
            )
        return np.array([_number(value) for value in self.values])[self.codes]

    def factor(self) -> Factor:
        """Levels are in a categorical's own order, or else sorted as R sorts them."""
        if self.is_categorical:
            return Factor(self.codes, self.values)
        numeric = all(map(_is_number, self.values))
        key: Callable[[str], Any] = _number if numeric else lambda v: (v.lower(), v.swapcase())
        order = sorted(range(len(self.values)), key=lambda index: key(self.values[index]))
        return Factor(np.argsort(order)[self.codes], tuple(self.values[index] for index in order))

    def outcomes(self, failure: str | None) -> tuple[Floats, str]:
        """Ones and zeros, and the value that counts as a one."""
        if failure is not None:
            self.check_level(failure)
            ones = [float(value != failure) for value in self.values]
            if len(ones) > 2:
                raise UserError(f"`{self.name}` has {len(ones)} values, but a response has two.")
        else:
            ones = [
                _number(v) if _is_number(v) else _OUTCOMES.get(v.lower(), -1) for v in self.values
            ]
        for value, one in zip(self.values, ones, strict=True):
            if one not in (0, 1):
                self.refuse(
                    value,
                    "but a response is 1 or 0, or yes or no. For two other values, name the one "
                    "that counts as 0 as its reference level. For counts, write cbind(yes, no).",
                )
        return np.array(ones)[self.codes], self.values[int(np.argmax(ones))]

    def counts(self) -> Floats:
        counts = self.numbers()
        if (bad := (counts < 0) | (counts > _MOST_COUNTED) | (counts != counts.round())).any():
            self.refuse(
                self.values[self.codes[bad.argmax()]], "but cbind() takes counts, up to 10⁹."
            )
        return counts

    def lookalike_notes(self) -> list[str]:
        """Of two labels that are probably one mistyped, though in SAMPA `s` and `S` are not."""
        first: dict[str, str] = {}
        for value in self.values:
            if (other := first.setdefault(_loosely(value), value)) != value:
                return [f"In {self.name}, “{other}” and “{value}” count as different levels."]
        return []

    def check_level(self, level: str) -> None:
        if level not in self.values:
            hint = suggest(level, self.values[:30])
            raise UserError(f"`{self.name}` has no level `{level}`. {hint}")


def evaluate(variable: Variable, column: Column, reference: Mapping[str, str]) -> Floats | Factor:
    """A column is a factor if it is categorical, has a reference level, or holds no number."""
    functions = variable.functions
    if not functions:
        is_labelled = column.is_categorical or column.name in reference
        if is_labelled or not any(map(_has_amount, column.values)):
            return column.factor()
    if functions == ("factor",):
        return column.factor()
    if "factor" in functions:
        raise UserError(f"In `{variable}`, factor() cannot be combined with another function.")
    values = column.numbers()
    for function in functions:
        with np.errstate(all="ignore"):
            is_power = function[0] == "^"
            values = values ** int(function[1:]) if is_power else _TRANSFORMS[function](values)
    if not (finite := np.abs(values) < _LARGEST).all():
        value = column.values[column.codes[finite.argmin()]]
        column.refuse(value, f"where `{variable}` is not defined, or is too large. Change it.")
    return values


def _text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return cell_text(value).strip()


def _loosely(label: str) -> str:
    return unicodedata.normalize("NFKC", label).casefold().rstrip(".")


def _plain(text: str) -> str:
    return text.replace(",", ".").replace("−", "-")


def _is_number(text: str) -> bool:
    return _NUMBER.fullmatch(_plain(text)) is not None


def _has_amount(text: str) -> bool:
    """Also true of `1,234.5`, `12%` and `(3)`, which are badly written numbers and not labels."""
    return _is_number(re.sub(r"[\s,.'’%$€£()]", "", text))


def _number(text: str) -> float:
    return float(_plain(text))
