"""Measures of a sound that know nothing of how it was made."""

from functools import cache

import numpy as np
from scipy.signal import butter, sosfiltfilt


@cache
def _filter(hz, kind, rate):
    return butter(4, hz, kind, fs=rate, output="sos")


def pitch_hz(samples, rate, ms, lowest=55, highest=450):
    """The pitch at one moment: the lag at which the wave before it best matches the wave after."""
    wave = sosfiltfilt(_filter(900, "lowpass", rate), samples.astype(float))
    centre, lags, scores = round(ms * rate / 1000), range(rate // highest, rate // lowest), []
    for lag in lags:
        size = max(lag, rate // 100)
        start = centre - (size + lag) // 2
        one, other = wave[start : start + size], wave[start + lag : start + lag + size]
        scores.append(one @ other / np.sqrt((one @ one) * (other @ other) + 1e-9))
    peaks = [n for n in range(1, len(lags) - 1) if scores[n - 1] < scores[n] >= scores[n + 1]]
    best = next(n for n in peaks if scores[n] > max(scores[m] for m in peaks) - 0.1)
    before, peak, after = scores[best - 1 : best + 2]
    return rate / (lags[best] + (before - after) / (2 * (before - 2 * peak + after)))


def cents(hz, reference):
    return 1200 * np.log2(hz / reference)


def vot_ms(samples, rate):
    """In a syllable that starts with a stop: from the first noise to the first low sound."""
    wave = samples.astype(float)
    hiss, hum = (
        abs(sosfiltfilt(_filter(hz, kind, rate), wave))
        for hz, kind in ((1000, "highpass"), (400, "lowpass"))
    )
    burst, voicing = (np.argmax(x > 0.04 * abs(wave).max()) for x in (hiss, hum))
    return 1000 * (voicing - burst) / rate
