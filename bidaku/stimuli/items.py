"""An item is a row of text. What its columns hold decides how they are played or shown."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import product
from random import Random
from typing import Annotated

from pydantic import AfterValidator, Field

from bidaku.asking import Ask
from bidaku.language.phones import normalise, without_stress, without_voice
from bidaku.options import ONE_OR_A_LIST, Path, SettingError, suggest
from bidaku.tables import column_name

Item = dict[str, str]
"""`form` is IPA, and `sound` a recording of it. A recording in any other column `x` has its IPA
in `x_form`. `foil`, `foil2` and so on are what the item is set against."""
MAX_ITEMS = 100_000
JOINT = " + "
"""Between the recordings of a sequence's words."""
LIST_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
RECORDING_SUFFIXES = (".wav", ".flac", ".mp3", ".ogg", ".m4a")
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
VIDEO_SUFFIXES = (".mp4", ".m4v", ".webm")
OTHER_VIDEO_SUFFIXES = (".mov", ".avi", ".mkv", ".wmv", ".mpg", ".mpeg", ".ogv", ".flv")
OTHER_SOUND_SUFFIXES = (".aac", ".aif", ".aiff", ".opus", ".wma", ".mp4", ".webm")
OTHER_PICTURE_SUFFIXES = (".svg", ".bmp", ".tif", ".tiff", ".pdf", ".heic", ".avif")
OTHER_FILES = OTHER_SOUND_SUFFIXES + OTHER_PICTURE_SUFFIXES
GENERATED_PICTURES = {
    f"{kind}s": tuple(f"{kind}-{n}" for n in range(1, 61)) for kind in ("shape", "glyph")
}
SHAPE_COLOURS = {
    "blue": (0, 114, 178),
    "orange": (230, 159, 0),
    "green": (0, 158, 115),
    "pink": (204, 121, 167),
    "black": (45, 45, 45),
    "white": (250, 250, 250),
}
"""As in `shape-7-blue`. The hues are Okabe & Ito's, for people who are colour-blind."""
_GENERATED = re.compile(
    rf"(?:.*(?: \+ |\* *))?(?:glyph-\d{{1,3}}|shape-\d{{1,3}}(?:-(?:{'|'.join(SHAPE_COLOURS)}))?)"
)
"""It may end a scene."""
_LABEL = re.compile(r"\w[a-zａ-ｚ _-]*\.?|[A-ZＡ-Ｚ _-]+\.?")
"""A capital inside a word, as in `saSa`, is a sound."""
_FOLDERS = re.compile(r"(^| \+ |\* *)(?:(?! \+ )[^*])*[/\\]")
"""Before each file's name, of which a scene or a sentence has several."""
_FOIL = re.compile(r"foil\d*")


def _named(heading: str) -> str:
    if not (name := column_name(heading)):
        raise ValueError("this should name a column. Fill it in, or remove it.")
    return name


Column = Annotated[str, AfterValidator(_named), Ask(offers="columns")]
OneOrMore = Annotated[tuple[str, ...], Field(min_length=1), ONE_OR_A_LIST]
Columns = Annotated[tuple[Column, ...], ONE_OR_A_LIST]
Filter = Annotated[dict[Column, OneOrMore], Ask(offers="values", entry="filter")]


@lru_cache(maxsize=2**14)
def is_recording(value: str) -> bool:
    return value.lower().endswith(RECORDING_SUFFIXES)


def is_video(value: str) -> bool:
    return value.lower().endswith(VIDEO_SUFFIXES)


@lru_cache(maxsize=2**14)
def is_picture(value: str) -> bool:
    """A video counts as one, and so does a scene."""
    return value.lower().endswith(PICTURE_SUFFIXES + VIDEO_SUFFIXES) or (
        "-" in value and bool(_GENERATED.fullmatch(value))
    )


def is_file_name(value: str) -> bool:
    return is_recording(value) or is_picture(value) or value.lower().endswith(OTHER_FILES)


def drawn_pictures(
    given: Sequence[str], count: int, noun: str, rng: Random, path: Path
) -> list[str]:
    """Draw a picture for each of `count` things, from these files or from generated ones."""
    pictures = GENERATED_PICTURES.get(given[0], given) if len(given) == 1 else given
    if odd := [each for each in pictures if not is_picture(each)]:
        problem = f"“{odd[0]:.60}” is not a picture. List files, or give `glyphs` or `shapes`."
    elif len(set(pictures)) < len(pictures):
        problem = f"a picture is listed twice, so two {noun}s could get it. Remove one."
    elif len(pictures) < count:
        problem = f"{count} {noun}s cannot share {len(pictures)} pictures. Add some."
    else:
        return rng.sample(pictures, count)
    raise SettingError(path, problem)


def foil_columns(item: Item) -> list[str]:
    return list(_foils_among(*item))


@lru_cache(maxsize=256)
def _foils_among(*columns: str) -> tuple[str, ...]:
    return tuple(filter(_FOIL.fullmatch, columns))


def own_sound(item: Item) -> str:
    """Return the column that is played unless a task says otherwise."""
    return "sound" if item.get("sound") else "form"


def form_of(item: Item, column: str) -> str:
    """Return a column's value, or for a recording its IPA if that is known."""
    value = item.get(column, "")
    if not is_recording(value):
        return value
    return item.get("form" if column == "sound" else f"{column}_form") or value


@lru_cache(maxsize=2**17)
def identity(value: str) -> str:
    """Return a key that is equal for `ˈbi.da` and `bida`, or for `Ba.wav` and `audio/ba.wav`."""
    if is_recording(value) or is_picture(value):
        return _FOLDERS.sub(r"\1", value).casefold()
    return without_stress(normalise(value)).replace(".", "")


def label_of(value: str) -> str:
    """Return a key that is equal for `Test` and `test.`, or `2` and `2.0`, but not `S` and `s`."""
    if whole := re.fullmatch(r"(\d+)\.0", value):
        return whole[1]
    plain = unicodedata.normalize("NFKC", value).rstrip(".").lower()
    return plain if len(plain) > 2 and plain.isascii() and _LABEL.fullmatch(value) else value


def words_column(column: str) -> str:
    """Name the column where a sequence keeps its words' values. No list's column has a space."""
    return f"{column} of words"


def require_columns(items: Sequence[Item], columns: Iterable[str], path: Path) -> None:
    for column in columns:
        if not any(column in item for item in items):
            # Columns that are only for bookkeeping have a space in their names.
            hint = suggest(column, [name for name in items[0] if " " not in name])
            raise SettingError(path, f"the items have no column `{column}`. {hint}")


def grouped(items: Iterable[Item], columns: Sequence[str]) -> dict[tuple[str, ...], list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[group_of(item, columns)].append(item)
    return groups


def group_of(item: Item, columns: Sequence[str]) -> tuple[str, ...]:
    """One form in two voices is in one group, as two speakers' recordings of it are."""
    return tuple(without_voice(item.get(column, "")) for column in columns)


def in_common(items: Sequence[Item]) -> Item:
    if len(items) < 2:
        return items[0] if items else {}
    return {c: value for c, value in items[0].items() if all(x.get(c) == value for x in items)}


def passes(item: Item, where: Filter) -> bool:
    """A form with a voice of its own also passes for the form alone."""
    return all(
        (value := item.get(column)) in wanted or (value and without_voice(value) in wanted)
        for column, wanted in where.items()
    )


def filtered(items: Sequence[Item], where: Filter, path: Path) -> list[Item]:
    require_columns(items, where, path)
    for column, wanted in where.items():
        present = dict.fromkeys(item.get(column, "") for item in items)
        present |= dict.fromkeys(map(without_voice, present))
        if absent := [value for value in wanted if value not in present]:
            hint = suggest(absent[0], list(filter(None, present))[:50])
            raise SettingError((*path, column), f"no item has “{absent[0]}”. {hint}")
        labels = {label_of(value): value for value in wanted}
        if slips := [each for each in present if each not in wanted and label_of(each) in labels]:
            raise SettingError(
                (*path, column),
                f"some items have “{slips[0]}” and not “{labels[label_of(slips[0])]}”, and would "
                "be left out. Spell them alike; or, if they differ, give them clearer names.",
            )
    if not (kept := [item for item in items if passes(item, where)]):
        raise SettingError(path, "no item has all these values. Drop one.")
    return kept


def combinations_of(columns: Mapping[str, Sequence[str]]) -> list[Item]:
    """Cross the columns' values. Of a study's factors, this gives its cells in their order."""
    return [dict(zip(columns, values, strict=True)) for values in product(*columns.values())]
