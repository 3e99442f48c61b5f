"""Propose but verify: Trueswell, Medina, Hafri & Gleitman (2013).

The learner keeps one guess for each word. If it recalls the guess and that referent is present,
the guess is confirmed and becomes easier to recall. Otherwise it picks one that is present.
"""

from typing import NamedTuple

import numpy as np

from bidaku.models.associator import Associations
from bidaku.models.compiled import kernel, signed, step
from bidaku.models.random_stream import Stream, uniform
from bidaku.models.reading import Columns
from bidaku.models.referents import ProposeButVerifySettings
from bidaku.models.referents.runs import Floats, Runs, any_of, associations, go_through
from bidaku.models.situations import Indices, SituationArrays, Situations

_NO_GUESS = -1


class _Memory(NamedTuple):
    first_recall: float
    gain: float
    most_confirmations: int
    guesses: Indices
    confirmations: Indices
    recall: Floats


def associate(
    situations: Situations, settings: ProposeButVerifySettings, seed: int, total: int
) -> Associations:
    count = len(situations.words)
    memory = _Memory(
        settings.recall,
        settings.gain,
        settings.confirmations,
        guesses=np.empty(count, np.int64),
        confirmations=np.empty(count, np.int64),
        recall=np.empty(count),
    )
    return associations(_run, memory, _table, situations, total, seed)


def _table(situations: Situations, memory: _Memory) -> Columns:
    words = np.flatnonzero(memory.guesses != _NO_GUESS)
    return {
        "word": [situations.words[each] for each in words.tolist()],
        "referent": [situations.referents[each] for each in memory.guesses[words]],
        "confirmations": memory.confirmations[words],
        "recall": memory.recall[words],
    }


@kernel
def _run(situations: SituationArrays, runs: Runs, memory: _Memory) -> None:
    go_through(situations, runs, memory, _forget, _learn, _strength)


@step
def _forget(memory: _Memory) -> None:
    memory.guesses[:] = _NO_GUESS
    memory.confirmations[:] = 0
    memory.recall[:] = 0


@step
def _learn(memory: _Memory, words: Indices, referents: Indices, stream: Stream) -> None:
    for word in words:
        guess, is_present = memory.guesses[word], False
        for referent in referents:
            is_present |= referent == guess
        # Both draws are always made, so that settings can be compared on the same luck.
        is_recalled, fresh = uniform(stream) < memory.recall[word], any_of(referents, stream)
        is_confirmed = is_present & is_recalled
        memory.guesses[word] = guess if is_confirmed else fresh
        memory.confirmations[word] = confirmations = is_confirmed * (memory.confirmations[word] + 1)
        gained = memory.gain * min(confirmations, memory.most_confirmations)
        memory.recall[word] = min(memory.first_recall + gained, 1.0)


@step
def _strength(memory: _Memory, word: int, referent: int, chance: float) -> float:
    """The guess is picked if it is recalled, and otherwise any option is."""
    recall = memory.recall[word]
    return float(recall * (memory.guesses[word] == signed(referent)) + (1 - recall) * chance)
