from itertools import product

import numpy as np
import pytest

from bidaku.analysis.simulation import simulated_rows
from bidaku.errors import UserError
from bidaku.language.corpus import Corpus
from bidaku.language.segmentation import Segmentation
from bidaku.models import learner_named
from bidaku.study import load_study
from bidaku.study.export.columns import ExportColumns
from bidaku.study.files.source import built_in_names
from bidaku.tasks.item_phase import with_referent
from tests.models.languages import familiarities
from tests.models.phonotactics.lessons import PROBES, identity_lesson
from tests.support.learners import PHONOTACTIC, train


def accuracy(name, learner, settings=None):
    study = load_study(name)
    columns = ExportColumns.of([study]).trials
    rows = [
        dict(zip(columns, row, strict=True)) for row in simulated_rows(study, 1, learner, settings)
    ]
    judged = [row for row in rows if row["task"] in ("choice", "yes-no")]
    assert judged
    assert all(row["response"] for row in judged)
    return np.mean([bool(row["correct"]) for row in judged])


@pytest.mark.parametrize("name", built_in_names())
def test_each_learner_takes_each_study_that_asks_for_judgments(name):
    if load_study(name).shared.chains:
        with pytest.raises(UserError, match="cannot produce a language"):
            simulated_rows(load_study(name), 1, "stage")
    elif {phase.task for phase in load_study(name).phases} & {"choice", "yes-no"}:
        for learner in PHONOTACTIC:
            # The search among classes takes seconds for a large inventory, and is tested apart.
            accuracy(name, learner, {"patterns": "simple"} if learner == "mgl" else None)
    else:
        assert simulated_rows(load_study(name), 1, "stage")


@pytest.mark.parametrize("learner", PHONOTACTIC)
def test_harmony_is_learned_on_the_vowel_tier(learner):
    assert accuracy("vowel-harmony", learner, {"tier": "vowels"}) > 0.9


@pytest.mark.parametrize("learner", PHONOTACTIC)
def test_a_study_and_a_word_list_give_the_same_judgments(learner):
    settings = {"tier": "consonants"} | ({"constraints": "pairs"} if learner == "maxent" else {})
    heard = [(word[:2], word[2:]) for word in identity_lesson(1)] * 4
    found = familiarities(learner_named(learner), heard, [(word[:2], word[2:]) for word in PROBES])
    model = train(learner, identity_lesson(4), None, settings)
    assert found == pytest.approx([model.judge(word).familiarity for word in PROBES])
    assert 0 < found[3] < found[1] < 1


@pytest.mark.parametrize("learner", ["mgl", "maxent", "stage"])
def test_an_unknown_phone_is_refused_unless_it_is_kept_or_in_a_table(learner):
    heard, probes = [("pa", "ta"), ("ʂa", "pa"), ("ta", "ʂa")] * 9, [("ʂa", "pa"), ("pa", "ʂa")]
    with pytest.raises(UserError, match="Utterance 2: “ʂ” in “ʂa”"):
        familiarities(learner_named(learner), heard, probes)
    table = "segment,syllabic,place\na,+,0\np,-,lips\nt,-,tip\nʂ,-,curled"
    for settings in ({"unknown": "keep"}, {"features": table}):
        attested, new = familiarities(learner_named(learner), heard, probes, settings)
        assert attested > new


@pytest.mark.parametrize(
    "picture", ["dog.png", "shape-3-red", "glyph-12", "hop.mp4", "2 * shape-1"]
)
def test_any_picture_is_one_symbol_and_no_string_of_phones(picture):
    heard = Segmentation.parse(with_referent("pa.ta", picture)).units
    state = learner_named("ngram").train(Corpus.of([heard]), {"tier": "all"}).state
    assert set(" ".join(state.ngram).split()) == {"#", "p", "a", "t", heard[1]}
    assert familiarities(learner_named("mgl"), [heard] * 3, [heard]) > 0.5


@pytest.mark.parametrize("learner", PHONOTACTIC)
@pytest.mark.parametrize(
    "words", [["a"], ["pa"], ["aa", "a"], ["pt"] * 3, {"pata": 10**9, "ka": 1}]
)
def test_any_word_gets_a_finite_score_after_any_training(learner, words):
    model = train(learner, words)
    for word in ["a", "t", "ʒøʒø", "pata" * 25]:
        assert np.isfinite(model.judge(word)[:2]).all()
    assert str(model)


def test_mgl_learns_from_words_with_one_segment_on_the_tier():
    heard = [("pa",), ("ta",), ("ka",)] * 4
    attested, new = familiarities(learner_named("mgl"), heard, [("pi",), ("mi",)])
    assert attested > new


def test_the_seed_decides_only_where_stage_cuts():
    stage = learner_named("stage")
    words = [(word[:2], word[2:]) for word in [*identity_lesson(1), *PROBES]]
    corpus = Corpus.of(words, [False] * 8 + [True] * 4)
    first, second = (stage.read(corpus, seed=seed).familiarity[8:] for seed in (1, 2))
    assert stage.random_only_in_cuts
    assert np.array_equal(first, second)


@pytest.mark.parametrize("edges", ["yes", "no"])
def test_mgl_finds_long_words_no_more_familiar_than_short_ones(edges):
    model = train("mgl", {"ptk": 3, "ppt": 2, "kk": 4}, None, {"edges": edges})
    means = [
        np.mean([np.exp(model.judge(word).log_odds) for word in product("ptk", repeat=length)])
        for length in (2, 3, 5)
    ]
    assert means == pytest.approx([means[0]] * 3)


def test_tiers_add_their_scores_and_average_their_log_odds():
    heard = identity_lesson(2)
    tiers = ("all", "consonants", "vowels", "each")
    *apart, each = (train("ngram", heard, None, {"tier": x}).judge("pipa")[:2] for x in tiers)
    assert each == pytest.approx(np.sum(apart, axis=0) / [1, 3])
