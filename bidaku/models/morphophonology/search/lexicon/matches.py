"""Finds the words that each candidate morpheme would derive, with the other slots held fixed.

A frame is one choice of morphemes from the other slots. A candidate matches a word if the rules
derive that word, exactly or within some edits, from the candidate in some frame.
"""

from typing import NamedTuple

import numpy as np

from bidaku.models.compiled import kernel, signed, step
from bidaku.models.morphophonology.search.encoding.derivations import (
    Array,
    DerivationScratch,
    PackedStrings,
    derive,
    edit_distance,
    next_choices,
    string,
    write_underlying,
)
from bidaku.models.morphophonology.search.encoding.word_index import WordIndex, bucket_of, hash_keys


class Frames(NamedTuple):
    """What can surround the slot. Frame `f` is left `f // len(rights)`, right `f % len(rights)`."""

    lefts: PackedStrings
    rights: PackedStrings
    words: Array
    starts: Array
    """Where each group of `words` starts: first those with no exact parse, then each frame's."""


class Matches(NamedTuple):
    """A row for each match. A candidate's rows lie between its start and the next."""

    starts: Array
    word: Array
    frame: Array
    edits: Array
    bits: Array


@step
def _popcount(bits: int) -> int:
    count = 0
    while bits:
        bits &= bits - 1
        count += 1
    return count


@step
def _nearest(
    scratch: DerivationScratch,
    index: WordIndex,
    derived: Array,
    radius: float,
    frames: Frames,
    frame: int,
    match_of: Array,
    first: int,
) -> tuple[int, float]:
    """Return the closest word within the radius, or -1, and its distance.

    Words that this candidate or another frame already derives are skipped. So are most others, by
    their keys, since an edit alters at most one symbol and two adjacent pairs.
    """
    _, singles, pairs = hash_keys(derived)
    nearest, most = -1, signed(radius + 0.5)
    for group in (frame + 1, 0):
        for word in frames.words[frames.starts[group] : frames.starts[group + 1]]:
            theirs = index.keys[1, word]
            if max(_popcount(singles & ~theirs), _popcount(theirs & ~singles)) > most:
                continue
            if _popcount(pairs & ~index.keys[2, word]) > 2 * most or match_of[word] >= first:
                continue
            edits = edit_distance(scratch, derived, string(index.words, word))
            if edits < radius:
                nearest, radius, most = word, edits, signed(edits + 0.5)
    return nearest, radius


@kernel
def find_matches(
    scratch: DerivationScratch,
    rules: Array,
    index: WordIndex,
    frames: Frames,
    candidates: PackedStrings,
    in_use: int,
    radius: float,
    has_variants: bool,
    matches: Matches,
    match_of: Array,
    matched: Array,
) -> None:
    """Put each candidate in each frame, and write the matches.

    A candidate matches the words that it derives exactly. Then it matches the nearest word within
    the radius, in each frame that derived none, or in every frame if `has_variants`. Any candidate
    after the first `in_use` is abandoned if it seldom fits.
    """
    count, rights = 0, len(frames.rights.starts) - 1
    for candidate in range(len(candidates.starts) - 1):
        first = matches.starts[candidate] = count
        for is_exact in (True, False):
            misses = 0
            for frame in range(len(matched)):
                is_hopeless = candidate >= in_use and misses >= 4 * (count - first)
                if not is_exact and (radius == 0 or is_hopeless):
                    break
                if not is_exact and matched[frame] and not has_variants:
                    continue
                end = write_underlying(scratch, 0, string(frames.lefts, frame // rights))
                end = write_underlying(scratch, end, string(candidates, candidate))
                write_underlying(scratch, end, string(frames.rights, frame % rights))
                matched[frame], decided, tried = False, 0, 0
                while decided or not tried:
                    length, bits, choices = derive(scratch, rules, decided)
                    derived, tried = scratch.forms[len(rules) + 1, :length], tried + 1
                    if is_exact:
                        word, edits = index.buckets[bucket_of(index, hash_keys(derived)[0])], 0.0
                        decided = next_choices(scratch, choices, tried)
                    else:
                        word, edits = _nearest(
                            scratch, index, derived, radius, frames, frame, match_of, first
                        )
                        misses += word < 0
                    if word < 0 or count == len(matches.word):
                        continue
                    matched[frame] = True
                    if match_of[word] < first:
                        match_of[word], matches.bits[count] = count, np.inf
                        count += 1
                    at = match_of[word]
                    if bits < matches.bits[at]:
                        matches.word[at], matches.frame[at] = word, frame
                        matches.edits[at], matches.bits[at] = edits, bits
    matches.starts[len(candidates.starts) - 1] = count
