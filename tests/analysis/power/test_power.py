import json

import numpy as np
import pytest
from scipy.stats import binomtest, norm

from bidaku.analysis.mixed import glmm
from bidaku.analysis.power import PlannedModel, PowerSettings, estimate_power
from bidaku.analysis.power.experiments import _batches
from bidaku.analysis.power.sources import generating_model_for
from bidaku.analysis.study_table import simulated_table
from bidaku.errors import UserError
from bidaku.study import load_study

SIMPLE = "response ~ attested + (1 | participant)"


@pytest.fixture(scope="module")
def study():
    return load_study("linzen2014-identity")


def power(study, workers=1, **given):
    return estimate_power(study, PowerSettings.read(given), workers=workers)


def generating_model(study, pilot=None, **given):
    settings = PowerSettings.read(given)
    return generating_model_for(PlannedModel.of(study, settings), settings, pilot)


def test_with_no_true_effect_the_declared_model_rejects_about_five_percent(study):
    result = power(study, effects="attested=0", sds="pair=0", participants="40", experiments=120)
    assert list(result.curves) == ["attested", "identical", "attested:identical"]
    # 360 tests: two standard errors are 2.3%.
    assert np.mean([point.power for point in result.points]) == pytest.approx(0.05, abs=0.025)


def test_power_follows_the_normal_theory_of_a_plain_regression(study):
    result = power(
        study,
        formula="response ~ attested",
        effects="attested=0.2",
        participants="10, 40",
        experiments=400,
    )
    for point in result.points:
        z = 0.2 * np.sqrt(16 * point.participants * 0.55 * 0.45)
        assert point.power == pytest.approx(norm.cdf(z - 1.96) + norm.cdf(-z - 1.96), abs=0.06)
        interval = binomtest(point.significant, 400).proportion_ci(method="wilson")
        assert (point.low, point.high) == pytest.approx(interval)


def test_few_items_that_differ_inflate_only_the_uncorrected_false_positives(study):
    formula = "response ~ attested * identical + (1 | pair)"
    result = power(study, formula=formula, effects="attested=0", participants="40", experiments=200)
    assert np.mean([point.uncorrected for point in result.points]) > 0.07
    assert np.mean([point.power for point in result.points]) == pytest.approx(0.05, abs=0.02)
    assert any("only 16 levels of pair" in note for note in result.notes)


def test_results_depend_on_the_seed_and_not_on_the_workers_or_the_other_sizes(study):
    # Workers that fit a Gaussian model are spared loading numba.
    given = {"formula": "rt_ms ~ attested", "effects": "attested=15", "sds": "residual=100"}
    given |= {"participants": "8", "experiments": 50}
    alone = power(study, **given).points
    assert power(study, workers=2, **given).points == alone
    assert power(study, **given | {"participants": "8, 12"}).points[:1] == alone
    assert power(study, **given, seed=1).points != alone


def test_failed_fits_are_counted_and_are_not_significant(study):
    result = power(
        study, formula=SIMPLE, effects="attested=2.5", participants="4", experiments=40, test="drop"
    )
    (point,) = result.points
    assert 0 < point.failed == 40 - point.significant
    assert point.power == point.significant / 40
    assert f"{point.failed} of 40 fits failed (separation {point.failed})" in result.notes[-1]
    with pytest.raises(UserError, match=r"No simulated experiment could be fitted\. Separation"):
        power(study, formula=SIMPLE, effects="attested=15", participants="4", experiments=3)


def test_the_rows_come_from_the_studys_plans_for_the_models_cells(study):
    one = PlannedModel.of(study, PowerSettings(where={"exposures": "4"}))
    rows = one.rows(3)
    assert (one.size, set(rows["exposures"])) == (70, {"4"})
    assert (rows.groupby(["participant", "pair"], observed=True).size() == 1).sum() == 3 * 16
    assert PlannedModel.of(study, PowerSettings(analysis="pooled-trend")).size == 350
    click = PlannedModel.of(load_study("meylan2012-click"), PowerSettings(analysis="eight-words"))
    assert [cell.label for cell in click.study.cells] == ["1313", "2222", "random8"]


def test_a_pilots_fit_is_the_generating_model_except_where_it_is_overridden(study):
    planned = PlannedModel.of(study, PowerSettings())
    pilot = simulated_table(planned.study, 20)
    declared = planned.analysis
    fit = glmm(
        planned.modelled(pilot), declared.formula, coding="sum", reference=declared.reference
    ).estimates
    found = generating_model(study, pilot, effects="identical=0.1", sds="attested | participant=2")
    assert found.beta == pytest.approx([*fit.beta[:2], 0.1, fit.beta[3]], abs=1e-4)
    scale = np.array([1, 2 / np.sqrt(fit.covariances[0][1, 1]), 1, 1])
    expected = fit.covariances[0] * np.outer(scale, scale)
    np.testing.assert_allclose(found.covariances[0], expected, atol=1e-3)
    assert found.origin == "a pilot of 20 simulated participants"
    with pytest.raises(
        UserError, match="In the study `exposures` is 1, 2, 4, 8, 16, but in a pilot"
    ):
        generating_model(study, pilot, analysis="pooled-factor")


def test_a_learner_gives_its_own_effects(study):
    attentive, guessing = (generating_model(study, formula=SIMPLE, lapse=lapse) for lapse in (0, 1))
    assert attentive.beta[1] > 0.2 > abs(guessing.beta[1]) + 0.1


def test_planned_comparisons_have_power_too_and_the_result_can_be_shown():
    study, steps = load_study("linzen2014-control"), []
    settings = PowerSettings.read(
        {"effects": "typeattested=3", "participants": "12", "experiments": "5", "learner": ""}
    )
    result = estimate_power(study, settings, workers=1, progress=lambda *step: steps.append(step))
    assert result.enough["type: attested against identical and arbitrary"] == 12
    assert result.enough["type: identical against arbitrary"] is None
    assert steps[-1] == (5, 5)
    assert json.loads(json.dumps(result.to_dict()))["power"][0]["test"] == "type"


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ({"effects": "atested=1"}, "no coefficient `atested`. Did you mean `attested`"),
        ({"effects": "attested=0,3"}, "with a point for decimals"),
        ({"effects": "attested=1", "sds": "subject=1"}, "no random effect `subject`"),
        ({"where": "exposures=3"}, "No trial of linzen2014-identity has .* exposures = 3"),
        ({"analysis": "pooled"}, "no analysis `pooled`"),
        ({"analysis": "pooled-trend", "participants": "4"}, "5 conditions"),
    ],
)
def test_a_mistake_is_explained(study, given, complaint):
    with pytest.raises(UserError, match=complaint):
        power(study, **given)


def test_unstated_sds_are_the_documented_ones(study):
    intercept, slope, *_ = np.sqrt(
        generating_model(study, effects="attested=0").covariances[0].diagonal()
    )
    assert (intercept, slope) == pytest.approx((0.5, 0.25))


def test_each_experiment_has_as_many_participants_as_were_asked_for(study):
    settings = PowerSettings.read({"effects": "attested=0", "experiments": 60})
    planned = PlannedModel.of(study, settings)
    batches = _batches(planned, generating_model_for(planned, settings, None), settings, [3, 5])
    assert [each.rows["participant"].nunique() for each in batches] == [3, 3, 3, 5, 5, 5]


def test_an_effect_of_poly_is_the_same_in_any_sample_and_an_offset_is_simulated(study):
    def found(term, effect, rest=""):
        given = {"formula": f"response ~ {term}{rest}", "effects": f"{term}=0.2, {effect}"}
        points = power(study, **given, participants="10, 40", experiments=40).points
        return [point.power for point in points]

    scaled = found("scale(phase_trial, center = TRUE)", "intercept=0")
    assert scaled[1] > scaled[0] + 0.3
    assert found("poly(phase_trial, 1)", "intercept=0") == pytest.approx(scaled, abs=0.05)
    assert found("poly(phase_trial, 1)", "intercept=-4", " + offset(4)") == pytest.approx(
        scaled, abs=0.05
    )


@pytest.mark.usefixtures("few_learners")
def test_a_learner_gives_the_effects_of_factors_that_the_formula_makes(study):
    made = generating_model(study, formula="I(response == 'no') ~ I(attested == 'yes')")
    plain = generating_model(study, formula="response ~ attested")
    assert made.names == ("(Intercept)", 'I(attested == "yes")TRUE')
    assert made.beta[1] == pytest.approx(-2 * plain.beta[1], abs=1e-5)
