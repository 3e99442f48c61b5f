"""Turns text into a script: the phones to say, each with its length, pitch and loudness.

With no stress, pitch and loudness are level. With stress, the stressed vowel is 4 semitones higher,
4 dB louder than the others and `stress_lengthening` times as long, and a word's last vowel falls to
3 semitones below the voice's pitch. A syllable's tone replaces whatever pitch it would have had.
"""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, pairwise, takewhile
from typing import NamedTuple

from bidaku.errors import UserError
from bidaku.language.marks import unenclosed
from bidaku.language.phones import (
    HALF_LENGTH,
    LENGTH,
    STRESS,
    is_vowel,
    normalise,
    without_stress,
    without_voice,
)
from bidaku.language.segmentation import Segmentation, Units
from bidaku.stimuli.speech.tones import MIDDLE_LEVEL, require_one_tone, split_tone
from bidaku.stimuli.speech.voice import Voice
from bidaku.stimuli.speech.voice_marks import PLOSIVES, marks_of, starts_with_stop, voice_of

MAX_CHARACTERS = 50_000
MAX_MINUTES = 30

STRESS_RISE = 2 ** (4 / 12)
FINAL_FALL = 2 ** (-3 / 12)
UNSTRESSED_GAIN = 10 ** (-4 / 20)
LENGTH_RATIO = 2
LEAST_VOICED_MS, LEAST_CLOSURE_MS = 40, 20
_SONORANTS = frozenset("mnɲŋlrɹwj")

Contour = tuple[tuple[float, float], ...]
"""Pitch targets, as ms from a segment's start and Hz. They may lie outside the segment."""


class Segment(NamedTuple):
    phone: str
    ms: int
    start_hz: float
    end_hz: float
    gain: float = 1.0
    contour: Contour = ()
    """Without one, the pitch goes straight from `start_hz` to `end_hz`."""
    vot_ms: int | None = None


Script = list[Segment]


def write_script(text: str, voice: Voice) -> Script:
    return [segment for word in syllable_scripts(text, voice) for each in word for segment in each]


def syllable_scripts(text: str, voice: Voice) -> list[list[Script]]:
    """Return the script of each syllable of each word."""
    if (characters := len(without_voice(text))) > MAX_CHARACTERS:
        raise UserError(
            f"The text has {characters:,} characters, and at most {MAX_CHARACTERS:,} can be "
            "spoken at once. Split it into shorter parts."
        )
    words = spoken_form(text).words
    scripts = {word: _word(word, voice) for word in dict.fromkeys(words)}
    lengths = {word: sum(map(length_ms, script)) for word, script in scripts.items()}
    if (minutes := sum(map(lengths.__getitem__, words)) / 60_000) > MAX_MINUTES:
        raise UserError(
            f"The text would last {minutes:.1f} minutes, and at most {MAX_MINUTES} can be "
            "spoken at once. Split it into shorter parts."
        )
    return [scripts[word] for word in words]


def spoken_form(text: str) -> Segmentation:
    return Segmentation.parse(normalise(unenclosed(text.strip())))


def length_ms(script: Script) -> int:
    return sum(segment.ms for segment in script)


def quoted(phone: str) -> str:
    """Quote a phone for a message, naming its letter, which may be invisible or look like IPA's."""
    if phone.isascii() and phone.isalpha():
        return f"“{phone}”"
    shown = "".join(filter(str.isprintable, phone[:8]))
    names = (unicodedata.name(char, f"U+{ord(char):04X}").lower() for char in phone[:3])
    return f"“{shown}” ({', '.join(names)})"


@lru_cache(maxsize=4096)
def _word(word: Units, voice: Voice) -> list[Script]:
    voices = [voice_of(each, voice) if "=" in each else voice for each in word]
    levelled = list(map(_level, word, voices))
    segments = [segment for syllable, _ in levelled for segment in syllable]
    if voices[0].is_stressed:
        segments = list(_stressed(word, segments, voices[0]))
    elif voices[0].stress == "none" and without_stress(written := ".".join(word)) != written:
        raise UserError(
            f"“{written:.60}” has a stress mark, but the voice has `stress: none`. "
            "Remove the mark, or set `stress: initial` or `stress: ignored`."
        )
    scripts, rest = [], iter(segments)
    for place, (level, tone) in enumerate(levelled):
        script, own = list(islice(rest, len(level))), voices[place]
        if tone:
            script = _with_tone(word[place], script, tone, own)
        if own.vot_ms is not None and (
            "vot_ms" in marks_of(word[place]) or (not place and starts_with_stop(word[0]))
        ):
            script[0] = _with_vot(word[place], script, own.vot_ms)
        scripts.append(script)
    return scripts


@lru_cache(maxsize=4096)
def _level(syllable: str, voice: Voice) -> tuple[Script, tuple[int, ...]]:
    """Return a syllable's segments at the voice's pitch, and the levels of its tone."""
    own = set(map(normalise, voice.mbrola_phones))
    # An accent that the study gives a symbol of its own is no tone.
    split = [(x, ()) if x in own else split_tone(x) for x in voice.phones(syllable)]
    tone = tuple(level for _, levels in split for level in levels)
    toneless = [phone for phone, _ in split if phone]
    # An accent in the middle of a diphthong has kept its letters apart.
    if tone and len(whole := voice.phones("".join(toneless))) < len(toneless):
        toneless = list(whole)
    segments = []
    for phone in toneless:
        has_own_length = voice.engine == "mbrola" and (phone in own or not voice.is_american)
        ratio = voice.length_ratio or (1 if has_own_length else LENGTH_RATIO)
        marks = phone.count(LENGTH) + phone.count(HALF_LENGTH) / 2
        ms = voice.vowel_ms if is_vowel(phone) else voice.consonant_ms
        said = phone if has_own_length else phone.replace(LENGTH, "")
        said = said.replace(HALF_LENGTH, "") or phone
        ms = round(ms * (1 + marks * (ratio - 1)))
        segments.append(Segment(said, ms, voice.pitch_hz, voice.pitch_hz))
    if not segments and (tone or "=" in syllable):
        raise UserError(f"“{syllable:.60}” has no phones. Put it at the end of its syllable.")
    return segments, tone


def _with_tone(syllable: str, script: Script, tone: tuple[int, ...], voice: Voice) -> Script:
    """Spread a tone's levels evenly over the vowel and any sonorants that follow it."""
    require_one_tone(syllable, tone)
    targets = [
        voice.pitch_hz * 2 ** ((level - MIDDLE_LEVEL) * voice.tone_semitones / 12) for level in tone
    ]
    first = next((n for n, each in enumerate(script) if is_vowel(each.phone)), 0)
    bearing = takewhile(lambda x: is_vowel(x.phone) or x.phone in _SONORANTS, script[first + 1 :])
    span = script[first].ms + length_ms(list(bearing))
    contour = tuple((span * n / max(1, len(tone) - 1), hz) for n, hz in enumerate(targets))
    toned, start = [], -length_ms(script[:first])
    for segment in script:
        own = tuple((ms - start, hz) for ms, hz in contour)
        ends = pitch_at(own, 0), pitch_at(own, segment.ms)
        toned.append(segment._replace(start_hz=ends[0], end_hz=ends[1], contour=own))
        start += segment.ms
    return toned


def pitch_at(contour: Contour, ms: float) -> float:
    """Interpolate in semitones. Beyond its ends, a contour is level."""
    for (start, low), (end, high) in pairwise(contour):
        if ms < end:
            return float(low * (high / low) ** (max(0, ms - start) / (end - start)))
    return contour[-1][1]


def _with_vot(syllable: str, script: Script, vot_ms: int) -> Segment:
    stop, *rest = script
    if stop.phone not in PLOSIVES or not rest or not is_vowel(rest[0].phone):
        problem = "does not start with p, b, t, d, k or g and then a vowel. Leave it blank there"
    elif vot_ms > rest[0].ms - LEAST_VOICED_MS:
        problem = f"has too short a vowel. Raise `vowel_ms` to {vot_ms + LEAST_VOICED_MS}"
    elif -vot_ms > stop.ms - LEAST_CLOSURE_MS:
        problem = f"has too short a closure. Raise `consonant_ms` to {LEAST_CLOSURE_MS - vot_ms}"
    else:
        return stop._replace(vot_ms=vot_ms)
    raise UserError(f"For `vot_ms: {vot_ms}`, “{without_voice(syllable):.60}” {problem}.")


def _stressed(word: Units, segments: Script, voice: Voice) -> Iterator[Segment]:
    """Yield a stressed word's segments. Over consonants, pitch glides from vowel to vowel."""
    stressed = _stressed_vowel(word, voice)
    vowels = [place for place, segment in enumerate(segments) if is_vowel(segment.phone)]
    for place in vowels:
        phone, ms, hz, *_ = segments[place]
        gain = UNSTRESSED_GAIN
        if place == stressed:
            ms, hz, gain = round(ms * voice.stress_lengthening), hz * STRESS_RISE, 1.0
        end_hz = segments[place].end_hz * FINAL_FALL if place == vowels[-1] else hz
        segments[place] = Segment(phone, ms, hz, end_hz, gain)

    start = 0
    for place in vowels:
        vowel = segments[place]
        hz = segments[start - 1].end_hz if start else vowel.start_hz
        step = (vowel.start_hz - hz) / max(1, place - start)
        for number, onset in enumerate(segments[start:place]):
            from_hz = hz + number * step
            yield onset._replace(start_hz=from_hz, end_hz=from_hz + step, gain=vowel.gain)
        yield vowel
        start = place + 1
    for coda in segments[start:]:
        yield coda._replace(start_hz=vowel.end_hz, end_hz=vowel.end_hz, gain=vowel.gain)


def _stressed_vowel(word: Units, voice: Voice) -> int:
    """Return the stressed vowel's index among the word's phones. Secondary stress is ignored."""
    written = ".".join(word)
    marked = [number for number, syllable in enumerate(word) if syllable.startswith(STRESS)]
    if written.count(STRESS) > min(1, len(marked)):
        raise UserError(
            f"“{written:.60}” has a misplaced stress mark. "
            "A word takes one, at the start of a syllable: bi.ˈda.ku"
        )
    stressed = marked[0] if marked else 0 if voice.stress == "initial" else len(word) - 1
    before = sum(len(_level(syllable, voice)[0]) for syllable in word[:stressed])
    segments = enumerate(_level(word[stressed], voice)[0], before)
    vowels = [place for place, segment in segments if is_vowel(segment.phone)]
    if not vowels:
        raise UserError(f"The stressed syllable of “{written:.60}” has no vowel. Add one.")
    # A form that lacks its dots has several syllables here.
    nuclei = [place for place in vowels if place - 1 not in vowels]
    return nuclei[-1 if voice.stress == "final" and not marked else 0]
