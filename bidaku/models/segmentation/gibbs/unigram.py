"""The unigram Gibbs sampler.

At each gap, the tokens that cover it are taken out. Of n remaining tokens in U utterances, the
weights of one word C and of two words L and R are

    c(C) + α·P0(C)
    (c(L) + α·P0(L)) · (c(R) + [L = R] + α·P0(R)) / (n + 1 + α) · (n − U + 2) / (n + 3)

The word in hand stays out of the counts until a cut, or the end of the utterance, closes it.

Goldwater, Griffiths & Johnson (2009). A Bayesian framework for word segmentation: Exploring the
effects of context. Cognition, 112, 21–54.
"""

import numpy as np

from bidaku.language.corpus import Corpus
from bidaku.models.compiled import kernel, step, unsigned
from bidaku.models.random_stream import Stream
from bidaku.models.reading import Reading
from bidaku.models.segmentation.bayesian.restaurants import Prior
from bidaku.models.segmentation.bayesian.word_keys import span_key, word_stop
from bidaku.models.segmentation.bayesian.word_model import WordModel
from bidaku.models.segmentation.gibbs import UnigramGibbsSettings
from bidaku.models.segmentation.gibbs.annealing import Temperature, draws_cut
from bidaku.models.segmentation.gibbs.sampler import Chain, sample, shortfall
from bidaku.models.segmentation.pair_table import find_key, has_room, intern_key


def learn(corpus: Corpus, settings: UnigramGibbsSettings, rng: np.random.Generator) -> Reading:
    return sample(corpus, model_of(settings), visit, settings, rng)


def model_of(settings: UnigramGibbsSettings) -> WordModel:
    return WordModel(Prior(settings.alpha0, 1.0, bigram=False), settings.p_word_end, 0.0)


@kernel
def visit(chain: Chain, temperature: Temperature, first: int, stop: int, stream: Stream) -> int:
    for number in range(first, stop):
        utterance = number % (len(chain.offsets) - 1)
        start, end = chain.offsets[utterance], chain.offsets[utterance + 1]
        if not has_room(chain.ids.words, end - start):
            return number
        _resample(chain, temperature, start, end, stream)
    return stop


@step
def _resample(chain: Chain, temperature: Temperature, start: int, end: int, stream: Stream) -> None:
    words, text, counts = chain.ids.words, chain.text, chain.seating.tables
    utterances, alpha = len(chain.offsets) - 1, chain.prior.alpha0
    stop = word_stop(chain.ends, start)
    whole = find_key(words, span_key(text, start, stop))
    counts[whole] -= 1
    tokens = chain.seating.all_tables[0] - 1
    for gap in range(start + 1, end):
        if gap == stop:
            stop = word_stop(chain.ends, gap)
            counts[find_key(words, span_key(text, gap, stop))] -= 1
            tokens -= 1
            whole = find_key(words, span_key(text, start, stop))
        left_key, right_key = span_key(text, start, gap), span_key(text, gap, stop)
        left, right = find_key(words, left_key), find_key(words, right_key)
        twice = left_key == right_key

        cut = _weight(chain, left, gap - start) * (_weight(chain, right, stop - gap) + twice)
        cut *= tokens - utterances + 2
        joined = _weight(chain, whole, stop - start) * ((tokens + 1 + alpha) * (tokens + 3))
        if chain.shortfall[unsigned(stop - start)]:
            missing = shortfall(chain, left, gap - start) - shortfall(chain, whole, stop - start)
            cut *= np.exp(missing + (0 if twice else shortfall(chain, right, stop - gap)))

        chain.ends[unsigned(gap - 1)] = is_cut = draws_cut(temperature, cut, joined, stream)
        if is_cut:
            left = left or intern_key(words, left_key)
            counts[left] += 1
            start, whole, tokens = gap, left if twice else right, tokens + 1
    counts[whole or intern_key(words, span_key(text, start, end))] += 1
    chain.seating.all_tables[0] = tokens + 1


@step
def _weight(chain: Chain, word: int, length: int) -> float:
    prior = chain.prior.alpha0 * chain.base[unsigned(length)]
    return float(chain.seating.tables[unsigned(word)] + prior)
