"""Drawing as much of a cell as can be drawn, and listing every mistake that is in the way.

Reading a study stops at a mistake. Here the phase or setting that has it is set aside, and the
rest is tried again. What fails only for want of something that was set aside is not listed.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from bidaku.app.building.form.spot import get_at
from bidaku.app.building.preview.faults import Fault, phase_of
from bidaku.errors import UserError
from bidaku.options import LocatedError, Path
from bidaku.stimuli.items import LIST_SUFFIXES
from bidaku.study import Cell, Materials, Plan, draw_materials, draw_plan
from bidaku.study.cells import read_cell
from bidaku.study.files.document import Document
from bidaku.study.files.source import Source
from bidaku.tasks import TASKS

_NEEDED = {"title": "…", "participants_per_cell": "1"}
_SOURCES = ("items", "language")
_SHAPING_ITEMS = ("name", "task", "items", "play", "show", "steps", "options", "answers", "mix")
"""Without one of these, a phase would ask something else of its items."""
_ABOUT_OTHERS = ("bonuses", "chains", "sittings", "within", "pairs", "ipa_columns", "script")
"""Settings that refer to phases or tables."""


@dataclass
class DrawnCell:
    """What could be made of one cell. With no `cell`, nothing could."""

    faults: list[Fault] = field(default_factory=list)
    set_aside: set[int] = field(default_factory=set)
    """The phases, by their index in the file, that are not drawn as they are written."""
    cell: Cell | None = None
    materials: Materials | None = None
    plan: Plan | None = None
    files: dict[str, str] = field(default_factory=dict)


def draw_cell(
    source: Source,
    document: Document,
    factors: Mapping[str, tuple[str, ...]],
    levels: Mapping[str, str],
    *,
    first: Cell | None = None,
    trying_media: bool = False,
) -> DrawnCell:
    """Draw the cell's first participant. `first` is the cell whose shared settings it must have."""
    branches: list[LocatedError] = []
    settings, lines = document.settings(factors, levels, branches)
    result = DrawnCell(files={source.file: source.text})
    rest = _Rest(settings, result)
    rest.take_out(list(map(Fault.of_error, branches)))
    while True:
        try:
            # What stands in for a shared setting is not to be compared.
            alike = first.design if first and not result.faults else None
            cell = read_cell(source, result.files, factors, levels, dict(settings), lines, alike)
            materials = draw_materials(cell, 1, trying_media=trying_media)
            plan = draw_plan(cell, materials, "person", 1, 1, checking=True)
            return replace(result, cell=cell, materials=materials, plan=plan)
        except UserError as error:
            found = list(map(Fault.of_error, (error, *getattr(error, "others", ()))))
            if not rest.take_out([x for x in found if not _is_about_others(x, found)]):
                return result


def _is_about_others(fault: Fault, found: list[Fault]) -> bool:
    """A list whose entries are all wrong is also said to be empty."""
    depth = len(fault.path)
    return any(len(each.path) > depth and each.path[:depth] == fault.path for each in found)


class _Rest:
    """A cell's settings, less those that have been set aside."""

    def __init__(self, settings: dict[str, Any], result: DrawnCell) -> None:
        self.settings, self.result = settings, result
        phases = settings.get("phases")
        self.phases: list[Any] = phases if isinstance(phases, list) else []
        self.lost_tables: set[str] = set()
        self.removed: set[Path] = set()
        self.left_out: set[Path] = set()
        self.replaced: set[int] = set()
        """The phases that an empty page stands in for."""

    def take_out(self, faults: list[Fault]) -> bool:
        """List the faults and set their settings aside. Return whether there is more to try."""
        self.result.faults += [each for each in faults if not self._follows_from_others(each.path)]
        tried = set(self.left_out)
        changes = [
            self._remove_stray(each)
            or self._leave_out(each.path, tried)
            or self._set_aside(each.path)
            for each in faults
        ]
        for index, phase in enumerate(self.phases):
            if self._lacks_table(phase):
                self._set_aside(("phases", index))
        return any(changes)

    def _remove_stray(self, fault: Fault) -> bool:
        """A setting that has only to be removed need not hide the rest of its phase."""
        if not (fault.path and fault.fix and fault.fix.changes == {fault.path: None}):
            return False
        with suppress(LookupError, TypeError):
            del get_at(self.settings, fault.path[:-1])[fault.path[-1]]
            return True
        return False

    def _leave_out(self, path: Path, tried: set[Path]) -> bool:
        """Go on without one of a phase's settings, to find any mistakes in its items."""
        index, setting = phase_of(path), path[:3]
        if not isinstance(index, int) or index in self.replaced or not path[2:]:
            return False
        phase = self.phases[index]
        if path[2] in _SHAPING_ITEMS or setting in tried or not isinstance(phase, dict):
            return False
        phase.pop(path[2], None)
        self.left_out.add(setting)
        self.result.set_aside.add(index)
        return True

    def _set_aside(self, path: Path) -> bool:
        if isinstance(index := phase_of(path), int):
            if index in self.replaced:
                return False
            self.replaced.add(index)
            self.result.set_aside.add(index)
            self.phases[index] = {"name": self._name_of(index), "task": "page", "text": "…"}
            return True
        tables = self.settings.get("tables")
        is_table = len(path) > 1 and path[0] == "tables" and isinstance(tables, dict)
        whole = path[: 1 + is_table]
        if whole in ((), ("phases",), ("factors",)) or whole in self.removed:
            return False
        self.removed.add(whole)
        name = str(whole[-1])
        (self.settings["tables"] if is_table else self.settings).pop(name, None)
        if is_table or name in _SOURCES:
            self.lost_tables.add(name)
        elif name in _NEEDED and not (name != "title" and "chains" in self.settings):
            self.settings[name] = _NEEDED[name]
        elif name == "chains":
            self.settings.setdefault("participants_per_cell", "1")
        return True

    def _name_of(self, index: int) -> str:
        """Keep the name, which other settings may refer to, unless that is the mistake."""
        own, *earlier = (
            each.get("name") if isinstance(each, dict) else None for each in self.phases[index::-1]
        )
        at_fault = any(each.path == ("phases", index, "name") for each in self.result.faults)
        is_usable = isinstance(own, str) and own and own not in earlier and not at_fault
        return str(own) if is_usable else f"set-aside-{index}"

    def _lacks_table(self, phase: Any) -> bool:
        if not (self.lost_tables and isinstance(phase, dict)):
            return False
        items = phase.get("items", {})
        named = items.get("from") if isinstance(items, dict) else items
        if isinstance(named, str) and named.lower().endswith(LIST_SUFFIXES):
            return False
        task = TASKS.get(str(phase.get("task")))
        is_listed = task is not None and "items" in task.model_fields
        return is_listed and not self.lost_tables.isdisjoint([str(named)] if named else _SOURCES)

    def _follows_from_others(self, path: Path) -> bool:
        set_aside = self.result.set_aside
        if isinstance(index := phase_of(path), int):
            phase = self.phases[index] if isinstance(self.phases[index], dict) else {}
            words = _words(phase.get("items"))
            is_about_items = path[2:3] in ((), ("items",), ("mix",), ("every",))
            needs_earlier = {"heard", "part-words"} & words or {"mix", "every"} & phase.keys()
            has_lost = needs_earlier and any(each < index for each in set_aside)
            is_hidden = index in self.replaced or (index in set_aside and path[2:3] != ("items",))
            return is_hidden or bool(is_about_items and (has_lost or self._names(words)))
        if path[:1] == ("tables",) and isinstance(tables := self.settings.get("tables"), dict):
            return self._names(_words(tables.get(path[1] if path[1:] else None)))
        if path[:1] == ("items",):
            return self._names(_words(self.settings.get("items")))
        return bool(path and path[0] in _ABOUT_OTHERS and (set_aside or self.lost_tables))

    def _names(self, words: set[str]) -> bool:
        return not self.lost_tables.isdisjoint(words)


def _words(setting: Any) -> set[str]:
    """Return every key and value in a setting."""
    if isinstance(setting, dict):
        return _words([*setting, *setting.values()])
    if isinstance(setting, list):
        return {word for each in setting for word in _words(each)}
    return {setting} if isinstance(setting, str) else set()
