"""Derivations in compiled code: apply the rules to a form, and measure how far it is from a word.

Rules are applied by `language.rewriting`. The distance from a derived form a to a word b is the
weighted edit distance of Wagner & Fischer (1974):

    D(i, j) = min(D(i−1, j−1) + substitution(aᵢ, bⱼ), D(i, j−1) + missing, D(i−1, j) + extra)
"""

from collections.abc import Iterable
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numba import njit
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
    step(_shared)

LONGEST_FORM = 160
"""A form with more symbols at any stage is cut short, and so matches no word."""
_MOST_STAGES = 12
_MOST_SITES = 24
"""Past this many sites with a choice, a derivation takes the first outcome."""
_MOST_DERIVATIONS = 64

Array = NDArray[Any]


class PackedStrings(NamedTuple):
    """Strings end to end. String i is `symbols[starts[i]:starts[i + 1]]`."""

    symbols: Array
    starts: Array


def packed(strings: Iterable[bytes]) -> PackedStrings:
    listed = list(strings)
    starts = np.fromiter(accumulate(map(len, listed), initial=0), np.int64, len(listed) + 1)
    return PackedStrings(np.frombuffer(b"".join(listed), np.uint8), starts)


class DerivationScratch(NamedTuple):
    """The arrays in which a derivation is worked out, since kernels allocate nothing."""

    forms: Array
    """The form before each rule, then after the last, then on the surface with no boundaries."""
    lengths: Array
    rights: Array
    """The state of the current rule's right context after each symbol."""
    choices_made: Array
    """For each site with a choice: the outcome taken, and how many there are."""
    edits: Array
    """The cost of substituting one symbol for another. `NOTHING` stands for a gap."""
    row: Array
    """One row of the table D."""


def new_scratch(edits: Array) -> DerivationScratch:
    forms, lengths = (
        np.zeros((_MOST_STAGES, LONGEST_FORM), np.uint8),
        np.zeros(_MOST_STAGES, np.int64),
    )
    rights, choices_made = np.zeros(LONGEST_FORM, np.int64), np.zeros((_MOST_SITES, 2), np.int64)
    return DerivationScratch(
        forms, lengths, rights, choices_made, edits, np.zeros(LONGEST_FORM + 1)
    )


# A step cannot return a view, so this one is inlined by numba itself.
@njit(inline="always")
def string(strings: PackedStrings, index: int) -> Array:
    return strings.symbols[strings.starts[index] : strings.starts[index + 1]]


@step
def write_underlying(scratch: DerivationScratch, at: int, symbols: Array) -> int:
    """Write symbols into the underlying form from `at` on, and return where it now ends."""
    for symbol in symbols:
        scratch.forms[0, at] = symbol
        at = min(at + 1, LONGEST_FORM - 1)
    scratch.forms[0, at] = WORD_END
    scratch.lengths[0] = at + 1
    return at


@step
def derive(scratch: DerivationScratch, rules: Array, decided: int) -> tuple[int, float, int]:
    """Apply the rules, taking the first `decided` choices from `scratch.choices_made`.

    Return the length of the surface form, the bits spent on choices, and the number of choices.
    """
    choices, n_derivations = 0, 1
    for stage in range(len(rules)):
        rule, form, output = rules[stage], scratch.forms[stage], scratch.forms[stage + 1]
        look_ahead(rule, form, scratch.lengths[stage], scratch.rights)
        left, written = at_edge(rule[LEFT]), 0
        for at in range(scratch.lengths[stage]):
            count = outcomes_at(rule, left, signed(form[at]), scratch.rights[at])
            pick = min(count, 1) - 1
            if count > 1 and choices < _MOST_SITES:
                pick = scratch.choices_made[choices, 0] if choices < decided else 0
                scratch.choices_made[choices, 0], scratch.choices_made[choices, 1] = pick, count
                choices, n_derivations = choices + 1, n_derivations * count
            inserted, symbol, left = write(rule, left, signed(form[at]), pick)
            written = min(written, LONGEST_FORM - 2)
            output[written] = inserted
            written += inserted != NOTHING
            output[written] = symbol
            written += symbol != NOTHING
        scratch.lengths[stage + 1] = written
    surface, length = scratch.forms[len(rules) + 1], 0
    for symbol in scratch.forms[len(rules), : scratch.lengths[len(rules)]]:
        surface[length] = symbol
        length += symbol >= FIRST_SEGMENT
    return length, np.log2(n_derivations) if n_derivations > 1 else 0.0, choices


@step
def next_choices(scratch: DerivationScratch, choices: int, tried: int) -> int:
    """Advance the choices like an odometer. Return how many are decided, or 0 after the last."""
    while (
        choices and scratch.choices_made[choices - 1, 0] + 1 == scratch.choices_made[choices - 1, 1]
    ):
        choices -= 1
    if choices:
        scratch.choices_made[choices - 1, 0] += 1
    return choices if tried < _MOST_DERIVATIONS else 0


@step
def edit_distance(scratch: DerivationScratch, derived: Array, word: Array) -> float:
    """Return D, computed only between the two strings' common prefix and common suffix."""
    start, made_end, word_end = 0, len(derived), len(word)
    while start < min(made_end, word_end) and derived[start] == word[start]:
        start += 1
    while start < min(made_end, word_end) and derived[made_end - 1] == word[word_end - 1]:
        made_end, word_end = made_end - 1, word_end - 1
    row, missing, extra = (
        scratch.row,
        scratch.edits[NOTHING, FIRST_SEGMENT],
        scratch.edits[FIRST_SEGMENT, NOTHING],
    )
    for at in range(start, word_end + 1):
        row[at] = (at - start) * missing
    for symbol in derived[start:made_end]:
        diagonal = row[start]
        row[start] += extra
        for at in range(start, word_end):
            best = min(
                diagonal + scratch.edits[symbol, word[at]], row[at] + missing, row[at + 1] + extra
            )
            diagonal, row[at + 1] = row[at + 1], best
    return row[word_end]  # type: ignore[no-any-return]


@step
def closest_derivation(
    scratch: DerivationScratch, rules: Array, word: Array
) -> tuple[float, float, int]:
    """Return the distance and bits of the closest derivation, and how many were tried."""
    nearest, cheapest, decided, tried = np.inf, 0.0, 0, 0
    while decided or not tried:
        length, bits, choices = derive(scratch, rules, decided)
        edits = edit_distance(scratch, scratch.forms[len(rules) + 1, :length], word)
        if edits < nearest or (edits == nearest and bits < cheapest):
            nearest, cheapest = edits, bits
        tried += 1
        decided = next_choices(scratch, choices, tried)
    return nearest, cheapest, tried
