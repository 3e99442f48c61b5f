"""The compiled networks against their equations, from the same first weights."""

import numpy as np
import pytest

from bidaku.language.corpus import Corpus
from bidaku.models.networks import HEBBIAN, SRN, TRACX, srn, tracx
from bidaku.models.networks.backpropagation import tanh
from tests.models.languages import lexicon, sentences
from tests.models.networks import plain_networks as plain

WORDS = lexicon(0)[::4]
HEARD = [each.units for each in sentences(WORDS, 60, 0)]
PROBES = [*WORDS, WORDS[1][1:] + WORDS[2][:2], HEARD[0]]
CORPUS = Corpus.of(HEARD + PROBES, [False] * len(HEARD) + [True] * len(PROBES))
SIZE = len(CORPUS.alphabet)
UTTERANCES = np.split(CORPUS.units, CORPUS.offsets[1:-1])


def beside(module, learner, settings, momentum, output_first=True):
    """Return the reading and the trained network, and a plain one as that was before training."""
    given = learner.settings.read({"alphabet": SIZE, **settings})
    unchanged = given.model_copy(update={"rate": 0.0})
    first = module.run(CORPUS, unchanged, np.random.default_rng(1))[1]
    oracle = plain.PlainNetwork(first, given.alphabet, given.rate, momentum, output_first)
    return *module.run(CORPUS, given, np.random.default_rng(1)), oracle


def assert_agrees(reading, network, oracle, errors_of, test_error, passes=1):
    evidence, familiarity = [], []
    for units, is_probe in zip(UTTERANCES, CORPUS.probes, strict=True):
        codes = oracle.codes[units]
        turns = [errors_of(codes, not is_probe) for _ in range(1 if is_probe else passes)]
        evidence += [*turns[0], 2]
        familiarity.append(1 - test_error(codes) / 2 if is_probe else np.nan)
    assert reading.evidence == pytest.approx(np.array(evidence) / 2, abs=2e-3)
    assert reading.familiarity == pytest.approx(familiarity, abs=2e-3, nan_ok=True)
    for layer, weights in zip(network[:2], oracle.weights, strict=True):
        rows, columns = layer.size
        assert layer.weights[:rows, :columns] == pytest.approx(weights, abs=2e-3)
        assert not layer.weights[rows:].any()
        assert not layer.weights[:, columns:].any()


@pytest.mark.parametrize(
    ("reinforcement", "momentum", "passes", "alphabet"),
    [(1, 0, 1, SIZE), (0, 0, 2, SIZE), (1, 0.1, 1, SIZE), (1, 0, 1, 16)],
)
def test_tracx(reinforcement, momentum, passes, alphabet):
    settings = {"reinforcement": reinforcement, "momentum": momentum, "passes": passes}
    reading, network, oracle = beside(tracx, TRACX, settings | {"alphabet": alphabet}, momentum)
    assert_agrees(
        reading,
        network,
        oracle,
        lambda codes, learns: plain.tracx_errors(oracle, codes, learns, 0.4, reinforcement),
        lambda codes: plain.tracx_errors(oracle, codes, False, np.inf, False)[-1],
        passes,
    )
    assert (reading.evidence < 0.2).sum() > 20, "There should be chunks to check."


def test_tracx_learns_from_chunks_more_often_as_reinforcement_rises():
    def weights(reinforcement):
        settings = TRACX.settings(criterion=2, reinforcement=reinforcement, rate=1e-5, alphabet=9)
        return tracx.run(CORPUS, settings, np.random.default_rng(0))[1].output.weights

    # At so low a rate, the changes simply add up.
    never, sometimes, always = map(weights, (0, 0.25, 1))
    share = np.vdot(sometimes - never, always - never) / np.vdot(always - never, always - never)
    assert share == pytest.approx(0.25, abs=0.06)


@pytest.mark.parametrize("steepness", [0.2197, 2])
def test_tracx2(steepness):
    settings = {"version": "tracx2", "steepness": steepness}
    reading, network, oracle = beside(tracx, TRACX, settings, 0.1, output_first=False)

    def errors_of(codes, learns):
        return plain.tracx2_errors(oracle, codes, learns, steepness)

    assert_agrees(reading, network, oracle, errors_of, lambda x: np.mean(errors_of(x, False)))


@pytest.mark.parametrize(("test", "hidden"), [("mean", None), ("last", 5), ("completion", 13)])
def test_srn(test, hidden):
    reading, network, oracle = beside(srn, SRN, {"test": test, "hidden": hidden}, 0.9)

    def test_error(codes):
        errors = plain.srn_errors(oracle, codes, False, test == "completion")
        return np.mean(errors) if test == "mean" else errors[-1]

    assert network.hidden.size[1] == (hidden or SIZE)
    assert_agrees(reading, network, oracle, lambda *x: plain.srn_errors(oracle, *x), test_error)


@pytest.mark.parametrize(("forgetting", "decay"), [(0, 0), (0.2, 0), (0.5, 0.01), (0.8, 0)])
def test_hebbian(forgetting, decay):
    settings = {"forgetting": forgetting, "weight_decay": decay, "noise": 0}
    corpus = CORPUS.tested_on(Corpus.of([(WORDS[1][0], "new", "newer", "new", WORDS[1][2])]))
    weights, evidence, familiarity = np.zeros((SIZE + 2, SIZE + 2)), [], []
    utterances = np.split(corpus.units, corpus.offsets[1:-1])
    for units, is_probe in zip(utterances, corpus.probes, strict=True):
        learning = () if is_probe else (0.05, decay)
        totals, gaps = plain.hebbian_steps(weights, units, forgetting, *learning)
        evidence += [*gaps, 1]
        familiarity.append(np.mean(totals) / (1 + np.mean(totals)) if is_probe else np.nan)
    reading = HEBBIAN.read(corpus, settings)
    assert reading.evidence == pytest.approx(evidence, abs=1e-4)
    assert reading.familiarity == pytest.approx(familiarity, abs=1e-4, nan_ok=True)
    state = HEBBIAN.train(corpus, settings).state
    places = [state[column].map(corpus.alphabet.index) for column in ("first", "second")]
    assert len(state) == np.count_nonzero(weights) // 2
    assert state["weight"].to_numpy() == pytest.approx(weights[*places], abs=1e-4)


def test_the_hebbian_noise_has_the_stated_deviation():
    # With no memory or inhibition, only its noise ties `a` to `b`, and half of that is clipped.
    settings = {"forgetting": 1, "excitation": 0, "inhibition": 0, "noise": 0.01, "rate": 1}
    [weight] = HEBBIAN.train(["a b"] * 20_000, settings).state["weight"]
    clipped_mean = 0.01 / np.sqrt(2 * np.pi)
    assert weight / 40_000 == pytest.approx(clipped_mean / 2, rel=0.04)


def test_tanh_is_within_a_millionth_and_never_saturates():
    given = np.append(np.linspace(-10, 10, 20_000), [0, 1e30, -1e30, 1e-9]).astype(np.float32)
    found = np.array([*map(tanh, given.tolist())], np.float32)
    assert abs(found - np.tanh(given.astype(float))).max() < 1e-6
    assert abs(found).max() < 1
