"""How a batch learner takes a study: it is trained again and again, on past utterances only."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from bidaku.language.corpus import Corpus, ranges
from bidaku.models.progress import watching
from bidaku.models.reading import Reading

Learn = Callable[[Corpus, np.random.Generator], Reading]

GROWTH = 1.05
"""Training utterances are segmented by a model that is retrained whenever what has been heard
has grown by this factor. That keeps a long study's cost linear in its length."""


def read_in_order(
    learn: Learn, corpus: Corpus, rng: np.random.Generator, unsegmented: int
) -> Reading:
    """Show each utterance as a probe. A real probe is judged on all the training before it.

    The first `unsegmented` training utterances are only learned from.
    """
    reading, entropy = Reading.blank(corpus), rng.bit_generator.random_raw()
    training, evidence, is_graded = np.flatnonzero(~corpus.probes), reading.evidence, False
    lengths = np.diff(corpus.offsets)
    for heard, asked in _rounds(corpus.probes, unsegmented):
        shown = np.concatenate((training[:heard], asked))
        part = corpus.select(shown, np.arange(len(shown)) >= heard)
        # Seeded by what was heard, so that asking questions changes no later answer.
        with watching(None):
            found = learn(part, np.random.default_rng([entropy, heard]))
        units, own = ranges(corpus.offsets[asked], lengths[asked]), slice(part.offsets[heard], None)
        reading.ends[units], evidence[units] = found.ends[own], found.evidence[own]
        reading.familiarity[asked] = np.where(
            corpus.probes[asked], found.familiarity[heard:], np.nan
        )
        is_graded |= found.is_graded
    return reading.with_evidence(evidence) if is_graded else reading


def read_training_first(learn: Learn, corpus: Corpus, rng: np.random.Generator) -> Reading:
    """Learn from all the training utterances, wherever they stand among the probes."""
    order = np.argsort(corpus.probes, kind="stable")
    if (order == np.arange(len(corpus))).all():
        return learn(corpus, rng)
    units = np.argsort(corpus.probes.repeat(np.diff(corpus.offsets)), kind="stable")
    found = learn(corpus.select(order, corpus.probes[order]), rng)
    return found.part(np.argsort(units), np.argsort(order))


def _rounds(probes: NDArray[np.bool_], unsegmented: int) -> Iterator[tuple[int, NDArray[np.int64]]]:
    """Yield how many training utterances to learn from, and the utterances to ask about then."""
    heard = np.cumsum(~probes)
    for count in np.unique(heard[probes]).tolist():
        yield count, np.flatnonzero(probes & (heard == count))
    training, count = np.flatnonzero(~probes), unsegmented
    while count < len(training):
        following = max(count + 1, int(count * GROWTH))
        yield count, training[count:following]
        count = following
