"""What there is to show of one phase: its answers, by their kind, and its scores and times."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from bidaku.analysis.curves import SPAN, mean_curves, panels, trial_scores
from bidaku.analysis.figures.curves import draw_curves
from bidaku.analysis.figures.rates import (
    draw_accuracy,
    draw_item_means,
    draw_shares,
    draw_yes_rates,
)
from bidaku.analysis.links.games import has_pairs
from bidaku.analysis.links.generations import has_chains
from bidaku.analysis.rates import accuracies, choice_entropies, item_means, mean_rates, yes_rates
from bidaku.analysis.trial_table import TrialTable
from bidaku.language.productions import RECALL_SCORES
from bidaku.tasks.responses import ResponseKind

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Columns = Sequence[str]

SHOWING_SCORES = ("segmentation", "presses")
"""The kinds of response whose own view stands for their scores."""
_TOLD_OTHERWISE = ("edit_distance",)
"""The normalised distance has its chart."""
_MOST_QUOTED = 8
_MOST_ANSWERS = 12
_FAINT = "Faint points are single participants."


class View(NamedTuple):
    title: str
    caption: str
    gist: str
    draw: Callable[["Figure"], None]
    numbers: pd.DataFrame
    is_of_answers: bool = True
    """False if it shows only how fast, or how variable, they were."""


def views(
    phase: str, kind: ResponseKind, trials: TrialTable, by: Columns
) -> Iterator[tuple[str, View]]:
    """Yield the view of the answers, and of each of the task's scores that it does not show."""
    only_timed = is_only_timed(trials)
    if main := None if only_timed else _VIEWS.get(kind, _accuracy_or_mean)(trials, by):
        yield phase, main
    for score in () if kind in SHOWING_SCORES else trials.score_columns:
        if score in _TOLD_OTHERWISE or (score in RECALL_SCORES and linking_unit(trials)):
            continue
        view = _mean_of_column(trials, by, score, score)
        if view and not (main and view.title == main.title):
            yield f"{phase}-{score}", view
    others = {
        "entropy": _entropy(trials, kind) if kind in ("category", "text", "recording") else None,
        "times": _reaction_times(trials, by) if kind != "presses" else None,
        "onsets": _speech_onsets(trials, by) if kind == "recording" else None,
    }
    for name, other in others.items():
        if other:
            yield f"{phase}-{name}", other._replace(is_of_answers=only_timed and name == "times")


def is_only_timed(table: TrialTable) -> bool:
    """Whether there are no answers, or they only move on, as in self-paced reading."""
    is_blank = table.frame["response"] == ""
    is_choice = table.structure["response_kind"] == "category"
    says_nothing = (table.structure["is_training"] | is_blank) & table.frame["correct"].isna()
    return bool((is_choice & says_nothing).all())


def linking_unit(table: TrialTable) -> str:
    """Return `chain` or `pair` if people's answers depend on each other's, or else a blank."""
    if has_chains(table):
        return "chain"
    return "pair" * (has_pairs(table) and bool((table.frame["partner"].astype(str) != "").any()))


def _with_intervals(
    table: TrialTable, rates: pd.DataFrame, by: Columns
) -> tuple[pd.DataFrame, str]:
    """Return `mean_rates`, resampling whole chains or pairs, and the words for its intervals."""
    clusters = None
    if unit := linking_unit(table):
        runs = table.frame.drop_duplicates("participant").set_index("participant")
        # Each version and each pilot counts its own from 1.
        names = runs.filter([unit, "version", "simulated"]).astype(str).agg(" ".join, axis=1)
        clusters = names.mask(runs[unit].astype(str) == "", runs.index.astype(str))
    return mean_rates(rates, by, clusters), f"95% bootstrap intervals over {unit or 'participant'}s"


def _speech_onsets(table: TrialTable, by: Columns) -> View | None:
    return _mean_of_column(table, by, "speech_onset_ms", "speech onset (ms)")


def _entropy(table: TrialTable, kind: ResponseKind) -> View | None:
    if (entropies := choice_entropies(table)).empty:
        return None
    title = f"Entropy of {'choices' if kind == 'category' else 'variants'}"
    rates = entropies.rename(columns={"entropy": "rate"}).assign(
        kind=pd.Categorical(["all items"] * len(entropies))
    )
    means, intervals = _with_intervals(table, rates, ["condition", "kind"])
    return View(
        title,
        "Each participant's entropy is that of their answers to one question, averaged over the "
        "questions: 0 for always the same answer, and 1 bit for two equally often. Points are "
        f"means, with {intervals}. {_FAINT}",
        f"Means: {_quoted_means(entropies, 'condition', 'entropy')}.",
        _drawing(draw_item_means, table, rates, means, measure=f"{title} (bits)"),
        entropies,
    )


def _reaction_times(table: TrialTable, by: Columns) -> View | None:
    """Show the times of a timed phase's answers, less any that were wrong."""
    frame = table.frame
    if "rt_ms" not in frame:
        return None
    frames = frame.reindex(columns=["frame_ms"])["frame_ms"]
    is_timed = pd.to_numeric(frames, errors="coerce").notna() | is_only_timed(table)
    times = pd.to_numeric(frame["rt_ms"], errors="coerce").where(is_timed & (frame["correct"] != 0))
    view = _mean(table, by, times, "reaction time (ms)")
    return view and view._replace(caption=f"{view.caption} Wrong answers are left out.")


def _learning_curves(table: TrialTable, by: Columns) -> View:
    scores = trial_scores(table)
    curves = mean_curves(scores)
    return View(
        "Learning curves",
        f"Points are the mean token F on each trial, and solid lines lowess curves (span {SPAN}). "
        "Dotted lines are chance: the mean over every shuffle of each response's boundaries.",
        f"Mean token F over all trials: {_quoted_means(scores, 'condition', 'token_f')}.",
        partial(draw_curves, curves=curves, panels=panels(table)),
        curves,
    )


def _accuracy_or_mean(table: TrialTable, by: Columns) -> View | None:
    """Show accuracy if answers are right or wrong, or else their mean if they are numbers."""
    has_key = table.frame["correct"].notna()
    if not has_key.any():
        return _mean(table, by, table.structure["answer"], "answer") or _shares(table, by)
    keyed = table.where(has_key)
    return _mean(keyed, by, keyed.frame["correct"], "accuracy") if by else _accuracy(keyed)


def _shares(table: TrialTable, by: Columns) -> View | None:
    """Show how often each answer was chosen, if the same few are offered throughout."""
    structure = table.structure
    answers = structure["answer"].dropna()
    offered = dict.fromkeys([*(x for each in structure["options"] for x in each), *answers])
    is_choice = (structure["response_kind"] == "category").all()
    if answers.empty or not is_choice or len(offered) > _MOST_ANSWERS:
        return None
    given = table.where(structure["answer"].notna())
    rates = pd.concat(item_means(given, answers == x, by).assign(answer=x) for x in offered)
    rates["answer"] = pd.Categorical(rates["answer"], list(offered))
    means, intervals = _with_intervals(table, rates, ["condition", "kind", "answer"])
    overall = "; ".join(f"{(answers == x).mean():.2f} for {x}" for x in offered)
    return View(
        "Answers chosen",
        "Points are the mean proportion of trials on which each answer was chosen, with "
        f"{intervals}. {_FAINT}",
        f"Means over all trials: {overall}.",
        partial(draw_shares, rates=rates, means=means),
        means,
    )


def _ratings(table: TrialTable, by: Columns) -> View | None:
    is_scale = (table.structure["response_kind"] == "ordinal").all()
    measure = "rating" if is_scale or "rating" in table.score_columns else "answer"
    return _mean(table, by, table.structure["answer"], measure)


def _presses(table: TrialTable, by: Columns) -> View | None:
    """Show the task's `detection_ms` if it has that score, or else accuracy or the first press."""
    if view := _mean_of_column(table, by, "detection_ms", "detection time (ms)"):
        return view
    if table.frame["correct"].notna().any():
        return _accuracy_or_mean(table, by)
    first = table.structure["answer"].map(min, na_action="ignore")
    return _mean(table, by, first, "time of the first press (ms)")


def _mean_of_column(table: TrialTable, by: Columns, name: str, measure: str) -> View | None:
    values = table.frame.get(name)
    return None if values is None else _mean(table, by, values.mask(values == ""), measure)


def _mean(table: TrialTable, by: Columns, values: pd.Series, measure: str) -> View | None:
    """Show the mean of the values that are not missing, unless some of those are not numbers."""
    numbers, is_given = pd.to_numeric(values, errors="coerce"), values.notna()
    if not is_given.any() or not np.isfinite(numbers[is_given]).all():
        return None
    rates = item_means(table.where(is_given), numbers[is_given], by)
    means, intervals = _with_intervals(table, rates, ["condition", "kind"])
    return View(
        f"Mean {measure}",
        f"Points are the mean {measure} for each kind of item, with {intervals}. {_FAINT}",
        _kind_means(rates),
        _drawing(draw_item_means, table, rates, means, measure=f"Mean {measure}"),
        means.rename(columns={"rate": "mean"}),
    )


def _accuracy(table: TrialTable) -> View:
    rates = accuracies(table)
    means, intervals = _with_intervals(table, rates, ["condition"])
    chance = ", and the dotted line is chance" if rates["chance"].notna().any() else ""
    return View(
        "Accuracy",
        "Each point is one participant's proportion correct. Bars are condition means, with "
        f"{intervals}{chance}.",
        f"Means: {_quoted_means(rates, 'condition', 'rate')}.",
        _drawing(draw_accuracy, table, rates, means),
        means,
    )


def _yes_answers(table: TrialTable, by: Columns) -> View:
    rates = yes_rates(table, by)
    means, intervals = _with_intervals(table, rates, ["condition", "kind"])
    return View(
        "Yes answers",
        "Points are the mean proportion of yes answers to each kind of item, with "
        f"{intervals}. {_FAINT}",
        _kind_means(rates),
        _drawing(draw_yes_rates, table, rates, means),
        means,
    )


def _drawing(
    draw: Callable[..., None],
    table: TrialTable,
    rates: pd.DataFrame,
    means: pd.DataFrame,
    **more: str,
) -> Callable[["Figure"], None]:
    return partial(draw, rates=rates, means=means, factors=" / ".join(table.factors), **more)


def _kind_means(rates: pd.DataFrame) -> str:
    """Quote the means by condition where that is short, since pooling hides a crossover."""
    conditions = rates.groupby("condition", observed=True)
    if len(conditions) == 1 or len(conditions) * rates["kind"].nunique() > _MOST_QUOTED:
        return f"Means over all conditions: {_quoted_means(rates, 'kind', 'rate')}."
    said = (f"Means in {name}: {_quoted_means(its, 'kind', 'rate')}." for name, its in conditions)
    return " ".join(said)


def _quoted_means(frame: pd.DataFrame, by: str, column: str) -> str:
    """Return the gist of a chart, for someone who cannot see it."""
    means = frame.groupby(by, observed=True)[column].mean()
    return "; ".join(
        f"{mean:.{2 if abs(mean) < 100 else 0}f}" + f" for {name}" * (list(means.index) != ["all"])
        for name, mean in means.items()
    )


_VIEWS: dict[ResponseKind, Callable[[TrialTable, Columns], View | None]] = {
    "segmentation": _learning_curves,
    "binary": _yes_answers,
    "ordinal": _ratings,
    "number": _ratings,
    "presses": _presses,
}
