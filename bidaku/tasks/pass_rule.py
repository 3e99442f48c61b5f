"""The mark that a participant must reach in a phase before going on."""

from typing import Annotated, Literal, Self

from pydantic import Field

from bidaku.asking import Ask
from bidaku.options import Options, Path, SettingError
from bidaku.stimuli.items import Filter

RECORDED_MEASURES = ("rt_ms", "replays", "focus_lost", "pasted")
COMMON_SHARES = ("correct", "timed_out", "pasted")
"""The measures from 0 to 1 that any task can have. A task declares its own as `shares`."""
ANSWER_TIMES = ("rt_ms", "detection_ms")
_FASTEST_MS = 50


def looks_like_seconds(lowest: float | None, highest: float | None) -> bool:
    """Return whether these limits on one of the `ANSWER_TIMES` cannot be meant as milliseconds."""
    return 0 < (lowest or 0) < 1 or (highest is not None and highest < _FASTEST_MS)


class PassRule(Options):
    """Each measure is a mean over the phase's trials: `correct`, one of the task's scores,
    `rt_ms`, `replays`, `focus_lost`, `pasted` or `timed_out`."""

    at_least: Annotated[
        dict[str, float],
        Ask(
            "Lowest passing mean",
            first=True,
            keys="measures",
            start="correct",
            entry="measure",
            hint="Such as 0.8 of the answers correct. With no mark, all must be right.",
        ),
    ] = Field(default_factory=dict)
    """Such as `{correct: 0.8}`. With no threshold of either kind, every answer must be right."""
    at_most: Annotated[
        dict[str, float],
        Ask("Highest passing mean", keys="measures", start="rt_ms", entry="measure", hint=""),
    ] = Field(default_factory=dict)
    """Such as `{focus_lost: 0.1}`."""
    where: Annotated[Filter, Ask("Count only trials where", hint="")] = Field(default_factory=dict)
    """Count only the trials whose items have these values, such as attention checks."""
    attempts: Annotated[int, Ask("Attempts", first=True, hint="")] = Field(1, ge=1, le=8)
    """How often the phase may be taken."""
    otherwise: Annotated[
        Literal["screen-out", "flag"],
        Ask(
            "After the last failure",
            first=True,
            hint="",
            offers={"screen-out": "The study ends", "flag": "They go on, and are flagged"},
        ),
    ] = "screen-out"
    """What follows the last failed attempt: the run ends, or it goes on and is flagged."""

    @property
    def bounds(self) -> dict[str, tuple[float | None, float | None]]:
        lowest = self.at_least if self.at_least or self.at_most else {"correct": 1}
        return {name: (lowest.get(name), self.at_most.get(name)) for name in lowest | self.at_most}

    def with_usual_mark(self, correct: float) -> Self:
        """Return the rule with this share to get right, unless it has an `at_least`."""
        if self.at_least:
            return self
        return self.model_copy(update={"at_least": {"correct": correct}})

    def require_passable(self, path: Path) -> None:
        """Refuse limits that everybody would fail. A model has no times, so a pilot would pass."""
        for name, (lowest, highest) in self.bounds.items():
            if name in ANSWER_TIMES and looks_like_seconds(lowest, highest):
                raise SettingError(path, f"`{name}` is in milliseconds. Write 2000 for 2 s.")
            if lowest is not None and highest is not None and lowest > highest:
                problem = f"no `{name}` is at least {lowest:g} and at most {highest:g}. Swap them."
                raise SettingError(path, problem)
