"""The settings of a study that is taken in several sittings."""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Self

from pydantic import Field, field_validator, model_validator

from bidaku.asking import Ask
from bidaku.options import Options, problem_at, suggest
from bidaku.study.settings.mixed_phases import is_mixed
from bidaku.tasks.base import Phase
from bidaku.tasks.presentation.markdown import pictures_named

SITTING_COLUMNS = {
    "sitting": "The sitting, from 1.",
    "delay_hours": "Hours from the end of the sitting before to the start of this one.",
}
Hours = Annotated[float, Field(ge=0, le=24 * 366)]


class Sitting(Options):
    """The run pauses before this sitting, and reopens later."""

    first_phase: Annotated[str, Ask("Begins with the phase", offers="phases", hint="")] = Field(
        alias="from"
    )
    """The phase that it begins with."""
    hours: Annotated[
        tuple[Hours, Hours],
        Ask("Hours after the sitting before", entry=("Opens", "Closes"), hint=""),
    ]
    """When it opens and closes, in hours from the end of the sitting before: `[20, 28]`."""
    text: Annotated[
        str, Ask("Text when the sitting before ends", first=True, control="prose", hint="")
    ] = ""
    """Shown when the sitting before it ends: Markdown, or the name of a `.md` file."""

    worded: ClassVar = ("text",)

    @model_validator(mode="after")
    def _closes_after_opening(self) -> Self:
        if self.hours[0] >= self.hours[1]:
            raise problem_at(("hours",), "give the earlier time first, as in `[20, 28]`.")
        return self

    @field_validator("text")
    @classmethod
    def _has_no_pictures(cls, text: str) -> str:
        if pictures_named(text):
            raise ValueError("cannot show a picture. Put that on a `page` before the pause.")
        return text


def require_in_order(sittings: Sequence[Sitting], phases: Sequence[Phase]) -> None:
    """Raise a validator's error unless each sitting begins at a later phase than the last."""
    names, last = [phase.name for phase in phases], int(phases[0].role == "consent")
    for number, sitting in enumerate(sittings):
        at = "sittings", number, "from"
        if sitting.first_phase not in names:
            raise problem_at(at, f"there is no such phase. {suggest(sitting.first_phase, names)}")
        if (index := names.index(sitting.first_phase)) <= last:
            raise problem_at(at, "the sitting before this would be empty. Name a later phase.")
        if is_mixed(phases[last := index]):
            raise problem_at(at, "this is mixed with the phase before it. Name the first of them.")
