"""A recording without its tags, which may name the speaker, the place or the device.

Encoding it again would change an MP3, Ogg or AAC file's sound, so only its wrapping is rewritten.
"""

import io
import zlib
from collections.abc import Iterator
from contextlib import suppress

from bidaku.stimuli.media.recordings import tagged_length
from bidaku.stimuli.media.video_library import require_av

_SOUND_CHUNKS = (b"fmt ", b"fact", b"data")
_NO_COMMENTS = bytes(8) + b"\1"
"""In Vorbis and Opus: a vendor's name of no length, a count of 0, and the closing bit."""
_LAST_PAGE = 4
_MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))
_MP3_RATES = (44_100, 48_000, 32_000, 0)
_MPEG1_KBITS = (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0)
_MPEG2_KBITS = (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0)


def without_tags(content: bytes) -> bytes:
    """Return the same samples with no tags. `content` must be a recording that can be decoded."""
    import soundfile

    if content[4:8] == b"ftyp":
        return _sound_track(content)
    kind = soundfile.info(io.BytesIO(content)).format
    inner = _without_outer_tags(content) if kind in ("MP3", "FLAC") else content
    strip = _mp3 if kind == "MP3" else {b"RIFF": _wav, b"fLaC": _flac, b"OggS": _ogg}.get(inner[:4])
    if (bare := strip(inner) if strip else b"") == content:
        return content
    samples, rate = soundfile.read(io.BytesIO(content), dtype="float32")
    with suppress(soundfile.SoundFileError):
        if soundfile.read(io.BytesIO(bare), dtype="float32")[0].tobytes() == samples.tobytes():
            return bare
    # A file that is laid out in any other way becomes a WAV file, under its old name.
    soundfile.write(file := io.BytesIO(), samples, rate, "FLOAT", format="WAV")
    return _wav(file.getvalue())


def _sound_track(content: bytes) -> bytes:
    """Copy an MP4 file's sound to a new container, with no film, cover or chapters."""
    require_av("An M4A recording")
    import av

    with av.open(io.BytesIO(content), "r", "mp4", metadata_errors="ignore") as source:
        sound = source.streams.audio[0]
        # Apple says in a tag how much of the sound is its encoder's padding. Without that the
        # word would start late, so the copy says it by its packets' times.
        start, length = sound.start_time or 0, tagged_length(source.metadata) or sound.duration
        times = ((packet, (packet.pts or 0) - start) for packet in source.demux(sound))
        packets = [(x, time) for x, time in times if x.size and not (length and time >= length)]
        if length:
            packets[-1][0].duration = length - packets[-1][1]
        options = {"fflags": "+bitexact", "movie_timescale": str(sound.rate)}
        with av.open(file := io.BytesIO(), "w", "mp4", options=options) as copy:
            track = copy.add_stream_from_template(sound)
            track.metadata.clear()
            for packet, time in packets:
                packet.stream, packet.pts, packet.dts = track, time, time
                copy.mux(packet)
    return file.getvalue()


def _without_outer_tags(content: bytes) -> bytes:
    """Strip ID3v2 from the front, and ID3v1, APE and ID3v2 in any order from the end."""
    content = content[_after_id3(content, 0) :]
    while True:
        if content[-128:].startswith(b"TAG"):
            size = 128
        elif (footer := content[-32:]).startswith(b"APETAGEX"):
            size = max(int.from_bytes(footer[12:16], "little"), 32) + 32 * (footer[23] >> 7)
        elif content[-10:].startswith(b"3DI"):
            size = 20 + _id3_size(content[-4:])
        else:
            return content
        content = content[:-size]


def _after_id3(content: bytes, at: int) -> int:
    while (header := content[at : at + 10]).startswith(b"ID3") and len(header) == 10:
        has_footer = bool(header[5] & 0x10)
        at += 10 + _id3_size(header[6:]) + 10 * has_footer
    return at


def _id3_size(field: bytes) -> int:
    """Read an ID3 size, which has seven bits to a byte."""
    return sum(byte << 7 * power for power, byte in enumerate(reversed(field)))


def _mp3(content: bytes) -> bytes:
    """Keep only the frames. Files that were joined end to end have tags between them."""
    content, frames, at = content.lstrip(b"\0"), [], 0
    while size := _frame_size(content[at : at + 4]):
        frames.append(content[at : at + size])
        at += size
        at = _after_id3(content, at + 128 * content.startswith(b"TAG", at))
    return b"".join(frames)


def _frame_size(header: bytes) -> int:
    """Return the size of the layer III frame that starts so, or 0 (ISO/IEC 11172-3, 2.4.3.1)."""
    if len(header) < 4 or header[0] != 0xFF or header[1] & 0xE6 != 0xE2:
        return 0
    divisor = {3: 1, 2: 2}.get(header[1] >> 3 & 3, 4)
    samples, kbits = (1152, _MPEG1_KBITS) if divisor == 1 else (576, _MPEG2_KBITS)
    rate, bits = _MP3_RATES[header[2] >> 2 & 3] // divisor, 1000 * kbits[header[2] >> 4]
    return samples // 8 * bits // rate + (header[2] >> 1 & 1) if rate and bits else 0


def _wav(content: bytes) -> bytes:
    body, at = b"WAVE", 12
    while name := content[at : at + 4]:
        size = int.from_bytes(content[at + 4 : at + 8], "little")
        # A recorder that streams its file never goes back to fill in the size.
        end = len(content) if name == b"data" and not size else at + 8 + size + size % 2
        body += content[at:end] if name in _SOUND_CHUNKS else b""
        at = end
    return b"RIFF" + len(body).to_bytes(4, "little") + body


def _flac(content: bytes) -> bytes:
    """Keep only the first block of metadata. The top bit of a block's type marks the last."""
    at, is_last = 4, False
    while not is_last and at < len(content):
        is_last = content[at] >= 0x80
        at += 4 + int.from_bytes(content[at + 1 : at + 4])
    return b"fLaC\x80" + content[5:42] + content[at:]


def _ogg(content: bytes) -> bytes:
    """Keep the first stream, and blank its second packet, which holds the comments."""
    heads = {b"OpusHead": b"OpusTags", b"\1vorbis": b"\3vorbis"}
    if not (label := next((heads[head] for head in heads if head in content[:40]), None)):
        return b""
    pages, packet, blank = [], 0, io.BytesIO(label + _NO_COMMENTS)
    for start, data, sizes in _pages(content):
        page, at = bytearray(content[start : data + sum(sizes)]), data - start
        if page[14:18] != content[14:18]:
            continue
        if packet < 2:
            for size in sizes:
                if packet == 1:
                    page[at : at + size] = blank.read(size).ljust(size, b"\0")
                at, packet = at + size, packet + (size < 255)
            page[22:26] = bytes(4)
            page[22:26] = _checksum(bytes(page))
        pages.append(page)
        if page[5] & _LAST_PAGE:
            break
    return b"".join(pages)


def _pages(content: bytes) -> Iterator[tuple[int, int, bytes]]:
    """Yield where each page and its data start, and the sizes of its segments."""
    start = 0
    while content.startswith(b"OggS", start) and start + 27 <= len(content):
        data = start + 27 + content[start + 26]
        yield start, data, (sizes := content[start + 27 : data])
        start = data + sum(sizes)


def _checksum(page: bytes) -> bytes:
    """Return Ogg's CRC, which is zlib's, mirrored and without its inversions."""
    mirrored = zlib.crc32(page.translate(_MIRRORED), 0xFFFFFFFF) ^ 0xFFFFFFFF
    return mirrored.to_bytes(4).translate(_MIRRORED)
