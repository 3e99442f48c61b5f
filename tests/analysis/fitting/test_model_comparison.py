"""Whole fits to participants who were simulated from a known learner."""

import json
from dataclasses import replace

import numpy as np
import pytest

from bidaku.analysis.fitting import fit
from bidaku.errors import UserError
from bidaku.models import LEARNERS
from tests.analysis.click_study import simulated_table
from tests.analysis.fitting.test_fitting import PARSER, TP, tp_run
from tests.analysis.trial_rows import chose, heard, run, table_of

QUICK = {"runs": 1, "resamples": 100}
THRESHOLDS = {"threshold": [0.4, 0.5, 0.6, 0.7]}
RIVALS = {"free": {"tp": THRESHOLDS, "parser": ["forgetting"]}, "repeats": 2, "recovery": 2}


@pytest.fixture(scope="module")
def lapsing():
    return simulated_table(28, "tp", {"threshold": 0.6}, lapse=0.2)


@pytest.fixture(scope="module")
def compared(lapsing):
    return fit(lapsing, [TP, PARSER], **RIVALS, **QUICK)


def only(rows, **wanted):
    (row,) = (row for row in rows if wanted.items() <= row.items())
    return row


def test_the_true_model_wins_on_every_measure_by_more_than_its_interval(compared):
    assert len(compared.comparison_rows.differences) == 4
    for row in compared.comparison_rows.differences:
        assert (row["better"], row["worse"]) == ("tp", "parser")
        assert 0 < row["low"] < row["advantage"] < row["high"]


@pytest.mark.parametrize("measure", ["lapse_rmse", "log_likelihood"])
def test_the_setting_and_the_lapse_rate_are_recovered(compared, measure):
    threshold, lapse = (
        only(compared.comparison_rows.parameters, measure=measure, learner="tp", parameter=name)
        for name in ("threshold", "lapse")
    )
    assert threshold["value"] == "0.6"
    assert float(lapse["low"]) <= 0.2 <= float(lapse["high"]) < 0.26


def test_the_interval_of_a_random_learners_lapse_rate_allows_for_the_noise_in_its_runs():
    table = simulated_table(28, "parser", {"forgetting": 0.02}, lapse=0.1)
    free = {"parser": {"forgetting": [0.02]}}
    fitted = fit(table, [PARSER], free=free, runs=1, resamples=50)
    lapse = only(fitted.comparison_rows.parameters, measure="log_likelihood", parameter="lapse")
    assert float(lapse["low"]) <= 0.1 <= float(lapse["high"]) < 0.25
    assert lapse["note"] == "shifted by the noise of its runs"


def test_different_learners_are_told_apart(compared):
    own = [x for x in compared.recovery_rows if x["measure"] == "log_likelihood"]
    assert [x["share"] for x in own] == [1, 0, 0, 1]
    assert own[0]["setting"] == "threshold 0.6"


def test_one_learner_under_two_names_is_not_told_apart(lapsing):
    free = {name: {"threshold": [0.4, 0.6]} for name in ("tp", "twin")}
    twin = fit(lapsing, [TP, replace(TP, name="twin")], free=free, recovery=2, **QUICK)
    assert {row["share"] for row in twin.recovery_rows} == {0.5}
    assert {(row["low"], row["high"]) for row in twin.comparison_rows.differences} == {(0, 0)}
    assert "It ties with" in twin.conclusion


def test_the_comparison_and_recovery_do_not_depend_on_the_workers(lapsing, compared):
    again = fit(lapsing, [TP, PARSER], workers=1, **RIVALS, **QUICK)
    assert (again.comparison_rows, again.recovery_rows) == (
        compared.comparison_rows,
        compared.recovery_rows,
    )


def test_the_comparison_is_written_out_and_labelled_as_simulated(compared, monkeypatch):
    monkeypatch.setattr("bidaku.analysis.figures.charts.FORMATS", ["svg"])
    files = compared.files()
    for name in ("comparison", "differences", "parameters", "recovery"):
        assert files[f"{name}.csv"].rstrip().endswith(b",28,28")
    for name in ("comparison", "recovery"):
        assert b"28 simulated participants" in files[f"{name}.svg"]
    json.dumps([vars(compared.comparison_rows), compared.recovery_rows], allow_nan=False)


def test_settings_are_searched_together():
    table = table_of(*(tp_run(n, settings={"count_first": False, "unseen": 1}) for n in range(4)))
    free = {"tp": ["threshold", "count_first", "unseen"]}
    fitted = fit(table, [TP], free=free, settings=lambda *_: {"unseen": 0}, **QUICK)
    assert len(fitted.grid) == 11 * 2 * 3
    assert fitted.summary["rmse"][0] == pytest.approx(0)
    assert fitted.summary["rmse_value"][0] == "0.6, no, 1"


def test_too_many_combinations_are_sampled_and_none_is_one_fixed_setting():
    table = table_of(tp_run(1), tp_run(2))
    sampled = fit(
        table, [TP], free={"tp": ["threshold", "count_first", "unseen"]}, most_settings=9, **QUICK
    )
    assert sampled.grid["value"].nunique() == 9
    assert "9 of its 66 combinations" in sampled.notes[0]
    fixed = fit(table, [TP], free={"tp": []}, settings=lambda *_: {"threshold": 0.6}, **QUICK)
    assert fixed.grid["rmse"].tolist() == pytest.approx([0])


@pytest.mark.parametrize("learner", LEARNERS.values(), ids=LEARNERS)
def test_every_declared_value_is_allowed(learner):
    for name, values in learner.grids.items():
        assert [getattr(learner.settings.read({name: x}), name) for x in values] == list(values)


@pytest.mark.parametrize(
    ("free", "message"),
    [
        ({"tp": ["treshold"]}, r"tp\.treshold: .*Did you mean `threshold`"),
        ({"tp": {"threshold": ["2"]}}, r"tp\.threshold: should be less than or equal to 1"),
        ({"particle-filter": ["alphabet"]}, "no values to try"),
        ({"ngram": []}, "not among those fitted"),
    ],
)
def test_a_search_that_cannot_be_made_is_refused(free, message):
    with pytest.raises(UserError, match=message):
        fit(table_of(tp_run(1)), free=free)


def test_a_condition_of_one_gets_the_papers_table_and_no_comparison():
    fitted = fit(table_of(tp_run(1), tp_run(2), tp_run(3, language="b")), [TP], recovery=5)
    assert (fitted.comparison_rows, fitted.recovery_rows) == (None, [])
    assert "“b” has one" in fitted.notes[0]


def chooser(participant, right):
    """Hears bi.da, so that TP prefers it to da.bi, and cannot tell two unheard words apart."""
    tests = [("bi.da | da.bi", "bi.da"), ("da.bi | bi.da", "bi.da"), ("ko.lu | lu.ko", "ko.lu")]
    choices = [
        chose(hit, options) | {"response": word if hit else ".".join(word.split(".")[::-1])}
        for (options, word), hit in zip(tests, right, strict=True)
    ]
    return run(participant, [heard("bi.da ku.pa"), *choices])


def test_a_learners_own_answer_is_the_more_familiar_option_and_a_tie_is_shared():
    table = table_of(chooser(1, [1, 0, 1]), chooser(2, [1, 1, 0]))
    fitted = fit(table, [TP], free={"tp": ["threshold"]}, **QUICK)
    row = fitted.grid.iloc[0]
    assert fitted.curves["accuracy"].tolist() == [0.5, 0.75]
    assert row["own_rmse"] == pytest.approx(np.sqrt(np.mean([0, 0.25**2])))
    # Three of the four clear choices were right, which is what lapsing on half would give.
    assert row["lapse_for_lapse_rmse"] == 0.5
    assert row["log_likelihood"] == pytest.approx(np.log(0.75**3 * 0.25 * 0.5**2) / 6, abs=1e-3)
    threshold = only(fitted.comparison_rows.parameters, measure="rmse", parameter="threshold")
    assert (threshold["low"], threshold["high"], threshold["note"]) == ("0", "1", "not pinned down")
    assert all(chart.render("svg") for chart in fitted.charts)
    # Two points have no r, and the dashboard's table has a column for each of `measures`.
    assert [row["measure"] for row in fitted.comparison_rows.scores] == list(fitted.measures)
    assert "r" not in fitted.measures


def test_a_choice_that_cannot_be_read_is_refused_by_participant_and_trial():
    with pytest.raises(UserError, match=r"Participant 7, trial 2: .* two options"):
        fit(table_of(run(7, [heard("ba"), chose(1) | {"response": "zo"}])), [TP])


def test_the_forced_choice_study_gives_back_its_learners_setting():
    table = simulated_table(42, "parser", {"forgetting": 0.008}, 0.1, study="meylan2012-2afc")
    free = {"tp": [], "parser": {"forgetting": [0.008, 0.1]}}
    fitted = fit(table, [TP, PARSER], free=free, repeats=4, **QUICK)
    lead = only(fitted.comparison_rows.differences, measure="log_likelihood")
    assert (lead["better"], lead["low"] > 0) == ("parser", True)
    assert (
        only(
            fitted.comparison_rows.parameters,
            measure="log_likelihood",
            learner="parser",
            parameter="forgetting",
        )["value"]
        == "0.008"
    )
