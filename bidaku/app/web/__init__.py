"""The Flask app."""

from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

from flask import Flask

from bidaku.app.accounts import views as accounts
from bidaku.app.building import views as building
from bidaku.app.context import csrf
from bidaku.app.lab import Lab
from bidaku.app.operations import views as operations
from bidaku.app.participants import views as participants
from bidaku.app.results import views as results
from bidaku.app.tools import views as tools
from bidaku.app.web import errors, headers
from bidaku.app.web.public_address import PublicAddress
from bidaku.app.web.shortcuts import Shortcuts

PACKAGE = Path(__file__).parents[2]
MAX_REQUEST_BYTES = 1_000_000


def create_app(lab: Lab) -> Flask:
    app = Flask("bidaku", root_path=str(PACKAGE))
    public = urlsplit(lab.settings.url or "")
    app.config.update(
        SECRET_KEY=lab.secret,
        MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES,
        MAX_FORM_MEMORY_SIZE=MAX_REQUEST_BYTES,
        PERMANENT_SESSION_LIFETIME=timedelta(days=14),
        SESSION_COOKIE_NAME="bidaku",
        SESSION_COOKIE_PATH=public.path or "/",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=public.scheme == "https",
        WTF_CSRF_TIME_LIMIT=None,
    )
    app.extensions["lab"] = lab
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    for feature in (operations, building, tools, participants, accounts, results):
        feature.install(app)
    # These read the form, so they come after the features have set their limits on uploads.
    csrf.init_app(app)
    errors.install(app)
    headers.install(app)
    app.wsgi_app = Shortcuts(app)  # type: ignore[method-assign]
    if lab.settings.url:
        app.wsgi_app = PublicAddress(app.wsgi_app, lab.settings.url)  # type: ignore[method-assign]
    return app
