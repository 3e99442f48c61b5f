"""Minimal generalization (Albright 2009), as Linzen & Gallagher (2014, section 4.2) amend it.

Each attested pair of segments is a pattern, and two patterns give a third that keeps the features
they share. A pattern that matches k of the n tokens, and m of the possible pairs, estimates

    lower(k, n) / m,

where lower is a lower confidence limit on k / n. A pair gets the highest estimate that matches it,
and a word's score is the log of the product over its pairs.

Albright (2009). Feature-based generalisation as a source of gradient acceptability.
Phonology, 26, 9–41.
Linzen & Gallagher (2014). The timecourse of generalization in phonotactic learning.
Proceedings of the 2013 Annual Meeting on Phonology.
"""

import math
from functools import cache, partial
from itertools import pairwise, product
from typing import Literal

import numpy as np
from pydantic import Field

from bidaku.language.corpus import Corpus
from bidaku.language.segmentation import Units
from bidaku.models.learner import Learner
from bidaku.models.phonotactics.classes import natural_classes
from bidaku.models.phonotactics.mgl.confidence import Interval, lower_limit
from bidaku.models.phonotactics.mgl.patterns import BestPairs, Limit, best_pairs, class_estimates
from bidaku.models.phonotactics.notation import Constraint, IdentityLink, Slot
from bidaku.models.phonotactics.sample import Edges, Floats, TierSample
from bidaku.models.phonotactics.tiered_grammar import (
    WeightedConstraint,
    list_training,
    read_as_words,
)
from bidaku.models.phonotactics.tiers import TierSettings
from bidaku.models.reading import Judgment, Reading


class MglSettings(TierSettings):
    confidence: float = Field(0.75, ge=0.0001, le=0.9999)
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
    word heard has just two segments on the tier. A word with only one always has them."""


def read(corpus: Corpus, settings: MglSettings, rng: np.random.Generator) -> Reading:
    return read_as_words(Mgl, corpus, settings)


class Mgl:
    def __init__(self, sample: TierSample, settings: MglSettings) -> None:
        self.settings, self.has_edges = settings, sample.has_edges(settings.edges)
        self.inventory, self.ids = sample.inventory, sample.ids
        self.is_simple = settings.patterns == "simple"
        self.classes = natural_classes(
            self.inventory, sample.features, 0 if self.is_simple else None
        )
        counts = sample.windows(2)
        self.inside = counts[:-1, :-1]
        self.pair_count, self.word_count = float(self.inside.sum()), sum(sample.counts)
        self.copies = self._one_class(self.inside.diagonal() * settings.identity, self.pair_count)
        self.firsts = self._one_class(counts[-1, :-1], self.word_count)
        self.lasts = self._one_class(counts[:-1, -1], self.word_count)
        self._best_pairs = cache(self._new_best_pairs)
        self.pair = cache(self._pair)
        self.edge = cache(self._edge)
        self._log_excess = cache(self._new_log_excess)

    def rows(self) -> list[WeightedConstraint]:
        """Return the patterns that decide some pair of the inventory."""
        found = {self.pair(*each) for each in product(self.inventory, repeat=2)}
        if self.has_edges:
            found |= {self.edge(*each) for each in product(self.inventory, (True, False))}
        return sorted(found, key=lambda each: (-each.weight, each.constraint))

    def judge(self, word: Units) -> Judgment:
        """The score is the log of the product of the estimates.

        For m of A segments, the odds are that product over its mean among the A^m words, times
        the sum of all pairs' estimates. For one pair, that is its estimate over chance, 1/A².
        """
        estimates = [self.pair(*each) for each in pairwise(word)]
        if with_edges := bool(word) and self._counts_edges(len(word)):
            estimates = [self.edge(word[0], True), *estimates, self.edge(word[-1], False)]
        score = math.fsum(math.log(value) for _, value in estimates)
        reason = "; ".join(f"{pattern} = {value:.4g}" for pattern, value in estimates)
        if not estimates:
            return Judgment(score, 0.0)
        log_odds = score + len(word) * math.log(len(self.inventory))
        if with_edges or len(word) > 2:
            log_odds -= self._log_excess(len(word))
        return Judgment(score, log_odds, reason)

    def _counts_edges(self, length: int) -> bool:
        """A lone segment has no pair, and the empty product would make it the best word of all."""
        return self.has_edges or length == 1

    def _new_log_excess(self, length: int) -> float:
        """ln (Σ words' products / Σ pairs' estimates). Left in, it makes long words certain."""
        pairs = np.array([[self.pair(x, y).weight for y in self.inventory] for x in self.inventory])
        reached, lasts = (
            np.array([self.edge(x, is_first).weight for x in self.inventory])
            if self._counts_edges(length)
            else np.ones(len(pairs))
            for is_first in (True, False)
        )
        total = -math.log(pairs.sum())
        for _ in range(length - 1):
            total += math.log(reached.sum())
            reached = reached / reached.sum() @ pairs
        return total + math.log(reached @ lasts)

    def _limit(self, total: float) -> Limit:
        alpha = self.settings.confidence
        quantile = (1 + alpha) / 2 if self.settings.sides == 2 else alpha
        return partial(lower_limit, n=total, quantile=quantile, interval=self.settings.interval)

    def _one_class(self, counts: Floats, total: float) -> Floats:
        return class_estimates(self.classes, counts, self._limit(total))

    def _new_best_pairs(self, firsts: Units, seconds: Units) -> BestPairs:
        limit = self._limit(self.pair_count)
        return best_pairs(self.classes, self.inside, limit, firsts, seconds, self.is_simple)

    def _pair(self, first: str, second: str) -> WeightedConstraint:
        sides = (self.inventory if each in self.ids else (each,) for each in (first, second))
        best, place = self._best_pairs(*sides), (self.ids.get(first, 0), self.ids.get(second, 0))
        pattern = Constraint(tuple(map(self.classes.slot, best.classes[place]))).pattern
        found = [WeightedConstraint(pattern, float(best.values[place]))]
        if first == second:
            slot, value = self._best_class(self.copies, first)
            found.append(
                WeightedConstraint(Constraint((slot, Slot()), IdentityLink(0, 1)).pattern, value)
            )
        return _best(found, self.pair_count, len(self.inventory) ** 2)

    def _edge(self, segment: str, is_first: bool) -> WeightedConstraint:
        slot, value = self._best_class(self.firsts if is_first else self.lasts, segment)
        slots = (Slot(edge=True), slot) if is_first else (slot, Slot(edge=True))
        found = WeightedConstraint(Constraint(slots).pattern, value)
        return _best([found], self.word_count, len(self.inventory))

    def _best_class(self, estimates: Floats, segment: str) -> tuple[Slot, float]:
        own = estimates * self.classes.holding(segment)
        return self.classes.slot(int(own.argmax())), float(own.max())


def _best(found: list[WeightedConstraint], tokens: float, types: int) -> WeightedConstraint:
    """Return the highest estimate. Since 0 has no logarithm, the least is chance / (n + 1)."""
    floor = WeightedConstraint("no pattern", 1 / ((tokens + 1) * types))
    return max(*found, floor, key=lambda each: each.weight)


MGL = Learner(
    name="mgl",
    title="Minimal generalization",
    settings=MglSettings,
    kernel=f"{__name__}:read",
    free="confidence",
    grid=(0.1, 0.25, 0.5, 0.65, 0.75, 0.85, 0.95, 0.99),
    segments=False,
    random=False,
    learns_from="words",
    attends_to_tier=True,
    on_lists=list_training(Mgl, edges="auto"),
)
