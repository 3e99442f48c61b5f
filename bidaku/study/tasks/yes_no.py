from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import Literal

from bidaku.language.encounter import Impression
from bidaku.stimuli.items import Item
from bidaku.study.tasks.base import Staging
from bidaku.study.tasks.item_phase import KeyedPhase
from bidaku.study.trial import Content, Marked, Trial

_ANSWERS = ("yes", "no")
_SYNONYMS = {"1": "yes", "true": "yes", "y": "yes", "0": "no", "false": "no", "n": "no"}


class YesNo(KeyedPhase):
    """The participant says whether an item could belong to the language."""

    prompt: str = "Could this be a word of the language?"
    """The line shown on each trial."""

    answer_type = Literal["yes", "no"]
    answer_meaning = "`yes` or `no`"

    def allowed_keys(self) -> Sequence[str]:
        return _ANSWERS

    def key_of(self, item: Item) -> str | None:
        key = super().key_of(item)
        return key and _SYNONYMS.get(key.lower(), key.lower())

    def present(self, item: Item, staging: Staging) -> Content:
        return replace(self.content(item, staging, self.key_of(item)), options=_ANSWERS)

    @classmethod
    def mark(cls, trial: Trial, answer: str) -> Marked:
        return Marked(answer, None if trial.key is None else answer == trial.key)

    @classmethod
    def simulate(cls, trial: Trial, impressions: Sequence[Impression], rng: Random) -> str:
        if not impressions:
            return cls.guess(trial, rng)
        return "yes" if rng.random() < impressions[-1].familiarity else "no"

    @classmethod
    def fewest_presses(cls, answer: str) -> int:
        return 1

    @classmethod
    def guess(cls, trial: Trial, rng: Random) -> str:
        return rng.choice(_ANSWERS)
