"""A study's report, models of one's own, and power."""

from flask import Blueprint, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from bidaku.analysis.simulation import able_learners, learner_for
from bidaku.app import jobs
from bidaku.app.studies import Launched
from bidaku.app.web.access import for_role
from bidaku.app.web.audience import chosen_kind
from bidaku.app.web.context import lab, reader
from bidaku.study.columns import Columns
from bidaku.study.tasks.base import Phase

pages = Blueprint("reporting", __name__, url_prefix="/studies/<name>")
_MODEL_SETTINGS = ("phase", "rows", "each", "coding", "tests")
_POWER_SETTINGS = (
    "analysis",
    "formula",
    "phase",
    "where",
    "effects",
    "sds",
    "participants",
    "experiments",
    "test",
)


def _topic(kind: str, launched: Launched) -> str:
    return f"{kind} {launched.version_id} {chosen_kind(launched)}"


def _answered(launched: Launched) -> dict[str, Phase]:
    return {p.name: p for p in launched.study.phases if p.item_set and p.task != "listen"}


def _filled_in(names: tuple[str, ...]) -> dict[str, str]:
    return {name: value for name in names if (value := request.form.get(name, "").strip())}


@pages.get("/report")
@for_role("viewer")
def report(launched: Launched) -> ResponseReturnValue:
    writing, written = jobs.of_topic(lab(), reader(), _topic("report", launched))
    fitting, fitted = jobs.of_topic(lab(), reader(), _topic("model", launched))
    columns = Columns.of([launched.study])
    return render_template(
        "reporting/report.html",
        writing=writing,
        written=written,
        fitting=fitting,
        fitted=fitted,
        phases=_answered(launched),
        factors=list(columns.levels),
        properties=columns.properties,
    )


@pages.post("/report")
@for_role("editor")
def write(launched: Launched) -> ResponseReturnValue:
    arguments = {"kind": chosen_kind(launched), "unfinished": "unfinished" in request.form}
    jobs.submit(lab(), "report", _topic("report", launched), arguments, study_id=launched.id)
    return redirect(url_for(".report", name=launched.name, show=g.show))


@pages.post("/report/model")
@for_role("editor")
def fit_model(launched: Launched) -> ResponseReturnValue:
    model = {"formula": request.form["formula"], "settings": _filled_in(_MODEL_SETTINGS)}
    arguments = {"kind": chosen_kind(launched), **model}
    jobs.submit(lab(), "report", _topic("model", launched), arguments, study_id=launched.id)
    return redirect(url_for(".report", name=launched.name, show=g.show, _anchor="own"))


@pages.get("/power")
@for_role("viewer")
def power(launched: Launched) -> ResponseReturnValue:
    running, done = jobs.of_topic(lab(), reader(), f"power {launched.version_id}")
    learners = {"learners": able_learners(launched.study), "default": learner_for(launched.study)}
    return render_template(
        "reporting/power.html", running=running, done=done, phases=_answered(launched), **learners
    )


@pages.post("/power")
@for_role("editor")
def estimate(launched: Launched) -> ResponseReturnValue:
    source, settings = request.form["source"], _filled_in(_POWER_SETTINGS)
    if source.startswith("learner:"):
        settings["learner"] = source.removeprefix("learner:")
    pilot = source if source in ("person", "simulated") else None
    arguments = {"source": source, "pilot": pilot, "settings": settings}
    jobs.submit(lab(), "power", f"power {launched.version_id}", arguments, study_id=launched.id)
    return redirect(url_for(".power", name=launched.name))
