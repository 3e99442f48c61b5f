"""The log-likelihood of one participant's decisions, at every lapse rate.

A learner that agrees with a decision with probability q, and guesses on a share λ of trials, gives
it the probability (1 − λ) q + λ / 2. The logarithms are summed as if decisions were independent,
which makes this a composite likelihood: good for estimates, but not for χ² tests or AIC.
"""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linprog
from scipy.special import binom

LAPSES = np.arange(1, 101) / 100
"""Without lapses, a single decision that a learner never makes would rule it out."""
_MOST_RUNS_CORRECTED = 100
"""With more, the plain estimate's bias is too small to be worth the time."""
_MIXTURE_NODES, _MIXTURE_STEPS = 41, 200
_NEVER = 1e-12


def log_likelihoods(
    votes: NDArray[Any], runs: int | None, decisions: NDArray[np.bool_]
) -> NDArray[np.float64]:
    """A row for each candidate and a column for each of `LAPSES`.

    `votes` has a row for each candidate: in how many of its `runs` each decision was made, or,
    if `runs` is None, the exact probability.
    """
    if runs is None:
        chances, kinds = np.unique(np.where(decisions, votes, 1 - votes), return_inverse=True)
        terms = _log_chance(chances)
    else:
        kinds, terms = np.where(decisions, votes, runs - votes), corrected_terms(runs)
    return _counted(kinds.reshape(votes.shape), len(terms)) @ terms


def calibrated_terms(votes: NDArray[Any], runs: int) -> NDArray[np.float64]:
    """What a decision adds to a likelihood whose best λ is unbiased, however few the runs are.

    A decision that none of a few runs made is no sure lapse: the learner may just make it seldom.
    How seldom can be read from the runs themselves (Robbins 1956). If f(k) decisions have k of n
    votes, then a further run makes one that has k of n − 1 with the probability

        (k + 1) f(k + 1) / ((k + 1) f(k + 1) + (n − k) f(k)).

    That takes the place of q, with each run left out in turn. It is the exact likelihood of a
    blurred learner, so it finds λ, but it would rank the learner too low.

    The result is by candidate, by decision × (runs + 1) + votes, and by lapse rate.
    """
    often, k = _smoothed(_counted(votes, runs + 1)), np.arange(runs + 1)
    made, not_made = k[1:] * often[:, 1:], (runs - k[:-1]) * often[:, :-1]
    terms = np.zeros((len(votes), 2, runs + 1, len(LAPSES)))
    for decision, cases in enumerate((not_made, made)):
        logs = _log_chance(cases / (made + not_made))
        terms[:, decision, 1:] += logs * k[1:, None] / runs
        terms[:, decision, :-1] += logs * (1 - k[:-1, None] / runs)
    return terms.reshape(len(votes), -1, len(LAPSES))


def calibrated_likelihoods(
    votes: NDArray[Any], terms: NDArray[np.float64], decisions: NDArray[np.bool_]
) -> NDArray[np.float64]:
    """As `log_likelihoods`, from `calibrated_terms`."""
    kinds = terms.shape[1]
    counts = _counted(votes + kinds // 2 * decisions, kinds)
    return np.asarray((counts[:, None] @ terms)[:, 0])


@lru_cache(maxsize=64)
def corrected_terms(runs: int) -> NDArray[np.float64]:
    """g(k, λ): what a decision adds to the log-likelihood when k of the runs agree with it.

    Putting k / runs for q is too low on average (Jensen's inequality), which would count against
    every random learner. So g is the highest function for which

        Σk Binomial(k; runs, q) g(k, λ) ≤ log((1 − λ) q + λ / 2)    for all q,

    so that noise never flatters a learner. It is exact at k = 0 and k = runs, as for a learner
    that is not random. It must also rise with k: an unbiased g swings too widely to be maximised.
    """
    k = np.arange(runs + 1)
    plain = _log_chance(k / runs)
    if runs > _MOST_RUNS_CORRECTED:
        return plain
    # The nodes crowd towards 0, where the logarithm is steep.
    q = np.linspace(0, 1, 60 + runs)[1:-1, None] ** 2
    averages = _binomials(runs, q)
    constraints = np.vstack([averages, -np.diff(np.eye(runs + 1), axis=0)])
    terms = []
    for truth, (least, most) in zip(_log_chance(q[:, 0]).T, plain[[0, -1]].T, strict=True):
        bounds = [(least, least), *[(least, most)] * (runs - 1), (most, most)]
        limits = np.append(truth, np.zeros(runs))
        terms.append(linprog(-np.ones(runs + 1), constraints, limits, bounds=bounds).x)
    return np.column_stack(terms)


def _smoothed(often: NDArray[np.int64]) -> NDArray[np.float64]:
    """The nearest mixture of binomials, by EM. A run's decisions hang together, so f is jagged."""
    runs = often.shape[1] - 1
    q = np.sin(np.linspace(0, np.pi / 2, _MIXTURE_NODES))[:, None] ** 2
    binomials = _binomials(runs, q)
    shares = np.ones((len(often), len(q)))
    for _ in range(_MIXTURE_STEPS):
        shares *= (often / (shares @ binomials + _NEVER)) @ binomials.T
    return np.asarray(shares @ binomials + _NEVER)


def _binomials(runs: int, q: NDArray[Any]) -> NDArray[np.float64]:
    """For each of a column of q, the chance of each number of votes."""
    k = np.arange(runs + 1)
    return np.asarray(binom(runs, k) * q**k * (1 - q) ** (runs - k))


def _counted(kinds: NDArray[Any], size: int) -> NDArray[np.int64]:
    """How often each of `size` kinds is in each row."""
    keys = kinds + size * np.arange(len(kinds))[:, None]
    return np.bincount(keys.ravel(), minlength=len(kinds) * size).reshape(len(kinds), size)


def _log_chance(agreement: NDArray[Any]) -> NDArray[np.float64]:
    return np.asarray(np.log((1 - LAPSES) * agreement[..., None] + LAPSES / 2))
