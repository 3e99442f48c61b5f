"""Boundaries by chance: the score that any learner has to beat."""

import numpy as np
from pydantic import Field

from bidaku.language.corpus import Corpus
from bidaku.models.learner import Learner
from bidaku.models.reading import Reading
from bidaku.models.segmentation.diphones import boundary_rate
from bidaku.options import Options


class BaselineSettings(Options):
    probability: float = Field(0.5, ge=0, le=1)
    """The chance of a boundary at each gap. At 0 each utterance is a word; at 1, each unit."""
    oracle: bool = False
    """Use the true share of gaps that are boundaries in place of `probability`. Supervised."""


BASELINE = Learner(
    name="baseline",
    title="Random baseline",
    settings=BaselineSettings,
    kernel=f"{__name__}:read",
    free="probability",
    grid=tuple(tenths / 10 for tenths in range(11)),
    batch=True,
    supervised=lambda settings: settings.oracle,
)


def read(corpus: Corpus, settings: BaselineSettings, rng: np.random.Generator) -> Reading:
    """It knows no words, so every probe is equally familiar."""
    probability = boundary_rate(corpus.training()) if settings.oracle else settings.probability
    ends = rng.random(len(corpus.units)) < probability
    ends[corpus.offsets[1:] - 1] = True
    reading = Reading(ends, np.where(corpus.probes, 0.5, np.nan))
    return reading.with_state(lambda: {"boundary_probability": [probability]})
