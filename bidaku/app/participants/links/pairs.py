"""The gates of a pair's game.

A transaction changes only its own run. It learns of the partner's moves from their stored answers,
so the two never wait for each other's locks.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Connection, bindparam, select, update

from bidaku.app.participants import runs as run_standing
from bidaku.app.participants.links.meeting import PRESENT, meet
from bidaku.app.participants.pools import ANSWERED_TRIALS, StoredTrials, stored_move
from bidaku.app.storage.database import Record, now
from bidaku.app.storage.prepared import Prepared
from bidaku.app.storage.schema import places, responses, runs
from bidaku.study.plans.gates import Game, Gate, directs, game_in
from bidaku.study.plans.turns import outcome_of, with_moves
from bidaku.study.settings.design import Design

GRACE = timedelta(seconds=3)
"""Added to the time that a mover is shown, for the move's way to the server."""
_partners, _theirs = runs.alias("partners"), places.alias("theirs")
SEATS = (
    select(
        places,
        *(_partners.c[name].label(f"partner_{name}") for name in ("status", "answered", "kind")),
        *(_theirs.c[name].label(f"partner_{name}") for name in ("wait_until", "waits_since")),
    )
    .outerjoin(_partners, _partners.c.id == places.c.partner_id)
    .outerjoin(_theirs, _theirs.c.run_id == places.c.partner_id)
)
_SEAT = Prepared(SEATS.where(places.c.run_id == bindparam("run_id")))
_CHANGE = Prepared(update(places).where(places.c.run_id == bindparam("own_id")))
_MOVE = Prepared(
    ANSWERED_TRIALS.where(
        responses.c.run_id == bindparam("run_id"), responses.c.trial == bindparam("trial")
    )
)
_LOCK_IF_IDLE = select(runs).filter_by(id=bindparam("run_id")).with_for_update(skip_locked=True)


def seat_of(connection: Connection, run_id: int) -> Record | None:
    return _SEAT.first(connection, {"run_id": run_id})


def has_lost_partner(seat: Record) -> bool:
    return seat.pair is not None and seat.partner_status not in run_standing.UNDER_WAY


def hold(
    connection: Connection, run: Record, turn: int, gates: Sequence[Gate], design: Design
) -> dict[str, Any] | None:
    """Return the changes that keep the run from this turn, or None if it can be taken."""
    game, seat = game_in(gates), seat_of(connection, run.id)
    assert game
    assert seat
    if seat.pair is None:
        meet(connection, run, design)
        [seat] = _SEAT.run(connection, {"run_id": run.id})
    if seat.pair is None:
        patience = timedelta(minutes=design.pairs.wait_minutes)
        is_over = seat.standing != "held" or _is_overdue(connection, run, seat, patience)
        return _ended("unpaired") if is_over else {}
    if _catch_up(connection, run, seat, game, turn, design):
        if seat.wait_until:
            _CHANGE.run(connection, {"own_id": run.id, "wait_until": None, "waits_since": None})
        return _ended("complete") if run.kind == "stand-in" and turn > game.turns else None
    if has_lost_partner(seat):
        return _ended("partner-left")
    patience = timedelta(seconds=design.pairs.turn_seconds + design.pairs.outcome_seconds) + GRACE
    is_for_learner = "stand-in" in (run.kind, seat.partner_kind)
    if not is_for_learner and _is_overdue(connection, run, seat, patience):
        return _ended("partner-left") if _drop_partner(connection, seat) else {}
    return {}


def _catch_up(
    connection: Connection, run: Record, seat: Record, game: Game, turn: int, design: Design
) -> bool:
    """Put the partner's new moves into the run's trials. Return whether the turn needs no more."""
    stored = StoredTrials(connection)

    def partners(number: int) -> Record | None:
        at = {"run_id": seat.partner_id, "trial": seat.partner_from + number - 1}
        return _MOVE.first(connection, at)

    so_far = seat.outcome or {"played": 0, "score": 0}
    if so_far["played"] < (last := turn - 1):
        if (theirs := partners(last)) is None:
            return False
        [own] = _MOVE.run(connection, {"run_id": run.id, "trial": game.trial(last)})
        director, matcher = (own, theirs) if directs(last, seat.leads) else (theirs, own)
        moves = stored_move(director), stored_move(matcher)
        stored.write(run.plan_id, [with_moves(stored.remember(own), *moves)])
        outcome = outcome_of(*moves) | {"images": matcher.detail["images"]}
        outcome |= {"turn": last, "played": last, "turns": game.turns}
        outcome |= {"score": so_far["score"] + outcome["success"]}
        outcome |= {
            "role": own.detail["properties"]["role"],
            "seconds": design.pairs.outcome_seconds,
        }
        _CHANGE.run(connection, {"own_id": run.id, "outcome": outcome})
    if turn > game.turns or directs(turn, seat.leads):
        return True
    if (sent := partners(turn)) is None:
        return False
    [trial] = stored.read(run.plan_id, game.trial(turn), game.trial(turn))
    stored.write(run.plan_id, [with_moves(trial, stored_move(sent), None)])
    return True


def _is_overdue(connection: Connection, run: Record, seat: Record, patience: timedelta) -> bool:
    """Keep the run's deadline, and return whether it has passed.

    Each of the partner's moves starts it afresh. It stands still while the run is not heard from,
    so that a server's outage counts against nobody.
    """
    deadline: datetime | None = seat.wait_until
    if deadline is None or seat.waits_since != seat.partner_answered:
        deadline = now() + patience
    elif (absence := now() - run.last_seen_at) > PRESENT:
        deadline = min(deadline + absence, now() + patience)
    if deadline != seat.wait_until:
        waiting = {"wait_until": deadline, "waits_since": seat.partner_answered}
        _CHANGE.run(connection, {"own_id": run.id, **waiting})
    return deadline < now()


def _drop_partner(connection: Connection, seat: Record) -> bool:
    """End the partner's run, unless their move is being saved at this very moment."""
    partner = connection.execute(_LOCK_IF_IDLE, {"run_id": seat.partner_id}).first()
    if partner is None or partner.answered != seat.partner_answered:
        return False
    if partner.status in run_standing.UNDER_WAY:
        run_standing.change(connection, partner, **_ended("dropped"))
    return True


def _ended(status: run_standing.Status) -> dict[str, Any]:
    return {"status": status, "finished_at": now()}
