"""A row said into the microphone: kept as that row's own recording, or as part of the voice."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from bidaku.app.building.copy_files import CopyFiles
from bidaku.app.building.form.contents import is_varied, written_values
from bidaku.app.building.grid.edits import Edited, after, with_edit
from bidaku.app.building.grid.examples import RECORDED, item_at, voice_of
from bidaku.app.building.grid.named_media import made_items
from bidaku.app.building.grid.study_lists import ItemList, StudyLists
from bidaku.errors import UserError
from bidaku.language.phones import without_voice
from bidaku.language.segmentation import Units
from bidaku.stimuli.folder import Folder
from bidaku.stimuli.items import is_recording
from bidaku.stimuli.media.recorded_voice import (
    LONGEST_PART_SECONDS,
    find_unit,
    is_table,
    trimmed,
    unit_path,
)
from bidaku.stimuli.media.recordings import read_recording
from bidaku.stimuli.speech.prosody import spoken_form
from bidaku.stimuli.speech.sound import wav_file
from bidaku.study.files.editing import with_settings

_OF_ROWS = "recorded-items/"
_MARGIN_SECONDS = 0.02
_FAINTEST = 0.01
_NOT_IN_A_FILE_NAME = re.compile(r'[/\\:*?"<>|\x00-\x1f]')


class Take(NamedTuple):
    stored: str
    """The recording's name in the media."""
    form: str
    """What the row says, if that is known."""


def prepare(contents: CopyFiles, levels: Mapping[str, str], key: str, row: int, wav: bytes) -> Take:
    """Cut the silence off a recording, and store it."""
    name = "The recording"
    samples, rate = read_recording(name, Folder({name: wav}))
    if len(samples) > LONGEST_PART_SECONDS * rate:
        raise UserError(
            f"The recording lasts over {LONGEST_PART_SECONDS} s. Upload it under Files."
        )
    if abs(wave := samples.mean(axis=1)).max() < _FAINTEST:
        raise UserError("The recording is nearly silent. Come closer, and record it again.")
    kept = (trimmed(wave, round(_MARGIN_SECONDS * rate)) * 2**15).clip(-(2**15), 2**15 - 1)
    lists = StudyLists(contents, levels)
    form = item_at(lists, lists.named(key), row).get("form", "")
    content = wav_file(kept.astype("int16").tobytes(), rate, 1)
    return Take(contents.media.store(content), without_voice(form))


def with_take(lists: StudyLists, which: ItemList, row: int, take: Take) -> Edited:
    column = which.roles(lists.sheet(which))["sound"] if which.is_editable else ""
    if column is None:
        raise UserError("This list's recordings are named by a pattern. Upload them under Files.")
    return _in_its_cell(lists, which, row, column, take) if column else _in_the_voice(lists, take)


def _in_its_cell(lists: StudyLists, which: ItemList, row: int, column: str, take: Take) -> Edited:
    sheet = lists.sheet(which)
    item, place = sheet.item(row), sheet.columns.index(column)
    is_alone = sum(each[place] == item[column] for each in sheet.rows) == 1
    if item[column].startswith(_OF_ROWS) and is_alone:
        return Edited(lists.contents.text, {item[column]: take.stored})
    stem = re.sub(r"\W+", "", take.form)[:60] or "item"
    # The number keeps it from being taken for one of the voice's own.
    names = (f"{_OF_ROWS}{stem}-{number}.wav" for number in count(1))
    name = next(each for each in names if not lists.folder.has_named(each))
    edit = sheet.replacing(row, [sheet.rows[row]], [[*(item | {column: name}).values()]])
    outcome = with_edit(lists, which, edit)
    _require_one_form(after(lists, outcome), outcome.key or which.key, name)
    return replace(outcome, assets={**outcome.assets, name: take.stored})


def _require_one_form(lists: StudyLists, key: str, recording: str) -> None:
    """A row's IPA may differ between groups while its recording's cell is shared."""
    forms = {
        item.get("form")
        for group in lists.every_group()
        if (which := group.lists.get(key)) and which.kind == "rows"
        for _, item in made_items(which, group.sheet(which))
        if recording in item.values()
    }
    if len(forms) > 1:
        raise UserError(
            "This row stands for several words, and all would get this recording. Give each its "
            "own row, or record their syllables under “Your own voice”."
        )


def _in_the_voice(lists: StudyLists, take: Take) -> Edited:
    text, recordings, note = lists.contents.text, voice_of(lists).recordings, ""
    word = _one_word(take.form)
    if is_table(recordings):
        raise UserError(f"The voice's recordings are listed in {recordings}. Record them there.")
    if not recordings:
        path, voice = lists.locate(("voice",))
        if any(is_varied(each) for _, each in written_values(voice)):
            raise UserError(
                "The voice's settings differ between groups, and recordings would end that. "
                "Make them the same under Voice, or add a column named “sound”."
            )
        recordings = RECORDED.rstrip("/")
        # Synthesis and recordings share no settings.
        text = with_settings(text, {path: {"recordings": recordings}})
        note = "The study now speaks with your recordings. Undo brings back the synthesised voice."
    if word[1:] and all(find_unit((each,), recordings, lists.folder) for each in word):
        raise UserError(
            f"Each syllable of “{take.form}” is recorded, and the word is joined from those. "
            "Record them again under “Your own voice”."
        )
    file = unit_path("".join(word), recordings)
    old = find_unit(word, recordings, lists.folder)
    assets: dict[str, str] = {}
    if old and _same_but_for_suffix(old.file, file):
        file = old.file
        stem, _, suffix = file.rpartition(".")
        if not file.startswith(RECORDED) and not lists.folder.has(kept := f"{stem} (old).{suffix}"):
            assets[kept] = lists.contents.assets[file]
            note = f"The recording that it replaces stays under Files, as {kept}."
    assets[file if is_recording(file) else f"{file}.wav"] = take.stored
    return Edited(text, assets, note=note)


def _one_word(form: str) -> Units:
    if not form:
        raise UserError("This row has no IPA. Type it, or add a column named “sound”.")
    word, *others = spoken_form(form).words
    if others or _NOT_IN_A_FILE_NAME.search(form):
        raise UserError(
            f"“{form:.60}” is not one word in IPA. To record it whole, add a column named “sound”; "
            "or record its syllables under “Your own voice”."
        )
    return word


def _same_but_for_suffix(file: str, path: str) -> bool:
    """A stressed syllable may have been served by the recording of the unstressed one."""
    name = path.rpartition("/")[2].casefold()
    own = file.rpartition("/")[2].casefold()
    return name in (own, own.rpartition(".")[0])
