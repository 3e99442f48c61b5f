"""The jobs that draw a study's answers, and fit learners to them."""

from typing import Any

from bidaku.analysis.figures.links import link_charts
from bidaku.analysis.figures.overview import overview
from bidaku.analysis.trial_table import TrialTable
from bidaku.app import studies
from bidaku.app.jobs import Outcome
from bidaku.app.lab import Lab
from bidaku.app.results.basis import basis_of
from bidaku.app.results.census import inclusion_of
from bidaku.app.results.datasets import trial_table
from bidaku.app.storage.database import Record
from bidaku.study.materials.rendering import Progress

_WHO = ("kind", "versions", "unfinished")


def _answers(lab: Lab, job: Record, compact: bool = False) -> tuple[TrialTable, dict[str, Any]]:
    selection = studies.selection_of_job(lab, job)
    with lab.database.read() as connection:
        basis = basis_of(connection, selection, job.kind, job.arguments)
    return trial_table(lab, selection, inclusion_of(job.arguments), compact=compact), basis


def draw_charts(lab: Lab, job: Record, progress: Progress) -> Outcome:
    table, basis = _answers(lab, job, compact=True)
    charts = [*link_charts(table, studies.selection_of_job(lab, job).lead.study), *overview(table)]
    del table
    files = {f"{chart.name}.svg": chart.render("svg") for chart in charts}
    return Outcome({"charts": [chart.labels for chart in charts], "basis": basis}, files)


def fit_learners(lab: Lab, job: Record, progress: Progress) -> Outcome:
    # Imported here, so that a worker that only draws does not load the models.
    from bidaku.analysis.fitting import fit
    from bidaku.analysis.simulation import learner_settings
    from bidaku.models import LEARNERS

    launched, (table, basis) = studies.of_job(lab, job), _answers(lab, job)
    asked = {name: value for name, value in job.arguments.items() if name not in _WHO}
    learners = [learner for name, learner in LEARNERS.items() if name in asked.get("free", ())]
    settings = learner_settings(launched.study)
    fitted = fit(table, learners, settings=settings, progress=progress, **asked)
    files = fitted.files()
    result = {
        "basis": basis,
        **fitted.to_dict(),
        "chart": fitted.chart.labels,
        "further_charts": [chart.labels for chart in fitted.charts[1:]],
        "files": list(files),
    }
    return Outcome(result, files)
