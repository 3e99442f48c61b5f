"""The jobs that write a launched study's report, and estimate its power."""

import io
from typing import TYPE_CHECKING, Any
from zipfile import ZIP_DEFLATED, ZipFile

from sqlalchemy import Connection, func, select

from bidaku.app import export, studies
from bidaku.app.counts import count_runs
from bidaku.app.database import Record
from bidaku.app.jobs import Outcome
from bidaku.app.lab import Lab
from bidaku.app.runs import Kind
from bidaku.app.schema import runs, versions
from bidaku.app.studies import Launched
from bidaku.study.rendering import Progress

if TYPE_CHECKING:
    from bidaku.analysis.exclusions import Dataset
    from bidaku.analysis.report.assembly import Section


def when_declared(lab: Lab, study_id: int, version: int | None) -> str:
    """Whether the analyses were fixed before the data came in. Any version's people count."""
    with lab.database.read() as connection:
        declared = select(versions.c.analyses_set_at).filter_by(study_id=study_id, number=version)
        time = connection.scalars(declared).one()
        people = (
            select(func.count()).join_from(runs, versions).where(versions.c.study_id == study_id)
        )
        earlier = connection.scalar(people.where(runs.c.kind == "person", runs.c.started_at < time))
    when = f"after {earlier:,} had" if earlier else "before anybody had"
    return f"The analyses were declared on {time:%Y-%m-%d}, {when} started the study."


def basis(connection: Connection, launched: Launched, kind: Kind) -> list[Any]:
    """What a report rests on. Once this differs, the report is out of date."""
    counts, analyses = count_runs(connection, launched, kind), launched.study.shared.analyses
    return [counts.total["complete"], counts.excluded_ids, [x.model_dump_json() for x in analyses]]


def write_report(lab: Lab, job: Record, progress: Progress) -> Outcome:
    """With a `formula`, of that model in place of the declared ones."""
    from bidaku.analysis.report import report
    from bidaku.analysis.stated import stated_analysis

    launched, given = studies.of_job(lab, job), job.arguments
    with lab.database.read() as connection:
        rests_on = basis(connection, launched, given["kind"])
    data = _dataset(lab, launched, given["kind"], unfinished=given.get("unfinished", False))
    analyses, declared = None, when_declared(lab, launched.id, launched.version)
    if "formula" in given:
        analyses = [stated_analysis(data.table, given["formula"], given["settings"])]
        declared = "The model was stated in the dashboard, when the data was already in."
    made = report(data, analyses, declared=declared, progress=progress)
    files = made.files()
    with ZipFile(bundle := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    charts = [chart for chart, _ in made.figures]
    figures = {
        name.removeprefix("figures/"): each for name, each in files.items() if name.endswith(".svg")
    }
    result = {
        "sample": str(made.sample),
        "basis": rests_on,
        "declared": declared if made.sections else "",
        "missing": made.missing,
        "charts": [chart.labels for chart in charts],
        "models": list(map(_shown, made.sections)),
    }
    return Outcome(
        result, {"report.html": files["report.html"], "report.zip": bundle.getvalue(), **figures}
    )


def _shown(section: "Section") -> dict[str, Any]:
    analysis = section.results.analysis
    return {
        "name": analysis.name + section.results.sample.warning,
        "formula": analysis.formula,
        "notes": [*section.results.problems, *section.notes],
        "chart": section.chart and section.chart.labels,
        "tables": [
            {"title": sheet.title, "headings": sheet.headings, "cells": sheet.cells}
            for sheet in section.sheets
            if not sheet.is_detail
        ],
    }


def estimate_power(lab: Lab, job: Record, progress: Progress) -> Outcome:
    from bidaku.analysis import power

    launched, given = studies.of_job(lab, job), job.arguments
    pilot = _dataset(lab, launched, given["pilot"]).table if given["pilot"] else None
    settings = power.PowerSettings.read(given["settings"])
    estimated = power.estimate_power(launched.study, settings, pilot, progress=progress)
    files = estimated.files()
    return Outcome(
        estimated.to_dict() | {"chart": estimated.chart.labels, "files": list(files)}, files
    )


def _dataset(lab: Lab, launched: Launched, kind: str, *, unfinished: bool = False) -> "Dataset":
    from bidaku.analysis.exclusions import Inclusion

    wanted = Inclusion(
        people=kind == "person", simulated=kind == "simulated", unfinished=unfinished
    )
    return export.dataset(lab, launched, wanted)
