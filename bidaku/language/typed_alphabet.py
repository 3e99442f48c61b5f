"""The letters or syllables that an answer may be typed in. The browser's side is `alphabet.js`."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from bidaku.errors import UserError
from bidaku.language.english import comma_separated
from bidaku.language.phones import STRESS_MARKS, is_vowel
from bidaku.language.segmentation import Units

MOST_UNITS = 200
_RANGE = re.compile(r"(\w)-(\w)")
_PUNCTUATION = "'’-"


def read_units(written: Sequence[str]) -> Units:
    """Return the units of an alphabet: a list of them, or one text with all its letters.

    >>> read_units(["a-cé "]), read_units(["ka", "ki", "space"])
    (('a', 'b', 'c', 'é', ' '), ('ka', 'ki', ' '))
    """
    units = [unicodedata.normalize("NFC", each) for each in written]
    if len(units) == 1 and "," in units[0]:
        units = comma_separated(units[0])
    units = [" " if each == "space" else each for each in units if each]
    is_one_text = len(units) - units.count(" ") == 1
    split = (_letters(x) if is_one_text or _RANGE.fullmatch(x) else [x] for x in units)
    units = [*dict.fromkeys(unit for each in split for unit in each)]
    for unit in units:
        if unit != " " and (odd := next((x for x in unit if not _is_writable(x)), None)):
            raise UserError(
                f"“{odd}” (U+{ord(odd):04X}) cannot be in it. Use letters, digits, symbols such "
                "as ★, hyphens or apostrophes, and `space` for a space."
            )
    if "-" in (text := "".join(units)) and any(map(str.isdigit, text)):
        raise UserError("an answer such as `shape-3` would be a picture. Drop `-` or the digits.")
    if written and not 2 <= len({*units} - {" "}) <= MOST_UNITS:
        raise UserError(f"give from 2 to {MOST_UNITS} letters or syllables.")
    return tuple(units)


def _letters(text: str) -> list[str]:
    def spelt_out(found: re.Match[str]) -> str:
        first, last = map(ord, found.groups())
        if not 0 < last - first < MOST_UNITS:
            raise UserError(f"“{found[0]}” is no range of letters. Put a hyphen itself last.")
        return "".join(map(chr, range(first, last + 1)))

    letters: list[str] = []
    for each in _RANGE.sub(spelt_out, text):
        is_mark = letters and unicodedata.category(each)[0] == "M"
        letters.append(letters.pop() + each if is_mark else each)
    return letters


def _is_writable(character: str) -> bool:
    kind = unicodedata.category(character)
    is_sign = kind[0] in "LMN" or kind == "So" or character in _PUNCTUATION
    return is_sign and character not in STRESS_MARKS


@dataclass(frozen=True)
class TypedAlphabet:
    units: Units
    max_length: int
    """In characters."""

    def tidied(self, text: str) -> str:
        """Return the text with single spaces, only between words, and in the alphabet's case."""
        own = "".join(self.units)
        text = text.lower() if own.islower() else text.upper() if own.isupper() else text
        return " ".join(unicodedata.normalize("NFC", text).split())

    def problem_with(self, text: str) -> str:
        """Return why a tidied text cannot be an answer, or "" if it can."""
        if len(text) > self.max_length:
            return f"is longer than {self.max_length} characters"
        ends = {0}
        for start in range(len(text)):
            if start in ends:
                ends.update(start + len(x) for x in self.units if text.startswith(x, start))
        return "" if len(text) in ends else f"leaves the alphabet at “{text[max(ends) :]:.10}”"

    def salvaged(self, text: str) -> str:
        """Return as much of the text as can be typed."""
        if not self.problem_with(text := self.tidied(text)):
            return text
        kept = ""
        for unit in units_in(text, self.units):
            if len(kept + unit) > self.max_length:
                break
            kept += unit
        return self.tidied(kept)


def units_in(text: str, units: Sequence[str]) -> list[str]:
    """Return the units that are found in a text, trying the longest first."""
    return re.findall("|".join(map(re.escape, sorted(units, key=len, reverse=True))), text)


def syllables_from(units: Sequence[str]) -> list[str]:
    """Return what to make up a word from: each consonant with each vowel, or else the units."""
    units = [each for each in units if each != " "]
    vowels = [each for each in units if is_vowel(each.lower())]
    is_letters = all(len(each) == 1 for each in units)
    return [c + v for c in units if is_letters and c not in vowels for v in vowels] or units
