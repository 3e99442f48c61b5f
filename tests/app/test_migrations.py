"""What users stored must open, whole, in every later release."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from bidaku.app import studies
from bidaku.app.backup import restore
from bidaku.app.lab import Lab
from bidaku.app.schema import metadata
from bidaku.errors import UserError
from tests.support.dashboard import contents
from tests.support.studies import exported, finish, join, run_of

STORED = Path(__file__).with_name("stored")
REVISIONS = sorted(path.stem for path in STORED.glob("*.sql"))


def test_the_migrations_build_the_schema_that_the_code_uses(lab):
    with lab.database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


@pytest.mark.parametrize("revision", REVISIONS)
def test_a_stored_database_of_each_schema_migrates_whole(lab, tmp_path, revision):
    with closing(sqlite3.connect(old := tmp_path / "bidaku.sqlite")) as connection:
        connection.executescript((STORED / f"{revision}.sql").read_text("utf-8"))
        names = [name for (name,) in connection.execute("SELECT tbl_name FROM sqlite_master")]
        sizes = {
            name: connection.execute(f"SELECT count(*) FROM {name}").fetchone()[0]
            for name in metadata.tables.keys() & names
        }
    with ZipFile(tmp_path / "backup.zip", "w") as archive:
        archive.write(old, old.name)

    restore(lab, tmp_path / "backup.zip")

    rows = contents(lab)
    assert all(sizes.values())
    # Each kind of link that is new since then has been added.
    assert len(rows["links"]) >= sizes.pop("links")
    assert {name: len(rows[name]) for name in sizes} == sizes
    assert [entry.cents for entry in rows["bonus_payments"]] == [100]
    with lab.database.read() as connection:
        [launched] = studies.find_all(connection)
    for file, then in json.loads((STORED / f"{revision}.json").read_text("utf-8")).items():
        now = exported(lab, launched, file)
        assert [{column: row[column] for column in then[0]} for row in now] == then
    [under_way] = [run.token for run in rows["runs"] if run.status == "active"]
    newcomer = join(lab, launched)
    assert {run_of(lab, finish(lab, token)).status for token in (under_way, newcomer)} == {
        "complete"
    }


def test_a_database_from_a_later_release_is_left_alone(lab):
    with lab.database.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(UserError, match="newer bidaku"):
        Lab.open(lab.settings)
