"""`bidaku serve` as a user starts it."""

import contextlib
import os
import re
import signal
import socket
import subprocess
import sys
import time

import pytest

from bidaku.operating_system import IS_WINDOWS

on_unix = pytest.mark.skipif(IS_WINDOWS, reason="needs what only Unix has")


def environment(settings):
    """The variables that give a command these settings, and no others of bidaku's."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("BIDAKU_")}
    chosen = settings.model_dump(exclude_none=True)
    return inherited | {f"BIDAKU_{name.upper()}": str(value) for name, value in chosen.items()}


class Server:
    def __init__(self, settings, *options, port=0, workers=2, program=("-m", "bidaku")):
        self.settings, self.port, self.program = settings, port, program
        self.options = [*options, "--workers", str(workers)]
        self.start()

    def start(self):
        """Again after `kill`, on the same port."""
        self.process = self._run(["serve", "--port", str(self.port), *self.options])
        self.greeting = self.process.stdout.readline()
        assert self.greeting, "The server did not start."
        self.port = self.port or int(re.search(r"127.0.0.1:(\d+)", self.greeting)[1])
        self.url = f"http://127.0.0.1:{self.port}"

    def _run(self, arguments):
        return subprocess.Popen(
            [sys.executable, *self.program, *arguments],
            env=environment(self.settings),
            stdout=subprocess.PIPE,
            encoding="utf-8",
            start_new_session=True,
        )

    def kill(self):
        """SIGKILL for gunicorn, its workers and the job worker, all at once."""
        if IS_WINDOWS:
            # It has no groups to kill. The others end when they find the server gone.
            self.process.kill()
            self.process.wait()
            self.process.stdout.close()
            return
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        # The pipe closes only when every one of them is gone, and the port with them.
        if not self.process.stdout.closed:
            self.process.communicate()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()


def eventually(condition, seconds=30):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
