"""Participants' plans, read back from their trials with no help from the code that drew them."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import count, islice
from typing import NamedTuple

from bidaku.language.phones import count_nuclei
from bidaku.language.productions import syllabified
from bidaku.options import Path
from bidaku.stimuli.invented_script import SCRIPT_COLUMN
from bidaku.stimuli.items import (
    JOINT,
    Item,
    form_of,
    in_common,
    is_picture,
    is_recording,
    own_sound,
)
from bidaku.stimuli.media.audio import Delivery
from bidaku.study.cells import Cell
from bidaku.study.materials import Materials, pool_name
from bidaku.study.plans.column_names import property_name
from bidaku.study.plans.plan import Plan, draw_plan, own_materials
from bidaku.study.settings.mixed_phases import group_of, is_matched
from bidaku.study.study import Study
from bidaku.tasks.item_phase import ItemPhase
from bidaku.tasks.keyed_phase import KeyedPhase
from bidaku.tasks.trial import Trial

_EXTRA_TRIALS = 12_000
"""Shared among the cells, for plans beyond each variant's first."""
_HIDDEN = re.compile(r"form|foil\d*(_.*)?|onsets|.* .*")
_Signature = tuple[str, frozenset[tuple[str, str]]]


def words_of(utterance: str) -> list[str]:
    """Return the words of a sentence or stream, or the recordings that it is joined from."""
    return utterance.split(JOINT if is_recording(utterance) else " ")


def with_dots(utterance: str) -> str:
    """Return it with its syllables marked. A word that has no dots is cut by its vowels."""
    return " ".join(map(_word_with_dots, utterance.split(" ")))


@lru_cache(maxsize=4096)
def _word_with_dots(word: str) -> str:
    return word if "." in word or count_nuclei(word) < 2 else str(syllabified(word))


class Origin(NamedTuple):
    """An item that a trial could have been made from."""

    part: int
    item: Item


@dataclass(frozen=True, eq=False)
class PhaseItems:
    """One phase's items in one variant."""

    cell: Cell
    phase: ItemPhase
    materials: Materials

    @cached_property
    def transcriptions(self) -> dict[str, str]:
        """Each recording's IPA, or else its own name."""
        return {
            item[column]: form_of(item, column)
            for item in self.materials.of_phase(self.phase)
            for column in item
            if is_recording(item[column])
        }

    @cached_property
    def by_signature(self) -> dict[_Signature, list[Origin]]:
        index: dict[_Signature, list[Origin]] = {}
        for part in range(len(self.phase.items.parts)):
            pool = self.materials.pools[pool_name(self.phase, part)]
            for item in {tuple(item.values()): item for item in pool}.values():
                named = {self.exported(column): value for column, value in item.items()}
                signature = form_of(item, own_sound(item)), _visible(named)
                index.setdefault(signature, []).append(Origin(part, item))
        return index

    @cached_property
    def _exported(self) -> dict[str, str]:
        return {}

    def exported(self, column: str) -> str:
        if column not in self._exported:
            self._exported[column] = property_name(column, self.cell.design.taken_names)
        return self._exported[column]


def _visible(properties: Mapping[str, str]) -> frozenset[tuple[str, str]]:
    """Return the columns that an item and its trial always have alike."""
    return frozenset([(name, properties[name]) for name in _visible_among(*properties)])


@lru_cache(maxsize=256)
def _visible_among(*columns: str) -> tuple[str, ...]:
    return tuple(x for x in columns if x != SCRIPT_COLUMN and not _HIDDEN.fullmatch(x))


@dataclass(frozen=True, eq=False)
class PlannedPhase:
    """One participant's trials in one phase that has items."""

    source: PhaseItems
    index: int
    variant: int
    attempts: Sequence[Sequence[Trial]]
    earlier: Sequence["PlannedPhase"]

    @property
    def phase(self) -> ItemPhase:
        return self.source.phase

    @property
    def path(self) -> Path:
        return ("phases", self.index)

    @property
    def trials(self) -> Sequence[Trial]:
        return self.attempts[0]

    @property
    def delivery(self) -> Delivery:
        return self.phase.delivery(self.source.cell.design.voice)

    @property
    def key_column(self) -> str | None:
        return self.phase.key if isinstance(self.phase, KeyedPhase) else None

    @property
    def teaches(self) -> bool:
        return self.phase.feedback or not self.phase.is_probe

    @property
    def is_passed_on(self) -> bool:
        """Whether it goes to a chain or a partner, and so is about the taught meanings."""
        design = self.source.cell.design
        is_source = design.chains is not None and design.chains.source == self.phase.name
        return is_source or self.phase in design.game

    @property
    def training(self) -> list["PlannedPhase"]:
        """What it tests, if it is a test."""
        return [planned for planned in self.earlier if planned.teaches and self.phase.is_probe]

    def presented(self, trial: Trial) -> list[str]:
        """Return all that a trial plays or offers in writing, in IPA where that is known."""
        known = self.source.transcriptions
        forms = [known.get(sound, sound) for sound in trial.sounds]
        if not forms or (self.phase.offers_stimuli(trial) and not self.phase.plays_options(trial)):
            forms += [each for each in trial.parts if not is_picture(each)]
        return forms

    @cached_property
    def utterances(self) -> Counter[str]:
        return Counter(form for trial in self.trials for form in self.presented(trial))

    @cached_property
    def sequences(self) -> dict[str, int]:
        """The utterances that have several words. Spoken ones have their syllables marked."""
        is_spoken, found = any(trial.sounds for trial in self.trials), Counter[str]()
        for form, times in self.utterances.items():
            if " " in form and not is_recording(form):
                found[with_dots(form) if is_spoken else form] += times
        return found

    @cached_property
    def _origins(self) -> dict[int, list[Origin]]:
        return {}

    def origins(self, trial: Trial) -> list[Origin]:
        """Return the items that could have made one of its trials; none if several share it."""
        if id(trial) not in self._origins:
            self._origins[id(trial)] = self._look_up(trial)
        return self._origins[id(trial)]

    def _look_up(self, trial: Trial) -> list[Origin]:
        columns, index = _visible(trial.properties), self.source.by_signature
        forms = [*self.presented(trial), ""]
        if "form" in trial.properties:
            forms = [trial.properties["form"]]
        elif (
            self.phase.offers_stimuli(trial)
            and not self.key_column
            and (trial.key, columns) in index
        ):
            forms = [trial.key or ""]
        found = [each for form in dict.fromkeys(forms) for each in index.get((form, columns), ())]
        if len(found) > 1:
            return [each for each in found if self._plays(each.item, trial)]
        return found

    def _plays(self, item: Item, trial: Trial) -> bool:
        sounds = list(filter(None, map(item.get, self.phase.played(item))))
        return all(sounds.count(each) <= trial.sounds.count(each) for each in sounds)

    def item(self, trial: Trial) -> Item:
        """Return the values that all of the trial's possible items have in common."""
        return in_common([each.item for each in self.origins(trial)])

    def values(self, trial: Trial, column: str) -> list[str]:
        """Return the column's value for each of the trial's items. `form` is what is presented."""
        items = [each.item for each in self.origins(trial)]
        if not items:
            shown = list(trial.parts) if column == "form" else []
            found = trial.values_of(self.source.exported(column)) or shown
        elif column != "form" or items[0].get(own_sound(items[0])):
            item = in_common(items)
            found = [form_of(item, own_sound(item)) if column == "form" else item.get(column, "")]
        else:
            forms = self.presented(trial)
            found = [trial.key] if trial.key and trial.key in forms else forms[:1]
        return list(filter(None, found))

    @cached_property
    def contrasts(self) -> list[tuple[Trial, bool, int]]:
        """Each target or foil: its trial, whether it is a target, and its place in the trial."""
        if self.is_passed_on and not is_matched(self.phase):
            return []  # Its options are ways to say something, and none is wrong.
        if self.phase.offers_stimuli(self.trials[0]):
            return [
                (trial, option == trial.key, place - len(trial.options))
                for trial in self.trials
                if trial.key
                for place, option in enumerate(trial.options)
            ]
        marks = ((trial, trial.properties.get("is_word", trial.key)) for trial in self.trials)
        return [(trial, mark == "yes", -1) for trial, mark in marks if mark in ("yes", "no")]


class PlannedRun(NamedTuple):
    plan: Plan
    phases: Sequence[PlannedPhase]


@dataclass(frozen=True, eq=False)
class PlannedCell:
    """A cell's first participants."""

    cell: Cell
    variants: Sequence[Materials]
    runs: Sequence[PlannedRun]

    @cached_property
    def phases(self) -> list[Sequence[PlannedPhase]]:
        """For each phase that has items, every participant's trials in it."""
        return list(zip(*(run.phases for run in self.runs), strict=True))


def plan_cell(study: Study, cell: Cell, variants: Sequence[Materials]) -> PlannedCell:
    """Return one plan for each variant and, where plans can differ in what matters, more."""
    rounds = zip(*(planned_runs(cell, each, n) for n, each in enumerate(variants, 1)), strict=True)
    runs = list(next(rounds))
    if any(map(_varies, cell.design.phases)):
        trials = sum(len(run.plan.trials) for run in runs)
        needed = (cell.design.participants_per_cell - 1) // len(variants)
        for more in islice(rounds, min(needed, _EXTRA_TRIALS // len(study.cells) // trials)):
            runs += more
    return PlannedCell(cell, variants, runs)


def _varies(phase: object) -> bool:
    if not isinstance(phase, ItemPhase):
        return False
    order = phase.order
    is_limited = order.apart or order.max_run or order.never or order.blocks
    return bool(is_limited or any(part.count for part in phase.items.parts))


def planned_runs(cell: Cell, materials: Materials, variant: int) -> Iterator[PlannedRun]:
    """Yield the very plans that a launch gives to this variant's people, in order."""
    sources: dict[int, PhaseItems] = {}
    added = cell.design.added_columns if cell.design.within or cell.design.is_linked else {}
    for number in count(1):
        if materials.decks or not sources:
            own = own_materials(cell, materials, "person", variant, number)
            sources = {
                index: PhaseItems(cell, phase, own)
                for index, phase in enumerate(cell.design.phases)
                if isinstance(phase, ItemPhase)
                # A second question about an item has been checked with the first.
                and not (phase.follows and phase.is_probe and not phase.feedback)
            }
        plan = draw_plan(cell, materials, "person", variant, number, checking=True)
        attempts: dict[str, dict[int, list[Trial]]] = {}
        for trial in plan.trials:
            attempts.setdefault(trial.phase, {}).setdefault(trial.attempt, []).append(
                _without_columns(trial, added) if added else trial
            )
        per_run: list[PlannedPhase] = []
        for index, source in sources.items():
            taken = list(attempts[source.phase.name].values())
            per_run.append(PlannedPhase(source, index, variant, taken, tuple(per_run)))
        yield PlannedRun(plan, [_after_mixed_exposure(each, per_run, cell) for each in per_run])


def _without_columns(trial: Trial, added: Container[str]) -> Trial:
    return replace(trial, properties={n: x for n, x in trial.properties.items() if n not in added})


def _after_mixed_exposure(
    planned: PlannedPhase, per_run: Sequence[PlannedPhase], cell: Cell
) -> PlannedPhase:
    """Exposure that is mixed with a test comes before some of it, even if it is listed later."""
    later = range(planned.index + 1, group_of(cell.design.phases, planned.index).stop)
    mixed = [x for x in per_run if x.index in later and not (x.phase.is_probe or x.phase.follows)]
    if mixed and planned.phase.is_probe:
        return replace(planned, earlier=(*planned.earlier, *mixed))
    return planned
