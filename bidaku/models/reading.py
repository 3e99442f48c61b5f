"""What a learner's kernel returns: its reading of a corpus, and the state that it ended in."""

import math
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from bidaku.errors import UserError
from bidaku.language.corpus import Corpus, WordEnds
from bidaku.language.segmentation import Units

Columns = Mapping[str, Any]
"""A table, as a sequence of values under each heading. A DataFrame will do."""


class Reading(NamedTuple):
    """What a learner's kernel returns: where it cut each utterance, and how it judged each probe.

    Attributes
    ----------
    ends : array of bool
        For each unit of the corpus, whether a word ends there.
    familiarity : array of float
        For each utterance: from 0 to 1 if it is a probe, NaN if not.
    evidence : array of float
        For each unit, from 0 to 1: how strongly the learner takes a word to end there. Unless the
        kernel gave it with `with_evidence`, it is 1 at `ends` and 0 elsewhere.

    Notes
    -----
    `with_evidence(array)` and `with_state(function)` each return a reading with that added, so a
    kernel can use both, in either order. The function returns what was learned, as a table.

    Examples
    --------
    >>> corpus = bidaku.read_corpus("nursery")
    >>> int(bidaku.Reading.blank(corpus).ends.sum()) == len(corpus)
    True
    """

    ends: WordEnds
    familiarity: NDArray[np.float64]

    @classmethod
    def blank(cls, corpus: Corpus) -> Self:
        """Return a reading to fill in: each utterance is one word, and none is judged."""
        ends = np.zeros(len(corpus.units), np.bool_)
        ends[corpus.offsets[1:] - 1] = True
        return cls(ends, np.full(len(corpus), np.nan))

    @property
    def evidence(self) -> NDArray[np.float64]:
        given = self._extras.evidence
        return np.array(self.ends, float) if given is None else given

    @property
    def is_graded(self) -> bool:
        """Whether `evidence` says more than `ends` does."""
        return self._extras.evidence is not None

    @property
    def learned(self) -> "LearnedState":
        return self._extras.learned

    def with_evidence(self, evidence: NDArray[np.float64]) -> "Reading":
        """Add graded evidence for a boundary after each unit, from 0 to 1."""
        return _extended(self, self._extras._replace(evidence=evidence))

    def with_state(self, table: Callable[[], Columns]) -> "Reading":
        """Add what was learned. `table` is called only if somebody looks at the state."""
        return self.with_learned(LearnedState(table))

    def with_learned(self, learned: "LearnedState") -> "Reading":
        """Add a state that is more than a table: it has a grammar, or can judge new items."""
        return _extended(self, self._extras._replace(learned=learned))

    def part(self, units: Any, utterances: Any) -> "Reading":
        """Return the reading of some utterances, given the indices of them and of their units."""
        part = Reading(self.ends[units], self.familiarity[utterances])
        return part.with_evidence(self.evidence[units]) if self.is_graded else part

    @property
    def _extras(self) -> "_Extras":
        return _Extras()


class Judgment(NamedTuple):
    """How well formed one item is."""

    score: float
    """Higher is better formed. The scale is the learner's own."""
    log_odds: float
    """That the learner's model made the item, and chance did not."""
    reason: str = ""
    """The constraints or patterns that decided the score, if the learner has any."""

    @classmethod
    def of_familiarity(cls, familiarity: float) -> Self:
        with np.errstate(divide="ignore"):
            return cls(familiarity, float(np.log(familiarity) - np.log1p(-familiarity)))

    @property
    def familiarity(self) -> float:
        small = math.exp(-abs(self.log_odds))
        return (1 if self.log_odds > 0 else small) / (1 + small)


class LearnedState(NamedTuple):
    """What a run has learned. Each part is a function, so that it costs nothing until used."""

    table: Callable[[], Columns] = dict
    grammar: Callable[[], str] = str
    """The state as a linguist would write it, if there is such a notation."""
    judge: Callable[[Units], Judgment] | None = None
    """Without this, an item's score is its familiarity as a probe."""
    read_probes: Callable[[Corpus], Reading] | None = None
    """Reads the training corpus with probes added at its end. Without this, the kernel is run
    on that corpus with the same seed, which gives the same answers but repeats the training."""


class _Extras(NamedTuple):
    evidence: NDArray[np.float64] | None = None
    learned: LearnedState = LearnedState()


class _ExtendedReading(Reading):
    """The extras are kept beside the tuple, so that every reading unpacks as a pair."""

    extras: _Extras

    @property
    def _extras(self) -> _Extras:
        return self.extras

    def _replace(self, **changes: Any) -> Reading:  # type: ignore[override]
        return _extended(Reading(*self)._replace(**changes), self.extras)


def _extended(reading: Reading, extras: _Extras) -> Reading:
    extended = _ExtendedReading(*reading)
    extended.extras = extras
    return extended


Kernel = Callable[[Corpus, Any, np.random.Generator], Reading]


def run_guarded(
    kernel: Kernel, name: str, corpus: Corpus, settings: Any, rng: np.random.Generator
) -> Reading:
    """Run a kernel that a user wrote, so that a slip in it cannot pass for a result."""
    # Other learners, and the scores, go on to use the same arrays.
    reading: Any = kernel(deepcopy(corpus), settings, rng)
    if not isinstance(reading, Reading):
        problem = f"return a Reading, not {type(reading).__name__}"
    elif not callable(reading.learned.table):
        raise UserError(f"`{name}` must give `with_state` a function. Put `lambda:` before it.")
    elif np.shape(reading.ends) != corpus.units.shape or not np.isin(reading.ends, (0, 1)).all():
        problem = f"give `ends` a true or false for each of the {len(corpus.units):,} units"
    elif not np.asarray(reading.ends)[corpus.offsets[1:] - 1].all():
        problem = "end a word at the end of each utterance"
    elif np.shape(reading.familiarity) != corpus.probes.shape:
        problem = f"give `familiarity` a number for each of the {len(corpus):,} utterances"
    elif np.shape(reading.evidence) != corpus.units.shape or not _are_shares(reading.evidence):
        problem = (
            f"give `with_evidence` a number from 0 to 1 for each of {len(corpus.units):,} units"
        )
    else:
        checked = Reading(
            np.asarray(reading.ends, np.bool_), np.asarray(reading.familiarity, float)
        )
        if reading.is_graded:
            evidence = np.array(reading.evidence, float)
            evidence[corpus.offsets[1:] - 1] = 1
            checked = checked.with_evidence(evidence)
        return checked.with_learned(reading.learned)
    raise UserError(f"`{name}` must {problem}. Start from `Reading.blank(corpus)`.")


def _are_shares(values: NDArray[np.float64]) -> bool:
    return bool((np.greater_equal(values, 0) & np.less_equal(values, 1)).all())


def require_familiarity(name: str, judged: NDArray[np.float64]) -> None:
    if not _are_shares(judged):
        raise UserError(
            f"`{name}` must give each probe a familiarity from 0 to 1, or declare `judges=False`."
        )


def by_column(headings: Sequence[str], rows: Sequence[Sequence[Any]]) -> Columns:
    return {name: [row[index] for row in rows] for index, name in enumerate(headings)}


def largest_first(column: str, **columns: Any) -> Columns:
    """Return the columns as a table, sorted by one of them. Ties keep their order."""
    order = np.argsort(-np.asarray(columns[column], float), kind="stable").tolist()
    return {name: [values[row] for row in order] for name, values in columns.items()}
