"""Judgments on a scale: of numbered points, or along a line."""

from collections.abc import Sequence
from dataclasses import replace
from math import isclose
from random import Random
from typing import Annotated, ClassVar, Self

from pydantic import Field, model_validator

from bidaku.asking import Ask, Starter
from bidaku.language.learner_input import Prediction
from bidaku.options import problem_at
from bidaku.stimuli.items import Item
from bidaku.tasks.base import OWN_MODULES, TrialContext
from bidaku.tasks.item_phase import ItemPhase
from bidaku.tasks.keyed_phase import KeyedPhase
from bidaku.tasks.presentation.keys import Keys, require_key_count
from bidaku.tasks.responses import BadAnswer
from bidaku.tasks.trial import Content, ScoredResponse, Trial

_PROMPT = "How much does this sound like a word of the language?"
_ENDS = ("Not at all", "Very much")
_RATING = {"rating": "The rating, as a number."}
_MOST_STEPS = 10_000
_DECIMALS = 6
_Bound = Annotated[float, Field(ge=-(10**6), le=10**6)]


class Rating(KeyedPhase):
    """The participant rates an item on a numbered scale."""

    prompt: str = _PROMPT
    """The line shown on each trial."""
    scale: Annotated[int, Ask("Highest rating", "do", first=True, hint="")] = Field(5, ge=1, le=100)
    """The highest rating. Each has a button, so a `slider` suits a long scale better."""
    lowest: Annotated[int, Ask("Lowest rating", "do")] = Field(1, ge=-10, le=1)
    """The lowest rating, such as 0 or -3."""
    ends: Annotated[
        tuple[str, str],
        Ask("Ends of the scale", "do", first=True, entry=("Low end", "High end"), hint=""),
    ] = _ENDS
    """What the lowest and the highest rating mean."""
    keys: Keys = ()
    """The key for each rating, from the lowest. By default its number, if each is one digit."""

    role = "test"
    response_kind = "ordinal"
    answer_meaning = "the rating"
    worded = ("prompt", "ends")
    browser_module = OWN_MODULES / "rating.js"
    starters = (Starter("Rate each item on a scale", "rating"),)
    score_columns: ClassVar[dict[str, str]] = _RATING

    @model_validator(mode="after")
    def _has_a_key_for_each_rating(self) -> Self:
        if self.scale == self.lowest:
            raise problem_at(("scale",), "should be at least 2, unless `lowest` is under 1.")
        require_key_count(self.keys, len(self.fixed_options()))
        return self

    def fixed_options(self) -> tuple[str, ...]:
        return tuple(str(number) for number in range(self.lowest, self.scale + 1))

    def present(self, item: Item, context: TrialContext) -> Content:
        lowest = {} if self.lowest == 1 else {"lowest": self.lowest}
        key = self.key_of(item)
        return self.content(item, context, key, scale=self.scale, ends=self.ends, **lowest)

    def describe(self, trials: Sequence[Trial]) -> str:
        scale = _from_to(self.lowest, self.scale, self.ends)
        return f"{self.describe_items(trials)} and rated each {scale}"

    @classmethod
    def score_response(cls, trial: Trial, answer: int) -> ScoredResponse:
        rating = answer - 1 + trial.display.get("lowest", 1)
        return replace(super().score_response(trial, answer), scores={"rating": rating})


class Slider(ItemPhase):
    """The participant marks a place on a line, which has no mark to begin with."""

    prompt: str = _PROMPT
    """The line shown on each trial."""
    lowest: Annotated[_Bound, Ask("Lowest number", "do", hint="")] = 0
    """The number at the start of the line."""
    scale: Annotated[_Bound, Ask("Highest number", "do", first=True, hint="")] = 100
    """The number at its end."""
    step: Annotated[float, Ask("Step between answers", "do", hint="")] = Field(1, ge=0.0001)
    """The distance between possible answers. There can be 10,000 steps."""
    ends: Annotated[
        tuple[str, str],
        Ask("Ends of the line", "do", first=True, entry=("Low end", "High end"), hint=""),
    ] = _ENDS
    """What the two ends mean."""
    show_number: Annotated[bool, Ask("Show the number that is marked", "do", hint="")] = False
    """Whether the participant sees the number that they have marked."""

    role = "test"
    is_probe = True
    response_kind = "number"
    worded = ("prompt", "ends")
    browser_module = OWN_MODULES / "slider.js"
    starters = (Starter("Mark a place on a line", "rating"),)
    score_columns: ClassVar[dict[str, str]] = _RATING

    @model_validator(mode="after")
    def _has_whole_steps(self) -> Self:
        if self.scale <= self.lowest:
            raise problem_at(("scale",), f"should be more than `lowest`, {self.lowest:g}.")
        steps = (self.scale - self.lowest) / self.step
        if not isclose(steps, round(steps)) or round(steps) > _MOST_STEPS:
            problem = f"should divide the line into equal steps, at most {_MOST_STEPS:,}."
            raise problem_at(("step",), problem)
        return self

    def present(self, item: Item, context: TrialContext) -> Content:
        line = self.model_dump(include={"lowest", "scale", "step", "ends", "show_number"})
        return self.content(item, context, **line)

    def describe(self, trials: Sequence[Trial]) -> str:
        number = "shown" if self.show_number else "hidden"
        return (
            f"{self.describe_items(trials)} and rated each on a slider "
            f"{_from_to(self.lowest, self.scale, self.ends)}, in steps of {self.step:g}, "
            f"with no starting position and the number {number}"
        )

    @classmethod
    def score_response(cls, trial: Trial, answer: float) -> ScoredResponse:
        lowest, highest = trial.display["lowest"], trial.display["scale"]
        rating = _point_at(trial, (answer - lowest) / (highest - lowest))
        if not isclose(answer, rating, abs_tol=10**-_DECIMALS):
            raise BadAnswer(f"it should be one of the steps from {lowest:g} to {highest:g}.")
        return replace(super().score_response(trial, rating), scores={"rating": rating})

    @classmethod
    def simulate(cls, trial: Trial, predictions: Sequence[Prediction], rng: Random) -> float:
        return _point_at(trial, predictions[-1].familiarity if predictions else rng.random())

    @classmethod
    def guess(cls, trial: Trial, rng: Random) -> float:
        return _point_at(trial, rng.random())


def _point_at(trial: Trial, share: float) -> float:
    """Return the possible answer that is nearest to this share of the way along a slider."""
    lowest, highest, step = (trial.display[name] for name in ("lowest", "scale", "step"))
    steps = round(min(max(share, 0), 1) * (highest - lowest) / step)
    point = float(round(lowest + step * steps, _DECIMALS))
    return int(point) if point.is_integer() else point


def _from_to(lowest: float, highest: float, ends: tuple[str, str]) -> str:
    return f"from {lowest:g} (“{ends[0]}”) to {highest:g} (“{ends[1]}”)"
