"""Successor variety (Harris 1955): a word ends after a unit that many others can follow."""

from itertools import pairwise

from numpy.random import Generator

from bidaku.models import Corpus, Learner, Options, Reading


class Settings(Options):
    variety: int = 2
    """A boundary follows any unit that has had at least this many different successors."""


def read(corpus: Corpus, settings: Settings, rng: Generator) -> Reading:
    reading = Reading.blank(corpus)
    successors: dict[str, set[str]] = {}
    for index, (start, stop) in enumerate(pairwise(corpus.offsets)):
        pairs = list(pairwise(corpus.alphabet[unit] for unit in corpus.units[start:stop]))
        cuts = [len(successors.get(unit, ())) >= settings.variety for unit, _ in pairs]
        reading.ends[start : stop - 1] = cuts
        if corpus.probes[index]:
            # The share of its pairs that have been heard, and that the learner would not cut.
            heard = [after in successors.get(unit, ()) for unit, after in pairs]
            kept = sum(known and not cut for known, cut in zip(heard, cuts, strict=True))
            reading.familiarity[index] = kept / max(len(pairs), 1)
        else:
            for unit, after in pairs:
                successors.setdefault(unit, set()).add(after)
    return reading.with_state(
        lambda: {"unit": [*successors], "variety": [*map(len, successors.values())]}
    )


LEARNER = Learner(
    "successor-variety", "Successor variety", Settings, read, "variety", (2, 3, 4), random=False
)
