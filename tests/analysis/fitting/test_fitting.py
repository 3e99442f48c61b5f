import json
import random
from dataclasses import replace

import numpy as np
import pytest

from bidaku.analysis.fitting import fit
from bidaku.errors import UserError
from bidaku.language.learner_input import LearnerInput
from bidaku.language.scores import score
from bidaku.language.segmentation import Segmentation
from bidaku.models import LEARNERS
from bidaku.tables import read_table
from tests.analysis.trial_rows import heard, run, table_of

TP = LEARNERS["tp"]
PARSER = replace(LEARNERS["parser"], grid=(0.01, 0.1))
PLAIN = {"free": {"tp": ["threshold"]}, "resamples": 0}
WORDS = ["bi.da", "ku.pa.do", "ti.go", "la.bu", "me.no.fi", "su.ra"]


def sentences(seed, count=12):
    rng = random.Random(seed)
    return [" ".join(rng.sample(WORDS, 3)) for _ in range(count)]


def answered_by(learner, settings, texts):
    inputs = [LearnerInput((Segmentation.parse(text).units,)) for text in texts]
    predictions = learner.predict(inputs, settings)
    return [(text, str(one.segmentation)) for text, (one,) in zip(texts, predictions, strict=True)]


def tp_run(participant, count=12, listening=0, settings=None, **shared):
    texts = sentences(participant, count)
    trials = answered_by(TP, {"threshold": 0.6, **(settings or {})}, texts)
    return run(participant, [*map(heard, texts[:listening]), *trials[listening:]], **shared)


@pytest.fixture(scope="module")
def table():
    return table_of(*(tp_run(n, language="ab"[n % 2]) for n in range(4)))


def test_a_model_hears_what_each_participant_heard_in_their_order():
    rows = [*tp_run(1, listening=4), *tp_run(2, 7, listening=4), *tp_run(3, language="b")]
    only_listened = tp_run(4, 2, listening=2)
    random.Random(0).shuffle(rows)
    fitted = fit(table_of(rows, only_listened), [TP], **PLAIN)
    (best,) = fitted.to_dict()["summary"]
    assert (best["rmse_value"], best["r_value"]) == (0.6, 0.6)
    assert (best["rmse"], best["r"]) == pytest.approx((0, 1))
    assert fitted.participants == 3


def test_r_and_rmse_are_over_condition_and_trial_means(table):
    def means(threshold):
        scores = [
            [
                score(Segmentation.parse(response), Segmentation.parse(text))["token_f"]
                for text, response in answered_by(TP, {"threshold": threshold}, sentences(n))
            ]
            for n in range(4)
        ]
        return np.concatenate([np.mean(scores[start::2], axis=0) for start in (0, 1)])

    model, people = means(0.4), means(0.6)
    row = fit(table, [TP], **PLAIN).grid.set_index(["parameter", "value"]).loc["threshold", 0.4]
    assert row["r"] == pytest.approx(np.corrcoef(model, people)[0, 1])
    assert row["rmse"] == pytest.approx(np.sqrt(np.mean((model - people) ** 2)))


def test_each_cell_gets_its_own_settings():
    late = {"count_first": False}
    table = table_of(tp_run(1), tp_run(2, settings=late, language="b"))
    fitted = fit(table, [TP], settings=lambda _, x: late if x["language"] == "b" else {}, **PLAIN)
    assert fitted.summary["rmse"][0] == pytest.approx(0)
    assert fit(table, [TP], **PLAIN).summary["rmse"][0] > 0.01


def test_results_depend_on_the_seed_and_not_on_the_workers(table):
    one, three, other = (
        fit(table, [PARSER], seed=seed, workers=workers, runs=4, resamples=0).predicted
        for seed, workers in [(1, 1), (1, 3), (2, 1)]
    )
    assert np.array_equal(one, three)
    assert not np.array_equal(one, other)


def test_a_learners_result_does_not_depend_on_its_company(table):
    few = {"runs": 2, "repeats": 2, "resamples": 0}
    assert (
        fit(table, [TP, PARSER], **few).to_dict()["summary"][1:]
        == fit(table, [PARSER], **few).to_dict()["summary"]
    )


def test_a_random_model_is_repeated_for_a_small_sample():
    def noise(**runs):
        table = table_of(tp_run(1))
        first, second = (fit(table, [PARSER], seed=seed, workers=1, **runs) for seed in (1, 2))
        return np.std(first.predicted - second.predicted)

    assert noise() < noise(runs=1, repeats=1) / 4


def test_an_undefined_correlation_is_none():
    fitted = fit(table_of(run(1, [("ba ku", "ba ku")] * 3), factors=()), [TP])
    (best,) = json.loads(json.dumps(fitted.to_dict()["summary"], allow_nan=False))
    assert (best["r"], best["r_value"]) == (None, None)


def test_setting_the_free_parameter_tries_only_that_value(table):
    fitted = fit(table, [TP], settings=lambda *_: {"threshold": "0.55"})
    assert fitted.grid["value"].tolist() == [0.55]


def test_limits_are_tried_by_default_and_leave_the_papers_measures_as_they_are(table):
    usual, plain = (fit(table, [TP], free=x, resamples=0) for x in (None, {"tp": ["threshold"]}))
    limits = ["attention"] * 3 + ["attention, smoothing"]
    assert usual.grid["parameter"].tolist() == ["threshold"] * 11 + limits
    assert usual.summary.equals(plain.summary)
    assert usual.curves.equals(plain.curves)


def test_progress_counts_up_to_its_total(table):
    reports = []
    few = {"runs": 1, "repeats": 2, "resamples": 150, "recovery": 1}
    fit(table, [TP], progress=lambda done, total: reports.append((done, total)), **few)
    assert reports == [(done, len(reports)) for done in range(1, len(reports) + 1)]
    assert len(reports) > 1


def test_a_learner_that_is_random_only_in_its_cuts_is_repeated_on_clicks(table):
    declared = replace(PARSER, random_only_in_cuts=True)
    few = {"runs": 2, "repeats": 2, "resamples": 0}
    assert np.array_equal(*(fit(table, [x], **few).predicted for x in (PARSER, declared)))


def test_orderings_set_each_model_beside_the_participants():
    right, wrong = [("a b", "a b")] * 2, [("a b", "a.b")] * 2
    fitted = fit(table_of(run(1, wrong), run(2, right, language="b")), [TP])
    assert [
        (row["source"], row["order"], row["matches"]) for row in fitted.to_dict()["orderings"]
    ] == [
        ("Participants", "b > a", True),
        (TP.title, "a = b", False),
    ]


def test_every_file_says_that_the_participants_were_simulated(tmp_path):
    table = table_of(tp_run(1, simulated=True), tp_run(2, simulated=True))
    files = fit(table, [TP], **PLAIN | {"resamples": 20}).files()
    assert {"fit.csv", "grid.csv", "curves.csv", "fit.png", "fit.pdf"} < set(files)
    assert b"2 simulated participants" in files["fit.svg"]
    for name in (name for name in files if name.endswith(".csv")):
        (tmp_path / name).write_bytes(files[name])
        written = read_table(tmp_path / name)
        assert {row[written.columns.index("simulated")] for row in written.rows} == {"2"}
    assert not any(b"human" in content.lower() for content in files.values())


def test_several_phases_are_fitted_and_drawn_one_after_the_other():
    trials = answered_by(TP, {"threshold": 0.6}, sentences(1))
    later = [{"stimulus": text, "response": said, "phase": "again"} for text, said in trials[8:]]
    fitted = fit(table_of(run(1, [*trials[:8], *later])), [TP])
    assert fitted.curves["phase"].tolist() == ["segment"] * 8 + ["again"] * 4
    assert fitted.summary["rmse"][0] == pytest.approx(0)
    assert fitted.chart.render("svg")


def test_what_cannot_be_fitted_is_refused_with_the_cause(table):
    for empty in (table_of(), table_of(run(1, [heard("ba")]))):
        with pytest.raises(UserError, match="There are no trials to fit"):
            fit(empty)
    with pytest.raises(UserError, match="`ngram` marks no boundaries"):
        fit(table, [LEARNERS["ngram"]])
    with pytest.raises(UserError, match=r"tp\.unsen: .*Did you mean `unseen`"):
        fit(table, [TP], settings=lambda *_: {"unsen": 1})
    with pytest.raises(UserError, match="cannot differ between conditions"):
        fit(table, [TP], settings=lambda _, levels: {"threshold": levels["language"]})
    with pytest.raises(UserError, match="seed must be 0 or more"):
        fit(table, [TP], seed=-1)


def test_sentences_with_no_gap_to_click_are_refused():
    with pytest.raises(UserError, match="No sentence has two syllables"):
        fit(table_of(run(1, [("bida", "bida")])), [TP])
