"""Listening, serving and stopping, with whichever web server this system can run."""

import errno
import logging
import mimetypes
import re
import socket
import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from flask import Flask

from bidaku.app.storage.database import Database
from bidaku.errors import UserError
from bidaku.operating_system import IS_WINDOWS

if IS_WINDOWS:
    from bidaku.app.operations.waitress_server import LOGGER, run
else:
    from bidaku.app.operations.gunicorn_server import LOGGER, run

_CHECKPOINT_TRIES = 20
_PORT_PROBLEMS: dict[int | None, str] = {
    errno.EADDRINUSE: "is in use, perhaps by another `bidaku serve`",
    errno.EACCES: "is not open to this user",
}
_MORE_TYPES = {
    ".flac": "audio/flac",
    ".js": "text/javascript",
    ".m4a": "audio/mp4",
    ".ogg": "audio/ogg",
    ".webp": "image/webp",
}
_PRIVATE = re.compile(
    r"(?<=/run/)[\w-]{16,}|(?<=/invitation/)[\w-]+|(?<=\?)\w+=\S*"
    # waitress names a connection that failed by its visitor's address.
    r"|(?<=HTTPChannel )[^>]+"
)


def listen(host: str, port: int) -> socket.socket:
    """Bind the socket. Call this before other work, so that a taken port is reported at once."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        *_, address = socket.getaddrinfo(host, port, family)[0]
        return socket.create_server(address, family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        if (code := getattr(error, "errno", None)) not in _PORT_PROBLEMS:
            raise UserError(
                f"Cannot serve on “{host}”. Give --host one of this machine's addresses, with no "
                "port or http://, or 0.0.0.0 for all of them."
            ) from None
        raise UserError(f"Port {port} {_PORT_PROBLEMS[code]}. Try --port.") from None


def is_private(listener: socket.socket, url: str | None) -> bool:
    """Return whether people reach the server only through HTTPS, or from this machine."""
    if url is None:
        return ip_address(listener.getsockname()[0]).is_loopback
    return url.startswith("https:") or urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")


def serve(
    app: Flask,
    listener: socket.socket,
    workers: int,
    threads: int,
    ready: Callable[[], None],
    stopped: Callable[[], None] = lambda: None,
) -> None:
    for logger in (app.logger, logging.getLogger(LOGGER)):
        logger.addFilter(hide_private_links)
    use_standard_types()
    run(app, listener, workers, threads, ready, stopped)


def use_standard_types() -> None:
    """Overrule the machine's own list of file types.

    Any program can change Windows' list, and a browser runs no script that is sent as plain text.
    """
    _, standard = mimetypes.MimeTypes().types_map
    for suffix, kind in (standard | _MORE_TYPES).items():
        mimetypes.add_type(kind, suffix)


def empty_the_log(database: Database) -> None:
    """Move SQLite's log into its file, which people copy alone once the server has stopped."""
    if not database.file:
        return
    for _ in range(_CHECKPOINT_TRIES):
        with suppress(sqlite3.Error):
            if database.checkpoint(emptying=True) or database.checkpoint():
                return
        time.sleep(0.1)
    logging.getLogger(__name__).warning(
        "The latest answers are still in %s-wal, because another program is reading the database "
        "or the disk is full. Keep that file with the database, or use `bidaku backup`.",
        database.file,
    )


def hide_private_links(record: logging.LogRecord) -> bool:
    """Remove tokens, recruiter IDs and the visitor's address from a logged error."""
    record.msg, record.args = _PRIVATE.sub("…", record.getMessage()), ()
    return True
