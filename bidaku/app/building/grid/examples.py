"""A list's items as the study makes them: to show generated ones, and to hear and see any.

This loads a voice and decodes files, so the web workers have it done in another process.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

from pydantic import Field

from bidaku.app.building.copy_files import CopyFiles
from bidaku.app.building.form.contents import is_varied, written_values
from bidaku.app.building.grid.sheet import Sheet
from bidaku.app.building.grid.study_lists import ItemList, StudyLists
from bidaku.errors import UserError
from bidaku.language.phones import without_voice
from bidaku.language.segmentation import Segmentation, Units
from bidaku.notes import collecting
from bidaku.options import Options, SettingError
from bidaku.stimuli.invented_script import Script
from bidaku.stimuli.item_tables import ItemTable, Table
from bidaku.stimuli.item_tables.voices import voiced_words
from bidaku.stimuli.items import Item, is_file_name, is_picture, is_recording
from bidaku.stimuli.lexicon import Language
from bidaku.stimuli.media.audio import Delivery, render
from bidaku.stimuli.media.pictures import render_picture
from bidaku.stimuli.speech import Voice
from bidaku.stimuli.speech.prosody import spoken_form
from bidaku.study import load_study
from bidaku.study.cells import Cell
from bidaku.study.materials import possible_sounds
from bidaku.study.materials.making import draw_materials
from bidaku.study.materials.tables import draw_table
from bidaku.study.settings.design import Design
from bidaku.tables import column_name

RECORDED = "recorded/"
"""The folder of the syllables and words that were recorded in the grid as the study's voice."""
MOST_SHOWN = 5000
_OF_THE_WHOLE_TABLE = ("file", "sheet", "where", "count", "per", "constraints", "deal")
_WORDS_NAMED = 4


class _Stimuli(Options):
    """The settings that items are made from. A mistake in a phase is no reason not to hear one."""

    seed: int = 0
    language: Language | None = None
    items: Table | None = None
    tables: dict[str, Table] = Field(default_factory=dict)
    features: str | None = None
    spelling: dict[str, str] | str = Field(default_factory=dict)
    script: Script | None = None


def _cell(lists: StudyLists, settings: Mapping[str, Any]) -> Cell:
    read = _Stimuli.read({k: v for k, v in settings.items() if k in _Stimuli.model_fields})
    design = Design.model_construct(**dict(read), phases=())
    return Cell(lists.group.levels, design, lists.lines, lists.folder)


def voice_of(lists: StudyLists) -> Voice:
    return Voice.read(lists.settings.get("voice", {}))


def generated_items(lists: StudyLists, key: str) -> list[Item]:
    """Return a table as the first participant has it, before anything is dealt."""
    settings = lists.settings
    if key == "language":
        settings = {k: v for k, v in settings.items() if k not in ("items", "tables")}
    with collecting():
        return draw_table(_cell(lists, settings), 1, key)


def shown_sheet(contents: CopyFiles, levels: Mapping[str, str], key: str) -> tuple[Sheet, int]:
    """Return the first rows of a list that is not typed, and how many it has in all."""
    lists = StudyLists(contents, levels)
    items = _made_items(lists, lists.named(key))
    columns = tuple(name for name in (items[0] if items else ["form"]) if " " not in name)
    rows = (tuple(item.get(name, "") for name in columns) for item in items[:MOST_SHOWN])
    return Sheet(columns, tuple(rows)), len(items)


def _made_items(lists: StudyLists, which: ItemList) -> list[Item]:
    if which.kind != "voice":
        return generated_items(lists, which.key)
    words: dict[str, list[str]] = {}
    for word in spoken_words(lists.contents):
        for syllable in dict.fromkeys(word):
            words.setdefault(syllable, []).append(".".join(word))
    return [
        {"form": x, "words": ", ".join(own[:_WORDS_NAMED]) + ", …" * (len(own) > _WORDS_NAMED)}
        for x, own in sorted(words.items())
    ]


def generated_forms(contents: CopyFiles, levels: Mapping[str, str]) -> Any:
    """Return the language's words, as a value for `forms`."""
    return _for_each_group(StudyLists(contents, levels), list)


def generated_syllables(contents: CopyFiles, levels: Mapping[str, str]) -> Any:
    """Return the syllables of the language's words, as a value for `syllables`."""

    def syllables(forms: list[str]) -> list[str]:
        return list(dict.fromkeys(x for form in forms for x in Segmentation.parse(form).units))

    return _for_each_group(StudyLists(contents, levels), syllables)


def _for_each_group(lists: StudyLists, of_words: Callable[[list[str]], list[str]]) -> Any:
    """Return a setting that is made from the generated words, varied wherever those differ."""
    language = lists.locate(("language",))[1]
    factors = dict.fromkeys(x["by"] for _, x in written_values(language) if is_varied(x))

    def value(own: dict[str, str], open_factors: list[str]) -> Any:
        if not open_factors:
            words = generated_items(StudyLists(lists.contents, own), "language")
            return of_words([word["form"] for word in words])
        factor, *rest = open_factors
        branches = {x: value(own | {factor: x}, rest) for x in lists.group.factors[factor]}
        first, *others = branches.values()
        return first if all(each == first for each in others) else {"by": factor} | branches

    return value(dict(lists.group.levels), list(factors))


def item_at(lists: StudyLists, which: ItemList, row: int) -> Item:
    """Return the first item that one of the grid's rows makes."""
    if not which.is_editable:
        if not 0 <= row < len(items := _made_items(lists, which)):
            raise UserError(f"The list has no row {row + 1:,}.")
        return items[row]
    item = lists.sheet(which).item(row)
    if which.kind == "forms":
        return item
    alone = {k: v for k, v in which.table.items() if k not in _OF_THE_WHOLE_TABLE}
    # The row's own values take no part in YAML's shorthands.
    table = ItemTable.read(alone | {"rows": [{"form": ""}]})
    table = table.model_copy(update={"rows": ({name: (x,) for name, x in item.items()},)})
    cell = _cell(lists, lists.settings)
    design = cell.design.model_copy(update={"tables": cell.design.tables | {"(row)": table}})
    return draw_table(replace(cell, design=design), 1, "(row)")[0]


def sound_of(
    contents: CopyFiles, levels: Mapping[str, str], key: str, row: int, column: str
) -> bytes:
    """Return a row's sound as WAV: the recording in this `column`, or else what phases play."""
    lists = StudyLists(contents, levels)
    try:
        [item] = voiced_words([item_at(lists, lists.named(key), row)], ())
        phases = written_values(lists.settings.get("phases"))
        played = [column_name(x) for at, x in phases if "play" in at and isinstance(x, str)]
        chosen = [column] * is_recording(item.get(column, ""))
        if not (
            sound := next(filter(None, map(item.get, [*chosen, "sound", "form", *played])), "")
        ):
            raise UserError("This row has no IPA or recording. Choose the column that holds one.")
        return render(sound, Delivery(voice_of(lists)), lists.folder)
    except SettingError as error:
        raise UserError(error.problem) from None


def picture_of(contents: CopyFiles, name: str) -> bytes:
    if not is_picture(name):
        raise UserError(f"“{name:.60}” is not a picture.")
    with collecting():
        return render_picture(name, contents.source.folder)


def spoken_words(contents: CopyFiles) -> tuple[Units, ...]:
    """Return each word that the study's voice says to anybody, or would once a phase plays it."""
    # The grid's own recordings are left out, so that each new one does not draw all again.
    assets = {name: x for name, x in contents.assets.items() if not name.startswith(RECORDED)}
    return _spoken_words(replace(contents, assets=assets))


@lru_cache(maxsize=4)
def _spoken_words(contents: CopyFiles) -> tuple[Units, ...]:
    with collecting():
        texts = dict.fromkeys(
            _listed_forms(contents) if (played := _played(contents)) is None else played
        )
    written = dict.fromkeys(word for text in texts for word in without_voice(text).split())
    words: dict[Units, None] = {}
    for word in written:
        with suppress(UserError):
            words |= dict.fromkeys(spoken_form(word).words)
    return tuple(words)


def _played(contents: CopyFiles) -> list[str] | None:
    """Return None while the study has a mistake, or no phase with items."""
    sounds = []
    try:
        study = load_study(contents.source)
        if not any(phase.item_set for phase in study.phases):
            return None
        for cell in study.cells:
            own = cell.design.voice
            checks = {phase.name for phase in cell.design.phases if phase.role == "screening"}
            # Timing a stream's targets would need the very recordings that are to be made.
            design = cell.design.model_copy(update={"voice": Voice(stress="ignored")})
            for variant in range(1, design.variants + 1):
                materials = draw_materials(
                    replace(cell, design=design), variant, trying_media=False
                )
                sounds += [
                    sound
                    for phase, delivery, sound in possible_sounds(cell, materials)
                    if delivery.voice.speaker == own.speaker and phase not in checks
                ]
    except UserError:
        return None
    return [sound for sound in sounds if not is_file_name(sound)]


def _listed_forms(contents: CopyFiles) -> Iterator[str]:
    for lists in StudyLists(contents).every_group():
        for which in lists.lists.values():
            if which.path[:1] not in (("voice",), ("language",)) or which.key == "language":
                with suppress(UserError):
                    items = generated_items(lists, which.key)
                    yield from (x.get("form", "") for x in items if not x.get("sound"))
