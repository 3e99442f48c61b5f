"""A table's items: its rows, with the columns that are crossed, made from others or dealt."""

from collections.abc import Collection, Sequence
from itertools import product
from math import prod
from random import Random

from bidaku.language.marks import unenclosed
from bidaku.language.phones import normalise
from bidaku.language.segmentation import Segmentation
from bidaku.options import Path, SettingError
from bidaku.stimuli.context import StimulusContext, blaming
from bidaku.stimuli.dealing import mark, refuse_dealt, twin_of
from bidaku.stimuli.file_columns import complete_file_names, require_whole_forms
from bidaku.stimuli.item_tables import ItemTable, OtherTable
from bidaku.stimuli.item_tables.made_columns import columns_in_template
from bidaku.stimuli.item_tables.sources import require_few, rows_of
from bidaku.stimuli.item_tables.voices import give_voices
from bidaku.stimuli.items import (
    Item,
    combinations_of,
    drawn_pictures,
    is_picture,
    is_recording,
    require_columns,
)

_OF_A_WORD = ("form", "sound", "length")


def items_of(
    table: ItemTable,
    name: str,
    names: Collection[str],
    context: StimulusContext,
    other: OtherTable,
    rng: Random,
    path: Path,
    inherited: Sequence[str] = (),
) -> list[Item]:
    """Make one of the tables with these `names`. A chain's `inherited` columns count as dealt."""
    items = list(map(dict, rows_of(table, names, context, other, rng, path)))
    if twice := items[0].keys() & table.cross.keys():
        raise SettingError((*path, "cross"), f"the items already have `{min(twice)}`. Rename it.")
    require_few(len(items) * prod(map(len, table.cross.values())), path)
    made, dealt = _columns_to_make(table), _dealt_columns(table, inherited or table.deal, items[0])

    # A column is dealt as soon as it has its values, so that what is made from it follows the deal.
    def deal(columns: Sequence[str]) -> None:
        require_columns(items, columns, path if inherited else (*path, "deal"))
        mark(items, name, columns)

    given = [column for column in dealt if column not in made]
    is_by_crossed_row = inherited or table.labels or {*made, *table.cross}.intersection(dealt)
    if not is_by_crossed_row:
        deal(given)
    items = [item | more for item in items for more in combinations_of(table.cross)]
    if table.labels:
        at = (*path, "labels")
        _add_labels(items, other(table.labels, at), context, rng, at)
    if is_by_crossed_row:
        deal(given)
    for column in made:
        if derived := table.columns.get(column):
            at = (*path, "columns", column)
            derived.add_to(items, column, table.sounds, context, rng, at, is_dealt=column in dealt)
        if column == "picture" and table.pictures:
            _add_pictures(items, table.pictures, rng, (*path, "pictures"))
        if column in dealt:
            deal([column])
    with blaming(path):
        _complete_file_names(items, table.columns.keys() - dealt, context)
        give_voices(items, table.voice, (*path, "voice"))
        if table.file:
            require_whole_forms(items, table.file, context.folder)
        _normalise_forms(items)
    return items


def _columns_to_make(table: ItemTable) -> list[str]:
    """Return them in order. `pictures` come last, or as soon as a template needs them."""
    order = list(table.columns)
    if table.pictures and "picture" not in order:
        needs = ("picture" in columns_in_template(x.template) for x in table.columns.values())
        order.insert([*needs, True].index(True), "picture")
    return order


def _dealt_columns(table: ItemTable, asked: Sequence[str], row: Item) -> list[str]:
    """A word takes its recording along, unless a template makes that from what is dealt."""
    if {"form", "sound"}.isdisjoint(asked):
        return list(asked)
    following = set(asked)
    for column, derived in table.columns.items():
        if following.intersection(columns_in_template(derived.template)):
            following.add(column)
    return [*asked, *(x for x in _OF_A_WORD if x in {*row, *table.columns} - following)]


def _complete_file_names(
    items: Sequence[Item], made: Collection[str], context: StimulusContext
) -> None:
    """A name that a template made from a dealt column gets its suffix in the twin too."""
    columns = [column for column in ("sound", "picture") if column in made]
    names = [(x, column, x[column]) for x in items for column in columns if twin_of(column) in x]
    complete_file_names(items, context.folder)
    for item, column, name in names:
        item[twin_of(column)] += item[column].removeprefix(name)


def _normalise_forms(items: Sequence[Item]) -> None:
    for item, column in product(items, ("form", "foil")):
        if (text := item.get(column)) and not (is_recording(text) or is_picture(text)):
            item[column] = str(Segmentation.parse(normalise(unenclosed(text))))


def _add_labels(
    items: Sequence[Item], words: Sequence[Item], context: StimulusContext, rng: Random, path: Path
) -> None:
    require_columns(words, ["form"], path)
    refuse_dealt(words, ["form"], path)
    if "label" in items[0]:
        raise SettingError(path, "the items have a `label` column already. Remove one of the two.")
    labels = list(dict.fromkeys(context.spelling(x["form"]) for x in words if x.get("form")))
    if len(labels) < len(items):
        raise SettingError(path, f"{len(items)} items cannot share {len(labels)} labels.")
    for item, label in zip(items, rng.sample(labels, len(items)), strict=True):
        item["label"] = label


def _add_pictures(items: Sequence[Item], given: Sequence[str], rng: Random, path: Path) -> None:
    if "picture" in items[0]:
        problem = "the items have a `picture` column already. Remove one of the two."
        raise SettingError(path, problem)
    pictures = drawn_pictures(given, len(items), "item", rng, path)
    for item, picture in zip(items, pictures, strict=True):
        item["picture"] = picture
