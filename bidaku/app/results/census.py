"""Which of a study's runs count, asked of the database by the rule that the analyses use."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, and_, bindparam, case, exists, func, select

from bidaku.analysis.exclusions import ERASED, PASSED_ON, Inclusion
from bidaku.app.participants.counts import NOT_PASSED_ON
from bidaku.app.results.form_answers import form_answers
from bidaku.app.storage.schema import decisions, pools, responses, runs, trials
from bidaku.app.studies import SelectedVersions
from bidaku.study import Study
from bidaku.study.settings.exclusions import Exclusion

FAILED = decisions.c.outcome.in_(["flag", "screen-out"])
_AS_EXPORTED: dict[str, ColumnElement[Any]] = {
    "learner": case((runs.c.kind.in_(["preview", "stand-in"]), runs.c.kind), else_=""),
    "simulated": case((runs.c.kind == "person", "0"), else_="1"),
    "excluded": func.coalesce(runs.c.excluded, ""),
    "status": runs.c.status,
    "failed": case((exists().where(decisions.c.run_id == runs.c.id, FAILED), "yes"), else_=""),
    PASSED_ON: case((NOT_PASSED_ON, "0"), else_=""),
}


@dataclass(frozen=True)
class Census:
    counted: list[int]
    """Their participant numbers."""
    answers: int
    """Theirs alone."""
    left_out: Counter[str]
    """By reason."""


def inclusion_of(arguments: Mapping[str, Any]) -> Inclusion:
    """Return who counts for a job, whose `kind` says whether it is about people or learners."""
    return Inclusion(
        people=arguments["kind"] == "person",
        simulated=arguments["kind"] == "simulated",
        unfinished=arguments.get("unfinished", False),
        versions=arguments.get("versions", ()),
    )


def excluded_runs(
    connection: Connection, selection: SelectedVersions, inclusion: Inclusion
) -> dict[str, set[int]]:
    """Return the runs that meet each of the inclusion's declared exclusions, by its column."""
    frozen = {each.version_id: each.study for each in selection.versions}
    return {x: runs_meeting(connection, frozen, rule) for x, rule in inclusion.exclusions.items()}


def runs_meeting(connection: Connection, frozen: Mapping[int, Study], rule: Exclusion) -> set[int]:
    """`frozen` has the versions to look in, by their ids."""
    judged = _judged_by(connection, frozen, rule)
    return {run_id for run_id, value in judged.items() if rule.leaves_out(value)}


def _judged_by(
    connection: Connection, frozen: Mapping[int, Study], rule: Exclusion
) -> dict[int, Any]:
    """Return each run's answer to the rule's question, or its mean of the rule's measure."""
    of_versions = runs.c.version_id.in_(frozen)
    if rule.question:
        given = form_answers(connection, frozen, of_versions, runs.c.kind == "person")
        return {run_id: x[rule.question] for run_id, x in given.items() if rule.question in x}
    is_its_trial = and_(trials.c.plan_id == runs.c.plan_id, trials.c.number == responses.c.trial)
    answered = select(runs.c.id).join_from(responses, runs).join(trials, is_its_trial)
    own: dict[str, Any] = {
        "correct": case((responses.c.correct, 1.0), (~responses.c.correct, 0.0)),
        "rt_ms": responses.c.rt_ms,
    }
    mean = func.avg(own.get(rule.measure, responses.c.scores[rule.measure].as_float()))
    first = answered.where(of_versions, trials.c.phase == rule.phase, trials.c.attempt == 1)
    return {x[0]: x[1] for x in connection.execute(first.add_columns(mean).group_by(runs.c.id))}


def reason_left_out(inclusion: Inclusion, excluded: Mapping[str, set[int]]) -> ColumnElement[str]:
    """Return SQL for the reason that a run is left out. It is blank for one that counts."""
    columns = dict(_AS_EXPORTED)
    for name, ids in excluded.items():
        # Written out, since a database takes only so many parameters.
        listed = bindparam(None, sorted(ids), runs.c.id.type, expanding=True, literal_execute=True)
        columns[name] = case((runs.c.id.in_(listed), "1"), else_="")
    tests = [(columns[rule.column].in_(rule.values), rule) for rule in inclusion.rules(columns)]
    return case(*((~test if rule.unless else test, rule.reason) for test, rule in tests), else_="")


def take_census(
    connection: Connection, selection: SelectedVersions, inclusion: Inclusion
) -> Census:
    kinds = ["person"] * inclusion.people + ["simulated"] * inclusion.simulated
    inclusion = inclusion.for_study(selection.lead.study)
    reasons = reason_left_out(inclusion, excluded_runs(connection, selection, inclusion))
    query = select(runs.c.id, runs.c.answered, reasons).where(
        runs.c.version_id.in_(selection.ids), runs.c.kind.in_(kinds)
    )
    rows = connection.execute(query).all()
    counted = {run_id: answered for run_id, answered, reason in rows if not reason}
    left_out = Counter(reason for _, _, reason in rows if reason)
    if inclusion.people:
        left_out[ERASED.capitalize()] = count_erased(connection, selection.ids).total()
    return Census(sorted(counted), sum(counted.values()), +left_out)


def count_erased(connection: Connection, version_ids: list[int]) -> Counter[int]:
    """Count erased people by version id. All that is left of each is that they took a plan."""
    still_here = select(func.count()).where(runs.c.pool_id == pools.c.id).scalar_subquery()
    query = (
        select(pools.c.version_id, func.sum(pools.c.claimed - still_here))
        .where(pools.c.version_id.in_(version_ids), pools.c.kind == "person")
        .group_by(pools.c.version_id)
    )
    return Counter({version_id: int(count) for version_id, count in connection.execute(query)})
