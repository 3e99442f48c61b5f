"""Participants by condition, each with their trials and their place on the curves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from bidaku.analysis.fitting.fit_tasks.base import FitTask
from bidaku.analysis.fitting.link.decisions import Decisions
from bidaku.analysis.fitting.link.scale import AnswerScale
from bidaku.analysis.rates import mean_rates
from bidaku.analysis.trial_table import TrialTable
from bidaku.errors import UserError


class Participant(NamedTuple):
    number: int
    """Their rank by id, which seeds the learners that take their trials."""
    name: str
    condition: str
    fit_task: FitTask
    slots: NDArray[np.int64]
    """For each scored trial, which of their condition's points it counts towards."""


@dataclass(frozen=True, eq=False)
class Cohort:
    people: Sequence[Participant]
    """One condition after another."""
    levels: Mapping[str, Mapping[str, str]]
    """Each condition's factor levels."""
    observed: pd.DataFrame
    """A row for each point, with its mean score, its `baseline` and its `n` participants."""
    scale: AnswerScale | None = None
    """The steps of the answers, if they are judgments."""
    bias_by_condition: bool = False

    @classmethod
    def of(
        cls,
        table: TrialTable,
        task: type[FitTask],
        by: Sequence[str] = (),
        bias_by_condition: bool = False,
    ) -> Self:
        frame, scores = table.frame, task.scores(table, by)
        columns = [task.score_name, "baseline"]
        own = scores.groupby([*task.point, "participant"], observed=True)[columns].mean()
        points = own.groupby(task.point, observed=True)
        observed = points.mean().assign(n=points.size()).reset_index()
        if not task.needs_segmenter:
            rates = own[task.score_name].rename("rate").reset_index()
            observed[["low", "high"]] = mean_rates(rates, task.point)[["low", "high"]]
        slots = _slots(observed)[scores.groupby(task.point, observed=True).ngroup()]

        last_scored = frame["trial"][scores.index].groupby(frame["participant"]).max()
        in_time = frame["trial"] <= frame["participant"].map(last_scored)
        trials = (
            frame[["participant", "trial", "stimulus"]]
            .join(table.structure)
            .assign(
                scored=frame.index.isin(scores.index),
                slot=pd.Series(slots, scores.index).reindex(frame.index, fill_value=-1),
            )
        )
        trials = task.rows(table, trials[in_time])
        conditions = scores.groupby("participant")["condition"].first()
        people, levels = [], {}
        for number, (name, rows) in enumerate(
            trials.sort_values("trial", kind="stable").groupby("participant")
        ):
            condition = str(conditions[str(name)])
            if condition not in levels:
                levels[condition] = {x: str(frame[x][rows.index[0]]) for x in table.factors}
            own_slots = rows["slot"][rows["scored"]].to_numpy(np.int64)
            people.append(Participant(number, str(name), condition, task(rows), own_slots))
        if not any(len(person.fit_task.decisions) for person in people):
            raise UserError(
                "No sentence has two syllables, so there is nothing to fit. Write dots between "
                "syllables and spaces between words: bi.da ku.pa.do"
            )
        order = [name for name in observed["condition"].cat.categories if name in levels]
        people.sort(key=lambda person: order.index(person.condition))
        scale = task.scale_of(scores[task.score_name].to_numpy(float))
        return cls(
            people, {name: levels[name] for name in order}, observed, scale, bias_by_condition
        )

    @property
    def task(self) -> type[FitTask]:
        return type(self.people[0].fit_task)

    @cached_property
    def decisions(self) -> Decisions:
        tasks, conditions = [person.fit_task for person in self.people], list(self.sizes)
        owners = np.repeat(np.arange(len(tasks)), [len(x.decisions) for x in tasks])
        steps = np.full(len(owners), len(self.scale.values) if self.scale else 2)
        sizes, gaps = ([getattr(x, name) for x in tasks] for name in ("sizes", "gaps"))
        groups = np.array([conditions.index(person.condition) for person in self.people])
        return Decisions(
            owners=owners,
            participants=len(tasks),
            trials=np.concatenate([x.trial_of for x in tasks]),
            sizes=steps if sizes[0] is None else np.concatenate(sizes),
            is_ordered=self.task.is_ordered,
            scale=self.scale,
            biases=[f"bias in {x}" for x in conditions] if self.bias_by_condition else ["bias"],
            groups=groups[owners] * self.bias_by_condition,
            gaps=None if gaps[0] is None else np.concatenate(gaps),
        )

    @property
    def answers(self) -> NDArray[Any]:
        """Everyone's decisions, one participant after another."""
        return np.concatenate([person.fit_task.decisions for person in self.people])

    def by_point(self, scores: NDArray[Any]) -> NDArray[np.float64]:
        """Average everyone's trial scores, on the last axis, by participant and point.

        The participant becomes the first axis. One who has no trial at a point gets 0 there.
        """
        means = self._averaging @ scores.reshape(-1, scores.shape[-1]).T
        shaped = means.reshape(len(self.people), self.width, *scores.shape[:-1])
        return np.ascontiguousarray(np.moveaxis(shaped, 1, -1))

    @cached_property
    def trials(self) -> NDArray[np.float64]:
        """How many each participant has at each point."""
        return np.array([np.bincount(x.slots, minlength=self.width) for x in self.people], float)

    @cached_property
    def points(self) -> NDArray[np.int64]:
        """For each scored trial, its place in curves that give every condition `width` slots."""
        conditions = list(self.sizes)
        starts = (conditions.index(x.condition) * self.width for x in self.people)
        return np.concatenate([n + x.slots for n, x in zip(starts, self.people, strict=True)])

    @cached_property
    def _averaging(self) -> csr_array:
        points = np.concatenate([n * self.width + x.slots for n, x in enumerate(self.people)])
        entries = 1 / self.trials.ravel()[points], (points, np.arange(len(points)))
        return csr_array(entries, (self.trials.size, len(points)))

    @cached_property
    def sizes(self) -> dict[str, int]:
        return {name: sum(x.condition == name for x in self.people) for name in self.levels}

    @property
    def untrained(self) -> int:
        """How many heard nothing, in conditions where others did."""
        taught = {x.condition for x in self.people if not x.fit_task.probes.all()}
        return sum(x.condition in taught for x in self.people if x.fit_task.probes.all())

    @cached_property
    def width(self) -> int:
        """The most points that a condition has."""
        return int(_slots(self.observed).max()) + 1

    @property
    def columns(self) -> NDArray[np.int64]:
        """Where each row of `observed` is, in curves that give every condition `width` slots."""
        conditions = self.observed.groupby("condition", observed=True).ngroup().to_numpy(np.int64)
        return conditions * self.width + _slots(self.observed)


def _slots(observed: pd.DataFrame) -> NDArray[np.int64]:
    return np.asarray(observed.groupby("condition", observed=True).cumcount(), np.int64)
