"""The process that `bidaku serve` keeps running to look after open studies.

It takes the write lock often, to store plans. In the job worker, every wait for a fit or a
figure to yield the GIL or the processor would be a wait for all participants.
"""

import logging
import signal
import sys
import threading
import time
from contextlib import suppress
from datetime import timedelta

from sqlalchemy import select, update
from sqlalchemy.exc import SQLAlchemyError

from bidaku.app import media_use, studies
from bidaku.app.jobs import is_silent
from bidaku.app.lab import Lab
from bidaku.app.media_watch import MediaWatch
from bidaku.app.participants import pools, runs
from bidaku.app.participants.links import sittings
from bidaku.app.settings import Settings
from bidaku.app.storage import schema, stalled_writers
from bidaku.app.storage.database import now
from bidaku.app.storage.disk_space import is_down_to_reserve, spare_bytes
from bidaku.app.storage.schema import jobs
from bidaku.app.storage.sqlite_file import has_log, log_of
from bidaku.operating_system import watch_parent

_ROUND_SECONDS = 5
_SWEEP_SECONDS = 3600
_IDLE_SECONDS = 2
_WATCH_SECONDS, _SLOWEST_WATCH = 0.3, 30
_WATCHING_SHARE = 0.02
"""The largest share of one core that checking the media may take."""
_REST_SECONDS = 0.04
"""The pause between batches of plans, which leaves the processor to answers in a rush."""


def run_maintenance(lab: Lab) -> None:
    """Mark silent and missed runs, top up plans, queue lost jobs again, and tidy the disk."""
    lab.media.remove_killed_batches()
    lost = (jobs.c.state == "queued") & is_silent(lab)
    with lab.database.read() as connection:
        everything = studies.find_all(connection)
        overdue = [each for each in everything if runs.silent_runs(connection, each)]
        has_missed = sittings.any_overdue(connection)
        lost_jobs = connection.scalars(select(jobs.c.id).where(lost)).all()
    for job_id in lost_jobs:
        with lab.database.write() as connection:
            connection.execute(update(jobs).filter_by(id=job_id).values(alive_at=now()))
        lab.wake_worker(job_id)
    lab.database.finish_forgetting()
    for launched in overdue:
        with lab.database.write() as connection:
            runs.time_out_silent(connection, launched)
    if has_missed:
        with lab.database.write() as connection:
            sittings.mark_missed(connection)
    _time_out_killed_pilots(lab)
    for launched in everything:
        # An arrival who finds no plan ready draws one.
        if launched.state == "open" and spare_bytes(lab.home) > 0:
            pools.top_up(lab, launched, _REST_SECONDS)
    _checkpoint(lab)
    if lab.database.needs_rebuilding and _is_idle(lab):
        lab.database.rebuild()


def _is_idle(lab: Lab) -> bool:
    busy = (
        select(schema.runs.c.id).filter_by(kind="person", status="active"),
        select(jobs.c.id).where(jobs.c.state == "running", ~is_silent(lab)),
    )
    with lab.database.read() as connection:
        return not any(connection.execute(query.limit(1)).first() for query in busy)


def _time_out_killed_pilots(lab: Lab) -> None:
    """Time out the runs that a killed pilot left active. A paused pilot can still finish."""
    cutoff = now() - timedelta(seconds=max(lab.settings.job_silence_seconds, _ROUND_SECONDS))
    left = select(schema.runs).filter_by(status="active", kind="simulated")
    left = left.where(
        schema.runs.c.version_id.in_(select(schema.versions.c.id)),
        schema.runs.c.last_seen_at < cutoff,
    )
    with lab.database.read() as connection:
        piloting = select(jobs.c.id).filter_by(kind="simulate", state="running")
        if connection.scalar(piloting.where(~is_silent(lab))) or not connection.scalar(left):
            return
    with lab.database.write() as connection:
        locked = left.order_by(schema.runs.c.pool_id).with_for_update(skip_locked=True)
        for run in connection.execute(locked).all():
            runs.change(connection, run, status="timed-out")


def _checkpoint(lab: Lab) -> None:
    """Keep SQLite's file whole without its log, and empty the log once nobody is writing."""
    if not (file := lab.database.file) or not has_log(file):
        return
    is_idle = time.time() - log_of(file).stat().st_mtime > _IDLE_SECONDS
    # On a disk that something else is filling, the log's room may be all that is left to answers.
    if lab.database.checkpoint() and is_idle and not is_down_to_reserve(lab.home):
        lab.database.checkpoint(emptying=True)


def _watch_media(lab: Lab, is_working: threading.Event) -> None:
    """Check the media on a thread of its own, since topping up plans can take minutes."""
    watch, scan_at = MediaWatch(lab), 0.0
    while True:
        if is_working.is_set():
            lab.processes.beat("maintenance")
        if (started := time.monotonic()) > scan_at:
            # Storage that cannot be reached is reported by the health check.
            with suppress(OSError, SQLAlchemyError):
                watch.report()
            scan_at = started + min((time.monotonic() - started) / _WATCHING_SHARE, _SLOWEST_WATCH)
        time.sleep(_WATCH_SECONDS)


def main(server_pid: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    lab = Lab(Settings.from_environment())
    stalled_writers.watch_in_background(lab.database)
    (is_working := threading.Event()).set()
    threading.Thread(target=_watch_media, args=[lab, is_working], daemon=True).start()
    unused: set[str] = set()
    sweep_at = time.monotonic() + _SWEEP_SECONDS
    is_server_running = watch_parent(server_pid)
    while is_server_running():
        try:
            run_maintenance(lab)
            if time.monotonic() > sweep_at:
                sweep_at = time.monotonic() + _SWEEP_SECONDS
                unused = media_use.sweep(lab, unused)
            is_working.set()
        except Exception:
            is_working.clear()
            logging.getLogger(__name__).exception("Maintenance failed, and will be retried")
        time.sleep(_ROUND_SECONDS)


if __name__ == "__main__":
    main(int(sys.argv[1]))
