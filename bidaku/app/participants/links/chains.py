"""A chain's generations: who holds the next place, and what is passed on.

A chain is a pool. Its places and generations change only while the pool's row is locked, and a
generation's number is unique in it, so no two runs can be the same generation.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from bidaku.app.participants.pools import ANSWERED_TRIALS, materials_in, stored_move
from bidaku.app.participants.runs import by_id, cell_of
from bidaku.app.storage.database import Record, now
from bidaku.app.storage.prepared import Prepared
from bidaku.app.storage.schema import decisions, generations, places, pools, responses, runs, trials
from bidaku.app.studies import latest_study
from bidaku.errors import UserError
from bidaku.study import Materials, Study
from bidaku.study.plans.generations import (
    Generation,
    Language,
    chain_number,
    first_language,
    produced,
)
from bidaku.study.plans.plan import obstacle

_LIVE = ("active", "paused", "complete")
_PLACE = Prepared(select(places).where(places.c.run_id == bindparam("run_id")))
_HELD = (
    select(places, *runs.c["status", "excluded", "kind"])
    .join(runs, runs.c.id == places.c.run_id)
    .where(places.c.standing == "held", places.c.generation.is_not(None))
)


class Vacancy(NamedTuple):
    """A place that a newcomer could take."""

    pool: Record
    generation: int
    holders: int
    """How many have a place beside it, and need a partner."""
    lapsed: Sequence[int]
    """The runs that would lose theirs."""


def pools_in(connection: Connection, version_id: int, kind: str, *, lock: bool) -> Sequence[Record]:
    # By id, the order in which time-outs lock them.
    query = select(pools).filter_by(version_id=version_id, kind=kind).order_by(pools.c.id)
    return connection.execute(query.with_for_update(key_share=True) if lock else query).all()


def vacancies(
    connection: Connection, study: Study, chains: Sequence[Record], silent: Sequence[int] = ()
) -> list[Vacancy] | None:
    """Return the places on offer in these pools, or None if every chain has reached its end.

    The `silent` runs count as timed out.
    """
    ids = [pool.id for pool in chains]
    made = select(*generations.c["pool_id", "number", "is_approved"]).order_by(generations.c.number)
    last = {x.pool_id: x for x in connection.execute(made.where(generations.c.pool_id.in_(ids)))}
    held: dict[int, list[Record]] = defaultdict(list)
    for place in connection.execute(_HELD.where(places.c.pool_id.in_(ids))):
        held[place.pool_id].append(place)
    found, is_over = [], True
    for pool in chains:
        design, before = study.cells[pool.cell].design, last.get(pool.id)
        assert design.chains
        if (number := before.number + 1 if before else 1) > design.chains.generations:
            continue
        is_over = False
        holders = _holders(held[pool.id], silent, design.group_size)
        if len(holders) < design.group_size and (before is None or before.is_approved):
            lapsed = [x.run_id for x in held[pool.id] if x.run_id not in holders]
            found.append(Vacancy(pool, number, len(holders), lapsed))
    return None if is_over else found


def _holders(held: Sequence[Record], silent: Sequence[int], group_size: int) -> set[int]:
    """Return the runs that can still become the generation."""
    live = {x.run_id for x in held if x.status in _LIVE and x.excluded is None} - set(silent)
    return {
        x.run_id
        for x in held
        if x.run_id in live and (group_size == 1 or x.pair is None or x.partner_id in live)
    }


def take(connection: Connection, study: Study, vacancy: Vacancy) -> Generation:
    """Take the place from whoever has let it lapse, and return what is to be learnt in it."""
    _set_standing(connection, vacancy.lapsed, "late")
    return generation_in(connection, study, vacancy.pool, vacancy.generation)


def generation_in(connection: Connection, study: Study, pool: Record, number: int) -> Generation:
    chain = chain_number(study, pool.cell, pool.variant)
    query = select(generations).filter_by(pool_id=pool.id, number=number - 1)
    if (before := connection.execute(query).first()) is None:
        return Generation(chain, number)
    language, authors = before.language, before.authors or {}
    if erased := {meaning for meaning, label in language if not label}:
        # A label that was erased gives way to the one that it had replaced.
        earlier = generation_in(connection, study, pool, number - 1)
        replaced = earlier.language or first_language(
            study.cells[pool.cell].design, materials_in(connection, pool)
        )
        language = [own if own[1] else old for own, old in zip(language, replaced, strict=True)]
        authors = {meaning: x for meaning, x in authors.items() if meaning not in erased}
        authors |= {meaning: x for meaning, x in earlier.authors.items() if meaning in erased}
    return Generation(chain, number, language, authors)


def labels_given(connection: Connection, run: Record, materials: Materials) -> Language:
    """Return the language in the run's answers, with blanks for what it did not name."""
    settings = cell_of(connection, run).design.chains
    assert settings
    said = ANSWERED_TRIALS.where(responses.c.run_id == run.id, trials.c.phase == settings.source)
    unnamed = [(meaning, "") for meaning in materials.meanings]
    return produced(settings, unnamed, map(stored_move, connection.execute(said)))


def pass_on(connection: Connection, run: Record) -> None:
    """Make a generation of a complete run, if it holds the place and any partner is done."""
    place = _PLACE.first(connection, {"run_id": run.id})
    if place is None or place.generation is None:
        return
    pool = locked_pool(connection, run.pool_id)
    held = {x.run_id: x for x in connection.execute(_HELD.where(places.c.pool_id == pool.id))}
    if run.id not in held:
        return
    # `approve` may have been turned on since the run began.
    study = latest_study(connection, run.version_id)
    cell, materials = study.cells[run.cell], materials_in(connection, pool)
    assert cell.design.chains
    partner = held.get(place.partner_id) if cell.design.group_size > 1 else held[run.id]
    group = list({run.id, partner.run_id} if partner else {run.id})
    if partner is None or partner.excluded or run.excluded or _has_failed(connection, run):
        _set_standing(connection, group, "failed")
        return
    if partner.status != "complete":
        return
    # Of a pair, the one who directed last. Who leads is a matter of who was ready first.
    producer = partner.run_id if place.leads else run.id
    learnt = generation_in(connection, study, pool, place.generation)
    taught = learnt.language or first_language(cell.design, materials)
    given = labels_given(connection, by_id(connection, producer), materials)
    language = [own if own[1] else old for own, old in zip(given, taught, strict=True)]
    authors = {**learnt.authors, **{meaning: producer for meaning, x in given if x}}
    heir = Generation(learnt.chain, learnt.number + 1, language)
    _set_standing(connection, group, (problem := obstacle(cell, materials, heir)) or "passed")
    if not problem:
        made = {"run_id": producer, "language": language, "authors": authors, "created_at": now()}
        made |= {"is_approved": run.kind == "simulated" or not cell.design.chains.approve}
        connection.execute(
            insert(generations), {"pool_id": pool.id, "number": learnt.number, **made}
        )


def _has_failed(connection: Connection, run: Record) -> bool:
    return bool(connection.scalar(select(decisions).filter_by(run_id=run.id, outcome="flag")))


def approve(connection: Connection, pool_id: int, generation_id: int) -> None:
    """Let the next generation learn this language."""
    _existing(connection, pool_id, generation_id)
    connection.execute(update(generations).filter_by(id=generation_id).values(is_approved=True))


def rerun(connection: Connection, pool_id: int, generation_id: int) -> None:
    """Set aside this generation and all later ones, and offer its place again.

    Their answers stay. Anybody under way can finish, but is not passed on. An erased person's
    language cannot be taught again, so the chain goes back to the last one that can.
    """
    asked = _existing(connection, pool_id, generation_id).number
    teachable = generations.c.number < asked, generations.c.run_id.is_not(None)
    last = select(func.max(generations.c.number)).filter_by(pool_id=pool_id).where(*teachable)
    number = (connection.scalar(last) or 0) + 1
    connection.execute(
        delete(generations).where(generations.c.pool_id == pool_id, generations.c.number >= number)
    )
    later = places.c.generation >= number, places.c.standing.in_(["held", "passed"])
    connection.execute(
        update(places).filter_by(pool_id=pool_id).where(*later).values(standing="rerun")
    )


def withdraw(connection: Connection, run_id: int) -> None:
    """Set aside the language of a run that is to be erased, unless the chain has gone on."""
    place = _PLACE.first(connection, {"run_id": run_id})
    if place is None or place.standing != "passed":
        return
    locked_pool(connection, place.pool_id)
    in_chain = {"pool_id": place.pool_id}
    heirs = select(places.c.run_id).filter_by(**in_chain, generation=place.generation + 1)
    heirs = heirs.join(runs, runs.c.id == places.c.run_id).where(
        places.c.standing == "held", runs.c.status.in_(_LIVE), runs.c.excluded.is_(None)
    )
    made = select(generations.c.id).filter_by(**in_chain).order_by(generations.c.number)
    own, *later = connection.scalars(made.where(generations.c.number >= place.generation))
    if not later and not connection.scalar(heirs.limit(1)):
        rerun(connection, place.pool_id, own)


def _existing(connection: Connection, pool_id: int, generation_id: int) -> Record:
    """It is named by its id, so that an old page cannot act on the generation that replaced it."""
    locked_pool(connection, pool_id)
    found = select(generations).filter_by(pool_id=pool_id, id=generation_id)
    if (generation := connection.execute(found).first()) is None:
        raise UserError("This generation has been rerun since the page was loaded. Reload it.")
    return generation


def locked_pool(connection: Connection, pool_id: int) -> Record:
    query = select(pools).filter_by(id=pool_id).with_for_update(key_share=True)
    return connection.execute(query).one()


def _set_standing(connection: Connection, run_ids: Sequence[int], standing: str) -> None:
    if run_ids:
        chosen = places.c.run_id.in_(run_ids)
        connection.execute(update(places).where(chosen).values(standing=standing))
