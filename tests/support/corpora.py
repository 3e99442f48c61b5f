"""Small corpora, written in place."""

import random

from bidaku.language.corpus import Corpus
from bidaku.language.segmentation import Segmentation

WORDS = ("kataba", "kutib", "darasa", "bafa", "malik", "fi", "a", "tadim")


def corpus_of(*lines):
    """Each letter is a unit."""
    dotted = (" ".join(map(".".join, line.split())) for line in lines)
    return Corpus.of_segmented(list(map(Segmentation.parse, dotted)))


def sentences(count=60, seed=0, words=WORDS):
    rng = random.Random(seed)
    return [" ".join(rng.choices(words, k=rng.randint(1, 4))) for _ in range(count)]
