"""The job that checks a working copy in full, as its launch would, a moment after it changes."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import Connection, select

from bidaku.analysis.declared.check import check_analyses
from bidaku.app import jobs, studies
from bidaku.app.building import drafts, lifecycle
from bidaku.app.building.copy_files import CopyFiles
from bidaku.app.building.drafts import WorkingCopy
from bidaku.app.building.preview.drawing import Drawing
from bidaku.app.building.preview.faults import Fault
from bidaku.app.building.problems.rows import row_faults
from bidaku.app.jobs import Outcome
from bidaku.app.lab import Lab
from bidaku.app.storage.database import Record
from bidaku.app.storage.schema import users
from bidaku.errors import UserError
from bidaku.study import review

_SEEN_AT_ONCE = ("misread-file",)
_MORE_MISTAKES_SECONDS = 20


class Reviewed(NamedTuple):
    faults: Sequence[Fault]
    """Those of the last review. They stay until the next one has not found them."""
    is_current: bool


def reviewed(lab: Lab, connection: Connection, copy: WorkingCopy) -> Reviewed:
    last, done = jobs.of_topic(lab, connection, _topic(copy))
    names = _phase_names(CopyFiles.of(copy, lab.media))
    stored = (Fault.from_stored(each, names) for each in (done.result["faults"] if done else ()))
    faults = [each for each in stored if each]
    if last and last.state == "failed" and last.arguments["copy"] == copy.stamp:
        failure = Fault("warning", last.problem, title="The design check could not be made")
        return Reviewed([*faults, failure], is_current=True)
    return Reviewed(faults, bool(done and done.result["copy"] == copy.stamp))


def queue_review(lab: Lab, connection: Connection, user: Record, copy: WorkingCopy) -> None:
    if not reviewed(lab, connection, copy).is_current:
        owners = {"study_id": copy.launched.id, "user_id": user.id}
        jobs.submit(lab, "check", _topic(copy), {"copy": copy.stamp}, **owners)


def review_copy(lab: Lab, job: Record) -> Outcome:
    """Review the copy as it is now, which may be later than the one that was asked about."""
    with lab.database.read() as connection:
        copy = drafts.working_copy(connection, studies.with_id(connection, job.study_id))
        user = connection.execute(select(users).filter_by(id=job.user_id)).one()
        earlier = reviewed(lab, connection, copy).faults
    contents, faults, plain_to_see = CopyFiles.of(copy, lab.media), None, set()
    try:
        with lab.database.read() as connection:
            study = lifecycle.read_study(lab, connection, user, copy)
        faults = [
            Fault.of_finding(each)
            for each in review(study).findings
            if each.severity != "note" and not each.accepted and each.name not in _SEEN_AT_ONCE
        ]
        check_analyses(study)
    except UserError as error:
        if faults is None:
            # No warning can be looked for past a mistake, so none is taken to be mended.
            faults = [*_mistakes(contents, trying_media=True), *(x for x in earlier if x.warning)]
        rows = row_faults(contents)
        faults = [each for each in (*faults, Fault.of_error(error)) if not rows.repeats(each)]
        plain_to_see = {(x.path, x.message) for x in _mistakes(contents, trying_media=False)}
    names = _phase_names(contents)
    marked = (replace(x, needs_review=(x.path, x.message) not in plain_to_see) for x in faults)
    return Outcome({"copy": copy.stamp, "faults": [each.stored(names) for each in marked]})


def _mistakes(contents: CopyFiles, *, trying_media: bool) -> list[Fault]:
    try:
        drawing = Drawing(contents, trying_media=trying_media)
    except UserError as error:
        return [Fault.of_error(error)]
    return [x for x in drawing.survey(_MORE_MISTAKES_SECONDS).faults if x.severity == "mistake"]


def _phase_names(contents: CopyFiles) -> list[str]:
    with suppress(UserError):
        return [each.title for each in contents.form.phases]
    return []


def _topic(copy: WorkingCopy) -> str:
    return f"check copy {copy.launched.id}"
