"""Starting a command that loads pandas, numba and matplotlib."""

import atexit
import gc
from functools import cache


@cache
def collect_garbage_seldom() -> None:
    """Searching these libraries for garbage, as they load and at exit, takes about a second."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
