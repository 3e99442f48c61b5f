"""Decoding a study's own recordings, and refusing those that would not play as they were made."""

import io
import re
from typing import TYPE_CHECKING

from bidaku.errors import UserError
from bidaku.stimuli.folder import Folder
from bidaku.stimuli.speech.prosody import MAX_MINUTES

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

MAX_SAMPLES = 100_000_000
CONVERT = (
    "Convert it to WAV, FLAC, MP3 or Ogg with an audio editor, or with "
    "`ffmpeg -i in.m4a out.wav`. Renaming it is not enough."
)
_RATES = range(8000, 96_001)
_FAINTEST = 2**-15
_LOUDEST = 1.25
"""Decoding an MP3 or Ogg file that reaches full scale overshoots it a little."""
# The library reads what is left of a broken WAV or Ogg file, and says so only in its log.
_CUT_SHORT = re.compile(
    r"(?m)^data : (?!0 |4294967295 |2147\d{6} )\d+ \(should be|end-of-stream bit\.\nOgg: Junk"
)


def read_recording(name: str, folder: Folder) -> tuple["NDArray[np.float32]", int]:
    """Its samples, with a column for each channel, and its rate."""
    import soundfile

    content = folder.read(name)
    try:
        with soundfile.SoundFile(io.BytesIO(content)) as file:
            if file.channels > 2 or file.samplerate not in _RATES:
                raise UserError(f"{name} must be mono or stereo, at 8 to 96 kHz. Convert it.")
            if file.frames > MAX_MINUTES * 60 * file.samplerate:
                raise UserError(f"{name} lasts over {MAX_MINUTES} minutes. Split it.")
            if file.frames * file.channels > MAX_SAMPLES:
                raise UserError(f"{name} has over {MAX_SAMPLES:,} samples. Save it as 48 kHz mono.")
            samples = file.read(file.frames, dtype="float32", always_2d=True)
            # Without one of these headers, an MP3 file's length is only estimated.
            is_counted = file.format == "MP3" and re.search(b"\0(Xing|Info)\0", content)
            if _CUT_SHORT.search(file.extra_info) or (
                is_counted and len(samples) < 0.9 * file.frames
            ):
                raise UserError(f"{name} is cut short. Copy it again.")
    except soundfile.SoundFileError:
        is_from_phone = content[4:8] == b"ftyp"
        cause = "is really an .m4a file" if is_from_phone else "cannot be decoded"
        raise UserError(f"{name} {cause}. {CONVERT}") from None
    peak = max(samples.max(initial=0), -samples.min(initial=0))
    if peak < _FAINTEST:
        raise UserError(f"{name} is empty or silent. Record it again.")
    if not peak <= _LOUDEST:
        raise UserError(f"{name} goes beyond full scale, and would be distorted. Normalise it.")
    return samples, file.samplerate
