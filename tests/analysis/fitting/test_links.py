"""The link of choices and clicks against a plain maximisation, and the baselines."""

from dataclasses import replace
from itertools import cycle

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit, logit

from bidaku.analysis.fitting import fit
from bidaku.analysis.fitting.link.decisions import Decisions
from bidaku.analysis.fitting.link.model import Link
from bidaku.models.learner import Learner
from bidaku.models.link import choice_probabilities, yes_probabilities
from bidaku.models.reading import Reading
from tests.analysis.fitting.brute_force import KINDS, shortfalls
from tests.analysis.fitting.test_fit_judgments import Shape
from tests.analysis.fitting.test_model_comparison import only
from tests.analysis.trial_rows import chose, heard, run, table_of

STRENGTHS = dict(zip("abcdefgh", expit(np.linspace(-4, 4, 8)), strict=True))


def by_letter(corpus, settings, rng):
    """A unit's letter gives the evidence after it, and the familiarity of what it starts."""
    strengths = np.array([STRENGTHS[unit] for unit in corpus.alphabet])[corpus.units]
    reading = Reading.blank(corpus)._replace(familiarity=strengths[corpus.offsets[:-1]])
    return reading.with_evidence(strengths)


LETTERS = Learner(
    "letters", "Letters", Shape, by_letter, "power", (1,), random=False, learns_from="words"
)


def choices(seed, temperature=0.7, lapse=0.2, people=60, sizes=(2, 3, 4), trials=40):
    """Return a table, and for each choice its options' strengths and the index of the pick."""
    rng, rows, made = np.random.default_rng(seed), [], []
    for who, own in enumerate(np.broadcast_to(temperature, people)):
        tests = []
        for size in rng.choice(sizes, trials):
            options = rng.choice(list(STRENGTHS), size, replace=False).tolist()
            strengths = [STRENGTHS[x] for x in options]
            pick = rng.choice(size, p=choice_probabilities(strengths, own, lapse))
            test = chose(int(options[pick] == max(options)), " | ".join(options))
            tests.append(test | {"response": options[pick], "pair": max(options)})
            made.append(([*strengths, *[np.nan] * (4 - size)], pick))
        rows.append(run(f"{who:03}", [heard("a b"), *tests]))
    return table_of(*rows), *map(np.array, zip(*made, strict=True))


def clicks(seed, chance, people=40):
    """`chance` takes the evidence at a sentence's seven gaps."""
    rng, rows, made = np.random.default_rng(seed), [], []
    for who in range(people):
        trials = []
        for units in rng.choice(list(STRENGTHS), (12, 8)).tolist():
            evidence = np.array([STRENGTHS[x] for x in units[:-1]])
            clicked = rng.random(7) < chance(evidence)
            marks = [*np.where(clicked, " ", "."), ""]
            trials.append((".".join(units), "".join(map(str.__add__, units, marks))))
            made.append((evidence, clicked))
        rows.append(run(f"{who:03}", trials))
    return table_of(*rows), *map(np.concatenate, zip(*made, strict=True))


def assert_link(fitted, exact, truths):
    assert fitted.grid["log_likelihood"].item() == pytest.approx(-exact.fun, abs=1e-4)
    for (name, truth), likeliest in zip(truths.items(), exact.x, strict=True):
        row = only(fitted.comparison_rows.parameters, measure="log_likelihood", parameter=name)
        assert float(row["value"]) == pytest.approx(likeliest, abs=0.02)
        assert truth - 0.5 < float(row["low"]) < truth < float(row["high"]) < truth + 0.5


def test_choices_among_two_to_four_options_get_the_likeliest_temperature_and_lapse_rate():
    table, strengths, picks = choices(1)

    def cost(link):
        return -np.log(choice_probabilities(strengths, *link)[np.arange(len(picks)), picks]).mean()

    exact = minimize(cost, [1, 0.1], bounds=[(0.1, 9), (0.01, 1)])
    assert_link(fit(table, [LETTERS], resamples=100), exact, {"temperature": 0.7, "lapse": 0.2})


def test_clicks_get_the_likeliest_temperature_bias_and_lapse_rate():
    table, evidence, clicked = clicks(2, lambda x: yes_probabilities(x, 0.8, -1, 0.2))

    def cost(link):
        chances = yes_probabilities(evidence, *link)
        return -np.log(np.where(clicked, chances, 1 - chances)).mean()

    exact = minimize(cost, [1, 0, 0.1], bounds=[(0.1, 9), (-9, 9), (0.01, 1)])
    fitted = fit(table, [LETTERS], resamples=100)
    assert_link(fitted, exact, {"temperature": 0.8, "bias": -1, "lapse": 0.2})
    assert fitted.grid["basis_for_log_likelihood"].item() == "evidence"
    assert fitted.conclusion.startswith("Letters reliably beats the best model that learns nothing")


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", [1, 8, 18])
def test_a_link_reaches_the_highest_of_its_peaks(kind, seed):
    # With these seeds, one climb from a shallow slope ends up to 68 nats short.
    assert max(shortfalls(kind, seed)) < 0.01


def mostly_right(accuracy):
    """Everyone has twenty choices between the least and the most familiar letter."""
    hits = np.random.default_rng(0).random((30, 20)) < accuracy
    tests = ([chose(int(x), "a | h") | {"response": "ah"[int(x)]} for x in own] for own in hits)
    return table_of(*(run(who, [heard("a"), *own]) for who, own in enumerate(tests)))


def test_lapses_that_a_temperature_could_stand_for_get_a_wide_interval():
    fitted = fit(mostly_right(0.78), [LETTERS], resamples=50)
    row = only(fitted.comparison_rows.parameters, measure="log_likelihood", parameter="lapse")
    assert (float(row["low"]), float(row["high"]) > 0.4) == (0, True)
    # Always preferring the right option is no better than a constant accuracy.
    score = only(fitted.comparison_rows.scores, measure="log_likelihood")
    assert (score["baseline"] > -0.6, score["gain"] < 0.001) == (True, True)
    assert "does not reliably beat" in fitted.conclusion


@pytest.mark.parametrize("slope", [0, 0.3])
def test_clicks_that_follow_position_are_not_credited_to_a_learner(slope):
    rhythm = np.array([-2, 2, -2, 2, -2, 2, -2])
    table, *_ = clicks(3, lambda x: expit(rhythm + slope * logit(x)))
    fitted = fit(table, [LETTERS], resamples=100)
    score = only(fitted.comparison_rows.scores, measure="log_likelihood")
    assert score["baseline_model"].startswith("gap position")
    assert score["gain_high"] < 0
    assert (score["added_low"] > 0) == bool(slope)
    assert "Letters, is reliably worse than the best model that learns nothing" in fitted.conclusion
    assert fitted.conclusion.endswith("which is reliable." if slope else "which is not reliable.")


def test_lapses_on_top_of_position_are_not_credited_to_a_learner():
    """No sum of a gap's place and the trial's trend levels off as lapses do."""
    rhythm, trials = np.array([-5, 5, -5, 0, 5, 0, -5]), cycle(np.linspace(-4, 4, 12))
    table, *_ = clicks(3, lambda _: 0.15 + 0.7 * expit(rhythm + next(trials)))
    score = only(
        fit(table, [LETTERS], resamples=50).comparison_rows.scores, measure="log_likelihood"
    )
    assert score["added"] < 0.0005


def test_a_drift_over_the_test_is_part_of_the_baseline():
    table = mostly_right(np.linspace(0.95, 0.4, 20))
    assert fit(table, [LETTERS], resamples=0).baseline.name == "trial number"


def test_the_noise_of_few_runs_is_mostly_taken_out_of_the_likelihood():
    table, *_ = clicks(4, lambda x: 0.05 + 0.9 * x)
    exact = fit(table, [LETTERS], resamples=0).grid["log_likelihood"].item()
    learner = replace(LETTERS, kernel=sampling, random=True)
    fitted = fit(table, [learner], resamples=0, runs=1, repeats=8)
    link = fitted.fitted[0].predictions.links[0][0].whole
    tally = link.tally(fitted.answers.steps)
    chances = link.chances(link.fit(tally, fitted.answers.people.everyone))
    plain = link.log_likelihoods(tally, chances).sum() / len(fitted.answers.steps)
    assert abs(fitted.grid["log_likelihood"].item() - exact) < (exact - plain) / 2


def sampling(corpus, settings, rng):
    """Each run cuts at random, with the evidence of `by_letter` as its chance."""
    blank, evidence = Reading.blank(corpus), by_letter(corpus, settings, rng).evidence
    return blank._replace(ends=blank.ends | (rng.random(len(evidence)) < evidence))


@pytest.mark.parametrize("repeats", [5, 8])
def test_cuts_that_a_few_runs_miss_are_not_put_down_to_lapses(repeats):
    table, *_ = clicks(6, lambda x: yes_probabilities(x, 1, 0, 0.1), people=300)
    exact, noisy = (
        fit(table, [learner], resamples=0, runs=1, repeats=repeats).grid.iloc[0]
        for learner in (LETTERS, replace(LETTERS, kernel=sampling, random=True))
    )
    for name, error in (("lapse", 0.04), ("temperature", 0.12)):
        column = f"{name}_for_log_likelihood"
        assert noisy[column] == pytest.approx(exact[column], abs=error)


@pytest.mark.parametrize("seed", range(5))
def test_a_learner_that_often_ties_by_luck_is_never_ahead_of_its_noiseless_self(seed):
    def forgetful(corpus, settings, rng):
        reading = by_letter(corpus, settings, rng)
        return reading._replace(familiarity=reading.familiarity * (rng.random() < 0.5))

    table = mostly_right(0.9)
    noisy = replace(LETTERS, name="noisy", kernel=forgetful, random=True)
    fitted = fit(table, [LETTERS, noisy], resamples=0, runs=1, repeats=6, seed=seed)
    exact, lucky = fitted.grid["log_likelihood"]
    # Halves of three runs tie for one person in eight, which a full correction would pay back.
    assert lucky < exact + 0.005


def test_a_likelihood_that_a_learner_passes_is_not_called_a_ceiling():
    # The pairs within a point differ in how hard they are, and the learner knows it.
    scores = fit(choices(7)[0], [LETTERS], resamples=20).comparison_rows.scores
    assert only(scores, measure="log_likelihood")["ceiling"] is None
    assert only(scores, measure="rmse")["ceiling"] > 0


def test_each_participant_gets_a_temperature_of_their_own():
    table, *_ = choices(5, np.repeat([0.4, 4], 10), lapse=0, people=20, trials=60)
    own = fit(table, [LETTERS], resamples=0).individuals
    assert own["participant"].tolist() == [f"{who:03}" for who in range(20)]
    assert own["temperature"][:10].max() < own["temperature"][10:].min()
    assert own["gain"][:10].min() > own["gain"][10:].mean()
    assert own["log_likelihood"].mean() > own["held_out"].mean()


def test_a_participant_far_from_everyone_is_not_put_down_to_lapses():
    """Near everyone's bias, a few more clicks would look like lapses, so that is a peak too."""
    owners, scores = np.repeat([0, 1], 400), np.tile([-1.0, 1.0], 400)[:, None]
    decisions = Decisions(owners, 2, 0 * owners, 2 + 0 * owners, True, None, ["bias"], 0 * owners)
    link, clicked = Link.of_scores(decisions, scores), (scores[:, 0] > 0) | (owners == 1)
    thetas, _ = link.fit_each(link.tally(1 * clicked), np.array([9, 0, 0, 0.3]))
    assert (thetas[0, 1], thetas[1, 1] > 4) == (pytest.approx(0, abs=0.01), True)


def knowing_by_luck(chance):
    """Return a learner that knows a letter, in any one run, with the chance given for it."""

    def kernel(corpus, settings, rng):
        chances = np.array([chance(unit) for unit in corpus.alphabet])
        is_known = (rng.random(len(chances)) < chances)[corpus.units[corpus.offsets[:-1]]]
        return Reading.blank(corpus)._replace(familiarity=1.0 * is_known)

    return replace(LETTERS, kernel=kernel, random=True)


def test_choices_that_a_few_runs_miss_are_not_put_down_to_lapses():
    rng, known, rows = np.random.default_rng(0), {"a": 0, "f": 0.3, "g": 0.6, "h": 0.95}, []
    for who in range(200):
        tests = []
        for word in "fgh" * 10:
            share = (1 + known[word]) / 2
            hit = rng.random() < choice_probabilities([share, 1 - share], 0.7, 0.1)[0]
            answer = {"response": word if hit else "a", "pair": word}
            tests.append(chose(int(hit), f"a | {word}") | answer)
        rows.append(run(who, [heard("a"), *tests]))
    learner = knowing_by_luck(lambda unit: known.get(unit, 0))
    row = fit(table_of(*rows), [learner], by=["pair"], resamples=0, repeats=3).grid.iloc[0]
    assert row["lapse_for_log_likelihood"] == pytest.approx(0.1, abs=0.04)
    assert row["temperature_for_log_likelihood"] == pytest.approx(0.7, abs=0.12)


@pytest.mark.parametrize("seed", range(4))
def test_a_learner_that_favours_the_right_option_only_by_luck_is_a_coin(seed):
    fitted = fit(mostly_right(0.9), [knowing_by_luck(lambda _: 0.5)], resamples=0, seed=seed)
    assert fitted.grid["log_likelihood"].item() < -0.6
