"""The process that `bidaku serve` keeps running to do background jobs."""

import logging
import os
import signal
import sys
import threading
import time

from bidaku import operating_system
from bidaku.app.lab import Lab
from bidaku.app.operations.precompiling import precompile_soon
from bidaku.app.settings import Settings

_SWITCH_SECONDS = 0.0005
_LOOK_SECONDS = 0.1
_RETRY_SECONDS = 2


def main(server_pid: int) -> None:
    logging.basicConfig(level=logging.WARNING)
    # Participants come first.
    operating_system.lower_priority()
    # A thread that holds the write lock must win the GIL back after each row and statement.
    sys.setswitchinterval(_SWITCH_SECONDS)
    # Jobs are safe to kill and can be run again, so nothing waits for them.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    lab = Lab(Settings.from_environment())
    precompile_soon(lab.home)
    is_server_running = operating_system.watch_parent(server_pid)
    while is_server_running():
        try:
            _start_next_job(lab)
            lab.processes.beat("jobs")
        except Exception:
            logging.getLogger(__name__).exception("The queue of jobs cannot be read")
            time.sleep(_RETRY_SECONDS)
    os._exit(0)


def _start_next_job(lab: Lab) -> None:
    """Start the next job on a thread of its own. `jobs.claim` limits how many of a kind run."""
    huey = lab.queue.huey
    if task := huey.dequeue():
        threading.Thread(target=huey.execute, args=[task], daemon=True).start()
    elif not huey.storage.blocking:
        time.sleep(_LOOK_SECONDS)


if __name__ == "__main__":
    main(int(sys.argv[1]))
