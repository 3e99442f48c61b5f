"""Recruiting services: what each puts in a link, and how a participant gets back to it."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any, ClassVar, Literal
from urllib.parse import quote, urlencode, urlsplit
from xml.sax.saxutils import escape

from bidaku.study.settings.recruitment import PROLIFIC_SITE, Recruitment

Ending = Literal[
    "complete",
    "screened-out",
    "quit",
    "no-consent",
    "turned-away",
    "unpaired",
    "partner-left",
    "dropped",
]
PAID = ("complete", "unpaired", "partner-left")
"""The endings that earn a code. To be left without a partner is not the participant's doing."""
_ID = r"[A-Za-z0-9_]{1,64}"
_SECRET = r"[A-Za-z0-9_-]{10,100}"
# These go into bonus lists as they are, so they have no comma and cannot begin a formula.
_ANY_ID = r"\w[\w.@+=:-]{0,199}"
PARTICIPANT_NUMBER = r"\w[\w.\-]{0,63}"
# A submission's ID is 24 hexadecimal digits. A preview gets a shorter one, in base 36.
_PROLIFIC_PREVIEW = r"(?=.*[g-z])0[0-9a-z]{8,13}"


class BadLink(Exception):
    """The link lacks what its recruiter should have filled in."""


class NotAccepted(Exception):
    """The visitor is only looking at the task."""


@dataclass(frozen=True)
class Identity:
    recruiter: str
    recruiter_id: str
    assignment: str | None = None
    """The recruiter's unguessable ID for this sitting. Unlike the person's ID, it resumes a run.

    A service that has none may give a person a new ID for a later sitting, which is then kept here.
    """
    submit_to: str | None = None


@dataclass(frozen=True)
class CompletionLink:
    """A link or, with `fields`, a form to post."""

    url: str
    fields: Mapping[str, str] = field(default_factory=dict)


def _parameter(query: Mapping[str, str], name: str, pattern: str) -> str:
    if not re.fullmatch(pattern, value := query.get(name, "")):
        raise BadLink
    return value


class Recruiter:
    """A plain link, for a class or an advertisement. Nobody is identified, so each visit is new."""

    name: ClassVar[str] = "plain"
    title: ClassVar[str] = "Plain link"
    query: ClassVar[str] = ""
    """What the experimenter pastes after the link, for the service to fill in."""
    returnable: ClassVar[bool] = False
    """Whether somebody who does not finish should hand the study back."""
    supervised: ClassVar[bool] = False
    """Whether the ID is a number that the lab gives out, for this study alone."""
    bonus_columns: ClassVar[tuple[str, ...]] = ("code", "amount")
    bonus_header: ClassVar[tuple[str, ...]] = ("completion_code", "amount")
    most_on_bonus_list: ClassVar[int | None] = None

    def is_set_up(self, settings: Recruitment) -> bool:
        return True

    def identify(self, query: Mapping[str, str], settings: Recruitment) -> Identity | None:
        return None

    def is_preview(self, query: Mapping[str, str]) -> bool:
        """Return whether the service sent an experimenter who is trying the study."""
        return False

    def completion_link(
        self, ending: Ending, who: Identity | None, code: str, settings: Recruitment
    ) -> CompletionLink | None:
        """Return the link that tells the service of this ending, if it has one."""
        return None

    def site(self, settings: Recruitment) -> str | None:
        """Return where somebody goes who did not finish and has no completion link."""
        return None

    def directions(
        self, ending: Ending, who: Identity | None, code: str, settings: Recruitment
    ) -> dict[str, Any]:
        """Return a last page's completion link, and whether to ask for the study to be returned."""
        completion_link = self.completion_link(ending, who, code, settings)
        is_untold = completion_link is None and ending not in PAID
        if is_untold and (site := self.site(settings)):
            completion_link = CompletionLink(site)
        returnable = is_untold and self.returnable
        link = completion_link and asdict(completion_link)
        return {"completion_link": link, "returnable": returnable}


class Supervised(Recruiter):
    name = "supervised"
    title = "Supervised sittings"
    supervised = True
    bonus_columns = ("recruiter_id", "amount")
    bonus_header = ("participant_number", "amount")

    def identify(self, query: Mapping[str, str], settings: Recruitment) -> Identity:
        typed = {"participant": query.get("participant", "").strip()}
        return Identity(self.name, _parameter(typed, "participant", PARTICIPANT_NUMBER))


class Prolific(Recruiter):
    name = "prolific"
    title = "Prolific"
    query = "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
    bonus_columns = ("recruiter_id", "amount")
    bonus_header = ()
    # What Prolific's reference recommends for one bulk payment.
    most_on_bonus_list = 200
    returnable = True

    def is_set_up(self, settings: Recruitment) -> bool:
        return settings.prolific is not None

    def identify(self, query: Mapping[str, str], settings: Recruitment) -> Identity:
        person = _parameter(query, "PROLIFIC_PID", _ID)
        if self.is_preview(query):
            # Each preview is somebody new, and uses up no real ID.
            person = f"preview-{query['SESSION_ID']}"
        return Identity(self.name, person.lower(), _secret_in(query, "SESSION_ID"))

    def is_preview(self, query: Mapping[str, str]) -> bool:
        return re.fullmatch(_PROLIFIC_PREVIEW, query.get("SESSION_ID", "")) is not None

    def site(self, settings: Recruitment) -> str:
        return settings.prolific.site if settings.prolific else PROLIFIC_SITE

    def completion_link(
        self, ending: Ending, who: Identity | None, code: str, settings: Recruitment
    ) -> CompletionLink | None:
        if (own := settings.prolific) is None:
            return None
        codes = {
            "complete": own.completed,
            "screened-out": own.screened_out,
            "no-consent": own.no_consent,
            **dict.fromkeys(("unpaired", "partner-left"), own.no_partner or own.completed),
        }
        given = codes.get(ending)
        return CompletionLink(f"{own.site}/submissions/complete?cc={given}") if given else None


def _secret_in(query: Mapping[str, str], name: str) -> str | None:
    """Return the value if it is long enough to be a secret. A short one resumes nothing."""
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

    def site(self, settings: Recruitment) -> str | None:
        return settings.sona.site if settings.sona else None

    def completion_link(
        self, ending: Ending, who: Identity | None, code: str, settings: Recruitment
    ) -> CompletionLink | None:
        if ending not in PAID or who is None or (own := settings.sona) is None:
            return None
        credit = {
            "experiment_id": own.experiment_id,
            "credit_token": own.credit_token,
            "survey_code": who.assignment or who.recruiter_id,
        }
        return CompletionLink(f"{own.site}/webstudy_credit.aspx?{urlencode(credit)}")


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

    def completion_link(
        self, ending: Ending, who: Identity | None, code: str, settings: Recruitment
    ) -> CompletionLink | None:
        if ending not in PAID or who is None or who.submit_to is None:
            return None
        fields = {"assignmentId": who.assignment or "", "code": code}
        return CompletionLink(f"{who.submit_to}/mturk/externalSubmit", fields)


class Other(Recruiter):
    """Any service that puts an ID in the link, and takes people back at an address."""

    name = "other"
    title = "Another service"
    bonus_columns = ("recruiter_id", "amount")
    bonus_header = ("id", "amount")
    returnable = True

    def is_set_up(self, settings: Recruitment) -> bool:
        return settings.other is not None

    def identify(self, query: Mapping[str, str], settings: Recruitment) -> Identity:
        if settings.other is None:
            raise BadLink
        return Identity(self.name, _parameter(query, settings.other.id_parameter, _ANY_ID))

    def completion_link(
        self, ending: Ending, who: Identity | None, code: str, settings: Recruitment
    ) -> CompletionLink | None:
        if who is None or (own := settings.other) is None:
            return None
        address = {
            "complete": own.completed,
            "screened-out": own.screened_out,
            "no-consent": own.no_consent,
            **dict.fromkeys(("quit", "dropped"), own.stopped),
            **dict.fromkeys(("unpaired", "partner-left"), own.no_partner or own.completed),
            "turned-away": own.turned_away,
        }[ending]
        escaped = quote(who.assignment or who.recruiter_id, safe="")
        return CompletionLink(address.format(id=escaped, code=code)) if address else None

    def site(self, settings: Recruitment) -> str | None:
        if settings.other is None or settings.other.completed is None:
            return None
        parts = urlsplit(settings.other.completed)
        return f"{parts.scheme}://{parts.netloc}"


def external_question(url: str, settings: Recruitment) -> str:
    schema = "AWSMechanicalTurkDataSchemas/2006-07-14/ExternalQuestion.xsd"
    return (
        f'<ExternalQuestion xmlns="http://mechanicalturk.amazonaws.com/{schema}">\n'
        f"  <ExternalURL>{escape(url)}</ExternalURL>\n"
        f"  <FrameHeight>{settings.mturk.frame_height}</FrameHeight>\n"
        "</ExternalQuestion>"
    )


RECRUITERS = {
    each.name: each
    for each in (Recruiter(), Prolific(), Sona(), MechanicalTurk(), Supervised(), Other())
}


def sender_of(query: Mapping[str, str], settings: Recruitment) -> Recruiter:
    """Return the recruiter for a plain link, which may have been pasted into a service by mistake.

    Only Prolific's parameter names its service, so only Prolific need not be set up.
    """
    for name in ("other", "prolific", "mturk", "sona") if query else ():
        recruiter = RECRUITERS[name]
        if name == "prolific" or recruiter.is_set_up(settings):
            with suppress(BadLink):
                with suppress(NotAccepted):
                    recruiter.identify(query, settings)
                return recruiter
    return RECRUITERS["plain"]
