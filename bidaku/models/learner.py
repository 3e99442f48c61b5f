"""The one interface that every learner has.

A learner is a `Declaration` and a kernel, which goes through a corpus of training utterances and
probes. `train` gives a model to question and inspect. `learn`, `read` and `predict` give the
kernel a whole corpus or study at once, for commands and fits. All four end in `_run`.

One that produces has a producer too, or in place of a kernel. That goes through forms with their
meanings: `train_on_pairs` gives a model to question, and `respond` takes a whole study.
A cross-situational one has an associator, and likewise `train_on_situations` and `choose`.

Among the settings of any learner may be `limits`. Its kernel or producer never sees them.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import pairwise
from pkgutil import resolve_name
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import InstanceOf, PlainSerializer

from bidaku.errors import UserError
from bidaku.language.corpus import Corpus, once_per_corpus
from bidaku.language.learner_input import Event, LearnerInput, Prediction
from bidaku.models.associator import Associations, TrainedAssociator, associate, associate_within
from bidaku.models.declaration import Declaration, Settings, Value, feature_table
from bidaku.models.exposure import CorpusExposure, Exposure, ListExposure, corpus_of
from bidaku.models.limits import LimitedProducer, Limits, Memory
from bidaku.models.producer import (
    Answer,
    MakeProducer,
    Pairs,
    TrainedProducer,
    answers_of,
    uses_in,
)
from bidaku.models.reading import LearnedState, Reading, require_familiarity, run_guarded
from bidaku.models.retraining import read_in_order, read_training_first
from bidaku.models.situations import AnyEvent, Situations
from bidaku.models.streams import with_pauses
from bidaku.models.trained import TrainedModel
from bidaku.options import Options

Seed = int | np.random.Generator

_resolved = cache(resolve_name)
_without_gold = once_per_corpus(lambda corpus: replace(corpus, gold=None))
"""Kernels keep what they work out for a corpus, so every run must be given the same one."""


@dataclass(frozen=True, repr=False)
class Learner(Declaration):
    """A model of learning: its settings, its kernel, and what it declares that it can do.

    Parameters
    ----------
    name, title : str
        Its name in commands, and in tables and figures.
    settings : type
        A subclass of `Options`, in which every setting has a default.
    kernel : callable or None
        Called as `kernel(corpus, settings, rng)` for a `Reading`. None if it needs none.
    free, grid : str and tuple
        The setting that a fit searches, and the values to try.
    segments, judges, random, batch, learns_from, supervised, slow : optional
        What commands, forms and fits may ask of it. Each is described beside its default.
    producer : callable, optional
        Called as `producer(settings, rng)` for an object that names and understands meanings.
    associator : callable, optional
        Called likewise, for an object that ties words to referents across ambiguous situations.

    Examples
    --------
    >>> class Settings(bidaku.Options):
    ...     rate: float = 0.5
    >>> def cut_at_random(corpus, settings, rng):
    ...     reading = bidaku.Reading.blank(corpus)
    ...     reading.ends[rng.random(len(corpus.units)) < settings.rate] = True
    ...     return reading
    >>> coin = bidaku.Learner("coin", "Coin", Settings, cut_at_random, "rate", (0, 1), judges=False)
    >>> print(coin.train(["bi da ku"], {"rate": 1}).segment("pa do"))
    pa do
    """

    def train(self, exposure: Exposure, settings: Settings = None, seed: Seed = 0) -> TrainedModel:
        """Learn from a corpus, a word list or plain strings, and return the frozen model.

        Strings are words for a learner of words, and utterances for any other.
        """
        self._require_kernel()
        seed = _reusable(seed)
        heard: CorpusExposure | ListExposure
        uses_features = self.learns_from == "words" and "features" in self.settings.model_fields
        if (self.on_lists or uses_features) and not isinstance(exposure, Corpus):
            checked = self.list_settings(settings)
            heard = ListExposure(exposure, feature_table(checked))
        else:
            checked, heard = self.checked(settings), CorpusExposure(corpus_of(exposure))
        (own, limits), rng = self._split(checked), np.random.default_rng(seed)
        reading = None
        if limits:
            memory = Memory.draw(heard.corpus, limits, rng)
            state = self._run(own, memory.at_end(), memory.rng()).learned._replace(read_probes=None)
        elif isinstance(heard, ListExposure) and self.on_lists:
            state = self.on_lists.train(heard.counts, own)
        else:
            reading = self._run(own, heard.corpus, rng)
            state = reading.learned

        def train_again(tested: Corpus) -> Reading:
            return self._learn(tested, checked, seed, segments=not tested.probes.any())

        read_probes = state.read_probes or train_again
        declared = self.name, self.title, self.segments, self.judges
        return TrainedModel(*declared, checked, heard, reading, state, read_probes)

    def train_on_pairs(
        self, pairs: Pairs, settings: Settings = None, seed: Seed = 0
    ) -> TrainedProducer:
        """Learn from meanings with their forms, as in `[("square-red", "kimu"), …]`.

        The model can `produce` and `interpret`, and its `state` can be read.
        """
        make, checked, seed = self._producer(), self.checked(settings), _reusable(seed)
        return TrainedProducer(
            self.name,
            self.title,
            uses_in(pairs),
            lambda: make(checked, np.random.default_rng(seed)),
        )

    def respond(
        self, events: Sequence[Event], settings: Settings = None, seed: Seed = 0
    ) -> list[Answer]:
        """Go through events in order. Return each naming's form, and each matching's index."""
        producer = self._producer()(self.checked(settings), np.random.default_rng(seed))
        return answers_of(producer, self.name, events)

    def train_on_situations(
        self, situations: Iterable[AnyEvent], settings: Settings = None, seed: Seed = 0
    ) -> TrainedAssociator:
        """Learn from words with referents, as in `[(["bosa", "manu"], ["cup", "dog"]), …]`.

        The model gives `referents_of` a word and `words_for` a referent, and has a `state`.
        """
        run = partial(self._associator(*self._split(settings)), seed=_reusable(seed), runs=1)
        return TrainedAssociator(self.title, Situations.of(situations), run)

    def choose(
        self,
        events: Iterable[AnyEvent] | Situations,
        settings: Settings = None,
        seed: Seed = 0,
        runs: int = 1,
    ) -> NDArray[np.float64]:
        """Go through situations and choices in order, and return every option's probability.

        A random learner's are the means of so many `runs`.
        """
        if runs < 1:
            raise UserError("`runs` must be 1 or more.")
        own, limits = self._split(settings)
        runs = runs if self.random or (limits and limits.are_random) else 1
        run = self._associator(own, limits)
        return run(Situations.of(events), _reusable(seed), runs).probabilities

    def learn(self, corpus: Corpus, settings: Settings = None, seed: Seed = 0) -> Reading:
        """Learn from the corpus as the model is defined to. A batch learner sees all of it."""
        return self._learn(corpus, settings, seed, segments=True)

    def read(
        self,
        corpus: Corpus,
        settings: Settings = None,
        seed: Seed = 0,
        *,
        probes_only: bool = False,
    ) -> Reading:
        """Go through the corpus as a participant would, never seeing a later utterance.

        With `probes_only`, a batch or limited learner is spared segmenting what it is trained on.
        """
        self._require_kernel()
        if probes_only and not self.judges and corpus.probes.any():
            raise UserError(f"`{self.name}` cannot judge items. It only marks word boundaries.")
        (own, limits), rng = self._split(settings), np.random.default_rng(seed)
        shown = self._as_shown(own, corpus)
        heard = with_pauses(shown, rng) if self.learns_at_pauses else shown
        segments, once = self.segments and not probes_only, partial(self._reading, own)

        def run(part: Corpus, rng: np.random.Generator, recalled: int = 0) -> Reading:
            if not self.batch:
                return once(part, rng)
            return read_in_order(once, part, rng, recalled if segments else len(part))

        if limits:
            reading = Memory.draw(heard, limits, rng).read(run, segments=segments)
        else:
            reading = run(heard, rng)
        if heard is not shown:
            reading = reading.part(slice(None), heard.offsets.searchsorted(shown.offsets[:-1]))
        require_familiarity(self.name, reading.familiarity[corpus.probes & self.judges])
        return reading

    def predict(
        self,
        inputs: Sequence[LearnerInput],
        settings: Settings = None,
        seed: Seed = 0,
        *,
        probes_only: bool = False,
    ) -> list[tuple[Prediction, ...]]:
        """Go through trials in order, and return a prediction for each utterance of each."""
        corpus = Corpus.of_inputs(inputs)
        reading = self.read(corpus, settings, seed, probes_only=probes_only)
        evidence, spans = reading.evidence.tolist(), pairwise(corpus.offsets.tolist())
        predictions = (
            Prediction(
                corpus.segmentation(index, reading.ends),
                float(reading.familiarity[index]),
                evidence=evidence[start : stop - 1],
            )
            for index, (start, stop) in enumerate(spans)
        )
        return [tuple(next(predictions) for _ in each.utterances) for each in inputs]

    def _learn(self, corpus: Corpus, settings: Settings, seed: Seed, *, segments: bool) -> Reading:
        """Without `segments`, a limited learner is spared segmenting what it is trained on."""
        (own, limits), rng = self._split(settings), np.random.default_rng(seed)
        once = partial(self._reading, own)

        def run(part: Corpus, rng: np.random.Generator, _: int = 0) -> Reading:
            return read_training_first(once, part, rng) if self.batch else once(part, rng)

        if not limits:
            return run(corpus, rng)
        memory = Memory.draw(corpus, limits, rng)
        return memory.read(run, segments=segments and self.segments, batch=self.batch)

    def _producer(self) -> MakeProducer:
        if self.producer is None:
            raise UserError(f"`{self.name}` does not produce. Use `train`, or another learner.")
        return partial(self._limited_producer, self.producer)

    def _limited_producer(
        self, make: MakeProducer, settings: Options, rng: np.random.Generator
    ) -> Any:
        own, limits = self._split(settings)
        return LimitedProducer(partial(make, own, rng), limits, rng) if limits else make(own, rng)

    def _associator(self, own: Options, limits: Limits | None) -> Callable[..., Associations]:
        if self.associator is None:
            raise UserError(f"`{self.name}` does not learn referents. Use another learner.")
        run = partial(associate, self.associator, self.name, own)
        return partial(associate_within, limits, run) if limits else run

    def _require_kernel(self) -> None:
        if self.kernel is None and not self.produces:
            raise UserError(
                f"`{self.name}` learns only from words with their referents. Use "
                "`train_on_situations`, or another learner."
            )
        if self.kernel is None:
            raise UserError(
                f"`{self.name}` only produces: it learns from forms with their meanings. Use "
                "`train_on_pairs`, or another learner."
            )

    def _reading(self, settings: Options, corpus: Corpus, rng: np.random.Generator) -> Reading:
        """Drop the state, which is large and cannot be sent to another process."""
        return self._run(settings, corpus, rng).with_learned(LearnedState())

    def _as_shown(self, settings: Options, corpus: Corpus) -> Corpus:
        if not self.supervised(settings):
            return corpus if corpus.gold is None else _without_gold(corpus)
        if corpus.gold is None:
            raise UserError(
                f"With these settings `{self.name}` is supervised: it needs a text with its "
                "word boundaries marked."
            )
        return corpus

    def _run(self, settings: Options, corpus: Corpus, rng: np.random.Generator) -> Reading:
        self._require_kernel()
        corpus = self._as_shown(settings, corpus)
        kernel: Any = _resolved(self.kernel) if isinstance(self.kernel, str) else self.kernel
        if not str(self.kernel).startswith("bidaku.models."):
            return run_guarded(kernel, self.name, corpus, settings, rng)
        result: Reading = kernel(corpus, settings, rng)
        return result


def _reusable(seed: Seed) -> int:
    """A model may repeat its training, so it needs a seed that can be used again."""
    return int(seed.integers(2**63) if isinstance(seed, np.random.Generator) else seed)


Chosen = Annotated[
    str | InstanceOf[Learner], PlainSerializer(lambda learner: getattr(learner, "name", learner))
]
"""A setting that names a learner. From Python it may be any `Learner`, listed or not."""


def spelled(value: Value) -> str:
    """Return a setting's value as a study file would have it."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value if isinstance(value, str) else f"{value:.10g}"
