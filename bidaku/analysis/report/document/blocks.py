"""The parts of a document. Their text is plain: nothing in it is ever read as markup."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from bidaku.analysis.figures.charts import Chart
from bidaku.analysis.result_table import ResultTable

_SYMBOL = r"(?<![\w“])(M|SD|SE|BF|[bcdtzFprnN])(?=(?:\([\d.,  ]+\)|′|₁₀)? [=<>] [−\d.])"
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_MOST_ROWS = 40


class Heading(NamedTuple):
    text: str
    level: int = 1

    @property
    def anchor(self) -> str:
        return self.text.lower().replace(" ", "-")


class Paragraph(NamedTuple):
    text: str

    @property
    def spans(self) -> list[tuple[str, bool]]:
        """Each stretch of the text, and whether it is in italics, as APA style has statistics."""
        return _alternating(re.split(_SYMBOL, self.text))


class CitedWork(NamedTuple):
    before: str
    italic: str
    after: str

    @property
    def spans(self) -> list[tuple[str, bool]]:
        return _alternating(self)


class Notice(NamedTuple):
    """Something that a reader must not overlook."""

    title: str
    lines: Sequence[str]


class Notes(NamedTuple):
    lines: Sequence[str]


class Verbatim(NamedTuple):
    text: str
    folded_as: str = ""
    """If it has this name, it is a file of its own, and only the web page repeats it."""


Block = Heading | Paragraph | CitedWork | Notice | Notes | Verbatim | Chart | ResultTable


@dataclass(frozen=True, eq=False)
class Document:
    title: str
    byline: str
    blocks: Sequence[Block]
    stamp: str = ""
    """What every page must say, so that no part can pass for human data."""

    def numbered(self) -> Iterator[tuple[Block, int]]:
        """Yield each block with its number as a figure or a table, or else 0.

        A table of details has none. A page folds it away, and print leaves it to its CSV file.
        """
        figures, tables = count(1), count(1)
        for block in self.blocks:
            if isinstance(block, Chart):
                yield block, next(figures)
            elif isinstance(block, ResultTable):
                yield block, 0 if block.is_detail or len(block.rows) > _MOST_ROWS else next(tables)
            else:
                yield block, 0

    def for_print(self) -> Iterator[tuple[Block, int]]:
        for block, number in self.numbered():
            if isinstance(block, ResultTable) and not number:
                if not block.is_detail:
                    yield Notes([f"{block.labelled_title}: see tables/{block.name}.csv."]), 0
            elif not (isinstance(block, Verbatim) and block.folded_as):
                yield block, number


def printable(text: str) -> str:
    """Return text without the control characters that XML and TeX refuse."""
    return _CONTROLS.sub(" ", text)


def _alternating(parts: Sequence[str]) -> list[tuple[str, bool]]:
    return [(part, bool(place % 2)) for place, part in enumerate(parts) if part]
