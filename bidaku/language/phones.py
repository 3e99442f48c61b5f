"""IPA text as phones."""

import re
import unicodedata
from functools import lru_cache

STRESS = "ˈ"
VOWEL_LETTERS = frozenset("iyɨʉɯuɪʏʊeøɘɵɤoəɚɛœɜɝɞʌɔæɐaɶɑɒ")
AFFRICATES = ("dʒ", "tʃ")
DIPHTHONGS = ("aɪ", "aʊ", "ɔɪ", "eɪ", "oʊ")

# Symbols that people type interchangeably; tie bars only say that two letters are one phone.
_SPELLINGS = str.maketrans({"ɡ": "g", "ʤ": "dʒ", "ʧ": "tʃ", "\u0361": None, "\u035c": None})
_PHONE = re.compile(rf"(?:{'|'.join(AFFRICATES + DIPHTHONGS)}|.)[\u0300-\u036fʰʲʷˠˤʼːˑ]*", re.S)


def normalise(text: str) -> str:
    """One spelling for each sound, so that equal sounds are equal strings."""
    return unicodedata.normalize("NFC", text.translate(_SPELLINGS))


@lru_cache(maxsize=4096)
def phones(syllable: str) -> tuple[str, ...]:
    """Split a syllable: affricates and diphthongs are one phone, and a stress mark is none."""
    return tuple(_PHONE.findall(normalise(syllable).replace(STRESS, "")))


def is_vowel(phone: str) -> bool:
    return unicodedata.normalize("NFD", phone)[0] in VOWEL_LETTERS
