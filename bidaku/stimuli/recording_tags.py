"""A recording without its tags, which may name the speaker, the place or the device.

Encoding it again would change an MP3 or Ogg file's sound, so only its wrapping is rewritten.
"""

import io
import zlib
from collections.abc import Iterator

_SOUND_CHUNKS = (b"fmt ", b"fact", b"data")
_NO_COMMENTS = bytes(8) + b"\1"
"""In Vorbis and Opus: a vendor's name of no length, a count of 0, and the closing bit."""
_MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def without_tags(content: bytes) -> bytes:
    """`content` must be a recording that can be decoded."""
    import soundfile

    kind = soundfile.info(io.BytesIO(content)).format
    content = _without_outer_tags(content) if kind in ("MP3", "FLAC") else content
    if kind == "MP3":
        return content
    if strip := {b"RIFF": _wav, b"fLaC": _flac, b"OggS": _ogg}.get(content[:4]):
        return strip(content)
    soundfile.write(
        file := io.BytesIO(), *soundfile.read(io.BytesIO(content)), "PCM_24", format="WAV"
    )
    return file.getvalue()


def _without_outer_tags(content: bytes) -> bytes:
    """ID3v2 stands in front, with seven bits of its size to a byte. ID3v1 and APE stand behind."""
    while content.startswith(b"ID3"):
        size = sum(byte << 7 * power for power, byte in enumerate(reversed(content[6:10])))
        content = content[10 + size :]
    if content[-128:].startswith(b"TAG"):
        content = content[:-128]
    if (footer := content[-32:]).startswith(b"APETAGEX"):
        size = int.from_bytes(footer[12:16], "little") + 32 * (footer[23] >> 7)
        content = content[: len(content) - size]
    return content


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
    """Only the first block of metadata is needed. The top bit of a block's type marks the last."""
    at, is_last = 4, False
    while not is_last and at < len(content):
        is_last = content[at] >= 0x80
        at += 4 + int.from_bytes(content[at + 1 : at + 4])
    return b"fLaC\x80" + content[5:42] + content[at:]


def _ogg(content: bytes) -> bytes:
    """The second packet holds the comments. It is blanked where it stands."""
    file, packet = bytearray(content), 0
    blank = io.BytesIO((b"OpusTags" if b"OpusHead" in content[:40] else b"\3vorbis") + _NO_COMMENTS)
    for start, at, sizes in _pages(content):
        for size in sizes:
            if packet == 1:
                file[at : at + size] = blank.read(size).ljust(size, b"\0")
            at, packet = at + size, packet + (size < 255)
        file[start + 22 : start + 26] = bytes(4)
        file[start + 22 : start + 26] = _checksum(bytes(file[start:at]))
        if packet > 1:
            break
    return bytes(file)


def _pages(content: bytes) -> Iterator[tuple[int, int, bytes]]:
    """Where each page and its data start, and the sizes of its segments."""
    start = 0
    while content.startswith(b"OggS", start):
        data = start + 27 + content[start + 26]
        yield start, data, (sizes := content[start + 27 : data])
        start = data + sum(sizes)


def _checksum(page: bytes) -> bytes:
    """Ogg's CRC is zlib's, mirrored and without its inversions."""
    mirrored = zlib.crc32(page.translate(_MIRRORED), 0xFFFFFFFF) ^ 0xFFFFFFFF
    return mirrored.to_bytes(4).translate(_MIRRORED)
