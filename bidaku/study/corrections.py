"""Corrections to items' keys and labels, which change nothing that a participant gets.

A list that said `legal: yes` of an illegal word gave everybody the right trials. So the version
goes on, and the trials that were already drawn take the corrected key and columns.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from bidaku.errors import UserError
from bidaku.stimuli.items import Item
from bidaku.study.cells import Cell
from bidaku.study.changes import changes
from bidaku.study.checks.review import given_materials
from bidaku.study.export.used_columns import columns_named_by
from bidaku.study.materials import AllMaterials, Materials
from bidaku.study.materials.rendering import needs_of
from bidaku.study.plans.plan import draw_plan
from bidaku.study.study import Study
from bidaku.tasks.base import Phase
from bidaku.tasks.item_phase import ItemPhase
from bidaku.tasks.trial import Trial

_CORRECTABLE = re.compile(r"items|tables|.*\.(rows|file|key)")
_DECIDE_THE_TRIALS = re.compile(r"form|foil\d*|weight|.* .*")
_PREFIXES = re.compile(r"^(item_|foil\d*_)")
_PLANS_COMPARED = 3
_MOST_QUOTED = 12

_Pairs = Sequence[tuple[Item, Item]]


class DifferentTrials(UserError):
    """The change is more than a correction."""


class _Edit(NamedTuple):
    phase: str
    columns: frozenset[str]
    described: Sequence[str]


@dataclass(frozen=True)
class Correction:
    study: Study
    materials: AllMaterials
    """The corrected ones."""
    columns: Mapping[str, frozenset[str]]
    """For each phase that is corrected, the columns whose values change."""
    described: Sequence[str]
    """Such as `in test, legal of “lbop” was “yes” and is “no”`."""

    def corrected(self, trials: Iterable[Trial], cell: int, *identity: Any) -> list[Trial]:
        """Return these trials of the plan with this identity: its kind, variant and number."""
        return [each for each, _ in self.with_counterparts(trials, cell, *identity)]

    def with_counterparts(
        self, trials: Iterable[Trial], cell: int, kind: str, variant: int, number: int
    ) -> Iterator[tuple[Trial, Trial]]:
        """Yield each corrected trial, with the one that the corrected study draws in its place."""
        materials = self.materials[cell][variant - 1]
        redrawn = defaultdict(list)
        for each in draw_plan(self.study.cells[cell], materials, kind, variant, number).trials:
            redrawn[_stimuli(each)].append(each)
        for trial in (each for each in trials if each.phase in self.columns):
            # A corrected column can put the same trials, or their options, in another order.
            alike = redrawn[_stimuli(trial)]
            alike = [x for x in alike if self._after(trial, x).properties == x.properties] or alike
            alike = [each for each in alike if each.number == trial.number] or alike
            made = [self._after(trial, each) for each in alike]
            if not made or any(each != made[0] for each in made):
                raise DifferentTrials(
                    f"Nothing was changed, since the corrected study has no one trial like "
                    f"“{trial.stimulus:.60}”, which somebody has in `{trial.phase}`. "
                    "Make a new version instead."
                )
            yield made[0], alike[0]

    def _after(self, trial: Trial, model: Trial) -> Trial:
        columns = self.columns[trial.phase]

        def merged(old: Item, new: Item) -> Item:
            names = {x for x in old | new if not columns.isdisjoint((x, _PREFIXES.sub("", x)))}
            kept = {name: value for name, value in old.items() if name in new or name not in names}
            return kept | {name: value for name, value in new.items() if name in names}

        # A typed answer's options are the spellings of its key.
        is_respelt = model.key != trial.key and set(model.options) != set(trial.options)
        options = model.options if is_respelt else trial.options
        members = tuple(map(merged, trial.members, model.members))
        properties = merged(trial.properties, model.properties)
        return replace(
            trial, key=model.key, options=options, properties=properties, members=members
        )


def find_correction(
    before: Study, after: Study, launched: Callable[[], AllMaterials]
) -> Correction | None:
    """Return the correction, if that is all that the change is, besides any change of wording.

    `launched` gives the materials of `before`. Recordings and pictures must be the same files.
    """
    # In a chain or a pair, what one person was scored on has shaped another's trials.
    is_linked = any(cell.design.chains or cell.design.matcher for cell in before.cells)
    settings = (change.setting for change in changes(before, after) if not change.wording)
    if is_linked or not all(map(_CORRECTABLE.fullmatch, settings)):
        return None
    try:
        return _correction(before, after, launched(), given_materials(after))
    except UserError:
        return None


def _correction(before: Study, after: Study, old: AllMaterials, new: AllMaterials) -> Correction:
    new = [[replace(x, spaces_count=old[0][0].spaces_count) for x in each] for each in new]
    variants = [
        (cell, variant, was, materials)
        for cell, of_cell in enumerate(old)
        for variant, (was, materials) in enumerate(zip(of_cell, new[cell], strict=True), 1)
    ]
    columns: dict[str, frozenset[str]] = {}
    described: dict[str, None] = {}
    for cell, _, was, materials in variants:
        for edit in _edits(before.cells[cell], after.cells[cell], was, materials):
            columns[edit.phase] = columns.get(edit.phase, edit.columns) | edit.columns
            described |= dict.fromkeys(edit.described)
    _require(bool(columns))
    said = list(described)
    if (more := len(said) - _MOST_QUOTED) > 1:
        said[_MOST_QUOTED:] = [f"{more:,} more such changes"]
    correction = Correction(after, new, columns, said)
    worded = {name for phase in before.phases for name in phase.worded}
    for cell, variant, was, _ in variants:
        for number in range(1, _PLANS_COMPARED + 1):
            trials = draw_plan(before.cells[cell], was, "person", variant, number).trials
            pairs = correction.with_counterparts(trials, cell, "person", variant, number)
            _require(all(_look_alike(*pair, worded) for pair in pairs))
    return correction


def _edits(before: Cell, after: Cell, old: Materials, new: Materials) -> Iterator[_Edit]:
    sizes = [{name: len(pool) for name, pool in each.pools.items()} for each in (old, new)]
    rest = [replace(each, pools={}, stream_words={}) for each in (old, new)]
    _require(sizes[0] == sizes[1] and rest[0] == rest[1])
    _require(needs_of(before, old) == needs_of(after, new))
    across_phases = _columns_across_phases(after.design.phases)
    for was, phase in zip(before.design.phases, after.design.phases, strict=True):
        if isinstance(was, ItemPhase) and isinstance(phase, ItemPhase):
            pairs = list(zip(old.of_phase(was), new.of_phase(phase), strict=True))
            yield from _edit(was, phase, pairs, across_phases)


def _columns_across_phases(phases: Sequence[Phase]) -> set[str]:
    """Return the columns by which one phase's items choose, or are placed by, another's."""
    sets = [part for phase in phases if phase.item_set for part in phase.item_set.parts]
    mixes = [phase.mix for phase in phases if isinstance(phase, ItemPhase) and phase.mix]
    return columns_named_by(mixes).union(*(part.heard + part.unheard for part in sets))


def _edit(
    was: ItemPhase, phase: ItemPhase, pairs: _Pairs, across_phases: set[str]
) -> Iterator[_Edit]:
    columns = frozenset(c for old, new in pairs for c in old | new if old.get(c) != new.get(c))
    presenting = phase.model_copy(update={"key": None, "order": None})
    deciding = columns_named_by([presenting]) | across_phases
    _require(deciding.isdisjoint({*columns, *(_PREFIXES.sub("", each) for each in columns)}))
    _require(not any(map(_DECIDE_THE_TRIALS.fullmatch, columns)))
    has_new_key = any(was.key_of(old) != phase.key_of(new) for old, new in pairs)
    # Feedback told people the old key, and a rule chose their path by it.
    _require(not (has_new_key and (phase.feedback or phase.rule)))
    said = [f"in {phase.name}, {each}" for each in _described(phase, sorted(columns), pairs)]
    if (key := vars(phase).get("key")) != vars(was).get("key"):
        said.append(f"in {phase.name}, the key is {f'the column {key}' if key else 'removed'}")
    if said:
        yield _Edit(phase.name, columns, said)


def _described(phase: ItemPhase, columns: Sequence[str], pairs: _Pairs) -> Iterator[str]:
    for column in columns:
        if not any(column in old for old, _ in pairs):
            yield f"the column {column} was added"
        elif not any(column in new for _, new in pairs):
            yield f"the column {column} was removed"
        else:
            for old, new in pairs:
                if (was := old.get(column, "")) != (value := new.get(column, "")):
                    name = _name_of(old, phase)
                    yield f"{column} of “{name:.60}” was “{was:.60}” and is “{value:.60}”"


def _name_of(item: Item, phase: ItemPhase) -> str:
    columns = "form", "foil", *phase.played(item), *phase.shown(item)
    return next(filter(None, map(item.get, columns)), "")


def _stimuli(trial: Trial) -> tuple[str, ...]:
    return trial.phase, *sorted([*trial.parts, *trial.sounds, *trial.pictures])


def _look_alike(corrected: Trial, redrawn: Trial, worded: set[str]) -> bool:
    def given(trial: Trial) -> tuple[Any, ...]:
        display = {name: value for name, value in trial.display.items() if name not in worded}
        return display, trial.options, trial.forms, trial.properties, trial.members

    # A choice's options are shuffled for each trial anyway.
    is_reshuffled = corrected.parts == corrected.options != redrawn.options
    return is_reshuffled or given(corrected) == given(redrawn)


def _require(holds: bool) -> None:
    if not holds:
        raise DifferentTrials("It changes what participants get.")
