"""Runs the climbs, here or in other processes. What each finds depends only on its plan."""

import signal
from collections.abc import Iterator
from concurrent.futures import Future
from random import Random
from time import monotonic
from types import TracebackType
from typing import NamedTuple, Self

from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor

from bidaku.language.features import Features
from bidaku.models.morphophonology.grammar import Form
from bidaku.models.morphophonology.search import graph
from bidaku.models.morphophonology.search.climb import Climb
from bidaku.models.morphophonology.search.task import Analysis, Task
from bidaku.models.morphophonology.settings import MdlSettings

AHEAD = 8
"""How many climbs are planned before the first of them is heard from, and so can run at once."""
_ALONE_SECONDS = 2.5
"""Starting processes takes longer than an easy problem does."""
_GRACE_SECONDS = 0.3

_worker_task: Task | None = None


class Plan(NamedTuple):
    seed: str
    start: Analysis | None
    """None to start from the word list."""


class Find(NamedTuple):
    total: float
    analysis: Analysis
    paths: graph.Paths


def finds(task: Task, plan: Plan, deadline: float) -> Iterator[Find]:
    """Each gain of the climb; then the state graphs of its last analysis without rules and with."""
    rng = Random(plan.seed)
    least, last = float("inf"), {}
    for analysis in Climb(task, rng).steps(plan.start):
        last[bool(analysis.rules)] = analysis
        if (total := task.total(analysis)) < least:
            least = total
            yield Find(total, analysis, graph.chain_paths(task, analysis))
        if monotonic() > deadline:
            return
    for analysis in last.values():
        paths = graph.rewired(task, graph.chain_paths(task, analysis), rng)
        yield Find(graph.total(task, analysis, paths), analysis, paths)


class Expeditions:
    def __init__(self, task: Task, tokens: list[Form], began: float) -> None:
        self._task, self._tokens, self._started = task, tokens, monotonic()
        self._deadline = began + task.settings.time_limit
        self._workers = min(task.settings.workers, cpu_count(), AHEAD)
        self._pool: ProcessPoolExecutor | None = None
        self._sent: dict[str, Future[list[Find]]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)

    def first(self, plans: list[Plan]) -> Iterator[Find]:
        """What the first plan finds by the deadline. The others may be set going meanwhile."""
        task, now = self._task, monotonic()
        is_long = now - self._started > _ALONE_SECONDS < self._deadline - now
        if self._workers > 1 and is_long and not self._pool:
            problem = self._tokens, task.inventory.features, task.settings
            self._pool = ProcessPoolExecutor(self._workers, initializer=_set_up, initargs=problem)
        if not self._pool:
            yield from finds(task, plans[0], self._deadline)
            return
        for plan in plans:
            if plan.seed not in self._sent:
                self._sent[plan.seed] = self._pool.submit(_all_finds, plan, self._deadline)
        try:
            yield from self._sent.pop(plans[0].seed).result(self._deadline - now + _GRACE_SECONDS)
        except TimeoutError:
            return


def _set_up(tokens: list[Form], features: Features, settings: MdlSettings) -> None:
    global _worker_task
    # Ctrl-C reaches every process of a terminal's job, and it is for the first to answer.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _worker_task = Task(tokens, features, settings)


def _all_finds(plan: Plan, deadline: float) -> list[Find]:
    assert _worker_task
    return [*finds(_worker_task, plan, deadline)]
