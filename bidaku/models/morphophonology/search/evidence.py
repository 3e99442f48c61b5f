"""Pairs of an underlying form and the word that it should become, which rules are fitted to."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from math import inf
from random import Random
from typing import NamedTuple

import numpy as np

from bidaku.language.rewriting import FIRST_SEGMENT, NOTHING, WORD_END
from bidaku.models.morphophonology.search.derivations import LONGEST, Array, misfit, packed
from bidaku.models.morphophonology.search.task import Analysis, Rules, Task

_BOUNDARIES = bytes(range(FIRST_SEGMENT))


class Edit(NamedTuple):
    at: int
    old: int
    new: int
    """Either may be `NOTHING`."""


class Evidence:
    def __init__(
        self, task: Task, analysis: Analysis, edit_price: float, rng: Random, most: float = inf
    ) -> None:
        """With more than `most` words, a sample stands for them all."""
        parses = [*analysis.morphemes().items()]
        sample = rng.sample(parses, int(min(most, len(parses))))
        self.task, self.share = task, len(sample) / max(len(parses), 1)
        self.edit_price = edit_price
        self.words = [task.words[word] for word, _ in sample]
        underlying = [task.joined(morphemes) for _, morphemes in sample]
        self._width = min(max(map(len, underlying), default=0) + 6, LONGEST - 2)
        self._underlying, self.packed_words = packed(underlying), packed(self.words)
        self._prices = np.full((len(sample), 2), edit_price / (self.share or 1))
        counts = task.counts[[word for word, _ in sample]]
        self._prices[:, 1] = task.settings.data_weight * counts / (self.share or 1)
        self._unkept = np.empty((len(sample), 0), np.uint8)

    def cost(self, rules: Rules, bound: float = inf) -> float:
        """Of the rules, their choices and the edits still needed. Past `bound` it is not exact."""
        stated = self.task.rule_cost(map(self.task.inventory.size, rules))
        return stated + self._misfit(rules, bound - stated, 0, self._unkept)

    def forms(self, rules: Rules, stage: int) -> Array:
        """Before that rule: a row for each word, with `WORD_END` and then `NOTHING` after it."""
        kept = np.empty((len(self.words), self._width), np.uint8)
        self._misfit(rules, inf, stage, kept)
        kept[kept[:, -1] != NOTHING, -1] = WORD_END
        return kept

    def residue(self, rules: Rules) -> Counter[tuple[int, int]]:
        """How often each symbol is made where the word has another."""
        made = (row.tobytes().translate(None, _BOUNDARIES) for row in self.forms(rules, len(rules)))
        pairs = (pair for pair in zip(made, self.words, strict=True) if pair[0] != pair[1])
        return Counter((old, new) for pair in pairs for _, old, new in edits(*pair))

    def _misfit(self, rules: Rules, bound: float, stage: int, kept: Array) -> float:
        self.task.check_time()
        tables, words = self.task.inventory.tables(rules), self.packed_words
        return misfit(
            self.task.desk, tables, self._underlying, words, self._prices, bound, stage, kept
        )


@lru_cache(50_000)
def edits(made: bytes, word: bytes) -> tuple[Edit, ...]:
    """The fewest edits that turn one into the other, from left to right."""
    start = 0
    while start < min(len(made), len(word)) and made[start] == word[start]:
        start += 1
    while start < min(len(made), len(word)) and made[-1] == word[-1]:
        made, word = made[:-1], word[:-1]
    news = word[start:]
    row = [tuple(Edit(start, NOTHING, new) for new in news[:n]) for n in range(len(news) + 1)]
    for at, old in enumerate(made[start:], start):
        above, row = row, [(*row[0], Edit(at, old, NOTHING))]
        for n, new in enumerate(news):
            kept = above[n] if old == new else (*above[n], Edit(at, old, new))
            deleted = (*above[n + 1], Edit(at, old, NOTHING))
            row.append(min(kept, deleted, (*row[n], Edit(at + 1, NOTHING, new)), key=len))
    return row[-1]


def edited(form: bytes, steps: Sequence[Edit]) -> bytes:
    """The steps are in order from left to right."""
    letters = bytearray(form)
    for at, old, new in reversed(steps):
        letters[at : at + (old != NOTHING)] = [new] * (new != NOTHING)
    return bytes(letters)
