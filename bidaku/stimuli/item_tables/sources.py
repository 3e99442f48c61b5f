"""A table's rows: written out, read from a list, generated, or taken from another table."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from math import prod
from random import Random

from bidaku.errors import UserError
from bidaku.options import Path, SettingError
from bidaku.stimuli.context import StimulusContext, blaming
from bidaku.stimuli.dealing import refuse_dealt
from bidaku.stimuli.folder import Folder
from bidaku.stimuli.grammar.proportions import ProportionalDraw, is_from_grammar
from bidaku.stimuli.grammar.sentences import Bounds, sentences_of
from bidaku.stimuli.item_tables import ItemTable, OtherTable
from bidaku.stimuli.item_tables.forms import constrained, generate_forms
from bidaku.stimuli.items import (
    MAX_ITEMS,
    Item,
    combinations_of,
    filtered,
    grouped,
    require_columns,
)
from bidaku.stimuli.media.named_files import rows_of_files

_MOST_COLUMNS = 500
_FAILED_FORMULA = re.compile(r"#(N/A|NAME\?|(REF|VALUE|DIV/0|NUM|NULL|SPILL|UNCALCULATED)!)")


def rows_of(
    table: ItemTable,
    names: Collection[str],
    context: StimulusContext,
    other: OtherTable,
    rng: Random,
    path: Path,
) -> list[Item]:
    """Return the rows that meet its `constraints` and `where`, or a `count` of them."""
    if table.grammar:
        bounds = Bounds(table.length, table.different, table.spaces)
        items = sentences_of(table.read_grammar(names, other, path), bounds, table.count, rng, path)
    elif table.source:
        items = other(table.source, (*path, "from"))
    elif table.files:
        with blaming((*path, "files")):
            items = rows_of_files(table.files, context.folder)
    elif table.file:
        with blaming((*path, "file")):
            items = _listed(table.file, table.sheet, context.folder)
    elif table.shape:
        items = _nonce_words(table, table.shape, context, rng, path)
    else:
        items = _written_out(table.rows or (), path)
    require_few(len(items), path)
    if table.constraints and not table.shape:
        refuse_dealt(items, ["form"], (*path, "constraints"))
        items = constrained(items, table.sounds, table.constraints, context, path)
    refuse_dealt(items, table.where, (*path, "where"))
    refuse_dealt(items, table.per, (*path, "per"))
    items = filtered(items, table.where, (*path, "where"))
    return _sampled(items, table.count, table.per, rng, path) if table.count else items


def require_few(count: int, path: Path) -> None:
    if count > MAX_ITEMS:
        raise SettingError(path, f"this makes over {MAX_ITEMS:,} items. Use fewer.")


def _listed(file: str, sheet: str | None, folder: Folder) -> list[Item]:
    table = folder.table(file, sheet)
    if not table.rows:
        raise UserError(f"{file} has column names but no items.")
    if len(table.columns) > _MOST_COLUMNS:
        raise UserError(f"{file} has over {_MOST_COLUMNS} columns. Keep only those in use.")
    for line, cells in zip(table.lines, table.rows, strict=True):
        if failed := next(filter(_FAILED_FORMULA.fullmatch, cells), None):
            raise UserError(
                f"{file}:{line} has {failed} in place of a formula's value. "
                "Open it in a spreadsheet, mend or clear the cell, and save it."
            )
    return [dict(zip(table.columns, row, strict=True)) for row in table.rows]


def _nonce_words(
    table: ItemTable, shape: str, context: StimulusContext, rng: Random, path: Path
) -> list[Item]:
    is_real = context.real_word_test(table.unlike, (*path, "unlike"))
    forms = generate_forms(
        shape, table.sounds, table.constraints, context, wanted=table.count, rng=rng, path=path
    )
    if not (nonce := [item for item in forms if not is_real(item["form"])]):
        raise SettingError(path, "no nonce word meets all the constraints. Drop one.")
    return nonce


def _written_out(rows: Sequence[Mapping[str, Sequence[str]]], path: Path) -> list[Item]:
    require_few(sum(prod(map(len, row.values())) for row in rows), path)
    for index, row in enumerate(rows):
        if odd := row.keys() ^ rows[0].keys():
            problem = f"only some rows have `{min(odd)}`. Give it in all."
            raise SettingError((*path, "rows", index), problem)
    return [item for row in rows for item in combinations_of(row)]


def _sampled(
    items: list[Item], count: int, per: Sequence[str], rng: Random, path: Path
) -> list[Item]:
    require_columns(items, per, (*path, "per"))
    groups = grouped(items, per).values()
    if (fewest := min(map(len, groups))) < count:
        raise SettingError((*path, "count"), f"only {fewest} were found to draw from. Lower it.")
    sample: Callable[[list[Item], int], list[Item]] = rng.sample
    if is_from_grammar(items):
        sample = ProportionalDraw(rng, (*path, "count"), reuse=False).draw
    kept = {id(item) for group in groups for item in sample(group, count)}
    return [item for item in items if id(item) in kept]
