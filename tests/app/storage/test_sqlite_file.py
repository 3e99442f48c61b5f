"""The SQLite file is whole, is bidaku's, and can be read when nothing can be written."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace

import psutil
import pytest
from alembic import command
from alembic.config import Config
from click.testing import CliRunner

from bidaku.app.lab import Lab
from bidaku.app.operations import backup, maintenance
from bidaku.app.settings import Settings
from bidaku.app.storage.database import MIGRATIONS, Database
from bidaku.app.storage.scratch import scratch_folder
from bidaku.app.storage.sqlite_file import has_log
from bidaku.cli import main
from bidaku.errors import UserError
from tests.support import commands
from tests.support.dashboard import contents
from tests.support.preloaded import PreloadedServer, running_apart
from tests.support.server import environment, eventually, on_unix
from tests.support.studies import finish, join

on_sqlite = pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)


def answers_in_a_copy(lab, folder):
    with closing(sqlite3.connect(shutil.copy(lab.database.file, folder))) as connection:
        return connection.execute("SELECT count(*) FROM responses").fetchone()[0]


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def at(home):
    return Settings(home=home, database_url=None)


def run(settings, *arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), env=environment(settings))


@on_unix
@on_sqlite
@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT])
def test_a_stopped_server_leaves_a_whole_file_and_no_address(lab, launched, tmp_path, how):
    with PreloadedServer(lab.settings, "--no-demo") as server:
        assert lab.url == server.url
        finish(lab, join(lab, launched))
        server.process.send_signal(how)
        server.process.communicate()
    assert not has_log(lab.database.file)
    assert answers_in_a_copy(lab, tmp_path) == 4
    assert lab.url == "http://127.0.0.1:8000"


@on_sqlite
def test_a_killed_servers_port_is_forgotten_but_its_public_address_is_not(lab):
    lab.remember_url("https://lab.example.org")
    assert lab.url == "https://lab.example.org"
    with PreloadedServer(lab.settings, "--no-demo") as server:
        assert lab.url == server.url
    eventually(lambda: lab.url == "http://127.0.0.1:8000")


@on_sqlite
def test_maintenance_keeps_the_file_whole_and_empties_an_idle_log(
    lab, launched, tmp_path, monkeypatch
):
    finish(lab, join(lab, launched))
    maintenance.run_maintenance(lab)
    assert answers_in_a_copy(lab, tmp_path) == 4
    monkeypatch.setattr(maintenance, "_IDLE_SECONDS", 0)
    maintenance.run_maintenance(lab)
    assert not has_log(lab.database.file)


@on_sqlite
def test_a_commit_passes_the_drives_cache_on_macos(lab):
    with lab.database.read() as connection:
        assert connection.exec_driver_sql("PRAGMA fullfsync").scalar() == 1


@on_unix
@pytest.mark.parametrize("kind", ["nfs4", "smbfs", "fuse.sshfs"])
def test_a_network_drive_is_for_reading_or_postgresql(lab, launched, monkeypatch, kind, tmp_path):
    mounts = [("/", "ext4"), (lab.home, kind), (f"{lab.home}-other", "ext4")]
    table = [SimpleNamespace(mountpoint=str(place), fstype=each) for place, each in mounts]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: table)
    if lab.database.file:
        with pytest.raises(UserError, match="network drive"):
            Lab.open(lab.settings)
    else:
        Lab.open(lab.settings).close()
    with Lab.open(lab.settings, reading=True) as reading:
        assert contents(reading) == contents(lab)
    Lab.open(at(tmp_path)).close()


@on_sqlite
@pytest.mark.parametrize(
    "arguments", ["backup new.zip", "launch demo", "invite", "restore old.zip"]
)
def test_an_emptied_database_is_not_made_new(lab, launched, tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    backup.back_up(lab, tmp_path / "old.zip")
    lab.close()
    lab.database.file.write_bytes(b"")
    before = files_in(lab.home)
    result = run(lab.settings, *arguments.split())
    assert (result.exit_code, "is empty (0 bytes)" in result.stderr) == (1, True)
    assert files_in(lab.home) == before
    assert not (tmp_path / "new.zip").exists()


@on_sqlite
def test_a_database_that_is_gone_is_replaced_only_by_a_backup(lab, launched, tmp_path):
    backup.back_up(lab, tmp_path / "old.zip")
    lab.close()
    lab.database.file.unlink()
    for arguments in (["launch", "demo"], ["backup", tmp_path / "new.zip"]):
        result = run(lab.settings, *arguments)
        assert (result.exit_code, "is gone" in result.stderr) == (1, True)
    assert not lab.database.file.exists()
    assert run(lab.settings, "restore", tmp_path / "old.zip").exit_code == 0
    assert len(lab.media.users()) == 1


def test_an_empty_database_is_not_backed_up(new_settings, tmp_path):
    settings = new_settings()
    if not settings.database_url:
        settings.sqlite_file.touch()
    assert "is empty" in run(settings, "backup", tmp_path / "all.zip").stderr
    Lab.open(settings).close()
    assert "nothing to back up" in run(settings, "backup", tmp_path / "all.zip").stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("arguments", ["backup all.zip", "launch demo"])
def test_another_programs_database_is_left_alone(tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    with closing(sqlite3.connect(at(tmp_path).sqlite_file)) as connection:
        connection.execute("CREATE TABLE recipes (name)")
    before = files_in(tmp_path)
    assert "not a bidaku database" in run(at(tmp_path), *arguments.split()).stderr
    assert files_in(tmp_path) == before


@pytest.mark.parametrize("left", ["", "-wal", "-wal -shm"])
def test_a_read_only_home_of_the_first_release_is_backed_up_whole(tmp_path, monkeypatch, left):
    (home := tmp_path / "home").mkdir()
    with closing(Database(file := tmp_path / "bidaku.sqlite")) as database:
        with database.write() as connection:
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(MIGRATIONS))
            command.upgrade(config, "0001")
            connection.exec_driver_sql("INSERT INTO users VALUES (1, 'latest', '', 1, '')")
        if not left:
            database.checkpoint()
        for suffix in ("", *left.split()):
            shutil.copy(f"{file}{suffix}", home)
    before = files_in(home)
    for path in (*before, home):
        path.chmod(0o500)
    # Permissions do not bind root.
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK and os.path.lexists(path))

    assert run(at(home), "backup", tmp_path / "all.zip").stderr == ""

    after = files_in(home)
    assert after.keys() == before.keys()
    assert all(after[path] == before[path] for path in before if not path.name.endswith("-shm"))
    with Lab.open(at(tmp_path / "fresh")) as fresh:
        backup.restore(fresh, tmp_path / "all.zip")
        assert [user.name for user in contents(fresh)["users"]] == ["latest"]


@on_unix
@on_sqlite
def test_a_database_that_cannot_grow_at_all_is_still_read(lab, launched):
    """With no room for the log's index, SQLite cannot even open the file in the usual way."""
    finish(lab, join(lab, launched))
    lab.close()
    with running_apart(commands.read_on_a_full_disk, environment(lab.settings)) as (_, pipe):
        assert pipe.recv() == (4, lab.secret)


@on_sqlite
def test_a_killed_backups_copy_is_removed_by_the_next(lab, launched, tmp_path, monkeypatch):
    def killed(partial):
        shutil.copytree(partial.parent, tmp_path / "first.zip.abcd1234.partial")
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(backup, "flush", killed)
        with pytest.raises(KeyboardInterrupt):
            backup.back_up(lab, tmp_path / "first.zip")
    (own := tmp_path / "thesis.chapter1.partial").mkdir()
    (own / "draft.txt").touch()
    with scratch_folder(tmp_path, "running.zip.") as running:
        backup.back_up(lab, tmp_path / "second.zip")
        assert set(tmp_path.iterdir()) == {own, running, tmp_path / "second.zip"}


@pytest.mark.skipif(sys.platform != "linux", reason="the unit is for Linux")
def test_the_timer_keeps_old_backups_that_hold_much_more_than_the_newest(tmp_path):
    unit = (MIGRATIONS.parent / "deploy" / "bidaku-backup.service").read_text()
    pruning = unit.rpartition("ExecStart=")[2].replace("$$", "$").replace("%%", "%")
    for name, size in {"large": 5000, "usual": 1100, "newest": 1000}.items():
        (path := tmp_path / f"daily-{name}.zip").write_bytes(bytes(size))
        if name != "newest":
            os.utime(path, (0, 0))
    subprocess.run(pruning, shell=True, cwd=tmp_path, check=True)
    assert {path.stem for path in tmp_path.iterdir()} == {"daily-large", "daily-newest"}
