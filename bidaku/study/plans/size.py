"""Limits on a whole study, since settings that are each within their own limit multiply."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from math import ceil

from bidaku.errors import UserError
from bidaku.language.english import counted
from bidaku.options import SettingError
from bidaku.stimuli.items import is_recording
from bidaku.stimuli.media.audio import TONES, Delivery
from bidaku.stimuli.sets import ItemSet
from bidaku.stimuli.speech.kal.inventory import RATE
from bidaku.stimuli.speech.prosody import length_ms, write_script
from bidaku.study.cells import Cell
from bidaku.study.materials import AllMaterials, Materials, possible_sounds, seeded
from bidaku.study.materials.making import draw_materials
from bidaku.study.plans.plan import draw_plan
from bidaku.study.study import Study

MAX_TOTAL_ITEMS = 1_000_000
"""Over every variant of every cell. The same limit holds for the trials of one plan for each."""
MAX_SOUNDS = 100_000
MAX_SPEECH_HOURS = 40
BYTES_PER_SECOND = 2 * RATE
_STREAM_WORDS_PER_ITEM = 4
_WORDS_PER_SENTENCE = 20
"""A longer one counts as several items."""
_FEW_VARIANTS = 8
_TIMED_SOUNDS, _TIMED_WORDS = 20, 20

Sounds = dict[Delivery, set[str]]


def draw_within_limits(study: Study) -> list[list[Materials]]:
    """Draw every variant of every cell, and refuse too large a study as early as possible."""
    _require_few(study, "items", sum(map(_stated_items, study.cells)))
    drawn = [[first] for first in _draw_first_variants(study)]
    forecast = _SoundForecast()
    for count, (cell, variants) in enumerate(zip(study.cells, drawn, strict=True), 1):
        if cell.design.variants > 1:
            variants.append(draw_materials(cell, 2))
        forecast.add(cell, variants[0], variants[-1])
        if count.bit_count() == 1 or count == len(drawn):
            _require_few_sounds(study, forecast.groups())
    for cell, variants in zip(study.cells, drawn, strict=True):
        variants += [draw_materials(cell, n) for n in range(3, cell.design.variants + 1)]
    sounds = distinct_sounds(study, drawn)
    _require_few_sounds(study, [(delivery, each, 1) for delivery, each in sounds.items()])
    return drawn


def distinct_sounds(study: Study, materials: AllMaterials) -> Sounds:
    sounds: Sounds = defaultdict(set)
    for cell, variants in zip(study.cells, materials, strict=True):
        for delivery, of_phase in _by_phase(cell, variants).values():
            sounds[delivery] |= of_phase
    return sounds


def is_speech(sound: str) -> bool:
    return not (is_recording(sound) or sound in TONES)


def speech_seconds(delivery: Delivery, sounds: Collection[str]) -> float:
    """Estimate how long the synthesised sounds last, from a few and the length of all."""
    spoken = sorted(filter(is_speech, sounds))
    milliseconds = characters = 0
    for sound in seeded("timing").sample(spoken, min(len(spoken), _TIMED_SOUNDS)):
        text = " ".join(words := sound.split()[:_TIMED_WORDS])
        with suppress(UserError):
            milliseconds += length_ms(write_script(text, delivery.voice))
            milliseconds += delivery.pause_ms * (len(words) - 1)
            characters += len(text)
    return milliseconds / 1000 * sum(map(len, spoken)) / max(characters, 1)


def _by_phase(cell: Cell, variants: Iterable[Materials]) -> dict[str, tuple[Delivery, set[str]]]:
    phases: dict[str, tuple[Delivery, set[str]]] = {}
    for materials in variants:
        for phase, delivery, sound in possible_sounds(cell, materials):
            phases.setdefault(phase, (delivery, set()))[1].add(sound)
    return phases


def _parts(cell: Cell, phase: str | None = None) -> list[ItemSet]:
    phases = [each for each in cell.design.phases if phase in (None, each.name)]
    return [part for each in phases if each.item_set for part in each.item_set.parts]


def _stated_items(cell: Cell) -> int:
    """Count the items that the settings give a number for, without drawing any."""
    items = 0
    for part in _parts(cell):
        streamed = part.stream.words * part.stream.count if part.stream else 0
        sentences = (part.sentences or 0) * ceil(max(part.length, default=1) / _WORDS_PER_SENTENCE)
        items += sentences or part.words or streamed // _STREAM_WORDS_PER_ITEM
    return items * cell.design.variants


def _draw_first_variants(study: Study) -> list[Materials]:
    """Draw the first variants, from which the size of all the others is estimated."""
    alike: dict[str, list[int]] = defaultdict(list)
    for index, cell in enumerate(study.cells):
        design = cell.design
        phases = [phase for phase in design.phases if phase.item_set]
        alike[repr((design.language, design.items, design.tables, phases))].append(index)
    drawn: dict[int, Materials] = {}
    items = trials = 0
    for index, *others in alike.values():
        cell = study.cells[index]
        drawn[index] = materials = draw_materials(cell, 1)
        copies = cell.design.variants * (1 + len(others))
        items += copies * sum(map(len, materials.pools.values()))
        _require_few(study, "items", items)
        if cell.design.variants * len(study.cells) > _FEW_VARIANTS:
            # A plan that cannot be drawn is reported by the check, which tries it again.
            with suppress(UserError):
                plan = draw_plan(cell, materials, "person", 1, 1, checking=True)
                trials += copies * len(plan.placed)
            _require_few(study, "trials", trials)
    return [drawn.get(index) or draw_materials(cell, 1) for index, cell in enumerate(study.cells)]


class _SoundForecast:
    """How many different sounds all variants will have, from those of the first two."""

    def __init__(self) -> None:
        self._seen: dict[tuple[Delivery, int], tuple[set[str], set[str]]] = {}

    def add(self, cell: Cell, first: Materials, second: Materials) -> None:
        for index, materials in enumerate((first, second)):
            for phase, (delivery, sounds) in _by_phase(cell, [materials]).items():
                key = delivery, _fresh_draws(cell, phase)
                self._seen.setdefault(key, (set(), set()))[index].update(sounds)

    def groups(self) -> list[tuple[Delivery, set[str], float]]:
        """Return the sounds seen so far, each group with the factor by which it will grow."""
        groups = []
        for (delivery, draws), (first, second) in self._seen.items():
            # If each draw takes a share p of what there is, n draws find 1 - (1 - p)^n of it.
            share = len(first & second) / max(len(second), 1)
            growth = (1 - (1 - share) ** draws) / share if share else draws
            groups.append((delivery, first, growth))
        return groups


def _fresh_draws(cell: Cell, phase: str) -> int:
    """Return at least how many variants draw a phase's items anew."""
    design = cell.design
    if any(part.sentences or part.stream for part in _parts(cell, phase)):
        return design.variants
    tables = [design.language and design.language.words, design.items, *design.tables.values()]
    own = (table.variants for table in tables if table and table.variants)
    return min((count for count in own if count > 1), default=1)


def _require_few_sounds(study: Study, groups: Sequence[tuple[Delivery, set[str], float]]) -> None:
    count = sum(len(sounds) * growth for _, sounds, growth in groups)
    _require_few(study, "different sounds", count, MAX_SOUNDS)
    seconds = sum(speech_seconds(delivery, sounds) * growth for delivery, sounds, growth in groups)
    _require_few(study, "hours of speech", seconds / 3600, MAX_SPEECH_HOURS)


def _require_few(study: Study, what: str, count: float, limit: int = MAX_TOTAL_ITEMS) -> None:
    if count <= limit:
        return
    cells, variants = len(study.cells), max(cell.design.variants for cell in study.cells)
    problem = (
        f"{counted(cells, 'cell')} × {counted(variants, 'variant')} would make "
        f"about {count:,.0f} {what} or more, and the limit for a study is {limit:,}. "
        "Use fewer `variants`, levels of `factors`, or items."
    )
    raise study.cells[0].lines.locate(SettingError(("phases",), problem))
