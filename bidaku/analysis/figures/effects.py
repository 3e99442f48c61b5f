"""Pictures of a model: its estimates among the participants' means, and its residuals."""

import textwrap
from collections.abc import Sequence
from math import ceil
from statistics import NormalDist
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bidaku.analysis.figures.charts import INK, PAGE_WIDTH, key, look, proportion_axis

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_RESIDUALS = 1500
_MOST_BINS = 15


def draw_effects(
    figure: "Figure",
    people: pd.DataFrame,
    estimates: pd.DataFrame,
    names: Sequence[str],
    measure: str,
    is_proportion: bool,
    chance: float | None,
) -> None:
    """Draw each participant's `value`, and each `estimate` from `low` to `high`.

    Both frames have `x`, which is numbers or categories, and the categories `colour` and `panel`.
    `names` has what the first two are called.
    """
    panels, colours = (list(people[each].cat.categories) for each in ("panel", "colour"))
    across = min(len(panels), 2 if len(panels) == 4 else 3)
    down = ceil(len(panels) / across)
    figure.set_size_inches(PAGE_WIDTH, 1.2 + 2.4 * down)
    grid = figure.subplots(down, across, sharey=True, squeeze=False)
    for axes in grid.flat[len(panels) :]:
        axes.remove()
    for axes, panel in zip(grid.flat, panels, strict=False):
        for index, colour in enumerate(colours):
            own = (x[(x["panel"] == panel) & (x["colour"] == colour)] for x in (people, estimates))
            _draw_series(axes, next(own), next(own), index, len(colours))
        if chance is not None:
            axes.axhline(chance, color=INK, linewidth=0.8, linestyle=":")
        if is_proportion:
            proportion_axis(axes)
        if isinstance(people["x"].dtype, pd.CategoricalDtype):
            _label_levels(axes, list(people["x"].cat.categories), 90 // across)
        axes.set_title(textwrap.fill(panel, 75 // across), size=8.5)
        axes.set_xlabel(names[0])
    for axes in grid[:, 0]:
        axes.set_ylabel(textwrap.fill(measure, 38))
    if len(colours) > 1:
        keys = [key(look(index)) for index in range(len(colours))]
        columns = min(len(colours), max(1, 80 // (8 + max(map(len, colours)))))
        figure.legend(keys, colours, title=names[1], loc="outside lower center", ncols=columns)


def _draw_series(
    axes: "Axes", people: pd.DataFrame, estimates: pd.DataFrame, index: int, count: int
) -> None:
    style, low, high = look(index), estimates["low"], estimates["high"]
    size, alpha = (11, 0.3) if len(people) < 300 else (6, 0.15)
    spread = np.random.default_rng(index).uniform(-0.3, 0.3, len(people))
    if not isinstance(people["x"].dtype, pd.CategoricalDtype):
        places = people["x"] + spread * 0.04 * (people["x"].max() - people["x"].min())
        axes.scatter(places, people["value"], size, style.colour, alpha=alpha, lw=0)
        if (people["x"] % 1 == 0).all():
            axes.locator_params("x", integer=True)
        x = estimates["x"].astype(float)
        axes.fill_between(x, low, high, color=style.colour, alpha=0.18, lw=0)
        line = {"marker": style.marker, "markersize": 4, "markevery": [0, -1] if len(x) else None}
        axes.plot(x, estimates["estimate"], color=style.colour, **line)  # type: ignore[arg-type]
        return
    width = min(0.24, 0.75 / count)
    shift = (index - (count - 1) / 2) * width
    places = people["x"].cat.codes + shift + spread * width
    axes.scatter(places, people["value"], size, style.colour, alpha=alpha, lw=0)
    x = estimates["x"].cat.codes + shift
    axes.vlines(x, low, high, INK, linewidth=1.2)
    # Lines show an interaction. With one series they would only suggest an order.
    axes.plot(
        x,
        estimates["estimate"],
        color=style.colour,
        marker=style.marker,
        markersize=6,
        markeredgecolor=INK,
        markeredgewidth=0.7,
        linewidth=1.2 * (count > 1),
    )


def _label_levels(axes: "Axes", levels: Sequence[str], letters: int) -> None:
    room = letters // len(levels)
    if room < min(10, max(map(len, levels)) + 1):
        shown = [each[:24] for each in levels]
        axes.set_xticks(range(len(levels)), shown, rotation=45, ha="right", rotation_mode="anchor")
    else:
        axes.set_xticks(range(len(levels)), [textwrap.fill(x, room, max_lines=4) for x in levels])
    axes.set_xlim(-0.6, len(levels) - 0.4)


def draw_residuals(figure: "Figure", rows: pd.DataFrame) -> None:
    """Draw each row's `residual` against its `fitted` value, and against a normal distribution."""
    figure.set_size_inches(PAGE_WIDTH, 2.9)
    against_fit, against_normal = figure.subplots(1, 2)
    colour, count = look(0).colour, len(rows)
    some = rows.sample(min(count, _MOST_RESIDUALS), random_state=0)
    against_fit.scatter(some["fitted"], some["residual"], 5, colour, alpha=0.3, lw=0)
    bins = max(1, min(_MOST_BINS, count // 30))
    means = rows.groupby(np.ceil(rows["fitted"].rank(pct=True) * bins)).mean()
    against_fit.axhline(0, color=INK, linewidth=0.8, linestyle=":")
    against_fit.plot(means["fitted"], means["residual"], color=look(1).colour)
    against_fit.set(xlabel="Fitted value", ylabel="Residual")
    # Evenly spaced in z, so that the tails, which matter most, lose no point.
    expected = np.array([NormalDist().inv_cdf((rank + 0.5) / count) for rank in range(count)])
    kept = np.unique(np.round(expected * 60), return_index=True)[1]
    against_normal.scatter(expected[kept], np.sort(rows["residual"])[kept], 5, colour, lw=0)
    against_normal.axline((0, 0), slope=1, color=INK, linewidth=0.8, linestyle=":")
    against_normal.set(xlabel="Normal quantile", ylabel="Residual")
