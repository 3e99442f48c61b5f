import unicodedata
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import cycle, islice
from random import Random
from typing import Annotated

from pydantic import Field, field_validator

from bidaku.asking import Ask, Starter
from bidaku.stimuli.items import Item
from bidaku.stimuli.media.audio import Delivery
from bidaku.stimuli.speech import SOUND_CHECK_VOICE, SOUND_CHECK_WORDS, Voice
from bidaku.tasks.base import OWN_MODULES, Phase, TrialContext
from bidaku.tasks.item_settings import UNLIMITED
from bidaku.tasks.pass_rule import PassRule
from bidaku.tasks.trial import Content, ScoredResponse, Trial

_LIKENESS = 0.79
"""Enough to pass one slip of the finger in a five-letter word."""


class SoundCheck(Phase):
    """The participant types a spoken word. Letter case and a small typo are forgiven."""

    prompt: Annotated[str, Ask("Line on the screen", "do", first=True, hint="")] = (
        "Turn your sound on, press Play, and type the English word that you hear."
    )
    """The line shown on each trial."""
    rule: PassRule | None = Field(default_factory=lambda: PassRule(attempts=3))
    """By default three tries, each with a new word, and then the run ends. A rule of your own has
    one try, unless it sets `attempts`. The word must be right, unless it has an `at_least`."""
    words: Annotated[
        dict[str, str],
        Ask(
            "Words to hear and type",
            "get",
            entry="word",
            hint="Each word's spelling, and then its IPA or its recording.",
        ),
    ] = Field(default_factory=lambda: dict(SOUND_CHECK_WORDS), min_length=1)
    """For another language: each word's spelling, with its recording or its IPA."""

    role = "screening"
    in_english = ("words",)
    response_kind = "text"
    browser_module = OWN_MODULES / "sound-check.js"
    starters = (Starter("Check their sound", "sound", about="They type a word that they hear."),)

    @field_validator("rule")
    @classmethod
    def _with_usual_mark(cls, rule: PassRule | None) -> PassRule | None:
        return rule.with_usual_mark(1) if rule and rule.at_most else rule

    @property
    def shown_prompt(self) -> str:
        if self.model_fields_set & {"prompt", "words"} == {"words"}:
            return "Turn your sound on, press Play, and type the word that you hear."
        return self.prompt

    def has_key(self) -> bool:
        return True

    def delivery(self, study_voice: Voice) -> Delivery:
        return Delivery(SOUND_CHECK_VOICE)

    def possible_sounds(self, pool: Sequence[Item]) -> list[str]:
        return list(self.words.values())

    def attempts(self, items: Sequence[Item], context: TrialContext) -> list[list[Content]]:
        display = {"prompt": self.shown_prompt, "start": "button", "replay": UNLIMITED}
        words = islice(
            cycle(context.rng.sample(list(self.words), len(self.words))), self.attempt_count
        )
        return [
            [Content(display=display, sounds=(self.words[word],), parts=(word,), key=word)]
            for word in words
        ]

    def describe(self, trials: Sequence[Trial]) -> str:
        return "typed a spoken word, to show that they could hear"

    @classmethod
    def answer_seconds(cls, trial: Trial) -> float:
        return 8

    @classmethod
    def score_response(cls, trial: Trial, answer: str) -> ScoredResponse:
        typed, word = map(_letters_and_digits, (answer, trial.stimulus))
        return ScoredResponse(
            answer, bool(typed) and SequenceMatcher(None, typed, word).ratio() >= _LIKENESS
        )

    @classmethod
    def guess(cls, trial: Trial, rng: Random) -> str:
        """A model has no ears to test, so even a lapse passes."""
        return trial.stimulus


def _letters_and_digits(text: str) -> str:
    # NFKC makes the full-width digits of East Asian keyboards plain ones.
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))
