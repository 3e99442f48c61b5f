"""A study: its file read once for each cell of the design."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from itertools import product
from pathlib import Path as FilePath
from textwrap import shorten
from typing import TYPE_CHECKING

from bidaku.errors import UserError
from bidaku.stimuli.folder import Folder
from bidaku.study.cells import Cell, located, phase_lines, phase_rows, read_cell, read_factors
from bidaku.study.files.document import Document
from bidaku.study.files.source import BAD_NAME, Source, is_study_name
from bidaku.study.settings.design import Design, Encoded
from bidaku.tables import column_name
from bidaku.tasks.base import Phase

if TYPE_CHECKING:
    import pandas as pd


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
        return "\n".join([*self._heading(), *phase_lines(self.phases)])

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

        return pd.DataFrame(phase_rows(self.phases), columns=["phase", "task", "role", "response"])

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


def _encoding(document: Document) -> str:
    settings, lines = document.setting("encoding")
    with located(lines):
        return Encoded.read(settings).encoding
