"""What a run's page asks for as the run goes on. No GET changes anything."""

from functools import partial
from typing import Any

from flask import Blueprint, current_app, request
from flask.blueprints import BlueprintSetupState
from flask.typing import ResponseReturnValue
from pydantic import Field

from bidaku.app import studies
from bidaku.app.context import lab, reader
from bidaku.app.lab import Lab
from bidaku.app.participants import enrolment, runs
from bidaku.app.participants.answers import Answer, save_answer
from bidaku.app.participants.devices import DeviceReport
from bidaku.app.participants.links.blocks import skip_phase
from bidaku.app.participants.long_polls import LongPolls
from bidaku.app.participants.recordings import Recording
from bidaku.app.participants.screens import feedback, screen
from bidaku.app.participants.views import browser_code
from bidaku.app.participants.views.exchanges import (
    PageLoad,
    Ticket,
    json_body,
    json_reply,
    try_again_later,
)
from bidaku.app.storage import schema
from bidaku.errors import UserError
from bidaku.options import Options
from bidaku.tasks.responses import Typed
from bidaku.tasks.stored import TaskUnavailable

pages = Blueprint("participant", __name__)
pages.register_error_handler(TaskUnavailable, try_again_later)


class _PilotArrival(Options):
    key: Ticket
    ticket: Ticket
    learner: Typed


class _Wait(Options):
    cue: str | None = Field(None, pattern=r"^[ -~]{0,200}$")
    """That of the screen which the page has. Without one, the reply comes at once."""
    played: int = Field(0, ge=0)
    """That of the screen's outcome."""


@pages.record_once
def _install_long_polls(state: BlueprintSetupState) -> None:
    state.app.extensions["long_polls"] = LongPolls(state.app.extensions["lab"].database)


@pages.post("/pilot")
def pilot() -> ResponseReturnValue:
    arrival = _PilotArrival.read(json_body())
    with lab().database.read() as connection:
        launched = studies.find(connection, schema.studies.c.pilot_key == arrival.key)
    if launched is None:
        raise UserError("No study here has that pilot key. Copy it from the study's Models page.")
    try:
        token = enrolment.enrol(
            lab(), launched, arrival.ticket, "simulated", learner=arrival.learner
        )
    except enrolment.TurnedAway as refusal:
        return {"turned_away": refusal.reason}
    return {"token": token}


@pages.route("/run/<token>/screen", methods=["GET", "POST"])
def next_screen(token: str) -> ResponseReturnValue:
    """A page's first request is a POST, which records that the page was loaded."""
    if request.method == "POST":
        load = PageLoad.read(json_body() if request.data else {}).load
        lab().database.write_briefly(partial(runs.count_page_load, token=token, load=load))
    with lab().database.snapshot() as connection:
        return json_reply(screen(connection, token))


@pages.post("/run/<token>/wait")
def wait(token: str) -> ResponseReturnValue:
    polls: LongPolls = current_app.extensions["long_polls"]
    known = _Wait.read(json_body())
    return json_reply(polls.next_screen(token, known.cue, known.played))


@pages.post("/run/<token>/answers")
def answers(token: str) -> ResponseReturnValue:
    return json_reply(store(lab(), token, Answer.read(json_body()), request.user_agent.string))


def store(
    lab: Lab, token: str, answer: Answer, user_agent: str, recording: Recording | None = None
) -> dict[str, Any]:
    """Store an answer, and return its receipt."""
    had_another = lab.database.write_briefly(
        lambda connection: save_answer(connection, token, answer, user_agent, recording)
    )
    return {"stored": answer.trial} | ({"already_answered": True} if had_another else {})


@pages.post("/run/<token>/device")
def device(token: str) -> ResponseReturnValue:
    report, user_agent = DeviceReport.read(json_body()), request.user_agent.string
    record = partial(runs.record_device, token=token, report=report, user_agent=user_agent)
    lab().database.write_briefly(record)
    return {"recorded": True}


@pages.get("/run/<token>/feedback/<int(max=1000000):trial>")
def trial_feedback(token: str, trial: int) -> ResponseReturnValue:
    return feedback(reader(), token, trial)


@pages.post("/run/<token>/skip")
def skip(token: str) -> ResponseReturnValue:
    with lab().database.write() as connection:
        skip_phase(connection, token)
    return {"status": "skipped"}


@pages.post("/run/<token>/quit")
def quit_run(token: str) -> ResponseReturnValue:
    with lab().database.write() as connection:
        runs.quit_run(connection, runs.by_token(connection, token).id)
        return screen(connection, token)


@pages.get("/code/<edition>/<path:name>")
def code(edition: str, name: str) -> ResponseReturnValue:
    return browser_code.reply(edition, name)
