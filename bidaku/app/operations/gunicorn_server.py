"""The web server on Unix: gunicorn's forked workers, each with many threads."""

import ctypes
import gc
import signal
import socket
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from types import FrameType
from typing import Any

from flask import Flask
from gunicorn.app.base import BaseApplication
from gunicorn.arbiter import Arbiter
from gunicorn.workers.gthread import ThreadWorker

from bidaku.app.operations.companions import companions
from bidaku.app.participants.long_polls import MOST_SLEEPERS, LongPolls

LOGGER = "gunicorn.error"
_LONGEST_HOLD_SECONDS = 0.1
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def run(
    app: Flask,
    listener: socket.socket,
    workers: int,
    threads: int,
    ready: Callable[[], None],
    stopped: Callable[[], None],
) -> None:
    settings = {
        "bind": f"fd://{listener.detach()}",
        "workers": workers,
        "worker_class": "gthread",
        "threads": threads,
        "worker_connections": 4096,
        # Longer than a trial, and than a proxy keeps an idle connection.
        "keepalive": 130,
        "graceful_timeout": 5,
        # Its warnings about malformed requests give the sender's address.
        "loglevel": "error",
        "control_socket_disable": True,
        "when_ready": lambda _: ready(),
        "on_exit": lambda _: stopped(),
    }
    if polls := app.extensions.get("long_polls"):
        settings |= _room_for_sleepers(polls)
    # Ctrl+Z would leave every participant waiting. The other processes inherit this.
    signal.signal(signal.SIGTSTP, signal.SIG_IGN)
    # A full collection would pause a worker, and copy the pages that it shares with the others.
    gc.collect()
    gc.freeze()
    _share_one_heap()
    _Supervisor(_Application(app, settings)).run()


def _room_for_sleepers(polls: LongPolls) -> dict[str, Any]:
    """Threads start only when they are needed, and the slots limit how many work at a time."""

    class Worker(ThreadWorker):  # type: ignore[misc]
        def get_thread_pool(self) -> ThreadPoolExecutor:
            report_alive = self.notify

            class Pool(ThreadPoolExecutor):
                def submit(self, *given: Any, **named: Any) -> Future[Any]:
                    # A request that waits in its socket takes no memory. A thread keeps 70 kB.
                    if not polls.slots.queue_is_short.wait(_LONGEST_HOLD_SECONDS):
                        report_alive()
                    return super().submit(*given, **named)

            return Pool(self.cfg.threads)

    return {
        "worker_class": Worker,
        "threads": polls.slots.count + MOST_SLEEPERS,
        "pre_request": lambda _worker, _request: polls.slots.take(),
        "post_request": lambda _worker, _request, _environ, _reply: polls.slots.give_back(),
        "post_worker_init": lambda _: _before_stopping(polls.close),
    }


def _before_stopping(act: Callable[[], None]) -> None:
    """Add to a worker's handlers of the signals that stop it, since it waits for its requests."""

    def handle(number: int, frame: FrameType | None) -> None:
        act()
        if callable(usual := handlers[number]):
            usual(number, frame)

    stops = (signal.SIGTERM, signal.SIGINT, signal.SIGQUIT)
    handlers: dict[int, object] = {number: signal.getsignal(number) for number in stops}
    for number in stops:
        signal.signal(number, handle)


def _share_one_heap() -> None:
    """Use one heap. glibc would give each thread its own, as large as it ever needed."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_ARENA_MAX, 1)
        mallopt(_M_MMAP_THRESHOLD, 2**20)
        mallopt(_M_TRIM_THRESHOLD, 2**21)


class _Application(BaseApplication):  # type: ignore[misc]
    def __init__(self, app: Flask, settings: dict[str, Any]) -> None:
        self.flask, self.settings = app, settings
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.settings.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        return self.flask


class _Supervisor(Arbiter):  # type: ignore[misc]
    def __init__(self, application: BaseApplication) -> None:
        super().__init__(application)
        self.companions = companions()

    def manage_workers(self) -> None:
        """Restart any companion that has died. gunicorn calls this every second."""
        super().manage_workers()
        for companion in self.companions:
            companion.keep_alive()

    def stop(self, graceful: bool = True) -> None:
        for companion in self.companions:
            companion.kill()
        super().stop(graceful)
