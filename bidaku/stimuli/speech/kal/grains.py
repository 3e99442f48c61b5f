"""Three ways to lay recorded sound on a new time axis.

Each result has `MARGIN` samples before its time zero and after its end, where it fades to
nothing, so that neighbours are joined by adding them.
"""

from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bidaku.stimuli.speech.kal.recordings import MARGIN, Marks, around, recording

Wave = NDArray[np.float32]
Periods = tuple[float, ...]
"""The length of each new pulse, in samples."""

SOURCE_PERIOD = 176
"""The speaker's usual period. A wider grain would take in the next pulse, and echo."""
TRANSITION_PULSES = 3
JOIN_PULSES = 2
MAX_SHIFT = 12
NOISE_HOP = 48
SPLICE = 24
CACHED_LAYOUTS = 512

_OFFSETS = np.arange(-MARGIN, MARGIN)


def pulse_train(left: Marks, right: Marks, periods: Periods) -> Wave:
    """TD-PSOLA (Moulines & Charpentier, 1990): a two-period Hann grain at each new pulse.

    The phone starts as the recording at the marks `left`, and ends as the one at `right`.
    """
    marks = np.concatenate((left, right))
    marks[len(left) :] += best_shift(*around(marks[len(left) - 1 : len(left) + 1]))
    window, delays, positions = _layout(periods)
    grains = _blends(len(left), len(right), periods) @ around(marks) * window
    if delays is not None:
        grains = np.fft.irfft(np.fft.rfft(grains) * delays)
    return _overlap_add(grains, positions)


def noise(source: Marks, length: int) -> Wave:
    """Overlap-add in short hops from jittered places: regular ones would give the noise a pitch."""
    count = max(2, round(length / NOISE_HOP))
    random = np.random.default_rng([source[0], source[-1]])
    places = np.linspace(0, len(source) - 1, count) + random.uniform(-1, 1, count) * NOISE_HOP
    centres = source[np.clip(places, 0, len(source) - 1).astype(np.int64)]
    # Unrelated grains add in power, so the window is the square root of Hann's.
    grains = around(centres) * np.sqrt(_hann(length / count))
    return _overlap_add(grains, _positions(np.arange(count) * length // count))


def excerpt(start: int, length: int) -> Wave:
    """The recording as it is."""
    times = np.arange(-MARGIN, length + MARGIN)
    ramps = np.clip(np.minimum(times + SPLICE, length - times) / SPLICE, 0, 1)
    wave: Wave = (recording()[start + times] * ramps).astype(np.float32)
    return wave


def best_shift(reference: NDArray[np.number], other: NDArray[np.number]) -> int:
    """How far to move a mark for its pulse to line up with another. Out of line, blends cancel."""
    pulse = (reference * _hann(SOURCE_PERIOD))[MAX_SHIFT:-MAX_SHIFT]
    return int(np.correlate(other, pulse).argmax()) - MAX_SHIFT


class _Layout(NamedTuple):
    window: Wave
    delays: NDArray[np.complex64] | None
    """Moves each grain's spectrum by a part of a sample. Rounded places would sound rough."""
    positions: Marks


@lru_cache(CACHED_LAYOUTS)
def _layout(periods: Periods) -> _Layout:
    times = np.cumsum(periods) - periods
    starts = np.rint(times).astype(np.int64)
    turns = np.outer(times - starts, np.fft.rfftfreq(2 * MARGIN))
    delays = np.exp(-2j * np.pi * turns).astype(np.complex64) if turns.any() else None
    return _Layout(_hann(min(fmean(periods), SOURCE_PERIOD)), delays, _positions(starts))


@lru_cache(CACHED_LAYOUTS)
def _blends(left: int, right: int, periods: Periods) -> Wave:
    """How much of each recorded pulse (a column) goes into each new one (a row)."""
    places = _keep_transitions(left + right, periods)[:, None]
    share = ((places - left + 0.5) / (2 * JOIN_PULSES) + 0.5).clip(0, 1)

    def nearness(first: int, count: int) -> NDArray[np.float64]:
        """Between two marks, a blend of both. Beyond the ends, the nearest."""
        distances: NDArray[np.float64] = abs((places - first).clip(0, count - 1) - np.arange(count))
        return np.maximum(0, 1 - distances)

    halves = (1 - share) * nearness(0, left), share * nearness(left, right)
    return np.concatenate(halves, axis=1, dtype=np.float32)


def _keep_transitions(recorded: int, periods: Periods) -> NDArray[np.float64]:
    """For each new pulse, its place among the recorded ones. Only the middle changes speed."""
    last, new_last = recorded - 1, len(periods) - 1
    speed = fmean(periods) / SOURCE_PERIOD
    kept = min(TRANSITION_PULSES, last / 3, new_last * speed / 3)
    new_knots = (0, kept / speed, new_last - kept / speed, new_last)
    return np.interp(np.arange(len(periods)), new_knots, (0, kept, last - kept, last))


@lru_cache(CACHED_LAYOUTS)
def _hann(half_width: float) -> Wave:
    return (np.cos(np.clip(_OFFSETS / half_width, -1, 1) * (np.pi / 2)) ** 2).astype(np.float32)


def _positions(starts: Marks) -> Marks:
    """Where each sample of each grain goes."""
    return (starts[:, None] + (_OFFSETS + MARGIN)).ravel()


def _overlap_add(grains: NDArray[np.floating], positions: Marks) -> Wave:
    return np.bincount(positions, grains.ravel()).astype(np.float32)
