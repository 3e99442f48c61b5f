import time
from datetime import timedelta

import pytest

from bidaku.analysis.simulation import Simulator
from bidaku.app import jobs
from bidaku.app.building.launch import launch
from bidaku.app.operations.job_handlers import perform
from bidaku.app.operations.maintenance import run_maintenance
from bidaku.app.storage import schema
from bidaku.app.storage.database import now
from bidaku.errors import UserError
from tests.support.dashboard import contents
from tests.support.server import eventually
from tests.support.studies import join, run_of, tiny


def test_a_job_that_has_ended_takes_no_late_result(lab):
    job = jobs.claim(lab, jobs.submit(lab, "charts", "topic", {}))
    jobs.fail(lab, job, UserError("Stopped."))
    jobs.finish(lab, job, jobs.Outcome({"late": True}))
    with lab.database.read() as connection:
        ended = jobs.latest(lab, connection, schema.jobs.c.id == job.id)
    assert (ended.state, ended.result) == ("failed", None)


def state_of(lab, job_id):
    with lab.database.read() as connection:
        return jobs.latest(lab, connection, schema.jobs.c.id == job_id)


def pilot(lab, launched, topic, participants):
    arguments = {"learner": "tp", "participants": participants, "lapse": 0, "replace": False}
    return jobs.submit(lab, "simulate", topic, arguments, study_id=launched.id)


def test_long_jobs_wait_for_their_own_kind_and_nothing_waits_for_them(lab):
    for kind in jobs.STOPPABLE:
        claims = [jobs.claim(lab, jobs.submit(lab, kind, f"{kind} {n}", {})) for n in range(3)]
        assert claims[-1] is None
    for kind in ("launch", "check", "charts", "report"):
        assert jobs.claim(lab, jobs.submit(lab, kind, kind, {}))


def test_a_silent_job_reads_as_failed_and_gives_up_its_place(lab):
    silent, _, waiting = (jobs.submit(lab, "fit", topic, {}) for topic in "abc")
    assert [bool(jobs.claim(lab, n)) for n in range(silent, waiting + 1)] == [True, True, False]
    long_ago = schema.jobs.update().filter_by(id=silent).values(alive_at=now() - timedelta(hours=1))
    lab.database.write_one(long_ago)
    assert (state_of(lab, silent).state, state_of(lab, silent).problem) == ("failed", jobs.DIED)
    assert jobs.claim(lab, waiting)


@pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)
def test_figures_are_drawn_beside_three_pilots_which_stop_cleanly(lab, server):
    studies = [launch(lab, tiny(name=name)) for name in "abc"]
    first, second, waiting = (pilot(lab, each, each.name, 3000) for each in studies)
    eventually(lambda: sum(bool(state_of(lab, n).done) for n in (first, second, waiting)) == 2, 90)
    check = jobs.submit(lab, "check", "check", {"cell": 0, "variant": 1}, study_id=studies[0].id)
    eventually(lambda: state_of(lab, check).state == "done", 90)

    jobs.stop(lab, schema.jobs.c.state == "running")
    eventually(lambda: all(state_of(lab, n).done for n in (first, second, waiting)), 15)
    jobs.stop(lab)

    def has_settled():
        before = contents(lab)["runs"]
        time.sleep(1)
        return contents(lab)["runs"] == before

    eventually(has_settled)
    assert {run.status for run in contents(lab)["runs"]} == {"complete"}


def test_a_pilot_that_fails_or_is_killed_leaves_no_active_run(lab, launched, monkeypatch):
    monkeypatch.setattr(Simulator, "answers", lambda *_: 1 / 0)
    perform(lab, pilot(lab, launched, "failing", 1))
    killed, person = join(lab, launched, "simulated", learner="tp"), join(lab, launched)
    with lab.database.write() as connection:
        connection.execute(schema.runs.update().values(last_seen_at=now() - timedelta(minutes=1)))
    run_maintenance(lab)
    assert [run.status for run in contents(lab)["runs"]] == ["quit", "timed-out", "active"]
    assert (run_of(lab, killed).kind, run_of(lab, person).kind) == ("simulated", "person")
