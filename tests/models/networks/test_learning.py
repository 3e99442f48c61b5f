"""What the networks learn, and what they make of unusual input."""

import time

import numpy as np
import pytest

import bidaku
from bidaku.errors import UserError
from bidaku.language.corpus import Corpus
from bidaku.language.segmentation import Segmentation
from bidaku.models.networks import HEBBIAN, SRN, TRACX, srn, tracx
from bidaku.models.progress import watching
from bidaku.testing import check_learner
from tests.models.languages import familiarities, token_f

WORDS, PART_WORDS = ["abc", "def", "ghi", "jkl"], ["cde", "fgh", "ijk", "lab"]
TRACX2 = {"version": "tracx2"}

each_network = pytest.mark.parametrize(
    ("learner", "settings"),
    [(TRACX, {}), (TRACX, TRACX2), (SRN, {}), (HEBBIAN, {})],
    ids=["tracx", "tracx2", "srn", "hebbian"],
)


def drawn(count, seed):
    """Words in random order, never twice running."""
    steps = np.random.default_rng(seed).integers(1, len(WORDS), count)
    return [WORDS[index] for index in np.cumsum(steps) % len(WORDS)]


def scores(learner, stream, items, settings, seed=0):
    return familiarities(learner, [tuple(stream)], [*map(tuple, items)], settings, seed)


@pytest.mark.parametrize(
    ("learner", "settings"),
    [
        (TRACX, {**TRACX2, "passes": 2}),
        (TRACX, {"alphabet": 40, "threshold": 0.2}),
        (SRN, {"hidden": 5, "test": "completion"}),
        (SRN, {"hidden": 50, "alphabet": 33}),
    ],
)
def test_other_settings_pass_the_checks(learner, settings):
    check_learner(learner, settings)


@pytest.mark.parametrize(
    ("learner", "settings"),
    [
        (TRACX, {}),
        (TRACX, {**TRACX2, "steepness": 1, "error": "largest"}),
        (SRN, {}),
        (HEBBIAN, {}),
    ],
)
def test_words_beat_part_words_after_a_stream(learner, settings):
    found = np.array(
        [
            scores(learner, "".join(drawn(180, x)), WORDS + PART_WORDS, settings, x)
            for x in range(20)
        ]
    )
    assert (found[:, :4].mean(axis=1) > found[:, 4:].mean(axis=1)).sum() >= 15


@pytest.mark.parametrize(("learner", "learns"), [(TRACX, True), (SRN, False)])
def test_tracx_uses_backward_probabilities_and_the_srn_does_not(learner, learns):
    words = ["xa", "yd", "zg"] * 3 + ["xb", "xc", "ye", "yf", "zh", "zi"]
    items = [*words[9:], "ax", "ay", "dy", "dz", "gx", "gz"]
    leads = []
    for seed in range(20):
        stream = "".join(np.random.default_rng(seed).permutation(words * 70))
        found = scores(learner, stream, items, {}, seed)
        leads.append(found[:6].mean() - found[6:].mean())
    assert (np.mean(leads) > 0) == learns


def late_token_f(learner, sentences, settings):
    gold = [Segmentation.parse(" ".join(map(".".join, drawn(4, x)))) for x in range(sentences)]
    return np.mean([token_f(learner, gold, settings, seed)[-50:] for seed in range(10)])


@pytest.mark.parametrize(("learner", "gain"), [(TRACX, 0.1), (SRN, 0.5), (HEBBIAN, 0.5)])
def test_learning_improves_the_segmentation(learner, gain):
    assert late_token_f(learner, 100, {}) > late_token_f(learner, 100, {"rate": 0}) + gain


def test_weight_decay_saves_the_hebbian_network_from_saturating():
    assert late_token_f(HEBBIAN, 1000, {}) < 0.1
    assert late_token_f(HEBBIAN, 1000, {"weight_decay": 0.001}) > 0.9


@each_network
def test_a_threshold_replaces_the_peaks(learner, settings):
    corpus = Corpus.of([tuple("".join(drawn(100, 0)))])
    reading = learner.read(corpus, {**settings, "threshold": 0.3})
    assert (reading.ends == (reading.evidence > 0.3)).all()
    assert 0 < reading.ends.mean() < 1


@each_network
def test_nothing_depends_on_a_later_unit_of_the_same_stream(learner, settings):
    stream = tuple("".join(drawn(50, 0)))
    short, long = (
        learner.read(Corpus.of([stream + x]), settings) for x in ((), tuple("mnopqrstu"))
    )
    assert (short.evidence[:-1] == long.evidence[: len(stream) - 1]).all()


@each_network
def test_the_order_of_the_alphabet_plays_no_part(learner, settings):
    corpus = Corpus.of([tuple("".join(drawn(50, 0))), tuple("azb")], [False, True])
    reverse = Corpus(12 - corpus.units, corpus.offsets, corpus.alphabet[::-1], corpus.probes)
    one, other = (learner.read(each, settings) for each in (corpus, reverse))
    assert (one.evidence == other.evidence).all()
    assert one.familiarity[1] == other.familiarity[1]


@each_network
def test_unheard_units_are_unfamiliar_and_alike(learner, settings):
    word, new, other = scores(learner, "".join(drawn(400, 0)), ["abc", "xyz", "zyw"], settings)
    assert word > new + 0.01
    assert new == pytest.approx(other, abs=0.002)


@pytest.mark.parametrize(("forgetting", "learns"), [(0, False), (0.8, True), (1, False)])
def test_the_hebbian_network_needs_some_forgetting_but_not_too_much(forgetting, learns):
    settings = {"forgetting": forgetting}
    runs = [scores(HEBBIAN, "".join(drawn(400, x)), ["abc", "bcd"], settings, x) for x in range(60)]
    wins = np.mean([word > part_word for word, part_word in runs])
    assert wins > 0.95 if learns else wins < 0.75


@pytest.mark.parametrize("learner", [TRACX, SRN])
def test_the_state_has_the_scores_of_the_strings_heard(learner):
    model = learner.train([" ".join("".join(drawn(400, 0)))])
    state = model.state
    assert state["familiarity"].tolist() == model.predict(state["string"])["score"].tolist()
    assert state["error"].is_monotonic_increasing
    assert state["string"][0].replace(".", "") in " ".join(WORDS)
    assert state.set_index("string")["count"]["a.b"] == drawn(400, 0).count("abc")


@pytest.mark.parametrize(("learner", "settings"), [(TRACX, {}), (SRN, {}), (HEBBIAN, {"noise": 0})])
def test_utterances_of_one_unit_leave_an_empty_state(learner, settings):
    assert learner.train([("ba",), ("di",)], settings).state.empty


@pytest.mark.parametrize(
    ("learner", "settings"),
    [
        (TRACX, {"rate": 10, "momentum": 0.999, "spread": 10}),
        (SRN, {"rate": 10, "momentum": 0.999, "spread": 10}),
        (HEBBIAN, {"rate": 10, "forgetting": 0, "excitation": 100, "inhibition": 0, "noise": 10}),
    ],
)
def test_extreme_settings_still_give_shares(learner, settings):
    reading = learner.read(
        Corpus.of([tuple("".join(drawn(3000, 0))), tuple("abc")], [0, 1]), settings
    )
    shares = np.append(reading.evidence, reading.familiarity[1])
    assert ((shares >= 0) & (shares <= 1)).all()


@each_network
@pytest.mark.parametrize(
    ("types", "tokens", "limit"),
    [(2001, 2001, "at most 2,000 different"), (2000, 10**6, "limit is")],
)
def test_too_much_input_is_refused_at_once(learner, settings, types, tokens, limit):
    units = np.arange(tokens, dtype=np.int32) % types
    corpus = Corpus(units, np.array([0, tokens]), tuple(map(str, range(types))), np.array([False]))
    learner.read(Corpus.of([("a", "b")]))
    began = time.process_time()
    with pytest.raises(UserError, match=limit):
        learner.read(corpus, settings)
    assert time.process_time() - began < 1


@pytest.mark.parametrize("learner", [TRACX, SRN])
def test_an_alphabet_that_is_too_small_is_refused(learner):
    with pytest.raises(UserError, match="alphabet: is 2, but the input has 3"):
        learner.train(["a b c"], {"alphabet": 2})


@each_network
def test_reports_of_progress_do_not_change_the_result(learner, settings, monkeypatch):
    corpus, reports = Corpus.of([tuple("".join(drawn(4, seed))) for seed in range(50)]), []
    whole = learner.read(corpus, settings)
    monkeypatch.setattr("bidaku.models.networks.listening._UPDATES_BETWEEN_REPORTS", 20_000)
    with watching(lambda *report: reports.append(report)):
        assert (learner.read(corpus, settings).evidence == whole.evidence).all()
    assert len(reports) > 3


def test_the_nonadjacent_study_is_learned_by_its_own_learner():
    study = bidaku.load_study("nonadjacent")

    def accuracy(*learner):
        trials = bidaku.simulate(study, 48, *learner, seed=0).table.frame
        return trials.loc[trials["phase"] == "test", "correct"].mean()

    assert accuracy() > 0.57 > accuracy("tp")


@pytest.mark.parametrize("module", [tracx, srn])
def test_a_network_that_has_heard_nothing_needs_no_code_of_its_own(module):
    learner = bidaku.learner_named(module.__name__.rpartition(".")[2])
    for is_probe in (False, True):
        learner.read(Corpus.of([("a", "b")], [is_probe]))
    assert len(module._listen.signatures) == 1
