"""The one writer of our tables."""

import codecs
import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

_ROWS_PER_CHUNK = 500
_NUMBER = r"(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
# Leading apostrophes count too, so that text which already looks escaped survives a round trip.
# A negative number is no formula, alone or first in a list of onsets. `-1 -2` is a subtraction.
_FORMULA = re.compile(rf"(?!-{_NUMBER}(?: {_NUMBER})*\Z)'*(?:[\t\r]|\s*[=+\-@])")


def csv_chunks(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[bytes]:
    """Stream a table as CSV that is safe to open in a spreadsheet.

    Text that would be taken for a formula gets a leading apostrophe. Excel needs the byte-order
    mark to see that the file is UTF-8.
    """
    yield codecs.BOM_UTF8
    remaining = chain([columns], rows)
    while batch := list(islice(remaining, _ROWS_PER_CHUNK)):
        text = io.StringIO()
        csv.writer(text).writerows(map(_escaped, row) for row in batch)
        yield text.getvalue().encode()


def exact_csv(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> bytes:
    """Write a list that a study reads back as it is, and a spreadsheet shows as text."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(padded, chain([columns], rows)))
    return codecs.BOM_UTF8 + text.getvalue().encode()


def padded(row: Sequence[str]) -> list[str]:
    """Put a no-break space before what a spreadsheet would take for a formula, such as `-ka`.

    Every reader here trims it off. An apostrophe would stay, since it may be a stress mark.
    """
    return [f"\u00a0{cell}" if _FORMULA.match(cell) else cell for cell in row]


def cell_text(value: Any) -> str:
    """Return a value as a table spells it: None and NaN are blank, and booleans 1 or 0."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    return str(int(value) if isinstance(value, bool) else value)


def _escaped(value: Any) -> str:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else cell_text(value)


def unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
