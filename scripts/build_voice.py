"""Rebuild the built-in voice's diphone bank from Debian's festvox-kallpc16k.

    apt-get download festvox-kallpc16k && dpkg -x festvox-kallpc16k_*.deb unpacked
    python scripts/build_voice.py $(find unpacked -name kallpc16k.group)

The source holds each diphone as an LPC residual. This decodes them to waveforms and writes them
end to end, with an index. Each line of the index has a diphone's name and first sample; from
there, its burst and the end of its first phone; how many marks that phone has; and the marks.
"""

import argparse
import io
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray
from scipy.signal import butter, lfilter, lfiltic, sosfiltfilt

from bidaku.stimuli.speech.kal.inventory import (
    AFFRICATES,
    INDEX_FILE,
    PLOSIVES,
    RATE,
    RECORDINGS_FILE,
    SILENCE,
    VOWELS,
)
from bidaku.stimuli.speech.kal.overlap_add import SOURCE_PERIOD, best_shift
from bidaku.stimuli.speech.kal.recordings import MARGIN, Marks
from bidaku.stimuli.speech.kal.sources import VOWEL_RMS

Floats = NDArray[np.float64]
Recorded = tuple[int, Marks, Floats]
"""The number of a diphone's middle pitch mark, its marks and its waveform."""

STOPS = PLOSIVES | AFFRICATES
SONORANTS = VOWELS | {"m", "n", "ng", "l", "r", "w", "y"}
SIBILANTS = AFFRICATES | {"s", "z", "sh", "zh"}
APPROXIMANTS = {"w", "y", "r", "l"}

HEADER_END = b"EST_Header_End\n"
COLUMNS_BEFORE_CHANNELS = 2  # the pitch mark's time and a flag

VOICING_BAND = butter(4, 900, fs=RATE, output="sos")
OPENNESS_BAND = butter(2, (450, 1500), "bandpass", fs=RATE, output="sos")
HISS_BAND = butter(4, 2000, "highpass", fs=RATE, output="sos")
# Shares of a nearby peak or vowel amplitude.
AUDIBLE = 0.15
VOICE_ONSET = 0.45
VOICE_OFFSET = 0.35
BURST = 0.25
HISS_ONSET = 0.35
HISS_OFFSET = 0.65
# In samples.
SETTLING = 80
BEFORE_BURST = 16
BEFORE_PULSE = 48

CONSONANT_GAIN = 1.5
MAX_GAIN = 5
# Against a vowel; for a sibilant, at its loudest.
# Near the speaker's medians, but louder where his hiss was brief or weak.
LEVELS_DB = dict.fromkeys(VOWELS, 0) | {
    "m": -7, "n": -6, "ng": -6, "l": -2, "r": -1, "w": -6, "y": -4,
    "s": -7, "sh": -4, "ch": -4, "z": -10, "zh": -9, "jh": -9,
}  # fmt: skip


def read_header(source: io.BytesIO) -> dict[str, str]:
    lines = (line.decode().strip().partition(" ") for line in iter(source.readline, HEADER_END))
    return {key: value for key, _, value in lines}


def read_track(source: io.BytesIO) -> NDArray[np.float32]:
    header = read_header(source)
    frames, columns = int(header["NumFrames"]), int(header["NumChannels"]) + COLUMNS_BEFORE_CHANNELS
    dtype = "<f4" if header["ByteOrder"] == "01" else ">f4"
    return np.frombuffer(source.read(4 * frames * columns), dtype).reshape(frames, columns)


def read_residual(source: io.BytesIO) -> Floats:
    start = source.read(12)
    header_size, data_size = np.frombuffer(start[4:], ">u4").tolist()
    block = start + source.read(header_size + data_size - len(start))
    residual: Floats = soundfile.read(io.BytesIO(block))[0]
    return residual


def decode(residual: Floats, marks: Marks, predictors: NDArray[np.float32]) -> Floats:
    """Pass the residual through each frame's all-pole filter, switching midway between marks."""
    wave = np.zeros_like(residual)
    edges = [0, *((marks[:-1] + marks[1:]) // 2), len(residual)]
    for (start, stop), predictor in zip(pairwise(edges), predictors, strict=True):
        poles = np.concatenate(([1.0], -predictor))
        state = lfiltic([1.0], poles, wave[:start][::-1][: len(predictor)])
        wave[start:stop] = lfilter([1.0], poles, residual[start:stop], zi=state)[0]
    return wave


def read_diphones(group: Path) -> Iterator[tuple[str, Recorded]]:
    source = io.BytesIO(group.read_bytes())
    entries = [source.readline().split() for _ in range(int(read_header(source)["NumEntries"]))]
    base = source.tell()
    for name, track_offset, signal_offset, middle in entries:
        source.seek(base + int(track_offset))
        track = read_track(source)
        source.seek(base + int(signal_offset))
        marks = np.rint(track[:, 0] * RATE).astype(np.int64)
        predictors = track[:, COLUMNS_BEFORE_CHANNELS + 1 :]  # the first channel is a gain
        yield name.decode(), (int(middle), marks, decode(read_residual(source), marks, predictors))


def pulse_levels(wave: Floats, marks: Marks) -> Floats:
    """The RMS amplitude of the period after each mark."""
    return np.array([wave[max(0, mark - 16) : mark + 128].std() for mark in marks])


def find_boundary(first: str, second: str, middle: int, marks: Marks, wave: Floats) -> int:
    """The number of the second phone's first mark.

    The source's own boundary is often two periods early, which would put a stop's aspiration
    into the vowel, and the vowel's last pulses into a fricative.
    """
    voicing = pulse_levels(sosfiltfilt(VOICING_BAND, wave), marks)
    levels = pulse_levels(wave, marks)
    if first == SILENCE and second in STOPS:
        boundary = middle
    elif first == SILENCE:
        boundary = int(np.argmax(levels > AUDIBLE * levels.max()))
    elif second == SILENCE:
        boundary = np.flatnonzero(levels > AUDIBLE * levels.max())[-1] + 1
    elif first not in SONORANTS and second in SONORANTS:
        quiet = np.flatnonzero(voicing[: middle + 4] < VOICE_ONSET * np.median(voicing[-4:]))
        boundary = max(middle - 1, quiet[-1] + 1) if len(quiet) else middle
    elif first in SONORANTS and second not in SONORANTS:
        quiet = np.flatnonzero(voicing[middle:] < VOICE_OFFSET * voicing[:middle].max())
        boundary = middle + (min(quiet[0], 3) if len(quiet) else 1)
        if second in SIBILANTS - STOPS and boundary < len(marks) - 2:
            hiss = pulse_levels(sosfiltfilt(HISS_BAND, wave), marks[boundary:])
            boundary += int(hiss[0] < HISS_ONSET * hiss.max())
    else:
        boundary = middle
    return int(np.clip(boundary, 1, len(marks) - 1))


def align(marks: Marks, wave: Floats) -> None:
    """Move each mark, in place, to the same point in its pulse as the one before."""
    padded = np.pad(wave, 2 * MARGIN)[MARGIN:]
    for number in range(1, len(marks)):
        pulses = (padded[mark : mark + 2 * MARGIN] for mark in marks[number - 1 : number + 1])
        marks[number] += best_shift(*pulses)


def find_release(wave: Floats, boundary: int) -> int:
    """Where a stop's burst starts: the first sharp change in the waveform."""
    change = np.abs(np.diff(wave[: max(boundary - BEFORE_PULSE, 2 * SETTLING)], 2))
    change[:SETTLING] = 0
    return max(0, int(np.argmax(change > BURST * change.max())) - BEFORE_BURST)


def find_end(first: str, second: str, wave: Floats, start: int, boundary: int) -> int:
    """Where the first phone ends. For a sibilant, the breath before the voice starts is left out.

    Squeezed along with the hiss, it leaves what sounds like an aspirated /t/.
    """
    if first not in SIBILANTS or second not in SONORANTS:
        return boundary
    power = np.convolve(sosfiltfilt(HISS_BAND, wave) ** 2, np.hanning(161), "same")[start:boundary]
    return start + int(np.flatnonzero(power > HISS_OFFSET**2 * np.percentile(power, 80))[-1]) + 1


def find_constriction(marks: Marks, wave: Floats) -> int:
    """The number of a glide's or liquid's most closed pulse, where its first formant is lowest."""
    return int(np.argmin(pulse_levels(sosfiltfilt(OPENNESS_BAND, wave), marks)))


def own_gain(phone: str, outwards: Marks, wave: Floats) -> float:
    """What brings half a phone, with its marks from its middle outwards, to its usual level."""
    if phone in SIBILANTS:
        level = pulse_levels(sosfiltfilt(HISS_BAND, wave), outwards).max()
    else:
        level = pulse_levels(wave, outwards[:3]).mean()
    return min(float(VOWEL_RMS / 2**15 * 10 ** (LEVELS_DB[phone] / 20) / level), MAX_GAIN)


def levelled(first: str, second: str, marks: Marks, boundary: int, wave: Floats) -> Floats:
    """Each phone at its own level, so that its halves from two recordings match.

    One gain for the whole diphone would leave /s/ 20 dB louder beside /u/ than beside /a/.
    """
    halves = (first, marks[:boundary]), (second, marks[boundary:][::-1])
    # A stop that comes second is only a closure.
    gains = {
        side: own_gain(phone, half, wave)
        for side, (phone, half) in enumerate(halves)
        if phone in LEVELS_DB and not (side and phone in STOPS)
    }
    vowels = [gains[side] for side, phone in enumerate((first, second)) if phone in VOWELS]
    other = vowels[0] if vowels else CONSONANT_GAIN
    logs = np.log([gains.get(side, other) for side in (0, 1)])
    span = gain_change(first, second, marks, marks[boundary])
    curve: Floats = np.exp(np.interp(np.arange(len(wave)), span, logs))
    return wave * curve


def gain_change(first: str, second: str, marks: Marks, edge: int) -> tuple[int, int]:
    """Where one phone's gain gives way to the next's: slowly in a sonorant, quickly in noise."""
    if second not in SONORANTS:
        return edge - SOURCE_PERIOD // 2, edge + SOURCE_PERIOD // 2
    if first not in SONORANTS:
        return edge - SOURCE_PERIOD, edge
    start = edge - SOURCE_PERIOD if first in VOWELS else marks[0]
    return start, edge + SOURCE_PERIOD if second in VOWELS else marks[-1]


def build(group: Path, folder: Path) -> None:
    # Clusters, named like `s_-_t`, sort first and are the better recordings of those two phones.
    by_name: dict[str, Recorded] = {}
    for name, diphone in sorted(read_diphones(group), key=lambda entry: "_" not in entry[0]):
        by_name.setdefault(name.replace("_", ""), diphone)
    gap = np.zeros(2 * MARGIN)
    lines, waves, start = [], [gap], len(gap)
    for name, (middle, marks, wave) in sorted(by_name.items()):
        first, second = name.split("-")
        boundary = find_boundary(first, second, middle, marks, wave)
        if first in VOWELS and second in APPROXIMANTS:
            # Many of these run on into the next vowel, which would open the consonant midway.
            marks = marks[: boundary + max(2, find_constriction(marks[boundary:], wave) + 1)]
        # From each phone's middle outwards, since that is where two recordings must meet.
        for phone, half in ((first, marks[:boundary]), (second, marks[boundary:][::-1])):
            if phone in SONORANTS:
                align(half, wave)
        release = find_release(wave, marks[boundary]) if first in STOPS else 0
        end = find_end(first, second, wave, max(release, marks[0]), marks[boundary])
        lines.append(" ".join(map(str, (name, start, release, end, boundary, *marks))) + "\n")
        waves += [levelled(first, second, marks, boundary, wave), gap]
        start += len(wave) + len(gap)
    recordings = np.concatenate(waves)
    soundfile.write(folder / RECORDINGS_FILE.name, recordings, RATE, "PCM_16", compression_level=1)
    (folder / INDEX_FILE.name).write_text("".join(lines), "ascii")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("group", type=Path, help="the file kallpc16k.group")
    parser.add_argument("--out", type=Path, default=INDEX_FILE.parent, help="an existing folder")
    arguments = parser.parse_args()
    build(arguments.group, arguments.out)
