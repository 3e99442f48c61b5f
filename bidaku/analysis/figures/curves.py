"""Pictures of learning curves, and of models over the participants' curves."""

from collections.abc import Iterator, Mapping, Sequence
from textwrap import fill
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bidaku.analysis.curves import smooth
from bidaku.analysis.figures.charts import (
    INK,
    PAGE_WIDTH,
    Look,
    key,
    look,
    proportion_axis,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Panels = Mapping[str, Sequence[str]]

_TITLE_ROOM = 26
_MOST_COLUMNS = 3
_MEAN = {"linewidth": 1.9}
_BASELINE: dict[str, Any] = {"linewidth": 1.0, "linestyle": ":"}
_LOGGED = {"linewidth": 1.0, "linestyle": (0, (4, 2))}


class FittedCurves(NamedTuple):
    """One model at its best RMSE, with a value for each row of the participants' curves."""

    title: str
    setting: str
    rmse: float
    plain: pd.Series


def draw_curves(figure: "Figure", curves: pd.DataFrame, panels: Panels) -> None:
    """Draw points, lowess curves and baselines, as in Figure 2 of Meylan et al. (2012)."""
    legend_columns = max(1, int(PAGE_WIDTH / len(panels) / _legend_width(curves)))
    legend_rows = -(-max(map(len, panels.values())) // legend_columns)
    width = max(PAGE_WIDTH, len(panels) * _legend_width(curves))
    figure.set_size_inches(width, 3.5 + 0.18 * legend_rows)
    grid = figure.subplots(
        2, len(panels), squeeze=False, height_ratios=[2.7, 0.18 * legend_rows], sharey="row"
    )
    for axes, below, (title, names) in zip(grid[0], grid[1], panels.items(), strict=True):
        for style, x, points in _series(curves, names):
            axes.plot(x, smooth(x, points["baseline"]), color=style.colour, **_BASELINE)
            axes.scatter(
                x, points["token_f"], 10, style.colour, marker=style.marker, alpha=0.6, lw=0
            )
            axes.plot(x, smooth(x, points["token_f"]), color=style.colour, **_MEAN)
        _frame(axes, curves)
        axes.set(title=title, xlabel="Trial")
        _legend(below, curves, names, loc="upper center", ncols=legend_columns)
    grid[0, 0].set_ylabel("Mean token F")
    _line_legend(figure, {"Lowess curve": _MEAN, "Shuffled boundaries": _BASELINE})


def draw_fit(
    figure: "Figure",
    curves: pd.DataFrame,
    models: Sequence[FittedCurves],
    panels: Panels,
    logged_label: str,
    factors: str,
) -> None:
    """Draw a column for each model and a row for each panel: Meylan et al. (2012), Figure 4."""
    height = max(2.2, 0.2 * max(map(len, panels.values())))
    columns = min(len(models), _MOST_COLUMNS)
    blocks = [models[start : start + columns] for start in range(0, len(models), columns)]
    width = max(PAGE_WIDTH, 0.5 + 1.7 * columns + _legend_width(curves))
    figure.set_size_inches(width, 0.7 + (0.6 + height * len(panels)) * len(blocks))
    grid = figure.subplots(
        len(blocks) * len(panels), columns + 1, squeeze=False, width_ratios=[*[1] * columns, 0.001]
    )
    for block, rows in zip(blocks, np.split(grid, len(blocks)), strict=True):
        _draw_block(rows, curves, block, panels, factors)
    _line_legend(figure, {"Model": _MEAN, logged_label: _LOGGED})


def model_heading(
    axes: "Axes", model: FittedCurves, room: int, beside: Sequence[FittedCurves]
) -> None:
    """Write a model's title and setting, `room` letters wide and level with those `beside`."""

    def subtitle(of: FittedCurves) -> str:
        return fill(f"{of.setting}, RMSE\N{NO-BREAK SPACE}{of.rmse:.3f}", room + 4)

    extra_lines = max(subtitle(each).count("\n") for each in beside)
    axes.set_title(fill(model.title, room), pad=17 + 10 * extra_lines, size=8.5)
    axes.annotate(subtitle(model), (0, 1), (0, 5), "axes fraction", "offset points", size=8)


def _draw_block(
    grid: NDArray[Any],
    curves: pd.DataFrame,
    models: Sequence[FittedCurves],
    panels: Panels,
    factors: str,
) -> None:
    has_several = curves["condition"].nunique() > 1
    for row, (title, names) in zip(grid, panels.items(), strict=True):
        for unused in row[len(models) : -1]:
            unused.set_axis_off()
        for axes, model in zip(row, models, strict=False):
            for style, x, points in _series(curves, names):
                # A line through a single trial would not show.
                mark = style.marker if len(x) == 1 else ""
                y = smooth(x, points["token_f"])
                axes.plot(x, y, color=style.colour, marker=mark, fillstyle="none", **_LOGGED)
            for style, x, points in _series(curves.assign(token_f=model.plain), names):
                y = smooth(x, points["token_f"])
                mark = style.marker if has_several or len(x) == 1 else ""
                ends = {"marker": mark, "markersize": 4, "markevery": [-1]}
                axes.plot(x, y, color=style.colour, **ends, **_MEAN)
            _frame(axes, curves)
            axes.tick_params(labelleft=axes is row[0])
        row[0].set_ylabel("Mean token F")
        heading = {"title": title or factors, "title_fontproperties": {"weight": "bold"}}
        _legend(row[-1], curves, names, loc="center left", alignment="left", **heading)
        row[-1].set_visible(has_several)
    for top, bottom, model in zip(grid[0], grid[-1], models, strict=False):
        model_heading(top, model, _TITLE_ROOM, models)
        bottom.set_xlabel("Trial")


def _positions(curves: pd.DataFrame) -> pd.Series:
    """Return trial numbers that run on from one phase to the next."""
    lengths = curves.groupby("phase", observed=True)["trial"].max()
    return curves["trial"] + curves["phase"].map(lengths.cumsum() - lengths).astype(int)


def _series(
    curves: pd.DataFrame, names: Sequence[str]
) -> Iterator[tuple[Look, pd.Series, pd.DataFrame]]:
    positions = _positions(curves)
    for name in names:
        for _, points in curves[curves["condition"] == name].groupby("phase", observed=True):
            yield _look_of(curves, name), positions[points.index], points


def _look_of(curves: pd.DataFrame, name: str) -> Look:
    return look(list(curves["condition"].cat.categories).index(name))


def _frame(axes: "Axes", curves: pd.DataFrame) -> None:
    proportion_axis(axes)
    axes.set_xlim(0, _positions(curves).max() * 1.03 + 0.5)
    axes.locator_params(axis="x", integer=True, nbins=7, steps=[1, 2, 5, 10])


def _labels(curves: pd.DataFrame) -> dict[str, str]:
    sizes = curves.groupby("condition", observed=True)["n"].max()
    return {str(name): f"{name:.60} (n = {n})" for name, n in sizes.items()}


def _legend_width(curves: pd.DataFrame) -> float:
    """Return the rough width in inches of one column of keys and labels."""
    return 0.5 + 0.064 * max(map(len, _labels(curves).values()))


def _legend(axes: "Axes", curves: pd.DataFrame, names: Sequence[str], **layout: Any) -> None:
    labels = _labels(curves)
    axes.set_axis_off()
    axes.legend(
        [key(_look_of(curves, name), **_MEAN) for name in names],
        [labels[name] for name in names],
        borderaxespad=0,
        borderpad=0,
        **layout,
    )


def _line_legend(figure: "Figure", lines: Mapping[str, Mapping[str, Any]]) -> None:
    keys = [key(Look(INK, ""), **line) for line in lines.values()]
    figure.legend(keys, list(lines), loc="outside lower center", ncols=len(lines))
