"""The words and settings as the search reads them, and the hypotheses that it moves between.

A hypothesis is a chain of slots with ordered rules. A word takes one morpheme from each slot, and
each such combination is a cell of the paradigm. With C cells, the objective's data term is

    Σ_w count(w) × (lg C + the bits of w's rule choices)
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from math import ceil, inf, log2, prod
from time import monotonic
from typing import Self

import numpy as np

from bidaku.language.features import Features
from bidaku.language.rewriting import MORPHEME_END
from bidaku.models import progress
from bidaku.models.morphophonology.grammar import Form
from bidaku.models.morphophonology.objective import lexicon_bits, rule_bits
from bidaku.models.morphophonology.search.encoding.derivations import Array, new_scratch, packed
from bidaku.models.morphophonology.search.encoding.rule_space import EncodedRules, RuleSpace
from bidaku.models.morphophonology.search.encoding.word_index import word_index
from bidaku.models.morphophonology.settings import MdlSettings

Slot = tuple[bytes, ...]
MOST_WORK = 400_000
"""With no time limit, no restart begins once the earlier ones' `work` adds up to this."""
_rule_space = lru_cache(4)(RuleSpace)


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """A chain of slots, with rules. It is exact if every parse derives its word with no edit."""

    slots: tuple[Slot, ...]
    rules: EncodedRules
    parses: Array
    """For each word, the number of its morpheme in each slot. All -1 if it has no parse."""
    edits: Array
    """Each word's edit distance from what its parse derives."""
    bits: Array
    """The bits that each word spends on the rules' choices."""

    @property
    def cells(self) -> int:
        return prod(map(len, self.slots))

    @property
    def is_parsed(self) -> Array:
        return np.asarray(self.parses[:, 0] >= 0)

    def morphemes(self) -> dict[int, tuple[bytes, ...]]:
        """Return the morphemes of each word that has a parse."""
        parsed = np.flatnonzero(self.is_parsed)
        columns = self.parses[parsed].T.tolist()
        chosen = (
            map(slot.__getitem__, each) for slot, each in zip(self.slots, columns, strict=True)
        )
        return dict(zip(parsed.tolist(), zip(*chosen, strict=True), strict=True))


class SearchProblem:
    """The words as bytes, one for each symbol, with their costs. It is not safe across threads."""

    def __init__(
        self,
        tokens: Iterable[Form],
        features: Features,
        settings: MdlSettings,
        deadline: float = inf,
    ) -> None:
        self.deadline, self._tokens = deadline, Counter(tokens)
        self.work_done = 0.0
        self.settings, self.rule_space = settings, _rule_space(features, settings)
        numbers = self.rule_space.numbers
        counts = {bytes(numbers[s] for s in word): n for word, n in self._tokens.items()}
        self.words = sorted(counts)
        self.counts = np.array([counts[word] for word in self.words], float)
        self.tokens = sum(counts.values())
        self.index = word_index(packed(self.words))
        self.scratch = new_scratch(self._edit_costs())
        self.boundary = bytes([MORPHEME_END] * settings.morpheme_boundary)
        """What follows each morpheme in an underlying form: `+`, or nothing."""
        self.segment_cost = settings.lexicon_weight * log2(len(features.rows) + 1)
        """About what one more symbol in the lexicon costs."""
        self.listing_costs = self.segment_cost * (np.diff(self.index.words.starts) + 1)
        """About what it costs to list each word whole."""
        self.bit_cost = settings.data_weight * self.tokens / len(self.words)
        """What one more bit costs a word of average frequency."""
        self.rule_symbol_cost = self.rule_cost([2]) - self.rule_cost([1])

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        # Another process builds its own tables and caches.
        return type(self), (self._tokens, self.rule_space.features, self.settings, self.deadline)

    def check_time(self, grace: float = 0) -> None:
        """Raise `TimeoutError` after the deadline. Report progress, which may raise too."""
        if (left := self.deadline - monotonic()) < -grace:
            raise TimeoutError
        if limit := self.settings.time_limit:
            progress.report(int(min(max(limit - left, 0), limit)), ceil(limit))
        else:
            progress.report(int(self.work_done), MOST_WORK)

    def unparsed(self, slots: Iterable[Slot], rules: EncodedRules) -> Hypothesis:
        slots, words = tuple(slots), len(self.words)
        return Hypothesis(slots, rules, np.full((words, len(slots)), -1), *np.zeros((2, words)))

    def word_list(self) -> Hypothesis:
        words = len(self.words)
        return Hypothesis(
            (tuple(self.words),), (), np.arange(words)[:, None], *np.zeros((2, words))
        )

    def joined(self, morphemes: Iterable[bytes]) -> bytes:
        return self.boundary.join((*morphemes, b""))

    def rule_cost(self, sizes: Iterable[int]) -> float:
        features = len(self.rule_space.features.names)
        return self.settings.rule_weight * rule_bits([*sizes], features, self.settings)

    def lexicon_cost(self, states: Iterable[Iterable[bytes]], transitions: int) -> float:
        listed, segments = [[*state] for state in states], len(self.rule_space.rows)
        return self.settings.lexicon_weight * lexicon_bits(
            listed, transitions, segments, self.settings
        )

    def total(self, hypothesis: Hypothesis, omission: float = 20) -> float:
        """Return an exact hypothesis's description length, with an estimate for unparsed words."""
        parsed = float(self.counts[hypothesis.is_parsed].sum())
        data = parsed * log2(hypothesis.cells * self.tokens / max(parsed, 1))
        data += (self.tokens - parsed) * log2(len(self.words))
        data += float((self.counts * hypothesis.bits).sum())
        return (
            self.settings.data_weight * data
            + self.lexicon_cost(hypothesis.slots, len(hypothesis.slots) + 1)
            + self.rule_cost(map(self.rule_space.size, hypothesis.rules))
            + float((self.listing_costs + omission * self.bit_cost)[~hypothesis.is_parsed].sum())
        )

    def gap_cost(self, hypothesis: Hypothesis) -> float:
        """Return the part of the total that is due to cells of the paradigm that hold no word."""
        cells_per_word = hypothesis.cells / len(self.words)
        return self.settings.data_weight * self.tokens * log2(max(cells_per_word, 1))

    def optimistic_total(self, hypothesis: Hypothesis) -> float:
        """Estimate the total that a state graph with classes of stems could reach."""
        return self.total(hypothesis) - 0.8 * self.gap_cost(hypothesis)

    def _edit_costs(self) -> Array:
        """A gap costs 1, and a substitution ¼ plus ¼ for each feature that differs, up to 1½."""
        rows = self.rule_space.rows
        costs = np.ones((len(self.rule_space.names),) * 2)
        values = np.array([[*row.values()] for row in rows.values()])
        differing = (values[:, None] != values[None]).sum(axis=2)
        costs[np.ix_([*rows], [*rows])] = np.minimum(0.25 + 0.25 * differing, 1.5) * (differing > 0)
        return costs
