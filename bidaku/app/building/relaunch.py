"""What launching a study again would do to it: revise a version, resume one, or make a new one."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sqlalchemy import Connection

from bidaku.app import studies
from bidaku.app.participants.counts import count_runs
from bidaku.app.studies import Launched
from bidaku.errors import UserError
from bidaku.stimuli.items import LIST_SUFFIXES, is_picture, is_recording
from bidaku.study import Study
from bidaku.study.changes import Change, changes, same_design
from bidaku.study.corrections import Correction, find_correction
from bidaku.study.materials.tables import files_by_pattern


@dataclass(frozen=True)
class Relaunch:
    current: Launched
    kept: Launched | None
    """The version that has this design already, and goes on. With none, a new one is made."""
    number: int
    """The number of the version that people will get."""
    rewording: list[Change]
    """How the wording differs from the kept version's."""
    people: Counter[str]
    """Those who have started the current version, by status."""
    correction: Correction | None = None
    """What it corrects in the current version's keys and columns."""

    @property
    def revisions(self) -> list[str]:
        """Each change that a revision of the kept version makes, in words."""
        corrected = self.correction.described if self.correction else ()
        return [*map(str, self.rewording), *corrected]

    @property
    def changes_version(self) -> bool:
        return self.number != self.current.version

    @property
    def left_behind(self) -> int:
        return self.people.total() if self.changes_version else 0

    @property
    def who_stays(self) -> str:
        """Such as `the 20 people in version 1 (18 complete, 2 under way)`."""
        count, complete = self.people.total(), self.people["complete"]
        people = "the one person" if count == 1 else f"the {count:,} people"
        under_way = f", {self.people['active']:,} under way" * bool(self.people["active"])
        return f"{people} in version {self.current.version} ({complete:,} complete{under_way})"

    def __str__(self) -> str:
        if self.correction:
            return (
                "This corrects keys or labels and changes nobody's trials, so it is a revision "
                f"of version {self.number}. Its counts, link and results go on. It also holds for "
                f"{self.who_stays}, whose answers are scored again."
            ) + " Earlier versions keep their own keys." * (self.number > 1)
        if not self.changes_version:
            what = "Only the wording changes, so this is a revision of" if self.rewording else ""
            what = what or "Nobody's trials change, so the study stays at"
            return f"{what} version {self.number}. Its counts, link and results go on."
        if self.kept:
            what = f"This is the design of version {self.number}, which is resumed with its counts."
        else:
            what = f"This makes version {self.number}, which recruits its whole target from zero."
        if not self.left_behind:
            return what
        return (
            f"{what} It leaves behind {self.who_stays}. Their answers keep the scores "
            "that they have, and can be analysed apart or pooled. Whoever is under way can finish."
        )


def plan_relaunch(
    connection: Connection,
    current: Launched,
    study: Study,
    assets: Mapping[str, str],
    *,
    new_version: bool = False,
) -> Relaunch:
    """Work out what a launch would do. `assets` has the stored name of each uploaded file."""
    versions = studies.versions_of(connection, current.id)
    candidates = [] if new_version else [current, *reversed(versions)]
    alike = [x for x in candidates if _gives_same_trials(connection, x, study, assets)]
    # Versions can differ in wording alone. Then the one with this very wording is meant.
    kept = min(alike, key=lambda each: bool(changes(each.study, study)), default=None)
    people = count_runs(connection, current, "person").total
    may_correct = people.total() and not (kept or new_version)
    correction = _correction(connection, current, study, assets) if may_correct else None
    kept = current if correction else kept
    # A draft has never been open, so a new design takes the place of its only version.
    number = kept.version if kept else versions[-1].version + (current.state != "draft")
    rewording = [each for each in changes(kept.study, study) if each.wording] if kept else []
    return Relaunch(current, kept, number, rewording, people, correction)


def _gives_same_trials(
    connection: Connection, version: Launched, study: Study, assets: Mapping[str, str]
) -> bool:
    is_alike = same_design(version.study, study)
    return is_alike and not _changed_files(connection, version, study, assets)


def _correction(
    connection: Connection, version: Launched, study: Study, assets: Mapping[str, str]
) -> Correction | None:
    changed = _changed_files(connection, version, study, assets)
    if not all(name.lower().endswith(LIST_SUFFIXES) for name in changed):
        return None
    launched = partial(studies.launched_materials, connection, version.version_id)
    return find_correction(version.study, study, launched)


def _changed_files(
    connection: Connection, version: Launched, study: Study, assets: Mapping[str, str]
) -> set[str]:
    before = studies.assets_of(connection, version.version_id)
    # A file that only the design check reads, such as a dictionary, changes nobody's trials.
    for_checks = {value for _, value in version.study.shared.checks if isinstance(value, str)}
    # A pattern or a voice's folder takes up a new recording or picture with no change of settings.
    found = (*study.assets, *files_by_pattern(study, assets))
    media = {name for name in found if is_recording(name) or is_picture(name)}
    names = (before.keys() | media) - for_checks
    return {name for name in names if assets.get(name) != before.get(name)}


def displaced_origin(
    connection: Connection, plan: Relaunch, study: Study, origin: str, *, is_named: bool
) -> str | None:
    """Decide whether the file at `origin` is the launched study, and raise if it is not.

    A study is named after its file, and two folders can each have a `study.yaml`. A study that
    `is_named` by the user is trusted. Return any other file whose place it then takes.
    """
    current = plan.current
    known = studies.launched_from(connection, current.id)
    rival = known if known and known != origin and Path(known).exists() else None
    is_unchanged = plan.kept == current and dict(study.files) == dict(current.study.files)
    # A copy beside its original is the start of another study, and must not take over this one.
    has_moved = is_unchanged and not rival
    if is_named or known == origin or has_moved or (known is None and _is_like(plan, study)):
        return rival
    raise UserError(
        f"A study named `{current.name}` was launched from {known or 'elsewhere'}, and this is "
        f"{origin}. Nothing was changed. To launch it as a second study, add --name with a new "
        f"name. If it is the same study, add --name '{current.name}'."
    )


def _is_like(plan: Relaunch, study: Study) -> bool:
    """Return whether it keeps two of the launched study's design, title and recruiters.

    This decides for one that was made in the dashboard, or before its file's place was recorded.
    """
    before, after = plan.current.study.shared, study.shared
    routes = before.recruitment.model_dump(exclude_defaults=True, exclude={"bar"})
    keeps_routes = (
        after.recruitment.model_dump(include=set(routes), exclude_defaults=True) == routes
    )
    return sum([plan.kept is not None, before.title == after.title, keeps_routes]) >= 2
