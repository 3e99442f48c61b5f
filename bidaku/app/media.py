"""Audio, pictures and uploaded files, each stored under the hash of its bytes."""

import errno
import os
import re
import secrets
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from hashlib import file_digest, sha256
from pathlib import Path
from typing import IO

from bidaku.errors import UserError

_NAME = re.compile(r"[0-9a-f]{32}\.(wav|webp|upload)")
SERVED = {".wav": "audio/wav", ".webp": "image/webp"}
"""Only what we rendered ourselves. An upload may hold the right answers."""
NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
_USER = "used-by-"
_MOST_FLUSHED_ONE_BY_ONE = 500


def name_for(content: bytes, suffix: str) -> str:
    return _name(sha256(content).hexdigest(), suffix)


def _name(digest: str, suffix: str) -> str:
    return f"{digest[:32]}{suffix}"


def _name_of_file(path: Path, suffix: str) -> str:
    with path.open("rb") as file:
        return _name(file_digest(file, "sha256").hexdigest(), suffix)


def is_media_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name))


def flush(path: Path) -> None:
    """Wait until a file, or a folder's list of files, is on disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@dataclass(frozen=True)
class Media:
    folder: Path

    def store(self, content: bytes, suffix: str = ".upload") -> str:
        name = name_for(content, suffix)
        with suppress(FileNotFoundError):
            # Its time keeps it from being removed before a row names it.
            os.utime(path := self._path(name))
            # A power cut can leave a file that exists but is not whole.
            if path.read_bytes() == content:
                return name
        with self.fragment() as fragment:
            fragment.write_bytes(content)
            self._put(fragment, name)
        return name

    def store_stream(self, stream: IO[bytes], scratch: Path, suffix: str = ".upload") -> str:
        """As `store`, without ever holding the whole file. `scratch` is on the media's disk."""
        with scratch.open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        self._put(scratch, name := _name_of_file(scratch, suffix))
        return name

    def flush(self, names: Collection[str]) -> None:
        """What was stored must be on disk before any row names it."""
        if len(names) > _MOST_FLUSHED_ONE_BY_ONE:
            os.sync()
        elif paths := {self._path(name) for name in names}:
            for path in (*paths, *{path.parent for path in paths}, self.folder):
                flush(path)

    def remove(self, name: str, *, unless_stored_after: float) -> None:
        with suppress(FileNotFoundError), self.fragment() as fragment:
            if (path := self._path(name)).stat().st_mtime < unless_stored_after:
                # Moved aside and looked at again, in case it is being stored at this moment.
                path.replace(fragment)
                if fragment.stat().st_mtime >= unless_stored_after:
                    fragment.replace(path)

    def remove_fragments(self, before: float) -> None:
        """What a process was writing when it was killed."""
        for path in self.folder.glob("*.partial"):
            with suppress(FileNotFoundError):
                if path.stat().st_mtime < before:
                    path.unlink()

    def users(self) -> list[str]:
        """The databases that have files here."""
        return [path.name.removeprefix(_USER) for path in self.folder.glob(f"{_USER}*")]

    def add_user(self, database: str) -> None:
        self._make_folder()
        (self.folder / f"{_USER}{database}").touch()

    def remove_user(self, database: str) -> None:
        (self.folder / f"{_USER}{database}").unlink(missing_ok=True)

    def find(self, name: str) -> Path | None:
        return path if is_media_name(name) and (path := self._path(name)).is_file() else None

    def find_intact(self, name: str) -> Path | None:
        path = self.find(name)
        return path if path and _name_of_file(path, path.suffix) == name else None

    def read(self, name: str) -> bytes:
        return self._path(name).read_bytes()

    def files(self) -> Iterator[Path]:
        return (path for path in self.folder.glob("*/*") if is_media_name(path.name))

    @contextmanager
    def fragment(self) -> Iterator[Path]:
        """Where to write a file that is not whole yet."""
        self._make_folder()
        path = self.folder / f"{secrets.token_hex(8)}.partial"
        try:
            yield path
        except OSError as error:
            if error.errno in NO_ROOM:
                error.filename = str(self.folder)
            raise
        finally:
            path.unlink(missing_ok=True)

    def _make_folder(self) -> None:
        self.folder.mkdir(mode=0o700, exist_ok=True)
        if os.geteuid() == 0 and (owner := self.folder.stat().st_uid):
            raise UserError(
                f"{self.folder} belongs to another user, whose server could not use files that "
                f"root put there. Run this as that user, after: sudo -u '#{owner}'"
            )

    def _put(self, fragment: Path, name: str) -> None:
        (path := self._path(name)).parent.mkdir(exist_ok=True)
        fragment.replace(path)

    def _path(self, name: str) -> Path:
        return self.folder / name[:2] / name


@dataclass(frozen=True, eq=False)
class StoredFolder(Mapping[str, bytes]):
    """A study's folder, read from the media as needed."""

    media: Media
    names: Mapping[str, str]

    def __contains__(self, path: object) -> bool:
        return path in self.names

    def __getitem__(self, path: str) -> bytes:
        return self.media.read(self.names[path])

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)
