"""The one reader of users' tables."""

import codecs
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter
from pathlib import Path

from bidaku.errors import UserError
from bidaku.notes import Caution, note
from bidaku.tables.ambiguity import refuse_ambiguous
from bidaku.tables.delimited import DELIMITERS, Record, find_delimiter, refuse_json, text_records
from bidaku.tables.headers import (
    JoinedFile,
    column_name,
    header_index,
    joined_parts,
    looks_like_an_item,
)
from bidaku.tables.r_tables import r_dialect, r_records
from bidaku.tables.summary_rows import span_of_items, subtotals
from bidaku.tables.text import LOST_LETTER, decode_text, is_workbook, note_lost_letters, read_bytes
from bidaku.tables.values import is_marker
from bidaku.tables.workbooks import MAX_CELLS, require_few_rows, sheet_rows
from bidaku.tables.writing import unescaped

MAX_MEGABYTES = 200
IPA_HEADINGS = ("form", "ipa", "transcription", "pronunciation", "pron", "phonemes", "phones")
# A whole paragraph, or several values between bars.
_NO_HEADING = re.compile(r".{300}|\|.*\|")
_DECIMAL_COMMA = re.compile(r"[-+−]?(\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?([eE][-+]?\d+)?")
_FENCE = re.compile(r"\A(\s*)```[\w-]*[ \t]*(?=[\r\n])(.*[\r\n])```\s*\Z", re.DOTALL)
_LINES_NAMED = 5
Row = tuple[str, ...]


@dataclass(frozen=True)
class Table:
    columns: tuple[str, ...]
    """The names, as `column_name` spells them. One with values but no heading is `column_3`."""
    rows: tuple[Row, ...]
    """One cell for each column: trimmed, in NFC, and always text."""
    lines: tuple[int, ...]
    """The line of the file on which each row starts."""
    set_aside: tuple[tuple[int, str], ...] = ()
    """The lines that hold no item, each with what it was taken for."""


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
    """Read a workbook, comma-, semicolon- or tab-separated text, or R's `write.table`.

    Titles, units, totals and repeated headers are set aside, with a `note`. `needs` names the
    columns that must be there. `exported` says that `csv_chunks` wrote the file, and undoes its
    escaping; in anyone else's file an apostrophe may be a stress mark.
    """
    records: list[Record]
    if is_workbook(content):
        delimiter, rows_read = "", enumerate(sheet_rows(content, path, sheet, max_rows), 1)
        records = [(line, tuple(cells)) for line, cells in rows_read if any(cells)]
    else:
        text = _FENCE.sub(r"\1\2", decode_text(content, path))
        refuse_json(text, path)
        trusted = exported and content.startswith(codecs.BOM_UTF8)
        if not trusted and (dialect := r_dialect(text)) and dialect.is_certain:
            delimiter, every = dialect.delimiter, r_records(text, str(path), dialect)
        else:
            delimiter = find_delimiter(text)
            every = text_records(text, path, delimiter, trusted=trusted)
        records = list(islice(every, max_rows and max_rows + 1))
    require_few_rows(len(records), path, max_rows)
    _require_rows(records, path)
    if exported and (not delimiter or b"'" in content):
        records = [(line, tuple(map(unescaped, cells))) for line, cells in records]
    return _table(records, header_index(records, needs, path), path, needs, delimiter)


def table_of_records(records: Iterable[Record], path: str | Path) -> Table:
    """Make a table from pairs of a line number and its cells. The first is the header."""
    cleaned = (
        (line, tuple([unicodedata.normalize("NFC", cell).strip() for cell in cells]))
        for line, cells in records
    )
    filled = [(line, cells) for line, cells in cleaned if any(cells)]
    _require_rows(filled, path)
    return _table(filled, 0, path, (), "")


def _require_rows(records: Sequence[Record], path: str | Path) -> None:
    if not records:
        raise UserError(f"{path} is empty. It needs a row of column names, then one row per item.")


def _table(
    records: Sequence[Record], start: int, path: str | Path, needs: Sequence[str], delimiter: str
) -> Table:
    header_line, header = records[start]
    if odd := next((cell for cell in header if _NO_HEADING.search(cell)), None):
        raise UserError(
            f"{path}:{header_line}: this is not a table: “{odd:.50}” is no column's name. "
            "Give it a row of column names, then one row for each item."
        )
    named = max(index for index, cell in enumerate(header, 1) if cell)
    lengths = list(map(len, map(itemgetter(1), records[start + 1 :])))
    header = header[: max([named, *set(lengths)])]
    if len(header) * len(lengths) - sum(lengths) > MAX_CELLS:
        raise UserError(
            f"{path} has {len(header):,} columns, mostly empty. Keep only those in use."
        )
    _check_columns(f"{path}:{header_line}", list(map(column_name, filter(None, header))), ())
    rows: list[Row] = []
    lines: list[int] = []
    set_aside: list[tuple[int, str]] = []
    for part in joined_parts(records, start, path):
        its_rows, its_lines = _aligned_rows(part, header, path), list(map(itemgetter(0), part.body))
        if sums := subtotals(its_rows, its_lines, path):
            set_aside += [(its_lines[index], "a subtotal") for index in sorted(sums)]
            its_rows = [row for index, row in enumerate(its_rows) if index not in sums]
            its_lines = [line for index, line in enumerate(its_lines) if index not in sums]
        items = span_of_items(its_rows, its_lines, path)
        around = {
            "a title": [line for line, _ in part.titles],
            "a repeated header": [part.header[0]] * (part.header is not records[start]),
            "units": its_lines[: items.start],
            "a total": its_lines[items.stop :],
        }
        set_aside += [(line, what) for what, each in around.items() for line in each]
        rows += its_rows[items.start : items.stop]
        lines += its_lines[items.start : items.stop]
    kept = [i for i, heading in enumerate(header) if heading or any(map(itemgetter(i), rows))]
    columns = tuple(column_name(header[i]) or f"column_{i + 1}" for i in kept)
    _check_columns(f"{path}:{header_line}", columns, needs)
    if len(kept) < len(header):
        rows = [tuple([row[i] for i in kept]) for row in rows]
    if delimiter == ";":
        rows = _with_decimal_points(rows, columns, path)
    _note_set_aside(set_aside, records, path)
    _note_lost_final_letters(rows, columns, path)
    if not needs and len(header) > 1 and looks_like_an_item(header, rows):
        note(
            Caution(
                f"{path}:{header_line} was taken for the column names, but looks like an item: "
                f"{', '.join(header):.80}. If it is one, add a row of names above it."
            )
        )
    return Table(columns, tuple(rows), tuple(lines), tuple(set_aside))


def _aligned_rows(part: JoinedFile, header: Sequence[str], path: str | Path) -> list[Row]:
    """Return the rows with one cell for each of the first header's, and in its order."""
    width, theirs = len(header), list(map(column_name, part.header[1]))
    rows = [
        tuple(cells) if len(cells) == width else _padded_row(line, cells, part, width, path)
        for line, cells in part.body
    ]
    ours, theirs = list(map(column_name, header)), (theirs + [""] * width)[:width]
    if theirs == ours:
        return rows
    if sorted(theirs) != sorted(ours) or ours.count("") > 1:
        raise UserError(
            f"{path}:{part.header[0]}: the header comes again here, with its columns in other "
            "places. Name every column, and give the joined files the same ones."
        )
    return list(map(itemgetter(*map(theirs.index, ours)), rows))


def _padded_row(
    line: int, cells: Sequence[str], part: JoinedFile, width: int, path: str | Path
) -> Row:
    """Fit a row to the header's width. Only blank cells are added or removed."""
    if any(cells[width:]):
        raise UserError(
            f"{path}:{line}: this row has {len(cells)} cells, but the header on line "
            f"{part.header[0]} has {width}. Name every column, and put quotes around any cell "
            "that contains the separator."
        )
    if len(cells) < width and width > 2:
        for mark, marks in DELIMITERS.items():
            if len(cells) + "".join(cells).count(mark) == width and f"{mark} " not in "".join(
                cells
            ):
                refuse_ambiguous(
                    f"{path}:{line}: this row has {len(cells)} of {width} cells, and the {marks} "
                    "inside one would make up the rest. Look for stray quotation marks, or for "
                    "files with different separators. Or else end the row with its empty cells."
                )
    return (*cells[:width], *[""] * (width - len(cells)))


def _with_decimal_points(rows: list[Row], columns: Sequence[str], path: str | Path) -> list[Row]:
    """Rewrite 1.234,5 as 1234.5. Spreadsheets that use semicolons write numbers that way."""
    numbers: dict[int, set[str]] = {}
    for index in range(len(columns)):
        values = set(map(itemgetter(index), rows))
        if all(_DECIMAL_COMMA.fullmatch(each) or is_marker(each) for each in values):
            numbers[index] = {x for x in values if ("," in x or "." in x) and not is_marker(x)}
    # Without a decimal comma anywhere, 1.500 is one and a half.
    if not any("," in each for values in numbers.values() for each in values):
        return rows
    cells = list(zip(*rows, strict=True))
    for index, values in numbers.items():
        plain = {each: each.replace(".", "").replace(",", ".") for each in values}
        if grouped := min((each for each in values if "." in each), default=None):
            meant = f"{grouped} in `{columns[index]}` is {plain[grouped]}"
            note(f"{path} has decimal commas, so {meant}.")
        if plain:
            cells[index] = tuple(map(plain.get, cells[index], cells[index]))
    return list(zip(*cells, strict=True))


def _note_lost_final_letters(rows: Sequence[Row], columns: Sequence[str], path: str | Path) -> None:
    """Note words such as `fi?` for `fiʃ`. Outside a column of IPA they may be questions."""
    for index in (index for index, name in enumerate(columns) if name in IPA_HEADINGS):
        if "?" in (text := "\n".join(map(itemgetter(index), rows))) and max(text) <= "ÿ":
            words = [row[index] for row in rows if "?" in row[index] and " " not in row[index]]
            if words and not LOST_LETTER.search(text):
                note_lost_letters(f"{', '.join(words[:_LINES_NAMED]):.100}", path)


def _note_set_aside(
    set_aside: Sequence[tuple[int, str]], records: Sequence[Record], path: str | Path
) -> None:
    for what in dict.fromkeys(what for _, what in set_aside):
        first, *others = [line for line, each in set_aside if each == what]
        cells = next(cells for line, cells in records if line == first)
        text = f"{path}:{first} was set aside as {what}: “{', '.join(filter(None, cells)):.60}”."
        if others:
            listed = ", ".join(map(str, others[:_LINES_NAMED]))
            more = f" and {len(others) - _LINES_NAMED:,} more" * (len(others) > _LINES_NAMED)
            text += f" So {'were lines' if others[1:] else 'was line'} {listed}{more}."
        note(text)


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
