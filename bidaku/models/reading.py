"""What a learner makes of a corpus."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from bidaku.language.corpus import Corpus, WordEnds


class Reading(NamedTuple):
    ends: WordEnds
    familiarity: NDArray[np.float64]
    """For each utterance: from 0 to 1 if it is a probe, NaN if not."""

    @classmethod
    def blank(cls, corpus: Corpus) -> Self:
        """For a learner to fill in: each utterance is one word, and none is judged."""
        ends = np.zeros(len(corpus.units), np.bool_)
        ends[corpus.offsets[1:] - 1] = True
        return cls(ends, np.full(len(corpus), np.nan))
