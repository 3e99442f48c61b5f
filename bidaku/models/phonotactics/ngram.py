"""A smoothed bigram model of the phones on one tier."""

from collections import Counter
from itertools import pairwise
from typing import Literal

import numpy as np
from pydantic import Field

from bidaku.language.corpus import Corpus
from bidaku.language.phones import is_vowel, phones
from bidaku.models.alphabet import check_alphabet
from bidaku.models.learner import Learner
from bidaku.models.reading import Reading
from bidaku.options import Options

EDGE = ""


class NgramSettings(Options):
    smoothing: float = Field(1.0, ge=1e-6, le=1e6)
    """Added to the count of every pair of phones. More of it means slower learning."""
    tier: Literal["all", "consonants", "vowels"] = "consonants"
    """The phones that the learner attends to. Those between them are skipped."""
    alphabet: int | None = Field(None, ge=1, le=1000)
    """How many phones the tier has. By default, as many as have been heard so far."""


NGRAM = Learner(
    name="ngram",
    title="Phone bigrams",
    settings=NgramSettings,
    kernel=f"{__name__}:read",
    free="smoothing",
    grid=(0.125, 0.25, 0.5, 1, 2, 4, 8, 16),
    segments=False,
    random=False,
)


def read(corpus: Corpus, settings: NgramSettings, rng: np.random.Generator) -> Reading:
    """Take each utterance as one word."""
    tiers = [_on_tier(syllable, settings.tier) for syllable in corpus.alphabet]
    if settings.alphabet is not None:
        check_alphabet(settings.alphabet, len({phone for tier in tiers for phone in tier}))
    pairs: Counter[tuple[str, str]] = Counter()
    reading = Reading.blank(corpus)
    for index, (start, stop) in enumerate(pairwise(corpus.offsets)):
        word = [phone for unit in corpus.units[start:stop] for phone in tiers[unit]]
        if corpus.probes[index]:
            reading.familiarity[index] = _familiarity(word, pairs, settings)
        else:
            pairs.update(pairwise([EDGE, *word, EDGE]))
    return reading


def _on_tier(syllable: str, tier: str) -> list[str]:
    return [p for p in phones(syllable) if tier == "all" or is_vowel(p) == (tier == "vowels")]


def _familiarity(
    word: list[str], pairs: Counter[tuple[str, str]], settings: NgramSettings
) -> float:
    """The probability, from even odds, that the model made `word` and chance did not.

    For m phones out of A, the odds are P(word | m) / A^-m, where P(y|x) ∝ c(xy) + smoothing.
    """
    if not word:
        return 0.5
    symbols = sorted({EDGE, *word, *(first for first, _ in pairs)})
    row = {symbol: index for index, symbol in enumerate(symbols)}
    size = settings.alphabet or len(symbols) - 1
    transitions = np.full((size + 1, size + 1), settings.smoothing)
    for (first, second), count in pairs.items():
        transitions[row[first], row[second]] += count
    transitions /= transitions.sum(axis=1, keepdims=True)

    path = [row[symbol] for symbol in (EDGE, *word, EDGE)]
    log_odds = np.log(transitions[path[:-1], path[1:]]).sum() + len(word) * np.log(size)
    # Divide by P(m), a phone at a time so that long words do not underflow.
    reached = transitions[0, 1:]
    for _ in word[1:]:
        log_odds -= np.log(reached.sum())
        reached = reached / reached.sum() @ transitions[1:, 1:]
    log_odds -= np.log(reached @ transitions[1:, 0])
    return float(np.exp(-np.logaddexp(0, -log_odds)))
