"""PARSER, with the rules that Perruchet's own program follows.

Speech is read in percepts of a random number of units. A unit is the longest chunk whose weight
is above the threshold, or else one syllable. After each percept, a chunk's weight w becomes

    w + gain · perceived − forgetting − interference · shared,

where `perceived` counts the times that it was the percept or one of its units, and `shared` the
syllables that it has in common with the other units that are above the threshold. A new percept
enters at the initial weight, and a chunk is dropped at 0. The units are the segmentation, and a
probe's familiarity is w / (w + threshold). The evidence for a boundary is 1 minus the familiarity
of the heaviest chunk that can be read across it.

Perruchet & Vinter (1998). PARSER: A model for word segmentation. Journal of Memory and Language,
39, 246–263.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bidaku.language.corpus import Corpus
from bidaku.language.segmentation import Units
from bidaku.models.compiled import kernel, signed, step
from bidaku.models.progress import report
from bidaku.models.reading import Columns, Reading, largest_first
from bidaku.models.segmentation.pair_table import ABSENT, find_pair, new_pair_table
from bidaku.models.segmentation.parser import ParserSettings
from bidaku.models.segmentation.word_table import (
    EMPTY_WORD,
    WordTable,
    find_word,
    intern_word,
    word_text,
)

ONE = 10**9
"""Weights are whole billionths, so that rounding never decides a comparison with the threshold."""

_BETWEEN_REPORTS = 500

Syllables = NDArray[np.int32]


class LearningRates(NamedTuple):
    forgetting: int
    gain: int
    weak_gain: int
    interference: int
    threshold: int
    initial_weight: int


class ChunkMemory(NamedTuple):
    chunks: WordTable
    weights: NDArray[np.int64]
    """By chunk; 0 if it is not in memory."""
    starts: NDArray[np.uint32]
    stops: NDArray[np.uint32]
    """By chunk: where in the corpus it can be read; 0 if it has never been stored."""
    stored: NDArray[np.uint32]
    """The chunks in memory, in the first `size[0]` places."""
    size: NDArray[np.int64]
    changes: NDArray[np.int64]
    """By chunk: what the present percept adds to its weight."""
    interference: NDArray[np.int64]
    """By syllable: what the present percept takes from a chunk for each token of it."""


def read(corpus: Corpus, settings: ParserSettings, rng: np.random.Generator) -> Reading:
    sizes = rng.integers(1, settings.percept_size + 1, len(corpus.units))
    reading, memory = parse(corpus, settings, sizes)
    return reading.with_state(lambda: _chunk_weights(memory, corpus.alphabet))


def _chunk_weights(memory: ChunkMemory, alphabet: Units) -> Columns:
    stored = memory.stored[: memory.size[0]]
    chunks = [word_text(memory.chunks, chunk, alphabet) for chunk in stored]
    return largest_first("weight", chunk=chunks, weight=memory.weights[stored] / ONE)


def parse(
    corpus: Corpus, settings: ParserSettings, percept_sizes: NDArray[np.int64]
) -> tuple[Reading, ChunkMemory]:
    """Run PARSER with the given percept sizes, of which there must be one for each syllable."""
    if len(percept_sizes) < len(corpus.units):
        raise ValueError("There must be a percept size for each syllable.")
    rates = LearningRates(*(round(getattr(settings, name) * ONE) for name in LearningRates._fields))
    chunks = new_pair_table(len(corpus.units) + len(corpus.alphabet))
    capacity = len(chunks.keys)
    memory = ChunkMemory(
        chunks,
        weights=np.zeros(capacity, np.int64),
        starts=np.zeros(capacity, np.uint32),
        stops=np.zeros(capacity, np.uint32),
        stored=np.zeros(capacity, np.uint32),
        size=np.zeros(1, np.int64),
        changes=np.zeros(capacity, np.int64),
        interference=np.zeros(len(corpus.alphabet), np.int64),
    )
    reading, evidence, percepts = Reading.blank(corpus), np.ones(len(corpus.units)), 0
    for first in range(0, len(corpus), _BETWEEN_REPORTS):
        report(first, len(corpus))
        block = slice(first, first + _BETWEEN_REPORTS)
        offsets, sizes = corpus.offsets[first:], percept_sizes[percepts:]
        part = Reading(reading.ends, reading.familiarity[block])
        probes = corpus.probes[block]
        percepts += _parse(memory, rates, corpus.units, offsets, probes, sizes, part, evidence)
    return reading.with_evidence(evidence), memory


@kernel
def _parse(
    memory: ChunkMemory,
    rates: LearningRates,
    syllables: Syllables,
    offsets: NDArray[np.int64],
    probes: NDArray[np.bool_],
    percept_sizes: NDArray[np.int64],
    reading: Reading,
    evidence: NDArray[np.float64],
) -> int:
    """Read as many utterances as `probes` has, and return how many percepts that took."""
    percepts = 0
    for utterance in range(len(probes)):
        start, stop = offsets[utterance], offsets[utterance + 1]
        if probes[utterance]:
            weight = memory.weights[find_word(memory.chunks, syllables[start:stop])]
            reading.familiarity[utterance] = weight / (weight + rates.threshold) if weight else 0.0
            _weigh_gaps(memory, rates, syllables[start:stop], stop - start, evidence[start:stop])
            while start < stop:
                start += _unit_length(memory, rates, syllables[start:stop])
                reading.ends[start - 1] = True
        while start < stop:
            size = percept_sizes[percepts]
            start = _perceive(memory, rates, syllables, start, stop, size, reading.ends, evidence)
            percepts += 1
    return percepts


@step
def _perceive(
    memory: ChunkMemory,
    rates: LearningRates,
    syllables: Syllables,
    start: int,
    stop: int,
    size: int,
    ends: NDArray[np.bool_],
    evidence: NDArray[np.float64],
) -> int:
    """Read up to `size` units as one percept, learn from it, and return where it ends."""
    end, units = start, 0
    while units < size and end < stop:
        unit_start = end
        end += _unit_length(memory, rates, syllables[end:stop])
        ends[end - 1] = True
        units += 1
        chunk = _reinforce(memory, rates, syllables, unit_start, end)
        if memory.weights[chunk] > rates.threshold:
            _interfere(memory, rates, chunk, syllables[unit_start:end])
    if units > 1:
        _reinforce(memory, rates, syllables, start, end)
    _weigh_gaps(memory, rates, syllables[start:stop], end - start, evidence[start:stop])
    _apply_changes(memory, rates, syllables)
    for syllable in syllables[start:end]:
        memory.interference[syllable] = 0
    return end


@step
def _unit_length(memory: ChunkMemory, rates: LearningRates, ahead: Syllables) -> int:
    """Return the length of the longest chunk above the threshold that starts `ahead`, or 1."""
    chunk, length = signed(EMPTY_WORD), 1
    for index in range(len(ahead)):
        chunk = find_pair(memory.chunks, chunk, ahead[index])
        if chunk == ABSENT:
            break
        if memory.weights[chunk] > rates.threshold:
            length = index + 1
    return length


@step
def _weigh_gaps(
    memory: ChunkMemory,
    rates: LearningRates,
    ahead: Syllables,
    starts: int,
    evidence: NDArray[np.float64],
) -> None:
    """Lower the evidence within each chunk that begins in the first `starts` places of `ahead`."""
    for start in range(starts):
        chunk = signed(EMPTY_WORD)
        for last in range(start, len(ahead)):
            chunk = find_pair(memory.chunks, chunk, ahead[last])
            if chunk == ABSENT:
                break
            if memory.weights[chunk] > 0:
                unfamiliarity = rates.threshold / (memory.weights[chunk] + rates.threshold)
                for gap in range(start, last):
                    evidence[gap] = min(evidence[gap], unfamiliarity)


@step
def _reinforce(
    memory: ChunkMemory, rates: LearningRates, syllables: Syllables, start: int, stop: int
) -> int:
    chunk = intern_word(memory.chunks, syllables[start:stop])
    weight = memory.weights[chunk]
    if weight > 0:
        memory.changes[chunk] += rates.gain if weight >= rates.threshold else rates.weak_gain
    elif memory.changes[chunk] > 0:
        memory.changes[chunk] += rates.initial_weight
    elif stop - start > 1 or memory.stops[chunk] == 0:  # A forgotten syllable never returns.
        memory.changes[chunk] = rates.initial_weight
        memory.starts[chunk], memory.stops[chunk] = start, stop
        memory.stored[memory.size[0]] = chunk
        memory.size[0] += 1
    return chunk


@step
def _interfere(memory: ChunkMemory, rates: LearningRates, chunk: int, spelling: Syllables) -> None:
    """Charge every chunk for the syllables it shares with `chunk`, and refund `chunk` itself."""
    for syllable in spelling:
        memory.interference[syllable] += rates.interference
        for other in spelling:
            if other == syllable:
                memory.changes[chunk] += rates.interference


@step
def _apply_changes(memory: ChunkMemory, rates: LearningRates, syllables: Syllables) -> None:
    """Gains, interference and forgetting act together. A new chunk loses nothing."""
    kept = 0
    for chunk in memory.stored[: memory.size[0]]:
        weight = memory.weights[chunk]
        if weight > 0:
            weight -= rates.forgetting
            for place in range(memory.starts[chunk], memory.stops[chunk]):
                weight -= memory.interference[np.uint32(syllables[place])]
        weight += memory.changes[chunk]
        memory.changes[chunk] = 0
        memory.weights[chunk] = weight if weight > 0 else 0
        if weight > 0:
            memory.stored[kept] = chunk
            kept += 1
    memory.size[0] = kept
