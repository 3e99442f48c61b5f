"""The pause between two sittings."""

from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import Connection, Select, insert, select

from bidaku.app.participants.runs import change, new_code
from bidaku.app.storage.database import Record, now
from bidaku.app.storage.schema import runs, sittings
from bidaku.study.settings.design import Design

AWAITED = (
    select(sittings)
    .join_from(sittings, runs)
    .where(runs.c.status == "paused", runs.c.kind == "person", sittings.c.started_at.is_(None))
)
"""The sittings that people have yet to come back for."""


def hold(connection: Connection, run: Record, number: int, design: Design) -> dict[str, Any] | None:
    """Return the changes that keep the run from this sitting, or None if it has begun."""
    own = {"run_id": run.id, "number": number}
    if sitting := connection.execute(select(sittings).filter_by(**own)).first():
        return None if sitting.started_at else {"status": "paused"}
    paused_at, hours = now(), design.sittings[number - 2].hours
    opens_at, closes_at = (paused_at + timedelta(hours=each) for each in hours)
    # A learner does not wait: it is back as the window opens.
    started_at = opens_at if run.kind in ("simulated", "stand-in") else None
    times = {"paused_at": paused_at, "opens_at": opens_at, "closes_at": closes_at}
    connection.execute(
        insert(sittings), {**own, **times, "started_at": started_at, "code": new_code()}
    )
    return None if started_at else {"status": "paused"}


def latest(connection: Connection, run_id: int) -> Record | None:
    """Return the later sitting that the run awaits, missed or last began, if it has come to any."""
    theirs = select(sittings).filter_by(run_id=run_id).order_by(sittings.c.number.desc())
    return connection.execute(theirs.limit(1)).first()


def last_begun(sitting: Record | None) -> int:
    """Return the number of the last sitting that a run began, given its `latest`."""
    return int(sitting.number - (sitting.started_at is None)) if sitting else 1


def is_due(sitting: Record) -> bool:
    return bool(sitting.opens_at <= now() <= sitting.closes_at)


def window(sitting: Record) -> dict[str, Any]:
    """Return what a page needs to say when the sitting can begin."""
    times = {"opens": sitting.opens_at, "closes": sitting.closes_at}
    times |= {"paused": sitting.paused_at, "now": now()}
    return {name: _in_utc(time) for name, time in times.items()} | {"is_open": is_due(sitting)}


def _in_utc(time: datetime) -> str:
    return time.replace(tzinfo=UTC).isoformat(timespec="milliseconds")


def status_of(run: Record, sitting: Record | None) -> str:
    """Return the run's status, which is `missed` before maintenance has marked it so."""
    is_waiting = run.status == "paused" and run.kind == "person"
    return "missed" if is_waiting and sitting and sitting.closes_at < now() else str(run.status)


def _overdue() -> Select[*tuple[Any, ...]]:
    return AWAITED.with_only_columns(runs).where(sittings.c.closes_at < now())


def any_overdue(connection: Connection) -> bool:
    return connection.execute(_overdue().limit(1)).first() is not None


def mark_missed(connection: Connection) -> None:
    """End the runs whose window has closed, which frees their places."""
    # A locked run is beginning its sitting at the last moment.
    locked = _overdue().order_by(runs.c.pool_id).with_for_update(of=runs, skip_locked=True)
    for run in connection.execute(locked).all():
        change(connection, run, status="missed", finished_at=now())


def delays(connection: Connection, run_ids: Collection[int]) -> dict[tuple[int, str], float]:
    """Return the hours before each sitting that was begun, by run and the `sitting` column."""
    begun = sittings.c.run_id.in_(run_ids), sittings.c.started_at.is_not(None)
    return {
        (x.run_id, str(x.number)): round((x.started_at - x.paused_at) / timedelta(hours=1), 2)
        for x in connection.execute(select(sittings).where(*begun))
    }
