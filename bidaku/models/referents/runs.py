"""What the four learners share: the way through the situations, the choice rule and the table."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bidaku.errors import UserError
from bidaku.models.associator import Associations
from bidaku.models.compiled import step, unsigned
from bidaku.models.random_stream import Stream, branch_off, new_stream, uniform
from bidaku.models.reading import Columns
from bidaku.models.situations import Indices, SituationArrays, Situations

Floats = NDArray[np.float64]
MOST_PAIRS = 50_000_000


class Runs(NamedTuple):
    """How many runs to make, and where they put what they find."""

    total: int
    stream: Stream
    shares: Floats
    """Each option's, summed over the runs."""
    strengths: Floats
    """Scratch, for each option."""


def associations(
    run: Callable[[SituationArrays, Runs, Any], None],
    memory: Any,
    table: Callable[[Situations, Any], Columns],
    situations: Situations,
    total: int,
    seed: int | None = None,
) -> Associations:
    """Make `total` runs. A learner that draws no random numbers gives no `seed`."""
    options = situations.choice_offsets[-1]
    stream = np.zeros(1, np.uint64) if seed is None else new_stream(np.random.default_rng(seed))
    runs = Runs(total, stream, np.zeros(options), np.empty(options))
    run(situations.arrays, runs, memory)
    return Associations(runs.shares / total, partial(table, situations, memory))


@step
def go_through(
    situations: SituationArrays,
    runs: Runs,
    memory: Any,
    forget: Callable[[Any], None],
    learn: Callable[[Any, Indices, Indices, Stream], None],
    strength: Callable[[Any, int, int, float], float],
) -> None:
    """Make each run from an empty memory. Its stream does not depend on the earlier runs.

    `strength` is given a word, a referent, and the chance that a guess would pick the option.
    Each learner calls this from a kernel of its own, since numba cannot cache one that is passed
    functions.
    """
    heard, shown = situations.word_offsets, situations.referent_offsets
    trunk, count = runs.stream[0], situations.name_offsets[0]
    for run in range(runs.total):
        branch_off(runs.stream, trunk, run)
        forget(memory)
        choice = 0
        for index in range(count + 1):
            while choice < len(situations.asked_after) and situations.asked_after[choice] == index:
                _choose(situations, choice, runs, memory, strength)
                choice += 1
            if index < count and heard[index] < heard[index + 1]:
                words = situations.words[heard[index] : heard[index + 1]]
                referents = situations.referents[shown[index] : shown[index + 1]]
                learn(memory, words, referents, runs.stream)


@step
def _choose(
    situations: SituationArrays,
    choice: int,
    runs: Runs,
    memory: Any,
    strength: Callable[[Any, int, int, float], float],
) -> None:
    """Luce's rule: an option is picked with its share of the strength. With none, any is."""
    first, stop = situations.choice_offsets[choice], situations.choice_offsets[choice + 1]
    total, chance = 0.0, 1 / (stop - first)
    heard, name = situations.word_offsets, situations.name_offsets[choice]
    offered = situations.offered[choice]
    first_shown = situations.referent_offsets[offered]
    last_shown = situations.referent_offsets[offered + 1]
    # An option is all the referents with one of the names, or the only name with one of them.
    by_name = int(situations.name_offsets[choice + 1] - name == stop - first)
    for option in range(stop - first):
        own, said = 0.0, name + option * by_name
        shown = first_shown + option * (1 - by_name)
        for word in range(unsigned(heard[said]), unsigned(heard[said + 1])):
            for place in range(unsigned(shown), unsigned(last_shown if by_name else shown + 1)):
                pair = unsigned(situations.words[word]), unsigned(situations.referents[place])
                own += strength(memory, pair[0], pair[1], chance)
        runs.strengths[first + option] = own
        total += own
    strengths, shares = runs.strengths[first:stop], runs.shares[first:stop]
    for option in range(stop - first):
        shares[option] += strengths[option] / total if total > 0 else chance


@step
def any_of(referents: Indices, stream: Stream) -> int:
    return int(referents[int(uniform(stream) * len(referents))])


@step
def count_met(count: int, present: Indices) -> int:
    """Return how many have been met, with those now present. They are numbered as they come."""
    for each in present:
        count = max(count, each + 1)
    return count


def pair_matrix(situations: Situations) -> Floats:
    """Return room for a number for each word and referent."""
    words, referents = len(situations.words), len(situations.referents)
    if words * referents > MOST_PAIRS:
        raise UserError(
            f"{words:,} words and {referents:,} referents make over {MOST_PAIRS:,} pairs. Use "
            "fewer, or `propose-but-verify`, which keeps one referent for each word."
        )
    return np.empty((words, referents))


def pair_table(probability: Callable[..., Any], situations: Situations, memory: Any) -> Columns:
    """Return a row for each pair that has any strength, with each word's strongest first.

    `probability` is called as a strength is, but with arrays of words and referents.
    """
    strengths = memory.strengths
    words, referents = np.nonzero(strengths)
    order = np.lexsort((-strengths[words, referents], words))
    words, referents = words[order], referents[order]
    return {
        "word": [situations.words[each] for each in words.tolist()],
        "referent": [situations.referents[each] for each in referents.tolist()],
        "strength": strengths[words, referents],
        "probability": probability(memory, words, referents, 0),
    }
