"""The incremental alignment model of Fazly, Alishahi & Stevenson (2010).

Each referent o is shared out among the situation's words, and the shares add up over situations:

    A(w, o) ← A(w, o) + (p(o | w) + ε) / (Σ_w′ p(o | w′) + αε)
    p(o | w) = (A(w, o) + λ) / (Σ_o′ A(w, o′) + βλ)
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from bidaku.models.associator import Associations
from bidaku.models.compiled import kernel, step
from bidaku.models.random_stream import Stream
from bidaku.models.referents import FazlySettings
from bidaku.models.referents.runs import (
    Floats,
    Runs,
    associations,
    go_through,
    pair_matrix,
    pair_table,
)
from bidaku.models.situations import Indices, SituationArrays, Situations


class _Memory(NamedTuple):
    smoothing: float
    expected_referents: float
    alignment_smoothing: float
    expected_words: float
    strengths: Floats
    totals: Floats
    """Each word's, over the referents."""
    next_totals: Floats


def associate(
    situations: Situations, settings: FazlySettings, seed: int, total: int
) -> Associations:
    strengths = pair_matrix(situations)
    memory = _Memory(
        settings.smoothing,
        settings.referents,
        settings.alignment_smoothing,
        settings.words,
        strengths,
        totals=np.empty(len(strengths)),
        next_totals=np.empty(len(strengths)),
    )
    return associations(_run, memory, _table, situations, total)


@kernel
def _run(situations: SituationArrays, runs: Runs, memory: _Memory) -> None:
    go_through(situations, runs, memory, _forget, _learn, _probability)


@step
def _forget(memory: _Memory) -> None:
    memory.strengths[:] = 0
    memory.totals[:] = 0
    memory.next_totals[:] = 0


@step
def _learn(memory: _Memory, words: Indices, referents: Indices, stream: Stream) -> None:
    for referent in referents:
        claims = memory.expected_words * memory.alignment_smoothing
        for word in words:
            claims += _probability(memory, word, referent, 0.0)
        for word in words:
            claim = _probability(memory, word, referent, 0.0) + memory.alignment_smoothing
            memory.strengths[word, referent] += claim / claims
            memory.next_totals[word] += claim / claims
    # Every alignment in a situation goes by what was known before it.
    for word in words:
        memory.totals[word] = memory.next_totals[word]


@step
def _probability(memory: _Memory, word: Any, referent: Any, chance: float) -> Any:
    """p(o | w), for one pair or for arrays of them."""
    total = memory.totals[word] + memory.expected_referents * memory.smoothing
    return (memory.strengths[word, referent] + memory.smoothing) / total


_table = partial(pair_table, _probability)
