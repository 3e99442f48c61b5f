"""A cell: one combination of the factors' levels, and how the study file is read for it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from math import prod
from typing import Any

from bidaku.options import Options, Path, SettingError, within
from bidaku.stimuli.folder import Folder
from bidaku.study.files.document import Document, Lines
from bidaku.study.files.source import MAX_MEGABYTES, Source
from bidaku.study.settings.design import Design
from bidaku.study.settings.factors import Crossing
from bidaku.study.settings.within import order_factors, phase_order
from bidaku.study.translation import read_translated
from bidaku.tasks.base import Phase

MAX_CELLS = 128
MAX_VALUES = 500_000
"""The most values in the file times its cells, since each reads the whole file."""
SHARED_SETTINGS = (
    "title",
    "description",
    "departures",
    "references",
    "contact",
    "seed",
    "timeout_minutes",
    "wording",
    "coding",
    "analyses",
    "exclude",
    "recruitment",
    "bonuses",
    "checks",
)
"""These, and consent, apply before a participant has a cell, so they depend on no factor."""
ADJUSTABLE_SETTINGS = {
    "description",
    "departures",
    "references",
    "contact",
    "participants_per_cell",
    "timeout_minutes",
    "learners",
    "coding",
    "analyses",
    "exclude",
    "checks",
    "recruitment",
    "bonuses",
}
"""These change nobody's trials, so a live study takes new values without a new version."""
_MOST_PRINTED = 12
_OTHER_DOCUMENT = re.compile(r"[\w./\\-]{1,200}\.(txt|markdown|html?|docx?|odt|rtf|pdf)", re.I)


class _Skipping(Options):
    skip: bool


@dataclass(frozen=True)
class Cell:
    """One combination of the factors' levels, with the settings that its participants get."""

    levels: Mapping[str, str]
    design: Design
    lines: Lines
    folder: Folder
    drawn: dict[int, Any] = field(default_factory=dict, init=False, compare=False)
    """The materials that `materials_of` has kept, by variant."""

    def __repr__(self) -> str:
        levels = ", ".join(f"{factor}={level}" for factor, level in self.levels.items())
        heading = f"Cell {levels or 'all'} of “{self.design.title}”"
        return "\n".join([heading, *phase_lines(self.design.phases)])

    @property
    def label(self) -> str:
        return ", ".join(self.levels.values()) or "all"

    @property
    def experience(self) -> dict[str, Any]:
        """The settings that decide what its participants get."""
        return {
            key: _without_adjustable(value)
            for key, value in self.design
            if key not in ADJUSTABLE_SETTINGS
        }


def _without_adjustable(settings: Any) -> Any:
    """A group of settings names those of its own that change nobody's trials."""
    names = getattr(settings, "adjustable", ())
    return settings.model_copy(update=dict.fromkeys(names)) if names else settings


def phase_rows(phases: Sequence[Phase]) -> list[tuple[str, str, str, str]]:
    return list({(each.name, each.task, each.role, each.response_kind): None for each in phases})


def phase_lines(phases: Sequence[Phase]) -> list[str]:
    lines = [f"  {name}: {task} ({role})" for name, task, role, _ in phase_rows(phases)]
    if len(lines) > _MOST_PRINTED:
        lines[_MOST_PRINTED:] = [f"  and {len(lines) - _MOST_PRINTED} more"]
    return ["Phases:", *lines]


@contextmanager
def located(lines: Lines) -> Iterator[None]:
    """Give any `SettingError` its file and line."""
    try:
        yield
    except SettingError as error:
        raise lines.locate(error) from None


def read_cell(
    source: Source,
    files: dict[str, str],
    factors: Mapping[str, Sequence[str]],
    levels: Mapping[str, str],
    settings: dict[str, Any],
    lines: Lines,
    first: Design | None,
) -> Cell:
    """Check one cell's settings. The texts that they name are added to `files`."""
    with located(lines):
        settings, lines = _without_skipped(settings, lines)
    with located(lines):
        if len(lines.of_path) * prod(map(len, factors.values())) > MAX_VALUES:
            problem = "the file is too long for so many cells. Move its items to a list."
            raise SettingError(("factors",), problem)
        settings |= {"factors": {name: list(each) for name, each in factors.items()}}
        settings = _with_texts(settings, (), source, files)
        design = read_translated(settings, source.folder, files)
        _require_shared(design, first or design)
    return _in_its_order(Cell(levels, design, lines, source.folder))


def _in_its_order(cell: Cell) -> Cell:
    """Put the blocks of any within-participant factor in the cell's order."""
    if not (design := cell.design).within:
        return cell
    order = phase_order(design.within, cell.levels, design.phases)
    phases = tuple(design.phases[index] for index in order)
    # A sitting that begins in a block moves with it, and sittings are numbered as they come.
    sittings = tuple(x for phase in phases for x in design.sittings if x.first_phase == phase.name)
    moved = design.model_copy(update={"phases": phases, "sittings": sittings})
    return replace(cell, design=moved, lines=_renumbered(cell.lines, order))


def skips(phase: Mapping[str, Any]) -> bool:
    """Return whether a phase is left out, given its settings in one cell."""
    return _Skipping.read({"skip": phase.get("skip", "no")}).skip


def _without_skipped(settings: dict[str, Any], lines: Lines) -> tuple[dict[str, Any], Lines]:
    """Drop the phases with `skip: yes` before anything is checked, as if they were not written."""
    phases = settings.get("phases")
    if not isinstance(phases, list) or not all(isinstance(each, dict) for each in phases):
        return settings, lines
    kept, has_lost_host = [], False
    for index, phase in enumerate(phases):
        with within(("phases", index)):
            is_skipped = skips(phase)
        if phase.keys().isdisjoint({"mix", "every"}):
            has_lost_host = is_skipped
        if has_lost_host and not is_skipped:
            problem = "the phase that this one is mixed into is skipped. Give this the same `skip`."
            raise SettingError(("phases", index), problem)
        kept += [] if is_skipped else [index]
    return settings | {"phases": [phases[index] for index in kept]}, _renumbered(lines, kept)


def _renumbered(lines: Lines, order: Sequence[int]) -> Lines:
    """Return the lines for the phases with these indices in the file, in this order."""
    places: dict[str | int, int] = {index: place for place, index in enumerate(order)}
    of_path: dict[Path, int] = {}
    for path, line in lines.of_path.items():
        if not (path[1:] and path[0] == "phases"):
            of_path[path] = line
        elif path[1] in places:
            of_path["phases", places[path[1]], *path[2:]] = line
    in_file = [lines.phases[index] if lines.phases else index for index in order]
    return replace(lines, of_path=of_path, phases=in_file)


def read_factors(document: Document) -> Mapping[str, tuple[str, ...]]:
    too_many = f"these make too many cells; the limit is {MAX_CELLS}."
    settings, lines = document.setting("factors")
    with located(lines):
        factors = Crossing.read(settings).factors
        if prod(map(len, factors.values())) > MAX_CELLS:
            raise SettingError(("factors",), too_many)
    settings, lines = document.setting("within")
    with located(lines):
        orders = order_factors(Crossing.read(settings).within)
        if taken := orders.keys() & factors.keys():
            problem = f"this makes the factor `{min(taken)}`. Remove that from `factors`."
            raise SettingError(("within",), problem)
        if prod(map(len, (factors | orders).values())) > MAX_CELLS:
            raise SettingError(("within",), f"with their orders, {too_many}")
    return factors | orders


def _with_texts(value: Any, path: Path, source: Source, files: dict[str, str]) -> Any:
    """Replace the name of each Markdown file by its text, which is kept in `files`."""
    if isinstance(value, dict):
        return {key: _with_texts(each, (*path, key), source, files) for key, each in value.items()}
    if isinstance(value, list):
        return [_with_texts(each, (*path, i), source, files) for i, each in enumerate(value)]
    if path[-1] not in ("text", "debrief") or path[0] not in ("phases", "debrief", "sittings"):
        return value
    if _OTHER_DOCUMENT.fullmatch(value):
        problem = f"participants would see the name “{value}”, and not what is in that file."
        raise SettingError(path, f"{problem} Save it as Markdown, with the suffix .md.")
    if not re.fullmatch(r".+\.md", value, re.IGNORECASE):
        return value
    with within(path):
        name = source.folder.find(value)
        if name not in files:
            files[name] = source.folder.text(name, MAX_MEGABYTES)
    return files[name]


def _require_shared(design: Design, first: Design) -> None:
    problem = "this cannot depend on a factor: it applies before a participant has a condition."
    for name in SHARED_SETTINGS:
        if getattr(design, name) != getattr(first, name):
            raise SettingError((name,), problem)
    if bool(design.chains) != bool(first.chains):
        raise SettingError(("chains",), "either every cell has chains, or none has.")
    if design.consent != first.consent:
        raise SettingError(("phases", 0), problem)
