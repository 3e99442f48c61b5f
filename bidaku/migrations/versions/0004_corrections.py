"""What a revision corrected in the items, and who gave each label that a chain passed on."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("revisions", sa.Column("corrections", sa.JSON()))
    for table in ("generations", "places"):
        op.add_column(table, sa.Column("authors", sa.JSON()))
    connection, stored = op.get_bind(), sa.MetaData()
    stored.reflect(connection, only=["generations", "places", "runs", "trials", "responses"])
    places = stored.tables["places"]
    chains = sa.select(places.c.pool_id).where(places.c.generation.is_not(None)).distinct()
    for pool_id in connection.scalars(chains).all():
        _record_authors(connection, stored, pool_id)


def _record_authors(connection: sa.Connection, stored: sa.MetaData, pool_id: int) -> None:
    """Trace a stored chain's labels to the runs that gave them, for the same meaning."""
    generations, places, runs = (stored.tables[x] for x in ("generations", "places", "runs"))
    seats = sa.select(places, *runs.c["started_at", "finished_at", "status"])
    seats = seats.join(runs, runs.c.id == places.c.run_id).where(places.c.pool_id == pool_id)
    people = {x.run_id: x for x in connection.execute(seats)}
    shown, gave = _labels(connection, stored, pool_id)

    made = sa.select(generations).filter_by(pool_id=pool_id).order_by(generations.c.number)
    authors: dict[str, int] = {}
    before: Sequence[Sequence[str]] = []
    passed = {}
    for each in connection.execute(made).all():
        # A label that is blank, or the same as before, stays with whoever had it.
        new = {
            meaning for meaning, label in each.language if label and [meaning, label] not in before
        }
        authors = {meaning: run for meaning, run in authors.items() if meaning not in new}
        authors |= {x[0]: each.run_id for x in each.language if each.run_id in gave[tuple(x)]}
        connection.execute(sa.update(generations).filter_by(id=each.id).values(authors=authors))
        passed[each.number], before = (each.created_at, authors), each.language

    for run in people.values():
        # A learner that played somebody's partner was taught what they were.
        number = run.generation or people.get(run.partner_id, run).generation or 1
        created_at, authors = passed.get(number - 1, (None, {}))
        if created_at is None or run.started_at < created_at:
            # What it was taught has been set aside by a rerun.
            earlier = {
                x.run_id: x.generation
                for x in people.values()
                if x.standing in ("passed", "rerun") and x.status == "complete" and not x.leads
                if (x.generation or number) < number and x.finished_at <= run.started_at
            }
            found = {x[0]: _latest(gave[x] & earlier.keys(), earlier) for x in shown[run.run_id]}
            authors = {meaning: author for meaning, author in found.items() if author}
        connection.execute(sa.update(places).filter_by(run_id=run.run_id).values(authors=authors))


def _latest(run_ids: Iterable[int], generation_of: dict[int, int]) -> int | None:
    """Return the run of the latest generation. Of two that tie, nobody can say which it was."""
    last = max((generation_of[x] for x in run_ids), default=0)
    found = [x for x in run_ids if generation_of[x] == last]
    return found[0] if len(found) == 1 else None


def _labels(connection: sa.Connection, stored: sa.MetaData, pool_id: int) -> tuple[Any, Any]:
    """Return each run's meanings with their labels, and who gave each answer to a meaning."""
    runs, trials, responses = (stored.tables[x] for x in ("runs", "trials", "responses"))
    answer = (responses.c.run_id == runs.c.id) & (responses.c.trial == trials.c.number)
    rows = sa.select(runs.c.id, trials.c.detail, *responses.c["response", "scores"])
    rows = rows.join_from(runs, trials, trials.c.plan_id == runs.c.plan_id)
    shown, gave = defaultdict(set), defaultdict(set)
    for row in connection.execute(
        rows.outerjoin(responses, answer).where(runs.c.pool_id == pool_id)
    ):
        meaning, label = map(row.detail["properties"].get, ("meaning", "label"))
        if meaning and label:
            shown[row.id].add((meaning, label))
        # An option that was picked is not the picker's writing.
        is_picked = "options" in row.detail["display"]
        if row.response and not is_picked and not row.scores.get("timed_out"):
            gave[meaning, row.response].add(row.id)
    return shown, gave
