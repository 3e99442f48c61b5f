"""What each kind of background job does."""

import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pkgutil import resolve_name
from typing import Any

from sqlalchemy import update
from sqlalchemy.exc import SQLAlchemyError

from bidaku.analysis.learner_choice import learner_for
from bidaku.analysis.simulation import Simulator
from bidaku.app import jobs, studies
from bidaku.app.building import lifecycle
from bidaku.app.building.launch_media import keep_media
from bidaku.app.jobs import Outcome
from bidaku.app.lab import Lab
from bidaku.app.participants.pilot import Directly, clear_simulated, simulate
from bidaku.app.storage import schema
from bidaku.app.storage.database import Record, now
from bidaku.app.storage.media import NO_ROOM
from bidaku.errors import UserError
from bidaku.study.materials.rendering import Progress

Handler = Callable[[Lab, Record, Progress], Outcome]

_BEAT_SECONDS = 0.5
_DISK_FULL = "The server's disk is full. Ask whoever runs it to make room, then try again."
_UNEXPECTED = "The job met an unexpected error. The server's log has the details."
_pilots: dict[int, threading.Lock] = defaultdict(threading.Lock)
_importing = threading.Lock()


def perform(lab: Lab, job_id: int) -> None:
    if (job := jobs.claim(lab, job_id)) is None:
        return
    try:
        with _heartbeat(lab, job) as progress:
            outcome = _KINDS[job.kind](lab, job, progress)
        jobs.finish(lab, job, outcome)
    except jobs.Stopped:
        pass
    except UserError as error:
        jobs.fail(lab, job, error)
    except Exception as error:
        logging.getLogger(__name__).exception("Job %s failed", job.id)
        is_full = isinstance(error, OSError) and error.errno in NO_ROOM
        jobs.fail(lab, job, UserError(_DISK_FULL if is_full else _UNEXPECTED))
    finally:
        jobs.wake_next(lab, job)


@contextmanager
def _heartbeat(lab: Lab, job: Record) -> Iterator[Progress]:
    """Keep writing the job's progress, which also shows that its worker is alive.

    Once a job has been stopped, reporting progress raises `Stopped`, on any thread.
    """
    steps, stop, unwanted = {"done": 0, "total": 0}, threading.Event(), threading.Event()

    def progress(done: int, total: int) -> None:
        if unwanted.is_set():
            raise jobs.Stopped
        steps.update(done=done, total=total)

    def beat() -> None:
        while not stop.wait(_BEAT_SECONDS):
            with suppress(SQLAlchemyError):
                this_job = update(schema.jobs).filter_by(id=job.id)
                lab.database.write_one(this_job.values(alive_at=now(), **steps))
                if job.kind in jobs.STOPPABLE and not jobs.is_wanted(lab, job):
                    unwanted.set()

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield progress
    finally:
        stop.set()
        thread.join()


def _launch(lab: Lab, job: Record, progress: Progress) -> Outcome:
    return Outcome({"version": lifecycle.apply(lab, job, progress).version})


def _simulate(lab: Lab, job: Record, progress: Progress) -> Outcome:
    launched, given = studies.of_job(lab, job), job.arguments
    simulator = Simulator(learner_for(launched.study, given["learner"]), lapse=given["lapse"])
    # A pilot that was stopped first finishes the participant that it has begun.
    with _pilots[launched.id]:
        if given["replace"]:
            clear_simulated(lab, launched)
        route = Directly(lab, launched)
        return Outcome(simulate(route, launched.study, simulator, given["participants"], progress))


def _repair(lab: Lab, job: Record, progress: Progress) -> Outcome:
    version_id = job.arguments["version_id"]
    with lab.database.read() as connection:
        study = studies.latest_study(connection, version_id)
    keep_media(lab, studies.whole_study(lab, version_id, study), version_id, progress)
    return Outcome({})


def _check(lab: Lab, job: Record, progress: Progress) -> Outcome:
    outcome: Outcome = _imported("building.checking:check")(lab, studies.of_job(lab, job), job)
    return outcome


def _imported(name: str) -> Any:
    # Two threads that import one package at once can each be given a part of it.
    with _importing:
        return resolve_name(f"bidaku.app.{name}")


def _on_first_use(name: str) -> Handler:
    """A worker holds only the libraries of the jobs that it has been given."""
    return lambda lab, job, progress: _imported(name)(lab, job, progress)


_KINDS: dict[str, Handler] = {
    "launch": _launch,
    "repair": _repair,
    "simulate": _simulate,
    "check": _check,
    "charts": _on_first_use("results.modelling:draw_charts"),
    "fit": _on_first_use("results.modelling:fit_learners"),
    "report": _on_first_use("results.reporting:write_report"),
    "power": _on_first_use("results.reporting:estimate_power"),
    "corpora": _on_first_use("tools.comparing:run"),
    "grammars": _on_first_use("tools.inducing:run"),
    "effects": _on_first_use("tools.reproducing:run"),
}
