"""A study's languages, trial lists and audio, to look at or take elsewhere."""

from pathlib import Path
from typing import TYPE_CHECKING

from bidaku.study.checks.review import check_study, given_materials
from bidaku.study.materials.rendering import Progress, render_media
from bidaku.study.plans.plan import draw_plan
from bidaku.study.sharing.bundle import frozen_stimuli, restore_media
from bidaku.study.sharing.stimulus_lists import readable_name, stimulus_lists
from bidaku.study.study import Study

if TYPE_CHECKING:
    import pandas as pd

_LISTED = ("phase", "attempt", "task", "stimulus", "key")


def list_trials(study: Study) -> "pd.DataFrame":
    """List the trials that the first participant in each variant of each cell gets.

    Parameters
    ----------
    study : Study
        What `load_study` returned.

    Returns
    -------
    DataFrame
        A row for each trial, with the factors, `variant`, `trial`, `phase`, `attempt`, `task`,
        `stimulus`, `key` and the item's own columns.

    Examples
    --------
    >>> trials = bidaku.list_trials(bidaku.load_study("triplet-stream"))
    >>> set(trials.query("phase == 'test'")["task"])
    {'choice'}
    """
    import pandas as pd

    rows = []
    for cell, variants in zip(study.cells, given_materials(study), strict=True):
        for number, materials in enumerate(variants, 1):
            for trial in draw_plan(cell, materials, "person", number, 1).trials:
                row = {**cell.levels, "variant": number, "trial": trial.number}
                row |= {name: getattr(trial, name) for name in _LISTED}
                own = trial.properties.items()
                rows.append(row | {f"item_{x}" if x in row else x: value for x, value in own})
    return pd.DataFrame(rows)


def write_stimuli(study: Study, folder: Path, progress: Progress) -> None:
    materials = check_study(study, given_materials(study))

    def store(name: str, suffix: str, content: bytes) -> str:
        path = folder / (file := readable_name(name, suffix, content))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return file

    if frozen := frozen_stimuli(study):
        media = restore_media(study, frozen, store, progress)
    else:
        media = render_media(study, materials, store, progress)
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in stimulus_lists(study, materials, media).items():
        (folder / name).write_bytes(content)
