"""A study's settings for its design check."""

from typing import Annotated

from pydantic import Field, field_validator

from bidaku.asking import Ask
from bidaku.options import Options, problem_at, suggest
from bidaku.stimuli.items import Column
from bidaku.study.settings.check_catalogue import SEVERITY, TITLES
from bidaku.tables import column_name

UNITS = ("form", "consonants", "vowels", "sound-pairs", "syllable-pairs")


_ABOUT = {unit: unit for unit in UNITS}


class CheckSettings(Options):
    language: Annotated[
        str,
        Ask(
            "Items should not be words of",
            first=True,
            hint="A language's code, or none. By default, the study's.",
        ),
    ] = ""
    """The code of the language whose words the items should not be; or `none`. By default it is
    the study's own, from `wording`."""
    pronunciations: Annotated[str | None, Ask("Pronouncing dictionary", offers="files")] = None
    """A pronouncing dictionary's file, in CMUdict's format, to find real words by their sound."""
    heard: Annotated[
        dict[Column, str],
        Ask(
            "Columns that say an item was trained",
            entry="column",
            offers=_ABOUT,
            start="form",
            hint="",
        ),
    ] = Field(default_factory=dict)
    """Columns that say whether a test item was in training, each with what it is about: `form`,
    `consonants`, `vowels`, `sound-pairs`, `syllable-pairs` or another column."""
    unheard: Annotated[
        dict[Column, str],
        Ask(
            "Columns that say an item was not trained",
            entry="column",
            offers=_ABOUT,
            start="form",
            hint="",
        ),
    ] = Field(default_factory=dict)
    """The same, for columns in which `yes` means that it was not in training."""
    accept: Annotated[
        dict[str, str],
        Ask(
            "Warnings that are expected",
            first=True,
            entry="warning",
            keys=lambda: TITLES["warning"],
            hint="Give the reason for each.",
        ),
    ] = Field(default_factory=dict)
    """Warnings that are expected, by name, each with the reason."""

    @field_validator("heard", "unheard")
    @classmethod
    def _as_columns_are_named(cls, claims: dict[str, str]) -> dict[str, str]:
        return {key: unit if unit in UNITS else column_name(unit) for key, unit in claims.items()}

    @field_validator("accept")
    @classmethod
    def _only_warnings(cls, accept: dict[str, str]) -> dict[str, str]:
        for name, reason in accept.items():
            if SEVERITY.get(name) == "blocking":
                raise problem_at((name,), "a contradiction cannot be accepted. Correct the design.")
            if name not in (warnings := TITLES["warning"]):
                raise problem_at((name,), f"there is no such warning. {suggest(name, warnings)}")
            if not reason.strip():
                raise problem_at((name,), "give the reason why this is expected.")
        return accept
