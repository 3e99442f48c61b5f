"""A study's report, models of one's own, and power."""

from collections.abc import Iterable
from typing import Any

from flask import Blueprint, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from bidaku.analysis.declared.usual import as_term, usual_formula, usual_outcome, usual_phase
from bidaku.analysis.learner_choice import able_learners, learner_for
from bidaku.analysis.links.independence import linking_column, linking_term, why_no_power
from bidaku.app import jobs
from bidaku.app.accounts.access import for_role
from bidaku.app.context import lab, reader
from bidaku.app.results.views.audience import of_versions, who
from bidaku.app.results.views.modelling import learner_titles
from bidaku.app.results.views.study_jobs import start, topic
from bidaku.app.studies import Launched
from bidaku.study.export.columns import ExportColumns
from bidaku.tasks.base import Phase

pages = Blueprint("reporting", __name__, url_prefix="/studies/<name>")
_MODEL_SETTINGS = ("phase", "rows", "each", "coding", "tests", "family", "link", "figure")
_POWER_SETTINGS = (
    "analysis",
    "formula",
    "phase",
    "where",
    "effects",
    "changes",
    "baseline",
    "sds",
    "shares",
    "kept",
    "participants",
    "experiments",
    "test",
)


def _modelling(launched: Launched, tests: Iterable[Phase]) -> dict[str, Any]:
    """Return what the forms for a model of these tests offer."""
    phases = {phase.name: phase for phase in tests}
    usual = usual_phase(list(phases.values()))
    columns = ExportColumns.of([launched.study])
    names = ["participant", "stimulus", "phase_trial", *columns.levels, *columns.properties]
    links = linking_term(launched.study, [usual.name] if usual else [])
    return {
        "phases": phases,
        "usual_phase": usual and usual.name,
        "usual_formula": usual_formula(usual_outcome(usual), columns.levels) + links,
        "properties": list(columns.properties),
        "factors": list(columns.levels),
        "columns": list(map(as_term, names)),
    }


def _tests(launched: Launched) -> list[Phase]:
    return [phase for phase in launched.study.phases if phase.role == "test"]


def _filled_in(names: tuple[str, ...]) -> dict[str, str]:
    return {name: value for name in names if (value := request.form.get(name, "").strip())}


@pages.get("/report")
@for_role("viewer")
@of_versions()
def report(launched: Launched) -> ResponseReturnValue:
    writing, written = jobs.of_topic(lab(), reader(), topic("report"))
    fitting, fitted = jobs.of_topic(lab(), reader(), topic("model"))
    planning, planned = jobs.of_topic(lab(), reader(), f"preregistration {launched.version_id}")
    return render_template(
        "reporting/report.html",
        writing=writing,
        written=written,
        fitting=fitting,
        fitted=fitted,
        planning=planning,
        planned=planned,
        **_modelling(launched, _tests(launched)),
    )


@pages.post("/report")
@for_role("editor")
@of_versions()
def write(launched: Launched) -> ResponseReturnValue:
    by = list(filter(None, request.form.getlist("by")))
    start(launched, "report", topic("report"), who() | {"by": by})
    return redirect(url_for(".report", name=launched.name, show=g.show))


@pages.post("/report/preregistration")
@for_role("editor")
@of_versions(can_pool=False)
def preregister(launched: Launched) -> ResponseReturnValue:
    arguments = {"preregistration": True, "versions": [launched.version]}
    start(launched, "report", f"preregistration {launched.version_id}", arguments)
    show = request.args.get("show")
    return redirect(url_for(".report", name=launched.name, show=show, _anchor="preregistration"))


@pages.post("/report/model")
@for_role("editor")
@of_versions()
def fit_model(launched: Launched) -> ResponseReturnValue:
    model = {"formula": request.form["formula"], "settings": _filled_in(_MODEL_SETTINGS)}
    start(launched, "report", topic("model"), who() | model)
    return redirect(url_for(".report", name=launched.name, show=g.show, _anchor="own"))


@pages.get("/power")
@for_role("viewer")
@of_versions(can_pool=False)
def power(launched: Launched) -> ResponseReturnValue:
    running, done = jobs.of_topic(lab(), reader(), f"power {launched.version_id}")
    tests = _tests(launched)
    independent = [x for x in tests if not linking_column(launched.study, x.name)]
    return render_template(
        "reporting/power.html",
        refusal=why_no_power(launched.study, (phase.name for phase in tests)),
        running=running,
        done=done,
        titles=learner_titles(launched.study, able_learners(launched.study)),
        default=learner_for(launched.study),
        **_modelling(launched, independent),
    )


@pages.post("/power")
@for_role("editor")
@of_versions(can_pool=False)
def estimate(launched: Launched) -> ResponseReturnValue:
    source, settings = request.form["source"], _filled_in(_POWER_SETTINGS)
    if source.startswith("learner:"):
        settings["learner"] = source.removeprefix("learner:")
    pilot = source if source in ("person", "simulated") else None
    arguments = {
        "source": source,
        "kind": pilot,
        "versions": [launched.version],
        "settings": settings,
    }
    start(launched, "power", f"power {launched.version_id}", arguments)
    return redirect(url_for(".power", name=launched.name))
