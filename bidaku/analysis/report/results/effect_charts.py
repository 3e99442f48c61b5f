"""An analysis's own figures: the effects of its predictors, and its residuals."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from bidaku.analysis.declared.results import AnalysisResults
from bidaku.analysis.figures.charts import Chart
from bidaku.analysis.figures.effects import draw_effects, draw_residuals
from bidaku.analysis.rates import mean_rates
from bidaku.analysis.report.results.observed import Observed
from bidaku.errors import UserError
from bidaku.language.english import capitalised, listed

_MOST_ALONG, _MOST_COLOURS, _MOST_PANELS = 40, 8, 12
_BINS_ALONG, _BINS_ELSEWHERE, _POINTS_ON_A_CURVE = 10, 3, 15
# No predictor can have these names.
_VALUE = "`value`"
_PLAIN = {f"`{name}`": name for name in ("estimate", "low", "high")}


def effect_chart(
    results: AnalysisResults, models: Sequence[Observed], name: str, chance: float | None
) -> Chart | None:
    """Draw the outcome by the analysis's `figure` columns, or else by its predictors."""
    if not models:
        return None
    first, analysis = models[0], results.analysis
    rows = pd.concat([each.rows for each in models], keys=range(len(models)))
    cells, roles = _cells(rows, results, first.predictors)
    outcome = pd.concat([each.modelled for each in models], keys=range(len(models)))
    by = [rows["participant"], *(cells[column] for column in cells)]
    means = first.undone(outcome.groupby(by, observed=True).mean())
    people = (
        means.rename(_VALUE).reset_index(list(cells)) if len(by) > 1 else means.to_frame(_VALUE)
    )
    estimates = _estimates(models, cells, roles[0], analysis.each)
    what, unit = first.measure
    told = f"{results.sample}. Faint points are single participants’ means"
    told += ", taken on the model’s scale and transformed back" * bool(first.transformation.steps)
    binned = [x for x in cells if rows[x].nunique() > cells[x].nunique()]
    told += f", with {listed(binned)} cut into equally full bins." if binned else "."
    if estimates is None:
        estimates = _observed_means(people, list(cells.columns))
        told += " The model gives no estimates for this grouping, so the marked points are means,"
        told += " with 95% bootstrap intervals over participants."
    else:
        is_line = _is_number(cells, roles[0])
        told += f" {'Lines' if is_line else 'Marked points'} are the model’s estimates, with 95%"
        told += " intervals, for a typical participant and item"
        others = [each for each in first.predictors if each not in cells]
        told += f" and averaged over {listed(others)}." if others else "."
    told += " The dotted line is chance." * (chance is not None)
    draw = partial(
        draw_effects,
        people=_placed(people, cells, roles).rename(columns={_VALUE: "value"}),
        estimates=_placed(estimates, cells, roles).rename(columns=_PLAIN),
        names=[listed(each) for each in roles],
        measure=f"{capitalised(what)}{f' ({unit})' * bool(unit)}",
        is_proportion=first.is_proportion,
        chance=chance,
    )
    title = f"{capitalised(what)}{f' by {listed(cells)}' * bool(len(cells.columns))}"
    numbers = estimates.rename(columns={x: y for x, y in _PLAIN.items() if y not in cells})
    title = f"{title}: {analysis.name}{results.sample.warning}"
    return Chart(name, title, told, results.sample, draw, numbers)


def _cells(
    rows: pd.DataFrame, results: AnalysisResults, predictors: Sequence[str]
) -> tuple[pd.DataFrame, list[list[str]]]:
    """Return each row's cell, and which columns go along the axis, in colours and in panels."""
    analysis = results.analysis
    names = [x for x in analysis.figure or predictors if x in rows and x != "participant"]
    if not analysis.figure:
        names.sort(key=lambda name: not _is_number(rows, [name]))
    if analysis.each and analysis.each not in names:
        names.insert(len(names) if analysis.figure or _is_number(rows, names) else 0, analysis.each)
    cells: dict[str, pd.Series] = {}
    roles: list[list[str]] = [[], [], []]
    for name in dict.fromkeys(names):
        column = rows[name]
        if not _is_number(rows, [name]):
            column = column.astype("category").cat.remove_unused_categories()
        elif name != analysis.each:
            column = _binned(column, _BINS_ELSEWHERE if roles[0] else _BINS_ALONG)
        count = column.nunique()
        fits = [
            not roles[0] and count <= _MOST_ALONG,
            not roles[1] and count <= _MOST_COLOURS,
            count * prod(cells[each].nunique() for each in roles[2]) <= _MOST_PANELS,
        ]
        if count and any(fits):
            cells[name] = column
            roles[fits.index(True)].append(name)
    return pd.DataFrame(cells, rows.index), roles


def _is_number(frame: pd.DataFrame, names: Sequence[str]) -> bool:
    """Whether the first of these columns, if there is one, holds numbers."""
    return any(pd.api.types.is_numeric_dtype(frame[name]) for name in names[:1])


def _binned(values: pd.Series, bins: int) -> pd.Series:
    """Replace each number by the mean of its bin, unless there are few different ones."""
    if values.nunique() <= bins * 1.6:
        return values
    return values.groupby(np.ceil(values.rank(pct=True) * bins)).transform("mean")


def _estimates(
    models: Sequence[Observed], cells: pd.DataFrame, along: Sequence[str], each: str | None
) -> pd.DataFrame | None:
    names = [name for name in cells.columns if name != each]
    if each and each not in cells:
        return None
    with suppress(UserError):
        found = [
            row
            for place, observed in enumerate(models)
            for row in _model_means(observed, cells.loc[[place]], names, along)
        ]
        frame = pd.DataFrame(found, columns=[*cells, *_PLAIN])
        return frame.astype(cells.dtypes.to_dict()).sort_values(list(cells.columns))
    return None


def _model_means(
    observed: Observed, cells: pd.DataFrame, names: Sequence[str], along: Sequence[str]
) -> Iterator[dict[str, Any]]:
    at: dict[str, Any] = {
        x: sorted(cells[x].dropna().unique()) for x in names if _is_number(cells, [x])
    }
    for name in at.keys() & along:
        values = observed.rows[name]
        at[name] = np.linspace(values.min(), values.max(), _POINTS_ON_A_CURVE).tolist()
    shared = {name: cells[name].iloc[0] for name in cells.columns if name not in names}
    for mean in observed.model.reference_grid(at).means(names, "response"):
        numbers = {key: getattr(mean.effect, name) for key, name in _PLAIN.items()}
        yield shared | mean.levels | numbers


def _observed_means(people: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    # Numbered, since a predictor may be called `rate` or `n`.
    keys = {name: f"key{place}" for place, name in enumerate(names)}
    rates = people.rename(columns=keys | {_VALUE: "rate"}).assign(all="")
    means = mean_rates(rates, ["all", *keys.values()])[[*keys.values(), "rate", "low", "high"]]
    return means.set_axis([*names, *_PLAIN], axis="columns")


def _placed(frame: pd.DataFrame, cells: pd.DataFrame, roles: Sequence[list[str]]) -> pd.DataFrame:
    """Return the numbers of `frame`, with each row's `x`, `colour` and `panel`."""
    frame = frame.reset_index(drop=True)
    placed = frame.drop(columns=list(cells))
    for role, names in zip(("x", "colour", "panel"), roles, strict=True):
        if role == "x" and _is_number(cells, names):
            placed[role] = frame[names[0]]
            continue
        every = cells[names].dropna().drop_duplicates().sort_values(names) if names else frame[:1]
        levels = pd.Index(dict.fromkeys(_labels(every, names, role == "panel")))
        codes = levels.get_indexer(pd.Index(_labels(frame, names, role == "panel")))
        placed[role] = pd.Categorical.from_codes(codes, levels)
    return placed


def _labels(frame: pd.DataFrame, names: Sequence[str], is_named: bool) -> list[str]:
    return [
        ", ".join(
            f"{name}: " * is_named + (value if isinstance(value, str) else f"{value:.4g}")
            for name, value in zip(names, row, strict=True)
        )
        for row in frame[list(names)].to_numpy(object)
    ]


def residual_chart(results: AnalysisResults, models: Sequence[Observed], name: str) -> Chart | None:
    if not models:
        return None
    rows = pd.concat(
        pd.DataFrame({"fitted": x.model.fitted().to_numpy(), "residual": [*x.model.residuals()]})
        for x in models
    )
    is_exact = models[0].model.family.name == "gaussian"
    kind = "Standardised residuals" if is_exact else "Quantile residuals (Dunn & Smyth, 1996)"
    return Chart(
        name,
        f"Residuals: {results.analysis.name}{results.sample.warning}",
        f"{results.sample}. {kind}, which are standard normal if the model is right. On the left "
        "are up to 1,500 of them, and a line through the means of all; on the right, their "
        "quantiles.",
        results.sample,
        partial(draw_residuals, rows=rows.reset_index(drop=True)),
    )
