"""Random steps from one list of rules to another, in compiled code. Some give unusable rules."""

from bidaku.language.rewriting import FIRST_SEGMENT, LEFT, NOTHING, RIGHT, WORD_END
from bidaku.models.compiled import signed, step
from bidaku.models.morphophonology.search.catalogue import (
    CHANGE,
    CONTEXTS,
    DELETION,
    FOCUS,
    INSERTION,
    IS_OPTIONAL,
    NO_RULE,
    SIDE,
    WIDTH,
    Catalogue,
)
from bidaku.models.morphophonology.search.derivations import Array
from bidaku.models.random_stream import Stream, uniform


@step
def below(stream: Stream, count: int) -> int:
    return int(uniform(stream) * count)


@step
def reorder(rules: Array, start: int, end: int) -> None:
    """Move the rule at `start` to `end`."""
    while start != end:
        beside = start + (1 if start < end else -1)
        for at in range(WIDTH):
            rules[start, at], rules[beside, at] = rules[beside, at], rules[start, at]
        start = beside


@step
def revise(catalogue: Catalogue, rules: Array, count: int, stream: Stream) -> None:
    """Drop or move one of the first `count` rules, or alter one thing in it."""
    chosen, luck = below(stream, count), uniform(stream)
    rule, first = rules[chosen], CONTEXTS + SIDE * below(stream, 2)
    place, last = first + below(stream, catalogue.room), first + max(catalogue.room - 1, 0)
    value = below(stream, catalogue.narrower.shape[1])
    if luck < 0.02:
        rule[CHANGE] = NO_RULE
    elif luck < 0.06:
        reorder(rules, chosen, below(stream, count))
    elif luck < 0.08:
        rule[IS_OPTIONAL] ^= 1
    elif luck < 0.12:
        rule[CHANGE] = INSERTION + below(stream, len(catalogue.becomes) - INSERTION)
    elif luck < 0.18:
        for at in range(place, last):
            rule[at] = rule[at + 1]
        rule[last] = 0
    elif luck < 0.2 and catalogue.has_stars:
        rule[place] = -rule[place]
    elif luck < 0.45 and catalogue.room:
        while place > first and not rule[place - 1]:
            place -= 1
        for at in range(last - place):
            rule[last - at] = rule[last - at - 1]
        is_starred = catalogue.has_stars and place < last and rule[place + 1] != 0 and luck < 0.4
        rule[place] = catalogue.narrower[0, value] * (-1 if is_starred else 1)
    else:
        # A class loses a value, gains one, or both.
        place = place if rule[place] and luck > 0.55 else FOCUS
        members, way = abs(rule[place]), uniform(stream)
        if way < 0.65:
            members = catalogue.wider[members, below(stream, catalogue.wider.shape[1])]
        if way > 0.15:
            members = catalogue.narrower[members, value]
        if members:
            rule[place] = members if rule[place] > 0 else -members


@step
def invent(
    catalogue: Catalogue, rule: Array, form: Array, at: int, old: int, new: int, stream: Stream
) -> None:
    """Write a rule that turns `old` into `new` at this place in the form. Either may be `NOTHING`.

    Its classes are drawn from the values of the segments there.
    """
    for place in range(WIDTH):
        rule[place] = 0
    rule[IS_OPTIONAL], fussiness = uniform(stream) < 0.1, uniform(stream) ** 2
    if old == NOTHING:
        rule[CHANGE], rule[FOCUS] = INSERTION, catalogue.alone[new]
    else:
        rule[CHANGE] = _change(catalogue, old, new, stream)
        rule[FOCUS] = _focus(catalogue, rule[CHANGE], old, stream)
    for side in range(RIGHT + 1):
        way = -1 if side == LEFT else 1
        near, is_starred = at + way * (side == LEFT or old != NOTHING), False
        for place in range(catalogue.room):
            has_ended = not is_starred and uniform(stream) < (0.8 if place else 0.45) * (
                1 - fussiness
            )
            if has_ended or near < -1 or near >= len(form):
                break
            symbol = signed(form[near]) if near >= 0 else WORD_END
            item = _narrowed(catalogue, signed(0), symbol, stream)
            if uniform(stream) < fussiness:
                item = _narrowed(catalogue, item, symbol, stream)
            if not item:
                break
            is_starred = catalogue.has_stars and place + 1 < catalogue.room
            is_starred, near = is_starred and uniform(stream) < 0.25, near + way
            while is_starred and 0 <= near < len(form) and uniform(stream) < 0.8:
                if not catalogue.members[item, form[near]]:
                    break
                near += way
            rule[CONTEXTS + side * SIDE + place] = -item if is_starred else item


@step
def _change(catalogue: Catalogue, old: int, new: int, stream: Stream) -> int:
    """One that turns `old` into `new`: most often the shortest."""
    found = NO_RULE
    for change in range(DELETION, len(catalogue.becomes)):
        if catalogue.becomes[change, old] == new:
            found = change
            if new == NOTHING or uniform(stream) < 0.75:
                break
    return found


@step
def _focus(catalogue: Catalogue, change: int, old: int, stream: Stream) -> int:
    """A class with `old` in it, narrowed until the change keeps it within the feature table."""
    focus = signed(0)
    for _ in range(12):
        focus, is_within = _narrowed(catalogue, focus, old, stream) or focus, True
        for symbol in range(FIRST_SEGMENT, len(catalogue.alone)):
            is_within &= (catalogue.becomes[change, symbol] >= 0) >= catalogue.members[
                focus, symbol
            ]
        if is_within and uniform(stream) < 0.7:
            break
    return focus


@step
def _narrowed(catalogue: Catalogue, members: int, symbol: int, stream: Stream) -> int:
    value = catalogue.values[symbol, below(stream, catalogue.values.shape[1])]
    return signed(catalogue.narrower[members, value])
