"""A study's lists and drawn items, fit to publish: the columns that it uses, and nothing else.

Each list is written afresh from what the study read, so no title, note or other sheet gets out.
"""

import csv
import io
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from bidaku.errors import UserError
from bidaku.language.feature_tables import NOTE_HEADINGS
from bidaku.notes import collecting, note
from bidaku.stimuli.items import Item
from bidaku.stimuli.media.recorded_voice import SYLLABLE_ONSETS, is_table
from bidaku.stimuli.speech.voice_marks import voices_in
from bidaku.study.export.used_columns import UsedColumns
from bidaku.study.materials import AllMaterials, Materials, possible_sounds
from bidaku.study.materials.tables import tables_in_use
from bidaku.study.plans.column_names import property_name
from bidaku.study.sharing.workbooks import workbook
from bidaku.study.study import Study
from bidaku.tables import Table, is_workbook, parse_table
from bidaku.tables.writing import padded

Rows = list[tuple[str, ...]]
"""The header, then each row."""
_ONLY_SHEET = "Sheet1"
_TWIN = "twin number"
"""Tells apart items that differed only in unused columns. Its space keeps it out of the export."""


def shared_lists(
    study: Study, assets: Collection[str], used: UsedColumns, materials: AllMaterials = ()
) -> dict[str, bytes]:
    """Return the new content of each of the `assets` that is a table."""
    lists, read = {}, _columns_read(study, used)
    for name in map(study.folder.find, _lists_of_recordings(study, materials)):
        read[name][None] |= {"form", "sound", SYLLABLE_ONSETS}
    for name, sheets in read.items():
        if name in assets:
            is_book = is_workbook(study.folder.read(name))
            rows = {
                sheet or _ONLY_SHEET: _rows(name, study.folder.table(name, sheet), kept, used)
                for sheet, kept in sheets.items()
                # A workbook that is read both with and without `sheet` has only that list.
                if sheet or len(sheets) == 1
            }
            lists[name] = workbook(rows) if is_book else _delimited(name, *rows.values())
    return lists


def shared_materials(materials: Materials, used: UsedColumns) -> Materials:
    """Return materials that give the same plans, but for the unused columns."""
    twins: dict[tuple[str, ...], dict[tuple[str, ...], int]] = defaultdict(dict)

    def bare(pool: str, items: Sequence[Item]) -> list[Item]:
        phase, prefix = pool.split()[0], "foil_" * pool.endswith(" foils")
        kept = {column for column in set[str]().union(*items) if column in used}
        bare_items = [{c: value for c, value in item.items() if c in kept} for item in items]
        # An order keeps an item's repeats apart, and knows the item by all its values.
        for item, bare_item in zip(items, bare_items, strict=True):
            alike = twins[phase, prefix, *bare_item.values()]
            if number := alike.setdefault(tuple(item.values()), len(alike)):
                bare_item[prefix + _TWIN] = str(number)
        return bare_items

    pools = {name: bare(name, items) for name, items in materials.pools.items()}
    stream_words = {
        name: [{c: value for c, value in word.items() if c in used} for word in words]
        for name, words in materials.stream_words.items()
    }
    return replace(materials, pools=pools, stream_words=stream_words)


def left_out_columns(study: Study) -> set[str]:
    """Return every unused column of its tables, named as in the export. The study needs its files.

    Unlike `unused_columns`, this has those that reach no trial, as a stream's words' do not.
    """
    columns: set[str] = set()
    for table in (x for cell in study.cells for x in tables_in_use(cell.design).values()):
        listed = study.folder.table(table.file, table.sheet).columns if table.file else ()
        columns.update(listed, *(table.rows or ()))
    used = UsedColumns.of(study)
    return {property_name(each, study.shared.taken_names) for each in columns if each not in used}


def note_left_out(file: str, columns: Collection[str]) -> None:
    if columns:
        listed = ", ".join(f"`{column}`" for column in columns)
        note(f"{file}: the columns that the study does not use are left out: {listed}.")


def _columns_read(study: Study, used: UsedColumns) -> dict[str, dict[str | None, set[str]]]:
    """For each sheet of each file, the columns that the study reads."""
    read: dict[str, dict[str | None, set[str]]] = defaultdict(lambda: defaultdict(set))
    for design in (cell.design for cell in study.cells):
        for table in tables_in_use(design).values():
            if table.file:
                name = study.folder.find(table.file)
                columns = study.folder.table(name, table.sheet).columns
                read[name][table.sheet] |= {column for column in columns if column in used}
        for file in (design.features, design.spelling):
            if isinstance(file, str):
                columns = study.folder.table(name := study.folder.find(file)).columns
                read[name][None] |= {each for each in columns if not NOTE_HEADINGS.fullmatch(each)}
    return read


def _lists_of_recordings(study: Study, materials: AllMaterials) -> set[str]:
    """Return the lists from which any voice takes its recordings."""
    voices = (
        voice
        for cell, variants in zip(study.cells, materials, strict=False)
        for variant in variants
        for _, delivery, sound in possible_sounds(cell, variant)
        for voice in voices_in(sound, delivery.voice)
    )
    return {voice.recordings for voice in voices if is_table(voice.recordings)}


def _rows(name: str, table: Table, kept: Collection[str], used: UsedColumns) -> Rows:
    note_left_out(name, [column for column in table.columns if column not in kept])
    if table.set_aside:
        lines = ", ".join(str(line) for line, _ in table.set_aside)
        note(f"{name}: the lines around the table are left out: {lines}.")
    places = [place for place, column in enumerate(table.columns) if column in kept]
    rows = [tuple(row[place] for place in places) for row in (table.columns, *table.rows)]
    if len(set(rows[1:])) == len(set(table.rows)) and _reads_back(name, rows):
        return rows
    # Numbers keep rows from merging, and from passing for a blank line, a title or a total.
    numbers: dict[tuple[str, ...], int] = {}
    labels = [str(numbers.setdefault(row, len(numbers) + 1)) for row in table.rows]
    return [(*row, x) for row, x in zip(rows, [next(used.neutral_names()), *labels], strict=True)]


def _reads_back(name: str, rows: Rows) -> bool:
    with suppress(UserError), collecting():
        table = parse_table(_delimited(name, rows), name)
        return [table.columns, *table.rows] == rows
    return False


def _delimited(name: str, rows: Rows) -> bytes:
    """Write the rows without an export's apostrophes, since `-ka` must come back as it is."""
    delimiter = "," if name.lower().endswith(".csv") else "\t"
    # Quotes keep the reader from taking another mark for the separator.
    has_rival = any(mark in cell for row in rows for cell in row for mark in ",;\t")
    file = io.StringIO()
    csv.writer(
        file, delimiter=delimiter, quoting=csv.QUOTE_ALL if has_rival else csv.QUOTE_MINIMAL
    ).writerows(map(padded, rows))
    # Excel needs the byte-order mark to see that the file is UTF-8.
    return (text := file.getvalue()).encode("ascii" if text.isascii() else "utf-8-sig")
