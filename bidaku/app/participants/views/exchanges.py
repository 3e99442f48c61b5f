"""The JSON that a participant's page sends, and is sent."""

import gzip
from typing import Annotated, Any

from flask import Response, abort, request
from pydantic import Field
from pydantic_core import from_json, to_json

from bidaku.errors import UserError
from bidaku.options import Options

# In the pattern, a count of Unicode's letters would cost every web worker 8 MB.
Ticket = Annotated[str, Field(pattern=r"^[\w-]+$", min_length=16, max_length=64)]
_PACKET_BYTES = 1400


class PageLoad(Options):
    load: int | None = Field(None, ge=0, le=10**9)
    """A number that a page draws, so that its repeated requests count as one load."""


def json_reply(content: dict[str, Any]) -> Response:
    return compressed_reply(to_json(content), "application/json")


def compressed_reply(content: bytes, mimetype: str) -> Response:
    """Compress what would take more than one packet, at the level that costs least."""
    if len(content) < _PACKET_BYTES or not request.accept_encodings["gzip"]:
        return Response(content, mimetype=mimetype)
    headers = {"Content-Encoding": "gzip", "Vary": "Accept-Encoding"}
    return Response(gzip.compress(content, 1), headers=headers, mimetype=mimetype)


def try_again_later(error: UserError) -> tuple[dict[str, str], int]:
    """Reply so that the page keeps its request and repeats it, where a refusal would drop it."""
    return {"error": str(error)}, 503


def json_body() -> dict[str, Any]:
    return whole_json(request.get_data(), request.content_length or 0)


def whole_json(body: bytes, stated_length: int) -> dict[str, Any]:
    # The browser gives up on an answer that is refused, but sends this one again.
    if len(body) < stated_length:
        abort(408, "Only part of the request arrived. Send it again.")
    return json_object(body)


def json_object(text: str | bytes) -> dict[str, Any]:
    try:
        content = from_json(text)
    except ValueError as error:
        raise UserError(f"The request is not valid JSON: {error}.") from None
    if not isinstance(content, dict):
        raise UserError("The request should be a JSON object.")
    return content
