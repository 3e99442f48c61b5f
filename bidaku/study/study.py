"""A study: its file read once for each cell of the design."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from html import escape
from itertools import product
from math import prod
from pathlib import Path as FilePath
from textwrap import shorten
from typing import TYPE_CHECKING, Any

from bidaku.errors import UserError
from bidaku.options import Options, Path, SettingError, within
from bidaku.stimuli.folder import Folder
from bidaku.study.design import Crossing, Design, Encoded
from bidaku.study.files.document import Document, Lines
from bidaku.study.files.source import BAD_NAME, MAX_MEGABYTES, Source, is_study_name
from bidaku.study.translation import read_translated
from bidaku.study.within import order_factors, phase_order
from bidaku.tables import column_name
from bidaku.tasks.base import Phase

if TYPE_CHECKING:
    import pandas as pd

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

    def __repr__(self) -> str:
        levels = ", ".join(f"{factor}={level}" for factor, level in self.levels.items())
        heading = f"Cell {levels or 'all'} of “{self.design.title}”"
        return "\n".join([heading, *_phase_lines(self.design.phases)])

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


@dataclass(frozen=True)
class Study:
    """A study file, read once for each cell of its design."""

    name: str
    cells: tuple[Cell, ...]
    files: Mapping[str, str]
    """The text of the study file and of every Markdown file that it names, and its catalogue."""
    properties: Sequence[str] | None = None
    """The items' columns in the export, if a launch has recorded them."""

    def __repr__(self) -> str:
        return "\n".join([*self._heading(), *_phase_lines(self.phases)])

    def _repr_html_(self) -> str:
        heading = "<br>".join(map(escape, self._heading()))
        return f"<p>{heading}</p>{self.phase_table().to_html(index=False, max_rows=30)}"

    def _heading(self) -> list[str]:
        factors = [f"{name} ({', '.join(each)})" for name, each in self.shared.factors.items()]
        people = sum(cell.design.participants_per_cell for cell in self.cells)
        return [
            f"Study {self.name}: “{self.shared.title}”",
            shorten(f"Factors: {' × '.join(factors) or 'none'}", 200),
            f"Cells: {len(self.cells)}, with {people:,} participants in all",
        ]

    def phase_table(self) -> "pd.DataFrame":
        """Return a row for each phase: its name, task, role and kind of response.

        A phase whose task differs between cells has a row for each task.
        """
        import pandas as pd

        return pd.DataFrame(_phase_rows(self.phases), columns=["phase", "task", "role", "response"])

    @property
    def folder(self) -> Folder:
        return self.cells[0].folder

    @property
    def assets(self) -> list[str]:
        """The lists, recordings and pictures that it has been found to need, once checked."""
        return [name for name in self.folder.used if name not in self.files]

    @property
    def shared(self) -> Design:
        """The first cell's settings, for reading those that are the same in every cell."""
        return self.cells[0].design

    @property
    def phases(self) -> list[Phase]:
        """The phases of all cells, one cell after another."""
        return [phase for cell in self.cells for phase in cell.design.phases]

    def renamed(self, name: str) -> "Study":
        files = dict(self.files)
        files[f"{name}.yaml"] = files.pop(f"{self.name}.yaml")
        return load_study(Source.frozen(name, files, self.folder.contents))

    def cell_at(self, levels: Mapping[str, str]) -> Cell | None:
        """Return the cell with these levels. Factors may be spelt as a table's columns are."""

        def spelt(levels: Mapping[str, str]) -> dict[str, str]:
            return {column_name(factor): level for factor, level in levels.items() if level}

        return next((cell for cell in self.cells if spelt(cell.levels) == spelt(levels)), None)


def _phase_rows(phases: Sequence[Phase]) -> list[tuple[str, str, str, str]]:
    return list({(each.name, each.task, each.role, each.response_kind): None for each in phases})


def _phase_lines(phases: Sequence[Phase]) -> list[str]:
    lines = [f"  {name}: {task} ({role})" for name, task, role, _ in _phase_rows(phases)]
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


def load_study(study: str | FilePath | Source) -> Study:
    """Read a study file.

    Parameters
    ----------
    study : str or Path
        The file, a folder with one in it, a shared zip, or the name of a built-in study.

    Returns
    -------
    Study
        Its `cells` have the settings for each combination of the factors' levels.

    Examples
    --------
    >>> study = bidaku.load_study("linzen2014-identity")
    >>> list(study.phase_table().columns)
    ['phase', 'task', 'role', 'response']
    """
    source = study if isinstance(study, Source) else Source.find(study)
    name = FilePath(source.file).stem
    if not is_study_name(name):
        raise UserError(f"{source.file}: {BAD_NAME}")
    document = Document(source.file, source.text)
    files = {f"{name}.yaml": source.text}
    factors = read_factors(document)
    source.folder.encoding = _encoding(document)
    cells: list[Cell] = []
    for combination in product(*factors.values()):
        levels = dict(zip(factors, combination, strict=True))
        settings, lines = document.settings(factors, levels)
        first = cells[0].design if cells else None
        cells.append(read_cell(source, files, factors, levels, settings, lines, first))
    return Study(name, tuple(cells), files)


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
    moved = design.model_copy(update={"phases": tuple(design.phases[index] for index in order)})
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


def _encoding(document: Document) -> str:
    settings, lines = document.setting("encoding")
    with located(lines):
        return Encoded.read(settings).encoding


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
