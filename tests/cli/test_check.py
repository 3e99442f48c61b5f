from pathlib import Path

STUDY = """title: A leak
participants_per_cell: 2
items: {rows: [{form: [pa.ti, ku.mo], old: no}]}
phases:
  - {name: training, task: listen}
  - {name: test, task: yes-no}
"""


def test_warnings_pass_and_the_pictures_are_written(bidaku):
    Path("mine.yaml").write_text(STUDY)
    printed = bidaku("check", "mine.yaml", "--out", "pictures").stdout
    for expected in ("[no-sound-check]", "mine.yaml:5:", "all: about", "ready to launch, with"):
        assert expected in printed
    pictures = {path.name: path.read_bytes()[1:4] for path in Path("pictures").iterdir()}
    assert pictures == {f"all-{x}.png": b"PNG" for x in ("language", "transitions", "waveforms")}


def test_a_contradiction_fails_the_check_and_the_launch(bidaku):
    Path("mine.yaml").write_text(STUDY + "checks: {heard: {old: form}}")
    assert "[false-claim]" in bidaku("check", "mine.yaml", fails=True).stdout
    assert "mine.yaml:7:" in bidaku("launch", "mine.yaml", fails=True).stderr


def test_a_launched_study_is_checked_on_what_was_stored(bidaku, monkeypatch):
    Path("mine.yaml").write_text(STUDY)
    bidaku("launch", "mine.yaml")
    monkeypatch.delattr("bidaku.study.materials.making.VariantTables")
    assert "ready to launch" in bidaku("check", "mine").stdout


def test_an_analysis_that_could_not_be_run_fails_the_check(bidaku):
    Path("mine.yaml").write_text(
        STUDY + "analyses: [{name: a, phase: tset, formula: response ~ 1}]"
    )
    assert "no such phase" in bidaku("check", "mine.yaml", fails=True).stderr
