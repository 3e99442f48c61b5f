"""The columns of a list that hold its IPA, and that name its recordings and pictures."""

import re
from collections.abc import Mapping, Sequence

from bidaku.errors import UserError
from bidaku.language.english import counted
from bidaku.language.headings import listed_columns
from bidaku.options import Path, SettingError
from bidaku.stimuli.folder import Folder
from bidaku.stimuli.items import (
    OTHER_PICTURE_SUFFIXES,
    OTHER_SOUND_SUFFIXES,
    PICTURE_SUFFIXES,
    RECORDING_SUFFIXES,
    VIDEO_SUFFIXES,
    Item,
    is_recording,
)
from bidaku.tables import Table
from bidaku.tables.reading import IPA_HEADINGS
from bidaku.tables.text import LOST_LETTER, LOST_LETTERS

ROLES = ("form", "sound", "picture")
_SAMPLED_ROWS = 5
FILE_HEADING = re.compile("file|audio|sound|record|wav|image|pic")
FILE_COLUMNS = {"sound": RECORDING_SUFFIXES, "picture": PICTURE_SUFFIXES}
_UNUSABLE = {"sound": OTHER_SOUND_SUFFIXES, "picture": VIDEO_SUFFIXES + OTHER_PICTURE_SUFFIXES}


def completions(name: str, suffixes: Sequence[str], folder: Folder) -> list[str]:
    found = [name + suffix for suffix in suffixes if folder.has_named(name + suffix)]
    # A phone's original often lies beside the file that was made from it.
    return [each for each in found if not each.endswith(".m4a")] or found


def complete_file_names(items: Sequence[Item], folder: Folder) -> None:
    """Where `sound` or `picture` lacks a suffix, give it that of the file which it names."""
    for column, suffixes in FILE_COLUMNS.items():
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
    """Guess the columns that hold the `form`, `sound` and `picture`, for a person to confirm."""
    items = [dict(zip(table.columns, row, strict=True)) for row in table.rows[:1000]]
    headed = next((name for name in IPA_HEADINGS if name in table.columns), "")
    roles = {"form": _other_ipa_column(items) or headed}
    for role, suffixes in FILE_COLUMNS.items():
        named = [
            column
            for row in table.rows[:_SAMPLED_ROWS]
            for column, value in zip(table.columns, row, strict=True)
            if value.lower().endswith(suffixes) or completions(value, suffixes, folder)
        ]
        labelled = [column for column in named if FILE_HEADING.search(column)]
        roles[role] = role if role in table.columns else [*labelled, *named, ""][0]
    return roles


def describe_roles(
    file: str, table: Table, roles: Mapping[str, Sequence[str]], left: Sequence[str], folder: Folder
) -> str:
    """Say which of a list's columns make each of the `ROLES`, and which are `left` unused."""
    taken = {column for columns in roles.values() for column in columns}
    likely = likely_roles(table, folder)
    made = [
        f"the {role} from {listed_columns(columns)}" for role, columns in roles.items() if columns
    ]
    count = counted(len(table.rows), "item")
    said = [f"{file} has {count}, with {', '.join(made) or 'no form, sound or picture'}."]
    if others := [column for column in table.columns if column not in (*taken, *left)]:
        said.append(f"Settings also use {listed_columns(others)}.")
    if left := [column for column in left if column not in taken]:
        said.append(f"Left as properties of the items: {listed_columns(left)}.")
    if passed := [f'{role}: "{{{x}}}"' for role, x in likely.items() if x in left]:
        setting = f"columns: {{{', '.join(passed)}}}"
        said.append(f"To play or show them, give the items `{setting}`.")
    return " ".join(said)


def _other_ipa_column(items: Sequence[Item]) -> str:
    """Return a column headed as IPA, if `form` beside it looks like a spelling or a category."""
    forms = {item.get("form", "") for item in items}
    if any(forms) and all(map(str.isascii, forms)):
        for column in IPA_HEADINGS[1:]:
            values = {item.get(column, "") for item in items}
            if not all(map(str.isascii, values)) or len(values) >= 2 * len(forms):
                return column
    return ""


def require_clear_form(items: Sequence[Item], path: Path) -> None:
    """Refuse items whose `form` would be spoken although another column looks like their IPA."""
    spoken = [item for item in items if not item.get("sound")]
    if column := _other_ipa_column(spoken):
        raise SettingError(
            path,
            f"the voice would speak `form` (“{spoken[0].get('form', ''):.40}”) as IPA, but the "
            f"items also have `{column}` (“{spoken[0].get(column, ''):.40}”). Say which is meant: "
            f'give the items `columns: {{form: "{{{column}}}"}}`, or this phase `play: form`.',
        )


def require_whole_forms(items: Sequence[Item], file: str, folder: Folder) -> None:
    """Refuse a form with a “?” where saving its file in a legacy encoding lost a letter."""
    if any(said.startswith(f"{file} ") and LOST_LETTERS in said for said in folder.notes):
        forms = (item.get(column, "") for item in items for column in ("form", "foil"))
        if lost := next(filter(LOST_LETTER.search, forms), None):
            raise UserError(f"{file} has “{lost:.40}”, with “?” for a letter. {LOST_LETTERS}")


def require_spoken(
    items: Sequence[Item], played: Sequence[str], folder: Folder, path: Path
) -> None:
    """Refuse a column in which the voice would read out the names of recordings."""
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
