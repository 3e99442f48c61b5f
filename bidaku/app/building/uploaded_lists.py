"""The columns, sheets and missing files of an uploaded list, for the editor to show."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile

from bidaku.app.building.form.contents import Columns, Lists
from bidaku.app.building.form.lists import columns_of
from bidaku.app.building.uploads import Sent
from bidaku.app.storage.media import Media, StoredFolder
from bidaku.errors import UserError
from bidaku.notes import collecting
from bidaku.stimuli.file_columns import completions
from bidaku.stimuli.folder import MAX_LIST_MEGABYTES, Folder
from bidaku.stimuli.items import MAX_ITEMS, PICTURE_SUFFIXES, RECORDING_SUFFIXES
from bidaku.study.files.archive import DAMAGE, SUFFIXES, Archive
from bidaku.study.files.source import MAX_MEGABYTES, stated_encoding
from bidaku.tables import Table
from bidaku.tables.text import chosen_encoding
from bidaku.tables.workbooks import named_sheet

_INDEX_BYTES = 1_000_000


class Reading(NamedTuple):
    table: Table
    notes: tuple[str, ...]
    """What the reader said of the file."""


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


def read_list(held: StoredFolder, name: str, sheet: str | None, encoding: str) -> Reading:
    return _read(held.media, name, held.names[name], sheet, encoding)


@lru_cache(maxsize=8)
def _read(media: Media, name: str, stored: str, sheet: str | None, encoding: str) -> Reading:
    """A file's stored name is its hash, so the cache stays right."""
    with collecting() as notes:
        table = Folder(StoredFolder(media, {name: stored}), encoding).table(name, sheet)
    return Reading(table, tuple(notes))


def encoding_stated_in(sent: Sequence[Sent]) -> str:
    """Return the `encoding` of a study file that is among the uploads, or in a zip of them."""
    limit = int(MAX_MEGABYTES * 10**6)
    contents = []
    for name, stream in sent:
        if name.lower().endswith(SUFFIXES):
            contents.append(stream.read(limit))
        elif name.lower().endswith(".zip"):
            # A damaged zip is reported when it is unpacked.
            with suppress(UserError, *DAMAGE):
                parts = Archive(stream, name).parts(())
                if part := next((x for x in parts if x.name.lower().endswith(SUFFIXES)), None):
                    with part.open() as inner:
                        contents.append(inner.read(limit))
        stream.seek(0)
    return stated_encoding(b"\n".join(contents).decode("ascii", "ignore"))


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
