"""The gallery of built-in designs: each one's picture, a minute's try, and a study made from it."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from flask import Blueprint, Response, abort, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import generate_csrf

from bidaku.app.accounts.access import for_users
from bidaku.app.building import lifecycle
from bidaku.app.building.preview import built_in
from bidaku.app.building.preview.playing import split_name
from bidaku.app.building.views.preview import from_side_process, player_page
from bidaku.app.context import reader
from bidaku.app.participants.views.exchanges import json_body
from bidaku.app.storage.media import SERVED
from bidaku.study.gallery import ENTRIES, TOPICS, Entry, built_in_study

T = TypeVar("T")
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
    entry, name = _entry(design), lifecycle.free_name(reader(), design)
    study = built_in_study(design)
    return render_template("gallery/about.html", entry=entry, study=study, free_name=name)


@pages.get("/<design>/picture.svg")
@for_users
def picture(design: str) -> ResponseReturnValue:
    reply = Response(_picture(design), mimetype="image/svg+xml")
    reply.headers["Cache-Control"] = "private, no-cache"
    reply.add_etag()
    return reply.make_conditional(request)


@pages.get("/<design>/try")
@for_users
def short_run(design: str) -> ResponseReturnValue:
    return render_template("gallery/try.html", entry=_entry(design), study=built_in_study(design))


@pages.get("/<design>/screen/")
@for_users
def screen(design: str) -> ResponseReturnValue:
    setup = {"trials": _drawn(built_in.trials, design), "csrf": generate_csrf()}
    setup["marks"] = url_for(".mark", design=design)
    shared = built_in_study(design).shared
    return player_page(shared.wording, shared.title, setup)


@pages.get("/<design>/media/<file>")
@for_users
def media(design: str, file: str) -> ResponseReturnValue:
    suffix, content = _drawn(built_in.media, design, *split_name(file))
    # The player asks for each file twice.
    headers = {"Cache-Control": "private, max-age=600"}
    return Response(content, mimetype=SERVED[suffix], headers=headers)


@pages.post("/<design>/mark")
@for_users
def mark(design: str) -> ResponseReturnValue:
    answer = json_body()
    return _drawn(built_in.feedback, design, str(answer.get("trial")), answer.get("response"))


def _entry(design: str) -> Entry:
    return ENTRIES.get(design) or abort(404)


@cache
def _picture(design: str) -> str:
    return _drawn(built_in.picture, design)


def _drawn(function: Callable[..., T], design: str, *arguments: Any) -> T:
    return from_side_process(function, _entry(design).name, *arguments)
