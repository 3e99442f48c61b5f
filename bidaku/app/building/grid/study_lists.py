"""The lists that a working copy has for one group of participants, and where each is kept.

They are read from the file's own settings, so that a mistake elsewhere in it hides none of them.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Literal

from bidaku.app.building.copy_files import CopyFiles
from bidaku.app.building.form.contents import ONE_COLUMN, as_text, is_varied, written_values
from bidaku.app.building.grid import inline_rows
from bidaku.app.building.grid.branches import Group
from bidaku.app.building.grid.sheet import Sheet
from bidaku.app.building.uploaded_lists import ListReading, read_list
from bidaku.errors import UserError
from bidaku.options import Path
from bidaku.stimuli.file_columns import ROLES
from bidaku.stimuli.folder import Folder
from bidaku.stimuli.item_tables.made_columns import as_template
from bidaku.stimuli.items import LIST_SUFFIXES, combinations_of
from bidaku.study.cells import read_factors
from bidaku.study.files.document import Document
from bidaku.study.files.editing import plain
from bidaku.study.files.source import stated_encoding
from bidaku.tables import column_name

SYLLABLES, VOICE = "(syllables)", "(voice)"
"""Stand in for a table's name: the language's own syllables, and all that the voice says."""
Kind = Literal["rows", "file", "forms", "generated", "made", "voice"]


@dataclass(frozen=True)
class ItemList:
    key: str
    """The name by which a phase draws on it."""
    title: str
    kind: Kind
    path: Path
    """Its setting, leaving out any branches. A file that is simply named has none."""
    table: Mapping[str, Any]
    """Its settings as a table."""

    @property
    def is_editable(self) -> bool:
        return self.kind in ("rows", "file", "forms")

    @property
    def file(self) -> str:
        return str(self.table.get("file", ""))

    @property
    def sheet(self) -> str | None:
        return str(self.table.get("sheet", "")) or None

    @property
    def templates(self) -> dict[str, str]:
        """How each of the table's own `columns` is made. That is blank if rules take part."""
        given = self.table.get("columns")
        made = given.items() if isinstance(given, dict) else ()
        return {column_name(name): _template(each) for name, each in made}

    def roles(self, sheet: Sheet) -> dict[str, str | None]:
        """Return the column that has each role: blank if none has, and None if it is made."""
        roles: dict[str, str | None] = {x: x if x in sheet.columns else "" for x in ROLES}
        for role, template in self.templates.items():
            if role in roles:
                name = column_name(found[1]) if (found := ONE_COLUMN.fullmatch(template)) else ""
                roles[role] = name if name in sheet.columns else None
        return roles | ({"picture": None} if "pictures" in self.table else {})


def _template(given: Any) -> str:
    if isinstance(given, dict):
        is_plain = "template" in given and "rules" not in given
        given = given["template"] if is_plain else as_template(given)
    return as_text(given)


@lru_cache(maxsize=4)
def _parsed(file: str, text: str) -> tuple[Document, Any, Mapping[str, tuple[str, ...]]]:
    document = Document(file, text)
    return document, plain(document.root), read_factors(document)


class StudyLists:
    def __init__(self, contents: CopyFiles, levels: Mapping[str, str] | None = None) -> None:
        """A factor whose level is not given has its first."""
        self.contents = contents
        document, self.written, factors = _parsed(contents.file, contents.text)
        asked = {name: (levels or {}).get(name) for name in factors}
        own = {
            name: x if x and x in factors[name] else factors[name][0] for name, x in asked.items()
        }
        self.group = Group(factors, own)
        self.settings, self.lines = document.settings(factors, own)

    @cached_property
    def folder(self) -> Folder:
        return Folder(self.contents.held, stated_encoding(self.contents.text))

    @cached_property
    def lists(self) -> dict[str, ItemList]:
        found = {each.key: each for each in (*self._of_language(), *self._tables())}
        for _, name in self.file_names():
            found.setdefault(name, ItemList(name, name, "file", (), {"file": name}))
        if found:
            found[VOICE] = ItemList(VOICE, "Your own voice", "voice", ("voice",), {})
        return found

    def named(self, key: str) -> ItemList:
        if key not in self.lists:
            raise UserError(f"The study has no list “{key:.60}” any more.")
        return self.lists[key]

    def locate(self, path: Path) -> tuple[Path, Any]:
        return self.group.locate(self.written, path)

    def every_group(self) -> Iterator["StudyLists"]:
        return (StudyLists(self.contents, levels) for levels in combinations_of(self.group.factors))

    def factors_of(self, which: ItemList) -> list[str]:
        """List the factors on which a list depends."""
        top = self.written.get(which.path[0]) if which.path else None
        if which.path[:1] == ("tables",) and top and not is_varied(top):
            top = top[which.key]
        used = [each["by"] for _, each in written_values(top) if is_varied(each)]
        return [name for name in self.group.factors if name in used]

    def sheet(self, which: ItemList) -> Sheet:
        """Return the rows of a list that can be edited."""
        if which.kind == "file":
            table = self.reading(which).table
            return Sheet(table.columns, table.rows)
        if which.kind == "rows":
            return inline_rows.sheet_of(self.locate((*which.path, "rows"))[1], self.group)
        if which.kind != "forms":
            raise UserError(f"“{which.title}” is generated, so its rows cannot be edited.")
        forms = self.locate(which.path)[1]
        forms = forms if isinstance(forms, list) else [forms]
        return Sheet(("form",), tuple((str(self.group.value(each)),) for each in forms))

    def reading(self, which: ItemList) -> ListReading:
        name = self.folder.find(which.file)
        return read_list(self.contents.held, name, which.sheet, self.folder.encoding)

    def file_names(self) -> Iterator[tuple[Path, str]]:
        """Yield each setting that names a list's file where it could name a table."""
        for path, value in written_values(self.settings):
            if isinstance(value, str) and value.lower().endswith(LIST_SUFFIXES) and path[1:]:
                is_source = path[-1] in ("from", "labels", "recordings")
                if is_source or (path[0] == "phases" and not {"items"}.isdisjoint(path)):
                    yield path, value

    def _of_language(self) -> Iterator[ItemList]:
        if not isinstance(language := self.settings.get("language"), dict):
            return
        if isinstance(words := language.get("words"), dict) and "forms" in words:
            yield ItemList("language", "Words", "forms", ("language", "words", "forms"), {})
        else:
            yield ItemList("language", "Generated words", "generated", ("language",), {})
        if "syllables" in language:
            yield ItemList(SYLLABLES, "Syllables", "forms", ("language", "syllables"), {})

    def _tables(self) -> Iterator[ItemList]:
        named = self.settings.get("tables")
        tables: dict[str, tuple[Path, Any]] = {"items": (("items",), self.settings.get("items"))}
        for name, table in named.items() if isinstance(named, dict) else ():
            tables.setdefault(name, (("tables", name), table))
        for name, (path, given) in tables.items():
            if isinstance(table := {"file": given} if isinstance(given, str) else given, dict):
                kind: Kind = "rows" if "rows" in table else "file" if "file" in table else "made"
                yield ItemList(name, "Main list" if name == "items" else name, kind, path, table)
