"""Everything that a participant's browser asks for. No GET changes anything."""

from functools import partial
from typing import Annotated, Any

from flask import Blueprint, Response, abort, redirect, request, send_file, url_for
from flask.typing import ResponseReturnValue
from pydantic import Field
from pydantic_core import from_json, to_json
from sqlalchemy import select

from bidaku.app import enrolment, runs, schema, studies
from bidaku.app.answers import Answer, save_answer
from bidaku.app.enrolment import TurnedAway
from bidaku.app.media import SERVED
from bidaku.app.recruiters import RECRUITERS, BadLink, Identity, NotAccepted, Recruiter
from bidaku.app.screens import feedback, screen, screen_of
from bidaku.app.studies import Launched
from bidaku.app.web import participant_code
from bidaku.app.web.context import close_reader, lab, reader
from bidaku.app.web.participant_html import page, render
from bidaku.errors import UserError
from bidaku.options import Options
from bidaku.study.tasks.base import Typed

pages = Blueprint("participant", __name__)
Ticket = Annotated[str, Field(pattern=r"^[\w-]{16,64}$")]


class _PageLoad(Options):
    load: int | None = Field(None, ge=0, le=10**9)
    """A number that a page draws, so that its repeated requests count as one load."""


class _Consent(_PageLoad):
    ticket: Ticket
    version: int = Field(ge=1)


class _Resumption(_PageLoad):
    resume: Ticket


class _PilotArrival(Options):
    key: Ticket
    ticket: Ticket
    learner: Typed


@pages.get("/healthz")
def health() -> ResponseReturnValue:
    reader().execute(select(schema.facts.c.name).limit(1)).all()
    return {"status": "ok"}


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
    given = _body() if request.is_json else request.form.to_dict()
    if "resume" in given:
        token, load = _Resumption.read(given).resume, None
        enrolment.resume(lab(), token, who)
    else:
        consent = _Consent.read(given)
        load = consent.load
        token = enrolment.enrol(
            lab(), launched, consent.ticket, identity=who, consented_to=consent.version, load=load
        )
    if not request.is_json:
        return redirect(url_for(".run", token=token), 303)
    row = runs.by_token(reader(), token)
    # Any other run may be of an older version, or have answers waiting in the browser.
    is_new = load is not None and row.last_load == load
    return _json({"token": token, "screen": screen_of(reader(), row) if is_new else None})


def _welcome(launched: Launched, link: str, who: Identity | None, notice: str | None) -> bytes:
    if notice and request.is_json:
        abort(409, getattr(launched.study.shared.wording, notice))
    visit = {"ticket": enrolment.new_ticket(), **_memory(launched.id, who)}
    shown = {"link": link, "version": launched.version, "notice": notice}
    can_join = notice in (None, "changed", "busy")
    return page("welcome", launched.version_id, launched.stamp, visit, can_join=can_join, **shown)


def _memory(study_id: int, who: Identity | None) -> dict[str, Any]:
    return {"memory": enrolment.memory_key(lab(), study_id, who), "recruited": who is not None}


@pages.post("/pilot")
def pilot() -> ResponseReturnValue:
    arrival = _PilotArrival.read(_body())
    with lab().database.read() as connection:
        launched = studies.find(connection, schema.studies.c.pilot_key == arrival.key)
    if launched is None:
        raise UserError("No study here has that pilot key. Copy it from the study's Models page.")
    token = enrolment.enrol(lab(), launched, arrival.ticket, "simulated", learner=arrival.learner)
    return {"token": token}


@pages.get("/run/<token>")
def run(token: str) -> ResponseReturnValue:
    row = runs.by_token(reader(), token)
    visit = {"token": token}
    if row.kind == "person":
        visit |= _memory(row.study_id, runs.identity_of(reader(), row.id))
    return page("run", row.version_id, row.stamp, visit, is_preview=row.kind != "person")


@pages.route("/run/<token>/screen", methods=["GET", "POST"])
def next_screen(token: str) -> ResponseReturnValue:
    """A page's first request is a POST, which records that the page was loaded."""
    if request.method == "POST":
        load = _PageLoad.read(_body() if request.data else {}).load
        lab().database.write_briefly(partial(runs.count_page_load, token=token, load=load))
    with lab().database.snapshot() as connection:
        return _json(screen(connection, token))


@pages.post("/run/<token>/answers")
def answers(token: str) -> ResponseReturnValue:
    answer = Answer.read(_body())
    lab().database.write_briefly(partial(save_answer, token=token, answer=answer))
    return _json({"stored": answer.trial})


@pages.get("/run/<token>/feedback/<int(max=1000000):trial>")
def trial_feedback(token: str, trial: int) -> ResponseReturnValue:
    return feedback(reader(), token, trial)


@pages.post("/run/<token>/skip")
def skip(token: str) -> ResponseReturnValue:
    with lab().database.write() as connection:
        runs.skip_phase(connection, token)
    return {"status": "skipped"}


@pages.post("/run/<token>/quit")
def quit_run(token: str) -> ResponseReturnValue:
    with lab().database.write() as connection:
        runs.quit_run(connection, runs.by_token(connection, token).id)
        return screen(connection, token)


@pages.get("/media/<name>")
def media(name: str) -> ResponseReturnValue:
    path = lab().media.find(name)
    if path is None or path.suffix not in SERVED:
        abort(404)
    response = send_file(path, SERVED[path.suffix])
    response.headers["Cache-Control"] = participant_code.FOR_EVER
    return response


@pages.get("/code/<edition>/<path:name>")
def code(edition: str, name: str) -> ResponseReturnValue:
    return participant_code.reply(edition, name)


def _json(content: dict[str, Any]) -> Response:
    return Response(to_json(content), mimetype="application/json")


def _body() -> dict[str, Any]:
    body = request.get_data()
    # The browser gives up on an answer that is refused, but sends this one again.
    if len(body) < (request.content_length or 0):
        abort(408, "Only part of the request arrived. Send it again.")
    try:
        content = from_json(body)
    except ValueError as error:
        raise UserError(f"The request is not valid JSON: {error}.") from None
    if not isinstance(content, dict):
        raise UserError("The request should be a JSON object.")
    return content
