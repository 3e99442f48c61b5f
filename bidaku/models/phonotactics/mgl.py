"""Minimal generalization (Albright 2009), as Linzen & Gallagher (2014, section 4.2) amend it."""

import math
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from bidaku.language.corpus import Corpus
from bidaku.language.segmentation import Units
from bidaku.models.learner import Learner
from bidaku.models.phonotactics.classes import Classes, Flags, natural_classes
from bidaku.models.phonotactics.confidence import Interval, lower_limit
from bidaku.models.phonotactics.judge import Statement, Verdict, read_as_words
from bidaku.models.phonotactics.notation import Constraint, Link, Slot
from bidaku.models.phonotactics.sample import Edges, Floats, Sample
from bidaku.models.phonotactics.tiers import TierSettings
from bidaku.models.reading import Reading


class MglSettings(TierSettings):
    confidence: float = Field(0.75, ge=0, le=0.9999)
    """Alpha, the level of the confidence limit. More of it means slower learning."""
    interval: Interval = "mikheev"
    """The formula for the lower limit on a pattern's frequency; `none` takes it as it is."""
    sides: int = Field(2, ge=1, le=2)
    """Whether `confidence` is one-sided, as for Albright & Hayes, or the width of a two-sided
    interval, as for Linzen & Gallagher."""
    identity: bool = True
    """Whether a pattern can say that its second segment is a copy of its first."""
    patterns: Literal["classes", "simple"] = "classes"
    """Pairs of natural classes, or only a specific pair, any identical pair, and any pair."""
    edges: Edges = "no"
    """Whether the first and last segments are scored too. With `auto` they are, unless every
    word heard has just two segments on the tier."""


MGL = Learner(
    name="mgl",
    title="Minimal generalization",
    settings=MglSettings,
    kernel=f"{__name__}:read",
    free="confidence",
    grid=(0.1, 0.25, 0.5, 0.65, 0.75, 0.85, 0.95, 0.99),
    segments=False,
    random=False,
)


def read(corpus: Corpus, settings: MglSettings, rng: np.random.Generator) -> Reading:
    return read_as_words(Mgl, corpus, settings)


class Estimate(NamedTuple):
    value: float
    pattern: str


class Mgl:
    """A pattern that matches k of n tokens and m possible types estimates lower(k, n) / m.

    Combining attested pairs until nothing new appears gives exactly those pairs of classes that
    cannot be narrowed without losing a token, so they are found that way, all at once.
    """

    def __init__(self, sample: Sample, settings: MglSettings) -> None:
        is_simple = settings.patterns == "simple"
        self.settings, self.has_edges = settings, sample.has_edges(settings.edges)
        self.classes = natural_classes(sample.inventory, sample.features, 0 if is_simple else None)
        counts, members, sizes = sample.windows(2), self.classes.members, self.classes.sizes
        inside = counts[:-1, :-1]
        self.pair_count, self.word_count = float(inside.sum()), sum(sample.counts)

        hits = members @ inside @ members.T
        allowed = _minimal(hits, self.classes) & _minimal(hits.T.copy(), self.classes).T
        if is_simple:
            allowed &= np.equal.outer(sizes, sizes)
        self.pairs = self._values(hits, allowed, self.pair_count) / np.outer(sizes, sizes)
        self.copies = self._single(inside.diagonal() * settings.identity, self.pair_count)
        self.firsts = self._single(counts[-1, :-1], self.word_count)
        self.lasts = self._single(counts[:-1, -1], self.word_count)

        self._holding = cache(self.classes.holding)
        self._after = cache(self._best_after)
        self.pair = cache(self._pair)
        self._edge = cache(self._best_at_edge)

    def grammar(self) -> list[Statement]:
        """The patterns that decide some pair of the inventory."""
        inventory = self.classes.inventory
        found = {self.pair(first, second) for first in inventory for second in inventory}
        if self.has_edges:
            found |= {self._edge(each, first) for each in inventory for first in (True, False)}
        ordered = sorted(found, key=lambda each: (-each.value, each.pattern))
        return [Statement(pattern, value) for value, pattern in ordered]

    def verdict(self, word: Units) -> Verdict:
        """The score is the log of the product of the estimates. By chance each segment has 1/A."""
        estimates = list(self._estimates(word))
        score = sum(math.log(each.value) for each in estimates)
        places = 2 * (len(word) - (not self.has_edges)) if word else 0
        reason = "; ".join(f"{pattern} = {value:.4g}" for value, pattern in estimates)
        return Verdict(score, score + places * math.log(len(self.classes.inventory)), reason)

    def _estimates(self, word: Units) -> Iterator[Estimate]:
        if word and self.has_edges:
            yield self._edge(word[0], True)
        yield from (self.pair(*each) for each in pairwise(word))
        if word and self.has_edges:
            yield self._edge(word[-1], False)

    def _values(self, hits: Floats, allowed: Flags, total: float) -> Floats:
        alpha = self.settings.confidence
        quantile = (1 + alpha) / 2 if self.settings.sides == 2 else max(alpha, 0.5)
        values = np.zeros_like(hits)
        values[allowed] = lower_limit(hits[allowed], total, quantile, self.settings.interval)
        return values

    def _single(self, counts: Floats, total: float) -> Floats:
        """The estimates of patterns that have one class."""
        hits = self.classes.members @ counts
        return self._values(hits, _minimal(hits, self.classes), total) / self.classes.sizes

    def _best_after(self, first: str) -> tuple[Floats, list[int]]:
        """For each second class, the best value among the classes of `first`, and which has it."""
        if not len(rows := self._holding(first)):
            return np.zeros(len(self.pairs)), [0] * len(self.pairs)
        values = self.pairs[rows]
        return values.max(axis=0), rows[values.argmax(axis=0)].tolist()

    def _pair(self, first: str, second: str) -> Estimate:
        slots, (values, rows) = self.classes.slots, self._after(first)
        found = [_floor(self.pair_count, len(self.classes.inventory) ** 2)]
        found += self._best(values, second, lambda at: Constraint((slots[rows[at]], slots[at])))
        if first == second:
            copy = Link(0, 1)
            found += self._best(
                self.copies, first, lambda at: Constraint((slots[at], Slot()), copy)
            )
        return max(found, key=lambda each: each.value)

    def _best_at_edge(self, segment: str, is_first: bool) -> Estimate:
        slots, edge = self.classes.slots, Slot(edge=True)
        found = [_floor(self.word_count, len(self.classes.inventory))]
        if is_first:
            found += self._best(self.firsts, segment, lambda at: Constraint((edge, slots[at])))
        else:
            found += self._best(self.lasts, segment, lambda at: Constraint((slots[at], edge)))
        return max(found, key=lambda each: each.value)

    def _best(
        self, values: Floats, segment: str, named: Callable[[int], Constraint]
    ) -> list[Estimate]:
        if not len(holding := self._holding(segment)):
            return []
        best = int(holding[values[holding].argmax()])
        return [Estimate(float(values[best]), named(best).pattern)]


def _minimal(hits: Floats, classes: Classes) -> Flags:
    """Where the class of the row matches some tokens, and more than any narrower class does."""
    minimal = hits > 0
    for wider, narrower in classes.narrowings:
        minimal[wider] &= hits[narrower] < hits[wider] * (1 - 1e-13)
    return minimal


def _floor(tokens: float, types: int) -> Estimate:
    """In place of 0, which has no logarithm: one token in n + 1, spread over all the types."""
    return Estimate(1 / ((tokens + 1) * types), "no pattern")
