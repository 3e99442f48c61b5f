"""MaxEnt phonotactics, with identity constraints.

A word x that violates each constraint i Cᵢ(x) times has the penalty h(x) = Σᵢ wᵢ·Cᵢ(x), and

    P(x | its length) = exp(−h(x)) / Z,

where Z sums over all words of that length. The weights maximize Σₓ ln P(x) − Σᵢ wᵢ² / 2σ².

Hayes & Wilson (2008). A maximum entropy model of phonotactics and phonotactic learning.
Linguistic Inquiry, 39, 379–440.
"""

import numpy as np

from bidaku.language.corpus import Corpus
from bidaku.models.learner import Learner
from bidaku.models.phonotactics.maxent.settings import MaxentSettings
from bidaku.models.phonotactics.sample import TierSample
from bidaku.models.phonotactics.tiered_grammar import TierModel, list_training, read_as_words
from bidaku.models.reading import Reading


def read(corpus: Corpus, settings: MaxentSettings, rng: np.random.Generator) -> Reading:
    return read_as_words(fitted, corpus, settings)


def fitted(sample: TierSample, settings: MaxentSettings) -> TierModel:
    # Listing the learners must not load scipy and numba.
    from bidaku.models.phonotactics.maxent.grammar import fit_grammar

    return fit_grammar(sample, settings)


MAXENT = Learner(
    name="maxent",
    title="MaxEnt",
    settings=MaxentSettings,
    kernel=f"{__name__}:read",
    free="variance",
    grid=(0.01, 0.03, 0.1, 0.3, 1, 3, 10),
    other_grids={"cost": (0.25, 0.5, 1, 2, 4)},
    segments=False,
    random=False,
    learns_from="words",
    attends_to_tier=True,
    on_lists=list_training(fitted, constraints="induced"),
)
