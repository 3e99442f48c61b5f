"""The headers that keep a page from running, loading or leaking anything that it should not."""

from flask import Flask, Response, request

_OWN_ORIGIN = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
_OWN_ORIGIN += "connect-src 'self'; media-src 'self' blob:; base-uri 'none'"
"""A participant's pages get no more, since a recruiter may frame them and be posted to."""
_DASHBOARD = f"{_OWN_ORIGIN}; form-action 'self'; frame-ancestors 'none'"
# The Design page and the gallery show the participant's screen in a frame.
_FRAMING = f"{_DASHBOARD}; frame-src 'self'"
_FRAMED = _DASHBOARD.replace("frame-ancestors 'none'", "frame-ancestors 'self'")
_OF_ENDPOINT = {
    **dict.fromkeys(("design.page", "gallery.short_run"), _FRAMING),
    **dict.fromkeys(("preview.screen", "gallery.screen"), _FRAMED),
}
# A figure or a report carries its own styles, and can run nothing.
_RESULT = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'; sandbox"
)
_ALWAYS = [
    ("X-Content-Type-Options", "nosniff"),
    # Tokens are in URLs, so other sites must never see those.
    ("Referrer-Policy", "same-origin"),
]
FOR_PARTICIPANTS = [("Content-Security-Policy", _OWN_ORIGIN), *_ALWAYS]


def install(app: Flask) -> None:
    app.after_request(_protect)


def _protect(response: Response) -> Response:
    if request.blueprint in ("entry", "participant"):
        policy = _OWN_ORIGIN
    elif (endpoint := request.endpoint or "").endswith((".result", "gallery.picture")):
        policy = _RESULT
    else:
        policy = _OF_ENDPOINT.get(endpoint, _DASHBOARD)
    headers = response.headers
    headers.add("Content-Security-Policy", policy)
    headers.extend(_ALWAYS)
    headers.setdefault("Cache-Control", "no-store")
    return response
