"""Transitional probability, counted over a whole corpus, with wordseg's rules for cutting.

    ftp = c(xy) / c(x)      btp = c(xy) / c(y)      mi = log2(c(xy) / (c(x)·c(y)))

A pair that was never heard scores lowest by every measure. A boundary goes where a pair scores
below both its neighbours (`relative`), or no more than the mean of all pair types (`absolute`).

Bernard et al. (2020). WordSeg: Standardizing unsupervised word form segmentation from text.
Behavior Research Methods, 52, 264–278.
"""

from math import fsum, log2
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from bidaku.language.corpus import Corpus
from bidaku.models.learner import Learner
from bidaku.models.reading import Reading
from bidaku.models.segmentation.diphones import Diphones, Measure, NamedMeasure
from bidaku.options import Options

_ROUNDING = 1e-12
"""A score that equals the mean must not miss it by an error in the sum."""


class TpBatchSettings(Options):
    measure: NamedMeasure = "ftp"
    """Forward or backward transitional probability, or mutual information."""
    threshold: Literal["relative", "absolute"] = "relative"
    """Cut where a pair scores below both its neighbours, or at most the mean of all pair types."""


TP_BATCH = Learner(
    name="tp-batch",
    title="Batch transitional probability",
    settings=TpBatchSettings,
    kernel=f"{__name__}:read",
    free="threshold",
    grid=("relative", "absolute"),
    random=False,
    batch=True,
)


def read(corpus: Corpus, settings: TpBatchSettings, rng: np.random.Generator) -> Reading:
    """The training text is one stream, with a marker between utterances that counts as a unit.

    A probe has the marker on both sides.
    """
    if not len(corpus):
        return Reading.blank(corpus)
    marker = len(corpus.alphabet)
    stream = np.insert(corpus.units.astype(np.min_scalar_type(marker)), corpus.offsets, marker)
    diphones = Diphones.of(stream, marker + 1)
    # Pair p joins stream[p] to the next symbol. An utterance owns the pairs from marker to marker.
    opening = corpus.offsets + np.arange(len(corpus) + 1)
    # The pairs of the training text stop short of the markers at its two ends.
    stop = max(opening[np.count_nonzero(~corpus.probes)] - 1, 0)
    pairs = diphones.counts(slice(1, stop))
    singles = np.bincount(diphones.first, pairs, marker + 1)
    singles[stream[stop]] += 1
    scores = _scores(settings.measure, pairs, singles[diphones.first], singles[diphones.second])

    if settings.threshold == "absolute":
        seen = scores[pairs > 0]
        mean = fsum(seen.tolist()) / max(len(seen), 1)
        cuts = (scores <= mean + abs(mean) * _ROUNDING)[diphones.ids]
    else:
        cuts = _dips(scores, diphones.ids)
        if stop:  # The training text's first and last gaps have only one neighbour.
            cuts[[1, stop - 1]] = False
    cuts[opening[1:] - 1] = True
    reading = Reading(np.delete(cuts, opening[:-1]), np.full(len(corpus), np.nan))
    if corpus.probes.any():
        logs = _log_evidence(settings.measure, scores, singles.sum())[diphones.ids]
        logs[opening[:-1]] = np.where(singles[stream[opening[:-1] + 1]] > 0, 0, -np.inf)
        logs[opening[1:] - 1] = 0
        total = np.add.reduceat(logs, opening[:-1])[corpus.probes]
        is_odds = settings.measure == "mi"
        reading.familiarity[corpus.probes] = np.exp2(
            -np.logaddexp2(0, -total) if is_odds else total
        )
    symbols, measure = (*corpus.alphabet, "#"), {settings.measure: scores}
    return reading.with_state(lambda: diphones.table(symbols, pairs, **measure))


def _scores(
    measure: Measure,
    pairs: NDArray[np.int64],
    first: NDArray[np.floating],
    second: NDArray[np.floating],
) -> NDArray[np.floating]:
    ratio = pairs / np.maximum({"ftp": first, "btp": second, "mi": first * second}[measure], 1)
    return _log2(ratio) if measure == "mi" else ratio


def _dips(scores: NDArray[np.floating], ids: NDArray[np.integer]) -> NDArray[np.bool_]:
    # Ranks are narrower than scores, and so quicker to compare.
    _, ranks = np.unique(scores, return_inverse=True)
    along = ranks.astype(np.min_scalar_type(len(ranks)))[ids]
    dips = np.zeros(len(ids), np.bool_)
    dips[1:-1] = (along[1:-1] < along[:-2]) & (along[1:-1] < along[2:])
    return dips


def _log_evidence(
    measure: Measure, scores: NDArray[np.floating], symbols: float
) -> NDArray[np.floating]:
    """Return the log of each pair's TP, or of its probability over that of independent units."""
    if measure != "mi":
        return _log2(scores)
    return scores + log2(max(symbols, 1))


def _log2(values: NDArray[np.floating]) -> NDArray[np.floating]:
    logs = np.full(len(values), -np.inf)
    np.log2(values, out=logs, where=values > 0)
    return logs
