"""TRACX: an autoencoder that recognises chunks by how well it reproduces them.

It is given a left and a right element, and learns to give both back through a hidden layer of
half the size. The right one is the next unit. With Δ the error on the pair before, the left one is

    TRACX:   the hidden layer if Δ < criterion, and otherwise the unit before;
    TRACX2:  (1 − d) · hidden + d · unit before,  where d = tanh(steepness · Δ).

TRACX learns from a pair that begins with a chunk only by chance. TRACX2 always learns. Δ and the
hidden layer are computed again after learning. The evidence for a boundary is Δ / 2 before
learning, and a probe's familiarity is 1 − Δ / 2. TRACX takes a probe as one chunk, whatever its Δ.

French, Addyman & Mareschal (2011). TRACX: A recognition-based connectionist framework for sequence
segmentation and chunk extraction. Psychological Review, 118, 614–636. TRACX2 is that of French &
Cottrell (2014), with the details of Addyman's program.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bidaku.language.corpus import Corpus
from bidaku.models.compiled import kernel, step
from bidaku.models.networks import TracxSettings
from bidaku.models.networks.backpropagation import (
    WORST_ERROR,
    Network,
    backpropagate,
    encode,
    feed_forward,
    grow,
    largest_error,
    new_network,
    rms_error,
)
from bidaku.models.networks.errors import errors_on_strings, listen_in_turn
from bidaku.models.networks.listening import Listening, Numbers
from bidaku.models.random_stream import Stream, new_stream, uniform
from bidaku.models.reading import Reading

_LONGEST_SHOWN = 4


class Parameters(NamedTuple):
    blends: bool
    rate: float
    momentum: float
    criterion: float
    reinforcement: float
    steepness: float
    spread: float
    uses_rms: bool
    tests_mean: bool
    passes: int
    least_size: int

    @staticmethod
    def of(settings: TracxSettings) -> "Parameters":
        blends = settings.version == "tracx2"
        return Parameters(
            blends,
            settings.rate,
            0.1 * blends if settings.momentum is None else settings.momentum,
            settings.criterion,
            settings.reinforcement,
            settings.steepness,
            spread=settings.spread or (1.0 if blends else 0.5),
            uses_rms=settings.error == "rms" if settings.error else blends,
            tests_mean=settings.test == "mean" if settings.test else blends,
            passes=settings.passes,
            least_size=settings.alphabet or 0,
        )


def read(corpus: Corpus, settings: TracxSettings, rng: np.random.Generator) -> Reading:
    reading, network = run(corpus, settings, rng)
    listen = partial(_listen, network, Parameters.of(settings), new_stream(rng))
    return reading.with_state(lambda: errors_on_strings(corpus, _LONGEST_SHOWN, listen))


def run(
    corpus: Corpus, settings: TracxSettings, rng: np.random.Generator
) -> tuple[Reading, Network]:
    listening = Listening.of(corpus)
    size = listening.size(settings.alphabet)
    blocks = listening.blocks("tracx", size, 4 * size**2 * settings.passes)
    network = new_network(size, size, 2 * size)
    listen = partial(_listen, network, Parameters.of(settings), new_stream(rng), listening)
    return listening.read(listen, blocks, settings.threshold), network


@kernel
def _listen(
    network: Network, given: Parameters, stream: Stream, listening: Listening, first: int, stop: int
) -> None:
    listen_in_turn(network, given, stream, listening, range(first, stop), _go_through)


@step
def _go_through(
    network: Network,
    given: Parameters,
    stream: Stream,
    units: Numbers,
    errors: NDArray[np.float64],
    learns: bool,
    is_test: bool,
) -> None:
    error = 0.0
    _grow(network, given, stream, units[0] + 1 if learns else 0)
    for gap in range(len(units) - 1):
        left, right = units[gap], units[gap + 1]
        if learns:
            _grow(network, given, stream, right + 1)
        share = _share_of_chunk(given, error, is_test) if gap else 0.0
        unheard = _present(network, left, right, share)
        feed_forward(network)
        errors[gap] = error = _error(network, given, unheard)
        if learns and (given.blends or not share or uniform(stream) < given.reinforcement):
            backpropagate(network, given.rate, given.momentum, not given.blends)
            feed_forward(network)
            error = _error(network, given, unheard)


@step
def _grow(network: Network, given: Parameters, stream: Stream, heard: int) -> None:
    size = max(heard, given.least_size)
    if size > network.hidden.size[1]:
        grow(network.hidden, 2 * size, size, given.spread, stream)
        grow(network.output, size, 2 * size, given.spread, stream)


@step
def _share_of_chunk(given: Parameters, error: float, is_test: bool) -> float:
    """Return how much of the left element is the hidden layer."""
    if given.blends:
        return 1 - math.tanh(given.steepness * error)
    return 1.0 if is_test or error < given.criterion else 0.0


@step
def _present(network: Network, left: int, right: int, share: float) -> int:
    """Set the input and the target. Return how many of the two units it has no place for."""
    size = network.hidden.size[1]
    encode(network.first, left, size)
    encode(network.second, right, size)
    if share:
        for place in range(size):
            network.first[place] += share * (network.hidden.outputs[place] - network.first[place])
    for place in range(2 * size):
        network.targets[place] = network.hidden.inputs[place + 1]
    return int(right >= size) + int(left >= size and not share)


@step
def _error(network: Network, given: Parameters, unheard: int) -> float:
    if given.uses_rms:
        return rms_error(network, unheard)
    return WORST_ERROR if unheard else largest_error(network)
