"""The sounds and pictures of trials."""

from pathlib import Path

from flask import Blueprint, Response, abort, request, send_file
from flask.typing import ResponseReturnValue

from bidaku.app.context import lab
from bidaku.app.participants.views import browser_code
from bidaku.app.storage.media import SERVED, is_sound

pages = Blueprint("media", __name__)
_MOST_TOGETHER = 16
_ENOUGH_BYTES = 500_000
"""Ten seconds' worth, on a slow connection."""


@pages.get("/media/<name>")
def media(name: str) -> ResponseReturnValue:
    path = _served(name)
    response = send_file(path, SERVED[path.suffix])
    response.headers["Cache-Control"] = browser_code.FOR_EVER
    return response


@pages.get("/media/together")
def together() -> ResponseReturnValue:
    """Send the first of the named sounds, and those after it that fit, each after its length."""
    first, *others = request.args.get("names", "").split(",")[:_MOST_TOGETHER]
    if not all(map(is_sound, (first, *others))):
        abort(404)
    contents = [_served(first).read_bytes()]
    for name in others:
        # One that is damaged will be the first of the next request.
        if sum(map(len, contents)) >= _ENOUGH_BYTES or not (content := lab().media.intact(name)):
            break
        contents.append(content)
    body = b"".join(part for x in contents for part in (len(x).to_bytes(4, "little"), x))
    headers = {"Cache-Control": browser_code.FOR_EVER}
    return Response(body, headers=headers, content_type="application/x-bidaku-files")


def _served(name: str) -> Path:
    path = lab().media.find(name)
    if path is None or path.suffix not in SERVED:
        abort(404)
    if not lab().media.is_intact(name):
        # A browser would keep it for a year. This way it asks again, and gets the repaired file.
        abort(503, "This file is damaged on the server.")
    return path
