from itertools import combinations

import numpy as np
import pytest
from statsmodels.nonparametric.smoothers_lowess import lowess

from bidaku.analysis.curves import mean_curves, panels, smooth, trial_scores
from bidaku.language.scores import score
from bidaku.language.segmentation import Segmentation
from tests.analysis.trial_rows import heard, run, table_of

SENTENCE = "in.di.an go.ril.las eat ba.na.nas"
HALF_RIGHT = "in.di.an go.ril.las eat.ba.na nas"


def curves_of(*runs):
    return mean_curves(trial_scores(table_of(*runs)))


def test_f_is_averaged_over_participants_rather_than_pooled():
    curves = curves_of(run(1, [(SENTENCE, HALF_RIGHT)]), run(2, [("ba.ku", "ba.ku")]))
    assert curves["token_f"].tolist() == [(0.5 + 1) / 2]


def test_a_partial_run_counts_on_the_trials_that_it_has():
    curves = curves_of(
        run(1, [heard(SENTENCE), (SENTENCE, SENTENCE), (SENTENCE, SENTENCE)]),
        run(2, [heard(SENTENCE), (SENTENCE, HALF_RIGHT)], status="active"),
    )
    assert curves[["trial", "token_f", "n"]].to_numpy().tolist() == [[1, 0.75, 2], [2, 1, 1]]


def test_a_repeated_phase_counts_once():
    again = {"stimulus": SENTENCE, "response": SENTENCE, "attempt": 2}
    assert curves_of(run(1, [(SENTENCE, HALF_RIGHT), again]))["token_f"].tolist() == [0.5]


@pytest.mark.parametrize("clicks", range(10))
def test_the_baseline_is_the_mean_of_every_shuffle(clicks):
    gold = Segmentation.parse(SENTENCE)
    every = [Segmentation(gold.units, cuts) for cuts in combinations(range(1, 10), clicks)]
    exact = [score(response, gold)["token_f"] for response in every]
    (baseline,) = curves_of(run(1, [(SENTENCE, str(every[0]))]))["baseline"]
    assert baseline == pytest.approx(np.mean(exact))


def test_a_one_syllable_sentence_cannot_be_got_wrong():
    assert curves_of(run(1, [("ba", "ba")]))["baseline"].tolist() == [1]


def test_smoothing_is_tricube_regression_on_the_nearest_half():
    x, y = np.arange(1, 21), np.random.default_rng(0).uniform(0.3, 0.7, 20)
    for at, smoothed in zip(x, smooth(x, y), strict=True):
        distance = abs(x - at)
        weights = (1 - (distance / np.sort(distance)[9]).clip(max=1) ** 3) ** 3
        assert smoothed == pytest.approx(np.polyval(np.polyfit(x, y, 1, w=weights**0.5), at))


@pytest.mark.parametrize("count", [8, 9, 15, 60, 301])
def test_smoothing_is_that_of_statsmodels_when_trials_are_missing(count):
    rng = np.random.default_rng(count)
    x, y = rng.choice(5 * count, count, replace=False), rng.random(count)
    theirs = lowess(y, x, frac=0.5, it=0, return_sorted=False)
    assert smooth(x, y) == pytest.approx(theirs.clip(0, 1), abs=1e-9)


@pytest.mark.parametrize("trials", range(1, 12))
def test_short_flat_curves_stay_flat(trials):
    assert smooth(range(trials), [1.0] * trials) == pytest.approx(1)


def test_conditions_are_grouped_by_lexicon_size_once_it_is_known():
    two, three = [("a b", "a b")] * 2, [("a b c", "a b c")] * 2
    runs = run(1, two, language="x"), run(2, three, language="y"), run(3, two, language="z")
    begun = run(4, three[:1], language="new", status="active")
    assert panels(table_of(runs[0], runs[2])) == {"": ["x", "z"]}
    assert panels(table_of(*runs, begun)) == {
        "3 word types": ["y"],
        "2 word types": ["x", "z"],
        "Words not yet counted": ["new"],
    }
