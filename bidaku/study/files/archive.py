"""A zip as a folder. It is never unpacked, so no name in it can become a path on this machine."""

import os
import zlib
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple
from zipfile import BadZipFile, ZipFile, ZipInfo

from bidaku.errors import UserError
from bidaku.stimuli.folder import MAX_FILE_MEGABYTES
from bidaku.tables import require_size

SUFFIXES = (".yaml", ".yml")
"""The suffixes of a study file."""
MAX_FILES = 120_000
MAX_UNPACKED_MEGABYTES = 4000
DAMAGE = (BadZipFile, EOFError, RuntimeError, ValueError, zlib.error)
"""What reading a damaged or locked file in a zip raises."""
_MOST_EXPANSION = 100
_ALWAYS_ALLOWED_BYTES = 50 * 10**6
_UTF8_FLAG = 0x800


class ArchiveMember(NamedTuple):
    name: str
    size: int
    open: Callable[[], AbstractContextManager[IO[bytes]]]


class Archive(Mapping[str, bytes]):
    def __init__(self, file: Path | IO[bytes], name: str | None = None) -> None:
        self.name = name or str(file)
        try:
            self._zip = ZipFile(file)
        except (BadZipFile, NotImplementedError, ValueError):
            raise UserError(f"{self.name} is not a zip file, or is cut short.") from None
        entries = {self._path(entry): entry for entry in self._zip.infolist() if not entry.is_dir()}
        size = file.stat().st_size if isinstance(file, Path) else file.seek(0, os.SEEK_END)
        self._require_within_limits(list(entries.values()), size)
        paths = [
            path for path in entries if not any(p.startswith((".", "__MACOSX")) for p in path.parts)
        ]
        # Zipping a folder puts everything under its name.
        is_wrapped = len({path.parts[0] for path in paths}) == 1 and len(paths[0].parts) > 1
        self._entries = {"/".join(path.parts[is_wrapped:]): entries[path] for path in paths}

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __getitem__(self, name: str) -> bytes:
        entry = self._entries[name]
        try:
            with self._zip.open(entry) as file:
                # No more than it declared, whatever it really holds.
                return file.read(entry.file_size + 1)
        except (*DAMAGE, OSError):
            raise UserError(f"{name} in {self.name} is damaged or needs a password.") from None

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def parts(self, held: Container[str]) -> Iterator[ArchiveMember]:
        """Yield the files. A zipped folder keeps its name, which a list may use, unless `held`."""
        is_study = any(name.lower().endswith(SUFFIXES) for name in self)
        for name, entry in self._entries.items():
            path = name if is_study or name in held else self._path(entry).as_posix()
            yield ArchiveMember(path, entry.file_size, partial(self._zip.open, entry))

    def _path(self, entry: ZipInfo) -> PurePosixPath:
        name = entry.filename
        if not entry.flag_bits & _UTF8_FLAG:
            # A Mac writes UTF-8 names without saying so.
            meant = name.encode("cp437").decode(errors="replace")
            name = name if "\ufffd" in meant else meant
        path = PurePosixPath(name.replace("\\", "/"))
        if path.is_absolute() or ".." in path.parts or not path.parts:
            raise UserError(f"{self.name} has a file outside its own folder: {name:.80}")
        return path

    def _require_within_limits(self, entries: list[ZipInfo], size: int) -> None:
        if len(entries) > MAX_FILES:
            raise UserError(f"{self.name} has over {MAX_FILES:,} files.")
        for entry in entries:
            require_size(entry.file_size, entry.filename, MAX_FILE_MEGABYTES)
            if entry.compress_type not in (0, 8):
                raise UserError(f"{self.name} is compressed in an unusual way. Zip it plainly.")
        unpacked = sum(entry.file_size for entry in entries)
        packed = min(sum(entry.compress_size for entry in entries), size)
        most = min(MAX_UNPACKED_MEGABYTES * 10**6, _MOST_EXPANSION * packed + _ALWAYS_ALLOWED_BYTES)
        if unpacked > most:
            raise UserError(
                f"{self.name} would unpack to {unpacked // 10**6:,} MB, which is too much."
            )
