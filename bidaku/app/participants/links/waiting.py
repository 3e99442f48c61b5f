"""A run that waits for its partner: what its page is told, and what it asks for."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam

from bidaku.app.participants import runs
from bidaku.app.participants.links import stand_ins
from bidaku.app.participants.links.blocks import open_block, plan_of
from bidaku.app.participants.links.meeting import has_stand_in
from bidaku.app.participants.links.pairs import GRACE, SEATS, has_lost_partner, seat_of
from bidaku.app.participants.pools import StoredTrials, trial_rows
from bidaku.app.storage import schema
from bidaku.app.storage.database import Record, now
from bidaku.app.storage.prepared import Prepared
from bidaku.app.storage.schema import places
from bidaku.study import Study
from bidaku.study.plans.gates import Gate, directs, game_in, gates_at
from bidaku.study.settings.design import Design
from bidaku.tasks.trial import Trial

_TURNS_AHEAD = 6
_CUES = SEATS.with_only_columns(
    *SEATS.selected_columns["run_id", "pair", "partner_status", "partner_answered"]
).where(places.c.run_id.in_(bindparam("run_ids", expanding=True)))
_WAITING = Prepared(
    SEATS.add_columns(schema.runs.c.last_seen_at)
    .join(schema.runs, schema.runs.c.id == places.c.run_id)
    .where(schema.runs.c.token == bindparam("token"), schema.runs.c.missing == 0)
    .where(schema.runs.c.status == "active", places.c.wait_until.is_not(None))
)


class Wait(NamedTuple):
    run_id: int
    attended_at: datetime
    deadline: datetime


def unchanged_wait(connection: Connection, token: str, cue: str | None, played: int) -> Wait | None:
    """Return the run's wait, if both the run and its page know all that the partner has done."""
    seat = _WAITING.first(connection, {"token": token})
    if seat is None or seat.waits_since != seat.partner_answered or has_lost_partner(seat):
        return None
    if (_cue(seat), _played(seat)) != (cue, played):
        return None
    return Wait(seat.run_id, seat.last_seen_at, seat.wait_until)


def attend(connection: Connection, token: str) -> None:
    """Note that the run's page is there. Open its block if that is due, or end an overdue wait."""
    run = runs.locked_by_token(connection, token)
    if run.status not in runs.UNDER_WAY or run.missing:
        return
    for _ in range(2):
        open_block(connection, run, run.open_first)
        if not has_stand_in(run, runs.cell_of(connection, run).design):
            break
        run, seat = runs.by_id(connection, run.id), seat_of(connection, run.id)
        if run.missing or run.status != "active" or not seat or seat.partner_kind != "stand-in":
            break
        stand_ins.play(connection, seat.partner_id)
    runs.change(connection, run, last_seen_at=now())


def cues(connection: Connection, run_ids: Collection[int]) -> dict[int, str]:
    """Return, for each run, a text that changes when it is paired or its partner acts."""
    rows = connection.execute(_CUES, {"run_ids": list(run_ids)})
    return {row.run_id: _cue(row) for row in rows}


def _cue(seat: Record) -> str:
    return f"{seat.pair is not None} {seat.partner_status} {seat.partner_answered}"


def _played(seat: Record) -> int:
    return int(seat.outcome["played"]) if seat.outcome else 0


def settled_trials(connection: Connection, run: Record, study: Study) -> list[Trial]:
    """Return the two trials before the open one, which in a game gain their outcomes late."""
    if not study.cells[run.cell].design.matcher:
        return []
    return StoredTrials(connection).read(run.plan_id, run.open_first - 2, run.open_first - 1)


def with_game(
    connection: Connection, run: Record, design: Design, screen: dict[str, Any]
) -> dict[str, Any]:
    """Add to a run's screen what it waits for, the last outcome, and the time left to move."""
    gates, seat = runs.gates_of(plan_of(connection, run)), seat_of(connection, run.id)
    game = game_in(gates)
    if game is None or seat is None or not 1 <= run.open_first - game.first + 1 <= game.turns + 1:
        return screen
    turn, added = run.open_first - game.first + 1, dict[str, Any]()
    if turn > game.turns and run.missing and _has_moved_on(run, gates):
        return screen
    if seat.outcome:
        added["outcome"] = seat.outcome
    if design.pairs.confederate:
        added["partner_delay_ms"] = round(1000 * design.pairs.confederate_seconds)
    if run.status not in runs.UNDER_WAY:
        return screen | added
    if not run.missing:
        return screen | added | _waiting(connection, run, seat, design, turn, game.turns)
    if turn <= game.turns and seat.partner_wait_until and seat.partner_waits_since == run.answered:
        left = (seat.partner_wait_until - GRACE - now()).total_seconds()
    else:
        left = design.pairs.turn_seconds + design.pairs.outcome_seconds
    for display in (x["display"] for x in screen["trials"] if "turn" in x["display"]):
        # A learner waits for as long as it takes.
        is_timed = seat.partner_kind != "stand-in"
        display["turn"] = display["turn"] | {"seconds": max(left, 0) if is_timed else None}
    return screen | added


def _has_moved_on(run: Record, gates: Sequence[Gate]) -> bool:
    """After the game, its last outcome must not show a label again, in a test or on a later day."""
    is_later_sitting = any(gate.waits_for == "clock" for gate in gates_at(gates, run.open_first))
    return is_later_sitting or bool(run.missing <= run.open_last - run.open_first)


def _waiting(
    connection: Connection, run: Record, seat: Record, design: Design, turn: int, turns: int
) -> dict[str, Any]:
    left = (seat.wait_until - now()).total_seconds() if seat.wait_until else None
    waiting = {
        "for": "partner" if seat.pair is None else "move",
        "seconds_left": design.pairs.turn_seconds if left is None else max(left, 0),
    }
    if seat.pair is not None:
        is_unsettled = _played(seat) < turn - 1
        is_director = directs(turn - is_unsettled, seat.leads)
        waiting["role"] = "director" if is_director else "matcher"
    last = run.open_first + min(_TURNS_AHEAD, turns - turn)
    ahead = trial_rows(connection, run.plan_id, run.open_first, last)
    coming = list(dict.fromkeys(image for row in ahead for image in row.detail["images"]))
    progress = (run.open_first - 1) / run.length
    return {"waiting": waiting, "cue": _cue(seat), "progress": progress, "coming": coming}
