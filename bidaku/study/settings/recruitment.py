"""A study's settings for recruiting services."""

import re
from collections.abc import Sequence
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, model_validator

from bidaku.asking import Ask
from bidaku.options import Options, problem_at

PROLIFIC_SITE = "https://app.prolific.com"


def origin_of(address: str) -> str:
    """Return `https://host[:port]`, from an address that has no more than a closing slash."""
    parts = urlsplit(address)
    is_local = parts.scheme == "http" and parts.hostname in ("localhost", "127.0.0.1")
    origin = f"{parts.scheme}://{parts.netloc}"
    is_bare = origin == address.removesuffix("/") and parts.hostname and "@" not in origin
    if not is_bare or not (parts.scheme == "https" or is_local):
        raise ValueError("should be a site's address and no more, such as https://example.org")
    return origin


def _return_address(address: str, placeholders: Sequence[str] = ("{id}",)) -> str:
    """Check for a whole address with only these placeholders, and none in the site's name."""
    parts = urlsplit(address)
    try:
        origin_of(f"{parts.scheme}://{parts.netloc}")
    except ValueError:
        raise ValueError("should be a whole address that begins with https://") from None
    if re.search(r"[\s\\]", address):
        raise ValueError("should have no space or backslash in it. Write a space as %20.")
    unfilled = re.sub("|".join(map(re.escape, placeholders)), "", address)
    if re.search(r"[{}]", unfilled + parts.netloc):
        known = " and ".join(placeholders)
        raise ValueError(f"can have braces only in {known}, after the site's name.")
    return address


Origin = Annotated[str, AfterValidator(origin_of)]
ReturnAddress = Annotated[str, AfterValidator(_return_address)]
CompletionAddress = Annotated[
    str, AfterValidator(lambda address: _return_address(address, ("{id}", "{code}")))
]
# In the pattern, a count of Unicode's letters would cost every web worker 8 MB.
Code = Annotated[str, Field(pattern=r"^[\w-]+$", max_length=100)]


_WITH_ID = {"id": "Their ID"}
_WITH_CODE = _WITH_ID | {"code": "Their completion code"}


class ProlificSettings(Options):
    completed: Annotated[Code, Ask("Completion code", hint="From the study's page on Prolific.")]
    """The completion code, from the study's page on Prolific."""
    screened_out: Annotated[
        Code | None, Ask("Code for people who are screened out", first=True, hint="")
    ] = None
    """The code for people who are screened out. Without it they are asked to return the study."""
    no_consent: Annotated[
        Code | None, Ask("Code for people who do not consent", first=True, hint="")
    ] = None
    """The code for people who do not consent. Without it they are asked to return the study."""
    no_partner: Annotated[Code | None, Ask("Code for people with no partner", hint="")] = None
    """In pairs, the code for people who find no partner or lose theirs. By default, `completed`."""
    site: Annotated[Origin, Ask("Prolific's address")] = PROLIFIC_SITE
    """Where participants are sent at the end."""


class SonaSettings(Options):
    site: Annotated[Origin, Ask("Your school's address")]
    """Your school's address, such as `https://school.sona-systems.com`."""
    experiment_id: Annotated[Code, Ask("Experiment ID")]
    """From the client-side completion URL on the study's page in SONA."""
    credit_token: Annotated[Code, Ask("Credit token")]
    """From the same URL. Only participants who finish are shown it."""


class MechanicalTurkSettings(Options):
    frame_height: Annotated[int, Ask("Height of the frame (pixels)", hint="")] = Field(
        700, ge=0, le=4000
    )
    """The height of the task's frame, in pixels."""
    sites: Annotated[tuple[Origin, ...], Ask("Other sites to submit to")] = ()
    """Where tasks may be submitted, besides Amazon's live and sandbox sites."""


class _IdInLink(Options):
    id_parameter: Annotated[str, Ask("Name of the ID in the link")] = Field(
        pattern=r"^[A-Za-z0-9_]{1,64}$"
    )
    """For any other service: the name under which it puts a person's ID in the link.
    CloudResearch Connect's is `participantId`."""


class ReturnAddresses(Options):
    completed: Annotated[
        CompletionAddress | None,
        Ask(
            "Address for finishers",
            first=True,
            control="template",
            offers=_WITH_CODE,
            hint="Without it they are shown their code.",
        ),
    ] = None
    """The address that finishers are sent to. `{id}` in it becomes their ID, and `{code}` their
    completion code. Without it they are shown the code."""
    screened_out: Annotated[
        ReturnAddress | None,
        Ask(
            "Address for people who are screened out", control="template", offers=_WITH_ID, hint=""
        ),
    ] = None
    """The address for people who are screened out. It can have `{id}`, as can those below."""
    no_consent: Annotated[
        ReturnAddress | None,
        Ask("Address for people who do not consent", control="template", offers=_WITH_ID, hint=""),
    ] = None
    """The address for people who do not consent."""
    stopped: Annotated[
        ReturnAddress | None,
        Ask("Address for people who stop", control="template", offers=_WITH_ID, hint=""),
    ] = None
    """The address for people who stop taking part."""
    turned_away: Annotated[
        ReturnAddress | None,
        Ask("Address for people who cannot start", control="template", offers=_WITH_ID, hint=""),
    ] = None
    """The address for people who cannot start: the study is full or closed, or they are barred."""
    no_partner: Annotated[
        CompletionAddress | None,
        Ask("Address for people with no partner", control="template", offers=_WITH_CODE, hint=""),
    ] = None
    """In pairs, the address for people who find no partner or lose theirs. By default,
    `completed`."""


class OtherRecruiter(ReturnAddresses, _IdInLink):
    pass


class SittingRecruitment(Options):
    prolific: Annotated[ProlificSettings | None, Ask("Prolific", first=True)] = None
    """The codes of the Prolific study that pays for this sitting."""
    sona: Annotated[SonaSettings | None, Ask("SONA", first=True)] = None
    """From the completion URL that grants this sitting's credit."""
    other: Annotated[ReturnAddresses | None, Ask("Another service", first=True)] = None
    """This sitting's addresses at the other service."""


class Recruitment(Options):
    prolific: Annotated[
        ProlificSettings | None, Ask("Recruit on Prolific", first=True, hint="")
    ] = None
    """Turns on the study's Prolific link."""
    sona: Annotated[SonaSettings | None, Ask("Recruit on SONA", first=True, hint="")] = None
    """Turns on the study's SONA link."""
    mturk: Annotated[MechanicalTurkSettings, Ask("Mechanical Turk", hint="")] = Field(
        default_factory=MechanicalTurkSettings
    )
    """For the study's Mechanical Turk link."""
    other: Annotated[
        OtherRecruiter | None,
        Ask(
            "Recruit on another service",
            first=True,
            hint="Such as CloudResearch Connect, or a Qualtrics survey.",
        ),
    ] = None
    """Turns on a link for another service, such as CloudResearch Connect or a Qualtrics survey."""
    bar: Annotated[
        tuple[str, ...], Ask("Bar those who took these studies", hint="Their names, with commas.")
    ] = ()
    """Launched studies. Whoever started one of them, by recruiter ID, cannot take this one."""
    later_sittings: Annotated[
        tuple[SittingRecruitment, ...],
        Ask("Later sittings", first=True, when={"sittings": True}, entry="later sitting"),
    ] = ()
    """The codes and addresses of each [later sitting](sittings.md), in order; the others are the
    first sitting's. Where a recruiter has none, the sitting ends with a completion code."""

    @model_validator(mode="after")
    def _sittings_are_paid_apart(self) -> Self:
        codes = [self.prolific.completed] if self.prolific else []
        for index, later in enumerate(self.later_sittings):
            if later.prolific and later.prolific.completed in codes:
                raise problem_at(
                    ("later_sittings", index, "prolific", "completed"),
                    "an earlier sitting has this code, so people could claim this one without "
                    "taking it. Give the code of this sitting's own Prolific study.",
                )
            codes += [later.prolific.completed] if later.prolific else []
        return self

    def has_sitting(self, number: int, recruiter: str) -> bool:
        """Return whether a later sitting has its own settings for this recruiter."""
        return getattr(self._later(number), recruiter, None) is not None

    def _later(self, number: int) -> SittingRecruitment:
        return next(iter(self.later_sittings[number - 2 :]), SittingRecruitment())

    def of_sitting(self, number: int) -> Self:
        """Return the settings as they stand in a sitting, counted from 1."""
        if number == 1:
            return self
        later = self._later(number)
        addresses = dict(later.other or ReturnAddresses())
        other = self.other and self.other.model_copy(update=addresses)
        own = {"prolific": later.prolific, "sona": later.sona, "other": other}
        return self.model_copy(update=own)
