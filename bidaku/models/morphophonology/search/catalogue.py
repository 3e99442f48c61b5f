"""Rules as rows of integers, which compiled code can alter and turn into tables.

A row has a change, whether it is optional, the class that it changes, deletes or inserts, and then
`SIDE` places for each context, from the site outwards. A place holds the number of a class, negated
if the class is starred, or 0 once the context has ended.
"""

from typing import NamedTuple

from bidaku.language.rewriting import FIRST_OUTCOME, LEFT, NOTHING, OUTCOMES, RIGHT, WHOLE, WORD_END
from bidaku.models.compiled import kernel, step
from bidaku.models.morphophonology.search.derivations import Array

CHANGE, IS_OPTIONAL, FOCUS, CONTEXTS = range(4)
SIDE = 4
WIDTH = CONTEXTS + 2 * SIDE
NO_RULE, INSERTION, DELETION = range(3)
"""The first changes. The others overwrite values."""
MOST_INSERTED = 3
"""The largest class that an insertion may choose from."""
TABLE_ROWS = FIRST_OUTCOME + MOST_INSERTED + 1
UNUSABLE = -1


class Catalogue(NamedTuple):
    """The classes and changes that rules are made of. Each boundary is a class, and a value."""

    members: Array
    """By class and symbol. Class 0 has no values, and is no part of any rule."""
    class_sizes: Array
    narrower: Array
    """By class and value: the members that have the value, or 0."""
    wider: Array
    """For each class, those named by all but one of its values."""
    values: Array
    alone: Array
    """For each symbol: its values, and the class that it has to itself."""
    becomes: Array
    """By change and symbol. It is -1 if the result is not in the feature table."""
    change_sizes: Array
    """In symbols, like `class_sizes`, and with those that every rule has."""
    room: int
    """The most items in a context."""
    has_stars: bool
    sees_start: bool


@kernel
def tabulate(catalogue: Catalogue, rules: Array, tables: Array) -> tuple[int, int]:
    """Write the tables of `rewriting`. Returns their number, and the symbols that the rules take.

    That is `UNUSABLE` if a rule is inert, or has an item that is forbidden or idle.
    """
    count = size = 0
    for at in range(len(rules)):
        rule, table = rules[at], tables[count]
        if rule[CHANGE] == NO_RULE:
            continue
        if not _write_outcomes(catalogue, rule, table):
            return 0, UNUSABLE
        size += catalogue.change_sizes[rule[CHANGE]] + catalogue.class_sizes[rule[FOCUS]]
        for side in range(RIGHT + 1):
            symbols = _write_context(catalogue, rule, side, table[side])
            if symbols == UNUSABLE:
                return 0, UNUSABLE
            size += symbols
        count += 1
    return count, size


@step
def _write_outcomes(catalogue: Catalogue, rule: Array, table: Array) -> bool:
    """Whether the rule alters something, and never leaves the feature table."""
    altered, inserts = 0, rule[CHANGE] == INSERTION
    for symbol in range(table.shape[1]):
        table[OUTCOMES, symbol] = 0
        if catalogue.members[rule[FOCUS], symbol]:
            old, new = NOTHING if inserts else symbol, catalogue.becomes[rule[CHANGE], symbol]
            earlier = altered * inserts
            if new < 0 or earlier == MOST_INSERTED:
                return False
            if new != old:
                table[FIRST_OUTCOME + earlier, old] = new
                table[FIRST_OUTCOME + earlier + 1, old] = old
                table[OUTCOMES, old] = earlier + 1 + rule[IS_OPTIONAL]
                altered += 1
    return altered > 0


@step
def _write_context(catalogue: Catalogue, rule: Array, side: int, row: Array) -> int:
    size, bit = 0, 1
    for symbol in range(len(row)):
        row[symbol] = 0
    for place in range(SIDE):
        item = rule[CONTEXTS + (side + 1) * SIDE - 1 - place]
        if not item:
            continue
        members, symbols = catalogue.members[abs(item)], catalogue.class_sizes[abs(item)]
        is_outermost, is_boundary = bit == 1, symbols == 1
        if members[WORD_END] and not (is_outermost and (side != LEFT or catalogue.sees_start)):
            return UNUSABLE
        if item < 0 and (is_outermost or is_boundary):
            return UNUSABLE
        for symbol in range(len(row)):
            row[symbol] |= bit * members[symbol]
        row[NOTHING] |= bit * (item < 0)
        size, bit = size + symbols + (item < 0) + (not is_outermost), bit << 1
    row[WHOLE] = bit
    return size
