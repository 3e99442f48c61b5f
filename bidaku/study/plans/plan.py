"""One participant's trials, and the path that their answers take through them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from random import Random
from statistics import fmean
from typing import Any, Literal, NamedTuple

from bidaku.errors import UserError
from bidaku.language.spelling import Spelling
from bidaku.options import SettingError
from bidaku.stimuli.items import passes
from bidaku.stimuli.ordering.shuffling import NoOrderFound
from bidaku.study.cells import Cell, located
from bidaku.study.materials import Materials, seeded
from bidaku.study.materials.spelt_forms import ipa_columns_of, redealt, with_script
from bidaku.study.plans.column_names import LATER_SCORES, property_name
from bidaku.study.plans.drawing import draw_items
from bidaku.study.plans.gates import Gate, last_before_gate
from bidaku.study.plans.generations import FIRST_GENERATION, Generation, inherited, seen_meanings
from bidaku.study.plans.heard_voices import as_learners_hear
from bidaku.study.plans.linked_trials import gates_of, require_sendable, with_link_columns
from bidaku.study.plans.mixing import Member, Turn, attempts_at
from bidaku.study.settings.mixed_phases import group_of, is_matched
from bidaku.study.settings.within import block_columns
from bidaku.tasks import TASKS
from bidaku.tasks.base import TrialContext
from bidaku.tasks.item_phase import ItemPhase
from bidaku.tasks.pass_rule import PassRule
from bidaku.tasks.trial import Content, ScoredResponse, Trial

Outcome = Literal["pass", "repeat", "flag", "screen-out"]
Obstacle = Literal["few-labels", "unteachable"]
Place = dict[str, Any]
"""The fields that a `Trial` has besides its content."""
_ROUNDING = 1e-9
_RETRIES_IN_CHECK = 8
_RETRIES = 500


class Checkpoint(NamedTuple):
    """The end of one attempt at a phase with a rule."""

    phase: str
    attempt: int
    last: int
    counted: Sequence[int]
    """The trials that the rule is about."""
    bounds: Mapping[str, Sequence[float | None]]
    """The lowest and highest mean that passes, for each measure."""
    on_failure: Outcome
    onward: int
    """The trial that follows every attempt at the phase."""
    shares: Sequence[str] | None = None
    """The task's scores that run from 0 to 1. Plans that earlier releases stored have none."""

    def decide(self, measured: Mapping[int, Mapping[str, Any]]) -> Outcome:
        """Apply the rule. A measure that no trial has, such as a model's time, passes."""
        for name, (lowest, highest) in self.bounds.items():
            taken = (self._measure(measured[trial], name) for trial in self.counted)
            values = [value for value in taken if value is not None]
            if values and lowest is not None and fmean(values) < lowest - _ROUNDING:
                return self.on_failure
            if values and highest is not None and fmean(values) > highest + _ROUNDING:
                return self.on_failure
        return "pass"

    def next_trial(self, outcome: Outcome) -> int:
        return self.last + 1 if outcome == "repeat" else self.onward

    def _measure(self, measured: Mapping[str, Any], name: str) -> Any:
        """A right answer that was not given in time scores 0, as it does towards a bonus."""
        if name in measured or not measured.get("timed_out") or measured.get("correct") is None:
            return measured.get(name)
        shares = self.shares
        if shares is None:
            shares = [share for task in TASKS.values() for share in task.shares]
        return 0 if name in shares else None


@dataclass(frozen=True)
class Plan:
    placed: tuple[tuple[Place, Content], ...]
    """Every attempt that a rule allows is here, whether or not it comes to be taken."""
    checkpoints: tuple[Checkpoint, ...]
    gates: tuple[Gate, ...] = ()

    @cached_property
    def trials(self) -> tuple[Trial, ...]:
        """Made only if asked for: a server stores a plan for every arrival, and never asks."""
        return tuple(Trial(**place, **vars(content)) for place, content in self.placed)


def measures(scored: ScoredResponse) -> dict[str, Any]:
    return {"correct": scored.correct, **scored.scores}


def next_checkpoint(checkpoints: Sequence[Checkpoint], trial: int) -> Checkpoint | None:
    return next((checkpoint for checkpoint in checkpoints if checkpoint.last >= trial), None)


def block_end(
    checkpoints: Sequence[Checkpoint], gates: Sequence[Gate], first: int, length: int
) -> int:
    """Return the last trial of the block that begins with `first`."""
    checkpoint = next_checkpoint(checkpoints, first)
    return min(checkpoint.last if checkpoint else length, last_before_gate(gates, first, length))


def checkpoint_at(checkpoints: Sequence[Checkpoint], trial: int) -> Checkpoint | None:
    return next((checkpoint for checkpoint in checkpoints if checkpoint.last == trial), None)


def draw_plan(
    cell: Cell,
    materials: Materials,
    *identity: object,
    checking: bool = False,
    generation: Generation = FIRST_GENERATION,
) -> Plan:
    """Draw a plan. The same study, cell and `identity` (any labels) give the same one.

    An unlucky sample can leave a later phase short, so a draw that fails is tried again: a few
    times when `checking`, and for a design that has passed that, until it is all but certain.
    """
    rng = seeded(cell.design.seed, "plan", cell.label, *identity)
    with located(cell.lines):
        materials = own_materials(cell, materials, *identity, generation=generation)
        for _ in range(_RETRIES_IN_CHECK if checking else _RETRIES):
            try:
                return _draw_once(cell, materials, rng, generation)
            except SettingError as error:
                # A search for an order takes a second, so an impossible one is named at once.
                if isinstance(error, NoOrderFound) and checking:
                    raise
        return _draw_once(cell, materials, rng, generation)


def own_materials(
    cell: Cell, materials: Materials, *identity: object, generation: Generation = FIRST_GENERATION
) -> Materials:
    """Return the materials as they are dealt to the participant whose plan has this identity."""
    if cell.design.script and cell.design.script.deal:
        rng = seeded(cell.design.seed, "script", cell.label, *identity)
        materials = replace(materials, spelling=redealt(materials.spelling, rng))
    rng = seeded(cell.design.seed, "deal", cell.label, *identity)
    return inherited(cell, materials, generation, rng)


def obstacle(cell: Cell, materials: Materials, heir: Generation) -> Obstacle | None:
    """Return why a language cannot be passed on to this generation, if it cannot."""
    assert cell.design.chains
    if len({label for _, label in heir.language or ()}) < cell.design.chains.fewest_labels:
        return "few-labels"
    try:
        draw_plan(cell, materials, checking=True, generation=heir)
    except UserError:
        # Two options of a choice may now be alike, say. Nobody could take the next place.
        return "unteachable"
    return None


@lru_cache(maxsize=8)
def _spelling(*letters: tuple[str, str]) -> Spelling:
    """Plans share one, since it remembers what it has spelt."""
    return Spelling(dict(letters))


def _draw_once(cell: Cell, materials: Materials, rng: Random, generation: Generation) -> Plan:
    design, spelling = cell.design, _spelling(*materials.spelling.items())
    ipa_columns = ipa_columns_of(design)
    items = draw_items(design, materials, rng)
    placed: list[tuple[Place, Content]] = []
    checkpoints = []
    members: list[Member] = []
    for index, phase in enumerate(design.phases):
        path = "phases", index
        delivery, pictures = phase.delivery(design.voice), materials.page_pictures.get(phase.name)
        stored = pictures or (), materials.spaces_count, materials.identity
        context = TrialContext(rng, path, delivery, spelling, ipa_columns, *stored)
        members.append((phase, context))
    for span in dict.fromkeys(group_of(design.phases, index) for index in range(len(members))):
        group = members[span.start : span.stop]
        attempts = attempts_at(group, items)
        onward = len(placed) + sum(map(len, attempts)) + 1
        for attempt, turns in enumerate(attempts, 1):
            numbers = {turn: number for number, turn in enumerate(turns, len(placed) + 1)}
            numbered: dict[int, tuple[Place, Content]] = {}
            for phase, context in group:
                own = [turn for turn in turns if turn.phase is phase]
                contents = [_linked(turn, own[0], numbers, attempt) for turn in own]
                contents = with_script(contents, materials.spelling) if design.script else contents
                place = {"phase": phase.name, "attempt": attempt, "task": phase.task}
                named = _in_block(_named_for_export(contents, cell, context), cell, phase.name)
                for n, (turn, content) in enumerate(zip(own, named, strict=True), 1):
                    at = numbers[turn]
                    numbered[at] = place | {"number": at, "phase_trial": n}, content
                if rule := phase.rule:
                    failure: Outcome = "repeat" if attempt < len(attempts) else rule.otherwise
                    counted = _counted(rule, {numbers[x]: x.content for x in own}, context)
                    about = numbers[turns[-1]], counted, rule.bounds, failure, onward, phase.shares
                    checkpoints.append(Checkpoint(phase.name, attempt, *about))
            placed += [numbered[number] for number in numbers.values()]
    tests = [each.name for each in design.phases if isinstance(each, ItemPhase) and each.is_probe]
    require_sendable(design, placed, materials.spoken_labels)
    gates, seen = gates_of(design, placed), seen_meanings(design, items)
    marked = with_link_columns(placed, gates, generation if design.chains else None, seen)
    return Plan(tuple(as_learners_hear(marked, tests)), tuple(checkpoints), gates)


def _linked(turn: Turn, opener: Turn, numbers: Mapping[Turn, int], attempt: int) -> Content:
    """Mark the trial that it asks about, and a phase's `opener` that does not open a repeat."""
    marks = {"follows": numbers[turn.first]} if turn.first and not is_matched(turn.phase) else {}
    if attempt > 1 and turn is opener and turn is not next(iter(numbers)):
        marks["continues"] = True
    return replace(turn.content, display=turn.content.display | marks) if marks else turn.content


def _in_block(contents: list[Content], cell: Cell, phase: str) -> list[Content]:
    block = block_columns(cell.design.within, cell.levels, phase)
    return [replace(x, properties=x.properties | block) for x in contents] if block else contents


def _named_for_export(contents: list[Content], cell: Cell, context: TrialContext) -> list[Content]:
    columns = {column for content in contents for column in content.properties}
    ours = cell.design.taken_names
    names = {column: property_name(column, ours) for column in columns}
    if len(set(names.values())) < len(names):
        problem = "a column `item_x` would hide the column `x` in the export. Rename it."
        raise SettingError((*context.path, "items"), problem)
    scores = {name for phase in cell.design.phases for name in phase.scores} - LATER_SCORES
    if taken := set(names.values()) & scores:
        problem = f"the column `{min(taken)}` has the name of a task's score. Rename it."
        raise SettingError((*context.path, "items"), problem)
    if set(names.values()) == columns:
        return contents

    def renamed(properties: Mapping[str, str]) -> dict[str, str]:
        return {names.get(column, column): value for column, value in properties.items()}

    return [
        replace(x, properties=renamed(x.properties), members=tuple(map(renamed, x.members)))
        for x in contents
    ]


def _counted(rule: PassRule, contents: Mapping[int, Content], context: TrialContext) -> list[int]:
    counted = {
        n: c for n, c in contents.items() if passes({"form": c.stimulus} | c.properties, rule.where)
    }
    if not counted:
        raise SettingError((*context.path, "rule", "where"), "no trial has these values.")
    if "correct" in rule.bounds and all(content.key is None for content in counted.values()):
        raise SettingError((*context.path, "rule"), "none of its trials has a right answer.")
    return list(counted)
