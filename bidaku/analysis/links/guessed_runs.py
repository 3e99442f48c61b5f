"""Chains and pairs of participants who guess, for a dry run of a study's analyses."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, islice
from random import Random
from typing import Any

from bidaku.analysis.simulated_runs import Cohort
from bidaku.study import Cell, Study
from bidaku.study.export.first_answers import Answered
from bidaku.study.materials import seeded
from bidaku.tasks.trial import Trial


def guessed_linked_runs(
    study: Study, counts: Sequence[int], guess: Callable[[Trial, Random], Any]
) -> Iterator[Answered]:
    """Yield the trials of so many participants of each cell, one cell after another."""
    given: dict[object, list[Any]] = {}

    def guesses(trials: Sequence[Trial], cell: Cell, identity: object) -> list[Any]:
        own = given.setdefault(identity, [])
        rng = seeded("rehearsal", cell.label, identity, len(own))
        own += [guess(trial, rng) for trial in trials[len(own) :]]
        return own

    # A cell of pairs may run one ahead of the others.
    taken = Cohort(study, guesses, lambda _: guesses, 0).take((max(counts) + 1) * len(counts))
    runs = [list(run) for _, run in groupby(taken, lambda each: each[1]["participant"])]
    for cell, count in zip(study.cells, counts, strict=True):
        rng = seeded("rehearsal", cell.label)
        own = (run for run in runs if cell.levels.items() <= run[0][1].items())
        for run in islice(own, count):
            # People come back at any time in the window, whereas learners do at its start.
            lateness = rng.random()
            for trial, values in run:
                if "delay_hours" in values:
                    values["delay_hours"] += lateness
                yield trial, values
