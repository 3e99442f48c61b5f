"""Model learners as participants."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from math import inf, isfinite
from random import Random
from typing import Any

import numpy as np

from bidaku.analysis.learner_choice import learner_for
from bidaku.analysis.productions.simulated import Predictions, predictions_of
from bidaku.analysis.simulated_runs import Cohort
from bidaku.analysis.task_traits import JUDGED_KINDS
from bidaku.analysis.tested_tier import tier_tested_in
from bidaku.errors import UserError
from bidaku.language.learner_input import Prediction
from bidaku.language.segmentation import Segmentation
from bidaku.language.spelling import Spelling
from bidaku.models import LEARNERS
from bidaku.models.learner import Learner
from bidaku.models.link import choice_probabilities, luce_shares, yes_probabilities
from bidaku.study import Cell, Study
from bidaku.study.export.columns import ExportColumns
from bidaku.study.materials import seeded
from bidaku.study.materials.tables import has_grammar, stimulus_context_of
from bidaku.tasks import TASKS
from bidaku.tasks.trial import Trial

_RUNS_FOR_A_LINK = 64
"""A link takes a random learner's mean over runs. Fewer would bias what a fit finds."""


@dataclass(frozen=True)
class Simulator:
    """A learner that answers a study's trials as a participant would."""

    learner: Learner
    settings: Mapping[str, Any] = field(default_factory=dict)
    """These override the study's own settings for the learner."""
    lapse: float = 0
    """The chance, on each trial, of guessing. The learner still hears the trial."""
    seed: int = 0
    temperature: float | None = None
    """With this it answers through the link that a fit estimates. Without, as the learner does."""
    bias: float = 0
    """The link's readiness to click, say yes or rate highly."""
    _of_study: dict[str, Mapping[str, str]] = field(default_factory=dict, init=False, compare=False)
    """By condition. Finding the tier draws plans, which is too slow to do for each participant."""
    _spellings: dict[str, Spelling] = field(default_factory=dict, init=False, compare=False)

    def __post_init__(self) -> None:
        self.learner.checked(self.settings)
        if self.bias and self.temperature is None:
            object.__setattr__(self, "temperature", 1)
        if not (0 <= (self.temperature or 0) < inf and isfinite(self.bias)):
            raise UserError("The temperature must be a number from 0 up, and the bias a number.")

    def __str__(self) -> str:
        link = (
            {} if self.temperature is None else {"temperature": self.temperature, "bias": self.bias}
        )
        settings = {**self.settings, **link, "lapse": self.lapse, "seed": self.seed}
        label = self.learner.name + supervision(self.learner, self.settings)
        return " ".join([label, *(f"{k}={v}" for k, v in settings.items())])

    def settings_in(self, cell: Cell) -> Mapping[str, Any]:
        if cell.label not in self._of_study:
            self._of_study[cell.label] = _declared(cell, self.learner)
        return {**self._of_study[cell.label], **self.settings}

    def attention(self, study: Study) -> str:
        """Return the words that name the tier that it attends to, if it has one."""
        if not self.learner.attends_to_tier:
            return ""
        tiers = sorted({self.settings_in(cell)["tier"] for cell in study.cells})
        return f" on the tier “{' or '.join(tiers)}”"

    def answers(self, trials: Sequence[Trial], cell: Cell, participant: object) -> list[Any]:
        """Return what a browser would send for each trial. Later trials never change that."""
        rng = seeded(self.seed, "simulated", cell.label, participant)
        settings, seed = self.settings_in(cell), rng.getrandbits(64)
        run = partial(predictions_of, self.learner, settings, trials, self._spelling(cell))
        predictions: Iterator[Predictions]
        if self.temperature is None and self.learner.associates and not self.learner.kernel:
            # These models pick by strength. The strongest option would nearly always be right.
            found = zip(trials, run(seed), strict=True)
            predictions = (self._through_link(trial, [own], rng) for trial, own in found)
        elif self.temperature is None:
            # A string of letters is as long as a sentence, to a learner of running speech.
            are_long = self.learner.learns_from == "speech" and has_grammar(cell.design)
            predictions = _with_ranked_sentences(trials, run(seed), are_long)
        else:
            count = _RUNS_FOR_A_LINK if self.learner.is_random(settings) else 1
            runs = zip(trials, *(run(seed + number) for number in range(count)), strict=True)
            predictions = (self._through_link(trial, own, rng) for trial, *own in runs)
        return [
            TASKS[trial.task].guess(trial, rng)
            if rng.random() < self.lapse
            else TASKS[trial.task].simulate(trial, prediction, rng)
            for trial, prediction in zip(trials, predictions, strict=True)
        ]

    def _through_link(self, trial: Trial, runs: Sequence[Predictions], rng: Random) -> Predictions:
        """Return predictions that leave a task nothing to do but give the link's answer."""
        own, kind = runs[0], TASKS[trial.task].response_kind
        if not own:
            return own
        temperature = 1 if self.temperature is None else self.temperature
        familiarity = [[each.familiarity for each in run] for run in runs]
        if kind == "category":
            chances = choice_probabilities(luce_shares(familiarity).mean(axis=0), temperature)
            (pick,) = rng.choices(range(len(own)), chances.tolist())
            return tuple(replace(x, familiarity=float(n == pick)) for n, x in enumerate(own))
        if kind == "segmentation":
            evidence = np.mean([run[0].evidence for run in runs], axis=0)
            chances = yes_probabilities(evidence, temperature, self.bias)
            cuts = tuple(gap for gap, x in enumerate(chances.tolist(), 1) if rng.random() < x)
            return replace(
                own[0], segmentation=Segmentation(own[0].segmentation.units, cuts)
            ), *own[1:]
        if kind in JUDGED_KINDS:
            chance = yes_probabilities(np.mean(familiarity, axis=0)[-1], temperature, self.bias)
            return *own[:-1], replace(own[-1], familiarity=float(chance))
        return own

    def take(self, study: Study, participants: int) -> Iterator[tuple[Trial, dict[str, Any]]]:
        """Yield each trial with its row of the export, for participants who are dealt evenly."""
        confederate = cache(
            lambda name: Simulator(learner_for(study, name), seed=self.seed).answers
        )
        return Cohort(study, self.answers, confederate, self.seed).take(participants)

    def _spelling(self, cell: Cell) -> Spelling:
        if cell.label not in self._spellings:
            is_spelt = cell.design.spelling
            self._spellings[cell.label] = (
                stimulus_context_of(cell).spelling if is_spelt else Spelling()
            )
        return self._spellings[cell.label]


def _with_ranked_sentences(
    trials: Sequence[Trial], predictions: Sequence[tuple[Prediction, ...]], are_all: bool
) -> Iterator[tuple[Prediction, ...]]:
    """Replace the familiarity of each sentence by its rank among those judged so far.

    A learner's familiarity is on a scale for words. Over a whole sentence it runs to 0 or 1, and
    every answer would be the same.
    """
    so_far: list[float] = []
    for trial, own in zip(trials, predictions, strict=True):
        is_sentence = are_all or any(" " in last for last in trial.parts[-1:])
        if own and is_sentence and TASKS[trial.task].response_kind in JUDGED_KINDS:
            insort(so_far, score := own[-1].familiarity)
            rank = (bisect_left(so_far, score) + bisect_right(so_far, score)) / 2
            yield *own[:-1], replace(own[-1], familiarity=rank / len(so_far))
        else:
            yield own


def learner_settings(study: Study) -> Callable[[str, Mapping[str, str]], Mapping[str, str]]:
    """Return a function from a learner's name and a condition's levels to its settings there."""

    def settings(learner: str, levels: Mapping[str, str]) -> Mapping[str, str]:
        # A pooled version may have a condition that the study has since lost.
        own = study.cell_at(levels)
        first, *others = (
            _declared(cell, LEARNERS[learner])
            if learner in LEARNERS
            else cell.design.learners.get(learner, {})
            for cell in ([own] if own else study.cells)
        )
        if any(each != first for each in others):
            named = ", ".join(f"{factor} {level}" for factor, level in levels.items() if level)
            raise UserError(
                f"{study.name} has no condition with {named or 'no factors'}, and the settings of "
                f"{learner} depend on the condition. Fit each version or study apart."
            )
        return first

    return settings


def _declared(cell: Cell, learner: Learner) -> Mapping[str, str]:
    """Unless the study says otherwise, a learner gets its feature table and the tier it tests."""
    declared = dict(cell.design.learners.get(learner.name, {}))
    if cell.design.features and "features" in learner.settings.model_fields:
        declared.setdefault("features", stimulus_context_of(cell).features.as_text())
    if learner.attends_to_tier and "tier" not in declared:
        declared["tier"] = tier_tested_in(cell)
    return declared


def supervision(learner: Learner, settings: Mapping[str, Any], study: Study | None = None) -> str:
    """Return “ (supervised)” if these settings or the study's let it read true boundaries."""
    declared = [cell.design.learners.get(learner.name, {}) for cell in study.cells] if study else []
    checked = (learner.checked({**own, **settings}) for own in declared or [{}])
    return " (supervised)" * any(map(learner.supervised, checked))


def simulated_rows(
    study: Study,
    participants: int,
    learner: str | Learner | None = None,
    settings: Mapping[str, Any] | None = None,
    lapse: float = 0,
    seed: int = 0,
) -> list[list[Any]]:
    """Return rows with the export's columns, from participants dealt evenly, with no database."""
    simulator = Simulator(learner_for(study, learner), settings or {}, lapse, seed)
    columns = ExportColumns.of([study]).trials
    return [list(map(row.get, columns)) for _, row in simulator.take(study, participants)]
