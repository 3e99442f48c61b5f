"""Each statistic against a case whose answer is known, with no learner in the way."""

from itertools import product

import numpy as np
import pytest

from bidaku.analysis.fitting.fit_tasks.clicks import guessed_f
from bidaku.analysis.fitting.prediction_counts import (
    LAPSE_RMSE,
    LAPSES,
    LIKELIHOOD,
    MEASURES,
    RMSE,
    Curves,
    ObservedScores,
    PredictionCounts,
    R,
    best,
)
from bidaku.analysis.fitting.resampling import (
    bootstrap,
    halves,
    interval,
    noise_ceilings,
    recentred,
    widened,
)
from bidaku.language.scores import score
from bidaku.language.segmentation import Segmentation


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def people_with(observed, sizes, present=None):
    present = np.ones_like(observed) if present is None else present
    return ObservedScores(sizes, present, observed * present, 0.2 * present, np.ones(len(observed)))


def counts_of(people, curves, splits=(), likelihood=None):
    """Candidates that predict the same curve for everyone, unless they have one for each."""
    predicted = np.array(curves) * people.present[:, None]
    if likelihood is None:
        likelihood = np.zeros((1 + 2 * len(splits), *predicted.shape[:2], 1))
    own = Curves(predicted[None, :, :, None], (R, RMSE, LAPSE_RMSE))
    return PredictionCounts(people, splits, likelihood, [own])


def plainly_held_out(counts, members, measure):
    """Cross-validation on a list of participants, copies and all, one candidate at a time."""
    people, curves = counts.people, counts.curves[0].predicted[0, :, :, 0]
    condition = np.repeat(range(len(people.sizes)), people.sizes)

    def judged(group, predicted):
        if measure is LIKELIHOOD:
            return np.mean(predicted)
        pairs = []
        for each, point in product(set(condition), range(people.present.shape[1])):
            here = (condition[group] == each) & (people.present[group, point] == 1)
            if here.any():
                pairs.append([people.observed[group][here, point], predicted[here, point]])
        y, x = np.array([np.mean(pair, axis=1) for pair in pairs]).T
        return np.corrcoef(x, y)[0, 1] if measure is R else np.sqrt(np.mean((x - y) ** 2))

    def predict(group, fit, candidate, variant):
        if measure is LIKELIHOOD:
            return counts.log_likelihood[fit, group, candidate, variant]
        lapse = LAPSES[variant]
        return (1 - lapse) * curves[group, candidate] + lapse * people.guessing[group]

    scores, variants = [], {LIKELIHOOD: 2, LAPSE_RMSE: len(LAPSES)}.get(measure, 1)
    options = list(product(range(curves.shape[1]), range(variants)))
    for fit, (split, side) in enumerate(product(counts.splits, (0, 1)), 1):
        train, test = members[split[members] != side], members[split[members] == side]
        chosen = max(options, key=lambda x: measure.sign * judged(train, predict(train, fit, *x)))
        scores.append(judged(test, predict(test, fit, *chosen)))
    return np.mean(scores)


@pytest.mark.parametrize("measure", MEASURES, ids=lambda measure: measure.name)
def test_a_resample_is_cross_validated_as_if_its_participants_were_copied(measure, rng):
    present = (np.arange(3) < rng.integers(1, 4, (11, 1))).astype(float)
    people = people_with(rng.random((11, 3)), [5, 6], present)
    splits, copies = halves(people.sizes, 2, rng), rng.integers(1, 4, 11) * (np.arange(11) > 0)
    counts = counts_of(people, rng.random((11, 3, 3)), splits, -rng.random((5, 11, 3, 2)))
    (found,) = counts.held_out(copies[None].astype(float))[measure]
    members = np.repeat(np.arange(11), copies)
    assert found == pytest.approx(plainly_held_out(counts, members, measure))


def test_curves_are_held_out_over_many_splits_as_they_are_over_a_few(rng):
    people = people_with(rng.random((12, 6)), [12])
    splits, predicted = halves([12], 30, rng), rng.random((1, 12, 4, 3, 6))
    counts = PredictionCounts(people, splits, np.zeros((61, 12, 4, 1)), [Curves(predicted)])
    expected = counts.held_out(people.everyone)
    assert counts.held_out_over(splits, 4) == pytest.approx({x: expected[x][0] for x in (R, RMSE)})


def test_a_half_takes_r_at_the_variant_of_the_best_rmse(rng):
    curve = np.linspace(0.5, 0.9, 5)
    people, near = people_with(np.tile(curve, (4, 1)), [4]), curve + 0.02 * rng.normal(size=5)
    predicted = np.broadcast_to([curve / 2, near], (1, 4, 1, 2, 5))
    counts = PredictionCounts(
        people, halves([4], 1, rng), np.zeros((3, 4, 1, 1)), [Curves(predicted)]
    )
    assert counts.held_out(people.everyone)[R] == pytest.approx(np.corrcoef(curve, near)[0, 1])


def test_a_model_that_only_fits_noise_gains_nothing_on_held_out_participants(rng):
    inside, outside = [], []
    for _ in range(30):
        people = people_with(rng.normal(0.5, 0.1, (20, 12)), [20])
        counts = counts_of(people, rng.random((40, 12)), halves([20], 5, rng))
        inside.append(counts.scores(people.everyone)[R].max())
        outside.append(counts.held_out(people.everyone)[R][0])
    assert np.mean(inside) > 0.5
    assert abs(np.mean(outside)) < 0.1


def test_the_lapse_rate_of_a_mixed_curve_is_found_exactly():
    model = np.linspace(0.3, 0.9, 5)
    people = people_with(np.tile(0.7 * model + 0.3 * 0.2, (2, 1)), [2])
    scores = counts_of(people, [model[::-1], model]).scores(people.everyone)
    (candidate,), (rate,) = best(LAPSE_RMSE, scores[LAPSE_RMSE])
    assert (candidate, LAPSES[rate]) == (1, 0.3)


def test_halves_are_even_within_conditions_and_overall(rng):
    splits = halves([7, 2, 11], 20, rng)
    for own in (splits, *np.split(splits, [7, 9], axis=1)):
        assert (abs(own.sum(axis=1) - own.shape[1] / 2) <= 0.5).all()
    assert len(np.unique(splits, axis=0)) == 20


def test_resamples_keep_each_conditions_size_and_the_variance_of_its_mean(rng):
    weights = bootstrap([3, 10], 20_000, rng)
    assert np.allclose(weights[:, :3].sum(axis=1), 3)
    assert np.allclose(weights[:, 3:].sum(axis=1), 10)
    values = np.array([1.0, 2.0, 6.0])
    assert np.var(weights[:, :3] @ values / 3) == pytest.approx(values.var(ddof=1) / 3, rel=0.05)


def coverage(rng, samples, resamples, splits, error=0.04):
    """How often intervals hold the mean estimate, and their width over the width that would do.

    For r and then RMSE: of the true model, of one that is off by `error`, and of their difference.
    """
    truth = np.linspace(0.3, 0.6, 20)
    models = [truth, truth + 0.2], [truth + error * np.sin(np.arange(20))]
    found = []
    for _ in range(samples):
        people = people_with(truth + rng.normal(0, 0.2, (30, 20)), [30])
        weights = np.vstack([people.everyone, bootstrap([30], resamples, rng)])
        halved, ceilings = halves([30], splits, rng), noise_ceilings(people, rng)
        scores = [counts_of(people, curves, halved).held_out(weights) for curves in models]
        row = []
        for measure in (R, RMSE):
            both = (recentred(measure, x[measure], ceilings[measure]) for x in scores)
            true, near = (widened(x, [30]) for x in both)
            row += [(x[0], *interval(x[1:])) for x in (true, near, near - true)]
        found.append(row)
    estimates, lows, highs = np.transpose(found)
    target = estimates.mean(axis=1, keepdims=True)
    covered = ((lows < target) & (target < highs)).mean(axis=1)
    return covered, (highs - lows).mean(axis=1) / (2 * 1.96 * estimates.std(axis=1))


def test_intervals_cover_the_score_that_samples_of_this_size_give_on_average(rng):
    covered, widths = coverage(rng, samples=100, resamples=100, splits=2)
    assert covered.min() >= 0.88
    assert widths.max() < 2.5


def test_the_noise_ceiling_is_what_the_true_means_score(rng):
    sizes, truth = [9, 20], np.linspace(0.3, 0.6, 30)
    ceilings, scores = [], []
    for _ in range(30):
        ability = rng.normal(0, 0.05, (29, 1))
        present = (np.arange(30) < rng.integers(25, 60, (29, 1))).astype(float)
        people = people_with(truth + ability + rng.normal(0, 0.25, (29, 30)), sizes, present)
        ceiling = noise_ceilings(people, rng)
        true = counts_of(people, [truth], halves(sizes, 2, rng))
        whole = true.scores(people.everyone)
        half = true.held_out(people.everyone)
        ceilings.append([ceiling[x] for x in (R, RMSE)])
        scores.append([(whole[x].item(), half[x].item()) for x in (R, RMSE)])
    assert np.mean(ceilings, axis=0) == pytest.approx(np.mean(scores, axis=0), rel=0.05)


@pytest.mark.parametrize("text", ["a", "a.b.c", "a b", "a.b c d.e.f g.h"])
def test_the_score_of_a_guess_is_the_mean_over_every_way_to_click(text):
    gold = Segmentation.parse(text)
    scores = [
        score(Segmentation(gold.units, tuple(np.flatnonzero(clicks) + 1)), gold)["token_f"]
        for clicks in product([0, 1], repeat=len(gold.units) - 1)
    ]
    assert guessed_f(len(gold.units), gold.cuts) == pytest.approx(np.mean(scores))
