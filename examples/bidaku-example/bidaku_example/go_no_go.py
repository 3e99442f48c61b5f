from collections.abc import Sequence
from typing import Annotated, ClassVar

from pydantic import Field

from bidaku import Ask
from bidaku.tasks import Content, KeyedPhase, ScoredResponse, Trial, TrialContext


class GoNoGo(KeyedPhase):
    """The participant presses for a word of the language, and otherwise waits."""

    prompt: str = "Press if this is a word of the language. If not, wait."
    """The line shown on each trial."""
    window_ms: Annotated[int, Field(ge=200, le=10_000), Ask("Time to press", first=True)] = 2000
    """How many ms there are to press. No press in that time is a `no`."""

    role = "test"
    response_kind = "binary"
    browser_module = "go-no-go.js"
    score_columns: ClassVar = {"withheld": "1 for no press on a foil, 0 for a press on one."}
    shares = ("withheld",)

    def present(self, item: dict[str, str], context: TrialContext) -> Content:
        return self.content(item, context, self.key_of(item), window_ms=self.window_ms)

    def describe(self, trials: Sequence[Trial]) -> str:
        return f"{self.describe_items(trials)}, and had {self.window_ms:,} ms to press for a word"

    @classmethod
    def score_response(cls, trial: Trial, answer: str) -> ScoredResponse:
        correct = None if trial.key is None else answer == trial.key
        withheld = int(answer == "no") if trial.key == "no" else None
        return ScoredResponse(answer, correct, {"withheld": withheld})
