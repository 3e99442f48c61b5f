from pathlib import Path
from random import Random

import pytest

from tests.support.figures import leave_undrawn
from tests.support.studies import TINY, rows_of

THEIRS = ["--task", "choice", "--column", "participant=id", "--column", "correct=hit"]


@pytest.fixture
def theirs(bidaku):
    rng = Random(1)
    lines = [
        f"{who},{group},{'TF'[rng.random() > rate]}"
        for who, (group, rate) in enumerate([("low", 0.5), ("high", 0.85)] * 10)
        for _ in range(20)
    ]
    Path("theirs.csv").write_text("\n".join(["id,group,hit", *lines]))
    return ["analyze", "theirs.csv", "--out", "out", *THEIRS, "--recode", "hit:T=1,F=0"]


def test_a_formula_is_fitted_to_anybodys_table(bidaku, theirs):
    model = ["--formula", "correct ~ group + (1 | participant)", "--set", "reference.group=low"]
    assert bidaku(*theirs, "--factor", "group", *model).stdout == "out/report.html\n"
    _, effect = rows_of(Path("out/tables/model-coefficients.csv").read_bytes())
    assert effect["term"] == "grouphigh"
    assert float(effect["estimate"]) == pytest.approx(1.73, abs=2 * float(effect["se"]))
    assert "when the data was already in" in Path("out/methods.txt").read_text()


@pytest.mark.parametrize(
    ("more", "says"),
    [
        (["--formula", "correct ~ gruop"], "Did you mean `group`?"),
        (["--formula", "correct ~ group", "--set", "test=drop"], "Did you mean `tests`?"),
        (["--set", "tests=drop"], "settings of a --formula"),
        (["--recode", "hit"], "as in --recode y:1=yes,0=no"),
    ],
)
def test_a_mistake_gets_one_message_and_no_report(bidaku, theirs, more, says):
    assert says in bidaku(*theirs, *more, fails=True).stderr
    assert not Path("out").exists()


def test_a_launched_study_has_a_report_from_before_its_first_participant(bidaku, monkeypatch):
    leave_undrawn(monkeypatch)
    model = "{name: a, phase: segment, rows: tokens, formula: correct ~ length + (1 | participant)}"
    Path("tiny.yaml").write_text(f"{TINY}analyses: [{model}]")
    bidaku("launch", "tiny.yaml")
    assert "Nobody has taken part" in bidaku("analyze", "tiny", "--out", "a").stderr
    bidaku("simulate", "tiny", "--participants", 2, "--learner", "tp")
    assert "add --include-simulated" in bidaku("analyze", "tiny", "--out", "b").stderr
    two = bidaku("analyze", "tiny", "--out", "c", "--include-simulated")
    assert "98 short of the 100 planned" in two.stderr
    assert "2 simulated participants" in Path("c/report.html").read_text()


def test_a_study_is_preregistered_with_no_launch_and_no_file_is_replaced(bidaku):
    bidaku("preregister", "linzen2014-control", "--out", "plan")
    assert "will have 70 participants" in Path("plan/preregistration.tex").read_text("utf-8")
    Path("plan/preregistration.tex").write_text("Mine.")
    assert "would be replaced" in bidaku("preregister", "demo", "--out", "plan", fails=True).output
    assert Path("plan/preregistration.tex").read_text() == "Mine."
