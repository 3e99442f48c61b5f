"""Draw a segmentation from the unigram or bigram model with its counts frozen.

f(w), for a span w, is the probability of all analyses that end with it:

    f(w) = Σv f(v) · (c(v,w) + α1·P1(w)) / (c(v) + α1),   over the spans v that end where w starts.

The table holds g(v) = f(v) / (c(v) + α1), scaled to sum to 1 over the spans that end together.
So it cannot underflow, and the sum is α1·P1(w) + Σv g(v)·c(v,w), which only has terms for links.
In the unigram model, c(v) and c(v,w) are 0.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bidaku.language.corpus import WordEnds
from bidaku.models.compiled import signed, step, unsigned
from bidaku.models.random_stream import Stream, uniform
from bidaku.models.segmentation.bayesian.lattice import Lattice
from bidaku.models.segmentation.bayesian.restaurants import Prior, Seating, backoff
from bidaku.models.segmentation.pair_table import ABSENT


class ForwardTable(NamedTuple):
    share: NDArray[np.float64]
    """g, by span."""
    inflow: NDArray[np.float64]
    """α1·P1(w) + Σv g(v)·c(v,w), by span."""
    scale: NDArray[np.float64]
    """By position: what g was divided by there, relative to the latest position filled."""


def new_forward_table(lattice: Lattice) -> ForwardTable:
    spans = len(lattice.word)
    return ForwardTable(np.empty(spans), np.empty(spans), np.empty(len(lattice.first_span)))


@step
def fill_forward(
    table: ForwardTable, lattice: Lattice, seating: Seating, prior: Prior, units: int
) -> None:
    table.share[0] = table.scale[0] = 1.0
    # α1·P1(w) is linear in t(w) and in P0(w), so its division is done once.
    per_base = prior.alpha1 * backoff(seating, prior, ABSENT, 1.0)
    per_table, one, link = per_base / prior.alpha0, unsigned(1), unsigned(0)
    for end in range(1, units + 2):
        first, stop = unsigned(lattice.first_span[end]), unsigned(lattice.first_span[end + 1])
        total = 0.0
        for span in range(first, stop):
            word, last_link = lattice.word[span], lattice.first_link[span + one]
            inflow = per_table * seating.tables[word] + per_base * lattice.base[span]
            while link < last_link:
                inflow += table.share[lattice.source[link]] * seating.bigrams[lattice.bigram[link]]
                link += one
            share = inflow / (seating.followers[word] + prior.alpha1)
            share *= table.scale[lattice.start[span]]
            table.inflow[span], table.share[span] = inflow, share
            total += share
        rescale = 1 / total
        for span in range(first, stop):
            table.share[span] *= rescale
            table.scale[lattice.start[span]] *= rescale
        table.scale[end] = 1.0


@step
def draw_backward(
    table: ForwardTable,
    lattice: Lattice,
    seating: Seating,
    prior: Prior,
    ends: WordEnds,
    stream: Stream,
) -> float:
    """Draw from the closing $ back to the first word, and return the draw's log probability."""
    for place in range(len(ends)):
        ends[place] = False
    span, log_q = signed(lattice.first_span[len(ends) + 1]), 0.0
    while span > 0:
        if lattice.start[span]:
            ends[lattice.start[span] - 1] = True
        span, probability = _draw_source(table, lattice, seating, prior, span, stream)
        log_q += np.log(probability)
    return log_q


@step
def _draw_source(
    table: ForwardTable,
    lattice: Lattice,
    seating: Seating,
    prior: Prior,
    span: int,
    stream: Stream,
) -> tuple[int, float]:
    """Draw the span v before span w, in proportion to g(v)·(c(v,w) + α1·P1(w))."""
    start, link = lattice.start[span], signed(lattice.first_link[span])
    unigram = backoff(seating, prior, lattice.word[span], lattice.base[span])
    remaining = uniform(stream) * table.inflow[span]
    chosen, chosen_weight = 0, 0.0
    for source in range(lattice.first_span[start], lattice.first_span[start + 1]):
        weight = prior.alpha1 * unigram
        if link < lattice.first_link[span + 1] and lattice.source[link] == source:
            weight += seating.bigrams[lattice.bigram[link]]
            link += 1
        weight *= table.share[source]
        if weight > 0:  # Rounding may leave a remainder, which must not go to the impossible.
            chosen, chosen_weight = signed(source), weight
        remaining -= weight
        if remaining < 0:
            break
    return chosen, chosen_weight / table.inflow[span]
