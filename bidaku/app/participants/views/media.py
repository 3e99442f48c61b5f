"""The sounds and pictures of trials."""

from collections.abc import Iterator
from typing import NoReturn

from flask import Blueprint, Flask, Response, current_app, request, send_file
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import NotFound, ServiceUnavailable

from bidaku.app.context import lab
from bidaku.app.participants.views import browser_code
from bidaku.app.storage.media import SERVED, Media, is_sound

pages = Blueprint("media", __name__)
_MOST_TOGETHER = 16
_ENOUGH_BYTES = 500_000
"""Ten seconds' worth, on a slow connection."""


@pages.get("/media/<name>")
def media(name: str) -> ResponseReturnValue:
    path = lab().media.find(name)
    if path is None or path.suffix not in SERVED:
        raise NotFound
    if not lab().media.is_intact(name):
        _refuse(lab().media, name)
    response = send_file(path, SERVED[path.suffix])
    response.headers["Cache-Control"] = browser_code.FOR_EVER
    return response


@pages.get("/media/together")
def together() -> ResponseReturnValue:
    headers, body = sounds_together(current_app, request.args.get("names", ""))
    return Response(body, headers=headers)


def sounds_together(app: Flask, names: str) -> tuple[list[tuple[str, str]], Iterator[bytes]]:
    """Return a reply with the first sound and those after it that fit, each after its length."""
    stored: Media = app.extensions["lab"].media
    slots = app.extensions["long_polls"].slots
    asked, sizes = names.split(",")[:_MOST_TOGETHER], list[int]()
    if not all(map(is_sound, asked)):
        raise NotFound
    for name in asked:
        # One that is damaged will be the first of the next request.
        if sum(sizes) >= _ENOUGH_BYTES or (size := stored.intact_size(name)) is None:
            break
        sizes.append(size)
    if not sizes:
        _refuse(stored, asked[0])

    def body() -> Iterator[bytes]:
        # No answer is to wait while a slow connection takes these.
        slots.give_back()
        for name, size in zip(asked, sizes, strict=False):
            yield size.to_bytes(4, "little") + stored.read_unchecked(name, size)

    headers = {
        "Content-Type": "application/x-bidaku-files",
        "Content-Length": str(sum(sizes) + 4 * len(sizes)),
        "Cache-Control": browser_code.FOR_EVER,
    }
    return list(headers.items()), body()


def _refuse(stored: Media, name: str) -> NoReturn:
    """A browser would keep a damaged file for a year. This way it gets the repaired one."""
    if stored.find(name):
        raise ServiceUnavailable("This file is damaged on the server.")
    raise NotFound
