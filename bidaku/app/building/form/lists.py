"""An uploaded list in the builder: the columns that it offers, and putting it to use."""

from collections import Counter
from collections.abc import Mapping
from copy import deepcopy

from bidaku.app.building.form.contents import (
    Columns,
    Contents,
    Settings,
    as_group,
    as_list,
    is_varied,
)
from bidaku.app.building.form.renaming import as_name
from bidaku.tables import Table

_MOST_COLUMNS = 60
_MOST_KINDS = 16


def columns_of(table: Table) -> Columns:
    columns = {}
    for index, name in enumerate(table.columns[:_MOST_COLUMNS]):
        counts = Counter(row[index] for row in table.rows)
        is_lone_note = len(counts) == 2 and counts[""] == len(table.rows) - 1
        has_kinds = 1 < len(counts) <= min(_MOST_KINDS, len(table.rows) - 1) and not is_lone_note
        columns[name] = tuple(sorted(counts, key=lambda value: not value)) if has_kinds else ()
    return columns


def with_list(
    study: Contents, file: str, sheet: str | None, roles: Mapping[str, str], name: str = ""
) -> str:
    """Make a list the study's `items`, which its phases then draw on; or the table of this name.

    `roles` gives the columns that are its `form`, `sound` and `picture`.
    """
    columns, settings = study.lists(file, sheet), deepcopy(study.settings)
    made = {role: f"{{{column}}}" for role, column in roles.items() if column not in ("", role)}
    # A column that has a role's name, such as `form` for singular and plural, is kept.
    kept = {f"list_{role}": f"{{{role}}}" for role in made if role in columns}
    table = {"file": file, "sheet": sheet, "columns": kept | made}
    table = {key: value for key, value in table.items() if value}
    if name.strip():
        settings["tables"] = as_group(settings.get("tables")) | {as_name(name, "-", "list"): table}
        return study.text_with(settings)
    settings["items"] = table
    for phase in map(as_group, as_list(settings.get("phases"))):
        task = study.task_of(phase)
        if task and "items" in task.model_fields and not is_varied(phase.get("items")):
            _off_the_language(study, phase, columns)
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
