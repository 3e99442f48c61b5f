"""What every format is read into, and what a platform declares about its rows."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import pandas as pd

from bidaku.errors import UserError
from bidaku.language.english import abridged
from bidaku.notes import note
from bidaku.options import suggest
from bidaku.tables import column_name, missing_values

# A platform marks its rows in these columns. No file's column has a capital in its name.
ASIDE = "Aside"
"""Why a row is no response, as a plural noun phrase; blank for a response."""
HEADINGS = "rows of headings or footers"
"""The reason for setting aside rows that nobody could want back."""
TRIAL = "Trial"
"""The same for all the rows that one trial wrote."""
KIND = "Kind"
"""The screen or element of the trial that wrote a row."""
PERSON = "Person"
"""Whose row it is, as far as the platform knows."""
MARKS = (ASIDE, TRIAL, KIND, PERSON)
FILE, SUBMISSION = "data_file", "submission"
"""Columns that are added, for users to choose rows or participants by."""


@dataclass(frozen=True, eq=False)
class Platform:
    name: str
    recognises: Callable[[pd.DataFrame], bool]
    """Whether a table is this platform's, by its columns and its first two rows."""
    tidied: Callable[[pd.DataFrame], pd.DataFrame]
    """The table with plain values in its cells, and its rows marked."""
    person: str = "each list of trials"
    """What `PERSON` is, for a note."""
    has_ids: bool = False
    """Whether `PERSON` is an ID of the platform's. Otherwise it counts from 1 in each file."""
    knows_people: bool = False
    """Whether the platform gives out the IDs itself, so that two people never share one."""
    aside_columns: Sequence[str] = ()
    """A user who chooses rows by one of these gets those that are usually set aside."""
    kind_columns: Sequence[str] = ()
    """What tells one trial's rows apart, with the most useful to choose them by first."""
    roles: Mapping[str, str] = field(default_factory=dict)
    """For `response` and `correct`, a pattern for the platform's own names."""
    check: Callable[["PlatformResults"], None] = lambda _: None
    """Refuse rows that would give a wrong result."""
    remarks: Callable[[pd.DataFrame], Iterable[str]] = lambda _: ()
    """What to point out about the rows that are used."""


TABLE = Platform("", lambda _: True, lambda frame: frame)


@dataclass(frozen=True, eq=False)
class PlatformResults:
    """Another program's results, as one table of text."""

    path: str
    frame: pd.DataFrame
    """Its index says where each row came from, as `line` 12 or `record` 3 of s01.json."""
    platform: Platform = TABLE
    sources: Mapping[str, str] = field(default_factory=dict)
    """For a column that was renamed or supplied, where it is from."""
    given: Collection[str] = ()
    """The columns that were read, before any was renamed or supplied."""
    notes: Sequence[str] = ()
    """What to say beside a result, such as the values that were not recoded."""

    @property
    def columns(self) -> list[str]:
        return [name for name in self.frame.columns if name not in MARKS]

    def holding(self, frame: pd.DataFrame) -> Self:
        return replace(self, frame=frame)

    def place(self, label: Hashable) -> str:
        """Return where a row is, for the start of a message."""
        if self.frame.index.name == "line" and not isinstance(label, str):
            return f"{self.path}:{label}"
        return f"{self.path}, {self.frame.index.name} {label}"

    def column(self, name: str) -> str:
        """Return the column that a user means by `name`."""
        if found := find_column(name, self.columns):
            return found
        raise UserError(f"{self.path} has no column `{column_name(name)}`. {self.hint(name)}")

    def hint(self, name: str) -> str:
        """Return the remedy for a column that is not there."""
        hint = suggest(column_name(name), self.columns)
        if not hint.startswith("Did you mean"):
            hint = f"It has: {abridged(self.columns, 40)}."
        if PERSON in self.frame and "participant" not in (*self.columns, name):
            return f"{hint} `participant` stands for {self.person}."
        return hint

    @property
    def person(self) -> str:
        """What `PERSON` is, for a message."""
        if FILE in self.frame and self.frame[PERSON].equals(self.frame[FILE]):
            return "each file's name"
        return self.platform.person

    def note_columns(self, used: Iterable[str], others: str = "Not used") -> None:
        taken = list(dict.fromkeys(used))
        named = [f"{x} (from {self.sources[x]})" if x in self.sources else x for x in taken]
        sources = [self.sources.get(name) for name in taken]
        left = [name for name in self.columns if name not in (*taken, *sources)]
        rest = f" {others}: {abridged(left, 12)}." if left else ""
        note(f"{self.path}: the columns used are {', '.join(named)}.{rest}")


def find_column(name: str, columns: Collection[str]) -> str | None:
    """Find the one column with these letters, so that R's `Zone.Type` finds `zone_type`."""
    if (name := column_name(name)) in columns:
        return name
    alike = [each for each in columns if _letters(each) == _letters(name)]
    return alike[0] if len(alike) == 1 else None


def _letters(name: str) -> str:
    return re.sub(r"(?<!\d)[\W_]+|[\W_]+(?!\d)", "", name)


def is_missing(column: pd.Series) -> pd.Series:
    return column.isin(missing_values(column.unique()))


def cells(frame: pd.DataFrame, *names: str) -> pd.Series:
    """Return the first of these columns that the table has, or else blanks."""
    found = next((name for name in names if name in frame), None)
    return frame[found] if found else pd.Series("", frame.index, object)


def joined(frame: pd.DataFrame, names: Iterable[str]) -> pd.Series:
    """Return each row's values in those of these columns that the table has, as one text."""
    present = [frame[name].tolist() for name in names if name in frame]
    texts = [" ".join(filter(None, row)) for row in zip(*present, strict=True)]
    return pd.Series(texts or "", frame.index, object)


def concatenated(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Stack the tables, matching their columns by name."""
    columns = list(dict.fromkeys(name for frame in frames for name in frame.columns))
    aligned = [frame.reindex(columns=columns, fill_value="").astype(object) for frame in frames]
    return pd.concat(aligned)


def clean(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip()


def with_column_names(frame: pd.DataFrame, path: str) -> pd.DataFrame:
    """Spell the headings as every table's are, and number those that then share a name.

    None of them keeps the plain name, so that nobody gets one of two columns by chance.
    """
    kept: list[tuple[str, int]] = []
    places: dict[str, list[int]] = {}
    values = frame.to_numpy()
    for place, heading in enumerate(frame.columns):
        name = column_name(heading)
        if not name and not values[:, place].any():
            continue
        name = name or f"column_{place + 1}"
        if not any((values[:, place] == values[:, x]).all() for x in places.get(name, ())):
            places.setdefault(name, []).append(place)
            kept.append((name, place))
    counts = Counter[str]()
    names = []
    for name, _ in kept:
        if len(places[name]) == 1:
            names.append(name)
            continue
        counts[name] += 1
        while f"{name}_{counts[name]}" in places:
            counts[name] += 1
        names.append(f"{name}_{counts[name]}")
    if numbered := [new for new, (old, _) in zip(names, kept, strict=True) if new != old]:
        note(f"{path}: columns that share a name were numbered in order: {abridged(numbered)}.")
    return pd.DataFrame(values[:, [place for _, place in kept]], frame.index, names, object)
