"""Ctrl+Z waits for a command's transaction to end, since its locks would hold up every save."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from bidaku.operating_system import IS_WINDOWS


class _Writes:
    def __init__(self) -> None:
        self.under_way: list[None] = []
        """One entry for each. A signal's handler cannot wait for a lock to guard a count."""
        self.is_suspension_due = False

    def ask_to_suspend(self, *_: object) -> None:
        self.is_suspension_due = True
        self.suspend_if_due()

    def suspend_if_due(self) -> None:
        if self.is_suspension_due and not self.under_way:
            self.is_suspension_due = False
            os.kill(os.getpid(), signal.SIGSTOP)


_writes = _Writes()


@contextmanager
def postponing_suspension() -> Iterator[None]:
    _writes.under_way.append(None)
    try:
        yield
    finally:
        _writes.under_way.pop()
        _writes.suspend_if_due()


@contextmanager
def suspending_between_writes() -> Iterator[None]:
    """Take over Ctrl+Z for this process, unless it is ignored, handled already or no signal."""
    is_main = threading.current_thread() is threading.main_thread()
    if IS_WINDOWS or not is_main or signal.getsignal(signal.SIGTSTP) is not signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTSTP, _writes.ask_to_suspend)
    try:
        yield
    finally:
        signal.signal(signal.SIGTSTP, signal.SIG_DFL)
