"""Compiled derivations: run the rules over a form, and say how far the result is from a word."""

from collections.abc import Iterable
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numba.extending import register_jitable
from numpy.typing import NDArray

from bidaku.language.rewriting import (
    FIRST_SEGMENT,
    LEFT,
    NOTHING,
    WORD_END,
    advance,
    at_edge,
    at_start,
    look_ahead,
    outcomes_at,
    write,
)
from bidaku.models.compiled import signed, step

for _shared in (advance, at_start, at_edge, look_ahead, outcomes_at, write):
    register_jitable(_nrt=False, forceinline=True)(_shared)

LONGEST = 160
"""Room for a form at any stage. A longer one is cut short, and so matches no word."""
_MOST_STAGES = 12
_MOST_SITES = 24
"""Past this many sites with a choice, a derivation takes the first outcome."""
_MOST_DERIVATIONS = 64

Array = NDArray[Any]


class Strings(NamedTuple):
    symbols: Array
    starts: Array


def packed(strings: Iterable[bytes]) -> Strings:
    listed = list(strings)
    starts = np.fromiter(accumulate(map(len, listed), initial=0), np.int64, len(listed) + 1)
    return Strings(np.frombuffer(b"".join(listed), np.uint8), starts)


class Desk(NamedTuple):
    """Where a derivation is worked out."""

    forms: Array
    """The form before each rule, then after the last, then as it is heard."""
    lengths: Array
    rights: Array
    picks: Array
    """For each site with a choice: the outcome taken, and how many there are."""
    edits: Array
    """The price of hearing one symbol for another. `NOTHING` stands for a missing one."""
    row: Array


def new_desk(edits: Array) -> Desk:
    forms, lengths = np.zeros((_MOST_STAGES, LONGEST), np.uint8), np.zeros(_MOST_STAGES, np.int64)
    rights, picks = np.zeros(LONGEST, np.int64), np.zeros((_MOST_SITES, 2), np.int64)
    return Desk(forms, lengths, rights, picks, edits, np.zeros(LONGEST + 1))


# A step cannot return a view, so this one is pasted in by numba itself.
@njit(inline="always")
def string(strings: Strings, index: int) -> Array:
    return strings.symbols[strings.starts[index] : strings.starts[index + 1]]


@step
def put(desk: Desk, at: int, symbols: Array) -> int:
    """Write the underlying form from `at` on, end it there, and say where that is."""
    for symbol in symbols:
        desk.forms[0, at] = symbol
        at = min(at + 1, LONGEST - 1)
    desk.forms[0, at] = WORD_END
    desk.lengths[0] = at + 1
    return at


@step
def derive(desk: Desk, rules: Array, decided: int) -> tuple[int, float, int]:
    """Apply the rules, taking the first `decided` choices from `desk.picks`.

    Returns the length of what is heard, the bits spent on choices, and their number.
    """
    choices, ways = signed(0), 1
    for stage in range(len(rules)):
        rule, form, output = rules[stage], desk.forms[stage], desk.forms[stage + 1]
        look_ahead(rule, form, desk.lengths[stage], desk.rights)
        left, written = at_edge(rule[LEFT]), 0
        for at in range(desk.lengths[stage]):
            count = outcomes_at(rule, left, signed(form[at]), desk.rights[at])
            pick = min(count, 1) - 1
            if count > 1 and choices < _MOST_SITES:
                pick = desk.picks[choices, 0] if choices < decided else 0
                desk.picks[choices, 0], desk.picks[choices, 1] = pick, count
                choices, ways = choices + 1, ways * count
            inserted, symbol, left = write(rule, left, signed(form[at]), pick)
            written = min(written, LONGEST - 2)
            output[written] = inserted
            written += inserted != NOTHING
            output[written] = symbol
            written += symbol != NOTHING
        desk.lengths[stage + 1] = written
    heard, length = desk.forms[len(rules) + 1], 0
    for symbol in desk.forms[len(rules), : desk.lengths[len(rules)]]:
        heard[length] = symbol
        length += symbol >= FIRST_SEGMENT
    return length, np.log2(ways) if ways > 1 else 0.0, choices


@step
def next_choices(desk: Desk, choices: int, tried: int) -> int:
    """Turn the picks like an odometer. Returns how many now stand, or 0 after the last."""
    while choices and desk.picks[choices - 1, 0] + 1 == desk.picks[choices - 1, 1]:
        choices -= 1
    if choices:
        desk.picks[choices - 1, 0] += 1
    return choices if tried < _MOST_DERIVATIONS else 0


@step
def distance(desk: Desk, made: Array, word: Array) -> float:
    """The weighted edit distance, worked out between what the two share at either end."""
    start, made_end, word_end = 0, len(made), len(word)
    while start < min(made_end, word_end) and made[start] == word[start]:
        start += 1
    while start < min(made_end, word_end) and made[made_end - 1] == word[word_end - 1]:
        made_end, word_end = made_end - 1, word_end - 1
    row, lack, excess = (
        desk.row,
        desk.edits[NOTHING, FIRST_SEGMENT],
        desk.edits[FIRST_SEGMENT, NOTHING],
    )
    for at in range(start, word_end + 1):
        row[at] = (at - start) * lack
    for symbol in made[start:made_end]:
        diagonal = row[start]
        row[start] += excess
        for at in range(start, word_end):
            best = min(
                diagonal + desk.edits[symbol, word[at]], row[at] + lack, row[at + 1] + excess
            )
            diagonal, row[at + 1] = row[at + 1], best
    return row[word_end]  # type: ignore[no-any-return]


@step
def closest(desk: Desk, rules: Array, word: Array) -> tuple[float, float, int]:
    """The distance and bits of the derivation that comes closest to the word, of how many."""
    nearest, cheapest, decided, tried = np.inf, 0.0, signed(0), signed(0)
    while decided or not tried:
        length, bits, choices = derive(desk, rules, decided)
        edits = distance(desk, desk.forms[len(rules) + 1, :length], word)
        if edits < nearest or (edits == nearest and bits < cheapest):
            nearest, cheapest = edits, bits
        tried += 1
        decided = next_choices(desk, choices, tried)
    return nearest, cheapest, tried
