"""The tables of a study's words and trials, and the names of the files that they point to."""

from collections.abc import Sequence
from hashlib import sha256
from typing import Any

from bidaku.notes import note
from bidaku.study.export.columns import item_properties
from bidaku.study.materials import WORDS_ALONE, AllMaterials
from bidaku.study.materials.rendering import ByPhase
from bidaku.study.plans.plan import draw_plan
from bidaku.study.study import Study
from bidaku.tables import csv_chunks
from bidaku.tasks.stored import missing_tasks
from bidaku.tasks.trial import flattened


def readable_name(name: str, suffix: str, content: bytes) -> str:
    """Return a file's name, with a hash that keeps apart those which would read alike."""
    stem = "".join(c if c.isalnum() else "_" * (c in " -/") for c in name[:60])
    kind = {".webp": "pictures", ".mp4": "videos", ".webm": "videos"}.get(suffix, "audio")
    return f"{kind}/{stem}-{sha256(content).hexdigest()[:8]}{suffix}"


def stimulus_lists(
    study: Study,
    materials: AllMaterials,
    media: Sequence[Sequence[ByPhase[str]]],
) -> dict[str, bytes]:
    """Return `words.csv`, and in `trials.csv` the first person's plan in each variant."""
    if missing := missing_tasks(study.phases):
        note(f"The example plans, `stimuli/trials.csv`, are left out. {missing}")
    properties = [] if missing else item_properties(study, materials)
    words: list[list[Any]] = []
    trials: list[list[Any]] = []
    for index, cell in enumerate(study.cells):
        for number, (variant, files) in enumerate(
            zip(materials[index], media[index], strict=True), 1
        ):
            place = [*cell.levels.values(), number]
            for word in variant.words:
                form = word["form"]
                words.append([*place, form, word.get("slot", "any"), files[WORDS_ALONE][form]])
            for trial in () if missing else draw_plan(cell, variant, "person", number, 1).trials:
                what = [trial.phase, trial.attempt, trial.number, trial.task, trial.stimulus]
                for names in (trial.sounds, trial.pictures):
                    what.append(flattened(files[trial.phase][name] for name in names))
                trials.append([*place, *what, *map(trial.properties.get, properties)])
    where = [*study.shared.factors, "variant"]
    columns = [*where, "phase", "attempt", "trial", "task", "stimulus", "audio", "pictures"]
    own = [f"item_{name}" if name in columns else name for name in properties]
    lists = {} if missing else {"trials.csv": csv_chunks([*columns, *own], trials)}
    if words:
        lists["words.csv"] = csv_chunks([*where, "word", "slot", "audio"], words)
    return {name: b"".join(chunks) for name, chunks in lists.items()}
