from collections.abc import Sequence
from typing import Annotated, Self

from pydantic import model_validator

from bidaku.asking import Ask, Starter
from bidaku.tasks.base import OWN_MODULES
from bidaku.tasks.keyed_phase import KeyedPhase
from bidaku.tasks.presentation.keys import Keys, require_key_count
from bidaku.tasks.trial import Trial

_TITLE = "Say yes or no to each item"


class YesNo(KeyedPhase):
    """The participant says whether an item could belong to the language."""

    prompt: str = "Could this be a word of the language?"
    """The line shown on each trial."""
    keys: Annotated[
        Keys, Ask(hint="For yes and for no, such as: a, l. By default, their first letters.")
    ] = ()
    """The keys for yes and for no, such as `[a, l]`. By default, those words' first letters."""

    role = "test"
    response_kind = "binary"
    browser_module = OWN_MODULES / "yes-no.js"
    starters = (
        Starter(
            _TITLE, "test", {"key": "is_word", "items": {"foils": "non-words"}}, suits="language"
        ),
        Starter(
            _TITLE,
            "test",
            {"key": "grammatical", "items": {"foils": "violations"}},
            suits="grammar",
        ),
        Starter(_TITLE, "test"),
    )

    @model_validator(mode="after")
    def _has_two_keys(self) -> Self:
        require_key_count(self.keys, 2)
        return self

    def describe(self, trials: Sequence[Trial]) -> str:
        return f"{self.describe_items(trials)} and answered yes or no to each"
