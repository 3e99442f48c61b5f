"""A real server, when things around it break."""

import json
import resource
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import psutil
import pytest
from sqlalchemy import func, select

from bidaku.analysis.simulation import Simulator
from bidaku.app import jobs
from bidaku.app.building.launch import launch
from bidaku.app.lab import Lab
from bidaku.app.operations.maintenance import run_maintenance
from bidaku.app.participants.pilot import ThroughHttp, simulate, take_study
from bidaku.app.storage import schema
from bidaku.models import learner_named
from tests.support.dashboard import contents
from tests.support.preloaded import PreloadedServer
from tests.support.server import Server, eventually
from tests.support.studies import exported, join, tiny

needs_proc = pytest.mark.skipif(not Path("/proc/self").exists(), reason="needs Linux's /proc")
TP = Simulator(learner_named("tp"))


def status_of_saving(server, token, trial):
    body = json.dumps({"trial": trial, "response": [1]}).encode()
    request = Request(
        f"{server.url}/run/{token}/answers", body, {"Content-Type": "application/json"}
    )
    try:
        with urlopen(request, timeout=30) as reply:
            return reply.status
    except HTTPError as error:
        with error:
            return error.status


def answers_stored(lab):
    with lab.database.read() as connection:
        return connection.scalar(select(func.count()).select_from(schema.responses))


def children(server):
    return psutil.Process(server.process.pid).children()


@needs_proc
@pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)
def test_a_disk_that_takes_no_more_gives_a_retryable_error(lab, launched, server):
    token = join(lab, launched)
    assert status_of_saving(server, token, 2) == 200
    workers, unlimited = [each.pid for each in children(server)], resource.RLIM_INFINITY

    for pid in workers:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, unlimited))
    assert [status_of_saving(server, token, 3) for _ in range(4)] == [503] * 4
    assert len(exported(lab, launched)) == 2
    for pid in workers:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))

    assert status_of_saving(server, token, 3) == 200
    assert [row["trial"] for row in exported(lab, launched)] == ["1", "2", "3"]


@pytest.mark.parametrize("new_settings", ["postgresql"], indirect=True)
def test_an_unreachable_database_gives_a_retryable_error(lab, launched, server, postgresql):
    token = join(lab, launched)
    assert status_of_saving(server, token, 2) == 200
    jobs.submit(lab, "charts", "before", {"kind": "preview"}, study_id=launched.id)

    postgresql.stop()
    try:
        assert [status_of_saving(server, token, 3) for _ in range(4)] == [503] * 4
    finally:
        postgresql.start()

    assert status_of_saving(server, token, 3) == 200
    assert [row["trial"] for row in exported(lab, launched)] == ["1", "2", "3"]
    assert jobs.submit(lab, "charts", "after", {"kind": "preview"}, study_id=launched.id) > 1


def test_killing_the_server_loses_and_doubles_nothing(lab):
    launched = launch(lab, tiny("{name: segment, task: boundaries, items: {sentences: 15}}"))
    with (
        ThreadPoolExecutor(1) as pool,
        PreloadedServer(lab.settings, "--no-demo", workers=2) as server,
    ):
        route = ThroughHttp(server.url, launched.pilot_key)
        endings = pool.submit(simulate, route, launched.study, TP, 24)
        for stored in (20, 120):
            eventually(lambda stored=stored: answers_stored(lab) > stored)
            server.kill()
            server.start()
        assert endings.result() == {"complete": 24}

    rows = exported(lab, launched, include_simulated=True)
    assert list(Counter(row["participant"] for row in rows).values()) == [16] * 24
    assert set(Counter((row["group"], row["variant"]) for row in rows).values()) == {6 * 16}


@pytest.mark.parametrize("new_settings", ["postgresql"], indirect=True)
def test_two_servers_share_a_study(lab, launched, server, tmp_path):
    (tmp_path / "media").symlink_to(lab.media.folder)
    elsewhere = lab.settings.model_copy(update={"home": tmp_path})
    with PreloadedServer(elsewhere, "--no-demo") as second:
        routes = [ThroughHttp(each.url, launched.pilot_key) for each in (server, second)]

        class Wandering:
            """Each request goes to the other server than the last."""

            def __init__(self, turn):
                self.turn = turn

            def __getattr__(self, name):
                self.turn += 1
                return getattr(routes[self.turn % 2], name)

        with ThreadPoolExecutor(16) as pool:
            endings = list(
                pool.map(lambda n: take_study(Wandering(n), launched.study, TP), range(40))
            )
        sound = next(lab.media.files())
        with urlopen(f"{second.url}/media/{sound.name}") as audio:
            assert audio.read() == sound.read_bytes()

    assert endings == [["complete"]] * 40
    people = exported(lab, launched, "participants.csv", include_simulated=True)
    assert list(Counter((row["group"], row["variant"]) for row in people).values()) == [10] * 4


def job_state(lab, job_id):
    with lab.database.read() as connection:
        return jobs.latest(lab, connection, schema.jobs.c.id == job_id)


def pilot(lab, launched, participants):
    arguments = {"learner": "tp", "participants": participants, "lapse": 0, "replace": True}
    return jobs.submit(lab, "simulate", "pilot", arguments, study_id=launched.id)


@pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)
def test_a_job_that_dies_is_shown_as_failed_and_can_be_run_again(new_settings):
    with (
        Lab.open(new_settings(job_silence_seconds=2)) as lab,
        Server(lab.settings, "--no-demo", workers=1) as server,
    ):
        launched = launch(lab, tiny())
        doomed = pilot(lab, launched, 100_000)
        eventually(lambda: job_state(lab, doomed).done, 90)

        [worker] = (x for x in children(server) if "job_worker" in " ".join(x.cmdline()))
        worker.kill()

        eventually(lambda: job_state(lab, doomed).state == "failed")
        assert "stopped before it finished" in job_state(lab, doomed).problem
        again = pilot(lab, launched, 2)
        eventually(lambda: job_state(lab, again).state == "done", 90)
        assert [run.status for run in contents(lab)["runs"]] == ["complete"] * 2


def test_a_job_that_the_queue_lost_is_queued_again_and_runs_once(new_settings):
    with Lab.open(new_settings(job_silence_seconds=0.001)) as lab:
        job_id, huey = pilot(lab, launch(lab, tiny()), 2), lab.queue.huey
        lost = huey.dequeue()
        eventually(lambda: run_maintenance(lab) or huey.pending_count())
        huey.execute(huey.dequeue())
        run_ids = [run.id for run in contents(lab)["runs"]]
        huey.execute(lost)
        assert job_state(lab, job_id).result == {"complete": 2}
        assert [run.id for run in contents(lab)["runs"]] == run_ids
