"""Launching again, and reaching any version, from the command line."""

import io
from pathlib import Path
from zipfile import ZipFile

import pytest
from click.testing import CliRunner
from sqlalchemy import update

from bidaku.app import studies
from bidaku.app.lab import Lab
from bidaku.app.storage import schema
from bidaku.cli import main
from tests.support.studies import TINY, finish, join, rows_of

LONGER = TINY.replace("sentences: 3", "sentences: 4")


@pytest.fixture
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BIDAKU_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("BIDAKU_DATABASE_URL", raising=False)
    with Lab.open() as opened:
        yield opened


def run(line, typed=None, status=0):
    result = CliRunner().invoke(main, line, input=typed, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def launched(folder, text, options="", **more):
    Path(folder).mkdir(exist_ok=True)
    Path(folder, "study.yaml").write_text(text, "utf-8")
    return run(f"launch {folder} {options}", **more)


def named(lab, name="study"):
    with lab.database.read() as connection:
        return studies.named(connection, name)


def test_a_change_of_design_asks_first_and_says_how_many_it_leaves(lab):
    launched("exp", TINY)
    finish(lab, join(lab, named(lab))), join(lab, named(lab))

    assert "revision 2" in launched("exp", TINY + "debrief: Bye.")
    for typed in (None, "n\n"):
        said = launched("exp", LONGER, typed=typed, status=1)
        assert "leaves behind the 2 people in version 1 (1 complete, 1 under way)" in said
        assert "--yes" in said
    assert named(lab).version == 1
    assert "at version 2" in launched("exp", LONGER, typed="y\n")
    assert "at version 1" in launched("exp", TINY)
    assert "at version 2" in launched("exp", LONGER, "--yes")
    assert "at version 3" in launched("exp", LONGER, "--new-version")


@pytest.mark.parametrize("other", [LONGER, TINY + "debrief: Other instructions.", TINY])
def test_two_folders_with_a_study_file_of_one_name_are_two_studies(lab, other):
    launched("exp1", TINY)
    before = named(lab)

    assert "--name" in launched("exp2", other, "--yes", status=1)
    assert "Nothing has been launched from exp2" in run("export exp2 --out data", status=1)
    launched("exp2", other, "--name second")
    assert "second is open" in launched("exp2", other + "\ndescription: New.")

    assert named(lab) == before
    finish(lab, join(lab, named(lab, "second")))
    for source, count in [("exp1", 0), ("exp2", 1), ("exp2/study.yaml", 1), ("second", 1)]:
        run(f"export {source} --out data")
        assert len(rows_of(Path("data/participants.csv").read_bytes())) == count


def test_a_folder_that_has_moved_is_the_same_study_once_that_is_said(lab):
    launched("old", TINY)
    Path("old").rename("unchanged")
    assert "at version 1" in run("launch unchanged")
    Path("unchanged").rename("new")
    launched("new", TINY + "debrief: Bye.", "--name study")
    assert "version 1, revision 3" in launched("new", TINY + "debrief: Goodbye.")


def test_a_name_that_another_folders_study_has_is_taken_only_after_asking(lab):
    launched("exp1", TINY, "--name pilot")
    before = named(lab, "pilot")
    assert "takes its place" in launched("exp2", LONGER, "--name pilot", status=1)
    assert named(lab, "pilot") == before
    assert "at version 2" in launched("exp2", LONGER, "--name pilot", typed="y\n")


def test_a_study_whose_file_was_not_recorded_is_not_replaced_by_a_stranger(lab):
    launched("exp1", TINY + "recruitment: {prolific: {completed: ONE}}")
    with lab.database.write() as connection:
        connection.execute(update(schema.studies).values(origin=None))
    other_code, retitled = "recruitment: {prolific: {completed: TWO}}", TINY.replace("tiny", "big")
    for stranger in (LONGER, LONGER + other_code, retitled + other_code):
        assert "--name" in launched("exp2", stranger, status=1)
    assert "at version 2" in launched("exp1", LONGER + "recruitment: {prolific: {completed: ONE}}")


def test_commands_reach_any_version_or_several(lab):
    for text, people in [(TINY, 1), (LONGER, 2), (TINY + "seed: 9", 0)]:
        launched("exp", text, "--yes")
        for _ in range(people):
            finish(lab, join(lab, named(lab)))

    def versions_in(table):
        return [row["version"] for row in rows_of(table)]

    for option, expected in [
        ("", "122"),
        ("--study-version 1", "1"),
        ("--study-version 2,3", "22"),
    ]:
        run(f"export exp --out data {option}")
        assert versions_in(Path("data/participants.csv").read_bytes()) == list(expected)
        run(f"share exp --out shared.zip --with-data {option}")
        with ZipFile(io.BytesIO(Path("shared.zip").read_bytes())) as shared:
            assert versions_in(shared.read("data/participants.csv")) == list(expected)
            assert ("versions/2/study.yaml" in shared.namelist()) == ("2" in expected)
    assert "--study-version" in run("analyze exp --out report")
    run("analyze exp --out report --study-version 1,2")
    assert "3 participants" in Path("report/methods.txt").read_text("utf-8")
    run("new older --from study --study-version 2")
    assert "sentences: 4" in Path("older/older.yaml").read_text("utf-8")
    assert "trials 5" in run("check exp --study-version 2")
    assert "trials 4" in run("check exp --study-version 1")
    assert "this is of version 3" in run("check exp --study-version all")
    assert "names no version" in run("export exp --out data --study-version last", status=1)
