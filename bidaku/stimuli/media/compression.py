"""Sounds as they are stored and sent: in pieces, and compressed without loss.

A piece is a FLAC file, unless the sound repeats itself sample for sample, as a stream does. Such a
sound is cut into short chunks wherever a hash of the last few samples says so, as in LBFS
(Muthitacharoen, Chen & Mazières, 2001), and each distinct chunk is sent once. The cuts and the
chunks' labels come from the samples alone, so they mark no word. A `.chunks` file has:

- `CHNK`, and then as 32-bit little-endian numbers: how many bytes follow that first number, the
  rate, the channels, how many chunks the piece has, and how many of those no earlier piece had
- each chunk's label, and each new chunk's length in frames
- a FLAC file of `_SCALE`, the new chunks, and some silence

static/run/media/chunks.js reads it.
"""

import io
import struct
import wave
from collections.abc import Sequence
from itertools import pairwise

from bidaku.stimuli.media.audio import from_pieces, in_pieces
from bidaku.stimuli.speech.sound import wav_file

SOUND_SUFFIXES = (".flac", ".chunks", ".wav")
"""The first release stored WAV."""
_HEADER = struct.Struct("<4s5I")
_CHUNK_BITS = 8
"""A chunk has 2**8 frames on average."""
_HASHED_FRAMES = 8
_MULTIPLIER = 0x9E3779B1
_MOST_DISTINCT = 0.9
"""With a larger share of the sound in distinct chunks, the labels cost about what they save."""
_SCALE = (2**14, -(2**14))
"""Browsers turn positive and negative samples into fractions in different ways. These show how."""
_CARRIER_RATE = 44_100
"""A rate at which every browser can decode without resampling."""
_SILENT_FRAMES = 8192
_AFTER_STREAM_INFO = 42
_LAST_BLOCK, _APPLICATION_BLOCK = 0x80, 2


def compressed(wav: bytes) -> tuple[str, list[bytes]]:
    """Return the suffix and the contents of a sound's files, one for each of its pieces."""
    with wave.open(io.BytesIO(wav)) as file:
        rate, channels = file.getframerate(), file.getnchannels()
    pieces = [_samples(piece) for piece in in_pieces(wav)]
    chunked = [_chunks(piece, channels) for piece in pieces]
    # In this order, a chunk's label says nothing of which chunks lay beside it.
    distinct = sorted({chunk for chunks in chunked for chunk in chunks})
    is_repetitive = sum(map(len, distinct)) < _MOST_DISTINCT * sum(map(len, pieces))
    # FLAC can state a high rate only in tens.
    if not is_repetitive and (rate < 2**16 or rate % 10 == 0):
        return ".flac", [_flac(piece, rate, channels) for piece in pieces]
    labels, sent, files = {x: label for label, x in enumerate(distinct)}, set[bytes](), []
    scale = b"".join(struct.pack("<h", value) * channels for value in _SCALE)
    for chunks in chunked:
        sent.update(new := [chunk for chunk in dict.fromkeys(chunks) if chunk not in sent])
        numbers = [*(labels[chunk] for chunk in chunks), *(len(x) // (2 * channels) for x in new)]
        carried = scale + b"".join(new) + bytes(2 * channels * _SILENT_FRAMES)
        body = struct.pack(f"<{len(numbers)}I", *numbers) + _flac(carried, _CARRIER_RATE, channels)
        about = (_HEADER.size - 8 + len(body), rate, channels, len(chunks), len(new))
        files.append(_HEADER.pack(b"CHNK", *about) + body)
    return ".chunks", files


def decompressed(suffix: str, files: Sequence[bytes]) -> bytes:
    """Return the WAV file that these were made from."""
    if suffix == ".chunks":
        known: dict[int, bytes] = {}
        files = [_from_chunks(file, known) for file in files]
    elif suffix == ".flac":
        files = [wav_file(*_from_flac(file)) for file in files]
    return from_pieces(files)


def stated_length(start: bytes) -> int:
    """Return how long a stored sound or a WebP picture should be, from its first 64 bytes."""
    place = _AFTER_STREAM_INFO + 8 if start.startswith(b"fLaC") else 4
    return place + 4 + int.from_bytes(start[place : place + 4], "little")


def _samples(wav: bytes) -> bytes:
    with wave.open(io.BytesIO(wav)) as file:
        return bytes(file.readframes(file.getnframes()))


def _chunks(data: bytes, channels: int) -> list[bytes]:
    import numpy as np

    samples = np.frombuffer(data, "<u2")[::channels].astype(np.uint32)
    hashes = np.ones(max(len(samples) - _HASHED_FRAMES, 0), np.uint32)
    for back in range(_HASHED_FRAMES):
        hashes = (hashes + samples[back : back + len(hashes)]) * np.uint32(_MULTIPLIER)
    cuts = 2 * channels * (np.flatnonzero(hashes >> (32 - _CHUNK_BITS) == 0) + _HASHED_FRAMES)
    return [data[start:end] for start, end in pairwise([0, *cuts.tolist(), len(data)])]


def _from_chunks(file: bytes, known: dict[int, bytes]) -> bytes:
    _, _, rate, channels, count, new = _HEADER.unpack_from(file)
    numbers = struct.unpack_from(f"<{count + new}I", file, _HEADER.size)
    carried = io.BytesIO(_from_flac(file[_HEADER.size + 4 * len(numbers) :])[0])
    carried.seek(2 * channels * len(_SCALE))
    lengths = iter(numbers[count:])
    for label in numbers[:count]:
        if label not in known:
            known[label] = carried.read(2 * channels * next(lengths))
    return wav_file(b"".join(known[label] for label in numbers[:count]), rate, channels)


def _flac(data: bytes, rate: int, channels: int) -> bytes:
    """Return a FLAC file that states its own length, in place of its encoder's version."""
    import soundfile

    file = io.BytesIO()
    with soundfile.SoundFile(file, "w", rate, channels, format="FLAC", compression_level=1) as flac:
        flac.buffer_write(data, "int16")
    content, end, is_last = file.getvalue(), 4, False
    while not is_last:
        is_last = content[end] >= _LAST_BLOCK
        end += 4 + int.from_bytes(content[end + 1 : end + 4], "big")
    block = bytes([_LAST_BLOCK | _APPLICATION_BLOCK, 0, 0, 8]) + b"bdku"
    block += (len(content) - end).to_bytes(4, "little")
    return b"fLaC\0" + content[5:_AFTER_STREAM_INFO] + block + content[end:]


def _from_flac(file: bytes) -> tuple[bytes, int, int]:
    import soundfile

    with soundfile.SoundFile(io.BytesIO(file)) as flac:
        return bytes(flac.buffer_read(dtype="int16")), flac.samplerate, flac.channels
