"""What the networks share: how a corpus is put to them, and how their evidence becomes cuts."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from bidaku.errors import UserError
from bidaku.language.corpus import Corpus, WordEnds
from bidaku.models.alphabet import check_alphabet
from bidaku.models.compiled import kernel
from bidaku.models.networks import MAX_ALPHABET
from bidaku.models.progress import report
from bidaku.models.reading import Reading

MAX_UPDATES = 50_000_000_000
"""The most weights times steps in one run, which is up to half a minute's work."""

_UPDATES_BETWEEN_REPORTS = 1_000_000_000
_RECENT_GAPS = 20
"""About how many gaps the average is over. A network's errors fall as it learns."""

Numbers = NDArray[np.int32]


class Listening(NamedTuple):
    """A corpus as a network hears it, with room for its answers."""

    units: Numbers
    """Numbered as they are first heard in training. A probe's new units take the next numbers,
    and give them back. So no number depends on what comes later, or on an earlier probe."""
    offsets: NDArray[np.int64]
    probes: NDArray[np.bool_]
    heard: NDArray[np.int64]
    """How many different units were in training before each utterance, and after the last."""
    evidence: NDArray[np.float64]
    familiarity: NDArray[np.float64]
    errors: NDArray[np.float64]
    """Room for the error at each gap of the present utterance."""

    @classmethod
    def of(cls, corpus: Corpus) -> Self:
        listening = cls(
            np.empty(len(corpus.units), np.int32),
            corpus.offsets,
            corpus.probes,
            np.zeros(len(corpus) + 1, np.int64),
            np.ones(len(corpus.units)),
            np.full(len(corpus), np.nan),
            np.empty(len(corpus.units)),
        )
        _number_units(corpus.units, np.full(len(corpus.alphabet), -1, np.int32), listening)
        return listening

    def size(self, alphabet: int | None) -> int:
        """Return how many units a network needs room for, which `alphabet` may fix."""
        size = alphabet or int(self.heard[-1])
        check_alphabet(size, self.heard[-1])
        return size

    def blocks(self, name: str, alphabet: int, updates: int) -> list[tuple[int, int]]:
        """Divide the utterances for reports of progress, given the updates at each step.

        Raise an error if the network would be too large, or take too long.
        """
        if alphabet > MAX_ALPHABET:
            raise UserError(
                f"`{name}` takes at most {MAX_ALPHABET:,} different units, and this input has "
                f"{alphabet:,}. Use smaller units, such as phones, or another learner."
            )
        work = updates * len(self.units)
        if work > MAX_UPDATES:
            raise UserError(
                f"`{name}` would update {updates:,} weights for each of {len(self.units):,} units, "
                f"and its limit is {MAX_UPDATES:,} updates in all. Use less input, fewer passes or "
                "different units, or another learner."
            )
        count = len(self.probes)
        size = 1 + count // (1 + work // _UPDATES_BETWEEN_REPORTS)
        return [(first, min(first + size, count)) for first in range(0, count, size)]

    def read(
        self,
        listen: Callable[[int, int], None],
        blocks: list[tuple[int, int]],
        threshold: float | None,
    ) -> Reading:
        """Have the network listen to each block of utterances, and cut where it found evidence."""
        for first, stop in blocks:
            report(first, len(self.probes))
            listen(first, stop)
        ends = self.evidence > (1 if threshold is None else threshold)
        ends[self.offsets[1:] - 1] = True
        if threshold is None:
            _cut_at_peaks(self, ends)
        return Reading(ends, self.familiarity).with_evidence(self.evidence)


@kernel
def _number_units(units: Numbers, numbers: Numbers, listening: Listening) -> None:
    for utterance in range(len(listening.probes)):
        start, stop = listening.offsets[utterance], listening.offsets[utterance + 1]
        count = heard = listening.heard[utterance]
        for place in range(start, stop):
            if numbers[units[place]] < 0:
                numbers[units[place]], count = count, count + 1
            listening.units[place] = numbers[units[place]]
        if listening.probes[utterance]:
            count = heard
            for place in range(start, stop):
                if listening.units[place] >= heard:
                    numbers[units[place]] = -1
        listening.heard[utterance + 1] = count


@kernel
def _cut_at_peaks(listening: Listening, ends: WordEnds) -> None:
    """A peak must pass the recent average, which is over training only."""
    evidence, average, gaps = listening.evidence, 0.0, 0
    for utterance in range(len(listening.probes)):
        first, stop = listening.offsets[utterance], listening.offsets[utterance + 1] - 1
        for gap in range(first, stop):
            before = evidence[gap - 1] if gap > first else 0.0
            after = evidence[gap + 1] if gap + 1 < stop else 0.0
            ends[gap] = evidence[gap] > max(average, before) and evidence[gap] >= after
            if not listening.probes[utterance]:
                gaps += 1
                average += (evidence[gap] - average) / min(gaps, _RECENT_GAPS)
