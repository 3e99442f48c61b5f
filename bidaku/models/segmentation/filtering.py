"""A particle filter (Börschinger & Johnson, 2011) for the bigram model of Goldwater et al. (2009).

For each utterance, each particle draws a segmentation with its counts frozen (probability q),
adds its words one at a time (probability p), and has its weight multiplied by p / q.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bidaku.errors import UserError
from bidaku.language.corpus import Corpus
from bidaku.models.alphabet import alphabet_sizes
from bidaku.models.compiled import kernel, signed, step
from bidaku.models.random_stream import Stream, new_stream
from bidaku.models.reading import Reading
from bidaku.models.segmentation.base_distribution import check_longest_word, fill_base
from bidaku.models.segmentation.forward_table import (
    ForwardTable,
    draw_backward,
    fill_forward,
    new_forward_table,
)
from bidaku.models.segmentation.lattice import (
    Lattice,
    lay_links,
    lay_spans,
    most_links,
    most_spans,
    new_lattice,
)
from bidaku.models.segmentation.pair_table import ABSENT, has_room, intern_pair
from bidaku.models.segmentation.particle_filter import ParticleFilterSettings
from bidaku.models.segmentation.population import (
    Population,
    draw_particle,
    grown,
    heaviest,
    new_population,
    normalise,
    resample,
    seating_of,
)
from bidaku.models.segmentation.restaurants import (
    BOUNDARY,
    Concentrations,
    Seating,
    predictive,
    seat,
)
from bidaku.models.segmentation.word_table import find_word, intern_word

MOST_LINKS = 50_000_000
"""The limit on one utterance's length times the square of the longest word."""

Units = NDArray[np.int32]


class Rules(NamedTuple):
    prior: Concentrations
    p_word_end: float
    p_utterance_end: float
    least_sample_size: float
    residual: bool
    report_heaviest: bool


class Input(NamedTuple):
    units: Units
    offsets: NDArray[np.int64]
    probes: NDArray[np.bool_]
    alphabet_sizes: NDArray[np.int64]


class Workspace(NamedTuple):
    base: NDArray[np.float64]
    lattice: Lattice
    forward: ForwardTable
    paths: NDArray[np.uint32]
    """A row for each particle: the spans that it drew, last first."""


def read(corpus: Corpus, settings: ParticleFilterSettings, rng: np.random.Generator) -> Reading:
    return run_filter(corpus, settings, rng)[0]


def run_filter(
    corpus: Corpus, settings: ParticleFilterSettings, rng: np.random.Generator
) -> tuple[Reading, Population]:
    """Each utterance as it was first analysed, and the particles at the end."""
    sizes = alphabet_sizes(corpus, settings.alphabet)
    units = int(np.diff(corpus.offsets).max(initial=1))
    longest_word = min(settings.longest_word, units)
    check_longest_word(longest_word, int(sizes.max(initial=1)), settings.p_word_end)
    if most_links(units, longest_word) > MOST_LINKS:
        raise UserError(
            f"An utterance of {units} units is too long for words of up to {longest_word}. "
            "Lower `longest_word`, or divide the utterance."
        )
    rules = Rules(
        Concentrations(settings.alpha0, settings.alpha1),
        settings.p_word_end,
        settings.p_utterance_end,
        least_sample_size=settings.resample_below * settings.particles,
        residual=settings.resampling == "residual",
        report_heaviest=settings.report == "heaviest",
    )
    # No utterance adds more ids than its lattice holds, or than one a unit for each particle.
    drawn = settings.particles * (units + 1)
    room = min(drawn, most_spans(units, longest_word)), min(drawn, most_links(units, longest_word))
    population = new_population(settings.particles)
    lattice = new_lattice(units, longest_word)
    paths = np.empty((settings.particles, units + 1), np.uint32)
    space = Workspace(np.empty(longest_word + 1), lattice, new_forward_table(lattice), paths)
    heard = Input(corpus.units, corpus.offsets, corpus.probes, sizes)
    reading, stream, done = Reading.blank(corpus), new_stream(rng), 0
    while done < len(corpus):
        population = grown(population, *room)
        done = _filter(population, rules, space, heard, done, room, reading, stream)
    return reading, population


@kernel
def _filter(
    population: Population,
    rules: Rules,
    space: Workspace,
    heard: Input,
    first: int,
    room: tuple[int, int],
    reading: Reading,
    stream: Stream,
) -> int:
    """Go on from utterance `first`, and return the one for which there is no room, if any."""
    for utterance in range(first, len(heard.probes)):
        if not (has_room(population.words, room[0]) and has_room(population.bigrams, room[1])):
            return utterance
        start, stop = heard.offsets[utterance], heard.offsets[utterance + 1]
        units, probe = heard.units[start:stop], heard.probes[utterance]
        alphabet = heard.alphabet_sizes[utterance]
        fill_base(space.base, alphabet, rules.p_word_end, rules.p_utterance_end)
        lay_spans(space.lattice, population.words, units, space.base)
        lay_links(space.lattice, population.bigrams, len(units))

        rewound = stream[0]
        for particle in range(len(population.weights)):
            seating, path = seating_of(population.seatings, particle), space.paths[particle]
            fill_forward(space.forward, space.lattice, seating, rules.prior, len(units))
            count, log_q = draw_backward(
                space.forward, space.lattice, seating, rules.prior, len(units), path, stream
            )
            if not probe:
                log_p = _commit(
                    population, seating, rules.prior, space.lattice, units, path[:count], stream
                )
                population.log_weights[particle] += log_p - log_q
        sample_size = normalise(population)

        if rules.report_heaviest:
            reported = heaviest(population.log_weights)
        else:
            reported = draw_particle(population, stream)
        _mark_ends(space.lattice, space.paths[reported], reading.ends[start:stop])
        if probe:
            reading.familiarity[utterance] = _familiarity(
                population, rules.prior, space.base, units
            )
            stream[0] = rewound
        elif sample_size < rules.least_sample_size:
            resample(population, rules.residual, stream)
    return len(heard.probes)


@step
def _commit(
    population: Population,
    seating: Seating,
    prior: Concentrations,
    lattice: Lattice,
    units: Units,
    path: NDArray[np.uint32],
    stream: Stream,
) -> float:
    """Seat the words of `path` in order, and return their log probability."""
    context, log_p = signed(BOUNDARY), 0.0
    for index in range(len(path) - 1, -1, -1):
        span = path[index]
        word = signed(lattice.word[span])
        if word == ABSENT:
            spelling = units[lattice.start[span] : lattice.start[path[index - 1]]]
            word = intern_word(population.words, spelling)
        bigram = intern_pair(population.bigrams, context, word)
        log_p += np.log(seat(seating, prior, context, word, bigram, lattice.base[span], stream))
        context = word
    return log_p


@step
def _mark_ends(lattice: Lattice, path: NDArray[np.uint32], ends: NDArray[np.bool_]) -> None:
    for span in path:
        if lattice.start[span] == 0:
            break
        ends[lattice.start[span] - 1] = True


@step
def _familiarity(
    population: Population, prior: Concentrations, base: NDArray[np.float64], units: Units
) -> float:
    """The probability, from even odds, that the lexicon made this word and the prior did not.

    The odds are P1(w) / P0(w), averaged over the particles.
    """
    word, odds = find_word(population.words, units), 0.0
    for particle in range(len(population.weights)):
        seating = seating_of(population.seatings, particle)
        relative = 0.0 if word == ABSENT else seating.tables[word] / base[len(units)]
        ratio = predictive(relative, seating.all_tables[0], prior.alpha0, 1.0)
        odds += population.weights[particle] * ratio
    return odds / (1 + odds)
