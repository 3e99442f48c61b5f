"""PUDDLE: utterances are stored whole, and split at stored words that have familiar edges.

With a window of k units, the stretch u[i:j] of an utterance is cut out as a word if

    word(u[i:j]) > 0,   ending(u[i−k:i]) > 0   and   beginning(u[j:j+k]) > 0,

where each is a count, and an utterance's own edges need no evidence. That word, what precedes it
and what is left at the end are each counted as words, and so are their first and last k units as
a beginning and an ending.

Monaghan & Christiansen (2010). Words in puddles of sound: Modelling psycholinguistic effects in
speech segmentation. Journal of Child Language, 37, 545–564.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bidaku.language.corpus import Corpus, WordEnds
from bidaku.language.segmentation import Units
from bidaku.models.compiled import kernel, signed, step
from bidaku.models.progress import report
from bidaku.models.reading import Columns, Reading, largest_first
from bidaku.models.segmentation.pair_table import (
    ABSENT,
    find_pair,
    has_room,
    new_pair_table,
    with_room,
)
from bidaku.models.segmentation.puddle import PuddleSettings
from bidaku.models.segmentation.word_table import (
    EMPTY_WORD,
    WordTable,
    find_word,
    intern_word,
    word_text,
)
from bidaku.models.streams import warn_of_streams

WORD, BEGINNING, ENDING = range(3)


class IndexedCorpus(NamedTuple):
    symbols: NDArray[np.int32]
    """What strings are compared by: units, or in wordseg their letters, so that t + s is ts."""
    places: NDArray[np.int64]
    """Where each unit starts in `symbols`."""
    offsets: NDArray[np.int64]


class PuddleParameters(NamedTuple):
    window: int
    by_frequency: bool
    as_wordseg: bool


class PuddleMemory(NamedTuple):
    strings: WordTable
    counts: NDArray[np.uint32]
    """By string: how often it has been a `WORD`, a word's `BEGINNING`, and its `ENDING`."""


def read(corpus: Corpus, settings: PuddleSettings, rng: np.random.Generator) -> Reading:
    """Each block is read last, by a fresh model. The last one read the text in order."""
    warn_of_streams("puddle", corpus)
    params = PuddleParameters(settings.window, settings.by_frequency, settings.variant == "wordseg")
    (text, symbols), reading = _indexed(corpus, params), Reading.blank(corpus)
    training = np.flatnonzero(~corpus.probes)
    folds = max(min(settings.folds, len(training)), 1)
    edges = [*(fold * (len(training) // folds) for fold in range(folds)), len(training)]
    unreported = np.zeros_like(reading.ends)
    for fold, (start, stop) in enumerate(pairwise(edges)):
        report(fold, folds)
        memory = PuddleMemory(new_pair_table(0), np.zeros((0, 3), np.uint32))
        others = np.concatenate((training[stop:], training[:start]))
        memory = _train(memory, params, text, others, unreported)
        memory = _train(memory, params, text, training[start:stop], reading.ends)
    probes = np.flatnonzero(corpus.probes)
    _segment_all(memory, params, text, probes, False, reading.ends)
    if len(probes):
        _judge(memory, params, text, probes, reading.familiarity)
    return reading.with_state(lambda: _lexicon(memory, symbols))


def _lexicon(memory: PuddleMemory, symbols: Units) -> Columns:
    known = np.flatnonzero(memory.counts.any(axis=1))
    strings = [word_text(memory.strings, string, symbols) for string in known.tolist()]
    word, beginning, ending = memory.counts[known].T.astype(np.int64)
    return largest_first("word", string=strings, word=word, beginning=beginning, ending=ending)


def _indexed(corpus: Corpus, params: PuddleParameters) -> tuple[IndexedCorpus, Units]:
    """Return the corpus as the kernel reads it, and the names of its symbols."""
    text, places = corpus, np.arange(len(corpus.units) + 1)
    if params.as_wordseg:
        text, places = corpus.respelled([tuple(unit) for unit in corpus.alphabet])
    return IndexedCorpus(text.units, places, corpus.offsets), text.alphabet


def _train(
    memory: PuddleMemory,
    params: PuddleParameters,
    text: IndexedCorpus,
    utterances: NDArray[np.int64],
    ends: WordEnds,
) -> PuddleMemory:
    room = 1024
    while True:
        strings = with_room(memory.strings, room)
        counts = np.zeros((len(strings.keys), 3), np.uint32)
        counts[: len(memory.counts)] = memory.counts
        memory = PuddleMemory(strings, counts)
        utterances = utterances[_segment_all(memory, params, text, utterances, True, ends) :]
        if not len(utterances):
            return memory
        room = len(strings.keys)


@kernel
def _segment_all(
    memory: PuddleMemory,
    params: PuddleParameters,
    text: IndexedCorpus,
    utterances: NDArray[np.int64],
    learning: bool,
    ends: WordEnds,
) -> int:
    """Return how many utterances were done before memory might have run out."""
    for done in range(len(utterances)):
        rest, stop = text.offsets[utterances[done]], text.offsets[utterances[done] + 1]
        # A symbol is stored in one word, and in at most `window` beginnings and as many endings.
        room = (text.places[stop] - text.places[rest]) * (1 + 2 * params.window)
        if learning and not has_room(memory.strings, room):
            return done
        while rest < stop:
            start, end = _first_match(memory, params, text, rest, stop)
            for left, right in ((rest, start), (start, end)):
                if left < right:
                    ends[right - 1] = True
                    if learning:
                        _store(memory, params, text, rest, stop, left, right)
            rest = end
    return len(utterances)


@step
def _first_match(
    memory: PuddleMemory, params: PuddleParameters, text: IndexedCorpus, rest: int, stop: int
) -> tuple[int, int]:
    """Return the leftmost known word with known edges in `rest` to `stop`, or else all of it."""
    for start in range(rest, stop):
        if start > rest:
            before = _window_start(params, rest, stop, rest, start)
            if not memory.counts[_find(memory, text, before, start), ENDING]:
                continue
        word, end = signed(EMPTY_WORD), start
        while True:
            word, end = _next_word(memory, params, text, word, end, stop)
            if word == ABSENT:
                break
            if end == stop and not params.as_wordseg:
                return start, end
            after = _find(memory, text, end, min(end + params.window, stop))
            if memory.counts[after, BEGINNING]:
                return start, end
    return rest, stop


@step
def _next_word(
    memory: PuddleMemory,
    params: PuddleParameters,
    text: IndexedCorpus,
    string: int,
    end: int,
    stop: int,
) -> tuple[int, int]:
    """Extend a string to the shortest known word, or the longest of the most frequent ones."""
    best, best_end = signed(ABSENT), end
    while end < stop and string != ABSENT:
        for symbol in text.symbols[text.places[end] : text.places[end + 1]]:
            string = find_pair(memory.strings, string, symbol)
        end += 1
        if memory.counts[string, WORD] >= max(memory.counts[best, WORD], 1):
            best, best_end = string, end
            if not params.by_frequency:
                break
    return best, best_end


@step
def _store(
    memory: PuddleMemory,
    params: PuddleParameters,
    text: IndexedCorpus,
    rest: int,
    stop: int,
    start: int,
    end: int,
) -> None:
    _count(memory, text, start, end, WORD)
    if end - start > 1:
        # wordseg's windows run on into the neighbours of a word that is shorter than they are.
        limit = stop if params.as_wordseg else end
        _count(memory, text, start, min(start + params.window, limit), BEGINNING)
        _count(memory, text, _window_start(params, rest, stop, start, end), end, ENDING)


@step
def _window_start(params: PuddleParameters, rest: int, stop: int, start: int, end: int) -> int:
    """Return where the last `window` of the units from `start` to `end` begin."""
    first = end - params.window
    if not params.as_wordseg:
        return max(first, start)
    # wordseg slices what is left of the utterance, and a negative index counts from its end.
    return first if first >= rest else min(max(first + stop - rest, rest), end)


@step
def _find(memory: PuddleMemory, text: IndexedCorpus, start: int, end: int) -> int:
    return find_word(memory.strings, text.symbols[text.places[start] : text.places[end]])


@step
def _count(memory: PuddleMemory, text: IndexedCorpus, start: int, end: int, role: int) -> None:
    string = intern_word(memory.strings, text.symbols[text.places[start] : text.places[end]])
    memory.counts[string, role] += 1


@kernel
def _judge(
    memory: PuddleMemory,
    params: PuddleParameters,
    text: IndexedCorpus,
    probes: NDArray[np.int64],
    familiarity: NDArray[np.float64],
) -> None:
    """Average three cues: c / (c + 1) as a word, a known beginning, and a known ending."""
    for probe in probes:
        start, end = text.offsets[probe], text.offsets[probe + 1]
        width = min(params.window, end - start)
        count = memory.counts[_find(memory, text, start, end), WORD]
        beginning = _find(memory, text, start, start + width)
        ending = _find(memory, text, end - width, end)
        begins, ends = memory.counts[beginning, BEGINNING] > 0, memory.counts[ending, ENDING] > 0
        familiarity[probe] = (count / (count + 1) + begins + ends) / 3
