"""The bigram Gibbs sampler, made exact.

At each gap, between words l and r, it compares P(L, R, r | l) with P(C, r | l). Each token's
probability depends on where the earlier ones sit, so their seating is summed over. The pairs that
the word in hand is part of stay out of the counts until a cut closes it.

The model's equations are in `bayesian`.

Goldwater, Griffiths & Johnson (2009). A Bayesian framework for word segmentation: Exploring the
effects of context. Cognition, 112, 21–54.
"""

from typing import NamedTuple

import numpy as np

from bidaku.language.corpus import Corpus
from bidaku.models.compiled import kernel, step, unsigned
from bidaku.models.random_stream import Stream, uniform
from bidaku.models.reading import Reading
from bidaku.models.segmentation.bayesian.restaurants import (
    BOUNDARY,
    Prior,
    Token,
    add,
    choose_table,
    occupied_table,
    remove,
)
from bidaku.models.segmentation.bayesian.table_lists import NEW_TABLE
from bidaku.models.segmentation.bayesian.word_keys import span_key, word_stop
from bidaku.models.segmentation.bayesian.word_model import WordModel, next_token
from bidaku.models.segmentation.gibbs import BigramGibbsSettings
from bidaku.models.segmentation.gibbs.annealing import Temperature, draws_cut
from bidaku.models.segmentation.gibbs.sampler import Chain, sample, shortfall
from bidaku.models.segmentation.pair_table import ABSENT, find_key, find_pair, has_room, intern_key


class Word(NamedTuple):
    id: int
    length: int


class Weight(NamedTuple):
    """A probability times c(l) + α1, in two parts, by where the first word sits."""

    at_old_table: float
    at_new_table: float


def learn(corpus: Corpus, settings: BigramGibbsSettings, rng: np.random.Generator) -> Reading:
    return sample(corpus, model_of(settings), visit, settings, rng)


def model_of(settings: BigramGibbsSettings) -> WordModel:
    prior = Prior(settings.alpha0, settings.alpha1, bigram=True)
    return WordModel(prior, settings.p_word_end, settings.p_utterance_end)


@kernel
def visit(chain: Chain, temperature: Temperature, first: int, stop: int, stream: Stream) -> int:
    for number in range(first, stop):
        utterance = number % (len(chain.offsets) - 1)
        start, end = chain.offsets[utterance], chain.offsets[utterance + 1]
        room = end - start + 1
        if not (has_room(chain.ids.words, 2 * room) and has_room(chain.ids.bigrams, room)):
            return number
        _resample(chain, temperature, start, end, stream)
    return stop


@step
def _resample(chain: Chain, temperature: Temperature, start: int, end: int, stream: Stream) -> None:
    before, whole = BOUNDARY, _take_out(chain, BOUNDARY, start, end, stream)
    stop = start + whole.length
    after = _take_out(chain, whole.id, stop, end, stream)
    joined = _one_word(chain, before, whole, after)
    for gap in range(start + 1, end):
        if gap == stop:
            stop += after.length
            after = _take_out(chain, after.id, stop, end, stream)
            whole = _word(chain, start, stop)
            joined = _one_word(chain, before, whole, after)
        left, right = _word(chain, start, gap), _word(chain, gap, stop)
        if span_key(chain.text, start, gap) == span_key(chain.text, gap, stop):
            twice = intern_key(chain.ids.words, span_key(chain.text, start, gap))
            left = right = Word(twice, left.length)

        split = _two_words(chain, before, left, right, after)
        cut = split.at_old_table + split.at_new_table
        if chain.shortfall[unsigned(whole.length)]:
            cut *= _floor_correction(chain, left, right, whole, after)
        is_cut = draws_cut(temperature, cut, joined.at_old_table + joined.at_new_table, stream)
        chain.ends[unsigned(gap - 1)] = is_cut
        if is_cut:
            before, start, whole = _put_in(chain, before, start, gap, split, stream), gap, right
            joined = _one_word(chain, before, whole, after)
    before = _put_in(chain, before, start, end, joined, stream)
    closing = next_token(chain.ids, chain.prior, chain.base, chain.text, before, end, end)
    table = choose_table(chain.seating, chain.prior, closing, stream)
    add(chain.seating, chain.prior, closing, table)


@step
def _one_word(chain: Chain, before: int, word: Word, after: Word) -> Weight:
    again = word.id == before
    repeats = _pairs(chain, word.id, after.id) + (again and after.id == word.id)
    known, same = _known(chain, after), after.id == word.id
    context = _context(chain, word.id, again)
    return Weight(
        _pairs(chain, before, word.id) * (repeats + known * _share(chain, 0)) / context,
        _known(chain, word)
        * _share(chain, 0)
        * (repeats + (known + same) * _share(chain, 1))
        / context,
    )


@step
def _two_words(chain: Chain, before: int, left: Word, right: Word, after: Word) -> Weight:
    twice = left.id == right.id and left.id != ABSENT
    middle = _pairs(chain, left.id, right.id) + (twice and left.id == before)
    last = _pairs(chain, right.id, after.id) + (right.id == before and after.id == left.id)
    last += twice and after.id == right.id
    known_right, known_after = _known(chain, right), _known(chain, after)
    is_left, is_right = after.id == left.id, after.id == right.id
    shares = _share(chain, 0), _share(chain, 1), _share(chain, 2)

    # R and r, given that L sat at an old table, and given that it opened one.
    if_old = middle * (last + known_after * shares[0])
    if_old += known_right * shares[0] * (last + (known_after + is_right) * shares[1])
    if_new = middle * (last + (known_after + is_left) * shares[1])
    both_new = last + (known_after + is_left + is_right) * shares[2]
    if_new += (known_right + twice) * shares[1] * both_new
    contexts = _context(chain, left.id, left.id == before)
    contexts *= _context(chain, right.id, int(right.id == before) + twice)
    return Weight(
        _pairs(chain, before, left.id) * if_old / contexts,
        _known(chain, left) * shares[0] * if_new / contexts,
    )


@step
def _pairs(chain: Chain, context: int, word: int) -> int:
    """c(v, w)."""
    if context == ABSENT or word == ABSENT:
        return 0
    return int(chain.seating.bigrams[unsigned(find_pair(chain.ids.bigrams, context, word))])


@step
def _context(chain: Chain, word: int, added: int) -> float:
    """c(v) + α1, once `added` more tokens have followed v."""
    return float(chain.seating.followers[unsigned(word)] + added + chain.prior.alpha1)


@step
def _known(chain: Chain, word: Word) -> float:
    """t(w) + α0·P0(w)."""
    prior = chain.prior.alpha0 * chain.base[unsigned(word.length)]
    return float(chain.seating.tables[unsigned(word.id)] + prior)


@step
def _share(chain: Chain, opened: int) -> float:
    """α1 / (T + α0), once `opened` more tables have been opened."""
    return float(chain.prior.alpha1 / (chain.seating.all_tables[0] + opened + chain.prior.alpha0))


@step
def _floor_correction(chain: Chain, left: Word, right: Word, whole: Word, after: Word) -> float:
    """A new word pays P0 once, however often it comes, and r pays it either way."""
    missing = 0.0
    if left.id != after.id:
        missing += shortfall(chain, left.id, left.length)
    if right.id == ABSENT or right.id not in (after.id, left.id):
        missing += shortfall(chain, right.id, right.length)
    if whole.id != after.id:
        missing -= shortfall(chain, whole.id, whole.length)
    return float(np.exp(missing))


@step
def _word(chain: Chain, start: int, stop: int) -> Word:
    return Word(find_key(chain.ids.words, span_key(chain.text, start, stop)), stop - start)


@step
def _take_out(chain: Chain, context: int, start: int, end: int, stream: Stream) -> Word:
    """Unseat the word that begins at `start`, which at the utterance's `end` is $."""
    word = _word(chain, start, word_stop(chain.ends, start)) if start < end else Word(BOUNDARY, 0)
    token = Token(context, word.id, find_pair(chain.ids.bigrams, context, word.id), 0.0)
    table = occupied_table(chain.seating, chain.prior, token, stream)
    remove(chain.seating, chain.prior, token, table)
    return word


@step
def _put_in(
    chain: Chain, context: int, start: int, stop: int, weight: Weight, stream: Stream
) -> int:
    token = next_token(chain.ids, chain.prior, chain.base, chain.text, context, start, stop)
    table = NEW_TABLE
    if uniform(stream) * (weight.at_old_table + weight.at_new_table) < weight.at_old_table:
        table = occupied_table(chain.seating, chain.prior, token, stream)
    add(chain.seating, chain.prior, token, table)
    return token.word
