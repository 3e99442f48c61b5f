"""A real server says what is wrong with it, and serves nothing that is damaged."""

import json
import sqlite3
from contextlib import closing
from functools import partial
from urllib.error import HTTPError
from urllib.request import urlopen

import psutil
import pytest
from click.testing import CliRunner

from bidaku.app import studies
from bidaku.app.building import launch_media
from bidaku.app.building.launch import launch
from bidaku.app.lab import Lab
from bidaku.app.operations import health
from bidaku.app.operations.job_handlers import perform
from bidaku.app.participants.readiness import can_admit
from bidaku.cli import main
from bidaku.errors import UserError
from bidaku.study import load_study
from tests.support.dashboard import Experimenter, contents
from tests.support.preloaded import PreloadedServer
from tests.support.server import environment, eventually
from tests.support.studies import finish, join, tiny

on_sqlite = pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)
WELL = {"status": "ok"}
HARMS = {
    "removed": lambda path: path.unlink(),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:500]),
    "overwritten": lambda path: path.write_bytes(path.read_bytes()[:-4] + b"junk"),
}


def get(server, path):
    try:
        reply = urlopen(server.url + path, timeout=30)
    except HTTPError as error:
        reply = error
    with reply:
        return reply.status, reply.headers, reply.read()


def said(server):
    status, _, body = get(server, "/healthz")
    assert (status == 200) == (json.loads(body) == WELL)
    return json.loads(body).get("with", [])


def test_damaged_media_is_noticed_withheld_and_repaired_by_a_relaunch(lab, launched, server):
    for harm, path in zip(HARMS.values(), sorted(lab.media.files()), strict=False):
        *_, whole = get(server, f"/media/{path.name}")
        harm(path)
        status, headers, _ = get(server, f"/media/{path.name}")
        assert (status >= 400, headers["Cache-Control"]) == (True, "no-store")
        eventually(lambda: said(server) == ["media"])
        assert not can_admit(lab, launched)

        assert launch(lab, tiny()).version_id == launched.version_id
        assert said(server) == []
        assert get(server, f"/media/{path.name}")[2] == whole
        assert can_admit(lab, launched)


@on_sqlite
def test_only_the_study_that_lacks_a_file_is_affected_and_only_while_in_use(lab, launched, client):
    lost = next(lab.media.files())
    other, token = launch(lab, tiny(name="other", seed=5)), join(lab, launched)
    lost.unlink()
    assert (can_admit(lab, launched), can_admit(lab, other)) == (False, True)
    with lab.database.write() as connection:
        studies.set_state(connection, launched.id, "closed")
    assert client.get("/healthz").json == {"status": "trouble", "with": ["media"]}
    finish(lab, token)
    assert client.get("/healthz").json == WELL


@on_sqlite
def test_admins_alone_are_told_and_can_repair(lab, launched, app):
    admin, colleague = Experimenter(app, "admin", is_admin=True), Experimenter(app, "colleague")
    next(lab.media.files()).unlink()
    for page in ("/", "/account", "/studies/tiny"):
        assert "Version 1 of tiny has sounds" in admin.get(page).text
    assert "tiny" not in colleague.get("/").text + app.test_client().get("/login").text
    assert colleague.post(f"/repair/{launched.version_id}", form_on="/").status_code == 403
    assert admin.client.post(f"/repair/{launched.version_id}").status_code == 400

    admin.post(f"/repair/{launched.version_id}", form_on="/")
    perform(lab, contents(lab)["jobs"][-1].id)
    assert "missing or damaged" not in admin.get("/").text


@on_sqlite
def test_other_bytes_never_replace_what_people_heard(lab, launched, monkeypatch, tmp_path):
    share = partial(CliRunner().invoke, main, env=environment(lab.settings))
    share(["share", "tiny", "--out", str(file := tmp_path / "tiny.zip")])
    (lost := next(lab.media.files())).unlink()
    real = launch_media.render_one
    other = lambda *given: (".wav", real(*given)[1][:-2] + b"\1\1")  # noqa: E731
    monkeypatch.setattr(launch_media, "render_one", other)
    with pytest.raises(UserError, match=f"{lost.name}.*cannot be made again exactly.*backup"):
        launch(lab, tiny())
    assert "missing or damaged" in share(["share", "tiny", "--out", str(file)]).stderr

    launch_media.keep_media(lab, load_study(file), launched.version_id, lambda *_: None)
    assert can_admit(lab, launched)


def test_blocked_writes_are_reported_and_checking_changes_nothing(
    lab, launched, client, monkeypatch
):
    monkeypatch.setattr(health, "_TIMEOUT_SECONDS", 0.5)
    before = contents(lab)
    with lab.database.write() as connection:
        if not lab.database.file:
            connection.exec_driver_sql("LOCK TABLE responses")
        reply = client.get("/healthz")
        assert (reply.status_code, reply.json["with"]) == (503, ["saves"])
    eventually(lambda: client.get("/healthz").json == WELL)
    assert contents(lab) == before


@on_sqlite
def test_a_database_that_refuses_writes_is_reported(lab, client):
    with closing(sqlite3.connect(lab.database.file)) as connection:
        refusal = "SELECT RAISE(FAIL, 'disk I/O error')"
        connection.execute(f"CREATE TRIGGER no BEFORE INSERT ON facts BEGIN {refusal}; END")
    assert client.get("/healthz").json["with"] == ["saves"]


@on_sqlite
def test_a_silent_job_worker_and_silent_maintenance_are_reported(new_settings):
    with (
        Lab.open(new_settings(job_silence_seconds=2)) as lab,
        PreloadedServer(lab.settings, "--no-demo") as server,
    ):
        eventually(
            lambda: all((lab.processes.folder / x).exists() for x in ("jobs", "maintenance"))
        )
        # They are forked before the web worker.
        children = psutil.Process(server.process.pid).children()
        companions = sorted(children, key=lambda each: (each.create_time(), each.pid))[:2]
        for each in companions:
            each.suspend()
        eventually(lambda: said(server) == ["jobs", "maintenance"])
        for each in companions:
            each.resume()
        eventually(lambda: said(server) == [])
