"""The annealer's moves on the list of rules, in compiled code.

A move may leave a rule that is inert or forbidden, which `rule_rows.tabulate` then rejects.
"""

from bidaku.language.rewriting import FIRST_SEGMENT, LEFT, NOTHING, RIGHT, WORD_END
from bidaku.models.compiled import signed, step
from bidaku.models.morphophonology.search.encoding.derivations import Array
from bidaku.models.morphophonology.search.encoding.rule_rows import (
    CHANGE,
    CONTEXT_WIDTH,
    CONTEXTS,
    DELETION,
    FOCUS,
    INSERTION,
    IS_OPTIONAL,
    NO_RULE,
    RULE_WIDTH,
    RuleComponents,
)
from bidaku.models.random_stream import Stream, uniform


@step
def random_below(stream: Stream, count: int) -> int:
    return int(uniform(stream) * count)


@step
def reorder(rules: Array, start: int, end: int) -> None:
    """Move the rule at `start` to `end`."""
    while start != end:
        beside = start + (1 if start < end else -1)
        for at in range(RULE_WIDTH):
            rules[start, at], rules[beside, at] = rules[beside, at], rules[start, at]
        start = beside


@step
def revise(components: RuleComponents, rules: Array, count: int, stream: Stream) -> None:
    """Drop or move one of the first `count` rules, or alter one thing in it."""
    chosen, draw = random_below(stream, count), uniform(stream)
    rule, first = rules[chosen], CONTEXTS + CONTEXT_WIDTH * random_below(stream, 2)
    place, last = (
        first + random_below(stream, components.context_length),
        first + max(components.context_length - 1, 0),
    )
    value = random_below(stream, components.narrowed.shape[1])
    if draw < 0.02:
        rule[CHANGE] = NO_RULE
    elif draw < 0.06:
        reorder(rules, chosen, random_below(stream, count))
    elif draw < 0.08:
        rule[IS_OPTIONAL] ^= 1
    elif draw < 0.12:
        rule[CHANGE] = INSERTION + random_below(stream, len(components.becomes) - INSERTION)
    elif draw < 0.18:
        for at in range(place, last):
            rule[at] = rule[at + 1]
        rule[last] = 0
    elif draw < 0.2 and components.has_stars:
        rule[place] = -rule[place]
    elif draw < 0.45 and components.context_length:
        while place > first and not rule[place - 1]:
            place -= 1
        for at in range(last - place):
            rule[last - at] = rule[last - at - 1]
        is_starred = components.has_stars and place < last and rule[place + 1] != 0 and draw < 0.4
        rule[place] = components.narrowed[0, value] * (-1 if is_starred else 1)
    else:
        # A class loses a value, gains one, or both.
        place = place if rule[place] and draw > 0.55 else FOCUS
        members, way = abs(rule[place]), uniform(stream)
        if way < 0.65:
            members = components.widened[members, random_below(stream, components.widened.shape[1])]
        if way > 0.15:
            members = components.narrowed[members, value]
        if members:
            rule[place] = members if rule[place] > 0 else -members


@step
def invent(
    components: RuleComponents,
    rule: Array,
    form: Array,
    at: int,
    old: int,
    new: int,
    stream: Stream,
) -> None:
    """Write a rule that turns `old` into `new` at this place in the form. Either may be `NOTHING`.

    Its classes are drawn from the values of the segments there.
    """
    for place in range(RULE_WIDTH):
        rule[place] = 0
    rule[IS_OPTIONAL], specificity = uniform(stream) < 0.1, uniform(stream) ** 2
    if old == NOTHING:
        rule[CHANGE], rule[FOCUS] = INSERTION, components.singleton[new]
    else:
        rule[CHANGE] = _change(components, old, new, stream)
        rule[FOCUS] = _focus(components, rule[CHANGE], old, stream)
    for side in range(RIGHT + 1):
        way = -1 if side == LEFT else 1
        near, is_starred = at + way * (side == LEFT or old != NOTHING), False
        for place in range(components.context_length):
            has_ended = not is_starred and uniform(stream) < (0.8 if place else 0.45) * (
                1 - specificity
            )
            if has_ended or near < -1 or near >= len(form):
                break
            symbol = signed(form[near]) if near >= 0 else WORD_END
            item = _narrowed(components, 0, symbol, stream)
            if uniform(stream) < specificity:
                item = _narrowed(components, item, symbol, stream)
            if not item:
                break
            is_starred = components.has_stars and place + 1 < components.context_length
            is_starred, near = is_starred and uniform(stream) < 0.25, near + way
            while is_starred and 0 <= near < len(form) and uniform(stream) < 0.8:
                if not components.members[item, form[near]]:
                    break
                near += way
            rule[CONTEXTS + side * CONTEXT_WIDTH + place] = -item if is_starred else item


@step
def _change(components: RuleComponents, old: int, new: int, stream: Stream) -> int:
    """Draw a change that turns `old` into `new`, most often the shortest."""
    found = NO_RULE
    for change in range(DELETION, len(components.becomes)):
        if components.becomes[change, old] == new:
            found = change
            if new == NOTHING or uniform(stream) < 0.75:
                break
    return found


@step
def _focus(components: RuleComponents, change: int, old: int, stream: Stream) -> int:
    """Draw a class that has `old`, narrowed until the change keeps it within the feature table."""
    focus = 0
    for _ in range(12):
        focus, is_within = _narrowed(components, focus, old, stream) or focus, True
        for symbol in range(FIRST_SEGMENT, len(components.singleton)):
            is_within &= (components.becomes[change, symbol] >= 0) >= components.members[
                focus, symbol
            ]
        if is_within and uniform(stream) < 0.7:
            break
    return focus


@step
def _narrowed(components: RuleComponents, members: int, symbol: int, stream: Stream) -> int:
    """Narrow a class by a random one of the symbol's feature values."""
    value = components.values[symbol, random_below(stream, components.values.shape[1])]
    return signed(components.narrowed[members, value])
