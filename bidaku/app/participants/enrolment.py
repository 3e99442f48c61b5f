"""Starting a run: who is let in, and which cell they get."""

import hmac
import re
import secrets
import time
from collections.abc import Sequence
from typing import Literal

from sqlalchemy import Connection, Integer, and_, bindparam, case, func, insert, select, update

from bidaku.app.lab import Lab
from bidaku.app.participants import runs as run_standing
from bidaku.app.participants.answers import Answer, save_answer
from bidaku.app.participants.links import chains
from bidaku.app.participants.links.meeting import pools_short_of_one
from bidaku.app.participants.readiness import can_admit
from bidaku.app.participants.recruiters import RECRUITERS, Identity
from bidaku.app.participants.runs import (
    UNDER_WAY,
    Kind,
    is_same_secret,
    silent_runs,
    time_out_silent,
)
from bidaku.app.storage.database import Record
from bidaku.app.storage.prepared import Prepared
from bidaku.app.storage.schema import identities, pools, runs, studies, versions
from bidaku.app.studies import Launched, State, require_tasks, selection_of
from bidaku.study import Study
from bidaku.study.materials import seeded
from bidaku.study.plans.generations import FIRST_GENERATION, Generation

Reason = Literal[
    "draft",
    "paused",
    "closed",
    "full",
    "busy",
    "in_use",
    "unavailable",
    "barred",
    "already_started",
    "number_used",
    "changed",
]

_THIS_STUDY = studies.c.id == bindparam("study_id")
# Updating the study's row also locks it, which makes simultaneous arrivals take turns.
_COUNT_ARRIVAL = Prepared(
    update(studies)
    .where(_THIS_STUDY)
    .values(
        arrival_minute=bindparam("minute"),
        arrivals=bindparam("people")
        + case((studies.c.arrival_minute == bindparam("minute"), studies.c.arrivals), else_=0),
    )
    .returning(*studies.c["arrivals", "state", "version"])
)
_REVISION = Prepared(select(versions.c.revision).where(versions.c.id == bindparam("version_id")))
_TOKEN_EXISTS = Prepared(select(runs.c.id).where(runs.c.token == bindparam("token")))
_RECRUITED = (
    select(
        *runs.c["token", "status", "started_at"],
        *identities.c["recruiter_id", "assignment"],
        studies.c.name,
    )
    .join_from(identities, runs)
    .join(studies, studies.c.id == identities.c.study_id)
    .where(identities.c.recruiter == bindparam("recruiter"))
)
_EARLIER_RUNS = Prepared(_RECRUITED.where(identities.c.recruiter_id == bindparam("recruiter_id")))
_IN_STUDY = Prepared(_RECRUITED.where(_THIS_STUDY).order_by(runs.c.id))
_CANDIDATES = and_(
    pools.c.version_id == bindparam("version_id"),
    pools.c.kind == bindparam("kind"),
    pools.c.variant == func.coalesce(bindparam("variant", None, Integer), pools.c.variant),
)
_CELLS = Prepared(
    select(pools.c.cell, *(func.sum(pools.c[name]).label(name) for name in ("filled", "claimed")))
    .where(_CANDIDATES)
    .group_by(pools.c.cell)
    .order_by(pools.c.cell)
)
_IN_CELL = and_(_CANDIDATES, pools.c.cell == bindparam("cell"))
_FEWEST = select(func.min(pools.c.filled)).where(_IN_CELL).correlate(None).scalar_subquery()
_EMPTIEST_POOLS = Prepared(
    select(pools.c.id).where(_IN_CELL, pools.c.filled == _FEWEST).order_by(pools.c.variant)
)
_ADD_IDENTITY = Prepared(insert(identities))


class TurnedAway(Exception):
    """`reason` names the phrase of the study's wording that says why."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason = reason


def new_ticket() -> str:
    return secrets.token_urlsafe(16)


def enrol(
    lab: Lab,
    launched: Launched,
    ticket: str,
    kind: Kind = "person",
    *,
    identity: Identity | None = None,
    consented_to: tuple[int, int] | None = None,
    load: int | None = None,
    learner: str | None = None,
    cell: int | None = None,
    variant: int | None = None,
) -> str:
    """Return the token of a run. The same `ticket` gives the same run, so a retry takes no second
    place.

    `consented_to` is the version and revision of the page that a person read, and `load` that
    page's number, if the run is to begin in it. A preview may name its cell and variant.
    """
    token = signed(lab, "run", launched.id, kind, ticket, identity)
    # A recruiter's preview comes by the link too, so anybody can ask for one.
    is_by_link = kind == "person" or identity is not None
    if not is_by_link:
        require_tasks(launched.study)
    is_ready = not is_by_link or can_admit(lab, launched)

    def start_run(connection: Connection) -> str:
        counted = {"study_id": launched.id, "people": int(is_by_link)}
        [admission] = _COUNT_ARRIVAL.run(connection, counted | {"minute": time.time() // 60})
        if _TOKEN_EXISTS.run(connection, {"token": token}):
            return token
        if identity and (earlier := own_run(connection, launched, identity)):
            return str(earlier.token)
        # Read under the lock, which a launch takes too.
        [worded] = _REVISION.run(connection, {"version_id": launched.version_id})
        current, known = (admission.version, worded.revision), (launched.version, launched.revision)
        if worded.revision != launched.revision:
            raise TurnedAway("changed")
        if is_by_link:
            _require_open(admission.state, kind, is_ready)
            if {current, consented_to or current} != {known}:
                raise TurnedAway("changed")
            if admission.arrivals > lab.settings.arrivals_per_minute:
                raise TurnedAway("busy")
        pool_id, generation = _place(connection, launched, kind, cell, variant)
        about = {"token": token, "kind": kind, "learner": learner, "revision": launched.revision}
        loads = {"page_loads": int(load is not None), "last_load": load}
        run_id = run_standing.add(
            connection, launched.study, launched.version_id, pool_id, about | loads, generation
        )
        if identity:
            named = {"run_id": run_id, "study_id": launched.id, **vars(identity)}
            _ADD_IDENTITY.run(connection, named)
        if is_by_link and launched.study.shared.consent:
            save_answer(connection, token, Answer(trial=1, response=None))
        return token

    while True:
        try:
            return lab.database.write_briefly(start_run)
        except TurnedAway as refusal:
            if is_by_link or refusal.reason != "changed":
                raise
        # A pilot or a preview has read no consent page, and goes on in the new wording.
        with lab.database.read() as connection:
            launched = selection_of(connection, launched, [launched.version]).lead


def require_room(lab: Lab, connection: Connection, launched: Launched, kind: Kind) -> None:
    """Spare a visitor the consent page when they could not join. It changes nothing."""
    _require_open(launched.state, kind, can_admit(lab, launched))
    if kind == "person" and launched.study.shared.chains:
        pools = chains.pools_in(connection, launched.version_id, kind, lock=False)
        _vacancy(connection, launched, pools, [run.id for run in silent_runs(connection, launched)])
    elif kind == "person":
        cells = _CELLS.run(connection, {"version_id": launched.version_id, "kind": kind})
        if not (
            _unfilled(launched.study, cells)
            or silent_runs(connection, launched)
            or _short_of_a_partner(connection, launched, kind)
        ):
            raise TurnedAway("full")


def _require_open(state: State, kind: Kind, is_ready: bool) -> None:
    """Raise `TurnedAway` unless the run may start. A study can be previewed until closed."""
    if state == "closed" or (state != "open" and kind == "person"):
        raise TurnedAway(state)
    if not is_ready:
        raise TurnedAway("unavailable")


def memory_key(lab: Lab, study_id: int, identity: Identity | None) -> str:
    """Return the name under which a browser keeps this person's token.

    It does not reveal their ID.
    """
    return signed(lab, "memory", study_id, identity and (identity.recruiter, identity.recruiter_id))


def signed(lab: Lab, *message: object) -> str:
    """Return 32 hexadecimal digits that only this installation can derive from the message."""
    return hmac.digest(lab.secret.encode(), repr(message).encode(), "sha256").hex()[:32]


def own_run(connection: Connection, launched: Launched, identity: Identity) -> Record | None:
    """Return this person's run if they show its secret, or None if they may start one.

    Raises `TurnedAway` if they have a run and no secret, or are barred.
    """
    taken = {run.name: run for run in earlier_runs(connection, launched, identity)}
    if run := taken.get(launched.name):
        if is_same_secret(run.assignment, identity.assignment):
            return run
        is_supervised = RECRUITERS[identity.recruiter].supervised
        raise TurnedAway("number_used" if is_supervised else "already_started")
    if taken.keys() & launched.study.shared.recruitment.bar:
        raise TurnedAway("barred")
    return None


def resume(lab: Lab, token: str, identity: Identity | None) -> None:
    """Record the new assignment of somebody who has taken the task up again."""
    if identity and identity.assignment:
        under_way = select(runs.c.id).where(runs.c.token == token, runs.c.status.in_(UNDER_WAY))
        theirs = update(identities).filter_by(
            recruiter=identity.recruiter, recruiter_id=identity.recruiter_id
        )
        theirs = theirs.where(identities.c.run_id.in_(under_way))
        with lab.database.write() as connection:
            connection.execute(theirs.values(vars(identity)))


def earlier_runs(connection: Connection, launched: Launched, who: Identity) -> Sequence[Record]:
    """Return this ID's runs in any study; for a participant number, only in this one."""
    if RECRUITERS[who.recruiter].supervised:
        number = _plain_number(who.recruiter_id)
        sittings = recruited_by(connection, launched, who.recruiter)
        return [run for run in sittings if _plain_number(run.recruiter_id) == number]
    return _EARLIER_RUNS.run(
        connection, {"recruiter": who.recruiter, "recruiter_id": who.recruiter_id}
    )


def recruited_by(connection: Connection, launched: Launched, recruiter: str) -> Sequence[Record]:
    return _IN_STUDY.run(connection, {"study_id": launched.id, "recruiter": recruiter})


def _plain_number(typed: str) -> str:
    """Normalise a participant number, so that P07 and p7 are the same."""
    return re.sub(r"(?<!\d)0+(?=\d)", "", typed).casefold()


def _unfilled(study: Study, cells: Sequence[Record]) -> list[Record]:
    return [row for row in cells if row.filled < study.cells[row.cell].design.participants_per_cell]


def _place(
    connection: Connection, launched: Launched, kind: Kind, cell: int | None, variant: int | None
) -> tuple[int, Generation]:
    """Return the pool that a newcomer joins, and their generation if the study has chains."""
    study = launched.study
    if study.shared.chains and kind != "preview":
        pools = chains.pools_in(connection, launched.version_id, kind, lock=True)
        time_out_silent(connection, launched)
        vacancy = _vacancy(connection, launched, pools)
        return vacancy.pool.id, chains.take(connection, study, vacancy)
    time_out_silent(connection, launched)
    awaited = _short_of_a_partner(connection, launched, kind)
    pool_id = awaited or _least_filled(connection, launched, kind, cell, variant)
    if not study.shared.chains:
        return pool_id, FIRST_GENERATION
    return pool_id, chains.generation_in(
        connection, study, chains.locked_pool(connection, pool_id), 1
    )


def _vacancy(
    connection: Connection, launched: Launched, pools: Sequence[Record], silent: Sequence[int] = ()
) -> chains.Vacancy:
    """Return the place beside somebody who needs a partner, or else in a shortest chain."""
    if not (vacancies := chains.vacancies(connection, launched.study, pools, silent)):
        raise TurnedAway("full" if vacancies is None else "in_use")
    rng = seeded(launched.study.shared.seed, "assignment", sum(pool.claimed for pool in pools))
    return min(vacancies, key=lambda each: (-each.holders, each.generation, rng.random()))


def _short_of_a_partner(connection: Connection, launched: Launched, kind: Kind) -> int | None:
    """Return a pool where somebody needs a partner. It takes one more even if it is full."""
    paired = [index for index, x in enumerate(launched.study.cells) if x.design.group_size > 1]
    if kind == "preview" or not paired:
        return None
    return next(iter(pools_short_of_one(connection, launched.version_id, kind, paired)), None)


def _least_filled(
    connection: Connection, launched: Launched, kind: Kind, cell: int | None, variant: int | None
) -> int:
    """Return the pool of a least-filled variant of a least-filled cell.

    The study's seed breaks ties.
    """
    wanted = {"version_id": launched.version_id, "kind": kind, "variant": variant}
    cells = [row for row in _CELLS.run(connection, wanted) if cell in (None, row.cell)]
    if not (unfilled := _unfilled(launched.study, cells) if kind == "person" else cells):
        raise TurnedAway("full")
    rng = seeded(launched.study.shared.seed, "assignment", sum(row.claimed for row in cells))
    fewest = min(row.filled for row in unfilled)
    cell = rng.choice([row.cell for row in unfilled if row.filled == fewest])
    return int(rng.choice(_EMPTIEST_POOLS.run(connection, wanted | {"cell": cell})).id)
