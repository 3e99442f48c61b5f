"""Drawing a variant's materials, and refusing items that could make no trial."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from bidaku.options import Path, SettingError
from bidaku.stimuli.context import blaming
from bidaku.stimuli.dealing import Decks, filled
from bidaku.stimuli.file_columns import require_clear_form, require_spoken
from bidaku.stimuli.items import JOINT, Item, identity, is_recording, require_columns
from bidaku.study.cells import Cell, located
from bidaku.study.materials import (
    DEBRIEF,
    Materials,
    digest_of,
    possible_pictures,
    possible_sounds,
    seeded,
)
from bidaku.study.materials.pools import PoolMaker
from bidaku.study.materials.presentable import require_presentable
from bidaku.study.materials.spelt_forms import variant_spelling
from bidaku.study.materials.tables import VariantTables
from bidaku.study.settings.design import Design
from bidaku.study.settings.links import LABEL, Chains
from bidaku.tasks.item_phase import ItemPhase
from bidaku.tasks.presentation.markdown import pictures_named

_DEALT = "\0"
"""Marks a dealt value, to find the sounds that are made of one. No item has this character."""


def draw_materials(cell: Cell, variant: int, *, trying_media: bool = True) -> Materials:
    """Draw a variant's materials. They are the same in cells whose tables are alike.

    Without `trying_media`, a sound or picture that cannot be made is found only when it is needed.
    """
    design = cell.design
    with located(cell.lines):
        tables = VariantTables(cell, variant)
        words = tables.table("language", ()) if design.language else []
        maker = PoolMaker(tables)
        for index, phase in enumerate(design.phases):
            if phase.rule:
                phase.rule.require_passable(("phases", index, "rule"))
            if isinstance(phase, ItemPhase):
                items = maker.add(phase, index)
                _require_usable(cell, phase, items, ("phases", index))
                _require_whole_sounds(phase, items, tables.decks, ("phases", index))
        if items := [item for pool in maker.pools.values() for item in pool]:
            require_columns(items, design.ipa_columns, ("ipa_columns",))
        materials = Materials(
            words, maker.pools, {}, maker.stream_words, tables.decks, spaces_count=True
        )
        materials = replace(
            materials, spelling=_spelling(materials, tables), page_pictures=_page_pictures(design)
        )
        if design.chains:
            materials = _with_first_language(materials, design, design.chains, tables.meanings)
        if trying_media:
            require_presentable(cell, materials)
        return replace(materials, namesakes=_namesakes(cell, materials))


def _require_usable(cell: Cell, phase: ItemPhase, items: Sequence[Item], path: Path) -> None:
    phase.require_usable(items, path)
    if not phase.delivery(cell.design.voice).voice.recordings:
        played = (*path, "steps" if phase.steps else "play")
        require_spoken(items, phase.play_columns or (), cell.folder, played)
    if phase.play_columns is None:
        require_clear_form(items, path)


def _require_whole_sounds(
    phase: ItemPhase, items: Sequence[Item], decks: Decks, path: Path
) -> None:
    """All audio is made at launch: each deal of a sentence, but not of a stream."""
    values = {value for deck in decks.values() for row in deck for value in row.values()}
    marked = [filled(item, decks, prefix=_DEALT) for item in items] if values else []
    made = {_DEALT + value for value in values}
    if not any(part.stream for part in phase.items.parts):
        made.update(value for item in marked for value in item.values())
    if any(_DEALT in x and x not in made for x in phase.possible_sounds(marked)):
        raise SettingError(
            path,
            "this plays sounds that are put together from dealt columns, and would have to be "
            "made for each participant. Deal the words' other columns, such as `picture`, or "
            "use `variants`.",
        )


def _spelling(materials: Materials, tables: VariantTables) -> dict[str, str]:
    design, possible = tables.design, {}
    for index, phase in enumerate(design.phases):
        with blaming(("phases", index)):
            possible[phase.name] = materials.possible_in(phase)
    rng = seeded(design.seed, "script", tables.variant)
    return variant_spelling(design, tables.context.spelling, possible, rng)


def _page_pictures(design: Design) -> dict[str, list[str]]:
    texts = {phase.name: phase.markdown for phase in design.phases} | {DEBRIEF: design.debrief}
    return {name: found for name, text in texts.items() if (found := pictures_named(text))}


def _namesakes(cell: Cell, materials: Materials) -> dict[str, str]:
    """Copies of one file are given one path, so that none passes for unheard."""
    sounds = {x for _, _, x in possible_sounds(cell, materials) if is_recording(x)}
    names = {name for sound in sounds for name in sound.split(JOINT)}
    names.update(name for _, name in possible_pictures(cell, materials))
    by_identity = defaultdict(list)
    for name in sorted(names):
        by_identity[identity(name)].append(name)
    found: dict[str, str] = {}
    for alike in (each for each in by_identity.values() if each[1:]):
        firsts: dict[str, str] = {}
        paths = {name: firsts.setdefault(digest_of(name, cell.folder), name) for name in alike}
        found |= paths if len(firsts) > 1 else {}
    return found


def _with_first_language(
    materials: Materials, design: Design, chains: Chains, meanings: list[str]
) -> Materials:
    if not meanings:
        raise SettingError(("chains", "table"), "no phase takes its items from this table.")
    for name, most in (("sample", len(set(meanings))), ("fewest_labels", len(meanings))):
        if (getattr(chains, name) or 0) > most:
            raise SettingError(("chains", name), f"the table has only {most}. Lower this.")
    marked = materials.dealt(Random(0), {chains.table: [{LABEL: _DEALT}] * len(meanings)})
    sounds = (x.possible_sounds(marked.of_phase(x)) for x in design.phases)
    is_spoken = any(_DEALT in sound for own in sounds for sound in own)
    labels = [row[LABEL] for row in materials.decks[chains.table]] if is_spoken else []
    return replace(materials, meanings=meanings, spoken_labels=labels)
