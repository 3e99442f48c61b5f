"""The tables of a Chinese restaurant: for each dish, a linked list of their sizes.

Closed tables are reused last first. So changes that are undone in reverse order give every table
back the id that it had.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bidaku.models.compiled import kernel, signed, step

NEW_TABLE = 0


class TableLists(NamedTuple):
    first: NDArray[np.uint32]
    """By dish. A list ends with `NEW_TABLE`."""
    following: NDArray[np.uint32]
    size: NDArray[np.int32]
    """By table. The closed tables are a list too, which follows `NEW_TABLE`."""


def new_table_lists(dishes: int, tables: int) -> TableLists:
    following = np.arange(1, tables + 2, dtype=np.uint32)
    return TableLists(np.zeros(dishes, np.uint32), following, np.zeros(tables + 1, np.int32))


def packed(lists: TableLists) -> tuple[TableLists, NDArray[np.int64]]:
    """Return the same tables numbered dish by dish, largest first, and each new id's old one.

    A draw then takes few steps along its list, and none of them waits for memory.
    """
    dishes = np.zeros(len(lists.size), np.int64)
    _note_dishes(lists, dishes)
    old = np.flatnonzero(lists.size)
    old = old[np.argsort(dishes[old] << 32 | 2**31 - 1 - lists.size[old], kind="stable")]
    close = new_table_lists(len(lists.first), len(lists.size) - 1)
    close.size[1 : len(old) + 1] = lists.size[old]
    starts = np.flatnonzero(np.diff(dishes[old], prepend=-1, append=-1))
    close.first[dishes[old[starts[:-1]]]] = starts[:-1] + 1
    close.following[starts] = NEW_TABLE
    close.following[NEW_TABLE] = len(old) + 1
    return close, np.append(NEW_TABLE, old)


@kernel
def _note_dishes(lists: TableLists, dishes: NDArray[np.int64]) -> None:
    for dish in range(len(lists.first)):
        table = lists.first[dish]
        while table != NEW_TABLE:
            dishes[table], table = dish, lists.following[table]


@step
def table_at(lists: TableLists, dish: int, target: float, discount: float) -> int:
    """The table at which the running total of (size − discount) passes `target`."""
    table = lists.first[dish]
    target -= lists.size[table] - discount
    while target >= 0 and lists.following[table] != NEW_TABLE:
        table = lists.following[table]
        target -= lists.size[table] - discount
    return signed(table)


@step
def join(lists: TableLists, dish: int, table: int) -> int:
    """Seat a customer, and return the table's id."""
    if table == NEW_TABLE:
        table = signed(lists.following[NEW_TABLE])
        lists.following[NEW_TABLE] = lists.following[table]
        lists.following[table], lists.first[dish] = lists.first[dish], table
    lists.size[table] += 1
    return table


@step
def leave(lists: TableLists, dish: int, table: int) -> int:
    """Take a customer away, and return where to `join` to undo it: `NEW_TABLE` if it closed."""
    lists.size[table] -= 1
    if lists.size[table]:
        return table
    before = lists.first[dish]
    if before == table:
        lists.first[dish] = lists.following[table]
    else:
        while lists.following[before] != table:
            before = lists.following[before]
        lists.following[before] = lists.following[table]
    lists.following[table], lists.following[NEW_TABLE] = lists.following[NEW_TABLE], table
    return NEW_TABLE
