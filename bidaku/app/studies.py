"""Launched studies: finding them, and reading their frozen versions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, bindparam, func, select, update

from bidaku.app.lab import Lab
from bidaku.app.storage.database import Record
from bidaku.app.storage.media import StoredFolder
from bidaku.app.storage.prepared import Prepared
from bidaku.app.storage.schema import links, revisions, studies, variants, versions
from bidaku.errors import UserError
from bidaku.options import suggest
from bidaku.study import Materials, Study
from bidaku.study.files.source import Source
from bidaku.study.materials.stored import with_stored
from bidaku.study.plug_ins import load_frozen
from bidaku.study.settings.recruitment import Recruitment
from bidaku.study.versions import AskedVersions, listed_versions, select_versions, versions_label
from bidaku.tasks.stored import TaskUnavailable, missing_tasks

State = Literal["draft", "open", "paused", "closed"]
_CACHED_VERSIONS = 512
_parsed: dict[str, Study] = {}


@dataclass(frozen=True)
class Launched:
    """A study at one of its versions: the current one, unless another was asked for."""

    id: int
    name: str
    state: State
    pilot_key: str
    version: int
    version_id: int
    revision: int
    stamp: str
    study: Study


@dataclass(frozen=True)
class SelectedVersions:
    """The versions of a study that a page, a result or a download is about."""

    versions: Sequence[Launched]
    """Oldest first."""
    lead: Launched
    """The one whose design and analyses speak for all: the current one, or else the newest."""

    @property
    def ids(self) -> list[int]:
        return [each.version_id for each in self.versions]

    @property
    def numbers(self) -> list[int]:
        return [each.version for each in self.versions]

    @property
    def listed(self) -> str:
        """Such as `versions 1 and 2`, where they are kept apart and not pooled."""
        return listed_versions(self.numbers)

    def __str__(self) -> str:
        return versions_label(self.numbers)


_VERSIONS = select(
    *studies.c["id", "name", "state", "pilot_key"],
    versions.c.number.label("version"),
    versions.c.id.label("version_id"),
    *versions.c["revision", "stamp"],
).join(versions, versions.c.study_id == studies.c.id)
CURRENT = _VERSIONS.where(versions.c.number == studies.c.version)
_BY_LINK = Prepared(
    CURRENT.add_columns(links.c.recruiter)
    .join(links, links.c.study_id == studies.c.id)
    .where(links.c.token == bindparam("token"))
)


def _launched(connection: Connection, row: Record) -> Launched:
    study = frozen_study(connection, row.version_id, row.stamp)
    edition = row.version, row.version_id, row.revision, row.stamp
    return Launched(row.id, row.name, row.state, row.pilot_key, *edition, study)


def find_all(connection: Connection, *conditions: ColumnElement[Any]) -> list[Launched]:
    rows = connection.execute(CURRENT.where(*conditions).order_by(studies.c.id.desc())).all()
    return [_launched(connection, row) for row in rows]


def find(connection: Connection, *conditions: ColumnElement[Any]) -> Launched | None:
    return next(iter(find_all(connection, *conditions)), None)


def any_exist(connection: Connection) -> bool:
    return connection.execute(select(studies.c.id).limit(1)).first() is not None


def with_id(connection: Connection, study_id: int) -> Launched:
    [launched] = find_all(connection, studies.c.id == study_id)
    return launched


def named(connection: Connection, name: str) -> Launched:
    if launched := find(connection, studies.c.name == name):
        return launched
    names = connection.scalars(select(studies.c.name)).all()
    hint = f" {suggest(name, names)}" if names else ""
    raise UserError(f"No study named `{name}` has been launched: run `bidaku launch` first.{hint}")


def versions_of(connection: Connection, study_id: int) -> list[Launched]:
    """Return the study's versions, oldest first."""
    query = _VERSIONS.where(studies.c.id == study_id).order_by(versions.c.number)
    return [_launched(connection, row) for row in connection.execute(query).all()]


def selection_of(
    connection: Connection, current: Launched, asked: AskedVersions = ()
) -> SelectedVersions:
    """Return the versions that were asked for, or else the current one alone."""
    if not asked:
        return SelectedVersions([current], current)
    known = {each.version: each for each in versions_of(connection, current.id)}
    chosen = {number: known[number] for number in select_versions(asked, known, current.name)}
    return SelectedVersions(list(chosen.values()), chosen.get(current.version, chosen[max(chosen)]))


def by_link(connection: Connection, token: str) -> tuple[Launched, str] | None:
    """Return the study that a participant's link leads to, and the recruiter that it is for."""
    row = _BY_LINK.first(connection, {"token": token})
    return (_launched(connection, row), row.recruiter) if row else None


def launched_from(connection: Connection, study_id: int) -> str | None:
    """Return the place of its file, unless it was made in the dashboard or by the first release."""
    origin: str | None = connection.scalar(select(studies.c.origin).filter_by(id=study_id))
    return origin


def link_tokens(connection: Connection, study_id: int) -> dict[str, str]:
    query = select(links.c.recruiter, links.c.token).where(links.c.study_id == study_id)
    return {row.recruiter: row.token for row in connection.execute(query)}


def frozen_study(connection: Connection, version_id: int, stamp: str) -> Study:
    """Return the version as the revision with this stamp words it, or else as it now stands."""
    if (study := _parsed.get(stamp)) is None:
        earlier = select(revisions.c.files).filter_by(version_id=version_id, stamp=stamp)
        files = func.coalesce(earlier.scalar_subquery(), versions.c.files).label("worded")
        query = select(studies.c.name, files, *versions.c["files", "properties"])
        query = query.join_from(studies, versions).where(versions.c.id == version_id)
        row = connection.execute(query).one()
        if len(_parsed) >= _CACHED_VERSIONS:
            _parsed.clear()
        study = load_frozen(Source.frozen(row.name, row.worded), row.files)
        study = _parsed[stamp] = replace(study, properties=row.properties)
    return study


def require_tasks(study: Study) -> None:
    """Raise `TaskUnavailable` if a frozen study cannot be taken for want of a plug-in."""
    if problem := missing_tasks(study.phases):
        raise TaskUnavailable(problem)


def latest_study(connection: Connection, version_id: int) -> Study:
    """Return the version as it now stands, whichever revision a run of it began with."""
    stamp = connection.scalars(select(versions.c.stamp).filter_by(id=version_id)).one()
    return frozen_study(connection, version_id, stamp)


def recruitment_of(connection: Connection, version_id: int) -> Recruitment:
    """Return a version's latest recruitment settings, with any recruiter since removed."""
    former = connection.scalar(select(versions.c.former_recruiters).filter_by(id=version_id))
    present = latest_study(connection, version_id).shared.recruitment
    if not former:
        return present
    return Recruitment.read(former | present.model_dump(mode="json", exclude_defaults=True))


def assets_of(connection: Connection, version_id: int) -> dict[str, str]:
    return dict(connection.scalars(select(versions.c.assets).filter_by(id=version_id)).one())


def selection_of_job(lab: Lab, job: Record) -> SelectedVersions:
    with lab.database.read() as connection:
        current = with_id(connection, job.study_id)
        return selection_of(connection, current, job.arguments.get("versions", ()))


def of_job(lab: Lab, job: Record) -> Launched:
    return with_assets(lab, selection_of_job(lab, job).lead)


def with_assets(lab: Lab, launched: Launched) -> Launched:
    return replace(launched, study=whole_study(lab, launched.version_id, launched.study))


def launched_materials(connection: Connection, version_id: int) -> list[list[Materials]]:
    """Return the version's materials, by cell and then by variant."""
    stored = select(*variants.c["cell", "materials"]).filter_by(version_id=version_id)
    rows = connection.execute(stored.order_by(variants.c.cell, variants.c.number))
    by_cell = groupby(rows, lambda row: row.cell)
    return [[Materials(**row.materials) for row in of_cell] for _, of_cell in by_cell]


def whole_study(lab: Lab, version_id: int, study: Study) -> Study:
    """Return a frozen study with its stored lists, recordings and materials, which a run never
    needs."""
    with lab.database.read() as connection:
        folder = StoredFolder(lab.media, assets_of(connection, version_id))
        files = connection.scalars(select(versions.c.files).filter_by(id=version_id)).one()
        materials = launched_materials(connection, version_id)
    whole = load_frozen(Source.frozen(study.name, study.files, folder), files)
    return with_stored(replace(whole, properties=study.properties), materials)


def all_versions(connection: Connection, study_id: int) -> dict[int, Study]:
    """Return each version's study by its id, oldest first."""
    return {each.version_id: each.study for each in versions_of(connection, study_id)}


def set_state(connection: Connection, study_id: int, state: State) -> None:
    """Open, pause or close a study. Whoever has started can always finish."""
    connection.execute(update(studies).where(studies.c.id == study_id).values(state=state))
