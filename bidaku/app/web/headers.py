"""The headers that keep a page from running, loading or leaking anything that it should not."""

from flask import Flask, Response, request

_OWN_ORIGIN = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
_OWN_ORIGIN += "connect-src 'self'; media-src 'self' blob:; base-uri 'none'"
# A recruiter may frame a participant's page, and is posted to from it.
_FRAMEABLE = _OWN_ORIGIN
_DASHBOARD = f"{_OWN_ORIGIN}; form-action 'self'; frame-ancestors 'none'"
# The Design page shows the participant's screen in a frame.
_OF_ENDPOINT = {
    "design.page": f"{_DASHBOARD}; frame-src 'self'",
    "preview.screen": _DASHBOARD.replace("frame-ancestors 'none'", "frame-ancestors 'self'"),
}
# A figure or a report carries its own styles, and can run nothing.
_RESULT = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'; sandbox"
)


def install(app: Flask) -> None:
    app.after_request(_protect)


def _protect(response: Response) -> Response:
    if request.blueprint in ("entry", "participant"):
        policy = _FRAMEABLE
    elif (endpoint := request.endpoint or "").endswith((".result", "gallery.picture")):
        policy = _RESULT
    else:
        policy = _OF_ENDPOINT.get(endpoint, _DASHBOARD)
    headers = response.headers
    headers.add("Content-Security-Policy", policy)
    headers.add("X-Content-Type-Options", "nosniff")
    # Tokens are in URLs, so other sites must never see those.
    headers.add("Referrer-Policy", "same-origin")
    headers.setdefault("Cache-Control", "no-store")
    return response
