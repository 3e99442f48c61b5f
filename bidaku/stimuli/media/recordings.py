"""Decoding a study's own recordings, and refusing those that would not play as they were made."""

import io
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from bidaku.errors import UserError
from bidaku.stimuli.folder import Folder
from bidaku.stimuli.media.video_library import require_av
from bidaku.stimuli.speech.prosody import MAX_MINUTES

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Recording = tuple[NDArray[np.float32], int]

MAX_SAMPLES = 100_000_000
CONVERT = (
    "Convert it to WAV, FLAC, MP3, Ogg or M4A with an audio editor, or with "
    "`ffmpeg -i FILE out.wav`. Renaming it is not enough."
)
SILENCE = 10 ** (-35 / 20)
"""Of a recording's peak."""
_RATES = range(8000, 96_001)
_FAINTEST = 2**-15
_LOUDEST = 1.25
"""Decoding an MP3, Ogg or AAC file that reaches full scale overshoots it a little."""
# The library reads what is left of a broken WAV or Ogg file, and says so only in its log.
_CUT_SHORT = re.compile(
    r"(?m)^data : (?!0 |4294967295 |2147\d{6} )\d+ \(should be|end-of-stream bit\.\nOgg: Junk"
)
_LONGEST_PRIMING = 4096
_ITUNES_LENGTH = re.compile(r"\s*(?:[0-9A-F]{8} ){3}([0-9A-F]{16})", re.IGNORECASE)


def read_recording(name: str, folder: Folder) -> "Recording":
    """Return a recording's samples, with a column for each channel, and its rate."""
    content = folder.read(name)
    samples, rate = decode_m4a(content, name) if content[4:8] == b"ftyp" else _decode(content, name)
    peak = max(samples.max(initial=0), -samples.min(initial=0))
    if peak < _FAINTEST:
        raise UserError(f"{name} is empty or silent. Record it again.")
    if not peak <= _LOUDEST:
        raise UserError(f"{name} goes beyond full scale, and would be distorted. Normalise it.")
    return samples, rate


def tagged_length(tags: Mapping[str, str]) -> int:
    """Return how many samples are not its encoder's padding, if Apple's tag says so; or 0."""
    found = _ITUNES_LENGTH.match(tags.get("iTunSMPB", ""))
    return int(found[1], 16) if found else 0


def _require_limits(name: str, frames: int, channels: int, rate: int) -> None:
    if channels > 2 or rate not in _RATES:
        raise UserError(f"{name} must be mono or stereo, at 8 to 96 kHz. Convert it.")
    if frames > MAX_MINUTES * 60 * rate:
        raise UserError(f"{name} lasts over {MAX_MINUTES} minutes. Split it.")
    if frames * channels > MAX_SAMPLES:
        raise UserError(f"{name} has over {MAX_SAMPLES:,} samples. Save it as 48 kHz mono.")


def _decode(content: bytes, name: str) -> "Recording":
    import soundfile

    try:
        with soundfile.SoundFile(io.BytesIO(content)) as file:
            _require_limits(name, file.frames, file.channels, file.samplerate)
            samples = file.read(file.frames, dtype="float32", always_2d=True)
            # Without one of these headers, an MP3 file's length is only estimated.
            is_counted = file.format == "MP3" and re.search(b"\0(Xing|Info)\0", content)
            if _CUT_SHORT.search(file.extra_info) or (
                is_counted and len(samples) < 0.9 * file.frames
            ):
                raise UserError(f"{name} is cut short. Copy it again.")
            return samples, file.samplerate
    except soundfile.SoundFileError:
        raise UserError(f"{name} cannot be decoded. {CONVERT}") from None


def decode_m4a(content: bytes, name: str) -> "Recording":
    """Decode AAC or ALAC, less the silence that the file says its encoder put around it.

    The decoder drops the silence in front, which would make every onset 20 to 50 ms late.
    """
    require_av(name)
    import av
    import numpy as np

    cut_short = UserError(f"{name} is cut short or damaged. Copy it again. {CONVERT}")
    try:
        with av.open(io.BytesIO(content), "r", "mp4", metadata_errors="ignore") as file:
            if not file.streams.audio or file.streams.audio[0].codec_context is None:
                raise UserError(f"{name} has no sound that can be decoded. {CONVERT}")
            track = file.streams.audio[0]
            rate, channels = track.rate, track.channels
            frames = round((track.duration or 0) * (track.time_base or 0) * rate)
            _require_limits(name, frames, channels, rate)
            to_floats, parts, decoded = av.AudioResampler("flt"), [], 0
            for frame in file.decode(track):
                _require_limits(name, decoded, frame.layout.nb_channels, frame.rate)
                if (frame.rate, frame.layout.nb_channels) != (rate, channels):
                    raise UserError(f"{name} changes its rate or its channels midway. {CONVERT}")
                parts += [each.to_ndarray()[0] for each in to_floats.resample(frame)]
                decoded += frame.samples
            frames = tagged_length(file.metadata) or frames
    except av.FFmpegError:
        raise cut_short from None
    if not parts or decoded < frames - _LONGEST_PRIMING:
        raise cut_short
    return np.concatenate(parts, dtype=np.float32).reshape(-1, channels)[: frames or None], rate
