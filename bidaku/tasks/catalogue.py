"""The tasks, by the name that a study file gives them."""

from pathlib import Path
from typing import Any, get_args

from bidaku.errors import UserError
from bidaku.registry import Registry
from bidaku.tasks.base import Phase, Role
from bidaku.tasks.responses import FORMATS

ENTRY_POINTS = "bidaku.tasks"
BUILT_IN = {
    "consent": "bidaku.tasks.builtin.page:Consent",
    "sound-check": "bidaku.tasks.builtin.sound_check:SoundCheck",
    "headphones": "bidaku.tasks.builtin.headphones:Headphones",
    "page": "bidaku.tasks.builtin.page:Page",
    "listen": "bidaku.tasks.builtin.listen:Listen",
    "boundaries": "bidaku.tasks.builtin.boundaries:Boundaries",
    "choice": "bidaku.tasks.builtin.choice:Choice",
    "yes-no": "bidaku.tasks.builtin.yes_no:YesNo",
    "rating": "bidaku.tasks.builtin.rating:Rating",
    "slider": "bidaku.tasks.builtin.rating:Slider",
    "typed": "bidaku.tasks.builtin.typed:TypedAnswer",
    "speak": "bidaku.tasks.builtin.speak:Speak",
    "detect": "bidaku.tasks.builtin.detect:Detect",
    "word-by-word": "bidaku.tasks.builtin.word_by_word:WordByWord",
    "form": "bidaku.tasks.builtin.form:Form",
}


def browser_entry(task: type[Phase]) -> Path:
    """Return the file that a page imports to show the task."""
    declared = Path(task.browser_module)
    return declared / "index.js" if declared.is_dir() else declared


def require_declared(name: str, task: Any) -> None:
    """Raise a `UserError` unless the task declares what has no default."""
    if not (isinstance(task, type) and issubclass(task, Phase)):
        raise UserError("a task is a class. Derive it from `Phase`, `ItemPhase` or `KeyedPhase`.")
    for declaration, known in (("role", get_args(Role)), ("response_kind", tuple(FORMATS))):
        if getattr(task, declaration, None) not in known:
            raise UserError(
                f"the task must set `{declaration}`, with no type annotation, to one of: "
                f"{', '.join(known)}."
            )
    if not hasattr(task, "browser_module"):
        raise UserError('the task must name its JavaScript file: `browser_module = "task.js"`.')
    if not (entry := browser_entry(task)).is_file() or entry.suffix != ".js":
        raise UserError(f"{entry} is no .js file. Correct `browser_module`, or package the file.")


TASKS: Registry[type[Phase]] = Registry(ENTRY_POINTS, BUILT_IN, require_declared)
