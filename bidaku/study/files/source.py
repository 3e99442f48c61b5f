"""Finding a study's files: on disk, in a zip, built in, or frozen at launch."""

import os
import re
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Self

from bidaku.errors import UserError
from bidaku.options import suggest
from bidaku.stimuli.folder import MAX_FILE_MEGABYTES, Folder
from bidaku.study.files.archive import MAX_FILES, SUFFIXES, Archive
from bidaku.tables import decode_text, known_encoding, read_bytes

BUILT_IN = Path(__file__).parents[1] / "builtin"
MAX_MEGABYTES = 0.25
_ENCODING_LINE = re.compile(r"""^encoding: *["']?([\w-]+)""", re.MULTILINE)
BAD_NAME = "A study's name has up to 80 letters, digits, spaces and . _ - ( )."


def is_study_name(name: str) -> bool:
    return bool(re.fullmatch(r"\w[\w .()-]{0,79}", name))


def built_in_names() -> list[str]:
    return sorted(path.stem for path in BUILT_IN.glob("*.yaml"))


def stated_encoding(study_file: str) -> str:
    """Return the file's `encoding`, without parsing it. Parsing reports any mistake in it."""
    with suppress(UserError):
        if line := _ENCODING_LINE.search(study_file):
            return known_encoding(line[1])
    return ""


@dataclass(frozen=True)
class Source:
    file: str
    """The study file, as errors name it."""
    text: str
    folder: Folder

    @classmethod
    def find(cls, study: str | Path) -> Self:
        """Find a study file, a folder or zip with one in it, or a built-in study by its name."""
        path = Path(study)
        if _is_zip(path):
            return cls.inside(Archive(path), str(path))
        if path.is_dir() and any(map(_is_study_file, os.listdir(path))):  # noqa: PTH208
            path /= _only_study_file(os.listdir(path), str(path))  # noqa: PTH208
        elif not (path.is_file() and _is_study_file(path.name)):
            if str(study) not in built_in_names():
                raise UserError(
                    f"{study} is not a .yaml file, a folder or zip with one, or a built-in study. "
                    + suggest(str(study), built_in_names())
                )
            path = BUILT_IN / f"{study}.yaml"
        content, contents = read_bytes(path, MAX_MEGABYTES), _Directory(path.parent.resolve())
        if path.parent == BUILT_IN:
            return cls(path.name, content.decode(), Folder(contents, own_texts=contents))
        return cls._decoded(str(path), content, contents)

    @classmethod
    def inside(cls, contents: Mapping[str, bytes], container: str) -> Self:
        file = _only_study_file(contents, container)
        return cls._decoded(file, Folder(contents).read(file, MAX_MEGABYTES), contents)

    @classmethod
    def _decoded(cls, file: str, content: bytes, contents: Mapping[str, bytes]) -> Self:
        folder = Folder(contents, stated_encoding(content.decode("ascii", "ignore")))
        with folder.reading():
            return cls(file, decode_text(content, file), folder)

    @classmethod
    def frozen(
        cls, name: str, files: Mapping[str, str], assets: Mapping[str, bytes] | None = None
    ) -> Self:
        """Make a source from a loaded study's `name` and `files`, and its other files."""
        if "/" in name:
            raise UserError(BAD_NAME)
        texts = {file: text.encode() for file, text in files.items()}
        contents = ChainMap(texts, assets or {})  # type: ignore[arg-type]
        return cls(f"{name}.yaml", files[f"{name}.yaml"], Folder(contents, own_texts=texts))


def is_study(study: str | Path) -> bool:
    path = Path(study)
    names = [each.name for each in path.iterdir()] if path.is_dir() else [path.name] * path.exists()
    return any(map(_is_study_file, names)) or _is_zip(path) or str(study) in built_in_names()


def name_of(study: str) -> str:
    """Return the name that a study has, or would have, once launched."""
    return Path(Source.find(study).file).stem if is_study(study) else study


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


def _is_study_file(name: str) -> bool:
    return name.lower().endswith(SUFFIXES) and "/" not in name and not name.startswith(".")


def _only_study_file(names: Iterable[str], container: str) -> str:
    files = sorted(filter(_is_study_file, names))
    if len(files) != 1:
        found = ", ".join(files) or "none"
        raise UserError(f"{container} should hold one study file (.yaml), and has: {found}.")
    return files[0]


@dataclass(frozen=True, eq=False)
class _Directory(Mapping[str, bytes]):
    root: Path

    def __contains__(self, name: object) -> bool:
        return os.path.isfile(self.root / str(name))  # noqa: PTH113

    def __getitem__(self, name: str) -> bytes:
        if not (path := (self.root / name).resolve()).is_relative_to(self.root):
            raise UserError(f"{name} is outside the study's folder. Move it inside.")
        return read_bytes(path, MAX_FILE_MEGABYTES)

    def __iter__(self) -> Iterator[str]:
        # A study file may lie in a home folder, so the search is bounded.
        return islice(self._walk(), MAX_FILES)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def _walk(self) -> Iterator[str]:
        for folder, subfolders, names in os.walk(self.root):
            subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
            inner = Path(folder).relative_to(self.root)
            yield from ((inner / name).as_posix() for name in names)
