from collections.abc import Sequence
from itertools import permutations
from random import Random
from typing import Annotated

from pydantic import Field, field_validator

from bidaku.asking import Ask, Starter
from bidaku.stimuli.items import Item
from bidaku.stimuli.media.audio import TONES
from bidaku.tasks.base import OWN_MODULES, Phase, TrialContext
from bidaku.tasks.pass_rule import PassRule
from bidaku.tasks.trial import Content, Trial

_QUIET = "tone:quiet"
_MARK = 0.8


class Headphones(Phase):
    """Six trials of picking the quietest of three tones. One tone is opposite in phase at the two
    ears, so through loudspeakers it cancels out and is picked by mistake (Woods et al., 2017)."""

    prompt: Annotated[str, Ask("Line on the screen", "do", first=True, hint="")] = (
        "Put your headphones on. Which of the three tones is the quietest?"
    )
    """The line shown on each trial."""
    rule: PassRule | None = Field(
        default_factory=lambda: PassRule(attempts=2).with_usual_mark(_MARK)
    )
    """By default five of six must be right, in either of two attempts. A rule of your own keeps
    that mark, unless it has an `at_least`."""

    role = "screening"
    response_kind = "category"
    browser_module = OWN_MODULES / "choice.js"
    starters = (
        Starter(
            "Check for headphones", "headphones", about="They pick the quietest of three tones."
        ),
    )
    answer_meaning = "the tone chosen"

    @field_validator("rule")
    @classmethod
    def _with_usual_mark(cls, rule: PassRule | None) -> PassRule | None:
        return rule and rule.with_usual_mark(_MARK)

    def has_key(self) -> bool:
        return True

    def possible_sounds(self, pool: Sequence[Item]) -> list[str]:
        return list(TONES)

    def contents(self, items: Sequence[Item], context: TrialContext) -> list[Content]:
        options = [{"sound": index} for index in range(len(TONES))]
        display = {"prompt": self.prompt, "start": "button", "options": options}
        return [
            Content(display=display, sounds=order, options=order, parts=order, key=_QUIET)
            for order in context.rng.sample(list(permutations(TONES)), 6)
        ]

    def describe(self, trials: Sequence[Trial]) -> str:
        return (
            f"picked the quietest of three tones {len(trials)} times, to show that they wore "
            "headphones (Woods et al., 2017)"
        )

    @classmethod
    def guess(cls, trial: Trial, rng: Random) -> int:
        """A model has no ears to test, so even a lapse passes."""
        return trial.options.index(_QUIET) + 1
