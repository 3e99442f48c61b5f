"""Within-participant factors: a block of phases for each level, in a counterbalanced order."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from pydantic import AfterValidator, Field

from bidaku.asking import Ask
from bidaku.options import ONE_OR_A_LIST, problem_at, suggest
from bidaku.study.settings.mixed_phases import is_mixed
from bidaku.tasks.base import Phase

_LONGEST_LEVEL = 60


def latin_square(levels: Sequence[str]) -> dict[str, list[str]]:
    """Return orders, by name, in which each level has each place and follows each other level
    equally often: Williams (1949). An odd number of levels needs each order's reverse too."""
    count = len(levels)
    first = [(n + 1) // 2 if n % 2 else -(n // 2) for n in range(count)]
    orders = [[levels[(n + shift) % count] for n in first] for shift in range(count)]
    orders += [order[::-1] for order in orders] * (count % 2)
    return {"-".join(order): order for order in orders}


def _can_name_orders(blocks: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
    names = "-".join(blocks)
    if len(names) > _LONGEST_LEVEL or "," in names or "" in blocks:
        problem = f"the levels' names make those of the orders: up to {_LONGEST_LEVEL} characters"
        raise problem_at((), f"{problem} in all, with no comma. Rename them.")
    if len(latin_square(list(blocks))) < len(blocks) * (1 + len(blocks) % 2):
        raise problem_at((), "two orders would have one name. Take the hyphens out of the levels.")
    return blocks


_Names = Annotated[tuple[str, ...], Field(min_length=1), ONE_OR_A_LIST, Ask(offers="phases")]
Blocks = Annotated[
    dict[str, _Names],
    Field(min_length=2, max_length=12),
    AfterValidator(_can_name_orders),
    Ask(entry="level"),
]
"""For each level, the names of its phases."""
Within = Mapping[str, Mapping[str, Sequence[str]]]


def order_factors(within: Within) -> dict[str, tuple[str, ...]]:
    """Return the between-participant factors whose levels are the orders."""
    return {f"{name}_order": tuple(latin_square(list(each))) for name, each in within.items()}


def column_meanings(within: Within) -> dict[str, str]:
    meanings = {}
    for name, blocks in within.items():
        meanings[name] = f"Within-participant factor: {', '.join(blocks)}."
        meanings[f"{name}_position"] = f"The place in the run of this level of `{name}`, from 1."
    return meanings


def block_columns(within: Within, levels: Mapping[str, str], phase: str) -> dict[str, str]:
    """Return the level and position of a phase's block, in the cell with these levels."""
    for name, blocks in within.items():
        for position, level in enumerate(_order(name, within, levels), 1):
            if phase in blocks[level]:
                return {name: level, f"{name}_position": str(position)}
    return {}


def phase_order(within: Within, levels: Mapping[str, str], phases: Sequence[Phase]) -> list[int]:
    """Return the phases' indices in a cell's order. Blocks change places, and the rest stay."""
    index_of = {phase.name: index for index, phase in enumerate(phases)}
    slots = {index: [index] for index in range(len(phases))}
    for name, blocks in within.items():
        spans = {level: sorted(index_of[x] for x in names) for level, names in blocks.items()}
        for span, level in zip(sorted(spans.values()), _order(name, within, levels), strict=True):
            slots |= {index: [] for index in span} | {span[0]: spans[level]}
    return [index for indices in slots.values() for index in indices]


def _order(name: str, within: Within, levels: Mapping[str, str]) -> list[str]:
    return latin_square(list(within[name]))[levels[f"{name}_order"]]


def require_blocks(within: Within, phases: Sequence[Phase]) -> None:
    """Raise a validator's error unless every block can be moved as a whole."""
    index_of = {phase.name: index for index, phase in enumerate(phases) if phase.role != "consent"}
    taken: set[str] = set()
    for factor, level, names in ((f, *x) for f, blocks in within.items() for x in blocks.items()):
        path = "within", factor, level
        for name in names:
            if name not in index_of:
                raise problem_at(
                    path, f"there is no phase `{name}` to move. {suggest(name, index_of)}"
                )
            if name in taken:
                raise problem_at(path, f"`{name}` is in a block already. Give each its own phases.")
            taken.add(name)
        indices = [index_of[name] for name in names]
        start, stop = min(indices), max(indices) + 1
        if others := [each.name for each in phases[start:stop] if each.name not in names]:
            raise problem_at(
                path, f"`{others[0]}` comes between these phases. List it, or move it."
            )
        if cut := [each for each in (phases[start], *phases[stop : stop + 1]) if is_mixed(each)]:
            problem = f"`{cut[0].name}` is mixed with the phase before it. Put both in one block."
            raise problem_at(path, problem)
