"""The table of trials, gathered from blocks of the export's rows."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bidaku.analysis.figures.overview import drawn_columns
from bidaku.analysis.task_traits import task_traits
from bidaku.analysis.trial_structure import TrialQuestion
from bidaku.analysis.trial_table import TrialTable, text_columns
from bidaku.study import Study
from bidaku.study.export.columns import ExportColumns
from bidaku.tables import cell_text
from bidaku.tables.blocks import Block, Codes, Column
from bidaku.tasks.trial import Trial

_Places = NDArray[np.intp] | slice
_QUESTION = "trial question"
"""No column of a study can have this name."""


def question_cell(trial: Trial) -> dict[str, TrialQuestion]:
    """Return what `table_of_blocks` needs in each row, besides the export's cells."""
    return {_QUESTION: TrialQuestion(tuple(trial.parts), tuple(trial.options), trial.key)}


def table_of_blocks(
    versions: Sequence[Study], blocks: Iterable[Block], *, compact: bool = False
) -> TrialTable:
    """A `compact` table has only the columns that the figures need, in less room."""
    columns, tasks = ExportColumns.of(versions), task_traits(*versions)
    factors, properties = list(columns.levels), columns.properties
    drawn = drawn_columns(versions)
    names = [name for name in columns.trials if name in drawn or not compact]
    texts = text_columns(factors, properties)
    coded = {name: _CodedColumn() for name in (*texts.intersection(names), _QUESTION)}
    others: dict[str, list[NDArray[Any]]] = {name: [] for name in names if name not in texts}
    for block in blocks:
        rows = _RowPlaces()
        for name, gathered in coded.items():
            values, codes = block.column(name)
            if name != _QUESTION and set(map(type, values)) != {str}:
                values = list(map(cell_text, values))
            gathered.add(values, rows.of(codes))
        for name, parts in others.items():
            values, codes = block.column(name)
            parts.append(_array(values, as_floats=compact)[rows.of(codes)])
    questions = coded.pop(_QUESTION).column()
    frame = pd.DataFrame(
        {x: coded.pop(x).categorical() if x in texts else _series(others.pop(x)) for x in names},
        copy=False,
    )
    design = factors, properties, columns.levels
    return TrialTable.from_coded(frame, *design, tasks=tasks, questions=questions, compact=compact)


class _RowPlaces:
    """Where each row's value is, among a column's. Many of a block's columns share their codes."""

    def __init__(self) -> None:
        self._known: dict[int, tuple[Codes, NDArray[np.intp]]] = {}

    def of(self, codes: Codes | None) -> _Places:
        if codes is None:
            return slice(None)
        if id(codes) not in self._known:
            self._known[id(codes)] = codes, np.fromiter(codes, np.intp, len(codes))
        return self._known[id(codes)][1]


class _CodedColumn:
    def __init__(self) -> None:
        self._places: dict[Any, int] = defaultdict(count().__next__)
        self._parts: list[NDArray[Any]] = [np.empty(0, np.uint8)]

    def add(self, values: Sequence[Any], rows: _Places) -> None:
        places = np.fromiter(map(self._places.__getitem__, values), np.int64, len(values))
        self._parts.append(places.astype(np.min_scalar_type(len(self._places)))[rows])

    def column(self) -> Column:
        codes: Any = np.concatenate(self._parts)
        return Column(list(self._places), codes)

    def categorical(self) -> "pd.Categorical[str]":
        """Its categories are sorted, so that it groups in the order that text would."""
        texts, codes = self.column()
        coded = pd.Categorical.from_codes(np.asarray(codes), pd.Index(texts, dtype="str"))
        return coded.reorder_categories(sorted(texts))


def _array(values: Sequence[Any], as_floats: bool) -> NDArray[Any]:
    with suppress(TypeError, ValueError):
        if as_floats:
            return np.array(values, float)
    return np.fromiter(values, object, len(values))


def _series(parts: list[NDArray[Any]]) -> pd.Series:
    cells = np.concatenate(parts or [np.empty(0, object)])
    return pd.Series(cells, dtype=cells.dtype, copy=False)
