"""Choices: their kinds of item, tests that say nothing, referents, and published means."""

from dataclasses import replace

import numpy as np
import pytest

import bidaku
from bidaku.analysis.fit_tables import comparison_tables, conclusion
from bidaku.analysis.fitting import fit, fit_means
from bidaku.analysis.fitting.published import _Model
from bidaku.analysis.fitting.published_table import read_means
from bidaku.analysis.fitting.training import trained_as_in
from bidaku.errors import UserError
from bidaku.models.reading import Reading
from tests.analysis.fitting.test_links import LETTERS, choices
from tests.analysis.fitting.test_model_comparison import only
from tests.analysis.trial_rows import chose, heard, run, table_of
from tests.support.studies import tiny

PLAIN = {"free": {"tp": []}, "resamples": 0}


def picking(right, *foils, pick=None):
    test = chose(int(pick in (None, right)), " | ".join([right, *foils]))
    return test | {"response": pick or right}


def of_two(training, *tests):
    return table_of(*(run(who, [*map(heard, training), *tests]) for who in range(2)))


def test_kinds_of_item_are_worked_out_from_the_training():
    tests = [picking("a.b.g", foil) for foil in ("a.b.c", "g.h.b", "g.a.c")]
    table = of_two(["a.b.g h.b.c"], *tests, picking("a.b", "c.a"))
    assert fit(table, ["tp"], **PLAIN).curves["kind"].tolist() == [
        f"contrast: {each}"
        for each in (
            "sub-unit vs non-word",
            "word vs non-word",
            "word vs part-word",
            "word vs phantom",
        )
    ]
    with pytest.raises(UserError, match="spaces between the words of the training"):
        fit(of_two(["a.b.g.h.b.c"], *tests), ["tp"], by=["contrast"])


def test_kinds_of_item_can_be_a_column():
    table, *_ = choices(1, people=4)
    assert fit(table, [LETTERS], by=["pair"], resamples=0).curves["kind"].nunique() == 7


def test_a_wrong_answer_among_three_finds_its_key_where_the_same_choice_was_right():
    wrong = picking("a.b", "b.c", "c.a", pick="c.a")
    fitted = fit(of_two(["a.b c.d"], wrong, picking("a.b", "c.a", "b.c")), ["tp"], **PLAIN)
    assert fitted.curves[["accuracy", "baseline"]].to_numpy().tolist() == [[0.5, 1 / 3]]
    with pytest.raises(UserError, match="trial 2: the right option is unknown"):
        fit(of_two(["a.b c.d"], wrong), ["tp"])


def test_sentences_with_no_boundaries_get_learners_of_speech_who_are_named_first():
    def stop(said):
        raise InterruptedError(said)

    for training, named in [
        ("ba.ku.ti.go.la.bu", r"tp \(19 settings\), parser"),
        ("ba.ku", "ngram"),
    ]:
        with pytest.raises(InterruptedError, match=f"Fitting {named}"):
            fit(of_two([training], picking("ba.ku", "ku.ti")), announce=stop)


def test_a_test_that_shares_nothing_with_the_training_is_refused_and_one_that_shares_little_noted():
    foreign = picking("zo.mi", "mi.zo")
    with pytest.raises(UserError, match=r"no unit that the participant heard.*“zo\.mi”"):
        fit(of_two(["ba.ku ti.go"], foreign))
    fitted = fit(of_two(["ba.ku ti.go"], foreign, picking("ba.ku", "ku.ti")), ["tp"], **PLAIN)
    assert fitted.notes[0].startswith("50% of the test items have no unit")


def test_a_learner_that_ties_on_everything_is_named_and_never_wins():
    def indifferent(corpus, settings, rng):
        return Reading.blank(corpus)._replace(familiarity=np.full(len(corpus), 0.3))

    flat = replace(LETTERS, name="flat", title="Flat", kernel=indifferent)
    table, *_ = choices(1, people=10, lapse=1, trials=5)
    alone, beside = (fit(table, x, resamples=10) for x in ([flat], [flat, LETTERS]))
    assert alone.conclusion.startswith("There is no conclusion")
    assert "Flat ties on every choice" in alone.notes[-1]
    assert beside.conclusion.startswith("The best learner, Letters,")


def test_a_fit_that_was_stored_before_there_were_conclusions_opens_and_asks_to_be_made_again():
    stored = fit(choices(1, people=4)[0], [LETTERS], resamples=10).to_dict()
    del stored["flat"], stored["learners"], stored["decision"], stored["comparison"]["limits"]
    assert "Fit again" in conclusion(stored)
    assert all(table.cells for table in comparison_tables(stored))


@pytest.fixture(scope="module")
def study():
    return tiny(
        "{name: training, task: listen, items: {sentences: {by: heard}}}",
        "{name: test, task: choice, items: {words: 4, foils: part-words}, order: {repeats: 6}}",
        factors="{heard: [2, 6, 18, 54]}",
        language="{words: {lengths: [2, 2, 3, 3], variants: 1, unlike: none}, sentence_length: 3}",
    )


def test_a_studys_training_is_refused_for_choices_from_another_language(study):
    own = bidaku.simulate(study, 2, "tp").table.scored()
    assert trained_as_in(own, study).structure["is_training"].any()
    foreign = table_of(run(1, [picking("zo.mi", "mi.zo")], language="2"))
    foreign = replace(
        foreign, frame=foreign.frame.rename(columns={"language": "heard"}), factors=("heard",)
    )
    with pytest.raises(UserError, match=r"Participant 1, trial 1: .* has none of the options"):
        trained_as_in(foreign, study)


def test_a_limit_is_recovered_with_what_it_gains(study):
    data = bidaku.simulate(study, 32, "tp", {"attention": 0.04}, temperature=0.5)
    fitted = fit(data, ["tp"], free={"tp": ["limits"]}, resamples=50, runs=1)
    rows = fitted.comparison_rows
    assert only(rows.parameters, measure="log_likelihood", parameter="attention")["value"] == "0.04"
    gain = only(rows.limits, measure="log_likelihood")
    assert min(gain["low"], gain["seed_error"]) > 0
    assert (fitted.curves["tp"] != fitted.curves["tp without limits"]).any()


def test_the_interval_of_a_limit_that_may_be_no_limit_says_so(study):
    data = bidaku.simulate(study, 16, "tp", temperature=1)
    fitted = fit(data, ["tp"], free={"tp": ["limits"]}, resamples=50, runs=1, repeats=2)
    rows = fitted.comparison.parameters.query("measure == 'log_likelihood'").set_index("parameter")
    unlimited = {"attention": 1, "capacity": float("inf"), "decay": 0, "smoothing": 0}
    limits = rows[rows.index.isin(list(unlimited))]
    assert len(limits)
    assert all(float(x.low) <= unlimited[x.Index] <= float(x.high) for x in limits.itertuples())


def test_choices_of_referents_are_fitted_by_the_learners_that_can_make_them():
    data = bidaku.simulate(bidaku.load_study("cross-situational"), 8, "kachergis")
    able = [x.name for x in bidaku.models.LEARNERS.values() if x.associates]
    fitted = fit(data.table, free={x: [] for x in able}, resamples=20, runs=1, repeats=2)
    assert list(fitted.titles) == able
    assert set(fitted.curves["baseline"]) == {0.25}
    assert only(fitted.comparison_rows.scores, measure="log_likelihood", learner="kachergis")[
        "held_out"
    ] > np.log(0.25)
    with pytest.raises(UserError, match="a learner of referents, such as kachergis"):
        fit(data, ["tp"])


def test_published_means_give_back_the_limit_that_made_them(study, tmp_path):
    frame = bidaku.simulate(study, 60, "tp", {"attention": 0.04}, 0.1).table.scored().frame
    own = frame.groupby(["heard", "participant"], observed=True)["correct"].mean()
    means = own.groupby("heard", observed=True).agg(mean="mean", sd="std", n="size")
    means.to_csv(path := tmp_path / "means.csv")
    fitted = fit_means(study, path, ["tp"], free={"tp": ["limits"]}, resamples=100, repeats=2)
    (row,) = fitted.summary.to_dict("records")
    assert row["setting"].startswith("attention 0.04")
    assert (row["r"] > 0.9, row["gain"] > 0) == (True, True)
    assert fitted.conclusion.startswith("Transitional probability predicts held-out means best")
    assert "4 published means" in fitted.methods
    # The learner's own means are of simulated participants, whose luck is in the intervals.
    (model,) = fitted.models
    assert 0.003 < model.resampled[:, model.closest(fitted.draws[0])].std(axis=0).mean() < 0.05
    exact = fitted.draws[:1].repeat(9, axis=0)
    assert model.held_out(exact).std(axis=0).min() > 0.001
    assert b"Published means" in fitted.charts[0].render("svg")


def test_a_published_mean_has_no_part_in_choosing_what_predicts_it():
    means = np.array([[0.5, 0.6, 0.9], [0.52, 0.62, 0.7]])
    found = _Model(None, (), means, ()).held_out(np.array([[0.5, 0.6, 0.7]]))
    assert found.tolist() == [[0.52, 0.62, 0.9]]


def test_percentages_become_proportions_with_standard_errors(tmp_path):
    (path := tmp_path / "means.csv").write_text("mean,sd,n,se\n60%,20,16,\n70,,,3\n80,9,9,\n")
    found = read_means(path)
    assert [*found["mean"], *found["se"]] == pytest.approx([0.6, 0.7, 0.8, 0.05, 0.03, 0.03])


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("heard,mean\n2,.6\n6,.7", "needs 3 means or more"),
        ("heard,mean\n2,.6\n6,high\n18,.7", r"csv:3: `mean` should be a number"),
        ("heard,mean\n2,.6\n6,70\n18,.7", "every one as a percentage"),
        ("heard,mean\n2,.6\n7,.7\n18,.7", r"csv:3: the test has no condition “7”"),
        ("heard,mean\n2,.6\n2,.7\n18,.7", r"csv:3: an earlier row"),
        ("lang,mean\n2,.6\n6,.7\n18,.7", "no column `heard`"),
    ],
)
def test_means_that_cannot_be_read_are_refused_by_line(
    study, tmp_path, monkeypatch, text, complaint
):
    monkeypatch.setattr("bidaku.analysis.fitting.published._PLACES_IN_A_CELL", 1)
    (path := tmp_path / "means.csv").write_text(text)
    with pytest.raises(UserError, match=complaint):
        fit_means(study, path)
