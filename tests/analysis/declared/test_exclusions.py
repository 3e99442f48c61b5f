import shutil
from collections import Counter

import pytest

from bidaku.analysis.declared.check import check_analyses
from bidaku.analysis.exclusions import Inclusion
from bidaku.analysis.layout import Layout
from bidaku.analysis.study_table import simulate
from bidaku.analysis.trial_files import read_dataset
from bidaku.app import studies
from bidaku.app.building.launch import launch
from bidaku.app.results.anonymity import Anonymity
from bidaku.app.results.census import take_census
from bidaku.app.results.datasets import dataset
from bidaku.app.results.export import FILES, export_file
from bidaku.app.results.history import when_declared
from bidaku.errors import UserError
from tests.analysis.declared.measured_study import DECLARED, DESIGN, LEFT_OUT, launched_with_people
from tests.support.studies import study_of


def test_the_database_leaves_out_one_person_for_each_rule_and_dates_a_change(lab):
    launched = launched_with_people(lab, 1)
    data = dataset(lab, launched, Inclusion())
    assert list(data.runs["reason"]) == [*LEFT_OUT, ""]
    assert set(data.table.frame["participant"]) == {data.runs["participant"].iloc[-1]}
    assert dataset(lab, launched, Inclusion(flagged=True)).table.sample.human == 7
    changed = launch(lab, study_of(DESIGN + DECLARED.replace("below: 18", "below: 16")))
    with lab.database.read() as connection:
        selection = studies.selection_of(connection, changed)
        census = take_census(connection, selection, Inclusion())
        assert "after 7 had started" in when_declared(connection, selection)
    assert changed.version == launched.version
    assert census.left_out == Counter(LEFT_OUT.keys() - {"A child"})


@pytest.mark.parametrize("has_study", [True, False])
def test_an_export_is_judged_as_the_database_is(measured, has_study):
    data, folder, _ = measured
    read = read_dataset(folder, study=data.study if has_study else None)
    reasons = (
        dict(zip(x.runs["participant"], x.runs["reason"], strict=True)) for x in (data, read)
    )
    assert next(reasons) == next(reasons)
    assert read.table.sample.human == 16


def test_a_viewers_export_leaves_out_the_same_people_and_hides_why(lab, tmp_path):
    launched = launched_with_people(lab, 1)
    with lab.database.snapshot() as connection:
        for name in FILES:
            chunks = export_file(connection, launched.id, name, anonymity=Anonymity())
            (tmp_path / name).write_bytes(b"".join(chunks))
    read = read_dataset(tmp_path, study=launched.study)
    assert read.left_out == "Left out: met a declared rule (6)."
    assert "Hearing difficulty" not in (tmp_path / "participants.csv").read_text("utf-8")


def test_a_borrowed_studys_rules_replace_the_launched_ones(lab):
    borrowed = study_of(DESIGN + "exclude: [{reason: Adult, question: age, above: 17}]")
    data = dataset(lab, launched_with_people(lab, 1), Inclusion(), borrowed)
    assert data.left_out == "Left out: adult (4)."


def test_the_rules_apply_to_somebody_elses_table(tmp_path):
    rows = "id,group,hit,Age p,a,1, p,a,1,12 q,a,0,30 q,a,0, r,b,1,30 s,b,1,NA"
    (path := tmp_path / "theirs.csv").write_text(rows.replace(" ", "\n"))
    layout = Layout({"participant": "id", "correct": "hit"}, task="choice")
    read = read_dataset(path, layout, study=study_of(DESIGN + DECLARED))
    assert list(read.runs["reason"]) == ["A child", "Never right", "", ""]
    assert "“Slow” was not applied: the data lacks `rt_ms` in “judge”." in read.notes


def test_a_mean_is_of_the_first_attempt_in_which_a_trial_that_timed_out_is_wrong(tmp_path):
    rows = "id,attempt,timed_out,correct p,1,0,0 p,2,0,1 q,1,0,1 q,1,1,0 q,1,1,0 r,1,0,1"
    (path := tmp_path / "theirs.csv").write_text(rows.replace(" ", "\n"))
    model = "analyses: [{name: a, phase: pick, formula: correct ~ 1}]\n"
    rule = "exclude: [{reason: Out, phase: pick, below: 0.5}]"
    study = study_of(DESIGN.replace("factors: {group: [a, b]}", "") + model + rule)
    read = read_dataset(path, Layout({"participant": "id"}), study=study)
    assert list(read.runs["reason"]) == ["Out", "Out", ""]


def test_a_rule_that_cannot_be_applied_is_pointed_out(measured, tmp_path):
    data, folder, _ = measured
    read = read_dataset(shutil.copy(folder / "trials.csv", tmp_path), study=data.study)
    assert "“A child” was not applied: the data lacks `age`." in read.notes
    assert read.table.sample.human == 19


def test_scores_that_coders_may_change_decide_nobodys_place():
    typed = "  - {name: write, task: typed, key: form}\n"
    coded = "coding: [{name: transcription, phase: write}]\n"
    rule = "exclude: [{reason: Out, phase: write, below: 0.5}]"
    with pytest.raises(UserError, match="transcriptions change its scores"):
        check_analyses(study_of(DESIGN + typed + coded + rule))


def test_a_learner_that_a_rule_flags_is_left_out():
    flagging = DESIGN.replace("foil2]}", "foil2], rule: {otherwise: flag}}")
    data = simulate(study_of(flagging), 2, "tp", lapse=1)
    assert data.left_out == "Left out: flagged by a rule (2)."


def test_a_learners_scores_count_against_it():
    rule = "exclude: [{reason: Any rating, phase: rate, measure: rating, above: 0}]"
    data = simulate(study_of(DESIGN + rule), 2, "tp")
    assert data.left_out == "Left out: any rating (2)."


@pytest.mark.parametrize(
    ("rule", "says"),
    [
        ("question: aeg, below: 1", "Did you mean `age`"),
        ("question: Hearing, answers: Yse", "“Yse” is not an option"),
        ("question: language, below: 3", "not numbers"),
        ("question: age", "needs one of"),
        ("question: age, below: 99, above: 18", "nothing stays"),
        ("question: age, phase: pick, below: 1", "either a `question` or a `phase`"),
        ("phase: pikc, below: 1", "Did you mean `pick`"),
        ("phase: pick, below: 60", "from 0 to 1"),
        ("phase: pick, measure: rt_ms, below: 0.3", "in milliseconds"),
        ("phase: judge, below: 0.5", "has no `correct`"),
        ("phase: pick, below: 0.5}, {reason: quit, phase: pick, above: 0.9", "has this reason"),
    ],
)
def test_a_rule_that_could_not_work_is_refused_at_its_line(rule, says):
    with pytest.raises(UserError, match=rf"tiny.yaml:\d+: exclude\[.*{says}"):
        check_analyses(study_of(f"{DESIGN}exclude: [{{reason: Out, {rule}}}]"))
