"""Scores of a segmentation against the true one (Brent, 1999; Goldwater, Griffiths & Johnson,
2009).

    precision = hits / proposed      recall = hits / gold      F = 2 × hits / (proposed + gold)

They count three things. A word token is a hit if both its edges are true boundaries and no true
boundary lies between them. A boundary is a hit if it is in the true segmentation; the edges of an
utterance do not count. A word type is a hit if it is in the true lexicon.
"""

from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from bidaku.errors import UserError
from bidaku.language.corpus import Corpus, WordEnds, word_keys
from bidaku.language.segmentation import Segmentation

if TYPE_CHECKING:
    import pandas as pd

Counts = NDArray[np.int64]


class MatchCounts(NamedTuple):
    """The word tokens of each utterance."""

    hits: Counts
    proposed: Counts
    gold: Counts

    @property
    def f(self) -> NDArray[np.float64]:
        return np.asarray(2 * self.hits / (self.proposed + self.gold))


class Score(NamedTuple):
    """Each value is from 0 to 1, or None where there is nothing to divide by."""

    precision: float | None
    recall: float | None
    f: float | None

    @classmethod
    def of(cls, hits: int, proposed: int, gold: int) -> Self:
        ratios = (hits, proposed), (hits, gold), (2 * hits, proposed + gold)
        return cls(
            *(numerator / denominator if denominator else None for numerator, denominator in ratios)
        )


class CorpusScores(NamedTuple):
    token: Score
    boundary: Score
    """Counts only the boundaries within utterances."""
    lexicon: Score
    boundary_with_edges: Score
    """Also counts both edges of every utterance as hits, like wordseg's `boundary_all`."""

    def to_frame(self) -> "pd.DataFrame":
        """Return a row for each level, with its precision, recall and F."""
        import pandas as pd

        return pd.DataFrame(list(self), list(self._fields), dtype=float)

    def __repr__(self) -> str:
        rows = [("", "precision", "recall", "F")] + [
            (level, *("—" if value is None else f"{value:.3f}" for value in values))
            for level, values in zip(self._fields, self, strict=True)
        ]
        return "\n".join("{:19} {:>9} {:>6} {:>5}".format(*row) for row in rows)

    def _repr_html_(self) -> str:
        return self.to_frame().to_html(float_format="{:.3f}".format, na_rep="—")


class ErrorClasses(NamedTuple):
    """The true word tokens, counted by how they were segmented (Loukatou et al., 2019)."""

    correct: int
    over: int
    """Oversegmented: cut into several words."""
    under: int
    """Undersegmented: joined whole to a neighbour."""
    mis: int
    """Missegmented: in a span that has both wrong and missing boundaries."""


def corpus_scores(corpus: Corpus, proposed: WordEnds) -> CorpusScores:
    """Score a segmentation of a corpus. Counts are summed over its utterances, and divided once.

    Parameters
    ----------
    corpus : Corpus
        One whose words are marked.
    proposed : array of bool
        For each unit, whether a word ends there: a trained model's `ends`.

    Returns
    -------
    CorpusScores
        Precision, recall and F for word tokens, boundaries and word types.

    References
    ----------
    Goldwater, Griffiths & Johnson (2009). A Bayesian framework for word segmentation.

    Examples
    --------
    >>> corpus = bidaku.read_corpus("nursery")
    >>> bidaku.corpus_scores(corpus, corpus.gold).token.f
    1.0
    """
    gold = _gold(corpus, proposed)
    shared, found, true, tokens = (
        int(np.count_nonzero(flags))
        for flags in (proposed & gold, proposed, gold, _token_hits(proposed, gold))
    )
    found_types, true_types = (set(word_keys(corpus, ends)) for ends in (proposed, gold))
    return CorpusScores(
        Score.of(tokens, found, true),
        Score.of(*(count - len(corpus) for count in (shared, found, true))),
        Score.of(len(found_types & true_types), len(found_types), len(true_types)),
        Score.of(*(count + len(corpus) for count in (shared, found, true))),
    )


def error_classes(corpus: Corpus, proposed: WordEnds) -> ErrorClasses:
    """Class each true word by the span between correct boundaries in which it lies."""
    gold = _gold(corpus, proposed)
    shared = proposed & gold
    true, found = (np.diff(np.flatnonzero(shared[ends]), prepend=-1) for ends in (gold, proposed))
    counts = np.bincount(2 * (true > 1) + (found > 1), true, minlength=4)
    return ErrorClasses(*map(int, counts))


def token_tally(proposed: WordEnds, gold: WordEnds, offsets: Counts) -> MatchCounts:
    flags = _token_hits(proposed, gold), proposed, gold
    return MatchCounts(*(np.add.reduceat(each, offsets[:-1], dtype=np.int64) for each in flags))


def score(proposed: Segmentation, gold: Segmentation) -> dict[str, float | None]:
    """Return one utterance's six scores, `token_precision` to `boundary_f`, or None for 0/0."""
    if proposed.units != gold.units:
        raise ValueError(f"“{proposed}” is not a segmentation of “{gold}”.")
    # Every saved answer waits for this, and numpy would take ten times as long over so few units.
    levels: dict[str, list[set[object]]] = {
        "token": [set(pairwise((0, *each.cuts, len(each.units)))) for each in (proposed, gold)],
        "boundary": [set(each.cuts) for each in (proposed, gold)],
    }
    return {
        f"{level}_{measure}": value
        for level, (found, true) in levels.items()
        for measure, value in Score.of(len(found & true), len(found), len(true))._asdict().items()
    }


def _gold(corpus: Corpus, proposed: WordEnds) -> WordEnds:
    if corpus.gold is None:
        raise UserError("This corpus cannot be scored: its word boundaries are not marked.")
    if proposed.shape != corpus.units.shape or not proposed[corpus.offsets[1:] - 1].all():
        raise ValueError("There must be a flag for each unit, true at each utterance's end.")
    return corpus.gold


def _token_hits(proposed: WordEnds, gold: WordEnds) -> WordEnds:
    """Flag the last unit of each proposed word that is a true word."""
    either = np.flatnonzero(proposed | gold)
    shared = (proposed & gold)[either]
    hits = np.zeros_like(gold)
    hits[either] = shared & np.concatenate(([True], shared[:-1]))
    return hits
