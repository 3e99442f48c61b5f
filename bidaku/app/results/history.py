"""What changed in a study while its data was collected, as a report's methods say it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import pairwise

from sqlalchemy import Connection, func, select

from bidaku.app import studies
from bidaku.app.storage.schema import revisions, runs, versions
from bidaku.app.studies import Launched, SelectedVersions
from bidaku.study.changes import changes

_MOST_SETTINGS_NAMED = 12


def history(
    connection: Connection, selection: SelectedVersions, analysed: Counter[tuple[int, int]]
) -> str:
    """Return the methods' paragraph. `analysed` counts participants by version id and revision."""
    said = [*_pooling(connection, selection, analysed)] if len(selection.versions) > 1 else []
    for version in selection.versions:
        said += _revisions(connection, version, analysed)
    return " ".join(said)


def _pooling(
    connection: Connection, selection: SelectedVersions, analysed: Mapping[tuple[int, int], int]
) -> Iterator[str]:
    sizes = (
        f"{sum(n for (id_, _), n in analysed.items() if id_ == each.version_id):,} took "
        f"version {each.version}"
        for each in selection.versions
    )
    yield f"The analyses are of {selection}: {', '.join(sizes)}."
    yield f"The design and procedure described are those of version {selection.lead.version}."
    for before, after in pairwise(selection.versions):
        old, new = (studies.assets_of(connection, x.version_id) for x in (before, after))
        settings = dict.fromkeys(change.setting for change in changes(before.study, after.study))
        # A file that comes or goes with a setting is no change of its own.
        names = [name for name in new if name in old] if settings else new | old
        files = [f"the file {name}" for name in names if old.get(name) != new.get(name)]
        differences = [*settings, *files]
        if (more := len(differences) - _MOST_SETTINGS_NAMED) > 0:
            differences[_MOST_SETTINGS_NAMED:] = [f"{more:,} more"]
        day = connection.scalars(select(versions.c.created_at).filter_by(id=after.version_id)).one()
        yield (
            f"Version {after.version}, launched on {day:%Y-%m-%d}, differs from version "
            f"{before.version} in {', '.join(differences) or 'nothing that participants get'}."
        )


def _revisions(
    connection: Connection, version: Launched, analysed: Counter[tuple[int, int]]
) -> Iterator[str]:
    """Describe the revisions, but for those that came before anybody's run."""
    of_version = {"version_id": version.version_id}
    people = select(runs.c.revision, func.count()).filter_by(kind="person", **of_version)
    started = {number: n for number, n in connection.execute(people.group_by(runs.c.revision))}  # noqa: C416
    seen = [*started, *(number for id_, number in analysed if id_ == version.version_id)]
    query = select(*revisions.c["number", "stamp", "replaced_at", "corrections"]).filter_by(
        **of_version
    )
    query = query.where(revisions.c.number >= min(seen, default=version.revision))
    earlier = connection.execute(query.order_by(revisions.c.number)).all()
    wordings = [studies.frozen_study(connection, version.version_id, x.stamp) for x in earlier]
    for old, pair in zip(earlier, pairwise([*wordings, version.study]), strict=True):
        count = sum(n for number, n in started.items() if number <= old.number)
        who = f"{count:,} {'person' if count == 1 else 'people'} had"
        when = f"On {old.replaced_at:%Y-%m-%d}, after {who} started,"
        of, revision = f"of version {version.version}", f"(revision {old.number + 1})"
        if reworded := [str(each) for each in changes(*pair) if each.wording]:
            yield f"{when} the wording {of} was revised {revision}: {'; '.join(reworded)}."
        if old.corrections:
            yield f"{when} the items {of} were corrected {revision}: {'; '.join(old.corrections)}."
            yield "Nobody's trials changed, and all answers are scored and labelled as corrected."
    if earlier:
        numbers = range(earlier[0].number, version.revision + 1)
        had = (f"{analysed[version.version_id, n]:,} had revision {n}" for n in numbers)
        yield f"Of those analysed, {', '.join(had)}."


def when_declared(connection: Connection, selection: SelectedVersions) -> str:
    """Return a sentence on whether the analyses were fixed before the data came in.

    A new version that keeps its predecessor's analyses does not declare them anew.
    """
    lead, of_study = selection.lead, versions.c.study_id == selection.lead.id
    alike = [
        version_id
        for version_id, study in studies.all_versions(connection, lead.id).items()
        if study.shared.declared == lead.study.shared.declared
    ]
    declared = select(func.min(versions.c.analyses_set_at)).where(versions.c.id.in_(alike))
    time = connection.scalars(declared).one()
    people = select(func.count()).join_from(runs, versions).where(of_study, runs.c.kind == "person")
    people = people.where(runs.c.started_at < time)
    if not (earlier := connection.scalar(people)):
        when = "before anybody had started the study"
    elif connection.scalar(people.where(versions.c.id.in_(selection.ids))):
        when = f"after {earlier:,} had started the study"
    else:
        named = selection.listed
        when = f"before anybody had started {named}, and after {earlier:,} had started another"
    return f"The analyses were declared on {time:%Y-%m-%d}, {when}."
