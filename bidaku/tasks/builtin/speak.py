from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationInfo, field_validator

from bidaku.asking import Ask, Starter
from bidaku.stimuli.items import Item
from bidaku.tasks.base import OWN_MODULES, TrialContext
from bidaku.tasks.builtin.typed import Production
from bidaku.tasks.responses import LONGEST_RECORDING_S
from bidaku.tasks.trial import Content, Trial

_USUAL_SECONDS = 4
_USUAL_GAP_MS = 350
_NOT_FOR_SPEECH = {
    "paced": "a spoken answer keeps its own time. Use `record_s` with `until: time`.",
    "time_limit_s": "a spoken answer is limited by `record_s`. Use that.",
    "feedback": "nothing is scored until somebody has transcribed it. To present the right answer, "
    "follow this with a `listen` phase that has `mix: same-item`.",
    "rule": "nothing is scored until somebody has transcribed it. Remove this.",
}


class Speak(Production):
    """The participant answers aloud, and is [recorded](speaking.md). Once somebody has
    transcribed the answer, it is scored against any `key` as a typed one would be."""

    prompt: str = "Say it aloud."
    """The line shown on each trial."""
    record_s: Annotated[float, Ask("Longest recording (s)", "do", first=True, hint="")] = Field(
        10, ge=0.5, le=LONGEST_RECORDING_S
    )
    """How long a recording lasts at most, up to 60 s."""
    record_from: Annotated[
        Literal["opening", "button"],
        Ask(
            "Recording starts",
            "do",
            hint="",
            offers={"opening": "By itself", "button": "When they press Record"},
        ),
    ] = "opening"
    """Whether it begins as the answer opens, or when the participant then presses Record."""
    until: Annotated[
        Literal["done", "time"],
        Ask(
            "Recording ends",
            "do",
            hint="",
            offers={"done": "When they press Done", "time": "When the time is up"},
        ),
    ] = "done"
    """Whether the participant ends it by pressing Done, or it always lasts `record_s`."""

    role = "test"
    response_kind = "recording"
    browser_module = OWN_MODULES / "speak.js"
    starters = (
        Starter(
            "Answer aloud",
            "production",
            {"key": "form"},
            about="They are recorded, to be transcribed later.",
        ),
    )

    @field_validator(*_NOT_FOR_SPEECH)
    @classmethod
    def _needs_no_score_or_pace(cls, value: Any, setting: ValidationInfo) -> Any:
        if value:
            raise ValueError(_NOT_FOR_SPEECH[str(setting.field_name)])
        return value

    @property
    def is_timed(self) -> bool:
        """Only a timed trial allows for the loudspeaker's delay, and pauses in a hidden tab."""
        return True

    @property
    def gap_before_trial(self) -> int:
        return _USUAL_GAP_MS if self.trial_gap_ms is None else self.trial_gap_ms

    def present(self, item: Item, context: TrialContext) -> Content:
        span = {"record_from": self.record_from, "until": self.until}
        return self.keyed_content(item, context, record_ms=round(1000 * self.record_s), **span)

    def describe(self, trials: Sequence[Trial]) -> str:
        span = f"for {self.record_s:g} s"
        if self.until == "done":
            span = f"until they pressed Done, for at most {self.record_s:g} s"
        span = "from when they pressed Record " * (self.record_from == "button") + span
        return (
            f"{self.describe_items(trials)} and answered each aloud. After a check of the "
            f"microphone, answers were recorded as uncompressed 16-bit audio {span}"
        )

    @classmethod
    def answer_seconds(cls, trial: Trial) -> float:
        longest = float(trial.display["record_ms"]) / 1000
        return longest if trial.display["until"] == "time" else min(longest, _USUAL_SECONDS)
