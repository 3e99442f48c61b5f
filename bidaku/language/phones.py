"""IPA text as syllables and phones: the one tokeniser for corpora, lists, studies and speech."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

STRESS = "ˈ"
SECONDARY_STRESS = "ˌ"
STRESS_MARKS = STRESS + SECONDARY_STRESS
LENGTH = "ː"
HALF_LENGTH = "ˑ"
TIES = "\u0361\u035c"
NON_SYLLABIC = "\u032f"
VOWEL_LETTERS = frozenset("iyɨʉɯuɪʏʊeøɘɵɤoəɚɛœɜɝɞʌɔæɐaɶɑɒᵻᵿ")
AFFRICATES = ("dʒ", "tʃ")
DIPHTHONGS = ("aɪ", "aʊ", "ɔɪ", "eɪ", "oʊ")
MULTIGRAPHS = AFFRICATES + DIPHTHONGS
"""The letters that are one phone with no tie bar."""
LIGATURES = {"ʤ": "dʒ", "ʧ": "tʃ", "ʣ": "dz", "ʦ": "ts", "ʥ": "dʑ", "ʨ": "tɕ"}
VOICE_MARK = re.compile(r"\( *([a-z_]+ *=[^()]*)\)")
"""A syllable's own voice settings, as in `da(vot_ms=20)`."""

# Not every modifier letter: ʾ, ʿ and ʻ are consonants in transliterations.
_SUPERSCRIPTS = "ʰʱʲʷˠˤˁˀⁿᵐᵑᶮᶬᶯᶰˡᶣᶹʳʴʵʶˢᶻˣᶿᶴᶾᶠᵛᵝᵊᵗᵈ"
_TONES = "˥˦˧˨˩⁰¹²³⁴⁵"
_AFTER = f"{_SUPERSCRIPTS}{_TONES}ʼ{LENGTH}{HALF_LENGTH}˞˜˔˕˖˗˭˺"
_PRENASAL = "ᵐ(?=[bpɓ])|ᶬ(?=[vf])|ⁿ(?=[dtzsɗʤʧʣʦ])|ᶯ(?=[ɖʈ])|ᶮ(?=[ɟc])|ᵑ(?=[gɡkǀǁǃǂʘ])|ᶰ(?=[ɢq])"
_STEPS = "ꜛꜜ"
_SYLLABIC = "\u0329\u030d"

# Symbols that people type interchangeably; tie bars only say that two letters are one phone.
_SPELLINGS = str.maketrans({"ɡ": "g", "ʤ": "dʒ", "ʧ": "tʃ", **dict.fromkeys(TIES)})
_WITHOUT_LIGATURES = str.maketrans(LIGATURES)
_WITHOUT_STRESS = str.maketrans("", "", STRESS_MARKS)
_NUCLEUS = re.compile("[{0}ı][{0}ıː\u0300-\u036f]*".format("".join(sorted(VOWEL_LETTERS))))
_WORD_PIECE = re.compile(r"[^.\s]+")


def normalise(text: str) -> str:
    """Spell each sound and syllable break in one way, so that equal forms are equal strings.

    >>> normalise("ɡəˈʧɛt.to")
    'gə.ˈtʃɛt.to'
    """
    text = unicodedata.normalize("NFC", text.translate(_SPELLINGS))
    if "=" in text:
        text = VOICE_MARK.sub(lambda mark: "".join(mark[0].split()).replace(".", "·"), text)
    if STRESS in text or SECONDARY_STRESS in text:
        return _WORD_PIECE.sub(lambda piece: ".".join(split_at_stress(piece[0])), text)
    return text


def sound(written: str) -> str:
    """Return the canonical spelling of a phone or syllable, which participants never see."""
    return unicodedata.normalize("NFC", written.translate(_SPELLINGS).translate(_WITHOUT_LIGATURES))


def without_stress(text: str) -> str:
    return text.translate(_WITHOUT_STRESS)


def without_voice(text: str) -> str:
    return VOICE_MARK.sub("", text) if "=" in text else text


def split_at_stress(piece: str, marks: str = STRESS_MARKS) -> list[str]:
    """Split a text with no dots into syllables, at its stress marks.

    A mark between a syllable's onset and its vowel, where eSpeak puts it, starts none.

    >>> split_at_stress("ˌfoʊˈni"), split_at_stress("stˈɑp")
    (['ˌfoʊ', 'ˈni'], ['stˈɑp'])
    """
    first, *others = re.split(f"(?=[{re.escape(marks)}])", piece)
    found = [first]
    for part in others:
        before, after = found[-1].strip(f"{marks} "), part.lstrip(f"{marks} ")
        has_nucleus = count_nuclei(before) or any(mark in before for mark in _SYLLABIC)
        if before and after and (has_nucleus or not is_vowel(after)):
            found.append(part)
        else:
            found[-1] += part
    return found


def phone_pattern(
    text: str, multigraphs: Iterable[str], skipped: str = "", length: str = ""
) -> str:
    """Return a regular expression for one phone, with its ties, diacritics, length and tone.

    It knows the diacritics in `text`. No phone starts with a character in `skipped`. `length` has
    any other marks of length.
    """
    single = f"[^{re.escape(skipped)}\\s]"
    letter = "|".join([*map(re.escape, sorted(multigraphs, key=len, reverse=True)), single])
    # A superscript that has no phone before it belongs to the next, as in ʰt or ⁿd.
    head = f"(?:[{_STEPS}{_SUPERSCRIPTS}](?={single}))*"
    mark = f"(?!{_PRENASAL})[{re.escape(_AFTER + _diacritics(text) + length)}]"
    return f"{head}(?:{letter})(?:[{TIES}]{single}|{mark})*"


@lru_cache(maxsize=4096)
def phones(form: str, multigraphs: tuple[str, ...] = MULTIGRAPHS) -> tuple[str, ...]:
    """Split a form into phones, keeping affricates, diphthongs and tied letters whole.

    >>> phones("ˈt͡sʰaɪ.ⁿdaː˥˩")
    ('tsʰ', 'aɪ', 'ⁿd', 'aː˥˩')
    """
    form = unicodedata.normalize("NFC", without_voice(form))
    found = _phone(_diacritics(form), multigraphs).findall(form)
    return tuple(filter(None, map(normalise, found)))


def _diacritics(text: str) -> str:
    return "".join(sorted(each for each in set(text) if unicodedata.category(each)[0] == "M"))


@lru_cache(maxsize=256)
def _phone(marks: str, multigraphs: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(phone_pattern(marks, multigraphs, f".{STRESS_MARKS}"))


def is_vowel(phone: str) -> bool:
    letters = unicodedata.normalize("NFD", phone).lstrip(_STEPS + _SUPERSCRIPTS)
    return letters[:1] in VOWEL_LETTERS


def count_nuclei(word: str) -> int:
    """Count the runs of vowel letters in a word."""
    return len(_NUCLEUS.findall(unicodedata.normalize("NFD", without_voice(word).lower())))


def dotted(word: str) -> str:
    """Begin a syllable at the last consonant before each run of vowels but the first."""
    sounds = phones(word)
    kinds = "".join("y" if x in "yY" else "V" if is_vowel(x.lower()) else "C" for x in sounds)
    kinds = re.sub("y(?=V)", "C", kinds).replace("y", "V")
    starts = [found.end() - 1 for found in re.finditer("VC+(?=V)", kinds)]
    return ".".join("".join(sounds[a:b]) for a, b in pairwise([0, *starts, len(sounds)]))
