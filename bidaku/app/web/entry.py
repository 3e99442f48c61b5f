"""The ways into a run: a study's link, and the run's own. No GET changes anything."""

from functools import partial
from typing import Any

from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue
from pydantic import Field

from bidaku.app import enrolment, runs, studies
from bidaku.app.enrolment import TurnedAway
from bidaku.app.recruiters import RECRUITERS, BadLink, Identity, NotAccepted, Recruiter
from bidaku.app.screens import screen_of
from bidaku.app.studies import Launched
from bidaku.app.web.context import close_reader, lab, reader
from bidaku.app.web.exchanges import PageLoad, Ticket, json_body, json_reply
from bidaku.app.web.participant_html import page, render

pages = Blueprint("entry", __name__)


class _Consent(PageLoad):
    ticket: Ticket
    version: int = Field(ge=1)
    revision: int = Field(1, ge=1)


class _Resumption(PageLoad):
    resume: Ticket


@pages.route("/s/<link>", methods=["GET", "POST"])
def door(link: str) -> ResponseReturnValue:
    launched, recruiter = _behind(link)
    welcome = partial(_welcome, launched, link)
    try:
        who = recruiter.identify(request.args, launched.study.shared.recruitment)
        if request.method == "POST":
            return _enter(launched, who)
        if who and (token := enrolment.resumable(reader(), launched, who)):
            return redirect(url_for(".run", token=token), 303)
        enrolment.require_room(reader(), launched)
    except NotAccepted:
        return welcome(None, "accept_first")
    except BadLink:
        return welcome(None, "bad_link"), 400
    except TurnedAway as refusal:
        return welcome(who, refusal.reason), 429 if refusal.reason == "busy" else 200
    return welcome(who, None)


@pages.get("/s/<link>/declined")
def declined(link: str) -> ResponseReturnValue:
    launched, recruiter = _behind(link)
    way_back = recruiter.way_back("no-consent", None, "", launched.study.shared.recruitment)
    shown = {"way_back": way_back, "returnable": recruiter.returnable}
    return render("declined", design=launched.study.shared, **shown)


def _behind(link: str) -> tuple[Launched, Recruiter]:
    launched, name = studies.by_link(reader(), link) or abort(404)
    if not RECRUITERS[name].is_set_up(launched.study.shared.recruitment):
        abort(404)
    return launched, RECRUITERS[name]


def _enter(launched: Launched, who: Identity | None) -> ResponseReturnValue:
    """The page's script sends JSON. If that is refused it sends the form, to be shown why."""
    # Arrivals that each kept a connection while they wait for the disk would empty the pool.
    close_reader(None)
    given = json_body() if request.is_json else request.form.to_dict()
    if "resume" in given:
        token, load = _Resumption.read(given).resume, None
        enrolment.resume(lab(), token, who)
    else:
        consent = _Consent.read(given)
        load = consent.load
        token = enrolment.enrol(
            lab(),
            launched,
            consent.ticket,
            identity=who,
            consented_to=(consent.version, consent.revision),
            load=load,
        )
    if not request.is_json:
        return redirect(url_for(".run", token=token), 303)
    row = runs.by_token(reader(), token)
    # Any other run may be of an older version, or have answers waiting in the browser.
    is_new = load is not None and row.last_load == load
    return json_reply({"token": token, "screen": screen_of(reader(), row) if is_new else None})


def _welcome(launched: Launched, link: str, who: Identity | None, notice: str | None) -> bytes:
    if notice and request.is_json:
        abort(409, getattr(launched.study.shared.wording, notice))
    visit = {"ticket": enrolment.new_ticket(), **_memory(launched.id, who)}
    shown = {
        "link": link,
        "version": launched.version,
        "revision": launched.revision,
        "notice": notice,
    }
    can_join = notice in (None, "changed", "busy")
    return page("welcome", launched.version_id, launched.stamp, visit, can_join=can_join, **shown)


def _memory(study_id: int, who: Identity | None) -> dict[str, Any]:
    return {"memory": enrolment.memory_key(lab(), study_id, who), "recruited": who is not None}


@pages.get("/run/<token>")
def run(token: str) -> ResponseReturnValue:
    row = runs.by_token(reader(), token)
    visit = {"token": token}
    if row.kind == "person":
        visit |= _memory(row.study_id, runs.identity_of(reader(), row.id))
    return page("run", row.version_id, row.stamp, visit, is_preview=row.kind != "person")
