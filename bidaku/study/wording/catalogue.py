"""Translations of what bidaku itself says to participants, as gettext catalogues."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from bidaku.errors import UserError

if TYPE_CHECKING:
    import polib

SUFFIX = ".po"
LANGUAGES = {
    "en": "English",
    "ar": "Arabic",
    "nl": "Dutch",
    "fr": "French",
    "de": "German",
    "he": "Hebrew",
    "it": "Italian",
    "ja": "Japanese",
    "ko": "Korean",
    "zh": "Mandarin (simplified characters)",
    "pl": "Polish",
    "pt": "Portuguese (Brazil)",
    "ru": "Russian",
    "es": "Spanish",
}
_FOLDER = Path(__file__).with_name("catalogues")
_TRADITIONAL_CHINESE = re.compile(r"zh-(hant.*|tw|hk|mo)", re.IGNORECASE)


@dataclass(frozen=True)
class Catalogue:
    translations: Mapping[str, str]

    def __call__(self, english: str) -> str:
        return self.translations.get(english, english)


def base_language(code: str) -> str:
    """Return the code without its region or script: `pt` for `pt-BR`."""
    return code.lower().partition("-")[0]


def is_english(code: str) -> bool:
    return base_language(code) == "en"


def blank_text() -> str:
    """Return a catalogue that lists every phrase and translates none."""
    return (_FOLDER / "template.pot").read_text("utf-8")


def built_in_text(code: str) -> str:
    """Return the catalogue that comes with bidaku, which for most languages is the blank one."""
    language = base_language(code)
    if language not in LANGUAGES.keys() - {"en"} or _TRADITIONAL_CHINESE.fullmatch(code):
        return blank_text()
    return (_FOLDER / f"{language}{SUFFIX}").read_text("utf-8")


def built_in_catalogue(code: str) -> Catalogue:
    return read_catalogue(built_in_text(code), f"{code}{SUFFIX}")


@lru_cache(maxsize=32)
def read_catalogue(text: str, file: str) -> Catalogue:
    """As in gettext, an entry that is empty or marked `fuzzy` is no translation."""
    return Catalogue({x.msgid: x.msgstr for x in _parsed(text, file).translated_entries()})


@lru_cache(maxsize=1)
def translatable() -> frozenset[str]:
    return frozenset(entry.msgid for entry in _parsed(blank_text(), "template.pot"))


def bare_text(text: str, file: str) -> str:
    """Return the translations alone. An editor writes the translator's name into the rest."""
    import polib

    bare = polib.POFile(wrapwidth=0)
    bare.metadata = {"Content-Type": "text/plain; charset=UTF-8"}
    for english, translation in read_catalogue(text, file).translations.items():
        bare.append(polib.POEntry(msgid=english, msgstr=translation))
    return str(bare)


def _parsed(text: str, file: str) -> "polib.POFile":
    import polib

    try:
        # Without the line end, polib would open a file whose path is the whole text.
        return polib.pofile(f"{text}\n", encoding="utf-8")
    except OSError as error:
        raise UserError(
            f"{file} is not a gettext catalogue: {error}. Each phrase is a line "
            'msgid "Next", and then a line msgstr "…".'
        ) from None
