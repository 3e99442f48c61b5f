"""What a running learner tells whoever is waiting: how far it has got, and any warning."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

Watcher = Callable[[int, int], None]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watching(watcher: Watcher | None) -> Iterator[None]:
    """Within this, on this thread, `watcher` is told how many steps are done, out of how many."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def report(done: int, total: int) -> None:
    if watcher := _watcher.get():
        watcher(done, total)


@cache
def warn_once(text: str) -> None:
    """Log a warning the first time only, since a pilot or a fit runs a learner many times."""
    logging.getLogger("bidaku").warning(text)
