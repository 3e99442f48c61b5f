"""A smoothed n-gram model of the segments on one tier.

A word's score is ln P(word) = Σ ln P(y|h), over its segments and its final edge. Bigrams have
additive smoothing, P(y|x) ∝ c(xy) + k. A longer history h spreads the same total by the order
below, with h' for h less its first symbol, and A segments:

    P(y|h) = (c(hy) + k·(A + 1)·P(y|h')) / (c(h) + k·(A + 1))

This is the Dirichlet prior of MacKay & Peto (1995). A hierarchical Dirichlet language model.
Natural Language Engineering, 1, 289–308. Here k is `smoothing`, and is not estimated.
"""

from functools import cache
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from bidaku.language.corpus import Corpus
from bidaku.language.segmentation import Units
from bidaku.models.alphabet import check_alphabet
from bidaku.models.learner import Learner
from bidaku.models.phonotactics.sample import Floats, TierSample
from bidaku.models.phonotactics.tiered_grammar import (
    list_training,
    read_as_words,
    unit_segments,
)
from bidaku.models.phonotactics.tiers import TierSettings, tiers_of
from bidaku.models.reading import Judgment, Reading
from bidaku.options import SettingError

MAX_CELLS = 2 * 10**7


class NgramSettings(TierSettings):
    smoothing: float = Field(1.0, ge=1e-6, le=1e6)
    """Added to the count of every pair of segments. More of it means slower learning."""
    order: int = Field(2, ge=1, le=4)
    """How many segments are counted together: 2 for bigrams."""
    alphabet: int | None = Field(None, ge=1, le=1000)
    """How many segments the tier has. By default, those of the inventory and the word judged."""
    unknown: Literal["refuse", "keep"] = "keep"
    """In a study, whether a phone that is not in the feature table is refused or kept."""


def read(corpus: Corpus, settings: NgramSettings, rng: np.random.Generator) -> Reading:
    if settings.alphabet is not None:
        found = set().union(*unit_segments(corpus, settings))
        check_alphabet(settings.alphabet, sum(map(tiers_of(settings)[0].holds, found)))
    return read_as_words(Ngram, corpus, settings)


class NgramCount(NamedTuple):
    ngram: str
    frequency: float
    probability: float
    """Of its last symbol, given the others."""


class Ngram:
    def __init__(self, sample: TierSample, settings: NgramSettings) -> None:
        self.sample, self.settings, self.ids = sample, settings, sample.ids
        self._chain = cache(self._new_chain)
        self._log_chance_of_length = cache(self._new_log_chance_of_length)
        self.judge = cache(self._judge)

    def rows(self) -> list[NgramCount]:
        """Return the n-grams that were heard, commonest first. `#` is the word's edge."""
        symbols, counts = (*self.sample.inventory, "#"), self.sample.windows(self.settings.order)
        chain = self._chain(size := self.settings.alphabet or len(self.ids))
        places = np.array([*self.ids.values(), size])
        rows = [
            NgramCount(" ".join(symbols[at] for at in run), counts[*run], chain[*places[run]])
            for run in np.argwhere(counts)
        ]
        return sorted(rows, key=lambda row: -row.frequency)

    def _judge(self, word: Units) -> Judgment:
        """The score is ln P(word). For m segments, the odds are P(word | m) / A^-m."""
        unheard = sorted(set(word) - set(self.ids))
        ids = self.ids | {segment: place for place, segment in enumerate(unheard, len(self.ids))}
        size, order = self.settings.alphabet or len(ids), self.settings.order
        check_alphabet(size, len(ids))
        path = [size] * (order - 1) + [ids[segment] for segment in word] + [size]
        runs = tuple(path[start : start + len(word) + 1] for start in range(order))
        score = float(np.log(self._chain(size)[runs]).sum())
        odds = score + len(word) * np.log(size) - self._log_chance_of_length(size, len(word))
        return Judgment(score, float(odds))

    def _new_chain(self, size: int) -> Floats:
        order, added = self.settings.order, self.settings.smoothing * (size + 1)
        if (size + 1) ** order > MAX_CELLS:
            raise SettingError(("order",), f"{order} is too high for {size} segments. Lower it.")
        places = [*range(len(self.ids)), size]
        chain = np.full(size + 1, 1 / (size + 1))
        for length in range(min(order, 2), order + 1):
            counts = np.zeros((size + 1,) * length)
            counts[np.ix_(*[places] * length)] = self.sample.windows(length)
            chain = (counts + added * chain) / (counts.sum(axis=-1, keepdims=True) + added)
        return chain

    def _new_log_chance_of_length(self, size: int, length: int) -> float:
        """A segment at a time, rescaled so that long words do not underflow."""
        chain = self._chain(size)
        chain = np.broadcast_to(chain, (size + 1, size + 1)) if chain.ndim == 1 else chain
        reached, total = np.zeros(chain.shape[:-1]), 0.0
        reached.flat[-1] = 1
        for _ in range(length):
            reached = (reached[..., None] * chain).sum(axis=0)
            reached[..., -1] = 0
            total += np.log(reached.sum())
            reached /= reached.sum()
        return float(total + np.log((reached * chain[..., -1]).sum()))


NGRAM = Learner(
    name="ngram",
    title="Phone n-grams",
    settings=NgramSettings,
    kernel=f"{__name__}:read",
    free="smoothing",
    grid=(0.125, 0.25, 0.5, 1, 2, 4, 8, 16),
    other_grids={"order": (1, 2, 3)},
    segments=False,
    random=False,
    learns_from="words",
    attends_to_tier=True,
    on_lists=list_training(Ngram),
)
