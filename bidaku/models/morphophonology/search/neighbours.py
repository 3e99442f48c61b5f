"""The rule lists that are one small step from a given one."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from itertools import combinations

from bidaku.models.morphophonology.search.sketches import Inventory, Item, Sketch
from bidaku.models.morphophonology.search.task import Rules, Task

_Context = tuple[Item, ...]


def simpler(task: Task, rules: Rules) -> Iterator[Rules]:
    """With a rule dropped, moved, shortened, or made optional or obligatory."""
    for at, rule in enumerate(rules):
        others = (*rules[:at], *rules[at + 1 :])
        yield others
        places = (to for to in range(len(rules)) if to not in (at, at - 1))
        yield from ((*others[:to], rule, *others[to:]) for to in places)
        yield from ((*others[:at], each, *others[at:]) for each in _shorter(task.inventory, rule))


def sideways(task: Task, rules: Rules, at: int) -> list[Rules]:
    """With one feature of this rule exchanged or added, or with a new starred class."""
    inventory, settings, rule = task.inventory, task.settings, rules[at]

    def starred(context: _Context) -> Iterator[_Context]:
        if settings.kleene_star and len(context) < settings.max_context_bundles:
            for place in range(len(context)):
                for members in inventory.having.values():
                    yield (*context[:place], Item(members, is_starred=True), *context[place:])

    found = [*_reclassed(rule, partial(_overlapping, inventory)), *_in_contexts(rule, starred)]
    usable = filter(inventory.is_usable, dict.fromkeys(found))
    return [(*rules[:at], each, *rules[at + 1 :]) for each in usable]


@lru_cache(4096)
def _shorter(inventory: Inventory, rule: Sketch) -> list[Sketch]:
    values = rule.change.values
    fewer = combinations(values, len(values) - 1) if len(values) > 1 else ()
    found = [
        *_reclassed(rule, inventory.wider),
        rule._replace(is_optional=not rule.is_optional),
        *(rule._replace(change=rule.change._replace(values=each)) for each in fewer),
        *_in_contexts(rule, lambda items: combinations(items, len(items) - 1) if items else ()),
    ]
    return [*filter(inventory.is_usable, found)]


def _overlapping(inventory: Inventory, mask: int) -> Iterator[int]:
    bundle = inventory.bundles.get(mask, ())
    for dropped in (*bundle, None) if bundle else ():
        rest = inventory.matching(value for value in bundle if value != dropped)
        for having in inventory.having.values():
            if (other := rest & having) & mask and other != mask and other in inventory.bundles:
                yield other


def _reclassed(rule: Sketch, others: Callable[[int], Iterable[int]]) -> Iterator[Sketch]:
    """With each class in turn exchanged for each of its `others`."""

    def contexts(items: _Context) -> Iterator[_Context]:
        for at, (members, is_starred) in enumerate(items):
            for other in others(members):
                yield (*items[:at], Item(other, is_starred), *items[at + 1 :])

    yield from (rule._replace(source=source) for source in others(rule.source))
    yield from _in_contexts(rule, contexts)


def _in_contexts(
    rule: Sketch, variants: Callable[[_Context], Iterable[_Context]]
) -> Iterator[Sketch]:
    yield from (rule._replace(left=left) for left in variants(rule.left))
    yield from (rule._replace(right=right) for right in variants(rule.right))
