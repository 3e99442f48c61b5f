"""What a study has for its controls to offer: factors, phases, lists, columns and their values.

It is read from the file as written, which need not be valid, and no item is drawn.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any, Self

from bidaku.errors import UserError
from bidaku.language.english import comma_separated
from bidaku.options import Path
from bidaku.stimuli.item_tables.made_columns import TEMPLATE_FIELD
from bidaku.stimuli.items import LIST_SUFFIXES, is_recording
from bidaku.study.files.editing import parsed, plain, with_plain
from bidaku.study.files.source import stated_encoding
from bidaku.study.settings.within import order_factors
from bidaku.study.wording.catalogue import SUFFIX, Catalogue, built_in_catalogue, read_catalogue
from bidaku.tables import column_name, using_encoding
from bidaku.tasks import TASKS
from bidaku.tasks.base import Phase

Columns = Mapping[str, tuple[str, ...]]
"""Each column, with its values if they are few enough to be kinds of item."""
Lists = Callable[[str, str | None], Columns]
"""Gives the columns of a file's sheet. A list that cannot be read has none."""
Settings = dict[str, Any]
MOST_KINDS = 24
YES_AND_NO = ("yes", "no")
OTHERWISE = "otherwise"
ONE_COLUMN = re.compile(r"\{([^{}:]+)\}")
"""A template that only copies a column."""


def is_varied(given: Any) -> bool:
    return isinstance(given, dict) and "by" in given


def as_group(given: Any) -> Settings:
    return given if isinstance(given, dict) else {}


def as_list(given: Any) -> list[Any]:
    return given if isinstance(given, list) else [] if given is None else [given]


def as_text(given: Any) -> str:
    return given if isinstance(given, str) else ""


def written_values(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Yield a setting and all that is inside it, in every branch, each with its path."""
    yield path, value
    if isinstance(value, dict | list):
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from written_values(each, (*path, key))


class Contents:
    def __init__(
        self,
        file: str,
        files: Mapping[str, str],
        lists: Lists = lambda *_: {},
        assets: Collection[str] = (),
    ) -> None:
        """Raise a `UserError` only if the study file is not YAML."""
        self.file, self.files, self.read_list, self.assets = file, files, lists, assets
        self.root = parsed(files[file], file)
        self.settings: Settings = plain(self.root)
        self.factors = {
            name: [level for level in as_list(levels) if isinstance(level, str)]
            for name, levels in as_group(self.settings.get("factors")).items()
        }
        self._tables: dict[str, Columns] = {}

    def with_files(self, files: Mapping[str, str]) -> Self:
        return type(self)(self.file, {**self.files, **files}, self.read_list, self.assets)

    def text_with(self, settings: Settings) -> str:
        return with_plain(self.files[self.file], settings)

    def lists(self, file: str, sheet: str | None) -> Columns:
        with using_encoding(stated_encoding(self.files[self.file])):
            return self.read_list(file, sheet)

    @cached_property
    def catalogue(self) -> Catalogue:
        """Puts a usual text into the study's language."""
        language = as_text(as_group(self.settings.get("wording")).get("language")) or "en"
        with suppress(KeyError, UserError):
            return read_catalogue(self.files[language + SUFFIX], language + SUFFIX)
        return built_in_catalogue(language)

    @cached_property
    def within(self) -> dict[str, Settings]:
        return {name: as_group(x) for name, x in as_group(self.settings.get("within")).items()}

    @cached_property
    def crossed(self) -> dict[str, list[str]]:
        """All that a setting can differ by: the factors, and the orders of any blocks."""
        orders = order_factors({name: x for name, x in self.within.items() if len(x) > 1})
        return self.factors | {name: list(levels) for name, levels in orders.items()}

    def each(self, given: Any) -> list[Any]:
        """Return every value that a setting has, in one group or another."""
        if not is_varied(given):
            return [given]
        branches = [x for key, value in given.items() if key != "by" for x in self.each(value)]
        return branches or [*self.crossed.get(as_text(given["by"]), ())] or [None]

    def first(self, given: Any) -> Any:
        """Return settings with each varied one at the first of its values."""
        given = self.each(given)[0]
        if isinstance(given, dict):
            return {key: self.first(value) for key, value in given.items()}
        return list(map(self.first, given)) if isinstance(given, list) else given

    def group(self, given: Any, shorthand: str = "") -> Settings:
        """Return a group of settings, which may have been written as one of them alone."""
        given = self.each(given)[0]
        return {shorthand: given} if shorthand and isinstance(given, str) else as_group(given)

    def texts(self, given: Any) -> list[str]:
        """Return every entry that a list of texts has, in one group or another."""
        entries = (
            x for each in self.each(given) for entry in as_list(each) for x in self.each(entry)
        )
        return list(dict.fromkeys(each for each in entries if isinstance(each, str)))

    # Phases

    @cached_property
    def written_phases(self) -> list[Settings]:
        return [self.group(each) for each in as_list(self.settings.get("phases"))]

    def task_of(self, phase: Any) -> type[Phase] | None:
        return TASKS.get(as_text(self.first(self.group(phase).get("task"))))

    @cached_property
    def named_phases(self) -> dict[str, Settings]:
        return {as_text(self.first(each.get("name"))): each for each in self.written_phases}

    def phase(self, name: str) -> Phase | None:
        """Return a phase as its first group has it, unless its settings have a mistake."""
        if task := self.task_of(written := self.named_phases.get(name)):
            with suppress(UserError):
                return task.read(self.first(written))
        return None

    def phases_of(self, group: Settings) -> list[str]:
        """Return the phases that an analysis, or the like, names."""
        return [name for each in self.texts(group.get("phase")) for name in comma_separated(each)]

    @property
    def tests(self) -> list[str]:
        tasks = {name: self.task_of(each) for name, each in self.named_phases.items()}
        return [name for name, task in tasks.items() if task and task.role == "test"]

    # Items

    @cached_property
    def tables(self) -> dict[str, tuple[Settings, Path]]:
        """Each table's settings, and where they are."""
        written = (
            {"items": (self.settings["items"], ("items",))} if "items" in self.settings else {}
        )
        others = self.group(self.settings.get("tables")).items()
        places = written | {name: (each, ("tables", name)) for name, each in others}
        return {name: (self.group(each, "file"), path) for name, (each, path) in places.items()}

    @property
    def uploaded_lists(self) -> list[str]:
        return sorted(name for name in self.assets if name.lower().endswith(LIST_SUFFIXES))

    def lineage(self, name: str) -> list[str]:
        """Return a table, and all the tables and files that it takes its rows from."""
        names = [name]
        for each in names:
            table = self.tables.get(each, ({}, ()))[0]
            sources = [*self.texts(table.get("from")), *self.texts(table.get("file"))]
            names += [source for source in sources if source not in names]
        return names

    def is_grammar(self, name: str) -> bool:
        return any("grammar" in self.tables[x][0] for x in self.lineage(name) if x in self.tables)

    def usual_source(self, items: Settings) -> str:
        """Return the table that a set draws on if it names none."""
        if "grammar" in self.tables.get("items", ({}, ()))[0] or "language" not in self.settings:
            return "items"
        is_generated = items.keys() & {"words", "sentences", "stream"}
        return "language" if is_generated or "items" not in self.settings else "items"

    def sources(self, items: Settings) -> list[str]:
        return self.texts(items.get("from")) or [self.usual_source(items)]

    def sets_of(self, phase: Settings) -> list[Settings]:
        """Return a phase's set of items, and all that are mixed into it."""
        sets = [self.group(each, "from") for each in self.each(phase.get("items"))]
        for each in sets:
            sets += (self.group(x, "from") for x in as_list(self.each(each.get("plus"))[0]))
        return sets

    def table_columns(self, name: str) -> Columns:
        if name not in self._tables:
            # A table that is made from itself then has no columns to inherit.
            self._tables[name] = {}
            if name == "language":
                self._tables[name] = self._language_columns()
            elif name in self.tables:
                self._tables[name] = self._made_columns(self.tables[name][0])
            elif name.lower().endswith(LIST_SUFFIXES):
                self._tables[name] = self.lists(name, None)
        return self._tables[name]

    def source_columns(self, items: Settings) -> Columns:
        return joined(map(self.table_columns, self.sources(items)))

    def phase_columns(self, phase: Settings) -> Columns:
        task, found = self.task_of(phase), []
        if not (task and "items" in task.model_fields):
            return {}
        for items in self.sets_of(phase):
            found += [
                self.source_columns(items),
                self._given(self.group(items.get("label"), "label")),
            ]
            kind = self.first(self.group(items.get("foils"), "kind").get("kind", "items"))
            if kind != "items" and not getattr(task, "takes_foils", False):
                verdicts = ["is_word", *["grammatical"] * (kind == "violations")]
                found.append(dict.fromkeys(verdicts, YES_AND_NO))
            if "targets" in self.group(items.get("stream")):
                found.append({"target": (), "position": ()})
        return joined(found)

    def _language_columns(self) -> Columns:
        language = self.group(self.settings.get("language"))
        words = self.first(self.group(language.get("words")))
        forms = self.texts(words.get("forms"))
        lengths = [*map(as_text, as_list(words.get("lengths")))]
        lengths = lengths or [str(form.count(".") + 1) for form in forms]
        slots = self.first(language.get("slots"))
        columns = {"form": forms, "length": lengths, "word_number": _numbers(len(lengths))}
        columns |= {"slot": _numbers(len(slots))} if isinstance(slots, list) else {}
        return joined([columns])

    def listed_columns(self, table: Settings) -> Columns:
        """Return the columns of a table's own file or rows, which are those in the grid."""
        sheet = as_text(self.first(table.get("sheet"))) or None
        files = (self.lists(file, sheet) for file in self.texts(table.get("file")))
        rows = (row for each in self.each(table.get("rows")) for row in as_list(each))
        return joined([*files, *map(self._given, rows)])

    def _made_columns(self, table: Settings) -> Columns:
        found = [
            *map(self.table_columns, self.texts(table.get("from"))),
            self.listed_columns(table),
        ]
        made = ["form"] * ("shape" in table)
        for pattern in self.texts(table.get("files")):
            made += [name for name, _ in TEMPLATE_FIELD.findall(pattern)]
            made.append("sound" if is_recording(pattern) else "picture")
        if "grammar" in table:
            made += ["form", "length", *map(column_name, self.group(table["grammar"]))]
        features = (self.group(each).get("agree") for each in as_list(table.get("constraints")))
        made += filter(None, map(as_text, features))
        made += ["label"] * ("labels" in table) + ["picture"] * ("pictures" in table)
        found += [self._given(table.get("cross")), dict.fromkeys(map(column_name, made), ())]
        derived = {}
        for name, given in self.group(table.get("columns")).items():
            derived[column_name(name)] = self._derived(given, joined(found))
        return {**joined(found), **derived}

    def _derived(self, given: Any, columns: Columns) -> tuple[str, ...]:
        """Return a made column's values, if it is fixed text or all or part of another."""
        template = self.group(given, "template")
        texts = self.texts(template.get("template")) if "rules" not in template else []
        if len(texts) == 1 and (field := TEMPLATE_FIELD.fullmatch(texts[0])):
            values, part = columns.get(column_name(field[1]), ()), int(field[2] or 0)
            parts = (x for value in values for x in value.split("-")[part - 1 : part])
            return tuple(dict.fromkeys(parts)) if part else values
        return () if any("{" in text for text in texts) else tuple(texts)

    def _given(self, written: Any) -> Columns:
        groups = map(as_group, self.each(written))
        return joined({column_name(c): self.texts(x) for c, x in each.items()} for each in groups)


def joined(tables: Iterable[Mapping[str, Iterable[str]]]) -> Columns:
    values: dict[str, dict[str, None]] = {}
    for table in tables:
        for column, kinds in table.items():
            values.setdefault(column, {}).update(dict.fromkeys(kinds))
    return {column: tuple(kinds) for column, kinds in values.items()}


def _numbers(count: int) -> list[str]:
    return [str(number) for number in range(1, count + 1)]
