"""Scores on held-out participants, with intervals on them, their differences and the settings.

This is 5 × 2 cross-validation (Dietterich, 1998). Each split s halves the participants into A and
B. With S(θ, A) for a measure at the settings θ on the half A, and θ(A) for those that do best on A,

    held-out score = mean over s of [S(θ(A), B) + S(θ(B), A)] / 2

The curves of clicks and choices need no fitted link, so they are scored over many more splits.

Intervals are the 2.5% and 97.5% points of that score over bootstrap resamples of participants.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bidaku.analysis.fit_tables import LEFT_AS_USUAL
from bidaku.analysis.fitting.prediction_counts import (
    LAPSE_RMSE,
    LAPSES,
    LIKELIHOOD,
    RMSE,
    Array,
    Measure,
    PredictionCounts,
    best,
    defined_measures,
    merit,
)
from bidaku.analysis.fitting.predictions import Answers, Baseline, Fitted, Jackknife
from bidaku.analysis.fitting.resampling import (
    CURVE_SPLITS,
    TAILS,
    Ceiling,
    bootstrap,
    halves,
    interval,
    noise_ceilings,
    recentred,
)
from bidaku.analysis.fitting.runs import stream
from bidaku.analysis.fitting.search import UNSET, Search
from bidaku.analysis.result_table import Row
from bidaku.models.learner import spelled
from bidaku.parallel import Workers

BATCH = 50
"""Resamples in one job, which bounds the memory that it takes."""
_MOST_REFITS = 400
"""Of the resamples, so many give the intervals of a link's parameters."""
_AS_GOOD = 1.92
"""A log-likelihood within this of the best is inside a 95% profile interval."""


@dataclass(frozen=True)
class ModelComparison:
    """Tables of plain values, in which None stands for undefined. Intervals are 95%."""

    resamples: int = 0
    scores: list[Row] = field(default_factory=list)
    """For each `measure` and `learner`: `held_out`, `low`, `high` and the `ceiling` for a half;
    the `baseline` of the best `baseline_model` that learns nothing, and the `gain` over it,
    `gain_low` and `gain_high`; then `in_sample`, which is on everyone at everyone's best settings,
    and `in_sample_ceiling`. Where a likelihood's gain is not reliable, `added`, `added_low` and
    `added_high` are the gain of a link that also knows what the baseline does."""
    differences: list[Row] = field(default_factory=list)
    """For each `measure`: the `advantage` of a `better` learner over a `worse`, `low`, `high`."""
    parameters: list[Row] = field(default_factory=list)
    """For each `measure`, `learner` and `parameter`: its `value`, `low`, `high` and a `note`."""
    identity: list[Row] = field(default_factory=list)
    """For each `measure` and `learner` that was fitted both ways: the `advantage` of having the
    identity variable, `low`, `high`."""
    limits: list[Row] = field(default_factory=list)
    """The same for the limits, with the held-out score `without_limits`."""


class _Draws(NamedTuple):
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


def compare(
    fitted: Sequence[Fitted],
    baseline: Baseline,
    answers: Answers,
    resamples: int,
    seed: int,
    workers: Workers,
) -> ModelComparison:
    """Compare the learners on the same splits and resamples, so that differences are paired.

    Settings are chosen again in each resample. A participant keeps their half, so that copies of
    them are never on both sides, and each half keeps its links.
    """
    people = answers.people
    weights = np.vstack(
        [people.everyone, bootstrap(people.sizes, resamples, stream(seed, "resamples"))]
    )
    batches = np.split(weights, range(1, resamples + 1, BATCH))
    jobs = ((x.search.scales[1], x.search.on_grid, x.counts, w) for x in fitted for w in batches)
    parts = iter(workers.map(_draw, jobs))
    draws = [_joined([next(parts) for _ in batches]) for _ in fitted]
    splits = halves(people.sizes, CURVE_SPLITS, stream(seed, "curves"))
    for each, own in zip(fitted, draws, strict=True):
        _steady(own, each, splits)
    refits = (
        (_chosen_links(x, own[LIKELIHOOD]), answers.steps, weights)
        for x, own in zip(fitted, draws, strict=True)
    )
    workers.processes = False  # Links are compiled, and large to send.
    link_rows = workers.map(_link_parameters, refits)
    ceilings = noise_ceilings(people, stream(seed, "ceiling"))
    baselines = baseline.counts.held_out(weights)
    comparison = ModelComparison(resamples)
    for measure in defined_measures([x.counts for x in fitted]):
        merits, ceiling, named = {}, ceilings[measure], {"measure": measure.name}
        nothing = baselines.get(RMSE if measure == LAPSE_RMSE else measure, np.nan * weights[:, 0])
        nothing = recentred(measure, nothing, ceiling)
        for each, own, of_link in zip(fitted, draws, link_rows, strict=True):
            found, search = own[measure], each.search
            held_out = recentred(measure, found.held_out, ceiling)
            merits[search], names = measure.sign * held_out, named | {"learner": search.name}
            score = _score(measure, held_out, found, ceiling, nothing)
            comparison.scores.append(names | score | {"baseline_model": baseline.name})
            if measure == LIKELIHOOD and (score["gain_low"] or 0) <= 0:
                comparison.scores[-1] |= _added(each, baseline, answers, weights)
            settings = [*_settings(measure, each, found), *(of_link * (measure == LIKELIHOOD))]
            comparison.parameters.extend(names | row for row in settings)
            if _has_limits(measure, each):
                without = recentred(measure, found.without_limits, ceiling)
                gain = lead(merits[search], measure.sign * without)
                comparison.limits.append(names | gain | {"without_limits": defined(without[0])})
        if measure == LIKELIHOOD and any(x[0] > ceiling.half for x in merits.values()):
            # Learners know each person's own items, so the points' true rates were no ceiling.
            for row in comparison.scores[-len(fitted) :]:
                row |= {"ceiling": None, "in_sample_ceiling": None}
        comparison.differences.extend(named | x for x in _differences(merits))
        comparison.identity.extend(named | x for x in _identity(merits))
    return comparison


def defined(number: float) -> float | None:
    return None if np.isnan(number) else float(number)


def lead(ahead: Array, behind: Array) -> Row:
    advantage = np.round(ahead - behind, 9)
    low, high = interval(advantage[1:])
    return {"advantage": defined(advantage[0]), "low": defined(low), "high": defined(high)}


def _draw(
    grid: NDArray[np.int64], on_grid: int, counts: PredictionCounts, weights: Array
) -> dict[Measure, _Draws]:
    held_out, without = counts.held_out_among(weights, [len(grid), on_grid])
    rows, draws = np.arange(len(weights)), {}
    for measure, scores in counts.scores(weights).items():
        (candidate, variant), merits = best(measure, scores), merit(measure, scores)
        ties = merits == merits[rows, candidate, variant][:, None, None]
        candidates, variants = ties.any(axis=2), ties.any(axis=1)
        places = [np.where(candidates, axis[: len(scores[0])], np.nan) for axis in grid.T]
        places.append(np.where(variants, np.arange(variants.shape[1]), np.nan))
        draws[measure] = _Draws(
            scores[rows, candidate, variant],
            held_out[measure],
            without[measure],
            np.column_stack([candidate, variant]),
            np.column_stack([np.nanmin(each, axis=1) for each in places]).astype(int),
            np.column_stack([np.nanmax(each, axis=1) for each in places]).astype(int),
        )
    return draws


def _steady(draws: Mapping[Measure, _Draws], fitted: Fitted, splits: Array) -> None:
    """Put the means over many splits in row 0, on which the resamples are later centred."""
    counts, search = fitted.counts, fitted.search
    for measure, score in counts.held_out_over(splits, len(search)).items():
        draws[measure].held_out[0] = score
    for measure, score in counts.held_out_over(splits, search.on_grid).items():
        draws[measure].without_limits[0] = score


def _joined(batches: Sequence[Mapping[Measure, _Draws]]) -> dict[Measure, _Draws]:
    fields = {x: zip(*(batch[x] for batch in batches), strict=True) for x in batches[0]}
    return {measure: _Draws(*map(np.concatenate, own)) for measure, own in fields.items()}


def _has_limits(measure: Measure, fitted: Fitted) -> bool:
    curves = fitted.counts.curves_for(measure)
    return (curves.predicted.shape[2] if curves else len(fitted.search)) > fitted.search.on_grid


def _score(
    measure: Measure, held_out: Array, draws: _Draws, ceiling: Ceiling, baseline: Array
) -> Row:
    low, high = np.clip(interval(held_out[1:]), *measure.limits)
    gain = lead(measure.sign * held_out, measure.sign * baseline)
    return {
        "held_out": defined(held_out[0]),
        "low": defined(low),
        "high": defined(high),
        "ceiling": defined(ceiling.half),
        "baseline": defined(baseline[0]),
        **dict(zip(("gain", "gain_low", "gain_high"), gain.values(), strict=True)),
        "in_sample": defined(draws.in_sample[0]),
        "in_sample_ceiling": defined(ceiling.whole),
    }


def _added(fitted: Fitted, baseline: Baseline, answers: Answers, weights: Array) -> Row:
    """A learner may lose only because the baseline knows more. So give it the same, and compare.

    That cannot be done for a choice, where the baseline knows the right option.
    """
    if len(baseline.terms) == 1 or not fitted.predictions.cohort.task.is_ordered:
        return {}
    both = fitted.each_held_out_with(baseline, answers), baseline.counts.each_held_out()
    added = lead(*(weights @ each / (weights @ answers.people.decisions) for each in both))
    return dict(zip(("added", "added_low", "added_high"), added.values(), strict=True))


def _differences(merits: Mapping[Search, Array]) -> Iterator[Row]:
    ranked = sorted((x for x in merits if not np.isnan(merits[x][0])), key=lambda x: -merits[x][0])
    for better, worse in combinations(ranked, 2):
        yield {"better": better.name, "worse": worse.name} | lead(merits[better], merits[worse])


def _identity(merits: Mapping[Search, Array]) -> Iterator[Row]:
    for on, off in combinations(merits, 2):
        if on.learner is off.learner:
            yield {"learner": on.name} | lead(merits[on], merits[off])


def _settings(measure: Measure, fitted: Fitted, draws: _Draws) -> Iterator[Row]:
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
            note = "not pinned down"
        value = search.usual(name) if place == UNSET else values[place]
        ends = {"low": spelled(values[low]), "high": spelled(values[high])}
        note = note if is_chosen else LEFT_AS_USUAL
        yield {"parameter": name, "value": spelled(value), **ends, "note": note}


def _chosen_links(fitted: Fitted, draws: _Draws) -> list[Jackknife]:
    return [fitted.predictions.links[x][basis] for x, basis in draws.chosen[: _MOST_REFITS + 1]]


def _link_parameters(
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
