from dataclasses import replace

import pytest

from bidaku.analysis.declared.model_rows import model_rows
from bidaku.analysis.declared.results import fit_analysis
from bidaku.analysis.declared.stated import stated_analysis
from bidaku.analysis.exclusions import Inclusion
from bidaku.analysis.layout import Layout
from bidaku.analysis.rates import chances
from bidaku.analysis.trial_files import read_dataset
from bidaku.errors import UserError
from bidaku.tables import csv_chunks
from tests.analysis.trial_rows import COLUMNS, judged, run
from tests.support.studies import tiny

THEIRS = """Subject;Group;Block;Trial;Word;Freq;Old;Key
s1;007;warm-up;0;'ba;1;1;1
s1;007;test;0;NA;2.5;1;1
s1;007;test;1;'-ku;3;-1;0
s2;10;test;0;nan;1;-1;NA
s2;10;test;1;ba;NA;1;0
"""
LAYOUT = Layout(
    {"participant": "Subject", "response": "key", "phase": "block"},
    "yes-no",
    ["Group"],
    {"Key": {"1": "yes", "0": "no"}, "old": {"1": "yes", "-1": "no"}},
)


@pytest.fixture
def theirs(tmp_path):
    (path := tmp_path / "theirs.csv").write_text(THEIRS)
    return path


def test_a_foreign_table_is_read_through_its_layout(theirs):
    data = read_dataset(theirs, LAYOUT)
    shown = ["participant", "group", "trial", "phase_trial", "word", "old", "response"]
    assert data.table.frame[shown].to_numpy().tolist() == [
        ["s1", "007", 1, 1, "'ba", "yes", "yes"],
        ["s1", "007", 2, 1, "NA", "yes", "yes"],
        ["s1", "007", 3, 2, "'-ku", "no", "no"],
        ["s2", "10", 1, 1, "nan", "no", ""],
        ["s2", "10", 2, 2, "ba", "yes", "no"],
    ]
    assert data.notes == ("Rows with no answer were left out: 1.",)
    assert (data.table.sample, data.is_export) == ((2, 0), False)


@pytest.mark.parametrize(
    ("task", "column", "outcome", "family"),
    [
        ("rating", "rating", "rating", "ordinal"),
        ("rating", "rating", "response", "ordinal"),
        ("rating", "response", "rating", "ordinal"),
        ("choice", "rt_ms", "log(rt_ms)", "gaussian"),
        ("detect", "detection_ms", "detection_ms", "gaussian"),
    ],
)
def test_a_table_may_hold_nothing_but_ratings_or_times(tmp_path, task, column, outcome, family):
    rows = [f"p{n % 4},{n % 3},{(n * n + n // 5) % 5 + 1}" for n in range(60)]
    (path := tmp_path / "theirs.csv").write_text("\n".join(["id,place,y", *rows, "p1,1,NA"]))
    table = read_dataset(path, Layout({"participant": "id", column: "y"}, task)).table
    analysis = stated_analysis(table, f"{outcome} ~ place", {"simple_effects.factor": "place"})
    (fit,) = fit_analysis(table, analysis).fits
    assert (fit.model.family.name, fit.model.observations) == (family, 60)
    assert len(fit.simple_effects[0]) == 3


def test_numbers_are_read_as_spreadsheets_write_them(theirs):
    written = THEIRS.replace("2.5;1;1", "2,5;(1);1.0").replace(";-1;0", ";−1;0")
    theirs.write_text(written, encoding="utf-8-sig")
    data = read_dataset(theirs, LAYOUT)
    analysis = stated_analysis(data.table, "response ~ freq", {"phase": "test"})
    rows = model_rows(data.table, analysis).dropna(subset="freq")
    assert rows[["freq", "old", "response"]].to_numpy().tolist() == [[2.5, "(1)", 1], [3, "no", 0]]
    assert "In old, these were not recoded: (1)." in data.notes


def test_a_factor_can_be_named_as_the_file_has_it_and_twice(theirs):
    layout = replace(LAYOUT, columns={**LAYOUT.columns, "arm": "Group"}, factors=["Group", "arm"])
    assert read_dataset(theirs, layout).table.factors == ("arm",)


def test_a_phase_for_every_row_is_refused(theirs):
    theirs.write_text(THEIRS + "".join(f"s3;10;{n};{n};ba;1;1;0\n" for n in range(200)))
    with pytest.raises(UserError, match="202 phases, in phase; the limit is 128"):
        read_dataset(theirs, LAYOUT)


def test_labels_that_differ_only_in_case_are_pointed_out(theirs):
    theirs.write_text(THEIRS.replace("s1;007;warm", "S1;007;warm"))
    assert "In participant, “S1” and “s1” count as" in read_dataset(theirs, LAYOUT).notes[-1]


def test_rows_can_be_chosen_and_an_unnamed_factor_is_pointed_out(theirs):
    data = read_dataset(theirs, replace(LAYOUT, factors=(), only={"block": ["test"]}))
    assert data.table.phases == ["test", "test (timed out)"]
    assert "pool over group" in data.notes[-1]


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ({"recode": {}}, "theirs.csv:2: `response` should be yes or no, not “1”"),
        ({"recode": {"kye": {"1": "yes"}}}, "no column `kye`"),
        ({"recode": {"key": {"f": "yes"}}}, "`response` is never f. It has: 1, 0, NA"),
        ({"columns": {"participant": "subj"}}, "no column named `subj`"),
        ({"columns": {"participant": "subject"}, "recode": {}}, "--column response=NAME"),
        ({"task": None}, "Add --task"),
        ({"task": "yesno"}, "Did you mean `yes-no`"),
        ({"task": None, "columns": {**LAYOUT.columns, "task": "block"}}, "csv:2: `task` should be"),
        ({"factors": ["Subject"]}, "`participant` cannot also be a factor"),
        ({"factors": ["old"]}, "theirs.csv:4: `old` differs from this participant's other rows"),
    ],
)
def test_a_layout_that_does_not_suit_the_file_is_refused(theirs, change, says):
    with pytest.raises(UserError, match=says):
        read_dataset(theirs, replace(LAYOUT, **change))


def test_a_stated_formula_reads_numbers_as_numbers_and_factors_as_categories(theirs):
    table = read_dataset(theirs, LAYOUT).table
    analysis = stated_analysis(
        table, "response ~ freq + group + old", {"phase": "test", "coding": "sum"}
    )
    assert (analysis.numeric, analysis.coding) == (("freq",), {"group": "sum", "old": "sum"})
    with pytest.raises(UserError, match="--set phase=NAME"):
        stated_analysis(table, "response ~ freq", {})


@pytest.fixture
def export(tmp_path):
    runs = {1: (1, False), 2: (2, False), 3: (2, False), 4: (3, True)}
    rows = [
        [*row, version, "asleep" if who == 3 else ""]
        for who, (version, simulated) in runs.items()
        for row in run(who, [judged("yes")], simulated=simulated)
    ]
    path = tmp_path / "trials.csv"
    path.write_bytes(b"".join(csv_chunks([*COLUMNS, "version", "excluded"], rows)))
    return path


@pytest.mark.parametrize(
    ("inclusion", "kept"),
    [(Inclusion(), ["2"]), (Inclusion(versions=[1]), ["1"]), (Inclusion(simulated=True), ["4"])],
)
def test_of_several_versions_the_latest_in_which_anybody_counts_is_read(export, inclusion, kept):
    assert read_dataset(export, inclusion=inclusion).table.frame["participant"].tolist() == kept


def test_a_version_that_was_saved_with_a_decimal_point_is_the_same_version(export):
    export.write_text(export.read_text().replace(",2,\n", ",2.0,\n"))
    assert "2.0" in export.read_text()
    assert read_dataset(export).table.frame["participant"].tolist() == ["2"]


def test_an_export_cannot_lose_its_exclusions_by_being_read_as_a_foreign_table(export):
    with pytest.raises(UserError, match="is an export"):
        read_dataset(export, Layout(only={"language": ["a"]}))


def test_a_formula_sees_the_files_own_trial_numbers(theirs):
    theirs.write_text(THEIRS.replace("test;1;", "test;7;"))
    table = read_dataset(theirs, LAYOUT).table
    analysis = stated_analysis(table, "response ~ scale(trial)", {"phase": "test"})
    assert model_rows(table, analysis)["trial"].tolist() == [0, 7, 0, 7]


def test_centred_trial_numbers_and_full_width_digits_are_read(theirs):
    theirs.write_text("participant,trial,correct\na,-0.5,１\na,0.5,0\nNA,１,1\n", "utf-8")
    data = read_dataset(theirs, Layout(task="choice"))
    rows = model_rows(data.table, stated_analysis(data.table, "correct ~ trial", {}))
    assert rows[["trial", "correct"]].to_numpy().tolist() == [[-0.5, 1], [0.5, 0], [1, 1]]
    assert any("“NA” was taken for one participant" in note for note in data.notes)


def test_a_repeated_trial_is_named_by_the_files_own_number(theirs):
    theirs.write_text(THEIRS + "s1;007;test;1;ba;1;1;1\n")
    with pytest.raises(UserError, match=r"theirs\.csv:7: `trial` is 1 for the second time"):
        read_dataset(theirs, LAYOUT)


def test_a_bad_number_is_blamed_on_its_line(theirs):
    theirs.write_text(THEIRS.replace("-ku;3;", "-ku;3o;"))
    table = read_dataset(theirs, LAYOUT).table
    with pytest.raises(UserError, match="“3o” in line 4"):
        stated_analysis(table, "response ~ freq", {"phase": "test"})


def test_a_value_that_a_formula_cannot_take_is_blamed_on_its_line(theirs):
    table = read_dataset(theirs, LAYOUT).table
    analysis = stated_analysis(table, "response ~ log(trial)", {"phase": "test"})
    assert "line 3" in fit_analysis(table, analysis).problems[0]


def test_the_study_gives_the_chance_level_of_answers_that_no_cell_lists(tmp_path):
    study = tiny(
        "{name: test, task: choice, answers: [a, b, c]}", items="{rows: [{form: ba}]}", factors="{}"
    )
    (path := tmp_path / "theirs.csv").write_text("participant,phase,response\n1,test,a\n")
    table = read_dataset(path, Layout(task="choice", factors=[]), study=study).table
    assert list(chances(table)) == [1 / 3]


def test_somebody_elses_clicks_are_scored(tmp_path):
    rows = "participant,stimulus,response", "1,ba.ku di,ba.ku di", "1,ba.ku di,ba ku di"
    (path := tmp_path / "theirs.csv").write_text("\n".join(rows))
    trials = read_dataset(path, Layout(task="boundaries")).to_frame()
    assert list(trials["token_f"]) == pytest.approx([1, 0.4])
