"""The one place where a rule is applied.

It is plain Python on integers and allocates nothing, so the same functions are compiled for the
grammar search and run as they stand everywhere else.

A rule is a table with a column for each symbol. Rows `LEFT` and `RIGHT` give, as bits, the
positions of that context which the symbol matches, counted towards the site. Row `OUTCOMES` says
how many things the symbol can become, and the rows from `FIRST_OUTCOME` on list them.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

NOTHING, WHOLE, WORD_END, MORPHEME_END, FIRST_SEGMENT = range(5)
"""The symbols. In a context's row, `NOTHING` has its starred positions and `WHOLE` its end."""
LEFT, RIGHT, OUTCOMES, FIRST_OUTCOME = range(4)

Integers = Any
"""A list of integers, or an array."""
RuleTable = Any


def advance(context: Integers, reached: int, symbol: int) -> int:
    """The positions reached after one more symbol, with every way to match followed at once."""
    stars: int = context[NOTHING]
    matched: int = reached & context[symbol]
    reached = 1 | (matched & stars) | (matched & ~stars) << 1
    # The carry runs through neighbouring stars, any of which may match nothing.
    return reached | ((stars + (reached & stars)) ^ stars)


def at_start(context: Integers) -> int:
    return advance(context, 0, NOTHING)


def at_edge(context: Integers) -> int:
    return advance(context, at_start(context), WORD_END)


def look_ahead(rule: RuleTable, form: Integers, length: int, rights: Integers) -> None:
    """Fill in what the right context reaches after each symbol. The last one is `WORD_END`."""
    right = at_start(rule[RIGHT])
    for at in range(length - 1, -1, -1):
        rights[at] = right
        right = advance(rule[RIGHT], right, form[at])


def outcomes_at(rule: RuleTable, left: int, symbol: int, right: int) -> int:
    """How many outcomes the rule has at this symbol, or in the gap before it. 0 if it is no site.

    `left` is what the output so far has reached, and `right` what the input after the symbol has.
    """
    if rule[OUTCOMES][NOTHING]:
        right, symbol = advance(rule[RIGHT], right, symbol), NOTHING
    matches = left & rule[LEFT][WHOLE] != 0 and right & rule[RIGHT][WHOLE] != 0
    count: int = rule[OUTCOMES][symbol]
    return count if matches else 0


def write(rule: RuleTable, left: int, symbol: int, pick: int) -> tuple[int, int, int]:
    """What is put before the symbol, what it becomes, and the new `left`. No site is pick -1.

    The left context reads the output, so a rule feeds itself rightwards.
    """
    inserted = NOTHING
    if pick >= 0 and rule[OUTCOMES][NOTHING]:
        inserted = rule[FIRST_OUTCOME + pick][NOTHING]
    elif pick >= 0:
        symbol = rule[FIRST_OUTCOME + pick][symbol]
    if inserted != NOTHING:
        left = advance(rule[LEFT], left, inserted)
    if symbol != NOTHING:
        left = advance(rule[LEFT], left, symbol)
    return inserted, symbol, left


def context_row(positions: Iterable[tuple[Collection[int], bool]], symbols: int) -> list[int]:
    """From each position's symbols and whether it is starred, the farthest from the site first."""
    row, bit = [0] * symbols, 1
    for members, is_starred in positions:
        for symbol in (*members, *[NOTHING] * is_starred):
            row[symbol] |= bit
        bit <<= 1
    row[WHOLE] = bit
    return row


def outcome_rows(
    outcomes: Mapping[int, Sequence[int]], is_optional: bool, symbols: int
) -> list[list[int]]:
    """The rows from `OUTCOMES` on. Under an optional rule, the last outcome is to do nothing."""
    rows = [[0] * symbols]
    for old, news in outcomes.items():
        for new in (*news, *[old] * is_optional):
            rows[0][old] += 1
            rows += [[0] * symbols] * (rows[0][old] == len(rows))
            rows[rows[0][old]][old] = new
    return rows
