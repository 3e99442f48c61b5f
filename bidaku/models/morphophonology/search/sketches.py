"""A feature table as the search reads it, and the rules that can be sketched from it."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import islice, permutations

import numpy as np

from bidaku.language.features import Features
from bidaku.language.patterns import MORPHEME_EDGE, WORD_EDGE, numbered
from bidaku.language.rewriting import FIRST_OUTCOME, MORPHEME_END, NOTHING, OUTCOMES, WORD_END
from bidaku.language.rules import Rule
from bidaku.models.morphophonology.bundles import Value, classes, written
from bidaku.models.morphophonology.objective import rule_size
from bidaku.models.morphophonology.search.catalogue import (
    DELETION,
    INSERTION,
    SIDE,
    TABLE_ROWS,
    WIDTH,
    Catalogue,
    tabulate,
)
from bidaku.models.morphophonology.search.derivations import Array
from bidaku.models.morphophonology.settings import MdlSettings

_MOST_CLASSES = 4000
_MOST_CHANGES = 1000
_BOUNDARIES = {1 << WORD_END: WORD_EDGE, 1 << MORPHEME_END: MORPHEME_EDGE}

Values = tuple[Value, ...]
Sketch = tuple[int, ...]
"""A rule, as a row of the `catalogue` module."""
Rules = tuple[Sketch, ...]


class Inventory:
    """Each segment is a number, and each class a bit mask."""

    def __init__(self, features: Features, settings: MdlSettings) -> None:
        self.features = features
        self.numbers = numbered(features.rows)
        self.names = [*self.numbers]
        self.rows = {self.numbers[segment]: row for segment, row in features.rows.items()}
        values = sorted({value for row in features.rows.values() for value in row.items()})
        self._having = {value: self._mask(features.matching(dict([value]))) for value in values}
        found = islice(classes(values, features), _MOST_CLASSES)
        self._bundles = {self._mask(members): bundle for members, bundle in found}
        for symbol, row in self.rows.items():
            self._bundles.setdefault(1 << symbol, self._singled_out(symbol, [*row.items()]))
        self._classes = [0, *_BOUNDARIES, *self._bundles]
        differences = dict.fromkeys(self.difference(*pair) for pair in permutations(self.rows, 2))
        self._changes: list[Values] = [()] * (DELETION + 1)
        self._changes += sorted(differences, key=len)[:_MOST_CHANGES]
        self.catalogue = self._catalogue(settings)
        self.origins = lru_cache(20_000)(self._origins)
        self.tables = lru_cache(64)(self._tables)

    def matching(self, values: Iterable[Value]) -> int:
        mask = -1
        for value in values:
            mask &= self._having[value]
        return mask

    def difference(self, old: int, new: int) -> Values:
        return tuple(sorted(self.rows[new].items() - self.rows[old].items()))

    def size(self, sketch: Sketch) -> int:
        """In symbols."""
        return self._tabulated((sketch,))[1]

    def rule(self, sketch: Sketch) -> Rule:
        def text(item: int) -> str:
            mask = self._classes[abs(item)]
            return (_BOUNDARIES.get(mask) or written(self._bundles[mask])) + "*" * (item < 0)

        change, is_optional, focus, *items = sketch
        source, target = text(focus), written(self._changes[change]) if change > DELETION else "0"
        if change == INSERTION:
            source, target = target, source
        left, right = ([*map(text, filter(None, side))] for side in (items[:SIDE], items[SIDE:]))
        context = ["/", *left[::-1], "_", *right] if left or right else []
        parts = [source, "->", target, *context, *["(optional)"] * is_optional]
        return Rule.parse(" ".join(parts), self.features)

    def _tabulated(self, rules: Rules) -> tuple[Array, int]:
        tables = np.zeros((len(rules), TABLE_ROWS, len(self.names)), np.int64)
        _, size = tabulate(self.catalogue, np.array(rules, np.int64).reshape(-1, WIDTH), tables)
        return tables, size

    def _tables(self, rules: Rules) -> Array:
        return self._tabulated(rules)[0]

    def _origins(self, sketch: Sketch) -> dict[int, list[bytes]]:
        """What the rule can make each symbol from."""
        [table] = self._tables((sketch,)).tolist()
        origins: dict[int, list[bytes]] = {}
        for old, count in enumerate(table[OUTCOMES]):
            for row in table[FIRST_OUTCOME : FIRST_OUTCOME + count]:
                if row[old] != old:
                    origins.setdefault(row[old], []).append(bytes([old] * (old != NOTHING)))
        return origins

    def _catalogue(self, settings: MdlSettings) -> Catalogue:
        number = {mask: at for at, mask in enumerate(self._classes)}
        symbols = range(len(self.names))
        seen = settings.word_boundary << WORD_END | settings.morpheme_boundary << MORPHEME_END
        values = [0, *dict.fromkeys([*self._having.values(), *(seen & m for m in _BOUNDARIES)])]
        bundles = [self._bundles.get(mask, ()) for mask in self._classes]
        wider = (
            [number.get(self.matching({*bundle} - {dropped}), 0) for dropped in bundle]
            for bundle in bundles
        )
        bare = rule_size([])
        return Catalogue(
            members=np.array([[mask >> s & 1 for s in symbols] for mask in self._classes], bool),
            class_sizes=np.array([rule_size([[(len(each), False)]]) - bare for each in bundles]),
            narrower=np.array([[number.get((m or -1) & v, 0) for v in values] for m in number]),
            wider=_cycled(wider),
            values=_cycled([at for at, v in enumerate(values) if v >> s & 1] for s in symbols),
            alone=np.array([number.get(1 << symbol, 0) for symbol in symbols]),
            becomes=self._becomes(),
            change_sizes=np.array(
                [rule_size([[(len(each), False)] if each else []]) for each in self._changes]
            ),
            room=settings.max_context_bundles,
            has_stars=settings.kleene_star,
            sees_start=settings.initial_boundary,
        )

    def _becomes(self) -> Array:
        by_row = {tuple(row.values()): symbol for symbol, row in self.rows.items()}
        becomes, segments = np.full((len(self._changes), len(self.names)), -1), [*self.rows]
        for results, change in zip(becomes, map(dict, self._changes), strict=True):
            changed = (tuple({**row, **change}.values()) for row in self.rows.values())
            results[segments] = [by_row.get(row, -1) for row in changed]
        becomes[DELETION, segments] = NOTHING
        return becomes

    def _singled_out(self, symbol: int, values: list[Value]) -> Values:
        for value in [*values]:
            if self.matching(rest := [v for v in values if v != value]) == 1 << symbol:
                values = rest
        return tuple(values)

    def _mask(self, segments: Iterable[str]) -> int:
        return sum(1 << self.numbers[segment] for segment in segments)


def _cycled(rows: Iterable[list[int]]) -> Array:
    """A table to draw from: each row is repeated to the length of the longest."""
    listed = [row or [0] for row in rows]
    width = max(map(len, listed))
    return np.array([(row * width)[:width] for row in listed])
