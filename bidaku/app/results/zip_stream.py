"""A zip archive that is sent while it is being made."""

import io
from collections.abc import Iterable, Iterator, Mapping
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo


class _Tap(io.RawIOBase):
    """Collects what the zip writer writes, so that it can be sent while more is made."""

    def __init__(self) -> None:
        self.chunks: list[bytes] = []

    def write(self, chunk: bytes) -> int:  # type: ignore[override]
        self.chunks.append(bytes(chunk))
        return len(chunk)

    def drain(self) -> bytes:
        drained, self.chunks = b"".join(self.chunks), []
        return drained


def zip_stream(files: Iterable[tuple[str, int, Iterable[bytes]]]) -> Iterator[bytes]:
    """Yield the archive in chunks. A file is its name, its compression and its own chunks."""
    tap = _Tap()
    with ZipFile(tap, "w") as archive:
        for name, compression, chunks in files:
            entry = ZipInfo(name)
            entry.compress_type = compression
            # Only a file that is itself streamed has a size that nobody knows yet.
            with archive.open(entry, "w", force_zip64=isinstance(chunks, Iterator)) as file:
                for chunk in chunks:
                    file.write(chunk)
                    yield tap.drain()
    yield tap.drain()


def zipped(files: Mapping[str, bytes]) -> bytes:
    return b"".join(zip_stream((name, ZIP_DEFLATED, [each]) for name, each in files.items()))
