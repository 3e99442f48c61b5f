import io
import struct
from itertools import accumulate
from random import Random

import numpy as np
import pytest
import soundfile

from bidaku.stimuli.media.audio import in_pieces
from bidaku.stimuli.media.compression import compressed, decompressed, stated_length
from bidaku.stimuli.speech import Voice, speak
from bidaku.stimuli.speech.sound import wav_file

NOISE = np.random.default_rng(0).integers(-(2**15), 2**15, 400_000, dtype=np.int16)
WORDS = ("tu.pi.ro", "go.la.bu", "bi.da.ku", "pa.do.ti")


@pytest.fixture(scope="module")
def stream():
    rng = Random(1)
    return speak(" ".join(rng.choice(WORDS) for _ in range(120)), Voice())


@pytest.mark.parametrize(
    ("samples", "rate", "channels", "suffix"),
    [
        (NOISE[:1], 16_000, 1, ".flac"),
        (NOISE[:5000], 44_100, 2, ".flac"),
        (NOISE, 8000, 2, ".flac"),
        (NOISE[:5000], 88_201, 1, ".chunks"),
        (np.tile(NOISE[:7002], 50), 8000, 2, ".chunks"),
        (np.zeros(400_000, np.int16), 8000, 1, ".chunks"),
    ],
)
def test_every_sample_comes_back(samples, rate, channels, suffix):
    wav = wav_file(samples.tobytes(), rate, channels)
    stored_as, files = compressed(wav)

    assert (stored_as, len(files)) == (suffix, len(in_pieces(wav)))
    assert decompressed(suffix, files) == wav
    assert decompressed(suffix, files[:1]) == in_pieces(wav)[0]
    assert [stated_length(file[:64]) for file in files] == list(map(len, files))


def test_a_word_is_ordinary_flac_that_names_no_encoder():
    word = speak(WORDS[0], Voice())
    _, [file] = compressed(word.wav())
    assert (soundfile.read(io.BytesIO(file), dtype="int16")[0] == word.samples).all()
    assert b"libFLAC" not in file


def test_a_synthesised_stream_takes_a_small_share_of_its_wav(stream):
    suffix, files = compressed(wav := stream.wav())
    assert sum(map(len, files)) < 0.1 * len(wav)
    assert decompressed(suffix, files) == wav


def test_neither_the_cuts_nor_the_labels_of_a_stream_mark_its_words(stream):
    lengths, cuts, steps = {}, [], []
    for number, file in enumerate(compressed(stream.wav())[1]):
        count, new = struct.unpack_from("<2I", file, 16)
        labels, added = np.split(np.frombuffer(file, "<u4", count + new, 24).astype(int), [count])
        lengths |= zip([x for x in dict.fromkeys(labels) if x not in lengths], added, strict=True)
        start = round((10 * number - 0.2) * stream.rate)
        cuts += list(accumulate((lengths[x] for x in labels), initial=start))[1:-1]
        steps += np.diff(labels).tolist()
    place_in_word = np.array(cuts) % (word := len(stream.samples) // 120)

    assert np.mean((place_in_word + word // 20) % word < word // 10) < 0.2
    assert np.mean(np.array(steps) == 1) < 0.05
