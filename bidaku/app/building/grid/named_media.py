"""The recordings and pictures that a list's cells name, and whether each can be used."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice, product
from time import monotonic
from typing import Literal, NamedTuple

from bidaku.app.building.copy_files import CopyFiles
from bidaku.app.building.grid.sheet import Sheet
from bidaku.app.building.grid.study_lists import ItemList
from bidaku.errors import UserError
from bidaku.notes import collecting
from bidaku.stimuli.file_columns import FILE_COLUMNS, completions
from bidaku.stimuli.folder import Folder
from bidaku.stimuli.item_tables.made_columns import columns_in_template, filled_template
from bidaku.stimuli.items import JOINT, MAX_ITEMS, Item, is_file_name, is_picture, is_recording
from bidaku.stimuli.media.pictures import check_visual
from bidaku.stimuli.media.recordings import read_recording
from bidaku.stimuli.scenes import pictures_in
from bidaku.tables import column_name

DECODING_SECONDS = 3
"""For one look at a study. Verdicts are kept, so the next look goes on where this one stopped."""
_MOST_VERDICTS = 200_000
_SUFFIX = re.compile(r"\.\w{2,4}$")
_verdicts: dict[tuple[str, str], str] = {}


class BadFile(NamedTuple):
    kind: Literal["missing", "damaged"]
    file: str
    message: str


def made_items(which: ItemList, sheet: Sheet) -> Iterator[tuple[int, Item]]:
    """Yield each row's number and items, with the columns that need no rule and no random draw."""
    given = which.table.get("cross")
    crossed = {
        column_name(name): list(map(str, values)) if isinstance(values, list) else [str(values)]
        for name, values in (given.items() if isinstance(given, dict) else ())
    }
    most = MAX_ITEMS // max(len(sheet.rows), 1)
    extras = [dict(zip(crossed, x, strict=True)) for x in islice(product(*crossed.values()), most)]
    known, templates = {*sheet.columns, *crossed}, {}
    for column, template in which.templates.items():
        is_known = bool(template) and known.issuperset(columns_in_template(template))
        known = known | {column} if is_known else known - {column}
        templates[column] = template if is_known else ""
    for index, extra in product(range(len(sheet.rows)), extras):
        item = sheet.item(index) | extra
        with suppress(UserError):
            for column, template in templates.items():
                item[column] = filled_template(template, item, ())
            yield index, item


def origins(which: ItemList, sheet: Sheet) -> Mapping[str, str]:
    """Return, for each column of the items, the list's column that it is first made from."""
    found = {name: name for name in sheet.columns}
    for column, template in which.templates.items():
        found[column] = next((found[x] for x in columns_in_template(template) if found.get(x)), "")
    return found


def whole_name(column: str, value: str, folder: Folder) -> str:
    """Give a `sound` or `picture` its suffix, as a study would."""
    if column not in FILE_COLUMNS or not value or is_file_name(value):
        return value
    return [*completions(value, FILE_COLUMNS[column], folder), value][0]


class Inspection:
    """One look at a working copy's files."""

    def __init__(self, contents: CopyFiles) -> None:
        self.assets, self.folder = contents.assets, Folder(contents.held)
        self.unread: set[str] = set()
        """The files that there was no time to decode."""
        self._deadline = monotonic() + DECODING_SECONDS
        self._faults: dict[str, list[BadFile]] = {}

    def faults(self, value: str) -> list[BadFile]:
        """Return what is wrong with the files that a value names."""
        if value not in self._faults:
            names = value.split(JOINT) if is_recording(value) else [value]
            with suppress(UserError):
                names = pictures_in(value) if is_picture(value) else names
            # A generated picture has no suffix, and needs no file.
            files = [x for x in dict.fromkeys(names) if _SUFFIX.search(x) or not is_picture(x)]
            self._faults[value] = list(filter(None, map(self._fault, files)))
        return self._faults[value]

    def _fault(self, name: str) -> BadFile | None:
        if not self.folder.has(name):
            return BadFile("missing", name, f"There is no file {name:.100}. Upload it under Files.")
        try:
            problem = self._verdict(name := self.folder.find(name))
        except UserError as error:
            problem = str(error)
        return BadFile("damaged", name, problem) if problem else None

    def _verdict(self, name: str) -> str:
        # A file's stored name is its hash, so a verdict stays right.
        if (key := (name, self.assets[name])) not in _verdicts:
            if monotonic() > self._deadline:
                self.unread.add(name)
                return ""
            if len(_verdicts) >= _MOST_VERDICTS:
                _verdicts.clear()
            _verdicts[key] = self._problem_with(name)
        return _verdicts[key]

    def _problem_with(self, name: str) -> str:
        if not (is_recording(name) or is_picture(name)):
            return f"{name} cannot be played or shown. Save it as WAV, PNG or MP4."
        try:
            with collecting():
                (read_recording if is_recording(name) else check_visual)(name, self.folder)
        except UserError as error:
            return str(error)
        return ""
