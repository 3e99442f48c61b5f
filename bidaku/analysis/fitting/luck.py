"""How far a held-out likelihood depends on the seed, which draws the splits and a learner's runs.

Luck is kept as a vector of deviations whose length is a standard error. Two scores share their
splits, so the length of the difference of their vectors is the standard error of a lead.
"""

from collections.abc import Sequence
from functools import cache
from statistics import mode

import numpy as np
from numpy.typing import NDArray

from bidaku.analysis.fitting.prediction_counts import LIKELIHOOD, Array, ObservedScores, best
from bidaku.analysis.fitting.predictions import Answers, Fitted, likelihood_of
from bidaku.analysis.fitting.runs import LearnerOutput, stream

REDRAWS = 8


def split_luck(by_split: Array, people: ObservedScores) -> Array:
    """Take held-out log-likelihoods by split and participant, and return the splits' deviations."""
    scores = by_split.sum(axis=1) / people.decisions.sum()
    return _deviations(scores / np.sqrt(len(scores)))


def run_luck(
    fitted: Fitted, outputs: Sequence[Sequence[LearnerOutput]], answers: Answers, seed: int
) -> Array:
    """Return the deviations of the runs at the likeliest settings, and at those without limits.

    The link is calibrated and fitted again, with a random block of each participant's runs left
    out. Resampling participants would miss the luck that calibration spreads among them.
    """
    scores, found = fitted.counts.scores(answers.people.everyone)[LIKELIHOOD], {}
    chosen = [np.hstack(best(LIKELIHOOD, scores[:, :n])) for n in (None, fitted.search.on_grid)]
    for candidate, basis in {(candidate, basis) for candidate, basis in chosen}:
        own, rng = outputs[candidate], stream(seed, f"luck of {fitted.search.learner.name}")
        found[candidate, basis] = np.zeros(REDRAWS)
        if scale := np.sqrt(np.mean([_ways_to_leave_out(*x.runs.tolist())[1] for x in own])):
            fewer = ([_less_a_block(each, rng) for each in own] for _ in range(REDRAWS))
            redrawn = [likelihood_of(fitted.predictions.cohort, x, basis, answers) for x in fewer]
            found[candidate, basis] = scale * _deviations(np.array(redrawn))
    return np.array([found[candidate, basis] for candidate, basis in chosen])


def _deviations(values: Array) -> Array:
    return np.asarray((values - values.mean()) / np.sqrt(len(values) - 1))


def _less_a_block(output: LearnerOutput, rng: np.random.Generator) -> LearnerOutput:
    ways, _ = _ways_to_leave_out(*output.runs.tolist())
    kept = ways[int(rng.random() * len(ways))]
    return LearnerOutput(output.own[kept], output.runs[kept], output.scores)


@cache
def _ways_to_leave_out(*runs: int) -> tuple[NDArray[np.int64], float]:
    """Return the blocks that may be kept, and the variance of the mean of all over theirs.

    The block that is left out has the commonest size, so every participant keeps the same sizes.
    For n blocks of one size the ratio is n − 1, as in the jackknife.
    """
    order, size, total = np.argsort(runs, kind="stable"), mode(runs), sum(runs)
    if (count := runs.count(size)) < 2:
        return order[None], 0
    ways = [order[order != block] for block, own in enumerate(runs) if own == size]
    return np.array(ways), (total - size) ** 2 * count / (total * size * (count - 1))
