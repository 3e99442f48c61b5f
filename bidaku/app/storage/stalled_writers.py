"""Freeing the database from a process that was stopped while it held a lock.

Ctrl+Z waits for a transaction to end, but SIGSTOP cannot be made to. On SQLite, the process is
let run until its transaction ends. On PostgreSQL, where it may be on another machine, its
transaction is cancelled.
"""

import logging
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil
from sqlalchemy import text
from sqlalchemy.exc import SQLAlchemyError

from bidaku.app.storage.database import Database
from bidaku.app.storage.sqlite_file import log_of

_LOOK_SECONDS = 0.25
_SLOW_LOOK_SECONDS = 2
_LONG_LOG_BYTES = 64_000_000
_CANCEL_STALLED = text("""
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE usename = current_user AND application_name = current_setting('application_name')
      AND wait_event_type = 'Client' AND state_change < now() - interval '2.5 seconds'
      AND query NOT LIKE 'COPY %'
      AND pid IN (
        SELECT unnest(pg_blocking_pids(pid)) FROM pg_stat_activity
        WHERE datname = current_database() AND wait_event_type = 'Lock'
      )
""")


def watch_in_background(database: Database) -> None:
    threading.Thread(target=_watch, args=[database], daemon=True).start()


def _watch(database: Database) -> None:
    while True:
        time.sleep(_LOOK_SECONDS)
        try:
            if database.file:
                _free_sqlite(database, database.file)
            else:
                time.sleep(_LOOK_SECONDS)
                with database.read() as connection:
                    connection.execute(_CANCEL_STALLED)
        except (OSError, SQLAlchemyError):
            # Storage that cannot be reached is reported by the health check.
            time.sleep(_SLOW_LOOK_SECONDS)
        except Exception:
            logging.getLogger(__name__).exception("Looking for stopped commands failed")
            time.sleep(_SLOW_LOOK_SECONDS)


def _free_sqlite(database: Database, file: Path) -> None:
    log = log_of(file).stat() if log_of(file).exists() else file.stat()
    if time.time() - log.st_mtime > _LOOK_SECONDS and _is_turn_taken(database):
        _let_run(database, _stopped_with_open(Path(f"{file}-lock")), 0)
    elif log.st_size > _LONG_LOG_BYTES and not database.checkpoint():
        # A stopped reader keeps the log from being reused, until it would fill the disk.
        readers = [each for each in _stopped_with_open(file) if _is_bidaku(each)]
        _let_run(database, readers, _SLOW_LOOK_SECONDS)


def _is_turn_taken(database: Database) -> bool:
    with suppress(BlockingIOError), database.turn_to_write(wait=False):
        return False
    return True


def _stopped_with_open(file: Path) -> list[psutil.Process]:
    found, path = [], str(file.resolve())
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            is_stopped = process.status() == psutil.STATUS_STOPPED
            if is_stopped and any(each.path == path for each in process.open_files()):
                found.append(process)
    return found


def _is_bidaku(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return any(Path(word).stem == "bidaku" for word in process.cmdline()[:3])
    return False


def _let_run(database: Database, processes: Sequence[psutil.Process], seconds: float) -> None:
    """Resume them, and stop them again at a moment when none of them can be writing."""
    if not processes:
        return
    for process in processes:
        with suppress(psutil.Error):
            process.resume()
    time.sleep(seconds)
    with database.turn_to_write():
        for process in processes:
            with suppress(psutil.Error):
                process.suspend()
        # The signal takes a moment to arrive.
        time.sleep(0.02)
