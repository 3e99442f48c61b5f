"""Restarts of the local search, and the rule that says when to stop.

A restart begins from the word list or from one of the five best hypotheses so far. The search has
converged when

    e × (1 + m / 2 + r²)  ≥  4 × the number of different words, kept between 30 and 300

where, since the last gain, e is the effort spent (the first restart's being 1), m counts the
restarts from the word list that matched the best total, and r those of them that were regular.

In a long list, accidents of spelling pay for rules that few restarts find again, so totals seldom
match. The search has therefore also converged when

    a  ≥  (500 / the number of different words)³, but at least 3

where a counts the regular restarts from the word list that ended with the best hypothesis's
paradigm: as many morphemes in each slot, whatever their spelling. The rules are heuristics of our
own, and prove no optimum.

A restart's result depends only on its plan, and results are read in the order of the plans, so the
number of processes does not change what a seed finds.
"""

from collections import Counter, deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress
from functools import partial
from itertools import chain
from math import inf
from operator import add
from random import Random
from time import monotonic
from typing import NamedTuple

from bidaku.models.morphophonology.search.annealing.relaxed_objective import random_weights
from bidaku.models.morphophonology.search.best_grammar import SAME_BITS, BestGrammar
from bidaku.models.morphophonology.search.encoding.hypothesis import (
    MOST_WORK,
    Hypothesis,
    SearchProblem,
)
from bidaku.models.morphophonology.search.lexicon import state_graph
from bidaku.models.morphophonology.search.lexicon.slot_fitting import made_exact
from bidaku.models.morphophonology.search.local_search import LocalSearch
from bidaku.parallel import Workers, core_count

_ELITE_SIZE = 5
_LONG_LIST = 300
"""With more words, an exact first restart can spend a long time on small gains to the word list."""
_WORK = 550
"""An annealing first gets this many derivations, times the number of words to the power ¾."""
_MOST_EFFORT = 10
"""A hard problem comes to get this many times that work."""
_MOST_PLANNED = 8
"""At most this many restarts are planned ahead, and so can run at once."""
_SERIAL_SECONDS = 4
"""Processes start only after this long, since an easy problem is solved sooner than they start."""
_GRACE_SECONDS = 0.3
"""A process has this long after the time limit to send what it has found."""
_SMALLEST_EDIT = 0.5
"""The cost of one wrong feature."""


class RestartPlan(NamedTuple):
    seed: int
    start: Hypothesis | None
    """None to start from the word list."""
    is_relaxed: bool
    """Whether to search under the relaxed objective before the exact one."""
    work: float
    """The fewest derivations to spend on each annealing."""


class Solution(NamedTuple):
    total: float
    hypothesis: Hypothesis
    paths: state_graph.Paths
    is_regular: bool
    """Whether the restart had a relaxed search, and that ended with every word derived exactly."""


class RestartCounts(NamedTuple):
    """The restarts since the last gain, with the e, m and r of the stopping rule."""

    restarts: int = 0
    effort: float = 0
    matches: int = 0
    regular: int = 0

    def has_converged(self, words: int) -> bool:
        return self.effort * (1 + self.matches / 2 + self.regular**2) >= min(
            max(4 * words, 30), 300
        )


def restarts_to_settle(words: int) -> float:
    """Return how many regular restarts must agree on the paradigm: the a of the stopping rule."""
    return max((500 / words) ** 3, 3)


def search(best: BestGrammar, seed: int) -> bool:
    """Offer `best` the solutions of restarts. Return whether they converged within `MOST_WORK`.

    With a time limit there is no limit on work, and `TimeoutError` is raised when the time is up.
    """
    deadline = best.began + (best.settings.time_limit or inf)
    problem, rng = SearchProblem(best.tokens, best.features, best.settings, deadline), Random(seed)
    n_words = len(problem.words)
    work = _WORK * n_words**0.75
    openings = (n_words > _LONG_LIST, True)
    plans = deque(RestartPlan(rng.getrandbits(64), None, relaxed, work) for relaxed in openings)
    elite: dict[float, Hypothesis] = {}
    counts, paradigms = RestartCounts(), Counter[tuple[int, ...]]()
    with closing(_results(problem, plans)) as results:
        for n_done, (plan, found) in enumerate(results, 1):
            solutions = []
            for each in found:
                if each.total < best.total + SAME_BITS:
                    best.offer(state_graph.grammar(problem, each.paths, each.hypothesis.rules))
                solutions.append(each)
            problem.check_time()
            optimum = min((each.hypothesis for each in solutions), key=problem.total)
            total, least = round(problem.total(optimum), 3), min(elite, default=inf)
            is_match = plan.start is None and total == least
            latest = 1, plan.work / work, is_match, is_match and solutions[0].is_regular
            counts = RestartCounts() if total < least else RestartCounts(*map(add, counts, latest))
            elite = dict(sorted((elite | {total: optimum}).items())[:_ELITE_SIZE])
            paradigms[_paradigm(optimum)] += plan.start is None and bool(solutions[0].is_regular)
            agreeing = paradigms[_paradigm(elite[min(elite)])]
            if counts.has_converged(n_words) or agreeing >= restarts_to_settle(n_words):
                return True
            problem.work_done += plan.work
            if deadline == inf and problem.work_done >= MOST_WORK:
                break
            effort = min(1 + (n_done - counts.regular) / 3, _MOST_EFFORT)
            # While restarts from the word list agree, more of them lead soonest to convergence.
            is_settling = 2 * agreeing >= max(n_done, restarts_to_settle(n_words) - 1)
            starts = (
                [] if is_settling or 2 * counts.matches >= counts.restarts else [*elite.values()]
            )
            while len(plans) < min(2 + n_done // 4, _MOST_PLANNED):
                plans.append(_plan(starts, work * effort, rng))
    return False


def run_restart(problem: SearchProblem, plan: RestartPlan) -> Iterator[Solution]:
    """Yield each gain of the local search, and then the best state graphs near where it ended."""
    rng, best, least = Random(plan.seed), plan.start or problem.word_list(), inf
    is_regular = False
    if plan.is_relaxed:
        weights = random_weights(rng, has_variants=rng.random() < 0.3)
        *_, relaxed = LocalSearch(problem, rng, plan.work, weights).steps(best)
        best, is_regular = made_exact(problem, relaxed, rng), relaxed.edits.max() < _SMALLEST_EDIT
    exact = LocalSearch(problem, rng, plan.work)
    for hypothesis in chain([best], exact.steps(best)):
        if (total := problem.total(best := hypothesis)) < least:
            least = total
            yield Solution(total, best, state_graph.chain_paths(problem, best), is_regular)
    has_rival = problem.optimistic_total(exact.most_promising) < problem.optimistic_total(best) - 1
    for hypothesis in (best, exact.most_promising)[: 1 + has_rival]:
        paths = state_graph.optimised(problem, state_graph.chain_paths(problem, hypothesis), rng)
        yield Solution(state_graph.total(problem, hypothesis, paths), hypothesis, paths, is_regular)


def _paradigm(hypothesis: Hypothesis) -> tuple[int, ...]:
    return tuple(map(len, hypothesis.slots))


def _plan(elite: list[Hypothesis], work: float, rng: Random) -> RestartPlan:
    start = None
    if elite and rng.random() < 0.65:
        start = elite[int(len(elite) * rng.random() ** 2)]
    return RestartPlan(rng.getrandbits(64), start, rng.random() < (0.75 if start else 0.85), work)


def _results(
    problem: SearchProblem, plans: deque[RestartPlan]
) -> Generator[tuple[RestartPlan, Iterable[Solution]], None, None]:
    """Run the plans in this process, and in several once the problem has proved to be hard."""
    count, began = min(problem.settings.workers, core_count(), _MOST_PLANNED), monotonic()
    while count == 1 or min(monotonic() - began, problem.deadline - monotonic()) <= _SERIAL_SECONDS:
        plan = plans.popleft()
        yield plan, run_restart(problem, plan)
    yield from Workers(count).each_queued(
        partial(_until_time_limit, problem), plans, partial(problem.check_time, _GRACE_SECONDS)
    )


def _until_time_limit(problem: SearchProblem, plan: RestartPlan) -> list[Solution]:
    solutions = []
    with suppress(TimeoutError):
        for solution in run_restart(problem, plan):
            solutions.append(solution)
    return solutions
