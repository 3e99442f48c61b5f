"""What a run's page is told: the trials to show next, or how the run has ended."""

from typing import Any

from sqlalchemy import Connection

from bidaku.app import studies
from bidaku.app.participants import runs
from bidaku.app.participants.answers import ForeignAnswer, task_of
from bidaku.app.participants.endings import last_screen
from bidaku.app.participants.links import sittings
from bidaku.app.participants.links.waiting import settled_trials, with_game
from bidaku.app.participants.pools import ANSWERED_TRIALS, stored_trial
from bidaku.app.storage.database import Record
from bidaku.app.storage.schema import responses
from bidaku.study import Study


def screen(connection: Connection, token: str) -> dict[str, Any]:
    return screen_of(connection, runs.by_token(connection, token))


def screen_of(connection: Connection, run: Record) -> dict[str, Any]:
    study = studies.frozen_study(connection, run.version_id, run.stamp)
    design = study.cells[run.cell].design
    if run.status in runs.UNDER_WAY:
        shown = _trials(connection, run, study)
    else:
        shown = last_screen(connection, run)
    return with_game(connection, run, design, shown) if design.matcher else shown


def _trials(connection: Connection, run: Record, study: Study) -> dict[str, Any]:
    studies.require_tasks(study)
    rows = runs.unanswered(connection, run)
    shown = {"status": "active", "length": run.length, "reloaded": run.page_loads > 1}
    if any(phase.response_kind == "recording" for phase in study.cells[run.cell].design.phases):
        shown["records"] = True
    if run.kind == "simulated":
        # A model cannot listen, so it is given the text. Only the pilot key starts such a run.
        shown["levels"] = dict(study.cells[run.cell].levels)
        shown["plan"] = [run.variant, run.plan_number]
        shown["settled"] = list(map(vars, settled_trials(connection, run, study)))
        return shown | {"trials": [vars(stored_trial(row)) for row in rows]}
    return shown | {"trials": [_without_secrets(row) for row in rows]}


def feedback(connection: Connection, token: str, trial: int) -> dict[str, Any]:
    """Return a trial's feedback, if it gives any and its answer is stored.

    An earlier sitting's is over: it would be a crib, and an ID alone can begin a later sitting.
    """
    run = runs.by_token(connection, token)
    row = connection.execute(
        ANSWERED_TRIALS.where(responses.c.run_id == run.id, responses.c.trial == trial)
    ).first()
    if row is None or not row.detail["display"].get("feedback") or _is_past(connection, run, row):
        raise ForeignAnswer(f"There is no feedback for trial {trial}.")
    answered = stored_trial(row)
    solution = task_of(connection, token, answered).solution(answered)
    return {"correct": row.correct, "scores": row.scores, **solution}


def _is_past(connection: Connection, run: Record, trial: Record) -> bool:
    number = sittings.last_begun(sittings.latest(connection, run.id))
    return number > 1 and int(trial.detail["properties"]["sitting"]) < number


def _without_secrets(trial: Record) -> dict[str, Any]:
    detail = trial.detail
    return {
        "number": trial.number,
        "task": trial.task,
        "retry": trial.attempt > 1
        and trial.phase_trial == 1
        and "continues" not in detail["display"],
        "display": detail["display"],
        "audio": detail["audio"],
        "images": detail["images"],
    }
