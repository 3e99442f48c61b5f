"""Oversights in how a study is put to its participants."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import count

from bidaku.fixes import Fix
from bidaku.stimuli.items import is_recording, is_video, label_of
from bidaku.study.checks.findings import Remark
from bidaku.study.checks.planned_runs import PlannedCell, words_of
from bidaku.study.settings.design import Design
from bidaku.study.settings.mixed_phases import group_of
from bidaku.study.study import Study
from bidaku.study.wording import built_in_catalogue
from bidaku.tasks.base import Phase

_STREAM_WORDS = 21
"""More than any sentence has."""
_SHORTEST_FADE_MS = 1000
_MOST_LABELS = 30
_ABOUT_HEARING = re.compile("listen|hear", re.IGNORECASE)


def oversights(group: PlannedCell) -> Iterator[Remark]:
    design = group.cell.design
    if not design.contact:
        remedy = "Add `contact`, with an address."
        yield Remark("no-contact", ("contact",), "The study names no contact", remedy)
    phases = {phase.name: phase for phase in design.phases}
    first_heard: dict[str, Phase] = {}
    for trial in group.runs[0].plan.trials:
        if trial.sounds and phases[trial.phase].role != "instructions":
            sitting = trial.properties["sitting"] if design.sittings else "1"
            first_heard.setdefault(sitting, phases[trial.phase])
    for sitting, first in first_heard.items():
        # A lab's own test of hearing is a task with right answers, and a mark to reach.
        if first.role == "screening" or (first.rule and first.has_key()):
            continue
        index = list(phases).index(first.name)
        who, remedy, fix = "Somebody", "", None
        if sitting != "1":
            who, remedy = "Somebody who comes back", "Begin that sitting with a `sound-check`."
        elif design.within:
            remedy = "Put a `sound-check` before the blocks."
        else:
            fix = _sound_check_before(design, group_of(design.phases, index).start)
        about = f"{who} with the sound off could start `{first.name}`"
        yield Remark("no-sound-check", ("phases", index), about, remedy, fix=fix)


def _sound_check_before(design: Design, index: int) -> Fix:
    names = (f"sound-{number}" if number > 1 else "sound" for number in count(1))
    name = next(each for each in names if all(phase.name != each for phase in design.phases))
    phase = {"name": name, "task": "sound-check"}
    return Fix("Add a sound check", {("phases", index): phase}, inserts=True)


def silent_listening(group: PlannedCell) -> Iterator[Remark]:
    """Find a task's usual prompt, such as “Listen.”, over trials that play nothing."""
    translated = built_in_catalogue(group.cell.design.wording.language)
    for planned in (per_run[0] for per_run in group.phases):
        usual, path = type(planned.phase).model_fields["prompt"].default, (*planned.path, "prompt")
        if path in group.cell.lines.of_path or not _ABOUT_HEARING.search(str(usual)):
            continue
        is_silent = not any(x.sounds or any(map(is_video, x.pictures)) for x in planned.trials)
        if is_silent and planned.phase.shown_prompt in (usual, translated(usual)):
            about = f"`{planned.phase.name}` plays nothing, but says “{planned.phase.shown_prompt}”"
            fix = Fix("Or show no line", {path: ""})
            yield Remark("nothing-to-hear", path, about, "Give it a `prompt` of its own.", fix=fix)


def idle_factors(study: Study) -> Iterator[Remark]:
    given = {tuple(cell.levels.values()): cell.experience for cell in study.cells}
    for at, (factor, (first, *others)) in enumerate(study.shared.factors.items()):
        if others and all(given[key] == given[*key[:at], first, *key[at + 1 :]] for key in given):
            about = f"Participants get the same study at every level of `{factor}`"
            remedy = f"Make a setting depend on it, as in `where: {{list: {{by: {factor}}}}}`."
            yield Remark("idle-factor", ("factors", factor), about, remedy)


def mixed_voices(group: PlannedCell) -> Iterator[Remark]:
    for per_run in group.phases:
        # A recorded lead-in before a synthesised item is alike on every trial.
        sounds = dict.fromkeys(
            sound
            for planned in per_run
            for trial in planned.trials
            for sound in trial.sounds[
                -len(trial.options) if planned.phase.plays_options(trial) else -1 :
            ]
        )
        spoken = [sound for sound in sounds if not is_recording(sound)]
        if 0 < len(spoken) < len(sounds):
            about = f"`{per_run[0].phase.name}` plays recordings, but the built-in voice speaks"
            path = (*per_run[0].path, "items")
            yield Remark("mixed-voices", path, about, "Give those recordings too.", spoken)


def stream_edges(group: PlannedCell) -> Iterator[Remark]:
    for planned in (per_run[0] for per_run in group.phases if per_run[0].phase.role == "exposure"):
        sounds = (sound for trial in planned.trials for sound in trial.sounds)
        parts = planned.phase.items.parts
        if all(part.sentences for part in parts):  # Their edges are meant to be heard.
            continue
        is_stream = any(part.stream for part in parts) or any(
            len(words_of(sound)) >= _STREAM_WORDS for sound in sounds
        )
        if (
            is_stream
            and not planned.phase.pause_ms
            and planned.delivery.fade_ms < _SHORTEST_FADE_MS
        ):
            yield Remark(
                "stream-edges",
                (*planned.path, "fade_s"),
                f"The first and last syllables of `{planned.phase.name}` give two boundaries away",
                fix=Fix("Fade it in and out", {(*planned.path, "fade_s"): "5"}),
            )


def near_labels(group: PlannedCell) -> Iterator[Remark]:
    """Find labels such as `Harmonic` and `harmonic`, which an analysis would keep apart."""
    for planned in (per_run[0] for per_run in group.phases):
        items = planned.source.materials.of_phase(planned.phase)
        for column in items[0]:
            values = dict.fromkeys(item.get(column, "") for item in items)
            spellings = defaultdict(list)
            for value in values if len(values) <= _MOST_LABELS else ():
                spellings[label_of(value)].append(f"“{value}”")
            if pairs := [" and ".join(each) for each in spellings.values() if len(each) > 1]:
                about = f"Figures and models will keep apart these values of `{column}`"
                yield Remark(
                    "near-labels", (*planned.path, "items"), about, "Spell them alike.", pairs
                )
