"""A particle filter for the unigram and bigram models, whose equations are in `bayesian`.

For each utterance, each particle draws a segmentation with its counts frozen (probability q),
adds its words one at a time (probability p), and has its weight multiplied by p / q.

When the effective sample size 1 / Σw² falls too low, the particles are resampled.

The evidence for a boundary is the weight of the particles that drew it.

Börschinger & Johnson (2011). A particle filter algorithm for Bayesian wordsegmentation.
Proceedings of the Australasian Language Technology Association Workshop, 10–18.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bidaku.language.corpus import Corpus
from bidaku.models.compiled import kernel, step
from bidaku.models.progress import report
from bidaku.models.random_stream import Stream, branch_off, new_stream
from bidaku.models.reading import Columns, Reading
from bidaku.models.segmentation.bayesian.lattice import most_links, most_spans
from bidaku.models.segmentation.bayesian.restaurants import Prior
from bidaku.models.segmentation.bayesian.word_keys import span_key
from bidaku.models.segmentation.bayesian.word_model import (
    KeyedCorpus,
    UtteranceChart,
    WordModel,
    build_lattice,
    draw,
    keyed_corpus,
    lexicon_odds,
    lexicon_table,
    new_utterance_chart,
    seat_utterance,
)
from bidaku.models.segmentation.pair_table import has_room
from bidaku.models.segmentation.particle_filter import ParticleFilterSettings
from bidaku.models.segmentation.particle_filter.population import (
    Population,
    draw_particle,
    grown,
    heaviest,
    new_population,
    normalise,
    resample,
    seating_of,
)
from bidaku.models.segmentation.particle_filter.rejuvenation import rejuvenated
from bidaku.models.streams import warn_of_streams

_BETWEEN_REPORTS = 100_000
"""Utterances times particles."""


class FilterParameters(NamedTuple):
    model: WordModel
    least_sample_size: float
    residual: bool
    report_heaviest: bool
    rejuvenates: bool
    room: tuple[int, int]
    """The most ids that one utterance can add, of words and of bigrams."""


def read(corpus: Corpus, settings: ParticleFilterSettings, rng: np.random.Generator) -> Reading:
    warn_of_streams("particle-filter", corpus)
    reading, population = run_filter(corpus, settings, rng)
    return reading.with_state(lambda: _mean_lexicon(corpus, population, settings))


def _mean_lexicon(
    corpus: Corpus, population: Population, settings: ParticleFilterSettings
) -> Columns:
    """Return the particles' counts, averaged by their weights."""
    weights, seatings = population.weights, population.seatings
    tables, followers = weights @ seatings.tables, weights @ seatings.followers
    return lexicon_table(corpus, population.ids, settings.model == "bigram", tables, followers)


def run_filter(
    corpus: Corpus, settings: ParticleFilterSettings, rng: np.random.Generator
) -> tuple[Reading, Population]:
    """Return each utterance as it was first analysed, and the particles at the end."""
    keyed, units = (
        keyed_corpus(corpus, settings.alphabet),
        int(corpus.lengths.max(initial=1)),
    )
    params = _parameters(settings, units)
    chart = new_utterance_chart(keyed, params.model, units, settings.longest_word)
    remembered = len(corpus.units) * params.rejuvenates
    population = new_population(
        settings.particles, remembered, 2 * remembered * params.model.prior.bigram
    )
    drawn = np.empty((settings.particles, units), np.bool_)
    reading, stream, done = Reading.blank(corpus), new_stream(rng), 0
    evidence = np.zeros(len(corpus.units))
    while done < len(corpus):
        population = grown(population, *params.room)
        until = min(len(corpus), done + _BETWEEN_REPORTS // settings.particles)
        done, due = _filter(
            population, params, chart, keyed, done, until, drawn, reading, evidence, stream
        )
        if due:
            population = rejuvenated(
                population, params.model, chart, keyed, done, settings.rejuvenation, stream
            )
        report(done, len(corpus))
    # The weights sum to 1 only to within rounding.
    return reading.with_evidence(evidence.round(12)), population


def _parameters(settings: ParticleFilterSettings, units: int) -> FilterParameters:
    bigram = settings.model == "bigram"
    prior = Prior(settings.alpha0, settings.alpha1, bigram)
    # No utterance adds more ids than its lattice holds, or than one a unit for each particle.
    drawn, longest = settings.particles * (units + 1), settings.longest_word
    return FilterParameters(
        WordModel(prior, settings.p_word_end, settings.p_utterance_end * bigram),
        least_sample_size=settings.resample_below * settings.particles,
        residual=settings.resampling == "residual",
        report_heaviest=settings.report == "heaviest",
        rejuvenates=settings.rejuvenation > 0,
        room=(min(drawn, most_spans(units, longest)), min(drawn, most_links(units, longest))),
    )


@kernel
def _filter(
    population: Population,
    params: FilterParameters,
    chart: UtteranceChart,
    keyed: KeyedCorpus,
    first: int,
    until: int,
    drawn: NDArray[np.bool_],
    reading: Reading,
    evidence: NDArray[np.float64],
    stream: Stream,
) -> tuple[int, bool]:
    """Go on until there is no room, or rejuvenation is due. Return how far, and whether it is."""
    ids, prior, text = population.ids, params.model.prior, keyed.text
    for utterance in range(first, until):
        if not (has_room(ids.words, params.room[0]) and has_room(ids.bigrams, params.room[1])):
            return utterance, False
        start, stop = keyed.offsets[utterance], keyed.offsets[utterance + 1]
        build_lattice(chart, params.model, ids, text, start, stop, keyed.alphabet_sizes[utterance])
        probe, trunk, odds = keyed.probes[utterance], stream[0], 0.0
        if probe:
            branch_off(stream, trunk, span_key(text, start, stop))

        for particle in range(len(population.weights)):
            seating = seating_of(population.seatings, particle)
            ends = drawn[particle, : stop - start]
            log_q = draw(chart, seating, prior, ends, stream)
            if probe:
                own = lexicon_odds(seating, ids, prior, chart.base, text, start, stop)
                odds += population.weights[particle] * own
            else:
                log_p = seat_utterance(seating, ids, prior, chart.base, text, start, ends, stream)
                population.log_weights[particle] += log_p - log_q
                _write(ends, population.histories[particle, start:stop])
        sample_size = normalise(population)
        _vote(drawn, population.weights, evidence[start:stop])

        if params.report_heaviest:
            reported = heaviest(population.log_weights)
        else:
            reported = draw_particle(population, stream)
        _write(drawn[reported], reading.ends[start:stop])
        if probe:
            reading.familiarity[utterance] = odds / (1 + odds)
            stream[0] = trunk
            continue
        degenerate = sample_size < params.least_sample_size
        if degenerate:
            resample(population, params.residual, stop, stream)
        if params.rejuvenates and (degenerate or len(population.weights) == 1):
            return utterance + 1, True
    return until, False


@step
def _vote(
    drawn: NDArray[np.bool_], weights: NDArray[np.float64], evidence: NDArray[np.float64]
) -> None:
    for particle in range(len(weights)):
        for place in range(len(evidence)):
            evidence[place] += weights[particle] * drawn[particle, place]


@step
def _write(source: NDArray[np.bool_], target: NDArray[np.bool_]) -> None:
    for place in range(len(target)):
        target[place] = source[place]
