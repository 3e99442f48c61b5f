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

from bidaku.analysis.fit_tables import is_reliable
from bidaku.analysis.fitting.luck import REDRAWS, split_luck
from bidaku.analysis.fitting.parameters import (
    BATCH,
    Draws,
    chosen_links,
    link_parameters,
    setting_rows,
)
from bidaku.analysis.fitting.prediction_counts import (
    LAPSE_RMSE,
    LIKELIHOOD,
    RMSE,
    Array,
    Measure,
    PredictionCounts,
    best,
    defined_measures,
    merit,
)
from bidaku.analysis.fitting.predictions import Answers, Baseline, Fitted
from bidaku.analysis.fitting.resampling import (
    CURVE_SPLITS,
    Ceiling,
    bootstrap,
    halves,
    interval,
    noise_ceilings,
    recentred,
    widened,
)
from bidaku.analysis.fitting.runs import stream
from bidaku.analysis.fitting.search import Search
from bidaku.analysis.result_table import Row
from bidaku.parallel import Workers


@dataclass(frozen=True)
class ModelComparison:
    """Tables of plain values, in which None stands for undefined. Intervals are 95%.

    A lead in likelihood also has a `seed_error`: its standard error from one seed to another.
    """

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


class _Merit(NamedTuple):
    """A held-out score, signed so that more is better."""

    draws: Array
    """On the sample, and then on each resample."""
    luck: Array
    """The seed's, as `luck` describes. It is NaN for the measures of the curves."""

    def over(self, other: "_Merit") -> Row:
        error = np.linalg.norm(self.luck - other.luck).round(9)
        return lead(self.draws, other.draws) | {"seed_error": defined(float(error))}


def compare(
    fitted: Sequence[Fitted],
    run_lucks: Sequence[Array],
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
    draws = _draws(fitted, weights, seed, workers)
    refits = (
        (chosen_links(x, own[LIKELIHOOD]), answers.steps, weights)
        for x, own in zip(fitted, draws, strict=True)
    )
    workers.processes = False  # Links are compiled, and large to send.
    link_rows = workers.map(link_parameters, refits)
    ceilings = noise_ceilings(people, stream(seed, "ceiling"))
    baselines = baseline.counts.held_out(weights)
    comparison = ModelComparison(resamples)
    for measure in defined_measures([x.counts for x in fitted]):
        merits, ceiling, named = {}, ceilings[measure], {"measure": measure.name}
        scores = baselines.get(RMSE if measure == LAPSE_RMSE else measure, np.nan * weights[:, 0])
        nothing = _merit(measure, ceiling, scores, baseline.counts, np.zeros(REDRAWS))
        for each, own, of_link, luck in zip(fitted, draws, link_rows, run_lucks, strict=True):
            found, search = own[measure], each.search
            merits[search] = held_out = _merit(
                measure, ceiling, found.held_out, each.counts, luck[0]
            )
            names = named | {"learner": search.name}
            score = _score(measure, held_out, found, ceiling, nothing)
            comparison.scores.append(names | score | {"baseline_model": baseline.name})
            if measure == LIKELIHOOD and not is_reliable(score, "gain_"):
                comparison.scores[-1] |= _added(each, luck[0], baseline, answers, weights)
            settings = [*setting_rows(measure, each, found), *(of_link * (measure == LIKELIHOOD))]
            comparison.parameters.extend(names | row for row in settings)
            if _has_limits(measure, each):
                unlimited = each.counts.first(search.on_grid)
                without = _merit(measure, ceiling, found.without_limits, unlimited, luck[1])
                plain = {"without_limits": defined(measure.sign * without.draws[0])}
                comparison.limits.append(names | held_out.over(without) | plain)
        if measure == LIKELIHOOD and any(x.draws[0] > ceiling.half for x in merits.values()):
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


def _draws(
    fitted: Sequence[Fitted], weights: Array, seed: int, workers: Workers
) -> list[dict[Measure, Draws]]:
    batches = np.split(weights, range(1, len(weights), BATCH))
    jobs = ((x.search.scales[1], x.search.on_grid, x.counts, w) for x in fitted for w in batches)
    parts = iter(workers.map(_draw, jobs))
    draws = [_joined([next(parts) for _ in batches]) for _ in fitted]
    splits = halves(fitted[0].counts.people.sizes, CURVE_SPLITS, stream(seed, "curves"))
    for each, own in zip(fitted, draws, strict=True):
        _steady(own, each, splits)
    return draws


def _draw(
    grid: NDArray[np.int64], on_grid: int, counts: PredictionCounts, weights: Array
) -> dict[Measure, Draws]:
    held_out, without = counts.held_out_among(weights, [len(grid), on_grid])
    rows, draws = np.arange(len(weights)), {}
    for measure, scores in counts.scores(weights).items():
        (candidate, variant), merits = best(measure, scores), merit(measure, scores)
        ties = merits == merits[rows, candidate, variant][:, None, None]
        candidates, variants = ties.any(axis=2), ties.any(axis=1)
        places = [np.where(candidates, axis[: len(scores[0])], np.nan) for axis in grid.T]
        places.append(np.where(variants, np.arange(variants.shape[1]), np.nan))
        draws[measure] = Draws(
            scores[rows, candidate, variant],
            held_out[measure],
            without[measure],
            np.column_stack([candidate, variant]),
            np.column_stack([np.nanmin(each, axis=1) for each in places]).astype(int),
            np.column_stack([np.nanmax(each, axis=1) for each in places]).astype(int),
        )
    return draws


def _steady(draws: Mapping[Measure, Draws], fitted: Fitted, splits: Array) -> None:
    """Put the means over many splits in row 0, on which the resamples are later centred."""
    counts, search = fitted.counts, fitted.search
    for measure, score in counts.held_out_over(splits, len(search)).items():
        draws[measure].held_out[0] = score
    for measure, score in counts.held_out_over(splits, search.on_grid).items():
        draws[measure].without_limits[0] = score


def _merit(
    measure: Measure, ceiling: Ceiling, scores: Array, counts: PredictionCounts, of_runs: Array
) -> _Merit:
    draws = widened(recentred(measure, scores, ceiling), counts.people.sizes)
    if measure != LIKELIHOOD:
        return _Merit(measure.sign * draws, np.array([np.nan]))
    return _Merit(draws, np.append(split_luck(counts.each_by_split(), counts.people), of_runs))


def _joined(batches: Sequence[Mapping[Measure, Draws]]) -> dict[Measure, Draws]:
    fields = {x: zip(*(batch[x] for batch in batches), strict=True) for x in batches[0]}
    return {measure: Draws(*map(np.concatenate, own)) for measure, own in fields.items()}


def _has_limits(measure: Measure, fitted: Fitted) -> bool:
    curves = fitted.counts.curves_for(measure)
    return (curves.predicted.shape[2] if curves else len(fitted.search)) > fitted.search.on_grid


def _score(
    measure: Measure, held_out: _Merit, draws: Draws, ceiling: Ceiling, baseline: _Merit
) -> Row:
    low, high = np.clip(interval(measure.sign * held_out.draws[1:]), *measure.limits)
    return {
        "held_out": defined(measure.sign * held_out.draws[0]),
        "low": defined(low),
        "high": defined(high),
        "ceiling": defined(ceiling.half),
        "baseline": defined(measure.sign * baseline.draws[0]),
        **called("gain", held_out.over(baseline)),
        "in_sample": defined(draws.in_sample[0]),
        "in_sample_ceiling": defined(ceiling.whole),
    }


def called(name: str, ahead: Row) -> Row:
    """Return a lead's columns as `name`, `name_low` and so on."""
    return {name if key == "advantage" else f"{name}_{key}": x for key, x in ahead.items()}


def _added(
    fitted: Fitted, of_runs: Array, baseline: Baseline, answers: Answers, weights: Array
) -> Row:
    """A learner may lose only because the baseline knows more. So give it the same, and compare.

    That cannot be done for a choice, where the baseline knows the right option.
    """
    if len(baseline.terms) == 1 or not fitted.predictions.cohort.task.is_ordered:
        return {}
    people = answers.people

    def merit_of(by_split: Array, luck: Array) -> _Merit:
        draws = weights @ by_split.mean(axis=0) / (weights @ people.decisions)
        return _Merit(widened(draws, people.sizes), np.append(split_luck(by_split, people), luck))

    beside = merit_of(fitted.each_by_split_with(baseline, answers), of_runs)
    return called("added", beside.over(merit_of(baseline.counts.each_by_split(), 0 * of_runs)))


def _differences(merits: Mapping[Search, _Merit]) -> Iterator[Row]:
    scored = {x: own.draws[0] for x, own in merits.items() if not np.isnan(own.draws[0])}
    for better, worse in combinations(sorted(scored, key=lambda x: -scored[x]), 2):
        yield {"better": better.name, "worse": worse.name} | merits[better].over(merits[worse])


def _identity(merits: Mapping[Search, _Merit]) -> Iterator[Row]:
    for on, off in combinations(merits, 2):
        if on.learner is off.learner:
            yield {"learner": on.name} | merits[on].over(merits[off])
