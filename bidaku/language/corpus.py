"""Utterances as flat integer arrays, the form that learners and scores work on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from bidaku.language.segmentation import Segmentation, Units

WordEnds = NDArray[np.bool_]
"""One flag for each unit of a corpus, true where a word ends (so at every utterance's end)."""


@dataclass(frozen=True, eq=False)
class Corpus:
    units: NDArray[np.int32]
    """Indices into `alphabet`, which is in order of first appearance."""
    offsets: NDArray[np.int64]
    """Utterance i is `units[offsets[i]:offsets[i + 1]]`, and is never empty."""
    alphabet: Units
    probes: NDArray[np.bool_]
    """For each utterance: true if a learner is only asked about it, and must not learn from it."""
    gold: WordEnds | None = None
    """The true word ends, where they are known. Only a supervised learner is shown them."""

    @classmethod
    def of(cls, utterances: Sequence[Units], probes: Sequence[bool] | None = None) -> Self:
        if not all(utterances):
            raise ValueError("An utterance needs at least one unit.")
        ids: dict[str, int] = {}
        units = [ids.setdefault(unit, len(ids)) for utterance in utterances for unit in utterance]
        return cls(
            np.array(units, np.int32),
            np.cumsum([0, *map(len, utterances)], dtype=np.int64),
            tuple(ids),
            np.array([False] * len(utterances) if probes is None else probes, np.bool_),
        )

    @classmethod
    def of_segmented(
        cls, utterances: Sequence[Segmentation], probes: Sequence[bool] | None = None
    ) -> Self:
        corpus = cls.of([each.units for each in utterances], probes)
        return replace(corpus, gold=word_ends(utterances))

    def select(self, utterances: NDArray[np.int64], probes: NDArray[np.bool_]) -> Self:
        """Those utterances, in that order, with only the units that they have in the alphabet."""
        lengths = np.diff(self.offsets)[utterances]
        offsets = np.concatenate(([0], np.cumsum(lengths)))
        places = np.repeat(self.offsets[utterances] - offsets[:-1], lengths) + np.arange(
            offsets[-1]
        )
        found, first = np.unique(self.units[places], return_index=True)
        kept = found[np.argsort(first)]
        renumbered = np.zeros(len(self.alphabet), np.int32)
        renumbered[kept] = np.arange(len(kept))
        return type(self)(
            renumbered[self.units[places]],
            offsets,
            tuple(self.alphabet[unit] for unit in kept),
            probes,
            None if self.gold is None else self.gold[places],
        )

    def __len__(self) -> int:
        return len(self.probes)

    def segmentation(self, index: int, ends: WordEnds) -> Segmentation:
        start, stop = self.offsets[index : index + 2]
        return Segmentation(
            tuple(self.alphabet[unit] for unit in self.units[start:stop].tolist()),
            tuple((np.flatnonzero(ends[start : stop - 1]) + 1).tolist()),
        )


def word_ends(segmentations: Iterable[Segmentation]) -> WordEnds:
    flags: list[bool] = []
    for segmentation in segmentations:
        start = len(flags)
        flags += [False] * len(segmentation.units)
        for end in (*segmentation.cuts, len(segmentation.units)):
            flags[start + end - 1] = True
    return np.array(flags, np.bool_)
