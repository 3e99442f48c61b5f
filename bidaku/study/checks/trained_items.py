"""Test items that a participant was also trained on, where the study does not ask for that.

A study asks for old items in so many words (`heard`, a column that says `old`), or by its layout:
a whole class of stimuli, such as the right options, is old for everybody.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from bidaku.fixes import Fix
from bidaku.stimuli.sets import ItemSet
from bidaku.stimuli.sets.foils import row_of
from bidaku.study.checks.findings import Remark, first_few
from bidaku.study.checks.leakage import claim_of, doubtful_claims, says_old
from bidaku.study.checks.planned_runs import PlannedCell, PlannedPhase
from bidaku.study.checks.presented import Identities, PresentedItems, names_in, stimuli_of
from bidaku.study.materials import pool_name
from bidaku.tasks.item_phase import ItemPhase
from bidaku.tasks.trial import Trial

_TRAINING_LABEL = re.compile(r"train|exposure|familiari[sz]ation", re.IGNORECASE)
_TEST_LABEL = re.compile(r"test|new|novel|generali[sz]", re.IGNORECASE)
_COVERING_UNITS = ("form", "sound-pairs", "syllable-pairs")
"""An item whose consonants or stem were heard is meant to be new in the rest. These leave none."""
_REMEDY = (
    "Take them out of one of the two, or give the test's `items` `unheard: yes`. If old items are "
    "meant, give them `heard: yes`, or mark them in a column that says `old` or `new`."
)


class _StimulusClass(NamedTuple):
    """Stimuli that play one part in a test."""

    part: int
    """Which of the phase's item sets."""
    place: str
    answer: str
    """The right answer, where every trial offers the same ones."""

    @property
    def is_foil(self) -> bool:
        return self.place == "wrong option" or self.answer == "no"


class _Occurrence(NamedTuple):
    planned: PlannedPhase
    trial: Trial
    name: str


@dataclass
class _Tally:
    """A class's stimuli in one cell."""

    old: list[_Occurrence] = field(default_factory=list)
    new: list[_Occurrence] = field(default_factory=list)
    has_whole: bool = False
    """Whether any was trained on its own, and not only as a word of a sentence or stream."""
    is_paired: bool = False
    """Whether it comes with another stimulus, so that the test can be about the pair."""


_Tallies = Mapping[_StimulusClass, _Tally]


def trained_items(groups: Sequence[PlannedCell]) -> Iterator[tuple[PlannedCell, Remark]]:
    identities = Identities(groups[0].cell.folder)
    tests: dict[str, dict[PlannedCell, Sequence[PlannedPhase]]] = defaultdict(dict)
    for group in groups:
        for per_run in group.phases:
            if _is_test(per_run[0], group):
                tests[per_run[0].phase.name][group] = per_run
    for by_group in tests.values():
        tallies = {group: _tallies(each, group, identities) for group, each in by_group.items()}
        if any(tally.old for each in tallies.values() for tally in each.values()):
            found = {group: _unasked(group, tallies) for group in by_group}
            yield from _remarks(by_group, found, "tests what training also presents")
        else:
            found = {group: _by_chance(x, group, identities) for group, x in by_group.items()}
            yield from _remarks(by_group, found, "can draw what training also draws")


def _is_test(planned: PlannedPhase, group: PlannedCell) -> bool:
    """Return whether it is a test. One with feedback is practice if one without follows."""
    if planned.is_passed_on:
        return False
    later = (each for each in group.runs[0].phases if each.index > planned.index)
    return bool(planned.training) and (not planned.teaches or all(each.teaches for each in later))


def _tallies(
    per_run: Sequence[PlannedPhase], group: PlannedCell, identities: Identities
) -> _Tallies:
    tallies: dict[_StimulusClass, _Tally] = defaultdict(_Tally)
    phase, parts = per_run[0].phase, per_run[0].phase.items.parts
    has_fixed_answers = phase.response_kind != "ordinal" and bool(phase.fixed_options())
    for planned in () if all(map(_has_generated_foils, parts)) else per_run:
        training = PresentedItems.given(planned.training, identities)
        for trial in planned.trials:
            origins = planned.origins(trial) if len(parts) > 1 else ()
            part = min((each.part for each in origins), default=0)
            stimuli = stimuli_of(planned, trial)
            is_paired = len(stimuli) > 1 and not all("option" in each.place for each in stimuli)
            for place, names in stimuli:
                exposure = training.exposure_to(names)
                tally = tallies[_StimulusClass(part, place, (trial.key or "") * has_fixed_answers)]
                tally.is_paired |= is_paired
                if exposure == "new":
                    tally.new.append(_Occurrence(planned, trial, names[0]))
                elif not _is_asked_for(planned, parts[part], trial.properties, place):
                    tally.old.append(_Occurrence(planned, trial, names[0]))
                    tally.has_whole |= exposure == "whole"
    for kind, tally in tallies.items():
        tally.old = _unmarked(tally, kind.place, group) if tally.old else []
    return tallies


def _unmarked(tally: _Tally, place: str, group: PlannedCell) -> list[_Occurrence]:
    """Return the old stimuli, less those that a column marks or another warning names."""

    def marks(each: _Occurrence) -> set[str]:
        return _columns_saying_old(each.planned, each.trial.properties, place)

    # A column that also marks new items is wrong, or else about a part, such as their stems.
    belied = set[str]().union(*map(marks, tally.new))
    if not (old := [each for each in tally.old if marks(each) <= belied]):
        return []
    path = (*old[0].planned.path, "items")
    doubted = {x for each in doubtful_claims(group) if each.path == path for x in each.examples}
    return [each for each in old if each.name not in doubted and not (doubted and marks(each))]


def _has_generated_foils(items: ItemSet) -> bool:
    """Return whether it sets generated foils against words that are meant to be known."""
    return bool(items.foils and items.foils.is_from_syllables)


def _is_asked_for(
    planned: PlannedPhase, items: ItemSet, columns: Mapping[str, str], place: str
) -> bool:
    """Return whether the study says, in so many words, that this stimulus is old."""
    if _has_generated_foils(items):
        return True
    if is_foil := place == "wrong option":
        if items.foils and (items.heard if items.foils.heard is None else items.foils.heard):
            return True
    elif items.heard or _is_selected_as(_TRAINING_LABEL, planned, items, columns):
        return True
    # A declared column is held to its word by `false_claims`.
    checks = planned.source.cell.design.checks
    return not is_foil and any(
        claim_of(
            columns.get(planned.source.exported(column), ""), yes_is_heard=claims is checks.heard
        )
        in ((True, False) if unit == "form" else (True,))
        for claims in (checks.heard, checks.unheard)
        for column, unit in claims.items()
        if unit in _COVERING_UNITS
    )


def _columns_saying_old(planned: PlannedPhase, columns: Mapping[str, str], place: str) -> set[str]:
    """Return the undeclared columns that call the item old. A foil's are named `foil_…`."""
    checks = planned.source.cell.design.checks
    saying = {
        column
        for column, value in columns.items()
        if column.startswith("foil") == (place == "wrong option") and says_old(column, value)
    }
    return saying - set(map(planned.source.exported, checks.heard | checks.unheard))


def _unasked(group: PlannedCell, tallies: Mapping[PlannedCell, _Tallies]) -> list[_Occurrence]:
    return [
        occurrence
        for kind, tally in tallies[group].items()
        if tally.old and not _is_by_layout(kind, tally, tallies)
        for occurrence in tally.old
    ]


def _is_by_layout(
    kind: _StimulusClass, tally: _Tally, tallies: Mapping[PlannedCell, _Tallies]
) -> bool:
    planned, trial, _ = tally.old[0]
    if not tally.has_whole and not kind.is_foil and _is_about_known_words(tally):
        return True
    with_new = {other for each in tallies.values() for other in each if each[other].new}
    if kind in with_new or _trains_on_test_rows(planned, planned.phase.items.parts[kind.part]):
        return False
    is_recall = (
        trial.key is not None
        and planned.phase.response_kind != "binary"
        and "option" not in kind.place
    )
    is_contrast = any(other.place == kind.place or "option" in other.place for other in with_new)
    is_known_word = not tally.has_whole and not kind.is_foil
    return tally.is_paired or is_known_word or is_recall or is_contrast


def _is_about_known_words(tally: _Tally) -> bool:
    """Return whether it has several trained words, and no new ones of their kind."""
    if len({each.name for each in tally.old}) < 2:
        return False
    if not tally.new:
        return True
    for column in tally.old[0].trial.properties:
        old, new = (
            {x.trial.properties.get(column) for x in each} for each in (tally.old, tally.new)
        )
        if len(old) < len({each.name for each in tally.old}) and old.isdisjoint(new):
            return True
    return False


def _trains_on_test_rows(test: PlannedPhase, items: ItemSet) -> bool:
    """Return whether training takes in the test's rows, as it does if it lacks a `where`."""
    trials = (trial for planned in test.training for trial in planned.trials)
    return any(_is_selected_as(_TEST_LABEL, test, items, trial.properties) for trial in trials)


def _is_selected_as(
    label: re.Pattern[str], planned: PlannedPhase, items: ItemSet, columns: Mapping[str, str]
) -> bool:
    """Return whether the set's `where` asks for such a label, and these columns have it."""
    return any(
        label.match(value) and columns.get(planned.source.exported(column)) == value
        for column, wanted in items.where.items()
        for value in wanted
    )


def _by_chance(
    per_run: Sequence[PlannedPhase], group: PlannedCell, identities: Identities
) -> list[_Occurrence]:
    """Return what no plan that was checked has twice, but a later participant's sample could."""
    first = per_run[0]
    onward = [each.phase for each in group.runs[0].phases if each.index >= first.index]
    phases = [first.phase, *(each.phase for each in first.training)]
    if not any(map(_is_sampled, phases)) or any(x.unheard for p in onward for x in p.items.parts):
        return []
    found = []
    for planned in {each.variant: each for each in per_run}.values():
        training, pools = (
            PresentedItems.possible(planned.training, identities),
            planned.source.materials.pools,
        )
        for part, items in enumerate(planned.phase.items.parts):
            rivals = pools.get(pool_name(planned.phase, part, foils=True), ())
            rivals = () if items.foils and items.foils.heard is not None else rivals
            for item in (*pools[pool_name(planned.phase, part)], *map(row_of, rivals)):
                columns = {planned.source.exported(column): value for column, value in item.items()}
                found += [
                    _Occurrence(planned, planned.trials[0], names[0])
                    for names in names_in(planned.phase, item)
                    if training.exposure_to(names) == "whole"
                    and not _is_asked_for(planned, items, columns, "")
                    and not _columns_saying_old(planned, columns, "")
                ]
    return found


def _is_sampled(phase: ItemPhase) -> bool:
    return any(part.count or (part.foils and part.foils.where) for part in phase.items.parts)


def _remarks(
    tests: Mapping[PlannedCell, Sequence[PlannedPhase]],
    found: Mapping[PlannedCell, Sequence[_Occurrence]],
    verb: str,
) -> Iterator[tuple[PlannedCell, Remark]]:
    names = {group: dict.fromkeys(x.name for x in each) for group, each in found.items() if each}
    is_alike = len(set(map(frozenset, names.values()))) == 1
    for group, its_names in names.items():
        planned, variants = tests[group][0], sorted({each.planned.variant for each in found[group]})
        figures = first_few(list(its_names))
        if len(variants) < len(group.variants):
            numbers = first_few(list(map(str, variants)))
            figures += f" (variant{'s' * (len(variants) > 1)} {numbers})"
        levels = ", ".join(map(" ".join, group.cell.levels.items()))
        examples = [name if is_alike else f"{name} ({levels})" for name in its_names]
        about, path = f"`{planned.phase.name}` {verb}", (*planned.path, "items")
        figures *= not is_alike or len(variants) < len(group.variants)
        fix = None
        # Only a sample can leave items out. A fixed list would be refused.
        if (items := planned.phase.items).count and not (items.plus or items.heard):
            fix = Fix("Test only new items", {(*path, "unheard"): "yes"})
        yield group, Remark("trained-items", path, about, _REMEDY, examples, figures, fix)
