"""Putting an uploaded list to use: as the language's words, as the main list, or as a second."""

import re
from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from pathlib import PurePosixPath

from bidaku.app.building.copy_files import CopyFiles
from bidaku.app.building.form.contents import (
    Columns,
    Contents,
    Settings,
    as_group,
    as_list,
    is_varied,
)
from bidaku.app.building.form.differences import differences
from bidaku.app.building.form.study_form import StudyForm
from bidaku.app.building.grid import edits
from bidaku.app.building.grid.edits import Edited
from bidaku.app.building.grid.list_files import copy_stem
from bidaku.app.building.grid.sheet import Sheet
from bidaku.app.building.grid.study_lists import ItemList, StudyLists
from bidaku.app.building.uploads import own_uploads
from bidaku.errors import UserError
from bidaku.stimuli.file_columns import ROLES
from bidaku.stimuli.items import LIST_SUFFIXES

_MOST_WORDS = 1000


def idle_lists(contents: CopyFiles) -> list[str]:
    """List the uploaded lists that the study file does not name, nor an edited copy of them."""
    text = contents.text.casefold()
    names = (x for x in own_uploads(contents.held) if x.lower().endswith(LIST_SUFFIXES))
    return [
        name
        for name in names
        if PurePosixPath(name).name.casefold() not in text
        and not re.search(rf"{re.escape(copy_stem(name).casefold())}-[\w.-]*edited", text)
        and not _has_the_words(contents, name)
    ]


def _has_the_words(contents: CopyFiles, name: str) -> bool:
    """Return whether the language's words were copied from a column of this list."""
    with suppress(UserError):
        lists = StudyLists(contents)
        words = [form for (form,) in lists.sheet(lists.named("language")).rows]
        columns = zip(*_sheet(lists, name, None).rows, strict=True)
        return any(list(filter(None, column)) == words for column in columns)
    return False


def _sheet(lists: StudyLists, file: str, sheet: str | None) -> Sheet:
    return lists.sheet(ItemList(file, file, "file", (), {"file": file, "sheet": sheet or ""}))


def usual_place(lists: StudyLists, roles: Mapping[str, str], rows: int) -> str:
    """Suggest where a list goes. A language takes only IPA, and keeps its slots and pictures."""
    is_ipa_alone = roles.get("form") and not (roles.get("sound") or roles.get("picture"))
    return "words" if "language" in lists.lists and is_ipa_alone and rows <= _MOST_WORDS else "main"


def with_upload(
    lists: StudyLists, file: str, sheet: str | None, asked: Mapping[str, str]
) -> Edited:
    """`asked` has the `place`, a second list's `name`, and the column for each role."""
    roles = {role: asked.get(role, "") for role in ROLES}
    read = _sheet(lists, file, sheet)
    if odd := set(roles.values()) - {"", *read.columns}:
        raise UserError(f"{file} has no column “{min(odd):.60}”. Choose its columns again.")
    if (place := asked.get("place")) == "words":
        if not roles["form"]:
            raise UserError("A language's words are IPA. Choose the column that has it.")
        if len(read.rows) > _MOST_WORDS:
            raise UserError(f"A language has up to {_MOST_WORDS:,} words. Make this the main list.")
        index = read.columns.index(roles["form"])
        return edits.with_own_words(lists, [row[index] for row in read.rows if row[index]])
    if place not in ("main", "second"):
        raise UserError("Choose what the list is to be used as.")
    name = edits.table_name(lists, asked.get("name", "")) if place == "second" else ""
    text = _with_table(form := lists.contents.form, file, sheet, name)
    placed = Edited(text, key=name or "items", note=_what_is_dropped(form, text))
    return edits.then_roles(lists, placed, placed.key, roles)


def _with_table(study: Contents, file: str, sheet: str | None, name: str) -> str:
    """Make a list the table of this name; or the study's `items`, which its phases then draw on."""
    settings, table = deepcopy(study.settings), {"file": file} | ({"sheet": sheet} if sheet else {})
    if name:
        settings["tables"] = as_group(settings.get("tables")) | {name: table}
        return study.text_with(settings)
    settings["items"] = table
    for phase in map(as_group, as_list(settings.get("phases"))):
        task = study.task_of(phase)
        if task and "items" in task.model_fields and not is_varied(phase.get("items")):
            _off_the_language(study, phase, study.lists(file, sheet))
    return study.text_with(settings)


def _off_the_language(study: Contents, phase: Settings, columns: Columns) -> None:
    """Turn a phase to the main list. What was about the generated words' numbers goes."""
    items = study.group(phase.get("items"), "from")
    if study.sources(items) != ["language"] or "items" not in phase:
        return
    where = {c: x for c, x in as_group(items.get("where")).items() if c == "by" or c in columns}
    items = {**items, "from": "items", "where": where}
    if isinstance(items.get("weights"), list):
        del items["weights"]
    if "matched" in as_group(items.get("foils")):
        items["foils"] = {key: x for key, x in items["foils"].items() if key != "matched"}
    phase["items"] = {key: value for key, value in items.items() if value != {}}


def _what_is_dropped(form: StudyForm, text: str) -> str:
    """Name the phases' settings that were about the generated words, and did not suit the list."""
    dropped = [
        f"{each.label} ({each.old})"
        for each in differences(form, form.with_files({form.file: text}))
        if (was := each.control)
        and was.is_set
        and was.spot.path[0] == "phases"
        and was.spot.setting[-1] != "from"
    ]
    return bool(dropped) * (
        f"These were about the generated words, and no longer hold: {'; '.join(dropped)}. "
        "Set them again for your list, or press Undo."
    )
