"""The fitted settings and links, each with the values that resamples choose in its place."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bidaku.analysis.fit_tables import LEFT_AS_USUAL, NOT_PINNED_DOWN
from bidaku.analysis.fitting.prediction_counts import LAPSES, Array, Measure
from bidaku.analysis.fitting.predictions import Fitted, Jackknife
from bidaku.analysis.fitting.resampling import TAILS
from bidaku.analysis.fitting.search import UNSET
from bidaku.analysis.result_table import Row
from bidaku.models.learner import spelled

BATCH = 100
"""Resamples in one job, which bounds the memory that it takes."""
_MOST_REFITS = 400
"""Of the resamples, so many give the intervals of a link's parameters."""
_AS_GOOD = 1.92
"""A log-likelihood within this of the best is inside a 95% profile interval."""


class Draws(NamedTuple):
    """One learner on one measure. Row 0 is the sample itself, and the rest are resamples."""

    in_sample: Array
    held_out: Array
    without_limits: Array
    chosen: NDArray[np.int64]
    """The best candidate and variant."""
    lowest: NDArray[np.int64]
    highest: NDArray[np.int64]
    """The places on each axis, and last among the variants, of all that tie for best: a setting
    with no effect is not pinned down."""


def setting_rows(measure: Measure, fitted: Fitted, draws: Draws) -> Iterator[Row]:
    """Yield the chosen settings, and those that enough resamples choose in their place.

    A setting that many resamples leave aside for a limit could be anything.
    """
    if np.isnan(draws.in_sample[0]):
        return
    (candidate, variant), search = draws.chosen[0], fitted.search
    scales, places = search.scales
    axes = [*scales.items(), fitted.counts.variants(measure)]
    lows = np.quantile(draws.lowest[1:], TAILS[0], axis=0, method="lower")
    highs = np.quantile(draws.highest[1:], TAILS[1], axis=0, method="higher")
    chosen = search.values(candidate)
    for (name, values), place, low, high in zip(
        axes, [*places[candidate], variant], lows, highs, strict=True
    ):
        is_chosen, last = name in chosen or name not in scales, len(values) - 1
        if not last or not (is_chosen or low < place or high > place):
            continue
        low, high = (0, last) if UNSET in (low, place) else (min(low, place), max(high, place))
        is_ordered = name in scales and not isinstance(values[0], bool | str)
        note = "at the edge of its grid" if is_ordered and place in (0, last) else ""
        if (low, high) == (0, last):
            note = NOT_PINNED_DOWN
        value = search.usual(name) if place == UNSET else values[place]
        ends = {"low": spelled(values[low]), "high": spelled(values[high])}
        note = note if is_chosen else LEFT_AS_USUAL
        yield {"parameter": name, "value": spelled(value), **ends, "note": note}


def chosen_links(fitted: Fitted, draws: Draws) -> list[Jackknife]:
    return [fitted.predictions.links[x][basis] for x, basis in draws.chosen[: _MOST_REFITS + 1]]


def link_parameters(
    links: Sequence[Jackknife], steps: NDArray[np.int64], weights: Array
) -> list[Row]:
    """Fit the link that each row of weights chose, and return the intervals of its parameters."""
    drawn: dict[str, Array] = {}
    for link in dict.fromkeys(links):
        rows = np.flatnonzero([each == link for each in links])
        for some in np.split(rows, range(BATCH, len(rows), BATCH)):
            fits = link.parameters(steps, weights[some])
            for name in fits[0]:
                found_in = drawn.setdefault(name, np.empty((len(fits), len(links))))
                found_in[:, some] = [each[name] for each in fits]
    as_good, found = _as_good(links[0], steps, weights[:1]) if "lapse" in drawn else {}, []
    slope = drawn["slope"][0, 0] if "slope" in drawn else 1 / drawn["temperature"][0, 0]
    usual_note = "shifted by the noise of its runs" * (len(links[0].links) > 1)
    for name, values in drawn.items():
        ends = np.quantile(values[:, 1:], TAILS, axis=1, method="nearest")
        ends = np.concatenate([ends.ravel(), values[0, :1], as_good.get(name, [])])
        value, low, high = (f"{round(x, 3):z.3g}" for x in (values[0, 0], ends.min(), ends.max()))
        is_noted = not slope and name in ("slope", "temperature")
        note = "its scores do not predict the answers" if is_noted else usual_note
        found.append({"parameter": name, "value": value, "low": low, "high": high, "note": note})
    return found


def _as_good(jackknife: Jackknife, steps: NDArray[np.int64], everyone: Array) -> dict[str, Array]:
    """Return the links that fit as well with other lapse rates.

    Lapses can stand in for temperature. Where the answers cannot tell which it is, every resample
    would settle it in the same way, and the intervals would be falsely narrow.
    """
    link, lapses = jackknife.whole, LAPSES[:-1]
    tally = link.tally(steps)
    thetas = np.vstack([link.fit(tally, everyone), link.fit(tally, everyone, lapses)])
    heights = link.log_likelihoods(tally, link.chances(thetas)).sum(axis=1)
    return link.named(link.unstandardised(thetas[heights > heights.max() - _AS_GOOD]))
