"""Solves for the rules, given the underlying forms."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import combinations
from random import Random
from typing import get_args

import numpy as np

from bidaku.language.rewriting import NOTHING, WORD_END
from bidaku.models.morphophonology.search.contexts import ContextFinder, Sites, StarsSkip
from bidaku.models.morphophonology.search.derivations import site_gains
from bidaku.models.morphophonology.search.evidence import Evidence
from bidaku.models.morphophonology.search.sketches import Change, Inventory, Item, Sketch
from bidaku.models.morphophonology.search.task import Rules, Task

_SLACK = 1e-6
_finder = lru_cache(3)(ContextFinder)


def with_new_rule(evidence: Evidence, rules: Rules, rng: Random) -> Rules | None:
    """The list with the best rule found for one of the commonest errors, if any rule pays.

    A list that was full then loses its weakest rule.
    """
    task = evidence.task
    if not task.settings.max_rules:
        return None
    changes = _changes(task, evidence.residue(rules))
    best, least = None, evidence.cost(rules) - _SLACK
    for _ in range(min(len(changes), 3)):
        [change] = rng.choices([*changes], [count**2 for count in changes.values()])
        del changes[change]
        stage = rng.randint(0, len(rules))
        if not (sites := _sites(evidence, rules, stage, change, rng)):
            continue
        finder = _finder(
            task, rng.choice(get_args(StarsSkip)) if task.settings.kleene_star else "never"
        )
        for sketch in filter(
            task.inventory.is_usable, dict.fromkeys(finder.rules(change, sites, rng))
        ):
            for at in range(len(rules) + 1):
                trial = (*rules[:at], sketch, *rules[at:])
                if (cost := evidence.cost(trial, least)) < least:
                    best, least = trial, cost - _SLACK
        if best and rng.random() < 0.5:
            break
    best = best and simplified(evidence, best)
    if best and len(best) > task.settings.max_rules:
        best = min(((*best[:at], *best[at + 1 :]) for at in range(len(best))), key=evidence.cost)
    return None if best == rules else best


def simplified(evidence: Evidence, rules: Rules) -> Rules:
    """Drop, widen and reorder rules for as long as that gains."""
    least = evidence.cost(rules)
    while True:
        start = rules
        for trial in _near(evidence.task.inventory, start):
            if (cost := evidence.cost(trial, least)) < least - _SLACK:
                rules, least = trial, cost
        if rules is start:
            return rules


def mutated(task: Task, rules: Rules, rng: Random) -> Rules:
    """With one class exchanged for another that overlaps it, or some other small step."""
    inventory, at = task.inventory, rng.randrange(len(rules))
    if rng.random() < 0.5:
        return rng.choice([*_near(inventory, rules)])
    trials = [*_variants(rules[at], lambda mask: _overlapping(inventory, mask))]
    usable = [*filter(inventory.is_usable, trials)] or [rules[at]]
    return (*rules[:at], rng.choice(usable), *rules[at + 1 :])


def _overlapping(inventory: Inventory, mask: int) -> Iterator[int]:
    bundle = inventory.bundles.get(mask, ())
    for dropped in bundle:
        rest = inventory.matching(value for value in bundle if value != dropped)
        others = (rest & having for having in inventory.having.values())
        yield from (
            other
            for other in others
            if other & mask and other != mask and other in inventory.bundles
        )


def _near(inventory: Inventory, rules: Rules) -> Iterator[Rules]:
    for at, rule in enumerate(rules):
        others = (*rules[:at], *rules[at + 1 :])
        yield others
        yield from (
            (*others[:to], rule, *others[to:]) for to in range(len(rules)) if to not in (at, at - 1)
        )
        for simpler in _simpler(inventory, rule):
            yield (*rules[:at], simpler, *rules[at + 1 :])


@lru_cache(4096)
def _simpler(inventory: Inventory, rule: Sketch) -> list[Sketch]:
    found = [*_variants(rule, inventory.wider), rule._replace(is_optional=not rule.is_optional)]
    values = rule.change.values
    for fewer in combinations(values, len(values) - 1) if len(values) > 1 else ():
        found.append(rule._replace(change=rule.change._replace(values=fewer)))
    left, right = rule.left, rule.right
    found += [rule._replace(left=(*left[:at], *left[at + 1 :])) for at in range(len(left))]
    found += [rule._replace(right=(*right[:at], *right[at + 1 :])) for at in range(len(right))]
    return [*filter(inventory.is_usable, found)]


def _variants(rule: Sketch, others: Callable[[int], Iterable[int]]) -> Iterator[Sketch]:
    """With each class in turn exchanged for each of its `others`."""

    def sides(side: tuple[Item, ...]) -> Iterator[tuple[Item, ...]]:
        for at, (members, is_starred) in enumerate(side):
            yield from ((*side[:at], Item(m, is_starred), *side[at + 1 :]) for m in others(members))

    yield from (rule._replace(source=source) for source in others(rule.source))
    yield from (rule._replace(left=left) for left in sides(rule.left))
    yield from (rule._replace(right=right) for right in sides(rule.right))


def _changes(task: Task, residue: Counter[tuple[int, int]]) -> dict[Change, float]:
    """Changes that would mend errors, each with about how many."""
    inventory = task.inventory
    changes: dict[Change, float] = defaultdict(float)
    swaps = []
    for (old, new), count in residue.items():
        if old == NOTHING:
            changes[Change(inventory.bundles[1 << new], inserts=True)] += count
        elif new == NOTHING:
            changes[Change(())] += count
        else:
            swaps.append((old, new, inventory.difference(old, new), count))
    commonest = [values for _, _, values, _ in sorted(swaps, key=lambda swap: -swap[3])[:8]]
    unions = (
        tuple(sorted({**dict(a), **dict(b)}.items())) for a, b in combinations(commonest[:4], 2)
    )
    singles = ((value,) for values in commonest for value in values)
    for values in dict.fromkeys([*commonest, *singles, *unions]):
        outcomes = inventory.outcomes(Change(values))
        mended = [
            (needed, count) for old, new, needed, count in swaps if outcomes.get(old) == (new,)
        ]
        begun = sum(
            count for old, _, needed, count in swaps if old in outcomes and {*values} < {*needed}
        )
        if begun or {value for needed, _ in mended for value in needed} == {*values}:
            changes[Change(values)] = (sum(count for _, count in mended) + begun / 2) / len(
                values
            ) ** 0.5
    return changes


def _sites(
    evidence: Evidence, rules: Rules, stage: int, change: Change, rng: Random
) -> Sites | None:
    task = evidence.task
    becomes = np.arange(len(task.inventory.names))
    for old, news in task.inventory.outcomes(change).items():
        becomes[old] = news[0]
    forms = evidence.forms(rules, stage)
    mended, gains = forms.copy(), np.zeros(forms.shape)
    site_gains(
        task.desk,
        task.inventory.tables(rules[stage:]),
        becomes,
        evidence.packed_words,
        gains,
        mended,
    )
    is_symbol = forms != NOTHING
    flat = np.append(0, gains[is_symbol])
    helped, harmed = np.flatnonzero(flat > 0), np.flatnonzero(flat < 0)
    if not len(helped):
        return None
    gain = flat[helped].mean() * evidence.edit_price / evidence.share
    # Another rule or another underlying form may yet explain a counterexample.
    loss = gain * rng.choice([0.4, 1, 1, 3])
    texts = [np.append(np.uint8(WORD_END), each[is_symbol]) for each in (forms, mended)]
    return Sites(texts[0], texts[1], helped, harmed, gain, loss, task.bit / evidence.share)
