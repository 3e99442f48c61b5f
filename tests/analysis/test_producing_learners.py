"""Learners that produce, as participants in whole studies."""

import subprocess
import sys
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bidaku
from bidaku.analysis.learner_choice import able_learners, fittable_learners, learner_for
from bidaku.analysis.simulation import Simulator, simulated_rows
from bidaku.errors import UserError
from bidaku.study import draw_materials, draw_plan
from bidaku.study.export.columns import ExportColumns
from bidaku.study.plans.turns import paired
from tests.support.studies import study_of

LANGUAGE = """
title: A language
seed: 71
tables:
  words: {shape: CV.CV.CV, sounds: {C: [h, k, l, m, n, p, w], V: [a, e, i, o, u]}, count: 18}
items:
  rows: [{shape: [1, 2, 3], colour: [pink, blue, green], number: [1, 2]}]
  columns: {meaning: "{shape}-{colour}-{number}", picture: "{number} * shape-{shape}-{colour}"}
  labels: words
"""
PHASES = """
phases:
  - {name: training, task: listen, play: none, show: [picture, label], order: {repeats: 3}}
  - {name: test, task: typed, show: picture, play: none, key: label, alphabet: a-z}
"""
MATCH = """\
  - {name: match, task: choice, mix: partner, items: {foils: {count: 5, of: picture}}}
"""
ALONE = f"{LANGUAGE}participants_per_cell: 2{PHASES}"
CHAINS = f"{LANGUAGE}chains: {{count: 5, generations: 8, from: test, sample: 12}}{PHASES}"
GAME = ALONE + MATCH
VARIANTS = f"""
title: Two names
items:
  rows: [{{meaning: [{", ".join(f"thing{n}" for n in range(30))}], use: [1, 2, 3, 4]}}]
  columns: {{label: tef}}
chains: {{count: 6, generations: 20, from: test}}
phases:
  - {{name: training, task: listen, play: none, show: [meaning, label]}}
  - {{name: test, task: choice, play: none, show: meaning, answers: [tef, gos]}}
"""
RECALL = """
title: Recall
participants_per_cell: 1
language: {words: {forms: [ki.bu.du, la.to.bi, mo.di.pa, ta.ga.lu]}}
tables:
  strings:
    rows:
      - {kind: words, form: [ki.bu.du la.to.bi, mo.di.pa ta.ga.lu, ta.ga.lu ki.bu.du]}
      - {kind: random, form: [du.to.ki bi.bu.la, ga.mo.lu di.ta.pa, bu.lu.ki ga.du.ta]}
phases:
  - {name: training, task: listen, items: {sentences: 60}}
  - {name: test, task: typed, key: form, word_boundaries: no, items: strings, order: {repeats: 3}}
"""


def simulated(text, participants, *given, **more):
    study = study_of(text)
    rows = simulated_rows(study, participants, *given, **more)
    return pd.DataFrame(rows, columns=list(ExportColumns.of([study]).trials))


def structure(test):
    """The correlation of distances in form and in meaning."""
    pairs = list(combinations(zip(test["meaning"], test["response"], strict=True), 2))
    forms = [bidaku.edit_distance(a[1], b[1], normalised=True) for a, b in pairs]
    meanings = [np.sum(np.array(a[0].split("-")) != np.array(b[0].split("-"))) for a, b in pairs]
    return np.corrcoef(forms, meanings)[0, 1] if len(set(forms)) > 1 else 0


def test_a_study_of_chained_samplers_converges_to_their_prior():
    """Each of 30 things in 6 chains is a chain of its own, and starts with one name only."""
    table = simulated(VARIANTS, 120, settings={"alpha": 1}).query("phase == 'test'")
    last = table.query("generation == '20'").groupby(["chain", "meaning"])["response"]
    counts = np.bincount(last.agg(lambda said: (said == "tef").sum()), minlength=5)
    assert stats.chisquare(counts, 180 * stats.betabinom(4, 0.5, 0.5).pmf(range(5))).pvalue > 0.001
    assert (table.query("generation == '1'")["response"] == "tef").mean() > 0.8


def test_in_iterated_learning_error_falls_and_structure_rises():
    test = simulated(CHAINS, 40, seed=5).query("phase == 'test'")
    by_run = test.groupby(["generation", "chain"])
    error, ordered = by_run["normalised_distance"].mean(), by_run.apply(structure)
    assert (error["8"] < error["1"]).all()
    assert ordered["8"].mean() > ordered["1"].mean() + 0.2


def test_a_pair_comes_to_understand_each_other_only_by_aligning():
    game = GAME.replace("a-z}", "a-z, order: {repeats: 3}}").replace(
        "label], order: {repeats: 3}", "label]"
    )

    def late_success(alignment):
        turns = simulated(game, 8, settings={"alignment": alignment}).query("role == 'matcher'")
        return turns.loc[turns["turn"].astype(int) > 72, "correct"].astype(float).mean()

    assert late_success(0.8) > 0.9
    assert late_success(0) < 0.7


def trials_of(text):
    cell = study_of(text).cells[0]
    return cell, list(draw_plan(cell, draw_materials(cell, 1)).trials)


def game_trials():
    cell, trials = trials_of(GAME)
    turns = paired(trials[54:], trials[54:], True, cell.design.pairs)
    said = [replace(x, properties=x.properties | {"message": x.properties["label"]}) for x in turns]
    return cell, trials[:54] + said


@pytest.mark.parametrize("name", ["generalizer", "regularizer"])
def test_later_trials_never_change_an_answer(name):
    (cell, trials), simulator = game_trials(), Simulator(bidaku.learner_named(name), lapse=0.1)
    whole = simulator.answers(trials, cell, 1)
    for count in range(50, len(trials)):
        assert simulator.answers(trials[:count], cell, 1) == whole[:count]


@pytest.mark.parametrize("name", ["generalizer", "regularizer"])
def test_an_answer_owes_nothing_to_the_key_or_a_hidden_label(name):
    (cell, trials), simulator = game_trials(), Simulator(bidaku.learner_named(name))
    whole = simulator.answers(trials, cell, 1)
    matches = [(x, answer) for x, answer in zip(trials, whole, strict=True) if x.phase == "match"]
    assert np.mean([x.options[answer - 1] == x.key for x, answer in matches]) > 0.6
    for index, trial in list(enumerate(trials))[54:]:
        hidden = {x: "zuzu" for x in trial.properties if x.endswith("label")}
        blind = replace(trial, key="zuzu", options=("zuzu", "zuzu"))
        if trial.phase == "match":
            hidden |= {x: "0-0-0" for x in trial.properties if x.endswith("meaning")}
            blind = replace(trial, key=next(x for x in trial.options if x != trial.key))
        blind = replace(blind, properties=trial.properties | hidden)
        assert simulator.answers([*trials[:index], blind], cell, 1)[-1] == whole[index]


def test_a_stand_in_loads_nothing_heavy_and_answers_alike_in_every_process():
    code = f"""
import sys
from bidaku.analysis.simulation import simulated_rows
from bidaku.study import load_study
from bidaku.study.files.source import Source
study = load_study(Source.frozen("game", {{"game.yaml": {GAME!r}}}, None))
print([simulated_rows(study, 2, name) for name in ("generalizer", "regularizer")])
sys.exit(" ".join({{"numba", "pandas", "matplotlib"}} & set(sys.modules)) or 0)
"""
    first, second = (
        subprocess.check_output([sys.executable, "-c", code], env={"PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert first == second


@pytest.mark.parametrize(
    ("task", "forms"),
    [("typed, alphabet: a-z", {"shami", "kusho", "lope"}), ("speak", {"ʃa.mi", "ku.ʃo", "lo.pe"})],
)
def test_a_form_that_was_heard_is_typed_in_the_studys_spelling_or_said(task, forms):
    text = f"""
title: Naming
participants_per_cell: 1
spelling: {{ʃ: sh}}
items: {{rows: [{{form: [ʃa.mi, ku.ʃo, lo.pe]}}], pictures: shapes}}
phases:
  - {{name: training, task: listen, show: picture}}
  - {{name: test, task: {task}, show: picture, play: none, key: form}}
  - {{name: pick, task: choice, items: {{foils: {{count: 2, of: picture}}}}}}
"""
    table = simulated(text, 1, settings={"memory": 1}).query("phase != 'training'")
    assert table["correct"].all()
    assert set(table.query("phase == 'test'")["response"]) == forms


def test_the_regularizer_takes_the_study_of_two_particles():
    study = bidaku.load_study("regularization")
    settings = {"hypothesis": "maximum", "memory": 5}
    data = bidaku.simulate(study, participants=16, learner="regularizer", settings=settings)
    found = bidaku.variant_entropy(data, "correct", by=["ratio", "participant"])
    entropies = found.groupby("ratio", observed=True)["entropy"].mean()
    assert 0 < entropies["eight-two"] < 0.72
    assert entropies["eight-two"] < entropies["six-four"] < 0.97
    with pytest.raises(UserError, match="only produces"):
        bidaku.fit(data, ["regularizer"])


@pytest.mark.parametrize("learner", ["tp", "particle-filter"])
def test_a_segmenter_recalls_more_of_a_string_of_familiar_words(learner):
    test = simulated(RECALL, 6, learner).query("phase == 'test'")
    means = test.groupby("kind")[["syllable_recall", "trigram_recall"]].mean()
    assert (means.loc["words"] > means.loc["random"] + 0.15).all()
    assert test["syllable_recall"].nunique() > 3


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (ALONE, "generalizer"),
        (CHAINS, "generalizer"),
        (GAME, "generalizer"),
        (VARIANTS, "regularizer"),
        (RECALL, "particle-filter"),
    ],
    ids=["naming", "chains", "game", "variants", "recall"],
)
def test_the_default_learner_suits_the_study(text, name):
    assert learner_for(study_of(text)).name == name


def test_only_a_learner_that_produces_takes_a_game_and_only_the_others_are_fitted():
    study = study_of(GAME)
    assert [each.name for each in able_learners(study)] == ["regularizer", "generalizer"]
    assert "tp" in (names := [each.name for each in fittable_learners(study)])
    assert "generalizer" not in names
    with pytest.raises(UserError, match=r"cannot produce .* Choose from: regularizer, generalizer"):
        learner_for(study, "tp")
    with pytest.raises(UserError, match="cannot judge"):
        learner_for(bidaku.load_study("triplet-stream"), "generalizer")


def test_entropy_leaves_out_blank_and_late_answers():
    trials = pd.DataFrame(
        {
            "participant": [1, 1, 1, 1, 1, 1, 2],
            "noun": ["cow", "cow", "pig", "pig", "pig", "pig", "cow"],
            "response": ["fip", "fip", "fip", "tay", "", "fi", "tay"],
            "timed_out": [0, 0, 0, 0, 0, 1, None],
        }
    )
    found = bidaku.variant_entropy(trials, given="noun", by="participant")
    assert found.to_numpy() == pytest.approx(
        np.array([[1, 4, 2, 0.8113, 0.5, 0.3113], [2, 1, 1, 0, 0, 0]]), abs=1e-4
    )
    with pytest.raises(UserError, match=r"no column `nuon`\. Did you mean `noun`"):
        bidaku.variant_entropy(trials, given="nuon", by=())
