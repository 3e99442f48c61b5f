"""Incremental transitional probability (TP).

With c the counts so far, and z any unit or the end of the sentence,

    TP(x→y) = c(xy) / Σz c(xz).

A boundary goes wherever that is below the threshold, and the evidence for one is 1 − TP. A probe's
familiarity is the product of its TPs: the probability that the language, having begun it,
completes it.

In place of this forward TP it can use the backward one, c(xy) / c(y), or mutual information. That
is normalised to run from 0 to 1, with a half for independent units:

    MI(x, y) = (1 + log(P(xy) / (P(x)·P(y))) / −log P(xy)) / 2.

With `smoothing`, every pair starts from that count, as in the Dirichlet-multinomial TP of Frank,
Goldwater, Griffiths & Tenenbaum (2010). Without it, a TP is the same after ten sentences as after a
thousand, so hearing less hardly hurts.

Meylan, Kurumada, Börschinger, Johnson & Frank (2012). Modeling online word segmentation
performance in structured artificial languages. Proceedings of the Cognitive Science Society,
equation 1.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from bidaku.language.corpus import Corpus, once_per_corpus
from bidaku.models.alphabet import utterance_of_each_unit
from bidaku.models.learner import Learner
from bidaku.models.reading import Columns, Reading
from bidaku.models.segmentation.diphones import Diphones, NamedMeasure
from bidaku.options import Options


class TpSettings(Options):
    threshold: float = Field(0.3, ge=0, le=1)
    """A boundary goes wherever the transitional probability is below this."""
    count_first: bool = True
    """Whether a sentence is counted before it is segmented, or only afterwards."""
    unseen: float = Field(0.0, ge=0, le=1)
    """The score, when placing boundaries, of a pair that has never been counted."""
    measure: NamedMeasure = "ftp"
    """Forward or backward transitional probability, or normalised mutual information."""
    smoothing: float = Field(0.0, ge=0, le=1e6)
    """The count that every pair of units starts from. The higher it is, the slower learning is."""


TP = Learner(
    name="tp",
    title="Transitional probability",
    settings=TpSettings,
    kernel=f"{__name__}:read",
    free="threshold",
    grid=tuple(tenths / 10 for tenths in range(11)),
    random=False,
    other_grids={"unseen": (0, 0.5, 1), "smoothing": (0, 0.5, 2, 8, 32)},
    # The smoothing, and the share of the input, are those of Frank et al.'s limited TP.
    own_limits=({"attention": 0.04, "smoothing": 32},),
)


class _Counts(NamedTuple):
    """For each unit and the one after it, as counted by then."""

    pairs: NDArray[Any]
    first: NDArray[Any]
    second: NDArray[Any]
    units: Any

    def smoothed(self, smoothing: float, symbols: Any) -> "_Counts":
        pairs, first, second, units = self
        each = smoothing * symbols
        return _Counts(pairs + smoothing, first + each, second + each, units + each * symbols)

    def scores(self, measure: str) -> NDArray[np.float64]:
        pairs, first, second, units = self
        with np.errstate(divide="ignore", invalid="ignore"):
            if measure == "mi":
                normalised = np.log(pairs * units / (first * second)) / np.log(units / pairs)
                scores = np.clip((1 + np.nan_to_num(normalised)) / 2, 0, 1)
            else:
                scores = pairs / (first if measure == "ftp" else second)
        return np.where(pairs > 0, scores, 0.0)


def read(corpus: Corpus, settings: TpSettings, rng: np.random.Generator) -> Reading:
    last, counts = corpus.offsets[1:] - 1, _COUNTS[settings.count_first](corpus)
    # A word need not end its sentence; a lone unit must at least have been heard.
    may_end = (counts.first[last] > 0) | (corpus.lengths > 1)
    if settings.smoothing:
        counts = counts.smoothed(settings.smoothing, _symbols(corpus))
    tp = counts.scores(settings.measure)
    cohesion = np.where(counts.pairs > 0, tp, settings.unseen)
    ends, evidence = cohesion < settings.threshold, 1 - cohesion
    ends[last] = evidence[last] = True
    tp[last] = may_end
    familiarity = np.multiply.reduceat(tp, corpus.offsets[:-1])
    reading = Reading(ends, np.where(corpus.probes, familiarity, np.nan)).with_evidence(evidence)
    return reading.with_state(lambda: _final_counts(corpus.training(), settings))


def _symbols(corpus: Corpus) -> NDArray[np.int64]:
    """Return, for each unit, how many things could follow it: the end, and any unit heard by then.

    A probe's own new units are not counted, or they would outweigh what has been learned.
    """
    utterance = utterance_of_each_unit(corpus)
    counted, first = ~corpus.probes[utterance], np.full(len(corpus.alphabet), len(corpus))
    np.minimum.at(first, corpus.units[counted], utterance[counted])
    return np.asarray(1 + np.bincount(first, minlength=len(corpus)).cumsum()[utterance])


def _pair_keys(corpus: Corpus) -> NDArray[np.int64]:
    """Return a number for each unit with what follows it, which may be the sentence's end."""
    units, sentence_end = corpus.units.astype(np.int64), len(corpus.alphabet)
    following = np.empty_like(units)
    following[:-1], following[corpus.offsets[1:] - 1] = units[1:], sentence_end
    return units * (sentence_end + 1) + following


def _counted(corpus: Corpus, own: bool) -> _Counts:
    utterance = utterance_of_each_unit(corpus)
    counted, lengths = ~corpus.probes[utterance], corpus.lengths * ~corpus.probes
    pairs = _counts_so_far(_pair_keys(corpus), utterance, counted, own)
    units = _counts_so_far(corpus.units.astype(np.int64), utterance, counted, own)
    heard = lengths.cumsum() - lengths * (not own)
    return _Counts(pairs, units, np.concatenate((units[1:], units[:1])), heard[utterance])


_COUNTS = {own: once_per_corpus(partial(_counted, own=own)) for own in (False, True)}


def _final_counts(training: Corpus, settings: TpSettings) -> Columns:
    symbols = (*training.alphabet, "#")
    keys, counts = np.unique(_pair_keys(training), return_counts=True)
    diphones = Diphones(keys, *np.divmod(keys, len(symbols)))
    totals = np.bincount(diphones.first, counts, len(symbols))
    totals[-1] = len(training)
    final = _Counts(counts, totals[diphones.first], totals[diphones.second], len(training.units))
    scores = final.smoothed(settings.smoothing, np.count_nonzero(totals)).scores(settings.measure)
    heading = "mi" if settings.measure == "mi" else "probability"
    return diphones.table(symbols, counts, **{heading: scores})


def _counts_so_far(
    items: NDArray[np.int64], utterance: NDArray[np.int64], counted: NDArray[np.bool_], own: bool
) -> NDArray[np.int64]:
    """Return how often each item was counted in earlier utterances, and in its own if `own`."""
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
