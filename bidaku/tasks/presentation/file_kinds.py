"""Refusing the files that an item names, if a browser could not play or show them."""

from collections.abc import Sequence

from bidaku.errors import UserError
from bidaku.options import Path, SettingError
from bidaku.stimuli.context import blaming
from bidaku.stimuli.items import (
    OTHER_FILES,
    OTHER_SOUND_SUFFIXES,
    OTHER_VIDEO_SUFFIXES,
    RECORDING_SUFFIXES,
    Item,
    is_picture,
    is_recording,
    is_video,
)
from bidaku.stimuli.media import videos
from bidaku.stimuli.media.recordings import CONVERT
from bidaku.stimuli.scenes import pictures_in, refuse_broken_scene


def require_known_kind(column: str, value: str, path: Path) -> None:
    """Otherwise the voice would say a file's name, or the screen would show it."""
    # A form such as `mo.tif` only looks like one.
    name = "" if column == "form" and value.endswith(".tif") else value.lower()
    if name.endswith(OTHER_SOUND_SUFFIXES):
        problem = f"“{value:.60}” cannot be played. {CONVERT}"
        problem += " If it is a video, name its column under `show`." * is_video(name)
    elif name and column == "sound" and not is_recording(name):
        problem = f"`sound` has “{value:.60}”, which is no {', '.join(RECORDING_SUFFIXES)} file. "
        problem += "Add one of that name, or use `form`."
    elif name.endswith(OTHER_FILES) or (name and column == "picture" and not is_picture(value)):
        problem = f"“{value:.60}” cannot be played or shown. Give a PNG or JPEG file of that name."
    else:
        return
    raise SettingError((*path, "items"), problem)


def require_showable(column: str, value: str, path: Path) -> None:
    with blaming((*path, "items")):
        if column != "form" and value.lower().endswith(OTHER_VIDEO_SUFFIXES):
            raise UserError(f"some browsers cannot play “{value:.60}”. {videos.CONVERT}")
        refuse_broken_scene(value)
        pictures_in(value)
    if not is_video(value):
        require_known_kind(column, value, path)


def require_recorded(spoken: Sequence[Item], path: Path) -> None:
    """A gap in a list of recordings must not bring in the built-in voice."""
    if form := next((x["form"] for x in spoken if x.get("sound") == "" and x.get("form")), None):
        problem = f"“{form:.60}” has no `sound`, and the other items have. Give it its recording"
        raise SettingError((*path, "items"), f"{problem}, or remove the row.")
