"""Forms that are written in pictures: glyphs for phones, or shapes for syllables."""

from collections.abc import Iterable, Mapping
from random import Random
from typing import Annotated, Literal

from pydantic import Field

from bidaku.asking import Ask
from bidaku.errors import UserError
from bidaku.language.phones import phones
from bidaku.language.segmentation import require_dots
from bidaku.language.spelling import Spelling, bare_words
from bidaku.options import Options, SettingError, shorthand
from bidaku.stimuli.context import blaming
from bidaku.stimuli.items import GENERATED_PICTURES, OneOrMore, drawn_pictures, is_picture

SCRIPT_COLUMN = "dealt_script"
SCRIPT_MEANING = "The picture that stood for each unit of the script, as `unit=picture`."


class InventedScript(Options):
    """Every form is shown in pictures, and typed on a keyboard of them. See
    [Pictures and video](pictures.md)."""

    pictures: Annotated[
        OneOrMore,
        Ask(
            "Signs",
            first=True,
            offers="pictures",
            words={"glyphs": "Generated letters", "shapes": "Generated shapes"},
            hint="",
        ),
    ] = Field(max_length=1000)
    """Up to 1,000 of the study's own files; or `glyphs` or `shapes`, for up to 60 generated."""
    per: Annotated[
        Literal["phone", "syllable", "word"], Ask("One sign for each", first=True, hint="")
    ] = "phone"
    """What one picture stands for."""
    deal: Annotated[
        bool, Ask("Deal the signs afresh for each participant", first=True, hint="")
    ] = True
    """Whether the pictures are dealt afresh to each participant, or only for each variant."""

    def draw(self, forms: Iterable[str], rng: Random) -> dict[str, str]:
        """Give each unit of the forms a picture."""
        words = {word for form in set(forms) for word in bare_words(form)}
        units = sorted({unit for word in words for unit in self._units(word)})
        if not units:
            problem = "no phase shows a form, or has one typed. Add `show: form`, or remove this."
            raise SettingError(("script",), problem)
        if self.per == "syllable":
            with blaming(("script", "per")):
                require_dots(units)
        pictures = drawn_pictures(self.pictures, len(units), self.per, rng, ("script",))
        return dict(zip(units, pictures, strict=True))

    def _units(self, word: str) -> Iterable[str]:
        if self.per == "word":
            return [word]
        syllables = word.split(".")
        return syllables if self.per == "syllable" else (x for s in syllables for x in phones(s))

    def describe(self) -> str:
        """Return its sentence for the methods."""
        kind = f"generated {self.pictures[0]}" if self.pictures[0] in GENERATED_PICTURES else ""
        whom = "participant" if self.deal else "variant"
        return (
            f"Forms were shown in {kind or 'pictures'}, one for each {self.per}, which were "
            f"assigned at random for each {whom}."
        )


Script = Annotated[InventedScript, shorthand(lambda pictures: {"pictures": pictures})]


def pictures_of(letters: Mapping[str, str]) -> list[str]:
    """Return the different pictures of a spelling."""
    return list(dict.fromkeys(filter(is_picture, letters.values())))


def in_pictures(form: str, spelling: Spelling) -> list[list[str]]:
    """Return each word's pictures and letters, or nothing if the form is spelt in no picture."""
    if not any(map(is_picture, spelling.signs)):
        return []
    words = [spelling.parts(word) for word in bare_words(form)]
    if not any(is_picture(sign or "") for word in words for _, sign in word):
        return []
    if lacking := [unit for word in words for unit, sign in word if sign is None]:
        raise UserError(f"“{lacking[0]}” in “{form:.60}” has no picture. Add it to the `spelling`.")
    return [[sign for _, sign in word if sign] for word in words]


def pictured_syllables(form: str, spelling: Spelling) -> list[str]:
    """Return the form's syllables if each is one picture, or else nothing."""
    syllables = [each for word in bare_words(form) for each in word.split(".")]
    signs = ([sign for _, sign in spelling.parts(each)] for each in set(syllables))
    return syllables if all(len(x) == 1 and is_picture(x[0] or "") for x in signs) else []
