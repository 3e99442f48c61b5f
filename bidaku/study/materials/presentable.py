"""Proof, before a launch, that every sound of a variant can be played and every picture shown."""

from bidaku.options import Path
from bidaku.stimuli.context import blaming
from bidaku.stimuli.lexicon import Language
from bidaku.stimuli.media.audio import Delivery, check_playable
from bidaku.stimuli.media.pictures import render_visual
from bidaku.study.cells import Cell
from bidaku.study.materials import (
    DEBRIEF,
    WORDS_ALONE,
    Materials,
    possible_pictures,
    possible_sounds,
)
from bidaku.study.materials.tables import definitions_of, source_of
from bidaku.study.settings.design import Design
from bidaku.tasks.base import Phase
from bidaku.tasks.item_phase import ItemPhase


def require_presentable(cell: Cell, materials: Materials) -> None:
    """Raise a `SettingError` at the setting that the first faulty one comes from."""
    design, folder = cell.design, cell.folder
    if design.language and not (design.language.is_typed or design.voice.recordings):
        _require_speakable(cell, design.language)
    places = {x.name: _origin(design, x, index) for index, x in enumerate(design.phases)}
    places[WORDS_ALONE] = ("voice", "recordings") if design.voice.recordings else ("language",)
    places[DEBRIEF] = ("debrief",)
    # Any run of the language's own syllables has been found speakable already.
    proven = {phase.name for phase in design.phases if _only_joins_words(design, phase)}
    for name, delivery, sound in possible_sounds(cell, materials):
        if name not in proven:
            _require_playable(cell, sound, delivery, places[name])
    signs, spelt_at = set(materials.spelling.values()), ("script" if design.script else "spelling",)
    for name, picture in possible_pictures(cell, materials):
        if "." in picture and picture not in folder.checked:
            with blaming(spelt_at if picture in signs else places[name]):
                render_visual(picture, folder)
            folder.checked.add(picture)


def _require_speakable(cell: Cell, language: Language) -> None:
    delivery = Delivery(cell.design.voice)
    for index, vowel in enumerate(language.vowels):
        _require_playable(cell, vowel, delivery, ("language", "vowels", index))
    for index, consonant in enumerate(language.consonants):
        # A variant may put any vowel on either side of any consonant.
        syllables = [consonant + vowel for vowel in language.vowels]
        text = ".".join([*syllables, syllables[0]])
        _require_playable(cell, text, delivery, ("language", "consonants", index))


def _only_joins_words(design: Design, phase: Phase) -> bool:
    if not isinstance(phase, ItemPhase) or phase.play_columns is not None or phase.voice:
        return False
    if design.voice.recordings or (design.language and design.language.is_typed):
        return False
    return all(
        (each.sentences or each.words)
        and (not each.foils or each.foils.is_from_syllables)
        and source_of(design, each) == "language"
        for each in phase.items.parts
    )


def _origin(design: Design, phase: Phase, index: int) -> Path:
    """Return the setting to blame for a faulty sound or picture in the phase."""
    if isinstance(phase, ItemPhase) and phase.voice:
        return ("phases", index, "voice")
    if design.voice.recordings:
        return ("voice", "recordings")
    source = source_of(design, phase.item_set) if phase.item_set else ""
    if source in (definitions := definitions_of(design)):
        return definitions[source][1]
    return ("language",) if source == "language" else ("phases", index)


def _require_playable(cell: Cell, sound: str, delivery: Delivery, path: Path) -> None:
    if (sound, delivery) not in cell.folder.checked:
        with blaming(path):
            check_playable(sound, delivery, cell.folder)
        cell.folder.checked.add((sound, delivery))
