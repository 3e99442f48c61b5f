import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import bidaku
from bidaku.analysis.declared.results import fit_analysis
from bidaku.analysis.figures.overview import overview, undrawn_phases
from bidaku.analysis.report.columns import p_in_sentence
from bidaku.analysis.report.results.findings import number
from bidaku.analysis.report.results.section import section_of
from bidaku.analysis.trial_table import TrialTable
from bidaku.errors import UserError
from bidaku.study.settings.analyses import Analysis
from tests.support.reviews import designed

BY_PERSON = " + (1 | participant)"


def made_up_trials():
    rng, rows = np.random.default_rng(1), []
    for person in range(16):
        own = rng.normal(0, 0.5)
        for trial in range(36):
            kind, old = "abc"[trial % 3], trial // 3 % 2
            eta = own + 0.6 * (trial % 3) + old - 1
            rows.append(
                {
                    **{"participant": person, "simulated": 1, "phase": "test", "task": "yes-no"},
                    **{"trial": trial + 1, "stimulus": f"w{trial}", "group": "xy"[person % 2]},
                    "response": "yes" if rng.logistic() < eta else "no",
                    "rt_ms": round(np.exp(6.5 + 0.1 * eta + rng.normal(0, 0.2))),
                    "stars": int(np.clip(round(3 + eta + rng.normal()), 1, 5)),
                    **{"type": kind, "old": ["no", "yes"][old], "low": trial // 18},
                }
            )
    frame = pd.DataFrame(rows)
    table = TrialTable.from_rows(list(frame), frame.to_numpy(), ["group"], ["type", "old", "low"])
    return frame, table


FRAME, TABLE = made_up_trials()


def section(formula, **settings):
    analysis = Analysis(name="a", phase="test", formula=formula + BY_PERSON, **settings)
    made = section_of(fit_analysis(TABLE, analysis), [], None)
    assert not made.results.problems
    for chart in made.charts:
        chart.draw(Figure())
    return made, made.results.fits[0].model, " ".join(made.findings)


def test_a_time_is_told_in_ms_with_its_estimate_interval_and_t():
    made, model, said = section("log(rt_ms) ~ old", trim={"above": 1100})
    kept = FRAME[FRAME["rt_ms"] <= 1100]
    means = kept.groupby(["old", "participant"])["rt_ms"].mean().groupby("old")
    new, old = (f"{x.mean():.0f} ms (SD = {x.std():.0f} ms)" for _, x in means)
    b = model.coefficients[1]
    assert (
        f"The mean response time was {new} for new items and {old} for old items; the effect of "
        f"old (“yes” against “no”) was b = {b.estimate:.3f} in log(rt_ms), "
        f"95% CI [{b.low:.3f}, {b.high:.3f}], "
        f"t({b.small_sample_df:.1f}) = {b.z:.2f}, p < .001."
    ) in said
    assert f"left out {len(FRAME) - len(kept)} of {len(FRAME)} observations" in said
    assert "16 simulated participants" in said
    geometric = np.exp(np.log(kept["rt_ms"]).groupby(kept["old"]).mean())
    assert list(made.chart.numbers["estimate"]) == pytest.approx(list(geometric), rel=0.005)


def test_a_part_of_an_interaction_has_the_means_at_the_other_factors_baseline():
    _, _, said = section("response ~ old * type")
    rate = (FRAME.query("type == 'a' and old == 'no'")["response"] == "yes").mean()
    assert (
        f"With type “a”, the proportion of “yes” answers was {rate:.2f}".replace("0.", ".") in said
    )
    assert "for the interaction of old and type, χ²(2) = " in said


def test_every_declared_test_has_a_sentence_and_a_table():
    made, _, said = section(
        "response ~ old * type",
        coding={"old": "sum", "type": "sum"},
        tests=["drop", "anova"],
        comparisons=[{"factor": "type", "levels": "c", "against": x} for x in "ab"],
        simple_effects={"factor": "old", "within": "type"},
        signal={"factor": "old", "levels": "yes", "against": "no"},
        bayes_factors={"old": 0.5},
        means="type",
        chance=0.5,
        adjust="holm",
    )
    counts = {"when dropped": 3, "type III": 3, "difference was": 5, "Holm-adjusted": 5}
    counts |= {"against": 4, "d′ = ": 1, " c = ": 1, "BF₁₀": 1}
    assert {words: said.count(words) for words in counts} == counts
    shown = {"simple-effects", "marginal-means", "signal", "bayes-factors", "reliability"}
    assert shown <= {table.name.removeprefix("a-") for table in made.tables}


@pytest.mark.parametrize("family", ["ordinal", "poisson", "gamma", "gaussian"])
def test_every_family_is_told_and_drawn_in_the_outcomes_units(family):
    made, _, said = section("stars ~ type", family=family, numeric="stars")
    means = FRAME.groupby("type")["stars"].mean()
    assert f"The mean stars was {means['a']:.2f} (SD" in said
    assert list(made.chart.numbers["estimate"]) == pytest.approx(list(means), abs=0.15)


@pytest.mark.parametrize(
    ("formula", "settings", "columns", "rows", "panels"),
    [
        ("response ~ 1", {}, [], 1, 1),
        ("response ~ old * type * group", {}, ["old", "type", "group"], 12, 2),
        ("response ~ old * trial", {}, ["trial", "old"], 30, 1),
        ("response ~ old", {"each": "group"}, ["group", "old"], 4, 1),
        ("response ~ old + type", {"figure": "type"}, ["type"], 3, 1),
        ("response ~ low", {"numeric": "low"}, ["low"], 15, 1),
    ],
)
def test_the_figure_is_of_the_predictors_or_of_those_chosen(
    formula, settings, columns, rows, panels
):
    chart = section(formula, **settings)[0].chart
    chart.draw(figure := Figure())
    assert (list(chart.numbers)[:-3], len(chart.numbers)) == (columns, rows)
    assert len(figure.axes) == panels
    assert "the model’s estimates" in chart.caption


def test_a_grouping_outside_the_model_has_observed_means_and_says_so():
    chart = section("response ~ old", figure="type")[0].chart
    rates = (FRAME["response"] == "yes").groupby(FRAME["type"]).mean()
    assert list(chart.numbers["estimate"]) == pytest.approx(list(rates))
    assert "bootstrap" in chart.caption


def test_the_figures_of_a_phase_can_be_grouped():
    [chart] = overview(TABLE, ["old"])
    assert set(chart.numbers["kind"]) == {"old: no", "old: yes"}
    with pytest.raises(UserError, match="item column"):
        overview(TABLE, ["odl"])


def test_a_choice_with_no_key_has_results_and_typing_with_none_is_said_to_be_missing():
    phases = "{name: pick, task: choice, answers: [big, small]}", "{name: write, task: typed}"
    study = designed(*phases, items="{rows: [{form: [pa.ti, ku.mo]}]}")
    table = bidaku.simulate(study, 4).table
    [chart] = charts = overview(table)
    chart.draw(Figure())
    picked = table.frame.query("phase == 'pick'")["response"].value_counts(normalize=True)
    shown = chart.numbers.groupby("answer", observed=True)["rate"].mean()
    assert shown[picked.index].to_dict() == pytest.approx(picked.to_dict())
    assert undrawn_phases(table, charts) == {
        "write": "“write” has no figure of its answers: none has a score. That takes a `key`."
    }


def test_numbers_keep_their_digits_at_any_size():
    assert list(map(number, [-0.00123, 0.456, 12.34, 1234.5, -np.inf])) == [
        *("−0.0012", "0.46", "12.3", "1,234", "−∞")
    ]


def test_a_type_three_test_has_the_main_effects_own_means_and_estimate():
    _, model, said = section("response ~ old * type", tests="anova")
    rate = (FRAME.query("old == 'no'")["response"] == "yes").mean()
    b = model.compare("old", "yes", "no")
    assert f"The proportion of “yes” answers was {rate:.2f}".replace("0.", ".") in said
    assert f"b = {b.estimate:.2f} log-odds, 95% CI [{b.low:.2f}, {b.high:.2f}], type III, " in said
    assert abs(b.estimate - model.coefficients[1].estimate) > 0.01


def test_an_estimate_keeps_its_own_test_beside_one_of_terms_in_order():
    _, model, said = section("response ~ old + group", tests="sequential")
    assert f"z = {model.coefficients[1].z:.2f}, corrected p < .001; entered in order, χ²" in said


def test_a_factor_of_a_few_levels_has_its_estimates_and_one_of_many_its_range():
    _, model, said = section("response ~ type")
    assert f"For “type: c vs a”, b = {model.coefficients[2].estimate:.2f} log-odds" in said
    means = FRAME.groupby(["type", "old", "low"])["rt_ms"].mean()
    said = section("rt_ms ~ type * old * low")[2]
    assert f"time ranged from {means.min():.0f} ms" in said
    assert f" to {means.max():.0f} ms" in said


def test_a_recoded_outcome_is_named_by_its_level():
    columns = {"high": {"yes": {"response": "yes"}, "no": {}}}
    assert "proportion of trials with high “yes” was" in section("high ~ old", columns=columns)[2]


def test_a_table_of_times_alone_has_them_drawn():
    frame = FRAME.assign(task="choice", response="")
    table = TrialTable.from_rows(list(frame), frame.to_numpy(), [], ["old"])
    [chart] = overview(table)
    assert list(chart.numbers["mean"]) == pytest.approx(list(FRAME.groupby("old")["rt_ms"].mean()))
    assert not undrawn_phases(table, [chart])


def test_a_bayes_factor_says_where_an_interacting_effect_is_taken():
    said = section("response ~ old * group + old * trial", bayes_factors={"old": 0.5})[2]
    assert "With group “x”, for “old: yes vs no” (with trial at 0), with a predicted" in said
    summed = {"coding": {"group": "sum"}, "bayes_factors": {"old": 0.5}}
    assert "For “old: yes vs no”, with a pred" in section("response ~ old * group", **summed)[2]


def test_a_p_at_either_end_has_no_equals_sign():
    assert list(map(p_in_sentence, [1e-5, 0.5, 1])) == ["p < .001", "p = .500", "p > .999"]
