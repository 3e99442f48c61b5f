"""Recruiting services: what each puts in a link, and how a participant gets back to it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar, Literal
from urllib.parse import urlencode
from xml.sax.saxutils import escape

from bidaku.study.recruitment import Recruitment

Ending = Literal["complete", "screened-out", "quit", "no-consent"]
_ID = r"[A-Za-z0-9_]{1,64}"
_SECRET = r"[A-Za-z0-9_-]{10,100}"


class BadLink(Exception):
    """The link lacks what its recruiter should have filled in."""


class NotAccepted(Exception):
    """The visitor is only looking at the task."""


@dataclass(frozen=True)
class Identity:
    recruiter: str
    recruiter_id: str
    assignment: str | None = None
    """The recruiter's unguessable ID for this sitting. Unlike the person's ID, it resumes a run."""
    submit_to: str | None = None


@dataclass(frozen=True)
class WayBack:
    """A link or, with `fields`, a form to post."""

    url: str
    fields: Mapping[str, str] = field(default_factory=dict)


def _parameter(query: Mapping[str, str], name: str, pattern: str) -> str:
    if not re.fullmatch(pattern, value := query.get(name, "")):
        raise BadLink
    return value


class Recruiter:
    """A plain link, for a class or a booth. Nobody is identified, so each visit is a new run."""

    name: ClassVar[str] = "plain"
    title: ClassVar[str] = "Plain link"
    query: ClassVar[str] = ""
    """What the experimenter pastes after the link, for the service to fill in."""
    returnable: ClassVar[bool] = False
    """Whether somebody who does not finish should hand the study back."""
    bonus_columns: ClassVar[tuple[str, ...]] = ("code", "amount")
    bonus_header: ClassVar[tuple[str, ...]] = ("completion_code", "amount")
    most_on_bonus_list: ClassVar[int | None] = None

    def is_set_up(self, settings: Recruitment) -> bool:
        return True

    def identify(self, query: Mapping[str, str], settings: Recruitment) -> Identity | None:
        return None

    def way_back(
        self, ending: Ending, who: Identity | None, code: str, settings: Recruitment
    ) -> WayBack | None:
        return None


class Prolific(Recruiter):
    name = "prolific"
    title = "Prolific"
    query = "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
    bonus_columns = ("recruiter_id", "amount")
    bonus_header = ()
    returnable = True

    def is_set_up(self, settings: Recruitment) -> bool:
        return settings.prolific is not None

    def identify(self, query: Mapping[str, str], settings: Recruitment) -> Identity:
        person = _parameter(query, "PROLIFIC_PID", _ID)
        return Identity(self.name, person.lower(), _secret_in(query, "SESSION_ID"))

    def way_back(
        self, ending: Ending, who: Identity | None, code: str, settings: Recruitment
    ) -> WayBack | None:
        if (own := settings.prolific) is None:
            return None
        codes = {
            "complete": own.completed,
            "screened-out": own.screened_out,
            "no-consent": own.no_consent,
        }
        given = codes.get(ending)
        return WayBack(f"{own.site}/submissions/complete?cc={given}") if given else None


def _secret_in(query: Mapping[str, str], name: str) -> str | None:
    """A value too short to be a secret resumes nothing, but is no reason to lose a participant."""
    return value if re.fullmatch(_SECRET, value := query.get(name, "")) else None


class Sona(Recruiter):
    name = "sona"
    title = "SONA"
    query = "?id=%SURVEY_CODE%"
    bonus_columns = ("recruiter_id", "amount")
    bonus_header = ("survey_code", "amount")

    def is_set_up(self, settings: Recruitment) -> bool:
        return settings.sona is not None

    def identify(self, query: Mapping[str, str], settings: Recruitment) -> Identity:
        return Identity(self.name, _parameter(query, "id", r"[0-9]{1,12}"))

    def way_back(
        self, ending: Ending, who: Identity | None, code: str, settings: Recruitment
    ) -> WayBack | None:
        if ending != "complete" or who is None or (own := settings.sona) is None:
            return None
        credit = {
            "experiment_id": own.experiment_id,
            "credit_token": own.credit_token,
            "survey_code": who.recruiter_id,
        }
        return WayBack(f"{own.site}/webstudy_credit.aspx?{urlencode(credit)}")


class MechanicalTurk(Recruiter):
    name = "mturk"
    title = "Mechanical Turk"
    bonus_columns = ("recruiter_id", "assignment", "amount")
    bonus_header = ("WorkerId", "AssignmentId", "BonusAmount")
    returnable = True
    sites = ("https://www.mturk.com", "https://workersandbox.mturk.com")

    def identify(self, query: Mapping[str, str], settings: Recruitment) -> Identity:
        if query.get("assignmentId") == "ASSIGNMENT_ID_NOT_AVAILABLE":
            raise NotAccepted
        site = query.get("turkSubmitTo", "").removesuffix("/")
        if site not in (*self.sites, *settings.mturk.sites):
            raise BadLink
        worker = _parameter(query, "workerId", _ID).upper()
        return Identity(self.name, worker, _parameter(query, "assignmentId", _SECRET), site)

    def way_back(
        self, ending: Ending, who: Identity | None, code: str, settings: Recruitment
    ) -> WayBack | None:
        if ending != "complete" or who is None:
            return None
        fields = {"assignmentId": who.assignment or "", "code": code}
        return WayBack(f"{who.submit_to}/mturk/externalSubmit", fields)


def external_question(url: str, settings: Recruitment) -> str:
    schema = "AWSMechanicalTurkDataSchemas/2006-07-14/ExternalQuestion.xsd"
    return (
        f'<ExternalQuestion xmlns="http://mechanicalturk.amazonaws.com/{schema}">\n'
        f"  <ExternalURL>{escape(url)}</ExternalURL>\n"
        f"  <FrameHeight>{settings.mturk.frame_height}</FrameHeight>\n"
        "</ExternalQuestion>"
    )


RECRUITERS = {each.name: each for each in (Recruiter(), Prolific(), Sona(), MechanicalTurk())}
