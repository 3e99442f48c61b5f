"""Who is owed what. This is the one place where recruiter IDs are given out."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from sqlalchemy import Connection, Update, bindparam, func, insert, or_, select, update

from bidaku.app import studies
from bidaku.app.lab import Lab
from bidaku.app.participants.enrolment import signed
from bidaku.app.participants.phase_means import shared_scores, stored_means
from bidaku.app.participants.recruiters import PAID, RECRUITERS
from bidaku.app.participants.runs import RUNS, identity_of
from bidaku.app.storage.database import Record, now
from bidaku.app.storage.schema import (
    bonus_lists,
    bonus_payments,
    identities,
    runs,
    sittings,
    versions,
)
from bidaku.app.studies import Launched
from bidaku.study.settings.bonuses import Bonus
from bidaku.tables import csv_chunks

_PEOPLE = (
    RUNS.add_columns(
        func.coalesce(identities.c.recruiter, "plain").label("recruiter"),
        *identities.c["recruiter_id", "assignment"],
    )
    .outerjoin(identities, identities.c.run_id == runs.c.id)
    .where(runs.c.kind == "person", versions.c.study_id == bindparam("study_id"))
    # In the order of the random codes, so that rows cannot be lined up with the answers.
    .order_by(runs.c.code)
)
_STANDINGS = _PEOPLE.with_only_columns(
    *_PEOPLE.selected_columns[
        "id",
        "version_id",
        "cell",
        "recruiter",
        "recruiter_id",
        "assignment",
        "status",
        "excluded",
        "code",
        "started_at",
    ]
)
_LEDGER = select(bonus_payments).join(bonus_lists).filter_by(study_id=bindparam("study_id"))


def money(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02}"


def payment_export(lab: Lab, connection: Connection, launched: Launched) -> Iterator[bytes]:
    """Return everyone who started, without the numbers and times that link to answers."""
    people = connection.execute(_STANDINGS, {"study_id": launched.id}).all()
    earned, paid = _earned(connection, launched, people), _paid(lab, connection, launched, people)
    columns = ["recruiter", "recruiter_id", "assignment", "status", "completion_code", "date"]
    codes = _sitting_codes(connection, launched.id)
    earlier = sorted({number for _, number in codes})
    rows = (
        [
            *(run.recruiter, run.recruiter_id, run.assignment),
            f"excluded ({run.status})" if run.excluded else run.status,
            run.code if run.status in PAID else None,
            run.started_at.date().isoformat(),
            *(
                money(cents) if cents > 0 else None
                for cents in (paid[run.id], earned[run.id] - paid[run.id])
            ),
            *(codes.get((run.id, number)) for number in earlier),
        ]
        for run in people
    )
    columns += ["bonus", "bonus_owed", *(f"sitting_{number}_code" for number in earlier)]
    return csv_chunks(columns, rows)


def _sitting_codes(connection: Connection, study_id: int) -> dict[tuple[int, int], str]:
    """Return the code of each sitting but a run's last, by the run and the sitting's number."""
    query = _PEOPLE.with_only_columns(runs.c.id, sittings.c.number, sittings.c.code)
    rows = connection.execute(
        query.join(sittings, sittings.c.run_id == runs.c.id), {"study_id": study_id}
    )
    return {(run_id, number - 1): code for run_id, number, code in rows}


def to_be_paid(connection: Connection, study_id: int) -> Counter[str]:
    """Count the people who have earned a code and are not excluded, by what it was for."""
    people = connection.execute(_STANDINGS, {"study_id": study_id}).all()
    statuses = {run.id: run.status for run in people if run.excluded is None}
    ended = sorted(n for run_id, n in _sitting_codes(connection, study_id) if run_id in statuses)
    endings = Counter(statuses.values())
    return +Counter(
        {
            **Counter(f"Finished sitting {number}" for number in ended),
            "Finished the study": endings["complete"],
            "Found no partner": endings["unpaired"],
            "Lost their partner": endings["partner-left"],
        }
    )


def find_runs(connection: Connection, study_id: int, wanted: str) -> Sequence[int]:
    """Return the runs with this recruiter ID or completion code."""
    wanted = wanted.strip().upper()
    matches = or_(
        runs.c.code == wanted,
        runs.c.id.in_(select(sittings.c.run_id).filter_by(code=wanted)),
        func.upper(identities.c.recruiter_id) == wanted,
    )
    return connection.scalars(_PEOPLE.where(matches), {"study_id": study_id}).all()


def owed(lab: Lab, connection: Connection, launched: Launched) -> dict[str, dict[int, int]]:
    """Return the cents earned less those paid, by recruiter and run. None is ever asked back."""
    if not rules_in_force(connection, launched):
        return {}
    people = connection.execute(_STANDINGS, {"study_id": launched.id}).all()
    balance = _earned(connection, launched, people) - _paid(lab, connection, launched, people)
    due: dict[str, dict[int, int]] = defaultdict(dict)
    for run in people:
        if run.id in balance:
            due[run.recruiter][run.id] = balance[run.id]
    return due


def rules_by_version(connection: Connection, launched: Launched) -> dict[int, list[Bonus]]:
    """Return each version's rules: the study's, and its own for a phase since removed."""
    current = launched.study.shared.bonuses
    phases = {phase.name for phase in launched.study.phases}
    return {
        version_id: [*current, *(x for x in study.shared.bonuses if x.phase not in phases)]
        for version_id, study in studies.all_versions(connection, launched.id).items()
    }


def rules_in_force(connection: Connection, launched: Launched) -> list[Bonus]:
    """Return the study's rules, and then those that only its earlier versions have."""
    current = launched.study.shared.bonuses
    every = chain.from_iterable(rules_by_version(connection, launched).values())
    return [*current, *dict.fromkeys(rule for rule in every if rule not in current)]


def _earned(connection: Connection, launched: Launched, people: Sequence[Record]) -> Counter[int]:
    frozen = studies.all_versions(connection, launched.id)
    labels = {id_: [cell.label for cell in study.cells] for id_, study in frozen.items()}
    cells = {
        run.id: labels[run.version_id][run.cell]
        for run in people
        if run.status in ("complete", "partner-left") and run.excluded is None
    }
    cut_short = {run.id for run in people if run.status == "partner-left"}
    games = {
        id_: {cell.design.matcher.name for cell in study.cells if cell.design.matcher}
        for id_, study in frozen.items()
    }
    # A rule that is written twice pays twice, so each is told apart by how often it has come.
    applying: dict[tuple[Bonus, int], list[int]] = defaultdict(list)
    for version_id, rules in rules_by_version(connection, launched).items():
        for place, rule in enumerate(rules):
            applying[rule, rules[:place].count(rule)].append(version_id)
    cents: Counter[int] = Counter()
    for (rule, _), version_ids in applying.items():
        means = stored_means(connection, version_ids, rule.phase, rule.measure)
        if rule.measure == "success":
            means |= shared_scores(connection, [x for x in version_ids if rule.phase in games[x]])
        judged = {run: means[run] for run in cells if run in means}
        earners = rule.earners(judged, cells, cut_short)
        cents.update(dict.fromkeys(earners, int(rule.amount * 100)))
    return cents


def _paid(
    lab: Lab, connection: Connection, launched: Launched, people: Sequence[Record]
) -> Counter[int]:
    """Return what each run was paid, with what its ID was paid for a run since erased."""
    by_run, by_payee = Counter[int](), Counter[str]()
    for entry in connection.execute(_LEDGER, {"study_id": launched.id}):
        if entry.run_id:
            by_run[entry.run_id] += entry.cents
        elif entry.erased_payee:
            by_payee[entry.erased_payee] += entry.cents
    for run in people if by_payee else ():
        by_run[run.id] += by_payee[_payee(lab, launched.id, run.recruiter, run.recruiter_id)]
    return by_run


def _payee(lab: Lab, study_id: int, recruiter: str, recruiter_id: str | None) -> str:
    return signed(lab, "payee", study_id, recruiter, recruiter_id)


def unlink_payee(lab: Lab, study_id: int, run_id: int) -> Update | None:
    """Return what an erasure must run, so that the ledger knows the ID again without holding it."""
    with lab.database.read() as connection:
        who = identity_of(connection, run_id)
    if who is None:
        return None
    payee = _payee(lab, study_id, who.recruiter, who.recruiter_id)
    return update(bonus_payments).filter_by(run_id=run_id).values(erased_payee=payee)


def make_list(lab: Lab, launched: Launched, recruiter: str) -> list[int]:
    """Record what is owed through one recruiter as paid, on as few lists as it takes."""
    of_study = select(func.count()).select_from(bonus_lists).filter_by(study_id=launched.id)
    while True:
        # Worked out before the lock is taken, which participants' answers also wait for.
        with lab.database.snapshot() as connection:
            lists_before = connection.scalar(of_study)
            due = owed(lab, connection, launched).get(recruiter, {})
        if not due:
            return []
        with lab.database.write(alone=True) as connection:
            people = connection.scalars(
                _PEOPLE.with_only_columns(runs.c.id), {"study_id": launched.id}
            )
            # Unless somebody has made an erasure or a list meanwhile.
            if due.keys() <= set(people) and connection.scalar(of_study) == lists_before:
                return _add_lists(connection, launched.id, recruiter, due)


def _add_lists(
    connection: Connection, study_id: int, recruiter: str, due: Mapping[int, int]
) -> list[int]:
    entries = [{"run_id": run_id, "cents": cents} for run_id, cents in due.items()]
    size, list_ids = RECRUITERS[recruiter].most_on_bonus_list or len(entries), []
    for start in range(0, len(entries), size):
        added = insert(bonus_lists).values(study_id=study_id, recruiter=recruiter, created_at=now())
        list_ids.append(connection.execute(added.returning(bonus_lists.c.id)).scalar_one())
        connection.execute(
            insert(bonus_payments).values(list_id=list_ids[-1]), entries[start : start + size]
        )
    return list_ids


def lists(connection: Connection, study_id: int) -> Sequence[Record]:
    totals = (
        func.count().label("people"),
        (func.count() - func.count(bonus_payments.c.run_id)).label("erased"),
        func.sum(bonus_payments.c.cents).label("cents"),
    )
    query = select(bonus_lists, *totals).filter_by(study_id=study_id).join(bonus_payments)
    return connection.execute(query.group_by(*bonus_lists.c).order_by(bonus_lists.c.id)).all()


def list_text(connection: Connection, study_id: int, list_id: int) -> str:
    """Return a bonus list as its recruiter takes it, less the erased; empty if none is left."""
    query = _STANDINGS.add_columns(bonus_payments.c.cents).join(
        bonus_payments, bonus_payments.c.run_id == runs.c.id
    )
    query = query.where(bonus_payments.c.list_id == list_id)
    if not (payees := connection.execute(query, {"study_id": study_id}).all()):
        return ""
    recruiter = RECRUITERS[payees[0].recruiter]
    values: list[dict[str, Any]] = [run._asdict() | {"amount": money(run.cents)} for run in payees]
    rows = [[each[column] for column in recruiter.bonus_columns] for each in values]
    return "".join(",".join(row) + "\n" for row in [recruiter.bonus_header, *rows] if row)
