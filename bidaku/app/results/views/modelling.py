"""Simulating participants, and fitting learners to a study."""

import io
from collections.abc import Iterable
from typing import Annotated

from flask import Blueprint, abort, g, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue
from pydantic import Field

from bidaku.analysis.fit_tables import comparison_tables, conclusion
from bidaku.analysis.learner_choice import (
    LIMITS,
    able_learners,
    fittable_learners,
    learner_for,
    learner_to_fit,
    usual_learners_for,
    usual_search,
)
from bidaku.analysis.simulation import supervision
from bidaku.analysis.task_traits import FITTED_KINDS, JUDGED_KINDS, task_traits, tasks_of_kind
from bidaku.app import jobs
from bidaku.app.accounts.access import for_role
from bidaku.app.context import lab, reader
from bidaku.app.results.reporting import name_for_viewers
from bidaku.app.results.views.audience import of_versions, who
from bidaku.app.results.views.study_jobs import start, topic
from bidaku.app.storage import schema
from bidaku.app.studies import Launched
from bidaku.errors import UserError
from bidaku.models.learner import Learner, spelled
from bidaku.options import Options, look_up, shorthand
from bidaku.study import Study

pages = Blueprint("modelling", __name__, url_prefix="/studies/<name>")

_RECOVERY_EXPERIMENTS = 40


class _Pilot(Options):
    learner: str
    participants: int = Field(ge=1, le=2000)
    lapse: float = Field(ge=0, le=1)
    replace: bool = False


class _Fitting(Options):
    free: dict[str, list[str]]
    """The learners to fit, each with the settings to search."""
    task: str | None = None
    by: Annotated[tuple[str, ...], shorthand(lambda name: [name] if name else [])] = ()
    bias_by_condition: bool = False
    seed: int = Field(0, ge=0, lt=2**31)
    recovery: int = Field(0, ge=0, le=_RECOVERY_EXPERIMENTS)


def _usual_fitting(launched: Launched) -> _Fitting:
    return _Fitting(free={x.name: usual_search(x) for x in usual_learners_for(launched.study)})


def _asked_fitting(launched: Launched) -> _Fitting:
    form = request.form
    free = {name: form.getlist(f"free.{name}") for name in form.getlist("learner")}
    if not free:
        raise UserError("Tick at least one learner to fit.")
    for name, settings in free.items():
        grids = learner_to_fit(launched.study, name).grids | {LIMITS: ()}
        for setting in settings:
            look_up(f"{name} parameter", setting, grids)
    given = {key: form[key] for key in _Fitting.model_fields if key in form}
    return _Fitting.read({**given, "free": free})


def _fitted_tasks(launched: Launched) -> dict[str, str]:
    """Return the response kind of each of the study's tasks that learners can be fitted to."""
    tasks, used = task_traits(launched.study), {x.task.lower() for x in launched.study.phases}
    return {x: tasks[x].response_kind for x in tasks_of_kind(tasks, FITTED_KINDS) if x in used}


def _rated_phases(launched: Launched) -> list[str]:
    """Return the phases of ratings if there are several, since their scales may differ."""
    rated = (x.name for x in launched.study.phases if x.response_kind in ("ordinal", "number"))
    return names if len(names := list(dict.fromkeys(rated))) > 1 else []


def learner_titles(study: Study, learners: Iterable[Learner]) -> dict[str, str]:
    return {x.name: x.title + supervision(x, {}, study) for x in learners}


@pages.get("/models")
@for_role("viewer")
@of_versions()
def models(launched: Launched) -> ResponseReturnValue:
    fitting, fitted = jobs.of_topic(lab(), reader(), topic("fit"))
    tasks, study = _fitted_tasks(launched), launched.study
    learners, fittable = able_learners(study), fittable_learners(study)
    return render_template(
        "modelling/models.html",
        fitting=fitting,
        fitted=fitted,
        comparison_tables=comparison_tables,
        conclusion=fitted and conclusion(fitted.result),
        usual_search=usual_search,
        simulating=jobs.of_topic(lab(), reader(), f"simulate {launched.id}")[0],
        learners=learners,
        fittable=fittable,
        titles=learner_titles(study, [*learners, *fittable]),
        default=learner_for(study),
        tasks=tasks,
        fit_to=list(dict.fromkeys([*tasks, *_rated_phases(launched)])),
        has_choices="category" in tasks.values(),
        has_judgments=not set(tasks.values()).isdisjoint(JUDGED_KINDS),
        usual=vars(_usual_fitting(launched)),
        experiments=_RECOVERY_EXPERIMENTS,
        spelled=spelled,
    )


@pages.post("/fit")
@for_role("editor")
@of_versions()
def fit(launched: Launched) -> ResponseReturnValue:
    arguments = who() | vars(_asked_fitting(launched))
    start(launched, "fit", topic("fit"), arguments)
    return redirect(url_for(".models", name=launched.name, show=g.show))


@pages.post("/simulate")
@for_role("editor")
def simulate(launched: Launched) -> ResponseReturnValue:
    pilot = _Pilot.read({k: v for k, v in request.form.items() if k in _Pilot.model_fields})
    learner_for(launched.study, pilot.learner)
    start(launched, "simulate", f"simulate {launched.id}", vars(pilot))
    return redirect(url_for(".models", name=launched.name, show="simulated", version=None))


@pages.post("/jobs/<int(max=2147483647):job_id>/stop")
@for_role("editor")
def stop(launched: Launched, job_id: int) -> ResponseReturnValue:
    this_job = schema.jobs.c.study_id == launched.id, schema.jobs.c.id == job_id
    job = jobs.latest(lab(), reader(), *this_job) or abort(404)
    jobs.stop(lab(), *this_job)
    page = "reporting.power" if job.kind == "power" else ".models"
    return redirect(url_for(page, name=launched.name, show=request.args.get("show")))


@pages.get("/results/<int(max=2147483647):job_id>/<file>")
@for_role("viewer")
def result(launched: Launched, job_id: int, file: str) -> ResponseReturnValue:
    stored = file
    if "editor" not in g.roles:
        job = jobs.latest(lab(), reader(), schema.jobs.c.id == job_id) or abort(404)
        stored = name_for_viewers(job.result or {}, file)
    content = jobs.file_of(reader(), launched.id, job_id, stored) or abort(404)
    is_figure = file.endswith(".svg")
    is_shown = is_figure or file.endswith(".html")
    response = send_file(io.BytesIO(content), download_name=file, as_attachment=not is_shown)
    response.headers["Cache-Control"] = "private, max-age=60" if is_figure else "no-store"
    return response
