"""Shuffling under limits. It either keeps every one, or says that it cannot."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import pairwise
from random import Random

from bidaku.options import SettingError
from bidaku.stimuli.items import Item
from bidaku.stimuli.limits import Limit

_PLACINGS = 200_000
"""Tried before giving up, on top of a few for each item. A count, so that a seed always agrees."""
_MOST_CUTS = 1000
_SWAPS_PER_ITEM = 4
_EVENING_SWAPS_PER_ITEM = 30
_EVENING_SWAPS = 20_000


class NoOrderFound(SettingError):
    """The search gave up, though counting alone does not rule an order out."""


def shuffle_within(
    blocks: Sequence[Sequence[Item]],
    limits: Sequence[Limit],
    rng: Random,
    evening: str | None = None,
) -> list[Item]:
    """Shuffle each block. Limits also hold across the blocks' edges.

    With `evening`, transitions between that column's values are made as even as they can be.
    """
    if not limits and not evening:
        return [item for block in blocks for item in rng.sample(block, len(block))]
    for items in ([item for block in blocks for item in block], *blocks):
        _require_room(items, limits)
    order = _first_order(blocks, limits, rng)
    spans: list[range] = []
    for block in blocks:
        spans += [range(len(spans), len(spans) + len(block))] * len(block)
    _cut(order, spans, limits, rng)
    _mix(order, spans, limits, rng, evening)
    return order


def _require_room(items: Sequence[Item], limits: Sequence[Limit]) -> None:
    for limit in limits:
        if limit.room_needed(counts := limit.counts(items)) > len(items):
            [(value, count)] = counts.most_common(1)
            raise SettingError(
                limit.path,
                f"no order can keep {limit}: {count} of {len(items)} items have "
                f"`{limit.column}` “{value}”. Loosen it, or add other items.",
            )


def _first_order(
    blocks: Sequence[Sequence[Item]], limits: Sequence[Limit], rng: Random
) -> list[Item]:
    """Place items one by one. From a dead end, back out twice as far as from the last."""
    total = sum(map(len, blocks))
    order: list[Item] = []
    budget, retreat, farthest = _PLACINGS + 50 * total, 1, 0
    kinds = {id(x): tuple(limit.kind_of(x) for limit in limits) for each in blocks for x in each}
    while True:
        budget -= sum(_extend(order, blocks, limits, kinds, rng))
        if len(order) == total:
            return order
        retreat = 2 if len(order) > farthest or retreat > 2 * total else 2 * retreat
        farthest = max(farthest, len(order))
        budget -= 20 + total // 20
        if budget < 0:
            rules = " and ".join(dict.fromkeys(map(str, limits)))
            raise NoOrderFound(
                limits[0].path, f"no order was found that keeps {rules}. Loosen one."
            )
        del order[max(len(order) - retreat, 0) :]


def _extend(
    order: list[Item],
    blocks: Sequence[Sequence[Item]],
    limits: Sequence[Limit],
    kinds: Mapping[int, Hashable],
    rng: Random,
) -> Iterator[int]:
    """Add to `order` until it is whole or stuck, and give the cost of each try.

    `kinds` is by each item's `id`, and equal for those that no limit can tell apart.
    """
    start = 0
    for block in blocks:
        if len(order) < start + len(block):
            left = _without(block, order[start:])
            counts = [limit.counts(left) for limit in limits]
            # While there is plenty of room, the look ahead is not worth its time.
            tight = [x.room_needed(c) + 100 for x, c in zip(limits, counts, strict=True)]
            while left:
                refused: set[Hashable] = set()
                for index in _random_indices(left, rng):
                    if (kind := kinds[id(left[index])]) in refused:
                        continue
                    order.append(left[index])
                    fits = _fits(order, len(left) - 1, limits, counts, tight)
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
    limits: Sequence[Limit],
    counts: Sequence[Counter[str]],
    tight: Sequence[int],
) -> bool:
    """Whether the last item may stay. If so, it is taken off `counts`."""
    if any(limit.is_broken_at(order, len(order) - 1) for limit in limits):
        return False
    taken = [limit.counts(order[-1:]) for limit in limits]
    for count, one in zip(counts, taken, strict=True):
        count.subtract(one)
    checks = zip(limits, counts, tight, strict=True)
    if all(places_left > few or x.room_needed(count) <= places_left for x, count, few in checks):
        return True
    for count, one in zip(counts, taken, strict=True):
        count.update(one)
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
    """A few at random, which nearly always suffice, and then all."""
    for _ in range(8):
        yield rng.randrange(len(items))
    start = rng.randrange(len(items))
    yield from (*range(start, len(items)), *range(start))


def _cut(order: list[Item], spans: Sequence[range], limits: Sequence[Limit], rng: Random) -> None:
    """Placing leaves the commonest items crowded at the end, where one can seldom move alone.

    So whole stretches of a block change places, as when a deck is cut.
    """
    for _ in range(min(len(order), _MOST_CUTS)):
        span = rng.choice(spans)
        start, middle, end = sorted(rng.choices(range(span.start, span.stop + 1), k=3))
        before = order[start:end]
        order[start:end] = order[middle:end] + order[start:middle]
        joints = start, start + end - middle, end
        if any(limit.is_broken_across(order, at) for limit in limits for at in joints):
            order[start:end] = before


def _mix(
    order: list[Item],
    spans: Sequence[range],
    limits: Sequence[Limit],
    rng: Random,
    evening: str | None,
) -> None:
    """Swap items within their blocks, each of which is in `spans` once for each of its places."""
    evenness = _Evenness(order, evening) if evening else None
    free = _SWAPS_PER_ITEM * len(order)
    extra = min(_EVENING_SWAPS_PER_ITEM * len(order), _EVENING_SWAPS) if evenness else 0
    for turn in range(free + extra):
        if evenness and turn == free:
            evenness.recount()
        one = rng.randrange(len(order))
        other = rng.choice(spans[one])
        order[one], order[other] = order[other], order[one]
        is_broken = any(x.is_broken_at(order, at) for x in limits for at in (one, other))
        if is_broken or (evenness and turn >= free and not evenness.accepts(one, other)):
            order[one], order[other] = order[other], order[one]


class _Evenness:
    """Keeps Σ n(a→b)² / (n(a) n(b)) from rising, which draws each transition to its share."""

    def __init__(self, order: list[Item], column: str) -> None:
        self.order, self.column = order, column
        self.tokens = Counter(item[column] for item in order)

    def recount(self) -> None:
        self.values = [item[self.column] for item in self.order]
        self.pairs = Counter(pairwise(self.values))

    def accepts(self, one: int, other: int) -> bool:
        values = self.values
        gaps = {gap for at in (one, other) for gap in (at - 1, at) if 0 <= gap < len(values) - 1}
        change = Counter[tuple[str, str]]()
        change.subtract((values[gap], values[gap + 1]) for gap in sorted(gaps))
        values[one], values[other] = values[other], values[one]
        change.update((values[gap], values[gap + 1]) for gap in sorted(gaps))
        rise = sum(
            step * (2 * self.pairs[a, b] + step) / (self.tokens[a] * self.tokens[b])
            for (a, b), step in change.items()
        )
        if rise > 1e-12:
            values[one], values[other] = values[other], values[one]
            return False
        self.pairs.update(change)
        return True
