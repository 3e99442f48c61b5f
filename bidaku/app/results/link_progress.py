"""How far each of a study's chains has got, and what its pairs are doing."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from sqlalchemy import Connection, and_, case, func, select

from bidaku.app.participants.links.chains import pools_in, vacancies
from bidaku.app.storage.database import Record
from bidaku.app.storage.schema import generations, places, runs
from bidaku.app.studies import Launched
from bidaku.study import Cell
from bidaku.study.plans.generations import chain_number
from bidaku.study.settings.links import Chains

State = Literal["done", "held", "under-way", "free", "later"]
STATES: dict[State, str] = {
    "done": "passed on",
    "held": "held for approval",
    "under-way": "under way",
    "free": "free",
    "later": "to come",
}
_BY_STANDING = {
    "failed": "failed a rule, or had a partner who did",
    "few-labels": "gave too few different labels",
    "unteachable": "gave a language that the study could make no trials of",
    "rerun": "was set aside by an experimenter",
}
_BY_STATUS = {
    "timed-out": "timed out",
    "quit": "quit",
    "screened-out": "was screened out",
    "missed": "missed a later sitting",
    "unpaired": "found no partner",
    "partner-left": "lost their partner",
    "dropped": "left their partner waiting",
}
_PAIR_STATES = {
    "before": "Not yet at the game",
    "waiting": "In the waiting room",
    "playing": "Playing",
    "played": "Played to the end",
    "unpaired": "Found no partner",
    "partner-left": "Lost their partner",
    "dropped": "Left their partner",
}


class Attempt(NamedTuple):
    run_id: int
    why: str


class Place(NamedTuple):
    """One generation of a chain, whether or not anybody has taken it."""

    number: int
    state: State
    generation_id: int | None
    run_ids: Sequence[int]
    """Those who passed it on, or are taking it."""
    failures: Sequence[Attempt]
    is_excluded: bool = False
    """Whether it was passed on by somebody who has been excluded since."""


@dataclass(frozen=True)
class Chain:
    number: int
    cell: Cell
    pool: Record
    places: Sequence[Place]

    @property
    def settings(self) -> Chains:
        assert self.cell.design.chains
        return self.cell.design.chains

    @property
    def made(self) -> list[Place]:
        return [each for each in self.places if each.generation_id]


def chains_of(connection: Connection, launched: Launched, kind: str) -> list[Chain]:
    study, pools = launched.study, pools_in(connection, launched.version_id, kind, lock=False)
    ids = [pool.id for pool in pools]
    made: dict[int, dict[int, Record]] = defaultdict(dict)
    passed = select(*generations.c["id", "pool_id", "number", "is_approved"])
    for each in connection.execute(passed.where(generations.c.pool_id.in_(ids))):
        made[each.pool_id][each.number] = each
    takers: dict[tuple[int, int], list[Record]] = defaultdict(list)
    taken = select(*places.c["run_id", "pool_id", "generation", "standing"])
    taken = taken.add_columns(*runs.c["status", "excluded"]).join(
        runs, runs.c.id == places.c.run_id
    )
    in_chains = places.c.pool_id.in_(ids), runs.c.kind == kind
    for each in connection.execute(taken.where(*in_chains).order_by(runs.c.id)):
        takers[each.pool_id, each.generation].append(each)
    lapsed = {
        run_id for each in vacancies(connection, study, pools) or () for run_id in each.lapsed
    }
    chains = []
    for pool in pools:
        cell, own = study.cells[pool.cell], made[pool.id]
        assert cell.design.chains
        is_blocked = bool(own) and not own[max(own)].is_approved
        due = None if is_blocked else len(own) + 1
        numbers = range(1, max(cell.design.chains.generations, len(own)) + 1)
        its_places = [_place(n, own.get(n), takers[pool.id, n], lapsed, n == due) for n in numbers]
        chains.append(Chain(chain_number(study, pool.cell, pool.variant), cell, pool, its_places))
    return sorted(chains, key=lambda chain: chain.number)


def _place(
    number: int, made: Record | None, takers: Sequence[Record], lapsed: set[int], is_due: bool
) -> Place:
    holders = [
        each.run_id
        for each in takers
        if each.standing == "passed" or (each.standing == "held" and each.run_id not in lapsed)
    ]
    failures = [Attempt(each.run_id, _why(each)) for each in takers if each.run_id not in holders]
    if made:
        state: State = "done" if made.is_approved else "held"
        is_excluded = any(each.excluded for each in takers if each.run_id in holders)
        return Place(number, state, made.id, holders, failures, is_excluded)
    state = "under-way" if holders else "free" if is_due else "later"
    return Place(number, state, None, holders, failures)


def _why(taker: Record) -> str:
    if taker.excluded and taker.standing != "rerun":
        return "was excluded"
    if known := _BY_STANDING.get(taker.standing) or _BY_STATUS.get(taker.status):
        return known
    if taker.standing == "held":
        return "had a partner who did not finish"
    return "lost the place to somebody else, by being away too long or losing a partner"


class PairCounts(NamedTuple):
    people: dict[str, int]
    """By what they are doing, or how their game ended."""
    turns: int
    successes: int
    """Both are summed over people, so only their ratio is a fact about pairs."""


def count_pairs(connection: Connection, launched: Launched, kind: str) -> PairCounts:
    played, turns, score = (places.c.outcome[x].as_integer() for x in ("played", "turns", "score"))
    is_present, is_paired = runs.c.status == "active", places.c.pair.is_not(None)
    state = case(
        (played == turns, "played"),
        (and_(is_paired, is_present), "playing"),
        (and_(is_paired, runs.c.status != "partner-left"), "dropped"),
        (and_(is_present, places.c.wait_until.is_not(None)), "waiting"),
        (runs.c.status.in_(["active", "paused"]), "before"),
        else_=runs.c.status,
    )
    seats = (
        select(state.label("state"), played.label("played"), score.label("score"))
        .join_from(places, runs, runs.c.id == places.c.run_id)
        .where(runs.c.version_id == launched.version_id, runs.c.kind == kind)
        .subquery()
    )
    totals = (func.coalesce(func.sum(each), 0) for each in (seats.c.played, seats.c.score))
    rows = connection.execute(
        select(seats.c.state, func.count(), *totals).group_by(seats.c.state)
    ).all()
    people = Counter({row[0]: row[1] for row in rows})
    by_heading = {heading: people[name] for name, heading in _PAIR_STATES.items()}
    return PairCounts(by_heading, sum(row[2] for row in rows), sum(row[3] for row in rows))
