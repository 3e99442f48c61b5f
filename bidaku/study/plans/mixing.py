"""The order of the trials of phases that are mixed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import isfinite
from random import Random

from bidaku.options import Path, SettingError
from bidaku.stimuli.items import Item, passes
from bidaku.stimuli.ordering import Order
from bidaku.study.settings.mixed_phases import follows
from bidaku.tasks.base import Phase, TrialContext
from bidaku.tasks.item_phase import ItemPhase
from bidaku.tasks.presentation.mix import Mix
from bidaku.tasks.trial import Content

Member = tuple[Phase, TrialContext]
_AS_GIVEN = Order(shuffle=False)


@dataclass(frozen=True, eq=False)
class Turn:
    """A trial that has no number yet."""

    phase: Phase
    content: Content
    item: Item | None = None
    """Its item, if later trials may ask about that."""
    first: "Turn | None" = None
    """The trial that it asks about."""


_Unit = list[Turn]
"""Trials that nothing may come between."""


def attempts_at(group: Sequence[Member], items: Mapping[str, list[Item]]) -> list[list[Turn]]:
    """Return the trials of each attempt at a phase, or at several that are mixed."""
    if group[-1][0].interval:
        unbroken = attempts_at(group[:-1], items)
        return [_with_rests(turns, group[-2][0], *group[-1]) for turns in unbroken]
    if len(group) > 1:
        return [_mixed(group, items) for _ in range(max(x.attempt_count for x, _ in group))]
    [(phase, context)] = group
    attempts = phase.attempts(items.get(phase.name, ()), context)
    return [[Turn(phase, content) for content in contents] for contents in attempts]


def _with_rests(
    turns: Sequence[Turn], counted: Phase, rest: Phase, context: TrialContext
) -> list[Turn]:
    own = [unit[-1] for unit in _by_item([turn for turn in turns if turn.phase is counted])]
    if not (rest_after := set(own[rest.interval - 1 : -1 : rest.interval])):
        problem = f"`{counted.name}` has only {len(own)} trials, so no rest would come. Lower this."
        raise SettingError((*context.path, "every"), problem)
    rested = []
    for turn in turns:
        contents = rest.contents((), context) if turn in rest_after else ()
        rested += [turn, *(Turn(rest, content) for content in contents)]
    return rested


def _by_item(turns: Sequence[Turn]) -> list[_Unit]:
    """Keep the trials of each item together, such as the words of a sentence."""
    units: list[_Unit] = []
    for turn in turns:
        if not (isinstance(turn.phase, ItemPhase) and turn.phase.continues(turn.content)):
            units.append([])
        units[-1].append(turn)
    return units


def _mixed(group: Sequence[Member], items: Mapping[str, list[Item]]) -> list[Turn]:
    starts = [index for index, (phase, _) in enumerate(group) if not follows(phase)]
    units: list[_Unit] = []
    for start, stop in pairwise([*starts, len(group)]):
        phase, context = group[start]
        assert isinstance(phase, ItemPhase)
        own = _with_followers(phase, context, group[start + 1 : stop], items)
        units = _together(units, own, phase.mix, context) if phase.mix else own
    return [turn for unit in units for turn in unit]


def _together(
    earlier: list[_Unit], own: list[_Unit], mix: Mix, context: TrialContext
) -> list[_Unit]:
    rounds = _rounds([earlier, own], mix, context)
    if mix.how == "shuffle":
        return [unit for each in rounds for unit in _riffled(each, context.rng)]
    return [[turn for units in each for unit in units for turn in unit] for each in rounds]


def _riffled(sides: Sequence[list[_Unit]], rng: Random) -> list[_Unit]:
    """Shuffle them together, each in its own order."""
    places = [source for side in sides for source in [iter(side)] * len(side)]
    return list(map(next, rng.sample(places, len(places))))


def _with_followers(
    phase: ItemPhase,
    context: TrialContext,
    followers: Sequence[Member],
    items: Mapping[str, list[Item]],
) -> list[_Unit]:
    drawn = items[phase.name]
    if not followers:
        return _by_item([Turn(phase, content) for content in phase.contents(drawn, context)])
    arranged = phase.arranged(drawn, context)
    made = _in_order(phase, arranged, context, (*followers[0][1].path, "mix"))
    units = [
        [replace(turn, item=item) for turn in unit]
        for unit, item in zip(made, arranged, strict=True)
    ]
    leading = [unit[-1] for unit in units]
    for follower, its_context in followers:
        assert isinstance(follower, ItemPhase)
        assert follower.mix
        after = _second_trials(follower, its_context, leading, drawn, items[follower.name])
        rounds, units = _rounds([units], follower.mix, its_context), []
        for [each] in rounds:
            turns = [turn for unit in each for turn in unit]
            seconds = [after[turn] for turn in turns if turn in after]
            if follower.order.shuffle:
                context.rng.shuffle(seconds)
            units.append(turns + [turn for unit in seconds for turn in unit])
    return units


def _second_trials(
    phase: ItemPhase,
    context: TrialContext,
    leading: Sequence[Turn],
    drawn: Sequence[Item],
    with_foils: Sequence[Item],
) -> dict[Turn, _Unit]:
    """`with_foils` are those of the `drawn` items that the phase can ask about."""
    wanted = (id(item) for item in drawn if passes(item, phase.items.where))
    own = dict(zip(wanted, with_foils, strict=True))
    asked = [turn for turn in leading if id(turn.item) in own]
    if count := phase.items.count:
        if count > len(asked):
            problem = f"there are only {len(asked)} trials to ask about. Lower this."
            raise SettingError((*context.path, "items", "count"), problem)
        asked = context.rng.sample(asked, count)
    its_items = [own[id(turn.item)] for turn in asked]
    made = _in_order(phase, its_items, context, (*context.path, "mix"))
    return {
        first: [replace(turn, first=first) for turn in unit]
        for first, unit in zip(asked, made, strict=True)
    }


def _in_order(
    phase: ItemPhase, items: Sequence[Item], context: TrialContext, path: Path
) -> list[_Unit]:
    if not phase.has_one_item_a_trial:
        problem = f"a trial of `{phase.name}` has several items, so none is the same item."
        raise SettingError(path, f"{problem} Use `alternate`.")
    contents = phase.model_copy(update={"order": _AS_GIVEN}).contents(items, context)
    return _by_item([Turn(phase, content) for content in contents])


def _rounds(
    sides: Sequence[list[_Unit]], mix: Mix, context: TrialContext
) -> list[list[list[_Unit]]]:
    """Return, for each round, its share of each side."""
    path, most = (*context.path, "mix"), min(map(len, sides))
    if mix.column:
        shares: dict[float | str, list[list[_Unit]]] = {}
        for index, side in enumerate(sides):
            for unit in side:
                label = _round_of(unit[0], mix, (*path, "column"))
                shares.setdefault(label, [[] for _ in sides])[index].append(unit)
        rounds = [shares[label] for label in sorted(shares)]
    elif (count := mix.rounds or (1 if mix.how == "shuffle" else most)) > most:
        raise SettingError((*path, "rounds"), f"there are trials for only {most}. Lower this.")
    else:
        rounds = [
            [side[n * len(side) // count : (n + 1) * len(side) // count] for side in sides]
            for n in range(count)
        ]
    return context.rng.sample(rounds, len(rounds)) if mix.shuffle_rounds else rounds


def _round_of(turn: Turn, mix: Mix, path: Path) -> float | str:
    assert mix.column
    if not (label := (turn.item or turn.content.properties).get(mix.column)):
        problem = f"an item of `{turn.phase.name}` has no `{mix.column}`."
        raise SettingError(path, f"{problem} Give every item its round in that column.")
    if mix.shuffle_rounds:
        return label
    try:
        if isfinite(number := float(label)):
            return number
    except ValueError:
        pass
    raise SettingError(path, f"“{label:.60}” is no number. Number the rounds, or `shuffle_rounds`.")
