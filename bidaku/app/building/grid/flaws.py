"""All at once: the files that a study's lists lack, and the lists that no phase uses."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from bidaku.app.building.grid.branches import written_values
from bidaku.app.building.grid.examples import spoken_words, voice_of
from bidaku.app.building.grid.named_media import Fault, Inspection, made_items, origins, whole_name
from bidaku.app.building.grid.study_lists import VOICE, CopyFiles, ItemList, StudyLists
from bidaku.app.storage.media import Media
from bidaku.errors import UserError
from bidaku.fixes import Fix
from bidaku.notes import collecting
from bidaku.stimuli.file_columns import FILE_COLUMNS, FILE_HEADING
from bidaku.stimuli.items import Item, is_file_name, own_sound, passes
from bidaku.stimuli.media.recorded_voice import find_unit
from bidaku.study import load_study
from bidaku.study.design import Design
from bidaku.study.plans.materials import source_of, table_names
from bidaku.study.plans.used_columns import columns_named_by, tables_in_use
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


def flaws_of(
    media: Media,
    file: str,
    files: Mapping[str, str],
    assets: Mapping[str, str],
    only: StudyLists | None = None,
) -> list[Flaw]:
    """Return the flaws of a working copy's lists, in all groups or `only` one. Mistakes lead."""
    contents = CopyFiles(media, file, files, assets)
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
                    found += flaws_in(lists, which, inspection, use)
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
    """Which of a list's cells a trial may play or show."""

    filters: Sequence[Mapping[str, tuple[str, ...]]]
    """A row is used if it passes any of them."""
    columns: Sequence[str]
    plays_own_sound: bool

    @classmethod
    def of(cls, design: Design, key: str) -> "_Use":
        tables = tables_in_use(design)
        phases = [each for each in design.phases if isinstance(each, ItemPhase)]
        parts = [part for phase in phases for part in phase.items.parts]
        own = [part for part in parts if source_of(design, part) == key]
        is_shared = any(key in x.sources(table_names(design)) for x in tables.values()) or any(
            part.foils and (part.foils.source or source_of(design, part)) == key for part in parts
        )
        where = tables[key].where if key in tables else {}
        filters = [where] if is_shared else [where | part.where for part in own]
        columns = columns_named_by(phases) | {"foil"}
        return cls(filters, sorted(columns), any(x.play_columns is None for x in phases))

    def covers(self, item: Item, column: str) -> bool:
        is_own = self.plays_own_sound and column == own_sound(item)
        return (is_own or column in self.columns) and self.has(item)

    def has(self, item: Item) -> bool:
        known = ({c: x for c, x in where.items() if c in item} for where in self.filters)
        return any(passes(item, where) for where in known)


def flaws_in(
    lists: StudyLists, which: ItemList, inspection: Inspection, use: _Use | None = None
) -> Iterator[Flaw]:
    """Yield one list's flaws. Unless its `use` is known, all its sounds and pictures are needed."""
    query = _query(lists, which)
    if which.kind == "voice":
        yield from _of_voice(lists, inspection, query)
        return
    for _, value in written_values([which.table.get("pictures"), which.table.get("cross")]):
        for fault in inspection.faults(value) if is_file_name(str(value)) else ():
            yield Flaw(
                fault.kind,
                fault.message,
                which.title,
                not use or bool(use.filters),
                query,
                fault.file,
            )
    if which.kind not in ("rows", "file"):
        return
    sheet = lists.sheet(which)
    items, sources = list(made_items(which, sheet)), origins(which, sheet)
    place = ", ".join(filter(None, [which.file or which.title, which.sheet]))
    for column in sorted(sources, key=lambda name: name not in FILE_COLUMNS):
        values = [whole_name(column, item[column], lists.folder) for _, item in items]
        heading = sources[column]
        holds_files = column in FILE_COLUMNS and (
            any(map(is_file_name, values))
            or (heading != column and bool(FILE_HEADING.search(heading)))
        )
        for (index, item), value in zip(items, values, strict=True):
            if value and (holds_files or is_file_name(value)):
                faults = inspection.faults(value)
            elif holds_files and column == "sound" and (not use or use.plays_own_sound):
                faults = [Fault("missing", "", "This row has no recording, and others have.")]
            else:
                continue
            is_needed = bool(faults) and (
                use.covers(item, column if value else own_sound(item))
                if use
                else column in FILE_COLUMNS
            )
            for kind, file, message in faults if is_needed or column in FILE_COLUMNS else ():
                label = " › ".join(filter(None, [place, f"row {index + 1:,}", heading]))
                cell = query | {"row": str(index + 1), "column": heading}
                message += "" if is_needed else " No trial needs it yet."
                yield Flaw(kind, message, label, is_needed, cell, file)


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
        more = f" and {len(named) - _SYLLABLES_NAMED:,} more" * (len(named) > _SYLLABLES_NAMED)
        message = f"The voice has no recording of {', '.join(named[:_SYLLABLES_NAMED])}{more}."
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
