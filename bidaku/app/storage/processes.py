"""Which of an installation's processes are running, as empty files that a full disk can hold."""

import secrets
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import quote, unquote

from bidaku.operating_system import locked

_ADDRESS = "serving-"
_BEAT_SECONDS = 1


class ServerProcesses:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._serving_since: float | None = None
        self._next_beat = 0.0
        self._announcement = ExitStack()

    @property
    def is_server(self) -> bool:
        """Whether this process is part of `bidaku serve`, beside maintenance and a job worker."""
        return self._serving_since is not None

    def begin_serving(self, url: str) -> None:
        """Announce the address, for as long as this process or one of its forks lives."""
        self._serving_since = time.time()
        # A server must start even on a disk that has no room for a folder.
        with suppress(OSError):
            self._announce(url)

    def _announce(self, url: str) -> None:
        self.folder.mkdir(mode=0o700, exist_ok=True)
        for path in self.folder.glob(f"{_ADDRESS}*"):
            if not _is_locked(path):
                path.unlink(missing_ok=True)
        # Two servers that share the folder may have one address.
        path = self.folder / f"{_ADDRESS}{quote(url, safe='')}+{secrets.token_hex(4)}"
        self._announcement.enter_context(locked(path))

    def address(self) -> str | None:
        """Return the address at which a server is listening now, if one is."""
        live = filter(_is_locked, sorted(self.folder.glob(f"{_ADDRESS}*")))
        quoted = (path.name.removeprefix(_ADDRESS).partition("+")[0] for path in live)
        return next(map(unquote, quoted), None)

    def beat(self, process: str) -> None:
        """Record a heartbeat of this process."""
        if time.monotonic() < self._next_beat:
            return
        self._next_beat = time.monotonic() + _BEAT_SECONDS
        with suppress(OSError):
            self.folder.mkdir(mode=0o700, exist_ok=True)
            (self.folder / process).touch()

    def silent_seconds(self, process: str) -> float:
        """Return the seconds since the last heartbeat of one of this server's processes."""
        if (last := self._serving_since) is None:
            return 0
        with suppress(OSError):
            last = max(last, (self.folder / process).stat().st_mtime)
        return time.time() - last


def _is_locked(path: Path) -> bool:
    try:
        with locked(path, wait=False):
            return False
    except OSError as error:
        return isinstance(error, BlockingIOError)
