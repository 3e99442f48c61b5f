"""A study's design check, in words and pictures."""

from typing import Any, NamedTuple

from flask import Blueprint, g, render_template, request
from flask.typing import ResponseReturnValue

from bidaku.app import jobs
from bidaku.app.accounts.access import for_role
from bidaku.app.building.form.study_form import StudyForm
from bidaku.app.building.problems.wording import in_labels
from bidaku.app.context import lab, reader
from bidaku.app.results.views.audience import of_versions
from bidaku.app.results.views.studies import cell_and_variant
from bidaku.app.storage.database import Record
from bidaku.app.studies import Launched
from bidaku.study.checks.length import METHOD
from bidaku.study.materials import WORDS_ALONE

pages = Blueprint("checking", __name__)


class _CheckJobs(NamedTuple):
    last: Record | None
    done: Record | None
    """The finished job, if it is of the study as it now is."""


@pages.route("/studies/<name>/check", methods=["GET", "POST"])
@for_role("viewer")
@of_versions(can_pool=False)
def check(launched: Launched) -> ResponseReturnValue:
    """Show the check. The page polls itself by POST, which queues whatever is missing."""
    index, number = cell_and_variant(launched)
    reviewed = design_review()
    form = StudyForm(f"{launched.name}.yaml", launched.study.files)
    findings = reviewed.done.result["findings"] if reviewed.done else ()
    return render_template(
        "checking/check.html",
        reviewed=reviewed,
        findings=[_in_labels(each, form) for each in findings],
        drawn=_jobs_for(launched, f"{index} {number}", {"cell": index, "variant": number}),
        index=index,
        number=number,
        method=METHOD,
        words_alone=WORDS_ALONE,
    )


def _in_labels(finding: dict[str, Any], form: StudyForm) -> dict[str, Any]:
    """An earlier release stored a finding with no path."""
    path = tuple(finding.get("path", ()))
    remedy = " ".join(
        filter(None, [finding["remedy"], finding.get("fix") and f"{finding['fix']}."])
    )
    texts = {"message": finding["message"], "remedy": remedy}
    worded = {name: in_labels(text, path, form) for name, text in texts.items()}
    return finding | worded | {"place": form.place_at(path)}


@pages.post("/studies/<name>/check/warnings")
@for_role("editor")
def warnings(launched: Launched) -> ResponseReturnValue:
    """Show the number of warnings, for beside the Launch button."""
    return render_template("checking/warnings.html")


@pages.app_template_global()
def design_review() -> _CheckJobs:
    return _jobs_for(g.launched, "findings", {})


def _jobs_for(launched: Launched, name: str, arguments: dict[str, Any]) -> _CheckJobs:
    topic = f"check {launched.version_id} {name}"
    wanted = {"stamp": launched.stamp, "versions": [launched.version], **arguments}
    last, done = jobs.of_topic(lab(), reader(), topic)
    if done and done.arguments == wanted:
        return _CheckJobs(last, done)
    if request.method == "POST" and jobs.may_run_again(last):
        jobs.submit(lab(), "check", topic, wanted, study_id=launched.id)
    return _CheckJobs(last, None)
