"""Plans climb after climb, and says when more are unlikely to help."""

from itertools import count
from math import inf

from bidaku.models.morphophonology.search import graph
from bidaku.models.morphophonology.search.expeditions import AHEAD, Expeditions, Plan
from bidaku.models.morphophonology.search.record import SAME_BITS, Record
from bidaku.models.morphophonology.search.task import Analysis, Task

_CONFIDENCE = 100
"""The search ends when the climbs since the last gain, times one more than the fresh climbs that
have matched it, reach this. A best that keeps being found is soon believed."""


def search(record: Record, seed: int) -> bool:
    """Whether it converged before the time limit."""
    task = Task(record.tokens, record.features, record.settings)
    plans = [Plan(f"{seed} {number}", None) for number in range(AHEAD)]
    leader: Analysis | None = None
    lead, stale, matches = inf, 0, 0
    with Expeditions(task, record.tokens, record.began) as expeditions:
        for number in count(AHEAD):
            reached, before = inf, lead
            for find in expeditions.first(plans):
                if find.total < record.total + SAME_BITS:
                    record.offer(graph.grammar(task, find.paths, find.analysis.rules))
                reached = min(reached, total := task.total(find.analysis))
                if total < lead - SAME_BITS:
                    leader, lead = find.analysis, total
            if record.seconds > record.settings.time_limit:
                break
            is_fresh = plans.pop(0).start is None
            if lead < before:
                stale, matches = 0, 0
            else:
                stale, matches = stale + 1, matches + (is_fresh and reached < lead + SAME_BITS)
            if stale * (matches + 1) >= _CONFIDENCE:
                return True
            plans.append(Plan(f"{seed} {number}", leader if number % 2 else None))
    return False
