"""The kinds of response, and how each is checked, scored and simulated unless a task differs."""

import json
import re
from collections.abc import Mapping, Sequence
from random import Random
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from bidaku.errors import UserError
from bidaku.language.learner_input import Prediction
from bidaku.tasks.trial import ScoredResponse, Trial

ResponseKind = Literal[
    "none",
    "binary",
    "category",
    "ordinal",
    "number",
    "text",
    "segmentation",
    "presses",
    "fields",
    "recording",
]
"""What the stored response is: nothing, `yes` or `no`, one of the trial's options, a step of a
scale from 1, a number, typed text, the stimulus cut into words, times in ms, named texts, or
the transcription of a recording."""

MAX_TYPED = 2000
LONGEST_RECORDING_S = 60
SIMULATED_TEXT = "(simulated)"
SECONDS_PER_ANSWER, SECONDS_PER_SYLLABLE, SECONDS_PER_QUESTION = 2, 0.5, 8
_BLANK = re.compile(r"[\s\u200b-\u200d\u2060\ufeff]*")
_PRESSES_FOR_ANY_TEXT = 4


class BadAnswer(UserError):
    """An answer that the trial could not have produced."""


def _storable(text: str) -> str:
    # PostgreSQL refuses NUL, and a stuck save would cost the participant the whole run.
    return text.replace("\0", "\ufffd")


Typed = Annotated[str, Field(max_length=MAX_TYPED), AfterValidator(_storable)]


def is_blank(text: str) -> bool:
    """Return whether the text has only spaces. The browser's `boxes.js` refuses all of these."""
    return bool(_BLANK.fullmatch(text))


def _against_key(response: str, trial: Trial) -> ScoredResponse:
    return ScoredResponse(response, None if trial.key is None else response == trial.key)


class ResponseFormat:
    """The defaults of one response kind. `Phase` documents what each of them is for."""

    answer_type: Any = None
    meaning = "empty"
    options: tuple[str, ...] = ()
    seconds: float = SECONDS_PER_ANSWER
    may_identify = False

    def score(self, trial: Trial, answer: Any) -> ScoredResponse:
        return ScoredResponse("" if answer is None else json.dumps(answer, ensure_ascii=False))

    def as_sent(self, trial: Trial, response: str) -> Any:
        """Return the answer that a stored response was, for the kinds that can have a key."""
        return response

    def simulate(self, trial: Trial, predictions: Sequence[Prediction], rng: Random) -> Any:
        return self.guess(trial, rng)

    def guess(self, trial: Trial, rng: Random) -> Any:
        return None

    def fewest_presses(self, answer: Any) -> int:
        return 0


class _Binary(ResponseFormat):
    answer_type = Literal["yes", "no"]
    meaning = "`yes` or `no`"
    options = ("yes", "no")

    def score(self, trial: Trial, answer: str) -> ScoredResponse:
        return _against_key(answer, trial)

    def simulate(self, trial: Trial, predictions: Sequence[Prediction], rng: Random) -> str:
        return "yes" if rng.random() < predictions[-1].familiarity else "no"

    def guess(self, trial: Trial, rng: Random) -> str:
        return rng.choice(self.options)

    def fewest_presses(self, answer: str) -> int:
        return 1


class _Category(ResponseFormat):
    answer_type = int
    meaning = "the option chosen"

    def score(self, trial: Trial, answer: int) -> ScoredResponse:
        if not 1 <= answer <= len(trial.options):
            raise BadAnswer(f"it should be an option from 1 to {len(trial.options)}.")
        return _against_key(trial.options[answer - 1], trial)

    def as_sent(self, trial: Trial, response: str) -> int:
        return trial.options.index(response) + 1

    def simulate(self, trial: Trial, predictions: Sequence[Prediction], rng: Random) -> int:
        if len(predictions) != len(trial.options):
            return self.guess(trial, rng)
        best = max(each.familiarity for each in predictions)
        return rng.choice([n for n, each in enumerate(predictions, 1) if each.familiarity == best])

    def guess(self, trial: Trial, rng: Random) -> int:
        return rng.randint(1, len(trial.options))

    def fewest_presses(self, answer: int) -> int:
        return 1


class _Ordinal(_Category):
    meaning = "the rating, from 1"

    def simulate(self, trial: Trial, predictions: Sequence[Prediction], rng: Random) -> int:
        """Take each step up the scale with the learner's probability of saying yes."""
        return 1 + sum(rng.random() < predictions[-1].familiarity for _ in trial.options[1:])


class _Number(ResponseFormat):
    answer_type = Annotated[float, Field(allow_inf_nan=False)]
    meaning = "the number given"

    def score(self, trial: Trial, answer: float) -> ScoredResponse:
        correct = None if trial.key is None else answer == float(trial.key)
        return ScoredResponse(str(answer).removesuffix(".0"), correct)

    def as_sent(self, trial: Trial, response: str) -> float:
        return float(response)

    def simulate(self, trial: Trial, predictions: Sequence[Prediction], rng: Random) -> float:
        return predictions[-1].familiarity

    def guess(self, trial: Trial, rng: Random) -> float:
        return rng.random()


class _Text(ResponseFormat):
    answer_type = Typed
    meaning = "what was typed"
    seconds = 5
    may_identify = True

    def score(self, trial: Trial, answer: str) -> ScoredResponse:
        return _against_key(answer, trial)

    def simulate(self, trial: Trial, predictions: Sequence[Prediction], rng: Random) -> str:
        """A learner that produced nothing gives the key with its probability of knowing it."""
        if predictions[-1].spelt:
            return predictions[-1].spelt
        if trial.key and rng.random() < predictions[-1].familiarity:
            return trial.options[0] if trial.options else trial.key
        return SIMULATED_TEXT

    def guess(self, trial: Trial, rng: Random) -> str:
        return SIMULATED_TEXT

    def fewest_presses(self, answer: str) -> int:
        """Longer text may be pasted, or be a phone's suggestion."""
        return 1 + min(len(answer), _PRESSES_FOR_ANY_TEXT)


class _Recording(_Text):
    """A person's answer is audio, which the server keeps apart. The text that is scored here is
    what a learner said, or a coder's transcription."""

    meaning = "the transcription of the `recording`, if there is one; or what a learner said"

    def simulate(self, trial: Trial, predictions: Sequence[Prediction], rng: Random) -> str:
        return predictions[-1].said or super().simulate(trial, predictions, rng)

    def fewest_presses(self, answer: str) -> int:
        return 0


class _Segmentation(ResponseFormat):
    answer_type = list[int]
    meaning = "the participant's segmentation, correct if it is the stimulus exactly"

    def simulate(self, trial: Trial, predictions: Sequence[Prediction], rng: Random) -> list[int]:
        return list(predictions[0].segmentation.cuts)

    def fewest_presses(self, answer: list[int]) -> int:
        return 1 + len(answer)


class _Presses(ResponseFormat):
    answer_type = Annotated[list[Annotated[float, Field(ge=0, le=10**7)]], Field(max_length=5000)]
    meaning = "when each press came, in ms"
    seconds = 1

    def score(self, trial: Trial, answer: list[float]) -> ScoredResponse:
        return ScoredResponse(" ".join(str(round(press)) for press in sorted(answer)))

    def guess(self, trial: Trial, rng: Random) -> list[float]:
        return []


class _Fields(ResponseFormat):
    answer_type = dict[str, Typed]
    meaning = "the answers as JSON; `participants.csv` has a column for each"
    may_identify = True

    def guess(self, trial: Trial, rng: Random) -> dict[str, str]:
        return {}

    def fewest_presses(self, answer: dict[str, str]) -> int:
        return 1 + sum(map(bool, answer.values()))


FORMATS: Mapping[ResponseKind, ResponseFormat] = {
    "none": ResponseFormat(),
    "binary": _Binary(),
    "category": _Category(),
    "ordinal": _Ordinal(),
    "number": _Number(),
    "text": _Text(),
    "segmentation": _Segmentation(),
    "presses": _Presses(),
    "fields": _Fields(),
    "recording": _Recording(),
}
