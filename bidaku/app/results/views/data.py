"""A study's participants, their answers, and the downloads."""

import json
from collections import Counter
from functools import partial
from typing import Any

from flask import Blueprint, abort, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import func, select

from bidaku.app import studies
from bidaku.app.accounts.access import for_role
from bidaku.app.context import lab, reader
from bidaku.app.participants import payments, runs
from bidaku.app.participants.devices import SIGNS
from bidaku.app.participants.pools import ANSWERED_TRIALS
from bidaku.app.results import erasure, export
from bidaku.app.results.anonymity import Anonymity
from bidaku.app.results.recording_files import recorded_trials, recordings_zip
from bidaku.app.results.sharing import optional_columns, shared_zip, versions_to_share
from bidaku.app.results.views.attachments import attachment, table_attachment
from bidaku.app.results.views.audience import chosen_kind, of_versions
from bidaku.app.storage import schema
from bidaku.app.storage.database import Record
from bidaku.app.studies import Launched
from bidaku.errors import UserError
from bidaku.tasks.stored import missing_tasks

pages = Blueprint("data", __name__, url_prefix="/studies/<name>")
pages.add_app_template_filter(json.loads, "from_json")
pages.add_app_template_global(SIGNS.get, "sign_label")
pages.add_app_template_global(missing_tasks)
PAGE = 100
RUN = "/participants/<int(max=2147483647):run_id>"


@pages.get("/participants")
@for_role("viewer")
@of_versions(default="all")
def participants(launched: Launched) -> ResponseReturnValue:
    before = min(max(request.args.get("before", 2**31 - 1, int), 0), 2**31 - 1)
    query = runs.RUNS.where(
        schema.runs.c.version_id.in_(g.selection.ids),
        schema.runs.c.kind == chosen_kind(),
    )
    has_signs = schema.runs.c.signs.is_not(None)
    with_signs = reader().scalar(query.with_only_columns(func.count()).where(has_signs))
    query = query.where(
        schema.runs.c.id < before, *([has_signs] if "signs" in request.args else [])
    )
    rows = reader().execute(query.order_by(schema.runs.c.id.desc()).limit(PAGE + 1)).all()
    frozen = studies.all_versions(reader(), launched.id)
    shown: dict[str, Any] = {"rows": rows[:PAGE], "has_more": len(rows) > PAGE, "frozen": frozen}
    shown["with_signs"] = with_signs
    return render_template("data/participants.html", **shown)


@pages.post("/participants/find")
@for_role("editor")
def find(launched: Launched) -> ResponseReturnValue:
    """A POST, to keep recruiter IDs out of URLs and logs."""
    if found := payments.find_runs(reader(), launched.id, request.form["wanted"]):
        return redirect(url_for(".participant", name=launched.name, run_id=found[0]))
    flash("Nobody in this study has that ID or completion code.")
    return redirect(url_for(".participants", name=launched.name))


@pages.get(RUN)
@for_role("viewer")
def participant(launched: Launched, run_id: int) -> ResponseReturnValue:
    run, anonymity = _run_of(launched, run_id), _anonymity()
    cell = studies.frozen_study(reader(), run.version_id, run.stamp).cells[run.cell]
    return render_template(
        "data/participant.html",
        run=run,
        cell=cell,
        hidden_tasks=anonymity.hidden_tasks(cell.design.phases) if anonymity else (),
        asking_tasks={phase.task for phase in cell.design.phases if phase.asked},
        answers=reader().execute(ANSWERED_TRIALS.where(schema.runs.c.id == run.id)).all(),
        anonymity=anonymity,
        decisions=reader().execute(select(schema.decisions).filter_by(run_id=run.id)).all(),
    )


@pages.post(f"{RUN}/exclude")
@for_role("editor")
def exclude(launched: Launched, run_id: int) -> ResponseReturnValue:
    run = _run_of(launched, run_id)
    with lab().database.write() as connection:
        runs.exclude(connection, run.id, request.form.get("reason", "").strip()[:200] or None)
    return redirect(url_for(".participant", name=launched.name, run_id=run.id))


@pages.post(f"{RUN}/erase")
@for_role("owner")
def erase(launched: Launched, run_id: int) -> ResponseReturnValue:
    run = _run_of(launched, run_id)
    if request.form["confirm"].strip() != str(run.id):
        raise UserError(
            f"Nothing was erased. To erase this participant, type their number, {run.id}."
        )
    remade = Counter(erasure.erase(lab(), launched.id, run.id))
    flash(f"Participant {run.id} is erased. Earlier backups and downloads still hold their data.")
    if remade:
        named = ", ".join(f"{count} {title}{'s' * (count > 1)}" for title, count in remade.items())
        flash(f"The results that held their data are being made again without them: {named}.")
    return redirect(url_for(".participants", name=launched.name))


def _anonymity() -> Anonymity | None:
    return None if "editor" in g.roles else Anonymity()


def _run_of(launched: Launched, run_id: int) -> Record:
    query = runs.RUNS.where(schema.runs.c.id == run_id, schema.versions.c.study_id == launched.id)
    return reader().execute(query).first() or abort(404)


@pages.get("/data")
@for_role("viewer")
@of_versions(default="all")
def downloads(launched: Launched) -> ResponseReturnValue:
    return render_template(
        "data/downloads.html",
        optional=optional_columns(lab(), g.selection) if "editor" in g.roles else (),
        records=any(
            phase.response_kind == "recording"
            for version in g.selection.versions
            for phase in version.study.phases
        ),
    )


@pages.get("/data/recordings.zip")
@for_role("editor")
@of_versions(default="all")
def recordings(launched: Launched) -> ResponseReturnValue:
    include_simulated = "include-simulated" in request.args
    wanted = recorded_trials(reader(), g.selection.ids, include_simulated=include_simulated)
    return attachment("recordings.zip", recordings_zip(lab().database, wanted))


@pages.get("/data/<file>")
@for_role("viewer")
@of_versions(default="all")
def download(launched: Launched, file: str) -> ResponseReturnValue:
    if file not in export.FILES:
        abort(404)
    table = partial(
        export.export_file,
        study_id=launched.id,
        file=file,
        include_simulated="include-simulated" in request.args,
        version_ids=g.selection.ids,
        anonymity=_anonymity(),
    )
    return table_attachment(file, table)


@pages.get("/share")
@for_role("editor")
@of_versions(default="all")
def share(launched: Launched) -> ResponseReturnValue:
    selection, with_data = g.selection, "with-data" in request.args
    if "version" not in request.args:
        selection = versions_to_share(lab(), selection, with_data=with_data)
    chunks = shared_zip(
        lab(),
        selection,
        with_data=with_data,
        with_typed_answers="with-typed-answers" in request.args,
        kept_columns=request.args.getlist("keep-column"),
    )
    return attachment(f"{launched.name}.zip", chunks)
