"""A phone's recordings, made on the spot: silence, a tone from `ONSET` on, and silence."""

import io
import struct

import av
import numpy as np

RATE, ONSET, LENGTH = 48_000, 4800, 24_000
PRIMING = 1024
WAVE = np.zeros(LENGTH, np.float32)
WAVE[ONSET:-ONSET] = 0.5 * np.sin(1 + 0.2 * np.arange(LENGTH - 2 * ONSET))


def m4a(codec="aac", layout="mono", **options):
    with av.open(file := io.BytesIO(), "w", "ipod", options=options) as container:
        track = container.add_stream(codec, RATE, layout=layout)
        channels = np.stack([WAVE, -WAVE, *[WAVE] * 4][: track.layout.nb_channels])
        frame = av.AudioFrame.from_ndarray(channels, "fltp", layout)
        frame.sample_rate, frame.pts = RATE, 0
        container.mux([*track.encode(frame), *track.encode(None)])
    return file.getvalue()


def from_an_iphone():
    """With no edit list: a tag gives the samples of priming, of padding and of sound."""

    def box(kind, body):
        return struct.pack(">I4s", len(body) + 8, kind) + body

    counts = b" 00000000 %08X %08X %016X" % (PRIMING, -(PRIMING + LENGTH) % 1024, LENGTH)
    tag = box(b"mean", bytes(4) + b"com.apple.iTunes") + box(b"name", bytes(4) + b"iTunSMPB")
    tag = box(b"----", tag + box(b"data", b"\0\0\0\1" + bytes(4) + counts))
    content = bytearray(m4a(use_editlist="0"))
    for kind in b"moov", b"udta", b"meta", b"ilst":
        at = content.rindex(kind) - 4
        struct.pack_into(">I", content, at, struct.unpack_from(">I", content, at)[0] + len(tag))
    return bytes(content) + tag


def onset(samples):
    return np.argmax(np.abs(samples) > 0.2)
