"""What the analyses know of a task: its declaration, and never its name.

Web workers use this module, so it loads no pandas.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from bidaku.study import Study
from bidaku.tasks import TASKS
from bidaku.tasks.base import Phase, Role
from bidaku.tasks.responses import ResponseKind

JUDGED_KINDS: tuple[ResponseKind, ...] = ("binary", "ordinal", "number")
"""The kinds of response that say how familiar one item is."""
FITTED_KINDS: tuple[ResponseKind, ...] = ("segmentation", "category", *JUDGED_KINDS)
"""The responses that learners can be fitted to. By default, the first that has answers is."""


class TaskTraits(NamedTuple):
    role: Role
    response_kind: ResponseKind
    is_training: bool = False
    score_columns: tuple[str, ...] = ()


UNKNOWN_TASK = TaskTraits("test", "text")
"""A task that neither this machine nor the study declares is scored by `correct`."""


def task_traits(*studies: Study | None) -> dict[str, TaskTraits]:
    """Return the traits of every task, by its name in lower case, as a table has it.

    The studies' own phases come before the registry, because a plug-in may be missing from it.
    """
    tasks: dict[str, Phase | type[Phase]] = dict(TASKS)
    tasks |= {phase.task: phase for study in studies if study for phase in study.phases}
    return {
        name.lower(): TaskTraits(
            task.role, task.response_kind, task.is_training, tuple(task.score_columns)
        )
        for name, task in tasks.items()
    }


def tasks_of_kind(tasks: Mapping[str, TaskTraits], kinds: Iterable[ResponseKind]) -> Sequence[str]:
    """Return the names of the tests that have these kinds of response, in the kinds' order."""
    return [
        name
        for kind in kinds
        for name, task in tasks.items()
        if task.role == "test" and task.response_kind == kind
    ]
