"""The process that `bidaku serve` keeps running to look after open studies.

It takes the write lock often, to store plans. In the job worker, every wait for a fit or a
figure to yield the GIL or the processor would be a wait for all participants.
"""

import logging
import os
import signal
import sys
import time

from sqlalchemy import select, update

from bidaku.app import media_use, pools, runs, schema, studies
from bidaku.app.database import now
from bidaku.app.jobs import is_silent
from bidaku.app.lab import Lab
from bidaku.app.media_watch import MediaWatch
from bidaku.app.schema import jobs
from bidaku.app.settings import Settings

_CHORE_SECONDS = 5
_SWEEP_SECONDS = 3600
_REST_SECONDS = 0.04
"""Between batches of plans, so that a rush of arrivals leaves the processor to answers."""


def do_chores(lab: Lab) -> None:
    """Mark silent runs, top up plans, queue lost jobs again, and finish erasures."""
    lost = (jobs.c.state == "queued") & is_silent(lab)
    with lab.database.read() as connection:
        everything = studies.find_all(connection)
        overdue = [each for each in everything if runs.silent_runs(connection, each)]
        lost_jobs = connection.scalars(select(jobs.c.id).where(lost)).all()
    for job_id in lost_jobs:
        with lab.database.write() as connection:
            connection.execute(update(jobs).filter_by(id=job_id).values(alive_at=now()))
        lab.wake_worker(job_id)
    lab.database.finish_forgetting()
    for launched in overdue:
        with lab.database.write() as connection:
            runs.time_out_silent(connection, launched)
    for launched in everything:
        if launched.state == "open":
            pools.top_up(lab, launched, _REST_SECONDS)
    if lab.database.needs_rebuilding and _is_idle(lab):
        lab.database.rebuild()


def _is_idle(lab: Lab) -> bool:
    busy = (
        select(schema.runs.c.id).filter_by(kind="person", status="active"),
        select(jobs.c.id).where(jobs.c.state == "running", ~is_silent(lab)),
    )
    with lab.database.read() as connection:
        return not any(connection.execute(query.limit(1)).first() for query in busy)


def main(server_pid: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    lab = Lab(Settings.from_environment())
    watch = MediaWatch(lab)
    unused: set[str] = set()
    sweep_at = time.monotonic() + _SWEEP_SECONDS
    while os.getppid() == server_pid:
        try:
            do_chores(lab)
            watch.report()
            if time.monotonic() > sweep_at:
                sweep_at = time.monotonic() + _SWEEP_SECONDS
                unused = media_use.sweep(lab, unused)
        except Exception:
            logging.getLogger(__name__).exception("The chores failed, and will be retried")
        time.sleep(_CHORE_SECONDS)


if __name__ == "__main__":
    main(int(sys.argv[1]))
