"""Reads each segment's feature values from a user's table."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from bidaku.errors import UserError
from bidaku.language.headings import listed_columns, require_column
from bidaku.language.phones import normalise
from bidaku.notes import note
from bidaku.tables import Table

SEGMENT_HEADINGS = ("segment", "phone", "phoneme", "symbol", "ipa")
NOTE_HEADINGS = re.compile("(note|comment|remark|example|description)s?")
SIGNS = {
    **dict.fromkeys(["+", "yes", "y", "true", "1", "+1"], "+"),
    **dict.fromkeys(["-", "−", "–", "no", "n", "false", "-1"], "-"),
    "": "0",
}
_WORDLESS_SIGNS = {"−": "-", "–": "-", "": "0"}
_LABEL_HEADINGS = (*SEGMENT_HEADINGS, "name", "unicode", "arpabet", "sampa", "x-sampa", "xsampa")
_CONTOUR = re.compile(r"[-+−0](\s*[,/]\s*[-+−0])+|±")
_SIGN_NAMES = {"+": "plus", "-": "minus", "−": "minus", "0": "zero", "±": "plus_minus"}
_NAMED_CONTOUR = re.compile(r"(plus|minus|zero)(_(plus|minus|zero))+")
_MOST_FAULTY = 0.25
"""The share of its rows that a table may lose and still be a table of features."""


class FeatureRows(NamedTuple):
    rows: dict[str, dict[str, str]]
    faults: dict[str, str]
    """For each segment that has no usable row, the error to give if a word needs it."""


def is_contour(value: str) -> bool:
    """Whether a value was written as a sequence such as `+,-`, which is named `plus_minus`."""
    return _NAMED_CONTOUR.fullmatch(value) is not None


def feature_rows(table: Table, file: str, column: str | None = None) -> FeatureRows:
    """Read a table whose segments are in `column`, or in one named as such, or else the first."""
    named = next((name for name in table.columns if name in SEGMENT_HEADINGS), table.columns[0])
    own = require_column(column, table.columns, file) if column else named
    if own in ("feature", "features"):
        raise UserError(f"{file} has a row for each feature. Give it a row for each segment.")
    cells = dict(zip(table.columns, zip(*table.rows, strict=True), strict=False))
    left = [name for name in cells if name != own and _is_no_feature(name, cells[name])]
    written = {name: values for name, values in cells.items() if name not in (own, *left)}
    if not written:
        raise UserError(f"{file} needs a column of segments, then a column for each feature.")
    mistakes: dict[int, str] = {}
    columns = list(_columns(written, mistakes))
    rows: dict[str, dict[str, str]] = {}
    faults: dict[str, str] = {}
    for place, values in enumerate(zip(*columns, strict=True)):
        segment, row = normalise(cells[own][place]), dict(zip(written, values, strict=True))
        if not segment:
            raise UserError(f"{file}:{table.lines[place]}: the segment is blank. Fill it in.")
        if place in mistakes or rows.setdefault(segment, row) != row:
            problem = mistakes.get(place) or f"“{segment}” is listed twice, with other values."
            faults.setdefault(segment, f"{file}:{table.lines[place]}: {problem}")
    if len(faults) > _MOST_FAULTY * len(table.rows):
        raise UserError(next(iter(faults.values())))
    note(
        f"{file}: read the segments from {listed_columns([own])}, "
        + f"and features from {len(written)} columns."
        + f" Not used: {listed_columns(left)}." * bool(left)
        + f" Set aside for a faulty row: {' '.join(faults):.100}" * bool(faults)
    )
    return FeatureRows({x: row for x, row in rows.items() if x not in faults}, faults)


def _is_no_feature(name: str, values: Sequence[str]) -> bool:
    """Return whether a column holds remarks, or other names for the segments."""
    is_label = name in _LABEL_HEADINGS or name.startswith("column_")
    return bool(NOTE_HEADINGS.fullmatch(name)) or (is_label and len(set(values)) == len(values) > 3)


def _columns(written: Mapping[str, Sequence[str]], mistakes: dict[int, str]) -> Iterator[list[str]]:
    """Yield each column's values, and put what is wrong with a row in `mistakes`, by its index.

    0 is minus in a column of 0 and 1, unless the table writes minus as -1.
    """
    plain = {name: {each: _plain(each) for each in set(cells)} for name, cells in written.items()}
    zero_is_minus = not any("-1" in values.values() for values in plain.values())
    for name, cells in written.items():
        found = {value for value in plain[name].values() if not is_contour(value)}
        signs = SIGNS if found <= {*SIGNS, "0"} else _WORDLESS_SIGNS
        if zero_is_minus and found <= {"0", "1"} and "1" in found:
            signs = {**signs, "0": "-"}
        meant = {cell: signs.get(value, value) for cell, value in plain[name].items()}
        # A mistake would pass for a third value, and leave its segment out of both classes.
        odd = {
            cell
            for cell, value in meant.items()
            if value not in ("+", "-", "0")
            and not is_contour(value)
            and ("+" in found or value.startswith("#"))
        }
        for place, cell in enumerate(cells if odd else ()):
            if cell in odd:
                problem = f"`{name}` should be +, -, or 0 for unspecified, not “{cell:.30}”."
                mistakes.setdefault(place, problem)
        yield [meant[cell] for cell in cells]


def _plain(cell: str) -> str:
    value = cell.lower().removeprefix("'").removesuffix(".0")
    if _CONTOUR.fullmatch(value):
        return "_".join(_SIGN_NAMES[sign] for sign in value if sign in _SIGN_NAMES)
    return value
