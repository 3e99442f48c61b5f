"""The trials of participants who guess. They are given real plans, so their table has the study's
own rows and levels."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from random import Random
from typing import Any

from bidaku.analysis.declared.outcomes import RECORDED_NUMBERS
from bidaku.analysis.links.guessed_runs import guessed_linked_runs
from bidaku.analysis.study_table import table_of
from bidaku.analysis.trial_table import TrialTable
from bidaku.study import Cell, Study, draw_plan
from bidaku.study.export.codes import NOTHING_SAID, CodingScheme, Judgments
from bidaku.study.export.columns import ExportColumns, item_properties, trial_values
from bidaku.study.export.first_answers import Answered, with_first_answers
from bidaku.study.materials import seeded
from bidaku.study.materials.stored import materials_of
from bidaku.tasks import TASKS
from bidaku.tasks.trial import Trial

_MOST_RUNS = 500
_ANSWER_MS, _DETECTION_MS, _LOG_SD, _HIT_RATE = 900, 400, 0.35, 0.8
TIMES = ("rt_ms", "output_latency_ms")
EVENTS = ("replays", "reloaded", "focus_lost", "pasted", "stalls")


def guessed_table(study: Study, per_cell: int | None, skipped: Collection[str] = ()) -> TrialTable:
    """Return the trials of participants who guess: `per_cell` of them, or as many as planned.

    The `skipped` phases get no rows.
    """
    most = _MOST_RUNS // len(study.cells)
    counts = [per_cell or max(2, min(most, x.design.participants_per_cell)) for x in study.cells]
    study = replace(study, properties=item_properties(study))
    name_of = ExportColumns.of([study]).name_of
    answered: Iterator[Answered]
    if any(cell.design.is_linked for cell in study.cells):
        linked = guessed_linked_runs(study, counts, _guess)
        answered = (x for x in linked if x[0].phase not in skipped)
    else:
        cells = zip(study.cells, counts, strict=True)
        runs = (_guessed_runs(cell, count, skipped, name_of) for cell, count in cells)
        answered = with_first_answers(chain.from_iterable(runs), [study])
    return table_of([study], _with_circumstances(answered, study, name_of))


def _guessed_runs(
    cell: Cell, count: int, skipped: Collection[str], name_of: Callable[[str], str]
) -> Iterator[Answered]:
    rng = seeded("rehearsal", cell.label)
    materials = [materials_of(cell, n + 1) for n in range(min(count, cell.design.variants))]
    for number in range(count):
        variant = number % len(materials)
        run = {"participant": f"{cell.label} {number}", "simulated": True, "variant": variant + 1}
        run |= {**cell.levels, "version": 1, "status": "complete"}
        for trial in draw_plan(cell, materials[variant], "rehearsal", number).trials:
            if trial.phase not in skipped:
                scored = TASKS[trial.task].read_answer(trial, _guess(trial, rng))
                yield trial, run | trial_values(trial, scored, name_of)


def _guess(trial: Trial, rng: Random) -> Any:
    """Guess as the task does, but press for most targets, so that there are times to model."""
    task, onsets = TASKS[trial.task], trial.properties.get("onsets")
    if task.response_kind != "presses" or not onsets:
        return task.guess(trial, rng)
    times = (float(onset) + _time(rng, _DETECTION_MS) for onset in onsets.split())
    return sorted(time for time in times if rng.random() < _HIT_RATE)


def _time(rng: Random, median: float) -> float:
    return round(median * rng.lognormvariate(0, _LOG_SD), 1)


def _with_circumstances(
    answered: Iterable[Answered], study: Study, name_of: Callable[[str], str]
) -> Iterator[Answered]:
    """Add what only people's answers have: times, events, and what coders make of them."""
    rng, scheme = seeded("rehearsal"), CodingScheme.of([study])
    for trial, values in answered:
        values |= {name: _time(rng, _ANSWER_MS) for name in TIMES}
        values |= {name: rng.randint(0, 1) for name in EVENTS}
        if scheme.codes_for(trial):
            values |= scheme.cells(trial, "", _guessed_codes(scheme, trial, rng), name_of)
            measured = sorted(RECORDED_NUMBERS) if scheme.is_spoken(trial) else ()
            values |= {name_of(name): rng.randint(1, 2000) for name in measured}
        yield trial, values


def _guessed_codes(scheme: CodingScheme, trial: Trial, rng: Random) -> dict[str, Judgments]:
    """Return the codes of a coder who guesses. A transcription is the key, or else nothing."""
    texts = [trial.key or "ba", NOTHING_SAID]
    return {
        code.name: Judgments({1: rng.choice(list(code.categories) or texts)})
        for code in scheme.codes_for(trial)
    }
