"""A study's participants, their answers, and the downloads."""

import json
from collections.abc import Callable, Iterator

from flask import Blueprint, Response, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection, select
from werkzeug.utils import secure_filename

from bidaku.app import erasure, export, payments, runs, schema, studies
from bidaku.app.database import Record
from bidaku.app.sharing import shared_zip
from bidaku.app.studies import Launched
from bidaku.app.web.access import for_role
from bidaku.app.web.audience import chosen_kind
from bidaku.app.web.context import lab, reader
from bidaku.errors import UserError

pages = Blueprint("data", __name__, url_prefix="/studies/<name>")
pages.add_app_template_filter(json.loads, "from_json")
PAGE = 100
RUN = "/participants/<int(max=2147483647):run_id>"


@pages.get("/participants")
@for_role("viewer")
def participants(launched: Launched) -> ResponseReturnValue:
    before = min(max(request.args.get("before", 2**31 - 1, int), 0), 2**31 - 1)
    query = runs.RUNS.where(
        schema.versions.c.study_id == launched.id,
        schema.runs.c.kind == chosen_kind(launched),
        schema.runs.c.id < before,
    )
    rows = reader().execute(query.order_by(schema.runs.c.id.desc()).limit(PAGE + 1)).all()
    frozen = studies.all_versions(reader(), launched.id)
    shown = {"rows": rows[:PAGE], "has_more": len(rows) > PAGE, "frozen": frozen}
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
    run = _run_of(launched, run_id)
    return render_template(
        "data/participant.html",
        run=run,
        cell=studies.frozen_study(reader(), run.version_id, run.stamp).cells[run.cell],
        answers=reader().execute(export.ANSWERED.where(schema.runs.c.id == run.id)).all(),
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
    erasure.erase(lab(), launched.id, run.id)
    flash(f"Participant {run.id} is erased. Earlier backups and downloads still hold their data.")
    return redirect(url_for(".participants", name=launched.name))


def _run_of(launched: Launched, run_id: int) -> Record:
    query = runs.RUNS.where(schema.runs.c.id == run_id, schema.versions.c.study_id == launched.id)
    return reader().execute(query).first() or abort(404)


@pages.get("/data")
@for_role("viewer")
def downloads(launched: Launched) -> ResponseReturnValue:
    return render_template("data/downloads.html")


@pages.get("/data/<file>")
@for_role("viewer")
def download(launched: Launched, file: str) -> ResponseReturnValue:
    if file not in export.FILES:
        abort(404)
    everyone = "include-simulated" in request.args
    return csv_download(
        file,
        lambda source: export.export_file(source, launched.id, file, include_simulated=everyone),
    )


@pages.get("/share")
@for_role("editor")
def share(launched: Launched) -> ResponseReturnValue:
    chunks = shared_zip(lab(), launched, with_data="with-data" in request.args)
    response = Response(chunks, mimetype="application/zip")
    response.headers.set(
        "Content-Disposition",
        "attachment",
        filename=f"{secure_filename(launched.name) or 'study'}.zip",
    )
    return response


def csv_download(file: str, chunks: Callable[[Connection], Iterator[bytes]]) -> Response:
    database = lab().database

    def stream() -> Iterator[bytes]:
        with database.snapshot() as connection:
            yield from chunks(connection)

    attachment = {"Content-Disposition": f"attachment; filename={file}"}
    return Response(stream(), mimetype="text/csv", headers=attachment)
