"""The same server, forked from a process that has already imported what it needs.

Imports are nearly all that a server's start costs, and hundreds of tests each start one. Tests of
how a server starts, stops or restarts its processes use `Server` itself.
"""

import multiprocessing
import os
import sys
from importlib import import_module
from multiprocessing import forkserver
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
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(["tests.support.warm_up"])
        # Threads do not survive a fork, so OpenBLAS must start none.
        variables = {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
        with patch.dict(os.environ, variables):
            forkserver.ensure_running()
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


def _serve(arguments, variables, output):
    from bidaku.app.operations import gunicorn_server, job_worker
    from bidaku.cli import main

    os.setsid()
    os.environ.clear()
    os.environ.update(variables)
    os.dup2(output.fileno(), sys.stdout.fileno())
    with (
        patch.object(gunicorn_server, "companions", _fork_companions),
        # It would begin again in every test, and never be left to finish.
        patch.object(job_worker, "precompile_soon"),
    ):
        main(arguments)


def _fork_companions():
    """Start them at once, and leave the server none to keep alive."""
    from bidaku.app.operations.companions import companions

    for companion in companions():
        run, server_pid = import_module(companion.module).main, os.getpid()
        multiprocessing.get_context("fork").Process(target=run, args=[server_pid]).start()
    return []
