"""Elman's simple recurrent network, which learns to predict the next unit.

    h(t) = tanh(W · (−1, unit(t), h(t − 1))),    prediction(t) = tanh(V · (−1, h(t))).

Errors go back one step only, and h is 0 when an utterance begins. With Δ the largest error of a
prediction, the evidence for a boundary is Δ / 2, and a probe's familiarity is 1 − Δ / 2.

Elman (1990). Finding structure in time. Cognitive Science, 14, 179–211. The coding and the
defaults are those of French, Addyman & Mareschal (2011), who compared it with TRACX.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bidaku.language.corpus import Corpus
from bidaku.models.compiled import kernel, step
from bidaku.models.networks import SrnSettings
from bidaku.models.networks.backpropagation import (
    WORST_ERROR,
    Network,
    backpropagate,
    encode,
    feed_forward,
    grow,
    largest_error,
    new_network,
)
from bidaku.models.networks.errors import errors_on_strings, listen_in_turn
from bidaku.models.networks.listening import Listening, Numbers
from bidaku.models.random_stream import Stream, new_stream
from bidaku.models.reading import Reading


class Parameters(NamedTuple):
    rate: float
    momentum: float
    spread: float
    tests_mean: bool
    completes: bool
    passes: int
    least_size: int
    hidden: int
    """0 for as many as the alphabet."""

    @staticmethod
    def of(settings: SrnSettings) -> "Parameters":
        return Parameters(
            settings.rate,
            settings.momentum,
            settings.spread or 0.5,
            tests_mean=settings.test == "mean",
            completes=settings.test == "completion",
            passes=settings.passes,
            least_size=settings.alphabet or 0,
            hidden=settings.hidden or 0,
        )


def read(corpus: Corpus, settings: SrnSettings, rng: np.random.Generator) -> Reading:
    reading, network = run(corpus, settings, rng)
    listen = partial(_listen, network, Parameters.of(settings), new_stream(rng))
    return reading.with_state(lambda: errors_on_strings(corpus, 2, listen))


def run(corpus: Corpus, settings: SrnSettings, rng: np.random.Generator) -> tuple[Reading, Network]:
    listening = Listening.of(corpus)
    size = listening.size(settings.alphabet)
    hidden = settings.hidden or size
    half = max(size, hidden)
    blocks = listening.blocks("srn", size, hidden * (2 * half + size) * settings.passes)
    network = new_network(half, hidden, size)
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
    _grow(network, given, stream, units[0] + 1 if learns else 0)
    for gap in range(len(units) - 1):
        following = units[gap + 1]
        if learns:
            _grow(network, given, stream, following + 1)
        size = network.output.size[1]
        encode(network.first, units[gap], size)
        if is_test and given.completes and gap:
            for place in range(size):
                network.first[place] = network.output.outputs[place]
        for place in range(network.hidden.size[1]):
            network.second[place] = network.hidden.outputs[place] if gap else 0
        encode(network.targets, following, size)
        feed_forward(network)
        errors[gap] = largest_error(network) if following < size else WORST_ERROR
        if learns:
            backpropagate(network, given.rate, given.momentum, True)


@step
def _grow(network: Network, given: Parameters, stream: Stream, heard: int) -> None:
    size = max(heard, given.least_size)
    if size > network.output.size[1]:
        hidden = given.hidden if given.hidden else size
        grow(network.hidden, 2 * max(size, hidden), hidden, given.spread, stream)
        grow(network.output, hidden, size, given.spread, stream)
