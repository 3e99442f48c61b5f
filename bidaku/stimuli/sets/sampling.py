"""Drawing one participant's items from a phase's pool."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from random import Random

from bidaku.fixes import Fix
from bidaku.options import Path, SettingError
from bidaku.stimuli.grammar.proportions import ProportionalDraw, is_from_grammar
from bidaku.stimuli.items import Item, grouped
from bidaku.stimuli.ordering import MAX_TRIALS


@dataclass(frozen=True)
class Sampler:
    """Its `count`, `vary` and `reuse` are those of a set of items."""

    count: int | None
    vary: str | None
    reuse: bool
    is_allowed: Callable[[Item], bool] | None
    rng: Random
    path: Path

    def picked(self, pool: Sequence[Item], pick: Mapping[str, int]) -> Sequence[Item]:
        for column, count in pick.items():
            values = list({x[column]: None for x in filter(self.is_allowed, pool) if x[column]})
            if len(values) < count:
                problem = f"only {len(values)} values of `{column}` are left to pick from."
                raise SettingError((*self.path, "pick"), f"{problem} Lower it, or add items.")
            picked = set(self.rng.sample(values, count))
            pool = [item for item in pool if item[column] in picked]
        return pool

    def sample(self, pool: Sequence[Item], per: Sequence[str]) -> list[Item]:
        whole = grouped(pool, per) if per else {(): pool}
        groups = []
        for values, group in whole.items():
            groups.append(left := self._allowed(group))
            self._require_enough(len(left), len(group), values)
        if self.count is None:
            return groups[0]
        if self.count * len(groups) > MAX_TRIALS:
            raise SettingError(self.path, f"this draws over {MAX_TRIALS:,} items. Lower `count`.")
        if is_from_grammar(pool):
            draw = ProportionalDraw(self.rng, self.path, reuse=self.reuse, vary=self.vary).draw
            return [x for each in whole.values() for x in draw(each, self.count, self.is_allowed)]
        return self._in_rounds(groups)

    def _in_rounds(self, groups: Sequence[list[Item]]) -> list[Item]:
        """Draw in rounds of one item from each group."""
        drawn: list[Item] = []
        decks: list[list[Item]] = [[] for _ in groups]
        uses: Counter[str] = Counter()
        for _ in range(self.count or 0):
            for index in self.rng.sample(range(len(groups)), len(groups)):
                group, deck = groups[index], decks[index]
                size = min(len(group), self._deck_size)
                deck += [] if deck else self.rng.sample(group, size)
                drawn.append(deck.pop(self._least_used(deck, uses)))
        return drawn

    @property
    def _deck_size(self) -> int:
        return (self.count or 0) * (50 if self.vary else 1)

    def _allowed(self, group: Sequence[Item]) -> list[Item]:
        """Filter a group. A long one is sampled first, since testing every row takes seconds."""
        if self.is_allowed and self.count and len(group) > (part := max(1000, 2 * self._deck_size)):
            found = list(filter(self.is_allowed, self.rng.sample(group, part)))
            if len(found) >= self._deck_size:
                return found
        return list(filter(self.is_allowed, group))

    def _least_used(self, deck: Sequence[Item], uses: Counter[str]) -> int:
        if (column := self.vary) is None:
            return -1
        index = min(range(min(len(deck), 200)), key=lambda index: uses[deck[index][column]])
        uses[deck[index][column]] += 1
        return index

    def _require_enough(self, left: int, total: int, group: Sequence[str]) -> None:
        needed = self.count or 1
        if left >= (1 if self.reuse else needed):
            return
        of_group = f" for {', '.join(group)}" if group else ""
        cause = "are left once `unheard` and `heard` are respected" if left < total else "exist"
        raise SettingError(
            (*self.path, "count") if self.count else self.path,
            f"asks for {needed} items{of_group}, but only {left} {cause}. "
            "Lower `count`, add items, or allow repeats with `reuse: yes`.",
            Fix("Repeat items", {(*self.path, "reuse"): "yes"}) if left else None,
        )
