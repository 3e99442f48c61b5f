"""What the side process draws of a working copy. It keeps the last few, for their sounds."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

from bidaku.app.building.copy_files import CopyFiles
from bidaku.app.building.preview.faults import Fault, in_groups, phase_of
from bidaku.app.building.preview.mistakes import DrawnCell, draw_cell
from bidaku.app.building.unfinished import NO_TRIALS, unfinished
from bidaku.errors import UserError
from bidaku.stimuli.items import combinations_of
from bidaku.study import Cell, Study, draw_materials, draw_plan
from bidaku.study.cells import read_factors
from bidaku.study.checks.acoustics import Recordings
from bidaku.study.checks.file_findings import doubtful_readings
from bidaku.study.checks.findings import span
from bidaku.study.checks.length import Stopwatch
from bidaku.study.files.document import Document
from bidaku.study.files.source import Source, stated_encoding
from bidaku.tasks.trial import Trial

_TIMED_TRIALS = 24
"""A longer phase's length is estimated from so many."""


class Size(NamedTuple):
    """Of one attempt at a phase."""

    trials: int
    seconds: float | None
    """None if a sound of it cannot be made."""


class Survey(NamedTuple):
    sizes: Mapping[int, Mapping[int, Size]]
    """By cell, and by the index in the file of each phase that could be drawn."""
    faults: Sequence[Fault]
    is_whole: bool
    """Whether every cell has been drawn."""


class Drawing:
    """One state of a study. Each cell is drawn when it is first wanted."""

    def __init__(self, contents: CopyFiles, *, trying_media: bool = False) -> None:
        self.trying_media, text = trying_media, contents.text
        source, self.recordings = _source_of(contents.with_text(""), stated_encoding(text))
        self.name, self.source = contents.file.removesuffix(".yaml"), replace(source, text=text)
        self.document = Document(contents.file, text)
        self.factors = read_factors(self.document)
        self.levels = combinations_of(self.factors)
        self.sizes: dict[int, dict[int, Size]] = {}
        self._drawn: dict[int, DrawnCell] = {}
        """Only the last cell to be drawn keeps its items and trials."""

    def of_cell(self, index: int) -> DrawnCell:
        if (known := self._drawn.get(index)) and (known.plan or not known.cell):
            return known
        whole = (each.cell for each in self._drawn.values() if each.cell and not each.faults)
        about = self.source, self.document, self.factors, self.levels[index]
        drawn = draw_cell(*about, first=next(whole, None), trying_media=self.trying_media)
        self._drawn = {n: replace(x, materials=None, plan=None) for n, x in self._drawn.items()}
        self._drawn[index] = drawn
        self.sizes[index] = dict(self._sizes(drawn))
        return drawn

    def survey(self, seconds: float) -> Survey:
        """Draw more cells for about so long, and return what is known of all so far."""
        deadline = time.monotonic() + seconds
        for index in range(len(self.levels)):
            if index not in self._drawn and time.monotonic() < deadline:
                self.of_cell(index)
        drawn = [self._drawn[index] for index in sorted(self._drawn)]
        is_whole = len(drawn) == len(self.levels)
        return Survey(self.sizes, [*self._mistakes(), *self._remarks(drawn)], is_whole)

    def _mistakes(self) -> Iterator[Fault]:
        """Yield each mistake once, with its groups if some do not have it."""
        found: dict[object, tuple[Fault, list[str]]] = {}
        for index, drawn in sorted(self._drawn.items()):
            for fault in drawn.faults:
                first = replace(fault, levels=list(self.levels[index].values()))
                _, groups = found.setdefault((fault.path, fault.message), (first, []))
                groups.append(", ".join(first.levels))
        for fault, groups in found.values():
            yield replace(fault, details=[in_groups(groups)] * (len(groups) < len(self._drawn)))

    def _remarks(self, drawn: Sequence[DrawnCell]) -> Iterator[Fault]:
        if not (cells := tuple(each.cell for each in drawn if each.cell)):
            return
        files = {name: text for each in drawn for name, text in each.files.items()}
        study = Study(self.name, cells, files)
        set_aside = {index for each in drawn for index in each.set_aside}
        for path, message, blocks_launch in unfinished(study):
            if phase_of(path) not in set_aside and not (set_aside and path == NO_TRIALS):
                yield Fault("unfinished" if blocks_launch else "warning", message, path)
        for caution in doubtful_readings(study):
            yield Fault("warning", str(caution), title="A file may be misread")

    def _sizes(self, drawn: DrawnCell) -> Iterator[tuple[int, Size]]:
        if not (drawn.cell and drawn.plan):
            return
        watch, by_phase = Stopwatch(drawn.cell.design, self.recordings), dict[str, list[int]]()
        for number, (place, _) in enumerate(drawn.plan.placed):
            if place["attempt"] == 1:
                by_phase.setdefault(place["phase"], []).append(number)
        for name, index in file_indices(drawn.cell).items():
            if index not in drawn.set_aside:
                numbers, seconds = by_phase.get(name, []), None
                sample = numbers[:: max(len(numbers) // _TIMED_TRIALS, 1)]
                trials = (
                    Trial(**a, **vars(b)) for a, b in map(drawn.plan.placed.__getitem__, sample)
                )
                with suppress(UserError):
                    seconds = len(numbers) and len(numbers) * fmean(map(watch.seconds, trials))
                yield index, Size(len(numbers), seconds)


def duration(seconds: Sequence[float]) -> str:
    if max(seconds) < 90:
        return f"{span((max(each, 1) for each in seconds), '.0f')} s"
    return f"{span((each / 60 for each in seconds), '.1f' if max(seconds) < 600 else ',.0f')} min"


def file_indices(cell: Cell) -> dict[str, int]:
    """Return where each of the cell's phases is in the file, by its name."""
    paths = {x.name: cell.lines.in_file(("phases", n)) for n, x in enumerate(cell.design.phases)}
    return {name: int(path[1]) for name, path in paths.items()}


@lru_cache(maxsize=2)
def _source_of(others: CopyFiles, encoding: str) -> tuple[Source, Recordings]:
    """A folder remembers the lists that it has read, so it outlasts changes to the settings."""
    source = others.source
    source.folder.encoding = encoding
    return source, Recordings(source.folder)


@lru_cache(maxsize=2)
def drawing_of(contents: CopyFiles) -> Drawing:
    return Drawing(contents)


def survey(contents: CopyFiles, seconds: float) -> Survey:
    try:
        return drawing_of(contents).survey(seconds)
    except UserError as error:
        return Survey({}, [Fault.of_error(error)], True)


@lru_cache(maxsize=2)
def participant(contents: CopyFiles, group: int, person: int) -> DrawnCell:
    """Return what a launch would give to this person of a cell, who are counted from 0."""
    drawing = drawing_of(contents)
    if not 0 <= group < len(drawing.levels):
        raise UserError("There is no such group.")
    drawn = drawing.of_cell(group)
    if not (person and (cell := drawn.cell)):
        return drawn
    number, variant = divmod(person, cell.design.variants)
    materials = draw_materials(cell, variant + 1, trying_media=False)
    plan = draw_plan(cell, materials, "person", variant + 1, number + 1, checking=True)
    return replace(drawn, materials=materials, plan=plan)
