"""Nearly all of a crowd's requests are answers, sounds and code. These are served in front of
Flask, whose contexts and hooks would cost as much as the work itself.

Each is also an ordinary view, which takes any request that is at all unusual.
"""

import re
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask
from pydantic_core import to_json
from werkzeug.test import run_wsgi_app

from bidaku.app.participants.answers import Answer
from bidaku.app.participants.views import browser_code, media, run
from bidaku.app.participants.views.exchanges import whole_json
from bidaku.app.web.headers import FOR_PARTICIPANTS

_ANSWERS = re.compile(r"/run/([0-9a-f]{32})/answers")
_SMALL = re.compile(r"[0-9]{1,4}")
_SOUNDS = re.compile(r"names=([0-9a-z.,]+)")
_MOST_KEPT = 256
_RECEIPT = [("Content-Type", "application/json"), ("Cache-Control", "no-store")]

_Reply = tuple[list[tuple[str, str]], Iterable[bytes]]


class Shortcuts:
    def __init__(self, app: Flask) -> None:
        self._app = app
        self._usual: WSGIApplication = app.wsgi_app
        self._code: dict[tuple[str, ...], _Reply] = {}

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        method, path = environ["REQUEST_METHOD"], environ.get("PATH_INFO", "")
        if method == "GET" and path.startswith("/code/"):
            return self._kept_code(environ, start_response)
        try:
            reply = self._answer(environ) if method == "POST" else self._sounds(environ)
        except Exception as error:
            return self._failure(error, environ)(environ, start_response)
        if reply is None:
            return self._usual(environ, start_response)
        start_response("200 OK", [*reply[0], *FOR_PARTICIPANTS])
        return reply[1]

    def _answer(self, environ: WSGIEnvironment) -> _Reply | None:
        found, length = _ANSWERS.fullmatch(environ["PATH_INFO"]), environ.get("CONTENT_LENGTH", "")
        is_json = environ.get("CONTENT_TYPE") == "application/json"
        if not (found and is_json and _SMALL.fullmatch(length)):
            return None
        body, agent = environ["wsgi.input"].read(int(length)), environ.get("HTTP_USER_AGENT", "")
        answer = Answer.read(whole_json(body, int(length)))
        receipt = to_json(run.store(self._app.extensions["lab"], found[1], answer, agent))
        return [*_RECEIPT, ("Content-Length", str(len(receipt)))], [receipt]

    def _sounds(self, environ: WSGIEnvironment) -> _Reply | None:
        is_asked = (environ["REQUEST_METHOD"], environ["PATH_INFO"]) == ("GET", "/media/together")
        if not (is_asked and (found := _SOUNDS.fullmatch(environ.get("QUERY_STRING", "")))):
            return None
        return media.sounds_together(self._app, found[1])

    def _kept_code(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        """Whatever a browser may keep for good, so may we."""
        key = tuple(
            environ.get(x, "") for x in ("PATH_INFO", "QUERY_STRING", "HTTP_ACCEPT_ENCODING")
        )
        status = "200 OK"
        if (reply := self._code.get(key)) is None:
            body, status, headers = run_wsgi_app(self._usual, environ, buffered=True)
            reply = list(headers), body
            if headers["Cache-Control"] == browser_code.FOR_EVER and "Set-Cookie" not in headers:
                if len(self._code) >= _MOST_KEPT:
                    self._code.clear()
                self._code[key] = reply
        start(status, list(reply[0]))
        return reply[1]

    def _failure(self, error: Exception, environ: WSGIEnvironment) -> WSGIApplication:
        """Return the reply that the view would have given."""
        app = self._app
        with app.request_context(environ):
            try:
                return app.finalize_request(app.handle_user_exception(error))
            except Exception as unhandled:
                return app.handle_exception(unhandled)
