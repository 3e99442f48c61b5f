"""How kernels are compiled. They allocate nothing: their callers pass in every array."""

import re
from collections.abc import Callable
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit
from numba.core import event
from numba.extending import register_jitable

from bidaku.models.progress import warn_once

Function = TypeVar("Function", bound=Callable[..., Any])

_ROOT = Path(__file__).parents[2]
# With numba's runtime (`_nrt`) off, passing a tuple of arrays costs no reference counting.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_STEP_OPTIONS: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True, "forceinline": True}

signed = cast(Callable[[Any], int], np.int64)
"""`int` for kernels. Ids are stored unsigned, which is faster to index with, but numba's own `int`
leaves them so, and turns a mix of signed and unsigned into a float."""
unsigned = cast(Callable[[Any], int], np.uint64)
"""For an index in an inner loop, which then needs no test for being negative."""


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It is cached on disk and releases the GIL."""
    # numba would miss a change to a step in another file, so the cache's name has to show it.
    function.__qualname__ += f"_{_source_digest(function.__module__)}"
    try:
        return cast(Function, njit(cache=True, nogil=True, **_OPTIONS)(function))
    except RuntimeError:
        # Neither the installation nor the user's home can be written to.
        warn_once(
            "There is nowhere to keep compiled code, so it is compiled at every start. "
            "Set NUMBA_CACHE_DIR to a folder that you can write to."
        )
        return cast(Function, njit(nogil=True, **_OPTIONS)(function))


def step(function: Function) -> Function:
    """Let kernels call a function. It is compiled into them, and cached with them.

    With `njit` it would be compiled again for each constant that it is passed.
    """
    return register_jitable(**_STEP_OPTIONS)(function)


class _Announcer(event.Listener):
    """Says why nothing is happening. numba sends this event only when its cache misses."""

    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("bidaku."):
            warn_once(
                "Compiling for this computer, which takes some seconds and is only done once…"
            )

    def on_end(self, _: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())


@cache
def _source_digest(module: str) -> str:
    """Return a hash of the module, and of each module that compiled code within its reach imports.

    A constant must therefore be written in the module from which compiled code imports it.
    """
    sources: dict[str, bytes] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        path = _ROOT.joinpath(*name.split("."))
        path = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
        if name not in sources and path.exists():
            sources[name] = text = path.read_bytes()
            imported = re.findall(r"^from (bidaku[\w.]+) import", text.decode(), re.M)
            waiting += imported if __name__ in imported else []
    return sha256(b"".join(sources.values())).hexdigest()[:8]
