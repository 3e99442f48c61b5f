"""Who is owed what. This is the one place where recruiter IDs are given out."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, func, insert, or_, select

from bidaku.app import studies
from bidaku.app.database import Record, now
from bidaku.app.lab import Lab
from bidaku.app.phase_means import stored_means
from bidaku.app.recruiters import RECRUITERS
from bidaku.app.runs import RUNS
from bidaku.app.schema import bonus_lists, bonuses, identities, runs, versions
from bidaku.app.studies import Launched
from bidaku.tables import csv_chunks

_PAYEES = (
    RUNS.add_columns(
        func.coalesce(identities.c.recruiter, "plain").label("recruiter"),
        *identities.c["recruiter_id", "assignment"],
        *bonuses.c["cents", "list_id"],
    )
    .outerjoin(identities, identities.c.run_id == runs.c.id)
    .outerjoin(bonuses, bonuses.c.run_id == runs.c.id)
    .where(runs.c.kind == "person")
    # In the order of the random codes, so that rows cannot be lined up with the answers.
    .order_by(runs.c.code)
)
_FINISHERS = _PAYEES.with_only_columns(
    *_PAYEES.selected_columns["id", "version_id", "cell", "recruiter", "list_id"]
).where(
    versions.c.study_id == bindparam("study_id"),
    runs.c.status == "complete",
    runs.c.excluded.is_(None),
)


def money(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02}"


def payment_export(connection: Connection, study_id: int) -> Iterator[bytes]:
    """Everyone who started. Participant numbers and times would link it to the answers."""
    columns = [
        "recruiter",
        "recruiter_id",
        "assignment",
        "status",
        "completion_code",
        "date",
        "bonus",
    ]
    rows = (
        [
            *(run.recruiter, run.recruiter_id, run.assignment, run.status),
            run.code if run.status == "complete" else None,
            run.started_at.date().isoformat(),
            run.cents and money(run.cents),
        ]
        for run in connection.execute(_PAYEES.where(versions.c.study_id == study_id))
    )
    return csv_chunks(columns, rows)


def find_runs(connection: Connection, study_id: int, wanted: str) -> Sequence[int]:
    """The runs with this recruiter ID or completion code."""
    wanted = wanted.strip().upper()
    matches = or_(runs.c.code == wanted, func.upper(identities.c.recruiter_id) == wanted)
    return connection.scalars(_PAYEES.where(versions.c.study_id == study_id, matches)).all()


def owed(connection: Connection, launched: Launched) -> dict[str, dict[int, int]]:
    """Cents for each finisher who has earned a bonus and is on no list yet, by recruiter."""
    rules = launched.study.shared.bonuses
    finishers = connection.execute(_FINISHERS, {"study_id": launched.id}).all() if rules else []
    frozen = studies.all_versions(connection, launched.id)
    labels = {id_: [cell.label for cell in study.cells] for id_, study in frozen.items()}
    cells = {run_id: labels[version_id][cell] for run_id, version_id, cell, *_ in finishers}
    cents: Counter[int] = Counter()
    for rule in rules:
        means = stored_means(connection, list(frozen), rule.phase, rule.measure)
        earners = rule.earners({run: means[run] for run in cells if run in means}, cells)
        cents.update(dict.fromkeys(earners, int(rule.amount * 100)))
    due: dict[str, dict[int, int]] = defaultdict(dict)
    for run_id, *_, recruiter, list_id in finishers:
        if cents[run_id] and list_id is None:
            due[recruiter][run_id] = cents[run_id]
    return due


def make_list(lab: Lab, launched: Launched, recruiter: str) -> int | None:
    """Record what is owed through one recruiter as paid. None if nothing is."""
    with lab.database.snapshot() as connection:
        due = owed(connection, launched).get(recruiter, {})
    with lab.database.write(alone=True) as connection:
        # Somebody else may have made a list meanwhile.
        of_study = select(bonuses.c.run_id).join(bonus_lists).filter_by(study_id=launched.id)
        if not (unlisted := due.keys() - set(connection.scalars(of_study))):
            return None
        added = insert(bonus_lists).values(
            study_id=launched.id, recruiter=recruiter, created_at=now()
        )
        list_id: int = connection.execute(added.returning(bonus_lists.c.id)).scalar_one()
        entries = [{"run_id": run, "list_id": list_id, "cents": due[run]} for run in unlisted]
        connection.execute(insert(bonuses), entries)
    return list_id


def lists(connection: Connection, study_id: int) -> Sequence[Record]:
    totals = func.count().label("people"), func.sum(bonuses.c.cents).label("cents")
    query = select(bonus_lists, *totals).join(bonuses).where(bonus_lists.c.study_id == study_id)
    return connection.execute(query.group_by(*bonus_lists.c).order_by(bonus_lists.c.id)).all()


def list_text(connection: Connection, study_id: int, list_id: int) -> str:
    """As its recruiter takes it; empty if there is no such list. No value needs escaping."""
    query = _PAYEES.where(versions.c.study_id == study_id, bonuses.c.list_id == list_id)
    if not (payees := connection.execute(query).all()):
        return ""
    recruiter = RECRUITERS[payees[0].recruiter]
    values: list[dict[str, Any]] = [run._asdict() | {"amount": money(run.cents)} for run in payees]
    rows = [[each[column] for column in recruiter.bonus_columns] for each in values]
    return "".join(",".join(row) + "\n" for row in [recruiter.bonus_header, *rows] if row)
