"""One participant's trials, to show a study by."""

from dataclasses import dataclass
from typing import Self

from bidaku.study.cells import Cell
from bidaku.study.materials.stored import materials_of
from bidaku.study.plans.plan import draw_plan
from bidaku.study.study import Study
from bidaku.tasks.base import Phase
from bidaku.tasks.trial import Trial


@dataclass(frozen=True)
class Example:
    cell: Cell
    trials: tuple[Trial, ...]
    """Those of the first attempt at each phase."""

    @classmethod
    def of(cls, study: Study) -> Self:
        # The first and last levels of a factor tend to be its extremes.
        cell = study.cells[len(study.cells) // 2]
        plan = draw_plan(cell, materials_of(cell, 1), "gallery")
        return cls(cell, tuple(trial for trial in plan.trials if trial.attempt == 1))

    def trials_of(self, phase: Phase) -> list[Trial]:
        return [trial for trial in self.trials if trial.phase == phase.name]

    def message_for(self, trial: Trial) -> str | None:
        """Return what a matcher would get from a partner who knew the language."""
        matcher = self.cell.design.matcher
        if not matcher or trial.phase != matcher.name:
            return None
        return next(each.key for each in self.trials if each.number == trial.number - 1)
