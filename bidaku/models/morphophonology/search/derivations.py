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
from bidaku.models.compiled import kernel, signed, step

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
def put(desk: Desk, stage: int, at: int, symbols: Array) -> int:
    """Write from `at` on, end the form there, and say where that is."""
    for symbol in symbols:
        desk.forms[stage, at] = symbol
        at = min(at + 1, LONGEST - 1)
    desk.forms[stage, at] = WORD_END
    desk.lengths[stage] = at + 1
    return at


@step
def derive(desk: Desk, rules: Array, first: int, decided: int) -> tuple[int, float, int]:
    """Apply the rules from `first` on, taking the first `decided` choices from `desk.picks`.

    Returns the length of what is heard, the bits spent on choices, and their number.
    """
    choices, ways = 0, 1
    for stage in range(first, len(rules)):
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
    row, gap = desk.row, desk.edits[NOTHING, FIRST_SEGMENT]
    for at in range(start, word_end + 1):
        row[at] = (at - start) * gap
    for symbol in made[start:made_end]:
        diagonal = row[start]
        row[start] += gap
        for at in range(start, word_end):
            best = min(diagonal + desk.edits[symbol, word[at]], min(row[at], row[at + 1]) + gap)
            diagonal, row[at + 1] = row[at + 1], best
    return row[word_end]  # type: ignore[no-any-return]


@step
def closest(
    desk: Desk, rules: Array, first: int, word: Array, stage: int, kept: Array
) -> tuple[float, float]:
    """The distance and bits of the derivation that comes closest to the word.

    `kept` is given its form before rule `stage`, padded with `NOTHING`, if it has room.
    """
    best, decided, tried = (np.inf, 0.0), 0, 0
    while decided or not tried:
        length, bits, choices = derive(desk, rules, first, decided)
        heard = desk.forms[len(rules) + 1, :length]
        found = distance(desk, heard, word), bits
        if found < best:
            best = found
            for at in range(len(kept)):
                kept[at] = desk.forms[stage, at] if at < desk.lengths[stage] else NOTHING
        tried += 1
        decided = next_choices(desk, choices, tried)
    return best


@kernel
def misfit(
    desk: Desk,
    rules: Array,
    underlying: Strings,
    words: Strings,
    prices: Array,
    bound: float,
    stage: int,
    kept: Array,
) -> float:
    """What it costs to hear each form as its word: the two `prices` are of an edit and of a bit.

    It gives up past `bound`. Each row of `kept` is given a form as it stands before rule `stage`.
    """
    total = 0.0
    for index in range(len(prices)):
        put(desk, 0, 0, string(underlying, index))
        edits, bits = closest(desk, rules, 0, string(words, index), stage, kept[index])
        total += edits * prices[index, 0] + bits * prices[index, 1]
        if total > bound:
            break
    return total


@kernel
def site_gains(
    desk: Desk,
    later: Array,
    change: Array,
    words: Strings,
    gains: Array,
    mended: Array,
) -> None:
    """How much closer to its word a change at each site brings a form, once the later rules apply.

    `change` is what each symbol would become. What `NOTHING` would become is inserted.
    A useful change of one segment for another is kept in the forms, `mended`, as it would be in
    the left context of the next site.
    """
    inserts, unkept = change[NOTHING] != NOTHING, mended[0, :0]
    for index in range(len(mended)):
        form, word, length, before = mended[index], string(words, index), 0, 0.0
        while length < len(form) - 1 and form[length] != WORD_END:
            length += 1
        for at in range(-1, length + inserts):
            old = NOTHING if inserts or at < 0 else signed(form[at])
            if at >= 0 and change[old] == old:
                continue
            end = put(desk, 0, 0, form[: max(at, 0)])
            if at >= 0 and change[old] != NOTHING:
                desk.forms[0, end] = change[old]
                end += 1
            put(desk, 0, end, form[at + (not inserts or at < 0) : length])
            after, _ = closest(desk, later, 0, word, 0, unkept)
            if at < 0:
                before = after
                continue
            gains[index, at] = before - after
            if after < before and old != NOTHING and change[old] != NOTHING:
                form[at], before = change[old], after
