import codecs
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import event

from bidaku.analysis.exclusions import Inclusion
from bidaku.app.building.launch import launch
from bidaku.app.operations.maintenance import run_maintenance
from bidaku.app.participants import payments, runs
from bidaku.app.participants.recruiters import Identity
from bidaku.app.results import erasure
from bidaku.app.results.anonymity import Anonymity
from bidaku.app.results.datasets import dataset
from bidaku.app.results.export import FILES, export_file
from bidaku.app.storage import database
from bidaku.tables import read_table
from tests.support.dashboard import contents
from tests.support.pages import on_sqlite
from tests.support.studies import exported, finish, join, rows_of, run_of, shortened, tiny

AWKWARD = ["=1+1", "-ka", "@x", 'a "quoted", comma', "two\nlines", "ʃã̠ː 🙂", "nan", "'tis"]


def asking(lab, answers, **options):
    questions = ", ".join(f"{{name: q{n}, ask: Q}}" for n in range(len(answers)))
    launched = launch(lab, tiny(f"{{name: ask, task: form, questions: [{questions}]}}"))
    given = {f"q{n}": text for n, text in enumerate(answers)}
    return launched, finish(lab, join(lab, launched, **options), lambda trial: given)


def test_columns_come_in_the_documented_order_and_all_are_in_the_codebook(lab):
    launched = launch(lab, shortened("linzen2014-identity"))
    finish(lab, join(lab, launched))

    assert list(exported(lab, launched)[0])[:15] == [
        *("participant", "simulated", "phase", "attempt", "trial", "task", "stimulus", "response"),
        *("correct", "rt_ms", "exposures", "pair", "attested", "identical", "vowels"),
    ]
    codebook = exported(lab, launched, "codebook.csv")
    for file in ("trials.csv", "participants.csv"):
        explained = [row["column"] for row in codebook if row["file"] == file and row["meaning"]]
        assert explained == list(exported(lab, launched, file)[0])


def test_typed_text_survives_and_stays_text_in_a_spreadsheet(lab, tmp_path):
    launched, _ = asking(lab, AWKWARD)
    with lab.database.snapshot() as connection:
        content = b"".join(export_file(connection, launched.id, "participants.csv"))

    assert content.startswith(codecs.BOM_UTF8)
    assert list(rows_of(content)[0].values())[-8:] == ["'=1+1", "'-ka", "'@x", *AWKWARD[3:]]
    (file := tmp_path / "participants.csv").write_bytes(content)
    assert list(read_table(file, exported=True).rows[0][-8:-3]) == AWKWARD[:5]
    assert list(json.loads(exported(lab, launched)[-1]["response"]).values()) == AWKWARD


def test_a_nul_character_does_not_cost_the_answer(lab):
    launched, _ = asking(lab, ["a\0b"])
    assert exported(lab, launched, "participants.csv")[0]["q0"] == "a\ufffdb"


def test_recruiter_ids_and_codes_are_only_in_the_payment_export(lab):
    launched, token = asking(lab, ["x"], identity=Identity("prolific", "worker123", "session456"))
    naming = [b"worker123", b"session456", run_of(lab, token).code.encode()]
    with lab.database.snapshot() as connection:
        answers = b"".join(b"".join(export_file(connection, launched.id, f)) for f in FILES)
        paying = b"".join(payments.payment_export(lab, connection, launched))
    assert not any(each in answers for each in [*naming, token.encode()])
    assert all(each in paying for each in naming)
    assert "participant" not in rows_of(paying)[0]


def test_an_excluded_run_is_exported_with_its_reason_but_not_analysed(lab, launched):
    _, dropped = (run_of(lab, finish(lab, join(lab, launched))) for _ in range(2))
    with lab.database.write() as connection:
        runs.exclude(connection, dropped.id, "fell asleep")
    assert [row["excluded"] for row in exported(lab, launched)] == [""] * 4 + ["fell asleep"] * 4
    assert dataset(lab, launched, Inclusion(unfinished=True)).table.sample.human == 1
    with lab.database.snapshot() as connection:
        shared = export_file(connection, launched.id, "participants.csv", anonymity=Anonymity())
        assert [row["excluded"] for row in rows_of(b"".join(shared))] == ["", "yes"]


@on_sqlite
def test_a_rule_judges_the_first_attempt_alone(lab):
    judge = "{name: judge, task: yes-no, items: items, key: legal, rule: {attempts: 2}}"
    exclude = "[{reason: Wrong, phase: judge, below: 0.25}]"
    launched = launch(lab, tiny(judge, items="{rows: [{form: ba, legal: yes}]}", exclude=exclude))
    finish(lab, join(lab, launched), lambda trial: "no" if trial.attempt == 1 else "yes")
    assert [row["correct"] for row in exported(lab, launched)][1:] == ["0", "1"]
    assert exported(lab, launched, "participants.csv")[0]["excluded_by_rule"] == "Wrong"


def test_erasure_during_a_download_is_finished_afterwards(lab):
    launched, token = asking(lab, ["my secret"])
    with lab.database.snapshot() as download:
        erasure.erase(lab, launched.id, runs.by_token(download, token).id)
    run_maintenance(lab)

    assert not any(b"my secret" in file.read_bytes() for file in lab.home.glob("*.sqlite*"))


@on_sqlite
def test_stale_copies_of_what_was_erased_go_once_nobody_is_answering(lab, monkeypatch):
    def is_on_disk():
        return any(b"my secret" in file.read_bytes() for file in lab.home.glob("*.sqlite*"))

    launched, token = asking(lab, ["my secret"])
    other = join(lab, launched)
    # As when SQLite moves a row to another page, which it does only in larger tables.
    with closing(sqlite3.connect(lab.database.file)) as connection:
        connection.executescript(
            "PRAGMA secure_delete=OFF; CREATE TABLE moved AS SELECT * FROM responses; "
            "DROP TABLE moved"
        )
    monkeypatch.setattr(database, "_REBUILD_PAUSE_SECONDS", -1)
    monkeypatch.setattr("bidaku.app.participants.pools.top_up", lambda *_: None)
    erasure.erase(lab, launched.id, run_of(lab, token).id)
    run_maintenance(lab)
    assert is_on_disk()

    with lab.database.write() as connection:
        runs.quit_run(connection, run_of(lab, other).id)
    run_maintenance(lab)
    assert not is_on_disk()
    assert not lab.database.needs_rebuilding


@on_sqlite
def test_a_rebuild_waits_for_room_and_a_failed_one_gives_it_back(lab, monkeypatch, caplog):
    def fail_with_a_long_log(connection, cursor, statement, *_):
        if statement == "VACUUM":
            assert log.stat().st_size
            raise OSError("disk is full")

    log = Path(f"{lab.database.file}-wal")
    event.listen(lab.database.engine, "after_cursor_execute", fail_with_a_long_log)
    monkeypatch.setattr(database, "_REBUILD_PAUSE_SECONDS", -1)
    lab.database.forget_deleted_rows()
    tight = shutil.disk_usage(lab.home)._replace(free=lab.database.file.stat().st_size)
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda _: tight)
        run_maintenance(lab)
    assert "Make room" in caplog.text

    with pytest.raises(OSError, match="disk is full"):
        run_maintenance(lab)
    assert log.stat().st_size == 0
    assert lab.database.needs_rebuilding


def test_erasure_leaves_nothing_of_one_participant_and_all_of_the_others(lab):
    launched, token = asking(lab, ["my secret"], identity=Identity("sona", "7654321"))
    _, other = asking(lab, ["keep this"])
    erased = run_of(lab, token)

    erasure.erase(lab, launched.id, erased.id)

    assert [row["q0"] for row in exported(lab, launched, "participants.csv")] == ["keep this"]
    files = b"".join(file.read_bytes() for file in lab.home.glob("*.sqlite*"))
    for trace in ("my secret", "7654321", token):
        assert trace not in str(contents(lab))
        assert trace.encode() not in files
    erasure.erase(lab, launched.id, last := run_of(lab, other).id)
    assert run_of(lab, join(lab, launched)).id > last
