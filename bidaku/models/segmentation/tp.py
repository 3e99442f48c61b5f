"""Incremental transitional probability: Meylan et al. (2012), equation 1."""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from bidaku.language.corpus import Corpus
from bidaku.models.alphabet import utterance_of_each_unit
from bidaku.models.learner import Learner
from bidaku.models.reading import Reading
from bidaku.options import Options


class TpSettings(Options):
    threshold: float = Field(0.3, ge=0, le=1)
    """A boundary goes wherever the transitional probability is below this."""
    count_first: bool = True
    """Whether a sentence is counted before it is segmented, or only afterwards."""
    unseen: float = Field(0.0, ge=0, le=1)
    """The score, when placing boundaries, of a pair that has never been counted."""


TP = Learner(
    name="tp",
    title="Transitional probability",
    settings=TpSettings,
    kernel=f"{__name__}:read",
    free="threshold",
    grid=tuple(tenths / 10 for tenths in range(11)),
    random=False,
    other_grids={"unseen": (0, 0.5, 1)},
)


def read(corpus: Corpus, settings: TpSettings, rng: np.random.Generator) -> Reading:
    """TP(x→y) = c(xy) / Σz c(xz), where z may be the end of the sentence.

    A probe's familiarity is the product of its TPs: the probability that the language, having
    begun it, completes it.
    """
    last = corpus.offsets[1:] - 1
    units = corpus.units.astype(np.int64)
    sentence_end = len(corpus.alphabet)
    following = np.roll(units, -1)
    following[last] = sentence_end
    utterance = utterance_of_each_unit(corpus)
    counted = ~corpus.probes[utterance]
    pairs = units * (sentence_end + 1) + following
    pair_counts = _counts_so_far(pairs, utterance, counted, settings.count_first)
    unit_counts = _counts_so_far(units, utterance, counted, settings.count_first)
    tp = pair_counts / np.maximum(unit_counts, 1)

    ends = np.where(pair_counts > 0, tp, settings.unseen) < settings.threshold
    ends[last] = True
    # A word need not end its sentence; a lone unit must at least have been heard.
    tp[last] = unit_counts[last] > 0
    familiarity = np.multiply.reduceat(tp, corpus.offsets[:-1])
    return Reading(ends, np.where(corpus.probes, familiarity, np.nan))


def _counts_so_far(
    items: NDArray[np.int64], utterance: NDArray[np.int64], counted: NDArray[np.bool_], own: bool
) -> NDArray[np.int64]:
    """For each item, its counted tokens in earlier utterances, and in its own if `own`."""
    utterances = utterance.max(initial=0) + 1
    keys = items * utterances + utterance
    order = np.argsort(keys)
    keys = keys[order]
    running = np.concatenate(([0], np.cumsum(counted[order])))
    first = np.searchsorted(keys, items[order] * utterances)
    stop = np.searchsorted(keys, keys, "right" if own else "left")
    counts = np.empty_like(items)
    counts[order] = running[stop] - running[first]
    return counts
