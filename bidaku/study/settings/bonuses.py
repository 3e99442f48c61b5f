"""Who is paid extra, and for what."""

from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal
from math import ceil, inf
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from bidaku.asking import Ask
from bidaku.options import Options, problem_at, suggest
from bidaku.study.settings.mixed_phases import is_matched
from bidaku.tasks.base import Phase

_ROUNDING = 1e-9


class Bonus(Options):
    amount: Annotated[Decimal, Ask("Amount")] = Field(gt=0, le=10_000, decimal_places=2)
    """In the recruiter's currency, such as 1.50."""
    phase: Annotated[str, Ask("Phase", offers="tests")]
    """The phase that is scored. Only its last attempt counts."""
    measure: Annotated[str, Ask("Measure", first=True, offers="measures", hint="")] = "correct"
    """`correct`, or a score where higher is better, such as `token_f`. It is averaged over the
    trials that have a right answer. A pair's shared score is `success`."""
    top: Annotated[
        float | None,
        Ask(
            "Share who are paid",
            first=True,
            one_of=("Paid to", "The best"),
            start="0.25",
            hint="Such as 0.25. All who tie with the last are paid too.",
        ),
    ] = Field(None, gt=0, le=1)
    """Pay this share of the finishers, best first, and all who tie with the last of them."""
    at_least: Annotated[
        float | None,
        Ask(
            "Mark to reach",
            first=True,
            one_of=("Paid to", "All who reach a mark"),
            start="0.8",
            hint="",
        ),
    ] = Field(None, ge=0, le=1)
    """Pay all who reach this mean."""
    within: Annotated[
        Literal["study", "cell"],
        Ask(
            "Ranked within",
            when={"top": True},
            hint="",
            offers={"study": "The whole study", "cell": "Their own group"},
        ),
    ] = "study"
    """Whom `top` ranks a participant against."""

    @model_validator(mode="after")
    def _has_one_criterion(self) -> Self:
        if (self.top is None) == (self.at_least is None):
            raise problem_at((), "give either `top` (such as 0.25) or `at_least` (such as 0.8).")
        return self

    def earners(
        self, means: Mapping[int, float], cells: Mapping[int, str], unranked: Collection[int] = ()
    ) -> set[int]:
        """Return who earns it, given each participant's mean and cell.

        The `unranked` earn it by reaching the mark that the others set, and displace nobody.
        """
        rivals: dict[str, list[int]] = {}
        for participant in means:
            group = cells[participant] if self.within == "cell" else ""
            rivals.setdefault(group, []).append(participant)
        earners: set[int] = set()
        for members in rivals.values():
            mark = self._mark([means[each] for each in members if each not in unranked])
            earners |= {each for each in members if means[each] >= mark - _ROUNDING}
        return earners

    def _mark(self, means: Sequence[float]) -> float:
        if self.top is None:
            return self.at_least or 0
        if not means:
            return inf
        return sorted(means, reverse=True)[max(ceil(self.top * len(means) - _ROUNDING), 1) - 1]


def require_scored(bonuses: Sequence[Bonus], phases: Sequence[Phase]) -> None:
    """Raise a validator's error unless each bonus names a score that a run has when it ends."""
    scored = {phase.name: phase for phase in phases if phase.has_key()}
    for index, bonus in enumerate(bonuses):
        if (phase := scored.get(bonus.phase)) is None:
            problem = f"no phase of this name has right answers. {suggest(bonus.phase, scored)}"
            raise problem_at(("bonuses", index, "phase"), problem)
        if phase.response_kind == "recording":
            problem = "a spoken answer is not scored during the run. Choose another phase."
            raise problem_at(("bonuses", index, "phase"), problem)
        if bonus.measure in ("timed_out", *phase.unrewarded):
            problem = "a bonus goes to the highest scores, so choose one where higher is better."
            raise problem_at(("bonuses", index, "measure"), problem)
        measures = ["correct", *["success"] * is_matched(phase), *phase.scores]
        if bonus.measure not in measures:
            problem = f"the phase has no such measure. {suggest(bonus.measure, measures)}"
            raise problem_at(("bonuses", index, "measure"), problem)
