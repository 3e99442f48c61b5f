"""A launched study's materials are those that were stored, whatever a later release would draw."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bidaku.study.cells import Cell
from bidaku.study.materials import AllMaterials, Materials
from bidaku.study.materials.making import draw_materials
from bidaku.study.study import Study

_KEPT_VARIANTS = 2
"""Dry runs and the methods ask for these again and again. All could fill the memory."""


@dataclass(frozen=True, repr=False)
class _LaunchedCell(Cell):
    stored: Sequence[Materials]


def with_stored(study: Study, materials: AllMaterials) -> Study:
    """Return the study with these materials, which are by cell and then by variant."""
    study.folder.is_launched = True
    cells = (
        _LaunchedCell(cell.levels, cell.design, cell.lines, cell.folder, stored)
        for cell, stored in zip(study.cells, materials, strict=True)
    )
    return replace(study, cells=tuple(cells))


def stored_materials(study: Study) -> list[Sequence[Materials]]:
    """Return the materials by cell and variant, or none if the study is not launched."""
    return [cell.stored for cell in study.cells if isinstance(cell, _LaunchedCell)]


def materials_of(cell: Cell, variant: int) -> Materials:
    """Return a variant's stored materials if the study is launched, or else draw them."""
    if isinstance(cell, _LaunchedCell):
        return cell.stored[variant - 1]
    materials: Materials = cell.drawn.get(variant) or draw_materials(cell, variant)
    if variant <= _KEPT_VARIANTS:
        cell.drawn[variant] = materials
    return materials
