"""Constraints on which items may come near each other. A blank value is equal to no other."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from bidaku.options import Path
from bidaku.stimuli.items import Filter, Item, passes


@dataclass(frozen=True)
class OrderConstraint:
    path: Path
    column: str

    def is_broken_at(self, order: Sequence[Item], at: int) -> bool:
        raise NotImplementedError

    def is_broken_across(self, order: Sequence[Item], cut: int) -> bool:
        """Return whether the items before this place clash with those from it on."""
        return cut < len(order) and self.is_broken_at(order, cut)

    def room_needed(self, counts: Counter[str]) -> int:
        """Return the fewest places in which items with these counts could keep the constraint."""
        return 0

    def counts(self, items: Sequence[Item]) -> Counter[str]:
        return Counter(value for item in items if (value := item.get(self.column)))

    def kind_of(self, item: Item) -> Hashable:
        """Return a key that is equal for items that the constraint cannot tell apart."""
        return item.get(self.column)


@dataclass(frozen=True)
class MinDistance(OrderConstraint):
    distance: int

    def is_broken_at(self, order: Sequence[Item], at: int) -> bool:
        column, reach, count = self.column, self.distance - 1, 0
        if value := order[at].get(column):
            for item in order[at - reach if at > reach else 0 : at + reach + 1]:
                count += item.get(column) == value
        return count > 1

    def is_broken_across(self, order: Sequence[Item], cut: int) -> bool:
        places = range(cut, min(cut + self.distance - 1, len(order)))
        return any(self.is_broken_at(order, at) for at in places)

    def room_needed(self, counts: Counter[str]) -> int:
        most = max(counts.values(), default=0)
        return most and (most - 1) * self.distance + list(counts.values()).count(most)

    def __str__(self) -> str:
        return f"equal values of `{self.column}` {self.distance} apart"


@dataclass(frozen=True)
class MaxRun(OrderConstraint):
    longest: int

    def is_broken_at(self, order: Sequence[Item], at: int) -> bool:
        run, value = 1, order[at].get(self.column)
        for step in (-1, 1) if value else ():
            other = at + step
            while 0 <= other < len(order) and order[other].get(self.column) == value:
                run, other = run + 1, other + step
        return run > self.longest

    def room_needed(self, counts: Counter[str]) -> int:
        most = max(counts.values(), default=0)
        return most and most + (most - 1) // self.longest

    def __str__(self) -> str:
        return f"runs of `{self.column}` to {self.longest}"


@dataclass(frozen=True)
class NeverAfter(OrderConstraint):
    first: Filter
    then: Filter

    def is_broken_at(self, order: Sequence[Item], at: int) -> bool:
        gaps = (gap for gap in (at - 1, at) if 0 <= gap < len(order) - 1)
        return any(passes(order[n], self.first) and passes(order[n + 1], self.then) for n in gaps)

    def kind_of(self, item: Item) -> Hashable:
        return passes(item, self.first), passes(item, self.then)

    def __str__(self) -> str:
        return "its `never` rule"
