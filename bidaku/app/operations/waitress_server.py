"""The web server on Windows, which cannot fork: one process of waitress, with many threads."""

import errno
import logging
import signal
import socket
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from ipaddress import ip_address
from typing import TYPE_CHECKING

from flask import Flask
from waitress import create_server
from werkzeug.wsgi import ClosingIterator

from bidaku.app.operations.companions import companions
from bidaku.app.participants.long_polls import MOST_SLEEPERS, LongPolls
from bidaku.app.request_slots import RequestSlots
from bidaku.operating_system import signals

if TYPE_CHECKING:
    from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

LOGGER = "waitress"
_LOOK_SECONDS = 1
_LARGEST_UPLOAD, _LARGEST_FROM_OUTSIDE = 2**29, 25_000_000


def run(
    app: Flask,
    listener: socket.socket,
    workers: int,
    threads: int,
    ready: Callable[[], None],
    stopped: Callable[[], None],
) -> None:
    """Serve until a signal stops it. There is one worker, however many are asked for."""
    polls: LongPolls | None = app.extensions.get("long_polls")
    # Its other messages are about visitors who left, and queues that the slots are meant to form.
    logging.getLogger(LOGGER).setLevel(logging.ERROR)
    server = create_server(
        _in_turn(app, polls.slots) if polls else app,
        sockets=[listener],
        threads=polls.slots.count + MOST_SLEEPERS if polls else threads,
        # Windows' select() takes 512 sockets, so an idle one must soon make way.
        connection_limit=500,
        channel_timeout=15,
        cleanup_interval=2,
        log_socket_errors=False,
        max_request_body_size=largest_request(listener),
    )

    def stop(*_: object) -> None:
        if polls:
            polls.close()
        # waitress takes this as the sign to finish its requests and return.
        raise SystemExit

    for each in signals("SIGINT", "SIGTERM", "SIGBREAK"):
        signal.signal(each, stop)
    with closing(server), _keeping_companions():
        ready()
        _keep_running(server.run)
    stopped()


def largest_request(listener: socket.socket) -> int:
    """waitress stores a whole request before the app can refuse it.

    So a server that other computers can reach takes no more than a spoken answer needs.
    """
    is_local = ip_address(listener.getsockname()[0]).is_loopback
    return _LARGEST_UPLOAD if is_local else _LARGEST_FROM_OUTSIDE


def _keep_running(loop: Callable[[], None]) -> None:
    """waitress 3.1 selects on an idle socket that it has just closed, which Windows refuses."""
    while True:
        try:
            return loop()
        except OSError as error:
            if error.errno != errno.ENOTSOCK:
                raise


def _in_turn(app: "WSGIApplication", slots: RequestSlots) -> "WSGIApplication":
    """Have each request hold a slot until its reply has been handed over."""

    def respond(environ: "WSGIEnvironment", start: "StartResponse") -> Iterable[bytes]:
        def give_back() -> None:
            slots.give_back()

        slots.take()
        try:
            return ClosingIterator(app(environ, start), give_back)
        except BaseException:
            give_back()
            raise

    return respond


@contextmanager
def _keeping_companions() -> Iterator[None]:
    kept, is_stopping = companions(), threading.Event()

    def keep_alive() -> None:
        while not is_stopping.is_set():
            for companion in kept:
                companion.keep_alive()
            is_stopping.wait(_LOOK_SECONDS)

    (keeper := threading.Thread(target=keep_alive, daemon=True)).start()
    try:
        yield
    finally:
        is_stopping.set()
        keeper.join()
        for companion in kept:
            companion.kill()
