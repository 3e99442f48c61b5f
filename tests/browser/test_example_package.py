"""The example package's task, from `pip install` to its removal."""

import subprocess
import sys

from playwright.sync_api import expect

from bidaku.app import studies
from tests.support.pages import on_sqlite
from tests.support.plug_in import EXAMPLE
from tests.support.server import Server, environment
from tests.support.studies import link, rows_of
from tests.support.visitor import Participant, log_in_as_admin

STUDY = """
title: Go or no go
participants_per_cell: 4
language: {words: {lengths: [2, 2, 3], unlike: none}, sentence_length: 2}
voice: {consonant_ms: 20, vowel_ms: 40}
phases:
  - {name: consent, task: consent, text: Do you agree?}
  - {name: hear, task: listen, items: {sentences: 2}}
  - {name: test, task: go-no-go, items: {words: 2, foils: non-words}, key: is_word}
"""
# One process runs them all, since its start is most of what a command costs.
COMMANDS = """
import sys
from bidaku.cli import main

for command in sys.argv[1:]:
    assert not main(command.split(), standalone_mode=False)
    print("\f")
"""


@on_sqlite
def test_the_example_task_goes_through_the_whole_loop(
    lab, example_installed, new_page, tmp_path, monkeypatch
):
    def bidaku(*commands, first=""):
        """Return what each one prints."""
        options = {"env": environment(lab.settings), "cwd": tmp_path, "text": True}
        program = [sys.executable, "-c", first + COMMANDS, *commands]
        done = subprocess.run(program, capture_output=True, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout.split("\f")[:-1]

    def files_in(folder):
        return {file.name: file.read_bytes() for file in (tmp_path / folder).iterdir()}

    (tmp_path / "go.yaml").write_text(STUDY)
    check_task = "from bidaku.testing import check_task; check_task('go-no-go')"
    schema, checked, _ = bidaku("schema", "check go.yaml", "launch go.yaml", first=check_task)
    assert "window_ms" in schema.partition('"go-no-go"')[2]
    assert "Length" in checked
    with lab.database.read() as connection:
        launched = studies.named(connection, "go")
    with Server(lab.settings, "--no-demo", workers=1) as server:
        person = Participant(page := new_page(), lab).agree(server.url + link(lab, launched))
        # The advice goes once the plug-in is here.
        expect(page.locator("#overdue")).to_have_count(0)
        page.route("**/code/**", lambda route: route.abort())
        while trial := person.trial():
            if trial.task == "listen":
                person.answer()
                continue
            person.given[trial.number] = trial.key
            if trial.key == "yes":
                person.press("Yes")
        assert person.ending == "complete"
        builder = log_in_as_admin(new_page(), lab, server.url)
        builder.goto(f"{server.url}/studies/go/design?open=phase-2")
        expect(builder.get_by_label("Time to press")).to_be_visible()
    *_, fitted = bidaku(
        "export go --out before",
        "simulate go --participants 6",
        "analyze go --include-simulated --out report",
        "fit go --include-simulated --resamples 0 --workers 1 --learner tp --out fit",
    )
    before = files_in("before")
    tested = [row for row in rows_of(before["trials.csv"]) if row["task"] == "go-no-go"]
    assert (
        sorted((x["correct"], x["withheld"]) for x in tested) == [("1", "")] * 2 + [("1", "1")] * 2
    )
    assert b"go-no-go: `yes` or `no`" in before["codebook.csv"]
    assert "had 2,000 ms to press" in (tmp_path / "report/methods.txt").read_text("utf-8")
    assert "Transitional" in fitted

    monkeypatch.undo()
    schema, _ = bidaku("schema", "export go --out after")
    assert "go-no-go" not in schema
    assert files_in("after") == before
    assert "Install bidaku-example 1.0" in launched.study.phases[-1].problem


def test_the_manual_shows_the_example_task_whole_and_it_is_short():
    sources = [
        (EXAMPLE / "bidaku_example" / name).read_text("utf-8")
        for name in ("go_no_go.py", "go-no-go.js")
    ]
    manual = (EXAMPLE.parents[1] / "docs/how-to/plug-ins.md").read_text("utf-8")
    assert all(source in manual for source in sources)
    assert "".join(sources).count("\n") < 80
