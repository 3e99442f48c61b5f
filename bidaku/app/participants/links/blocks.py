"""Closing a run's block, and opening the next one when it is due."""

from typing import Any

from sqlalchemy import Connection, bindparam, func, insert, select

from bidaku.app.participants import runs as run_standing
from bidaku.app.participants.links import chains, pairs, sittings
from bidaku.app.participants.runs import cell_of, checkpoints_of, gates_of
from bidaku.app.storage.database import Record, now
from bidaku.app.storage.prepared import Prepared
from bidaku.app.storage.schema import decisions, plans, responses, trials
from bidaku.errors import UserError
from bidaku.study.plans.gates import gates_at
from bidaku.study.plans.plan import checkpoint_at
from bidaku.study.settings.mixed_phases import group_of

_PLAN = Prepared(select(plans).where(plans.c.id == bindparam("plan_id")))
_ANSWERS = Prepared(
    select(responses).where(
        responses.c.run_id == bindparam("run_id"),
        responses.c.trial.between(bindparam("first"), bindparam("last")),
    )
)
_DECIDE = Prepared(insert(decisions))


def plan_of(connection: Connection, run: Record) -> Record:
    [plan] = _PLAN.run(connection, {"plan_id": run.plan_id})
    return plan


def close_block(connection: Connection, run_id: int) -> None:
    """Apply any rule, now that every open trial of the locked run is stored, and go on."""
    run = run_standing.by_id(connection, run_id)
    plan, onward = plan_of(connection, run), run.open_last + 1
    if checkpoint := checkpoint_at(checkpoints_of(plan), run.open_last):
        outcome = checkpoint.decide(_measured(connection, run))
        decision = {"phase": checkpoint.phase, "attempt": checkpoint.attempt, "outcome": outcome}
        _DECIDE.run(connection, {"run_id": run.id, **decision})
        if outcome == "screen-out":
            run_standing.change(connection, run, status="screened-out", finished_at=now())
            return
        onward = checkpoint.next_trial(outcome)
    open_block(connection, run, onward, plan)


def open_block(
    connection: Connection,
    run: Record,
    first: int,
    plan: Record | None = None,
    *,
    skipping: bool = False,
) -> None:
    """Open the block that begins at `first`, or leave the run at the first gate that is shut.

    The run is a row of `RUNS`, and locked. One that is left at a gate has no open trials, and
    this is called again whenever the gate may have opened.
    """
    plan = plan or plan_of(connection, run)
    gates = gates_of(plan)
    for gate in gates_at(gates, first):
        design = cell_of(connection, run).design
        if gate.waits_for == "clock":
            held = sittings.hold(connection, run, gate.number, design)
        elif skipping and gate.number > 1:
            continue
        else:
            held = pairs.hold(connection, run, gate.number, gates, design)
        if held is not None:
            shut = {"open_first": first, "open_last": first - 1, "missing": 0, "status": "active"}
            run_standing.change(connection, run, **(shut | held))
            return
    if first <= plan.length:
        block = run_standing.block_from(first, plan)
        run_standing.change(connection, run, status="active", **block)
        return
    run_standing.change(connection, run, status="complete", finished_at=now())
    chains.pass_on(connection, run)


def skip_phase(connection: Connection, token: str) -> None:
    """Move a preview past the phase that it is in, and any mixed with it, storing no answers."""
    run = run_standing.locked_by_token(connection, token)
    if run.kind != "preview":
        raise UserError("Only a preview can skip ahead.")
    in_plan = trials.c.plan_id == run.plan_id
    at = min(run.open_first, run.length)
    if waiting := run_standing.unanswered(connection, run):
        at = waiting[0].number
    if run.status in run_standing.UNDER_WAY:
        phases = cell_of(connection, run).design.phases
        names = [phase.name for phase in phases]
        name = connection.scalars(select(trials.c.phase).filter_by(number=at).where(in_plan)).one()
        skipped = trials.c.phase.in_([names[i] for i in group_of(phases, names.index(name))])
        last = connection.scalars(select(func.max(trials.c.number)).where(in_plan, skipped)).one()
        open_block(connection, run, last + 1, skipping=True)


def _measured(connection: Connection, run: Record) -> dict[int, dict[str, Any]]:
    span = {"run_id": run.id, "first": run.open_first, "last": run.open_last}
    rows = _ANSWERS.run(connection, span)
    return {row.trial: row._asdict() | row.scores for row in rows}
