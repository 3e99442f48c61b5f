"""Whether a launch will fit on the disk, before it writes anything."""

from collections.abc import Mapping
from contextlib import suppress

from pydantic_core import to_json

from bidaku.app.lab import Lab
from bidaku.app.storage.disk_space import require_room, spare_bytes
from bidaku.app.storage.media import Media, StoredFolder, name_for
from bidaku.errors import UserError
from bidaku.stimuli.media.audio import Delivery, joined_bytes
from bidaku.stimuli.media.compression import compressed
from bidaku.stimuli.media.parts import is_synthesised
from bidaku.study import Study, draw_plan
from bidaku.study.materials import AllMaterials, possible_pictures, seeded
from bidaku.study.materials.rendering import render_one
from bidaku.study.plans.size import BYTES_PER_SECOND, distinct_sounds, is_speech, speech_seconds

_BLOCK_BYTES = 4096
_ROW_BYTES = 200
_READY_PLANS_PER_CELL = 100
_ROUGH_SAMPLE, _CLOSE_SAMPLE, _SAMPLE_BYTES = 2, 50, 30_000_000


def require_room_for_launch(lab: Lab, study: Study, materials: AllMaterials) -> None:
    """Refuse a launch that the disk has no room for, by a rough estimate and then a close one."""
    by_delivery: dict[Delivery | None, set[str]] = {None: _pictures(study, materials)}
    by_delivery.update(distinct_sounds(study, materials).items())
    rows, remedy = _row_bytes(study, materials), "Make room there, or use fewer variants or items."
    what = f"the launch of {study.name}"
    require_room(lab.home, rows, what, remedy)
    needed = rows + _rough_bytes(lab.media, study, by_delivery)
    if needed > spare_bytes(lab.media.folder):
        needed = rows + _close_bytes(lab.media, study, by_delivery)
    require_room(lab.media.folder, needed, what, remedy)


def files_of(suffix: str, content: bytes) -> list[tuple[bytes, str]]:
    """Return the content and suffix of each file that a sound or picture is stored as."""
    suffix, pieces = compressed(content) if suffix == ".wav" else (suffix, [content])
    return [(piece, suffix) for piece in pieces]


def _pictures(study: Study, materials: AllMaterials) -> set[str]:
    cells = zip(study.cells, materials, strict=True)
    return {
        name for cell, each in cells for one in each for _, name in possible_pictures(cell, one)
    }


def _row_bytes(study: Study, materials: AllMaterials) -> int:
    """Estimate the size of each variant's row, and of the plans that are kept ready."""
    plan = draw_plan(study.cells[0], materials[0][0])
    plan_bytes = sum(len(to_json(vars(content))) + _ROW_BYTES for _, content in plan.placed)
    total = 0
    for cell, variants in zip(study.cells, materials, strict=True):
        # The row also names the media, which is as long again, and it passes through the log.
        total += 4 * len(to_json(vars(variants[0]))) * len(variants)
        ready = min(cell.design.participants_per_cell, _READY_PLANS_PER_CELL) + len(variants)
        total += ready * plan_bytes
    return total


def _rough_bytes(media: Media, study: Study, needs: Mapping[Delivery | None, set[str]]) -> int:
    total = sum(len(study.folder.read(name)) + _BLOCK_BYTES for name in _assets_to_store(study))
    for delivery, names in needs.items():
        spoken = set(filter(is_speech, names)) if delivery else set()
        if delivery:
            synthesised = {name for name in spoken if is_synthesised(name, delivery.voice)}
            total += round(speech_seconds(delivery, synthesised) * BYTES_PER_SECOND)
            total += sum(joined_bytes(x, delivery, study.folder) for x in spoken - synthesised)
        total += _BLOCK_BYTES * len(spoken)
        total += _sampled_bytes(media, study, delivery, names - spoken, _ROUGH_SAMPLE)
    return total


def _close_bytes(media: Media, study: Study, needs: Mapping[Delivery | None, set[str]]) -> int:
    """Estimate the media's size from a larger sample, less the files already stored."""
    assets = map(study.folder.read, _assets_to_store(study))
    return sum(_new_bytes(media, content, ".upload") for content in assets) + sum(
        _sampled_bytes(media, study, delivery, names, _CLOSE_SAMPLE)
        for delivery, names in needs.items()
    )


def _assets_to_store(study: Study) -> list[str]:
    return [] if isinstance(study.folder.contents, StoredFolder) else study.assets


def _sampled_bytes(
    media: Media, study: Study, delivery: Delivery | None, names: set[str], at_most: int
) -> int:
    """Estimate the media's size by rendering a few, and scaling by the length of the names."""
    rendered = new = characters = 0
    for name in seeded("size").sample(sorted(names), min(len(names), at_most)):
        # The launch itself reports what cannot be rendered.
        with suppress(UserError):
            suffix, content = render_one(study, delivery, name)
            new += sum(_new_bytes(media, *file) for file in files_of(suffix, content))
            rendered, characters = rendered + len(content), characters + len(name)
        if rendered > _SAMPLE_BYTES:
            break
    return new * sum(map(len, names)) // max(characters, 1)


def _new_bytes(media: Media, content: bytes, suffix: str) -> int:
    return 0 if media.find(name_for(content, suffix)) else len(content) + _BLOCK_BYTES
