"""Setting up a command's process, before it loads any large library."""

import atexit
import gc
import os
from functools import cache


@cache
def tune(*, is_server: bool) -> None:
    # Our matrices are small and our workers take the cores, so OpenBLAS's threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if not is_server:
        # Searching libraries for garbage, as they load and at exit, can take a second.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
