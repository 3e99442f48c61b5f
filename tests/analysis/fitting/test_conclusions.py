"""What a fit may call reliable: nothing that is a constant's, the seed's, or a few people's."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logit
from scipy.stats import ttest_1samp

from bidaku.analysis.fit_tables import comparison_tables, conclusion
from bidaku.analysis.fitting import fit
from bidaku.analysis.fitting.luck import _ways_to_leave_out, run_luck, split_luck
from bidaku.analysis.fitting.prediction_counts import LIKELIHOOD, R
from bidaku.analysis.fitting.predictions import Fitted
from bidaku.analysis.fitting.resampling import bootstrap, halves, interval, widened
from bidaku.analysis.fitting.runs import run_learners
from bidaku.parallel import Workers
from tests.analysis.fitting.test_fit_statistics import counts_of, people_with
from tests.analysis.fitting.test_links import LETTERS, by_letter, choices
from tests.analysis.fitting.test_model_comparison import only


def wavering(corpus, settings, rng):
    reading = by_letter(corpus, settings, rng)
    return reading._replace(familiarity=reading.familiarity * rng.random(len(corpus)) ** 4)


NOISY = replace(LETTERS, name="noisy", title="Noisy", kernel=wavering, random=True)


@pytest.fixture(scope="module")
def table():
    return choices(1, people=24, sizes=(2,), trials=20)[0]


@pytest.fixture(scope="module")
def fitted(table):
    return fit(table, [LETTERS, NOISY], by=["pair"], resamples=50, runs=1, repeats=4)


def said(fitted, gain, lead):
    """Return the conclusion, had Letters these: an estimate, its interval and its seed error."""
    stored, ends = fitted.to_dict(), ("low", "high", "seed_error")
    score = only(stored["comparison"]["scores"], measure="log_likelihood", learner="letters")
    gains = dict(zip(("gain", *(f"gain_{x}" for x in ends)), gain, strict=True))
    ahead = dict(zip(("advantage", *ends), lead, strict=True))
    ahead |= {"measure": "log_likelihood", "better": "letters", "worse": "noisy"}
    others = [x for x in stored["comparison"]["scores"] if x["measure"] != "log_likelihood"]
    rows = {"scores": [score | gains, *others], "differences": [ahead]}
    stored["comparison"] = stored["comparison"] | rows
    marks = next(x for x in comparison_tables(stored) if x.name == "differences").rows[0]
    return conclusion(stored), marks["is_clear"]


CLEAR, LUCKY = (0.02, 0.01, 0.03, 0.003), (0.02, 0.01, 0.03, 0.004)


def test_an_interval_that_another_seed_could_take_below_zero_is_not_called_reliable(fitted):
    sure, mark = said(fitted, CLEAR, CLEAR)
    assert ("which is reliable. It reliably beats" in sure, mark) == (True, "yes")
    unsure, mark = said(fitted, LUCKY, LUCKY)
    assert ("does not reliably beat" in unsure, mark) == (True, "no")
    assert "not reliable (another seed could take that interval below 0)" in unsure
    assert ("could reverse it" in unsure, "more repeats" in unsure) == (False, True)
    assert "more repeats" not in sure
    assert "another seed could reverse it" in said(fitted, CLEAR, (0.005, -0.01, 0.02, 0.002))[0]


@pytest.mark.parametrize(("error", "verb"), [(0, "is reliably worse"), (0.01, "does not reliably")])
def test_a_loss_is_not_worded_as_a_null_result(fitted, error, verb):
    assert f"Letters, {verb}" in said(fitted, (-0.02, -0.03, -0.01, error), CLEAR)[0]


def test_the_luck_of_the_runs_is_how_far_other_seeds_move_the_likelihood(fitted):
    cohort, answers, search = fitted.cohort, fitted.answers, fitted.fitted[1].search
    scores, errors = [], []
    for seed in range(16):
        (outputs,) = run_learners(cohort, [search], fitted.made.repeats, seed, Workers(1))
        again = Fitted.of(cohort, search, outputs, answers, np.empty((0, 24)))
        scores.append(again.best(LIKELIHOOD)[2])
        if seed < 4:
            errors.append(np.linalg.norm(run_luck(again, outputs, answers, seed)[0]))
    # Calibration from a block less is rougher, so for so noisy a learner it errs on the safe side.
    assert 0.8 < np.mean(errors) / np.std(scores, ddof=1) < 2
    exact, noisy = (x for x in fitted.comparison_rows.scores if x["measure"] == "log_likelihood")
    assert noisy["gain_seed_error"] > np.mean(errors) / 2 > exact["gain_seed_error"] > 0


@pytest.mark.parametrize("runs", [(1, 1), (1, 1, 1), (1, 2, 1, 2), (2, 2, 2, 3)])
def test_leaving_out_a_block_shows_the_variance_of_the_mean_of_all(runs):
    ways, ratio = _ways_to_leave_out(*runs)
    sums = np.random.default_rng(0).normal(0, np.sqrt(runs), (20_000, len(runs)))
    sizes = np.array(runs)[ways]
    assert (sizes == sizes[0]).all()
    means = sums[:, ways].sum(axis=2) / sizes.sum(axis=1)
    assert ratio * means.var(axis=1).mean() == pytest.approx(1 / sum(runs), rel=0.05)


def test_the_luck_of_the_splits_is_how_far_other_splits_move_the_likelihood():
    rng = np.random.default_rng(0)
    people, own = people_with(np.zeros((20, 1)), [20]), rng.normal(size=(1, 20, 8, 1))
    each = [
        counts_of(people, np.zeros((8, 1)), halves([20], 5, rng), own.repeat(11, axis=0))
        for _ in range(40)
    ]
    spread = np.std([x.held_out(people.everyone)[LIKELIHOOD] for x in each], ddof=1)
    errors = [np.linalg.norm(split_luck(x.each_by_split(), people)) for x in each]
    assert np.mean(errors) == pytest.approx(spread, rel=0.3)


def test_a_learner_that_is_sure_of_every_choice_has_only_a_constants_lead(table):
    def sure(corpus, settings, rng):
        reading = by_letter(corpus, settings, rng)
        return reading._replace(familiarity=1e5 ** (logit(reading.familiarity) - 5))

    def backwards(corpus, settings, rng):
        reading = by_letter(corpus, settings, rng)
        return reading._replace(familiarity=1 - reading.familiarity)

    rivals = [replace(LETTERS, kernel=sure), replace(NOISY, kernel=backwards, random=False)]
    fitted = fit(table, rivals, by=["pair"], resamples=50)
    assert only(fitted.comparison_rows.differences, measure="log_likelihood")["low"] > 0
    assert fitted.conclusion.endswith("so any lead over Noisy is only a constant's.")


def test_a_curve_that_is_all_but_flat_has_no_r():
    curve = np.linspace(0.5, 0.9, 4)
    people = people_with(np.tile(curve, (2, 1)), [2])
    scores = counts_of(people, [0.7 + curve / 500, 0.7 + curve / 20]).scores(people.everyone)
    assert scores[R].ravel().tolist() == pytest.approx([np.nan, 1], nan_ok=True)


def test_six_participants_seldom_make_noise_look_reliable():
    rng, sizes = np.random.default_rng(0), [3, 3]
    weights = np.vstack([np.ones(6), bootstrap(sizes, 200, rng)])
    leads = rng.normal(size=(600, 6)) @ weights.T
    assert np.mean([interval(x[1:])[0] > 0 for x in leads]) > 0.05
    assert np.mean([interval(widened(x, sizes)[1:])[0] > 0 for x in leads]) < 0.04


def test_the_interval_of_a_gain_is_about_students():
    fitted = fit(choices(2, people=8, trials=100)[0], [LETTERS], resamples=400)
    score = only(fitted.comparison_rows.scores, measure="log_likelihood")
    low, high = ttest_1samp(fitted.individuals["gain"], 0).confidence_interval()
    assert score["gain_high"] - score["gain_low"] == pytest.approx(high - low, rel=0.12)
