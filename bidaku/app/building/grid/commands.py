"""What each of the grid's requests does to a working copy."""

from base64 import b64decode
from collections.abc import Callable, Mapping
from dataclasses import replace

from pydantic import TypeAdapter

from bidaku.app.building.form.differences import differences
from bidaku.app.building.form.renaming import column_renamed
from bidaku.app.building.grid import edits, examples, recording
from bidaku.app.building.grid.edits import Edited, after, then_roles, with_edit, with_roles
from bidaku.app.building.grid.sheet import Row
from bidaku.app.building.grid.study_lists import ItemList, StudyLists
from bidaku.app.building.preview.side_process import in_side_process
from bidaku.errors import UserError
from bidaku.options import look_up
from bidaku.stimuli.file_columns import likely_roles
from bidaku.tables import Table
from bidaku.tables.delimited import copied_rows

Asked = Mapping[str, str]
_ROWS = TypeAdapter(list[Row])


def carry_out(lists: StudyLists, asked: Asked) -> tuple[Edited, str]:
    """Return what a request comes to, and a few words for undoing it."""
    command, said = look_up("command", asked["do"], _COMMANDS)
    return command(lists, asked), said


def _number(text: str) -> int:
    if not (text.isdecimal() and len(text) < 10):
        raise UserError(f"“{text:.20}” is not a row's or a column's number.")
    return int(text)


def _rows(lists: StudyLists, asked: Asked) -> Edited:
    which = lists.named(asked["list"])
    try:
        old, new = (_ROWS.validate_json(asked[name]) for name in ("old", "new"))
    except ValueError:
        raise UserError("These rows cannot be read. Type them again.") from None
    return with_edit(lists, which, lists.sheet(which).replacing(_number(asked["row"]), old, new))


def _paste(lists: StudyLists, asked: Asked) -> Edited:
    which = lists.named(asked["list"])
    sheet, cells = lists.sheet(which), copied_rows(asked["text"])
    has_header = asked.get("header") == "yes"
    if which.kind == "forms" and has_header:
        cells, has_header = cells[1:], False
    place = _number(asked["row"]), _number(asked["column"])
    edit = sheet.pasting(cells, *place, has_header=has_header, inserts=bool(asked.get("inserts")))
    roles = {}
    if has_header and not sheet.rows:
        # They are shown at once above the grid, where they can be changed.
        pasted = Table(edit.columns, edit.splice.rows, ())
        roles = {role: name for role, name in likely_roles(pasted, lists.folder).items() if name}
    return then_roles(lists, with_edit(lists, which, edit), which.key, roles)


def _add_column(lists: StudyLists, asked: Asked) -> Edited:
    which = lists.named(asked["list"])
    return with_edit(lists, which, lists.sheet(which).adding_column(asked["name"]))


def _rename_column(lists: StudyLists, asked: Asked) -> Edited:
    which, old = lists.named(asked["list"]), asked["column"]
    sheet, own = lists.sheet(which), lists.contents
    edit = sheet.renaming_column(old, asked["name"])
    if (new := edit.columns[edit.origins.index(old)]) == old:
        return Edited(own.text)
    roles = {role: new for role, column in which.roles(sheet).items() if column == old}
    # A role's name goes on meaning that role, so the settings that name it stay as they are.
    if old not in roles:
        lists = _with_mentions_renamed(lists, which, old, new)
        which = lists.named(which.key)
        if old not in (renamed := lists.sheet(which)).columns and renamed != sheet:
            return Edited(lists.contents.text)
    return then_roles(lists, with_edit(lists, which, edit), which.key, roles)


def _with_mentions_renamed(lists: StudyLists, which: ItemList, old: str, new: str) -> StudyLists:
    # A workbook's other sheets may have a column of the same name.
    alike = [k for k, x in lists.lists.items() if (x.file, x.sheet) == (which.file, which.sheet)]
    for source in alike if which.sheet else [which.file or which.key]:
        form = lists.contents.form
        lists = after(lists, Edited(form.text_with(column_renamed(form, source, old, new))))
    return lists


def _remove_column(lists: StudyLists, asked: Asked) -> Edited:
    which, name = lists.named(asked["list"]), asked["column"]
    sheet = lists.sheet(which)
    roles = {role: "" for role, column in which.roles(sheet).items() if column == name}
    outcome = with_edit(lists, which, sheet.removing_column(name))
    # A new name changes just the settings that use the column.
    rest = after(lists, with_roles(lists, which, roles))
    renamed = _with_mentions_renamed(rest, which, name, f"{name}_")
    named = differences(rest.contents.form, renamed.contents.form)
    users = [x.label for x in named if x.control and x.control.kind != "note"]
    note = f"The column {name} is removed."
    if users:
        note += f" These still need it: {'; '.join(users)}. Change them, or press Undo."
    return replace(then_roles(lists, outcome, which.key, roles), note=note)


def _role(lists: StudyLists, asked: Asked) -> Edited:
    return with_roles(lists, lists.named(asked["list"]), {asked["role"]: asked["column"]})


def _record(lists: StudyLists, asked: Asked) -> Edited:
    which, row = lists.named(asked["list"]), _number(asked["row"])
    try:
        wav = b64decode(asked["wav"])
    except ValueError:
        raise UserError("The recording did not arrive whole. Record it again.") from None
    take = in_side_process(
        recording.prepare, lists.contents, lists.group.levels, which.key, row, wav
    )
    return recording.with_take(lists, which, row, take)


def _own_words(lists: StudyLists, _: Asked) -> Edited:
    """Start from the generated words, if there are any, so that the study goes on working."""
    if "language" not in lists.lists:
        return edits.with_own_words(lists, [])
    forms = in_side_process(examples.generated_forms, lists.contents, lists.group.levels)
    return edits.with_own_words(lists, forms)


def _own_syllables(lists: StudyLists, _: Asked) -> Edited:
    syllables = in_side_process(examples.generated_syllables, lists.contents, lists.group.levels)
    return edits.with_own_syllables(lists, syllables)


def _new_list(lists: StudyLists, asked: Asked) -> Edited:
    return edits.with_new_list(lists, asked.get("name"))


def _remove_list(lists: StudyLists, asked: Asked) -> Edited:
    return edits.without_list(lists, lists.named(asked["list"]))


_COMMANDS: dict[str, tuple[Callable[[StudyLists, Asked], Edited], str]] = {
    "rows": (_rows, "Edit a list"),
    "paste": (_paste, "Paste into a list"),
    "add-column": (_add_column, "Add a column"),
    "rename-column": (_rename_column, "Rename a column"),
    "remove-column": (_remove_column, "Remove a column"),
    "role": (_role, "Choose a column"),
    "record": (_record, "Record"),
    "own-words": (_own_words, "Your own words"),
    "own-syllables": (_own_syllables, "Your own syllables"),
    "new-list": (_new_list, "Add a list"),
    "remove-list": (_remove_list, "Remove a list"),
}
