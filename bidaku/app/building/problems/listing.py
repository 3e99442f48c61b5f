"""The one list of a working copy's problems, each with the way to its cause."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple, get_args

from sqlalchemy import Connection

from bidaku.app import jobs
from bidaku.app.building import lifecycle
from bidaku.app.building.copy_files import CopyFiles
from bidaku.app.building.drafts import WorkingCopy
from bidaku.app.building.form.contents import as_group
from bidaku.app.building.form.study_form import Place, StudyForm
from bidaku.app.building.preview import drawing
from bidaku.app.building.preview.drawing import Survey
from bidaku.app.building.preview.faults import Fault, Severity
from bidaku.app.building.preview.side_process import GivenUp, Postponed, Subject, in_side_process
from bidaku.app.building.problems.fixing import as_sent, can_apply, is_applied
from bidaku.app.building.problems.reviewing import reviewed
from bidaku.app.building.problems.rows import row_faults
from bidaku.app.building.problems.wording import in_labels
from bidaku.app.lab import Lab
from bidaku.errors import UserError

_SURVEY_SECONDS = 0.3
"""Many groups are drawn a few at a time, so that the next change need not wait for them all."""
_row_faults = lru_cache(maxsize=1)(row_faults)


@dataclass(frozen=True)
class Problem:
    severity: Severity
    label: str
    """Where it is: “test › Number of trials”."""
    message: str
    title: str = ""
    details: Sequence[str] = ()
    query: Mapping[str, str] | None = None
    """The Design page's address for it. With none, it can be mended only in the file."""
    control: str = ""
    line: int = 0
    fix: Sequence[Any] = ()
    """Its remedy's label, and the rest that a button posts."""
    warning: str = ""
    """The name by which it can be accepted."""
    is_of_timeline: bool = False

    @property
    def section(self) -> str:
        return (self.query or {}).get("open", "")


class ProblemList(NamedTuple):
    problems: Sequence[Problem]
    is_reviewed: bool
    """Whether the design check has seen this very copy."""


def problems_of(lab: Lab, copy: WorkingCopy) -> Sequence[Problem]:
    """Return what is known of the copy now, for a page that does not keep itself up to date."""
    found = surveyed(lab, copy)
    with lab.database.read() as connection:
        return listing(lab, connection, copy, found, with_earlier=False).problems


def surveyed(lab: Lab, copy: WorkingCopy) -> Survey:
    subject = Subject(copy.file, copy.stamp)
    try:
        return in_side_process(_survey, CopyFiles.of(copy, lab.media), subject=subject)
    except GivenUp as error:
        return Survey({}, [Fault("warning", str(error))], is_whole=True)
    except Postponed:
        return Survey({}, [], is_whole=False)


def _survey(contents: CopyFiles) -> Survey:
    found, rows = drawing.survey(contents, _SURVEY_SECONDS), _row_faults(contents)
    if not rows.is_whole:
        _row_faults.cache_clear()
    faults = [*(each for each in found.faults if not rows.repeats(each)), *rows.faults]
    return Survey(found.sizes, faults, found.is_whole and rows.is_whole)


def listing(
    lab: Lab, connection: Connection, copy: WorkingCopy, found: Survey, *, with_earlier: bool = True
) -> ProblemList:
    """Join what was found at once with the last review, and with any failure of a launch."""
    review = reviewed(lab, connection, copy)
    later = list(review.faults) if review.is_current or with_earlier else []
    job = lifecycle.last_job(lab, connection, copy.launched.id)
    failure = job and job.arguments["stamp"] == copy.stamp and jobs.error_of(job)
    # A launch stops at the first file that it lacks, which is listed by its row.
    if failure and not any(each.row and each.severity == "mistake" for each in found.faults):
        later.append(replace(Fault.of_error(failure), needs_review=True))
    form = None
    with suppress(UserError):
        form = CopyFiles.of(copy, lab.media).form
    if not review.is_current:
        later = [x for x in later if x.needs_review and not (form and _is_dealt_with(x, form))]
    known = {(each.path, each.message) for each in found.faults}
    new = {(each.path, each.message): each for each in later}
    faults = [*found.faults, *(each for key, each in new.items() if key not in known)]
    problems = [as_problem(each, form) for each in faults]
    order = {key: place for place, key in enumerate(form.sections if form else ())}
    problems.sort(key=lambda x: (get_args(Severity).index(x.severity), order.get(x.section, -1)))
    return ProblemList(problems, review.is_current)


def _is_dealt_with(fault: Fault, form: StudyForm) -> bool:
    """A problem goes as soon as its own button is pressed, with no wait for the next review."""
    accepted = as_group(as_group(form.settings.get("checks")).get("accept"))
    return fault.warning in accepted or bool(fault.fix and is_applied(fault.fix, form.settings))


def as_problem(fault: Fault, form: StudyForm | None) -> Problem:
    problem = Problem(
        fault.severity, "", fault.message, fault.title, fault.details, line=fault.line
    )
    if not form:
        return problem
    fix = as_sent(fault.fix) if fault.fix and can_apply(fault.fix, form.settings) else ()
    if fault.row:
        return replace(problem, label=fault.details[0], details=(), query=fault.row, fix=fix)
    message = in_labels(fault.message, fault.path, form)
    problem = replace(problem, message=message, fix=fix, warning=fault.warning)
    if fault.path == ("phases",):
        return replace(problem, is_of_timeline=True)
    if fault.path and (place := form.place_at(fault.path, fault.line)):
        place = _of_its_group(place, fault.levels, form)
        where = {"open": place.section}
        return replace(problem, label=place.label, query=where, control=place.control)
    return problem


def _of_its_group(place: Place, levels: Sequence[str], form: StudyForm) -> Place:
    """Where a setting has a control for each level, return that of the group with the fault."""
    controls = form.panel(place.section).controls
    found = next((each for each in controls if each.id == place.control), None)
    if not (found and found.spot.varied_by) or found.label in levels:
        return place
    alike = (each for each in controls if each.spot.setting == found.spot.setting)
    if own := next((each for each in alike if each.label in levels), None):
        return Place(place.section, own.id, place.label.removesuffix(found.label) + own.label)
    return place
