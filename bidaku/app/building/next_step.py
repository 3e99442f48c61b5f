"""How far a study has got, which decides what its first page says to do next."""

from typing import Literal

from sqlalchemy import Connection

from bidaku.app.building import lifecycle
from bidaku.app.building.drafts import WorkingCopy
from bidaku.app.building.problems.listing import problems_of
from bidaku.app.building.unfinished import has_trials, to_finish
from bidaku.app.lab import Lab
from bidaku.app.participants.counts import Counts, count_runs
from bidaku.app.participants.runs import Kind
from bidaku.app.storage.database import Record
from bidaku.app.studies import Launched

DraftStep = Literal["busy", "mistake", "empty", "unwritten", "unchecked", "checked", "tried"]
RecruitingStep = Literal["nobody", "running", "full", "paused", "closed"]


def draft_step(lab: Lab, user: Record, copy: WorkingCopy) -> DraftStep:
    with lab.database.read() as connection:
        status = lifecycle.status_of(lab, connection, user, copy)
        is_tried = has_runs(connection, copy.launched, "preview")
    if status.is_busy:
        return "busy"
    if status.problem or not status.study:
        return "mistake"
    if not any(has_trials(cell.design) for cell in status.study.cells):
        return "empty"
    if copy.changed and any(x.severity == "mistake" for x in problems_of(lab, copy)):
        return "mistake"
    if to_finish(status.study):
        return "unwritten"
    if copy.changed:
        return "unchecked"
    return "tried" if is_tried else "checked"


def recruiting_step(launched: Launched, people: Counts) -> RecruitingStep:
    if launched.state == "closed":
        return "closed"
    if all(runs["complete"] >= cell.design.participants_per_cell for cell, runs in people.cells):
        return "full"
    if launched.state == "paused":
        return "paused"
    return "running" if people.total.total() else "nobody"


def has_runs(connection: Connection, launched: Launched, kind: Kind) -> bool:
    return bool(count_runs(connection, launched, kind).total.total())
