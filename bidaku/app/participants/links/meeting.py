"""The waiting room, where two runs of one pool become a pair."""

from collections import Counter
from collections.abc import Collection
from datetime import timedelta

from sqlalchemy import Connection, select, update

from bidaku.app.participants import runs as run_standing
from bidaku.app.participants.links.chains import generation_in, locked_pool
from bidaku.app.participants.pools import StoredTrials, materials_in
from bidaku.app.participants.runs import gates_of
from bidaku.app.storage.database import Record, now
from bidaku.app.storage.schema import places, plans, pools, runs
from bidaku.app.studies import frozen_study
from bidaku.study import draw_plan
from bidaku.study.plans.gates import Game, game_in
from bidaku.study.plans.generations import FIRST_GENERATION, Generation
from bidaku.study.plans.turns import paired
from bidaku.study.settings.design import Design

PRESENT = timedelta(seconds=8)
"""A page that waits is heard from more often than this."""
_UNPAIRED = (
    select(runs.c.id, runs.c.pool_id)
    .join(places, places.c.run_id == runs.c.id)
    .where(runs.c.status == "active", places.c.pair.is_(None), places.c.standing == "held")
)


def pools_short_of_one(
    connection: Connection, version_id: int, kind: str, cells: Collection[int]
) -> list[int]:
    """Return the pools in which somebody will have no partner, the longest awaited first."""
    own = select(pools.c.id).filter_by(version_id=version_id, kind=kind)
    query = _UNPAIRED.where(places.c.pool_id.in_(own.where(pools.c.cell.in_(cells))))
    counts = Counter(run.pool_id for run in connection.execute(query.order_by(runs.c.id)))
    return [pool_id for pool_id, count in counts.items() if count % 2]


def has_stand_in(run: Record, design: Design) -> bool:
    return run.kind == "preview" or bool(design.pairs.confederate)


def meet(connection: Connection, run: Record, design: Design) -> None:
    """Pair the locked run with whoever has waited longest, if anybody is there."""
    pool = locked_pool(connection, run.pool_id)
    place = connection.execute(select(places).filter_by(run_id=run.id)).one()
    generation = FIRST_GENERATION
    if design.chains:
        study = frozen_study(connection, run.version_id, run.stamp)
        generation = generation_in(connection, study, pool, place.generation or 1)
    if has_stand_in(run, design):
        # It leads, so that the person is the one who directs last.
        _pair(connection, _stand_in(connection, run, generation, design), run, pool, generation)
        return
    present = _UNPAIRED.where(
        places.c.pool_id == pool.id,
        places.c.wait_until.is_not(None),
        runs.c.last_seen_at > now() - PRESENT,
        runs.c.id != run.id,
    )
    # A locked run is looking for a partner too, and finds this one next.
    first = (
        present.order_by(places.c.wait_until).limit(1).with_for_update(of=runs, skip_locked=True)
    )
    if place.standing == "held" and (other := connection.execute(first).first()):
        _pair(connection, run_standing.by_id(connection, other.id), run, pool, generation)


def _stand_in(
    connection: Connection, run: Record, generation: Generation, design: Design
) -> Record:
    """Start the run of a learner, which is to go straight to the game."""
    study = frozen_study(connection, run.version_id, run.stamp)
    about = {"kind": "stand-in", "learner": design.pairs.confederate, "revision": run.revision}
    about["token"] = run_standing.new_token()
    run_id = run_standing.add(connection, study, run.version_id, run.pool_id, about, generation)
    stand_in = run_standing.by_id(connection, run_id)
    first = _game_of(connection, stand_in).first
    run_standing.change(connection, stand_in, open_first=first, open_last=first - 1, missing=0)
    return stand_in


def _pair(
    connection: Connection, leader: Record, other: Record, pool: Record, generation: Generation
) -> None:
    both = leader, other
    games = [_game_of(connection, run) for run in both]
    stored = StoredTrials(connection)
    drawn = [
        stored.read(run.plan_id, game.first, game.trial(game.turns))
        for run, game in zip(both, games, strict=True)
    ]
    for own, its in ((0, 1), (1, 0)):
        cell, theirs = run_standing.cell_of(connection, both[own]), drawn[its]
        if leader.revision != other.revision:
            # Each gets the partner's items in the wording that they themselves began with.
            identity = pool.kind, pool.variant, both[its].plan_number
            plan = draw_plan(cell, materials_in(connection, pool), *identity, generation=generation)
            theirs = [plan.trials[trial.number - 1] for trial in theirs]
        stored.write(both[own].plan_id, paired(drawn[own], theirs, own == 0, cell.design.pairs))
        seat = {"pair": min(leader.id, other.id), "partner_id": both[its].id, "leads": own == 0}
        seat |= {"partner_from": games[its].first, "wait_until": None}
        connection.execute(update(places).filter_by(run_id=both[own].id).values(seat))


def _game_of(connection: Connection, run: Record) -> Game:
    plan = connection.execute(select(plans.c.gates).filter_by(id=run.plan_id)).one()
    game = game_in(gates_of(plan))
    assert game
    return game
