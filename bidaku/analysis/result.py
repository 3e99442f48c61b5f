"""What every result of an analysis can do: be printed, be shown in a notebook, and be saved."""

import codecs
import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from bidaku.analysis.rendering import render
from bidaku.analysis.result_table import ResultTable
from bidaku.errors import UserError

if TYPE_CHECKING:
    from bidaku.analysis.figures.charts import Chart

Part = str | ResultTable
"""A paragraph or a table."""
Files = Iterator[tuple[str, bytes]]

_MOST_PRINTED_ROWS = 20
_LONGEST_HEADER = 100_000


class Result(ABC):
    """A subclass gives its `tables`, its `overview` and any `charts`, and inherits the rest."""

    @property
    @abstractmethod
    def tables(self) -> Mapping[str, ResultTable]:
        """The tables that are saved, by name. Each has its DataFrame as `.frame`."""

    @property
    def charts(self) -> Sequence["Chart"]:
        return ()

    @abstractmethod
    def overview(self) -> Sequence[Part]:
        """Return what is shown when the result is printed."""

    def iter_files(self) -> Files:
        """Yield each file's relative path and its content, drawing the figures one at a time."""
        for name, table in self.tables.items():
            yield f"{name}.csv", table.csv()
        for chart in self.charts:
            yield from chart.files().items()

    def files(self) -> dict[str, bytes]:
        """Return every table and figure, by relative path."""
        return dict(self.iter_files())

    def save(self, folder: str | Path) -> list[Path]:
        """Write `files()` into a folder, and return their paths.

        An earlier result there is replaced. If a file of the user's own would be, this raises a
        `UserError` and writes nothing.
        """
        files = {Path(folder, name): content for name, content in self.iter_files()}
        _require_replaceable(files)
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        return list(files)

    def __repr__(self) -> str:
        return as_text(self._short_overview())

    def _repr_html_(self) -> str:
        return render("notebook.html", parts=self._short_overview())

    def _short_overview(self) -> list[Part]:
        parts = self.overview()
        return [x if isinstance(x, str) else x.shortened(_MOST_PRINTED_ROWS) for x in parts]


class ListedResult(Result):
    """A result whose set of files varies, so that saving it keeps a list of them."""

    listing: ClassVar[str]
    """The name of that list."""

    def save(self, folder: str | Path) -> list[Path]:
        """Write `files()` into a folder, and return their paths.

        An earlier result there is replaced, and its other files are removed, since they could pass
        for this one's. If a file of the user's own would be replaced, this raises a `UserError`.
        """
        folder, earlier = Path(folder), set()
        with suppress(OSError, ValueError, TypeError):
            earlier = set(json.loads((folder / self.listing).read_bytes()))
        paths = super().save(folder)
        names = [path.relative_to(folder).as_posix() for path in paths]
        stale = earlier.difference(names)
        for path in (*folder.glob("*.*"), *folder.glob("*/*.*")):
            if path.relative_to(folder).as_posix() in stale:
                path.unlink()
        (folder / self.listing).write_text(json.dumps(names, indent=2), "utf-8")
        return paths


def as_text(parts: Sequence[Part]) -> str:
    return "\n\n".join(filter(None, map(str, parts)))


def as_json(content: Mapping[str, Any]) -> str:
    return json.dumps(content, indent=2, ensure_ascii=False)


def _require_replaceable(files: Mapping[Path, bytes]) -> None:
    """Raise unless the files that exist are an earlier result's, which is known by its tables."""
    existing = [path for path in files if path.exists()]
    tables = [path for path in existing if path.suffix == ".csv"]
    foreign = [path for path in tables if not _is_like(path, files[path])] if tables else existing
    if foreign:
        raise UserError(
            f"{foreign[0]} would be replaced, and it is not part of an earlier result. "
            "Choose another folder."
        )


def _is_like(path: Path, table: bytes) -> bool:
    """Whether a file has our byte-order mark and some of a table's headings, which can vary."""
    with path.open("rb") as file:
        headers = file.readline(_LONGEST_HEADER), table.partition(b"\n")[0]
    old, new = (set(x.removeprefix(codecs.BOM_UTF8).strip().split(b",")) for x in headers)
    return headers[0].startswith(codecs.BOM_UTF8) and len(old & new) > 1
