"""The gallery of built-in designs, from which a study is begun."""

from functools import cache

from flask import Blueprint, Response, abort, render_template, request
from flask.typing import ResponseReturnValue

from bidaku.app.accounts.access import for_users
from bidaku.app.building import lifecycle
from bidaku.app.context import reader
from bidaku.study.gallery import ENTRIES, TOPICS, built_in_study
from bidaku.study.gallery.storyboard import storyboard

pages = Blueprint("gallery", __name__, url_prefix="/new")


@pages.get("")
@for_users
def index() -> ResponseReturnValue:
    """No study is read for this page, and its pictures follow."""
    name = lifecycle.free_name(reader(), "my-study")
    return render_template("gallery/index.html", topics=TOPICS, free_name=name)


@pages.get("/<design>")
@for_users
def about(design: str) -> ResponseReturnValue:
    entry = ENTRIES.get(design) or abort(404)
    name = lifecycle.free_name(reader(), design)
    study = built_in_study(design)
    return render_template("gallery/about.html", entry=entry, study=study, free_name=name)


@pages.get("/<design>/picture.svg")
@for_users
def picture(design: str) -> ResponseReturnValue:
    entry = ENTRIES.get(design) or abort(404)
    reply = Response(_storyboard(entry.name), mimetype="image/svg+xml")
    reply.headers["Cache-Control"] = "private, no-cache"
    reply.add_etag()
    return reply.make_conditional(request)


@cache
def _storyboard(design: str) -> str:
    return storyboard(built_in_study(design))


@pages.get("/<design>/try")
@for_users
def short_run(design: str) -> ResponseReturnValue:
    abort(404)
