"""A variant's tables of items, each made when it is first asked for."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from bidaku.errors import UserError
from bidaku.language.features import Features, built_in_features
from bidaku.language.spelling import Spelling
from bidaku.options import Path, SettingError, suggest
from bidaku.stimuli.context import StimulusContext, blaming
from bidaku.stimuli.dealing import deck_of
from bidaku.stimuli.folder import Folder
from bidaku.stimuli.item_tables import ItemTable
from bidaku.stimuli.item_tables.making import items_of
from bidaku.stimuli.items import LIST_SUFFIXES, Item, require_columns
from bidaku.stimuli.lexicon import draw_words
from bidaku.stimuli.media.named_files import rows_of_files
from bidaku.stimuli.sets import ItemSet
from bidaku.study.cells import Cell
from bidaku.study.materials import seeded
from bidaku.study.settings.design import Design
from bidaku.study.settings.links import LABEL, MEANING
from bidaku.study.study import Study


def source_of(design: Design, items: ItemSet) -> str:
    """Return the name of the table that a set draws on."""
    if items.source:
        return items.source
    if design.items and design.items.grammar:
        return "items"
    return "language" if design.language and (items.is_generated or not design.items) else "items"


def table_names(design: Design) -> list[str]:
    return [*design.all_tables, *["language"] * bool(design.language)]


def definitions_of(design: Design) -> dict[str, tuple[ItemTable, Path]]:
    """Return the tables that the study file defines, by name, each with its place in the file."""
    return {
        name: (table, ("items",) if name == "items" else ("tables", name))
        for name, table in design.all_tables.items()
    }


def tables_in_use(design: Design) -> dict[str, ItemTable]:
    """Return, by name, the tables that a phase draws on and those that they are made from."""
    defined = design.all_tables
    sets = [part for phase in design.phases if phase.item_set for part in phase.item_set.parts]
    waiting = [source_of(design, each) for each in sets]
    waiting += [each.foils.source for each in sets if each.foils and each.foils.source]
    found: dict[str, ItemTable] = {}
    while waiting:
        name = waiting.pop()
        if name not in found and (name in defined or name.lower().endswith(LIST_SUFFIXES)):
            found[name] = table = defined.get(name) or ItemTable(file=name)
            waiting += table.sources(table_names(design))
    return found


def has_grammar(design: Design) -> bool:
    return any(table.grammar for table in tables_in_use(design).values())


def files_by_pattern(study: Study, names: Iterable[str]) -> list[str]:
    """Return those of these files that a `files` pattern makes items of."""
    tables = (table for cell in study.cells for table in tables_in_use(cell.design).values())
    folder = Folder(dict.fromkeys(names, b""))
    for pattern in {table.files for table in tables if table.files}:
        with suppress(UserError):
            rows_of_files(pattern, folder)
    return list(folder.used)


def stimulus_context_of(cell: Cell) -> StimulusContext:
    design, features = cell.design, built_in_features()
    letters: Mapping[str, str] | str = design.spelling
    if design.features:
        with blaming(("features",)):
            features = Features.from_table(cell.folder.table(design.features), design.features)
    with blaming(("spelling",)):
        if isinstance(letters, str):
            letters = Spelling.from_table(cell.folder.table(letters), letters).letters
        return StimulusContext(cell.folder, features, Spelling(letters))


def draw_table(cell: Cell, variant: int, name: str) -> list[Item]:
    """Draw just one of a variant's tables, or its `language`."""
    return VariantTables(cell, variant).table(name, ())


class VariantTables:
    def __init__(self, cell: Cell, variant: int) -> None:
        self.design, self.variant = cell.design, variant
        self.context = stimulus_context_of(cell)
        self.definitions = definitions_of(cell.design)
        self.decks: dict[str, list[Item]] = {}
        self.meanings: list[str] = []
        """These two are as in `Materials`, for the tables that have been made so far."""
        self._made: dict[str, list[Item] | None] = {}
        """A table is None while it is being made."""

    def table(self, name: str, asked_at: Path) -> list[Item]:
        if name not in self._made:
            self._made[name] = None
            self._made[name] = self._make(name, asked_at)
        if (table := self._made[name]) is None:
            raise SettingError(asked_at, f"the table `{name}` is made from itself.")
        return table

    def unlike(self, name: str) -> str:
        """Return the language whose words are no foils for a table: its own, or its source's."""
        table, _ = self.definitions.get(name, (None, ()))
        if table and "unlike" in table.model_fields_set:
            return table.unlike
        if table and table.source:
            return self.unlike(table.source)
        return self.design.language.words.unlike if self.design.language else "en"

    def _make(self, name: str, asked_at: Path) -> list[Item]:
        names = table_names(self.design)
        if name == "language" and (language := self.design.language):
            rng = seeded(self.design.seed, "words", self._own_variant(language.words.variants))
            return draw_words(language, self.context, rng)
        if name in self.definitions:
            table, path = self.definitions[name]
        elif name.lower().endswith(LIST_SUFFIXES):
            table, path = ItemTable(file=name), asked_at
        elif name == "items":
            problem = "this has no items. Add `items` or `language` to the study."
            raise SettingError(asked_at, problem)
        else:
            raise SettingError(asked_at, f"there is no table `{name}`. {suggest(name, names)}")
        rng = seeded(self.design.seed, "table", name, self._own_variant(table.variants))
        inherited = [LABEL] if self.design.chains and name == self.design.chains.table else []
        items = items_of(table, name, names, self.context, self.table, rng, path, inherited)
        self.decks |= {name: deck_of(items, name)} if table.deal or inherited else {}
        if inherited:
            require_columns(items, [MEANING], path)
            self.meanings = [item[MEANING] for item in items]
        return items

    def _own_variant(self, variants: int | None) -> int:
        """Return a table's variant. One with fewer than the study goes through them in turn."""
        return (self.variant - 1) % variants + 1 if variants else self.variant
