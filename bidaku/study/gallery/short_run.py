"""About a minute of a study: its instructions, and the first few trials of each phase."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from math import ceil

from bidaku.study.checks.acoustics import Recordings
from bidaku.study.checks.length import Stopwatch
from bidaku.study.gallery.example import Example
from bidaku.study.study import Study
from bidaku.tasks.trial import Trial

SECONDS = 50
"""For the trials. Reading the instructions takes the rest."""


def short_run(study: Study) -> Example:
    """Return real trials, without consent, screening, questionnaires or any wait."""
    whole = Example.of(study)
    design = whole.cell.design
    watch = Stopwatch(design, Recordings(study.folder))
    share = SECONDS / sum(1 for phase in design.phases if phase.item_set)
    kept: list[Trial] = []
    for phase in design.phases:
        trials = whole.trials_of(phase)
        if phase.role == "instructions":
            kept += trials[:1]
        elif phase == design.matcher:
            # With nobody to play with, one gets the right names of what one has not named.
            named = {trial.number + 1 for trial in kept}
            heard = [_with_message(whole, each) for each in trials if each.number not in named]
            kept += _first(heard, kept, watch, share)
        elif phase.item_set and phase.response_kind == "none":
            first = _first(trials, kept, watch, share)
            kept += [_cut(trial, share / watch.seconds(trial)) for trial in first]
        elif phase.item_set:
            kept += _first(trials, kept, watch, share)
    numbered = (replace(trial, number=number) for number, trial in enumerate(kept, 1))
    return Example(whole.cell, tuple(numbered))


def _first(
    trials: Sequence[Trial], earlier: Sequence[Trial], watch: Stopwatch, seconds: float
) -> list[Trial]:
    """Fill the time, beginning with trials that ask about what was met earlier."""
    met = {each for trial in earlier for each in (*trial.parts, *trial.pictures)}

    def is_new(item: Sequence[Trial]) -> bool:
        return met.isdisjoint([item[0].key, *item[0].parts[:1]])

    # The words of a sentence may be a trial each, and then stay together.
    items = [list(item) for _, item in groupby(trials, lambda trial: trial.parts)]
    return list(_within(sorted(items, key=is_new), watch, seconds))


def _within(items: Sequence[Sequence[Trial]], watch: Stopwatch, seconds: float) -> Iterator[Trial]:
    for item in items:
        yield from item
        if (seconds := seconds - sum(map(watch.seconds, item))) <= 0:
            return


def _cut(trial: Trial, share: float) -> Trial:
    """Keep this share of a stream that is only heard or watched."""
    if share >= 1:
        return trial
    if not trial.sounds:
        steps = trial.display["steps"]
        return replace(trial, display=trial.display | {"steps": steps[: ceil(share * len(steps))]})
    streams = (sound.split(" ") for sound in trial.sounds)
    return replace(trial, sounds=tuple(" ".join(x[: ceil(share * len(x))]) for x in streams))


def _with_message(whole: Example, trial: Trial) -> Trial:
    shown = [{"text": whole.message_for(trial)}, *trial.display.get("shown", ())]
    return replace(trial, display=trial.display | {"shown": shown})
