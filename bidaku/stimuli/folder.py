"""A study's other files: lists, recordings and pictures."""

import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from bidaku.errors import UserError
from bidaku.notes import listening, note
from bidaku.options import suggest
from bidaku.stimuli.items import MAX_ITEMS
from bidaku.tables import Table, decode_text, parse_table, require_size, using_encoding
from bidaku.tables.ambiguity import keeping_ambiguous_rows

MAX_FILE_MEGABYTES = 100
MAX_LIST_MEGABYTES = 20
_NEAR_MISSES_SEARCHED = 2000
_MAX_ROWS = MAX_ITEMS + 100
"""With room for a header and titles."""


def _comparable(name: str) -> str:
    # A Mac stores accents decomposed, and Windows ignores case and writes backslashes.
    return unicodedata.normalize("NFC", name).replace("\\", "/").removeprefix("./").casefold()


class Folder:
    def __init__(
        self, contents: Mapping[str, bytes], encoding: str = "", own_texts: Container[str] = ()
    ) -> None:
        """`contents` maps paths inside the folder to their bytes, and may fetch them lazily."""
        self.contents = contents
        self.own_texts = own_texts
        """Files that bidaku wrote, as UTF-8. Web workers read them without loading the detector."""
        self.encoding = encoding
        """The encoding of the files that are not Unicode. If it is blank, theirs is detected."""
        self.is_launched = False
        """Whether a launch stored it, so that it must be read as it was then, doubtful rows too."""
        self.notes: dict[str, None] = {}
        """What the readers have said of its files."""
        self.used: dict[str, None] = {}
        """The files that have been read, which are the ones that a launch must keep."""
        self.checked: set[object] = set()
        """Sounds and pictures found to be usable, so that no variant checks them again."""
        self.made: dict[object, Any] = {}
        """What has been worked out from its files, for whoever needs it again."""
        self._tables: dict[tuple[str, str | None], Table] = {}

    def find(self, name: str) -> str:
        """Return the file at this path, or else the only one in any subfolder with this name."""
        path = PurePosixPath(name.replace("\\", "/"))
        if path.is_absolute() or ".." in path.parts:
            raise UserError(f"{name} is outside the study's folder. Move it inside.")
        if name in self.contents:
            return name
        ending = f"/{_comparable(name)}"
        namesakes = self._by_name.get(_comparable(path.name), [])
        same_path = [each for each in namesakes if _comparable(each) == _comparable(name)]
        # A path that names a subfolder must match it: another may hold another speaker.
        match same_path or [each for each in namesakes if _comparable(each).endswith(ending)]:
            case [found]:
                return found
            case [first, second, *_]:
                raise UserError(f"{name} could be {first} or {second}. Give its whole path.")
        known = [*namesakes, *self.contents][:_NEAR_MISSES_SEARCHED]
        hint = suggest(name, known)
        raise UserError(f"there is no file {name}. {hint if hint.startswith('Did') else 'Add it.'}")

    def has(self, name: str) -> bool:
        """Whether any file has this path, or a path that ends so."""
        namesakes = self._by_name.get(_comparable(name).rpartition("/")[2], [])
        return any(f"/{_comparable(each)}".endswith(f"/{_comparable(name)}") for each in namesakes)

    def has_named(self, name: str) -> bool:
        """Whether any subfolder has a file of this name."""
        return _comparable(name).rpartition("/")[2] in self._by_name

    def paths(self) -> list[str]:
        """Return the study's own files, without the stimuli that a shared zip was made with."""
        made = ("stimuli/",) * ("stimuli/manifest.json" in self.contents)
        return sorted(x for each in self._by_name.values() for x in each if not x.startswith(made))

    def read(self, name: str, max_megabytes: float = MAX_FILE_MEGABYTES) -> bytes:
        found = self.find(name)
        content = self.contents[found]
        require_size(len(content), name, max_megabytes)
        self.used[found] = None
        return content

    def table(self, name: str, sheet: str | None = None) -> Table:
        if (name, sheet) not in self._tables:
            content = self.read(name, MAX_LIST_MEGABYTES)
            with self.reading():
                table = parse_table(content, name, sheet=sheet, max_rows=_MAX_ROWS)
            self._tables[name, sheet] = table
        return self._tables[name, sheet]

    def text(self, name: str, max_megabytes: float) -> str:
        if name in self.own_texts:
            return unicodedata.normalize("NFC", self.read(name, max_megabytes).decode())
        with self.reading():
            return decode_text(self.read(name, max_megabytes), name)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Decode as the study says, whatever a command was told, and keep the readers' notes."""
        said: list[str] = []
        try:
            with (
                using_encoding(self.encoding),
                keeping_ambiguous_rows(self.is_launched),
                listening(said.append),
            ):
                yield
        finally:
            self.notes.update(dict.fromkeys(said))
            for each in said:
                note(each)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        paths = sorted(self.contents)
        # A shared zip keeps each earlier version, a whole study, in a folder of its own.
        others = tuple(
            path.removesuffix("stimuli/manifest.json")
            for path in paths
            if path.endswith("/stimuli/manifest.json")
        )
        for path in (path for path in paths if not path.startswith(others)):
            names[_comparable(PurePosixPath(path).name)].append(path)
        return names
