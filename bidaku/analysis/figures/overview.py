"""A study's results so far, as charts of each scored phase."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from bidaku.analysis.curves import SHUFFLES, SPAN, mean_curves, panels, trial_scores
from bidaku.analysis.figures.charts import Chart, file_stem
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
from bidaku.analysis.trial_table import BOOKKEEPING, Sample, TrialTable
from bidaku.errors import UserError
from bidaku.language.english import listed
from bidaku.language.productions import RECALL_SCORES
from bidaku.options import look_up
from bidaku.study import Study
from bidaku.study.export.columns import ExportColumns
from bidaku.study.settings.links import CHAIN_RUN_COLUMNS, LABEL, MEANING, PAIR_COLUMNS
from bidaku.tasks.base import ResponseKind

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Columns = Sequence[str]

_MOST_QUOTED = 8
_MOST_ANSWERS = 12
_MOST_KINDS = 24
_SHOWING_SCORES = ("segmentation", "presses")
_TOLD_OTHERWISE = ("edit_distance",)
"""The normalised distance has its chart."""
_OF_LINKS = {*CHAIN_RUN_COLUMNS, *PAIR_COLUMNS, LABEL, MEANING}
"""These have charts of their own, and are no kinds of item."""
_FAINT = "Faint points are single participants."
_WHY_UNDRAWN = {
    "category": "no option is right, and they differ from item to item. Give it a `key`.",
    "text": "none has a score. That takes a `key`.",
    "recording": "none has a score. That takes a `key`, and a transcription.",
    "timed": "only their times matter, and there are none.",
    "other": "they are not right or wrong, yes or no, or numbers.",
}


class _View(NamedTuple):
    title: str
    caption: str
    gist: str
    draw: Callable[["Figure"], None]
    numbers: pd.DataFrame
    sample: Sample
    is_of_answers: bool = True
    """False if it shows only how fast, or how variable, they were."""


def overview(table: TrialTable, by: Columns = ()) -> list[Chart]:
    """Return charts in the order of their phases. A phase with no scored answer yet has none.

    Items are grouped `by` those of these columns that a phase has.
    """
    for name in by:
        look_up("item column", name, dict.fromkeys(table.properties))
    scored, unit = table.scored(), _linking_unit(table)
    if unit and not by:
        kept = tuple(name for name in table.properties if name not in _OF_LINKS)
        has_bottleneck = "seen" in kept and (scored.frame["seen"] == "no").any()
        scored = replace(
            scored, properties=("seen",) if unit == "chain" and has_bottleneck else kept
        )
    charts: dict[str, Chart] = {}
    for phase in scored.phases:
        attempts = scored.where(scored.frame["phase"] == phase)
        for kind in attempts.structure["response_kind"].unique():
            trials = attempts.first_attempts(kind)
            own = _grouping(trials, by, phase)
            for label, view in () if trials.frame.empty else _views(phase, kind, trials, own):
                sample = view.sample
                name = file_stem(label, charts)
                title = f"{view.title}: {phase}{sample.warning}"
                repeats = ", first attempts only" if attempts.frame["attempt"].max() > 1 else ""
                caption = f"{sample}{repeats}. {view.caption}"
                if unit and "over participants" in view.caption:
                    caption += f" The intervals ignore that people of one {unit} may be alike."
                caption += f" {view.gist}"
                about = {"phase": phase * view.is_of_answers, "gist": view.gist}
                charts[name] = Chart(name, title, caption, sample, view.draw, view.numbers, **about)
    return list(charts.values())


def drawn_columns(versions: Sequence[Study]) -> set[str]:
    """Return the columns that the overview and the charts of chains and pairs may read."""
    columns = ExportColumns.of(versions)
    scores = {"timed_out", "detection_ms", "frame_ms", "speech_onset_ms"}
    for phase in (phase for study in versions for phase in study.phases):
        scores.update(() if phase.response_kind in _SHOWING_SCORES else phase.score_columns)
    own = *columns.levels, *columns.properties, *_OF_LINKS, *map(columns.name_of, scores)
    unread = {"variant"} if _OF_LINKS.intersection(columns.properties) else {"variant", "version"}
    return {*BOOKKEEPING, *own, *scores} - unread


def _grouping(trials: TrialTable, by: Columns, phase: str) -> Columns:
    own = [name for name in by if (trials.frame[name] != "").any()]
    if own and (count := len(trials.frame[own].drop_duplicates())) > _MOST_KINDS:
        raise UserError(
            f"In “{phase}”, {listed(own)} would make {count:,} groups, and a figure has room for "
            f"{_MOST_KINDS}. Choose columns with fewer values."
        )
    return own


def undrawn_phases(table: TrialTable, charts: Sequence[Chart]) -> dict[str, str]:
    """Return the tests that have answers and no chart of them, each with a sentence on why."""
    scored, undrawn = table.scored(), {}
    for phase in scored.phases:
        own = scored.where(scored.frame["phase"] == phase)
        kind = "timed" if _is_only_timed(own) else own.structure["response_kind"].iloc[0]
        is_measured_by_links = kind == "text" and _linking_unit(table)
        if not is_measured_by_links and all(chart.phase != phase for chart in charts):
            why = _WHY_UNDRAWN.get(kind, _WHY_UNDRAWN["other"])
            undrawn[phase] = f"“{phase}” has no figure of its answers: {why}"
    return undrawn


def _linking_unit(table: TrialTable) -> str:
    if has_chains(table):
        return "chain"
    return "pair" * (has_pairs(table) and bool((table.frame["partner"].astype(str) != "").any()))


def _views(
    phase: str, kind: ResponseKind, trials: TrialTable, by: Columns
) -> Iterator[tuple[str, _View]]:
    """Yield the view of the answers, and of each of the task's scores that it does not show."""
    is_only_timed = _is_only_timed(trials)
    if main := None if is_only_timed else _VIEWS.get(kind, _accuracy_or_mean)(trials, by):
        yield phase, main
    for score in () if kind in _SHOWING_SCORES else trials.score_columns:
        if score in _TOLD_OTHERWISE or (score in RECALL_SCORES and _linking_unit(trials)):
            continue
        values = trials.frame[score]
        view = _mean(trials, by, values.mask(values == ""), score)
        if view and not (main and view.title == main.title):
            yield f"{phase}-{score}", view
    others = {
        "entropy": _entropy(trials, kind) if kind in ("category", "text", "recording") else None,
        "times": _reaction_times(trials, by) if kind != "presses" else None,
        "onsets": _speech_onsets(trials, by) if kind == "recording" else None,
    }
    for name, other in others.items():
        if other:
            yield f"{phase}-{name}", other._replace(is_of_answers=is_only_timed and name == "times")


def _is_only_timed(table: TrialTable) -> bool:
    """Whether there are no answers, or they only move on, as in self-paced reading."""
    is_blank = table.frame["response"] == ""
    is_choice = table.structure["response_kind"] == "category"
    says_nothing = (table.structure["is_training"] | is_blank) & table.frame["correct"].isna()
    return bool((is_choice & says_nothing).all())


def _speech_onsets(table: TrialTable, by: Columns) -> _View | None:
    if (onsets := table.frame.get("speech_onset_ms")) is None:
        return None
    return _mean(table, by, onsets.mask(onsets == ""), "speech onset (ms)")


def _entropy(table: TrialTable, kind: ResponseKind) -> _View | None:
    if (entropies := choice_entropies(table)).empty:
        return None
    title = f"Entropy of {'choices' if kind == 'category' else 'variants'}"
    measure, factors = f"{title} (bits)", " / ".join(table.factors)
    rates = entropies.rename(columns={"entropy": "rate"}).assign(
        kind=pd.Categorical(["all items"] * len(entropies))
    )
    return _View(
        title,
        "Each participant's entropy is that of their answers to one question, averaged over the "
        "questions: 0 for always the same answer, and 1 bit for two equally often. Points are "
        f"means, with 95% bootstrap intervals over participants. {_FAINT}",
        f"Means: {_means(entropies, 'condition', 'entropy')}.",
        partial(draw_item_means, rates=rates, factors=factors, measure=measure),
        entropies,
        table.sample,
    )


def _reaction_times(table: TrialTable, by: Columns) -> _View | None:
    """Show the times of a timed phase's answers, less any that were wrong."""
    frame = table.frame
    if "rt_ms" not in frame:
        return None
    frames = frame.reindex(columns=["frame_ms"])["frame_ms"]
    is_timed = pd.to_numeric(frames, errors="coerce").notna() | _is_only_timed(table)
    times = pd.to_numeric(frame["rt_ms"], errors="coerce").where(is_timed & (frame["correct"] != 0))
    view = _mean(table, by, times, "reaction time (ms)")
    return view and view._replace(caption=f"{view.caption} Wrong answers are left out.")


def _learning_curves(table: TrialTable, by: Columns) -> _View:
    scores = trial_scores(table)
    curves = mean_curves(scores)
    return _View(
        "Learning curves",
        f"Points are the mean token F on each trial, and solid lines lowess curves (span {SPAN}). "
        f"Dotted lines are chance: each response's boundaries reshuffled {SHUFFLES:,} times.",
        f"Mean token F over all trials: {_means(scores, 'condition', 'token_f')}.",
        partial(draw_curves, curves=curves, panels=panels(table)),
        curves,
        table.sample,
    )


def _accuracy_or_mean(table: TrialTable, by: Columns) -> _View | None:
    """Show accuracy if answers are right or wrong, or else their mean if they are numbers."""
    has_key = table.frame["correct"].notna()
    if not has_key.any():
        return _mean_answer(table, by, "answer") or _shares(table, by)
    keyed = table.where(has_key)
    return _mean(keyed, by, keyed.frame["correct"], "accuracy") if by else _accuracy(keyed)


def _shares(table: TrialTable, by: Columns) -> _View | None:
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
    means = mean_rates(rates, ["condition", "kind", "answer"])
    return _View(
        "Answers chosen",
        "Points are the mean proportion of trials on which each answer was chosen, with 95% "
        f"bootstrap intervals over participants. {_FAINT}",
        f"Means over all trials: {_means(rates, 'answer', 'rate')}.",
        partial(draw_shares, rates=rates, means=means),
        means,
        table.sample,
    )


def _mean_answer(table: TrialTable, by: Columns, measure: str) -> _View | None:
    return _mean(table, by, table.structure["answer"], measure)


def _presses(table: TrialTable, by: Columns) -> _View | None:
    """Show the task's `detection_ms` if it has that score, or else accuracy or the first press."""
    if "detection_ms" in table.frame:
        times = table.frame["detection_ms"]
        if view := _mean(table, by, times.mask(times == ""), "detection time (ms)"):
            return view
    if table.frame["correct"].notna().any():
        return _accuracy_or_mean(table, by)
    first = table.structure["answer"].map(min, na_action="ignore")
    return _mean(table, by, first, "time of the first press (ms)")


def _mean(table: TrialTable, by: Columns, values: pd.Series, measure: str) -> _View | None:
    """Show the mean of the values that are not missing, unless some of those are not numbers."""
    numbers, is_given = pd.to_numeric(values, errors="coerce"), values.notna()
    if not is_given.any() or not np.isfinite(numbers[is_given]).all():
        return None
    means = item_means(table.where(is_given), numbers[is_given], by)
    factors = " / ".join(table.factors)
    return _View(
        f"Mean {measure}",
        f"Points are the mean {measure} for each kind of item, with 95% bootstrap intervals over "
        f"participants. {_FAINT}",
        _kind_means(means),
        partial(draw_item_means, rates=means, factors=factors, measure=f"Mean {measure}"),
        mean_rates(means, ["condition", "kind"]).rename(columns={"rate": "mean"}),
        table.sample,
    )


def _accuracy(table: TrialTable) -> _View:
    rates = accuracies(table)
    chance = ", and the dotted line is chance" if rates["chance"].notna().any() else ""
    return _View(
        "Accuracy",
        "Each point is one participant's proportion correct. Bars are condition means, with 95% "
        f"bootstrap intervals over participants{chance}.",
        f"Means: {_means(rates, 'condition', 'rate')}.",
        partial(draw_accuracy, rates=rates, factors=" / ".join(table.factors)),
        mean_rates(rates, ["condition"]),
        table.sample,
    )


def _yes_answers(table: TrialTable, by: Columns) -> _View:
    rates = yes_rates(table, by)
    return _View(
        "Yes answers",
        "Points are the mean proportion of yes answers to each kind of item, with 95% bootstrap "
        f"intervals over participants. {_FAINT}",
        _kind_means(rates),
        partial(draw_yes_rates, rates=rates, factors=" / ".join(table.factors)),
        mean_rates(rates, ["condition", "kind"]),
        table.sample,
    )


def _kind_means(rates: pd.DataFrame) -> str:
    """Quote the means by condition where that is short, since pooling hides a crossover."""
    conditions = rates.groupby("condition", observed=True)
    if len(conditions) == 1 or len(conditions) * rates["kind"].nunique() > _MOST_QUOTED:
        return f"Means over all conditions: {_means(rates, 'kind', 'rate')}."
    return " ".join(f"Means in {name}: {_means(its, 'kind', 'rate')}." for name, its in conditions)


def _means(frame: pd.DataFrame, by: str, column: str) -> str:
    """Return the gist of a chart, for someone who cannot see it."""
    means = frame.groupby(by, observed=True)[column].mean()
    return "; ".join(
        f"{mean:.{2 if abs(mean) < 100 else 0}f}" + f" for {name}" * (list(means.index) != ["all"])
        for name, mean in means.items()
    )


_VIEWS: dict[ResponseKind, Callable[[TrialTable, Columns], _View | None]] = {
    "segmentation": _learning_curves,
    "binary": _yes_answers,
    "ordinal": partial(_mean_answer, measure="rating"),
    "number": lambda x, by: _mean_answer(
        x, by, "rating" if "rating" in x.score_columns else "answer"
    ),
    "presses": _presses,
}
