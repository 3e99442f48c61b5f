"""The order in which one participant meets a set of items."""

from collections import Counter
from collections.abc import Sequence
from math import fsum, gcd
from random import Random
from typing import Annotated, TypeVar

from pydantic import Field

from bidaku.asking import Ask
from bidaku.fixes import Fix
from bidaku.language.english import listed
from bidaku.options import Options, Path, SettingError
from bidaku.stimuli.items import Column, Columns, Filter, Item, filtered, grouped, require_columns
from bidaku.stimuli.ordering.constraints import MaxRun, MinDistance, NeverAfter, OrderConstraint
from bidaku.stimuli.ordering.shuffling import shuffle_within

T = TypeVar("T")
MAX_TRIALS = 10_000


class Spacing(Options):
    apart: Annotated[
        dict[Column, Annotated[int, Field(ge=1, le=100)]],
        Ask(
            "Least distance between the same",
            "order",
            entry="column",
            start="form",
            hint="2 keeps them from coming twice running.",
        ),
    ] = Field(default_factory=dict)
    """The least distance between equal values of a column: `{form: 2}` bans A-A, 3 also A-B-A."""
    max_run: Annotated[
        dict[Column, Annotated[int, Field(ge=1, le=100)]],
        Ask(
            "Max run: most in a row with the same",
            "order",
            first={"key": True, "response_kind": ("binary", "category")},
            entry="column",
            hint="",
        ),
    ] = Field(default_factory=dict)
    """How many equal values of a column may follow each other."""
    never: Annotated[
        tuple[tuple[Filter, Filter], ...],
        Ask(
            "Never one kind after another",
            "order",
            entry="pair of kinds",
            like=tuple[
                Annotated[
                    tuple[Filter, Filter], Ask(entry=("After items where", "Never items where"))
                ],
                ...,
            ],
            hint="",
        ),
    ] = ()
    """Pairs such as `[{voiced: yes}, {nasal: no}]`: the second kind never follows the first."""

    def constraints(self, items: Sequence[Item], path: Path) -> list[OrderConstraint]:
        require_columns(items, self.apart, (*path, "apart"))
        require_columns(items, self.max_run, (*path, "max_run"))
        for index, pair in enumerate(self.never):
            for kind in pair:
                filtered(items, kind, (*path, "never", index))
        return [
            *(MinDistance((*path, "apart", column), column, n) for column, n in self.apart.items()),
            *(MaxRun((*path, "max_run", column), column, n) for column, n in self.max_run.items()),
            *(NeverAfter((*path, "never"), "", *pair) for pair in self.never),
        ]


class Order(Spacing):
    repeats: Annotated[
        int, Ask("Times that each trial comes", "many", first={"items.stream": False}, hint="")
    ] = Field(1, ge=1, le=MAX_TRIALS)
    """How often each item comes."""
    shuffle: Annotated[
        bool, Ask("Shuffle for each participant", first={"items.stream": False}, hint="")
    ] = True
    """Whether each participant gets an order of their own."""
    blocks: Annotated[
        Columns, Ask("In blocks with the same mix of", first={"blocks": True}, hint="")
    ] = ()
    """The items come in the smallest blocks that each have the same mix of these columns. Items
    with no value in them, such as fillers, are spread over the blocks."""

    def arrange(
        self, items: Sequence[Item], rng: Random, path: Path, spreading: Fix | None = None
    ) -> list[Item]:
        """`spreading` is the remedy to offer if the items make no blocks."""
        if len(items) * self.repeats > MAX_TRIALS:
            problem = f"this makes over {MAX_TRIALS:,} trials. Draw a `count` of the items."
            raise SettingError(path, problem)
        constraints = self.constraints(items, path)
        if not self.shuffle and constraints:
            raise SettingError(path, "limits on the order need shuffling. Remove `shuffle: no`.")
        if self.shuffle and self.blocks:
            # Each round is shuffled alone, so that all items come before any comes again.
            rounds = (repeats_last(rng.sample(items, len(items))) for _ in range(self.repeats))
            items = [item for each in rounds for item in each]
        else:
            items = [*items] * self.repeats
        blocks = self._blocks(items, rng, (*path, "blocks"), spreading)
        if self.shuffle:
            return shuffle_within(blocks, constraints, rng)
        return [item for block in blocks for item in block]

    def _blocks(
        self, items: Sequence[Item], rng: Random, path: Path, spreading: Fix | None
    ) -> list[Sequence[Item]]:
        if not self.blocks:
            return [items]
        require_columns(items, self.blocks, path)
        kinds = grouped(items, self.blocks)
        fillers, groups = kinds.pop(("",) * len(self.blocks), []), kinds.values()
        sizes = [len(group) for group in groups]
        count = gcd(*sizes) or 1
        # With one or two of each kind, a single block is all that was asked for.
        if count == 1 and max(sizes, default=0) > 2:
            raise SettingError(
                path,
                f"the kinds of {listed(self.blocks)} come too unevenly to make blocks with the "
                "same mix. Draw as many of each, with `count` and "
                f"`{'per' if self.blocks[1:] else 'vary'}`; or leave the column blank for fillers.",
                spreading,
            )
        blocks = [
            [
                item
                for group, size in zip(groups, sizes, strict=True)
                for item in group[block * size // count : (block + 1) * size // count]
            ]
            for block in range(count)
        ]
        offset = rng.randrange(count) if fillers and self.shuffle else 0
        for index, filler in enumerate(fillers):
            blocks[(index * count + offset) // len(fillers)].append(filler)
        return list(blocks)


def repeats_last(items: Sequence[Item]) -> list[Item]:
    """Order the items so that all first uses come first, then all second ones, and so on."""
    seen: Counter[object] = Counter()
    ranked = []
    for item in items:
        seen[row := tuple(item.values())] += 1
        ranked.append((seen[row], item))
    return [item for _, item in sorted(ranked, key=lambda each: each[0])]


def evenly(values: Sequence[T], count: int, rng: Random) -> list[T]:
    """Draw `count` values in random order, each equally often to within one."""
    rounds, extra = divmod(count, len(values))
    return rng.sample([*values] * rounds + rng.sample(values, extra), count)


def in_proportion(
    values: Sequence[T], weights: Sequence[float], count: int, rng: Random
) -> list[T]:
    """Draw `count` values in random order, sharing them out by the largest remainder method."""
    # Rounded, so that the last bit of a sum never decides between 44 and 45.
    total = fsum(weights)
    shares = [round(count * weight / total, 9) for weight in weights]
    indices = rng.sample(range(len(values)), len(values))
    by_remainder = sorted(indices, key=lambda index: -round(shares[index] % 1, 9))
    used = [index for index in indices for _ in range(int(shares[index]))]
    used += by_remainder[: count - len(used)]
    return [values[index] for index in rng.sample(used, count)]
