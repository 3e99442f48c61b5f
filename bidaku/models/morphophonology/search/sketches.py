"""Rules as the search holds them: classes are bit masks, and tables are made once."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bidaku.language.features import Features
from bidaku.language.patterns import MORPHEME_EDGE, WORD_EDGE, numbered
from bidaku.language.rewriting import (
    FIRST_OUTCOME,
    MORPHEME_END,
    NOTHING,
    OUTCOMES,
    WORD_END,
    context_row,
    outcome_rows,
)
from bidaku.language.rules import Rule
from bidaku.models.morphophonology.bundles import Value, classes, written
from bidaku.models.morphophonology.objective import rule_size

MOST_INSERTED = 3
"""The largest class that an insertion may choose from."""
_MOST_CLASSES = 4000
_BOUNDARIES = {1 << WORD_END: WORD_EDGE, 1 << MORPHEME_END: MORPHEME_EDGE}

Values = tuple[Value, ...]
Tables = NDArray[np.int64]


class Item(NamedTuple):
    members: int
    is_starred: bool = False


class Change(NamedTuple):
    """Overwrites these values, or inserts a segment that has them. With none, it deletes."""

    values: Values
    inserts: bool = False


class Sketch(NamedTuple):
    change: Change
    source: int
    """The class that is changed or deleted. In an insertion, it holds `NOTHING` alone."""
    left: tuple[Item, ...]
    right: tuple[Item, ...]
    """Both contexts run from the site outwards."""
    is_optional: bool = False


def members_of(mask: int) -> list[int]:
    return [symbol for symbol in range(mask.bit_length()) if mask >> symbol & 1]


class Inventory:
    """A feature table, with each segment as a number."""

    def __init__(self, features: Features) -> None:
        self.features = features
        self.numbers = numbered(features.rows)
        self.names = [*self.numbers]
        self.rows = {self.numbers[segment]: row for segment, row in features.rows.items()}
        self._by_row = {tuple(row.values()): symbol for symbol, row in self.rows.items()}
        values = sorted({value for row in features.rows.values() for value in row.items()})
        self.having = {value: self._mask(features.matching(dict([value]))) for value in values}
        found = islice(classes(values, features), _MOST_CLASSES)
        self.bundles = {self._mask(members): bundle for members, bundle in found}
        """The shortest name of each class."""
        for symbol, row in self.rows.items():
            self.bundles.setdefault(1 << symbol, self._singled_out(symbol, [*row.items()]))
        self.outcomes = lru_cache(None)(self._outcomes)
        self.sources = lru_cache(None)(self._sources)
        self.origins = lru_cache(20_000)(self._origins)
        self.table = lru_cache(20_000)(self._table)
        self.size = lru_cache(20_000)(self._size)
        self.tables = lru_cache(64)(self._tables)

    def matching(self, values: Iterable[Value]) -> int:
        mask = -1
        for value in values:
            mask &= self.having[value]
        return mask

    def difference(self, old: int, new: int) -> Values:
        return tuple(sorted(self.rows[new].items() - self.rows[old].items()))

    def wider(self, mask: int) -> Iterator[int]:
        """The classes named by all but one of this one's values."""
        bundle = self.bundles.get(mask, ())
        for dropped in bundle if len(bundle) > 1 else ():
            if (wider := self.matching(v for v in bundle if v != dropped)) in self.bundles:
                yield wider

    def is_usable(self, sketch: Sketch) -> bool:
        """Whether it can alter something, and never leaves the table."""
        outcomes, sources = self.outcomes(sketch.change), members_of(sketch.source)
        return all(s in outcomes for s in sources) and any(outcomes[s] != (s,) for s in sources)

    def rule(self, sketch: Sketch) -> Rule:
        def text(item: Item) -> str:
            name = _BOUNDARIES.get(item.members) or written(self.bundles[item.members])
            return name + "*" * item.is_starred

        source = "0" if sketch.change.inserts else text(Item(sketch.source))
        target = written(sketch.change.values) if sketch.change.values else "0"
        context = [*map(text, sketch.left[::-1]), "_", *map(text, sketch.right)]
        parts = [source, "->", target, *(["/", *context] if len(context) > 1 else [])]
        return Rule.parse(" ".join(parts + ["(optional)"] * sketch.is_optional), self.features)

    def _outcomes(self, change: Change) -> dict[int, tuple[int, ...]]:
        """What each symbol would become, if that is in the table."""
        if change.inserts:
            inserted = tuple(members_of(self.matching(change.values)))
            return {NOTHING: inserted} if 0 < len(inserted) <= MOST_INSERTED else {}
        if not change.values:
            return dict.fromkeys(self.rows, (NOTHING,))
        rows = {
            old: tuple({**row, **dict(change.values)}.values()) for old, row in self.rows.items()
        }
        return {old: (self._by_row[row],) for old, row in rows.items() if row in self._by_row}

    def _sources(self, change: Change) -> tuple[list[int], NDArray[np.float64], NDArray[np.int64]]:
        """The classes that the change can apply to, their members, and their numbers of values."""
        possible = sum(1 << symbol for symbol in self.outcomes(change))
        masks = [1 << NOTHING] if change.inserts else [m for m in self.bundles if not m & ~possible]
        members = np.zeros((len(masks), len(self.names)))
        for row, mask in zip(members, masks, strict=True):
            row[members_of(mask)] = 1
        return masks, members, np.array([len(self.bundles.get(mask, ())) for mask in masks])

    def _altered(self, sketch: Sketch) -> dict[int, tuple[int, ...]]:
        outcomes = self.outcomes(sketch.change).items()
        return {old: news for old, news in outcomes if sketch.source >> old & 1 and news != (old,)}

    def _origins(self, sketch: Sketch) -> dict[int, list[bytes]]:
        """What the rule can make each symbol from."""
        origins: dict[int, list[bytes]] = {}
        for old, news in self._altered(sketch).items():
            for new in news:
                origins.setdefault(new, []).append(bytes([old] * (old != NOTHING)))
        return origins

    def _table(self, sketch: Sketch) -> Tables:
        symbols = len(self.names)
        table = np.zeros((FIRST_OUTCOME + MOST_INSERTED + 1, symbols), np.int64)
        for row, side in zip(table, (sketch.left, sketch.right), strict=False):
            row[:] = context_row(((members_of(m), star) for m, star in side[::-1]), symbols)
        rows = outcome_rows(self._altered(sketch), sketch.is_optional, symbols)
        table[OUTCOMES : OUTCOMES + len(rows)] = rows
        return table

    def _tables(self, sketches: tuple[Sketch, ...]) -> Tables:
        return np.array([*map(self.table, sketches)]) if sketches else np.zeros((0, 0, 0), np.int64)

    def _size(self, sketch: Sketch) -> int:
        source = () if sketch.change.inserts else (Item(sketch.source),)
        target = [(len(sketch.change.values), False)] if sketch.change.values else []
        parts = (
            [(len(self.bundles.get(members, ())), is_starred) for members, is_starred in part]
            for part in (source, sketch.left, sketch.right)
        )
        return rule_size([target, *parts])

    def _singled_out(self, symbol: int, values: list[Value]) -> Values:
        for value in [*values]:
            if self.matching(rest := [v for v in values if v != value]) == 1 << symbol:
                values = rest
        return tuple(values)

    def _mask(self, segments: Iterable[str]) -> int:
        return sum(1 << self.numbers[segment] for segment in segments)
