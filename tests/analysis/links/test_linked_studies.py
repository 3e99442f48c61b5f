"""Simulated chains, pairs and sittings, from their study files to their reports."""

import pytest

import bidaku
from bidaku.analysis.declared.check import check_analyses
from bidaku.analysis.links.generations import generations_in
from bidaku.analysis.links.independence import ignored_links
from bidaku.analysis.report.methods.links import describe_links, real_delays
from bidaku.analysis.trial_table import TrialTable
from bidaku.errors import UserError
from tests.support.reviews import concerns
from tests.support.small_chains import chained, game
from tests.support.studies import study_of, tiny

CHAIN_OF_PAIRS = "chains: {count: 2, generations: 3, from: test}\n"
VARIANTS = """
    title: Two names
    contact: lab@example.org
    chains: {count: 2, generations: 4, from: test}
    items:
      rows: [{meaning: thing, picture: shape-1, label: [zef, nuk], use: [1, 2, 3, 4, 5]}]
      columns: {one: zef, other: nuk}
    phases:
      - {name: training, task: listen, play: none, show: [picture, label], prompt: Learn.}
      - {name: test, task: choice, show: picture, written: yes, options: [one, other]}
"""
POWER = {"formula": "correct ~ 1 + (1 | participant)", "participants": [8], "experiments": 2}


@pytest.mark.parametrize("study", [chained("sample: 2"), game(CHAIN_OF_PAIRS)])
def test_a_last_generation_is_read_from_its_answers_as_the_next_one_would_get_it(study):
    table = bidaku.simulate(study, study.shared.participants_per_cell, lapse=0.5).table
    cut_short = table.where(table.frame["generation"] != "3")

    whole = [each for each in generations_in(table, study) if each.number < 3]
    assert generations_in(cut_short, study) == generations_in(cut_short) == whole
    assert whole[1].language != whole[2].language


def test_the_methods_tell_of_the_chains_and_declare_a_confederate():
    chains = describe_links(chained("sample: 3, homonyms: drop, approve: yes"))
    with_learner = describe_links(
        game("participants_per_cell: 1\npairs: {confederate: generalizer}")
    )

    assert "1 transmission chain, of 3 generations with one participant in each" in chains
    assert all(each in chains for each in ("3 of the meanings", "shared a label", "approved"))
    assert "partner was a confederate, and not a person" in with_learner
    assert "waiting room" in describe_links(game())
    assert "waiting room" not in with_learner
    assert describe_links(tiny()) == ""


def test_the_methods_give_the_real_delays_of_people_alone():
    columns = ["participant", "simulated", "trial", "sitting", "delay_hours"]
    rows = [[n, 0, 1, 1, None] for n in (1, 2, 3)]
    rows += [
        [1, 0, 2, 2, 20],
        [1, 0, 3, 2, 20],
        [2, 0, 2, 2, 24],
        [3, 0, 2, 2, 28],
        [4, 1, 1, 2, 12],
    ]
    usual = {"phase": "test", "task": "typed", "stimulus": "ba", "response": "ba"}
    table = TrialTable.from_rows([*columns, *usual], [[*row, *usual.values()] for row in rows])

    assert list(real_delays(table)) == [
        "Simulated participants did not wait between sittings.",
        "The real delay before sitting 2 was 24.0 hours on average (SD 4.0, range 20.0–28.0, "
        "n = 3).",
    ]


@pytest.mark.parametrize(("study", "unit"), [(chained(), "chain"), (game(), "pair")])
def test_power_is_refused_where_people_are_not_independent(study, unit):
    with pytest.raises(UserError, match=f"people of one {unit} are not independent"):
        bidaku.estimate_power(study, POWER)


def test_power_is_estimated_where_each_partner_is_a_confederate():
    study = game("participants_per_cell: 8\npairs: {confederate: generalizer}")
    settings = POWER | {"phase": "match", "effects": {"intercept": 1}}

    assert [each.participants for each in bidaku.estimate_power(study, settings).points] == [8]


def test_a_model_may_use_the_links_and_is_warned_of_if_it_does_not():
    model = "{name: NAME, phase: match, formula: 'correct ~ generation + (1 | NAME)'}"
    models = ", ".join(model.replace("NAME", each) for each in ("chain", "participant"))
    study = game(f"{CHAIN_OF_PAIRS}analyses: [{models}]")
    check_analyses(study)

    by_chain, by_person = (list(ignored_links(study, x)) for x in study.shared.analyses)
    assert (by_chain, "(1 | chain)" in by_person[0]) == ([], True)


def test_a_chain_of_variants_is_checked_without_warnings_and_reports_their_entropy():
    study = study_of(VARIANTS)
    made = bidaku.report(bidaku.simulate(study, 8, "regularizer"))
    generations = made.tables["chain-generations"].frame

    assert concerns(study) == set()
    assert list(generations["variation"][generations["generation"] == 0]) == [1, 1]
    # Ten uses of two labels that share no letter: each use that changes is a tenth.
    assert all(round(10 * each, 9) % 1 == 0 for each in generations["error"].dropna())
    assert {"chains-variation", "test-entropy"} <= {chart.name for chart in made.charts}
