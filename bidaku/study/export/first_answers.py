"""The row of a second response carries the first."""

from collections.abc import Iterable, Iterator
from typing import Any

from bidaku.study.settings.mixed_phases import FIRST_ANSWER, is_second_response
from bidaku.study.study import Study
from bidaku.tasks.trial import Trial

Answered = tuple[Trial, dict[str, Any]]
"""A trial, and its row of the export."""


def with_first_answers(
    answered: Iterable[Answered], studies: Iterable[Study]
) -> Iterator[Answered]:
    """Fill in the `FIRST_ANSWER` columns. Each participant's rows come together, and in order."""
    phases = [phase for study in studies for phase in study.phases]
    if not any(map(is_second_response, phases)):
        yield from answered
        return
    # Anonymous data leaves such a response out by its task, and would miss a copy in another row.
    private = {phase.task for phase in phases if phase.may_identify}
    participant, given = None, dict[int, tuple[Any, Any]]()
    for trial, row in answered:
        if row["participant"] != participant:
            participant, given = row["participant"], {}
        if not row.get("timed_out"):
            correct = None if row["correct"] is None else int(row["correct"])
            is_copied = trial.task not in private and len(trial.options) != 1
            given[trial.number] = row["response"] if is_copied else None, correct
        if first := trial.display.get("follows"):
            row.update(zip(FIRST_ANSWER, (first, *given.get(first, (None, None))), strict=True))
        yield trial, row
