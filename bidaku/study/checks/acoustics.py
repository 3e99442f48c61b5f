"""Differences between recordings that a listener could use in place of the language."""

from collections.abc import Iterator, Sequence
from math import log10, sqrt
from statistics import fmean, variance
from typing import NamedTuple

from bidaku.fixes import Fix
from bidaku.language.phones import VOICE_MARK, without_voice
from bidaku.stimuli.folder import Folder
from bidaku.stimuli.items import JOINT, is_recording
from bidaku.stimuli.media.parts import is_synthesised, words_of
from bidaku.stimuli.media.recordings import SILENCE, read_recording
from bidaku.study.checks.findings import Remark, span
from bidaku.study.checks.planned_runs import PlannedCell, PlannedPhase

_WELCH_T = 3
_AUDIBLE_GAP_MS = 30


class Measures(NamedTuple):
    length: float
    level: float
    leading_silence: float
    trailing_silence: float


_UNITS = ("ms", "dB", "ms", "ms")
_NOTICEABLE = Measures(length=40, level=1.5, leading_silence=20, trailing_silence=40)


class Recordings(dict[str, Measures]):
    """Measures each recording once, when it is first asked for."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.one_sided: set[str] = set()
        """Of those measured, the ones in stereo with a silent channel."""

    def __missing__(self, name: str) -> Measures:
        samples, rate = read_recording(name, self.folder)
        size, peaks = abs(samples).max(axis=1), abs(samples).max(axis=0)
        if peaks.min() < SILENCE * peaks.max():
            self.one_sided.add(name)
        [loud] = (size >= SILENCE * size.max()).nonzero()
        first, last, ms = int(loud[0]), int(loud[-1]) + 1, 1000 / rate
        level = 10 * log10(float((samples[first:last].astype(float) ** 2).mean()))
        self[name] = Measures(len(size) * ms, level, first * ms, (len(size) - last) * ms)
        return self[name]


def acoustic_cues(group: PlannedCell, recordings: Recordings) -> Iterator[Remark]:
    for per_run in group.phases:
        yield from _joined_parts(per_run, recordings)
        yield from _telling_voices(per_run)
    for per_run in (per_run for per_run in group.phases if per_run[0].source.transcriptions):
        phase, path = per_run[0].phase, per_run[0].path
        sounds = {
            s for planned in per_run for t in planned.trials for s in t.sounds if is_recording(s)
        }
        if not (names := sorted({name for sound in sounds for name in sound.split(JOINT)})):
            continue
        figures = _ranges([recordings[name] for name in names])
        yield Remark("acoustics", path, f"The files that `{phase.name}` plays", figures=figures)
        if one_sided := [name for name in names if name in recordings.one_sided]:
            yield Remark("one-ear", (), "One channel is silent in", "Save them as mono.", one_sided)
        for contrast, sides in _contrasts(per_run).items():
            one, other = ([recordings[name] for name in sorted(side)] for side in sides.values())
            for cue in _differences(one, other, is_levelled=phase.level_db is not None):
                yield Remark(
                    "acoustic-cue",
                    (*path, "items"),
                    f"In `{phase.name}`, the sound alone tells apart {contrast}",
                    "Trim or record them again; `level_db` evens out their level.",
                    figures=f"{' against '.join(sides)}: {cue}",
                )
        joined = sorted({name for sound in sounds if JOINT in sound for name in sound.split(JOINT)})
        padded = [name for name in joined if sum(recordings[name][2:]) > _AUDIBLE_GAP_MS]
        if padded and not phase.pause_ms:
            about = f"`{phase.name}` joins words with no pause, but there is silence at the ends of"
            yield Remark("stream-gaps", (*path, "items"), about, "Trim them.", padded)


def _ranges(measured: Sequence[Measures]) -> str:
    ranges = zip(Measures._fields, zip(*measured, strict=True), _UNITS, strict=True)
    return ", ".join(f"{n.replace('_', ' ')} {span(x, '.0f')} {u}" for n, x, u in ranges)


def _joined_parts(per_run: Sequence[PlannedPhase], recordings: Recordings) -> Iterator[Remark]:
    """Describe the recordings that a voice joins, and find those that mark the words."""
    phase, path, voice = per_run[0].phase, per_run[0].path, per_run[0].delivery.voice
    sounds = {s for planned in per_run for t in planned.trials for s in t.sounds}
    joined = [s for s in sorted(sounds) if not (is_recording(s) or is_synthesised(s, voice))]
    sequences = [words_of(sound, voice, recordings.folder) for sound in joined]
    words = {tuple(word) for sequence in sequences for word in sequence}
    if not (parts := {part for word in words for part in word if part.is_unit}):
        return
    figures = _ranges([recordings[part.name] for part in parts])
    about = f"The files that `{phase.name}` joins, as they were recorded"
    yield Remark("acoustics", path, about, figures=figures)
    whole = sorted({part.name for part in parts if part.syllables > 1})
    if whole and any(len(word) > 1 for word in words):
        about = f"`{phase.name}` joins some words from syllables, but has others recorded whole"
        yield Remark("mixed-voices", path, about, "Record their syllables too.", whole)
    running = {part for each in sequences if len(each) > 1 for word in each for part in word}
    padded = [
        part.name
        for part in running & parts
        if part.syllables > 1 and part.voice and not part.voice.trim
        if sum(recordings[part.name][2:]) > _AUDIBLE_GAP_MS
    ]
    if padded and not phase.pause_ms:
        about = f"`{phase.name}` joins words with no pause, but there is silence at the ends of"
        at = (*path, "voice") if "trim" in phase.voice else ("voice",)
        fix = Fix("Trim the silence", {(*at, "trim"): "yes"})
        yield Remark("stream-gaps", path, about, examples=sorted(padded), fix=fix)


def _telling_voices(per_run: Sequence[PlannedPhase]) -> Iterator[Remark]:
    """Find a test of different forms, in which no target has the voice of any foil."""
    sides: dict[bool, set[str]] = {True: set(), False: set()}
    for planned in per_run:
        for trial, is_target, place in planned.contrasts:
            if trial.sounds and (place == -1 or planned.phase.plays_options(trial)):
                sides[is_target].add(trial.sounds[place])
    marks = [{" ".join(sorted(set(VOICE_MARK.findall(x)))) for x in s} for s in sides.values()]
    targets, foils = (set(map(without_voice, side)) for side in sides.values())
    is_shared = all(len(own) < len(side) for own, side in zip(marks, sides.values(), strict=True))
    if is_shared and marks[0].isdisjoint(marks[1]) and targets.isdisjoint(foils):
        yield Remark(
            "acoustic-cue",
            (*per_run[0].path, "items"),
            f"In `{per_run[0].phase.name}`, the voice alone tells apart targets and foils",
            "Give both the same voices.",
            figures=" against ".join(min(each) or "the phase's voice" for each in marks),
        )


def _contrasts(per_run: Sequence[PlannedPhase]) -> dict[str, dict[str, set[str]]]:
    """Return the recordings on either side of each two-way distinction."""
    found: dict[str, dict[str, set[str]]] = {}

    def add(contrast: str, side: str, sound: str) -> None:
        if side and is_recording(sound) and JOINT not in sound:
            found.setdefault(contrast, {}).setdefault(side, set()).add(sound)

    for planned in per_run:
        for trial, is_target, place in planned.contrasts:
            is_played = planned.phase.plays_options(trial) or not planned.phase.offers_stimuli(
                trial
            )
            if is_played and trial.sounds:
                add("targets and foils", "targets" if is_target else "foils", trial.sounds[place])
        for trial in planned.trials:
            own = [sound for sound in trial.sounds if sound in trial.properties.values()]
            for column, value in trial.properties.items() if own else ():
                if column != planned.key_column or not planned.contrasts:
                    add(f"the levels of `{column}`", value, own[0])
    return {
        contrast: dict(sorted(sides.items()))
        for contrast, sides in found.items()
        if len(sides) == 2 and min(map(len, sides.values())) > 1
    }


def _differences(
    one: Sequence[Measures], other: Sequence[Measures], *, is_levelled: bool
) -> Iterator[str]:
    """Yield the differences that are large enough to hear and steady enough to rely on."""
    for index, name in enumerate(Measures._fields):
        a, b = ([measures[index] for measures in side] for side in (one, other))
        error = sqrt(variance(a) / len(a) + variance(b) / len(b))
        is_cue = abs(fmean(a) - fmean(b)) >= max(_NOTICEABLE[index], _WELCH_T * error)
        if is_cue and not (name == "level" and is_levelled):
            yield f"{name.replace('_', ' ')} {fmean(a):.0f} and {fmean(b):.0f} {_UNITS[index]}"
