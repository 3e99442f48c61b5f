"""Random problems for the link, and their optima by a search that shares no code with it."""

from itertools import product

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, softmax

from bidaku.analysis.fitting.link.decisions import Decisions
from bidaku.analysis.fitting.link.model import Link
from bidaku.analysis.fitting.link.scale import AnswerScale

KINDS = ("clicks", "clicks by condition", "choices", "ratings")
PEOPLE = 6


def problem(kind, seed):
    """Return a link and a tally. The answers follow the scores in ways that no link can meet."""
    rng = np.random.default_rng([seed, KINDS.index(kind)])
    count, width = PEOPLE * rng.choice([10, 100, 1500]), rng.integers(2, 5)
    values = rng.normal(rng.normal(0, 3, 3).repeat(10), rng.choice([0.2, 1, 4], 3).repeat(10))
    values = values.clip(-6.9, 6.9)[: rng.choice([12, 30])]
    owners, is_choice = np.arange(count) * PEOPLE // count, kind == "choices"
    groups = owners % 2 * (kind == "clicks by condition")
    items = rng.choice(values, (len(values), width)) if is_choice else values[:, None]
    scores = items[rng.choice(len(items), count, p=rng.dirichlet(np.ones(len(items))))]
    steps = (scores[..., None] + groups[:, None, None] > rng.choice(values, 3)) @ rng.normal(
        0.5, 0.7, 3
    )
    drive = steps + rng.exponential(0.1) * scores + rng.normal(0, 1, PEOPLE)[owners, None] - 1
    sizes = np.full(count, {"choices": width, "ratings": width + 1}.get(kind, 2))
    if is_choice:
        answers = (drive + rng.gumbel(size=drive.shape)).argmax(axis=1)
    else:
        answers = np.digitize(rng.logistic(drive[:, 0]), np.arange(sizes[0] - 1))
    scale = AnswerScale.of_ratings(np.arange(width + 1.0)) if kind == "ratings" else None
    biases = ["a", "b"][: groups.max() + 1]
    decisions = Decisions(owners, PEOPLE, 0 * owners, sizes, not is_choice, scale, biases, groups)
    link = Link.of_scores(decisions, scores)
    return link, link.tally(answers)


def chances(link, thetas):
    """The formulas of the manual, by row of `thetas`, cell and answer."""
    scores, lapse = link.cells.predictors[..., 0], thetas[:, -1, None, None]
    drive = thetas[:, 0, None, None] * scores
    if link.cells.is_ordered:
        drive += thetas[:, link.cells.parameters[:, 1], None]
        above = expit(drive - thetas[:, None, link.terms : -1])
        plain = -np.diff(above, axis=2, prepend=1, append=0)
    else:
        plain = softmax(drive, axis=2)
    return (1 - lapse) * plain + lapse / plain.shape[2]


def shortfall(link, counts, found, centre, precision, is_free, rng):
    """Return how many nats higher than `found` the best of many climbs from random points gets."""

    def heights(free):
        thetas = np.tile(found, (len(free), 1))
        thetas[:, is_free] = free
        fit = (counts * np.log(chances(link, thetas).clip(1e-15))).sum(axis=(1, 2))
        # Cuts that are out of order would give chances that sum to over 1.
        fit += 10 * counts.sum() * np.diff(thetas[:, link.terms : -1]).clip(None, 0).sum(axis=1)
        return fit - precision * np.square(thetas - centre).sum(axis=1) / 2

    def descent(free):
        around = heights(free + 1e-6 * np.vstack([0 * free, np.eye(len(free)), -np.eye(len(free))]))
        up, down = np.split(around[1:], 2)
        return -around[0], (down - up) / 2e-6

    size, starts = len(found), [found[is_free]]
    for slope, _ in product((0.3, 1, 3, 8, 25), range(2)):
        points = rng.normal(size=(150, size))
        points[:, 0] = slope * np.exp(points[:, 0] / 2)
        points[:, 1 : link.terms] *= 1 + points[:, :1]
        points[:, link.terms : -1].sort(axis=1)
        points[:, -1] = rng.random(len(points)) ** 2
        starts.append(points[heights(points[:, is_free]).argmax(), is_free])
    bounds = np.array([(0, np.inf), *[(-np.inf, np.inf)] * (size - 2), (0, 0.99)])[is_free]
    climbs = (minimize(descent, x, jac=True, bounds=bounds, method="L-BFGS-B") for x in starts)
    return -min(x.fun for x in climbs) - heights(found[is_free][None])[0]


def shortfalls(kind, seed):
    """Return those of everyone's link, a half's, and one participant's."""
    (link, tally), rng = problem(kind, seed), np.random.default_rng(seed)
    weights = np.array([np.ones(PEOPLE), np.arange(PEOPLE) < PEOPLE / 2])
    thetas, size = link.fit(tally, weights), len(link.cells.sizes)
    is_free, centre = np.ones(thetas.shape[1], bool), np.zeros(thetas.shape[1])
    if kind == "ratings":
        is_free[-1] = False
    else:
        is_free[link.terms : -1], centre[0] = False, link.standard.spread
    found = []
    for row, theta in zip(weights, thetas, strict=True):
        counts = (row @ tally).reshape(size, -1)
        extra = np.ones(counts.shape[1])
        extra[[0, -1]] = kind != "ratings"
        counts += 0.1 * extra * counts.sum(axis=1, keepdims=True) / counts.sum()
        found.append(shortfall(link, counts, theta, centre, 0.01, is_free, rng))
    own, counts = link.fit_each(tally, thetas[0])[0][0], np.eye(PEOPLE)[0] @ tally
    is_free[link.terms :] = False
    return [*found, shortfall(link, counts.reshape(size, -1), own, thetas[0], 1, is_free, rng)]
