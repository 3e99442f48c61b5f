"""Audio, pictures and uploaded files, each stored under the hash of its bytes."""

import errno
import math
import os
import re
import secrets
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from hashlib import file_digest, sha256
from pathlib import Path, PurePath
from typing import IO

from bidaku import operating_system
from bidaku.app.storage.disk_space import require_room
from bidaku.app.storage.scratch import remove_abandoned, scratch_folder
from bidaku.errors import UserError
from bidaku.stimuli.media.compression import SOUND_SUFFIXES, decompressed, stated_length

_NAME = re.compile(r"[0-9a-f]{32}\.(flac|chunks|wav|webp|mp4|webm|upload)")
SERVED = {
    ".flac": "audio/flac",
    ".chunks": "application/octet-stream",
    ".wav": "audio/wav",
    ".webp": "image/webp",
    ".mp4": "video/mp4",
    ".webm": "video/webm",
}
"""The types that are served. An upload never is, since it may hold the right answers."""
NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
_USER = "used-by-"
_MOST_FLUSHED_ONE_BY_ONE = 500
_MOST_REMEMBERED = 200_000
_CHUNK_BYTES = 2**20


def name_for(content: bytes, suffix: str) -> str:
    return _name(sha256(content).hexdigest(), suffix)


def _name(digest: str, suffix: str) -> str:
    return f"{digest[:32]}{suffix}"


def _name_of_file(path: Path, suffix: str) -> str:
    with path.open("rb") as file:
        return _name(file_digest(file, "sha256").hexdigest(), suffix)


def is_media_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name))


def is_sound(name: str) -> bool:
    return name.endswith(SOUND_SUFFIXES)


@dataclass(frozen=True)
class Media:
    folder: Path
    _verdicts: dict[int, bool] = field(default_factory=dict, compare=False, repr=False)

    def store(self, content: bytes, suffix: str = ".upload") -> str:
        with self.batch() as batch:
            return batch.store(content, suffix)

    def keeps(self, name: str, content: bytes) -> bool:
        """Return whether this is stored already, and if so protect it from the next sweep."""
        with suppress(FileNotFoundError):
            os.utime(path := self._path(name))
            # A power cut can leave a file that exists but is not whole.
            return path.read_bytes() == content
        return False

    def flush(self, names: Collection[str]) -> None:
        """Wait until the files are on disk, as they must be before any row names them."""
        if len(names) > _MOST_FLUSHED_ONE_BY_ONE and not operating_system.IS_WINDOWS:
            os.sync()
        elif paths := {self._path(name) for name in names}:
            for path in (*paths, *{path.parent for path in paths}, self.folder):
                operating_system.flush(path)

    def remove(self, name: str, *, unless_stored_after: float) -> None:
        # Windows cannot move a file that is being served. The next sweep takes it.
        with suppress(FileNotFoundError, PermissionError):
            if (path := self._path(name)).stat().st_mtime < unless_stored_after:
                # Moved aside and looked at again, in case it is being stored at this moment.
                fragment = path.replace(self.folder / f"{secrets.token_hex(8)}.partial")
                if fragment.stat().st_mtime >= unless_stored_after:
                    fragment.replace(path)
                else:
                    fragment.unlink()

    def remove_fragments(self, before: float) -> None:
        """Remove the files that a process was writing when it was killed."""
        for path in self.folder.glob("*.partial"):
            with suppress(FileNotFoundError):
                if path.is_file() and path.stat().st_mtime < before:
                    path.unlink()

    def users(self) -> list[str]:
        """List the databases that have files here."""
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

    def is_intact(self, name: str, *, by_length: bool = False) -> bool:
        return self.intact_size(name, by_length=by_length) is not None

    def intact_size(self, name: str, *, by_length: bool = False) -> int | None:
        """Return its size, if the file is there and has its hash. It is rehashed if it changes.

        `by_length` settles for the length of a sound or picture that has not been hashed yet.
        """
        if not is_media_name(name):
            return None
        try:
            status = os.stat(self._place(name))  # noqa: PTH116
            changed = status.st_ctime_ns, status.st_mtime_ns
            state = hash((name, status.st_ino, status.st_size, *changed))
            if (verdict := self._verdicts.get(state)) is None:
                if by_length and not name.endswith((".mp4", ".webm")):
                    verdict = status.st_size >= stated_length(self.read_unchecked(name, 64))
                else:
                    if len(self._verdicts) >= _MOST_REMEMBERED:
                        self._verdicts.clear()
                    verdict = self._verdicts[state] = bool(self.find_intact(name))
        except OSError:
            return None
        return status.st_size if verdict else None

    def read_unchecked(self, name: str, size: int) -> bytes:
        """Return that many of a file's first bytes, with as few system calls as can be."""
        descriptor = os.open(self._place(name), os.O_RDONLY | getattr(os, "O_BINARY", 0))
        try:
            return os.read(descriptor, size)
        finally:
            os.close(descriptor)

    def read(self, name: str) -> bytes:
        with suppress(FileNotFoundError):
            content = (path := self._path(name)).read_bytes()
            if name_for(content, path.suffix) == name:
                return content
        raise UserError(
            f"{self._path(name)} is missing or damaged. Launch the study again from its own "
            "files, or copy that file from a backup's media folder."
        )

    def read_sound(self, names: Sequence[str]) -> bytes:
        """Return a sound as WAV, given the names of its pieces or of only the first."""
        return decompressed(PurePath(names[0]).suffix, [self.read(name) for name in names])

    def files(self) -> Iterator[Path]:
        return (path for path in self.folder.glob("??/*") if is_media_name(path.name))

    @contextmanager
    def batch(self) -> Iterator["Batch"]:
        """Store many files, or none. They are kept apart until the block ends, and then flushed."""
        self._make_folder()
        self.remove_killed_batches()
        with scratch_folder(self.folder, "batch-") as scratch:
            try:
                yield (batch := Batch(self, scratch))
            except OSError as error:
                if error.errno in NO_ROOM:
                    error.filename = str(self.folder)
                raise
            for path in scratch.iterdir():
                if is_media_name(path.name):
                    self._put(path, batch)
        self.flush(batch.names)

    def remove_killed_batches(self) -> None:
        remove_abandoned(self.folder.glob("batch-*.partial"))

    def _make_folder(self) -> None:
        self.folder.mkdir(mode=0o700, exist_ok=True)
        if operating_system.is_root() and (owner := self.folder.stat().st_uid):
            raise UserError(
                f"{self.folder} belongs to another user, whose server could not use files that "
                f"root put there. Run this as that user, after: sudo -u '#{owner}'"
            )

    def _put(self, fragment: Path, batch: "Batch") -> None:
        (path := self._path(fragment.name)).parent.mkdir(exist_ok=True)
        if path.exists():
            # Whoever stored it first must see that it is now relied on.
            os.utime(fragment)
        else:
            batch.added[fragment.name] = fragment.stat().st_mtime
        operating_system.replace(fragment, path)

    def _path(self, name: str) -> Path:
        return Path(self._place(name))

    def _place(self, name: str) -> str:
        """For what is done to every file in use, where a `Path` would triple the time."""
        return f"{self.folder}/{name[:2]}/{name}"


@dataclass(frozen=True)
class Batch:
    """Files on their way into the media. Nothing else can come to rely on one meanwhile."""

    media: Media
    scratch: Path
    names: set[str] = field(default_factory=set)
    added: dict[str, float] = field(default_factory=dict)
    """Once it has ended, the files that were not there before, and when each was written."""

    def store(self, content: bytes, suffix: str = ".upload") -> str:
        name = name_for(content, suffix)
        if name not in self.names and not self.media.keeps(name, content):
            require_room(self.scratch.parent, len(content), "the study's next file")
            (self.scratch / name).write_bytes(content)
        self.names.add(name)
        return name

    def store_stream(self, stream: IO[bytes], suffix: str = ".upload") -> str:
        """Store a stream, without ever holding the whole file in memory."""
        with (part := self.scratch / "part").open("wb") as copy:
            while chunk := stream.read(_CHUNK_BYTES):
                require_room(self.scratch.parent, len(chunk), "the rest of the file")
                copy.write(chunk)
        operating_system.replace(part, self.scratch / (name := _name_of_file(part, suffix)))
        self.names.add(name)
        return name

    def take_back(self, but: Collection[str]) -> None:
        """Remove what it added, unless somebody has stored that again since."""
        for name in self.added.keys() - but:
            self.media.remove(name, unless_stored_after=math.nextafter(self.added[name], math.inf))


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
