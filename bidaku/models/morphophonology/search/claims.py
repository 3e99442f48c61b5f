"""Which words would a morpheme account for, given the morphemes of the other slots?"""

from typing import NamedTuple

import numpy as np

from bidaku.models.compiled import kernel, signed, step
from bidaku.models.morphophonology.search.derivations import (
    Array,
    Desk,
    Strings,
    derive,
    distance,
    next_choices,
    put,
    string,
)


class WordIndex(NamedTuple):
    words: Strings
    keys: Array
    """For each word: a hash, a bit for each of its symbols, and one for each adjacent pair."""
    buckets: Array
    """A hash table of the words' numbers, with -1 for none."""


class Frames(NamedTuple):
    """What can surround the slot. Frame `f` is left `f // len(rights)`, right `f % len(rights)`."""

    lefts: Strings
    rights: Strings
    words: Array
    starts: Array
    """Of groups of `words`: those not now made exactly, then those made in each frame."""


class Claims(NamedTuple):
    """Each candidate's claims lie between its start and the next."""

    starts: Array
    word: Array
    frame: Array
    edits: Array
    bits: Array


def word_index(words: Strings) -> WordIndex:
    count = len(words.starts) - 1
    buckets = np.full(4 << count.bit_length(), -1)
    index = WordIndex(words, np.zeros((3, count), np.int64), buckets)
    _fill(index)
    return index


@kernel
def _fill(index: WordIndex) -> None:
    for word in range(index.keys.shape[1]):
        key, index.keys[1, word], index.keys[2, word] = _keys(string(index.words, word))
        index.keys[0, word] = key
        index.buckets[_bucket(index, key)] = word


@step
def _keys(symbols: Array) -> tuple[int, int, int]:
    key, singles, pairs, last = 1, 0, 0, 0
    for each in symbols:
        symbol = signed(each)
        key = (key ^ symbol ^ key >> 29) * 0x2545F4914F6CDD1D
        bit = 1 << (symbol & 63)
        singles |= 1 << (symbol + 32 & 63) if singles & bit else bit
        pairs |= 1 << (last * 11 + symbol & 63)
        last = symbol
    return key, singles, pairs


@step
def _bucket(index: WordIndex, key: int) -> int:
    at = key >> 32 & len(index.buckets) - 1
    while index.buckets[at] >= 0 and index.keys[0, index.buckets[at]] != key:
        at = at + 1 & len(index.buckets) - 1
    return at


@step
def _ones(bits: int) -> int:
    count = 0
    while bits:
        bits &= bits - 1
        count += 1
    return count


@step
def _nearest(
    desk: Desk,
    index: WordIndex,
    made: Array,
    radius: float,
    frames: Frames,
    frame: int,
    claim_of: Array,
    first: int,
) -> tuple[int, float]:
    """The closest word within the radius, or -1. It is not the candidate's, nor another frame's.

    An edit alters at most one symbol and two pairs, which rules out most words at a glance.
    """
    _, singles, pairs = _keys(made)
    nearest, most = -1, signed(radius + 0.5)
    for group in (frame + 1, 0):
        for word in frames.words[frames.starts[group] : frames.starts[group + 1]]:
            theirs = index.keys[1, word]
            if max(_ones(singles & ~theirs), _ones(theirs & ~singles)) > most:
                continue
            if _ones(pairs & ~index.keys[2, word]) > 2 * most or claim_of[word] >= first:
                continue
            edits = distance(desk, made, string(index.words, word))
            if edits < radius:
                nearest, radius, most = word, edits, signed(edits + 0.5)
    return nearest, radius


@kernel
def find_claims(
    desk: Desk,
    rules: Array,
    index: WordIndex,
    frames: Frames,
    candidates: Strings,
    established: int,
    radius: float,
    has_variants: bool,
    claims: Claims,
    claim_of: Array,
    matched: Array,
) -> None:
    """Put each candidate in each frame. It claims the words that it makes exactly; then, in each
    frame that made none, or in all if it `has_variants`, the nearest word within the radius.

    The first `established` candidates are in use. Any other is given up if it seldom fits.
    """
    count, rights = signed(0), len(frames.rights.starts) - 1
    for candidate in range(len(candidates.starts) - 1):
        first = claims.starts[candidate] = count
        for is_exact in (True, False):
            misses = 0
            for frame in range(len(matched)):
                is_hopeless = candidate >= established and misses >= 4 * (count - first)
                if not is_exact and (radius == 0 or is_hopeless):
                    break
                if not is_exact and matched[frame] and not has_variants:
                    continue
                end = put(desk, signed(0), string(frames.lefts, frame // rights))
                end = put(desk, end, string(candidates, candidate))
                put(desk, end, string(frames.rights, frame % rights))
                matched[frame], decided, tried = False, signed(0), signed(0)
                while decided or not tried:
                    length, bits, choices = derive(desk, rules, decided)
                    made, tried = desk.forms[len(rules) + 1, :length], tried + 1
                    if is_exact:
                        word, edits = index.buckets[_bucket(index, _keys(made)[0])], 0.0
                        decided = next_choices(desk, choices, tried)
                    else:
                        word, edits = _nearest(
                            desk, index, made, radius, frames, frame, claim_of, first
                        )
                        misses += word < 0
                    if word < 0 or count == len(claims.word):
                        continue
                    matched[frame] = True
                    if claim_of[word] < first:
                        claim_of[word], claims.bits[count] = count, np.inf
                        count += 1
                    at = claim_of[word]
                    if bits < claims.bits[at]:
                        claims.word[at], claims.frame[at] = word, frame
                        claims.edits[at], claims.bits[at] = edits, bits
    claims.starts[len(candidates.starts) - 1] = count
