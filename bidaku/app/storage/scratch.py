"""Folders for files that are not whole yet. One whose maker was killed is removed by the next."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp

from bidaku.operating_system import locked

LOCK = "in-use"


@contextmanager
def scratch_folder(parent: Path, prefix: str) -> Iterator[Path]:
    """Yield a private folder named `PREFIX….partial`, which is locked while it is in use."""
    while True:
        folder = Path(mkdtemp(".partial", prefix, parent))
        # Until it is locked, another process can take it for abandoned.
        with suppress(FileNotFoundError, BlockingIOError):
            lock = _lock(folder)
            break
    try:
        yield folder
    finally:
        lock.close()
        shutil.rmtree(folder, ignore_errors=True)


def remove_abandoned(folders: Iterable[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            with _lock(folder):
                shutil.rmtree(folder, ignore_errors=True)
            # Windows and NFS keep a file that is open, and so its folder too.
            (folder / LOCK).unlink(missing_ok=True)
            folder.rmdir()


def _lock(folder: Path) -> ExitStack:
    with ExitStack() as lock:
        lock.enter_context(locked(folder / LOCK, wait=False))
        (folder / LOCK).stat()
        return lock.pop_all()
