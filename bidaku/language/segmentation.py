"""An utterance with word boundaries, and its notation: `bi.da ku.pa.do`."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Self

from bidaku.errors import UserError
from bidaku.language.phones import dotted, without_stress, without_voice

Units = tuple[str, ...]


@dataclass(frozen=True)
class Segmentation:
    units: Units
    cuts: tuple[int, ...] = ()
    """Ascending. A cut at k is a word boundary between `units[k - 1]` and `units[k]`."""

    @classmethod
    def parse(cls, text: str) -> Self:
        words = [word.split(".") for word in text.split()]
        units = tuple(unit for word in words for unit in word)
        if not units or not all(units):
            raise UserError(
                f"“{text:.60}” has an empty syllable. "
                "Write dots between syllables and spaces between words: bi.da ku.pa.do"
            )
        return cls(units, tuple(accumulate(map(len, words[:-1]))))

    @property
    def words(self) -> tuple[Units, ...]:
        edges = (0, *self.cuts, len(self.units))
        return tuple(self.units[start:end] for start, end in pairwise(edges))

    def __str__(self) -> str:
        return " ".join(".".join(word) for word in self.words)

    def __repr__(self) -> str:
        text = str(self)
        return f"<Segmentation: {text:.200}{'…' * (len(text) > 200)}>"


def require_dots(syllables: Iterable[str]) -> None:
    """Refuse a syllable that is plainly several, for a setting that would take it for one."""
    for syllable in dict.fromkeys(syllables):
        if "." in (divided := dotted(syllable)):
            raise UserError(
                f"“{without_stress(without_voice(syllable)):.60}” has no dots between its "
                f"syllables, so it would count as one. Put them in every form: {divided:.60}"
            )
