"""Chains and pairs in a study file, in plans, and in a simulation with no database."""

from collections import Counter

import pytest

from bidaku.analysis.learner_choice import learner_for
from bidaku.analysis.simulation import Simulator
from bidaku.errors import UserError
from bidaku.study import check_study, draw_materials, draw_plan
from bidaku.study.plans.generations import Generation, first_language, produced
from bidaku.tasks.trial import ScoredResponse
from tests.support.linked import MATCH, TEST, TRAINING, chain, game, linked
from tests.support.studies import study_of

HOMONYMS = [("1-1", "ki"), ("1-2", "ki"), ("2-1", "ki"), ("2-2", "mo")]
VARIATION = """
title: Two names
voice: {consonant_ms: 20, vowel_ms: 40}
items:
  rows: [{meaning: cup, picture: shape-1, label: [ki, ki, ki, mo], one: ki, other: mo}]
  columns: {form: "{label}"}
tables: {objects: {from: items, count: 1}}
chains: {count: 1, generations: 3, from: test}
phases:
  - {name: training, task: listen, show: picture}
  - {name: test, task: choice, items: objects, options: [one, other], order: {repeats: 4}}
"""


def trials_of(study, phase, generation, person=1):
    plan = draw_plan(
        study.cells[0], draw_materials(study.cells[0], 1), person, generation=generation
    )
    return [trial for trial in plan.trials if trial.phase == phase]


def rows_of(study, people):
    return [row for _, row in Simulator(learner_for(study)).take(study, people)]


def test_a_bottleneck_is_one_sample_for_a_generation_and_the_test_has_every_meaning():
    study = chain(more="sample: 2")

    def sample(number, person):
        trials = trials_of(study, "training", Generation(1, number), person)
        return frozenset(trial.properties["meaning"] for trial in trials)

    assert sample(1, 1) == sample(1, 2)
    assert len({sample(number, 1) for number in range(1, 9)}) > 1
    tested = {
        x.properties["meaning"]: x.properties["seen"]
        for x in trials_of(study, "test", Generation())
    }
    assert len(tested) == 4
    assert {meaning for meaning, seen in tested.items() if seen == "yes"} == sample(1, 1)


@pytest.mark.parametrize("offered", ["label", "picture", "meaning"])
def test_no_meaning_gets_through_the_bottleneck_as_a_foil_in_training(offered):
    practice = f"""{{name: training, task: choice, play: none, show: label, written: yes,
      feedback: yes, items: {{foils: {{of: {offered}}}}}, order: {{repeats: 2}}}}"""
    study = chain(practice, TEST, more="sample: 2")
    for person in range(5):
        trials = trials_of(study, "training", Generation(), person)
        assert {option for x in trials for option in x.options} == {x.key for x in trials}


@pytest.mark.parametrize(("homonyms", "taught"), [("keep", 4), ("drop", 2)])
def test_the_filter_leaves_one_meaning_for_each_label(homonyms, taught):
    study, heir = chain(more=f"homonyms: {homonyms}"), Generation(1, 2, HOMONYMS)
    labels = [trial.properties["label"] for trial in trials_of(study, "training", heir)]
    assert (len(labels), set(labels)) == (taught, {"ki", "mo"})
    assert {(x.properties["meaning"], x.key) for x in trials_of(study, "test", heir)} == {*HOMONYMS}


def test_the_last_answer_is_passed_on_and_one_that_ran_out_of_time_is_not():
    study = chain()
    by_meaning = {x.properties["meaning"]: x for x in trials_of(study, "test", Generation())}
    moves = [
        (by_meaning["1-1"], ScoredResponse("pa")),
        (by_meaning["1-1"], ScoredResponse("pu")),
        (by_meaning["2-2"], ScoredResponse("n", False, {"timed_out": 1})),
    ]
    assert produced(study.shared.chains, HOMONYMS, moves) == [("1-1", "pu"), *HOMONYMS[1:]]


def test_variants_pass_on_in_their_proportions_and_what_is_made_from_them_follows():
    study = study_of(VARIATION)
    cell, answers = study.cells[0], ["mo", "ki", "mo", "mo"]
    learnt = first_language(cell.design, check_study(study)[0][0])
    moves = zip(trials_of(study, "test", Generation()), map(ScoredResponse, answers), strict=True)
    heir = Generation(1, 2, produced(cell.design.chains, learnt, moves))
    assert Counter(x.sounds[0] for x in trials_of(study, "training", heir)) == Counter(answers)


def test_simulated_chains_pass_on_what_was_produced_and_start_anew_at_their_end():
    rows = rows_of(chain(count=2, generations=3), 8)
    said = {
        (x["chain"], int(x["generation"]), x["meaning"]): x["response"]
        for x in rows
        if x["phase"] == "test"
    }
    assert Counter(name for name, _, _ in said) == {"1": 12, "2": 12, "3": 4, "4": 4}
    for x in (row for row in rows if row["generation"] != "1"):
        assert x["label"] == said[x["chain"], int(x["generation"]) - 1, x["meaning"]]


def test_simulated_partners_each_direct_every_item_and_agree_on_every_turn():
    rows = [row for row in rows_of(game(), 3) if "turn" in row]
    assert {(x["participant"], x["partner"]) for x in rows} == {(1, 2), (2, 1), (3, 4), (4, 3)}
    directed = {(x["participant"], x["meaning"]) for x in rows if x["role"] == "director"}
    assert len(directed) == 4 * 4
    turns = Counter((x["pair"], x["turn"], x["meaning"], x["message"], x["success"]) for x in rows)
    assert set(turns.values()) == {2}


def test_a_game_has_prompts_that_fit_unless_the_file_gives_its_own():
    study = game(but(TEST, "prompt: Nomme ceci."), MATCH)
    prompts = [trials_of(study, x, Generation())[0].display["prompt"] for x in ("test", "match")]
    assert prompts == ["Nomme ceci.", "Which one does your partner mean?"]


def but(phase, more):
    return f"{phase[:-1]}, {more}}}"


@pytest.mark.parametrize(
    ("study", "message"),
    [
        (lambda: linked(TRAINING), "participants_per_cell.* is needed"),
        (lambda: chain(participants_per_cell=5), "the chains take 3 people"),
        (lambda: chain(TRAINING), "chains.from.*no such phase"),
        (lambda: chain(more="sample: 5"), "chains.sample.*only 4"),
        (lambda: chain(more="table: words"), "chains.table.*no such table"),
        (lambda: chain(TRAINING, TEST.split(", alphabet")[0] + "}"), "Limit it with an `alphabet`"),
        (lambda: chain("{name: test, task: rating, show: picture}"), "must be typed, or chosen"),
        (lambda: chain("{name: a, task: listen, play: label}", TEST), "the labels are played"),
        (lambda: study_of(VARIATION.replace("other: mo", "other: pu")), "the labels are played"),
        (lambda: study_of(VARIATION.replace("meaning", "gloss")), "no column `meaning`"),
        (lambda: study_of(VARIATION.replace("label", "name")), "no column `label`"),
        (lambda: game(TRAINING, but(TEST, "feedback: yes"), MATCH), "shows each outcome"),
        (
            lambda: game(TEST, MATCH, TEST.replace("test", "b"), MATCH.replace("match", "c")),
            "one game",
        ),
        (
            lambda: game(
                "{name: a, task: choice, show: picture, options: [label, picture], play: none}",
                MATCH,
            ),
            "must be text",
        ),
        (
            lambda: study_of(
                VARIATION.partition("items:")[0] + "participants_per_cell: 2\n"
                "items: {rows: [{form: [ka mi, lo pu]}]}\nphases:\n"
                "  - {name: a, task: typed, key: form, alphabet: 'a-z '}\n"
                "  - {name: b, task: word-by-word, play: none, mix: partner}"
            ),
            "a turn is one answer",
        ),
        (lambda: game(factors="{role: [a, b]}"), "factors.role: .*already has a column"),
        (lambda: game(script="glyphs"), "same language"),
    ],
)
def test_a_link_that_could_not_work_is_refused_with_its_cause(study, message):
    with pytest.raises(UserError, match=message):
        check_study(study())
