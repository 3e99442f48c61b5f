"""Everything that a participant's browser asks for. No GET changes anything."""

from functools import partial
from typing import Annotated, Any

from flask import Blueprint, Response, abort, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue
from pydantic import Field
from pydantic_core import from_json
from sqlalchemy import select

from bidaku.app import enrolment, runs, schema, studies
from bidaku.app.answers import Answer, save_answer
from bidaku.app.enrolment import TurnedAway
from bidaku.app.media import SERVED
from bidaku.app.recruiters import RECRUITERS, BadLink, Identity, NotAccepted, Recruiter
from bidaku.app.screens import feedback, screen
from bidaku.app.studies import Launched
from bidaku.app.web import participant_code
from bidaku.app.web.context import lab, reader
from bidaku.errors import UserError
from bidaku.options import Options
from bidaku.study.markdown import to_html
from bidaku.study.tasks.base import Typed

pages = Blueprint("participant", __name__)
Ticket = Annotated[str, Field(pattern=r"^[\w-]{16,64}$")]
_YEAR = 365 * 24 * 3600


class _Consent(Options):
    ticket: Ticket
    version: int


class _Resumption(Options):
    resume: Ticket


class _PageLoad(Options):
    load: int | None = Field(None, ge=0, le=10**9)


class _PilotArrival(Options):
    key: Ticket
    ticket: Ticket
    learner: Typed


@pages.context_processor
def _code_for_pages() -> dict[str, Any]:
    return {"code": participant_code}


@pages.get("/healthz")
def health() -> ResponseReturnValue:
    reader().execute(select(schema.facts.c.name).limit(1)).all()
    return {"status": "ok"}


@pages.route("/s/<link>", methods=["GET", "POST"])
def door(link: str) -> ResponseReturnValue:
    launched, recruiter = _behind(link)
    try:
        who = recruiter.identify(request.args, launched.study.shared.recruitment)
        if "resume" in request.form:
            earlier = _Resumption.read(request.form.to_dict()).resume
            enrolment.resume(lab(), earlier, who)
            return redirect(url_for(".run", token=earlier), 303)
        token = _enrol(launched, who) if request.method == "POST" else _peek(launched, who)
    except NotAccepted:
        return _welcome(launched, None, "accept_first", consent=True)
    except BadLink:
        return _welcome(launched, None, "bad_link"), 400
    except TurnedAway as refusal:
        can_retry = refusal.reason in ("changed", "busy")
        page = _welcome(launched, who, refusal.reason, consent=can_retry, can_join=can_retry)
        return page, 429 if refusal.reason == "busy" else 200
    if token is None:
        return _welcome(launched, who, None, consent=True, can_join=True)
    return redirect(url_for(".run", token=token), 303)


@pages.get("/s/<link>/declined")
def declined(link: str) -> ResponseReturnValue:
    launched, recruiter = _behind(link)
    way_back = recruiter.way_back("no-consent", None, "", launched.study.shared.recruitment)
    shown = {"way_back": way_back, "returnable": recruiter.returnable}
    return render_template("participant/declined.html", design=launched.study.shared, **shown)


def _behind(link: str) -> tuple[Launched, Recruiter]:
    with lab().database.read() as connection:
        launched, name = studies.by_link(connection, link) or abort(404)
    recruiter = RECRUITERS[name]
    return (
        (launched, recruiter)
        if recruiter.is_set_up(launched.study.shared.recruitment)
        else abort(404)
    )


def _peek(launched: Launched, who: Identity | None) -> str | None:
    if who and (token := enrolment.resumable(reader(), launched, who)):
        return token
    enrolment.require_room(reader(), launched)
    return None


def _enrol(launched: Launched, who: Identity | None) -> str:
    consent = _Consent.read(request.form.to_dict())
    return enrolment.enrol(
        lab(), launched, consent.ticket, identity=who, consented_to=consent.version
    )


def _welcome(
    launched: Launched,
    who: Identity | None,
    notice: str | None,
    *,
    consent: bool = False,
    can_join: bool = False,
) -> str:
    design = launched.study.shared
    return render_template(
        "participant/welcome.html",
        design=design,
        notice=notice and getattr(design.wording, notice),
        consent=to_html(design.consent.text) if consent and design.consent else "",
        ticket=enrolment.new_ticket() if can_join else None,
        version=launched.version,
        memory=enrolment.memory_key(lab(), launched.id, who),
    )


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
    design = studies.frozen_study(reader(), row.version_id, row.stamp).shared
    who = runs.identity_of(reader(), row.id)
    setup = {
        "token": token,
        "memory": enrolment.memory_key(lab(), row.study_id, who) if row.kind == "person" else None,
        "recruited": who is not None,
        "wording": vars(design.wording),
    }
    return render_template("participant/run.html", design=design, kind=row.kind, setup=setup)


@pages.route("/run/<token>/screen", methods=["GET", "POST"])
def next_screen(token: str) -> ResponseReturnValue:
    """A page's first request is a POST, which records that the page was loaded."""
    if request.method == "POST":
        load = _PageLoad.read(_body() if request.data else {}).load
        lab().database.write_briefly(partial(runs.count_page_load, token=token, load=load))
    with lab().database.snapshot() as connection:
        return screen(connection, token)


@pages.post("/run/<token>/answers")
def answers(token: str) -> ResponseReturnValue:
    answer = Answer.read(_body())
    lab().database.write_briefly(partial(save_answer, token=token, answer=answer))
    return Response(f'{{"stored":{answer.trial}}}', mimetype="application/json")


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
    return _to_keep(send_file(path, SERVED[path.suffix], max_age=_YEAR))


@pages.get("/code/<edition>/<path:name>")
def code(edition: str, name: str) -> ResponseReturnValue:
    if name not in participant_code.names():
        abort(404)
    path = participant_code.STATIC / name
    # A page that was opened just before an upgrade still asks for the last edition.
    if edition.removesuffix("-spare") != participant_code.edition():
        return send_file(path)
    return _to_keep(send_file(path, max_age=_YEAR))


def _to_keep(response: Response) -> Response:
    response.cache_control.immutable = True
    return response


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
