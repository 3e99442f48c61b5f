from itertools import combinations, product
from random import Random
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import integrate, stats

from bidaku.analysis.declared.bayes_factors import bayes_factor
from bidaku.analysis.declared.outcomes import declared_family
from bidaku.analysis.declared.reliability import split_half
from bidaku.analysis.declared.results import fit_analysis
from bidaku.analysis.declared.smaller_rows import _delays
from bidaku.analysis.declared.stated import stated_analysis
from bidaku.analysis.declared.trimming import trimmed
from bidaku.analysis.report import assembly, report
from bidaku.analysis.study_table import simulate
from bidaku.study.settings.analyses import Analysis
from bidaku.tasks import TASKS
from tests.analysis.declared.measured_study import DECLARED, DESIGN
from tests.support.figures import leave_undrawn
from tests.support.studies import study_of

FAMILIES = {
    "times": "gaussian identity",
    "skewed": "gamma log",
    "ratings": "ordinal logit",
    "slider": "gaussian identity",
    "speeds": "gaussian identity",
    "high": "binomial logit",
    "sensitivity": "binomial probit",
    "accuracy": "binomial logit",
    "targets": "gaussian identity",
    "hits": "binomial logit",
    "alarms": "poisson log",
}


@pytest.mark.parametrize(("name", "expected"), FAMILIES.items())
def test_the_outcome_chooses_the_family_with_or_without_data(measured, name, expected):
    data, _, results = measured
    analysis, (fit,) = results[name].analysis, results[name].fits
    phases = [phase for phase in data.study.phases if phase.name in analysis.phases]
    assert not results[name].problems
    assert f"{fit.model.family.name} {fit.model.family.link.name}" == expected
    assert declared_family(analysis, phases) == fit.model.family


@pytest.mark.parametrize(
    ("outcome", "family"),
    [
        ("I(rating > 3)", "binomial"),
        ("as.numeric(rating > 3)", "binomial"),
        ("ifelse(rating > 3, 1, 0)", "binomial"),
        ("cbind(rating - 1, 5 - rating)", "binomial"),
        ("response", "ordinal"),
        ("factor(rating, levels = c(5, 4, 3, 2, 1))", "ordinal"),
        ("scale(rating)", "gaussian"),
        ("-1000 / rt_ms", "gaussian"),
        ("phase_trial", "gaussian"),
    ],
)
def test_a_stated_outcome_gets_its_family(measured, outcome, family):
    table = measured[0].table
    results = fit_analysis(table, stated_analysis(table, f"{outcome} ~ group", {"phase": "rate"}))
    assert results.fits[0].model.family.name == family


def test_every_analysis_reaches_the_report(measured, monkeypatch):
    data, _, results = measured
    monkeypatch.setattr(assembly, "fit_analysis", lambda _, analysis, __: results[analysis.name])
    leave_undrawn(monkeypatch)
    made = report(data)
    for chart in made.charts:
        chart.draw(Figure())
    assert len(made.sections) == len(FAMILIES) == DECLARED.count("formula:")
    assert "rt_ms under 200" in made.html()


def test_each_limit_trims_what_the_earlier_ones_left():
    times = [100, 200, 210, 220, 230, 900, None, 5000, 900, 900, 900, 901]
    rows = pd.DataFrame({"rt_ms": times, "participant": [*"aaaaaaaa", *"bbbb"]})
    trim = {"below": 200, "above": 4000, "mads": 3, "within": "participant"}
    kept, counts = trimmed(rows, Analysis(name="a", phase="a", formula="rt_ms ~ 1", trim=trim))
    assert list(kept.index) == [1, 2, 3, 4, 6, 8, 9, 10, 11]
    assert counts == [
        ("rt_ms under 200", 1, 11),
        ("rt_ms over 4000", 1, 11),
        ("rt_ms more than 3 scaled MADs from its median for each participant", 1, 11),
    ]


@pytest.mark.parametrize(
    ("outcome", "column"), [("log(detection_ms)", "detection_ms"), ("correct", "rt_ms")]
)
def test_a_trim_is_of_the_outcomes_own_time(outcome, column):
    analysis = Analysis(name="a", phase="a", formula=f"{outcome} ~ target_ms", trim={"sds": 2})
    assert analysis.trim[0].column == column


def test_a_pilot_says_that_learners_give_no_times():
    table = simulate(study_of(DESIGN), 2, "tp").table
    analysis = Analysis(name="a", phase="judge", formula="log(rt_ms) ~ kind")
    assert "Model learners give no `rt_ms`" in fit_analysis(table, analysis).problems[0]


def test_targets_are_paired_with_presses_as_the_task_pairs_them():
    rng = Random(0)
    for _ in range(2000):
        onsets = sorted(rng.sample(range(0, 5000, 100), rng.randint(1, 8)))
        presses = sorted(rng.sample(range(0, 6000, 50), rng.randint(0, 12)))
        display = {"window_ms": rng.randrange(200, 2000, 50)}
        trial = SimpleNamespace(key=" ".join(map(str, onsets)), display=display, options=())
        scores = TASKS["detect"].score_response(trial, presses).scores
        delays = list(_delays(onsets, presses, scores["hits"]).values())
        assert len(delays) == scores["hits"]
        assert not delays or np.mean(delays) == pytest.approx(scores["detection_ms"])


def test_each_participants_d_prime_follows_from_their_answers(measured):
    data, _, results = measured
    trials = data.to_frame().query("phase == 'judge'")
    found = results["sensitivity"].fits[0].signal.participants.set_index("participant")
    assert len(found) == 16
    for person, own in trials.groupby("participant"):
        said, is_old = own["response"] == "yes", own["kind"] == "old"
        hit, false = stats.norm.ppf(
            [(said[is_old].sum() + 0.5) / 7, (said[~is_old].sum() + 0.5) / 13]
        )
        assert found.loc[person, "d_prime"] == pytest.approx(hit - false)
        assert found.loc[person, "criterion"] == pytest.approx(-(hit + false) / 2)


def test_a_probit_model_with_no_random_effects_gives_the_pooled_d_prime(measured):
    table = measured[0].table
    signal = {"factor": "kind", "levels": "old", "against": "new"}
    analysis = Analysis(name="d", phase="judge", formula="response ~ kind", signal=signal)
    found = fit_analysis(table, analysis).fits[0].signal
    trials = table.frame.query("phase == 'judge'")
    rates = (trials["response"] == "yes").groupby(trials["kind"], observed=True).mean()
    hit, false = stats.norm.ppf(rates[["old", "new"]])
    assert found.d_prime.estimate == pytest.approx(hit - false, abs=1e-5)
    assert found.criterion.estimate == pytest.approx(-(hit + false) / 2, abs=1e-5)


def test_a_choice_of_three_is_tested_against_a_third(measured):
    table = measured[0].table
    (fit,) = fit_analysis(table, Analysis(name="a", phase="pick", formula="correct ~ 1")).fits
    right = table.frame.query("phase == 'pick'")["correct"]
    p, n = right.mean(), len(right)
    z = (np.log(p / (1 - p)) - np.log(1 / 2)) * np.sqrt(n * p * (1 - p))
    assert (fit.against_chance.estimate, fit.against_chance.z) == pytest.approx((p, z), rel=1e-4)


def integrated(estimate, se, size):
    def density(x):
        return 2 * stats.norm.pdf(x) * stats.norm.pdf(estimate, x * size, se)

    peak = max(estimate / size, 0)
    area, _ = integrate.quad(density, 0, 12, points=[peak, peak + abs(6 * se / size)])
    return area / stats.norm.pdf(estimate, 0, se)


@pytest.mark.parametrize(
    ("estimate", "size", "favours"),
    [(3, 2, "an effect"), (-3, -2, "an effect"), (-1, 2, "no effect"), (1, 2, "neither")],
)
def test_a_bayes_factor_is_its_integral_and_its_region_ends_at_a_criterion(estimate, size, favours):
    found = bayes_factor(SimpleNamespace(term="x", estimate=estimate, se=1.0), size)
    assert found.bayes_factor == pytest.approx(integrated(estimate, 1, size))
    assert found.favours == favours
    assert abs(found.smallest) < abs(size) < abs(found.largest)
    ends = [end for end in (found.smallest, found.largest) if 0 < abs(end) < np.inf]
    criterion = 3 if favours == "an effect" else 1 / 3
    assert len(ends) == 1 + (favours == "an effect")
    assert [integrated(estimate, 1, end) for end in ends] == pytest.approx([criterion] * len(ends))


def scores_of(values, sides=0, cells=0):
    people, trials = values.shape
    participants = np.repeat(np.arange(people), trials)
    frame = pd.DataFrame({"participant": participants, "total": values.ravel(), "trials": 1.0})
    frame = frame.assign(side=np.resize(sides, len(frame)), cell=np.resize(cells, len(frame)))
    return frame, pd.Series("all", range(people))


def test_reliability_is_the_mean_over_all_splits_stepped_up():
    values = np.random.default_rng(1).normal(size=(5, 4)) + np.arange(5)[:, None]
    firsts = [[own[list(x)].mean() for x in combinations(range(4), 2)] for own in values]
    r = np.mean([np.corrcoef(x, 2 * values.mean(axis=1) - x)[0, 1] for x in product(*firsts)])
    found = split_half("mean", *scores_of(values))
    assert found.reliability == pytest.approx(2 * r / (1 + r), abs=0.01)
    assert found == split_half("mean", *scores_of(values[:, ::-1]))


def test_a_differences_reliability_is_its_share_of_true_variance():
    rng, sides = np.random.default_rng(2), np.arange(40) % 2
    people, effects = rng.normal(size=(2, 600, 1))
    responses, conditions = scores_of(
        5 * people + effects * sides + rng.normal(0, 3, (600, 40)), sides
    )
    found = split_half("difference", responses, conditions)
    assert found.reliability == pytest.approx(1 / (1 + 2 * 9 / 20), abs=0.06)


def test_an_effect_within_participants_does_not_lower_their_reliability():
    rng, cells = np.random.default_rng(4), np.arange(12) % 2
    values = rng.normal(size=(400, 1)) + rng.normal(0, 2, (400, 12)) + 10 * cells
    found = split_half("mean", *scores_of(values, cells=cells))
    assert found.reliability == pytest.approx(1 / (1 + 4 / 12), abs=0.05)


def test_rows_that_are_each_a_cell_are_still_split_at_random():
    values = np.random.default_rng(5).normal(size=(30, 6)) + np.arange(30)[:, None] / 10
    found = split_half("mean", *scores_of(values, cells=np.arange(6)))
    assert found.reliability == pytest.approx(split_half("m", *scores_of(values))[1], abs=0.02)


def test_a_conditions_effect_is_no_reliability():
    groups = np.arange(300) % 2
    responses, _ = scores_of(np.random.default_rng(3).normal(size=(300, 20)) + 5 * groups[:, None])
    assert abs(split_half("mean", responses, pd.Series(groups)).reliability) < 0.2


def test_a_limit_in_sds_is_in_sample_sds():
    rows = pd.DataFrame({"rt_ms": [500, 600, 700]})
    for sds, left in (1, 3), (0.99, 1):
        analysis = Analysis(name="a", phase="a", formula="rt_ms ~ 1", trim={"sds": sds})
        assert len(trimmed(rows, analysis)[0]) == left


def test_a_bayes_factor_against_chance_is_of_the_distance_from_chance(measured):
    (fit,) = measured[2]["accuracy"].fits
    log_odds = np.log(fit.against_chance.estimate / (1 - fit.against_chance.estimate))
    assert fit.bayes_factors[0].estimate == pytest.approx(log_odds - np.log(1 / 2))
