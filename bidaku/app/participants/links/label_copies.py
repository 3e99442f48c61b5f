"""Finding and blanking some meanings' labels in the trials that a chain made from them."""

import re
from collections import defaultdict
from collections.abc import Container
from dataclasses import replace
from typing import NamedTuple

from bidaku.stimuli.dealing import filled
from bidaku.stimuli.items import Item
from bidaku.study import Materials
from bidaku.study.plans.generations import Language
from bidaku.study.settings.design import Design
from bidaku.study.settings.links import LABEL, MEANING
from bidaku.study.settings.mixed_phases import leader_of
from bidaku.tasks.item_phase import ItemPhase
from bidaku.tasks.presentation.shown import units_of
from bidaku.tasks.trial import Trial, flattened

_ANY = "\0"
"""Stands for a dealt value that is not being erased."""
_COLUMN = re.compile(r"(?:item_)?(?:(foil\d*)(?:_|$))?(.*)", re.DOTALL)
_NO_WORDS = ("none", "binary", "ordinal", "number", "presses")
"""The kinds of response whose options and answers cannot repeat a label."""


class _Cell(NamedTuple):
    """A cell of the study's items that is made from one of the labels."""

    meaning: str | None
    column: str
    text: re.Pattern[str]
    words: frozenset[str]
    """Those of its words that come from the label."""


def _origin(row: Item, name: str) -> tuple[str | None, str]:
    """Return the meaning that a cell is of, and its column. A foil's cells have the foil's."""
    [(foil, column)] = _COLUMN.findall(name)[:1]
    return row.get(f"{foil}_{MEANING}") or row.get(MEANING), column or "foil"


class LabelCopies:
    """The copies of `labels`, a language in which those that stay are blank.

    A copy has the same phase, meaning, column and text, so a label that only looks alike stays.
    """

    def __init__(self, design: Design, materials: Materials, labels: Language) -> None:
        assert design.chains
        self._phases = {x.name: x for x in design.phases if isinstance(x, ItemPhase)}
        self._director = design.game[0] if design.game else None
        self._cells: dict[str, set[_Cell]] = defaultdict(set)
        unknown = {
            table: [dict.fromkeys(row, _ANY) for row in deck]
            for table, deck in materials.decks.items()
        }
        known = unknown | {design.chains.table: [{LABEL: label or _ANY} for _, label in labels]}
        for pool, items in materials.pools.items():
            for item in items:
                frame = filled(item, unknown)
                for name, text in filled(item, known).items() - frame.items():
                    pattern = re.compile(".*".join(map(re.escape, text.split(_ANY))))
                    words = frozenset(units_of(text)).difference(units_of(frame[name]))
                    self._cells[pool.split()[0]].add(_Cell(*_origin(item, name), pattern, words))
        for index, phase in enumerate(design.phases):
            if isinstance(phase, ItemPhase) and phase.follows:
                # It takes its leader's items, with their foils.
                self._cells[phase.name] |= self._cells[leader_of(design.phases, index).name]

    def blanked(self, trial: Trial) -> Trial:
        """Return the trial without the labels, or as it is if it has none."""
        left = self._blanked_task(trial)
        members = tuple(self._blanked_row(trial.phase, row) for row in trial.members)
        properties = self._blanked_row(trial.phase, left.properties)
        for old, new in zip(trial.members, members, strict=True):
            for name, _ in new.items() - old.items():
                properties[name] = flattened(each.get(name, "") for each in members)
        if self._is_picked_label(properties.get("message", "")):
            properties["message"] = ""
        left = replace(left, properties=properties, members=members)
        if left == replace(trial, members=tuple(trial.members)):
            return trial
        # The screen can spell a label in pictures, so only its times and switches are kept.
        display = {name: x for name, x in trial.display.items() if isinstance(x, int | float)}
        return replace(left, display=display, pictures=(), forms=trial.forms and ())

    def _has(self, phase: str, text: str, columns: Container[str], of: set[str | None]) -> bool:
        return any(
            cell.column in columns
            and (cell.meaning is None or cell.meaning in of)
            and cell.text.fullmatch(text)
            for cell in self._cells[phase]
        )

    def _blanked_row(self, phase: str, row: Item) -> Item:
        origins = {name: _origin(row, name) for name in row}
        return {
            name: "" if self._has(phase, row[name], [column], {meaning}) else row[name]
            for name, (meaning, column) in origins.items()
        }

    def _is_picked_label(self, message: str) -> bool:
        """A director who picks a label sends a copy of it, whichever meaning was asked for."""
        director = self._director
        if not (isinstance(director, ItemPhase) and director.takes_foils):
            return False
        offered = {"foil", *director.offered({})}
        cells = self._cells[director.name]
        return any(x.column in offered and x.text.fullmatch(message) for x in cells)

    def _blanked_task(self, trial: Trial) -> Trial:
        """Blank what was presented, what could be answered, and the right answer."""
        if (phase := self._phases.get(trial.phase)) is None:
            return trial
        rows = trial.members or (trial.properties,)
        own = {row.get(MEANING) for row in rows}

        def kept(text: str, columns: Container[str], of: set[str | None] = own) -> str:
            return "" if self._has(trial.phase, text, columns, of) else text

        if phase.takes_foils and not phase.fixed_options():
            offered = {"foil", *(_origin({}, name)[1] for name in phase.offered(rows[0]))}
            every = {_origin(row, name)[0] for row in rows for name in row}
            options = tuple(kept(text, offered, every) for text in trial.options)
            key = trial.key if trial.key in options else None
            return replace(trial, options=options, parts=options, key=key)
        presented = {"form", *phase.shown(rows[0]), *phase.shown_in_units(rows[0])}
        parts = tuple(kept(text, presented) for text in trial.parts)
        if phase.response_kind in _NO_WORDS:
            return replace(trial, parts=parts)
        if "word_options" in phase.made_columns:
            return self._blanked_word(
                replace(trial, parts=parts), phase.shown_in_units(rows[0]), own
            )
        # Here the options are spellings or pieces: of the key, or else of what was presented.
        if key_column := vars(phase).get("key"):
            text = rows[0].get(key_column, trial.key or "")
            is_label = self._has(trial.phase, text, [key_column], own)
        else:
            is_label = parts != trial.parts
        if not is_label:
            return replace(trial, parts=parts)
        options = tuple(x if x in phase.fixed_options() else "" for x in trial.options)
        return replace(trial, parts=parts, options=options, key=None)

    def _blanked_word(self, trial: Trial, columns: Container[str], own: set[str | None]) -> Trial:
        """Blank one word of a sentence. Its wrong options can be words of any other item."""
        cells = [x for x in self._cells[trial.phase] if x.column in columns]
        gone = {word for x in cells for word in x.words}
        right = trial.properties["word"]
        if not any(right in x.words for x in cells if x.meaning in (None, *own)):
            gone.discard(right)
        options = tuple("" if word in gone else word for word in trial.options)
        words = {"word": "" if right in gone else right, "word_options": " ".join(options)}
        key = None if trial.key in gone else trial.key
        return replace(trial, options=options, key=key, properties=trial.properties | words)
