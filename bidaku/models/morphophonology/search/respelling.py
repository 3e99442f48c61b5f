"""Random steps from one lexicon to another, in compiled code.

Each moves words from one morpheme to another of its slot, which may be a new copy with one edit.
So one kind of step respells, splits and merges morphemes, and parses a word afresh.
"""

from math import log
from typing import NamedTuple

from bidaku.language.rewriting import MORPHEME_END, NOTHING, WORD_END
from bidaku.models.compiled import signed, step
from bidaku.models.morphophonology.search.derivations import LONGEST, Array, Desk
from bidaku.models.morphophonology.search.revisions import below
from bidaku.models.random_stream import Stream, uniform


class Paradigm(NamedTuple):
    """A chain of slots that is altered in place. Each has spare morphemes, which no word uses."""

    letters: Array
    lengths: Array
    uses: Array
    offsets: Array
    """For each morpheme. A cell's number is the sum of its morphemes' offsets."""
    starts: Array
    """Of each slot's morphemes."""
    sizes: Array
    """How many of them are in use."""
    parses: Array
    cells: Array
    """For each word."""
    crowds: Array
    """How many words each cell holds. Its length is a power of two, and cells wrap around."""
    joint: int
    """1 if rules see the ends of morphemes."""


class Prices(NamedTuple):
    """In edits: an edit is a segment that a word has and its derivation lacks, or the reverse."""

    letters: Array
    """Of each symbol in a morpheme, with that of its end under `NOTHING`."""
    crowding: float
    """Multiplies the natural logarithm of a slot's size."""
    sharing: Array
    """Of joining each number of words in a cell."""
    bits: Array
    """Of a bit that each word spends on the rules' choices."""
    prepaid: Array
    """How many of those bits it has paid for by sharing its cell."""
    symbol: float
    """In a rule."""


@step
def spell(desk: Desk, paradigm: Paradigm, word: int) -> None:
    """Put the word's underlying form on the desk."""
    end = 0
    for morpheme in paradigm.parses[word]:
        for at in range(paradigm.lengths[morpheme]):
            desk.forms[0, end] = paradigm.letters[morpheme, at]
            end = min(end + 1, LONGEST - 2)
        desk.forms[0, end] = MORPHEME_END
        end = min(end + paradigm.joint, LONGEST - 2)
    desk.forms[0, end], desk.lengths[0] = WORD_END, end + 1


@step
def listing(paradigm: Paradigm, prices: Prices, slot: int, morpheme: int) -> float:
    """What the morpheme adds to the price of the others that are in use."""
    others = paradigm.sizes[slot] - (paradigm.uses[morpheme] > 0)
    price: float = prices.letters[NOTHING] + prices.crowding * log(1 + 1 / max(others, 1))
    for at in range(paradigm.lengths[morpheme]):
        price += prices.letters[paradigm.letters[morpheme, at]]
    return price


@step
def move(paradigm: Paradigm, prices: Prices, word: int, slot: int, new: int) -> float:
    """Give the word another morpheme. Returns what that adds to the price of the paradigm."""
    old, wrap = paradigm.parses[word, slot], len(paradigm.crowds) - 1
    rise = 0.0
    for morpheme, way in ((signed(new), 1), (old, -1)):
        if paradigm.uses[morpheme] == (way < 0):
            rise += way * listing(paradigm, prices, slot, morpheme)
            paradigm.sizes[slot] += way
        paradigm.uses[morpheme] += way
    was = paradigm.cells[word]
    cell = was + paradigm.offsets[new] - paradigm.offsets[old] & wrap
    paradigm.crowds[was] -= 1
    rise += prices.sharing[paradigm.crowds[cell]] - prices.sharing[paradigm.crowds[was]]
    paradigm.crowds[cell] += 1
    paradigm.parses[word, slot], paradigm.cells[word] = new, cell
    return float(rise)


@step
def edited_copy(
    paradigm: Paradigm, word: int, edit: tuple[int, bool, int], stream: Stream
) -> tuple[int, int]:
    """Edit the word's underlying form, in a spare morpheme. Returns its slot and it, or -1."""
    slot, parse, (at, removes, new) = 0, paradigm.parses[word], edit
    while slot < len(parse) - 1:
        length = paradigm.lengths[parse[slot]]
        if at < length or (at == length and not removes and uniform(stream) < 0.5):
            break
        slot, at = slot + 1, at - length
    old, spare, adds = parse[slot], paradigm.starts[slot], new != NOTHING
    while spare < paradigm.starts[slot + 1] and paradigm.uses[spare]:
        spare += 1
    length = paradigm.lengths[old] + adds - removes
    if spare == paradigm.starts[slot + 1] or length >= paradigm.letters.shape[1]:
        return slot, -1
    if at + removes > paradigm.lengths[old] or (removes and paradigm.letters[old, at] == new):
        return slot, -1
    for each in range(length):
        source = each if each < at else each + removes - adds
        is_new = adds and each == at
        paradigm.letters[spare, each] = new if is_new else signed(paradigm.letters[old, source])
    paradigm.lengths[spare] = length
    return slot, spare


@step
def other_morpheme(paradigm: Paradigm, word: int, stream: Stream) -> tuple[int, int]:
    """One in use that the word does not have, with its slot; or -1."""
    other, slot = below(stream, len(paradigm.uses)), 0
    while other >= paradigm.starts[slot + 1]:
        slot += 1
    return slot, other if paradigm.uses[other] and other != paradigm.parses[word, slot] else -1
