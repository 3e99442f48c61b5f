"""What the grid's edits do to a working copy, wherever the list is kept."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from bidaku.app.building.form.contents import is_varied, written_values
from bidaku.app.building.form.renaming import as_name
from bidaku.app.building.grid import inline_rows, list_files
from bidaku.app.building.grid.sheet import Edit, Sheet
from bidaku.app.building.grid.study_lists import SYLLABLES, ItemList, StudyLists
from bidaku.errors import UserError
from bidaku.options import Path
from bidaku.stimuli.file_columns import ROLES
from bidaku.study.files.editing import with_settings
from bidaku.tables import column_name

MOST_WRITTEN_ROWS = 60
"""A longer paste goes to a file, since the study file is read again for each group."""
_MOST_SEPARATE_CHANGES = 4


@dataclass(frozen=True)
class Edited:
    """What an edit makes of the working copy."""

    text: str
    """The study file."""
    assets: Mapping[str, str] = field(default_factory=dict)
    """The files that are new or replaced."""
    key: str = ""
    """The list to show now, if it is another."""
    note: str = ""


def after(lists: StudyLists, outcome: Edited) -> StudyLists:
    contents = lists.contents.with_text(outcome.text)
    contents = replace(contents, assets={**contents.assets, **outcome.assets})
    return StudyLists(contents, lists.group.levels)


def then_roles(lists: StudyLists, first: Edited, key: str, roles: Mapping[str, str]) -> Edited:
    """Follow an edit with a choice of columns, for the list `key` or the one that it became."""
    if not roles:
        return first
    lists = after(lists, first)
    second = with_roles(lists, lists.named(first.key or key), roles)
    return replace(first, text=second.text, key=second.key or first.key)


def with_edit(lists: StudyLists, which: ItemList, edit: Edit) -> Edited:
    text, before = lists.contents.text, lists.sheet(which)
    if (sheet := before.after(edit)) == before:
        return Edited(text)
    if which.kind == "forms":
        return Edited(_with_forms(lists, which, edit))
    if which.kind == "file":
        return _with_file(lists, which, before, sheet)
    path, old = lists.locate((*which.path, "rows"))
    new = inline_rows.edited(old, before, edit, lists.group)
    is_shared = path[-1] == "rows" and not any(is_varied(x) for _, x in written_values(new))
    if len(new) > max(MOST_WRITTEN_ROWS, len(old) + 1) and is_shared:
        name = list_files.copy_name(lists, which.key)
        text = with_settings(text, {(*path[:-1], "file"): name, path: None})
        note = f"The list is long, so it is now kept in the file {name}."
        return Edited(text, {name: list_files.stored(lists, name, sheet)}, note=note)
    return Edited(with_settings(text, _fewest_changes(path, old, new)))


def _with_forms(lists: StudyLists, which: ItemList, edit: Edit) -> str:
    if edit.columns != ("form",):
        raise UserError(
            f"The language's {which.title.lower()} are one column of IPA. Paste only that column; "
            "or, to have more columns, make a new list."
        )
    path, old = lists.locate(which.path)
    new = list(old) if isinstance(old, list) else [old]
    splice, forms = edit.splice, [form for (form,) in edit.splice.rows]
    if len(forms) == splice.end - splice.start:
        forms = list(map(lists.group.with_value, new[splice.start : splice.end], forms))
    new[splice.start : splice.end] = forms
    return with_settings(lists.contents.text, _fewest_changes(path, old, new))


def _with_file(lists: StudyLists, which: ItemList, before: Sheet, sheet: Sheet) -> Edited:
    text, name = lists.contents.text, lists.folder.find(which.file)
    # Removing a column can leave a row with nothing in it, which a file cannot hold.
    sheet = Sheet(sheet.columns, tuple(filter(any, sheet.rows)))
    if list_files.is_own_copy(lists, name, before):
        return Edited(text, {name: list_files.stored(lists, name, sheet)})
    copy = list_files.copy_name(lists, name, which.sheet)
    return Edited(
        with_settings(text, list_files.repointed(lists, which, copy)),
        {copy: list_files.stored(lists, copy, sheet)},
        "" if which.path else copy,
        f"The study now uses your edited copy, {copy}. {name} stays under Files as it was.",
    )


def _fewest_changes(path: Path, old: Any, new: Any) -> dict[Path, Any]:
    """Change only the values that differ, if they are few, so that the layout stays as typed."""
    if old == new:
        return {}
    is_list = isinstance(old, list) and isinstance(new, list) and len(old) == len(new)
    if is_list or (isinstance(old, dict) and isinstance(new, dict) and list(old) == list(new)):
        changes: dict[Path, Any] = {}
        for key in range(len(old)) if is_list else old:
            changes |= _fewest_changes((*path, key), old[key], new[key])
        if len(changes) <= _MOST_SEPARATE_CHANGES:
            return changes
    return {path: new}


def with_roles(lists: StudyLists, which: ItemList, roles: Mapping[str, str]) -> Edited:
    """Choose the columns that are the list's `form`, `sound` and `picture`. Blank is none."""
    columns = lists.sheet(which).columns
    if which.kind == "forms" or any(
        role not in ROLES or column not in ("", *columns) for role, column in roles.items()
    ):
        raise UserError("The list has no such column.")
    old = lists.locate((*which.path, "columns"))[1] if which.path else None
    made = dict(old) if isinstance(old, dict) else {}
    for role, column in roles.items():
        own = next((name for name in made if column_name(name) == role), role)
        if column in ("", role):
            made.pop(own, None)
            if made.get(f"list_{role}") == f"{{{role}}}":
                del made[f"list_{role}"]
            continue
        # A column that has a role's name, such as `form` for singular and plural, is kept.
        first = {f"list_{role}": f"{{{role}}}"} if role in columns else {}
        made = first | ({} if own in made else {own: ""}) | made
        made[own] = lists.group.with_value(made[own], f"{{{column}}}")
    if made == (old or {}):
        return Edited(lists.contents.text)
    if not which.path:
        return _as_a_table(lists, which, made)
    path, table = lists.locate(which.path)
    if isinstance(table, str):
        return Edited(with_settings(lists.contents.text, {path: {"file": table, "columns": made}}))
    path = lists.locate((*which.path, "columns"))[0]
    changes = _fewest_changes(path, old, made or (None if path[-1] == "columns" else {}))
    return Edited(with_settings(lists.contents.text, changes))


def _as_a_table(lists: StudyLists, which: ItemList, columns: dict[str, Any]) -> Edited:
    """Only a table can have `columns`, so a file that is simply named becomes one."""
    name = table_name(lists, which.file.rpartition("/")[2].rpartition(".")[0])
    changes: dict[Path, Any] = {}
    for group in lists.every_group():
        for path in (path for path, file in group.file_names() if file == which.file):
            if path[-1] == "recordings":
                raise UserError("A voice's list needs columns named `form` and `sound`.")
            changes[group.locate(path)[0]] = name
    changes[*lists.locate(("tables",))[0], name] = {"file": which.file, "columns": columns}
    return Edited(with_settings(lists.contents.text, changes), key=name)


def table_name(lists: StudyLists, typed: str) -> str:
    """Return a name for a second list. It is never that of a list which the study has."""
    name = as_name(typed, "-", "list")
    if name in ("items", "language") or any(name in x.lists for x in lists.every_group()):
        raise UserError(f"The study has a list named “{name}” already. Choose another name.")
    return name


def with_new_list(lists: StudyLists, name: str | None) -> Edited:
    """Begin the main list, or a second one of this name."""
    if name is None and "items" in lists.written:
        raise UserError("The study has a main list already. Give the second list a name.")
    key = "items" if name is None else table_name(lists, name)
    path = ("items",) if name is None else (*lists.locate(("tables",))[0], key)
    return Edited(with_settings(lists.contents.text, {path: {"rows": [{"form": ""}]}}), key=key)


def without_list(lists: StudyLists, which: ItemList) -> Edited:
    """Remove a list from the study. Its file, if it has one, stays."""
    path = ("language",) if which.key == "language" else which.path
    if not path or which.kind == "voice":
        raise UserError("A phase names this list. Give that phase another one.")
    path = (*lists.locate(path[:-1])[0], path[-1])
    return Edited(with_settings(lists.contents.text, {path: None}))


def with_own_words(lists: StudyLists, forms: Any) -> Edited:
    """Give the language these words, in place of those that it generates."""
    replaced = ["consonants", "vowels", "syllables"]
    unneeded: list[Path] = [("words", name) for name in ("lengths", "variants")] + [
        (x,) for x in replaced
    ]
    return Edited(_with_language(lists, ("words", "forms"), forms, unneeded), key="language")


def with_own_syllables(lists: StudyLists, syllables: Any) -> Edited:
    """Have the language's words generated from these syllables."""
    if lists.named("language").kind != "generated":
        raise UserError("The language's words are typed, so they have their syllables already.")
    text = _with_language(lists, ("syllables",), syllables, [("consonants",), ("vowels",)])
    return Edited(text, key=SYLLABLES)


def _with_language(lists: StudyLists, path: Path, value: Any, unneeded: list[Path]) -> str:
    def written_at(inner: Path) -> Path:
        return (*lists.locate(("language", *inner[:-1]))[0], inner[-1])

    changes = {written_at(path): value} | dict.fromkeys(map(written_at, unneeded))
    return with_settings(lists.contents.text, changes)
