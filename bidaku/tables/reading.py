"""The one reader of users' tables."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import median_high

from bidaku.errors import UserError
from bidaku.tables.delimited import Record, find_delimiter, text_records
from bidaku.tables.margins import span_of_items
from bidaku.tables.text import decode_text, is_workbook, read_bytes
from bidaku.tables.workbooks import MAX_CELLS, require_few_rows, sheet_rows
from bidaku.tables.writing import unescaped

MAX_MEGABYTES = 200
_SAMPLE_LINES = 50
# A whole paragraph, or several values between bars.
_NO_HEADING = re.compile(r".{300}|\|.*\|")
_DECIMAL_COMMA = re.compile(r"(-?\d+(,\d+)?([eE][-+]?\d+)?|NA)?")
_FENCE = re.compile(r"\A(\s*)```[\w-]*[ \t]*(?=[\r\n])(.*[\r\n])```\s*\Z", re.DOTALL)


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


def column_name(heading: str) -> str:
    """One spelling for a heading: ` RT  ms` is `rt_ms`."""
    return "_".join(unicodedata.normalize("NFC", heading).lower().split())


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
        records = [Record(line, cells) for line, cells in rows_read if any(cells)]
    else:
        text = _FENCE.sub(r"\1\2", decode_text(content, path))
        delimiter = find_delimiter(text)
        records = list(islice(text_records(text, path, delimiter), max_rows and max_rows + 1))
    require_few_rows(len(records), path, max_rows)
    _require_rows(records, path)
    if exported:
        records = [Record(line, [unescaped(cell) for cell in cells]) for line, cells in records]
    return _table(records, _header_index(records, needs), path, needs, delimiter)


def table_of_records(
    records: Iterable[tuple[int, Sequence[str]]], path: str | Path, needs: Sequence[str] = ()
) -> Table:
    """A table from pairs of a line number and its cells, of which the first is the header."""
    cleaned = (
        Record(line, [unicodedata.normalize("NFC", cell).strip() for cell in cells])
        for line, cells in records
    )
    filled = [record for record in cleaned if any(record.cells)]
    _require_rows(filled, path)
    return _table(filled, 0, path, needs, "")


def _require_rows(records: Sequence[Record], path: str | Path) -> None:
    if not records:
        raise UserError(f"{path} is empty. It needs a row of column names, then one row per item.")


def _table(
    records: Sequence[Record], start: int, path: str | Path, needs: Sequence[str], delimiter: str
) -> Table:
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


def _squared(header: Record, body: Sequence[Record], path: str | Path) -> int:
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


def _use_decimal_points(rows: Sequence[list[str]], columns: Iterable[int]) -> None:
    """Spreadsheets separate by semicolons exactly where they write 0.5 as 0,5."""
    for column in columns:
        if all(_DECIMAL_COMMA.fullmatch(row[column]) for row in rows):
            for row in rows:
                row[column] = row[column].replace(",", ".")


def _header_index(records: Sequence[Record], needs: Sequence[str]) -> int:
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
