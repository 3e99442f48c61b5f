"""Finding the sounds and pictures that participants need, and that are missing or damaged."""

import json
import time
from contextlib import suppress
from dataclasses import dataclass, field

from sqlalchemy import select

from bidaku import operating_system
from bidaku.app.lab import Lab
from bidaku.app.media_use import media_of_version
from bidaku.app.storage.schema import runs, studies, versions

Faults = dict[int, list[str]]
"""Some of the files that each version lacks, by its id."""
_REPORT = "media-faults.json"
_HASHING_SECONDS = 0.05
_MOST_REPORTED = 20
_IS_RECRUITING = (studies.c.state == "open") & (studies.c.version == versions.c.number)
_IS_BEING_TAKEN = (
    select(runs.c.id).filter_by(version_id=versions.c.id, status="active", kind="person").exists()
)
_IN_USE = select(*versions.c["id", "stamp"]).join(studies).where(_IS_RECRUITING | _IS_BEING_TAKEN)


@dataclass
class MediaWatch:
    lab: Lab
    _names: dict[tuple[int, str], set[str]] = field(default_factory=dict)

    def scan(self) -> Faults:
        """Check every file's length, and the hash of as many new ones as there is time for."""
        with self.lab.database.read() as connection:
            self._names = {
                (version_id, stamp): self._names.get((version_id, stamp))
                or media_of_version(connection, version_id)
                for version_id, stamp in connection.execute(_IN_USE).all()
            }
        media, deadline = self.lab.media, time.monotonic() + _HASHING_SECONDS
        lacking = {
            name
            for name in set().union(*self._names.values())
            if not media.is_intact(name, by_length=time.monotonic() > deadline)
        }
        return {
            version_id: sorted(lost)[:_MOST_REPORTED]
            for (version_id, _), names in self._names.items()
            if (lost := names & lacking)
        }

    def report(self) -> None:
        """Scan, and leave the result where the web workers can read it."""
        if (faults := self.scan()) != _reported(self.lab):
            self.lab.processes.folder.mkdir(mode=0o700, exist_ok=True)
            partial = self.lab.processes.folder / f"{_REPORT}.partial"
            partial.write_text(json.dumps(faults), "utf-8")
            operating_system.replace(partial, partial.with_name(_REPORT))


def _reported(lab: Lab) -> Faults:
    with suppress(OSError, ValueError):
        report = json.loads((lab.processes.folder / _REPORT).read_bytes())
        return {int(version_id): names for version_id, names in report.items()}
    return {}


def versions_lacking_media(lab: Lab) -> set[int]:
    """Return the versions in use that lack some media. A repair counts at once."""
    faults = _reported(lab) if lab.processes.is_server else MediaWatch(lab).scan()
    return {each for each, names in faults.items() if not all(map(lab.media.is_intact, names))}
