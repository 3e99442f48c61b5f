"""Learners in a participant's place. Each participant has a language and a plan of their own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, product

import numpy as np
from numpy.typing import NDArray

from bidaku.analysis.effects.catalogue import Condition, Experiment
from bidaku.analysis.learner_choice import inability_in
from bidaku.analysis.productions.simulated import predictions_of
from bidaku.analysis.referents.simulated import choice_probabilities
from bidaku.errors import UserError
from bidaku.language.corpus import Corpus
from bidaku.language.learner_input import LearnerInput
from bidaku.language.spelling import Spelling
from bidaku.models.learner import Learner
from bidaku.models.variant import LearnerVariant
from bidaku.study import Cell, draw_materials, draw_plan
from bidaku.study.materials import seeded
from bidaku.tasks import TASKS
from bidaku.tasks.trial import Trial

Choices = NDArray[np.float64]
"""A row for each choice, with the familiarity of each option. The right one is first."""
Judged = dict[int, Sequence[float]]
Answers = dict[str, list[Choices]]
"""By condition: the choices of each participant."""

RUNS = 8
"""How often a random online learner takes each place. Its run costs less than the plan."""
_TEST = "test"


def obstacle(learner: Learner, experiment: Experiment) -> str:
    """Return why the learner cannot take the experiment, or "" if it can."""
    if experiment.needs == "production" and not learner.produces:
        return "It cannot produce forms."
    if experiment.needs != "forms" and learner.learns_from == "words":
        return "It cannot learn meanings."
    if experiment.needs == "scenes" and learner.produces:
        return "It takes a fixed scene of several objects for one meaning."
    inability = inability_in(replace(learner, judges=bool(learner.kernel)), experiment.load())
    return f"It cannot {inability}." * bool(inability)


def take(
    experiment: Experiment, cell: int, numbers: range, variants: Sequence[LearnerVariant], seed: int
) -> list[Answers | str]:
    """Return each learner's answers in those participants' places, or why it has none."""
    people = [Participant.draw(experiment.cells()[cell], seed, number) for number in numbers]
    levels = experiment.cells()[cell].levels
    conditions = {name: x for name, x in experiment.conditions.items() if x.holds(levels)}
    results: list[Answers | str] = []
    for variant in variants:
        try:
            is_quick = not (variant.learner.batch or variant.learner.slow)
            runs = range(RUNS if variant.is_random and is_quick else 1)
            judged = [(x, [x.familiarities(variant, run) for run in runs]) for x in people]
        except UserError as error:
            results.append(str(error))
        else:
            results.append(
                {
                    name: [person.choices(condition, found) for person, found in judged]
                    for name, condition in conditions.items()
                }
            )
    return results


@dataclass(frozen=True)
class Participant:
    trials: Sequence[Trial]
    seed: int

    @classmethod
    def draw(cls, cell: Cell, seed: int, number: int) -> "Participant":
        """A learner that is not random would give one answer for each of a study's variants."""
        rng = seeded(cell.design.seed, "effects", cell.label, seed, number)
        own = replace(cell, design=cell.design.model_copy(update={"seed": rng.getrandbits(62)}))
        return cls(draw_plan(own, draw_materials(own, 1)).trials, rng.getrandbits(62))

    def familiarities(self, variant: LearnerVariant, run: int = 0) -> Judged:
        """Return, by the index of each test trial, the familiarity of each option or item."""
        learner, settings, seed = variant.learner, variant.settings, self.seed + run
        if learner.associates:
            shares = choice_probabilities(learner, settings, self.trials, seed)
            return {index: each.tolist() for index, each in shares.items()}
        if learner.produces:
            made = predictions_of(learner, dict(settings), self.trials, Spelling(), seed)
            return {index: [each.familiarity for each in made[index]] for index in self._tests}
        corpus = self._corpus
        reading = learner.read(corpus, settings, seed, probes_only=learner.judges)
        if learner.judges:
            judged = reading.familiarity[corpus.probes]
        else:
            # An item is familiar as far as the learner would leave it whole.
            whole = 1 - reading.evidence
            whole[corpus.offsets[1:] - 1] = 1
            judged = np.multiply.reduceat(whole, corpus.offsets[:-1])[corpus.probes]
        starts = [0, *accumulate(len(x.utterances) * x.probe for x in self._inputs)]
        return {index: judged[starts[index] : starts[index + 1]].tolist() for index in self._tests}

    def choices(self, condition: Condition, runs: Sequence[Judged]) -> Choices:
        return np.concatenate([self._choices(condition, found) for found in runs])

    def _choices(self, condition: Condition, found: Judged) -> Choices:
        tests = [
            (self.trials[index], found[index])
            for index in self._tests
            if condition.holds(self.trials[index].properties)
        ]
        if column := condition.yes_no:
            sides = (
                [own[-1] for trial, own in tests if trial.properties[column] == answer]
                for answer in ("yes", "no")
            )
            return np.array([*product(*sides)], float)
        keys = (trial.options.index(str(trial.key)) for trial, _ in tests)
        return np.array([[*x[k:], *x[:k]] for k, (_, x) in zip(keys, tests, strict=True)], float)

    @cached_property
    def _tests(self) -> list[int]:
        return [index for index, trial in enumerate(self.trials) if trial.phase == _TEST]

    @cached_property
    def _inputs(self) -> list[LearnerInput]:
        return [TASKS[trial.task].learner_input(trial) for trial in self.trials]

    @cached_property
    def _corpus(self) -> Corpus:
        return Corpus.of_inputs(self._inputs)
