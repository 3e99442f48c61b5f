"""Drawing a grammar's sentences so that each choice is made in its exact proportions.

The sentences to be drawn are shared among the alternatives of the first choice, each share among
those of the next, and so on. What rounding withholds from an alternative in one share is owed to it
in the next. Nothing is ever given a whole sentence more than it is owed, so wherever the shares
add up to whole numbers, they are met exactly.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from heapq import heapify, heappop, heappush
from math import inf
from random import Random
from typing import NamedTuple

from bidaku.options import Path, SettingError
from bidaku.stimuli.items import Item
from bidaku.stimuli.ordering import evenly

CHOICES = "choices made"
"""The column that records a sentence's derivation. Its space keeps it out of the export."""
_ROUNDING = 1e-6


class RuleChoice(NamedTuple):
    column: str
    value: str
    weight: float | None


_NO_MORE = RuleChoice("", "", None)


class _Row(NamedTuple):
    choices: tuple[RuleChoice, ...]
    item: Item
    is_allowed: bool


def as_text(choices: Iterable[RuleChoice]) -> str:
    return "\n".join(f"{each.column}\t{each.value}\t{each.weight or ''}" for each in choices)


@lru_cache(maxsize=2**15)
def choices_in(text: str) -> tuple[RuleChoice, ...]:
    lines = (line.split("\t") for line in text.split("\n") if line)
    return tuple(RuleChoice(x[0], x[1], float(x[-1]) if x[-1] else None) for x in lines)


def is_from_grammar(items: Sequence[Item]) -> bool:
    return bool(items) and CHOICES in items[0]


class ProportionalDraw:
    """Draws from one group of sentences after another, and carries what is owed between them."""

    def __init__(self, rng: Random, path: Path, *, reuse: bool, vary: str | None = None) -> None:
        self._rng, self._path, self._reuse, self._vary = rng, path, reuse, vary
        self._owed: defaultdict[RuleChoice, float] = defaultdict(float)
        self._exhausted: dict[RuleChoice, None] = {}

    def draw(
        self, items: Sequence[Item], count: int, is_allowed: Callable[[Item], bool] | None = None
    ) -> list[Item]:
        """Return `count` sentences in random order. There must be enough that are allowed."""
        rows = [_Row(self._choices(x), x, not is_allowed or is_allowed(x)) for x in items]
        drawn: list[Item] = []
        waiting = [(rows, count, 0)]
        while waiting:
            rows, share, depth = waiting.pop()
            branches = defaultdict(list)
            for row in rows:
                branches[row.choices[depth] if depth < len(row.choices) else _NO_MORE].append(row)
            if list(branches) == [_NO_MORE]:
                drawn += evenly([row.item for row in rows if row.is_allowed], share, self._rng)
            else:
                shares = self._share_out(share, branches).items()
                waiting += [(branches[choice], its, depth + 1) for choice, its in shares]
        self._require_weights_met()
        return self._rng.sample(drawn, len(drawn))

    def _choices(self, item: Item) -> tuple[RuleChoice, ...]:
        choices = choices_in(item[CHOICES])
        return (
            (RuleChoice(f"{self._vary} ", item[self._vary], None), *choices)
            if self._vary
            else choices
        )

    def _share_out(
        self, count: int, branches: Mapping[RuleChoice, Sequence[_Row]]
    ) -> Counter[RuleChoice]:
        total = sum(choice.weight or 1 for choice in branches)
        room: dict[RuleChoice, float] = {}
        for choice, rows in branches.items():
            self._owed[choice] += count * (choice.weight or 1) / total
            allowed = sum(row.is_allowed for row in rows)
            room[choice] = inf if allowed and self._reuse else allowed
        queue = [self._claim(choice) for choice in branches if room[choice]]
        heapify(queue)
        shares: Counter[RuleChoice] = Counter()
        for _ in range(count):
            *_, choice = heappop(queue)
            shares[choice] += 1
            self._owed[choice] -= 1
            if shares[choice] < room[choice]:
                heappush(queue, self._claim(choice))
        self._exhausted |= {x: None for x in branches if x.weight and shares[x] == room[x]}
        return shares

    def _claim(self, choice: RuleChoice) -> tuple[float, float, RuleChoice]:
        """Rank whole debts first. Parts of one are paid by lot, lest two choices keep in step."""
        owed = round(self._owed[choice], 6)
        rank = self._rng.random() ** (1 / owed) if 0 < owed < 1 else owed
        return -rank, self._rng.random(), choice

    def _require_weights_met(self) -> None:
        for choice in self._exhausted:
            if (short := int(self._owed[choice] + _ROUNDING)) > 0:
                raise SettingError(
                    self._path,
                    f"the weights call for {short} more with `{choice.column}` "
                    f"“{choice.value.partition(' #')[0]}” than there are sentences to draw. Draw "
                    "fewer, hold fewer out, or add words; or let a phase repeat them, with "
                    "`reuse: yes`.",
                )
