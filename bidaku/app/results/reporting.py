"""The jobs that write a launched study's report, and estimate its power."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from bidaku.analysis.exclusions import Dataset
from bidaku.app import studies
from bidaku.app.jobs import Outcome
from bidaku.app.lab import Lab
from bidaku.app.results.basis import basis_of
from bidaku.app.results.census import inclusion_of
from bidaku.app.results.datasets import dataset, trial_table
from bidaku.app.results.history import when_declared
from bidaku.app.results.zip_stream import zipped
from bidaku.app.storage.database import Record
from bidaku.study.materials.rendering import Progress

if TYPE_CHECKING:
    from bidaku.analysis.report.assembly import Report
    from bidaku.analysis.report.results.section import ReportSection

_WHOLE_REPORT = ("report.html", "report.docx", "report-latex.zip", "report.zip")
_ANONYMOUS = "anonymous-"


def write_report(lab: Lab, job: Record, progress: Progress) -> Outcome:
    """Write the report, with the job's `formula` in place of the declared ones if it has one."""
    if job.arguments.get("preregistration"):
        return _preregister(lab, job)

    from bidaku.analysis.declared.stated import stated_analysis
    from bidaku.analysis.report import report

    selection, given = studies.selection_of_job(lab, job), job.arguments
    with lab.database.read() as connection:
        basis = basis_of(connection, selection, job.kind, given)
        analyses, declared = None, when_declared(connection, selection)
    data = dataset(lab, selection.lead, inclusion_of(given))
    if "formula" in given:
        analyses = [stated_analysis(data.table, given["formula"], given["settings"])]
        declared = "The model was stated in the dashboard, when the data was already in."
    made = report(data, analyses, by=given.get("by", ()), declared=declared, progress=progress)
    charts = [chart for topic in made.topics for chart in topic.charts]
    charts += [chart for chart, _ in made.figures]
    is_private = bool((data.runs["excluded"] != "").any() or data.inclusion.exclusions)
    is_private |= bool(made.questionnaires) or any(topic.typed for topic in made.topics)
    result = {
        "sample": str(made.sample),
        "basis": basis,
        "has_reasons": is_private,
        "declared": declared if made.sections else "",
        "history": data.history,
        "missing": made.missing,
        "findings": [finding for topic in made.topics for finding in topic.findings],
        "descriptions": [] if any(each.findings for each in made.sections) else made.descriptions,
        "has_documents": True,
        "charts": [chart.labels for chart in charts],
        "models": list(map(_shown, made.sections)),
    }
    files = _whole(made) | {f"{chart.name}.svg": chart.render("svg") for chart in made.charts}
    if is_private:
        files |= {_ANONYMOUS + name: each for name, each in _whole(_anonymous(made, data)).items()}
    return Outcome(result, files)


def _preregister(lab: Lab, job: Record) -> Outcome:
    from bidaku.analysis.report.preregistration import preregistration_files

    selection = studies.selection_of_job(lab, job)
    with lab.database.read() as connection:
        basis = basis_of(connection, selection, job.kind, job.arguments)
        declared = (
            when_declared(connection, selection) if selection.lead.study.shared.analyses else ""
        )
    files = preregistration_files(studies.with_assets(lab, selection.lead).study, declared)
    return Outcome({"basis": basis}, files)


def _whole(made: "Report") -> dict[str, bytes]:
    files = made.files()
    for_latex = {name: x for name, x in files.items() if name.endswith((".tex", ".pdf"))}
    return {
        **{name: files[name] for name in ("report.html", "report.docx")},
        "report-latex.zip": zipped(for_latex),
        "report.zip": zipped(files),
    }


def _anonymous(made: "Report", data: Dataset) -> "Report":
    from bidaku.analysis.report.account import Account

    topics = [topic.without_typed_text() for topic in made.topics]
    withheld = ["This copy is anonymous, so it lacks the answers to questionnaires."]
    return replace(
        made,
        account=Account.of(data, is_anonymous=True),
        topics=topics,
        questionnaires=withheld * bool(made.questionnaires),
    )


def name_for_viewers(result: Mapping[str, Any], file: str) -> str:
    """Return the name of a file's copy with no reasons for exclusions, and no typed answers."""
    is_private = file in _WHOLE_REPORT and result.get("has_reasons", True)
    return _ANONYMOUS + file if is_private else file


def _shown(section: "ReportSection") -> dict[str, Any]:
    analysis = section.results.analysis
    return {
        "name": section.title,
        "findings": section.findings,
        "formula": analysis.formula,
        "notes": [*section.results.problems, *section.notes],
        "chart": section.chart and section.chart.labels,
        "diagnostics": [chart.labels for chart in section.diagnostics],
        "tables": [table.for_page() for table in section.tables if not table.is_detail],
    }


def estimate_power(lab: Lab, job: Record, progress: Progress) -> Outcome:
    from bidaku.analysis import power

    selection, given = studies.selection_of_job(lab, job), job.arguments
    with lab.database.read() as connection:
        basis = basis_of(connection, selection, job.kind, given)
    pilot = trial_table(lab, selection, inclusion_of(given)) if given.get("kind") else None
    study = studies.with_assets(lab, selection.lead).study
    settings = power.PowerSettings.read(given["settings"])
    estimated = power.estimate_power(study, settings, pilot, progress=progress)
    files = estimated.files()
    shown = {"chart": estimated.chart.labels, "files": list(files), "basis": basis}
    return Outcome(estimated.to_dict() | shown, files)
