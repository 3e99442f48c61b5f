"""The rules by which a study leaves participants out of its analyses."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated, Self

from pydantic import Field, model_validator

from bidaku.asking import Ask
from bidaku.language.english import listed
from bidaku.options import ONE_OR_A_LIST, Options, SettingError, problem_at, suggest
from bidaku.study.settings.analyses import require_limits
from bidaku.tasks.base import Phase

DECIMALS = 6
"""A mean is rounded to so many, so that it meets a limit however its terms were added up."""
_BASIS = "Based on"


class Exclusion(Options):
    """Somebody who has no such answer or score stays."""

    reason: Annotated[str, Ask("Reason")] = Field(min_length=1, max_length=80)
    """What the report calls those who are left out, such as `Hearing difficulty`."""
    question: Annotated[
        str,
        Ask(
            "Question",
            first=True,
            one_of=(_BASIS, "An answer to a question"),
            offers="questions",
            hint="",
        ),
    ] = ""
    """The name of a form's question. Simulated participants' answers are ignored."""
    answers: Annotated[
        tuple[str, ...],
        ONE_OR_A_LIST,
        Ask(
            "Leave out those who answered",
            first=True,
            when={"question": True, "unless": False},
            offers="answers",
            hint="",
        ),
    ] = ()
    """Leave out those who gave one of these answers. Case does not matter."""
    unless: Annotated[
        tuple[str, ...],
        ONE_OR_A_LIST,
        Ask(
            "Leave out all but those who answered",
            when={"question": True, "answers": False},
            offers="answers",
            hint="",
        ),
    ] = ()
    """Leave out those who gave any answer but these."""
    phase: Annotated[
        str,
        Ask("Phase", first=True, one_of=(_BASIS, "A score in a phase"), offers="phases", hint=""),
    ] = ""
    """In place of a `question`: the phase over whose first attempt a `measure` is averaged."""
    measure: Annotated[
        str, Ask("Measure", first=True, when={"question": False}, offers="measures", hint="")
    ] = "correct"
    """`correct`, `rt_ms`, or one of the task's scores."""
    below: Annotated[
        float | None,
        Ask("Leave out under", first=True, when={"answers": False, "unless": False}, hint=""),
    ] = None
    """Leave out those whose number is under this."""
    above: Annotated[
        float | None,
        Ask("Leave out over", first=True, when={"answers": False, "unless": False}, hint=""),
    ] = None
    """Leave out those whose number is over this."""

    def leaves_out(self, value: str | float | None) -> bool:
        """Return whether this answer, or this mean, is against the rule."""
        text = "" if value is None else str(value).strip().lower()
        if text and (self.answers or self.unless):
            return (text in self.listed_answers) != bool(self.unless)
        with suppress(ValueError):
            number = round(float(text), DECIMALS)
            is_low = self.below is not None and number < self.below
            return is_low or (self.above is not None and number > self.above)
        return False

    @property
    def listed_answers(self) -> list[str]:
        return [each.strip().lower() for each in self.answers or self.unless]

    def __str__(self) -> str:
        limits = {"under": self.below, "over": self.above}
        values = [f"{side} {limit:g}" for side, limit in limits.items() if limit is not None]
        values += [f"“{each}”" for each in self.answers or self.unless]
        score = "accuracy" if self.measure == "correct" else f"mean {self.measure}"
        about = f"answer to “{self.question}”" if self.question else score
        place = f" in “{self.phase}”" * bool(self.phase)
        return f"those whose {about}{place} was {'not ' * bool(self.unless)}{listed(values, 'or')}"

    @model_validator(mode="after")
    def _has_one_test(self) -> Self:
        has_limits = self.below is not None or self.above is not None
        if bool(self.question) == bool(self.phase):
            raise problem_at((), "it needs either a `question` or a `phase`.")
        if self.question and self.measure != "correct":
            raise problem_at(("measure",), "only a `phase` has measures. Remove this.")
        if self.phase and (self.answers or self.unless or not has_limits):
            raise problem_at((), "a phase's measure needs `below` or `above`, and no answers.")
        if bool(self.answers) + bool(self.unless) + has_limits != 1:
            raise problem_at((), "it needs one of `answers`, `unless`, or `below` and `above`.")
        require_limits(self.measure, self.below, self.above)
        return self

    def require_in(self, phases: Iterable[Phase]) -> None:
        """Refuse a question, an answer or a measure that none of these phases has."""
        if self.question:
            self._require_question(phases)
            return
        answered = [x for x in phases if x.role == "test" and x.response_kind != "recording"]
        if not (own := [each for each in answered if each.name == self.phase]):
            hint = suggest(self.phase, dict.fromkeys(each.name for each in answered))
            raise SettingError(("phase",), f"no test of this name is scored in the run. {hint}")
        measures = [x for each in own for x in (*["correct"] * each.has_key(), *each.scores)]
        if self.measure not in (known := dict.fromkeys([*measures, "rt_ms"])):
            hint = suggest(self.measure, known)
            raise SettingError(("measure",), f"the phase has no `{self.measure}`. {hint}")
        shares = {"correct", "timed_out", *own[0].shares}
        for side in ("below", "above") if self.measure in shares else ():
            if not 0 <= (getattr(self, side) or 0) <= 1:
                raise SettingError((side,), f"`{self.measure}` is from 0 to 1. Write 0.6 for 60%.")

    def _require_question(self, phases: Iterable[Phase]) -> None:
        asked = {x.name: x for each in phases for x in each.asked}
        if (question := asked.get(self.question)) is None:
            hint = suggest(self.question, asked)
            raise SettingError(("question",), f"there is no such question. {hint}")
        if not (self.listed_answers or question.between or any(map(str.isdigit, question.options))):
            raise SettingError((), "its answers are not numbers. Give the question `between`.")
        offered = {each.strip().lower() for each in question.options}
        for answer in self.answers or self.unless:
            if offered and answer.strip().lower() not in offered:
                problem = f"“{answer}” is not an option. {suggest(answer, question.options)}"
                raise SettingError(("answers" if self.answers else "unless",), problem)
