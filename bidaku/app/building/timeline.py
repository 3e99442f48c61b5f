"""A study as a picture: a row of phases for each group.

It is read from the file's text alone, so that it can be drawn whatever mistakes the study has.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any, NamedTuple

from bidaku.app.building.form.contents import as_text
from bidaku.app.building.preview.drawing import Size, duration
from bidaku.errors import UserError
from bidaku.language.english import counted
from bidaku.stimuli.items import combinations_of
from bidaku.study.cells import read_factors, skips
from bidaku.study.checks.findings import span
from bidaku.study.files.document import Document
from bidaku.study.settings.factors import Crossing
from bidaku.study.settings.within import block_columns, phase_order
from bidaku.tasks import TASKS
from bidaku.tasks.base import Phase

_ROWS_UNMERGED = 4
_MOST_ROWS = 6
_MIXES = {
    "alternate": "in turn with",
    "shuffle": "shuffled with",
    "same-item": "on each item, then",
    "partner": "then a partner",
}


@dataclass(frozen=True)
class PhaseBlock:
    index: int
    """Of its phase, in the file."""
    name: str
    task: str
    is_skipped: bool
    mix: str
    """How it is mixed with the phase before, if it is."""
    pause: str
    """The time before it, if it begins a sitting."""
    notes: tuple[str, ...]
    sizes: tuple[Size, ...] = ()
    """In each of the row's cells that has been drawn."""

    @property
    def role(self) -> str:
        return TASKS[self.task].role if self.task in TASKS else "instructions"

    @property
    def seconds(self) -> float:
        return max((each.seconds or 0 for each in self.sizes), default=0)

    @property
    def amount(self) -> str:
        """Its trials and its length, as far as they are known."""
        if not self.sizes:
            return ""
        counts = [each.trials for each in self.sizes]
        is_page = self.role in ("consent", "instructions", "questionnaire")
        trials = f"{span(counts, ',d')} trial{'s' * (max(counts) != 1)}"
        lengths = [each.seconds for each in self.sizes if each.seconds is not None]
        parts = [trials * (not is_page or max(counts) > 1), duration(lengths) if lengths else ""]
        return " · ".join(filter(None, parts))


class TimelineRow(NamedTuple):
    label: str
    cells: Sequence[int]
    blocks: Sequence[PhaseBlock]
    length: str

    @property
    def runs(self) -> list[list[PhaseBlock]]:
        """Its blocks, with those that are mixed together."""
        runs: list[list[PhaseBlock]] = []
        for block in self.blocks:
            runs += [] if runs and block.mix else [[]]
            runs[-1].append(block)
        return runs

    @property
    def to_scale(self) -> Iterator[tuple[PhaseBlock, float]]:
        """Each block, with the second at which it starts."""
        starts = accumulate((each.seconds for each in self.blocks), initial=0.0)
        return zip(self.blocks, starts, strict=False)


class Timeline(NamedTuple):
    rows: Sequence[TimelineRow]
    factors: Mapping[str, Sequence[str]]
    levels: Sequence[Mapping[str, str]]
    """Of each cell."""
    hidden: int
    """The number of cells that have no row."""

    @property
    def seconds(self) -> float:
        return max(sum(block.seconds for block in row.blocks) for row in self.rows)


def timeline_of(document: Document, sizes: Mapping[int, Mapping[int, Size]], own: int) -> Timeline:
    """Many cells share rows if their phases are alike. The cell `own` always has one."""
    factors: Mapping[str, Sequence[str]] = {}
    with suppress(UserError):
        factors = read_factors(document)
    levels = combinations_of(factors)
    alike: dict[object, tuple[list[PhaseBlock], list[int]]] = {}
    for cell, its_levels in enumerate(levels):
        blocks = _blocks(document.settings(factors, its_levels, [])[0], its_levels)
        key = cell if len(levels) <= _ROWS_UNMERGED else tuple(blocks)
        alike.setdefault(key, (blocks, []))[1].append(cell)
    kept = list(alike.values())
    kept = [each for n, each in enumerate(kept) if n < _MOST_ROWS or own in each[1]]
    rows = [_row(blocks, cells, levels, sizes) for blocks, cells in kept]
    return Timeline(rows, factors, levels, len(levels) - sum(len(row.cells) for row in rows))


def _row(
    blocks: Sequence[PhaseBlock],
    cells: Sequence[int],
    levels: Sequence[Mapping[str, str]],
    sizes: Mapping[int, Mapping[int, Size]],
) -> TimelineRow:
    drawn = [sizes[cell] for cell in cells if cell in sizes]
    sized = [replace(x, sizes=tuple(of[x.index] for of in drawn if x.index in of)) for x in blocks]
    is_known = drawn and all(each.sizes or each.is_skipped for each in sized)
    totals = [sum(size.seconds or 0 for size in each.values()) for each in drawn]
    shared = [
        x for factor, x in levels[cells[0]].items() if all(levels[n][factor] == x for n in cells)
    ]
    label = ", ".join(shared)
    if len(levels[0]) == len(shared) == 1:
        label = f"{min(levels[0])}: {label}"
    if len(cells) > 1:
        many = counted(len(cells), "group")
        label = f"{label} ({many})" if label else "All " * (len(cells) == len(levels)) + many
    return TimelineRow(label or "Everybody", cells, sized, duration(totals) if is_known else "")


def _blocks(settings: Mapping[str, Any], levels: Mapping[str, str]) -> list[PhaseBlock]:
    phases = [each if isinstance(each, dict) else {} for each in _listed(settings.get("phases"))]
    names = [as_text(each.get("name")) or f"Phase {n}" for n, each in enumerate(phases, 1)]
    pauses = {
        as_text(each.get("from")): "–".join(map(as_text, _listed(each.get("hours")))) + " h later"
        for each in _listed(settings.get("sittings"))
        if isinstance(each, dict)
    }
    order, within = list(range(len(phases))), {}
    with suppress(UserError, KeyError):
        stated = Crossing.read({"within": settings.get("within", {})}).within
        moved = phase_order(stated, levels, [Phase.model_construct(name=x, task="") for x in names])
        if sorted(moved) == order:
            order, within = moved, stated
    return [
        PhaseBlock(
            index,
            names[index],
            as_text(phases[index].get("task")),
            _is_skipped(phases[index]),
            _mix(phases[index]),
            pauses.get(names[index], ""),
            tuple(_notes(phases[index], block_columns(within, levels, names[index]))),
        )
        for index in order
    ]


def _is_skipped(phase: Mapping[str, Any]) -> bool:
    with suppress(UserError):
        return skips(phase)
    return False


def _mix(phase: Mapping[str, Any]) -> str:
    if every := as_text(phase.get("every")):
        return f"every {every} trials"
    if (mix := phase.get("mix")) is None:
        return ""
    how = mix.get("how", "alternate") if isinstance(mix, dict) else mix
    return _MIXES.get(as_text(how), "mixed with")


def _notes(phase: Mapping[str, Any], columns: Mapping[str, str]) -> Iterator[str]:
    yield from [f"{factor}: {level}" for factor, level in columns.items()][:1]
    if isinstance(rule := phase.get("rule"), dict):
        tries = as_text(rule.get("attempts"))
        yield f"up to {tries} tries" if tries not in ("", "1") else "has a pass mark"


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
