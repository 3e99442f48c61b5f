"""Figures of a comparison, each drawn from the rows of one of its tables."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from statistics import fmean
from typing import TYPE_CHECKING, Any

from bidaku.analysis.corpora.evaluations import Evaluation
from bidaku.analysis.figures.charts import INK, PAGE_WIDTH, Chart, file_stem, key, look
from bidaku.analysis.result_table import ResultTable
from bidaku.analysis.trial_table import Sample
from bidaku.language.english import capitalised

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Rows = Sequence[Mapping[str, Any]]
Panels = Mapping[str, tuple[str, Rows]]
"""By title: the measure, and the rows that have it."""

_SCORE_PANELS = {
    "Boundary P": "boundary_precision",
    "Boundary R": "boundary_recall",
    "Boundary F": "boundary_f",
    "Token F": "token_f",
}
_ROOT_PANELS = {"Precision": "root_precision", "Recall": "root_recall", "F": "root_f"}
_ERROR_CLASSES = {"correct": 0, "over": 4, "under": 5, "mis": 3}
"""Each with its place in the palette."""
_LABEL_WIDTH, _KEY_WIDTH, _TICK_WIDTH = 32, 42, 26
"""In characters."""
_ON_DARK, _ON_LIGHT = "white", "#111111"


class _Seeds(Sample):
    """The label in the corner of each figure, in place of a number of participants."""

    def __str__(self) -> str:
        return "Model learners" + (f", {self.simulated} seeds" if self.simulated > 1 else "")


def charts(
    tables: Mapping[str, ResultTable],
    evaluations: Sequence[Evaluation],
    file_names: Mapping[str, str],
) -> list[Chart]:
    sample = _Seeds(0, max(len(each.runs) for each in evaluations))
    made: dict[str, Chart] = {}
    for name, title, caption, draw in _figures(tables, evaluations, file_names):
        stem = file_stem(name, made)
        made[stem] = Chart(stem, title, caption, sample, draw)
    return list(made.values())


def _figures(
    tables: Mapping[str, ResultTable],
    evaluations: Sequence[Evaluation],
    file_names: Mapping[str, str],
) -> Iterator[tuple[str, str, str, Any]]:
    tiers = list(dict.fromkeys(each.tier for each in evaluations))
    for name in ("scores", "roots", "places"):
        for corpus, stem in file_names.items() if name in tables else ():
            table = tables[name]
            if rows := [row for row in table.rows if row["corpus"] == corpus]:
                caption = table.caption.replace("± is", "A whisker is")
                if name == "places":
                    caption += " The dashed line is the ratio in the true words."
                draw = partial(_draw_bars, panels=_panels(name, rows), tiers=tiers, corpus=corpus)
                yield f"{name}-{stem:.60}", f"{table.title}: {corpus}", caption, draw
    for by in ("corpus", "learner"):
        table = tables[f"errors_by_{by}"]
        caption = "What became of the true word tokens: found, cut up, joined, or both."
        yield table.name, table.title, caption, partial(_draw_error_classes, rows=table.rows, by=by)
    ranking = {row["corpus"]: row["complexity"] for row in tables["complexity"].rows}
    if None not in ranking.values():
        first = [each for each in evaluations if each.tier == tiers[0] and each.kind == "learner"]
        caption = f"Each learner's over-segmentation on the {tiers[0]} tier, and their mean."
        draw = partial(_draw_complexity, evaluations=first, ranking=ranking)
        yield "complexity", "Over-segmentation against complexity", caption, draw


def _panels(table: str, rows: Rows) -> Panels:
    if table == "places":
        return {
            place: ("oe", [row for row in rows if row["place"] == place])
            for place in dict.fromkeys(row["place"] for row in rows)
        }
    measures = _SCORE_PANELS if table == "scores" else _ROOT_PANELS
    return {title: (measure, rows) for title, measure in measures.items()}


def _draw_bars(figure: "Figure", panels: Panels, tiers: Sequence[str], corpus: str) -> None:
    """Draw a row for each learner and a bar for each tier: Kastner & Adriaans' Figures 1 to 5."""
    from matplotlib.patches import Patch

    everything = [row for _, rows in panels.values() for row in rows]
    learners = list(dict.fromkeys(row["learner"] for row in everything))
    shown = [tier for tier in tiers if any(row["tier"] == tier for row in everything)]
    colours = {tier: look(tiers.index(tier)).colour for tier in shown}
    height = 1.5 + len(learners) * max(_row_height(learners), 0.1 + 0.14 * len(shown))
    figure.set_size_inches(max(PAGE_WIDTH, 2 + 1.25 * len(panels)), height)
    grid = figure.subplots(1, len(panels), sharex=True, sharey=True, squeeze=False)[0]
    thickness, longest = min(0.55, 0.8 / len(shown)), 0.0
    for axes, (title, (measure, rows)) in zip(grid, panels.items(), strict=True):
        scale, digits = (1, 2) if measure == "oe" else (100, 1)
        for row in rows:
            dodge = thickness * (shown.index(row["tier"]) - (len(shown) - 1) / 2)
            y = learners.index(row["learner"]) + dodge
            value, low, high = (row[measure + end] for end in ("", "_low", "_high"))
            axes.barh(y, scale * (value or 0), thickness * 0.92, color=colours[row["tier"]])
            if high is not None:
                # An interval from few seeds can reach beyond what a share can be.
                high = high if measure == "oe" else min(high, 1)
                ends = [scale * low, scale * high]
                axes.plot(ends, [y, y], color=INK, linewidth=0.7, marker="|", ms=3, mew=0.7)
            longest = max(longest, reach := scale * (high or value or 0))
            label = "–" if value is None else f"{scale * value:.{digits}f}"
            axes.annotate(
                label, (reach, y), (2, 0), textcoords="offset points", va="center", size=7
            )
        if (true := rows[0].get("true_oe")) is not None:
            axes.axvline(true, color=INK, linewidth=0.6, linestyle=(0, (4, 3)), alpha=0.6)
        axes.set_title(textwrap.fill(capitalised(title), 18), size=8.5)
        axes.set_xlabel("O/E" if measure == "oe" else "%")
        _row_axis(axes, learners)
    grid[0].set_xlim(0, 1.3 * longest or 1)
    if scale == 100 and longest > 60:
        grid[0].set_xticks([0, 50, 100])
    keys = [Patch(label=tier, color=colour) for tier, colour in colours.items()]
    columns = 3 if max(map(len, shown)) < _LABEL_WIDTH else 2
    title = textwrap.fill(corpus, 2 * _KEY_WIDTH)
    figure.legend(handles=keys, loc="outside lower center", ncols=columns, title=title)


def _draw_error_classes(figure: "Figure", rows: Rows, by: str) -> None:
    """Draw a stacked bar for each corpus or learner, and a panel for each tier."""
    tiers = list(dict.fromkeys(row["tier"] for row in rows))
    names = list(dict.fromkeys(row[by] for row in rows))
    width = max(PAGE_WIDTH, 2 + 1.7 * len(tiers))
    figure.set_size_inches(width, 1.4 + _row_height(names) * len(names))
    grid = figure.subplots(1, len(tiers), sharey=True, squeeze=False)[0]
    for axes, tier in zip(grid, tiers, strict=True):
        own = [row for row in rows if row["tier"] == tier]
        ys, left = [names.index(row[by]) for row in own], [0.0] * len(own)
        for error_class, index in _ERROR_CLASSES.items():
            shares = [row[f"percent_{error_class}"] for row in own]
            bars = axes.barh(ys, shares, 0.62, left, color=look(index).colour, label=error_class)
            labels = [f"{x:.0f}" if x > 3 * len(tiers) else "" for x in shares]
            ink = _ON_LIGHT if index else _ON_DARK
            axes.bar_label(bars, labels, label_type="center", size=7, color=ink)
            left = [a + b for a, b in zip(left, shares, strict=True)]
        axes.set(title=capitalised(tier), xlim=(0, 100), xlabel="% of true word tokens")
        _row_axis(axes, names)
    handles, _ = grid[0].get_legend_handles_labels()
    words = ["Correct", "Over-segmented", "Under-segmented", "Mis-segmented"]
    is_mixed = by == "corpus" and any(row["supervised"] for row in rows)
    title = "Mean of the learners, a supervised one among them" if is_mixed else None
    figure.legend(handles, words, loc="outside lower center", ncols=4, title=title)


def _draw_complexity(
    figure: "Figure", evaluations: Sequence[Evaluation], ranking: Mapping[str, float]
) -> None:
    learners = list(dict.fromkeys(each.learner for each in evaluations))
    labels = [textwrap.fill(each, _KEY_WIDTH) for each in (*learners, "Mean")]
    figure.set_size_inches(PAGE_WIDTH, 4.2 + 0.09 * sum(x.count("\n") + 1 for x in labels))
    axes, x = figure.subplots(), list(ranking.values())
    over = {
        (each.learner, each.text.name): 100 * fmean(each.values("over")) for each in evaluations
    }
    for index, learner in enumerate(learners):
        (colour, marker), y = look(index), [over[learner, corpus] for corpus in ranking]
        axes.plot(x, y, color=colour, marker=marker, markersize=5, linewidth=0, clip_on=False)
    means = [fmean(over[learner, corpus] for learner in learners) for corpus in ranking]
    # Two corpora are always at 0 and 1, so a line between them would show no trend.
    [mean] = axes.plot(x, means, color=INK, linewidth=1.2 * (len(x) > 2), marker="_", markersize=12)
    top = axes.secondary_xaxis("top")
    names = _merged_labels(ranking)
    ticks = [textwrap.fill(name, _TICK_WIDTH) for name in names.values()]
    top.set_ticks(list(names), ticks, rotation=30, ha="left", rotation_mode="anchor")
    axes.set(xlim=(-0.05, 1.1), ylim=(0, None), ylabel="% of true word tokens over-segmented")
    axes.set_xlabel("Morphological complexity, among these corpora")
    keys = [key(look(index), linewidth=0) for index in range(len(learners))]
    figure.legend([*keys, mean], labels, loc="outside lower center", ncols=2)


def _merged_labels(ranking: Mapping[str, float]) -> dict[float, str]:
    """Return the labels by position. Corpora too close for a label each share one."""
    labels: dict[float, str] = {}
    for name, x in sorted(ranking.items(), key=lambda item: item[1]):
        if labels and x - (last := max(labels)) < 0.045:
            labels[last] += f", {name}"
        else:
            labels[x] = name
    return labels


def _row_height(names: Sequence[str]) -> float:
    """Return the inches that the label with the most lines needs."""
    return max(0.36, 0.06 + 0.13 * max(len(textwrap.wrap(x, _LABEL_WIDTH)) for x in names))


def _row_axis(axes: "Axes", names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), [textwrap.fill(x, _LABEL_WIDTH) for x in names], size=7.5)
    axes.set_ylim(len(names) - 0.45, -0.55)
    axes.tick_params(axis="y", length=0)
    axes.grid(visible=False, axis="y")
    axes.grid(visible=True, axis="x")
