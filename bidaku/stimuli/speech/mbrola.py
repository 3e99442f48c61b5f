"""Speech from the MBROLA program (Dutoit et al., 1996), for other voices and languages."""

import io
import os
import re
import shutil
import subprocess
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

from bidaku.errors import UserError
from bidaku.language.phones import is_vowel
from bidaku.stimuli.speech.edges import FADE_OUT_MS, finish
from bidaku.stimuli.speech.prosody import Script, Segment, length_ms, pitch_at
from bidaku.stimuli.speech.sampa import symbol
from bidaku.stimuli.speech.sound import Sound
from bidaku.stimuli.speech.voice import Voice

VOICES_VARIABLE = "BIDAKU_MBROLA_VOICES"
VOICE_FOLDERS = ("/usr/share/mbrola", "/usr/local/share/mbrola")
SILENCE = "_"
PADDING_MS = 100
"""Silence on both sides, cut off afterwards: MBROLA's own length is a few milliseconds out."""
TIMEOUT_S = 120
PITCH_LAG_MS, HALF_SAMPLE = 9, 1 / 32_000
"""MBROLA follows a contour about this late, and rounds each period down to whole samples."""
AUDIBLE = 0.005
"""The quietest sample that counts as sound, as a share of the peak."""

# MBROLA cannot list a voice's diphones, so remember those that each voice has said.
_spoken: defaultdict[Path, set[tuple[str, str]]] = defaultdict(set)


def check(script: Script, voice: Voice) -> None:
    _program()
    if not _spoken[_database(voice)].issuperset(pairwise(_symbols(script, voice))):
        render(script, voice)


def render(script: Script, voice: Voice) -> Sound:
    command = [_program(), str(database := _database(voice)), "-", "-.au"]
    try:
        result = subprocess.run(
            command, input=pho(script, voice).encode(), capture_output=True, timeout=TIMEOUT_S
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise UserError(f"MBROLA could not be run: {error}. Check its installation.") from None
    if result.returncode:
        raise UserError(_explain(result, script, voice))
    sound = _trim(result.stdout, script)
    _spoken[database].update(pairwise(_symbols(script, voice)))
    return sound


def pho(script: Script, voice: Voice) -> str:
    """Write MBROLA's input. Silences get no pitch points, on which some voices abort."""
    lines = (f"{symbol(each.phone, voice)} {each.ms} {_pitch_points(each)}\n" for each in script)
    padding = f"{SILENCE} {PADDING_MS}\n"
    return padding + "".join(lines) + padding


def _pitch_points(segment: Segment) -> str:
    if not segment.contour:
        return f"0 {segment.start_hz:.2f} 100 {segment.end_hz:.2f}"
    # MBROLA interpolates in Hz, and a tone moves evenly in semitones.
    contour = tuple((ms - PITCH_LAG_MS, 1 / (1 / hz + HALF_SAMPLE)) for ms, hz in segment.contour)
    turns = (100 * ms / segment.ms for ms, _ in contour if 0 < ms < segment.ms)
    return " ".join(
        f"{percent:.4g} {pitch_at(contour, percent / 100 * segment.ms):.2f}"
        for percent in sorted({*range(0, 101, 10), *turns})
    )


def _symbols(script: Script, voice: Voice) -> list[str]:
    return [SILENCE, *(symbol(segment.phone, voice) for segment in script), SILENCE]


def _program() -> str:
    if program := shutil.which("mbrola"):
        return program
    raise UserError(
        "The voice has `engine: mbrola`, but the mbrola program is not installed. "
        "Install it (on Debian, the package mbrola, in contrib), use `engine: kal`, or record "
        "the syllables yourself (`voice.recordings`)."
    )


def _database(voice: Voice) -> Path:
    name = voice.mbrola_voice
    folders = [chosen] if (chosen := os.environ.get(VOICES_VARIABLE)) else VOICE_FOLDERS
    for folder in folders:
        for path in (Path(folder, name, name), Path(folder, name)):
            if path.is_file():
                return path.absolute()
    raise UserError(
        f"The MBROLA voice {name} is not in {' or '.join(folders)}. Install it (on Debian, the "
        f"package mbrola-{name}, in non-free), or set {VOICES_VARIABLE} to the folder of voices."
    )


def _explain(result: subprocess.CompletedProcess[bytes], script: Script, voice: Voice) -> str:
    message = result.stderr.decode(errors="replace").strip()
    if unknown := re.search(r"recovery for (\S+) segment", message):
        names = ["silence", *(f"“{segment.phone}”" for segment in script), "silence"]
        for pair, (left, right) in zip(
            pairwise(_symbols(script, voice)), pairwise(names), strict=True
        ):
            if "-".join(pair) == unknown[1]:
                return (
                    f"The MBROLA voice {voice.mbrola_voice} cannot say {left} followed by {right} "
                    f"(its diphone {unknown[1]}). Change the phones or the voice, or give the "
                    "voice's own symbols under `mbrola_phones`."
                )
    return f"MBROLA failed with exit status {result.returncode}: {message:.200}"


def _trim(audio: bytes, script: Script) -> Sound:
    try:
        samples, rate = soundfile.read(io.BytesIO(audio), dtype="int16")
    except soundfile.LibsndfileError:
        raise UserError("MBROLA gave no audio. Check its installation.") from None
    start, count = PADDING_MS * rate // 1000, round(length_ms(script) * rate / 1000)
    if len(samples) < start + count:
        raise UserError("MBROLA stopped before the end of the text. Check its installation.")
    wave = samples.astype(np.float32)
    if not is_vowel(script[-1].phone):
        start += _late_samples(wave[start:], count, rate)
    return finish(wave[start : start + count], rate)


def _late_samples(wave: NDArray[np.float32], count: int, rate: int) -> int:
    """Return how much opening silence to drop, if a burst comes after the first `count` samples.

    us3 runs some 35 ms late, which puts a final stop's burst wholly past the end.
    """
    fade = FADE_OUT_MS * rate // 1000
    hiss = np.diff(wave[max(0, count - 3 * fade) :], 2) ** 2
    if hiss[2 * fade :].sum() <= hiss[: 2 * fade].sum():
        return 0
    audible = np.flatnonzero(abs(wave) > AUDIBLE * abs(wave).max())
    return int(np.clip(audible[-1] + fade - count, 0, min(audible[0], len(wave) - count)))
