import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise, product

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from bidaku.errors import UserError
from bidaku.stimuli.speech import (
    SOUND_CHECK_VOICE,
    SOUND_CHECK_WORDS,
    Voice,
    check_speakable,
    speak,
)
from bidaku.stimuli.speech.edges import finish
from bidaku.stimuli.speech.kal.inventory import NAMES, index

CONSONANTS = [*"pbtdkgfvszʃmnlrwjh", "tʃ", "dʒ"]
SYLLABLES = [consonant + vowel for consonant in CONSONANTS for vowel in "aeiou"]
STREAM = np.random.default_rng(0).permutation(SYLLABLES).tolist()
RATE = 16_000
ONSET = 80 * 16


def slots(syllables, **settings):
    """One row of samples for each syllable."""
    sound = speak(".".join(syllables), Voice(**settings))
    return sound.samples.astype(float).reshape(len(syllables), -1)


def autocorrelation(wave, upsampling=8):
    window = np.hanning(len(wave))
    signal, taper = (
        np.fft.irfft(abs(np.fft.rfft(part, 8192)) ** 2, 8192 * upsampling)[: 400 * upsampling]
        for part in (wave * window, window)
    )
    return np.arange(len(signal)) / upsampling, signal / signal[0] / (taper / taper[0])


def cents_from(hz, wave):
    lags, strength = autocorrelation(wave)
    near = (lags > RATE / hz / 1.4) & (lags < RATE / hz * 1.4)
    return 1200 * np.log2(RATE / lags[near][strength[near].argmax()] / hz)


def decibels(wave):
    return 20 * np.log10(wave.std(axis=-1))


@given(
    st.lists(st.sampled_from(SYLLABLES), min_size=1, max_size=5),
    st.floats(60, 300),
    st.integers(20, 500),
    st.integers(40, 1000),
)
def test_length_is_exact_and_nothing_clips_or_clicks(syllables, hz, consonant_ms, vowel_ms):
    voice = Voice(pitch_hz=hz, consonant_ms=consonant_ms, vowel_ms=vowel_ms)
    sound = speak(".".join(syllables), voice)
    assert sound.duration_ms == len(syllables) * (consonant_ms + vowel_ms)
    assert 1000 < abs(sound.samples.astype(int)).max() < 32_767
    assert abs(sound.samples[[0, 1, -2, -1]]).max() < 20


@pytest.mark.parametrize("hz", [60, 83, 100, 137.5, 220, 300])
def test_every_vowel_is_within_ten_cents_of_the_pitch(hz):
    assert max(abs(cents_from(hz, row[ONSET:])) for row in slots(STREAM, pitch_hz=hz)) < 10


def test_pitch_holds_across_phones_that_are_not_whole_periods_long():
    wave = speak("ma.na.la.ma", Voice(pitch_hz=117)).samples.astype(float)
    for edge in (4000, 5280, 8000, 9280):
        assert abs(cents_from(117, wave[edge - 1000 : edge + 1000])) < 10


def test_vowels_are_equally_loud():
    assert np.ptp(decibels(slots(STREAM)[:, ONSET:])) < 1


@pytest.mark.parametrize("vowel", "aeiou")
def test_last_vowel_does_not_fade(vowel):
    last = slots(["ba", f"d{vowel}"])[-1, ONSET:]
    assert decibels(last[-960:-320]) > decibels(last) - 4


@pytest.mark.parametrize("consonant", ["s", "ʃ", "t", "tʃ"])
def test_voicing_starts_with_the_vowel(consonant):
    for row in slots([consonant + vowel for vowel in "aeiou"]):
        voicing = np.convolve(row, np.hanning(33), "same")
        onset = np.argmax(abs(voicing[320:]) > 0.3 * abs(voicing).max()) + 320
        assert abs(onset - ONSET) <= 12 * 16


@pytest.mark.parametrize("consonant", ["s", "ʃ", "f"])
def test_stretched_frication_does_not_buzz(consonant):
    frication = slots(["ba", f"{consonant}a"], consonant_ms=400)[1, 800:5600]
    lags, strength = autocorrelation(np.diff(frication))
    assert strength[lags > 40].max() < 0.3


def band(wave, low, high):
    hz = np.fft.rfftfreq(wave.shape[-1], 1 / RATE)
    return np.fft.irfft(np.fft.rfft(wave) * ((low <= hz) & (hz < high)))


def between_vowels(consonant, **settings):
    """The consonant's time, for each pair of vowels around it."""
    pairs = product("aeiou", repeat=2)
    rows = [slots([f"b{left}", consonant + right], **settings)[1] for left, right in pairs]
    return np.array(rows)[:, :ONSET]


def against_vowel(wave):
    return decibels(wave) - decibels(slots(["ba"])[0, ONSET:])


@pytest.mark.parametrize("consonant", ["s", "z", "ʃ", "tʃ", "dʒ"])
def test_sibilants_are_as_loud_beside_any_vowel_and_hiss_until_it(consonant):
    hiss = band(between_vowels(consonant), 2000, 8000)
    assert np.ptp(decibels(hiss)) < 7
    assert -18 < against_vowel(hiss).mean() < -3
    assert np.median(decibels(hiss[:, -320:-80]) - decibels(hiss)) > -3


@pytest.mark.parametrize("consonant", ["s", "z", "ʃ"])
def test_hiss_keeps_out_of_the_vowel_before(consonant):
    rows = slots([f"{consonant}{vowel}" for vowel in "aeiou"])
    hiss = band(rows, 5000, 8000)
    assert (decibels(hiss[:-1, -640:-320]) < decibels(hiss[1:, :ONSET]) - 10).all()


@pytest.mark.parametrize("consonant", ["tʃ", "k"])
def test_a_voiceless_stop_has_a_closure(consonant):
    closures = between_vowels(consonant)[:, 200:290]
    assert closures.std(axis=1).mean() < 0.1 * slots(["ba"])[0, ONSET:].std()


@pytest.mark.parametrize(("consonant", "burst_ms"), [("t", 32), ("tʃ", 20)])
def test_a_stop_is_released_with_a_burst(consonant, burst_ms):
    burst = between_vowels(consonant)[:, burst_ms * 16 : (burst_ms + 6) * 16]
    assert burst.std(axis=1).mean() > 0.05 * slots(["ba"])[0, ONSET:].std()


def test_an_unstressed_syllable_s_consonant_is_quieter_too():
    plain = slots(["ba", "sa"])[1, 400:1000]
    weak = speak("ba.sa", Voice(stress="initial", stress_lengthening=1)).samples[4400:5000]
    assert decibels(plain) - decibels(weak.astype(float)) == pytest.approx(4, abs=0.1)


def test_pulses_keep_their_rhythm_through_phones_and_between_samples():
    wave = slots(["na"] * 8, pitch_hz=RATE / 130.5).ravel()
    power = abs(np.fft.rfft(wave * np.hanning(len(wave)))) ** 2
    harmonic = np.fft.rfftfreq(len(wave)) * 130.5
    # Pulses rounded to whole samples would alternate, and sound halfway between the harmonics.
    from_harmonic, high = abs(harmonic - harmonic.round()), harmonic > 15
    assert power[from_harmonic < 0.15].sum() > 0.85 * power.sum()
    assert power[high & (from_harmonic > 0.4)].sum() < 0.02 * power[high].sum()


def test_a_sound_too_loud_for_16_bits_is_clipped_and_not_wrapped():
    assert finish(np.full(1000, 40_000, np.float32), RATE).samples[500] == 32_767


@pytest.mark.parametrize(("voiced", "voiceless"), [("z", "s"), ("ʒ", "ʃ"), ("dʒ", "tʃ")])
def test_voiced_sibilants_hum_at_the_pitch(voiced, voiceless):
    hum, breath = (band(between_vowels(each)[:, 320:960], 0, 400) for each in (voiced, voiceless))
    assert decibels(hum).min() > np.median(decibels(breath)) + 6
    long = slots(["ba", f"{voiced}a"], consonant_ms=300, pitch_hz=123)[1, 800:4000]
    assert abs(cents_from(123, band(long, 0, 700))) < 10


@pytest.mark.parametrize("glide", "wj")
def test_a_glide_stays_closed_in_its_middle(glide):
    openness = band(between_vowels(glide), 450, 1500)
    assert against_vowel(openness[:, 480:800]).mean() < -15


def test_word_boundaries_make_no_sound():
    texts = ["bi.da ku.pas.tro", "bi da.ku pa.stro", "bidakupastro"]
    assert len({speak(text, Voice(pitch_hz=113)).wav() for text in texts}) == 1


@pytest.mark.parametrize(("text", "stressed"), [("ka.ka.ka", 0), ("ka.ˈka.ka", 1)])
def test_stressed_vowel_is_higher_longer_and_louder(text, stressed):
    sound = speak(text, Voice(stress="initial", vowel_ms=160))
    lengths = [80, 160] * 3
    lengths[2 * stressed + 1] = 200
    assert sound.duration_ms == sum(lengths)
    vowels = np.split(sound.samples.astype(float), np.cumsum(lengths) * 16)[1::2]
    assert cents_from(100, vowels[stressed]) == pytest.approx(400, abs=10)
    assert cents_from(100, vowels[1 - stressed]) == pytest.approx(0, abs=10)
    assert cents_from(100, vowels[2]) < -50
    assert decibels(vowels[stressed]) - decibels(vowels[2]) == pytest.approx(4, abs=1)


def test_every_recorded_diphone_can_be_spoken():
    phones = {name: phone for phone, name in NAMES.items()} | {"pau": ""}
    voice = Voice(consonant_ms=30, vowel_ms=40)
    for name in index().keys() - {"pau-pau"}:
        first, second = name.split("-")
        spoken = ["ə"] * (first != "pau") + [phones[first], phones[second]]
        spoken += ["ə"] * (second != "pau")
        sound = speak(" ".join(spoken), voice)
        assert 1000 < abs(sound.samples.astype(int)).max() < 32_767, name


def test_every_junction_of_open_syllables_is_speakable():
    for first, second in pairwise(f"{v}{c}{v}" for c in CONSONANTS for v in "aeiou"):
        check_speakable(f"{first[1:]}.{second}", Voice())


@pytest.mark.parametrize("call", [speak, check_speakable])
@pytest.mark.parametrize(
    ("text", "named"),
    [("bi.xa", "phone “x”"), ("bah.ta", "“h” followed by “t”"), ("ŋa", "“ŋ” at the start"),
     ("baw", "“w” at the end"), ("b\u0430", "cyrillic small letter a"),
     ("b\u200ba", "“” .zero width space"), ("'ba", "apostrophe")],
)  # fmt: skip
def test_what_the_voice_lacks_is_named(call, text, named):
    with pytest.raises(UserError, match=f"{named}.*MBROLA"):
        call(text, Voice())


def test_wav_holds_the_samples():
    sound = speak("bi.da.ku", Voice())
    samples, rate = soundfile.read(io.BytesIO(sound.wav()), dtype="int16")
    assert rate == sound.rate
    assert np.array_equal(samples, sound.samples)


def test_threads_give_the_bytes_of_a_new_process():
    text = ".".join(STREAM[:30])
    with ThreadPoolExecutor(4) as pool:
        files = set(pool.map(lambda _: speak(text, Voice(pitch_hz=91)).wav(), range(8)))
    code = (
        "import sys; from bidaku.stimuli.speech import *\n"
        "assert not {'numpy', 'scipy', 'numba', 'pandas', 'soundfile'} & set(sys.modules)\n"
        f"sys.stdout.buffer.write(speak({text!a}, Voice(pitch_hz=91)).wav())"
    )
    assert files == {subprocess.check_output([sys.executable, "-c", code])}


def test_sound_check_words_are_speakable():
    sounds = {speak(text, SOUND_CHECK_VOICE).wav() for text in SOUND_CHECK_WORDS.values()}
    assert len(sounds) == len(SOUND_CHECK_WORDS) >= 8
