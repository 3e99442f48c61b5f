"""What a stored result rests on, so that its page can say when that has changed."""

from collections.abc import Mapping
from hashlib import sha256
from typing import Any

from pydantic_core import to_json
from sqlalchemy import Connection, select

from bidaku.app.results.census import Census, inclusion_of, take_census
from bidaku.app.results.coding.judgments import count_codes
from bidaku.app.storage.database import Record
from bidaku.app.storage.schema import revisions
from bidaku.app.studies import SelectedVersions

_SETTINGS_USED = {
    "report": (
        "analyses",
        "participants_per_cell",
        "title",
        "description",
        "departures",
        "references",
    ),
    "fit": ("learners",),
    "power": ("analyses", "participants_per_cell", "learners"),
}
_UNRECORDED = "This result does not record which runs it used, and they may have changed."


def basis_of(
    connection: Connection, selection: SelectedVersions, job_kind: str, arguments: Mapping[str, Any]
) -> dict[str, Any]:
    """Return what a job rests on. Call this first, so that a later answer makes it out of date."""
    names = _SETTINGS_USED.get(job_kind, ())
    settings: list[Any] = [
        [getattr(x.design, n) for n in names] for x in selection.lead.study.cells
    ]
    if job_kind == "report":
        settings.append([each.revision for each in selection.versions])
    # Left out where there is none, so that the results of an earlier release still hold.
    if any(declared := [each.study.shared.coding for each in selection.versions]):
        settings.append(declared)
    if exclusions := selection.lead.study.shared.exclude:
        settings.append(exclusions)
    corrected = select(revisions.c.stamp).where(revisions.c.corrections.is_not(None))
    corrected = corrected.where(revisions.c.version_id.in_(selection.ids))
    settings += sorted(connection.scalars(corrected))
    basis: dict[str, Any] = {"settings": sha256(to_json(settings)).hexdigest()[:16]}
    if arguments.get("kind"):
        census = take_census(connection, selection, inclusion_of(arguments))
        basis |= answers_now(connection, selection, census) | {"left_out": census.left_out}
    return basis


def answers_now(
    connection: Connection, selection: SelectedVersions, census: Census
) -> dict[str, Any]:
    """Return the part of a basis that changes when the answers that count do."""
    return {
        "runs": census.counted,
        "answers": census.answers,
        "codes": count_codes(connection, selection.ids, set(census.counted)),
        # A revision may correct a key, and so the scores.
        "revisions": [each.revision for each in selection.versions],
    }


def whose_answers(job: Record) -> str | None:
    """Return the kind of run that a job reads, if it reads any."""
    kind: str | None = job.arguments.get("kind") or job.arguments.get("pilot")
    return kind


def recorded_basis(job: Record) -> Mapping[str, Any] | None:
    """Return the basis that a job stored. Jobs of the first release have none."""
    basis = (job.result or {}).get("basis")
    return basis if isinstance(basis, Mapping) else None


def what_changed(connection: Connection, selection: SelectedVersions, job: Record | None) -> str:
    """Return a sentence on what has changed since a job ran, or blank if its result holds."""
    if job is None:
        return ""
    if (then := recorded_basis(job)) is None:
        return _UNRECORDED if whose_answers(job) else ""
    now = basis_of(connection, selection, job.kind, job.arguments)
    used, counted = set(then.get("runs", ())), set(now.get("runs", ()))
    gone, new = len(used - counted), len(counted - used)
    facts = {
        f"{gone:,} of its participants no longer count{'s' * (gone == 1)}": gone,
        f"{new:,} more count{'s' * (new == 1)}": new,
        "its participants have given more answers": (
            used == counted and then.get("answers") != now.get("answers")
        ),
        "its answers have been coded further": (
            used == counted and then.get("codes", 0) != now.get("codes", 0)
        ),
        "the study's settings have changed": any(
            then.get(name, now.get(name)) != now.get(name) for name in ("settings", "revisions")
        ),
    }
    said = ", and ".join(fact for fact, holds in facts.items() if holds)
    return f"Since this was made, {said}." if said else ""
