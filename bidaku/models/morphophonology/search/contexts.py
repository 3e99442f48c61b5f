"""Finds contexts that part the sites where a change helps from those where it harms.

A context is a conjunction of tests, each on one feature of one neighbour. Sites are bits, so a beam
of conjunctions can be tried with every further test at once.
"""

from collections.abc import Iterator
from random import Random
from typing import Literal, NamedTuple

import numpy as np

from bidaku.language.rewriting import MORPHEME_END, WORD_END
from bidaku.models.morphophonology.search.derivations import Array
from bidaku.models.morphophonology.search.sketches import Change, Item, Sketch, members_of
from bidaku.models.morphophonology.search.task import Task

_SITE, _LEFT, _RIGHT = range(3)
_BEAMS = (8, 8, 12, 12, 24, 64)
_MOST_TESTS = 7
_PROPOSALS = 8
_TEST_SYMBOLS, _STAR_SYMBOLS = 3, 4

StarsSkip = Literal["never", "all", "any"]
"""Whether a starred class is taken to skip all that it can, as in harmony, or any part of that.
Two tests past a star that skips any part may be passed by different segments, so it is a guess."""


class Sites(NamedTuple):
    forms: Array
    mended: Array
    """All the forms end to end, as the right and the left context would see them."""
    helped: Array
    harmed: Array
    """Places in the forms."""
    gain: float
    loss: float
    """The average at one site of each kind."""
    choice: float
    """What an optional rule pays at each site."""


class _Neighbour(NamedTuple):
    side: int
    inner: int
    """The neighbour that has to be in the context before this one can be, or -1."""
    skipped: int
    """The starred class between the two, or 0."""


class ContextFinder:
    def __init__(self, task: Task, stars_skip: StarsSkip) -> None:
        self._task, self._is_greedy, settings = task, stars_skip == "all", task.settings
        everything = sum(1 << symbol for symbol in task.inventory.rows)
        classes = [*dict.fromkeys(task.inventory.having.values())]
        self._masks = [*classes, 1 << WORD_END, 1 << MORPHEME_END]
        self._has = np.zeros((len(self._masks), len(task.inventory.names)), bool)
        for row, mask in zip(self._has, self._masks, strict=True):
            row[members_of(mask)] = True
        self._neighbours = [_Neighbour(_SITE, -1, 0)]
        stars = [mask for mask in classes if stars_skip != "never" and mask != everything]
        for side in (_LEFT, _RIGHT):
            self._grow(side, -1, settings.max_context_bundles, stars)
        count, sides = len(self._neighbours), np.array([each.side for each in self._neighbours])
        is_testable = np.ones((count, len(self._masks)), bool)
        is_testable[:, -2] = settings.word_boundary & (sides >= _RIGHT - settings.initial_boundary)
        is_testable[:, -1] = settings.morpheme_boundary & (sides != _SITE)
        self._is_testable = is_testable
        # By the outermost neighbour on a side so far: the symbols that a test on each would add.
        self._sizes = np.full((3, count + 1, count), np.inf)
        self._sizes[_SITE, :, 0] = _TEST_SYMBOLS
        for at, (side, inner, skipped) in enumerate(self._neighbours):
            self._sizes[side, inner, at] = _TEST_SYMBOLS + _STAR_SYMBOLS * bool(skipped)
            self._sizes[side, at, self._path(at)] = _TEST_SYMBOLS

    def rules(self, change: Change, sites: Sites, rng: Random) -> Iterator[Sketch]:
        """The few that seem to gain most, beyond their own cost."""
        is_symbol, words = self._seen(change, sites)
        passes = np.stack([np.bitwise_or.reduce(is_symbol[row]) for row in self._has], axis=1)
        is_useful = self._is_testable & passes[:, :, :words].any(axis=2)
        is_useful[0] &= not change.inserts
        neighbour, value = np.nonzero(is_useful)
        start = np.bitwise_or.reduce(is_symbol[:, 0])
        found = self._search(
            sites, start, np.ascontiguousarray(passes[is_useful].T), neighbour, words, rng
        )
        for _, tests, is_optional in found:
            asked = [(int(neighbour[test]), self._masks[value[test]]) for test in tests]
            covered = start.copy()
            for test in tests:
                covered &= passes[neighbour[test], value[test]] if neighbour[test] else start
            source = self._source(change, sites, is_symbol[:, 0] & covered, words, is_optional)
            left, right = (self._items(side, asked) for side in (_LEFT, _RIGHT))
            if source and left is not None and right is not None:
                yield Sketch(change, source, left, right, is_optional)

    def _grow(self, side: int, inner: int, room: int, stars: list[int]) -> None:
        for skipped in (0, *stars):
            if (left := room - 1 - bool(skipped)) >= 0:
                self._neighbours.append(_Neighbour(side, inner, skipped))
                self._grow(side, len(self._neighbours) - 1, left, [] if skipped else stars)

    def _path(self, at: int) -> list[int]:
        return [*self._path(self._neighbours[at].inner), at] if at >= 0 else []

    def _seen(self, change: Change, sites: Sites) -> tuple[Array, int]:
        """The sites, by symbol and neighbour; and how many 64-bit words the helped ones fill."""
        helped, harmed = (np.append(s, [-1] * (-len(s) % 64)) for s in (sites.helped, sites.harmed))
        padded = np.concatenate([helped, harmed]).astype(np.int64)
        last = len(sites.forms) - 1
        places = np.empty((len(self._neighbours), len(padded)), np.int64)
        seen = np.zeros((self._has.shape[1], *places.shape), bool)
        columns = np.arange(len(padded))
        # The left is read in mirror image, so that both sides run forwards.
        texts = {_LEFT: sites.mended[::-1], _RIGHT: sites.forms}
        firsts = {_LEFT: last - padded + 1, _RIGHT: padded + (not change.inserts)}
        seen[sites.forms[padded], 0, columns] = True
        for at, (side, inner, skipped) in enumerate(self._neighbours[1:], 1):
            place = np.minimum(firsts[side] if inner < 0 else places[inner] + 1, last)
            if skipped:
                stops = np.flatnonzero(~self._has[self._masks.index(skipped)][texts[side]])
                stop = stops[np.searchsorted(stops, place)]
                for step in range(0 if self._is_greedy else (stop - place).max()):
                    seen[texts[side][np.minimum(place + step, stop)], at, columns] = True
                place = stop
            places[at], seen[texts[side][place], at, columns] = place, True
        is_site = np.packbits(padded >= 0).view(np.uint64)
        return np.packbits(seen, axis=2).view(np.uint64) & is_site, len(helped) // 64

    def _search(
        self, sites: Sites, start: Array, passes: Array, neighbour: Array, words: int, rng: Random
    ) -> list[tuple[float, tuple[int, ...], bool]]:
        beam: list[tuple[tuple[int, ...], list[int]]] = [((), [-1, -1, -1])]
        covered, costs = start[:, None], np.zeros(1)
        found, met = [(0.0, beam[0][0], False)], set()
        prices = self._sizes[:, :, neighbour] * self._task.rule_symbol
        # Chance lets another try at the same sites go another way.
        width, luck = rng.choice(_BEAMS), np.frombuffer(rng.randbytes(len(neighbour)), np.uint8)
        whims = luck * (self._task.rule_symbol / 128)
        for _ in range(_MOST_TESTS if len(neighbour) else 0):
            narrowed = covered[:, :, None] & passes[:, None, :]
            ones = np.bitwise_count(narrowed)
            helped, harmed = (
                part.sum(axis=0, dtype=np.int32) for part in (ones[:words], ones[words:])
            )
            outermost = np.array([each for _, each in beam]).T
            cost = costs[:, None] + prices[np.arange(3)[:, None], outermost].min(axis=0)
            gain = helped * sites.gain
            obligatory = gain - harmed * sites.loss - cost
            optional = gain - (helped + harmed) * sites.choice - cost
            for net, is_optional, most in ((obligatory, False, 3), (optional, True, 1)):
                for at in _largest(net, most):
                    row, test = divmod(at, len(neighbour))
                    found.append((net.flat[at], (*beam[row][0], test), is_optional))
            # What is left to gain is ranked by its purity, lest the beam shrink to nothing.
            promise = gain * helped / (helped + harmed + 1e-9) - cost + whims
            best = max(found)[0]
            is_open = (gain - cost > best) & (harmed > 0)
            kept: list[tuple[int, int, list[int]]] = []
            for at in _largest(np.where(is_open, promise, -np.inf), 3 * width):
                row, test = divmod(at, len(neighbour))
                outer = [*beam[row][1]]
                side = self._neighbours[neighbour[test]].side
                outer[side] = max(outer[side], int(neighbour[test]))
                key = narrowed[:, row, test].tobytes(), *outer[1:]
                if key not in met and len(kept) < width:
                    met.add(key)
                    kept.append((row, test, outer))
            if not kept:
                break
            rows, tests = ([each[at] for each in kept] for at in (0, 1))
            beam = [((*beam[row][0], test), outer) for row, test, outer in kept]
            covered, costs = narrowed[:, rows, tests], cost[rows, tests]
        return sorted(found, reverse=True)[:_PROPOSALS]

    def _source(
        self, change: Change, sites: Sites, covered: Array, words: int, is_optional: bool
    ) -> int:
        """The best class to apply to, among those that the change keeps within the table."""
        masks, members, sizes = self._task.inventory.sources(change)
        if len(masks) < 2:
            return sum(masks)
        ones = np.bitwise_count(covered)
        helped, harmed = ones[:, :words].sum(axis=1), ones[:, words:].sum(axis=1)
        lost = (helped + harmed) * sites.choice if is_optional else harmed * sites.loss
        net = np.einsum("cs,s->c", members, helped * sites.gain - lost)
        return masks[np.argmax(net - sizes * _TEST_SYMBOLS * self._task.rule_symbol)]

    def _items(self, side: int, asked: list[tuple[int, int]]) -> tuple[Item, ...] | None:
        """What follows a star that skips all it can must be outside its class."""
        items, bundles = [], self._task.inventory.bundles
        on_side = [at for at, _ in asked if self._neighbours[at].side == side]
        for at in self._path(max(on_side, default=-1)):
            skipped = self._neighbours[at].skipped
            members = ~skipped if self._is_greedy else -1
            for mask in (mask for tested, mask in asked if tested == at):
                members &= mask
            if members not in bundles and members not in self._masks[-2:]:
                return None
            items += [Item(skipped, True)] * bool(skipped) + [Item(members)]
        return tuple(items)


def _largest(values: Array, count: int) -> list[int]:
    """Places in the flattened array, the largest first, and none that is minus infinity."""
    flat = values.ravel()
    floor = np.partition(flat, -count)[-count] if len(flat) > count else -np.inf
    places = np.flatnonzero((flat >= floor) & (flat > -np.inf))
    return [*places[np.argsort(-flat[places], kind="stable")[:count]].tolist()]
