"""Whether situations and choices can be taken as they were written."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bidaku.models.compiled import kernel, step

Indices = NDArray[np.int64]


@kernel
def is_tidy(arrays: Any, scratch: Indices) -> bool:
    """Return whether nothing comes twice that should count once, and nothing lacks its other side.

    `arrays` are `SituationArrays`. `scratch` has room for every word and referent.
    """
    heard, shown = arrays.word_offsets, arrays.referent_offsets
    scratch[:] = -1
    for group in range(len(heard) - 1):
        if _repeats(arrays.words[heard[group] : heard[group + 1]], scratch, group):
            return False
    scratch[:] = -1
    for group in range(arrays.name_offsets[0]):
        referents = arrays.referents[shown[group] : shown[group + 1]]
        if _repeats(referents, scratch, group) or (
            (len(referents) == 0) != (heard[group] == heard[group + 1])
        ):
            return False
    scratch[:] = -1
    for choice, group in enumerate(arrays.offered):
        options = arrays.choice_offsets[choice + 1] - arrays.choice_offsets[choice]
        by_name = options == arrays.name_offsets[choice + 1] - arrays.name_offsets[choice]
        referents = arrays.referents[shown[group] : shown[group + 1]]
        if options == 0 or (by_name and _repeats(referents, scratch, choice)):
            return False
    return True


@step
def _repeats(numbers: Indices, latest: Indices, mark: int) -> bool:
    for number in numbers:
        if latest[number] == mark:
            return True
        latest[number] = mark
    return False
