"""Saving an edited list as a file. An upload is never written to: the study takes up a copy."""

import re
from itertools import count, zip_longest
from pathlib import PurePosixPath
from typing import Any

from bidaku.app.building.grid.sheet import Sheet
from bidaku.app.building.grid.study_lists import ItemList, StudyLists
from bidaku.app.building.uploaded_lists import read_list
from bidaku.app.storage.media import StoredFolder
from bidaku.errors import UserError
from bidaku.options import Path
from bidaku.stimuli.folder import MAX_LIST_MEGABYTES
from bidaku.tables import require_size
from bidaku.tables.writing import exact_csv

_COPY = re.compile(r"-edited(-\d+)?\.csv$")


def is_own_copy(lists: StudyLists, name: str, sheet: Sheet) -> bool:
    """Return whether the grid wrote this file, so that it holds nothing but the sheet."""
    return bool(_COPY.search(name)) and lists.folder.read(name) == exact_csv(
        sheet.columns, sheet.rows
    )


def copy_stem(name: str, sheet: str | None = None) -> str:
    stem = PurePosixPath(_COPY.sub(".csv", name)).stem + f"-{sheet}" * bool(sheet)
    return re.sub(r"[^\w.-]+", "-", stem)[:200]


def copy_name(lists: StudyLists, name: str, sheet: str | None = None) -> str:
    stem = copy_stem(name, sheet)
    names = (f"{stem}-edited{f'-{n}' * (n > 1)}.csv" for n in count(1))
    return next(each for each in names if not lists.folder.has_named(each))


def stored(lists: StudyLists, name: str, sheet: Sheet) -> str:
    """Store a sheet, provided that a study would read it back as it is."""
    media, content = lists.contents.media, exact_csv(sheet.columns, sheet.rows)
    require_size(len(content), name, MAX_LIST_MEGABYTES)
    held = StoredFolder(media, {name: media.store(content)})
    table, notes = read_list(held, name, None, lists.folder.encoding)
    if (table.columns, table.rows) != (sheet.columns, sheet.rows):
        pairs = enumerate(zip_longest(sheet.rows, table.rows), 1)
        number = next((n for n, (typed, read) in pairs if typed != read), 1)
        remedy = "Write it another way, or give it a value in each column."
        raise UserError(" ".join([f"Row {number:,} would be misread.", *notes[:1], remedy]))
    return held.names[name]


def repointed(lists: StudyLists, which: ItemList, copy: str) -> dict[Path, Any]:
    """Return the changes by which all that reads this file's sheet reads the copy instead."""
    changes: dict[Path, Any] = {}
    for group in lists.every_group():
        if not which.sheet:
            named = [path for path, name in group.file_names() if name == which.file]
            changes |= {group.locate(path)[0]: copy for path in named}
        for each in group.lists.values():
            if each.path and (each.file, each.sheet) == (which.file, which.sheet):
                _repoint(group, each, copy, changes)
    return changes


def _repoint(group: StudyLists, which: ItemList, copy: str, changes: dict[Path, Any]) -> None:
    path, table = group.locate(which.path)
    if not isinstance(table, dict):
        changes[path] = copy
        return
    file_path, file = group.locate((*which.path, "file"))
    sheet = table.get("sheet")
    if isinstance(sheet, dict) and isinstance(table["file"], str):
        # Other groups go on reading their own sheets of the workbook.
        varied = changes.get(file_path) or {"by": sheet["by"], "otherwise": file}
        changes[file_path] = varied | {group.group.levels[sheet["by"]]: copy}
    elif isinstance(sheet, dict) and file_path[-1] == "otherwise":
        changes[*file_path[:-1], group.group.levels[table["file"]["by"]]] = copy
    else:
        changes[file_path] = copy
        if isinstance(table["file"], str):
            changes[*path, "sheet"] = None
