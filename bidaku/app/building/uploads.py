"""Files from an experimenter's browser, on their way into a study's working copy."""

import os
import unicodedata
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePosixPath
from typing import IO

from bidaku.app.building import drafts
from bidaku.app.building.drafts import WorkingCopy
from bidaku.app.lab import Lab
from bidaku.app.storage.disk_space import NoRoom
from bidaku.app.storage.media import Media, StoredFolder
from bidaku.errors import UserError
from bidaku.stimuli.folder import MAX_FILE_MEGABYTES, Folder
from bidaku.stimuli.items import is_recording
from bidaku.study.files.archive import DAMAGE, MAX_FILES, SUFFIXES, Archive, ArchiveMember
from bidaku.study.files.source import MAX_MEGABYTES, stated_encoding
from bidaku.study.sharing.bundle import MANIFEST
from bidaku.tables import decode_text, require_size

LIMITS = {"file": MAX_FILE_MEGABYTES, "request": 500, "study": 2000}
"""The size limits in megabytes. A zip counts as a request, and each file in it as a file."""
FILES_PER_REQUEST = 200
Sent = tuple[str, IO[bytes]]


@dataclass
class Received:
    texts: dict[str, str] = field(default_factory=dict)
    """Study files, Markdown and catalogues of phrases."""
    assets: dict[str, str] = field(default_factory=dict)
    refusals: list[str] = field(default_factory=list)
    """Why each refused file was left out. The others are stored all the same."""

    def pop_study_files(self) -> dict[str, str]:
        names = [name for name in self.texts if name.lower().endswith(SUFFIXES)]
        return {name: self.texts.pop(name) for name in names}


def sizes(media: Media, assets: Mapping[str, str]) -> dict[str, int]:
    paths = {name: media.find(stored) for name, stored in assets.items()}
    return {name: path.stat().st_size if path else 0 for name, path in paths.items()}


def own_uploads(held: StoredFolder) -> list[str]:
    """Leave out what sharing added to a zip: its stimuli, its data and its other versions."""
    added = ("data/",) * (MANIFEST in held)
    return [name for name in Folder(held).paths() if not name.startswith(added)]


def unused_recordings(media: Media, copy: WorkingCopy) -> list[str]:
    """List the study's own recordings that it never played when it was last checked."""
    own = own_uploads(StoredFolder(media, copy.assets))
    return [name for name in own if is_recording(name) and name not in copy.launched_assets]


def receive(media: Media, sent: Iterable[Sent], held: Mapping[str, str]) -> Received:
    """Store the files, and those inside any zip. `held` are the assets that the study has."""
    received, taken, folder = Received(), sizes(media, held), Folder(dict.fromkeys(held, b""))
    room = LIMITS["study"] * 10**6 - sum(taken.values())
    with media.batch() as batch:
        for part in _parts(sent, held, received.refusals):
            name = part.name
            with suppress(UserError):
                # The file that a study would take for this one is the one to replace.
                name = folder.find(name)
            try:
                is_text = name.lower().endswith((*SUFFIXES, ".md", ".po"))
                require_size(part.size, name, MAX_MEGABYTES if is_text else LIMITS["file"])
                if part.size - taken.get(name, 0) > room or len(taken) >= MAX_FILES:
                    raise UserError(
                        f"{name} does not fit: a study can hold {LIMITS['study']:,} MB in "
                        f"{MAX_FILES:,} files. Remove some."
                    )
                with part.open() as stream:
                    if is_text:
                        text = decode_text(stream.read(), name)
                        received.texts[name] = text.replace("\r\n", "\n")
                    else:
                        received.assets[name] = batch.store_stream(stream)
                room -= part.size - taken.get(name, 0)
                taken[name] = part.size
            except NoRoom:
                raise
            except UserError as error:
                received.refusals.append(str(error))
            except DAMAGE:
                received.refusals.append(f"{name} in the zip is damaged or needs a password.")
    return received


def encoding_stated_in(sent: Sequence[Sent]) -> str:
    """Return the `encoding` of a study file that is among the uploads, or in a zip of them."""
    limit = int(MAX_MEGABYTES * 10**6)
    contents = []
    for name, stream in sent:
        if name.lower().endswith(SUFFIXES):
            contents.append(stream.read(limit))
        elif name.lower().endswith(".zip"):
            # A damaged zip is reported when it is unpacked.
            with suppress(UserError, *DAMAGE):
                parts = Archive(stream, name).parts(())
                if part := next((x for x in parts if x.name.lower().endswith(SUFFIXES)), None):
                    with part.open() as inner:
                        contents.append(inner.read(limit))
        stream.seek(0)
    return stated_encoding(b"\n".join(contents).decode("ascii", "ignore"))


def add_files(lab: Lab, copy: WorkingCopy, sent: Iterable[Sent]) -> Received:
    received = receive(lab.media, sent, copy.assets)
    for name in received.pop_study_files():
        received.refusals.append(f"{name} is a study file. Paste its text under Study file.")
    with drafts.editing(lab, copy.launched.id) as latest:
        latest.files.update(received.texts)
        latest.assets.update(received.assets)
    return received


def remove_files(lab: Lab, study_id: int, names: Iterable[str]) -> None:
    with drafts.editing(lab, study_id) as copy:
        for name in set(names) - {copy.file}:
            copy.files.pop(name, None)
            copy.assets.pop(name, None)


def _parts(
    sent: Iterable[Sent], held: Container[str], refusals: list[str]
) -> Iterator[ArchiveMember]:
    for given, stream in sent:
        name = PurePosixPath(unicodedata.normalize("NFC", given).replace("\\", "/")).name
        if name.lower().endswith(".zip"):
            try:
                parts = list(Archive(stream, name).parts(held))
            except UserError as error:
                refusals.append(str(error))
                continue
        else:
            parts = [ArchiveMember(name, stream.seek(0, os.SEEK_END), partial(closing, stream))]
            stream.seek(0)
        for part in parts:
            if part.name.strip(".") and "\0" not in part.name and len(part.name) <= 500:
                yield part
            else:
                refusals.append(f"“{part.name:.60}” cannot name a file. Rename it.")
