"""Distinctive features: a small table of our own, or the user's."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Self

from bidaku.errors import UserError
from bidaku.language.phones import STRESS, is_vowel, normalise, phones
from bidaku.options import suggest
from bidaku.tables import Table, column_name, csv_chunks, parse_table, read_table

Bundle = Mapping[str, str]
"""Feature values, such as `{"back": "+"}`."""

_VOWELS = "i y ɯ u ɪ ʏ ʊ e ø ɤ o ɛ œ ʌ ɔ æ a ɑ ə ɝ aɪ aʊ ɔɪ eɪ oʊ"
_APPROXIMANTS = "l r ɾ ɹ j w"
_NASALS = "m n ɲ ŋ"
_FRICATIVES = "f v θ ð s z ʃ ʒ x ɣ"
_STOPS = "p b t d k g q tʃ dʒ"
_SEGMENTS = f"{_STOPS} ʔ {_FRICATIVES} h {_NASALS} {_APPROXIMANTS} {_VOWELS}"
# Each feature with the segments that are + for it. All others are -.
_BUILT_IN = {
    "syllabic": _VOWELS,
    "consonantal": f"{_STOPS} {_FRICATIVES} {_NASALS} l r ɾ",
    "sonorant": f"{_NASALS} {_APPROXIMANTS} {_VOWELS}",
    "continuant": f"{_FRICATIVES} h l r ɹ j w {_VOWELS}",
    "nasal": _NASALS,
    "lateral": "l",
    "rhotic": "r ɾ ɹ ɝ",
    "strident": "s z ʃ ʒ tʃ dʒ",
    "voice": f"b d g dʒ v ð z ʒ ɣ {_NASALS} {_APPROXIMANTS} {_VOWELS}",
    "labial": "p b f v m w",
    "coronal": "t d tʃ dʒ θ ð s z ʃ ʒ n ɲ l r ɾ ɹ",
    "anterior": "t d θ ð s z n l r ɾ",
    "dorsal": "k g q x ɣ ŋ j w",
    "high": "k g x ɣ ŋ j w i y ɯ u ɪ ʏ ʊ",
    "low": "æ a ɑ aɪ aʊ",
    "back": "k g q x ɣ ŋ w ɯ u ʊ ɤ o ʌ ɔ a ɑ ə ɝ aɪ aʊ ɔɪ oʊ",
    "round": "w y u ʏ ʊ ø o œ ɔ aʊ ɔɪ oʊ",
    "tense": "i y ɯ u e ø ɤ o a eɪ oʊ",
    "central": "ə ɝ",
    "diphthong": "aɪ aʊ ɔɪ eɪ oʊ",
}
SEGMENT_HEADINGS = ("segment", "phone", "phoneme", "symbol", "ipa")
NOTE_HEADINGS = re.compile("(note|comment|remark|example|description)s?")
_VOWEL_FEATURES = ("syllabic", "syll", "syl", "vowel")
_SIGNS = {
    **dict.fromkeys(["+", "yes", "y", "true", "1", "+1"], "+"),
    **dict.fromkeys(["-", "−", "–", "no", "n", "false", "-1"], "-"),
    "": "0",
}
_WORDLESS_SIGNS = {"−": "-", "–": "-", "": "0"}


@dataclass(frozen=True, eq=False)
class Features:
    rows: Mapping[str, Bundle]
    """Each segment's values: `+`, `-`, `0` for unspecified, or a word such as `labial`."""

    def __post_init__(self) -> None:
        owners: dict[frozenset[tuple[str, str]], str] = {}
        for segment, row in self.rows.items():
            if (owner := owners.setdefault(frozenset(row.items()), segment)) != segment:
                raise UserError(_twins(segment, owner))

    @classmethod
    def from_table(cls, table: Table, file: str) -> Self:
        """The segments are in a column named as such, or else the first. The rest are features."""
        own = next((i for i, name in enumerate(table.columns) if name in SEGMENT_HEADINGS), 0)
        names = {i: name for i, name in enumerate(table.columns) if i != own}
        names = {i: name for i, name in names.items() if not NOTE_HEADINGS.fullmatch(name)}
        if not names or not table.rows:
            raise UserError(f"{file} needs a column of segments, then a column for each feature.")
        if table.columns[own] in ("feature", "features"):
            raise UserError(f"{file} has a row for each feature. Give it a row for each segment.")
        columns = list(_columns(table, names, file))
        rows: dict[str, Bundle] = {}
        owners: dict[tuple[str, ...], str] = {}
        for line, row, values in zip(
            table.lines, table.rows, zip(*columns, strict=True), strict=True
        ):
            segment = normalise(row[own])
            if not segment or segment in rows:
                raise UserError(f"{file}:{line}: the segment “{segment}” is blank or listed twice.")
            if owners.setdefault(values, segment) != segment:
                raise UserError(f"{file}:{line}: {_twins(segment, owners[values])}")
            rows[segment] = dict(zip(names.values(), values, strict=True))
        return cls(rows)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(next(iter(self.rows.values())))

    def as_text(self) -> str:
        """The table as CSV, which `features_from_text` reads."""
        rows = ([segment, *row.values()] for segment, row in self.rows.items())
        return b"".join(csv_chunks(["segment", *self.names], rows)).decode("utf-8-sig")

    def name(self, written: str) -> str:
        if (name := column_name(written)) not in self.names:
            raise UserError(f"there is no feature `{written}`. {suggest(name, self.names)}")
        return name

    def is_vowel(self, segment: str) -> bool:
        """By the feature `syllabic` if the table has it, and otherwise by the IPA."""
        row = self.rows.get(segment, {})
        value = next((row[name] for name in _VOWEL_FEATURES if name in row), None)
        return is_vowel(segment) if value is None else value == "+"

    def bundle(self, text: str) -> Bundle:
        """From `+voice -nasal` or `place=labial`, with or without square brackets."""
        bundle: dict[str, str] = {}
        for part in text.strip("[] ").replace(",", " ").split():
            name, equals, value = part.partition("=")
            if not equals:
                name, value = part[1:], _SIGNS.get(part[0], part[0])
                if value not in "+-0" or part[0].isalnum() != (value == "0"):
                    raise UserError(f"“{part}” needs a value, as in +{part} or -{part}.")
            if bundle.setdefault(self.name(name), value.lower()) != value.lower():
                raise UserError(f"“{text:.60}” gives `{name}` two values. Remove one.")
        return bundle

    def matching(self, bundle: Bundle) -> frozenset[str]:
        return frozenset(s for s, row in self.rows.items() if bundle.items() <= row.items())

    def changed(self, segment: str, bundle: Bundle) -> str | None:
        """The segment with these values overwritten, if the table has one."""
        return next(iter(self.matching({**self.rows[segment], **bundle})), None)

    def split(self, form: str) -> list[str]:
        """A form's segments, longest first. Dots, spaces and stress marks are passed over."""
        pieces = re.split(rf"[.\s{STRESS}]", normalise(form))
        segments = [segment for piece in pieces for segment in self._segment.findall(piece)]
        self.require(segments, form)
        return segments

    def split_spaced(self, form: str) -> list[str]:
        """The segments of a form that has a space between each and the next."""
        pieces = (p if p in self.rows else p.strip(f".{STRESS}") for p in normalise(form).split())
        segments = [piece for piece in pieces if piece]
        if unknown := next((each for each in segments if each not in self.rows), None):
            raise UserError(
                f"“{unknown:.60}” in “{form:.60}” is not in the feature table. Put a space after "
                "every segment or after none, or give a table of your own that has it."
            )
        return segments

    def require(self, segments: Iterable[str], form: str) -> None:
        for segment in segments:
            if segment not in self.rows:
                whole = next((p for p in phones(form) if segment in p), segment)
                raise UserError(
                    f"“{whole}” in “{form:.60}” is not in the feature table. "
                    "Use another symbol, or give a table of your own that has it."
                )

    @cached_property
    def _segment(self) -> re.Pattern[str]:
        return re.compile(
            "|".join([*map(re.escape, sorted(self.rows, key=len, reverse=True)), "."])
        )


def read_features(path: str | Path) -> Features:
    return Features.from_table(read_table(path), str(path))


@lru_cache(maxsize=32)
def features_from_text(text: str, name: str) -> Features:
    return Features.from_table(parse_table(text.encode(), name, exported=True), name)


def _twins(segment: str, other: str) -> str:
    return f"“{segment}” has the same features as “{other}”. Add a feature that tells them apart."


def _columns(table: Table, places: Iterable[int], file: str) -> Iterator[list[str]]:
    """0 is minus in a column of 0 and 1, unless the table writes minus as -1."""
    written = {
        table.columns[i]: [
            row[i].lower().removeprefix("'").removesuffix(".0") for row in table.rows
        ]
        for i in places
    }
    zero_is_minus = not any("-1" in values for values in written.values())
    for name, values in written.items():
        found = set(values)
        is_binary = found <= {*_SIGNS, "0"}
        signs = _SIGNS if is_binary else _WORDLESS_SIGNS
        if zero_is_minus and found <= {"0", "1"} and "1" in found:
            signs = {**signs, "0": "-"}
        column = [signs.get(value, value) for value in values]
        has_signs = "+" in values
        for line, value in zip(table.lines, column, strict=True):
            # A slip would pass for a third value, and leave its segment out of both classes.
            if value not in ("+", "-", "0") and (has_signs or value.startswith("#")):
                raise UserError(
                    f"{file}:{line}: `{name}` should be +, -, or 0 for unspecified, not "
                    f"“{value:.30}”."
                )
        yield column


@cache
def built_in_features() -> Features:
    members = {name: segments.split() for name, segments in _BUILT_IN.items()}
    return Features(
        {
            segment: {name: "+" if segment in members[name] else "-" for name in members}
            for segment in _SEGMENTS.split()
        }
    )
