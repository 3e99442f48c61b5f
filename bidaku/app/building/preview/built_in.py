"""What the side process draws and speaks for the gallery. None of it is stored."""

from functools import lru_cache
from typing import Any

from bidaku.app.building.preview.playing import feedback_on, media_of, playable
from bidaku.errors import UserError
from bidaku.study.checks.acoustics import Recordings
from bidaku.study.checks.length import Stopwatch
from bidaku.study.gallery import built_in_study
from bidaku.study.gallery.example import Example
from bidaku.study.gallery.short_run import short_run
from bidaku.study.gallery.storyboard import storyboard
from bidaku.tasks.trial import Trial


def picture(design: str) -> str:
    return storyboard(built_in_study(design))


def trials(design: str) -> list[dict[str, Any]]:
    run = _short_run(design)
    watch = Stopwatch(run.cell.design, Recordings(run.cell.folder))
    return [playable(trial, watch, str(trial.number)) for trial in run.trials]


def media(design: str, number: str, part: str) -> tuple[str, bytes]:
    return media_of(_short_run(design).cell, _trial(design, number), part)


def feedback(design: str, number: str, response: Any) -> dict[str, Any]:
    return feedback_on(_trial(design, number), response)


@lru_cache(maxsize=4)
def _short_run(design: str) -> Example:
    return short_run(built_in_study(design))


def _trial(design: str, number: str) -> Trial:
    for trial in _short_run(design).trials:
        if str(trial.number) == number:
            return trial
    raise UserError("There is no such trial.")
