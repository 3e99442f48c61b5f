"""The one reader of users' tables, and the one writer of ours."""

import codecs
import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from statistics import median_high
from typing import Any, NamedTuple

from bidaku.errors import UserError
from bidaku.table_margins import span_of_items
from bidaku.workbooks import MAX_CELLS, require_few_rows, sheet_rows

MAX_MEGABYTES = 200
_SAMPLE_LINES = 50
_SAMPLE_CHARACTERS = 100_000
# A whole paragraph, or several values between bars.
_NO_HEADING = re.compile(r".{300}|\|.*\|")
_DECIMAL_COMMA = re.compile(r"(-?\d+(,\d+)?([eE][-+]?\d+)?|NA)?")
_LONG_STRETCH = re.compile(r'([^,;\t\r\n"]{100})[^,;\t\r\n"]+')
_FENCE = re.compile(r"\A(\s*)```[\w-]*[ \t]*(?=[\r\n])(.*[\r\n])```\s*\Z", re.DOTALL)
_ROWS_PER_CHUNK = 500
_SAVE_AS = "Save it as UTF-8 text (in Excel, “CSV UTF-8”)."
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# Leading apostrophes count too, so that text which already looks escaped survives a round trip.
# A negative number is no formula, and must stay a number.
_FORMULA = re.compile(r"(?!-[0-9]*\.?[0-9]+(?:[eE][-+]?[0-9]+)?\Z)'*(?:[\t\r]|\s*[=+\-@])")


@dataclass(frozen=True)
class Table:
    columns: tuple[str, ...]
    """As `column_name` spells them. A column with values but no name is `column_3`."""
    rows: tuple[tuple[str, ...], ...]
    """One cell for each column: trimmed, in NFC, and always text."""
    lines: tuple[int, ...]
    """The line of the file on which each row starts."""
    set_aside: tuple[tuple[int, str], ...] = ()
    """The lines that hold no item, each with what it was taken for."""


class _Record(NamedTuple):
    line: int
    cells: list[str]


def column_name(heading: str) -> str:
    """One spelling for a heading: ` RT  ms` is `rt_ms`."""
    return "_".join(unicodedata.normalize("NFC", heading).lower().split())


def is_workbook(content: bytes) -> bool:
    return content.startswith(_WORKBOOK_SIGNATURES)


def read_table(
    path: str | Path, *, needs: Sequence[str] = (), exported: bool = False, sheet: str | None = None
) -> Table:
    content = read_bytes(path, MAX_MEGABYTES)
    return parse_table(content, path, needs=needs, exported=exported, sheet=sheet)


def parse_table(
    content: bytes,
    path: str | Path,
    *,
    needs: Sequence[str] = (),
    exported: bool = False,
    sheet: str | None = None,
    max_rows: int | None = None,
) -> Table:
    """Read a workbook, or comma-, semicolon- or tab-separated text, less titles, units and totals.

    `needs` names the columns that must be there. `exported` says that `csv_chunks` wrote the
    file, and undoes its escaping; in anyone else's file an apostrophe may be a stress mark.
    """
    if is_workbook(content):
        delimiter, rows_read = "", enumerate(sheet_rows(content, path, sheet, max_rows), 1)
        records = [_Record(line, cells) for line, cells in rows_read if any(cells)]
    else:
        text = _FENCE.sub(r"\1\2", decode_text(content, path))
        delimiter = _delimiter(text)
        records = list(islice(_records(path, text, delimiter), max_rows and max_rows + 1))
    require_few_rows(len(records), path, max_rows)
    if not records:
        raise UserError(f"{path} is empty. It needs a row of column names, then one row per item.")
    if exported:
        records = [_Record(line, [_unescaped(cell) for cell in cells]) for line, cells in records]
    start = _header_index(records, needs)
    header, body = records[start], records[start + 1 :]
    if odd := next((cell for cell in header.cells if _NO_HEADING.search(cell)), None):
        raise UserError(
            f"{path}:{header.line}: this is not a table: “{odd:.50}” is no column's name. "
            "Give it a row of column names, then one row for each item."
        )
    width = _squared(header, body, path)
    items = span_of_items([cells for _, cells in body])
    around = {
        "a title": records[:start],
        "units": body[: items.start],
        "a total": body[items.stop :],
    }
    set_aside = tuple((line, what) for what, each in around.items() for line, _ in each)
    body = body[items.start : items.stop]
    kept = [i for i in range(width) if header.cells[i] or any(cells[i] for _, cells in body)]
    columns = tuple(column_name(header.cells[i]) or f"column_{i + 1}" for i in kept)
    _check_columns(f"{path}:{header.line}", columns, needs)
    if delimiter == ";":
        _use_decimal_points([cells for _, cells in body], kept)
    rows = tuple(tuple([cells[i] for i in kept]) for _, cells in body)
    return Table(columns, rows, tuple(line for line, _ in body), set_aside)


def _squared(header: _Record, body: Sequence[_Record], path: str | Path) -> int:
    """Give every row the same number of cells, and return that."""
    named = max(index for index, cell in enumerate(header.cells, 1) if cell)
    width = min(len(header.cells), max([named, *(len(cells) for _, cells in body)]))
    if sum(width - len(cells) for _, cells in body) > MAX_CELLS:
        raise UserError(f"{path} has {width:,} columns, mostly empty. Keep only those in use.")
    for line, cells in body:
        if any(cells[width:]):
            raise UserError(
                f"{path}:{line}: this row has {len(cells)} cells, but the header on line "
                f"{header.line} has {width}. Name every column, and put quotes around any cell "
                "that contains the separator."
            )
        cells[width:] = []
        cells += [""] * (width - len(cells))
    return width


def read_bytes(path: str | Path, max_megabytes: float) -> bytes:
    try:
        require_size(Path(path).stat().st_size, path, max_megabytes)
        return Path(path).read_bytes()
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from None


def require_size(size: int, path: str | Path, max_megabytes: float) -> None:
    if size > max_megabytes * 10**6:
        raise UserError(f"{path} is over the limit of {max_megabytes} MB. Shorten it.")


def read_text(path: str | Path, max_megabytes: float) -> str:
    return decode_text(read_bytes(path, max_megabytes), path)


def decode_text(content: bytes, path: str | Path) -> str:
    """A user's text file, in NFC and with its line endings as they are."""
    if is_workbook(content):
        raise UserError(f"{path} is a workbook or an archive, not plain text. {_SAVE_AS}")
    if b"\0" not in content:
        with suppress(UnicodeDecodeError):
            return unicodedata.normalize("NFC", content.decode("utf-8-sig"))

    from charset_normalizer import from_bytes

    # Left to itself the library takes IPA for noise, or for a rare code page.
    matches = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10)
    # Any bytes pass for Windows-1252, so its score must not beat valid UTF-8.
    match = min(matches, key=lambda each: each.encoding == "cp1252", default=None)
    if match is None or "\0" in str(match):
        raise UserError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. {_SAVE_AS}")
    return unicodedata.normalize("NFC", str(match))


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


def cell_text(value: Any) -> str:
    """How a value is spelled in a table: None and NaN are blank, and booleans 1 or 0."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    return str(int(value) if isinstance(value, bool) else value)


def _escaped(value: Any) -> str:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else cell_text(value)


def _unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _delimiter(text: str) -> str:
    from clevercsv import Detector

    sample = "".join(islice(filter(str.strip, io.StringIO(text, newline="")), _SAMPLE_LINES))
    # The library's time grows with the square of a cell's length.
    sample = _LONG_STRETCH.sub(r"\1", sample[:_SAMPLE_CHARACTERS])
    dialect = Detector().detect(sample, delimiters=[",", "\t", ";"])
    # With no separator there is one column; the text is known to hold no NUL.
    return (dialect and dialect.delimiter) or "\0"


def _use_decimal_points(rows: Sequence[list[str]], columns: Iterable[int]) -> None:
    """Spreadsheets separate by semicolons exactly where they write 0.5 as 0,5."""
    for column in columns:
        if all(_DECIMAL_COMMA.fullmatch(row[column]) for row in rows):
            for row in rows:
                row[column] = row[column].replace(",", ".")


def _records(path: str | Path, text: str, delimiter: str) -> Iterator[_Record]:
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(trimmed := [cell.strip() for cell in cells]):
                yield _Record(line, trimmed)
            line = reader.line_num + 1
    except csv.Error as error:
        raise UserError(
            f"{path}:{line}: this row cannot be read ({error}). Look for a stray quotation mark."
        ) from None


def _header_index(records: Sequence[_Record], needs: Sequence[str]) -> int:
    """The row that names most of the needed columns, or else the first that is not a title."""
    top = [cells for _, cells in records[:_SAMPLE_LINES]]
    named = [len(set(needs).intersection(map(column_name, cells))) for cells in top]
    if any(named):
        return named.index(max(named))
    filled = [sum(map(bool, cells)) for cells in top]
    usual = median_high(filled)
    return next(index for index, count in enumerate(filled) if 2 * count > usual)


def _check_columns(place: str, columns: Sequence[str], needs: Sequence[str]) -> None:
    seen: set[str] = set()
    for name in columns:
        if name in seen:
            raise UserError(f"{place}: two columns are named `{name}`. Rename one of them.")
        seen.add(name)
    if missing := [name for name in needs if name not in seen]:
        raise UserError(
            f"{place}: there is no column named {' or '.join(f'`{name}`' for name in missing)}. "
            f"The header has: {', '.join(columns):.300}."
        )
