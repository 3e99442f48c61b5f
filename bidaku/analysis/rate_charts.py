"""Pictures of proportions by condition."""

from collections.abc import Sequence
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bidaku.analysis.charts import INK, PAGE_WIDTH, Look, category_axis, key, look, proportion_axis
from bidaku.analysis.curve_charts import FittedCurves, Panels, model_heading
from bidaku.analysis.rates import mean_rates

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_LINES = 8
_PEOPLE: dict[str, Any] = {"linewidth": 0.9, "linestyle": (0, (3, 2)), "fillstyle": "none"}
_MODEL: dict[str, Any] = {"linewidth": 1.7}


def draw_accuracy(figure: "Figure", rates: pd.DataFrame, factors: str) -> None:
    """A point per participant and a bar per condition: Figure 3 of Meylan et al. (2012)."""
    axes = figure.subplots()
    labels = []
    for x, (name, people) in enumerate(rates.groupby("condition", observed=True)):
        style = look(x)
        spread = x + _side_by_side(people["rate"])
        axes.scatter(spread, people["rate"], 16, style.colour, marker=style.marker, alpha=0.6, lw=0)
        mean = axes.hlines(people["rate"].mean(), x - 0.36, x + 0.36, INK, linewidth=2)
        chance = axes.hlines(people["chance"].mean(), x - 0.5, x + 0.5, INK, ":", linewidth=1)
        labels.append(f"{name}\nn = {len(people)}")
    proportion_axis(axes)
    category_axis(axes, labels, factors)
    axes.set_ylabel("Proportion correct")
    lines = {"Mean": mean, **({"Chance": chance} if rates["chance"].notna().any() else {})}
    figure.legend(list(lines.values()), list(lines), loc="outside lower center", ncols=2)


def draw_yes_rates(figure: "Figure", rates: pd.DataFrame, factors: str) -> None:
    draw_item_means(figure, rates, factors, "Proportion of “yes” answers")
    proportion_axis(figure.axes[0])


def draw_item_means(figure: "Figure", rates: pd.DataFrame, factors: str, measure: str) -> None:
    """A line for each kind of item, as in Linzen & Gallagher (2014)."""
    axes = figure.subplots()
    means = mean_rates(rates, ["kind", "condition"])
    kinds = list(means["kind"].cat.categories)
    sizes = rates.groupby("condition", observed=True)["participant"].nunique()
    for index, kind in enumerate(kinds):
        points, style = means[means["kind"] == kind], look(index)
        dodge = (index - (len(kinds) - 1) / 2) * min(0.07, 0.6 / len(kinds))
        # With a single condition there is no line to follow, so the kinds take the axis.
        x = points["condition"].cat.codes + (dodge if len(sizes) > 1 else index)
        axes.vlines(x, points["low"], points["high"], style.colour, linewidth=1.1)
        axes.plot(x, points["rate"], color=style.colour, marker=style.marker, markersize=5)
    axes.set_ylabel(measure)
    if len(sizes) == 1:
        only = f"{factors}: {sizes.index[0]}" if factors else ""
        category_axis(axes, [kind.replace(", ", "\n") for kind in kinds], only)
        return
    category_axis(axes, [f"{name}\nn = {n}" for name, n in sizes.items()], factors)
    if len(kinds) > 1:
        keys = [key(look(index)) for index in range(len(kinds))]
        columns = 2 if max(map(len, kinds)) <= 45 else 1
        figure.legend(keys, kinds, loc="outside lower center", ncols=columns)


def draw_yes_rate_fit(
    figure: "Figure",
    curves: pd.DataFrame,
    models: Sequence[FittedCurves],
    panels: Panels,
    logged_label: str,
    factors: str,
) -> None:
    """A panel for each model, with a line over the conditions for each kind of item.

    With one condition, or too many kinds to tell apart, the kinds take the axis instead.
    """
    kind = curves["kind"]
    if curves["phase"].nunique() > 1:
        kind = curves["phase"].astype(str) + ", " + kind.astype(str)
    sizes = curves.groupby("condition", observed=True)["n"].transform("max")
    across, lines = (x.astype("category") for x in (curves["condition"], kind))
    across, lines = across.cat.remove_unused_categories(), lines.cat.remove_unused_categories()
    name = f"{factors:.30} (n = {'–'.join(map(str, sorted({sizes.min(), sizes.max()})))} in each)"
    if across.nunique() == 1 or lines.nunique() > max(_MOST_LINES, across.nunique()):
        across, lines, name = lines, across, ""
    ticks = [str(label) for label in across.cat.categories]
    is_crowded = len(ticks) * max(map(len, ticks)) > 45
    columns = min(len(models), 2 if len(ticks) > 6 or len(models) == 4 else 3)
    rows = -(-len(models) // columns)
    labels = list(map(str, lines.cat.categories)) if lines.nunique() > 1 else []
    below = 0.06 * min(40, max(map(len, ticks))) * is_crowded + 0.09 * len(labels)
    figure.set_size_inches(PAGE_WIDTH, 1.0 + below + 2.2 * rows)
    grid = figure.subplots(rows, columns, squeeze=False, sharey=True).ravel()
    for index, (axes, model) in enumerate(zip(grid, models, strict=False)):
        _draw_yes_rates(axes, curves.assign(model=model.plain), across, lines, joined=bool(name))
        model_heading(axes, model, 90 // columns, models)
        axes.set_xlim(-0.5, len(ticks) - 0.5)
        axes.set_xticks(range(len(ticks)), [])
        if index + columns >= len(models):
            texts = [f"{x:.40}" if is_crowded else fill(x, 45 // len(ticks)) for x in ticks]
            axes.set_xticklabels(texts, rotation=90 * is_crowded, size=7.5)
            axes.set_xlabel(name)
    for unused in grid[len(models) :]:
        unused.remove()
    figure.supylabel("Proportion of “yes” answers")
    keys = {label: key(look(index), **_MODEL) for index, label in enumerate(labels)}
    keys["Model"] = key(Look(INK, "o"), **_MODEL)
    keys[f"{logged_label}, with 95% interval"] = key(Look(INK, "o"), **_PEOPLE)
    figure.legend(
        keys.values(),
        list(keys),
        loc="outside lower center",
        ncols=2 + (len(keys) > 4 and max(map(len, labels)) < 32),
    )


def _draw_yes_rates(
    axes: "Axes", curves: pd.DataFrame, across: pd.Series, lines: pd.Series, joined: bool
) -> None:
    count = lines.nunique()
    for index, line in enumerate(lines.cat.categories):
        points, style = curves[lines == line], look(index)
        x = across.cat.codes[points.index] + (index - (count - 1) / 2) * min(0.1, 0.6 / count)
        axes.vlines(x, points["low"], points["high"], style.colour, linewidth=0.9, alpha=0.4)
        for column, drawn, size in (("yes_rate", _PEOPLE, 5), ("model", _MODEL, 3.5)):
            own = drawn if joined else {**drawn, "linestyle": ""}
            axes.plot(x, points[column], color=style.colour, marker=style.marker, ms=size, **own)


def _side_by_side(rates: pd.Series) -> pd.Series:
    """Offsets that put equal scores in a row, so that no participant hides another."""
    ties = rates.groupby((rates * 50).round())
    counts = ties.transform("size")
    offsets: pd.Series = (ties.cumcount() - (counts - 1) / 2) * np.minimum(0.075, 0.7 / counts)
    return offsets
