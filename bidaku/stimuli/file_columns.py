"""Columns that name recordings and pictures, often without a suffix, as a file browser does."""

import re
from collections.abc import Sequence

from bidaku.errors import UserError
from bidaku.options import Path, SettingError
from bidaku.stimuli.folder import Folder
from bidaku.stimuli.items import (
    OTHER_PICTURE_SUFFIXES,
    OTHER_SOUND_SUFFIXES,
    PICTURE_SUFFIXES,
    RECORDING_SUFFIXES,
    Item,
    is_recording,
)
from bidaku.tables import Table

_IPA_HEADINGS = ("form", "ipa", "transcription", "pronunciation")
_SAMPLED_ROWS = 5
_FILE_HEADING = re.compile("file|audio|sound|record|wav|image|pic")
_FILE_COLUMNS = {"sound": RECORDING_SUFFIXES, "picture": PICTURE_SUFFIXES}
_UNUSABLE = {"sound": OTHER_SOUND_SUFFIXES, "picture": OTHER_PICTURE_SUFFIXES}


def completions(name: str, suffixes: Sequence[str], folder: Folder) -> list[str]:
    return [name + suffix for suffix in suffixes if folder.has_named(name + suffix)]


def complete_file_names(items: Sequence[Item], folder: Folder) -> None:
    """Where `sound` or `picture` lacks a suffix, give it that of the file which it names."""
    for column, suffixes in _FILE_COLUMNS.items():
        for item in items:
            if (name := item.get(column)) and not name.lower().endswith(suffixes):
                match completions(name, suffixes, folder):
                    case [whole]:
                        item[column] = whole
                    case [first, second, *_]:
                        raise UserError(f"{name} could be {first} or {second}. Give its suffix.")
                    case _:  # So that its refusal can say how to convert it.
                        item[column] = [*completions(name, _UNUSABLE[column], folder), name][0]


def likely_roles(table: Table, folder: Folder) -> dict[str, str]:
    """The columns that seem to hold the `form`, `sound` and `picture`, for a person to confirm."""
    roles = {"form": next((name for name in _IPA_HEADINGS if name in table.columns), "")}
    for role, suffixes in _FILE_COLUMNS.items():
        named = [
            column
            for row in table.rows[:_SAMPLED_ROWS]
            for column, value in zip(table.columns, row, strict=True)
            if value.lower().endswith(suffixes) or completions(value, suffixes, folder)
        ]
        labelled = [column for column in named if _FILE_HEADING.search(column)]
        roles[role] = role if role in table.columns else [*labelled, *named, ""][0]
    return roles


def require_spoken(
    items: Sequence[Item], played: Sequence[str], folder: Folder, path: Path
) -> None:
    """Otherwise the voice would read out the names of recordings, in place of playing them."""
    for column in sorted(set(played) - {"form"}):
        texts = [text for item in items if (text := item.get(column)) and not is_recording(text)]
        if texts and all(completions(text, RECORDING_SUFFIXES, folder) for text in texts):
            [whole, *_] = completions(texts[0], RECORDING_SUFFIXES, folder)
            suffix = whole.removeprefix(texts[0])
            raise SettingError(
                path,
                f"`{column}` has “{texts[0]}”, which the voice would speak, but {whole} is a "
                f"recording. To play those, set the items' `columns` to `{column}: \"{{{column}}}"
                f'{suffix}"`. To have the voice, remove the recordings.',
            )
