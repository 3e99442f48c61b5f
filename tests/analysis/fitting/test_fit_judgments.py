"""Fits to yes/no answers: the link against an ordinary logistic regression, and whole fits."""

import json
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit

from bidaku.analysis.fitting import fit
from bidaku.analysis.fitting.fit_tasks.judgments import Judgments
from bidaku.analysis.fitting.participants import Cohort
from bidaku.analysis.fitting.prediction_counts import LIKELIHOOD, RMSE, R
from bidaku.analysis.fitting.predictions import Answers
from bidaku.analysis.fitting.resampling import halves, noise_ceilings
from bidaku.errors import UserError
from bidaku.models import LEARNERS
from bidaku.models.learner import Learner
from bidaku.models.reading import Reading
from bidaku.options import Options
from bidaku.study import load_study
from tests.analysis.fitting.test_model_comparison import only
from tests.analysis.test_paradigms import simulated_table
from tests.analysis.trial_rows import chose, heard, judged, run, table_of


class Shape(Options):
    power: float = 1
    peek: bool = False


def by_length(corpus, settings, rng):
    """An item's score is its number of syllables, to some power, less two."""
    scores = np.diff(corpus.offsets) ** settings.power - 2.0
    return Reading.blank(corpus)._replace(familiarity=expit(scores))


OWN = Learner(
    "own", "Length", Shape, by_length, "power", (0.5, 1), False, False, learns_from="words"
)


def word(length):
    return ".".join(["ba"] * length)


def answers(seed, people=24, slope=0.8, longest=4, trials=12):
    """Condition b says yes more readily, and each participant gets lengths of their own."""
    rng, rows = np.random.default_rng(seed), []
    for who in range(people):
        lengths = rng.integers(1, longest + 1, trials)
        yes = rng.random(trials) < expit(slope * (lengths - 2) + who % 2 - 0.5)
        tests = [
            judged("yes" if said else "no", stimulus=word(length), attested=length > longest / 2)
            for length, said in zip(lengths.tolist(), yes, strict=True)
        ]
        rows.append(run(f"{who:03}", [heard("ku"), *tests], language="ab"[who % 2]))
    return table_of(*rows)


def plainly_held_out(fitted, members, split, by_condition):
    """Two-fold cross-validation on trials, with statsmodels for the link."""
    people, scores = fitted.cohort.people, {R: [], RMSE: [], LIKELIHOOD: []}

    def trials(group, power):
        rows = [
            (len(item.units) ** power, people[x].condition == "b", slot, yes, copy)
            for copy, x in enumerate(group)
            for item, slot, yes in zip(
                people[x].fit_task.utterances[1:],
                people[x].slots,
                people[x].fit_task.decisions,
                strict=True,
            )
        ]
        score, condition, slot, yes, who = np.array(rows, float).T
        design = np.column_stack([np.ones(len(yes)), score, *[condition] * by_condition])
        return design, yes, 2 * condition + slot, who

    def measured(link, design, yes, point, who):
        rate = link.predict(design)
        model, observed = (
            [
                np.mean([values[(point == k) & (who == x)].mean() for x in set(who[point == k])])
                for k in range(4)
            ]
            for values in (rate, yes)
        )
        return {
            R: np.corrcoef(model, observed)[0, 1],
            RMSE: np.sqrt(np.mean(np.subtract(model, observed) ** 2)),
            LIKELIHOOD: np.log(np.where(yes, rate, 1 - rate)).mean(),
        }

    for side in (0, 1):
        groups, found = (members[split[members] != side], members[split[members] == side]), []
        for power in OWN.grid:
            training, test = (trials(group, power) for group in groups)
            link = sm.GLM(training[1], training[0], sm.families.Binomial()).fit()
            found.append((measured(link, *training), measured(link, *test)))
        for measure, own in scores.items():
            own.append(max(found, key=lambda x: measure.sign * x[0][measure])[1][measure])
    return {measure: np.mean(own) for measure, own in scores.items()}


@pytest.mark.parametrize("by_condition", [False, True])
def test_the_link_is_a_logistic_regression_on_the_half_that_chooses(by_condition):
    fitted = fit(answers(1), [OWN], bias_by_condition=by_condition, resamples=0)
    (own,), rng = fitted.fitted, np.random.default_rng(0)
    splits, everyone = halves([12, 12], 1, rng), np.ones((1, 24))
    found = own.predictions.against(fitted.answers, splits).held_out(everyone)
    plain = plainly_held_out(fitted, np.arange(24), splits[0], by_condition)
    assert {x: found[x].item() for x in plain} == pytest.approx(plain, abs=2e-4)


def test_the_links_parameters_are_recovered_with_intervals():
    table = answers(2, people=200)
    fitted = fit(table, [replace(OWN, grid=(1,))], bias_by_condition=True, resamples=200)
    for name, truth in [("bias in a", -0.5), ("bias in b", 0.5), ("slope", 0.8)]:
        row = only(fitted.comparison_rows.parameters, measure="log_likelihood", parameter=name)
        assert truth - 0.3 < float(row["low"]) < truth < float(row["high"]) < truth + 0.3
    assert only(fitted.comparison_rows.scores, measure="log_likelihood")["gain_low"] > 0


def test_many_different_scores_are_rounded_at_no_real_cost():
    table, learner = answers(3, 60, slope=0.02, longest=200, trials=20), replace(OWN, grid=(0.5,))
    (row,) = fit(table, [learner], resamples=0).grid.to_dict("records")
    trials = table.frame[table.frame["task"] == "yes-no"]
    scores = sm.add_constant(np.sqrt(trials["stimulus"].str.count("ba")) - 2)
    exact = sm.Logit(trials["response"] == "yes", scores).fit(disp=0)
    assert row["log_likelihood"] == pytest.approx(exact.llf / len(trials), abs=2e-4)
    assert [row["bias"], row["slope"]] == pytest.approx(list(exact.params), abs=0.01)


def test_a_learner_that_has_it_backwards_gains_nothing():
    fitted = fit(answers(4, slope=-1), [OWN], resamples=20)
    assert only(fitted.comparison_rows.scores, measure="log_likelihood")["gain"] < 1e-5
    assert only(fitted.comparison_rows.parameters, parameter="slope")["note"]
    assert "does not reliably beat" in fitted.conclusion


def test_certain_scores_and_unanimous_answers_stay_finite():
    def certain(corpus, settings, rng):
        return Reading.blank(corpus)._replace(familiarity=1.0 * (np.diff(corpus.offsets) > 1))

    for short in ("yes", "no"):
        trials = [heard("ku"), judged(short), judged("yes", stimulus="ba.ba")]
        table = table_of(*(run(who, trials) for who in range(6)))
        fitted = fit(table, [replace(OWN, kernel=certain)], resamples=20)
        assert -0.02 < only(fitted.comparison_rows.scores, measure="log_likelihood")["held_out"] < 0
        json.dumps(vars(fitted.comparison_rows), allow_nan=False)
        assert fitted.chart.render("svg")


def test_the_likelihoods_ceiling_is_what_the_true_rates_score():
    excess = []
    for seed in range(25):
        cohort = Cohort.of(answers(seed, 8, longest=2), Judgments)
        people = Answers.of(cohort, cohort.answers).people
        rates = expit(np.repeat([-0.5, 0.5], 4)[:, None] + [-0.8, 0])
        terms = people.observed * logit(rates) + np.log(1 - rates)
        ceiling = noise_ceilings(people, np.random.default_rng(seed))[LIKELIHOOD].whole
        excess.append(ceiling - np.average(terms, weights=people.answers.sum(axis=1)))
    # A sample's own rates would be ahead by 4 points / (2 × 96 answers), or 0.021.
    assert abs(np.mean(excess)) < 0.008


def test_those_who_heard_the_same_share_a_run_and_get_their_own_items():
    runs = []

    def counted(corpus, settings, rng):
        runs.append(len(corpus))
        return by_length(corpus, settings, rng)

    table = answers(5)
    shared = fit(table, [replace(OWN, kernel=counted)], resamples=0)
    assert runs == [1 + 4] * 2 * len(OWN.grid)
    frame = table.frame.copy()
    frame.loc[frame["task"] == "listen", "stimulus"] = frame["participant"]
    apart = fit(replace(table, frame=frame), [OWN], resamples=0)
    assert np.array_equal(shared.predicted, apart.predicted)


@pytest.mark.parametrize(("only_in_cuts", "expected"), [(False, 24 * 8), (True, 2)])
def test_only_a_learner_whose_judgments_vary_is_run_again_and_again(only_in_cuts, expected):
    runs = []

    def counted(*given):
        runs.append(1)
        return by_length(*given)

    learner = replace(OWN, kernel=counted, random=True, random_only_in_cuts=only_in_cuts)
    fit(answers(5), [learner], resamples=0)
    assert len(runs) == expected * len(OWN.grid)


def test_a_link_that_can_meet_every_point_is_owned_up_to():
    table = answers(5)
    two_points = table.where(table.frame["language"] == "a")
    assert "cannot tell learners apart" in fit(two_points, [OWN], resamples=0).notes[0]
    assert not fit(table, [OWN], resamples=0).notes


@pytest.mark.parametrize("test", [judged("yes"), chose(1) | {"response": "ba"}], ids=str)
def test_a_supervised_learner_is_shown_the_boundaries_and_labelled_everywhere(test, monkeypatch):
    shown = []

    def peeking(corpus, settings, rng):
        shown.append(None if corpus.gold is None else corpus.gold[:3].tolist())
        return by_length(corpus, settings, rng)

    learner = replace(OWN, kernel=peeking, supervised=lambda settings: settings.peek)
    table = table_of(*(run(who, [heard("ba.ku ti"), test]) for who in range(4)))
    plain = fit(table, [learner], resamples=0)
    assert (shown.pop(), plain.titles) == (None, {"own": "Length"})
    rival = replace(OWN, name="rival", title="Rival")
    options = {"settings": lambda *_: {"peek": True}, "resamples": 10, "recovery": 1}
    fitted = fit(table, [learner, rival], **options)
    monkeypatch.setattr("bidaku.analysis.figures.charts.FORMATS", ["svg"])
    assert shown[-1] == [False, True, True]
    for name, content in fitted.files().items():
        if name.endswith(".csv"):
            assert b",own,4,0" in content
        elif name.endswith(".svg"):
            assert b"(supervised)" in content


@cache
def identity_learners():
    return simulated_table(load_study("linzen2014-identity"), 60, learner="maxent", lapse=0.1)


def test_the_phonotactic_learners_are_fitted_by_default_with_identity_and_without():
    free = {"ngram": [], "mgl": {"confidence": [0.5]}, "maxent": [], "stage": []}
    fitted = fit(identity_learners(), free=free, resamples=100, recovery=1)
    assert list(fitted.titles) == [
        *("ngram", "mgl", "mgl without identity", "maxent", "maxent without identity", "stage")
    ]
    assert (
        only(fitted.comparison_rows.identity, measure="log_likelihood", learner="maxent")["low"] > 0
    )
    assert (
        max(fitted.to_dict()["summary"], key=lambda row: row["r"])["title"]
        == "MaxEnt with identity"
    )
    cells = product(["1", "2", "4", "8", "16"], range(4))
    assert fitted.curves["condition"].tolist() == [exposures for exposures, _ in cells]
    assert len(fitted.recovery_rows) == 3 * 6 * 6
    assert b"60 simulated" in fitted.charts[-1].render("svg")
    assert fitted.conclusion.startswith("MaxEnt with identity predicts")
    assert "over MaxEnt" not in fitted.conclusion
    assert fitted.notes == ["The tier of ngram, mgl, maxent, stage is “consonants”."]


def test_fixing_or_searching_the_identity_variable_makes_one_fit():
    common = {"table": identity_learners(), "learners": [LEARNERS["maxent"]], "resamples": 0}
    fixed = fit(settings=lambda *_: {"identity": "no", "variance": 1}, by=["pair"], **common)
    assert (fixed.titles, len(fixed.curves)) == ({"maxent": "MaxEnt without identity"}, 5 * 16)
    assert fixed.chart.render("svg")
    searched = fit(free={"maxent": ["identity"]}, **common)
    assert (searched.titles, searched.summary["rmse_value"][0]) == ({"maxent": "MaxEnt"}, "yes")


def test_what_cannot_be_fitted_is_refused_with_the_cause():
    with pytest.raises(UserError, match=r"do not say what anybody heard.*--training"):
        fit(table_of(run(1, [judged("yes")])))
    with pytest.raises(UserError, match=r"no item column `pari`\. Did you mean `pair`"):
        fit(answers(1), [OWN], by=["pari"])
    with pytest.raises(UserError, match="not to clicks"):
        fit(table_of(run(1, [("a b", "a b")])), by=["pair"])
    with pytest.raises(UserError, match=r"`mgl` cannot take these trials.*7"):
        fit(table_of(run(1, [heard("ba7"), judged("yes")])), [LEARNERS["mgl"]])
    with pytest.raises(UserError, match="`own` must give each probe a familiarity"):
        fit(answers(1), [replace(OWN, kernel=lambda corpus, *_: Reading.blank(corpus))])


def test_lost_training_is_noted_and_an_untrained_condition_is_not():
    table = answers(5)
    frame = table.frame
    for lost, notes in [(frame["participant"] == "000", 1), (frame["language"] == "a", 0)]:
        fitted = fit(table.where(~(lost & (frame["task"] == "listen"))), [OWN], resamples=0)
        assert sum("no training for 1 of" in note for note in fitted.notes) == notes
