"""The morphemes worth trying in a slot."""

from collections import Counter
from collections.abc import Collection, Iterator
from random import Random
from typing import TypeVar

from bidaku.language.rewriting import NOTHING
from bidaku.models.morphophonology.search.task import Analysis, Task

T = TypeVar("T")
_MOST_LEFTOVERS = 150


def candidates(
    task: Task,
    analysis: Analysis,
    slot: int,
    lefts: Collection[bytes],
    rights: Collection[bytes],
    rng: Random,
) -> list[bytes]:
    """The slot's own morphemes first. `lefts` and `rights` are the other slots' strings."""
    morphemes, own = analysis.morphemes(), analysis.slots[slot]
    heads, tails = ({each.replace(task.joint, b"") for each in side} for side in (lefts, rights))
    found = dict.fromkeys(own)
    exact = [word for word in morphemes if not analysis.edits[word]]
    rough = [word for word in morphemes if analysis.edits[word]]
    leftovers = [word for word in range(len(task.words)) if word not in morphemes]
    for word in (*rough, *_some(exact, 2 * len(own) + 10, rng)):
        parts = morphemes[word]
        for allomorph in _allomorphs(task.words[word], parts, slot):
            if allomorph not in found:
                found |= dict.fromkeys([allomorph, *_blends(parts[slot], allomorph)])
    cuts: Counter[bytes] = Counter()
    head_lengths, tail_lengths = ({*map(len, side)} for side in (heads, tails))
    for word in (*leftovers, *_some(exact, 20, rng)):
        text = task.words[word]
        starts = [at for at in head_lengths if text[:at] in heads]
        ends = [
            len(text) - n for n in tail_lengths if n <= len(text) and text[len(text) - n :] in tails
        ]
        residues = [text[start:end] for start in starts for end in ends if start <= end]
        found |= dict.fromkeys(residues)
        if analysis.rules and word not in morphemes:
            # A rule may have altered the neighbours, so that they are not found in the word.
            cuts.update(text[start : len(text) - n] for start in starts for n in tail_lengths)
            cuts.update(text[start:end] for start in head_lengths for end in ends)
    found |= dict.fromkeys(cut for cut, _ in cuts.most_common(_MOST_LEFTOVERS))
    doubtful = (*own, *_some([*found][len(own) :], 30, rng))
    return [
        *found | dict.fromkeys(each for m in doubtful for each in _undone(task, analysis, m, rng))
    ]


def _some(items: list[T], most: int, rng: Random) -> list[T]:
    return items if len(items) <= most else rng.sample(items, most)


def _allomorphs(word: bytes, parts: tuple[bytes, ...], slot: int) -> Iterator[bytes]:
    """The slot's share of the word, whichever morpheme has grown or shrunk."""
    before, after = (sum(map(len, side)) for side in (parts[:slot], parts[slot + 1 :]))
    growth = len(word) - before - len(parts[slot]) - after
    yield word[before : max(len(word) - after, 0)]
    if growth and before and before + growth >= 0:
        yield word[before + growth : max(len(word) - after, 0)]
    if growth and after and after + growth >= 0:
        yield word[before : max(len(word) - after - growth, 0)]


def _blends(one: bytes, other: bytes) -> Iterator[bytes]:
    """An underlying form may never be heard whole, if rules alter it at both ends."""
    for first, second in ((one, other), (other, one)):
        for at in range(1, len(first)):
            yield first[:at] + second[at:]
            if len(first) != len(second):
                yield first[:at] + second[max(len(second) - len(first) + at, 0) :]


def _undone(task: Task, analysis: Analysis, morpheme: bytes, rng: Random) -> Iterator[bytes]:
    """What a rule could have made it from."""
    for rule in analysis.rules:
        outcomes = task.inventory.outcomes(rule.change)
        origins = [
            (new, old)
            for old, news in outcomes.items()
            for new in news
            if rule.source >> old & 1 and new != old
        ]
        everywhere = morpheme
        for new, old in _some(origins, 2, rng) if not rule.change.values else origins:
            restored = bytes([old] * (old != NOTHING))
            if new == NOTHING:
                at = rng.choice([0, len(morpheme), rng.randint(0, len(morpheme))])
                yield morpheme[:at] + restored + morpheme[at:]
            elif new in morpheme:
                everywhere = everywhere.replace(bytes([new]), restored)
                sites = (at for at, symbol in enumerate(morpheme) if symbol == new)
                yield from (morpheme[:at] + restored + morpheme[at + 1 :] for at in sites)
        yield everywhere
