"""Guesses, in compiled code, at an edit that would bring a derivation nearer to its word.

An edit is three values: how many segments precede it, whether it removes the next segment, and
which segment it adds, if any.
"""

from bidaku.language.rewriting import FIRST_SEGMENT, NOTHING
from bidaku.models.compiled import signed, step
from bidaku.models.morphophonology.search.annealing.rule_moves import random_below
from bidaku.models.morphophonology.search.encoding.derivations import (
    Array,
    DerivationScratch,
    derive,
)
from bidaku.models.random_stream import Stream, uniform

_RANDOM_CHOICES = 4


@step
def guess_repair(
    scratch: DerivationScratch, rules: Array, rank: int, word: Array, stream: Stream
) -> tuple[int, bool, int]:
    """Return an edit of the form before rule `rank`, at the word's first or last error.

    Its position is -1 if the guess fails.
    """
    for site in range(_RANDOM_CHOICES):
        scratch.choices_made[site, 0] = random_below(stream, 2)
    length, _, _ = derive(scratch, rules, _RANDOM_CHOICES)
    surface, segments = scratch.forms[len(rules) + 1], 0
    for at in range(scratch.lengths[rank]):
        segments += scratch.forms[rank, at] >= FIRST_SEGMENT
    excess = length - len(word) if uniform(stream) < 0.6 else random_below(stream, 3) - 1
    removes, adds, same, most = excess >= 0, excess <= 0, 0, min(length, len(word))
    if uniform(stream) < 0.5:
        while same < most and surface[same] == word[same]:
            same += 1
        at = wanted = same
    else:
        while same < most and surface[length - 1 - same] == word[len(word) - 1 - same]:
            same += 1
        at, wanted = segments - same - removes, len(word) - same - 1
    # Later rules may have shifted the error.
    if uniform(stream) < 0.25:
        at += 2 * random_below(stream, 2) - 1
    if at + removes > segments or (adds and not 0 <= wanted < len(word)):
        return -1, False, NOTHING
    return at, removes, signed(word[wanted]) if adds else NOTHING


@step
def place_in(form: Array, segments: int, removes: bool, stream: Stream) -> int:
    """Return an edit's index among the symbols. An insertion takes either side of a boundary."""
    at = 0
    while at < len(form) - 1:
        is_segment = form[at] >= FIRST_SEGMENT
        if not segments and (is_segment or (not removes and uniform(stream) < 0.5)):
            break
        at, segments = at + 1, segments - is_segment
    return at
