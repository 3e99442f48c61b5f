"""Columns whose values are dealt to a table's rows afresh for each participant.

Beside each such cell, and each cell that is made from one, stands a *twin* that says where its
value comes from. If row 2 of `nouns` deals its `gloss`, the twin of “Find the cup” is
`Find the ⟦nouns|2|gloss⟧`. A table's *deck* has its dealt values, row by row. A participant's items
are the variant's, with every twin filled in from their own shuffle of the decks.
"""

import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import permutations, product
from math import perm, prod
from random import Random

from bidaku.errors import UserError
from bidaku.options import Path, SettingError
from bidaku.stimuli.items import JOINT, Item, is_picture

Decks = Mapping[str, Sequence[Item]]
"""For each table, the values of its dealt columns, row by row."""
MAX_DEALT = 10_000
"""How many sounds and files a phase can put together from several dealt rows."""
_TWIN = " dealt"
_SOURCE = re.compile(r"⟦([^|⟧]*)\|(\d+)\|([^⟧]*)⟧")
_WORD = re.compile(r"[^\s⟦⟧]*⟦[^⟧]*⟧[^\s⟦⟧]*")


def twin_of(column: str) -> str:
    """Name the column's twin. Its space keeps it out of the export."""
    return column + _TWIN


def is_twin(column: str) -> bool:
    return column.endswith(_TWIN)


def mark(items: Sequence[Item], table: str, columns: Sequence[str]) -> None:
    """Give the columns their twins, each of which names its own cell."""
    for row, item in enumerate(items):
        item |= {twin_of(column): f"⟦{table}|{row}|{column}⟧" for column in columns}


def deck_of(items: Sequence[Item], table: str) -> list[Item]:
    """Return the values that a table deals, from its finished items."""
    rows: dict[int, Item] = {}
    for item in items:
        for source in filter(None, map(_SOURCE.fullmatch, item.values())):
            if source[1] == table:
                rows.setdefault(int(source[2]), {})[source[3]] = item[source[3]]
    return [rows[row] for row in sorted(rows)]


def filled(item: Item, decks: Decks, prefix: str = "") -> Item:
    """Return the item with the values that these decks give it, each after a `prefix`."""

    def value(source: re.Match[str]) -> str:
        return prefix + decks[source[1]][int(source[2])][source[3]]

    return {
        column: _SOURCE.sub(value, item[twin]) if (twin := twin_of(column)) in item else text
        for column, text in item.items()
        if not is_twin(column)
    }


def shuffled(decks: Decks, rng: Random) -> Decks:
    return {table: rng.sample(decks[table], len(decks[table])) for table in sorted(decks)}


def other_deals(items: Iterable[Item], decks: Decks, sounds: Container[str]) -> Iterator[Item]:
    """Yield versions of a few items, which have every sound, picture and word that a deal can give.

    `sounds` are the items' values that are played.
    """
    patterns = {
        _pattern(piece): (item, rows)
        for item in (items if decks else ())
        for piece in _pieces(item, sounds)
        if (rows := _rows_in(piece))
    }
    count = sum(
        prod(perm(len(decks[table]), len(own)) for table, own in rows.items())
        for _, rows in patterns.values()
        if sum(map(len, rows.values())) > 1
    )
    if count > MAX_DEALT:
        raise UserError(
            f"its dealt columns can be put together in over {MAX_DEALT:,} ways, and each would "
            "have to be made at launch. Deal fewer words or other columns, or use `variants`."
        )
    for item, rows in patterns.values():
        ways = (permutations(range(len(decks[table])), len(own)) for table, own in rows.items())
        for picks in product(*ways):
            dealt = {
                table: _moved(decks[table], own, picked)
                for (table, own), picked in zip(rows.items(), picks, strict=True)
            }
            yield filled(item, {**decks, **dealt})


def _pieces(item: Item, sounds: Container[str]) -> Iterator[tuple[str, str]]:
    """Yield each column with the parts of its twin that need a file or a sign of their own."""
    for column, value in item.items():
        if twin := item.get(twin_of(column)):
            pieces = twin.split(JOINT) if is_picture(value) else _WORD.findall(twin)
            yield from ((column, piece) for piece in ([twin] if value in sounds else pieces))


def _rows_in(piece: tuple[str, str]) -> dict[str, list[int]]:
    """Return each table's rows, in the order in which they first come."""
    rows: dict[str, list[int]] = {}
    for table, row in dict.fromkeys(found[:2] for found in _SOURCE.findall(piece[1])):
        rows.setdefault(table, []).append(int(row))
    return rows


def _pattern(piece: tuple[str, str]) -> tuple[str, str]:
    """Pieces that differ only in which rows they have can be dealt the same values."""
    column, text = piece
    rows = _rows_in(piece)
    return column, _SOURCE.sub(lambda x: f"⟦{x[1]}|{rows[x[1]].index(int(x[2]))}|{x[3]}⟧", text)


def _moved(deck: Sequence[Item], rows: Sequence[int], picked: Sequence[int]) -> list[Item]:
    """Return a deal in which those rows get the picked rows' values."""
    dealt = list(deck)
    for row, pick in zip(rows, picked, strict=True):
        dealt[row] = deck[pick]
    displaced = (deck[row] for row in rows if row not in picked)
    for pick in (each for each in picked if each not in rows):
        dealt[pick] = next(displaced)
    return dealt


def as_twin(item: Item) -> Item:
    """Return the item with its twins' texts in its dealt cells, to fill a template from."""
    return {column: item.get(twin_of(column), value) for column, value in item.items()}


def refuse_dealt(items: Sequence[Item], columns: Iterable[str], path: Path) -> None:
    """Refuse a setting that takes effect before the deal, and needs a column that is dealt."""
    for column in columns:
        if any(twin_of(column) in item for item in items):
            raise SettingError(
                path,
                f"this needs `{column}` to be the same for everybody, but it is dealt to each "
                "participant. Deal the table's other columns instead.",
            )


def fixed_columns(word: Item) -> Item:
    """Return a word without its twins, and without dealt values that joining has no use for."""
    kept = ("form", "sound", "picture")
    return {
        c: v for c, v in word.items() if not is_twin(c) and (c in kept or twin_of(c) not in word)
    }


def with_twins(sequences: Sequence[Item], words: Sequence[Item], path: Path) -> list[Item]:
    """Give sequences the twins of the columns that they were joined from."""
    for column in (each for each in sequences[0].keys() & words[0] if twin_of(each) in words[0]):
        twins = {word[column]: word[twin_of(column)] for word in words}
        joint = " " if column == "form" else JOINT
        if several := next((value for value in twins if joint in value), None):
            problem = f"“{several:.60}” is dealt and has several parts, so it cannot be joined."
            raise SettingError(path, f"{problem} Use a `grammar`, or deal another column.")
        for sequence in sequences:
            parts = sequence[column].split(joint)
            sequence[twin_of(column)] = joint.join(twins.get(part, part) for part in parts)
    return list(sequences)
