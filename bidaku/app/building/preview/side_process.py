"""A process beside each web worker, in which a working copy is drawn and spoken.

A study that is being written may ask for anything. In the worker itself, a long search would hold
up participants' requests, and the memory that it took would never be given back.
"""

import logging
import multiprocessing
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

import psutil

from bidaku.errors import UserError

T = TypeVar("T")
MOST_SECONDS = 10.0
"""Of the processor's time, so that a busy server gives up on no more than an idle one."""
MOST_BYTES = 1_000_000_000
_KEPT_BYTES = 400_000_000
"""A process that has grown beyond this is ended once it has replied."""
_STARTING_SECONDS = 3.0
_OUTDATED_SECONDS = 1.5
"""Outdated work gets this long to finish, since a new process takes about as long to start."""
_LONGEST_WAIT_SECONDS = 90
_IDLE_SECONDS = 900
_WATCH_SECONDS = 0.05
_TOO_LARGE = (
    "The study takes too much time or memory to be drawn while you edit. Look for a number that "
    "is larger than you meant, or for a rule that is hard to meet."
)
_FAILED = "The study could not be drawn, through a fault in bidaku or in a plug-in."


class NotDrawn(UserError):
    """The work has no result, through no mistake in the study."""


class Postponed(NotDrawn):
    """The work was not done, and can be asked for again."""


class GivenUp(NotDrawn):
    """The work ran out of time or memory, or failed."""


class Subject(NamedTuple):
    """What some work is about. Work on a study gives way to that on a later state of it."""

    study: str
    state: str

    @property
    def is_outdated(self) -> bool:
        return _latest[self.study] != self.state


class _SideProcess:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, its_end = context.Pipe()
        self.process = context.Process(target=_serve, args=(its_end,), daemon=True)
        self.process.start()
        its_end.close()
        self.watched = psutil.Process(self.process.pid)
        self.used_at = time.monotonic()
        self.spent = _STARTING_SECONDS
        """The processor's seconds that do not count against the next work."""

    @property
    def is_usable(self) -> bool:
        # With a margin, so that it cannot leave just as work is sent.
        return self.process.is_alive() and time.monotonic() - self.used_at < _IDLE_SECONDS - 10

    def run(self, work: tuple[Any, ...], subject: Subject | None) -> tuple[Any, Exception | None]:
        self.pipe.send(work)
        deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
        while not self.pipe.poll(_WATCH_SECONDS):
            seconds = sum(self.watched.cpu_times()[:2]) - self.spent
            is_overdue = seconds > MOST_SECONDS or time.monotonic() > deadline
            if is_overdue or self.watched.memory_info().rss > MOST_BYTES:
                raise GivenUp(_TOO_LARGE)
            if subject and subject.is_outdated and seconds > _OUTDATED_SECONDS:
                raise Postponed("The study has changed meanwhile.")
        reply: tuple[Any, Exception | None] = self.pipe.recv()
        self.used_at, self.spent = time.monotonic(), sum(self.watched.cpu_times()[:2])
        return reply


_turn = threading.Lock()
_running: _SideProcess | None = None
_latest: dict[str, str] = {}
_too_large: dict[str, str] = {}
"""For a study, the state that was given up on. It is not tried again on every click."""


def in_side_process(
    function: Callable[..., T], *arguments: Any, subject: Subject | None = None
) -> T:
    """Call a module's function in the side process, one call at a time."""
    if subject:
        _latest[subject.study] = subject.state
    if not _turn.acquire(timeout=_LONGEST_WAIT_SECONDS):
        raise Postponed("The server is busy drawing other studies. Try again in a moment.")
    try:
        if subject and _too_large.get(subject.study) == subject.state:
            raise GivenUp(_TOO_LARGE)
        if subject and subject.is_outdated:
            raise Postponed("The study has changed meanwhile.")
        result, error = _run((function, arguments), subject)
    finally:
        _turn.release()
    if error:
        raise error
    return result  # type: ignore[no-any-return]


def _run(work: tuple[Any, ...], subject: Subject | None) -> tuple[Any, Exception | None]:
    global _running
    if _running and not _running.is_usable:
        _end()
    side = _running = _running or _SideProcess()
    is_kept = False
    try:
        reply = side.run(work, subject)
        is_kept = side.watched.memory_info().rss < _KEPT_BYTES
    except GivenUp:
        _too_large.update([subject] if subject else [])
        raise
    except (EOFError, OSError, psutil.Error):
        raise GivenUp(_FAILED) from None
    finally:
        if not is_kept:
            _end()
    return reply


def _end() -> None:
    global _running
    if _running:
        _running.process.kill()
        _running.process.join()
        _running.pipe.close()
    _running = None


def _serve(pipe: Any) -> None:
    """Work until the web worker has gone, or nobody has edited for a while."""
    # Ctrl+C reaches every process of the server, and the worker ends this one.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    reply: tuple[Any, Exception | None]
    with suppress(EOFError, OSError):
        while pipe.poll(_IDLE_SECONDS):
            function, arguments = pipe.recv()
            try:
                reply = function(*arguments), None
            except UserError as error:
                reply = None, UserError(str(error))
            except Exception:
                logging.getLogger(__name__).exception("A working copy could not be drawn.")
                reply = None, GivenUp(_FAILED)
            pipe.send(reply)
