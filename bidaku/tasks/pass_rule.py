"""The mark that a participant must reach in a phase before going on."""

from typing import Annotated, Literal

from pydantic import Field

from bidaku.asking import Ask
from bidaku.options import Options
from bidaku.stimuli.items import Filter

RECORDED_MEASURES = ("rt_ms", "replays", "focus_lost", "pasted")
COMMON_SHARES = ("correct", "timed_out", "pasted")
"""The measures from 0 to 1 that any task can have. A task declares its own as `shares`."""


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
