"""The steps of a study in the dashboard: it is begun, checked, applied and opened."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, count
from unicodedata import normalize

from sqlalchemy import Connection, delete, select

from bidaku.analysis.learner_choice import check_learner_settings
from bidaku.app import jobs, studies
from bidaku.app.accounts import roles
from bidaku.app.building import drafts
from bidaku.app.building.copy_files import CopyFiles
from bidaku.app.building.drafts import WorkingCopy
from bidaku.app.building.form.contents import Contents, as_text
from bidaku.app.building.form.differences import Difference, differences
from bidaku.app.building.launch import launch, require_barred_studies
from bidaku.app.building.relaunch import Relaunch, plan_relaunch
from bidaku.app.building.unfinished import BLANK, Unfinished, require_finished, to_finish
from bidaku.app.lab import Lab
from bidaku.app.storage import schema
from bidaku.app.storage.database import Record
from bidaku.app.studies import Launched, State
from bidaku.errors import UserError
from bidaku.study import Study, load_study
from bidaku.study.files.editing import with_settings
from bidaku.study.files.source import BAD_NAME, MAX_MEGABYTES, Source, is_study_name
from bidaku.study.materials.rendering import Progress
from bidaku.tables import require_size


@dataclass(frozen=True)
class DraftStatus:
    """What is known of a working copy without drawing its trials or making its sounds."""

    mistake: UserError | None
    """Why its settings cannot be read."""
    failure: UserError | None
    """Why the last attempt to apply this very copy failed."""
    plan: Relaunch | None
    """What applying it would do, if its settings can be read."""
    is_busy: bool
    study: Study | None = None
    """The edited study, if its settings can be read."""

    @property
    def problem(self) -> UserError | None:
        return self.mistake or self.failure


def free_name(connection: Connection, name: str) -> str:
    """Return the name, with a number if a study has it already."""
    taken = set(connection.scalars(select(schema.studies.c.name)))
    numbered = (f"{name}-{number}" for number in count(2))
    return next(each for each in chain([name], numbered) if each not in taken)


def blank_study(connection: Connection, typed_name: str) -> Study:
    # A page shows any run of spaces as one, so two such names could not be told apart.
    name = normalize("NFC", " ".join(typed_name.split()))
    if not is_study_name(name):
        raise UserError(f"“{name:.80}” cannot be a name. {BAD_NAME}")
    study = load_study(Source.frozen(name, {f"{name}.yaml": BLANK}))
    if studies.find(connection, schema.studies.c.name == name):
        raise UserError(f"A study named “{name}” exists already. Choose another name.")
    return study


def begin(
    lab: Lab, user: Record, blank: Study, files: Mapping[str, str], assets: Mapping[str, str]
) -> WorkingCopy:
    """Launch a blank draft with these files as its edits, so that they may have mistakes."""
    launched = launch(lab, blank, new_for=user.id, state=None)
    with drafts.editing(lab, launched.id) as copy:
        copy.files.update(files)
        copy.assets.update(assets)
    return copy


def begin_as_copy(lab: Lab, user: Record, blank: Study, original: WorkingCopy) -> WorkingCopy:
    """Copy all but the recruitment settings, whose codes belong to the other study."""
    files = dict(original.files)
    files[f"{blank.name}.yaml"] = with_settings(files.pop(original.file), {("recruitment",): None})
    return begin(lab, user, blank, files, original.assets)


def waiting_changes(lab: Lab, copy: WorkingCopy) -> list[Difference]:
    """A file that cannot be read has none to list."""
    launched = CopyFiles(lab.media, copy.file, copy.launched.study.files, copy.launched_assets)
    try:
        return differences(launched.form, CopyFiles.of(copy, lab.media).form)
    except UserError:
        return []


def title_of(connection: Connection, launched: Launched) -> str:
    """A draft goes by the title that is typed, which need not have been checked."""
    if launched.state == "draft":
        copy = drafts.working_copy(connection, launched)
        with suppress(UserError):
            return as_text(Contents(copy.file, copy.files).settings.get("title"))
    return launched.study.shared.title


def last_job(lab: Lab, connection: Connection, study_id: int) -> Record | None:
    return jobs.of_topic(lab, connection, f"launch {study_id}")[0]


def status_of(lab: Lab, connection: Connection, user: Record, copy: WorkingCopy) -> DraftStatus:
    job = last_job(lab, connection, copy.launched.id)
    is_busy = job is not None and job.state in jobs.UNDER_WAY
    failure = jobs.error_of(job) if job and job.arguments["stamp"] == copy.stamp else None
    try:
        study = read_study(lab, connection, user, copy)
    except UserError as error:
        return DraftStatus(error, failure, plan=None, is_busy=is_busy)
    plan = plan_relaunch(connection, copy.launched, study, copy.assets)
    return DraftStatus(None, failure, plan, is_busy, study)


def queue(
    lab: Lab,
    user: Record,
    copy: WorkingCopy,
    *,
    then_open: bool = False,
    new_version: bool = False,
    may_leave_people: bool = False,
) -> None:
    study_id = copy.launched.id
    arguments = {"stamp": copy.stamp, "then_open": then_open}
    arguments |= {"new_version": new_version, "may_leave_people": may_leave_people}
    topic = f"launch {study_id}"
    job_id = jobs.submit(lab, "launch", topic, arguments, study_id=study_id, user_id=user.id)
    with lab.database.read() as connection:
        job = jobs.latest(lab, connection, schema.jobs.c.id == job_id)
    if job and job.arguments != arguments:
        raise UserError("An earlier change is still being checked. Yours is saved: try again soon.")


def queue_opening(lab: Lab, user: Record, copy: WorkingCopy) -> None:
    if copy.launched.state != "draft":
        raise UserError("This study has been launched already.")
    if copy.changed:
        raise UserError("The study has changed since it was checked. Check it first.")
    require_finished(obstacles(copy.launched, copy.launched.study))
    queue(lab, user, copy, then_open=True)


def obstacles(launched: Launched, edited: Study) -> list[Unfinished]:
    """List what keeps these edits from participants."""
    return to_finish(edited, launched.study if launched.state != "draft" else None)


def apply(lab: Lab, job: Record, progress: Progress) -> Launched:
    """Freeze the working copy, if it is still the one that was asked for."""
    with lab.database.read() as connection:
        copy = drafts.working_copy(connection, studies.with_id(connection, job.study_id))
        drafts.require_seen(copy, job.arguments["stamp"])
        user = connection.execute(select(schema.users).filter_by(id=job.user_id)).one()
        study = read_study(lab, connection, user, copy)
    if copy.launched.state != "draft":
        require_finished(obstacles(copy.launched, study))
    new_version = job.arguments.get("new_version", False)

    def approve(plan: Relaunch) -> None:
        if plan.left_behind and not (new_version or job.arguments.get("may_leave_people")):
            raise UserError(f"Nothing was changed, since this needs your confirmation. {plan}")

    state: State | None = "open" if job.arguments["then_open"] else None
    launched = launch(lab, study, progress, state=state, new_version=new_version, approve=approve)
    drafts.carry_over(lab, copy, launched)
    return launched


def delete_draft(lab: Lab, study_id: int) -> None:
    """Delete a draft. It has never been open, so only previews and simulated runs go with it."""
    with lab.database.write(alone=True) as connection:
        if (job := last_job(lab, connection, study_id)) and job.state in jobs.UNDER_WAY:
            raise UserError("The draft is being checked. Delete it when that is done.")
        draft = delete(schema.studies).filter_by(id=study_id, state="draft")
        if not connection.execute(draft).rowcount:
            raise UserError("Only a draft can be deleted. Close this study instead.")


def read_study(lab: Lab, connection: Connection, user: Record, copy: WorkingCopy) -> Study:
    require_size(len(copy.files[copy.file].encode()), copy.file, MAX_MEGABYTES)
    study = load_study(copy.source(lab.media))
    check_learner_settings(study)
    if study.shared.recruitment.bar:
        # Barring would tell an outsider who took a study, so it takes access to that study.
        visible = [each.name for each in roles.visible_studies(connection, user)]
        require_barred_studies(study, [*visible, *copy.launched.study.shared.recruitment.bar])
    return study
