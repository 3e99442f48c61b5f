"""How a written word divides into syllables and phones."""

import re
import unicodedata
from collections.abc import Iterable

from bidaku.language.corpus_format import Separators, Unit
from bidaku.language.corpus_tokens import split
from bidaku.language.phones import AFFRICATES, DIPHTHONGS, normalise

_TIES = "\u0361\u035c"
_MODIFIERS = "ʰʱʲʷˠˤˀʼːˑ˞ⁿˡᶣ˥˦˧˨˩"
STRESS_MARKS = "ˈˌ"


class Speller:
    """Divides the words of one text. Every unit keeps the unheard marks written beside it."""

    def __init__(
        self, words: Iterable[str], separators: Separators, unheard: str, multigraphs: str | None
    ) -> None:
        text = " ".join(words)
        kinds = {letter: unicodedata.category(letter) for letter in set(text)}
        # Direction marks and zero-width spaces are invisible, and come with pasted text.
        unheard += "".join(each for each in kinds if kinds[each] in ("Cf", "Cc"))
        marks = _MODIFIERS + "".join(each for each in kinds if kinds[each].startswith("M"))
        self.separators = separators
        self._unheard = str.maketrans("", "", unheard)
        letters = sorted(_multigraphs(text, multigraphs), key=len, reverse=True)
        sound = f"[^{re.escape(unheard)}\\s]"
        letter = "|".join([*map(re.escape, letters), sound])
        before = _any_of(unheard)
        after = _any_of("".join(each for each in unheard if each not in STRESS_MARKS))
        tail = f"(?:[{_TIES}]{sound}|[{re.escape(marks)}])*"
        # At the end of a word, no later unit can take a stress mark.
        self._phone = re.compile(f"{before}(?:{letter}){tail}(?:{before}$|{after})")
        self._character = re.compile(f"{before}{sound}[{_TIES}]*(?:{before}$|{after})")

    def units(self, word: str, unit: Unit) -> list[str]:
        if not self.heard("".join(word.split())):
            return []
        syllables = [
            ["".join(phone.split()) for phone in split(syllable, self.separators.phone)]
            for syllable in split(word, self.separators.syllable)
        ]
        if unit == "phone" and self.separators.phone:
            found = [phone for syllable in syllables for phone in syllable]
        elif unit == "syllable":
            found = list(map("".join, syllables))
        else:
            pattern = self._phone if unit == "phone" else self._character
            return [each for syllable in syllables for each in pattern.findall("".join(syllable))]
        return [each for each in found if self.heard(each)]

    def heard(self, written: str) -> str:
        return written.translate(self._unheard)

    def sound(self, written: str) -> str:
        """One spelling for a unit, however it is written."""
        return normalise(self.heard(written)) or written


def _multigraphs(text: str, given: str | None) -> list[str]:
    if given is not None:
        return unicodedata.normalize("NFC", given).replace(",", " ").split()
    # Whoever writes affricates with a tie bar or a ligature means a cluster by a plain `tʃ`.
    marked = re.search(f"[ʧʤ]|[td][{_TIES}]", text)
    return [*DIPHTHONGS, *(() if marked else AFFRICATES)]


def _any_of(letters: str) -> str:
    return f"[{re.escape(letters)}]*+" if letters else ""
