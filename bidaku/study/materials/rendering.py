"""Rendering everything that a study can play or show."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from bidaku.errors import UserError
from bidaku.options import SettingError
from bidaku.stimuli.media.audio import Delivery, render
from bidaku.stimuli.media.pictures import render_visual
from bidaku.study.cells import Cell
from bidaku.study.materials import AllMaterials, Materials, possible_pictures, possible_sounds
from bidaku.study.study import Study

T = TypeVar("T")
Progress = Callable[[int, int], None]
"""Called with the steps done, and the steps in all."""
ByPhase = dict[str, dict[str, T]]
"""From a phase's name, and a sound or picture as its trials name it."""
Need = tuple[str, Delivery | None, str]
"""A phase's name, how it delivers a sound (None for a picture), and the sound or picture."""


def needs_of(cell: Cell, materials: Materials) -> list[Need]:
    pictures = ((phase, None, name) for phase, name in possible_pictures(cell, materials))
    return [*possible_sounds(cell, materials), *pictures]


def render_one(study: Study, delivery: Delivery | None, name: str) -> tuple[str, bytes]:
    """Return the suffix and content of a sound or a picture."""
    try:
        if delivery:
            return ".wav", render(name, delivery, study.folder)
        return render_visual(name, study.folder)
    except UserError as error:
        raise study.cells[0].lines.locate(SettingError((), str(error))) from None


def render_media(
    study: Study,
    materials: AllMaterials,
    store: Callable[[str, str, bytes], T],
    progress: Progress,
) -> list[list[ByPhase[T]]]:
    """Return, for each variant of each cell, what `store` made of each sound and picture."""
    needs = [
        [needs_of(cell, each) for each in variants]
        for cell, variants in zip(study.cells, materials, strict=True)
    ]
    distinct = dict.fromkeys(need[1:] for cell in needs for variant in cell for need in variant)
    stored: dict[tuple[Delivery | None, str], T] = {}
    for delivery, name in distinct:
        stored[delivery, name] = store(name, *render_one(study, delivery, name))
        progress(len(stored), len(distinct))

    def by_phase(variant: Sequence[Need]) -> ByPhase[T]:
        names: ByPhase[T] = {}
        for phase, delivery, name in variant:
            names.setdefault(phase, {})[name] = stored[delivery, name]
        return names

    return [list(map(by_phase, cell)) for cell in needs]
