"""Some rows of a long table, held by column. What many rows share is stored and worked on once."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, count, groupby
from types import NoneType
from typing import Any, NamedTuple, Self, TypeVar

from bidaku.tables.writing import cell_text, csv_chunks

Key = TypeVar("Key", bound=Hashable)
Codes = Sequence[int]
"""For each row, the position of its value."""

_PLAIN = re.compile(r'(?:\w[^,"\r\n]*+)?')
"""Text that needs no quotes, and cannot pass for a formula."""
_NUMBER_CELLS = {repr(each): cell_text(each) for each in (None, float("nan"), True, False)}


def factorized(keys: Iterable[Key]) -> tuple[list[Key], Codes]:
    """Return the different keys in the order in which they come, and each row's place in those."""
    places: dict[Key, int] = defaultdict(count().__next__)
    codes = list(map(places.__getitem__, keys))
    return list(places), codes


class Column(NamedTuple):
    values: Sequence[Any]
    codes: Codes | None = None
    """None if there is a value for each row."""

    def cells(self) -> Sequence[Any]:
        values = self.values
        return values if self.codes is None else [values[code] for code in self.codes]


@dataclass
class Block:
    size: int
    columns: dict[str, Column] = field(default_factory=dict)

    def column(self, name: str) -> Column:
        """Return the column, which is blank if no row has it."""
        return self.columns.get(name) or Column([None], bytes(self.size))

    def update(self, records: Sequence[Mapping[str, Any]], codes: Codes | None = None) -> None:
        """Give each row the cells of its record, as `dict.update` would."""
        for name in dict.fromkeys(chain.from_iterable(records)):
            if name in self.columns and not all(name in record for record in records):
                rows = zip(Column(records, codes).cells(), self.columns[name].cells(), strict=True)
                self.columns[name] = Column([record.get(name, old) for record, old in rows])
            else:
                self.columns[name] = Column([record.get(name) for record in records], codes)

    def records(self, names: Sequence[str]) -> Iterator[dict[str, Any]]:
        return (dict(zip(names, row, strict=True)) for row in self._rows(names))

    def revise(
        self, names: Sequence[str], changes: Callable[[dict[str, Any]], Mapping[str, Any]]
    ) -> None:
        """Update each row with the `changes` that its cells in these columns call for."""
        rows, codes = factorized(self._rows(names))
        self.update([changes(dict(zip(names, row, strict=True))) for row in rows], codes)

    def select(self, rows: Sequence[int]) -> Self:
        kept = {name: Column(x.cells(), rows).cells() for name, x in self.columns.items()}
        return type(self)(len(rows), {name: Column(cells) for name, cells in kept.items()})

    def _rows(self, names: Sequence[str]) -> Iterator[tuple[Any, ...]]:
        return zip(*(self.column(name).cells() for name in names), strict=True)


def csv_of_blocks(names: Sequence[str], blocks: Iterable[Block]) -> Iterator[bytes]:
    """Stream the bytes that `csv_chunks` gives for these rows. There must be several columns."""
    yield from csv_chunks(names, ())
    for block in blocks:
        pieces = []
        # Neighbours that vary together are joined before they are repeated.
        for codes, columns in groupby(map(block.column, names), lambda column: column.codes):
            texts = [_written(column.values) for column in columns]
            if codes is not None:
                texts = [Column(list(map(",".join, zip(*texts, strict=True))), codes).cells()]
            pieces += texts
        yield "\r\n".join([*map(",".join, zip(*pieces, strict=True)), ""]).encode()


def _written(values: Sequence[Any]) -> Sequence[str]:
    kinds = set(map(type, values))
    if kinds <= {int, float, bool, NoneType}:
        texts = list(map(repr, values))
        return list(map(_NUMBER_CELLS.get, texts, texts))
    cells = values if kinds == {str} else list(map(cell_text, values))
    if _are_plain(cells):
        return cells
    pairs = zip(values, cells, strict=True)
    return [cell if _PLAIN.fullmatch(cell) else _as_csv(value) for value, cell in pairs]


def _are_plain(cells: Sequence[str]) -> bool:
    """Return whether all are `_PLAIN`, faster than the pattern would."""
    text, initials = "".join(cells), "".join({cell[:1] for cell in cells})
    return not any(mark in text for mark in ',"\r\n') and (not initials or initials.isalnum())


def _as_csv(value: Any) -> str:
    _, line = csv_chunks([value], ())
    return line.decode().removesuffix("\r\n")
