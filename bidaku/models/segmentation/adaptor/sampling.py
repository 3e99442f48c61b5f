"""Runs of the sampler, and each utterance's most frequent segmentation over their samples."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from bidaku.language.corpus import Corpus, WordEnds
from bidaku.models.alphabet import training_alphabet
from bidaku.models.progress import report
from bidaku.models.random_stream import Stream, new_stream
from bidaku.models.reading import Columns, Reading, by_column, largest_first
from bidaku.models.segmentation.adaptor import AdaptorGrammarSettings, sweeps
from bidaku.models.segmentation.adaptor.cache import Cache, new_cache, pruned, with_room_for
from bidaku.models.segmentation.adaptor.grammar import AdaptorGrammar
from bidaku.models.segmentation.adaptor.hyperparameters import resample_hyperparameters
from bidaku.models.segmentation.adaptor.proposal import new_chart
from bidaku.models.segmentation.adaptor.sweeps import BlockAnalysis
from bidaku.models.segmentation.adaptor.votes import Votes
from bidaku.models.segmentation.bayesian.table_lists import packed
from bidaku.models.segmentation.bayesian.word_keys import span_keys_of, word_texts

_PART = 1 << 14
"""Units. The tables of strings need room only for a part's, so the processor can cache them."""
_BETWEEN_TIDYINGS = 500_000
"""Units times sweeps."""


@dataclass
class Run:
    grammar: AdaptorGrammar
    analysis: BlockAnalysis
    settings: AdaptorGrammarSettings
    stream: Stream
    visited: int = 0
    """Units, since the last tidying."""

    @classmethod
    def start(
        cls, corpus: Corpus, settings: AdaptorGrammarSettings, rng: np.random.Generator
    ) -> Self:
        """Return a run in which half the gaps end a word, and half of those a collocation."""
        utterances, block = int((~corpus.probes).sum()), settings.block
        units, nested = int(corpus.offsets[utterances]), settings.grammar == "collocations"
        chance = np.pad(rng.random(units), (0, len(corpus.units) - units))
        chance[block - 1 :: block] = chance[corpus.offsets[1:] - 1] = 0
        word_ends = chance < 0.5
        analysis = BlockAnalysis(
            corpus.offsets,
            utterances,
            block,
            nested,
            ends=chance < 0.25 if nested else word_ends,
            word_ends=word_ends,
            seats=np.zeros(units, np.int32),
            proposed=np.zeros(block, np.int32),
            chart=new_chart(block),
        )
        grammar = AdaptorGrammar(
            corpus.units,
            span_keys_of(corpus),
            unit_counts=np.zeros(len(corpus.alphabet), np.int32),
            all_units=np.zeros(1, np.int64),
            alphabet=training_alphabet(corpus),
            words=new_cache(units, settings.discount, settings.concentration),
            collocations=new_cache(units * nested, settings.discount, settings.concentration),
            label=np.zeros(units * nested + 1, np.int64),
            journal=np.empty((4 * block, 5), np.int64),
            entries=np.zeros(1, np.int64),
        )
        run = cls(grammar, analysis, settings, new_stream(rng))
        sweeps.seat_all(grammar, analysis, run.stream)
        run._make_room(pruned, 0)
        return run

    @cached_property
    def _parts(self) -> list[tuple[sweeps.Part, int]]:
        """The parts of the training corpus, each with its number of units."""
        offsets = self.analysis.offsets[: self.analysis.utterances + 1]
        firsts = np.searchsorted(offsets, [*range(0, offsets[-1], _PART), offsets[-1]])
        return [
            ((a, b), int(offsets[b] - offsets[a])) for a, b in pairwise(np.unique(firsts).tolist())
        ]

    def _make_room(self, enlarged: Callable[[Cache, int], Cache], room: int) -> None:
        self.grammar = self.grammar._replace(
            words=enlarged(self.grammar.words, room),
            collocations=enlarged(self.grammar.collocations, room * self.analysis.nested),
        )

    def tidy(self) -> None:
        """Drop the strings that have gone, and close up the tables, so that both stay cached."""
        self._make_room(pruned, max((units for _, units in self._parts), default=0))
        words, collocations = self.grammar.words, self.grammar.collocations
        lists, old = packed(collocations.lists)
        label, renumbered = self.grammar.label, np.zeros(len(lists.size), np.int32)
        label[: len(old)], renumbered[old] = label[old], np.arange(len(old))
        self.analysis.seats[:] = renumbered[self.analysis.seats]
        self.grammar = self.grammar._replace(
            words=words._replace(lists=packed(words.lists)[0]),
            collocations=collocations._replace(lists=lists),
        )

    def sweep(self) -> None:
        if self.visited >= _BETWEEN_TIDYINGS:
            self.tidy()
            self.visited = 0
        self.visited += len(self.analysis.seats)
        nested = self.analysis.nested
        passes = (
            (sweeps.sweep_collocations, sweeps.sweep_labels) if nested else (sweeps.sweep_words,)
        )
        for each in passes:
            for part, units in self._parts:
                self._make_room(with_room_for, units)
                each(self.grammar, self.analysis, part, self.stream)
        if self.settings.sample_hyperparameters:
            resample_hyperparameters(self.grammar.words, self.stream)
            resample_hyperparameters(self.grammar.collocations, self.stream)

    def ends(self, level: str) -> WordEnds:
        if self.analysis.nested and level == "words":
            sweeps.write_word_ends(self.grammar, self.analysis)
            return self.analysis.word_ends
        return self.analysis.ends


def learn(corpus: Corpus, settings: AdaptorGrammarSettings, rng: np.random.Generator) -> Reading:
    kept = np.unique(
        np.linspace(settings.sweeps, settings.sweeps // 2 + 1, settings.samples, dtype=int)
    )
    votes, odds = Votes(corpus, settings.block), np.zeros(len(corpus))
    for number in range(settings.runs):
        run = Run.start(corpus, settings, rng)
        for sweep in range(1, settings.sweeps + 1):
            run.sweep()
            if sweep in kept:
                if corpus.probes.any():
                    sweeps.sweep_probes(run.grammar, run.analysis, odds, run.stream)
                votes.add(run.ends(settings.report))
            report(number * settings.sweeps + sweep, settings.runs * settings.sweeps)
    odds /= len(kept) * settings.runs
    reading = Reading(votes.winner(), np.where(corpus.probes, odds / (1 + odds), np.nan))
    return reading.with_state(lambda: _cached_strings(run.grammar, corpus))


def _cached_strings(grammar: AdaptorGrammar, corpus: Corpus) -> Columns:
    """Return the words and collocations of the last run's last sample."""
    rows: list[tuple[str, str, int, int]] = []
    for level, cache in (("word", grammar.words), ("collocation", grammar.collocations)):
        ids = np.flatnonzero(cache.customers)
        texts = word_texts(cache.strings.keys[ids], corpus)
        rows += zip([level] * len(ids), texts, cache.customers[ids], cache.tables[ids], strict=True)
    return largest_first("count", **by_column(("level", "string", "count", "tables"), rows))
