"""How long a study takes."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil, inf
from statistics import fmean

from bidaku.fixes import Fix
from bidaku.language.english import listed
from bidaku.stimuli.items import JOINT, is_recording, is_video
from bidaku.stimuli.media.audio import TONES, Delivery, duration_ms
from bidaku.stimuli.media.videos import video_seconds
from bidaku.study.checks.acoustics import Recordings
from bidaku.study.checks.findings import Remark
from bidaku.study.checks.planned_runs import PlannedCell
from bidaku.study.settings.design import Design
from bidaku.tasks.base import Phase
from bidaku.tasks.presentation.markdown import WORDS_PER_MINUTE, reading_seconds
from bidaku.tasks.presentation.script import script_seconds
from bidaku.tasks.responses import (
    FORMATS,
    SECONDS_PER_ANSWER,
    SECONDS_PER_QUESTION,
    SECONDS_PER_SYLLABLE,
)
from bidaku.tasks.trial import Trial

_TIMED_PLANS = 4
_MICROPHONE_SECONDS = 30
_SPARE_MINUTES = 10
_UNEQUAL_RATIO, _UNEQUAL_MINUTES = 1.25, 2
METHOD = (
    "Every sound and video is played once, steps take their set times, and text is read at "
    f"{WORDS_PER_MINUTE} words a minute. "
    f"An answer takes {SECONDS_PER_ANSWER} s, or {FORMATS['text'].seconds} s if it is typed; "
    f"marking boundaries adds {SECONDS_PER_SYLLABLE} s a syllable, and a form "
    f"{SECONDS_PER_QUESTION} s a question. A spoken answer takes its `record_s`, or "
    "a few seconds if the participant ends it, and checking the microphone "
    f"{_MICROPHONE_SECONDS} s. No phase is repeated. "
    "The times for answers are assumptions: time a pilot before you set the pay."
)


@dataclass(frozen=True)
class Length:
    cell: str
    participants: int
    variants: int
    trials: int
    minutes: float
    sound_minutes: float
    longest_trial_minutes: float
    longest_phase: int
    """The index of the phase that has that trial."""
    sitting_minutes: tuple[float, ...] = ()
    """The `minutes` of each sitting, if there are several."""
    partner_minutes: float = 0
    """Those of the `minutes` that go on a partner's moves, and on the turns' outcomes."""
    longest_move_seconds: float = 0
    waiting_room_minutes: float = 0
    """The longest wait for a partner, which comes on top of the `minutes`."""

    @property
    def details(self) -> str:
        """A sentence on the sittings and the partner, if there are any."""
        sittings = listed(f"{each:.1f}" for each in self.sitting_minutes)
        said = [
            f"The sittings take {sittings} min." * bool(sittings),
            f"That includes {self.partner_minutes:.1f} min of a partner's moves and their outcomes."
            * bool(self.partner_minutes),
            f"Finding a partner can add up to {self.waiting_room_minutes:g} min."
            * bool(self.waiting_room_minutes),
        ]
        return " ".join(filter(None, said))


class Stopwatch:
    """Estimates how long a cell's trials take. Each sound is timed once."""

    def __init__(self, design: Design, recordings: Recordings) -> None:
        self._phases = {each.name: (each, each.delivery(design.voice)) for each in design.phases}
        self._recordings = recordings
        self._spoken: dict[tuple[str, str], float] = {}

    def sound_seconds(self, trial: Trial) -> list[float]:
        _, delivery = self._phases[trial.phase]
        for sound in trial.sounds:
            if (trial.phase, sound) not in self._spoken:
                self._spoken[trial.phase, sound] = _sound_seconds(sound, delivery, self._recordings)
        return [self._spoken[trial.phase, sound] for sound in trial.sounds]

    def seconds(self, trial: Trial) -> float:
        (phase, _), folder = self._phases[trial.phase], self._recordings.folder
        videos = [video_seconds(x, folder) if is_video(x) else 0 for x in trial.pictures]
        return _trial_seconds(phase, trial, self.sound_seconds(trial), videos)


def estimate_length(group: PlannedCell, recordings: Recordings) -> Length:
    design = group.cell.design
    indices = {phase.name: index for index, phase in enumerate(design.phases)}
    totals, sounds, longest = [], [], (0.0, 0)
    game, pairs = [phase.name for phase in design.game], design.pairs
    moves, waits = list[float](), list[float]()
    watch = Stopwatch(design, recordings)
    for run in group.runs[:_TIMED_PLANS]:
        trials = [trial for trial in run.plan.trials if trial.attempt == 1]
        heard, waited, sittings = 0.0, 0.0, [0.0] * (len(design.sittings) + 1)
        starts = [gate.trial for gate in run.plan.gates if gate.waits_for == "clock"]
        for trial in trials:
            seconds = watch.seconds(trial)
            heard += sum(watch.sound_seconds(trial))
            longest = max(longest, (seconds, indices[trial.phase]))
            if trial.phase in game:
                # Each makes one move in every turn, and the partner's take as long in all.
                moves.append(seconds)
                wait = pairs.confederate_seconds if pairs.confederate else seconds
                waited += wait + pairs.outcome_seconds
                seconds += wait + pairs.outcome_seconds
            sittings[bisect(starts, trial.number)] += seconds
        is_spoken = any(phase.response_kind == "recording" for phase in design.phases)
        sittings[0] += _MICROPHONE_SECONDS * is_spoken
        endings = [*(each.text for each in design.sittings), design.debrief]
        totals.append(
            [x + reading_seconds(text) for x, text in zip(sittings, endings, strict=True)]
        )
        sounds.append(heard)
        waits.append(waited)
    counts = design.participants_per_cell, len(group.variants), len(trials)
    by_sitting = tuple(fmean(each) / 60 for each in zip(*totals, strict=True))
    minutes = sum(by_sitting), fmean(sounds) / 60, longest[0] / 60
    return Length(
        group.cell.label,
        *counts,
        *minutes,
        longest[1],
        sitting_minutes=by_sitting if design.sittings else (),
        partner_minutes=fmean(waits) / 60,
        longest_move_seconds=max(moves, default=0),
        waiting_room_minutes=pairs.wait_minutes if design.group_size > 1 else 0,
    )


def _trial_seconds(
    phase: Phase, trial: Trial, sounds: Sequence[float], videos: Sequence[float]
) -> float:
    opening = end = sum(sounds)
    if trial.is_timed or "gap_ms" in trial.display or any(videos):
        opening, end = script_seconds(trial.display, sounds, videos)
    if "html" in trial.display:
        opening = end = sum(videos)
    if trial.is_paced:
        return end
    answering = phase.answer_seconds(trial)
    return min(max(opening + answering, end), opening + (trial.time_limit_ms / 1000 or inf))


def _sound_seconds(sound: str, delivery: Delivery, recordings: Recordings) -> float:
    if sound in TONES:
        return 1
    if not is_recording(sound):
        return duration_ms(sound, delivery, recordings.folder) / 1000
    words = sound.split(JOINT)
    ms = sum(recordings[name].length for name in words)
    return (ms + delivery.pause_ms * (len(words) - 1)) / 1000


def time_out(group: PlannedCell, length: Length) -> Iterator[Remark]:
    design = group.cell.design
    if length.longest_trial_minutes >= design.timeout_minutes:
        name = design.phases[length.longest_phase].name
        enough = ceil(length.longest_trial_minutes) + _SPARE_MINUTES
        yield Remark(
            "time-out",
            ("phases", length.longest_phase),
            f"A participant's place is given away during `{name}`, "
            f"after {design.timeout_minutes:g} minutes with no answer",
            "Split the trial.",
            fix=Fix(f"Or wait {enough} minutes", {("timeout_minutes",): str(enough)}),
            figures=f"one trial takes {length.longest_trial_minutes:.1f} minutes",
        )


def unequal_lengths(lengths: Sequence[Length]) -> Iterator[Remark]:
    short, long = (pick(lengths, key=lambda each: each.minutes) for pick in (min, max))
    if long.minutes > max(_UNEQUAL_RATIO * short.minutes, short.minutes + _UNEQUAL_MINUTES):
        yield Remark(
            "unequal-lengths",
            ("factors",),
            f"The group “{long.cell}” takes about {long.minutes:.0f} minutes and the group "
            f"“{short.cell}” about {short.minutes:.0f}, so fatigue, drop-out and hourly pay may "
            "differ too",
            "Add a filler task to the shorter conditions, or pay for the longest.",
        )
