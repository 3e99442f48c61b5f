"""Scores for what somebody typed or said: edit distance, recall, and the entropy of variants."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from bidaku.language.phones import MULTIGRAPHS, dotted, normalise, phones
from bidaku.language.segmentation import Segmentation, Units
from bidaku.language.spelling import bare_words

WORD_BOUNDARY = " "

PRODUCTION_SCORES = {
    "edit_distance": "The fewest segments to insert, delete or replace to make the answer the key. "
    "Where word boundaries count, each is a segment.",
    "normalised_distance": "From 0 to 1: the edit distance over the length of the longer form.",
    "syllable_recall": "The share of the key's syllables that the answer has, in their order.",
    "bigram_recall": "The share of the key's pairs of syllables, within its words, that were "
    "recalled side by side. Empty if it has none.",
    "trigram_recall": "The same for runs of three syllables.",
}
"""The columns that `score_production` fills, with their meanings for the codebook."""
RECALL_SCORES = ("syllable_recall", "bigram_recall", "trigram_recall")
DISTANCE_SCORES = ("edit_distance", "normalised_distance")


class Recall(NamedTuple):
    """The shares of a key's syllables and chunks that were recalled; None if it has none."""

    syllables: float | None
    bigrams: float | None
    trigrams: float | None


class ScoredProduction(NamedTuple):
    correct: bool
    scores: dict[str, float | None]
    """Each of `PRODUCTION_SCORES`."""


def segments(form: str, multigraphs: Iterable[str] = ()) -> Units:
    """Split a form into phones and word boundaries. Dots, stress and voice are left out.

    `multigraphs` are any further letters that spell one phone, such as `sh`.

    >>> segments("ˈtʃa.mi  to")
    ('tʃ', 'a', 'm', 'i', ' ', 't', 'o')
    """
    whole = (*MULTIGRAPHS, *multigraphs)
    # A dot must not part two letters that are one phone without it, or it would count.
    words = (phones(word.replace(".", ""), whole) for word in bare_words(form))
    return tuple(each for word in words if word for each in (WORD_BOUNDARY, *word))[1:]


def edit_distance(first: str, second: str, *, normalised: bool = False) -> float:
    """Return the Levenshtein distance between two forms, in segments.

    Parameters
    ----------
    first, second : str
        IPA or plain letters. A phone is one segment, with its diacritics, and so is a word
        boundary. Dots and stress marks do not count.
    normalised : bool
        Whether to divide by the length of the longer form, for a number from 0 to 1.

    Returns
    -------
    int or float
        The fewest insertions, deletions and replacements.

    Examples
    --------
    >>> bidaku.edit_distance("tʃa.mi", "kami")
    1
    >>> bidaku.edit_distance("tʃa.mi", "kami", normalised=True)
    0.25
    """
    # It would add 4 MB to every web worker, whatever its studies.
    from rapidfuzz.distance import Levenshtein

    measure = Levenshtein.normalized_distance if normalised else Levenshtein.distance
    return measure(segments(first), segments(second))


def syllabified(form: str) -> Segmentation:
    """Return a form's syllables and words. A form with no dots is cut by its vowels.

    >>> str(syllabified("kampito lu"))
    'kam.pi.to lu'
    """
    words = bare_words(form)
    if not any("." in word for word in words):
        words = [*map(dotted, words)]
    written = " ".join(".".join(filter(None, word.split("."))) for word in words)
    return Segmentation.parse(written) if written.strip() else Segmentation(())


def recall(said: str, key: str, multigraphs: Iterable[str] = ()) -> Recall:
    """Score serial recall in syllables and chunks, after Isbilen et al. (2020).

    What was said is aligned with the key so that the most syllables match in order, whatever its
    own dots and spaces. So one omission costs one syllable, and not all that follow. A chunk is
    recalled if its syllables are, with nothing between them. Chunks lie within the key's words,
    unless every word is one syllable.

    >>> recall("kibudu tobi", "ki.bu.du la.to.bi")
    Recall(syllables=0.8333333333333334, bigrams=0.75, trigrams=0.5)
    """
    multigraphs, target = tuple(multigraphs), syllabified(key)
    count = len(target.units)
    cuts = set(target.cuts) if len(target.cuts) < count - 1 else set()
    syllables = [segments(each, multigraphs) for each in target.units]
    joined = "".join(said.split())
    starts = _aligned(segments(joined, multigraphs), syllables, cuts)
    if "".join(segments(joined)) == "".join(target.units):
        # Letters on either side of one of the key's dots may be read as one phone without it.
        starts = [sum(map(len, syllables[:index])) for index in range(count)]

    def is_recalled(chunk: range) -> bool:
        return all(starts[index] >= 0 for index in chunk) and all(
            starts[a] + len(syllables[a]) == starts[b] for a, b in pairwise(chunk)
        )

    def share(length: int) -> float | None:
        chunks = (range(first, first + length) for first in range(count - length + 1))
        found = [is_recalled(chunk) for chunk in chunks if cuts.isdisjoint(chunk[1:])]
        return sum(found) / len(found) if found else None

    return Recall(share(1), share(2), share(3))


def _aligned(said: Units, syllables: Sequence[Units], cuts: set[int]) -> list[int]:
    """Return where each syllable starts in `said`, or -1.

    Of the alignments with the most syllables, this is one with the most neighbours side by side.
    """
    count, length = len(syllables), len(said)
    # The best score of syllables[i:] in said[j:]; and the same, given that i starts at j.
    best = [[0] * (length + 1) for _ in range(count + 1)]
    anchored: list[dict[int, int]] = [{} for _ in range(count + 1)]

    def linked(i: int, j: int) -> int:
        return anchored[i][j] + (i not in cuts) if j in anchored[i] else -1

    for i, syllable in reversed(list(enumerate(syllables))):
        for j in reversed(range(length)):
            if said[j : (end := j + len(syllable))] == syllable:
                anchored[i][j] = count + max(best[i + 1][end], linked(i + 1, end))
            best[i][j] = max(best[i + 1][j], best[i][j + 1], anchored[i].get(j, 0))
    starts, i, j, is_linked = [-1] * count, 0, 0, False
    while i < count and j < length:
        if is_linked or anchored[i].get(j) == best[i][j]:
            starts[i], i, j = j, i + 1, j + len(syllables[i])
            is_linked = linked(i, j) >= best[i][j]
        elif best[i][j + 1] == best[i][j]:
            j += 1
        else:
            i += 1
    return starts


def entropy(variants: Iterable[Hashable], contexts: Iterable[Hashable] | None = None) -> float:
    """Return the entropy of the variants in bits: H(V), or with each one's context, H(V | C).

    >>> entropy(["zef", "nuk", "zef", "nuk"])
    1.0
    >>> entropy(["zef", "nuk", "zef", "nuk"], contexts=["cow", "pig", "cow", "pig"])
    0.0
    """
    variants = list(variants)
    contexts = [None] * len(variants) if contexts is None else list(contexts)
    totals, joint = Counter(contexts), Counter(zip(contexts, variants, strict=True))
    bits = sum(n * math.log2(totals[context] / n) for (context, _), n in joint.items())
    return bits / len(variants) if variants else math.nan


def comparable(said: str, key: str, word_boundaries: bool | None = None) -> tuple[str, str]:
    """Return both without what does not count, so that a right answer equals its key.

    Dots and stress never count, nor case unless the key has capitals. By default word boundaries
    count if the key has any: a single word may be written syllable by syllable.
    """
    given, wanted = (
        [word for each in bare_words(form) if (word := each.replace(".", ""))]
        for form in (said, key)
    )
    joint = WORD_BOUNDARY * (len(wanted) > 1 if word_boundaries is None else word_boundaries)
    said, key = joint.join(given), joint.join(wanted)
    return normalise(said.lower()) if key.islower() else said, key


def score_production(
    said: str,
    key: str | Sequence[str],
    *,
    word_boundaries: bool | None = None,
    multigraphs: Iterable[str] = (),
) -> ScoredProduction:
    """Score what was typed, or a transcription of what was said, against the right answer.

    Parameters
    ----------
    said : str
        The production. Its dots and stress marks do not count, nor its case unless the key has
        capitals.
    key : str or list of str
        The right answer, or several ways to write it, of which the closest is used.
    word_boundaries : bool, optional
        Whether spaces count towards `correct` and the distances. By default they do if the key
        has several words.
    multigraphs : list of str, optional
        Letters that spell one phone, such as `sh`.

    Returns
    -------
    ScoredProduction
        `correct`, and `scores`: the edit distance, raw and normalised, and the recall of
        syllables, bigrams and trigrams.

    Examples
    --------
    >>> scored = bidaku.score_production("ka kito", "ka.ki to")
    >>> scored.correct, scored.scores["edit_distance"], scored.scores["syllable_recall"]
    (False, 2, 1.0)
    """
    from rapidfuzz.distance import Levenshtein

    multigraphs = tuple(multigraphs)

    def compared(accepted: str) -> tuple[int, bool, float, str, str]:
        texts = comparable(said, accepted, word_boundaries)
        given, wanted = (segments(each, multigraphs) for each in texts)
        distance = Levenshtein.distance(given, wanted)
        share = distance / max(len(given), len(wanted), 1)
        return distance, "." not in accepted, share, texts[0], accepted

    # Of two that are equally close, one with dots is the surer guide to the syllables.
    distance, _, share, given, closest = min(map(compared, [key] if isinstance(key, str) else key))
    values = (distance, share, *recall(given, closest, multigraphs))
    return ScoredProduction(distance == 0, dict(zip(PRODUCTION_SCORES, values, strict=True)))
