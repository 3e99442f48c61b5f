"""A run's standing: its status, whether it holds a place, and which trials are open."""

import hmac
import secrets
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any, Literal

from sqlalchemy import Connection, bindparam, case, exists, func, insert, select, update

from bidaku.app.participants.devices import DeviceReport, device_changes
from bidaku.app.participants.phase_means import store_means
from bidaku.app.participants.pools import TRIAL_COLUMNS, claim_plan
from bidaku.app.participants.recruiters import Identity
from bidaku.app.storage.database import Record, now
from bidaku.app.storage.prepared import Prepared
from bidaku.app.storage.schema import (
    identities,
    places,
    plans,
    pools,
    responses,
    revisions,
    runs,
    trials,
    versions,
)
from bidaku.app.studies import Launched, frozen_study
from bidaku.errors import UserError
from bidaku.study import Cell, Study
from bidaku.study.plans.gates import Gate, gates_at
from bidaku.study.plans.generations import Generation
from bidaku.study.plans.plan import Checkpoint, block_end

Kind = Literal["person", "simulated", "preview", "stand-in"]
"""A stand-in is a learner that plays the partner of a person or a preview."""
Status = Literal[
    "active",
    "timed-out",
    "paused",
    "quit",
    "screened-out",
    "missed",
    "unpaired",
    "partner-left",
    "dropped",
    "complete",
]
UNDER_WAY = ("active", "timed-out")
UNFINISHED = (*UNDER_WAY, "paused")
SCORED_ENDINGS = ("complete", "partner-left")
CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"
HAS_DEVICE = runs.c.device.is_not(None).label("has_device")

RUNS = (
    select(
        runs,
        *pools.c["cell", "variant"],
        plans.c.length,
        plans.c.number.label("plan_number"),
        versions.c.number.label("version"),
        versions.c.study_id,
        # Of the wording that the run began with.
        func.coalesce(revisions.c.stamp, versions.c.stamp).label("stamp"),
    )
    .join(pools, pools.c.id == runs.c.pool_id)
    .join(plans, plans.c.id == runs.c.plan_id)
    .join(versions, versions.c.id == runs.c.version_id)
    .outerjoin(
        revisions,
        (revisions.c.version_id == runs.c.version_id) & (revisions.c.number == runs.c.revision),
    )
)
_BY_TOKEN = Prepared(RUNS.where(runs.c.token == bindparam("token")))
_BY_ID = Prepared(RUNS.where(runs.c.id == bindparam("run_id")))
_LOCK_BY_TOKEN = Prepared(RUNS.where(runs.c.token == bindparam("token")).with_for_update(of=runs))
_LOCK_BY_ID = Prepared(RUNS.where(runs.c.id == bindparam("run_id")).with_for_update(of=runs))
_ADD = Prepared(insert(runs).returning(runs.c.id))
_IDENTITY = Prepared(
    select(*identities.c["recruiter", "recruiter_id", "assignment", "submit_to"]).where(
        identities.c.run_id == bindparam("run_id")
    )
)
_LOCK_DEVICE = Prepared(
    select(runs.c.id, runs.c.signs, HAS_DEVICE)
    .where(runs.c.token == bindparam("token"))
    .with_for_update()
)
_CHANGE = Prepared(update(runs).where(runs.c.id == bindparam("run_id")))
_MOVE_PLACE = (
    update(pools)
    .where(pools.c.id == bindparam("pool_id"))
    .values(filled=pools.c.filled + bindparam("change"))
)
_SILENT = select(runs).where(
    runs.c.version_id.in_(select(versions.c.id).filter_by(study_id=bindparam("study_id"))),
    runs.c.status == "active",
    runs.c.last_seen_at < bindparam("cutoff"),
)
# A locked run is saving an answer, so it is not silent.
_LOCK_SILENT = Prepared(_SILENT.with_for_update(skip_locked=True))
_UNANSWERED = Prepared(
    select(*TRIAL_COLUMNS)
    .where(
        trials.c.plan_id == bindparam("plan_id"),
        trials.c.number.between(bindparam("first"), bindparam("last")),
        ~exists().where(
            responses.c.run_id == bindparam("run_id"), responses.c.trial == trials.c.number
        ),
    )
    .order_by(trials.c.number)
)
_COUNT_LOAD = Prepared(
    update(runs)
    .where(runs.c.token == bindparam("run_token"))
    .values(
        page_loads=runs.c.page_loads + case((runs.c.last_load == bindparam("load"), 0), else_=1),
        last_load=bindparam("load"),
    )
)


class NoSuchRun(UserError):
    def __init__(self) -> None:
        super().__init__("There is no such run. The link may be cut short, or the run erased.")


def by_token(connection: Connection, token: str) -> Record:
    return _found(_BY_TOKEN.first(connection, {"token": token}))


def locked_by_token(connection: Connection, token: str) -> Record:
    return _found(_LOCK_BY_TOKEN.first(connection, {"token": token}))


def by_id(connection: Connection, run_id: int) -> Record:
    return _found(_BY_ID.first(connection, {"run_id": run_id}))


def locked_by_id(connection: Connection, run_id: int) -> Record:
    return _found(_LOCK_BY_ID.first(connection, {"run_id": run_id}))


def _found(run: Record | None) -> Record:
    if run is None:
        raise NoSuchRun
    return run


def cell_of(connection: Connection, run: Record) -> Cell:
    return frozen_study(connection, run.version_id, run.stamp).cells[int(run.cell)]


def new_code() -> str:
    return "".join(secrets.choice(CODE_LETTERS) for _ in range(8))


def new_token() -> str:
    return secrets.token_hex(16)


def is_same_secret(one: str | None, other: str | None) -> bool:
    """Compare in constant time. A missing secret matches nothing."""
    return bool(one and other and hmac.compare_digest(one.encode(), other.encode()))


def add(
    connection: Connection,
    study: Study,
    version_id: int,
    pool_id: int,
    about: Mapping[str, Any],
    generation: Generation,
) -> int:
    """Start a run on the pool's next plan, and return its id. `about` has its other columns."""
    plan = claim_plan(connection, study, pool_id, generation, int(about["kind"] != "stand-in"))
    run = {
        **about,
        "version_id": version_id,
        "pool_id": pool_id,
        "plan_id": plan.id,
        "status": "active",
        "code": new_code(),
        "started_at": now(),
        "last_seen_at": now(),
    }
    is_held = bool(gates_at(gates_of(plan), 1))
    block = {"open_first": 1, "open_last": 0, "missing": 0} if is_held else block_from(1, plan)
    [added] = _ADD.run(connection, run | block)
    is_heir = bool(study.shared.chains) and about["kind"] in ("person", "simulated")
    if is_heir or any(gate.waits_for == "partner" for gate in gates_of(plan)):
        number = generation.number if is_heir else None
        place = {"generation": number, "authors": generation.authors}
        held = {"run_id": added.id, "pool_id": pool_id, "standing": "held"}
        connection.execute(insert(places), {**held, **place})
    return int(added.id)


def identity_of(connection: Connection, run_id: int) -> Identity | None:
    row = _IDENTITY.first(connection, {"run_id": run_id})
    return Identity(*row) if row else None


def unanswered(connection: Connection, run: Record) -> Sequence[Record]:
    """Return the trials up to the next checkpoint that have no answer yet."""
    if run.status not in UNDER_WAY or not run.missing:
        return []
    span = {"plan_id": run.plan_id, "first": run.open_first, "last": run.open_last}
    return _UNANSWERED.run(connection, {"run_id": run.id, **span})


def block_from(first: int, plan: Record) -> dict[str, int]:
    """Return the run's columns that open the trials from `first` to the end of their block."""
    last = block_end(checkpoints_of(plan), gates_of(plan), first, plan.length)
    return {"open_first": first, "open_last": last, "missing": last - first + 1}


def checkpoints_of(plan: Record) -> list[Checkpoint]:
    return [Checkpoint(*stored) for stored in plan.checkpoints]


def gates_of(plan: Record) -> list[Gate]:
    return [Gate(*stored) for stored in plan.gates or ()]


def change(connection: Connection, run: Record, **values: Any) -> None:
    """Update a locked run. Every status and exclusion goes through here, to keep the counts."""
    _CHANGE.run(connection, {"run_id": run.id, **values})
    holds = _holds_place(values.get("status", run.status), values.get("excluded", run.excluded))
    if run.kind != "stand-in" and (difference := holds - _holds_place(run.status, run.excluded)):
        connection.execute(_MOVE_PLACE, {"pool_id": run.pool_id, "change": difference})
    if values.get("status") in SCORED_ENDINGS and run.status in UNFINISHED:
        store_means(connection, run.id)


def _holds_place(status: Status, excluded: str | None) -> bool:
    return status in ("active", "paused", "complete") and excluded is None


def silent_runs(connection: Connection, launched: Launched) -> Sequence[Record]:
    """Return runs that still hold a place, though their time is up."""
    return connection.execute(_SILENT, _silence(launched)).all()


def _silence(launched: Launched) -> dict[str, Any]:
    cutoff = now() - timedelta(minutes=launched.study.shared.timeout_minutes)
    return {"study_id": launched.id, "cutoff": cutoff}


def time_out_silent(connection: Connection, launched: Launched) -> None:
    silent = _LOCK_SILENT.run(connection, _silence(launched))
    for run in sorted(silent, key=lambda run: run.pool_id):
        change(connection, run, status="timed-out")


def count_page_load(connection: Connection, token: str, load: int | None) -> None:
    _COUNT_LOAD.run(connection, {"run_token": token, "load": load})


def record_device(
    connection: Connection, token: str, report: DeviceReport, user_agent: str
) -> None:
    """Record the device of a run that has no answer to send it with."""
    run = _found(_LOCK_DEVICE.first(connection, {"token": token}))
    if changes := device_changes(run, report, user_agent):
        _CHANGE.run(connection, {"run_id": run.id, **changes})


def quit_run(connection: Connection, run_id: int) -> None:
    if (run := locked_by_id(connection, run_id)).status in UNFINISHED:
        change(connection, run, status="quit", finished_at=now())


def exclude(connection: Connection, run_id: int, reason: str | None) -> None:
    """Flag a run, or with no reason unflag it. Its answers stay; its place is offered again."""
    change(connection, locked_by_id(connection, run_id), excluded=reason)
