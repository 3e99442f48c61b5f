"""Pursuit: Stevens, Gleitman, Trueswell & Yang (2017).

A new word is tied to the referent that other words have the least hold on. From then on only its
strongest referent is tested. If that is present it is rewarded, A ← A + γ(1 − A). If not it is
penalised, A ← (1 − γ)A, and any one that is present is rewarded. Over the N referents met so far,

    P(o | w) = (A(w, o) + λ) / (Σ_o′ A(w, o′) + Nλ)
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from bidaku.models.associator import Associations
from bidaku.models.compiled import kernel, step
from bidaku.models.random_stream import Stream, uniform
from bidaku.models.referents import PursuitSettings
from bidaku.models.referents.runs import (
    Floats,
    Runs,
    any_of,
    associations,
    count_met,
    go_through,
    pair_matrix,
    pair_table,
)
from bidaku.models.situations import Indices, SituationArrays, Situations


class _Memory(NamedTuple):
    rate: float
    smoothing: float
    strengths: Floats
    totals: Floats
    """Each word's, over the referents."""
    met: Indices
    """How many words, and how many referents."""
    freedom: Floats
    """Scratch, for each referent of a situation."""


def associate(
    situations: Situations, settings: PursuitSettings, seed: int, total: int
) -> Associations:
    strengths = pair_matrix(situations)
    memory = _Memory(
        settings.rate,
        settings.smoothing,
        strengths,
        totals=np.empty(len(strengths)),
        met=np.empty(2, np.int64),
        freedom=np.empty(len(situations.referents)),
    )
    return associations(_run, memory, _table, situations, total, seed)


@kernel
def _run(situations: SituationArrays, runs: Runs, memory: _Memory) -> None:
    go_through(situations, runs, memory, _forget, _learn, _probability)


@step
def _forget(memory: _Memory) -> None:
    memory.strengths[:] = 0
    memory.totals[:] = 0
    memory.met[:] = 0


@step
def _learn(memory: _Memory, words: Indices, referents: Indices, stream: Stream) -> None:
    memory.met[1] = count_met(memory.met[1], referents)
    for word in words:
        if word >= memory.met[0]:
            memory.met[0] = word + 1
            _move(memory, word, _freest(memory, referents, stream), 1)
            continue
        best = _any_highest(memory.strengths[word, : memory.met[1]], stream)
        is_present = False
        for referent in referents:
            is_present |= referent == best
        _move(memory, word, best, int(is_present))
        if not is_present:
            _move(memory, word, any_of(referents, stream), 1)


@step
def _move(memory: _Memory, word: int, referent: int, goal: int) -> None:
    """Move an association towards 1 for a reward, or towards 0 for a penalty."""
    change = memory.rate * (goal - memory.strengths[word, referent])
    memory.strengths[word, referent] += change
    memory.totals[word] += change


@step
def _freest(memory: _Memory, referents: Indices, stream: Stream) -> int:
    """Return the referent whose strongest association is the weakest."""
    for index, referent in enumerate(referents):
        strongest = 0.0
        for word in range(memory.met[0]):
            strongest = max(strongest, memory.strengths[word, referent])
        memory.freedom[index] = -strongest
    return int(referents[_any_highest(memory.freedom[: len(referents)], stream)])


@step
def _any_highest(values: Floats, stream: Stream) -> int:
    """Return the index of the highest value, with ties broken at random."""
    highest, ties = values[0], 0
    for value in values:
        highest = max(highest, value)
    for value in values:
        ties += value == highest
    skipped = int(uniform(stream) * ties)
    for index in range(len(values)):
        skipped -= values[index] == highest
        if skipped < 0:
            break
    return index


@step
def _probability(memory: _Memory, word: Any, referent: Any, chance: float) -> Any:
    """P(o | w), for one pair or for arrays of them."""
    total = memory.totals[word] + max(memory.met[1], 1) * memory.smoothing
    return (memory.strengths[word, referent] + memory.smoothing) / total


_table = partial(pair_table, _probability)
