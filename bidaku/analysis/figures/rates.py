"""Pictures of proportions by condition."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bidaku.analysis.figures.charts import INK, category_axis, key, look, proportion_axis
from bidaku.analysis.figures.effects import draw_effects

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def draw_accuracy(figure: "Figure", rates: pd.DataFrame, means: pd.DataFrame, factors: str) -> None:
    """Draw a point per participant and a bar per condition: Meylan et al. (2012), Figure 3."""
    axes = figure.subplots()
    labels = []
    for x, (name, people) in enumerate(rates.groupby("condition", observed=True)):
        style = look(x)
        spread = x + _side_by_side(people["rate"])
        axes.scatter(spread, people["rate"], 16, style.colour, marker=style.marker, alpha=0.6, lw=0)
        mean = axes.hlines(people["rate"].mean(), x - 0.36, x + 0.36, INK, linewidth=2)
        axes.vlines(x, means["low"][x], means["high"][x], INK, linewidth=1.1)
        chance = axes.hlines(people["chance"].mean(), x - 0.5, x + 0.5, INK, ":", linewidth=1)
        labels.append(f"{name}\n" * bool(factors) + f"n = {len(people)}")
    proportion_axis(axes)
    category_axis(axes, labels, factors)
    axes.set_ylabel("Proportion correct")
    lines = {
        "Mean, with 95% interval": mean,
        **({"Chance": chance} if rates["chance"].notna().any() else {}),
    }
    figure.legend(list(lines.values()), list(lines), loc="outside lower center", ncols=2)


def draw_yes_rates(
    figure: "Figure", rates: pd.DataFrame, means: pd.DataFrame, factors: str
) -> None:
    draw_item_means(figure, rates, means, factors, "Proportion of “yes” answers")
    proportion_axis(figure.axes[0])


def draw_item_means(
    figure: "Figure", rates: pd.DataFrame, means: pd.DataFrame, factors: str, measure: str
) -> None:
    """Draw a line for each kind of item, as in Linzen & Gallagher (2014)."""
    axes = figure.subplots()
    kinds = list(means["kind"].cat.categories)
    sizes = rates.groupby("condition", observed=True)["participant"].nunique()
    for index, kind in enumerate(kinds):
        points, style = means[means["kind"] == kind], look(index)
        dodge = (index - (len(kinds) - 1) / 2) * min(0.12, 0.6 / len(kinds))
        # With a single condition there is no line to follow, so the kinds take the axis.
        shift = dodge if len(sizes) > 1 else index
        x, people = points["condition"].cat.codes + shift, rates[rates["kind"] == kind]
        spread = np.random.default_rng(0).uniform(-0.025, 0.025, len(people))
        places = people["condition"].cat.codes + shift + spread
        axes.scatter(places, people["rate"], 9, style.colour, alpha=0.25, lw=0)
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


def draw_shares(figure: "Figure", rates: pd.DataFrame, means: pd.DataFrame) -> None:
    """Draw each `answer`'s share by `kind` of item, in a panel for each condition."""

    def placed(frame: pd.DataFrame, rate: str) -> pd.DataFrame:
        roles = {"kind": "colour", "answer": "x", "condition": "panel", "rate": rate}
        return frame.rename(columns=roles).reset_index(drop=True)

    people, estimates = placed(rates, "value"), placed(means, "estimate")
    draw_effects(figure, people, estimates, ["answer", ""], "Proportion of trials", True, None)
    if rates["condition"].nunique() == 1:
        figure.axes[0].set_title("")


def _side_by_side(rates: pd.Series) -> pd.Series:
    """Return offsets that put equal scores in a row, so that no participant hides another."""
    ties = rates.groupby((rates * 50).round())
    counts = ties.transform("size")
    offsets: pd.Series = (ties.cumcount() - (counts - 1) / 2) * np.minimum(0.075, 0.7 / counts)
    return offsets
