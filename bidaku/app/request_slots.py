"""A limit on the requests that one process works on at a time. Those that sleep do not count."""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

_LONG_QUEUE = 4


class RequestSlots:
    """First come, first served. `threading.Semaphore` lets a newcomer pass those who wait."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._free = count
        self._queue: deque[threading.Lock] = deque()
        self._guard = threading.Lock()
        self._holders: set[int] = set()
        self.queue_is_short = threading.Event()
        self.queue_is_short.set()

    def take(self) -> None:
        turn = None
        with self._guard:
            if self._free:
                self._free -= 1
            else:
                (turn := threading.Lock()).acquire()
                self._queue.append(turn)
                if len(self._queue) == _LONG_QUEUE:
                    self.queue_is_short.clear()
        if turn:
            turn.acquire()
        self._holders.add(threading.get_ident())

    def give_back(self) -> bool:
        """Free this thread's slot, and return whether it had one."""
        if threading.get_ident() not in self._holders:
            return False
        self._holders.remove(threading.get_ident())
        with self._guard:
            if self._queue:
                self._queue.popleft().release()
                if len(self._queue) == _LONG_QUEUE - 1:
                    self.queue_is_short.set()
            else:
                self._free += 1
        return True

    @contextmanager
    def lent(self) -> Iterator[None]:
        """Let another request have this thread's slot meanwhile."""
        had_one = self.give_back()
        try:
            yield
        finally:
            if had_one:
                self.take()
