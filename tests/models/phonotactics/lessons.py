"""Words to learn from."""

from random import Random

# Linzen & Gallagher (2014), Table 1.
ATTESTED = ["pp", "ʃʃ", "gg", "nn", "ks", "mʤ", "ʤk", "sm"]
PROBES = ["pipu", "kisu", "keku", "pina"]
"""Attested identical, attested arbitrary, new identical, new arbitrary."""


def identity_lesson(exposures):
    return {f"{first}a{second}i": exposures for first, second in ATTESTED}


def random_words(seed, segments, count, lengths=(1, 2, 3, 4)):
    """Each word as its segments, with a count. Earlier segments are commoner."""
    rng, weights = Random(seed), [1 / rank for rank in range(1, len(segments) + 1)]
    drawn = (tuple(rng.choices(segments, weights, k=rng.choice(lengths))) for _ in range(count))
    return {word: rng.randint(1, 4) for word in drawn}
