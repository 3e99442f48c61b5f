"""A corpus's text as tokens. Each distinct one is analysed once, which is what makes it fast."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import Self

import numpy as np
from numpy.typing import NDArray

from bidaku.errors import UserError
from bidaku.language.corpus import Corpus, ranges

_LINE_END = "\0"
_BLOCK = 1 << 16


@dataclass(frozen=True, eq=False)
class Tokens:
    name: str
    """Of the file."""
    types: tuple[str, ...]
    """In order of first appearance."""
    ids: NDArray[np.int32]
    lines: NDArray[np.int32]
    """For each token, its line in the file."""

    @classmethod
    def of(cls, text: str, name: str, separator: str) -> Self:
        known = defaultdict(count().__next__, {_LINE_END: -1})
        pieces = chain.from_iterable(
            split(block.replace("\n", f"{separator}{_LINE_END}{separator}"), separator)
            for block in _blocks(text)
        )
        ids = np.fromiter(map(known.__getitem__, pieces), np.int32)
        is_token = ids >= 0
        lines = np.cumsum(~is_token, dtype=np.int32)[is_token] + 1
        return cls(name, tuple(known)[1:], ids[is_token], lines)

    @property
    def counts(self) -> NDArray[np.int64]:
        return np.bincount(self.ids, minlength=len(self.types))

    def error(self, token: str, problem: str) -> UserError:
        line = self.lines[np.argmax(self.ids == self.types.index(token))]
        return UserError(f"{self.name}:{line}: “{token.strip():.60}” {problem}")

    def corpus(self, spellings: Sequence[Sequence[str]]) -> tuple[Corpus, NDArray[np.int32]]:
        """Given each type's units: a corpus with the tokens as words, and each utterance's line."""
        alphabet: dict[str, int] = defaultdict(count().__next__)
        spelled = np.fromiter(map(alphabet.__getitem__, chain.from_iterable(spellings)), np.int32)
        sizes = np.fromiter(map(len, spellings), np.int64)
        kept = (sizes > 0)[self.ids]
        ids, lines = self.ids[kept], self.lines[kept]
        if not len(ids):
            raise UserError(f"{self.name} is empty. It needs one utterance on each line.")
        lengths = sizes[ids]
        units = spelled[ranges((np.cumsum(sizes) - sizes)[ids], lengths)]
        stops = np.cumsum(lengths)
        gold = np.zeros(len(units), np.bool_)
        gold[stops - 1] = True
        last = np.append(lines[1:] != lines[:-1], True)
        offsets = np.concatenate(([0], stops[last]))
        probes = np.zeros(len(offsets) - 1, np.bool_)
        return Corpus(units, offsets, tuple(alphabet), probes, gold), lines[last]


def split(text: str, separator: str) -> list[str]:
    """A space stands for any white space, and an empty separator splits nothing."""
    if not separator:
        return [text]
    return text.split(None if separator == " " else separator)


def _blocks(text: str) -> Iterator[str]:
    """Whole lines, so that only a block's tokens are ever in memory as strings."""
    start = 0
    while start < len(text):
        stop = text.find("\n", start + _BLOCK) + 1 or len(text)
        yield text[start:stop]
        start = stop
