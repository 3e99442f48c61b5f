"""Loops over rows of weights, in the shapes that the compiler can vectorise."""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from bidaku.models.compiled import step, unsigned

Floats = NDArray[np.float32]

_BLOCK = 8
"""Rows are filled out with zeros to a multiple of this, so that no loop has a slow remainder."""


def padded(count: int) -> int:
    """Return the length to give a row of `count` numbers.

    It is never 0, since numba gives an empty view another type, and would compile again for it.
    """
    return -(-max(count, 1) // _BLOCK) * _BLOCK


@step
def places(count: int) -> range:
    """Return the indices of the first `count` numbers of a row, and of the zeros that pad them."""
    return range(unsigned((count + _BLOCK - 1) & -_BLOCK))


@step
def add_scaled(row: Floats, factor: Any, other: Floats, count: int) -> None:
    """row += factor · other."""
    single = np.float32(factor)
    for place in places(count):
        row[place] += single * other[place]


@njit(fastmath={"reassoc"}, forceinline=True)
def dot(row: Floats, other: Floats, count: int) -> Any:
    """The compiler may add the terms in any order."""
    total = np.float32(0)
    for place in places(count):
        total += row[place] * other[place]
    return total
