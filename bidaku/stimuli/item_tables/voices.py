"""A table's `voice`: settings for each item, which become marks on the forms that it plays."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from bidaku.asking import Ask
from bidaku.options import Path, SettingError, problem_at, suggest
from bidaku.stimuli.dealing import as_twin, refuse_dealt
from bidaku.stimuli.item_tables.made_columns import as_template, filled_template
from bidaku.stimuli.items import Item, in_common, is_file_name
from bidaku.stimuli.speech.voice import Voice
from bidaku.stimuli.speech.voice_marks import marked, marks_of

_OWN_VOICE = "own voice"
"""Holds a row's settings until a phase draws on its table. Its space keeps it from any list's."""
_DEAL_OTHERS = "Deal the table's other columns instead, or use `variants`."

_SETTINGS = [name for name in Voice.model_fields if name != "mbrola_phones"]


def _known(settings: dict[str, str]) -> dict[str, str]:
    for name in settings:
        if name not in _SETTINGS:
            raise problem_at((name,), f"an item has no such setting. {suggest(name, _SETTINGS)}")
    return settings


ItemVoice = Annotated[
    dict[str, Annotated[str, BeforeValidator(as_template)]],
    AfterValidator(_known),
    Ask(keys=lambda: {name: name for name in _SETTINGS}, control="template", offers="columns"),
]


def give_voices(items: Sequence[Item], templates: ItemVoice, path: Path) -> None:
    """Note each item's settings, over any that it has from another table. A blank sets nothing."""
    for item in items if templates else ():
        own = {
            name: x for name, each in templates.items() if (x := filled_template(each, item, path))
        }
        if any(
            filled_template(each, as_twin(item), path) != own.get(x, "")
            for x, each in templates.items()
        ):
            raise SettingError(path, f"this is made from a column that is dealt. {_DEAL_OTHERS}")
        if own and item.get("sound"):
            problem = f"{item['sound']:.60} is played as it is, and no voice speaks it."
            raise SettingError(path, f"{problem} Remove this, or the `sound` column.")
        item[_OWN_VOICE] = json.dumps(json.loads(item.get(_OWN_VOICE, "{}")) | own)


def with_voices(
    table: list[Item], played: Callable[[Item], Sequence[str]], key: str | None, path: Path
) -> list[Item]:
    """Mark each row's form and played columns, and a `key` that is one of those."""
    if _OWN_VOICE not in table[0] and not any("=" in x for row in table for x in row.values()):
        return table
    rows = [_with_voice(row, played(row), key, path) for row in table]
    asked, given = (
        any("vot_ms" in x for row in each for x in row.values()) for each in (table, rows)
    )
    if asked and not given:
        raise SettingError(
            path,
            "the table's `vot_ms` is for a p, b, t, d, k or g that starts a word, and no item has "
            'one. For a later syllable, mark it in the form: "a.da(vot_ms={vot})".',
        )
    return rows


def voiced_words(table: list[Item], path: Path) -> list[Item]:
    """Mark each row's form, for a grammar to make sentences of."""
    return with_voices(table, lambda _: (), None, path)


def with_foils_alike(item: Item, columns: Sequence[str]) -> Item:
    """Give an item's foils the settings that all of its syllables have."""
    if "=" not in item.get("form", ""):
        return item
    shared = in_common(list(map(marks_of, item["form"].replace(".", " ").split())))
    return item | {column: marked(item[column], shared) for column in columns}


def in_voice_of(word: str, foil: str) -> str:
    """Give each of a foil's syllables the settings of the word's syllable in its place."""
    if "=" not in word:
        return foil
    voices = map(marks_of, word.replace(".", " ").split())
    return re.sub(r"[^. ]+", lambda syllable: marked(syllable[0], next(voices, {})), foil)


def _with_voice(row: Mapping[str, str], played: Sequence[str], key: str | None, path: Path) -> Item:
    item = dict(row)
    settings = json.loads(item.pop(_OWN_VOICE, "{}"))
    columns = {"form", *played} & item.keys()
    if key and item.get(key) in map(item.get, played):
        columns.add(key)
    refuse_dealt([item], sorted(columns) if settings else (), path)
    for column in columns:
        if (value := item[column]) and not is_file_name(value):
            item[column] = marked(value, settings) if settings or "=" in value else value
    return item
