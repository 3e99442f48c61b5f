"""What a learner is trained on: a corpus, a word list or plain strings, brought to one form."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Union

import numpy as np

from bidaku.errors import UserError
from bidaku.language.corpus import Corpus, ranges
from bidaku.language.english import counted
from bidaku.language.features import Features
from bidaku.language.phones import phones
from bidaku.language.segmentation import Segmentation, Units

if TYPE_CHECKING:
    from bidaku.language.word_lists import WordList

Item = str | Sequence[str]
"""A word or an utterance, as text or as its units."""
Exposure = Union[Corpus, "WordList", Mapping[Any, float], Iterable[Item]]

MAX_REPEATED_UNITS = 20_000_000


class CorpusExposure:
    """Utterances in the order in which they were heard."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus.training()
        if not len(self.corpus):
            raise UserError("There are no utterances to learn from.")

    def __str__(self) -> str:
        return counted(len(self.corpus), "utterance")

    def units_of(self, item: Item) -> Units:
        """Split a test item at its dots and spaces, and then into units like the corpus's."""
        if not isinstance(item, str):
            return tuple(item)
        return tuple(
            unit for piece in item.replace(".", " ").split() for unit in self._split(piece)
        )

    def _split(self, piece: str) -> Units:
        known = self._known.findall(piece)
        if known == [piece]:
            return (piece,)
        if all(len(phones(unit)) == 1 for unit in self.corpus.alphabet):
            return phones(piece)
        return tuple(known) if "".join(known) == piece else (piece,)

    @cached_property
    def _known(self) -> re.Pattern[str]:
        longest_first = sorted(self.corpus.alphabet, key=len, reverse=True)
        return re.compile("|".join(map(re.escape, longest_first)))


class ListExposure:
    """Words as segments of a feature table, each with how often it was heard."""

    def __init__(self, words: Exposure, features: Features) -> None:
        from bidaku.language.word_lists import checked_word

        self.units_of = partial(checked_word, features=features)
        self._entries = [(self.units_of(word), count) for word, count in _counted(words)]
        self.counts: dict[Units, float] = {}
        for word, count in self._entries:
            self.counts[word] = self.counts.get(word, 0) + count

    def __str__(self) -> str:
        return counted(len(self.counts), "word")

    @cached_property
    def corpus(self) -> Corpus:
        return _repeated(self._entries)


def corpus_of(exposure: Exposure) -> Corpus:
    return exposure if isinstance(exposure, Corpus) else _repeated(_counted(exposure))


def _counted(exposure: Any) -> list[tuple[Item, float]]:
    """Return each item that was heard at all, with its count."""
    from bidaku.language.word_lists import MAX_COUNT, WordList

    if isinstance(exposure, str):
        raise UserError("Give the training words or utterances as a list, not as one text.")
    if isinstance(exposure, WordList):
        entries: list[Any] = list(zip(exposure.words, exposure.counts, strict=True))
    else:
        entries = (
            [*exposure.items()] if isinstance(exposure, Mapping) else [(x, 1) for x in exposure]
        )
    for item, count in entries:
        if not 0 <= count <= MAX_COUNT:
            raise UserError(
                f"The count of “{item}” should be from 0 to {MAX_COUNT:,}, not {count}."
            )
    if not (heard := [(item, count) for item, count in entries if count]):
        raise UserError("There are no words to learn from, or all their counts are 0.")
    return heard


def _repeated(entries: Sequence[tuple[Item, float]]) -> Corpus:
    """Go through the items again and again, until each has been heard as often as its count."""
    once, counts = _parsed([item for item, _ in entries]), np.array([n for _, n in entries], float)
    if (counts == 1).all():
        return once
    if (counts % 1).any() or counts @ np.diff(once.offsets) > MAX_REPEATED_UNITS:
        raise UserError(
            "This learner hears each word as often as its count, so the counts must be whole "
            f"numbers that make at most {MAX_REPEATED_UNITS:,} units. Round them, scale them "
            "down, or leave them out."
        )
    times = counts.astype(np.int64)
    rounds = ranges(np.zeros_like(times), times)
    order = np.repeat(np.arange(len(times)), times)[np.argsort(rounds, kind="stable")]
    return once.select(order, np.zeros(len(order), np.bool_))


def _parsed(items: Sequence[Item]) -> Corpus:
    """Read items that are all written as `bi.da ku.pa`, as `bi da ku pa`, or as `bidakupa`.

    The first has syllables and the true words, the second has units, and the third has phones.
    """
    text = "".join(each.strip() for each in items if isinstance(each, str))
    if "." in text:
        written = (each if isinstance(each, str) else ".".join(each) for each in items)
        return Corpus.of_segmented([*map(Segmentation.parse, written)])
    split = str.split if " " in text else phones
    units = [tuple(split(each.strip()) if isinstance(each, str) else each) for each in items]
    if () in units:
        raise UserError(f"Training item {units.index(()) + 1} is empty. Leave it out.")
    return Corpus.of(units)
