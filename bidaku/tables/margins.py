"""Rows that people keep around their data: units under the header, and totals at the foot.

`s`, `[ba]`, `sum` and `mean` can all be items, so a row is set aside only when its columns show
that it is none.
"""

import re
from collections.abc import Sequence
from math import fsum, isclose

Rows = Sequence[Sequence[str]]

_UNIT = re.compile(
    r"[-–—%]|\[.{1,20}\]|(in )?(m?s(ecs?)?|(milli)?seconds|min(utes)?|k?hz|db|years|count|n)",
    re.IGNORECASE,
)
_REMARK = re.compile(r"\(.{1,30}\)")
_SUMMARY = re.compile(
    r"((grand |sub-?)?totals?|sum|mean|average|median|count|sd)\b\s*[:=]?\s*", re.IGNORECASE
)
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,2})?")
_MISSING = ("", "NA")
_MOST_SUMMARIES = 5


def span_of_items(rows: Rows) -> range:
    """The rows that are left without any units at the top, and totals or means at the foot."""
    end = len(rows)
    while end > max(2, len(rows) - _MOST_SUMMARIES) and _reads_as_summary(rows[end - 1]):
        end -= 1
    start = int(_starts_with_units(rows[:end]))
    while end < len(rows) and not _sums_up(rows[end], rows[start:end]):
        end += 1
    return range(start, end)


def _starts_with_units(rows: Rows) -> bool:
    """Whether the first row has only units over columns of numbers, or remarks in parentheses."""
    if len(rows) < 2:
        return False
    has_unit = False
    for index, cell in enumerate(rows[0]):
        if not cell:
            continue
        if not (_REMARK.fullmatch(cell) or _UNIT.fullmatch(cell)):
            return False
        below = [row[index] for row in rows[1:]]
        if _numbers(below):
            has_unit = True
        elif not _REMARK.fullmatch(cell) or any(map(_REMARK.fullmatch, below)):
            return False
    return has_unit


def _reads_as_summary(row: Sequence[str]) -> bool:
    first, *others = [cell for cell in row if cell] or [""]
    if not (label := _SUMMARY.match(first)):
        return False
    figures = filter(None, [first[label.end() :], *others])
    # A formula that was never worked out, or that failed, starts with #.
    return all(_NUMBER.fullmatch(each) or each.startswith("#") for each in figures)


def _sums_up(row: Sequence[str], above: Rows) -> bool:
    """It lacks something that every item has, or its figures are those of their columns."""
    if not _SUMMARY.fullmatch(next(filter(None, row))):
        return True
    agreements = []
    for cell, column in zip(row, zip(*above, strict=True), strict=True):
        numbers = _numbers(column)
        if not cell and all(column) and not numbers:
            return True
        if _NUMBER.fullmatch(cell):
            total = fsum(numbers)
            # Among equal numbers an item's own would pass for their mean.
            means = [total / len(numbers)] if len(set(numbers)) > 1 else []
            figures = [total, *means] if numbers else [len(column)]
            agreements.append(any(isclose(_value(cell), each, rel_tol=1e-4) for each in figures))
    return bool(agreements) and all(agreements)


def _numbers(column: Sequence[str]) -> list[float]:
    """Nothing, unless it holds only numbers."""
    filled = [cell for cell in column if cell not in _MISSING]
    return list(map(_value, filled)) if all(map(_NUMBER.fullmatch, filled)) else []


def _value(cell: str) -> float:
    return float(cell[:100].replace(",", ".").rstrip("eE+-"))
