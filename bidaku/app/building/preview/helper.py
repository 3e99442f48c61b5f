"""A process beside each web worker, in which a working copy is drawn and spoken.

A study that is being written may ask for anything. In the worker itself, a long search would hold
up participants' requests, and the memory that it took would never be given back.
"""

import multiprocessing
import signal
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

import psutil

from bidaku.errors import UserError

T = TypeVar("T")
MOST_SECONDS = 20.0
MOST_BYTES = 1_000_000_000
_KEPT_BYTES = 400_000_000
"""A process that has grown beyond this is ended once it has replied."""
_IDLE_SECONDS = 900
_OUTDATED_SECONDS = 1.5
"""Outdated work gets this long to finish, since a new process takes about as long to start."""
_WATCH_SECONDS = 0.05


class NotDrawn(UserError):
    """The work was ended before it had a result."""


class TooLarge(NotDrawn):
    """It ran out of time or memory."""


class Subject(NamedTuple):
    """What some work is about. Work on a study gives way to that on a later state of it."""

    study: str
    state: str


class _Helper:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, its_end = context.Pipe()
        self.process = context.Process(target=_serve, args=(its_end,), daemon=True)
        self.process.start()
        its_end.close()
        self.used_at = time.monotonic()

    @property
    def is_usable(self) -> bool:
        # With a margin, so that it cannot leave just as work is sent.
        return self.process.is_alive() and time.monotonic() - self.used_at < _IDLE_SECONDS - 10

    @property
    def size(self) -> int:
        with suppress(psutil.NoSuchProcess):
            return int(psutil.Process(self.process.pid).memory_info().rss)
        return 0

    def run(self, work: tuple[Any, ...], subject: Subject | None) -> tuple[Any, Exception | None]:
        self.pipe.send(work)
        started = time.monotonic()
        while not self.pipe.poll(_WATCH_SECONDS):
            seconds = time.monotonic() - started
            if seconds > MOST_SECONDS or self.size > MOST_BYTES:
                raise TooLarge("This takes too much time or memory to be drawn while you edit.")
            if subject and seconds > _OUTDATED_SECONDS and _latest[subject.study] != subject.state:
                raise NotDrawn("The study has changed meanwhile.")
        self.used_at = time.monotonic()
        reply: tuple[Any, Exception | None] = self.pipe.recv()
        return reply

    def end(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


_turn = threading.Lock()
_helper: _Helper | None = None
_latest: dict[str, str] = {}


def in_helper(function: Callable[..., T], *arguments: Any, subject: Subject | None = None) -> T:
    """Call a module's function in the helper process, one call at a time."""
    global _helper
    if subject:
        _latest[subject.study] = subject.state
    if not _turn.acquire(timeout=MOST_SECONDS):
        raise NotDrawn("The server is busy drawing other studies. Try again in a moment.")
    try:
        if _helper and not _helper.is_usable:
            _end()
        helper = _helper = _helper or _Helper()
        try:
            result, error = helper.run((function, arguments), subject)
        except BaseException as failure:
            _end()
            if isinstance(failure, EOFError | OSError):
                raise NotDrawn("The drawing stopped before it finished. Try again.") from None
            raise
        if helper.size > _KEPT_BYTES:
            _end()
    finally:
        _turn.release()
    if error:
        raise error
    return result  # type: ignore[no-any-return]


def _end() -> None:
    global _helper
    if _helper:
        _helper.end()
    _helper = None


def _serve(pipe: Any) -> None:
    """Work until the web worker has gone, or nobody has edited for a while."""
    # Ctrl+C reaches every process of the server, and the worker ends this one.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(EOFError, OSError):
        while pipe.poll(_IDLE_SECONDS):
            function, arguments = pipe.recv()
            try:
                pipe.send((function(*arguments), None))
            except UserError as error:
                pipe.send((None, UserError(str(error))))
            except Exception:
                pipe.send((None, RuntimeError(traceback.format_exc())))
