"""What the grid draws beside a list's text: flaws, pictures, and which rows are recorded."""

from collections.abc import Container, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import TypedDict

from bidaku.app.building.copy_files import CopyFiles
from bidaku.app.building.grid.examples import shown_sheet, spoken_words, voice_of
from bidaku.app.building.grid.flaws import flaws_of
from bidaku.app.building.grid.named_media import made_items, origins, whole_name
from bidaku.app.building.grid.study_lists import StudyLists
from bidaku.errors import UserError
from bidaku.language.phones import without_voice
from bidaku.stimuli.folder import Folder
from bidaku.stimuli.items import Item, is_file_name, is_picture, is_recording, is_video
from bidaku.stimuli.media.recorded_voice import find_unit
from bidaku.stimuli.scenes import pictures_in
from bidaku.stimuli.speech import Voice, check_speakable
from bidaku.stimuli.speech.prosody import spoken_form


class Marks(TypedDict):
    flaws: list[tuple[int, str, str]]
    """Each one's row, column and message."""
    pictures: dict[int, tuple[str, str]]
    """By row: a picture's name, and its file's hash."""
    recorded: list[int]


def marks_of(contents: CopyFiles, levels: Mapping[str, str], key: str) -> Marks:
    lists = StudyLists(contents, levels)
    which = lists.named(key)
    if which.is_editable:
        sheet = lists.sheet(which)
        items = dict(reversed(list(made_items(which, sheet))))
    else:
        sheet, _ = shown_sheet(contents, levels, key)
        items = {row: sheet.item(row) for row in range(len(sheet.rows))}
    found = [
        (int(at["row"]) - 1, at["column"], flaw)
        for flaw in flaws_of(contents, only=lists)
        if (at := flaw.query).get("list") == key and "row" in at and flaw.kind != "unrecorded"
    ]
    flaws, recordings = [(row, column, flaw.message) for row, column, flaw in found], ""
    with suppress(UserError):
        recordings = (voice := voice_of(lists)).recordings
        if voice.engine == "kal" and not recordings:
            column = origins(which, sheet).get("form", "") if which.is_editable else "form"
            flaws += [(row, column, why) for row, why in _unspeakable(items, voice, contents)]
    unsound = {row for row, _, flaw in found if is_recording(flaw.file)}
    broken = {flaw.file for _, _, flaw in found}
    pictures = {row: _picture(item, lists, broken) for row, item in items.items()}
    return {
        "flaws": flaws,
        "pictures": {row: each for row, each in pictures.items() if each},
        "recorded": [
            row
            for row, x in items.items()
            if row not in unsound and _is_recorded(x, recordings, lists.folder)
        ],
    }


def _unspeakable(
    items: Mapping[int, Item], voice: Voice, contents: CopyFiles
) -> Iterator[tuple[int, str]]:
    """Yield the rows that the voice cannot say, unless the study only shows them."""
    forms = {row: x["form"] for row, x in items.items() if x.get("form") and not x.get("sound")}
    refused = {row: why for row, form in forms.items() if (why := _refusal(form, voice))}
    spoken = set(spoken_words(contents)) if refused else set()
    for row, why in refused.items():
        try:
            is_fault = spoken.issuperset(spoken_form(without_voice(forms[row])).words)
        except UserError:
            is_fault = True
        if is_fault:
            yield row, why


@lru_cache(maxsize=2**16)
def _refusal(form: str, voice: Voice) -> str:
    try:
        if not is_file_name(form):
            check_speakable(form, voice)
    except UserError as error:
        return str(error)
    return ""


def _picture(item: Item, lists: StudyLists, broken: Container[str]) -> tuple[str, str] | None:
    values = [whole_name("picture", item.get("picture", ""), lists.folder), *item.values()]
    value = next((each for each in values if is_picture(each) and not is_video(each)), "")
    with suppress(UserError):
        for name in pictures_in(value) if value else ():
            if "." not in name:
                return name, ""
            if lists.folder.has(name) and (file := lists.folder.find(name)) not in broken:
                return name, lists.contents.assets[file]
    return None


def _is_recorded(item: Item, recordings: str, folder: Folder) -> bool:
    if sound := whole_name("sound", item.get("sound", ""), folder):
        return is_recording(sound) and folder.has(sound)
    with suppress(UserError):
        return bool(recordings) and all(
            all(find_unit((each,), recordings, folder) for each in word)
            or find_unit(word, recordings, folder)
            for word in spoken_form(item.get("form", "")).words
        )
    return False
