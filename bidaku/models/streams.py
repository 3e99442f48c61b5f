"""Unbroken streams of speech, for the learners that need pauses."""

import numpy as np

from bidaku.language.corpus import Corpus
from bidaku.models.progress import warn_once

LONGEST_WHOLE = 100
"""A longer utterance is a stream."""
_BETWEEN_PAUSES = 50
_FEW_UTTERANCES = 20


def with_pauses(corpus: Corpus, rng: np.random.Generator) -> Corpus:
    """Break each training stream at random places, which say nothing about its words.

    Each training unit has its own draw, so neither probes nor later input move a pause. `rng` is
    left where it was.
    """
    is_stream = (corpus.lengths > LONGEST_WHOLE) & ~corpus.probes
    if not is_stream.any():
        return corpus
    heard = np.flatnonzero(~corpus.probes.repeat(corpus.lengths))
    pauses = np.zeros(len(corpus.units), np.bool_)
    pauses[heard] = rng.spawn(1)[0].random(len(heard)) < 1 / _BETWEEN_PAUSES
    return corpus.divided(pauses & is_stream.repeat(corpus.lengths))


def warn_of_streams(name: str, corpus: Corpus) -> None:
    """Say so if a learner that needs pauses is given nothing but a few streams."""
    lengths = corpus.lengths[~corpus.probes]
    if 0 < len(lengths) < _FEW_UTTERANCES and lengths.min() > LONGEST_WHOLE:
        warn_once(
            f"`{name}` learns only at pauses, so it will find no words in an unbroken stream. "
            "Divide the stream into utterances, or use another learner, such as `parser` or `tp`."
        )
