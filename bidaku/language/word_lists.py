"""The one reader of users' word lists: one word a line, or a table, with or without counts."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from bidaku.errors import UserError
from bidaku.language.features import Features
from bidaku.language.segmentation import Units
from bidaku.tables import (
    column_name,
    decode_text,
    is_workbook,
    parse_table,
    read_bytes,
    require_size,
)
from bidaku.tables.workbooks import sheet_rows

MAX_MEGABYTES = 20
MAX_SEGMENTS = 100
"""In one word."""
MAX_COUNT = 10**9

# In order of preference: where a table has both, `word` is the spelling and `ipa` the sounds.
WORD_HEADINGS = (
    *("segments", "phonemes", "phones", "ipa", "transcription", "pronunciation"),
    *("form", "onset", "word", "words", "stimulus", "item"),
    *("forms", "stimuli", "items", "onsets"),
)
COUNT_HEADINGS = ("count", "counts", "frequency", "freq", "tokens")
_TITLE_ROWS = 5
_WHOLE_NUMBER = re.compile(r"[0-9]{1,10}(\.0|(\.[0-9]+)?[eE]\+?[0-9]{1,2})?")
"""R writes 100000 as 1e+05. But 1.000 may be one or a thousand."""

_Rows = Sequence[tuple[int, Sequence[str]]]
"""Each with its line."""


@dataclass(frozen=True)
class WordList:
    """One entry for each row, in the file's order. A word that is listed twice is here twice."""

    written: tuple[str, ...]
    words: tuple[Units, ...]
    """As segments of the feature table."""
    counts: tuple[int, ...]
    """1 for each row, if the file gives none."""
    lines: tuple[int, ...]

    @property
    def tokens(self) -> list[Units]:
        """Each word as many times as its count."""
        return [w for w, count in zip(self.words, self.counts, strict=True) for _ in range(count)]


class _Entry(NamedTuple):
    line: int
    word: str
    count_text: str | None


def read_word_list(
    path: str | Path, features: Features, *, column: str | None = None, counted: bool = True
) -> WordList:
    content = read_bytes(path, MAX_MEGABYTES)
    return parse_word_list(content, path, features, column=column, counted=counted)


def parse_word_list(
    content: bytes,
    name: str | Path,
    features: Features,
    *,
    column: str | None = None,
    counted: bool = True,
) -> WordList:
    """The words in `column`, or under one of `WORD_HEADINGS`, or else at the start of each line.

    Counts are under one of `COUNT_HEADINGS`, or with no headings in the second column. Unless
    `counted`, only the words are read.
    """
    require_size(len(content), name, MAX_MEGABYTES)
    rows = [(line, cells) for line, cells in _rows(content, name) if any(cells)]
    if heading := column_name(column) if column else _word_heading(rows[:_TITLE_ROWS]):
        entries = list(_under(heading, content, name))
    else:
        entries = list(_unheaded(_with_counts_apart(rows, features), name, counted))
    if not entries:
        raise UserError(f"{name} has no words. Put one on each line.")
    words, counts = [], []
    for line, word, count_text in entries:
        try:
            words.append(split_word(word, features))
            counts.append(_count(count_text) if counted and count_text is not None else 1)
        except UserError as error:
            raise UserError(f"{name}:{line}: {error}") from None
    lines, written, _ = zip(*entries, strict=True)
    return WordList(written, tuple(words), tuple(counts), lines)


def split_word(word: str, features: Features) -> Units:
    """Spaces stand between segments. A word with none is split by longest match."""
    segments = features.split_spaced(word) if len(word.split()) > 1 else features.split(word)
    if not segments:
        raise UserError("a word is missing. Fill it in, or delete the row.")
    if len(segments) > MAX_SEGMENTS:
        raise UserError(
            f"“{word:.30}…” has more than {MAX_SEGMENTS} segments. Put one word on each line."
        )
    return tuple(segments)


def checked_word(word: str | Sequence[str], features: Features) -> Units:
    """A word as written in a list, or as its segments or syllables."""
    if isinstance(word, str):
        return split_word(word, features)
    pieces = ([piece] if piece in features.rows else features.split(piece) for piece in word)
    return tuple(chain.from_iterable(pieces))


def _rows(content: bytes, name: str | Path) -> Iterator[tuple[int, Sequence[str]]]:
    if is_workbook(content):
        yield from enumerate(sheet_rows(content, name, None), 1)
        return
    text = decode_text(content, name)
    delimiter = max("\t;,", key=text.count)
    for line, row in enumerate(io.StringIO(text, newline=None), 1):
        try:
            cells = next(csv.reader([row.rstrip()], delimiter=delimiter, skipinitialspace=True))
        except csv.Error:
            raise UserError(f"{name}:{line}: this line is too long for a word.") from None
        yield line, [cell.strip() for cell in cells]


def _word_heading(top: _Rows) -> str | None:
    for index, (_, cells) in enumerate(top):
        # Further down a plain list, `form` or `item` is a word like any other.
        if index == 0 or sum(map(bool, cells)) > max(1, sum(map(bool, top[0][1]))):
            named = set(map(column_name, cells))
            if heading := next((each for each in WORD_HEADINGS if each in named), None):
                return heading
    return None


def _under(heading: str, content: bytes, name: str | Path) -> Iterator[_Entry]:
    table = parse_table(content, name, needs=[heading])
    counts = next((each for each in COUNT_HEADINGS if each in table.columns), None)
    for line, row in zip(table.lines, table.rows, strict=True):
        cells = dict(zip(table.columns, row, strict=True))
        yield _Entry(line, cells[heading], cells[counts] if counts else None)


def _with_counts_apart(rows: _Rows, features: Features) -> _Rows:
    """A count may follow a mere space, if every line has one and they cannot be segments."""
    split = [(line, "\t".join(cells).strip().rsplit(maxsplit=1)) for line, cells in rows]
    are_counts = all(len(cells) == 2 and cells[1].isdigit() for _, cells in split)
    is_plain = not any(any(cells[1:]) for _, cells in rows)
    if is_plain and are_counts and not all(cells[1] in features.rows for _, cells in split):
        return split
    return rows


def _unheaded(rows: _Rows, name: str | Path, counted: bool) -> Iterator[_Entry]:
    has_counts = any(any(cells[1:2]) for _, cells in rows)
    for line, (word, *others) in rows:
        is_odd = any(others[1:]) or (any(others) and not others[0][:1].isdigit())
        # A test list may have notes, but a lone row is more likely a list written sideways.
        if is_odd and (counted or len(rows) == 1):
            raise UserError(
                f"{name}:{line}: this row has more than a word and its count. Put one word on "
                "each line, or name the columns `word` and `count` in the first row."
            )
        yield _Entry(line, word, "".join(others[:1]) if has_counts else None)


def _count(text: str) -> int:
    if not _WHOLE_NUMBER.fullmatch(text) or float(text) % 1 or float(text) > MAX_COUNT:
        raise UserError(
            f"the count should be a whole number from 0 to {MAX_COUNT}, not “{text:.30}”."
        )
    return int(float(text))
