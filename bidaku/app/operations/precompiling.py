"""Compiling the models in the background, so that nobody's first fit waits for it.

A process of its own runs `first_calls`, and leaves a receipt: when each file that the
compiled code rests on, or is kept in, was last changed. While that holds, no process is started.
"""

import json
import logging
import os
import platform
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from bidaku import operating_system

_PACKAGE = Path(operating_system.__file__).parent
_DELAY_SECONDS = 5
"""A server has this long to start, and to prepare its demo."""
_WATCH_SECONDS = 0.5


def precompile_soon(home: Path) -> None:
    timer = threading.Timer(_DELAY_SECONDS, precompile, [home])
    timer.daemon = True
    timer.start()


def precompile(home: Path) -> bool:
    """Compile whatever is not compiled yet. Return whether that took starting a process."""
    if _holds(receipt := receipt_path(home)):
        return False
    try:
        receipt.parent.mkdir(parents=True, exist_ok=True)
        # Several servers may share an installation.
        with operating_system.locked(receipt.with_suffix(".lock"), wait=False):
            command = [sys.executable, "-P", "-m", __name__, str(os.getpid()), str(receipt)]
            subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    except OSError:
        return False
    return True


def receipt_path(home: Path) -> Path:
    """Return a place beside the compiled code or, if the package is read-only, with the data."""
    own = _PACKAGE / "__pycache__" if os.access(_PACKAGE, os.W_OK) else home
    # Compiled code is for one Python, on one kind of processor.
    whose = sha256(repr((_PACKAGE, sys.version, platform.node())).encode()).hexdigest()[:12]
    return Path(os.environ.get("NUMBA_CACHE_DIR") or own, f"compiled-{whose}.json")


def _holds(receipt: Path) -> bool:
    with suppress(OSError, ValueError):
        changed = json.loads(receipt.read_bytes())
        return bool(changed == _when_changed(changed))
    return False


def _when_changed(files: Iterable[str]) -> dict[str, int]:
    return {file: Path(file).stat().st_mtime_ns for file in files}


def _files_in_use() -> list[str]:
    """Return numba, our loaded modules, and the indexes of their compiled code."""
    import numba
    from numba.extending import is_jitted

    ours = [module for name, module in list(sys.modules.items()) if name.startswith("bidaku.")]
    compiled = (each for module in ours for each in vars(module).values() if is_jitted(each))
    folders = {Path(path) for each in compiled if (path := each.stats.cache_path)}
    indexes = (str(index) for folder in folders for index in folder.glob("*.nbi"))
    return [*(str(module.__file__) for module in (numba, *ours)), *indexes]


def _end_with(is_parent_running: Callable[[], bool]) -> None:
    while is_parent_running():
        time.sleep(_WATCH_SECONDS)
    os._exit(1)


def main(parent_pid: int, receipt: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Lower still than the jobs, whose priority it began with.
    operating_system.lower_priority()
    watch = operating_system.watch_parent(parent_pid)
    threading.Thread(target=_end_with, args=[watch], daemon=True).start()
    logging.getLogger("bidaku").setLevel(logging.ERROR)
    from bidaku.app.operations.first_calls import call_every_model

    call_every_model()
    receipt.write_text(json.dumps(_when_changed(_files_in_use())), "utf-8")


if __name__ == "__main__":
    main(int(sys.argv[1]), Path(sys.argv[2]))
