"""Fits to ratings: the link against statsmodels' ordered logit, and the recovery of settings."""

import json
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.stats import entropy
from statsmodels.miscmodels.ordinal_model import OrderedModel

from bidaku.analysis.fitting import fit
from bidaku.analysis.fitting.link.scale import AnswerScale
from bidaku.analysis.fitting.prediction_counts import LIKELIHOOD
from bidaku.analysis.fitting.resampling import halves
from bidaku.cli.results.fitting import fit as fit_command
from bidaku.errors import UserError
from tests.analysis.fitting.test_fit_judgments import OWN, word
from tests.analysis.fitting.test_model_comparison import only
from tests.analysis.trial_rows import heard, judged, run, table_of
from tests.support.figures import leave_undrawn

CUTS = np.array([-2.0, -0.3, 0.5, 1.8])
LINEAR = replace(OWN, grid=(1,))


def rated(rating, task="rating", **cells):
    return judged(rating, task=task, **cells)


def ratings(seed, people=24, power=1.0, slope=0.8, shift=0.0, task="rating"):
    """A rating is a noisy score, cut into five or spread along a line. Condition b is shifted."""
    rng, rows = np.random.default_rng(seed), []
    for who in range(people):
        lengths = rng.integers(1, 7, 20)
        felt = rng.logistic(slope * (lengths**power - 3.5**power) + shift * (who % 2))
        given = np.digitize(felt, CUTS) + 1 if task == "rating" else (50 + 12 * felt).round()
        tests = [
            rated(int(rating), task, stimulus=word(length), attested=(length - 1) // 2)
            for length, rating in zip(lengths.tolist(), given.clip(0, 100), strict=True)
        ]
        rows.append(run(f"{who:03}", [heard("ku"), *tests], language="ab"[who % 2]))
    return table_of(*rows)


def plain_rows(table):
    rows = table.scored().frame
    return pd.DataFrame(
        {
            "who": rows["participant"],
            "rating": rows["response"].astype(int),
            "score": rows["stimulus"].str.count("ba") - 2.0,
            "b": 1.0 * (rows["language"] == "b"),
            "kind": rows["attested"],
        }
    )


def ordered_logit(rows, columns):
    return OrderedModel(rows["rating"], rows[columns], distr="logit").fit(method="bfgs", disp=0)


@pytest.mark.parametrize("columns", [["score"], ["score", "b"]])
def test_the_link_is_an_ordered_logit(columns):
    table = ratings(1, shift=0.7)
    rows, by_condition = plain_rows(table), "b" in columns
    fitted = fit(table, [LINEAR], bias_by_condition=by_condition, resamples=0)
    (found,), exact = fitted.grid.to_dict("records"), ordered_logit(rows, columns)
    assert found["log_likelihood"] == pytest.approx(exact.llf / len(rows), abs=1e-5)
    assert found["slope"] == pytest.approx(exact.params["score"], abs=0.005)
    bias = found["bias in a" if by_condition else "bias"]
    thresholds = [found[f"cut {k}|{k + 1}"] - bias for k in range(1, 5)]
    expected = exact.model.transform_threshold_params(exact.params.to_numpy())[1:-1]
    assert thresholds == pytest.approx(expected, abs=0.01)

    rows["model"] = exact.predict(rows[columns]) @ np.arange(1, 6)
    own = rows.groupby(["b", "kind", "who"], observed=True)[["rating", "model"]].mean()
    means = own.groupby(["b", "kind"], observed=True).mean()
    assert list(fitted.curves["mean_rating"]) == pytest.approx(list(means["rating"]))
    assert list(fitted.curves["own"]) == pytest.approx(list(means["model"]), abs=0.005)


def test_the_link_is_that_of_clm(tmp_path):
    has_ordinal = ["Rscript", "-e", "find.package('ordinal')"]
    if not shutil.which("Rscript") or subprocess.run(has_ordinal, capture_output=True).returncode:
        pytest.skip("needs R, with ordinal")
    table = ratings(7, 60)
    plain_rows(table).to_csv(tmp_path / "rows.csv")
    script = "m <- ordinal::clm(ordered(rating) ~ score, data = read.csv('rows.csv'));"
    script += "cat(logLik(m), coef(m), sqrt(diag(vcov(m))))"
    said = subprocess.check_output(["Rscript", "-e", script], cwd=tmp_path, text=True)
    (log_likelihood,), estimates, errors = np.split(np.array(said.split(), float), [1, 6])
    (found,) = fit(table, [LINEAR], resamples=0).grid.to_dict("records")
    ours = [*(found[f"cut {k}|{k + 1}"] - found["bias"] for k in range(1, 5)), found["slope"]]
    assert abs((ours - estimates) / errors).max() < 0.05
    assert 1200 * found["log_likelihood"] == pytest.approx(log_likelihood, abs=0.01)


def test_a_half_is_scored_by_the_other_halfs_cut_points():
    table = ratings(2)
    rows, splits = plain_rows(table), halves([12, 12], 1, np.random.default_rng(0))
    fitted = fit(table, [LINEAR], resamples=0)
    counts = fitted.fitted[0].predictions.against(fitted.answers, splits)
    people = rows.sort_values(["b", "who"])["who"].unique()
    is_first, scores = rows["who"].isin(people[splits[0] == 1]), []
    for training, test in [(rows[is_first], rows[~is_first]), (rows[~is_first], rows[is_first])]:
        chances = ordered_logit(training, ["score"]).predict(test[["score"]]).to_numpy()
        scores.append(np.log(chances[np.arange(len(test)), test["rating"] - 1]).mean())
    found = counts.held_out(counts.people.everyone)[LIKELIHOOD]
    assert found.item() == pytest.approx(np.mean(scores), abs=3e-4)


@pytest.mark.parametrize("task", ["rating", "slider"])
@pytest.mark.parametrize(("power", "slope"), [(0.5, 3.0), (1, 0.8), (2, 0.12)])
def test_known_settings_are_recovered(task, power, slope):
    table = ratings(3, 150, power, slope, task=task)
    fitted = fit(table, [replace(OWN, grid=(0.1, 0.5, 1, 2, 3))], resamples=40)
    rows = fitted.comparison_rows.parameters
    assert float(only(rows, measure="log_likelihood", parameter="power")["value"]) == power
    found = only(rows, measure="log_likelihood", parameter="slope")
    assert float(found["value"]) == pytest.approx(slope, rel=0.1)
    assert only(fitted.comparison_rows.scores, measure="log_likelihood")["gain_low"] > 0
    assert any("merged into 11 steps" in note for note in fitted.notes) == (task == "slider")


def test_a_sliders_error_is_in_its_own_units():
    fitted = fit(ratings(4, slope=-1, task="slider"), [LINEAR], resamples=20)
    row = only(fitted.comparison_rows.scores, measure="rmse")
    assert 10 < row["low"] < row["held_out"] < row["high"]
    assert row["gain"] == pytest.approx(0, abs=1e-3)


def test_the_likelihoods_ceiling_is_the_entropy_of_the_true_shares():
    fitted = fit(ratings(5, 200, slope=0), [LINEAR], resamples=2)
    shares = np.diff([0, *1 / (1 + np.exp(-CUTS)), 1])
    row = only(fitted.comparison_rows.scores, measure="log_likelihood")
    assert [row["ceiling"], row["baseline"]] == pytest.approx([-entropy(shares)] * 2, abs=0.015)


def test_the_recovery_matrix_tells_two_learners_apart():
    learners = [replace(OWN, name="root", grid=(0.1,)), replace(OWN, name="cube", grid=(3,))]
    fitted = fit(ratings(6, 40), learners, resamples=0, recovery=10)
    wins = fitted.recovery.query("measure == 'log_likelihood' and generator == winner")
    assert list(wins["share"]) == [1, 1]


def test_a_rating_that_one_person_gave_stays_finite_and_a_blank_is_left_out():
    usual = [heard("ku"), rated(1), rated(7, stimulus="ba.ba"), rated("")]
    table = table_of(run("odd", [*usual, rated(4)]), *(run(who, usual) for who in range(5)))
    fitted = fit(table, [OWN], resamples=30, recovery=3)
    json.dumps(vars(fitted.comparison_rows), allow_nan=False)
    assert -2 < only(fitted.comparison_rows.scores, measure="log_likelihood")["held_out"] < 0
    assert all(chart.render("svg") for chart in fitted.charts)


def test_phases_whose_ratings_span_different_scales_are_refused():
    def table(highest):
        later = [rated(x, phase="later") for x in (1, highest)]
        return table_of(run(1, [heard("ku"), rated(1), rated(7), *later]))

    with pytest.raises(UserError, match=r"judge and later are on different scales.*--fit-to later"):
        fit(table(5), [OWN])
    assert any("share one link" in note for note in fit(table(6), [OWN]).notes)


def test_a_step_of_a_slider_counts_for_the_mean_of_its_ratings():
    given = np.array([*range(9), 50, 51, 99, 100], float)
    scale = AnswerScale.of_ratings(given)
    assert list(scale.values) == [4, 50.5, 99.5]
    assert list(scale.steps_of(given)) == [0] * 9 + [1, 1, 2, 2]


@pytest.mark.parametrize(
    ("rating", "complaint"), [(3, "Every rating is 3"), ("good", "trial 3: the rating “good”")]
)
def test_ratings_that_cannot_be_fitted_are_explained(rating, complaint):
    with pytest.raises(UserError, match=complaint):
        fit(table_of(run(1, [heard("ku"), rated(3), rated(rating)])), [OWN])


def test_ratings_with_decimal_commas_are_read():
    given = {"ba": "1,5", "ba.ba": "4", "ba.ba.ba": "6,25"}
    trials = [heard("ku"), *(rated(x, "slider", stimulus=form) for form, x in given.items())]
    fitted = fit(table_of(run(1, trials)), [OWN], by=["stimulus"], resamples=0)
    assert list(fitted.curves["mean_rating"]) == [1.5, 4, 6.25]


def test_the_command_fits_another_labs_ratings(tmp_path, monkeypatch):
    leave_undrawn(monkeypatch)
    rng, words = np.random.default_rng(0), {"pa.pi": 5, "pi.pa": 4, "ku.ko": 2, "so.lu": 1}
    rows = [
        (who, form, liking + rng.integers(0, 3))
        for who in range(8)
        for form, liking in words.items()
    ]
    theirs, training = tmp_path / "theirs.csv", tmp_path / "heard.csv"
    pd.DataFrame(rows, columns=["subject", "word", "likert"]).to_csv(theirs, index=False)
    training.write_text("word\npa.pi\npi.pa\npa.pa\n")
    named = ["participant=subject", "stimulus=word", "response=likert"]
    arguments = [theirs, "--training", training, "--out", tmp_path / "fits", "--task", "rating"]
    arguments += [*(x for name in named for x in ("--column", name)), "--learner", "ngram"]
    arguments += ["--by", "stimulus", "--resamples", "20"]
    result = CliRunner().invoke(fit_command, list(map(str, arguments)), catch_exceptions=False)
    assert "Log-likelihood per rating" in result.output
    assert (pd.read_csv(tmp_path / "fits" / "fit.csv")["r"] > 0.8).all()
