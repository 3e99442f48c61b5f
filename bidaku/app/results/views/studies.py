"""The list of studies, and each study's live overview and conditions."""

from typing import Any, get_args

from flask import Blueprint, abort, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import select

from bidaku.app import jobs, studies
from bidaku.app.accounts import roles
from bidaku.app.accounts.access import for_role, for_users, user
from bidaku.app.context import lab, reader
from bidaku.app.participants import enrolment
from bidaku.app.participants.counts import count_runs
from bidaku.app.results.basis import answers_now, recorded_basis
from bidaku.app.results.views import audience
from bidaku.app.results.views.audience import of_versions
from bidaku.app.results.views.study_jobs import topic
from bidaku.app.storage import schema
from bidaku.app.studies import Launched
from bidaku.errors import UserError
from bidaku.study.materials import WORDS_ALONE

pages = Blueprint("studies", __name__)
audience.install(pages)
_LISTED_ITEMS = 200


@pages.get("/")
@for_users
def index() -> ResponseReturnValue:
    cards = [
        (each, count_runs(reader(), each, "person"), count_runs(reader(), each, "simulated"))
        for each in roles.visible_studies(reader(), user())
    ]
    return render_template("studies/index.html", cards=cards)


@pages.get("/studies/<name>")
@for_role("viewer")
@of_versions()
def overview(launched: Launched) -> ResponseReturnValue:
    token = studies.link_tokens(reader(), launched.id)["plain"]
    link = url_for("entry.study_link", link=token, _external=True)
    return render_template("studies/overview.html", link=link, **_so_far())


@pages.post("/studies/<name>/live")
@for_role("viewer")
@of_versions()
def live(launched: Launched) -> ResponseReturnValue:
    """The part of the overview that changes. It has the figures redrawn when they are behind."""
    shown = _so_far()
    if shown["is_behind"] and jobs.may_run_again(shown["last"]):
        jobs.submit(lab(), "charts", topic("charts"), audience.who(), study_id=launched.id)
    return render_template("studies/live.html", **shown)


def _so_far() -> dict[str, Any]:
    kind, census = audience.chosen_kind(), audience.census()
    last, drawn = jobs.of_topic(lab(), reader(), topic("charts"))
    basis = (drawn and recorded_basis(drawn)) or {}
    now = answers_now(reader(), g.selection, census)
    has_changed = any(basis.get(name) != value for name, value in now.items())
    return {
        "versions": [(each, count_runs(reader(), each, kind)) for each in g.selection.versions],
        "counted": census,
        "last": last,
        "drawn": drawn,
        "is_behind": bool(census.counted) and has_changed,
    }


@pages.post("/studies/<name>/state")
@for_role("editor")
def change_state(launched: Launched) -> ResponseReturnValue:
    if launched.state == "draft":
        raise UserError("This is a draft. Launch it under Run.")
    state = next((s for s in get_args(studies.State)[1:] if s == request.form["state"]), None)
    with lab().database.write() as connection:
        studies.set_state(connection, launched.id, state or abort(400))
    return redirect(url_for(".overview", name=launched.name))


@pages.get("/studies/<name>/conditions")
@for_role("viewer")
@of_versions(can_pool=False)
def conditions(launched: Launched) -> ResponseReturnValue:
    index, number = cell_and_variant(launched)
    query = select(schema.variants).filter_by(
        version_id=launched.version_id, cell=index, number=number
    )
    variant = reader().execute(query).one()
    slots: dict[str, list[str]] = {}
    for word in variant.materials["words"]:
        slots.setdefault(word.get("slot", "any"), []).append(word["form"])
    return render_template(
        "studies/conditions.html",
        index=index,
        cell=launched.study.cells[index],
        number=number,
        slots=slots,
        word_audio=variant.media.get(WORDS_ALONE),
        audio=variant.media,
        limit=_LISTED_ITEMS,
    )


@pages.post("/studies/<name>/preview")
@for_role("viewer")
@of_versions(can_pool=False)
def preview(launched: Launched) -> ResponseReturnValue:
    cell, variant = cell_and_variant(launched)
    ticket = enrolment.new_ticket()
    token = enrolment.enrol(lab(), launched, ticket, "preview", cell=cell, variant=variant)
    return redirect(url_for("entry.run", token=token), 303)


def cell_and_variant(launched: Launched) -> tuple[int, int]:
    cell = request.values.get("cell", 0, int)
    if not 0 <= cell < len(launched.study.cells):
        abort(404)
    last = launched.study.cells[cell].design.variants
    return cell, min(max(request.values.get("variant", 1, int), 1), last)
