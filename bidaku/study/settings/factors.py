"""The factors, which are read first, since they say which cells there are."""

from typing import Annotated

from pydantic import AfterValidator, Field

from bidaku.asking import Ask
from bidaku.options import Options, problem_at
from bidaku.study.settings.within import Blocks
from bidaku.tasks.base import Name


def _distinct_levels(levels: tuple[str, ...]) -> tuple[str, ...]:
    first: dict[str, int] = {}
    for index, level in enumerate(levels):
        if first.setdefault(level, index) != index:
            raise problem_at((index,), f"“{level}” is listed twice. Remove one.")
        if level in ("", "by", "otherwise") or "," in level or len(level) > 60:
            raise problem_at((index,), f"“{level:.60}” cannot name a level. Rename it.")
    return levels


Levels = Annotated[tuple[str, ...], Field(min_length=1), AfterValidator(_distinct_levels)]


class Crossing(Options):
    factors: dict[Name, Levels] = Field(default_factory=dict)
    """Between-participant factors and their levels. Each combination is a cell."""
    within: Annotated[
        dict[Name, Blocks],
        Ask(
            "Within-participant factors",
            first=True,
            entry="within-participant factor",
            names="within",
            start={"first": [], "second": []},
            hint="Each level has a block of phases, whose order is counterbalanced.",
        ),
    ] = Field(default_factory=dict)
    """[Within-participant factors](mixing.md#a-within-participant-factor), with the phases of each
    of 2 to 12 levels: `{talker: {same: [learn-1, test-1], new: [learn-2, test-2]}}`. The order of
    these blocks is counterbalanced by a Latin square, as the factor `talker_order`."""
