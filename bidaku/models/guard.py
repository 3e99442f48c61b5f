"""Running a learner that a user wrote, so that a slip in it cannot pass for a result."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

import numpy as np

from bidaku.errors import UserError
from bidaku.language.corpus import Corpus
from bidaku.models.reading import Reading

Kernel = Callable[[Corpus, Any, np.random.Generator], Reading]


def guarded(kernel: Kernel, name: str) -> Kernel:
    def run(corpus: Corpus, settings: Any, rng: np.random.Generator) -> Reading:
        # Other learners, and the scores, go on to use the same arrays.
        return _checked(kernel(deepcopy(corpus), settings, rng), corpus, name)

    return run


def _checked(reading: object, corpus: Corpus, name: str) -> Reading:
    if not isinstance(reading, Reading):
        problem = f"return a Reading, not {type(reading).__name__}"
    elif np.shape(reading.ends) != corpus.units.shape or not np.isin(reading.ends, (0, 1)).all():
        problem = f"give `ends` a true or false for each of the {len(corpus.units):,} units"
    elif not np.asarray(reading.ends)[corpus.offsets[1:] - 1].all():
        problem = "end a word at the end of each utterance"
    elif np.shape(reading.familiarity) != corpus.probes.shape:
        problem = f"give `familiarity` a number for each of the {len(corpus):,} utterances"
    else:
        return Reading(np.asarray(reading.ends, np.bool_), np.asarray(reading.familiarity, float))
    raise UserError(f"`{name}` must {problem}. Start from `Reading.blank(corpus)`.")
