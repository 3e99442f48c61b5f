"""Which of a word's segments a learner attends to, and the settings that all of them share."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar, Literal

from pydantic import Field, field_validator

from bidaku.errors import UserError
from bidaku.language.features import Features, built_in_features, features_from_text
from bidaku.language.phones import phones, without_voice
from bidaku.language.segmentation import Units
from bidaku.models.declaration import feature_table
from bidaku.models.phonotactics.notation import read_class
from bidaku.options import Options, SettingError

TierName = Literal["all", "consonants", "vowels"]

# A study names a picture, a scene or a video to a learner by its letters and digits, as in `dogpng`
# or `shape3red`. It is one symbol, which has no features.
_PICTURE = re.compile(r"(?i)\w*(shape|glyph)\d\w*|\w+(png|jpe?g|webp|gif|mp4|m4v|webm)|_")


class TierSettings(Options):
    has_readable_grammar: ClassVar[bool] = False

    tier: Literal["all", "consonants", "vowels", "each"] = "consonants"
    """The segments that the learner attends to. Those between them are skipped. With `each`, it
    learns the three tiers apart and adds their scores. Unless it is given, a word list gets
    `each`, and a study the tier that its test is about."""
    only: str | None = Field(None, max_length=200)
    """Narrows the tier to a natural class, such as `+strident`."""
    inventory: Literal["heard", "table"] = "heard"
    """The segments that a word could have: those heard so far, or all in the feature table."""
    counting: Literal["tokens", "log", "types"] = "tokens"
    """What a word heard n times counts for: n, 1 + ln n (n, if that is below 1), or 1."""
    features: str | None = Field(None, max_length=10**6)
    """The text of a feature table, in CSV. By default, the built-in table."""
    unknown: Literal["refuse", "keep"] = "refuse"
    """In a study or a corpus, whether a phone that is not in the feature table is refused, or
    kept as a segment with no features."""

    @field_validator("features")
    @classmethod
    def _readable(cls, text: str | None) -> str | None:
        try:
            if text:
                features_from_text(text, "the table")
        except UserError as error:
            raise ValueError(str(error)) from None
        return text

    @property
    def table(self) -> Features:
        return feature_table(self)

    def wants(self, tier: str, repeats: bool) -> bool:
        """Whether a tier gets a model. It `repeats` if its words are just those of another."""
        return not repeats


@dataclass(frozen=True)
class Tier:
    name: TierName
    features: Features
    only: frozenset[str] | None = None

    def holds(self, segment: str) -> bool:
        if self.only is not None and segment not in self.only:
            return False
        if self.name == "all" or (segment not in self.features.rows and _is_picture(segment)):
            return True
        return self.features.is_vowel(segment) == (self.name == "vowels")

    def project(self, word: Units) -> Units:
        return _projected(self, word)


def tiers_of(settings: TierSettings, name: str | None = None) -> tuple[Tier, ...]:
    return _tiers(name or settings.tier, settings.table, settings.only)


@lru_cache(maxsize=64)
def _tiers(name: TierName | Literal["each"], table: Features, only: str | None) -> tuple[Tier, ...]:
    try:
        members = None if only is None else table.matching(read_class(only, table))
    except UserError as error:
        raise SettingError(("only",), str(error)) from None
    if name != "each":
        return (Tier(name, table, members),)
    return tuple(Tier(each, table, members) for each in ("all", "consonants", "vowels"))


@lru_cache(maxsize=4096)
def _projected(tier: Tier, word: Units) -> Units:
    return tuple(filter(tier.holds, word))


@lru_cache(maxsize=4096)
def segments_of(unit: str, features: Features, keep_unknown: bool) -> Units:
    """Return the segments in one unit of a corpus, which is usually a syllable."""
    unit = without_voice(unit)
    if unit in features.rows or _is_picture(unit):
        return (unit,)
    if keep_unknown and features is built_in_features():
        return phones(unit)
    try:
        return tuple(features.split(unit))
    except UserError:
        if keep_unknown:
            return phones(unit)
        raise


def _is_picture(unit: str) -> bool:
    return _PICTURE.fullmatch(unit) is not None
