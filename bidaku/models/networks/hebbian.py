"""A Hebbian network with forgetting, which has one neuron for each unit.

With F(x) = x / (1 + x), and I = 1 for the unit that is being heard, each step is

    xᵢ ← max(0, (1 − forgetting)·xᵢ + Iᵢ + excitation·Σⱼ wᵢⱼF(xⱼ) − inhibition·Σⱼ≠ᵢ F(xⱼ) + noise)
    wᵢⱼ ← (1 − weight_decay)·wᵢⱼ + rate·F(xᵢ)·F(xⱼ),  for i ≠ j.

When an utterance begins, each x is |noise|. A probe's familiarity is F of the total activation,
averaged over its steps. The evidence for a boundary is how far the next unit's excitation falls
short of the highest, as a share of that.

Endress & Johnson (2021). When forgetting fosters learning: A neural network model for statistical
learning. Cognition, 213, 104621, as in their corrected program.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bidaku.language.corpus import Corpus
from bidaku.models.compiled import kernel, step
from bidaku.models.networks import HebbianSettings
from bidaku.models.networks.listening import Listening, Numbers
from bidaku.models.networks.rows import Floats, add_scaled, padded, places
from bidaku.models.random_stream import Stream, branch_off, new_stream, uniform
from bidaku.models.reading import Columns, Reading, largest_first

_SILENT = 1e-15
"""An activation below this counts as 0, so that no product is a slow, subnormal number."""
_NOISE_REACH = 3
"""The noise is a sum of three even draws, and so never passes three standard deviations."""


class Parameters(NamedTuple):
    forgetting: float
    excitation: float
    inhibition: float
    rate: float
    weight_decay: float
    noise: float


class Network(NamedTuple):
    weights: Floats
    activations: NDArray[np.float64]
    firing: Floats
    """F of each activation."""
    excitations: Floats
    active: NDArray[np.int64]
    """The neurons that fire, which are usually few, and then spare room."""


def read(corpus: Corpus, settings: HebbianSettings, rng: np.random.Generator) -> Reading:
    listening = Listening.of(corpus)
    size = int(listening.units.max(initial=-1)) + 1
    blocks = listening.blocks("hebbian", size, size**2)
    firing, excitations = np.zeros((2, padded(size)), np.float32)
    weights = np.zeros((size, len(firing)), np.float32)
    network = Network(weights, np.zeros(size), firing, excitations, np.zeros(size, np.int64))
    given = Parameters(*(getattr(settings, name) for name in Parameters._fields))
    listen = partial(_listen, network, given, new_stream(rng), listening)
    reading = listening.read(listen, blocks, settings.threshold)
    return reading.with_state(lambda: _links(weights, corpus.training()))


def _links(weights: Floats, training: Corpus) -> Columns:
    """Weights are the same both ways, so each pair has one row."""
    names = np.array([training.alphabet[unit] for unit in dict.fromkeys(training.units.tolist())])
    first, second = np.nonzero(np.triu(weights))
    pairs = {"first": names[first].tolist(), "second": names[second].tolist()}
    return largest_first("weight", **pairs, weight=weights[first, second].astype(float))


@kernel
def _listen(
    network: Network, given: Parameters, stream: Stream, listening: Listening, first: int, stop: int
) -> None:
    for utterance in range(first, stop):
        start, end = listening.offsets[utterance], listening.offsets[utterance + 1]
        is_probe, size = listening.probes[utterance], listening.heard[utterance]
        total, trunk = 0.0, stream[0]
        if is_probe:
            # Its noise comes from a side stream, so that it uses up no random numbers.
            branch_off(stream, trunk, _key_of(listening.units[start:end]))
        active = 0
        for neuron in range(len(network.activations)):
            resting = abs(_noise(given, stream)) if neuron < size else 0.0
            active = _set(network, neuron, resting, active)
        for place in range(start, end):
            unit = listening.units[place]
            size = max(size, unit + 1)
            _excite(network, size, active)
            if place > start:
                listening.evidence[place - 1] = _surprise(network, size, unit)
            active = _activate(network, given, stream, size, active, unit)
            if is_probe:
                for neuron in network.active[:active]:
                    total += network.activations[neuron] / (end - start)
            else:
                if given.weight_decay:
                    _decay(network, size, given.weight_decay)
                _associate(network, size, active, given.rate)
        if is_probe:
            listening.familiarity[utterance] = _squashed(total)
            stream[0] = trunk


@step
def _key_of(units: Numbers) -> int:
    key = 0
    for unit in units:
        key = key * 1_000_003 + unit + 1
    return key


@step
def _squashed(activation: float) -> float:
    return activation / (1 + activation)


@step
def _excite(network: Network, size: int, active: int) -> None:
    for neuron in places(size):
        network.excitations[neuron] = 0
    for source in network.active[:active]:
        add_scaled(network.excitations, network.firing[source], network.weights[source], size)


@step
def _surprise(network: Network, size: int, unit: int) -> float:
    highest = 0.0
    for neuron in range(size):
        highest = max(highest, network.excitations[neuron])
    return 1 - network.excitations[unit] / highest if highest else 1.0


@step
def _activate(
    network: Network,
    given: Parameters,
    stream: Stream,
    size: int,
    active: int,
    unit: int,
) -> int:
    """Take every neuron one step on, and return how many now fire."""
    all_firing = 0.0
    for neuron in network.active[:active]:
        all_firing += network.firing[neuron]
    active = 0
    for neuron in range(size):
        activation = (
            (1 - given.forgetting) * network.activations[neuron]
            + (neuron == unit)
            + given.excitation * network.excitations[neuron]
            - given.inhibition * (all_firing - network.firing[neuron])
        )
        if activation > -_NOISE_REACH * given.noise:
            activation += _noise(given, stream)
        active = _set(network, neuron, activation, active)
    return active


@step
def _noise(given: Parameters, stream: Stream) -> float:
    return given.noise * (2 * (uniform(stream) + uniform(stream) + uniform(stream)) - 3)


@step
def _set(network: Network, neuron: int, activation: float, active: int) -> int:
    """Set a neuron's activation, list it if it fires, and return how many are now listed."""
    if activation > _SILENT:
        network.activations[neuron], network.firing[neuron] = activation, _squashed(activation)
        network.active[active] = neuron
        return active + 1
    network.activations[neuron] = network.firing[neuron] = 0
    return active


@step
def _decay(network: Network, size: int, share: float) -> None:
    for neuron in range(size):
        for other in places(size):
            network.weights[neuron, other] *= 1 - share


@step
def _associate(network: Network, size: int, active: int, rate: float) -> None:
    for neuron in network.active[:active]:
        add_scaled(network.weights[neuron], rate * network.firing[neuron], network.firing, size)
        network.weights[neuron, neuron] = 0
