"""Solves for the rules, given the underlying forms."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import combinations
from random import Random
from typing import get_args

import numpy as np

from bidaku.language.rewriting import NOTHING, WORD_END
from bidaku.models.morphophonology.search.contexts import ContextFinder, Sites, StarsSkip
from bidaku.models.morphophonology.search.derivations import site_gains
from bidaku.models.morphophonology.search.evidence import Evidence
from bidaku.models.morphophonology.search.neighbours import sideways, simpler
from bidaku.models.morphophonology.search.sketches import Change, Sketch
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
    best = rules
    for _ in range(min(len(changes), 3)):
        [change] = rng.choices([*changes], [count**2 for count in changes.values()])
        del changes[change]
        if not (sites := _sites(evidence, rules, rng.randint(0, len(rules)), change, rng)):
            continue
        stars_skip = rng.choice(get_args(StarsSkip)) if task.settings.kleene_star else "never"
        proposed = dict.fromkeys(_finder(task, stars_skip).rules(change, sites, rng))
        trials = (
            (*rules[:at], sketch, *rules[at:])
            for sketch in filter(task.inventory.is_usable, proposed)
            for at in range(len(rules) + 1)
        )
        best = _cheapest(evidence, best, trials)
        if best != rules and rng.random() < 0.5:
            break
    if best == rules:
        return None
    if rng.random() < 0.3:
        best = _tuned(evidence, best, max(best, key=lambda rule: rule not in rules))
    best = simplified(evidence, best)
    if len(best) > task.settings.max_rules:
        best = min(combinations(best, len(best) - 1), key=evidence.cost)
    return None if best == rules else best


def simplified(evidence: Evidence, rules: Rules) -> Rules:
    """Drop, widen and reorder rules for as long as that gains."""
    start = None
    while rules != start:
        start, rules = rules, _cheapest(evidence, rules, simpler(evidence.task, rules))
    return rules


def mutated(task: Task, rules: Rules, rng: Random) -> Rules:
    steps = sideways(task, rules, rng.randrange(len(rules))) if rng.random() < 0.5 else []
    return rng.choice(steps or [*simpler(task, rules)])


def _tuned(evidence: Evidence, rules: Rules, new: Sketch) -> Rules:
    """The search for contexts takes each site alone and guesses at stars. This runs the rule."""
    at, start = rules.index(new), None
    while rules != start:
        start, rules = rules, _cheapest(evidence, rules, sideways(evidence.task, rules, at))
    return rules


def _cheapest(evidence: Evidence, rules: Rules, trials: Iterable[Rules]) -> Rules:
    least = evidence.cost(rules)
    for trial in trials:
        if (cost := evidence.cost(trial, least)) < least - _SLACK:
            rules, least = trial, cost
    return rules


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
