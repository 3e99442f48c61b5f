"""A list as the grid shows it, and the edits that are made to it, wherever it is kept."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count

from bidaku.errors import UserError
from bidaku.stimuli.items import MAX_ITEMS
from bidaku.tables import column_name

Row = tuple[str, ...]
MOST_COLUMNS = 500
_LONGEST_NAME = 100


@dataclass(frozen=True)
class Splice:
    """New rows in place of those from `start` up to `end`."""

    start: int
    end: int
    rows: tuple[Row, ...]


@dataclass(frozen=True)
class Edit:
    """One change to a sheet. Its columns change first, and then its rows."""

    columns: Row
    origins: Row
    """The name that each column had. A new one had none."""
    splice: Splice = Splice(0, 0, ())


@dataclass(frozen=True)
class Sheet:
    columns: Row
    rows: tuple[Row, ...]

    def item(self, index: int) -> dict[str, str]:
        if not 0 <= index < len(self.rows):
            raise UserError(f"The list has no row {index + 1:,}.")
        return dict(zip(self.columns, self.rows[index], strict=True))

    def after(self, edit: Edit) -> "Sheet":
        rows = self.rows
        if edit.origins != self.columns:
            places = [self.columns.index(name) if name else -1 for name in edit.origins]
            rows = tuple(tuple((*row, "")[place] for place in places) for row in rows)
        rows = rows[: edit.splice.start] + edit.splice.rows + rows[edit.splice.end :]
        if len(rows) > MAX_ITEMS or len(edit.columns) > MOST_COLUMNS:
            raise UserError(f"A list can have {MAX_ITEMS:,} rows and {MOST_COLUMNS} columns.")
        return Sheet(edit.columns, rows)

    def replacing(self, start: int, old: Sequence[Row], new: Iterable[Sequence[str]]) -> Edit:
        """Replace the rows at `start`, provided that they still are the `old` ones."""
        end, rows = start + len(old), tuple(map(tidied, new))
        if (
            not 0 <= start <= len(self.rows)
            or self.rows[start:end] != tuple(old)
            or any(len(row) != len(self.columns) for row in rows)
        ):
            raise UserError("The list was changed elsewhere. It is now shown as it is.")
        return Edit(self.columns, self.columns, Splice(start, end, rows))

    def adding_column(self, heading: str) -> Edit:
        return Edit((*self.columns, _free(heading, self.columns)), (*self.columns, ""))

    def renaming_column(self, old: str, heading: str) -> Edit:
        new = _free(heading, self._without(old))
        return Edit(tuple(new if name == old else name for name in self.columns), self.columns)

    def removing_column(self, name: str) -> Edit:
        if not (kept := self._without(name)):
            raise UserError("A list needs a column. Add another before you remove this one.")
        return Edit(kept, kept)

    def pasting(
        self,
        cells: Sequence[Sequence[str]],
        row: int,
        column: int,
        *,
        has_header: bool,
        inserts: bool = False,
    ) -> Edit:
        """Overwrite from one cell on, as a spreadsheet does. A header says where columns go."""
        if not (0 <= row <= len(self.rows) and 0 <= column < len(self.columns)):
            raise UserError("The list was changed elsewhere. Paste it again.")
        width = max(map(len, cells), default=0)
        if width > MOST_COLUMNS:
            raise UserError(f"A list can have {MOST_COLUMNS} columns, and this has {width:,}.")
        block = [tidied([*each, *[""] * (width - len(each))]) for each in cells]
        headings = block.pop(0) if has_header and block else ("",) * width
        # A selection in a spreadsheet often ends with empty columns.
        while headings and not (headings[-1] or any(each[len(headings) - 1] for each in block)):
            headings = headings[:-1]
        kept = () if has_header and headings and not self.rows else self.columns
        targets = _targets(headings, kept, () if has_header else kept[column:])
        columns = tuple(dict.fromkeys([*kept, *targets]))
        origins = tuple(name if name in self.columns else "" for name in columns)
        end, rows = row if inserts else min(row + len(block), len(self.rows)), []
        for index, values in enumerate(block, row):
            item = (self.item(index) if index < end else {}) | dict(
                zip(targets, values, strict=False)
            )
            rows.append(tuple(item.get(name, "") for name in columns))
        return Edit(columns, origins, Splice(row, end, tuple(filter(any, rows))))

    def _without(self, name: str) -> Row:
        if name not in self.columns:
            raise UserError(f"The list has no column “{name:.60}”.")
        return tuple(each for each in self.columns if each != name)


def tidied(cells: Iterable[str]) -> Row:
    """Spell cells as the reader of tables would."""
    return tuple(unicodedata.normalize("NFC", cell).strip() for cell in cells)


def _targets(headings: Row, existing: Row, covered: Row) -> list[str]:
    """Name the column for each pasted one: by its heading, by its place, or with a number."""
    named = [*existing, *map(column_name, headings)]
    spare = (name for n in count(len(existing) + 1) if (name := f"column_{n}") not in named)
    targets: list[str] = []
    for place, heading in enumerate(headings):
        by_place = covered[place] if place < len(covered) else ""
        targets.append(_free(heading, targets) if heading else by_place or next(spare))
    return targets


def _free(heading: str, taken: Sequence[str]) -> str:
    name = column_name(heading)
    if not name:
        raise UserError("Give the column a name.")
    if name in taken:
        raise UserError(f"Two columns would be named “{name:.60}”. Give one another name.")
    # In a study file, `by` makes a setting depend on a factor, and braces hold a column's name.
    if name == "by" or set(name) & set("{}") or len(name) > _LONGEST_NAME:
        raise UserError(f"“{name:.60}” cannot name a column. Give it another name.")
    return name
