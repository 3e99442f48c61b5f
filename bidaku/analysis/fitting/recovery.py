"""Model recovery: whether these participants' trials can tell the learners apart.

Each learner in turn generates answers, and all are fitted to them. The result is the confusion
matrix P(winner | generator) of Wilson and Collins (2019).
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from bidaku.analysis.fitting.link.model import Link
from bidaku.analysis.fitting.participants import Cohort
from bidaku.analysis.fitting.prediction_counts import LIKELIHOOD, Array, defined_measures, merit
from bidaku.analysis.fitting.predictions import Answers, Fitted, Predictions, own_probabilities
from bidaku.analysis.fitting.runs import run_learners, stream
from bidaku.analysis.result_table import Row
from bidaku.parallel import Workers

EXPERIMENTS_IN_A_JOB = 10
"""A job needs every prediction, so on a cluster it should do more than one experiment."""


class GeneratingLearner(NamedTuple):
    """A learner at the settings and the link of its highest likelihood."""

    predictions: Predictions
    candidate: int
    basis: int
    link: Array
    """Its unstandardised parameters."""

    @classmethod
    def of(cls, fitted: Fitted, answers: Answers) -> Self:
        candidate, basis, _ = fitted.best(LIKELIHOOD)
        link, theta = fitted.likeliest(answers)
        return cls(fitted.predictions, candidate, basis, link.unstandardised(theta))

    def chances(self, runs: Mapping[str, int], seed: int) -> Array:
        """Return each decision's chances, from fresh runs, whose luck the fit cannot know."""
        cohort, search = self.predictions.cohort, self.predictions.search
        chosen = slice(self.candidate, self.candidate + 1)
        settings = {condition: own[chosen] for condition, own in search.settings.items()}
        alone = replace(search, places=search.places[chosen], settings=settings)
        ((outputs,),) = run_learners(cohort, [alone], runs, seed, Workers(1))
        own = own_probabilities(outputs)[self.basis]
        link = Link.of_scores(cohort.decisions, cohort.task.link_scores(own))
        return np.asarray(link.chances(link.standardised(self.link))[0, link.cell_of])


def recover(
    fitted: Sequence[Fitted],
    answers: Answers,
    runs: Mapping[str, int],
    experiments: int,
    seed: int,
    workers: Workers,
) -> list[Row]:
    """Return for each `measure` and `generator` the `share` of experiments that each `winner` won.

    A generator takes every participant's place. The winner has the best held-out score, with its
    settings and link chosen afresh. Learners that tie share the win. A measure that is undefined
    for every learner is left out.
    """
    generators = [GeneratingLearner.of(each, answers) for each in fitted]
    rivals, counts = [x.predictions for x in fitted], [x.counts for x in fitted]
    edges = [*range(0, experiments, EXPERIMENTS_IN_A_JOB), experiments]
    jobs = (
        (generator, rivals, runs, counts[0].splits, seed, range(*some))
        for generator in generators
        for some in pairwise(edges)
    )
    measures, defined = counts[0].measures, defined_measures(counts)
    wins = np.reshape(workers.map(_wins, jobs), (len(fitted), -1, len(measures), len(fitted)))
    return [
        {
            "measure": measure.name,
            "generator": generator.predictions.search.name,
            "setting": generator.predictions.search.describe(generator.candidate),
            "lapse": round(float(generator.link[0, -1]), 2),
            "winner": winner.search.name,
            "share": float(share),
            "simulated_experiments": experiments,
        }
        for generator, shares in zip(generators, wins.sum(axis=1) / experiments, strict=True)
        for measure, won in zip(measures, shares, strict=True)
        if measure in defined
        for winner, share in zip(fitted, won, strict=True)
    ]


def _wins(
    generator: GeneratingLearner,
    rivals: Sequence[Predictions],
    runs: Mapping[str, int],
    splits: Array,
    seed: int,
    numbers: range,
) -> Array:
    """Count the experiments that each learner wins, on each measure."""
    cohort, wins = generator.predictions.cohort, []
    rng = stream(seed, f"recovery of {generator.predictions.search.name}", numbers[0])
    chances = generator.chances(runs, int(rng.integers(2**63)))
    for _ in numbers:
        answers = Answers.of(cohort, drawn_answers(cohort, chances, rng))
        scores = [x.against(answers, splits).held_out(answers.people.everyone) for x in rivals]
        merits = np.array([merit(x, np.concatenate([own[x] for own in scores])) for x in scores[0]])
        winners = merits == merits.max(axis=1, keepdims=True)
        wins.append(winners / winners.sum(axis=1, keepdims=True))
    return np.asarray(np.sum(wins, axis=0))


def drawn_answers(cohort: Cohort, chances: Array, rng: np.random.Generator) -> NDArray[Any]:
    passed = rng.random((len(chances), 1)) > chances.cumsum(axis=1)
    steps = np.minimum(passed.sum(axis=1), cohort.decisions.sizes - 1)
    return np.asarray(cohort.scale.values[steps] if cohort.scale else steps)
