"""Where to start the search for a link that has lapses, whose likelihood can have several peaks.

Answers that follow a learner only loosely may fit a shallow slope with no lapses, or a steep one
with many. For clicks, the steep part may also lie at any score. So the posterior is taken on a grid
of all three, and each band of slopes gives its highest point as a start.
"""

from collections.abc import Callable

import numpy as np

from bidaku.analysis.fitting.link.decisions import Array
from bidaku.analysis.fitting.link.scoring import Cells, Prior

BANDS = ((1, 3), (3, 9), (9, np.inf))
"""Of slopes, on standardised scores. A shallower link is reached from that with no lapses."""
_SLOPES = np.array([[1.5, 2.5], [4, 7], [12, 24]])
"""Those of the grid, by band."""
_LAPSES = np.array([0.02, 0.1, 0.25, 0.45, 0.6, 0.75, 0.9], np.float32)
_THRESHOLDS = 24
_SHIFTS = np.arange(-9, 9.1, 1.5)


def steep_starts(
    cells: Cells, counts: Array, prior: Prior, chances_at: Callable[[Array], Array]
) -> Array:
    """Return θ by band and row of `counts`. Each of several biases gets its own threshold."""
    slopes, rows, size = _SLOPES.ravel(), len(counts), len(prior.centre)
    places = np.linspace(0, 1, _THRESHOLDS)
    thresholds = np.quantile(cells.predictors[..., 0], places) if cells.is_ordered else [0]
    biases = -np.outer(slopes, thresholds)
    grid = np.zeros((*biases.shape, size))
    grid[..., 0], grid[..., 1:-2] = slopes[:, None], biases[..., None]
    plain = chances_at(grid.reshape(-1, size)).astype(np.float32)
    guess, lapses = 1 / cells.sizes[:, None].astype(np.float32), _LAPSES[:, None, None, None]
    logarithms = np.log(plain + lapses * (guess - plain))

    # These two are by row, lapse rate and slope.
    heights = np.zeros((rows, len(_LAPSES), len(slopes)))
    heights -= prior.precision[0] * (slopes - prior.centre[0]) ** 2 / 2
    thetas = np.zeros((*heights.shape, size))
    thetas[..., 0], thetas[..., -1] = slopes, _LAPSES[:, None]
    bias_of = cells.parameters[:, 1]
    for bias in np.unique(bias_of):
        own = (counts * (bias_of == bias)[:, None]).reshape(rows, -1).astype(np.float32)
        found = own @ logarithms.reshape(-1, own.shape[1]).T
        found = found.reshape(*heights.shape, -1) - prior.precision[bias] * biases**2 / 2
        heights += found.max(axis=-1)
        if cells.is_ordered:
            thetas[..., bias] = biases[np.arange(len(slopes)), found.argmax(axis=-1)]
    bands = zip(*(np.split(x, len(_SLOPES), axis=2) for x in (heights, thetas)), strict=True)
    return np.array(
        [
            points.reshape(rows, -1, size)[np.arange(rows), band.reshape(rows, -1).argmax(axis=1)]
            for band, points in bands
        ]
    )


def own_starts(
    cells: Cells, counts: Array, prior: Prior, chances_at: Callable[[Array], Array]
) -> Array:
    """Return for each participant the best point of a grid around everyone's slope and biases."""
    shifts = np.zeros((len(_SHIFTS), len(_SHIFTS) if cells.is_ordered else 1, len(prior.centre)))
    shifts[..., 0], shifts[..., 1:-2] = _SHIFTS[:, None], _SHIFTS[: shifts.shape[1], None]
    grid = np.maximum(prior.centre + shifts.reshape(-1, len(prior.centre)), prior.lowest)
    # A participant has just one of the biases.
    costs = prior.precision[0] * np.square(grid - prior.centre)[:, :2].sum(axis=1) / 2
    logarithms = np.log(chances_at(grid).clip(1e-15)).reshape(len(grid), -1)
    return np.asarray(grid[(counts.reshape(len(counts), -1) @ logarithms.T - costs).argmax(axis=1)])
