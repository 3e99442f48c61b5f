"""The jobs that draw a study's answers, and fit learners to them."""

from bidaku.analysis.fitting import fit
from bidaku.analysis.overview import overview
from bidaku.analysis.simulation import learner_settings
from bidaku.app import (
    studies,
)
from bidaku.app.database import Record
from bidaku.app.export import trial_table
from bidaku.app.jobs import Outcome
from bidaku.app.lab import Lab
from bidaku.models import LEARNERS
from bidaku.study.rendering import Progress


def draw_charts(lab: Lab, job: Record, progress: Progress) -> Outcome:
    charts = overview(trial_table(lab, studies.of_job(lab, job), [job.arguments["kind"]]))
    files = {f"{chart.name}.svg": chart.render("svg") for chart in charts}
    return Outcome({"charts": [chart.labels for chart in charts]}, files)


def fit_learners(lab: Lab, job: Record, progress: Progress) -> Outcome:
    launched = studies.of_job(lab, job)
    table = trial_table(lab, launched, [job.arguments["kind"]])
    asked = {name: value for name, value in job.arguments.items() if name != "kind"}
    learners = [learner for name, learner in LEARNERS.items() if name in asked.get("free", ())]
    settings = learner_settings(launched.study)
    fitted = fit(table, learners, settings=settings, progress=progress, **asked)
    files = fitted.files()
    result = {
        "sample": str(fitted.sample),
        "summary": fitted.summary,
        "orderings": fitted.orderings,
        "comparison": fitted.comparison and vars(fitted.comparison),
        "titles": fitted.titles,
        "measures": list(fitted.measures.items()),
        "notes": fitted.notes,
        "chart": fitted.chart.labels,
        "further_charts": [chart.labels for chart in fitted.charts[1:]],
        "files": list(files),
    }
    return Outcome(result, files)
