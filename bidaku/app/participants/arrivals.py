"""Who has come by a study's link: from which recruiter, and under which ID."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import Connection, func, select

from bidaku.app import studies
from bidaku.app.participants.recruiters import (
    RECRUITERS,
    BadLink,
    Ending,
    Identity,
    NotAccepted,
    Recruiter,
    sender_of,
)
from bidaku.app.participants.runs import Kind
from bidaku.app.storage.database import Record
from bidaku.app.storage.schema import revisions, versions
from bidaku.app.studies import Launched
from bidaku.study.settings.recruitment import Recruitment

LATER_SITTING = "later-sitting"
"""With its hyphen, it can be no service's own parameter."""


@dataclass(frozen=True)
class Arrival:
    link: str
    launched: Launched
    recruiter: Recruiter
    settings: Recruitment
    """The latest that have this recruiter, which may since have been removed."""
    is_recruiting: bool
    """Whether the link is turned on. If not, it only leads people back to their runs."""
    kind: Kind
    is_returning: bool
    """Whether the link is that for later sittings, which starts no run."""
    who: Identity | None
    problem: Literal["accept_first", "bad_link"] | None
    """Why nobody could be identified, as the name of a phrase of the study's wording."""

    def directions(self, ending: Ending) -> dict[str, Any]:
        return self.recruiter.directions(ending, self.who, "", self.settings)


def arrival_by(connection: Connection, link: str, query: Mapping[str, str]) -> Arrival | None:
    """Return who is arriving by this link, or None if there is no such link."""
    if (found := studies.by_link(connection, link)) is None:
        return None
    launched, name = found
    recruiter, settings = RECRUITERS[name], launched.study.shared.recruitment
    if not (is_recruiting := recruiter.is_set_up(settings)):
        settings = _former_settings(connection, launched, recruiter) or settings
    if name == "plain":
        recruiter = sender_of(query, settings)
    kind: Kind = "preview" if recruiter.is_preview(query) else "person"
    known = link, launched, recruiter, settings, is_recruiting, kind, LATER_SITTING in query
    try:
        return Arrival(*known, recruiter.identify(query, settings), None)
    except NotAccepted:
        return Arrival(*known, None, "accept_first")
    except BadLink:
        return Arrival(*known, None, "bad_link")


def _former_settings(
    connection: Connection, launched: Launched, recruiter: Recruiter
) -> Recruitment | None:
    latest_first = select(versions.c.id).filter_by(study_id=launched.id)
    version_ids = connection.scalars(latest_first.order_by(versions.c.number.desc())).all()
    every = (studies.recruitment_of(connection, version_id) for version_id in version_ids)
    return next(filter(recruiter.is_set_up, every), None)


def worded_as(connection: Connection, study_id: int, version: int, revision: int) -> Record | None:
    """Return the `version_id` and `stamp` of one revision of a study."""
    is_earlier = (revisions.c.version_id == versions.c.id) & (revisions.c.number == revision)
    stamp = func.coalesce(revisions.c.stamp, versions.c.stamp).label("stamp")
    query = select(versions.c.id.label("version_id"), stamp).outerjoin(revisions, is_earlier)
    wanted = query.where(versions.c.study_id == study_id, versions.c.number == version)
    return connection.execute(wanted).first()
