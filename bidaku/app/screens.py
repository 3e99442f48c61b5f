"""What a run's page is told: the trials to show next, or how the run has ended."""

from dataclasses import asdict
from typing import Any

from sqlalchemy import Connection

from bidaku.app import runs, studies
from bidaku.app.answers import ForeignAnswer
from bidaku.app.database import Record
from bidaku.app.export import ANSWERED
from bidaku.app.pools import stored_trial
from bidaku.app.recruiters import RECRUITERS
from bidaku.app.schema import responses
from bidaku.study.markdown import to_html
from bidaku.study.tasks import TASKS


def screen(connection: Connection, token: str) -> dict[str, Any]:
    return screen_of(connection, runs.by_token(connection, token))


def screen_of(connection: Connection, run: Record) -> dict[str, Any]:
    if run.status not in runs.UNDER_WAY:
        return {"status": run.status, "trials": [], "ending": _ending(connection, run)}
    rows = runs.unanswered(connection, run)
    shown = {"status": "active", "length": run.length, "reloaded": run.page_loads > 1}
    if run.kind == "simulated":
        # A model cannot listen, so it is given the text. Only the pilot key starts such a run.
        study = studies.frozen_study(connection, run.version_id, run.stamp)
        shown["levels"] = dict(study.cells[run.cell].levels)
        shown["plan"] = [run.variant, run.plan_number]
        return shown | {"trials": [vars(stored_trial(row)) for row in rows]}
    return shown | {"trials": [_without_secrets(row) for row in rows]}


def feedback(connection: Connection, token: str, trial: int) -> dict[str, Any]:
    """Only for a trial that gives feedback, and only once its answer is stored."""
    run = runs.by_token(connection, token)
    row = connection.execute(
        ANSWERED.where(responses.c.run_id == run.id, responses.c.trial == trial)
    ).first()
    if row is None or not row.detail["display"].get("feedback"):
        raise ForeignAnswer(f"There is no feedback for trial {trial}.")
    solution = TASKS[row.task].solution(stored_trial(row))
    return {"correct": row.correct, "scores": row.scores, **solution}


def _without_secrets(trial: Record) -> dict[str, Any]:
    detail = trial.detail
    return {
        "number": trial.number,
        "task": trial.task,
        "retry": trial.attempt > 1 and trial.phase_trial == 1,
        "display": detail["display"],
        "audio": detail["audio"],
        "images": detail["images"],
    }


def _ending(connection: Connection, run: Record) -> dict[str, Any]:
    design = studies.frozen_study(connection, run.version_id, run.stamp).cells[run.cell].design
    ending: dict[str, Any] = {}
    if run.status == "complete":
        ending = {"code": run.code, "debrief": to_html(design.debrief)}
    if who := runs.identity_of(connection, run.id):
        settings = studies.recruitment_of(connection, run.version_id)
        recruiter = RECRUITERS[who.recruiter]
        way_back = recruiter.way_back(run.status, who, run.code, settings)
        ending |= {"returnable": recruiter.returnable, "way_back": way_back and asdict(way_back)}
    return ending
