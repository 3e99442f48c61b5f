"""A command that is paused in the middle of a transaction holds up nobody."""

import json
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.request import Request, urlopen

import psutil
import pytest

from bidaku.app.storage import stalled_writers
from bidaku.app.storage.sqlite_file import log_of
from tests.support.server import environment, eventually, on_unix
from tests.support.studies import join, run_of

pytestmark = on_unix
WRITER = """
import sys
from bidaku.cli.installation import open_lab

with open_lab() as lab:
    with lab.database.write() as connection:
        connection.exec_driver_sql("UPDATE studies SET arrivals = 7")
        print("inside", flush=True)
        sys.stdin.readline()
    sys.stdin.readline()
"""
READER = """
import sys
from bidaku.cli.installation import open_lab

with open_lab(reading=True) as lab:
    with lab.database.snapshot() as connection:
        connection.exec_driver_sql("SELECT * FROM studies").all()
        print("inside", flush=True)
        sys.stdin.readline()
    sys.stdin.readline()
"""


def is_stopped(process):
    return psutil.Process(process.pid).status() == psutil.STATUS_STOPPED


@contextmanager
def paused(lab, script, how):
    """The signal arrives inside the transaction, which ends as soon as the command runs on."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    command = [sys.executable, "-c", script]
    with subprocess.Popen(
        command, env=environment(lab.settings), bufsize=0, process_group=0, **pipes
    ) as process:
        try:
            assert process.stdout.readline() == b"inside\n"
            process.send_signal(how)
            time.sleep(0.1)
            process.stdin.write(b"\n")
            eventually(lambda: is_stopped(process))
            yield process
        finally:
            process.kill()


def arrive(server, launched):
    arrival = {"key": launched.pilot_key, "ticket": "t" * 22, "learner": "tp"}
    headers = {"Content-Type": "application/json"}
    request = Request(f"{server.url}/pilot", json.dumps(arrival).encode(), headers)
    with urlopen(request, timeout=20) as reply:
        return json.load(reply)["token"]


def test_ctrl_z_takes_effect_once_the_transaction_has_ended(lab, launched):
    with paused(lab, WRITER, signal.SIGTSTP) as process:
        if lab.database.file:
            with lab.database.turn_to_write(wait=False):
                pass
        with lab.database.read() as connection:
            assert connection.exec_driver_sql("SELECT arrivals FROM studies").scalar() == 7
        process.send_signal(signal.SIGCONT)
        process.communicate(b"\n")
        assert process.returncode == 0


def test_the_server_frees_the_database_from_a_stopped_command(lab, launched, server):
    with paused(lab, WRITER, signal.SIGSTOP) as process:
        assert run_of(lab, arrive(server, launched)).status == "active"
        eventually(lambda: is_stopped(process))
        process.send_signal(signal.SIGCONT)
        output, _ = process.communicate(b"\n")
        assert process.returncode == 0 if lab.database.file else b"Run it again" in output


@pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)
def test_a_stopped_reader_does_not_let_the_log_grow_for_ever(lab, launched, monkeypatch):
    monkeypatch.setattr(stalled_writers, "_LONG_LOG_BYTES", 0)
    monkeypatch.setattr(stalled_writers, "_SLOW_LOOK_SECONDS", 0.3)
    monkeypatch.setattr(stalled_writers, "_is_bidaku", lambda _: True)
    with paused(lab, READER, signal.SIGTSTP) as process:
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
def test_the_server_ignores_ctrl_z(fresh_server):
    master = psutil.Process(fresh_server.process.pid)
    eventually(lambda: len(master.children()) == 4)
    for process in (master, *master.children()):
        status = Path(f"/proc/{process.pid}/status").read_text()
        assert int(re.search(r"SigIgn:\s*(\w+)", status)[1], 16) >> (signal.SIGTSTP - 1) & 1
