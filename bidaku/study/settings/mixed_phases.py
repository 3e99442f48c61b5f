"""Which phases have their trials mixed, and what that asks of their settings."""

from collections.abc import Sequence

from bidaku.options import Options, problem_at
from bidaku.tasks.base import Phase
from bidaku.tasks.item_phase import ItemPhase

FIRST_ANSWER = {
    "first_trial": "In a `same-item` phase, the `trial` that it asks about.",
    "first_response": "That trial's `response`; empty if typed, no choice, or out of time.",
    "first_correct": "That trial's `correct`; empty if time ran out.",
}


def is_mixed(phase: Phase) -> bool:
    """Return whether its trials come among those of the phase before it."""
    return bool(phase.interval) or (isinstance(phase, ItemPhase) and phase.mix is not None)


def follows(phase: Phase) -> bool:
    """Return whether it asks about the items of another phase."""
    return isinstance(phase, ItemPhase) and phase.follows


def is_matched(phase: Phase) -> bool:
    """Return whether a partner answers it, as the matcher of a game."""
    return isinstance(phase, ItemPhase) and phase.mix is not None and phase.mix.how == "partner"


def is_second_response(phase: Phase) -> bool:
    return follows(phase) and not is_matched(phase)


def group_of(phases: Sequence[Phase], index: int) -> range:
    """Return the indices of a phase and of all that it is mixed with."""
    start, stop = index, index + 1
    while start and is_mixed(phases[start]):
        start -= 1
    while stop < len(phases) and is_mixed(phases[stop]):
        stop += 1
    return range(start, stop)


def leader_of(phases: Sequence[Phase], index: int) -> ItemPhase:
    """Return the phase whose items this one asks about."""
    leader = next(each for each in reversed(phases[:index]) if not follows(each))
    assert isinstance(leader, ItemPhase)
    return leader


def require_mixable(phases: Sequence[Phase]) -> None:
    """Raise a validator's error at the first setting that the mixing rules out."""
    for index, phase in enumerate(phases):
        if phase.interval and not (index and isinstance(phases[index - 1], ItemPhase)):
            problem = "the phase before this one has no items. Put a rest after the phase it is in."
            raise problem_at(("phases", index, "every"), problem)
        if not isinstance(phase, ItemPhase):
            continue
        at, group = ("phases", index), group_of(phases, index)
        if phase.mix and not (index and isinstance(phases[index - 1], ItemPhase)):
            problem = "the phase before this one has no items to mix with."
            raise problem_at((*at, "mix"), f"{problem} Put `mix` on the second of the two phases.")
        if phase.rule and (ruled := [x for x in phases[group.start : index] if x.rule]):
            problem = f"mixed phases can have one rule, and `{ruled[0].name}` has it. Remove one."
            raise problem_at((*at, "rule"), problem)
        if phase.follows:
            _require_follower(phase, leader_of(phases, index), index)
        parts = phase.items.parts
        is_first = not any(each.item_set for each in phases[: group.start])
        if phase.mix and is_first and any(part.heard for part in parts):
            problem = "only phases before the mixed ones count as heard, and there are none."
            remedy = "To test items once they have come, use `mix: same-item`."
            raise problem_at((*at, "items", "heard"), f"{problem} {remedy}")
        for later in phases[index + 1 : group.stop] if any(x.unheard for x in parts) else ():
            if later.item_set and not follows(later) and not later.item_set.unheard:
                problem = f"`{later.name}` could present these items first. List it before this"
                raise problem_at((*at, "items"), f"{problem} phase, or give it `unheard` too.")


def _require_follower(phase: ItemPhase, leader: ItemPhase, index: int) -> None:
    for name, allowed in (("items", {"where", "count", "foils"}), ("order", {"shuffle"})):
        if odd := _changed(getattr(phase, name)) - allowed:
            problem = f"with `same-item`, the {name} {'are' if name == 'items' else 'is'} taken"
            remedy = f"Remove `{min(odd).replace('source', 'from')}`."
            raise problem_at(("phases", index, name), f"{problem} from `{leader.name}`. {remedy}")
    if foils := phase.items.foils:
        path = "phases", index, "items", "foils"
        if any(part.foils for part in leader.items.parts):
            raise problem_at(
                path, f"the items come with the foils of `{leader.name}`. Remove this."
            )
        if foils.kind != "items" or not phase.takes_foils:
            problem = "with `same-item`, only a `choice` has foils, and they are other items."
            raise problem_at(path, f"{problem} Write `{{count: 1}}`, or name columns as `options`.")


def _changed(settings: Options) -> set[str]:
    usual = type(settings)()
    return {name for name, value in settings if value != getattr(usual, name)}
