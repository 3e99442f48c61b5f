"""Weighted particles: their storage, and resampling."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bidaku.errors import UserError
from bidaku.models.compiled import step
from bidaku.models.random_stream import Stream, draw_index
from bidaku.models.segmentation.bayesian.restaurants import Seating
from bidaku.models.segmentation.bayesian.table_lists import TableLists, new_table_lists
from bidaku.models.segmentation.bayesian.word_model import Vocabulary
from bidaku.models.segmentation.pair_table import new_pair_table, with_room

MOST_BYTES = 2**30
"""The limit on the particles' counts."""
_FIRST_ROOM = 1000


class Population(NamedTuple):
    ids: Vocabulary
    """The ids that all particles share."""
    seatings: Seating
    """Each of its arrays has a row for each particle."""
    histories: NDArray[np.bool_]
    """A row for each particle: the word ends of all that it has heard, if it is to revisit them."""
    log_weights: NDArray[np.float64]
    weights: NDArray[np.float64]
    """They sum to 1."""
    cumulative: NDArray[np.float64]
    offspring: NDArray[np.int64]
    """Working space for drawing particles."""


def new_population(particles: int, units: int, tables: int) -> Population:
    """Return empty particles that can hold the word ends of `units` and the sizes of `tables`."""
    _check_size(particles, units + 8 * tables)
    lists = TableLists._make(row[None].repeat(particles, 0) for row in new_table_lists(1, tables))
    counts = np.zeros((4, particles, 1), np.int32)
    return Population(
        ids=Vocabulary(new_pair_table(_FIRST_ROOM), new_pair_table(_FIRST_ROOM)),
        seatings=Seating(counts[0], counts[1], counts[2], counts[3], lists),
        histories=np.zeros((particles, units), np.bool_),
        log_weights=np.zeros(particles),
        weights=np.full(particles, 1 / particles),
        cumulative=np.empty(particles),
        offspring=np.empty(particles, np.int64),
    )


def grown(population: Population, new_words: int, new_bigrams: int) -> Population:
    """Return the same particles, with room for that many more ids."""
    ids = Vocabulary(*map(with_room, population.ids, (new_words, new_bigrams)))
    words, bigrams = len(ids.words.keys), len(ids.bigrams.keys)
    tables, all_tables, followers, counts, lists = population.seatings
    dishes = bigrams if lists.size.shape[1] > 1 else 1
    remembered = population.histories.shape[1] + 8 * lists.size.shape[1]
    _check_size(len(population.weights), 4 * (2 * words + bigrams + dishes) + remembered)
    seatings = Seating(
        _widened(tables, words),
        all_tables,
        _widened(followers, words),
        _widened(counts, bigrams),
        lists._replace(first=_widened(lists.first, dishes)),
    )
    return population._replace(ids=ids, seatings=seatings)


def _check_size(particles: int, bytes_each: int) -> None:
    if particles * bytes_each > MOST_BYTES:
        raise UserError(
            f"{particles} particles would need more than {MOST_BYTES >> 20} MB for this input. "
            "Lower `particles`, or use a shorter input."
        )


def _widened(counts: NDArray[Any], width: int) -> NDArray[Any]:
    if counts.shape[1] == width:
        return counts
    wider = np.zeros((len(counts), width), counts.dtype)
    wider[:, : counts.shape[1]] = counts
    return wider


@step
def seating_of(seatings: Seating, particle: int) -> Seating:
    tables, all_tables, followers, bigrams, (first, following, size) = seatings
    lists = TableLists(first[particle], following[particle], size[particle])
    return Seating(
        tables[particle], all_tables[particle], followers[particle], bigrams[particle], lists
    )


@step
def heaviest(log_weights: NDArray[np.float64]) -> int:
    best = 0
    for particle in range(len(log_weights)):
        if log_weights[particle] > log_weights[best]:
            best = particle
    return best


@step
def normalise(population: Population) -> float:
    """Set the weights from the log weights, and return the effective sample size, 1 / Σw²."""
    log_weights, weights = population.log_weights, population.weights
    highest, total, squares = log_weights[heaviest(log_weights)], 0.0, 0.0
    for particle in range(len(weights)):
        log_weights[particle] -= highest
        weights[particle] = np.exp(log_weights[particle])
        total += weights[particle]
    for particle in range(len(weights)):
        weights[particle] /= total
        squares += weights[particle] * weights[particle]
    return 1 / squares


@step
def draw_particle(population: Population, stream: Stream) -> int:
    total = 0.0
    for particle in range(len(population.weights)):
        total += population.weights[particle]
        population.cumulative[particle] = total
    return draw_index(stream, population.cumulative)


@step
def resample(population: Population, residual: bool, heard: int, stream: Stream) -> None:
    """Give each particle N·w offspring on average, and equal weights.

    Residual resampling grants the whole part of N·w and draws only for the fractions. `heard` is
    how many units there have been so far.
    """
    offspring, particles = population.offspring, len(population.weights)
    undrawn, total = particles, 0.0
    for particle in range(particles):
        expected = particles * population.weights[particle]
        offspring[particle] = int(expected) if residual else 0
        undrawn -= offspring[particle]
        total += expected - offspring[particle]
        population.cumulative[particle] = total
        population.log_weights[particle], population.weights[particle] = 0.0, 1 / particles
    for _ in range(undrawn):
        offspring[draw_index(stream, population.cumulative)] += 1
    # Survivors stay where they are, so only their extra offspring are copied.
    vacant = 0
    for parent in range(particles):
        for _ in range(offspring[parent] - 1):
            while offspring[vacant] > 0:
                vacant += 1
            _copy(population, parent, vacant, heard)
            offspring[vacant] = 1


@step
def _copy(population: Population, parent: int, child: int, heard: int) -> None:
    tables, all_tables, followers, bigrams, lists = population.seatings
    words, pairs = population.ids.words.size[0], population.ids.bigrams.size[0]
    all_tables[child, 0] = all_tables[parent, 0]
    _copy_row(tables, parent, child, words)
    _copy_row(followers, parent, child, words)
    _copy_row(bigrams, parent, child, pairs)
    _copy_row(lists.first, parent, child, pairs)
    # There is at most a table for each word and each $, so none beyond these has been used.
    _copy_row(lists.following, parent, child, 2 * heard + 1)
    _copy_row(lists.size, parent, child, 2 * heard + 1)
    _copy_row(population.histories, parent, child, heard)


@step
def _copy_row(counts: NDArray[Any], parent: int, child: int, used: int) -> None:
    source, target = counts[parent], counts[child]
    for index in range(min(used, len(source))):
        target[index] = source[index]
