"""Limited attention, capacity and decay, for any learner.

A limit decides only what is remembered of the input. The learner is then run on that and on nothing
else, so it needs no code of its own for them.

    attention   each utterance is taken in with this probability
    capacity    only the last so many units that were taken in are kept
    decay       an utterance is still there after t more units with probability exp(−decay · t)

These are the three kinds of limit that were compared by Frank, Goldwater, Griffiths & Tenenbaum
(2010). Modeling human performance in statistical word segmentation. Cognition, 117, 107–125.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, create_model

from bidaku.language.corpus import Corpus, once_per_corpus, ranges
from bidaku.models.alphabet import utterance_of_each_unit
from bidaku.models.progress import report, watching
from bidaku.models.reading import Reading
from bidaku.models.streams import LONGEST_WHOLE
from bidaku.options import Options

Places = NDArray[np.int64]
ReadAfter = Callable[[Corpus, np.random.Generator, int], Reading]
"""Reads a corpus without any limit. It need not segment the given number of first utterances."""

GRIDS: dict[str, tuple[float, ...]] = {
    "attention": (0.02, 0.04, 0.08, 0.15, 0.3, 0.6, 1),
    "capacity": (25, 50, 100, 200, 400, 800, 1600),
    "decay": (0, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.04),
}
MEAN_STRETCH = 20
"""A stream is attended to, and forgotten, in stretches of about this many units. They end at
random, so that their edges say nothing about words."""


class Limits(Options):
    attention: float = Field(1.0, ge=0, le=1)
    """The share of utterances that it learns from. It misses the others at random."""
    capacity: int | None = Field(None, ge=1)
    """How many of the latest units it remembers. By default, all."""
    decay: float = Field(0.0, ge=0, le=1)
    """The rate at which each utterance is forgotten, for every later unit that is heard."""

    @property
    def are_random(self) -> bool:
        return self.attention < 1 or self.decay > 0

    @property
    def apply(self) -> bool:
        return self.are_random or self.capacity is not None


def limit_names(own: type[Options]) -> dict[str, str]:
    """Return what each limit is called among these settings, which keep their own names."""
    return {name: "limit_" * (name in own.model_fields) + name for name in Limits.model_fields}


class _WithLimits(Options):
    """The second base of a learner's settings once the limits have been added to them."""

    def __reduce__(self) -> tuple[Any, ...]:
        # The class is made on demand, so another process cannot import it.
        return _restored, (type(self).__bases__[0], self.model_fields_set, dict(self))


def _restored(own: type[Options], given: set[str], values: dict[str, Any]) -> Options:
    return with_limits(own).model_construct(given, **values)


@cache
def with_limits(own: type[Options]) -> type[Options]:
    """Return a class with a learner's own settings, and then the limits."""
    fields: dict[str, Any] = {
        called: (Limits.model_fields[name].annotation, Limits.model_fields[name])
        for name, called in limit_names(own).items()
    }
    bases = (_WithLimits,) if own is Options else (own, _WithLimits)
    return create_model(own.__name__, __base__=bases, **fields)


def split_limits(own: type[Options], settings: Options) -> tuple[Options, Limits | None]:
    """Return the learner's own settings, and the limits if any applies."""
    if not isinstance(settings, _WithLimits):
        return settings, None
    try:
        return _split_again(own, settings)
    except TypeError:  # A setting that is a list or a mapping has no hash.
        return _split(own, settings)


def _split(own: type[Options], settings: Options) -> tuple[Options, Limits | None]:
    values, names = dict(settings), limit_names(own)
    limits = Limits(**{name: values.pop(called) for name, called in names.items()})
    given = settings.model_fields_set & values.keys()
    return own.model_construct(given, **values), limits if limits.apply else None


_split_again = lru_cache(1024)(_split)
"""A fit runs each of its settings hundreds of times."""


class _Timeline(NamedTuple):
    """What every run on a corpus shares. Time is counted in training units heard."""

    places: Places
    openings: Places
    """The time at which each training utterance starts."""
    in_stream: NDArray[np.bool_]
    tests: list[tuple[int, Places]]
    """Each block of probes: its time, and the places of its units."""
    utterances: Places
    """The one that each place is in."""


@once_per_corpus
def _timeline(corpus: Corpus) -> _Timeline:
    starts, probes = corpus.offsets[:-1], corpus.probes
    heard, asked = corpus.lengths[~probes], corpus.lengths[probes]
    places = ranges(starts[~probes], heard)
    times = places.searchsorted(starts[probes])
    tests = [
        (time, ranges(starts[probes][times == time], asked[times == time]))
        for time in dict.fromkeys(times.tolist())
    ]
    openings, in_stream = heard.cumsum() - heard, (heard > LONGEST_WHOLE).repeat(heard)
    return _Timeline(places, openings, in_stream, tests, utterance_of_each_unit(corpus))


@dataclass(frozen=True, eq=False)
class Memory:
    """What one run remembers of a corpus, and when. Time is counted in training units heard."""

    corpus: Corpus
    places: Places
    """Where in the corpus each training unit is."""
    stretches: Places
    """The time at which each stretch starts."""
    attended: NDArray[np.bool_]
    forgotten_at: NDArray[np.float64]
    """By training unit."""
    seed: int

    @classmethod
    def draw(cls, corpus: Corpus, limits: Limits, rng: np.random.Generator) -> Self:
        """Each unit has its own random numbers, so neither probes nor later input change them."""
        seed = int(rng.bit_generator.random_raw())
        places, openings, in_stream, *_ = _timeline(corpus)
        breaks, notices, lasts = np.random.default_rng([seed, 0]).random((len(places), 3)).T
        begins = in_stream & (breaks < 1 / MEAN_STRETCH)
        begins[openings] = True
        (starts,), stretch = begins.nonzero(), begins.cumsum() - 1
        attended = (notices[starts] < limits.attention)[stretch]
        forgotten_at = np.full(len(places), np.inf)
        if limits.decay:
            lifetimes = np.floor(-np.log1p(-lasts[starts]) / limits.decay)
            forgotten_at = (np.append(starts, len(places))[1:] + lifetimes + 1)[stretch]
        if limits.capacity and limits.capacity < len(kept := np.flatnonzero(attended)):
            older, newer = kept[: -limits.capacity], kept[limits.capacity :]
            forgotten_at[older] = np.minimum(forgotten_at[older], newer + 1)
        return cls(corpus, places, starts, attended, forgotten_at, seed)

    def rng(self) -> np.random.Generator:
        """Every retraining is of the same individual, such as a network's first weights."""
        return np.random.default_rng([self.seed, 1])

    def at_end(self) -> Corpus:
        """Return what is remembered when all has been heard."""
        held = self.places[self._held(len(self.places))]
        return self._excerpt(held, np.zeros(len(held), np.bool_))

    def read(self, run: ReadAfter, *, segments: bool, batch: bool = False) -> Reading:
        """Go through the corpus with `run`, giving it only what is remembered at each point.

        With `batch`, all is read by a model of what is remembered at the end.
        """
        corpus, blank = self.corpus, Reading.blank(self.corpus)
        evidence, is_graded = blank.evidence, False
        runs = [*self.tests(batch)]
        if segments and len(self.places):
            runs += [self._whole()] if batch else self._rounds()
        for done, (held, asked, is_probe) in enumerate(runs):
            shown = np.concatenate((held, asked))
            part = self._excerpt(shown, np.concatenate((np.zeros(len(held), np.bool_), is_probe)))
            recalled = int(part.offsets.searchsorted(len(held), "right")) - 1
            if len(runs) == 1:
                found = run(part, self.rng(), recalled)
            else:
                report(done, len(runs))
                with watching(None):
                    found = run(part, self.rng(), recalled)
            blank.ends[asked] = found.ends[len(held) :]
            evidence[asked] = found.evidence[len(held) :]
            is_graded |= found.is_graded
            sources = _timeline(corpus).utterances[shown[part.offsets[:-1]]]
            tested = corpus.probes[sources]
            blank.familiarity[sources[tested]] = found.familiarity[tested]
        return blank.with_evidence(evidence) if is_graded else blank

    def _held(self, time: int) -> Places:
        return (self.attended[:time] & (self.forgotten_at[:time] > time)).nonzero()[0]

    def tests(self, batch: bool = False) -> Iterator[tuple[Places, Places, NDArray[np.bool_]]]:
        """Yield each block of probes, after exactly what is remembered when it comes."""
        tests = _timeline(self.corpus).tests
        if batch and tests:
            tests = [(len(self.places), np.concatenate([asked for _, asked in tests]))]
        for time, asked in tests:
            yield self.places[self._held(time)], asked, np.ones(len(asked), np.bool_)

    def _whole(self) -> tuple[Places, Places, NDArray[np.bool_]]:
        is_lost = ~self.attended | (self.forgotten_at <= len(self.places))
        return self.places[:0], self.places, is_lost

    def _rounds(self) -> Iterator[tuple[Places, Places, NDArray[np.bool_]]]:
        """Yield the training in rounds, each of which lasts until something has been forgotten.

        What is not attended to is segmented as a probe.
        """
        starts, first, held = self.stretches, 0, self.places[:0]
        gone = np.searchsorted(np.sort(self.forgotten_at[self.attended]), starts, "right")
        while first < len(starts):
            following = int(np.searchsorted(gone, gone[first], "right"))
            stop = starts[following] if following < len(starts) else len(self.places)
            times = np.arange(starts[first], stop)
            yield self.places[held], self.places[times], ~self.attended[times]
            held = np.concatenate((held, times[self.attended[times]]))
            held, first = held[self.forgotten_at[held] > stop], following

    def _excerpt(self, places: Places, is_probe: NDArray[np.bool_]) -> Corpus:
        """Return those units. An utterance is broken wherever a part of it is left out."""
        corpus = self.corpus
        utterance = _timeline(corpus).utterances[places]
        begins = np.ones(len(places), np.bool_)
        begins[1:] = (places[1:] != places[:-1] + 1) | (utterance[1:] != utterance[:-1])
        begins[1:] |= is_probe[1:] != is_probe[:-1]
        offsets, gold = np.concatenate((begins.nonzero()[0], [len(places)])), None
        if corpus.gold is not None:
            gold = corpus.gold[places]
            gold[offsets[1:] - 1] = True
        part = Corpus(corpus.units[places], offsets, corpus.alphabet, is_probe[begins], gold)
        return part.renumbered()


def remembered(
    is_probe: NDArray[np.bool_], limits: Limits, rng: np.random.Generator
) -> Iterator[tuple[Places, Places]]:
    """For events that each count as one unit, yield those remembered at each block of probes."""
    count = len(is_probe)
    events = Corpus(np.zeros(count, np.int32), np.arange(count + 1), ("",), is_probe)
    for held, asked, _ in Memory.draw(events, limits, rng).tests():
        yield held, asked


class LimitedProducer:
    """A producer that knows only the observations that are remembered. Each counts as one unit."""

    def __init__(
        self, untrained: Callable[[], Any], limits: Limits, rng: np.random.Generator
    ) -> None:
        self._untrained, self._limits, self._rng = untrained, limits, rng
        self._held: list[Any] = []
        self._producer: Any = None

    def observe(self, observation: Any) -> None:
        limits, before = self._limits, len(self._held)
        if limits.decay:
            survives = self._rng.random(before) < np.exp(-limits.decay)
            self._held = [each for each, stays in zip(self._held, survives, strict=True) if stays]
        is_attended = bool(self._rng.random() < limits.attention)
        self._held = [*self._held, *[observation] * is_attended][-(limits.capacity or 0) :]
        if len(self._held) < before + is_attended:
            self._producer = None
        elif is_attended and self._producer is not None:
            self._producer.observe(observation)

    def __getattr__(self, question: str) -> Any:
        """Pass a question on to a producer that has been trained on what is remembered."""
        if question.startswith("_"):
            raise AttributeError(question)
        if self._producer is None:
            self._producer = self._untrained()
            for observation in self._held:
                self._producer.observe(observation)
        return getattr(self._producer, question)
