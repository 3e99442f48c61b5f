"""The same server, forked from a process that has already imported what it needs.

Imports are nearly all that a server's start costs, and hundreds of tests each start one. Tests of
how a server starts or restarts its processes use `Server` itself.
"""

import multiprocessing
import os
import signal
import sys
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from multiprocessing import forkserver
from types import SimpleNamespace
from unittest.mock import patch

from bidaku.operating_system import IS_WINDOWS
from tests.support.server import Server, environment


class PreloadedServer(Server):
    def __init__(self, settings, *options, workers=1, **more):
        super().__init__(settings, *options, workers=workers, **more)

    def _run(self, arguments):
        return super()._run(arguments) if IS_WINDOWS else _Fork(arguments, self.settings)


class _Fork:
    """As much of `subprocess.Popen` as `Server` uses."""

    def __init__(self, arguments, settings):
        context = _preloaded()
        ours, theirs = context.Pipe(duplex=False)
        with ours, theirs:
            self.child = context.Process(
                target=_serve, args=(arguments, environment(settings), theirs)
            )
            self.child.start()
            self.pid, self.stdout = self.child.pid, os.fdopen(os.dup(ours.fileno()))

    def communicate(self):
        with self.stdout:
            self.stdout.read()
        self.child.join()

    def send_signal(self, number):
        os.kill(self.pid, number)

    def wait(self, seconds=None):
        self.child.join(seconds)
        return self.child.exitcode


def _preloaded():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tests.support.warm_up"])
    # Threads do not survive a fork, so OpenBLAS must start none.
    variables = {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
    with patch.dict(os.environ, variables):
        forkserver.ensure_running()
    return context


@contextmanager
def running_apart(work, *arguments):
    """Yield a process that runs `work(pipe, *arguments)`, and the other end of that pipe."""
    context = multiprocessing.get_context("spawn") if IS_WINDOWS else _preloaded()
    ours, theirs = context.Pipe()
    with ours:
        with theirs:
            (process := context.Process(target=work, args=(theirs, *arguments))).start()
        try:
            yield process, ours
        finally:
            process.kill()
            process.join()


def _serve(arguments, variables, output):
    from bidaku.app.operations import gunicorn_server, job_worker
    from bidaku.cli import main

    os.setsid()
    os.environ.clear()
    # A job's own processes would each import everything again.
    os.environ.update(variables, LOKY_MAX_CPU_COUNT="1")
    os.dup2(output.fileno(), sys.stdout.fileno())
    with (
        patch.object(gunicorn_server, "companions", _fork_companions),
        # It would begin again in every test, and never be left to finish.
        patch.object(job_worker, "precompile_soon"),
    ):
        main(arguments)


def _fork_companions():
    """Start them at once. The server can kill them, but does not start them again."""
    from bidaku.app.operations.companions import companions

    forks = []
    for companion in companions():
        run, server_pid = import_module(companion.module).main, os.getpid()
        if not (pid := os.fork()):
            try:
                run(server_pid)
            finally:
                os._exit(0)
        forks.append(SimpleNamespace(keep_alive=lambda: None, kill=partial(_kill, pid)))
    return forks


def _kill(pid):
    with suppress(ProcessLookupError):
        os.kill(pid, signal.SIGKILL)
