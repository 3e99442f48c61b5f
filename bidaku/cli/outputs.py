"""The files that a command writes: whole, private, and never in place of somebody's own."""

import codecs
import signal
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import click

from bidaku.errors import UserError
from bidaku.operating_system import replace, require_closed, signals

_LONGEST_HEADER = 100_000


def require_replaceable(folder: Path, headings: Mapping[str, str]) -> None:
    """Refuse to replace a file that is not a table of ours with the given headings."""
    for name, wanted in headings.items():
        if not (path := folder / name).exists():
            continue
        with path.open("rb") as file:
            header = file.readline(_LONGEST_HEADER)
        if not (header.startswith(codecs.BOM_UTF8) and wanted.encode() in header):
            raise UserError(
                f"{path} would be replaced, and this command did not write it. "
                "Give --out another folder."
            )


def write_privately(files: Mapping[Path, Iterable[bytes]], *, quietly: bool = False) -> None:
    """Write all the files or none, since one cut short would pass for a smaller study."""
    partials = {path: path.with_name(f"{path.name}.partial") for path in files}
    try:
        for path, partial in partials.items():
            partial.unlink(missing_ok=True)
            try:
                partial.touch(mode=0o600)
                with partial.open("wb") as file:
                    file.writelines(files[path])
            except OSError as error:
                if error.filename in (None, str(partial)):
                    error.filename = str(path)
                raise
        for path in partials:
            require_closed(path)
        for path, partial in partials.items():
            replace(partial, path)
            if not quietly:
                click.echo(path)
    finally:
        for partial in partials.values():
            partial.unlink(missing_ok=True)


def add_privately(path: Path, content: bytes) -> None:
    """Write a file that never changes, unless it is there. Any other of its name is refused."""
    if not path.exists():
        path.parent.mkdir(mode=0o700, exist_ok=True)
        write_privately({path: [content]}, quietly=True)
    elif path.read_bytes() != content:
        raise UserError(f"{path} would be replaced by another file. Give --out another folder.")


@contextmanager
def tidying_when_stopped() -> Iterator[None]:
    """Make `kill` and a closed terminal unwind as Ctrl+C does, to leave no half-made copy."""
    fatal = [s for s in signals("SIGTERM", "SIGHUP") if signal.getsignal(s) is signal.SIG_DFL]
    for each in fatal:
        signal.signal(each, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        for each in fatal:
            signal.signal(each, signal.SIG_DFL)
