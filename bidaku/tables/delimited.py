"""From comma-, semicolon- or tab-separated text to rows of cells."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from bidaku.errors import UserError

_SAMPLE_LINES = 50
_SAMPLE_CHARACTERS = 100_000
_LONG_STRETCH = re.compile(r'([^,;\t\r\n"]{100})[^,;\t\r\n"]+')


class Record(NamedTuple):
    line: int
    cells: list[str]


def text_records(text: str, path: str | Path, delimiter: str | None = None) -> Iterator[Record]:
    """The rows that are not blank, each with its line and its trimmed cells."""
    delimiter = delimiter or find_delimiter(text)
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(trimmed := [cell.strip() for cell in cells]):
                yield Record(line, trimmed)
            line = reader.line_num + 1
    except csv.Error as error:
        raise UserError(
            f"{path}:{line}: this row cannot be read ({error}). Look for a stray quotation mark."
        ) from None


def find_delimiter(text: str) -> str:
    from clevercsv import Detector

    sample = "".join(islice(filter(str.strip, io.StringIO(text, newline="")), _SAMPLE_LINES))
    # The library's time grows with the square of a cell's length.
    sample = _LONG_STRETCH.sub(r"\1", sample[:_SAMPLE_CHARACTERS])
    dialect = Detector().detect(sample, delimiters=[",", "\t", ";"])
    # With no separator there is one column; the text is known to hold no NUL.
    return (dialect and dialect.delimiter) or "\0"
