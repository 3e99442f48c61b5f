"""Coming back for a later sitting.

A run's token is a secret, and opens all of it. A recruiter's ID or an earlier completion code is
not. So it yields the token only in the act of beginning a sitting that is due, and only once.
"""

import re
from typing import NamedTuple

from sqlalchemy import Connection, and_, or_, select, update

from bidaku.app.participants import runs as run_standing
from bidaku.app.participants.links import sittings as later
from bidaku.app.participants.links.blocks import open_block
from bidaku.app.participants.recruiters import RECRUITERS, Identity
from bidaku.app.storage.database import Record, now
from bidaku.app.storage.schema import identities, runs, sittings, versions

_KEY = re.compile(r"[\w-]{8,64}", re.ASCII)


class Claim(NamedTuple):
    """The run that a visitor says is theirs."""

    token: str
    is_proved: bool = False
    """Whether they showed the token itself."""


def claim_by(connection: Connection, study_id: int, typed: str) -> Claim | None:
    """Return the run whose own link this is, or whose latest sitting ended with this code."""
    if not _KEY.fullmatch(key := typed.strip().rpartition("/")[2]):
        return None
    query = (
        select(runs.c.token, runs.c.id)
        .join(versions, and_(versions.c.id == runs.c.version_id, versions.c.study_id == study_id))
        .outerjoin(sittings)
        .where(or_(runs.c.token == key, sittings.c.code == key.upper()))
    )
    if (run := connection.execute(query).first()) is None:
        return None
    if run.token == key:
        return Claim(run.token, is_proved=True)
    sitting = later.latest(connection, run.id)
    return Claim(run.token) if sitting and sitting.code == key.upper() else None


def awaited(connection: Connection, run: Record) -> Record | None:
    """Return the sitting that the run has yet to begin, or has missed."""
    return later.latest(connection, run.id) if run.status in ("paused", "missed") else None


def begin(
    connection: Connection, token: str, ticket: str | None = None, who: Identity | None = None
) -> bool:
    """Begin the run's next sitting if it is due. Return whether this, or the same `ticket`, did.

    `who` is the identity that the visitor's link has this time.
    """
    run = run_standing.locked_by_token(connection, token)
    if (sitting := later.latest(connection, run.id)) is None:
        return False
    if run.status != "paused":
        is_retry = run.status in run_standing.UNDER_WAY and _is_untouched(run, sitting)
        return is_retry and run_standing.is_same_secret(ticket, sitting.ticket)
    if run.kind == "person" and not later.is_due(sitting):
        return False
    begun = {"started_at": (time := now()), "ticket": ticket}
    connection.execute(
        update(sittings).filter_by(run_id=run.id, number=sitting.number).values(begun)
    )
    _reassign(connection, run, who)
    run_standing.change(connection, run, last_seen_at=time)
    open_block(connection, run, run.open_first)
    return True


def _is_untouched(run: Record, sitting: Record) -> bool:
    return bool(sitting.started_at and run.last_seen_at <= sitting.started_at)


def is_just_begun(connection: Connection, run: Record) -> bool:
    """Return whether the run is in a later sitting, and has answered nothing in it."""
    sitting = later.latest(connection, run.id)
    return sitting is not None and _is_untouched(run, sitting)


def _reassign(connection: Connection, run: Record, who: Identity | None) -> None:
    """Record what the recruiter calls this sitting, so that its ending leads back to it."""
    if (known := run_standing.identity_of(connection, run.id)) is None:
        return
    # A task that has been submitted cannot be submitted again.
    changes: dict[str, str | None] = {"submit_to": None}
    if who and who.recruiter == known.recruiter and not RECRUITERS[who.recruiter].supervised:
        new_id = None if who.recruiter_id == known.recruiter_id else who.recruiter_id
        if (assignment := who.assignment or new_id) != known.assignment:
            changes = {"assignment": assignment, "submit_to": who.submit_to}
    connection.execute(update(identities).filter_by(run_id=run.id).values(changes))
