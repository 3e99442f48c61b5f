"""What the unigram and bigram Gibbs samplers share: their state, schedule and frozen test."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bidaku.language.corpus import Corpus, WordEnds
from bidaku.models.alphabet import check_alphabet, training_alphabet
from bidaku.models.compiled import kernel, step, unsigned
from bidaku.models.progress import report
from bidaku.models.random_stream import Stream, new_stream
from bidaku.models.reading import LearnedState, Reading
from bidaku.models.segmentation.bayesian.base_distribution import fill_log_base
from bidaku.models.segmentation.bayesian.restaurants import Prior, Seating
from bidaku.models.segmentation.bayesian.table_lists import new_table_lists, packed
from bidaku.models.segmentation.bayesian.word_keys import SpanKeys, span_keys_of
from bidaku.models.segmentation.bayesian.word_model import (
    Vocabulary,
    WordModel,
    lexicon_table,
    seat_utterance,
)
from bidaku.models.segmentation.gibbs import UnigramGibbsSettings
from bidaku.models.segmentation.gibbs.annealing import Temperature, stages
from bidaku.models.segmentation.gibbs.probes import judge_probes, prepare_probes
from bidaku.models.segmentation.pair_table import RESERVED, compacted, new_pair_table, table_of

_LOG_FLOOR = -120.0
_BETWEEN_REPORTS = 5_000_000
"""Units times sweeps."""


class Chain(NamedTuple):
    ends: WordEnds
    ids: Vocabulary
    seating: Seating
    prior: Prior
    text: SpanKeys
    offsets: NDArray[np.int64]
    base: NDArray[np.float64]
    """P0 by length, but no less than a floor, so that a long word does not underflow."""
    shortfall: NDArray[np.float64]
    """By length: the log of P0 over `base`, which is 0 for all but long words."""


Sweeper = Callable[[Chain, Temperature, int, int, Stream], int]
"""Makes visits `first` up to `stop`, one an utterance, going round the corpus. It returns the visit
for which its tables have no room, if any."""


def sample(
    corpus: Corpus,
    model: WordModel,
    sweeper: Sweeper,
    settings: UnigramGibbsSettings,
    rng: np.random.Generator,
) -> Reading:
    """Return the last sample, and draw the probes from the model that it defines."""
    # Probes that cannot be judged are refused now, and not after hours of sampling.
    if corpus.probes.any():
        prepare_probes(corpus, model, settings)
    training = corpus.training()
    chain, stream, done = new_chain(training, model, settings.alphabet, rng), new_stream(rng), 0
    most = max(1, _BETWEEN_REPORTS // (len(training.units) + 1))
    for temperature, sweeps in stages(settings.sweeps, settings.anneal):
        for first in range(0, sweeps, most):
            chain = swept(chain, sweeper, temperature, min(most, sweeps - first), stream)
            report(done + min(first + most, sweeps), settings.sweeps)
        done += sweeps

    def read_probes(tested: Corpus) -> Reading:
        reading = Reading.blank(tested)
        reading.ends[: len(chain.ends)] = chain.ends
        if tested.probes.any():
            prepared = prepare_probes(tested, model, settings)
            judge_probes(chain.seating, chain.ids, model, *prepared, reading, stream.copy())
        return reading

    counts = chain.seating.tables, chain.seating.followers
    table = partial(lexicon_table, training, chain.ids, model.prior.bigram, *counts)
    return read_probes(corpus).with_learned(LearnedState(table, read_probes=read_probes))


def new_chain(
    corpus: Corpus, model: WordModel, alphabet: int | None, rng: np.random.Generator
) -> Chain:
    """Return a chain in which each gap is cut with probability p#."""
    if alphabet is not None:
        check_alphabet(alphabet, len(corpus.alphabet))
    ends = Reading.blank(corpus).ends | (rng.random(len(corpus.units)) < model.p_word_end)
    text, size = span_keys_of(corpus), alphabet or training_alphabet(corpus)
    tokens = int(ends.sum()) + len(corpus)
    ids = Vocabulary(new_pair_table(tokens), new_pair_table(tokens * model.prior.bigram))
    words, bigrams = len(ids.words.keys), len(ids.bigrams.keys)
    tables, all_tables, followers, counts = (
        np.zeros(n, np.int32) for n in (words, 1, words, bigrams)
    )
    lists = new_table_lists(bigrams, (len(ends) + len(corpus)) * model.prior.bigram)
    seating = Seating(tables, all_tables, followers, counts, lists)
    base, below = np.empty((2, len(text.power)))
    chain = Chain(ends, ids, seating, model.prior, text, corpus.offsets, base, below)
    _start(chain, model, size, new_stream(rng))
    return chain


def swept(
    chain: Chain, sweeper: Sweeper, temperature: Temperature, sweeps: int, stream: Stream
) -> Chain:
    done, visits = 0, sweeps * (len(chain.offsets) - 1)
    while done < visits:
        chain = _compacted(chain)
        done = sweeper(chain, temperature, done, visits, stream)
    return chain


def _compacted(chain: Chain) -> Chain:
    """Drop the ids of words that have gone, so that the tables stay small enough to be cached."""
    tables, all_tables, followers, counts, lists = chain.seating
    longest = 2 * len(chain.text.power) + 2
    words, old = compacted(
        chain.ids.words, tables, 4 * int(np.count_nonzero(tables)) + longest + 1000
    )
    renumbered = np.zeros(len(tables), np.int64)
    renumbered[old[: words.size[0]]] = np.arange(words.size[0])
    live = np.flatnonzero(counts)
    # The common pairs come together, and have the first pick of the slots.
    live = live[np.argsort(-counts[live], kind="stable")]
    room = (2 * len(live) + longest + 1000) * chain.prior.bigram
    pairs = chain.ids.bigrams.keys[live]
    bigrams = table_of(renumbered[pairs >> 32] << 32 | renumbered[pairs & 0xFFFFFFFF], room)
    old_pairs = np.pad(live, (RESERVED, len(bigrams.keys) - RESERVED - len(live)))
    lists = lists._replace(first=lists.first[old_pairs])
    lists = packed(lists)[0] if chain.prior.bigram else lists
    seating = Seating(tables[old], all_tables, followers[old], counts[old_pairs], lists)
    return chain._replace(ids=Vocabulary(words, bigrams), seating=seating)


@step
def shortfall(chain: Chain, word: int, length: int) -> float:
    """Return the log of P0 over its floored value, or 0 for a known word, which hardly needs P0."""
    return 0.0 if chain.seating.tables[word] else chain.shortfall[unsigned(length)]


@kernel
def _start(chain: Chain, model: WordModel, alphabet: int, stream: Stream) -> None:
    fill_log_base(chain.shortfall, alphabet, model.p_word_end, model.p_utterance_end)
    for length in range(len(chain.base)):
        floored = max(chain.shortfall[length], _LOG_FLOOR)
        chain.base[length] = np.exp(floored)
        chain.shortfall[length] -= floored
    for utterance in range(len(chain.offsets) - 1):
        start, stop = chain.offsets[utterance], chain.offsets[utterance + 1]
        ends = chain.ends[start:stop]
        seat_utterance(
            chain.seating, chain.ids, chain.prior, chain.base, chain.text, start, ends, stream
        )
