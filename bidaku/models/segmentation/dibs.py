"""Diphone-based segmentation (DiBS), as wordseg estimates it.

A boundary goes between x and y if its probability is above the threshold. By Bayes' rule,

    P(cut | xy) = min(1, P_end(x) · P(cut) · P_start(y) / P(xy)),

and it is 1 if xy was never heard. P_end and P_start are estimated from the edges of utterances
(`phrasal`) or of word types (`lexical`). With `gold`, P(cut | xy) is counted directly.

Daland & Pierrehumbert (2011). Learning diphone-based segmentation. Cognitive Science, 35, 119–155.
"""

from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from bidaku.language.corpus import Corpus, word_keys
from bidaku.models.learner import Learner
from bidaku.models.reading import Reading
from bidaku.models.segmentation.diphones import Diphones, boundary_rate
from bidaku.options import Options


class DibsSettings(Options):
    type: Literal["phrasal", "lexical", "gold"] = "phrasal"
    """What it learns word edges from: utterance edges, the true word types, or true boundaries."""
    threshold: float = Field(0.5, ge=0, le=1)
    """A boundary goes wherever its probability is above this."""
    boundary_probability: float | None = Field(None, ge=0, le=1)
    """The share of gaps that it expects to be boundaries; `gold` has no use for it. By default
    the true share, which makes even `phrasal` supervised."""


DIBS = Learner(
    name="dibs",
    title="DiBS",
    settings=DibsSettings,
    kernel=f"{__name__}:read",
    free="threshold",
    grid=tuple(tenths / 10 for tenths in range(10)),
    random=False,
    other_grids={"boundary_probability": (0.1, 0.2, 0.3, 0.5, 0.7)},
    batch=True,
    supervised=lambda settings: settings.type != "phrasal" or settings.boundary_probability is None,
    unsupervised_with="type=phrasal with --set boundary_probability=P",
)


def read(corpus: Corpus, settings: DibsSettings, rng: np.random.Generator) -> Reading:
    """A probe's familiarity is the probability that it holds no boundary."""
    training, last = corpus.training(), corpus.offsets[1:] - 1
    diphones = Diphones.of(corpus.units, len(corpus.alphabet))
    counted = np.repeat(~corpus.probes, np.diff(corpus.offsets))
    counted[last] = False
    pairs = diphones.counts(counted[:-1])
    if settings.type == "gold":
        assert corpus.gold is not None
        straddling = diphones.counts((counted & corpus.gold)[:-1])
        cut = straddling / np.maximum(pairs, 1)
    else:
        starts, ends = _word_edges(training, settings)
        given = settings.boundary_probability
        prior = boundary_rate(training) if given is None else given
        joint = ends[diphones.first] * prior * starts[diphones.second]
        cut = np.minimum(joint / (np.maximum(pairs, 1) / max(pairs.sum(), 1)), 1)
    cut[pairs == 0] = 1

    reading = Reading.blank(corpus)
    reading.ends[:-1] |= (cut > settings.threshold)[diphones.ids]
    if corpus.probes.any():
        whole = np.append(1 - cut[diphones.ids], 1)
        # A lone unit must at least have been heard.
        whole[last] = np.isin(corpus.units[last], training.units)
        familiarity = np.multiply.reduceat(whole, corpus.offsets[:-1])
        reading.familiarity[corpus.probes] = familiarity[corpus.probes]
    return reading.with_state(
        lambda: diphones.table(corpus.alphabet, pairs, boundary_probability=cut)
    )


def _word_edges(training: Corpus, settings: DibsSettings) -> list[NDArray[np.float64]]:
    """Return, by unit, the probabilities that a word starts with it and ends with it."""
    if settings.type == "phrasal":
        edges = [training.units[training.offsets[:-1]], training.units[training.offsets[1:] - 1]]
    else:
        assert training.gold is not None
        words = set(word_keys(training, training.gold))
        edges = [np.array([ord(word[end]) - 1 for word in words], np.int32) for end in (0, -1)]
    size = len(training.alphabet)
    return [np.bincount(units, minlength=size) / max(len(units), 1) for units in edges]
