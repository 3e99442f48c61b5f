"""From comma-, semicolon- or tab-separated text to rows of cells."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from bidaku.errors import UserError
from bidaku.tables.ambiguity import refuse_ambiguous
from bidaku.tables.values import is_marker, is_number

Record = tuple[int, Sequence[str]]
"""The line on which a row starts, and its cells."""
DELIMITERS = {",": "commas", "\t": "tabs", ";": "semicolons"}

_SAMPLE_LINES = 50
_SAMPLE_CHARACTERS = 100_000
_LONG_CELL = re.compile(r'([^,;\t\r\n"]{100})[^,;\t\r\n"]+')
JSON_START = re.compile(r'\A\s*(\[?\s*\{\s*"[^"\n]+"\s*:|\[\s*"[^"\n]*"\s*,\s*")')
_LINE_END = re.compile(r"\r\n?|\n")
_COPIED_CELL = re.compile(r'(?:"((?:[^"]++|"")*+)"|([^\t\n]*+))([\t\n])')


def refuse_json(text: str, path: str | Path) -> None:
    if JSON_START.match(text):
        raise UserError(
            f"{path} is JSON, which is read only as an experiment's results. Save it as CSV."
        )


def text_records(
    text: str, path: str | Path, delimiter: str | None = None, *, trusted: bool = False
) -> Iterator[Record]:
    """Yield the rows that are not blank, with their cells trimmed.

    `trusted` says that a program quoted the cells properly, so no quotation mark is a stray one.
    """
    delimiter = delimiter or find_delimiter(text)
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    before: Sequence[str] = ()
    try:
        for cells in reader:
            last = reader.line_num
            if last > line and not trusted:
                ending = text[max(0, lines.tell() - 2) : lines.tell()]
                if _has_swallowed_rows(cells, before, delimiter, ending):
                    refuse_ambiguous(
                        f"{path}:{line}: a quotation mark opens here and closes on line {last}, "
                        f"which would make {last - line + 1:,} rows into one. If the marks are "
                        'part of the text, write "ba as """ba", or delete them. If it is one '
                        "cell of several lines, save the table as .xlsx."
                    )
            if any(trimmed := tuple(map(str.strip, cells))):
                yield line, trimmed
                before = trimmed
            line = last + 1
    except csv.Error as error:
        raise UserError(
            f"{path}:{line}: this row cannot be read ({error}). Look for a stray quotation mark."
        ) from None


def copied_rows(text: str) -> list[list[str]]:
    r"""Split the cells that a spreadsheet put on the clipboard. Blank ones keep their places.

    A spreadsheet quotes a cell only for a line break, a tab or a quotation mark in it. Any other
    quotation marks are the cell's own, such as SAMPA's stress.

    >>> copied_rows('"ba\t"two\nlines"\r\n"ku"\t\r\n')
    [['"ba', 'two\nlines'], ['"ku"', '']]
    """
    rows: list[list[str]] = [[]]
    for quoted, bare, end in _COPIED_CELL.findall(
        _LINE_END.sub("\n", text).removesuffix("\n") + "\n"
    ):
        is_escaped = any(mark in quoted for mark in '\t\n"')
        rows[-1].append(
            quoted.replace('""', '"') if is_escaped else bare or f'"{quoted}"' * bool(quoted)
        )
        rows += [[]] if end == "\n" else []
    return rows[:-1]


def _has_swallowed_rows(
    cells: Sequence[str], before: Sequence[str], delimiter: str, ending: str
) -> bool:
    """Return whether most of a row's lines, taken singly, are rows like the one before it."""
    broken = [cell for cell in cells if "\n" in cell or "\r" in cell]
    # Spreadsheets end a row with CRLF, but a line within a cell with LF alone.
    if ending == "\r\n" and not any(ending in cell for cell in broken):
        return False
    # Only a program that escapes quotation marks writes one inside a quoted cell.
    if all('"' in cell for cell in broken):
        return False
    model = before if len(before) > 1 else cells
    numeric = [i for i, cell in enumerate(before) if is_number(cell) and model is before]
    numeric = [i for i in numeric if i < len(cells) and cells[i] not in broken]
    lines = _LINE_END.split(delimiter.join(cells))
    rows = [each.split(delimiter) for each in lines if each.strip(f" {delimiter}")]
    whole = [
        len(row) in (len(model), len(cells))
        and (not numeric or any(is_number(x := row[i].strip()) or is_marker(x) for i in numeric))
        for row in rows
    ]
    return sum(whole) > max(1, len(whole) / 2)


def find_delimiter(text: str) -> str:
    """Return the separator. For a single column it is NUL, which no text holds."""
    lines = io.StringIO(text[:_SAMPLE_CHARACTERS], newline="")
    sample = list(islice(filter(str.strip, lines), _SAMPLE_LINES))
    found = [mark for mark in DELIMITERS if any(mark in line for line in sample)]
    if len(found) < 2 and all(mark in line for mark in found for line in sample[:2]):
        return "".join(found) or "\0"
    from clevercsv import Detector

    # The library's time grows with the square of a cell's length.
    dialect = Detector().detect(_LONG_CELL.sub(r"\1", "".join(sample)), delimiters=found)
    return (dialect and dialect.delimiter) or "\0"
