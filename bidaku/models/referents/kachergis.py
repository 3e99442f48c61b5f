"""The associative model of Kachergis, Yu & Shiffrin (2012), biased to familiarity and uncertainty.

Every strength decays, and each pair of a situation's words w and referents o gains a share of χ:

    M(w, o) ← α M(w, o) + χ g(w, o) / Σ g,    g(w, o) = M(w, o) exp(λ (H(w) + H(o)))

H is the entropy, in bits, of the word's or the referent's strengths.
"""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from bidaku.models.associator import Associations
from bidaku.models.compiled import kernel, step
from bidaku.models.random_stream import Stream
from bidaku.models.referents import KachergisSettings
from bidaku.models.referents.runs import (
    Floats,
    Runs,
    associations,
    count_met,
    go_through,
    pair_matrix,
    pair_table,
)
from bidaku.models.situations import Indices, SituationArrays, Situations

_NEW_PAIR = 0.01


class _Memory(NamedTuple):
    rate: float
    uncertainty: float
    retention: float
    strengths: Floats
    met: Indices
    """How many words, and how many referents."""
    word_attention: Floats
    referent_attention: Floats


def associate(
    situations: Situations, settings: KachergisSettings, seed: int, total: int
) -> Associations:
    strengths = pair_matrix(situations)
    memory = _Memory(
        settings.rate,
        settings.uncertainty,
        settings.retention,
        strengths,
        met=np.empty(2, np.int64),
        word_attention=np.empty(len(situations.words)),
        referent_attention=np.empty(len(situations.referents)),
    )
    return associations(_run, memory, _table, situations, total)


@kernel
def _run(situations: SituationArrays, runs: Runs, memory: _Memory) -> None:
    go_through(situations, runs, memory, _forget, _learn, _strength)


@step
def _forget(memory: _Memory) -> None:
    memory.strengths[:] = 0
    memory.met[:] = 0


@step
def _learn(memory: _Memory, words: Indices, referents: Indices, stream: Stream) -> None:
    memory.met[0] = word_count = count_met(memory.met[0], words)
    memory.met[1] = referent_count = count_met(memory.met[1], referents)
    strengths = memory.strengths
    for word in words:
        memory.word_attention[word] = _attention(memory, strengths[word, :referent_count])
    for referent in referents:
        memory.referent_attention[referent] = _attention(memory, strengths[:word_count, referent])
    total = 0.0
    for word in words:
        for referent in referents:
            total += _pull(memory, word, referent)
    # A pair's gain is in proportion to its strength before the decay.
    for word in words:
        for referent in referents:
            gain = memory.rate * (_pull(memory, word, referent) / total)
            strengths[word, referent] += gain / memory.retention
    if memory.retention < 1:
        for word in range(word_count):
            for referent in range(referent_count):
                strengths[word, referent] *= memory.retention


@step
def _attention(memory: _Memory, strengths: Floats) -> float:
    """Start the new pairs among a word's or a referent's strengths, and return exp(λH)."""
    total = 0.0
    for index in range(len(strengths)):
        if strengths[index] == 0:
            strengths[index] = _NEW_PAIR
        total += strengths[index]
    entropy = 0.0
    for index in range(len(strengths)):
        share = strengths[index] / total
        if share > 0:
            entropy -= share * math.log(share)
    return math.exp(memory.uncertainty * entropy / math.log(2))


@step
def _pull(memory: _Memory, word: int, referent: int) -> float:
    attention = memory.word_attention[word] * memory.referent_attention[referent]
    return float(memory.strengths[word, referent] * attention)


@step
def _strength(memory: _Memory, word: int, referent: int, chance: float) -> float:
    return float(memory.strengths[word, referent])


def _probability(memory: _Memory, word: Any, referent: Any, chance: float) -> Any:
    return memory.strengths[word, referent] / memory.strengths.sum(axis=1)[word]


_table = partial(pair_table, _probability)
