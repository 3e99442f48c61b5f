"""The natural classes of an inventory, each under its shortest name."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from bidaku.errors import UserError
from bidaku.language.features import Features
from bidaku.language.segmentation import Units
from bidaku.models.phonotactics.notation import Slot

MAX_CLASSES = 5000

Flags = NDArray[np.bool_]
Value = tuple[str, str]


@dataclass(frozen=True, eq=False)
class Classes:
    """The whole inventory comes first. Every single segment is a class."""

    inventory: Units
    features: Features
    values: dict[Value, int]
    """The segments that have each feature value, as a bit mask."""
    names: dict[int, tuple[Value, ...]]
    """Each class's bit mask, with the fewest values that pick it out, if any do."""

    @cached_property
    def members(self) -> Flags:
        """By class and segment."""
        places = range(len(self.inventory))
        return np.array([[mask >> place & 1 for place in places] for mask in self.names], np.bool_)

    @cached_property
    def sizes(self) -> NDArray[np.int64]:
        return np.array([mask.bit_count() for mask in self.names])

    @cached_property
    def slots(self) -> list[Slot]:
        return [
            Slot(segment=self.inventory[mask.bit_length() - 1])
            if mask.bit_count() == 1
            else Slot(name)
            for mask, name in self.names.items()
        ]

    @cached_property
    def narrowings(self) -> list[tuple[NDArray[np.int64], NDArray[np.int64]]]:
        """Pairs of a class and a smaller one that has one more value, or is one of its segments."""
        index = {mask: place for place, mask in enumerate(self.names)}
        found = []
        for limit in {*self.values.values(), *(1 << bit for bit in range(len(self.inventory)))}:
            pairs = [(i, index[m & limit]) for m, i in index.items() if m & limit not in (0, m)]
            if pairs:
                found.append((np.array(pairs)[:, 0], np.array(pairs)[:, 1]))
        return found

    def holding(self, segment: str) -> NDArray[np.int64]:
        """Its classes. An unheard segment is in a class if it has all that the members share."""
        if segment in self.inventory:
            return np.flatnonzero(self.members[:, self.inventory.index(segment)])
        has = self.features.rows.get(segment, {}).items()
        lacked = [mask for value, mask in self.values.items() if value not in has]
        return np.flatnonzero(
            [m.bit_count() > 1 and all(m & each != m for each in lacked) for m in self.names]
        )


@lru_cache(maxsize=32)
def natural_classes(inventory: Units, features: Features, most: int | None = None) -> Classes:
    """Those that `most` feature values can name. An unspecified value, `0`, names nothing."""
    values: dict[Value, int] = {}
    for name in features.names if most != 0 else ():
        for place, segment in enumerate(inventory):
            if (value := features.rows.get(segment, {}).get(name, "0")) != "0":
                values[name, value] = values.get((name, value), 0) | 1 << place
    names: dict[int, tuple[Value, ...]] = {(1 << len(inventory)) - 1: ()}
    waiting = list(names)
    for mask in waiting:
        for value, having in values.items() if len(names[mask]) != most else ():
            if (narrower := mask & having) and narrower not in names:
                names[narrower] = (*names[mask], value)
                waiting.append(narrower)
        if len(names) > MAX_CLASSES:
            raise UserError(
                f"These {len(inventory)} segments fall into more than {MAX_CLASSES} natural "
                "classes. Use a table with fewer features, or mark those that do not apply as 0."
            )
    for place in range(len(inventory)):
        names.setdefault(1 << place, ())
    return Classes(inventory, features, values, names)
