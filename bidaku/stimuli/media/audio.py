"""What a trial plays, as WAV: speech, recordings or test tones, joined, faded and levelled."""

import io
import re
import warnings
import wave
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from math import gcd
from typing import TYPE_CHECKING, Any, NamedTuple

from bidaku.errors import UserError
from bidaku.language.segmentation import require_dots
from bidaku.stimuli.folder import Folder
from bidaku.stimuli.items import JOINT, OTHER_SOUND_SUFFIXES, is_picture, is_recording
from bidaku.stimuli.media.parts import Part, is_synthesised, words_of
from bidaku.stimuli.media.recorded_voice import leading_silence, prepared
from bidaku.stimuli.media.recordings import CONVERT, read_recording
from bidaku.stimuli.speech import Voice, check_speakable, speak
from bidaku.stimuli.speech.prosody import MAX_MINUTES, length_ms, spoken_form, syllable_scripts
from bidaku.stimuli.speech.sound import wav_file

if TYPE_CHECKING:
    from numpy.typing import NDArray

TONES = {"tone:plain": (1, 1), "tone:quiet": (0.5, 0.5), "tone:opposed": (1, -1)}
"""The gains of the left and right ear, after Woods, Siegel, Traer & McDermott (2017)."""
PIECE_SECONDS = 10
OVERLAP_SECONDS = 0.2
"""The browser resamples each piece alone, so a piece has this much of its neighbours to cut off."""
_FULL_BAND_RATE = 32_000
_TAPER_SECONDS = 0.003
_CLICK = 1.25
_TIME = re.compile(r"[0-9]{1,7}(\.[0-9]+)?")

Words = Sequence[Sequence[Part]]


class Delivery(NamedTuple):
    """How a phase's sounds are spoken, joined, faded and levelled."""

    voice: Voice
    pause_ms: int = 0
    """The silence between the words of a sequence."""
    fade_ms: int = 0
    level_db: float | None = None
    """For recordings: the root mean square, relative to full scale."""
    shortest_faded_ms: int = 0
    """A shorter sound, such as the target before a stream, is not faded."""


def render(sound: str, delivery: Delivery, folder: Folder) -> bytes:
    """Return a WAV file of IPA, of a tone, or of recordings with `JOINT` between their names."""
    if _is_plain_speech(sound, delivery) and not (delivery.pause_ms or delivery.fade_ms):
        return speak(sound, delivery.voice).wav()
    words = _words(sound, delivery, folder)
    layout = _laid_out(words, delivery, folder)
    rate, channels = layout.rate, layout.channels
    pause = bytes(2 * channels * layout.pause)
    joined = (b"".join(layout.clips[part] for part in word) for word in words)
    whole = _segment(pause.join(joined), rate, channels)
    fade = min(delivery.fade_ms, len(whole) // 2)
    if fade and len(whole) >= delivery.shortest_faded_ms:
        # Only the ends are handed over, since pydub copies all that it is given.
        edge = fade * rate // 1000 * whole.frame_width
        data = whole.raw_data
        head = _segment(data[:edge], rate, channels).fade_in(fade).raw_data[:edge]
        tail = _segment(data[-edge:], rate, channels).fade_out(fade).raw_data[:edge]
        whole = _segment(
            head.ljust(edge, b"\0") + data[edge:-edge] + tail.ljust(edge, b"\0"), rate, channels
        )
    return wav_file(whole.raw_data, rate, channels)


def check_playable(sound: str, delivery: Delivery, folder: Folder) -> None:
    """Raise what `render` would, more cheaply."""
    if is_picture(sound):
        raise UserError(f"{sound} is a picture, so it cannot be played. Use `show`.")
    if sound.lower().endswith(OTHER_SOUND_SUFFIXES):
        raise UserError(f"“{sound:.60}” cannot be played. {CONVERT}")
    if _is_plain_speech(sound, delivery):
        for text in dict.fromkeys(part.name for [part] in _words(sound, delivery, folder)):
            check_speakable(text, delivery.voice)
        if delivery.pause_ms and syllable_onsets(sound, delivery)[-1] > MAX_MINUTES * 60_000:
            raise _too_long(sound)
    elif sound not in TONES:
        if delivery.voice.syllable_ms and not is_recording(sound):
            require_dots(spoken_form(sound).units)
        _laid_out(_words(sound, delivery, folder), delivery, folder)


def _too_long(sound: str) -> UserError:
    return UserError(f"“{sound:.60}…” would last over {MAX_MINUTES} minutes. Shorten it.")


def duration_ms(sound: str, delivery: Delivery, folder: Folder) -> float:
    if _is_plain_speech(sound, delivery):
        return syllable_onsets(sound, delivery)[-1]
    layout = _laid_out(_words(sound, delivery, folder), delivery, folder)
    return 1000 * layout.frames / layout.rate


def joined_bytes(sound: str, delivery: Delivery, folder: Folder) -> int:
    """Return the size of a sound's samples, without joining them."""
    layout = _laid_out(_words(sound, delivery, folder), delivery, folder)
    return 2 * layout.channels * layout.frames


def syllable_onsets(form: str, delivery: Delivery) -> list[int]:
    """Return when each syllable of a synthesised form starts, in ms, and then when it ends."""
    lengths: list[int] = []
    for word in syllable_scripts(form, delivery.voice):
        lengths += map(length_ms, word)
        lengths[-1] += delivery.pause_ms
    lengths[-1] -= delivery.pause_ms
    return [0, *accumulate(lengths)]


def joined_onsets(words: Words, delivery: Delivery, folder: Folder) -> list[float | None]:
    """Return when each syllable starts, in ms. Inside a recorded word that may not be known."""
    layout = _laid_out(words, delivery, folder)
    per_ms = layout.rate / 1000
    inner = {p: _inner_onsets(p, layout, folder) for p in layout.clips}
    onsets: list[float | None] = []
    start = 0
    for word in words:
        for part in word:
            onsets += [None if ms is None else start / per_ms + ms for ms in inner[part]]
            start += layout.length(part)
        start += layout.pause
    return onsets


def _inner_onsets(part: Part, layout: "_Layout", folder: Folder) -> Sequence[float | None]:
    ms = 1000 * layout.length(part) / layout.rate
    if part.voice and not is_recording(part.name):
        return syllable_onsets(part.name, Delivery(part.voice))[:-1]
    if part.syllable_onsets == "even":
        return [ms * place / part.syllables for place in range(part.syllables)]
    if not part.syllable_onsets:
        # Silence at the start of a recording must not count towards a reaction time.
        return [1000 * layout.silence(part) / layout.rate, *[None] * (part.syllables - 1)]
    if part.voice and part.voice.trim:
        raise UserError("`trim` would move the `syllable_onsets`. Remove one of the two.")
    samples, rate = read_recording(part.name, folder)
    recorded_ms, texts = 1000 * len(samples) / rate, part.syllable_onsets.split()
    times = [float(text) for text in texts if _TIME.fullmatch(text)]
    is_rising = all(one < other for one, other in pairwise([*times, recorded_ms]))
    if not (is_rising and len(times) == len(texts) == part.syllables):
        raise UserError(
            f"the `syllable_onsets` of {part.name} should be `even`, or {part.syllables} rising "
            f"times in ms, under {recorded_ms:.0f}; not “{part.syllable_onsets:.60}”."
        )
    return [time * ms / recorded_ms for time in times]


def in_pieces(wav: bytes) -> list[bytes]:
    """Cut a long sound into overlapping pieces, so that it can start before it has all loaded."""
    with wave.open(io.BytesIO(wav)) as file:
        rate, channels = file.getframerate(), file.getnchannels()
        if file.getnframes() <= 2 * PIECE_SECONDS * rate:
            return [wav]
        data = file.readframes(file.getnframes())
    step, overlap = (2 * channels * round(rate * each) for each in (PIECE_SECONDS, OVERLAP_SECONDS))
    padded = bytes(overlap) + data + bytes(overlap)
    starts = range(0, len(data), step)
    return [
        wav_file(padded[start : start + step + 2 * overlap], rate, channels) for start in starts
    ]


def from_pieces(pieces: Sequence[bytes]) -> bytes:
    if len(pieces) == 1:
        return pieces[0]
    parts = []
    for piece in pieces:
        with wave.open(io.BytesIO(piece)) as file:
            rate, channels = file.getframerate(), file.getnchannels()
            file.setpos(overlap := round(rate * OVERLAP_SECONDS))
            parts.append(file.readframes(file.getnframes() - 2 * overlap))
    return wav_file(b"".join(parts), rate, channels)


class _Layout(NamedTuple):
    clips: dict[Part, bytes]
    """Each part's samples, as they are joined."""
    rate: int
    channels: int
    pause: int
    """The frames between two words."""
    frames: int = 0

    def length(self, part: Part) -> int:
        return len(self.clips[part]) // (2 * self.channels)

    def silence(self, part: Part) -> int:
        """Return how many frames pass before it can be heard."""
        import numpy as np

        frames = np.frombuffer(self.clips[part], np.int16).reshape(-1, self.channels)
        return leading_silence(abs(frames.astype(float)).max(axis=1), self.rate)


def _is_plain_speech(sound: str, delivery: Delivery) -> bool:
    return sound not in TONES and is_synthesised(sound, delivery.voice)


def _words(sound: str, delivery: Delivery, folder: Folder) -> Words:
    if sound in TONES:
        return [[Part(sound)]]
    if _is_plain_speech(sound, delivery):
        texts = sound.split() if delivery.pause_ms else [sound]
        return [[Part(text, delivery.voice)] for text in texts]
    return words_of(sound, delivery.voice, folder)


def _laid_out(words: Words, delivery: Delivery, folder: Folder) -> _Layout:
    counts = Counter(part for word in words for part in word)
    clips = {part: _clip(part, delivery, folder) for part in counts}
    _require_joinable({part: clip.frame_rate for part, clip in clips.items() if part.is_unit})
    rate = max(clip.frame_rate for clip in clips.values())
    channels = max(clip.channels for clip in clips.values())
    raw = {}
    for part, clip in clips.items():
        is_joined = part.is_unit or (counts.total() > 1 and part.voice is None)
        data = _resampled(clip, rate).set_channels(channels).raw_data
        raw[part] = _without_clicks(data, rate, channels) if is_joined else data
    layout = _Layout(raw, rate, channels, round(rate * delivery.pause_ms / 1000))
    frames = sum(layout.length(part) * count for part, count in counts.items())
    if frames + layout.pause * len(words) > MAX_MINUTES * 60 * rate:
        raise _too_long(JOINT.join(word[0].name for word in words[:20]))
    return layout._replace(frames=frames + layout.pause * (len(words) - 1))


def _require_joinable(rates: Mapping[Part, int]) -> None:
    """Resampling cannot give a recording the high frequencies that the voice's others have."""
    best = {
        part.voice and part.voice.recordings: part for part in sorted(rates, key=rates.__getitem__)
    }
    for part, rate in rates.items():
        if rate < min(rates[other := best[part.voice and part.voice.recordings]], _FULL_BAND_RATE):
            raise UserError(
                f"{part.name} is sampled at {rate:,} Hz and {other.name} at {rates[other]:,}, so "
                "it would sound duller and stand out. Save all the voice's recordings at one rate."
            )


def _without_clicks(data: bytes, rate: int, channels: int) -> bytes:
    """Taper an end whose jump to silence is larger than any step of the wave near it."""
    import numpy as np

    samples = np.frombuffer(data, np.int16).reshape(-1, channels).copy()
    count = min(round(_TAPER_SECONDS * rate), len(samples) // 2)
    for end in (samples[:count], samples[::-1][:count]) if count > 1 else ():
        steepest = abs(np.diff(end.astype(float), axis=0)).max()
        if abs(end[0].astype(float)).max() > _CLICK * steepest:
            end[:] = end * np.sin(np.linspace(0, np.pi / 2, count))[:, None] ** 2
    return samples.tobytes()


def _clip(part: Part, delivery: Delivery, folder: Folder) -> Any:
    import numpy as np

    name, voice = part.name, part.voice
    if name in TONES:
        time = np.arange(44_100) / 44_100
        ramp = np.sin(np.pi / 2 * np.minimum(1, np.minimum(time, 1 - time) / 0.1)) ** 2
        return _from_floats(
            np.outer(0.3 * ramp * np.sin(2 * np.pi * 200 * time), TONES[name]), 44_100
        )
    if voice and is_recording(name):
        return _from_floats(*prepared(name, part.syllables, voice, folder))
    if voice:
        samples, rate = speak(name, voice)
        return _segment(samples.tobytes(), rate, 1)
    clip = _from_floats(*read_recording(name, folder))
    if delivery.level_db is None:
        return clip
    if (gain := delivery.level_db - clip.dBFS) > -clip.max_dBFS:
        raise UserError(f"{name} would be distorted at {delivery.level_db:g} dB. Lower `level_db`.")
    return clip.apply_gain(gain)


def _resampled(clip: Any, rate: int) -> Any:
    """Resample with a polyphase filter, since pydub's own conversion drops samples and aliases."""
    if clip.frame_rate == rate:
        return clip
    import numpy as np
    from scipy.signal import resample_poly

    samples = np.frombuffer(clip.raw_data, np.int16).reshape(-1, clip.channels) / 2**15
    common = gcd(rate, clip.frame_rate)
    return _from_floats(resample_poly(samples, rate // common, clip.frame_rate // common), rate)


def _from_floats(samples: "NDArray[Any]", rate: int) -> Any:
    scaled = samples * 2**15
    whole = scaled.round(out=scaled).clip(-(2**15), 2**15 - 1, out=scaled).astype("int16")
    return _segment(whole.tobytes(), rate, samples.shape[1])


def _segment(data: bytes, rate: int, channels: int) -> Any:
    with warnings.catch_warnings():
        # It warns of ffmpeg, which nothing here needs.
        warnings.simplefilter("ignore")
        from pydub import AudioSegment
    return AudioSegment(data, sample_width=2, frame_rate=rate, channels=channels)
