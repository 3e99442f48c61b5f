"""All at once: the files that a study's lists lack, and the lists that no phase uses."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from bidaku.app.building.copy_files import CopyFiles
from bidaku.app.building.form.contents import written_values
from bidaku.app.building.grid.examples import spoken_words, voice_of
from bidaku.app.building.grid.named_media import (
    BadFile,
    Inspection,
    made_items,
    origins,
    whole_name,
)
from bidaku.app.building.grid.study_lists import VOICE, ItemList, StudyLists
from bidaku.errors import UserError
from bidaku.fixes import Fix
from bidaku.language.english import abridged
from bidaku.notes import collecting
from bidaku.stimuli.file_columns import FILE_COLUMNS, FILE_HEADING
from bidaku.stimuli.item_tables import ItemTable
from bidaku.stimuli.items import Filter, Item, foil_columns, is_file_name, passes
from bidaku.stimuli.media.recorded_voice import find_unit
from bidaku.study import load_study
from bidaku.study.export.used_columns import columns_named_by
from bidaku.study.materials.tables import source_of, table_names, tables_in_use
from bidaku.study.settings.design import Design
from bidaku.tasks.item_phase import ItemPhase

_SYLLABLES_NAMED = 12


@dataclass(frozen=True)
class Flaw:
    kind: Literal["missing", "damaged", "unrecorded", "unused", "unread"]
    message: str
    label: str
    """Where it is: “words.csv › row 3 › audio_file”."""
    is_mistake: bool
    """Whether it stops a launch."""
    query: Mapping[str, str] = field(default_factory=dict)
    """The arguments by which the Design page opens the grid at its cell."""
    file: str = ""
    fix: Fix | None = None


def flaws_of(contents: CopyFiles, only: StudyLists | None = None) -> list[Flaw]:
    """Return the flaws of a working copy's lists, in all groups or `only` one. Mistakes lead."""
    try:
        groups = list(StudyLists(contents).every_group())
    except UserError:
        return []
    designs: list[Design | None] = [None] * len(groups)
    with collecting(), suppress(UserError):
        designs = [cell.design for cell in load_study(contents.source).cells]
    inspection, seen, found = Inspection(contents), set(), list[Flaw]()
    for lists, design in zip(groups, designs, strict=True):
        for which in lists.lists.values() if not only or only.group == lists.group else ():
            use = _Use.of(design, which.key) if design else None
            rows = lists.settings.get("voice") if which.kind == "voice" else which.table
            if (look := repr((which.key, rows, use))) not in seen:
                seen.add(look)
                with suppress(UserError):
                    found += _flaws_in(lists, which, inspection, use)
    found += _unused(groups, designs) if all(designs) else []
    if count := len(inspection.unread):
        message = f"{count:,} files have not been tried yet. That goes on as you work."
        found.append(Flaw("unread", message, "Files", is_mistake=False))
    found.sort(key=lambda flaw: not flaw.is_mistake)
    first: dict[tuple[str, str, str], Flaw] = {}
    for flaw in found:
        first.setdefault((flaw.label, flaw.kind, flaw.file), flaw)
    return list(first.values())


@dataclass(frozen=True)
class _Use:
    """Which of a list's cells the phases' own items play or show.

    Only these make a flaw a mistake, so that none stands in the way of a study that would launch.
    """

    takers: Sequence[tuple[ItemPhase, Filter]]
    """Each phase that draws on the list, with the rows that it takes."""
    named: Collection[str]
    """The columns that any phase plays, shows or otherwise names."""

    @classmethod
    def of(cls, design: Design, key: str) -> "_Use":
        tables = tables_in_use(design)
        takers = [
            (phase, where | part.where)
            for phase in design.phases
            if isinstance(phase, ItemPhase) and not phase.follows
            for part in phase.items.parts
            if (where := _narrowing(tables, source_of(design, part), key)) is not None
        ]
        return cls(takers, sorted(columns_named_by(design.phases)))

    def __repr__(self) -> str:
        """Groups that differ only in other settings have the same flaws."""
        own = [(x.task, x.play_columns, x.show_columns, where) for x, where in self.takers]
        return repr((own, self.named))

    def covers(self, item: Item, column: str) -> bool:
        # A blank cell is needed where a recording in it would be played.
        filled = item | {column: item[column] or "?.wav"}
        return any(
            passes(item, where) and column in (*phase.played(filled), *phase.shown(filled))
            for phase, where in self.takers
        )


def _narrowing(tables: Mapping[str, ItemTable], name: str, key: str) -> Filter | None:
    """Return which of a list's rows reach another table unchanged, if it is made from that list."""
    where: Filter = {}
    for _ in tables:
        if (table := tables.get(name)) is None:
            break
        where = table.where | where
        if name == key:
            return where
        if not table.source or table.columns.keys() & FILE_COLUMNS:
            break
        name = table.source
    return None


def _flaws_in(
    lists: StudyLists, which: ItemList, inspection: Inspection, use: _Use | None
) -> Iterator[Flaw]:
    """Yield one list's flaws. Unless its `use` is known, all its sounds and pictures are needed."""
    query = _query(lists, which)
    if which.kind == "voice":
        yield from _of_voice(lists, inspection, query)
        return
    for _, value in written_values([which.table.get("pictures"), which.table.get("cross")]):
        for kind, file, message in inspection.faults(value) if is_file_name(str(value)) else ():
            yield Flaw(kind, message, which.title, False, query, file)
    if which.kind not in ("rows", "file"):
        return
    sheet = lists.sheet(which)
    items, sources = list(made_items(which, sheet)), origins(which, sheet)
    foils = foil_columns(dict(sources))
    place = ", ".join(filter(None, [which.file or which.title, which.sheet]))
    for column in sorted(sources, key=lambda name: name not in FILE_COLUMNS):
        # Any other column may name files for the record alone.
        if column in FILE_COLUMNS or column in (use.named if use else ()) or column in foils:
            heading = sources[column]
            for index, item, fault in _faulty(items, column, heading, inspection):
                # A name with no suffix would be taken for text, and so would stop nothing.
                stops = is_file_name(fault.file) or not fault.file
                is_mistake = stops and (not use or use.covers(item, column))
                label = " › ".join(filter(None, [place, f"row {index + 1:,}", heading]))
                cell = query | {"row": str(index + 1), "column": heading}
                yield Flaw(fault.kind, fault.message, label, is_mistake, cell, fault.file)


def _faulty(
    items: Sequence[tuple[int, Item]], column: str, heading: str, inspection: Inspection
) -> Iterator[tuple[int, Item, BadFile]]:
    values = [whole_name(column, item[column], inspection.folder) for _, item in items]
    has_files = any(map(is_file_name, values))
    is_chosen = heading != column and FILE_HEADING.search(heading)
    is_for_files = column in FILE_COLUMNS and (has_files or is_chosen)
    for (index, item), value in zip(items, values, strict=True):
        if value and (is_for_files or is_file_name(value)):
            yield from ((index, item, fault) for fault in inspection.faults(value))
        elif has_files and column == "sound" and item.get("form"):
            yield index, item, BadFile("missing", "", "This row has no recording, and others have.")


def _query(lists: StudyLists, which: ItemList) -> dict[str, str]:
    levels = {name: lists.group.levels[name] for name in lists.factors_of(which)}
    return {"open": "words", "list": which.key} | ({"levels": json.dumps(levels)} if levels else {})


def _of_voice(lists: StudyLists, inspection: Inspection, query: dict[str, str]) -> Iterator[Flaw]:
    if not (recordings := voice_of(lists).recordings):
        return
    words = spoken_words(lists.contents)
    syllables = sorted({syllable for word in words for syllable in word})
    units = {each: find_unit((each,), recordings, lists.folder) for each in syllables}
    title, lacking = lists.lists[VOICE].title, set()
    for word in words:
        if absent := {each for each in word if not units[each]}:
            if whole := find_unit(word, recordings, lists.folder):
                units[".".join(word)] = whole
            else:
                lacking |= absent
    for name, unit in units.items():
        cell = {"row": str(syllables.index(name) + 1), "column": "form"} if "." not in name else {}
        for kind, file, message in inspection.faults(unit.file) if unit else ():
            yield Flaw(kind, message, f"{title} › {name}", True, query | cell, file)
    if named := sorted(lacking):
        message = f"The voice has no recording of {abridged(named, _SYLLABLES_NAMED)}."
        cell = {"row": str(syllables.index(named[0]) + 1), "column": "form"}
        fix = Fix("Go back to the built-in voice", {("voice",): None})
        yield Flaw("unrecorded", f"{message} Record each.", title, True, query | cell, fix=fix)


def _unused(groups: Sequence[StudyLists], designs: Sequence[Design | None]) -> Iterator[Flaw]:
    used: set[str] = set()
    for design in filter(None, designs):
        tables = tables_in_use(design)
        parts = [part for x in design.phases if x.item_set for part in x.item_set.parts]
        used.update(tables, *(each.sources(table_names(design)) for each in tables.values()))
        used.update(source_of(design, part) for part in parts)
        used.update(part.foils.source for part in parts if part.foils and part.foils.source)
    for lists in groups:
        for key, which in lists.lists.items():
            if key not in used and (key == "language" or which.table) and which.path:
                message = "No phase uses this list. Choose it in a phase, or remove it."
                # Only a generated language has nothing in it that somebody typed.
                fix = Fix("Remove it", {which.path: None}) if which.kind == "generated" else None
                yield Flaw("unused", message, which.title, False, _query(lists, which), fix=fix)
