"""What learners predict for the very trials that each participant got, set against the answers.

A random learner's own probabilities are means over a few runs, which are calibrated before they are
linked. They still lack what more runs would tell, and that lowers the likelihood. So the link is
also fitted to each half of the runs, and the gain from a half to all of them is carried on, in
proportion to the variance that is still unknown. If that falls as 1 / runs, this is the half-sample
jackknife (Quenouille, 1949). In choices it falls faster, and the jackknife would flatter a learner.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from bidaku.analysis.fitting.link.calibration import Blocks, calibrated
from bidaku.analysis.fitting.link.decisions import Term
from bidaku.analysis.fitting.link.model import Link
from bidaku.analysis.fitting.link.shrinkage import shrunk
from bidaku.analysis.fitting.participants import Cohort
from bidaku.analysis.fitting.prediction_counts import (
    LAPSE_RMSE,
    LIKELIHOOD,
    RMSE,
    Array,
    Curves,
    Measure,
    ObservedScores,
    PredictionCounts,
    R,
    Variants,
    best,
    fit_weights,
    tested_only,
)
from bidaku.analysis.fitting.runs import LearnerOutput
from bidaku.analysis.fitting.search import Search
from bidaku.models.link import choice_probabilities

TEMPERATURES = Variants(
    "temperature", (0, 0.01, 0.03, 0.1, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 5, 8, 16)
)
"""Those at which the curves of choices are measured."""
_LEAST_SLOPE = 1e-3
_FARTHEST_REACH = 2
"""Runs that hardly agree say too little of what many would, so they are given no more credit."""


class Answers(NamedTuple):
    """What the participants decided, or what a learner did in their place."""

    steps: NDArray[np.int64]
    """For each decision, the index of the answer."""
    people: ObservedScores

    @classmethod
    def of(cls, cohort: Cohort, given: NDArray[Any]) -> Self:
        decisions, tasks = cohort.decisions, [person.fit_task for person in cohort.people]
        made = np.bincount(decisions.owners, minlength=len(tasks))
        each = zip(tasks, np.split(given, made.cumsum()[:-1]), strict=True)
        scores = np.concatenate([task.score(own[None])[0] for task, own in each])
        steps, counts = cohort.scale.steps_of(given) if cohort.scale else given.astype(int), None
        if not cohort.task.needs_segmenter:
            is_given = steps == np.arange(decisions.sizes.max())[:, None]
            counts = cohort.by_point(1.0 * is_given) * cohort.trials[:, None]
        guessing = np.concatenate([task.guessing for task in tasks])
        by_point = np.sign(cohort.trials), cohort.by_point(scores), cohort.by_point(guessing)
        return cls(
            steps, ObservedScores([*cohort.sizes.values()], *by_point, made.astype(float), counts)
        )


class _LinkFit(NamedTuple):
    likelihood: Array
    """By fit and participant."""
    means: Array
    """The same by point, if they are needed."""


class Jackknife(NamedTuple):
    """The links on a learner's scores from all its runs, and from each half if it is random."""

    links: tuple[Link, ...]
    reach: float = 0
    """How far it is from all the runs to endless ones, in steps from a half to all."""

    @property
    def whole(self) -> Link:
        return self.links[0]

    def combined(self, estimates: Sequence[Array]) -> Array:
        """Return what endless runs would give, from each link's estimate."""
        whole, *halves = estimates
        return whole + self.reach * (whole - np.mean(halves, axis=0)) if halves else whole

    def parameters(self, steps: NDArray[np.int64], weights: Array) -> list[dict[str, Array]]:
        """Return the link's parameters for each row of weights: as fitted, and then at two bounds.

        Calibration leaves an error where the link is curved. Halving the runs shows its size, but
        not reliably its sign, so the bounds are that far to either side.
        """
        whole, *halves = (x.unstandardised(x.fit(x.tally(steps), weights)) for x in self.links)
        if not halves:
            return [self.whole.named(whole)] * 3
        half = np.mean(halves, axis=0)
        beyond = 2 * whole - half
        beyond[:, 0] = whole[:, 0] ** 2 / (half[:, 0] + _LEAST_SLOPE)
        return [self.whole.named(each) for each in (whole, half, beyond)]


@dataclass(frozen=True, eq=False)
class Predictions:
    """One learner's. They depend on what was heard, and not on what anyone answered."""

    cohort: Cohort
    search: Search
    links: Sequence[Sequence[Jackknife]]
    """By candidate and basis."""
    curves: Sequence[Curves]
    """Those that need no fitted link. The first is of the learner's own answers."""

    @classmethod
    def of(cls, cohort: Cohort, search: Search, outputs: Sequence[Sequence[LearnerOutput]]) -> Self:
        """Take the outputs by candidate and participant."""
        task, decisions, known = cohort.task, cohort.decisions, dict[bytes, Link]()

        def link(own: NDArray[Any]) -> Link:
            # A setting may have no effect, as a threshold for cuts has none on a choice.
            if (key := sha256(own.tobytes()).digest()) not in known:
                known[key] = Link.of_scores(decisions, task.link_scores(own))
            return known[key]

        links, graded, curves = [], [], []
        for each in outputs:
            bases = [_calibrated(cohort, each, basis) for basis in range(len(task.bases))]
            links.append([Jackknife(tuple(map(link, parts)), reach) for parts, reach in bases])
            if not task.is_ordered:
                shares = bases[0][0][0]
                chances = (choice_probabilities(shares, float(x)) for x in TEMPERATURES.values)
                graded.append(cohort.by_point(np.array([x[:, 0] for x in chances])))
        if not task.is_judged:
            scores = [np.hstack([x.scores for x in each]) for each in outputs[: search.on_grid]]
            plain = cohort.by_point(np.array(scores))[None, :, :, None]
            curves.append(Curves(plain, (R, RMSE, LAPSE_RMSE)))
        if graded:
            curves.append(Curves(np.stack(graded, axis=1)[None], (R, RMSE), TEMPERATURES))
        return cls(cohort, search, links, curves)

    @property
    def is_flat(self) -> bool:
        """Whether it tells no options, items or gaps apart, at any of its settings."""
        return all(each.whole.is_flat for bases in self.links for each in bases)

    def against(self, answers: Answers, splits: Array) -> PredictionCounts:
        """Fit every link to everyone and to each half, and return what they then predict."""
        cohort, weights = self.cohort, fit_weights(answers.people, splits)
        fitted = cache(lambda link: _fitted(cohort, link, answers, weights))
        likelihood = [
            [each.combined([fitted(link).likelihood for link in each.links]) for each in bases]
            for bases in self.links
        ]
        curves = self.curves
        if cohort.task.is_judged:
            means = np.stack([fitted(bases[0].whole).means for bases in self.links], axis=2)
            curves = [Curves(means[:, :, :, None])]
        by_fit = np.ascontiguousarray(np.transpose(likelihood, (2, 3, 0, 1)))
        bases = Variants("basis", cohort.task.bases)
        return PredictionCounts(answers.people, splits, by_fit, curves, bases)


class Baseline(NamedTuple):
    """Of the models that learn nothing, the one with the best held-out likelihood."""

    name: str
    terms: Sequence[Term]
    counts: PredictionCounts

    @classmethod
    def of(cls, cohort: Cohort, answers: Answers, splits: Array) -> Self:
        found, weights = [], fit_weights(answers.people, splits)
        for name, terms in cohort.decisions.baselines().items():
            link = Link.of_terms(cohort.decisions, terms)
            likelihood, means = _fitted(cohort, link, answers, weights)
            curves = [Curves(means[:, :, None, None])] if means.size else []
            counts = PredictionCounts(answers.people, splits, likelihood[..., None, None], curves)
            found.append(cls(name, terms, counts))
        return max(found, key=lambda x: round(x.counts.each_held_out().sum(), 3))


class Fitted(NamedTuple):
    """One learner's predictions, and their counts against the participants' answers."""

    predictions: Predictions
    counts: PredictionCounts

    @classmethod
    def of(
        cls,
        cohort: Cohort,
        search: Search,
        outputs: Sequence[Sequence[LearnerOutput]],
        answers: Answers,
        splits: Array,
    ) -> Self:
        predictions = Predictions.of(cohort, search, outputs)
        return cls(predictions, predictions.against(answers, splits))

    @property
    def search(self) -> Search:
        return self.predictions.search

    def each_by_split_with(self, baseline: Baseline, answers: Answers) -> Array:
        """Return `counts.each_by_split`, with the baseline's terms added to the link."""
        halves, found = fit_weights(answers.people, self.counts.splits)[1:], []
        joined = cache(
            lambda x, basis: self.predictions.links[x][basis].whole.beside(baseline.terms)
        )
        for half, chosen in zip(halves, self.counts.choices(), strict=True):
            link = joined(*chosen)
            tally = link.tally(answers.steps)
            chances = link.chances(link.fit(tally, half[None]))
            found.append(link.log_likelihoods(tally, chances)[0])
        return tested_only(np.array(found), self.counts.splits)

    def likeliest(self, answers: Answers) -> tuple[Link, Array]:
        """Return the link of the highest likelihood on everyone, and its θ as one row."""
        candidate, basis, _ = self.best(LIKELIHOOD)
        link = self.predictions.links[candidate][basis].whole
        return link, link.fit(link.tally(answers.steps), answers.people.everyone)

    def is_constant(self, answers: Answers) -> bool:
        """Return whether, at its best, it does no more than give one rate for all decisions."""
        link, theta = self.likeliest(answers)
        return link.is_constant(theta)

    def best(self, measure: Measure) -> tuple[int, int, float]:
        """Return the candidate and the variant that do best on everyone, and their score."""
        scores = self.counts.scores(self.counts.people.everyone)[measure]
        (candidate,), (variant,) = best(measure, scores)
        return int(candidate), int(variant), float(scores[0, candidate, variant])


def _fitted(cohort: Cohort, link: Link, answers: Answers, weights: Array) -> _LinkFit:
    tally = link.tally(answers.steps)
    chances, means = link.chances(link.fit(tally, weights)), np.empty(0)
    if cohort.scale or not (link.standard or cohort.task.is_ordered):
        expected = chances @ cohort.scale.values if cohort.scale else chances[..., 0]
        means = cohort.by_point(expected[:, link.cell_of]).swapaxes(0, 1)
    return _LinkFit(link.log_likelihoods(tally, chances), means)


def likelihood_of(
    cohort: Cohort, outputs: Sequence[LearnerOutput], basis: int, answers: Answers
) -> float:
    """Return one candidate's mean log-likelihood, under links that are fitted to everyone."""
    parts, reach = _calibrated(cohort, outputs, basis)
    links = tuple(Link.of_scores(cohort.decisions, cohort.task.link_scores(x)) for x in parts)
    each = [_fitted(cohort, link, answers, answers.people.everyone).likelihood for link in links]
    return float(Jackknife(links, reach).combined(each).sum() / len(answers.steps))


def own_probabilities(outputs: Sequence[LearnerOutput]) -> NDArray[Any]:
    """Return the means over all runs, by basis, decision and option."""
    shares = (x.runs.astype(x.own.dtype) / int(x.runs.sum()) for x in outputs)
    pairs = zip(shares, outputs, strict=True)
    means = [np.einsum("r,r...->...", share, x.own) for share, x in pairs]
    return _joined(means, max(x.shape[2] for x in means))


def _joined(each: Sequence[NDArray[Any]], options: int) -> NDArray[Any]:
    """Join the participants' decisions. NaN fills out choices that have fewer options."""
    ends = np.cumsum([x.shape[1] for x in each])
    joined = np.full((len(each[0]), ends[-1], options), np.nan, each[0].dtype)
    for own, end in zip(each, ends, strict=True):
        joined[:, end - own.shape[1] : end, : own.shape[2]] = own
    return joined


def _calibrated(
    cohort: Cohort, outputs: Sequence[LearnerOutput], basis: int
) -> tuple[NDArray[Any], float]:
    """Return what to link from all runs and from each half, and a `Jackknife`'s reach."""
    decisions, edges = cohort.decisions, [*pairwise(accumulate(cohort.sizes.values(), initial=0))]
    width = 1 if decisions.is_ordered else int(decisions.sizes.max())
    conditions = [
        Blocks(_joined([x.own[:, basis] for x in outputs[first:last]], width), outputs[first].runs)
        for first, last in edges
    ]
    if all(len(x.runs) == 1 for x in conditions):
        return np.concatenate([x.means for x in conditions], axis=1), 0
    if decisions.is_ordered:
        means, unknown = (np.hstack(x) for x in zip(*map(calibrated, conditions), strict=True))
    else:
        means, unknown = shrunk(conditions, decisions, cohort.points)
    return means, _reach(*(np.bincount(decisions.owners, each) for each in unknown))


def _reach(whole: NDArray[Any], half: NDArray[Any]) -> float:
    """Take each participant's unknown variance. What luck could account for earns no credit."""
    left = whole.sum() - whole.std() * np.sqrt(len(whole))
    return float(min(left / (half.sum() - left), _FARTHEST_REACH)) if half.sum() > left > 0 else 0
