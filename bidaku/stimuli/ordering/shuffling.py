"""Shuffles items under constraints on their order, or says that no order was found.

1. A randomised depth-first search, with backtracking, finds one order that keeps the constraints.
2. Random exchanges of neighbouring runs, and then of pairs of items, mix it. A move that breaks a
   constraint is undone. The pair swaps are symmetric, so they are a Metropolis chain that tends to
   the uniform distribution over the orders that it can reach; it is run for a fixed length.
3. To balance a column's transitions, more swaps are kept only if they do not raise

       Σ_{a,b} n(a→b)² / (n(a) × n(b))

which is Pearson's χ² for the independence of neighbours, up to constants and the two ends.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import pairwise
from random import Random

from bidaku.options import SettingError
from bidaku.stimuli.items import Item
from bidaku.stimuli.ordering.constraints import OrderConstraint

_MOST_PLACEMENTS = 200_000
"""The search gives up after this many, and a few for each item. A time limit would not be
repeatable."""
_MOST_EXCHANGES = 1000
_SWAPS_PER_ITEM = 4
_BALANCING_SWAPS_PER_ITEM = 30
_MOST_BALANCING_SWAPS = 20_000


class NoOrderFound(SettingError):
    """The search gave up, though counting alone does not rule an order out."""


def shuffle_within(
    blocks: Sequence[Sequence[Item]],
    constraints: Sequence[OrderConstraint],
    rng: Random,
    balance: str | None = None,
) -> list[Item]:
    """Shuffle each block. Constraints also hold across the blocks' edges.

    With `balance`, transitions between that column's values are made as even as they can be.
    """
    if not constraints and not balance:
        return [item for block in blocks for item in rng.sample(block, len(block))]
    for items in ([item for block in blocks for item in block], *blocks):
        _require_room(items, constraints)
    order = _first_order(blocks, constraints, rng)
    spans: list[range] = []
    for block in blocks:
        spans += [range(len(spans), len(spans) + len(block))] * len(block)
    _exchange_runs(order, spans, constraints, rng)
    _swap_pairs(order, spans, constraints, rng, balance)
    return order


def _require_room(items: Sequence[Item], constraints: Sequence[OrderConstraint]) -> None:
    for constraint in constraints:
        if constraint.room_needed(counts := constraint.counts(items)) > len(items):
            [(value, count)] = counts.most_common(1)
            raise SettingError(
                constraint.path,
                f"no order can keep {constraint}: {count} of {len(items)} items have "
                f"`{constraint.column}` “{value}”. Loosen it, or add other items.",
            )


def _first_order(
    blocks: Sequence[Sequence[Item]], constraints: Sequence[OrderConstraint], rng: Random
) -> list[Item]:
    """Place items one by one. From a dead end, backtrack twice as far as from the last."""
    total = sum(map(len, blocks))
    order: list[Item] = []
    budget, backtrack, farthest = _MOST_PLACEMENTS + 50 * total, 1, 0
    kinds = {
        id(x): tuple(constraint.kind_of(x) for constraint in constraints)
        for each in blocks
        for x in each
    }
    while True:
        budget -= sum(_extend(order, blocks, constraints, kinds, rng))
        if len(order) == total:
            return order
        backtrack = 2 if len(order) > farthest or backtrack > 2 * total else 2 * backtrack
        farthest = max(farthest, len(order))
        budget -= 20 + total // 20
        if budget < 0:
            rules = " and ".join(dict.fromkeys(map(str, constraints)))
            raise NoOrderFound(
                constraints[0].path, f"no order was found that keeps {rules}. Loosen one."
            )
        del order[max(len(order) - backtrack, 0) :]


def _extend(
    order: list[Item],
    blocks: Sequence[Sequence[Item]],
    constraints: Sequence[OrderConstraint],
    kinds: Mapping[int, Hashable],
    rng: Random,
) -> Iterator[int]:
    """Add to `order` until it is whole or stuck, and yield the cost of each try.

    `kinds` is by each item's `id`, and equal for items that no constraint can tell apart.
    """
    start = 0
    for block in blocks:
        if len(order) < start + len(block):
            left = _without(block, order[start:])
            counts = [constraint.counts(left) for constraint in constraints]
            # While there is plenty of room, the look ahead is not worth its time.
            tight = [x.room_needed(c) + 100 for x, c in zip(constraints, counts, strict=True)]
            while left:
                refused: set[Hashable] = set()
                for index in _random_indices(left, rng):
                    if (kind := kinds[id(left[index])]) in refused:
                        continue
                    order.append(left[index])
                    fits = _fits(order, len(left) - 1, constraints, counts, tight)
                    yield 1 if fits else 2
                    if fits:
                        left[index] = left[-1]
                        left.pop()
                        break
                    order.pop()
                    refused.add(kind)
                else:
                    yield len(left) // 4
                    return
        start += len(block)


def _fits(
    order: Sequence[Item],
    places_left: int,
    constraints: Sequence[OrderConstraint],
    counts: Sequence[Counter[str]],
    tight: Sequence[int],
) -> bool:
    """Return whether the last item may stay, and if so take it off `counts`."""
    if any(constraint.is_broken_at(order, len(order) - 1) for constraint in constraints):
        return False
    taken = [
        (count, value)
        for constraint, count in zip(constraints, counts, strict=True)
        if (value := order[-1].get(constraint.column))
    ]
    for count, value in taken:
        count[value] -= 1
    checks = zip(constraints, counts, tight, strict=True)
    if all(places_left > few or x.room_needed(count) <= places_left for x, count, few in checks):
        return True
    for count, value in taken:
        count[value] += 1
    return False


def _without(block: Sequence[Item], placed: Sequence[Item]) -> list[Item]:
    uses = Counter(map(id, placed))
    left = []
    for item in block:
        uses[id(item)] -= 1
        if uses[id(item)] < 0:
            left.append(item)
    return left


def _random_indices(items: Sequence[Item], rng: Random) -> Iterator[int]:
    """Yield a few indices at random, which nearly always suffice, and then all of them."""
    for _ in range(8):
        yield rng.randrange(len(items))
    start = rng.randrange(len(items))
    yield from (*range(start, len(items)), *range(start))


def _exchange_runs(
    order: list[Item], spans: Sequence[range], constraints: Sequence[OrderConstraint], rng: Random
) -> None:
    """Make neighbouring runs of a block change places, as when a deck is cut.

    The search leaves the commonest items crowded at the end, where one can seldom move alone.
    """
    for _ in range(min(len(order), _MOST_EXCHANGES)):
        span = rng.choice(spans)
        start, middle, end = sorted(rng.choices(range(span.start, span.stop + 1), k=3))
        before = order[start:end]
        order[start:end] = order[middle:end] + order[start:middle]
        edges = start, start + end - middle, end
        if any(
            constraint.is_broken_across(order, at) for constraint in constraints for at in edges
        ):
            order[start:end] = before


def _swap_pairs(
    order: list[Item],
    spans: Sequence[range],
    constraints: Sequence[OrderConstraint],
    rng: Random,
    balance: str | None,
) -> None:
    """Swap pairs of items within their blocks. `spans` has each position's block."""
    balancer = _TransitionBalance(order, balance) if balance else None
    free = _SWAPS_PER_ITEM * len(order)
    extra = min(_BALANCING_SWAPS_PER_ITEM * len(order), _MOST_BALANCING_SWAPS) if balancer else 0
    for turn in range(free + extra):
        if balancer and turn == free:
            balancer.recount()
        one = rng.randrange(len(order))
        other = rng.choice(spans[one])
        order[one], order[other] = order[other], order[one]
        is_broken = any(x.is_broken_at(order, at) for x in constraints for at in (one, other))
        if is_broken or (balancer and turn >= free and not balancer.accepts(one, other)):
            order[one], order[other] = order[other], order[one]


class _TransitionBalance:
    """Accepts the swaps that do not raise Σ n(a→b)² / (n(a) × n(b))."""

    def __init__(self, order: list[Item], column: str) -> None:
        self.order, self.column = order, column
        self.tokens = Counter(item[column] for item in order)

    def recount(self) -> None:
        self.values = [item[self.column] for item in self.order]
        self.pairs = Counter(pairwise(self.values))

    def accepts(self, one: int, other: int) -> bool:
        values = self.values
        if values[one] == values[other]:
            return True
        gaps = sorted({one - 1, one, other - 1, other} - {-1, len(values) - 1})
        # A `Counter` would take most of the time that a stream needs.
        change: dict[tuple[str, str], int] = {}
        for gap in gaps:
            pair = values[gap], values[gap + 1]
            change[pair] = change.get(pair, 0) - 1
        values[one], values[other] = values[other], values[one]
        for gap in gaps:
            pair = values[gap], values[gap + 1]
            change[pair] = change.get(pair, 0) + 1
        rise = sum(
            step * (2 * self.pairs[a, b] + step) / (self.tokens[a] * self.tokens[b])
            for (a, b), step in change.items()
        )
        if rise > 1e-12:
            values[one], values[other] = values[other], values[one]
            return False
        self.pairs.update(change)
        return True
