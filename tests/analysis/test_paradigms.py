"""Every kind of trial, from simulated answers to the report."""

import pytest

from bidaku.analysis.exclusions import Dataset, Inclusion, run_frame, with_reasons
from bidaku.analysis.figures.overview import overview
from bidaku.analysis.fitting import fit
from bidaku.analysis.report import report
from bidaku.analysis.simulation import learner_settings, simulated_rows
from bidaku.analysis.trial_table import TrialTable
from bidaku.errors import UserError
from bidaku.models import learner_named
from bidaku.study import load_study
from bidaku.study.export.columns import ExportColumns
from tests.support.studies import tiny


def simulated_table(study, participants, edit=lambda row: None, **options):
    columns = ExportColumns.of([study])
    names = list(columns.trials)
    rows = [
        dict(zip(names, r, strict=True)) for r in simulated_rows(study, participants, **options)
    ]
    for row in rows:
        edit(row)
    values = [list(row.values()) for row in rows]
    return TrialTable.from_rows(names, values, list(columns.levels), columns.properties)


def report_of(study, table):
    runs = run_frame(table.frame.drop_duplicates("participant").to_dict("records"))
    inclusion = Inclusion(simulated=True)
    return report(Dataset(table, with_reasons(runs, inclusion), inclusion, study))


@pytest.mark.parametrize(
    ("name", "figure", "says", "learns"),
    [
        ("triplet-stream", "Accuracy", "a stream of 270 words", True),
        ("nonadjacent", "Yes answers", "had a “middle” new to the participant", True),
        ("tier-stream", "Accuracy", "part-word of the same length", True),
        ("vowel-harmony", "Accuracy", "vowels agreeing in [back]", True),
        ("cross-situational", "Accuracy", "12 forced choices between 4 pictures", True),
        ("syllable-detection", "Mean detection time (ms)", "12 streams of 16 words", None),
    ],
)
def test_each_paradigm_is_simulated_and_analysed(name, figure, says, learns):
    study = load_study(name)
    # A dependency at a distance is learned weakly, and takes the study's whole sample to show.
    made = report_of(study, simulated_table(study, 48 if name == "nonadjacent" else 8, lapse=0.3))

    chart, numbers = made.figures[-1]
    assert chart.title == f"{figure}: test (simulated)"
    assert says in " ".join(made.methods.values())
    against_half = any("but chance is 25%" in x for each in made.sections for x in each.notes)
    assert against_half == (name == "cross-situational")
    if learns is None:
        first, second, third = numbers.frame["mean"]
        assert first - 40 > max(second, third)
    else:
        [fitted] = made.sections[0].results.fits
        assert (fitted.model.to_dict()["fixed_effects"][0]["z"] > 2) == learns


def test_sentences_are_not_all_rejected_and_their_fillers_make_no_kinds():
    [chart] = overview(simulated_table(load_study("nonadjacent"), 8))
    assert set(chart.numbers["kind"]) == {"legal: no", "legal: yes"}
    assert chart.numbers["rate"].between(0.25, 0.75).all()


def test_trials_that_timed_out_are_set_aside_and_counted():
    study = tiny(
        "{name: mark, task: boundaries, items: {sentences: 4}, time_limit_s: 5}",
        "{name: judge, task: yes-no, items: {words: 4}, time_limit_s: 5}",
        "{name: rate, task: rating, items: {words: 4}, time_limit_s: 5}",
    )

    def time_out(row):
        if row["phase_trial"] == 2:
            row.update(response="", timed_out=1, rating=None, token_f=None)

    table = simulated_table(study, 4, time_out, learner="tp")

    assert [chart.title.split(":")[0] for chart in overview(table)] == [
        *("Learning curves", "Yes answers", "Mean rating"),
    ]
    assert list(report_of(study, table).notes) == [
        "Trials that reached their time limit (12) are not analysed."
    ]
    assert list(fit(table, [learner_named("tp")], resamples=0).curves["trial"].unique()) == [
        1,
        3,
        4,
    ]


def test_a_fit_hears_each_sound_of_a_trial_and_refuses_pictures():
    harmony = load_study("vowel-harmony")
    options = {"settings": learner_settings(harmony), "resamples": 0}
    fitted = fit(simulated_table(harmony, 4), [learner_named("ngram")], **options)
    assert fitted.summary["rmse"][0] == pytest.approx(0, abs=1e-9)
    with pytest.raises(UserError, match="a learner of referents"):
        fit(simulated_table(load_study("cross-situational"), 2), [learner_named("tp")])
