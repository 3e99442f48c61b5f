"""Plans climb after climb, and says when more are unlikely to help."""

from math import inf
from random import Random

from bidaku.models.morphophonology.search import graph
from bidaku.models.morphophonology.search.expeditions import AHEAD, Expeditions, Plan
from bidaku.models.morphophonology.search.record import SAME_BITS, Record
from bidaku.models.morphophonology.search.task import Analysis, Task

_LEADERS = 5
"""How many of the best analyses are climbed from again."""


def search(record: Record, seed: int) -> None:
    """Returns when it has converged, and raises `TimeoutError` at the time limit."""
    deadline = record.began + record.settings.time_limit
    task, rng = Task(record.tokens, record.features, record.settings, deadline), Random(seed)
    leaders: dict[float, Analysis] = {}
    plans = [_plan(leaders, rng, is_rough=number % 3 == 2) for number in range(AHEAD)]
    stale = matches = 0
    with Expeditions(task, record.tokens) as expeditions:
        while not has_converged(len(task.words), stale, matches):
            summits = []
            for find in expeditions.first(plans):
                if find.total < record.total + SAME_BITS:
                    record.offer(graph.grammar(task, find.paths, find.analysis.rules))
                summits.append(find.analysis)
            task.check_time()
            summit, lead = min(summits, key=task.total), min(leaders, default=inf)
            total, is_fresh = round(task.total(summit), 3), plans.pop(0).start is None
            stale, matches = (0, 0) if total < lead else (stale + 1, matches)
            matches += is_fresh and total == lead
            leaders = dict(sorted((leaders | {total: summit}).items())[:_LEADERS])
            # While fresh climbs agree, it is more of them that would settle the matter.
            is_agreed = 2 * matches > stale
            plans.append(_plan({} if is_agreed else leaders, rng, rng.random() < 0.5))


def has_converged(words: int, stale: int, matches: int) -> bool:
    """After `stale` climbs with no gain, of which `matches` started afresh and matched the best.

    A best that keeps being found is soon believed, and sooner if few words leave little to find.
    """
    return stale * (matches + 1) >= min(max(4 * words, 30), 400)


def _plan(leaders: dict[float, Analysis], rng: Random, is_rough: bool) -> Plan:
    start = None
    if leaders and rng.random() < 0.6:
        start = [*leaders.values()][int(len(leaders) * rng.random() ** 2)]
    return Plan(rng.getrandbits(64), start, is_rough)
