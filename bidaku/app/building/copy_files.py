"""A working copy's files at one moment, in a form that can be cached or sent to a process."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from bidaku.app.building.drafts import WorkingCopy
from bidaku.app.building.form.study_form import StudyForm
from bidaku.app.building.uploaded_lists import lists_in
from bidaku.app.storage.media import Media, StoredFolder
from bidaku.study.files.source import Source


@dataclass(frozen=True)
class CopyFiles:
    media: Media
    file: str
    """The name of the study file, which is among the `files`."""
    files: Mapping[str, str] = field(hash=False)
    """The texts, by name."""
    assets: Mapping[str, str] = field(hash=False)
    """Each upload's name in the media."""

    @classmethod
    def of(cls, copy: WorkingCopy, media: Media) -> Self:
        return cls(media, copy.file, dict(copy.files), dict(copy.assets))

    def with_text(self, text: str) -> Self:
        return replace(self, files={**self.files, self.file: text})

    @property
    def text(self) -> str:
        return self.files[self.file]

    @property
    def held(self) -> StoredFolder:
        return StoredFolder(self.media, self.assets)

    @property
    def source(self) -> Source:
        return Source.frozen(self.file.removesuffix(".yaml"), self.files, self.held)

    @property
    def form(self) -> StudyForm:
        return StudyForm(self.file, self.files, lists_in(self.held), list(self.assets))
