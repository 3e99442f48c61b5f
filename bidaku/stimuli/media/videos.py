"""A study's videos. Their frames and sound are copied as they are, and nothing else is."""

import io
from typing import TYPE_CHECKING, NamedTuple

from bidaku.errors import UserError
from bidaku.stimuli.folder import Folder
from bidaku.stimuli.media.video_library import require_av

if TYPE_CHECKING:
    from av.container import InputContainer
    from av.stream import Stream

MAX_MINUTES = 10
MAX_PIXELS = 1920 * 1200
CONVERT = (
    "Save it as MP4 with H.264 and AAC, in a video editor or with "
    "`ffmpeg -i FILE -c:v libx264 -pix_fmt yuv420p -c:a aac out.mp4`. Renaming it is not enough."
)
_CONTAINERS = {"h264": "mp4", "vp8": "webm", "vp9": "webm"}
_SOUNDS = {"mp4": ("aac", "mp3"), "webm": ("opus", "vorbis")}
_COLOURS = ("yuv420p", "yuvj420p")
_SLACK_SECONDS = 0.25
# Playlists and other formats that name further files or addresses are never opened.
_ONLY_THESE = {"format_whitelist": "mov,matroska"}


class Video(NamedTuple):
    suffix: str
    content: bytes
    seconds: float


def read_video(name: str, folder: Folder) -> Video:
    """Return a video without its tags, or refuse one that some browsers could not play."""
    require_av(name)
    import av

    content = folder.read(name)
    try:
        with av.open(
            io.BytesIO(content), "r", options=_ONLY_THESE, metadata_errors="ignore"
        ) as file:
            video = _copied(file, name)
        with av.open(io.BytesIO(video.content), "r") as file:
            has_frames = next(file.decode(video=0), None) is not None
    except (av.FFmpegError, ValueError):
        has_frames = False
    if not has_frames:
        raise UserError(f"{name} is damaged, or is no MP4 or WebM video. {CONVERT}")
    return video


def video_seconds(name: str, folder: Folder) -> float:
    if (key := ("video seconds", name)) not in folder.made:
        folder.made[key] = read_video(name, folder).seconds
    return float(folder.made[key])


def _copied(file: "InputContainer", name: str) -> Video:
    import av

    kind, tracks = _playable_tracks(file, name)
    seconds = 0.0
    # With no date or random identifier, one video always gives the same bytes.
    with av.open(copy := io.BytesIO(), "w", kind, options={"fflags": "+bitexact"}) as output:
        copies = {track.index: output.add_stream_from_template(track) for track in tracks}
        for packet in file.demux(*tracks):
            if packet.is_corrupt:
                raise UserError(f"{name} is cut short or damaged. Copy it again.")
            if packet.pts is not None and packet.time_base:
                end = (packet.pts + (packet.duration or 0)) * packet.time_base
                seconds, packet.stream = max(seconds, float(end)), copies[packet.stream.index]
                output.mux(packet)
    if seconds < (file.duration or 0) / av.time_base - _SLACK_SECONDS:
        raise UserError(f"{name} is cut short or damaged. Copy it again.")
    if seconds > 60 * MAX_MINUTES:
        raise UserError(f"{name} lasts over {MAX_MINUTES} minutes. Split it.")
    return Video(f".{kind}", copy.getvalue(), seconds)


def _playable_tracks(file: "InputContainer", name: str) -> tuple[str, list["Stream"]]:
    if not file.streams.video:
        raise UserError(f"{name} has no frames to show. Save a sound as WAV, and `play` it.")
    frames, sounds = file.streams.video[0], file.streams.audio[:1]
    codec, *sound = (
        track.codec_context.codec.canonical_name if track.codec_context else "an unknown format"
        for track in (frames, *sounds)
    )
    if codec not in _CONTAINERS:
        problem = f"its frames are in {codec}"
    elif frames.codec_context.pix_fmt not in _COLOURS:
        problem = f"its colours are in {frames.codec_context.pix_fmt or 'an unknown format'}"
    elif sound and sound[0] not in _SOUNDS[_CONTAINERS[codec]]:
        problem = f"its sound is in {sound[0]}"
    elif frames.width * frames.height > MAX_PIXELS:
        raise UserError(f"{name} is larger than 1920 by 1200 pixels. Save it at a lower size.")
    else:
        return _CONTAINERS[codec], [frames, *sounds]
    raise UserError(f"some browsers cannot play {name}, since {problem}. {CONVERT}")
