"""A study's own trials as a table, whether they were stored, simulated or guessed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from bidaku.analysis.exclusions import Dataset
from bidaku.analysis.learner_choice import learner_for
from bidaku.analysis.simulation import Simulator
from bidaku.analysis.task_traits import task_traits
from bidaku.analysis.trial_structure import TrialQuestion
from bidaku.analysis.trial_table import TrialTable
from bidaku.models import Learner
from bidaku.study import Study
from bidaku.study.export.columns import ExportColumns
from bidaku.tasks.trial import Trial


def table_of(
    versions: Sequence[Study],
    answered: Iterable[tuple[Trial, Mapping[str, Any]]],
    further: Sequence[str] = (),
) -> TrialTable:
    """Return the table of these trials, each with its export's row and `further` cells."""
    columns = ExportColumns.of(versions)
    names = [*columns.trials, *further]
    # Most values recur, and one copy of each takes a fraction of the memory.
    seen: dict[Any, Any] = {}
    rows, questions = [], []
    for trial, values in answered:
        cells = map(values.get, names)
        rows.append([seen.setdefault(x, x) if type(x) in (str, float) else x for x in cells])
        question = TrialQuestion(tuple(trial.parts), tuple(trial.options), trial.key)
        questions.append(seen.setdefault(question, question))
    return TrialTable.from_rows(
        names,
        rows,
        list(columns.levels),
        columns.properties,
        columns.levels,
        tasks=task_traits(*versions),
        questions=questions,
    )


def simulated_table(
    study: Study,
    participants: int,
    learner: str | Learner | None = None,
    settings: Mapping[str, Any] | None = None,
    lapse: float = 0,
    seed: int = 0,
    temperature: float | None = None,
    bias: float = 0,
) -> TrialTable:
    """Return every trial of simulated participants, even of those who were screened out."""
    simulator = Simulator(
        learner_for(study, learner), settings or {}, lapse, seed, temperature, bias
    )
    return _taken_by(simulator, study, participants)


def _taken_by(simulator: Simulator, study: Study, participants: int) -> TrialTable:
    # An export has this among its participants, of whom a simulation has no table.
    can_flag = any(each.rule and each.rule.otherwise == "flag" for each in study.phases)
    table = table_of([study], simulator.take(study, participants), ["failed"] * can_flag)
    return replace(table, study=study)


def simulate(
    study: Study,
    participants: int,
    learner: str | Learner | None = None,
    settings: Mapping[str, Any] | None = None,
    lapse: float = 0,
    seed: int = 0,
    temperature: float | None = None,
    bias: float = 0,
) -> Dataset:
    """Have a learner model take a study, and return the data as a launched study would give it.

    Parameters
    ----------
    study : Study
        What `load_study` returned.
    participants : int
        How many, in all the cells together.
    learner : str or Learner, optional
        By default, the one that suits the study's tasks.
    settings : dict, optional
        The learner's settings. They override those under the study's `learners`.
    lapse : float
        The chance of guessing on each trial.
    seed : int
        The same seed gives the same data.
    temperature, bias : float, optional
        With either, the learner answers through the link that `fit` estimates.

    Returns
    -------
    Dataset
        For `report`, `glmm` and `fit`. Every row is marked as simulated.

    Examples
    --------
    >>> data = bidaku.simulate(bidaku.load_study("demo"), 4, "tp", lapse=0.1)
    >>> bool(data.to_frame()["simulated"].all())
    True
    """
    simulator = Simulator(
        learner_for(study, learner), settings or {}, lapse, seed, temperature, bias
    )
    data = Dataset.of(_taken_by(simulator, study, participants))
    return replace(data, runs=data.runs.assign(learner=str(simulator)))
