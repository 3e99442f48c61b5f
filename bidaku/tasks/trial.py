"""One trial of a participant's plan, and the answer to it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from bidaku.stimuli.items import JOINT

_BETWEEN_PARTS = " | "
OPTION_MEANINGS = "option_meanings"
"""The column that has the `meaning` of each picture in a choice, in the options' order."""


def flattened(parts: Iterable[str]) -> str:
    """Return several values as the text of one cell, for writing a table."""
    return _BETWEEN_PARTS.join(parts)


def parts_of(cell: str) -> tuple[str, ...]:
    """Return the values in a cell that `flattened` wrote, for reading a table."""
    return tuple(cell.split(_BETWEEN_PARTS)) if cell else ()


@dataclass(frozen=True, kw_only=True)
class Content:
    """What a task makes of an item. Only `display` and the media ever reach a participant."""

    display: dict[str, Any]
    sounds: tuple[str, ...] = ()
    pictures: tuple[str, ...] = ()
    forms: tuple[str, ...] | None = None
    """What a learner is given, where that is not the `sounds` themselves."""
    options: tuple[str, ...] = ()
    """What each possible answer is called in the export, where there is a list of them."""
    parts: tuple[str, ...] = ()
    """What the export says was presented: each thing played or shown, or a choice's options."""
    key: str | None = None
    """The right answer, where there is one."""
    properties: dict[str, str] = field(default_factory=dict)
    """The item's columns, as the export's cells."""
    members: tuple[dict[str, str], ...] = ()
    """Each item's own columns, where several items share the trial."""

    def values_of(self, column: str) -> list[str]:
        """Return the column's value for each of the trial's items that has it."""
        return [each[column] for each in self.members or [self.properties] if column in each]

    @property
    def shown(self) -> list[dict[str, Any]]:
        """All that comes on the screen, in any step, besides the ways to answer."""
        steps = (self.display, *self.display.get("steps", ()))
        return [each for step in steps for each in step.get("shown", ())]

    @property
    def referents(self) -> tuple[str, ...]:
        """The pictures that are things and not letters, with each scene as one."""
        if not self.pictures:
            return ()
        display, parts, scenes = self.display, set[Any](), []
        offered = *display.get("options", ()), *display.get("syllables", ())
        shown = [x for x in (*self.shown, *offered, display.get("keyboard")) if isinstance(x, dict)]
        for each in shown:
            parts.update(each.get("scene", ()), *each.get("spelt", ()))
            scenes += [JOINT.join(self.pictures[index] for index in each.get("scene", ()))]
        parts -= {each.get("picture") for each in shown}
        single = (name for index, name in enumerate(self.pictures) if index not in parts)
        return (*single, *dict.fromkeys(filter(None, scenes)))

    @property
    def time_limit_ms(self) -> int:
        """How long there is to answer, or 0 if there is no limit."""
        return int(self.display.get("time_limit_ms", 0))

    @property
    def is_paced(self) -> bool:
        """Whether it ends when its steps do, and no sooner."""
        return bool(self.display.get("paced"))

    @property
    def is_timed(self) -> bool:
        """Whether it has steps or a gap before it, so that the browser measures its onsets."""
        return "steps" in self.display or "trial_gap_ms" in self.display

    @property
    def stimulus(self) -> str:
        """The parts as one cell of a table."""
        return flattened(self.parts)


@dataclass(frozen=True, kw_only=True)
class Trial(Content):
    """A content, with its place in a participant's plan."""

    number: int
    """From 1, through the whole plan."""
    phase: str
    attempt: int
    phase_trial: int
    task: str


@dataclass(frozen=True)
class ScoredResponse:
    """An answer as it is stored."""

    response: str
    correct: bool | None = None
    scores: dict[str, float | None] = field(default_factory=dict)
