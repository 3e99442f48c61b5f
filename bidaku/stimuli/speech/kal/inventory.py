"""Which phones and diphones the built-in voice has. Reads the index, but no audio."""

from functools import cache
from itertools import pairwise
from pathlib import Path

from bidaku.errors import UserError
from bidaku.language.marks import remedy_for
from bidaku.stimuli.speech.prosody import Script, quoted

RATE = 16_000
SAMPLES_PER_MS = RATE // 1000
INDEX_FILE = Path(__file__).with_name("bank") / "index.txt"
RECORDINGS_FILE = INDEX_FILE.with_name("diphones.flac")

# The recordings name their phones in ARPAbet.
SILENCE = "pau"
_VOWELS = {
    "i": "iy", "ɪ": "ih", "e": "ey", "eɪ": "ey", "ɛ": "eh", "æ": "ae", "a": "aa", "ɑ": "aa",
    "ɔ": "ao", "o": "ow", "oʊ": "ow", "ʊ": "uh", "u": "uw", "ʌ": "ah", "ə": "ax", "ɝ": "er",
    "ɚ": "er", "aɪ": "ay", "aʊ": "aw", "ɔɪ": "oy",
}  # fmt: skip
_CONSONANTS = {letter: letter for letter in "pbtdkgfvszmnlrw"} | {
    "tʃ": "ch", "dʒ": "jh", "θ": "th", "ð": "dh", "ʃ": "sh", "ʒ": "zh", "h": "hh", "ŋ": "ng",
    "ɹ": "r", "j": "y",
}  # fmt: skip
NAMES = _CONSONANTS | _VOWELS

VOWELS = frozenset(_VOWELS.values())
AFFRICATES = frozenset({"ch", "jh"})
PLOSIVES = frozenset({"p", "b", "t", "d", "k", "g"})
FRICATIVES = frozenset({"f", "th", "s", "z", "sh", "zh", "hh"})
"""The fricatives that have noise. The speaker's v and dh are only weak voicing."""

_REMEDY = (
    "record the syllables yourself (`voice.recordings`), "
    "or use an MBROLA voice that has it (`engine: mbrola`)."
)


@cache
def index() -> dict[str, str]:
    """Map each diphone's name, such as `aa-b`, to the rest of its line in the index."""
    return dict(line.split(" ", 1) for line in INDEX_FILE.read_text("ascii").splitlines())


def recording_names(script: Script) -> list[str]:
    """Return the names of the script's phones in the recordings, between two silences."""
    try:
        names = [SILENCE, *(NAMES[segment.phone] for segment in script), SILENCE]
    except KeyError as error:
        raise UserError(
            f"The built-in voice has no phone {quoted(error.args[0])}. "
            f"{remedy_for(error.args[0])}Choose from {' '.join(NAMES)}, {_REMEDY}"
        ) from None
    recorded = index()
    for place, (left, right) in enumerate(pairwise(names)):
        if f"{left}-{right}" not in recorded:
            raise UserError(
                f"The built-in voice cannot say {_junction(script, place)}: "
                f"it lacks that diphone. Avoid it, {_REMEDY}"
            )
    return names


def _junction(script: Script, place: int) -> str:
    if place == 0:
        return f"“{script[0].phone}” at the start"
    if place == len(script):
        return f"“{script[-1].phone}” at the end"
    return f"“{script[place - 1].phone}” followed by “{script[place].phone}”"
