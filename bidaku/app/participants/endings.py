"""The last screen of a run or a sitting: its code, the way back to the recruiter, and what next."""

from typing import Any

from sqlalchemy import Connection, exists, select

from bidaku.app import studies
from bidaku.app.participants import runs
from bidaku.app.participants.links import sittings
from bidaku.app.participants.page_pictures import page_html
from bidaku.app.participants.recruiters import PAID, RECRUITERS, Ending, Recruiter
from bidaku.app.storage.database import Record
from bidaku.app.storage.schema import responses, trials
from bidaku.study.materials import DEBRIEF
from bidaku.study.settings.recruitment import Recruitment
from bidaku.tasks.presentation.markdown import to_html


def last_screen(connection: Connection, run: Record) -> dict[str, Any]:
    """Return the screen of a run that is not under way."""
    design = runs.cell_of(connection, run).design
    sitting = sittings.latest(connection, run.id) if design.sittings else None
    status = sittings.status_of(run, sitting)
    ending: dict[str, Any] = {}
    outcome: Ending = run.status
    if sitting and status in ("paused", "missed"):
        outcome, ending["code"] = "complete", sitting.code
    if sitting and status == "paused":
        text = to_html(design.sittings[sitting.number - 2].text)
        about = {"text": text, "at_once": run.kind == "preview"}
        ending["sitting"] = sittings.window(sitting) | about
    if status in PAID:
        ending["code"] = run.code
    if status in (*PAID, "missed"):
        ending["debrief"] = page_html(connection, run.version_id, run.cell, DEBRIEF, design.debrief)
    number = sittings.last_begun(sitting)
    who = runs.identity_of(connection, run.id)
    if who and not ("code" in ending and _is_unearned(connection, run, number)):
        recruiter = RECRUITERS[who.recruiter]
        settings = _settings(connection, run, recruiter, number)
        ending |= recruiter.directions(outcome, who, ending.get("code", run.code), settings)
        if not ending["returnable"]:
            # A page of the first release, still open after an upgrade, knows it by this name.
            ending["way_back"] = ending["completion_link"]
    return {"status": status, "trials": [], "ending": ending}


def _settings(
    connection: Connection, run: Record, recruiter: Recruiter, number: int
) -> Recruitment:
    """Return the recruiter's settings for a sitting, as the run's version has them.

    A later sitting's are often added after the first has been taken, and so perhaps only to a
    newer version.
    """
    own = studies.recruitment_of(connection, run.version_id)
    if number == 1 or own.has_sitting(number, recruiter.name):
        return own.of_sitting(number)
    current = studies.with_id(connection, run.study_id).study.shared.recruitment
    return own.model_copy(update={"later_sittings": current.later_sittings}).of_sitting(number)


def _is_unearned(connection: Connection, run: Record, sitting: int) -> bool:
    """Anybody can open a recruiter's preview, and must earn no code by skipping or hurrying."""
    if run.kind != "preview":
        return False
    is_answered = exists().where(responses.c.run_id == run.id, responses.c.trial == trials.c.number)
    due = select(trials.c.number).filter_by(plan_id=run.plan_id, attempt=1)
    if run.status == "paused":
        due = due.where(trials.c.number < run.open_first)
    return sitting > 1 or connection.execute(due.where(~is_answered).limit(1)).first() is not None
