"""Pictures of how the learners compare, and of whether the design can tell them apart."""

from collections.abc import Mapping, Sequence
from functools import partial
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from bidaku.analysis.figures.charts import INK, PAGE_WIDTH, Chart, Look, key, look
from bidaku.analysis.fitting.prediction_counts import LIKELIHOOD, MEASURES
from bidaku.analysis.result_table import Row
from bidaku.analysis.trial_table import Sample

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Titles = Mapping[str, str]

_CEILING = {"linewidth": 1.0, "linestyle": (0, (4, 2))}
_CHANCE = {"linewidth": 1.0, "linestyle": ":"}
_MOST_NAMED_COLUMNS = 3


def comparison_chart(
    rows: Sequence[Row], resamples: int, learners: Titles, measures: Titles, sample: Sample
) -> Chart:
    # Most of a likelihood's spread is how people differ, which no learner explains.
    scores = [_as_gain(x) if x["measure"] == LIKELIHOOD.name else x for x in rows]
    measures = {**measures, LIKELIHOOD.name: f"{measures[LIKELIHOOD.name]}, gained"}
    return Chart(
        "comparison",
        f"Models compared on held-out participants{sample.warning}",
        f"{sample}. Settings and the link are chosen on half of the participants and scored on the "
        f"other half, both ways round in several splits. The likelihood decides, and is shown as "
        f"its gain over the best model that learns nothing ({scores[0]['baseline_model']}). Bars "
        f"are 95% intervals from {resamples:,} resamples of participants. The noise "
        "ceiling is what the population's true means would score on a half. To tell two models "
        "apart, read the interval of their difference.",
        sample,
        partial(_draw_scores, scores=scores, learners=learners, measures=measures),
    )


def recovery_chart(
    recovery: Sequence[Row], learners: Titles, measures: Titles, sample: Sample
) -> Chart:
    generators = {
        f"{learners[row['generator']]} at {row['setting']}"
        + (f", lapse {row['lapse']:g}" if row["lapse"] else ""): None
        for row in recovery
    }
    return Chart(
        "recovery",
        "Model recovery (simulated experiments)",
        f"Each row is {recovery[0]['simulated_experiments']} simulated experiments on the trials "
        f"of {sample}, and shows the percentage in which each model had the best held-out score. "
        "A measure tells the models apart if its diagonal is near 100. The answers came from: "
        f"{'; '.join(generators)}.",
        sample,
        partial(_draw_recovery, recovery=recovery, learners=learners, measures=measures),
    )


def _as_gain(row: Row) -> Row:
    ceiling = None if row["ceiling"] is None else row["ceiling"] - row["baseline"]
    gain = {"held_out": row["gain"], "low": row["gain_low"], "high": row["gain_high"]}
    return row | gain | {"ceiling": ceiling, "baseline": 0}


def _panels(figure: "Figure", count: int, **shared: Any) -> NDArray[Any]:
    """Lay out four measures as a square, and three as a row."""
    rows = 1 + (count > 3)
    return np.asarray(figure.subplots(rows, count // rows, squeeze=False, sharey=True, **shared))


def _draw_scores(
    figure: "Figure", scores: Sequence[Row], learners: Titles, measures: Titles
) -> None:
    grid = _panels(figure, len(measures), gridspec_kw={"wspace": 0.06})
    figure.set_size_inches(PAGE_WIDTH, 0.7 + len(grid) * (0.8 + 0.3 * len(learners)))
    for axes, measure in zip(grid.flat, (x for x in MEASURES if x.name in measures), strict=True):
        rows = [row for row in scores if row["measure"] == measure.name]
        for y, row in enumerate(rows):
            _draw_score(axes, y, row)
        for name, style in (("ceiling", _CEILING), ("baseline", _CHANCE)):
            if rows[0][name] is not None and any(x["held_out"] is not None for x in rows):
                axes.axvline(rows[0][name], color=INK, **style)
        axes.set_title(fill(measures[measure.name], 60 // grid.shape[1], break_on_hyphens=False))
        axes.set_xlabel("better →" if measure.sign > 0 else "← better", size=8)
        axes.set_yticks(range(len(learners)), [fill(x, 24) for x in learners.values()])
        axes.set_ylim(len(learners) - 0.4, -0.6)
        axes.margins(x=0.08)
        axes.locator_params(axis="x", nbins=10 // grid.shape[1])
    keys = {
        "Held out, with 95% interval": key(Look(INK, "o"), linewidth=1.6),
        "Noise ceiling": key(Look(INK, ""), **_CEILING),
        "No learning": key(Look(INK, ""), **_CHANCE),
    }
    figure.legend(keys.values(), list(keys), loc="outside lower center", ncols=len(keys))


def _draw_score(axes: "Axes", y: int, row: Row) -> None:
    style = look(y)
    if row["held_out"] is None:
        axes.text(0.02, y, "undefined", transform=axes.get_yaxis_transform(), va="center", size=7)
        return
    if row["low"] is not None:
        axes.hlines(y, row["low"], row["high"], style.colour, linewidth=1.6)
    axes.plot(row["held_out"], y, color=style.colour, marker=style.marker, markersize=4.5)


def _draw_recovery(
    figure: "Figure", recovery: Sequence[Row], learners: Titles, measures: Titles
) -> None:
    from matplotlib.colors import to_rgba

    size = len(learners)
    grid = _panels(figure, len(measures), sharex=True)
    rows, columns = grid.shape
    figure.set_size_inches(
        max(PAGE_WIDTH, 2.2 + 0.3 * size * columns), 1.2 + rows * (0.4 + 0.36 * size)
    )
    down = [fill(title, 24) for title in learners.values()]
    across = [fill(title, 12) for title in learners.values()]
    if size * columns > 2 * _MOST_NAMED_COLUMNS:
        across = [str(number) for number in range(1, size + 1)]
        down = [fill(f"{n}. {title}", 26) for n, title in enumerate(learners.values(), 1)]
    for axes, (name, title) in zip(grid.flat, measures.items(), strict=True):
        shares = np.reshape([x["share"] for x in recovery if x["measure"] == name], (size, size))
        for (y, x), share in np.ndenumerate(shares):
            # Tints are translucent, so that the ink reads on them on a light or a dark page.
            tint = to_rgba(look(0).colour, 0.05 + 0.5 * share)
            axes.bar(x, 0.94, 0.97, y - 0.47, color=tint)
            weight = "bold" if x == y else "normal"
            axes.text(x, y, f"{100 * share:.0f}", ha="center", va="center", weight=weight, size=8)
        axes.set(
            title=fill(title, 60 // columns),
            xlim=(-0.5, size - 0.5),
            ylim=(size - 0.5, -0.5),
            frame_on=False,
        )
        axes.set_xticks(range(size), across)
        axes.set_yticks(range(size), down)
        axes.tick_params(length=0)
        axes.grid(visible=False)
    figure.supxlabel("Model that won (% of experiments)")
    figure.supylabel("Model that gave the simulated answers")
