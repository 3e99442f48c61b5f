"""Replies that a browser saves as a file. Each is sent while it is being made."""

from collections.abc import Callable, Iterable, Iterator

from flask import Response
from sqlalchemy import Connection
from werkzeug.utils import secure_filename

from bidaku.app.context import lab


def attachment(file: str, chunks: Iterable[bytes] | str) -> Response:
    """Send a CSV file or a zip."""
    stem, _, suffix = file.rpartition(".")
    reply = Response(chunks, mimetype={"csv": "text/csv", "zip": "application/zip"}[suffix])
    name = f"{secure_filename(stem) or 'study'}.{suffix}"
    reply.headers.set("Content-Disposition", "attachment", filename=name)
    return reply


def table_attachment(file: str, chunks: Callable[[Connection], Iterator[bytes]]) -> Response:
    """Send a table as it is at one moment, however long the download takes."""
    database = lab().database

    def stream() -> Iterator[bytes]:
        with database.snapshot() as connection:
            yield from chunks(connection)

    return attachment(file, stream())
