"""A command that is paused in the middle of a transaction holds up nobody."""

import json
import os
import re
import signal
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.request import Request, urlopen

import psutil
import pytest

from bidaku.app.storage import stalled_writers
from bidaku.app.storage.sqlite_file import log_of
from tests.support import commands
from tests.support.preloaded import running_apart
from tests.support.server import environment, eventually, on_unix
from tests.support.studies import join, run_of

pytestmark = on_unix


def is_stopped(process):
    return psutil.Process(process.pid).status() == psutil.STATUS_STOPPED


@contextmanager
def paused(lab, command, how):
    """The signal arrives inside the transaction, which ends as soon as the command runs on."""
    with running_apart(command, environment(lab.settings)) as (process, pipe):
        assert pipe.recv() == "inside"
        os.kill(process.pid, how)
        time.sleep(0.1)
        pipe.send("go on")
        eventually(lambda: is_stopped(process))
        yield process, pipe


def last_words(process, pipe):
    pipe.send("end")
    os.kill(process.pid, signal.SIGCONT)
    return pipe.recv()


def arrive(server, launched):
    arrival = {"key": launched.pilot_key, "ticket": "t" * 22, "learner": "tp"}
    headers = {"Content-Type": "application/json"}
    request = Request(f"{server.url}/pilot", json.dumps(arrival).encode(), headers)
    with urlopen(request, timeout=20) as reply:
        return json.load(reply)["token"]


def test_ctrl_z_takes_effect_once_the_transaction_has_ended(lab, launched):
    with paused(lab, commands.write, signal.SIGTSTP) as (process, pipe):
        if lab.database.file:
            with lab.database.turn_to_write(wait=False):
                pass
        with lab.database.read() as connection:
            assert connection.exec_driver_sql("SELECT arrivals FROM studies").scalar() == 7
        assert last_words(process, pipe) == "done"


def test_the_server_frees_the_database_from_a_stopped_command(lab, launched, server):
    with paused(lab, commands.write, signal.SIGSTOP) as (process, pipe):
        assert run_of(lab, arrive(server, launched)).status == "active"
        eventually(lambda: is_stopped(process))
        assert ("done" if lab.database.file else "Run it again") in last_words(process, pipe)


@pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)
def test_a_stopped_reader_does_not_let_the_log_grow_for_ever(lab, launched, monkeypatch):
    monkeypatch.setattr(stalled_writers, "_LONG_LOG_BYTES", 0)
    monkeypatch.setattr(stalled_writers, "_SLOW_LOOK_SECONDS", 0.3)
    monkeypatch.setattr(stalled_writers, "_is_bidaku", lambda _: True)
    with paused(lab, commands.read, signal.SIGTSTP) as (process, _):
        join(lab, launched)
        assert not lab.database.checkpoint(emptying=True)
        eventually(
            lambda: (
                stalled_writers._free_sqlite(lab.database, lab.database.file)
                or lab.database.checkpoint(emptying=True)
            )
        )
        assert log_of(lab.database.file).stat().st_size == 0
        eventually(lambda: is_stopped(process))


@pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)
@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's /proc")
def test_the_server_ignores_ctrl_z(server):
    master = psutil.Process(server.process.pid)
    eventually(lambda: len(master.children()) == 3)
    for process in (master, *master.children()):
        status = Path(f"/proc/{process.pid}/status").read_text()
        assert int(re.search(r"SigIgn:\s*(\w+)", status)[1], 16) >> (signal.SIGTSTP - 1) & 1
