"""Trials for static/run/preview/player.js, whose sounds and pictures are made when it asks."""

import re
from contextlib import suppress
from functools import lru_cache
from math import ceil
from typing import Any

from bidaku.errors import UserError
from bidaku.stimuli.folder import Folder
from bidaku.stimuli.items import is_video
from bidaku.stimuli.media.audio import PIECE_SECONDS, Delivery, in_pieces, render
from bidaku.stimuli.media.pictures import render_visual
from bidaku.study import Cell
from bidaku.study.checks.length import Stopwatch
from bidaku.tasks import TASKS
from bidaku.tasks.trial import Trial

_picture = lru_cache(maxsize=16)(render_visual)
"""The player asks for each file twice."""
_PART = re.compile(r"(?:sound(\d{1,5})-(\d{1,5})|picture(\d{1,5}))(?:\.\w+)?")


def playable(trial: Trial, watch: Stopwatch, prefix: str) -> dict[str, Any]:
    """Return what the browser is sent. Each file's name is `PREFIX.PART`: see `media_of`."""
    pieces = [1] * len(trial.sounds)
    # The player is told what is wrong with a sound when it asks for it.
    with suppress(UserError):
        lengths = (round(seconds / PIECE_SECONDS, 6) for seconds in watch.sound_seconds(trial))
        pieces = [ceil(length) if length > 2 else 1 for length in lengths]
    audio = [[f"{prefix}.sound{n}-{x}" for x in range(count)] for n, count in enumerate(pieces)]
    # The player knows a video by its suffix.
    suffixes = (".mp4" * is_video(name) for name in trial.pictures)
    return {
        "number": trial.number,
        "task": trial.task,
        "retry": False,
        "display": trial.display,
        "audio": audio,
        "images": [f"{prefix}.picture{n}{suffix}" for n, suffix in enumerate(suffixes)],
        "records": TASKS[trial.task].response_kind == "recording",
    }


def media_of(cell: Cell, trial: Trial, part: str) -> tuple[str, bytes]:
    """Return the suffix and content of one of a trial's pictures, or of a piece of a sound."""
    with suppress(IndexError):
        if found := _PART.fullmatch(part):
            if found[3]:
                return _picture(trial.pictures[int(found[3])], cell.folder)
            phase = next(each for each in cell.design.phases if each.name == trial.phase)
            delivery = phase.delivery(cell.design.voice)
            pieces = _pieces(trial.sounds[int(found[1])], delivery, cell.folder)
            return ".wav", pieces[int(found[2])]
    raise UserError("The trial has no such sound or picture.")


def feedback_on(trial: Trial, response: Any) -> dict[str, Any]:
    scored = (task := TASKS[trial.task]).read_answer(trial, response)
    return {"correct": scored.correct, "scores": scored.scores, **task.solution(trial)}


@lru_cache(maxsize=3)
def _pieces(sound: str, delivery: Delivery, folder: Folder) -> list[bytes]:
    return in_pieces(render(sound, delivery, folder))


def split_name(name: str) -> tuple[str, str]:
    """Return the prefix and the part of a name that `playable` gave to a file."""
    if not (found := re.fullmatch(rf"(.*)\.({_PART.pattern})", name)):
        raise UserError("The trial has no such sound or picture.")
    return found[1], found[2]
