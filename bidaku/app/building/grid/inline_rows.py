"""The `rows` in a study file, as a sheet and back.

A written row may list several values, and so stand for several items. An edit rewrites only the
written rows that it touches, and keeps them as lists while it can.
"""

from collections.abc import Sequence
from itertools import accumulate
from math import prod
from typing import Any

from bidaku.app.building.form.contents import is_varied, written_values
from bidaku.app.building.grid.branches import Group
from bidaku.app.building.grid.sheet import Edit, Row, Sheet
from bidaku.errors import UserError
from bidaku.stimuli.items import MAX_ITEMS, combinations_of
from bidaku.tables import column_name

Written = dict[str, Any]


def sheet_of(rows: Any, group: Group) -> Sheet:
    if not isinstance(rows, list) or not all(isinstance(group.value(x), dict) for x in rows):
        raise UserError("These rows are not laid out as rows. Mend them in the study file.")
    columns = tuple(dict.fromkeys(column_name(name) for x in rows for name in group.value(x)))
    if sum(prod(map(len, _values(row, group).values())) for row in rows) > MAX_ITEMS:
        raise UserError(f"These rows make over {MAX_ITEMS:,} items. Use fewer.")
    items = tuple(item for row in rows for item in _items(row, columns, group))
    # A list that has just been begun is one blank row, which holds its columns' names.
    return Sheet(columns or ("form",), () if len(items) == 1 and not any(items[0]) else items)


def edited(rows: list[Written], sheet: Sheet, edit: Edit, group: Group) -> list[Written]:
    columns, splice = edit.columns, edit.splice
    rows = [_with_columns(row, edit) for row in rows] if sheet.rows else []
    items = [_items(row, columns, group) for row in rows]
    ends = list(accumulate(map(len, items), initial=0))
    first = sum(end <= splice.start for end in ends[1:])
    last = max(first, sum(start < splice.end for start in ends[:-1]))
    # A row that is typed after a list of values joins that list, if it fits.
    if splice.rows and first == last > 0 and len(before := items[first - 1]) > 1:
        first -= _as_lists(rows[first - 1], [*before, *splice.rows], columns, group) is not None
    touched = [item for each in items[first:last] for item in each]
    touched[splice.start - ends[first] : splice.end - ends[first]] = splice.rows
    written: list[Written] = []
    for index in range(first, last):
        share = len(touched) if index == last - 1 else len(items[index])
        written += _rewritten(rows[index], touched[:share], columns, group)
        touched = touched[share:]
    written += [dict(zip(columns, item, strict=True)) for item in touched]
    return [*rows[:first], *written, *rows[last:]] or [dict.fromkeys(columns, "")]


def _values(row: Written, group: Group) -> dict[str, list[str]]:
    given = {column_name(name): group.value(cell) for name, cell in group.value(row).items()}
    listed = {name: x if isinstance(x, list) else [x] for name, x in given.items()}
    values = {name: list(map(group.value, each)) for name, each in listed.items()}
    if odd := next((c for c, x in values.items() if not all(isinstance(v, str) for v in x)), None):
        raise UserError(f"A value of `{odd}` is not text. Put it in quotes in the study file.")
    return values


def _items(row: Written, columns: Row, group: Group) -> list[Row]:
    items = combinations_of(_values(row, group))
    return [tuple(item.get(column, "") for column in columns) for item in items]


def _with_columns(row: Written, edit: Edit) -> Written:
    if is_varied(row):
        return {key: x if key == "by" else _with_columns(x, edit) for key, x in row.items()}
    names = dict(zip(edit.origins, edit.columns, strict=True))
    kept = {
        name if names[old] == old else names[old]: cell
        for name, cell in row.items()
        if (old := column_name(name)) in names
    }
    return kept | {name: "" for name in edit.columns if name not in map(column_name, kept)}


def _with_values(row: Written, values: dict[str, list[str]], group: Group) -> Written:
    own, old = dict(group.value(row)), _values(row, group)
    for name, cell in own.items():
        if (new := values[column_name(name)]) != old[column_name(name)]:
            if isinstance(listed := group.value(cell), list) and any(map(is_varied, listed)):
                raise _tied(name)
            own[name] = group.with_value(cell, new if new[1:] else new[0])
    written: Written = group.with_value(row, own)
    return written


def _as_lists(row: Written, items: Sequence[Row], columns: Row, group: Group) -> Written | None:
    """Write the items as one row, if they are every combination of their values, in order."""
    values = {name: list(dict.fromkeys(x[i] for x in items)) for i, name in enumerate(columns)}
    if not items or prod(map(len, values.values())) != len(items):
        return None
    written = _with_values(row, values, group)
    return written if _items(written, columns, group) == list(items) else None


def _rewritten(row: Written, items: Sequence[Row], columns: Row, group: Group) -> list[Written]:
    if list(items) == (old := _items(row, columns, group)):
        return [row]
    if (len(old) > 1 or len(items) == 1) and (written := _as_lists(row, items, columns, group)):
        return [written]
    # Taking a row apart must not take other groups' lists of values apart with it.
    for name, cell in row.items():
        inside = [each for _, each in written_values(cell)]
        if any(map(is_varied, [row, *inside])) and any(isinstance(x, list) for x in inside):
            raise _tied(name)
    # A row that is inserted among them is the same for every group.
    inserted = set(items) - set(old) if len(items) > len(old) else set()
    plain = [dict(zip(columns, item, strict=True)) for item in items]
    return [
        own if item in inserted else _with_values(row, {c: [x] for c, x in own.items()}, group)
        for item, own in zip(items, plain, strict=True)
    ]


def _tied(name: str) -> UserError:
    return UserError(
        f"This row is one of a set whose `{name}` differs between groups, and the change would "
        "alter the other groups' rows too. Make it in the study file."
    )
