"""Beginning a study, the steps to its launch, and choosing who works on it."""

from pathlib import PurePosixPath

from flask import (
    Blueprint,
    abort,
    flash,
    g,
    get_template_attribute,
    make_response,
    redirect,
    render_template,
    request,
    url_for,
)
from flask.typing import ResponseReturnValue

from bidaku.app import jobs
from bidaku.app.accounts import logins, roles
from bidaku.app.accounts.access import for_role, for_users, user
from bidaku.app.building import drafts, lifecycle, next_step, stages, uploads
from bidaku.app.building.drafts import WorkingCopy
from bidaku.app.building.problems.listing import problems_of
from bidaku.app.building.views.preview import waiting_for_side_process
from bidaku.app.building.views.uploading import report_refusals, sent_files
from bidaku.app.context import lab, reader
from bidaku.app.participants.counts import Counts, count_runs
from bidaku.app.studies import Launched
from bidaku.errors import UserError
from bidaku.options import look_up
from bidaku.study import Study
from bidaku.study.gallery import ENTRIES, built_in_study

pages = Blueprint("editing", __name__)
pages.add_app_template_global(stages.stage_of)


@pages.app_template_global()
def has_waiting_changes() -> bool:
    return drafts.has_waiting_changes(reader(), g.current)


@pages.app_template_global()
def title_of(launched: Launched) -> str:
    return lifecycle.title_of(reader(), launched)


@pages.app_template_global()
def own_stages() -> dict[str, list[stages.StagePage]]:
    return stages.stages_for(reader(), g.current, g.roles)


@pages.app_template_global()
def draft_step() -> tuple[next_step.DraftStep, WorkingCopy]:
    copy = drafts.working_copy(reader(), g.current)
    with waiting_for_side_process():
        return next_step.draft_step(lab(), user(), copy), copy


@pages.app_template_global()
def recruiting_step() -> tuple[next_step.RecruitingStep, Counts]:
    people = count_runs(reader(), g.current, "person")
    return next_step.recruiting_step(g.current, people), people


@pages.post("/studies/<name>/next-step")
@for_role("viewer")
def next_step_now(launched: Launched) -> ResponseReturnValue:
    """The overview polls this, as people come and finish."""
    advice: str = get_template_attribute("studies/next_step.html", "for_launched")()
    return advice


@pages.post("/launches")
@for_users
def launch_built_in() -> ResponseReturnValue:
    """Launch a built-in study, or with `customise` make a draft. With no `study` it is blank."""
    blank = _named_blank()
    design_page = url_for("design.page", name=blank.name)
    if not (chosen := request.form.get("study")):
        lifecycle.begin(lab(), user(), blank, {}, {})
        return redirect(design_page)
    entry = look_up("built-in study", chosen, ENTRIES)
    files = built_in_study(entry.name).renamed(blank.name).files
    copy = lifecycle.begin(lab(), user(), blank, files, {})
    is_draft = "customise" in request.form
    lifecycle.queue(lab(), user(), copy, then_open=not is_draft)
    return redirect(design_page if is_draft else url_for(".launching", name=blank.name))


def _named_blank() -> Study:
    """A name that is refused is asked for again, with the rest of its form."""
    try:
        return lifecycle.blank_study(reader(), request.form["name"])
    except UserError as refusal:
        abort(make_response(render_template("editing/naming.html", refusal=refusal), 400))


@pages.post("/uploads")
@for_users
def upload_study() -> ResponseReturnValue:
    name = request.form.get("name", "").strip()
    blank = lifecycle.blank_study(reader(), name) if name else None
    received = uploads.receive(lab().media, sent_files(), {})
    found = received.pop_study_files()
    if len(found) != 1:
        problem = f"Send one study file (.yaml), or a zip with one. This has {len(found)}."
        raise UserError(" ".join([*received.refusals[:3], problem]))
    [(file, text)] = found.items()
    name = lifecycle.free_name(reader(), PurePosixPath(file).stem)
    blank = blank or lifecycle.blank_study(reader(), name)
    files = received.texts | {f"{blank.name}.yaml": text}
    lifecycle.queue(lab(), user(), lifecycle.begin(lab(), user(), blank, files, received.assets))
    report_refusals(received)
    page = url_for(".launching", name=blank.name)
    return {"next": page} if request.accept_mimetypes.best == "application/json" else redirect(page)


@pages.post("/studies/<name>/copy")
@for_role("editor")
def copy_study(launched: Launched) -> ResponseReturnValue:
    blank = _named_blank()
    copy = lifecycle.begin_as_copy(lab(), user(), blank, drafts.working_copy(reader(), launched))
    lifecycle.queue(lab(), user(), copy)
    return redirect(url_for(".launching", name=blank.name))


@pages.get("/studies/<name>/build")
@for_role("editor")
def steps(launched: Launched) -> ResponseReturnValue:
    copy = drafts.working_copy(reader(), launched)
    status = lifecycle.status_of(lab(), reader(), user(), copy)
    may_launch = copy.changed or launched.state == "draft"
    with waiting_for_side_process():
        found = problems_of(lab(), copy) if may_launch else []
    return render_template(
        "editing/steps.html",
        copy=copy,
        status=status,
        # The design check's own warnings are only counted here.
        problems=[each for each in found if not each.warning],
        obstacles=lifecycle.obstacles(launched, status.study) if status.study else [],
        is_tried=next_step.has_runs(reader(), launched, "preview"),
        is_piloted=next_step.has_runs(reader(), launched, "simulated"),
        unused=uploads.unused_recordings(lab().media, copy),
        changes=lifecycle.waiting_changes(lab(), copy) if copy.changed else [],
        differences=drafts.differences(launched.study.files, copy.files),
    )


@pages.post("/studies/<name>/apply")
@for_role("editor")
def apply(launched: Launched) -> ResponseReturnValue:
    copy = _as_seen(launched)
    if copy.is_outdated and "replace" not in request.form:
        raise UserError("This would undo a launch from elsewhere. Go back and tick the box.")
    choices = {name: name in request.form for name in ("new_version", "may_leave_people")}
    lifecycle.queue(lab(), user(), copy, **choices)
    return redirect(url_for(".launching", name=launched.name))


@pages.post("/studies/<name>/launch")
@for_role("editor")
def open_draft(launched: Launched) -> ResponseReturnValue:
    lifecycle.queue_opening(lab(), user(), _as_seen(launched))
    return redirect(url_for(".launching", name=launched.name))


def _as_seen(launched: Launched) -> WorkingCopy:
    copy = drafts.working_copy(reader(), launched)
    drafts.require_seen(copy, request.form["stamp"])
    return copy


@pages.get("/studies/<name>/launching")
@for_role("editor")
def launching(launched: Launched) -> ResponseReturnValue:
    job = lifecycle.last_job(lab(), reader(), launched.id)
    if job and job.state in jobs.UNDER_WAY:
        return render_template("editing/launching.html", job=job, name=launched.name)
    is_opened = job and job.state == "done" and job.arguments["then_open"]
    return redirect(
        url_for("studies.overview" if is_opened else ".steps", name=launched.name, version=None)
    )


@pages.post("/studies/<name>/discard")
@for_role("editor")
def discard(launched: Launched) -> ResponseReturnValue:
    drafts.discard(lab(), launched.id, request.form["stamp"])
    return redirect(url_for(".steps", name=launched.name))


@pages.get("/studies/<name>/manage")
@for_role("editor")
def manage(launched: Launched) -> ResponseReturnValue:
    copy_name = lifecycle.free_name(reader(), launched.name[:70])
    return render_template("editing/manage.html", copy_name=copy_name)


@pages.post("/studies/<name>/delete")
@for_role("owner")
def delete(launched: Launched) -> ResponseReturnValue:
    if request.form["confirm"].strip() != launched.name:
        raise UserError("That is not the draft's name, so nothing was deleted.")
    lifecycle.delete_draft(lab(), launched.id)
    flash(f"The draft {launched.name} is deleted.")
    return redirect(url_for("studies.index"))


@pages.route("/studies/<name>/team", methods=["GET", "POST"])
@for_role("owner")
def team(launched: Launched) -> ResponseReturnValue:
    if request.method == "POST":
        try:
            with lab().database.write(alone=True) as connection:
                member = logins.user_named(connection, request.form["member"])
                if member.id == user().id and not member.is_admin:
                    raise UserError("You cannot change your own role. Another owner can.")
                roles.set_role(connection, launched.id, member.id, request.form["role"] or None)
        except UserError as error:
            flash(str(error), "problem")
        return redirect(url_for(".team", name=launched.name))
    return render_template("editing/team.html", team=roles.team(reader(), launched.id))
