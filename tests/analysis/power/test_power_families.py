"""Power for times, ratings and counts: against the exact power of a t test, and under the null."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import nct, norm, t

from bidaku.analysis.declared.guessing import guessed_table
from bidaku.analysis.study_table import simulated_table
from bidaku.errors import UserError
from bidaku.study import load_study
from bidaku.study.settings.analyses import Analysis
from tests.analysis.power.test_power import generating_model, power
from tests.support.studies import study_of

BY_PERSON = "~ legal + (1 | participant)"
TIMES = {"baseline": 600, "changes": "legal=30", "sds": "residual=0.3"}


def judging(formula, declared="", test="task: rating"):
    """Each participant judges four legal words and four others."""
    return study_of(
        f"""
        title: Judging
        participants_per_cell: 20
        items:
          rows:
            - {{form: [pa.pi, nu.na, si.su, ko.ke], legal: yes}}
            - {{form: [pa.nu, nu.si, si.pa, ko.pi], legal: no}}
        phases:
          - {{name: consent, task: consent, text: Agree.}}
          - {{name: hear, task: listen, items: {{where: {{legal: yes}}}}}}
          - {{name: test, {test}}}
        analyses:
          - {{name: main, phase: test, formula: "{formula}", {declared}}}
        """
    )


def assumed(truth):
    return {(each.kind, each.name): each.value for each in truth.assumptions}


def three_errors(rate, experiments):
    return 3 * np.sqrt(rate * (1 - rate) / experiments)


def test_a_balanced_gaussian_model_has_the_exact_power_of_a_paired_t_test():
    effect = 0.15
    study = judging("log(rt_ms) ~ legal + (1 | participant) + (1 | participant:legal)")
    sds = "residual=0.2, participant=0.5, participant:legal=0.15"
    result = power(study, effects={"legal": effect}, sds=sds, participants="12", experiments=300)
    shift, critical = effect / np.sqrt(2 * (0.15**2 + 0.2**2 / 4) / 12), t.ppf(0.975, 11)
    exact = nct.sf(critical, 11, shift) + nct.sf(critical, 11, -shift)
    assert result.points[0].power == pytest.approx(exact, abs=three_errors(exact, 400))


FAMILIES = {
    "ordinal": (("rating", ""), {"shares": "1,2,4,2,1"}, 0.8),
    "gamma": (("rt_ms", "family: gamma"), {"baseline": 600, "sds": "residual=0.3"}, 120),
    "poisson": (("replays", "family: poisson"), {"baseline": 2}, 1),
    "binomial": (("I(rating > 3)", "link: probit"), {"baseline": 0.4}, 0.3),
}


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_finds_an_effect_and_rejects_a_true_null_rarely(family):
    (outcome, declared), given, change = FAMILIES[family]
    study, given = judging(f"{outcome} {BY_PERSON}", declared), given | {"participants": "30"}
    null = power(study, **given, effects="legal=0", experiments=200)
    assert null.to_dict()["family"] == family
    assert null.points[0].failed == 0
    assert null.points[0].power == pytest.approx(0.05, abs=three_errors(0.05, 200))
    found = power(study, **given, changes={"legal": change}, experiments=10)
    assert found.points[0].power >= 0.9
    assert f"legalyes makes a difference of {change}" in found.notes[1]


def test_ordinal_power_follows_whiteheads_formula():
    shares = np.array([0.1, 0.2, 0.4, 0.2, 0.1])
    study = judging("rating ~ legal", "coding: {legal: sum}")
    given = {"shares": list(shares), "effects": "legal=0.25", "participants": "30"}
    (point,) = power(study, **given, experiments=400).points
    expected = norm.cdf(0.5 * np.sqrt(240 * (1 - (shares**3).sum()) / 12) - 1.96)
    assert point.power == pytest.approx(expected, abs=three_errors(expected, 400))


@pytest.mark.parametrize(
    ("outcome", "declared", "scale"),
    [
        ("log(rt_ms)", "", np.log),
        ("-1000 / rt_ms", "", lambda x: -1000 / x),
        ("rt_ms", "", float),
        ("rt_ms", "family: gamma, link: inverse", lambda x: 1 / x),
    ],
)
def test_an_effect_can_be_stated_in_milliseconds(outcome, declared, scale):
    residual = 150 if scale is float else 0.3
    given = TIMES | {"sds": {"residual": residual}}
    truth = generating_model(judging(f"{outcome} {BY_PERSON}", declared), **given)
    assert truth.beta == pytest.approx([scale(600), scale(630) - scale(600)])
    trial_sd = residual / 600 if declared else residual
    assert assumed(truth)["sd", "participant"] == pytest.approx(0.5 * trial_sd)


@pytest.mark.parametrize("change", [30, -500])
@pytest.mark.parametrize(
    ("outcome", "declared", "undone"),
    [
        ("log(rt_ms)", "", np.exp),
        ("-1000 / rt_ms", "", lambda x: -1000 / x),
        ("rt_ms", "family: gamma, link: inverse,", lambda x: 1 / x),
    ],
)
def test_a_change_is_the_difference_between_two_sum_coded_levels(outcome, declared, undone, change):
    declared += "coding: {legal: sum}, reference: {legal: no}"
    study = judging(f"{outcome} {BY_PERSON}", declared)
    middle, half = generating_model(study, **TIMES | {"changes": {"legal": change}}).beta
    assert undone(middle) == pytest.approx(600)
    assert undone(middle + half) - undone(middle - half) == pytest.approx(change)


@pytest.mark.parametrize("coding", ["treatment", "sum"])
@pytest.mark.parametrize("other", ["treatment", "sum"])
def test_an_interactions_change_is_a_difference_between_differences(coding, other):
    declared = "columns: {half: {a: {phase_trial: [1, 2, 3, 4]}, b: {}}}, "
    declared += f"coding: {{legal: {coding}, half: {other}}}, reference: {{legal: no, half: a}}"
    study = judging("rt_ms ~ legal * half", declared)
    result = power(study, changes="legal:half=40", sds="residual=100", experiments=1)
    rows, x = result.planned.sample, result.planned.design.x.values
    rows = rows.assign(mean=x @ result.generating_model.beta)
    means = rows.groupby(["legal", "half"], observed=True)["mean"].mean()
    gains = means["yes"] - means["no"]
    assert gains["b"] - gains["a"] == pytest.approx(40)


def test_a_declared_d_prime_is_powered():
    declared = "signal: {factor: legal, levels: yes, against: no}, coding: {legal: sum}"
    study = judging(f"response {BY_PERSON}", declared, "task: yes-no")
    result = power(study, effects="legal=0.2", participants="20", experiments=20)
    assert result.planned.family.link.name == "probit"
    assert 0 < result.curves["d′"][0].power == result.curves["legal"][0].power


def test_a_rating_is_split_at_its_middle_only_on_request():
    study, given = judging(f"rating {BY_PERSON}"), {"effects": "legal=1", "experiments": 1}
    assert power(study, **given).planned.family.name == "ordinal"
    split = power(study, **given, formula=f"high {BY_PERSON}").planned
    assert split.family.name == "binomial"
    assert (split.sample["high"] == (split.sample["rating"] > 3)).all()


def test_every_step_is_simulated_though_each_person_gives_few_ratings():
    study = judging("rating ~ 1", "chance: 20, where: {phase_trial: 1}", "task: rating, scale: 40")
    assert len(generating_model(study, baseline=25).scale.levels) == 40


def test_an_effect_can_be_stated_in_points_of_a_scale():
    study = judging(f"rating {BY_PERSON}", test="task: rating, lowest: -3, scale: 3")
    truth = generating_model(study, baseline=-1, changes="legal=0.5")
    means = [-3 + expit(eta - truth.auxiliary).sum() for eta in truth.beta.cumsum()]
    assert means == pytest.approx([-1, -0.5])


def test_ratings_are_tested_against_the_declared_chance_on_their_own_scale():
    test = "task: rating, lowest: -2, scale: 2"
    study, given = judging("rating ~ 1", "chance: 0", test), {"participants": "20"}
    assert power(study, baseline=0, **given, experiments=40).curves["chance"][0].power < 0.2
    assert power(study, baseline=0.6, **given, experiments=10).curves["chance"][0].power == 1


def test_each_experiment_is_trimmed_as_declared():
    study = judging("log(rt_ms) ~ legal", "trim: {above: 800}")
    given = TIMES | {"changes": "legal=0", "participants": "40", "experiments": 20}
    counts = power(study, **given).detections[40]
    share = norm.cdf(np.log(800 / 600) / 0.3)
    assert counts.rows_fitted / counts.rows_drawn == pytest.approx(share, abs=0.015)
    with pytest.raises(UserError, match="Too little is left after trimming"):
        power(study, **given | {"baseline": 60_000})


def test_errors_are_not_taken_from_guesses():
    study = judging(f"log(rt_ms) {BY_PERSON}", "where: {correct: 1}", "task: yes-no, key: legal")
    for kept in (None, 0.75):
        result = power(study, **TIMES, kept=kept, participants="50", experiments=10)
        assert result.detections[50].rows_fitted == pytest.approx(4000 * (kept or 1), rel=0.03)
        assert any("the filter on `correct`" in note for note in result.notes)


def test_missed_targets_are_not_taken_from_guesses():
    study = load_study("syllable-detection")
    phase = next(each.name for each in study.phases if each.response_kind == "presses")
    own = {"name": "main", "phase": phase, "rows": "targets"}
    analysis = Analysis.read(own | {"formula": "log(detection_ms) ~ target_number"})
    cells = [
        replace(cell, design=cell.design.model_copy(update={"analyses": (analysis,)}))
        for cell in study.cells
    ]
    study = replace(study, cells=tuple(cells))
    given = TIMES | {"changes": "target_number=1", "participants": "4", "experiments": 1}
    result = power(study, **given)
    assert result.planned.sample["detection_ms"].notna().all()
    assert result.planned.losses == ["missed targets"]


def test_a_pilot_gives_the_sizes_after_trimming_and_the_share_of_errors():
    declared = "where: {correct: 1}, trim: {above: 5000}"
    study = judging(f"log(rt_ms) {BY_PERSON}", declared, "task: yes-no, key: legal")
    table, rng = guessed_table(study, 20), np.random.default_rng(0)
    times = 500 * rng.lognormal(0.4 * (table.frame["legal"] == "yes"), 0.1)
    times[rng.random(len(times)) < 0.1] = 60_000
    # Made-up times, marked as people's so that they are accepted as a pilot.
    pilot = replace(table, frame=table.frame.assign(rt_ms=times, simulated=False))
    found = assumed(generating_model(study, pilot))
    assert found["effect", "legalyes"] == pytest.approx(0.4, abs=0.07)
    assert found["sd", "residual"] == pytest.approx(0.1, abs=0.03)
    assert found["share", "kept"] == pytest.approx(table.scored().frame["correct"].mean())


@pytest.mark.parametrize(("test", "family"), [("rating", "ordinal"), ("slider", "gaussian")])
def test_a_learner_gives_the_sizes_of_ratings(test, family):
    study = judging(f"rating {BY_PERSON}", test=f"task: {test}")
    result = power(study, learner="ngram", lapse=0.3, participants="20", experiments=3)
    assert result.planned.family.name == family
    assert result.points[0].power == 1


def test_learners_are_not_asked_for_times():
    study = judging(f"log(rt_ms) {BY_PERSON}")
    for pilot in (None, simulated_table(study, 4, "ngram")):
        with pytest.raises(UserError, match=r"no response times.*--pilot.*--baseline"):
            generating_model(study, pilot)


@pytest.mark.parametrize(
    ("outcome", "declared", "given", "complaint"),
    [
        ("log(rt_ms)", "", {"effects": "legal=0.1"}, "--sd residual=SD"),
        ("log(rt_ms)", "", TIMES | {"baseline": None}, "--baseline"),
        ("log(rt_ms)", "", TIMES | {"changes": "legal=-700"}, "rt_ms -100, which is at or beyond"),
        ("log(rt_ms)", "", TIMES | {"effects": "legal=0.1"}, "stated both"),
        ("log(rt_ms)", "", {"effects": "legal=15", "sds": "residual=0.3"}, "absurdly.*--change"),
        ("log(rt_ms)", "", TIMES | {"sds": "residual=150"}, "If you meant 150.*state 0.25"),
        ("log(rt_ms)", "", TIMES | {"sds": "residual=0.3, participant=90"}, "state 0.15"),
        ("-1000 / rt_ms", "", TIMES | {"sds": "residual=150"}, "state 0.42"),
        ("rt_ms", "", TIMES, "0.3 is too small"),
        ("rt_ms", "", TIMES | {"baseline": -600}, "beyond the end of its scale"),
        ("rt_ms", "family: gamma, link: identity", TIMES | {"sds": "residual=150"}, "state 0.25"),
        ("rating", "family: gaussian", TIMES, "end of its scale, from 1 to 5"),
        ("rating", "coding: {legal: sum}", {"changes": "legal=4.5"}, "4.5 goes beyond the end"),
        ("rating", "", {"effects": "legal=30"}, "at most 20"),
        ("scale(rt_ms)", "", TIMES, "no units without a pilot"),
        ("rt_ms", "family: gamma", TIMES | {"changes": "", "effects": "legal=30"}, "--change"),
        ("replays", "family: poisson", {"effects": "legal=1"}, "--baseline"),
        ("rating", "", {"effects": "legal=1", "shares": "1,2"}, "Give 5 shares"),
        ("rating", "", {"baseline": 5}, "beyond the end of its scale"),
        ("rating", "", {"effects": "legal=1", "sds": "residual=1"}, "no random effect `residual`"),
    ],
)
def test_what_is_missing_or_impossible_is_explained(outcome, declared, given, complaint):
    with pytest.raises(UserError, match=complaint):
        generating_model(judging(f"{outcome} {BY_PERSON}", declared), **given)


def test_power_is_for_the_main_effect_if_that_is_what_is_declared():
    declared = "columns: {half: {a: {phase_trial: [1, 2, 3, 4]}, b: {}}}, tests: anova"
    study = judging("rt_ms ~ legal * half", declared)
    given = {"effects": "legal=100, legal:half=-200", "sds": "residual=50", "participants": "20"}
    usual, wald = (power(study, **given, test=x, experiments=10) for x in (None, "wald"))
    assert usual.curves["legal"][0].power < 0.4
    assert wald.curves["legal"][0].power == 1
