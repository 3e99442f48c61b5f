"""All that bidaku does differently on Windows, but for its choice of web server."""

import io
import os
import re
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from bidaku.errors import UserError

if TYPE_CHECKING:
    from socket import socket

IS_WINDOWS = sys.platform == "win32"
SQLITE_WITHOUT_LOCKS = "win32-none" if IS_WINDOWS else "unix-none"
"""The name of SQLite's file layer that takes no locks."""

_REPLACING_TRIES, _REPLACING_PAUSE_SECONDS = 40, 0.05
_DEVICE = re.compile(r"(?i:^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³])(?= *(\.|$)))")
_NOT_ON_WINDOWS = re.compile(rf'{_DEVICE.pattern}|[<>:"|?*\\\x00-\x1f]|[. ]$')

if sys.platform == "win32":
    import msvcrt

    import psutil
    from filelock import lock_descriptor, unlock_descriptor

    _NO_LINKS = 0

    def _lock(descriptor: int, wait: bool) -> None:
        if not lock_descriptor(descriptor, blocking=wait, poll_interval=0.001):
            raise BlockingIOError

    def _unlock(descriptor: int) -> None:
        # Windows may take its time to free the lock of a file that is only closed.
        unlock_descriptor(descriptor)

    def flush(path: Path) -> None:
        """Wait until a file is on disk. NTFS keeps a journal of folders, which has no flush."""
        if not path.is_dir():
            _flush(path, os.O_RDWR)

    def is_root() -> bool:
        return False

    def lower_priority() -> None:
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)

    def watch_parent(pid: int) -> Callable[[], bool]:
        # An orphan keeps its parent's number, and a virtual environment puts a launcher between.
        with suppress(psutil.NoSuchProcess):
            return psutil.Process(pid).is_running
        return lambda: False

    def await_enter() -> bool:
        # A thread that waited in a read of standard input could hold up the loading of a library.
        while not (msvcrt.kbhit() and msvcrt.getwch() == "\r"):
            time.sleep(0.1)
        return True

else:
    import fcntl

    _NO_LINKS = os.O_NOFOLLOW

    def _lock(descriptor: int, wait: bool) -> None:
        # Unlike filelock's, this wakes those who wait.
        fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))

    def _unlock(descriptor: int) -> None:
        """Leave it to the closing of the file, so that a fork keeps the lock while it lives."""

    def flush(path: Path) -> None:
        """Wait until a file, or a folder's list of files, is on disk."""
        _flush(path, os.O_RDONLY)

    def is_root() -> bool:
        return os.geteuid() == 0

    def lower_priority() -> None:
        """Let other processes go before this one, and before those that it starts."""
        os.nice(10)
        # Linux lets a nice process finish its turn, and a save changes threads several times.
        if sys.platform == "linux":
            with suppress(PermissionError):
                os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))

    def watch_parent(pid: int) -> Callable[[], bool]:
        """Return a function that says whether the process which started this one still runs."""
        return lambda: os.getppid() == pid

    def await_enter() -> bool:
        """Wait for a line from the terminal, and return whether one came."""
        # In the background, the read then fails and does not stop the whole process.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTTIN])
        with suppress(OSError):
            # Past Python's buffer, whose lock a fork would inherit.
            return bool(os.read(sys.stdin.fileno(), 4096))
        return False


def _flush(path: Path, access: int) -> None:
    descriptor = os.open(path, access)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def locked(path: Path, *, wait: bool = True) -> Iterator[None]:
    """Hold a file's lock against other threads and processes. A killed process loses it.

    Without `wait`, it raises `BlockingIOError` if somebody else has the lock.
    """
    # Whoever could open the file could keep the lock for ever.
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT | _NO_LINKS, 0o600)
    try:
        _lock(descriptor, wait)
        try:
            yield
        finally:
            _unlock(descriptor)
    finally:
        os.close(descriptor)


def replace(source: Path, target: Path) -> Path:
    """Rename a file. Windows refuses while either is open, as it may be to a virus scanner."""
    for _ in range(_REPLACING_TRIES if IS_WINDOWS else 0):
        with suppress(PermissionError):
            return source.replace(target)
        time.sleep(_REPLACING_PAUSE_SECONDS)
    return source.replace(target)


def require_closed(path: Path) -> None:
    """Raise now the `PermissionError` that replacing an open file would raise on Windows."""
    if IS_WINDOWS and path.exists():
        replace(path, path)


def describe(error: OSError) -> str:
    """Word an error for the user. Windows denies permission to a file that is merely open."""
    place = f"{error.filename}: " if error.filename else ""
    may_be_open = IS_WINDOWS and isinstance(error, PermissionError)
    remedy = " If it is open in another program, such as Excel, close it." * may_be_open
    return f"{place}{error.strerror or error}.{remedy}"


def is_device_name(name: str) -> bool:
    """Return whether Windows keeps this name for a device, with whatever suffix."""
    return bool(_DEVICE.match(name))


def path_inside(folder: Path, name: str) -> Path:
    """Return where to write a file that a user has named, with `/` between folders.

    On Windows, `aux.wav` would go to a device, `a:.wav` to another drive, and `ka:.wav` into a
    hidden stream of the file `ka`.
    """
    for part in name.split("/") if IS_WINDOWS else ():
        if found := _NOT_ON_WINDOWS.search(part):
            raise UserError(
                f"Windows cannot have a file named {name}, because of its “{found[0]}”. Rename it."
            )
    return folder / name


def is_network_path(path: Path) -> bool:
    """Return whether it is on another computer's share. Resolve it first, for a mapped drive."""
    return path.drive.startswith("\\\\") and not path.drive.endswith(":")


def signals(*names: str) -> list[signal.Signals]:
    """Return those of the named signals that this system has."""
    return [signal.Signals[name] for name in names if name in signal.Signals.__members__]


def run_apart(work: Callable[[], None], listener: "socket") -> bool:
    """Run the work in a process of its own, and return whether it succeeded."""
    from multiprocessing import get_context

    def without_listener() -> None:
        # If this process is killed meanwhile, the port must be free for the next.
        listener.close()
        work()

    if sys.platform == "win32":
        process = get_context("spawn").Process(target=work)
    else:
        process = get_context("fork").Process(target=without_listener)
    process.start()
    process.join()
    return not process.exitcode


def print_utf8() -> None:
    """Write the same bytes to a pipe or a file as on Unix. Windows' code pages have no IPA."""
    if IS_WINDOWS and "PYTHONIOENCODING" not in os.environ:
        # For the processes that this one starts.
        os.environ["PYTHONIOENCODING"] = "utf-8"
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors=stream.errors, newline="\n")
