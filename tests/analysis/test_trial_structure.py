from dataclasses import replace

import pandas as pd
import pytest

from bidaku.analysis.exclusions import Dataset
from bidaku.analysis.figures.overview import overview
from bidaku.analysis.fitting import fit
from bidaku.analysis.layout import Layout
from bidaku.analysis.rates import chances
from bidaku.analysis.simulation import learner_settings
from bidaku.analysis.study_table import simulate, simulated_table, table_of
from bidaku.analysis.task_traits import TaskTraits, task_traits
from bidaku.analysis.trial_files import read_dataset
from bidaku.analysis.trial_table import NEEDED, TrialTable
from bidaku.language.segmentation import Segmentation
from bidaku.study import load_study
from bidaku.study.export.columns import trial_values
from bidaku.tasks.trial import ScoredResponse, Trial
from tests.support.studies import tiny

COLUMNS = [*NEEDED, "correct"]
TRIALS = [
    ("listen", "bi.da ku.pa | ku.pa bi.da", "", None),
    ("boundaries", "bi.da ku.pa", "bi da.ku.pa", 0),
    ("choice", "da.ku|bi.da", "da.ku", 0),
    ("choice", "ku.pa | pa.bi", "ku.pa", 1),
    ("yes-no", "bi.da", "No", 0),
    ("yes-no", "da.bi", "no", 1),
    ("rating", "bi.da", "4", None),
    ("typed", "bi.da", "bida", 1),
    ("detect", "bi.da ku.pa", "120 950", 1),
]


def table_with(trials, tasks=None):
    rows = [
        (who, 0, f"phase-{task}", number, task, *cells)
        for who in (1, 2)
        for number, (task, *cells) in enumerate(trials, 1)
    ]
    return TrialTable.from_rows(COLUMNS, rows, tasks=tasks)


def test_cells_are_read_into_options_keys_and_typed_answers():
    structure = table_with(TRIALS).structure[: len(TRIALS)]
    assert structure["parts"][0] == ("bi.da ku.pa", "ku.pa bi.da")
    assert structure["options"][2] == ("da.ku", "bi.da")
    assert structure[["key", "answer"]].to_numpy().tolist() == [
        [None, None],
        [Segmentation.parse("bi.da ku.pa"), Segmentation.parse("bi da.ku.pa")],
        *(["bi.da", "da.ku"], ["ku.pa", "ku.pa"], [True, False], [False, False], [None, 4]),
        *(["bida", "bida"], [(120, 950), (120, 950)]),
    ]


def test_tasks_under_other_names_give_the_same_figures_and_fits():
    renamed = {f"my-{name}": traits for name, traits in task_traits().items()}
    ours, theirs = table_with(TRIALS), table_with([(f"my-{x}", *y) for x, *y in TRIALS], renamed)
    assert len(overview(ours)) == 6
    assert [x.caption for x in overview(theirs)] == [x.caption for x in overview(ours)]
    for task in ("boundaries", "choice", "yes-no"):
        expected = fit(ours, ["tp"], task=task, resamples=0).grid
        found = fit(theirs, ["tp"], task=f"my-{task}", resamples=0).grid
        pd.testing.assert_frame_equal(found, expected)


def test_two_tasks_of_one_kind_are_fitted_together_unless_one_is_named():
    tasks = task_traits() | {"pick": TaskTraits("test", "category")}
    table = table_with([TRIALS[0], TRIALS[2], ("pick", *TRIALS[3][1:])], tasks)
    for task, accuracy in (None, [0, 1]), ("choice", [0]), ("pick", [1]):
        assert fit(table, ["tp"], task=task, resamples=0).observed["accuracy"].tolist() == accuracy


@pytest.mark.parametrize(
    ("kind", "responses", "title"),
    [("number", ["0.5", "70"], "Mean answer"), ("presses", ["0.5 9", "70"], "Mean time of the")],
)
def test_numbers_and_presses_with_no_scores_get_a_figure_of_means(kind, responses, title):
    trials = [("mine", "ba", response, None) for response in responses]
    [chart] = overview(table_with(trials, {"mine": TaskTraits("test", kind)}))
    assert chart.title.startswith(title)
    assert chart.numbers["mean"].tolist() == [35.25]


def test_an_option_may_contain_a_bar():
    options = ("a | b", "c", "d")
    place = {"number": 1, "phase": "pick", "attempt": 1, "phase_trial": 1, "task": "choice"}
    trial = Trial(display={}, parts=options, options=options, key="a | b", **place)
    run = {"participant": 1, "simulated": True}
    study = tiny("{name: pick, task: choice, items: {words: 4, foils: non-words}}")
    table = table_of([study], [(trial, run | trial_values(trial, ScoredResponse("c", False)))])
    assert chances(table).tolist() == [1 / 3]
    assert table.structure["key"].tolist() == ["a | b"]


def test_users_columns_may_have_the_names_of_the_structure(tmp_path):
    (path := tmp_path / "theirs.csv").write_text(
        "participant,stimulus,response,correct,options,key,role,kind,answer\n"
        "1,ba | ku,ku,0,few,f,agent,old,x\n1,ba | ku,ba,1,many,j,patient,new,y\n"
    )
    table = read_dataset(path, Layout(task="choice")).table
    assert table.frame["key"].tolist() == ["f", "j"]
    assert table.structure["key"].tolist() == ["ba", "ba"]


def test_a_task_that_is_not_known_here_is_scored_by_correct(tmp_path):
    (path := tmp_path / "theirs.csv").write_text("participant,task,correct\n1,abx,1\n1,abx,0\n")
    data = read_dataset(path)
    assert "“abx” is not known here" in data.notes[0]
    assert overview(data.table)[0].numbers["rate"].tolist() == [0.5]


def test_a_dataset_brings_its_studys_settings_to_a_fit_and_a_bare_table_does_not():
    study = load_study("vowel-harmony")
    cells = [
        replace(x, design=x.design.model_copy(update={"learners": {"ngram": {"tier": "all"}}}))
        for x in study.cells
    ]
    study = replace(study, cells=tuple(cells))
    data, table = simulate(study, 4), simulated_table(study, 4)
    told = fit(table, ["ngram"], settings=learner_settings(study), resamples=0)
    assert fit(data, ["ngram"], resamples=0).summary.equals(told.summary)
    assert not fit(table, ["ngram"], resamples=0).summary.equals(told.summary)
    assert Dataset.of(table).study is study


def test_tables_print_a_short_summary_with_users_text_escaped():
    data = Dataset.of(table_with([("<b>", "ba", "ba", 1), *TRIALS]))
    assert repr(data).startswith("20 trials of 2 participants\n")
    assert len(repr(data).splitlines()) == 10
    assert "<b>" not in data._repr_html_()
    assert type(data.to_frame()) is pd.DataFrame
