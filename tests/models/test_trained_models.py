"""`train`, and that a model's state is what decides its answers."""

from collections import Counter
from itertools import pairwise
from math import log, prod

import numpy as np
import pytest

from bidaku.errors import UserError
from bidaku.language.corpus import Corpus
from bidaku.language.features import features_from_text
from bidaku.language.word_lists import parse_word_list
from bidaku.models import LEARNERS, Learner, Options, Reading
from bidaku.models.phonotactics import train_mgl
from bidaku.models.segmentation.gibbs import sampler
from tests.models.languages import QUICK, lexicon, sentences
from tests.models.morphophonology.test_participant import DEVOICED

GOLD = sentences(lexicon(0), 60, 0)
SPEECH = Corpus.of_segmented(GOLD)
ITEMS = [*lexicon(0), *(each.units[1:4] for each in GOLD[:8]), GOLD[0].units]
WORDS = ["papi", "ʃaʃi", "gagi", "nani", "kasi", "madʒi", "dʒaki", "sami"]


def trained(name, exposure=SPEECH, **settings):
    return LEARNERS[name].train(exposure, QUICK.get(name, {}) | settings, seed=1)


def by_pair(model, column):
    rows = model.state[["first", "second", column]].to_numpy()
    return {(first, second): value for first, second, value in rows}


def tokens(name, **settings):
    ends = trained(name, **settings).ends
    found = (SPEECH.segmentation(index, ends) for index in range(len(SPEECH)))
    return Counter(".".join(word) for each in found for word in each.words)


@pytest.mark.parametrize("name", [name for name, each in LEARNERS.items() if each.kernel])
def test_a_trained_model_answers_as_the_learner_does_in_a_study(name):
    learner, heard = (
        LEARNERS[name],
        Corpus.of([(x,) for x in DEVOICED]) if name == "mdl" else SPEECH,
    )
    corpus = heard.tested_on(Corpus.of(ITEMS[:-1]))
    ends, familiarity = learner.learn(corpus, QUICK.get(name), 1)
    model = trained(name, heard)
    judged = [each.familiarity for each in model.judgments(ITEMS[:-1])]
    assert judged == pytest.approx(familiarity[len(heard) :])
    if learner.segments:
        expected = [str(corpus.segmentation(x, ends)) for x in range(len(heard), len(corpus))]
        assert list(model.predict(ITEMS[:-1]).segmentation) == expected
    assert len(model.state) > 0
    assert learner.title in repr(model)
    assert len(repr(model).splitlines()) < 15


def test_tp_multiplies_the_probabilities_in_its_state():
    model = trained("tp")
    tp = by_pair(model, "probability")
    for item in ITEMS:
        assert model.score(item) == pytest.approx(prod(tp[pair] for pair in pairwise(item)))


@pytest.mark.parametrize(
    ("name", "column", "of_pair"),
    [("tp-batch", "ftp", lambda p: p), ("dibs", "boundary_probability", lambda p: 1 - p)],
)
def test_the_batch_pair_learners_use_the_probabilities_in_their_state(name, column, of_pair):
    model = trained(name)
    values = by_pair(model, column)
    for item in ITEMS:
        assert model.score(item) == pytest.approx(prod(of_pair(values[x]) for x in pairwise(item)))


def test_parsers_weights_give_its_familiarities():
    model = trained("parser", forgetting=0.008)
    weights = dict(model.state.to_numpy())
    assert len(weights) > 12
    for chunk in {*weights, *map(".".join, ITEMS)}:
        weight = weights.get(chunk, 0)
        assert model.score(chunk) == pytest.approx(weight / (weight + 1))


def test_puddles_counts_give_its_familiarities():
    model = trained("puddle", [str(each) for each in GOLD] + [*map(".".join, lexicon(0))] * 2)
    counts = model.state.set_index("string").to_dict()
    for item in ITEMS:
        word = counts["word"].get(".".join(item), 0)
        begins = counts["beginning"].get(".".join(item[:2]), 0) > 0
        ends = counts["ending"].get(".".join(item[-2:]), 0) > 0
        assert model.score(item) == pytest.approx((word / (word + 1) + begins + ends) / 3)


@pytest.mark.parametrize(
    ("name", "settings"),
    [("unigram-gibbs", {}), ("particle-filter", {"model": "unigram", "particles": 1})],
)
def test_a_unigram_lexicon_gives_the_odds_of_each_word(name, settings):
    model = trained(name, alpha0=20, **settings)
    counts, units = dict(model.state.to_numpy()), len(SPEECH.alphabet)
    for word, judgment in zip(counts, model.judgments(counts), strict=True):
        base = (0.5 / units) ** len(word.split("."))
        odds = (counts[word] / base + 20) / (sum(counts.values()) + 20)
        assert judgment.familiarity == pytest.approx(odds / (1 + odds))


@pytest.mark.parametrize("name", ["unigram-gibbs", "bigram-gibbs"])
def test_a_samplers_lexicon_is_that_of_its_last_sample(name):
    state = trained(name).state
    assert dict(zip(state.word, state["count"], strict=True)) == tokens(name)


def test_each_particles_lexicon_covers_all_that_was_heard():
    state = trained("particle-filter", rejuvenation=2).state
    assert (state["count"] @ state.word.str.split(".").map(len)) == pytest.approx(len(SPEECH.units))
    assert (state.tables <= state["count"] + 1e-9).all()


@pytest.mark.parametrize(("grammar", "level"), [("words", "word"), ("collocations", "collocation")])
def test_the_adaptor_grammars_cache_is_that_of_its_last_sample(grammar, level):
    settings = {"grammar": grammar, "report": grammar, "samples": 1}
    state = trained("adaptor-grammar", **settings).state.query("level == @level")
    found = dict(zip(state.string, state["count"], strict=True))
    assert found == tokens("adaptor-grammar", **settings)


@pytest.mark.parametrize("order", [2, 3])
def test_ngram_scores_by_the_probabilities_in_its_state(order):
    model = trained("ngram", WORDS, tier="all", order=order)
    chance, path = (
        dict(model.state[["ngram", "probability"]].to_numpy()),
        "#" * (order - 1) + "papi#",
    )
    runs = [" ".join(path[start : start + order]) for start in range(5)]
    assert model.score("papi") == pytest.approx(sum(log(chance[run]) for run in runs))


def test_maxent_adds_the_weights_in_its_state():
    model = trained("maxent", WORDS, tier="consonants", constraints="pairs")
    weights, judgment = dict(model.state[["constraint", "weight"]].to_numpy()), model.judge("kaka")
    assert judgment.score == pytest.approx(-sum(weights[x] for x in judgment.reason.split("; ")))


def test_mgl_judges_by_the_patterns_in_its_state():
    model = train_mgl(WORDS, tier="consonants", patterns="simple", interval="none")
    assert model.verdict("keku").reason == "[ ]ᵢ[ ]ᵢ = 0.0625"
    assert model.state.set_index("constraint").weight["[ ]ᵢ[ ]ᵢ"] == 0.0625


def test_stage_shows_the_tier_that_it_segments_on_and_the_one_that_it_judges_on():
    assert set(trained("stage").state.tier) == {"all", "consonants"}


def test_mdl_shows_its_lexicon_and_rules():
    model = trained("mdl", DEVOICED)
    assert "rad" in set(model.state.entry)
    [rule] = model.state.query("part == 'rule 1'").entry
    assert f"1. {rule}" in model.grammar
    assert model.score("mut") > model.score("mud")


def test_one_text_is_judged_as_one_item():
    model = trained("tp", ["pata"])
    assert model.judgments("pat") == [model.judge("pat")]


def test_a_sampler_is_not_trained_again_for_each_question(monkeypatch):
    model = trained("unigram-gibbs")
    monkeypatch.delattr(sampler, "new_chain")
    assert model.segment(GOLD[0].units) == model.segment(GOLD[0].units)


def test_a_model_trained_with_a_generator_stays_the_same_model():
    model = LEARNERS["parser"].train(SPEECH, {"forgetting": 0.008}, np.random.default_rng(0))
    chunk, weight = model.state.iloc[0]
    assert model.score(chunk) == pytest.approx(weight / (weight + 1))


def test_nobody_pays_for_a_state_that_is_not_looked_at():
    class Settings(Options):
        least: int = 1

    asked = []

    def read(corpus, settings, rng):
        return Reading.blank(corpus).with_state(lambda: asked.append(1) or {"word": ["<b>"]})

    learner = Learner("own", "<i>", Settings, read, "least", (1,), judges=False)
    learner.read(SPEECH)
    model = learner.train(SPEECH)
    model.segment("ba di")
    assert not asked
    assert "&lt;i&gt;" in model._repr_html_()
    assert "&lt;b&gt;" in model._repr_html_()
    with pytest.raises(UserError, match="cannot judge"):
        model.score("ba di")


@pytest.mark.parametrize(
    ("heard", "item", "units"),
    [
        (["bi.da ku.pa", "ku.pa"], "kupabida", "ku pa bi da"),
        (["bi da ku pa", "ku"], "ku.pa zo", "ku pa zo"),
        ([("bi", "da"), ("ku",)], "bida", "bi da"),
        (["tʃaɪda", "kupa"], "tʃaɪ zo", "tʃ aɪ z o"),
    ],
)
def test_items_are_split_as_the_exposure_was(heard, item, units):
    assert trained("tp", heard).segment(item).units == tuple(units.split())


def test_any_learner_hears_a_word_list_as_often_as_it_says():
    table = features_from_text("segment,f,g\nSH,+,+\nA,+,-\n0,-,+", "table")
    listed = parse_word_list(b"SHA 3\nSH0 1\nA0 0", "list.txt", table)
    assert (
        trained("tp", listed).score("SH A") == trained("tp", {"pa": 3, "pi": 1}).score("pa") == 0.75
    )


def test_a_word_list_has_its_own_defaults_and_a_corpus_does_not():
    assert (trained("mgl", WORDS).settings.tier, trained("mgl").settings.tier) == (
        "each",
        "consonants",
    )


@pytest.mark.parametrize(
    ("heard", "problem"),
    [
        ("ba di", "as a list"),
        ([], "no words to learn from"),
        (["ba di", " "], "item 2 is empty"),
        ({"pa": 0.5}, "whole numbers"),
        ({"pa": 10**9}, "at most 20,000,000 units"),
        ({"pa": -1}, "from 0 to"),
    ],
)
def test_bad_exposure_is_refused(heard, problem):
    with pytest.raises(UserError, match=problem):
        trained("tp", heard)
