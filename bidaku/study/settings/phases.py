"""A study's list of phases: each is read as its task, and must be able to run."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator

from bidaku.fixes import Fix
from bidaku.options import SettingError, problem_at, suggest
from bidaku.stimuli.speech import Voice
from bidaku.tasks import TASKS
from bidaku.tasks.base import Phase
from bidaku.tasks.item_phase import ItemPhase
from bidaku.tasks.pass_rule import RECORDED_MEASURES
from bidaku.tasks.stored import stored_phase


def _as_its_task(given: Any) -> Any:
    if not isinstance(given, Mapping):
        return given
    if stored := stored_phase(given):
        return stored
    task = given.get("task")
    if task is None:
        raise problem_at((), f"a phase needs a `task`. {suggest('', TASKS)}")
    if not isinstance(task, str) or task not in TASKS:
        hint = f"{suggest(str(task), TASKS)} If another package adds it, install that."
        raise problem_at(("task",), f"there is no such task. {hint}")
    return TASKS[task].model_validate(given)


AnyPhase = Annotated[Phase, BeforeValidator(_as_its_task)]


def require_runnable(phases: Sequence[Phase], voice: Voice) -> None:
    """Raise a validator's error at the first phase that lacks what its settings need."""
    for index, phase in enumerate(phases):
        if problem := _problem_with(phase, phases[:index]):
            raise problem_at(("phases", index), problem)
        if isinstance(phase, ItemPhase) and phase.feedback and not phase.has_key():
            problem = "`feedback` needs right answers, and the phase has none. Add a `key`."
            fix = Fix("Give no feedback", {("phases", index, "feedback"): None})
            raise problem_at(("phases", index), problem, fix)
        try:
            phase.delivery(voice)
        except SettingError as error:
            raise problem_at(("phases", index, "voice", *error.path), error.problem) from None
    if phases[-1].role == "consent":
        raise problem_at(("phases",), "there is nothing to do after consent. Add a phase.")


def _problem_with(phase: Phase, earlier: Sequence[Phase]) -> str | None:
    if any(each.name == phase.name for each in earlier):
        return f"an earlier phase is also named `{phase.name}`. Rename one."
    if phase.role == "consent" and earlier:
        return "consent comes before anything else. Make it the first phase."
    measures = [*["correct"] * phase.has_key(), *phase.scores, *RECORDED_MEASURES]
    for name in phase.rule.bounds if phase.rule else ():
        if name == "correct" and not phase.has_key():
            return "this `rule` needs right answers, and the phase has none. Add a `key`."
        if name not in measures:
            return f"its `rule` has no measure `{name}`. {suggest(name, measures)}"
    return None
