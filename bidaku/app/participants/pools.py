"""Plans drawn ahead of need, for arrivals to claim."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import fields
from math import ceil
from typing import Any

from pydantic_core import to_json
from sqlalchemy import Connection, and_, bindparam, delete, insert, select, text, update

from bidaku.app.lab import Lab
from bidaku.app.storage.database import Record
from bidaku.app.storage.prepared import Prepared
from bidaku.app.storage.schema import (
    plans,
    pools,
    responses,
    runs,
    studies,
    trials,
    variants,
    versions,
)
from bidaku.app.studies import Launched
from bidaku.study import Materials, Study, draw_plan
from bidaku.study.plans.generations import FIRST_GENERATION, Generation
from bidaku.study.plans.plan import Place
from bidaku.study.plans.turns import Move
from bidaku.tasks.stored import missing_tasks
from bidaku.tasks.trial import Content, ScoredResponse, Trial, parts_of

_READY_PER_CELL = 100
_TRIALS_PER_TRANSACTION = 1000
"""Answers wait while plans are written, so each transaction is kept to a few milliseconds."""

TRIAL_COLUMNS = trials.c["number", "phase", "attempt", "phase_trial", "task", "stimulus", "detail"]
ANSWERED_TRIALS = (
    select(*TRIAL_COLUMNS, responses)
    .join_from(responses, runs)
    .join(trials, and_(trials.c.plan_id == runs.c.plan_id, trials.c.number == responses.c.trial))
    .order_by(responses.c.run_id, responses.c.trial)
)
_DETAIL = [each.name for each in fields(Content) if each.name not in ("parts", "members")]
_POOLS = select(pools).where(
    pools.c.version_id == bindparam("version_id"), pools.c.kind == bindparam("kind")
)
_THIS_POOL = pools.c.id == bindparam("pool_id")
_POOL = Prepared(select(pools).where(_THIS_POOL))
_LOCK_STUDY = (
    select(studies.c.id).filter_by(id=bindparam("study_id")).with_for_update(key_share=True)
)
_STAMP = select(versions.c.stamp).filter_by(id=bindparam("version_id"))
_CLAIM = Prepared(
    update(pools)
    .where(_THIS_POOL)
    .values(claimed=pools.c.claimed + 1, filled=pools.c.filled + bindparam("places"))
    .returning(pools)
)
_PLAN = Prepared(
    select(plans).where(
        plans.c.pool_id == bindparam("pool_id"), plans.c.number == bindparam("number")
    )
)
_VARIANT = Prepared(select(variants).where(variants.c.id == bindparam("variant_id")))
_COUNT_DRAWN = Prepared(
    update(pools)
    .where(_THIS_POOL, pools.c.drawn == bindparam("before"))
    .values(drawn=bindparam("after"))
    .returning(pools.c.id)
)
_ADD_PLAN = Prepared(insert(plans).returning(plans.c.id))
# Its JSON is written out beforehand, since answers wait for the transaction.
_ADD_TRIALS = Prepared(insert(trials).values(detail=text(":written")))
_SPAN = Prepared(
    select(*TRIAL_COLUMNS)
    .filter_by(plan_id=bindparam("plan_id"))
    .where(trials.c.number.between(bindparam("first"), bindparam("last")))
    .order_by(trials.c.number)
)
_REWRITE = Prepared(
    update(trials)
    .filter_by(plan_id=bindparam("own_plan"), number=bindparam("own_number"))
    .values(detail=text(":written"))
)
_PLACE = ("number", "phase", "attempt", "phase_trial", "task")
_Row = dict[str, Any]
_Drawn = tuple[_Row, list[_Row]]
"""A plan, and its trials."""


def stored_trial(row: Record) -> Trial:
    """Return the trial in a row with `TRIAL_COLUMNS`."""
    detail = row.detail
    return Trial(
        number=row.number,
        phase=row.phase,
        attempt=row.attempt,
        phase_trial=row.phase_trial,
        task=row.task,
        # JSON gives lists, and a choice is known by its options being equal to its parts.
        parts=tuple(detail.get("parts") or parts_of(row.stimulus)),
        options=tuple(detail["options"]),
        members=detail.get("members", ()),
        **{name: detail[name] for name in _DETAIL if name != "options"},
    )


def stored_move(row: Record) -> Move:
    """Return the trial and the answer in a row of `ANSWERED_TRIALS`."""
    return stored_trial(row), ScoredResponse(row.response, row.correct, row.scores)


def trial_rows(connection: Connection, plan_id: int, first: int, last: int) -> Sequence[Record]:
    return _SPAN.run(connection, {"plan_id": plan_id, "first": first, "last": last})


class StoredTrials:
    """Reads trials, and stores what they become before they are shown, with the same media."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._media: dict[str, dict[str, list[str]]] = {}

    def read(self, plan_id: int, first: int, last: int) -> list[Trial]:
        return list(map(self.remember, trial_rows(self._connection, plan_id, first, last)))

    def remember(self, row: Record) -> Trial:
        detail, media = row.detail, self._media.setdefault(row.phase, {})
        media |= zip(detail["sounds"], detail["audio"], strict=True)
        media |= zip(detail["pictures"], ([image] for image in detail["images"]), strict=True)
        return stored_trial(row)

    def write(self, plan_id: int, changed: Iterable[Trial]) -> None:
        rows = []
        for trial in changed:
            place = {name: getattr(trial, name) for name in _PLACE}
            content = Content(**{name: x for name, x in vars(trial).items() if name not in place})
            row = _trial_row(place, content, self._media)
            at = {"own_plan": plan_id, "own_number": row.pop("number")}
            rows.append(row | at)
        if rows:
            _REWRITE.run_for_each(self._connection, rows)


def materials_in(connection: Connection, pool: Record) -> Materials:
    [variant] = _VARIANT.run(connection, {"variant_id": pool.variant_id})
    return Materials(**variant.materials)


def pools_of(connection: Connection, version_id: int, kind: str) -> list[Record]:
    return list(connection.execute(_POOLS, {"version_id": version_id, "kind": kind}))


def claim_plan(
    connection: Connection, study: Study, pool_id: int, generation: Generation, places: int
) -> Record:
    """Take a pool's next plan, and any place. An empty pool draws one: its audio exists already.

    A chain's pool is always empty, since each plan depends on the generation before.
    """
    [pool] = _CLAIM.run(connection, {"pool_id": pool_id, "places": places})
    if pool.drawn < pool.claimed:
        _store(connection, pool, _draw(connection, study, pool, 1, generation=generation))
    [plan] = _PLAN.run(connection, {"pool_id": pool_id, "number": pool.claimed})
    return plan


def top_up(lab: Lab, launched: Launched, rest_seconds: float = 0) -> None:
    """Keep plans ready for as many people as each variant still needs, and one more."""
    if missing_tasks(launched.study.phases) or launched.study.shared.chains:
        return

    def shortfall(pool: Record) -> int:
        design = launched.study.cells[pool.cell].design
        needed = ceil(design.participants_per_cell / design.variants) - pool.filled + 1
        wanted = min(needed, ceil(_READY_PER_CELL / design.variants))
        return int(wanted - (pool.drawn - pool.claimed))

    with lab.database.read() as connection:
        short = [
            p.id for p in pools_of(connection, launched.version_id, "person") if shortfall(p) > 0
        ]
    while short:
        # Drawn before the write begins, so that no answer waits for the drawing.
        batch, room = [], _TRIALS_PER_TRANSACTION
        with lab.database.read() as connection:
            while short and room > 0:
                [pool] = _POOL.run(connection, {"pool_id": short[-1]})
                drawn = _draw(connection, launched.study, pool, count := shortfall(pool), room)
                batch.append((pool, drawn))
                room -= sum(len(rows) for _, rows in drawn)
                if len(drawn) >= count:
                    short.pop()
        with lab.database.write() as connection:
            # The study, then pools by id: the order in which arrivals and time-outs lock them.
            connection.execute(_LOCK_STUDY, {"study_id": launched.id})
            if connection.scalar(_STAMP, {"version_id": launched.version_id}) != launched.stamp:
                # It may have been reworded since these were drawn.
                return
            for pool, drawn in sorted(batch, key=lambda each: each[0].id):
                _store(connection, pool, drawn)
        time.sleep(rest_seconds)


def discard_ready_plans(connection: Connection, version_id: int) -> None:
    """Delete the unclaimed plans. Drawn again, each has the same trials in the new wording."""
    # By id, the order in which time-outs lock them.
    connection.execute(
        select(pools.c.id).filter_by(version_id=version_id).order_by(pools.c.id).with_for_update()
    )
    is_ready = (pools.c.id == plans.c.pool_id) & (plans.c.number > pools.c.claimed)
    ready = select(plans.c.id).join(pools, is_ready).where(pools.c.version_id == version_id)
    connection.execute(delete(plans).where(plans.c.id.in_(ready.correlate(None))))
    connection.execute(update(pools).filter_by(version_id=version_id).values(drawn=pools.c.claimed))


def _draw(
    connection: Connection,
    study: Study,
    pool: Record,
    at_most: int,
    room: int = 1,
    generation: Generation = FIRST_GENERATION,
) -> list[_Drawn]:
    """Return the pool's next plans, until they have `room` trials or more."""
    [variant] = _VARIANT.run(connection, {"variant_id": pool.variant_id})
    cell, materials = study.cells[pool.cell], Materials(**variant.materials)
    drawn: list[_Drawn] = []
    while len(drawn) < at_most and sum(len(rows) for _, rows in drawn) < room:
        number = pool.drawn + len(drawn) + 1
        plan = draw_plan(cell, materials, pool.kind, pool.variant, number, generation=generation)
        about = {"number": number, "length": len(plan.placed), "checkpoints": plan.checkpoints}
        about["gates"] = plan.gates or None
        drawn.append((about, [_trial_row(*each, variant.media) for each in plan.placed]))
    return drawn


def _trial_row(place: Place, content: Content, media: dict[str, dict[str, list[str]]]) -> _Row:
    detail = vars(content) | {
        "audio": [media[place["phase"]][sound] for sound in content.sounds],
        "images": [media[place["phase"]][name][0] for name in content.pictures],
    }
    stimulus = content.stimulus
    # The parts are stored only where the stimulus column does not give them back.
    if parts_of(stimulus) == content.parts:
        del detail["parts"]
    if not content.members:
        del detail["members"]
    return {**place, "stimulus": stimulus, "written": to_json(detail).decode()}


def _store(connection: Connection, pool: Record, drawn: list[_Drawn]) -> None:
    """Store the plans, unless another server or an arrival has drawn them meanwhile."""
    counts = {"pool_id": pool.id, "before": pool.drawn, "after": pool.drawn + len(drawn)}
    if not _COUNT_DRAWN.run(connection, counts):
        return
    for about, rows in drawn:
        [plan] = _ADD_PLAN.run(connection, {"pool_id": pool.id, **about})
        _ADD_TRIALS.run_for_each(connection, [{"plan_id": plan.id, **row} for row in rows])
