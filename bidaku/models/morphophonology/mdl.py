"""The declaration of the MDL learner. Its kernel is in `participant`."""

from typing import Self

from pydantic import Field, model_validator

from bidaku.errors import UserError
from bidaku.language.features import Features, features_from_text
from bidaku.models.learner import Learner
from bidaku.models.morphophonology.settings import MdlSettings
from bidaku.options import problem_at


class ParticipantSettings(MdlSettings):
    rule_weight: float = Field(1, gt=0, le=10_000)
    """What a bit of the rules costs."""
    max_inner_states: int = Field(2, ge=1, le=12)
    """The most lists of morphemes. With more than a stem's and an affix's, the learner can sort
    stems into arbitrary classes, which with one affix is cheaper than a rule."""
    time_limit: float | None = Field(None, gt=0, le=86_400)  # type: ignore[assignment]
    """Seconds after which one participant's search stops, with the best grammar so far. By default
    it stops after a fixed amount of work, about ten seconds', and so is alike on any computer."""
    workers: int = Field(1, ge=1, le=64)
    """How many cores one participant's search may use."""
    longest_word: int = Field(15, ge=1, le=60)
    """An utterance with more segments is taken for a sentence, and is not learned from."""
    features: str | None = Field(None, max_length=10**6)
    """The text of a feature table, in CSV. By default, the built-in rows of the sounds heard."""

    @property
    def own_table(self) -> Features | None:
        return features_from_text(self.features, "the table") if self.features else None

    @model_validator(mode="after")
    def _has_a_readable_table(self) -> Self:
        try:
            _ = self.own_table
        except UserError as error:
            raise problem_at(("features",), str(error)) from None
        return self


MDL = Learner(
    name="mdl",
    title="Lexicon and rules (MDL)",
    settings=ParticipantSettings,
    kernel="bidaku.models.morphophonology.participant:read",
    free="rule_weight",
    grid=(1, 16),
    segments=False,
    random=False,
    batch=True,
    learns_from="words",
    slow=True,
)
