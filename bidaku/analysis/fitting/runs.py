"""Running a learner in participants' places. Those who heard the same share one run."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bidaku.analysis.fitting.fit_tasks.choices import ReferentChoiceTask
from bidaku.analysis.fitting.participants import Cohort, Participant
from bidaku.analysis.fitting.search import Search
from bidaku.errors import UserError
from bidaku.language.corpus import Corpus, ranges
from bidaku.language.segmentation import Segmentation
from bidaku.models import is_built_in
from bidaku.models.learner import Learner
from bidaku.options import Options, SettingError
from bidaku.parallel import Workers

_Training = tuple[tuple[Segmentation, bool], ...]
_Run = tuple[Options, np.random.Generator]
_Request = tuple[Learner, Sequence[Options], int]
"""A learner, its candidates, and how often to run each."""
_RUNS_FOR_PROCESSES = 12_000
_MOST_BLOCKS = 4
_READINGS_AT_ONCE = 64
"""Short runs are scored together, since that takes about as long as they do."""


class LearnerOutput(NamedTuple):
    """One learner at one candidate's settings, in one participant's place."""

    own: NDArray[Any]
    """Its own probabilities, by block of runs, basis, decision and option."""
    runs: NDArray[np.int64]
    """How many each block is the mean of."""
    scores: NDArray[np.float64]
    """For each trial, the mean score of its own answers, if it gives any."""


@dataclass(frozen=True, eq=False)
class TrainingGroup:
    """Participants of one condition who had the same training, and perhaps different tests.

    A learner does not learn from a probe, so one run can answer all their tests.
    """

    people: Sequence[Participant]

    @property
    def condition(self) -> str:
        return self.people[0].condition

    def run(self, learner: Learner, runs: Sequence[_Run]) -> list[NDArray[Any]]:
        """Return each member's own probabilities, by run, basis, decision and option."""
        try:
            return self._run(learner, runs)
        except SettingError as error:
            raise SettingError((learner.name, *error.path), error.problem) from None
        except UserError as error:
            raise UserError(f"`{learner.name}` cannot take these trials. {error}") from None

    def _run(self, learner: Learner, runs: Sequence[_Run]) -> list[NDArray[Any]]:
        if isinstance(first := self.people[0].fit_task, ReferentChoiceTask):
            return [first.run(learner, runs)]
        (corpus, places), probes_only = self._merged, not first.needs_segmenter
        readings = [learner.read(corpus, *run, probes_only=probes_only) for run in runs]
        return [
            person.fit_task.own_probabilities(readings, *own)
            for person, own in zip(self.people, places, strict=True)
        ]

    @cached_property
    def _merged(self) -> tuple[Corpus, list[tuple[NDArray[np.int64], NDArray[np.int64]]]]:
        """The training and every test item, and where each person's utterances and units are."""
        training = _training_of(self.people[0])
        tests = [person.fit_task.utterances[len(training) :] for person in self.people]
        items = list(dict.fromkeys(item for test in tests for item in test))
        corpus = Corpus.of_segmented(
            [utterance for utterance, _ in training] + items,
            [probe for _, probe in training] + [True] * len(items),
        )
        place = {item: index for index, item in enumerate(items, len(training))}
        owns = (np.array([*range(len(training)), *map(place.__getitem__, x)]) for x in tests)
        return corpus, [(x, ranges(corpus.offsets[x], np.diff(corpus.offsets)[x])) for x in owns]


def groups(people: Sequence[Participant]) -> list[TrainingGroup]:
    together: dict[object, list[Participant]] = {}
    for person in people:
        is_apart = isinstance(person.fit_task, ReferentChoiceTask)
        key = person.number if is_apart else (person.condition, _training_of(person))
        together.setdefault(key, []).append(person)
    return [TrainingGroup(members) for members in together.values()]


def run_learners(
    cohort: Cohort,
    searches: Sequence[Search],
    runs: Mapping[str, int],
    seed: int,
    workers: Workers,
) -> list[list[list[LearnerOutput]]]:
    """Return the outputs by search, candidate and participant.

    At settings that make it random, a learner takes each participant's place as often as `runs`
    says for their condition. At any others it runs once for all who heard the same.
    """
    together = groups(cohort.people)
    alone = [
        x if len(x.people) == 1 else TrainingGroup([each]) for x in together for each in x.people
    ]
    # A group is one job, so that it is sent to a worker, and made into a corpus, only once.
    wanted: dict[TrainingGroup, list[tuple[Search, list[int], int]]] = {}
    for search in searches:
        learner, is_cut = search.learner, cohort.task.needs_segmenter
        is_random = learner.is_random if is_cut else learner.judges_at_random
        for condition, candidates in search.settings.items():
            kinds = np.array([*map(is_random, candidates)])
            for shared, mask, count in ((together, ~kinds, 1), (alone, kinds, runs[condition])):
                some = np.flatnonzero(mask).tolist()
                for group in (x for x in shared if some and x.condition == condition):
                    wanted.setdefault(group, []).append((search, some, count))
    # In this order, a learner that cannot take the trials says so at once.
    order = sorted(wanted, key=lambda group: group.people[0].number)

    def job(group: TrainingGroup) -> tuple[TrainingGroup, list[_Request], int]:
        requests: list[_Request] = [
            (x.learner, [x.settings[group.condition][n] for n in some], count)
            for x, some, count in wanted[group]
        ]
        return group, requests, seed

    workers.total += len(order)
    # A short run is mostly Python, which threads cannot share. Processes take seconds to start.
    total = sum(len(some) * count for _, some, count in chain(*wanted.values()))
    can_be_sent = all(is_built_in(x.learner) for x in searches)
    workers.processes = total > _RUNS_FOR_PROCESSES and can_be_sent
    results = workers.map(_predict_all, map(job, order))
    found = {
        (search, candidate, person.number): LearnerOutput(own, made.runs, scores)
        for group, result in zip(order, results, strict=True)
        for (search, some, _), outputs in zip(wanted[group], result, strict=True)
        for person, made in zip(group.people, outputs, strict=True)
        for candidate, own, scores in zip(some, made.own, made.scores, strict=True)
    }
    return [
        [[found[search, n, x.number] for x in cohort.people] for n in range(len(search))]
        for search in searches
    ]


def _predict_all(
    group: TrainingGroup, requests: Sequence[_Request], seed: int
) -> list[list[LearnerOutput]]:
    return [_predict(group, *request, seed) for request in requests]


def _predict(
    group: TrainingGroup, learner: Learner, candidates: Sequence[Options], runs: int, seed: int
) -> list[LearnerOutput]:
    """Return each member's output, with a first axis for the candidates.

    For several runs, the group must be of one, or luck is shared.
    """
    blocks, at_once = min(runs, _MOST_BLOCKS), max(_READINGS_AT_ONCE // runs, 1)
    edges = np.arange(blocks + 1) * runs // blocks
    start, sizes = _sequence(seed, learner.name, group.people[0].number), np.diff(edges)
    means: list[list[NDArray[Any]]] = [[] for _ in group.people]
    scores: list[list[NDArray[Any]]] = [[] for _ in group.people]
    for first in range(0, len(candidates), at_once):
        # The stream ignores the settings, so that neighbours on a grid differ less by luck.
        some = [(x, np.random.default_rng(start)) for x in candidates[first : first + at_once]]
        made = group.run(learner, [each for each in some for _ in range(runs)])
        for member, (person, own) in enumerate(zip(group.people, made, strict=True)):
            sums = np.add.reduceat(own.reshape(len(some), runs, *own.shape[1:]), edges[:-1], 1)
            means[member].append(sums / sizes[:, None, None, None].astype(own.dtype))
            each = person.fit_task.own_scores(own)
            scores[member].append(each.reshape(len(some), runs, each.shape[1]).mean(axis=1))
    return [
        LearnerOutput(np.concatenate(own), sizes, np.concatenate(each))
        for own, each in zip(means, scores, strict=True)
    ]


def stream(seed: int, purpose: str, number: int = 0) -> np.random.Generator:
    """Return a random generator that no other purpose or number shares."""
    return np.random.default_rng(_sequence(seed, purpose, number))


def _sequence(seed: int, purpose: str, number: int) -> np.random.SeedSequence:
    return np.random.SeedSequence(seed, spawn_key=(zlib.crc32(purpose.encode()), number))


def _training_of(person: Participant) -> _Training:
    """Return everything up to the last utterance that is learned from."""
    fit_task = person.fit_task
    length = np.flatnonzero(~fit_task.probes).max(initial=-1) + 1
    return tuple(zip(fit_task.utterances[:length], fit_task.probes[:length].tolist(), strict=True))
