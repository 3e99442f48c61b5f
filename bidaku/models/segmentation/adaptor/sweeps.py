"""Passes over the corpus, a block at a time.

A short utterance is one block. A long one is covered by windows, placed at random, and a block runs
from the first boundary in a window to the last. A move leaves those two where they are, so it
would be offered its own reverse, and the posterior is kept.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bidaku.language.corpus import WordEnds
from bidaku.models.compiled import kernel, step
from bidaku.models.random_stream import Stream, branch_off, uniform
from bidaku.models.segmentation.adaptor.cache import (
    TABLES,
    cached_weight,
    new_table_weight,
    total_weight,
)
from bidaku.models.segmentation.adaptor.collocations import (
    Seats,
    add_collocations,
    resample_collocations,
)
from bidaku.models.segmentation.adaptor.grammar import AdaptorGrammar, frozen_base
from bidaku.models.segmentation.adaptor.proposal import ProposalChart, draw_collocations, draw_words
from bidaku.models.segmentation.adaptor.words import add_words, resample_words
from bidaku.models.segmentation.bayesian.word_keys import span_key, word_stop
from bidaku.models.segmentation.pair_table import find_key

_PROBE_PASSES = 4
"""Over a probe that is longer than a block, and so cannot be drawn at one go."""

Part = tuple[int, int]
"""The first utterance to visit, and the one to stop at."""


class BlockAnalysis(NamedTuple):
    offsets: NDArray[np.int64]
    utterances: int
    """How many are for training. The rest are probes."""
    block: int
    nested: bool
    """Whether there are collocations."""
    ends: WordEnds
    """Of the collocations if there are any, and otherwise of the words."""
    word_ends: WordEnds
    """Of the words within collocations. In training, `write_word_ends` brings them up to date."""
    seats: Seats
    proposed: Seats
    chart: ProposalChart


@kernel
def seat_all(grammar: AdaptorGrammar, analysis: BlockAnalysis, stream: Stream) -> None:
    """Seat the words, or the collocations, of the analysis that a run starts from."""
    start = 0
    while start < analysis.offsets[analysis.utterances]:
        stop = word_stop(analysis.ends, start)
        grammar.entries[0], mask = 0, 1 << stop - start - 1
        if analysis.nested:
            words = _mask(analysis.word_ends, start, stop)
            add_collocations(grammar, start, mask, words, analysis.seats[start:stop], 0, stream)
        else:
            add_words(grammar, start, mask, 0, stream)
        start = stop


@kernel
def sweep_words(
    grammar: AdaptorGrammar, analysis: BlockAnalysis, part: Part, stream: Stream
) -> None:
    for utterance in range(part[0], part[1]):
        for window in _windows(analysis, utterance, stream):
            start, stop = _block(analysis, utterance, window)
            if start < stop:
                old, count = _mask(analysis.ends, start, stop), analysis.utterances
                new = resample_words(grammar, analysis.chart, start, old, count, stream)
                _write(analysis.ends, start, stop, new)


@kernel
def sweep_collocations(
    grammar: AdaptorGrammar, analysis: BlockAnalysis, part: Part, stream: Stream
) -> None:
    chart, proposed, count = analysis.chart, analysis.proposed, analysis.utterances
    for utterance in range(part[0], part[1]):
        for window in _windows(analysis, utterance, stream):
            start, stop = _block(analysis, utterance, window)
            if start < stop:
                old, seats = _mask(analysis.ends, start, stop), analysis.seats[start:stop]
                new = resample_collocations(
                    grammar, chart, start, old, seats, proposed, count, stream
                )
                _write(analysis.ends, start, stop, new)


@kernel
def sweep_labels(
    grammar: AdaptorGrammar, analysis: BlockAnalysis, part: Part, stream: Stream
) -> None:
    """Divide each table's collocation afresh, for all its customers at once.

    A table is chosen through each customer with probability 1 / its size. An order by the tables'
    ids would depend on the chain's past.
    """
    tables, start = grammar.collocations.totals[TABLES], analysis.offsets[part[0]]
    while start < analysis.offsets[part[1]]:
        table = analysis.seats[start]
        if uniform(stream) * grammar.collocations.lists.size[table] < 1:
            old = grammar.label[table]
            grammar.label[table] = resample_words(
                grammar, analysis.chart, start, old, tables, stream
            )
        start = word_stop(analysis.ends, start)


@kernel
def write_word_ends(grammar: AdaptorGrammar, analysis: BlockAnalysis) -> None:
    start = 0
    while start < analysis.offsets[analysis.utterances]:
        stop = word_stop(analysis.ends, start)
        _write(analysis.word_ends, start, stop, grammar.label[analysis.seats[start]])
        start = stop


@kernel
def sweep_probes(
    grammar: AdaptorGrammar, analysis: BlockAnalysis, odds: NDArray[np.float64], stream: Stream
) -> None:
    """Draw each probe from the frozen grammar, and add to its odds of being one known piece."""
    trunk, chart, count = stream[0], analysis.chart, analysis.utterances
    for probe in range(count, len(analysis.offsets) - 1):
        first, last = analysis.offsets[probe], analysis.offsets[probe + 1]
        odds[probe] += _odds(grammar, analysis, first, last)
        branch_off(stream, trunk, span_key(grammar.text, first, last))
        for _ in range(1 if last - first <= analysis.block else _PROBE_PASSES):
            for window in _windows(analysis, probe, stream):
                start, stop = _block(analysis, probe, window)
                if start < stop and analysis.nested:
                    mask, words = draw_collocations(grammar, chart, start, stop, count, stream)
                    _write(analysis.ends, start, stop, mask)
                    _write(analysis.word_ends, start, stop, words)
                elif start < stop:
                    mask = draw_words(grammar, chart, start, stop, count, stream)
                    _write(analysis.ends, start, stop, mask)
    stream[0] = trunk


@step
def _odds(grammar: AdaptorGrammar, analysis: BlockAnalysis, start: int, stop: int) -> float:
    """Return the probability of a collocation or word that is the whole probe, over its P0."""
    key, odds = span_key(grammar.text, start, stop), 1.0
    base = max(frozen_base(grammar, start, stop), 1e-250)
    for cache in (grammar.words, grammar.collocations):
        odds = (
            cached_weight(cache, find_key(cache.strings, key)) / base
            + new_table_weight(cache) * odds
        ) / total_weight(cache)
    return odds


@step
def _windows(analysis: BlockAnalysis, utterance: int, stream: Stream) -> range:
    """Return where each window begins."""
    start, stop = analysis.offsets[utterance], analysis.offsets[utterance + 1]
    if stop - start > analysis.block:
        start -= int(uniform(stream) * analysis.block)
    return range(start, stop, analysis.block)


@step
def _block(analysis: BlockAnalysis, utterance: int, window: int) -> tuple[int, int]:
    first, last = analysis.offsets[utterance], analysis.offsets[utterance + 1]
    start = first if window <= first else word_stop(analysis.ends, window - 1)
    stop = min(window + analysis.block, last)
    while stop > start and not analysis.ends[stop - 1]:
        stop -= 1
    return start, stop


@step
def _mask(ends: WordEnds, start: int, stop: int) -> int:
    mask = 0
    for place in range(start, stop):
        mask |= int(ends[place]) << place - start
    return mask


@step
def _write(ends: WordEnds, start: int, stop: int, mask: int) -> None:
    for place in range(start, stop):
        ends[place] = mask >> place - start & 1
