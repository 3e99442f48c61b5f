"""A study's working copy: what is edited in the dashboard, before it is checked and applied.

Only its differences from the current version are stored, with that version's stamp. A copy with
no edits therefore follows a launch from the command line, and one with edits knows of it.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import unified_diff
from hashlib import sha256

from sqlalchemy import Connection, delete, insert, select

from bidaku.app import studies
from bidaku.app.lab import Lab
from bidaku.app.storage.media import Media, StoredFolder
from bidaku.app.storage.schema import drafts
from bidaku.app.studies import Launched
from bidaku.errors import UserError
from bidaku.stimuli.items import is_recording
from bidaku.study.files.source import Source
from bidaku.study.materials.recorded_words import RecordedWords, files_that_say, recorded_words
from bidaku.study.materials.tables import files_by_pattern


class EditConflict(UserError):
    """Somebody else saved first."""


@dataclass(frozen=True)
class WorkingCopy:
    launched: Launched
    launched_assets: Mapping[str, str]
    files: dict[str, str]
    assets: dict[str, str]
    begun_at: str
    """The stamp of the version that its edits were made to."""
    recorded_words: RecordedWords
    """What the version says with a folder of recordings, if the copy has any new recording."""

    @property
    def file(self) -> str:
        return f"{self.launched.name}.yaml"

    @property
    def changed(self) -> list[str]:
        """The current version's files that it alters, and new ones that it would take up."""
        frozen = {**self.launched.study.files, **self.launched_assets}
        mine = self.files | self.assets
        return [name for name, content in frozen.items() if mine.get(name) != content] + self.added

    @property
    def added(self) -> list[str]:
        """The new files that a `files` pattern or a voice finds. Others matter once named."""
        found = files_by_pattern(self.launched.study, self.assets)
        found += files_that_say(self.recorded_words, self.assets)
        return [name for name in dict.fromkeys(found) if name not in self.launched_assets]

    @property
    def is_outdated(self) -> bool:
        """Whether applying it would undo a launch that was made from elsewhere."""
        return self.begun_at != self.launched.stamp and bool(self.changed)

    @property
    def stamp(self) -> str:
        content = json.dumps([self.files, self.assets, self.launched.stamp], sort_keys=True)
        return sha256(content.encode()).hexdigest()[:20]

    def source(self, media: Media) -> Source:
        return Source.frozen(self.launched.name, self.files, StoredFolder(media, self.assets))


def working_copy(connection: Connection, launched: Launched) -> WorkingCopy:
    return _copy_based_on(connection, launched, studies.assets_of(connection, launched.version_id))


def has_waiting_changes(connection: Connection, launched: Launched) -> bool:
    exists = connection.scalar(select(drafts.c.stamp).filter_by(study_id=launched.id))
    return bool(exists and working_copy(connection, launched).changed)


@contextmanager
def editing(lab: Lab, study_id: int) -> Iterator[WorkingCopy]:
    """Yield the working copy, and save whatever the block does to its `files` and `assets`."""
    with lab.database.write(alone=True) as connection:
        copy = working_copy(connection, studies.with_id(connection, study_id))
        begun_at = copy.begun_at if copy.is_outdated else copy.launched.stamp
        held = set(copy.assets.values())
        yield copy
        _store(connection, copy, copy, begun_at)
    # For Undo: the sweep spares a file for a day after it was last touched.
    for path in filter(None, map(lab.media.find, held - set(copy.assets.values()))):
        path.touch()


def discard(lab: Lab, study_id: int, seen: str) -> None:
    """Go back to the current version. New files that it would not use are kept."""
    with editing(lab, study_id) as copy:
        require_seen(copy, seen)
        copy.files.update(copy.launched.study.files)
        copy.assets.update(copy.launched_assets)
        for name in copy.added:
            del copy.assets[name]


def require_seen(copy: WorkingCopy, stamp: str) -> None:
    if copy.stamp != stamp:
        raise EditConflict("The study has changed since you saw it. Look it over, then try again.")


def carry_over(lab: Lab, applied: WorkingCopy, launched: Launched) -> None:
    """After a launch, keep the files that it did not use and any edits made while it ran.

    A file that the launch itself added, such as a language's catalogue, joins the copy.
    """
    added = {name: x for name, x in launched.study.files.items() if name not in applied.files}
    with lab.database.write(alone=True) as connection:
        copy = _copy_based_on(connection, applied.launched, applied.launched_assets)
        latest = working_copy(connection, launched)
        copy = latest if copy.begun_at == launched.stamp else copy
        copy.files.update(added | copy.files)
        _store(connection, copy, latest, launched.stamp)


def differences(before: Mapping[str, str], after: Mapping[str, str]) -> dict[str, list[str]]:
    """Return the lines of each file that differs between the two, marked with + and -."""
    marked = {
        name: list(unified_diff(before[name].splitlines(), after[name].splitlines(), n=1))[3:]
        for name in before
        if name in after
    }
    return {name: lines for name, lines in marked.items() if lines}


def _copy_based_on(
    connection: Connection, launched: Launched, assets: Mapping[str, str]
) -> WorkingCopy:
    row = connection.execute(select(drafts).filter_by(study_id=launched.id)).first()
    files = _overlaid(launched.study.files, row.files if row else {})
    own = _overlaid(assets, row.assets if row else {})
    may_replace = any(map(is_recording, assets)) and any(map(is_recording, own.keys() - assets))
    words = _recorded_words(connection, launched) if may_replace else frozenset()
    return WorkingCopy(launched, assets, files, own, row.stamp if row else launched.stamp, words)


def _recorded_words(connection: Connection, launched: Launched) -> RecordedWords:
    # Kept with the parsed version, since every page of the builder asks.
    made, key = launched.study.folder.made, (recorded_words, launched.version_id)
    if key not in made:
        materials = studies.launched_materials(connection, launched.version_id)
        made[key] = recorded_words(launched.study, materials)
    words: RecordedWords = made[key]
    return words


def _store(connection: Connection, copy: WorkingCopy, base: WorkingCopy, begun_at: str) -> None:
    files = _overlay(base.launched.study.files, copy.files)
    assets = _overlay(base.launched_assets, copy.assets)
    own = {"study_id": copy.launched.id}
    connection.execute(delete(drafts).filter_by(**own))
    connection.execute(insert(drafts).values(files=files, assets=assets, stamp=begun_at, **own))


def _overlay(base: Mapping[str, str], wanted: Mapping[str, str]) -> dict[str, str | None]:
    names = {**base, **wanted}
    return {name: wanted.get(name) for name in names if wanted.get(name) != base.get(name)}


def _overlaid(base: Mapping[str, str], overlay: Mapping[str, str | None]) -> dict[str, str]:
    return {name: value for name, value in {**base, **overlay}.items() if value is not None}
