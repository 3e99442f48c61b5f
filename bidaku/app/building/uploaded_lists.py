"""The columns, sheets and missing files of an uploaded list, for the editor to show."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile

from bidaku.app.building.form.contents import Columns, Lists
from bidaku.app.storage.media import Media, StoredFolder
from bidaku.errors import UserError
from bidaku.notes import collecting
from bidaku.stimuli.file_columns import completions
from bidaku.stimuli.folder import MAX_LIST_MEGABYTES, Folder
from bidaku.stimuli.items import MAX_ITEMS, PICTURE_SUFFIXES, RECORDING_SUFFIXES
from bidaku.study.files.archive import DAMAGE
from bidaku.tables import Table
from bidaku.tables.text import chosen_encoding
from bidaku.tables.workbooks import named_sheet

_INDEX_BYTES = 1_000_000
_MOST_COLUMNS = 60
_MOST_KINDS = 16


class ListReading(NamedTuple):
    table: Table
    notes: tuple[str, ...]
    """What the reader said of the file."""


def columns_of(table: Table) -> Columns:
    columns = {}
    for index, name in enumerate(table.columns[:_MOST_COLUMNS]):
        counts = Counter(row[index] for row in table.rows)
        is_lone_note = len(counts) == 2 and counts[""] == len(table.rows) - 1
        has_kinds = 1 < len(counts) <= min(_MOST_KINDS, len(table.rows) - 1) and not is_lone_note
        columns[name] = tuple(sorted(counts, key=lambda value: not value)) if has_kinds else ()
    return columns


def lists_in(held: StoredFolder) -> Lists:
    folder = Folder(held)

    def read(file: str, sheet: str | None) -> Columns:
        try:
            name = folder.find(file)
        except UserError:
            return {}
        return _columns(held.media, name, held.names[name], sheet, chosen_encoding())

    return read


@lru_cache(maxsize=64)
def _columns(media: Media, name: str, stored: str, sheet: str | None, encoding: str) -> Columns:
    try:
        return columns_of(_read(media, name, stored, sheet, encoding).table)
    except UserError:
        return {}


def read_list(held: StoredFolder, name: str, sheet: str | None, encoding: str) -> ListReading:
    return _read(held.media, name, held.names[name], sheet, encoding)


@lru_cache(maxsize=8)
def _read(media: Media, name: str, stored: str, sheet: str | None, encoding: str) -> ListReading:
    """A file's stored name is its hash, so the cache stays right."""
    with collecting() as notes:
        table = Folder(StoredFolder(media, {name: stored}), encoding).table(name, sheet)
    return ListReading(table, tuple(notes))


def sheet_names(held: StoredFolder, name: str) -> list[str]:
    """List the sheets that Excel shows. None is opened, so a workbook of any size is quick."""
    if path := held.media.find(held.names.get(name, "")):
        with (
            suppress(*DAMAGE, ElementTree.ParseError, LookupError),
            ZipFile(path) as workbook,
            workbook.open("xl/workbook.xml") as index,
        ):
            sheets = ElementTree.fromstring(index.read(_INDEX_BYTES)).iterfind("{*}sheets/*")
            return [x.get("name", "") for x in sheets if x.get("state", "visible") == "visible"]
    return []


def usual_sheet(folder: Folder, name: str, sheets: Sequence[str]) -> str:
    """Return the sheet that a study would read by default, or else the first."""
    with suppress(UserError):
        return named_sheet(folder.read(name, MAX_LIST_MEGABYTES), name, None, MAX_ITEMS)[0]
    return sheets[0]


def missing_files(table: Table, column: str, folder: Folder) -> list[str]:
    """List the recordings or pictures that a column names, and that are not uploaded."""
    index, suffixes = table.columns.index(column), RECORDING_SUFFIXES + PICTURE_SUFFIXES
    named = dict.fromkeys(filter(None, (row[index] for row in table.rows)))
    return [x for x in named if not (folder.has_named(x) or completions(x, suffixes, folder))]
