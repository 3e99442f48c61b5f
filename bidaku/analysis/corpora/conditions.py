"""Everything that is measured of each way of segmenting a corpus."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from bidaku.analysis.corpora.cells import Store
from bidaku.analysis.corpora.grid import Grid
from bidaku.analysis.corpora.lexicons import Lexicon, lexicon_of, skeletons, statistics
from bidaku.analysis.corpora.places import same_place_pairs
from bidaku.analysis.corpora.roots import match_roots
from bidaku.analysis.corpora.texts import Text
from bidaku.analysis.corpora.uncertainty import estimate
from bidaku.language.corpus import Corpus, WordEnds
from bidaku.language.scores import corpus_scores, error_classes
from bidaku.models.reading import Reading

NO_CUTS = "Baseline: no cuts"
ALL_CUTS = "Baseline: cut everywhere"
TRUE_WORDS = "True words"
RESTORED = ", restored"
Kind = Literal["gold", "baseline", "learner"]
Measures = dict[str, float | None]
Row = dict[str, Any]


@dataclass(eq=False)
class Condition:
    """A learner, a baseline or the true words, on one tier of one corpus."""

    text: Text
    tier: str
    corpus: Corpus
    """As it is scored: on the tier, or whole again."""
    learner: str
    kind: Kind
    is_supervised: bool = False
    seeds: list[int | None] = field(default_factory=lambda: [None])
    runs: list[Measures] = field(default_factory=list)
    first_ends: WordEnds | None = None
    tokens: Lexicon = field(default_factory=Counter)
    """Of a learner's or the true words, over all runs."""
    found_in: Lexicon = field(default_factory=Counter)
    """How many runs have each word."""

    @property
    def names(self) -> Row:
        return {
            "corpus": self.text.name,
            "tier": self.tier,
            "learner": self.learner,
            "supervised": self.is_supervised,
        }

    def values(self, measure: str) -> list[float]:
        """From the runs in which it is defined."""
        return [value for run in self.runs if (value := run.get(measure)) is not None]

    def summary(self, measures: Iterable[str]) -> Row:
        row = self.names | {"runs": len(self.runs)}
        for name in measures:
            row |= zip(
                (name, f"{name}_low", f"{name}_high"), estimate(self.values(name)), strict=True
            )
        return row

    def add(self, ends: WordEnds, by_token: bool) -> None:
        lexicon = lexicon_of(self.corpus, ends)
        run: Measures = {**_scores(self.corpus, ends), **statistics(self.corpus, lexicon)}
        self.runs.append(run | self._phonology(lexicon, by_token))
        if self.kind != "baseline":
            self.tokens.update(lexicon)
            self.found_in.update(lexicon.keys())
        if self.first_ends is None:
            self.first_ends = ends

    def _phonology(self, lexicon: Lexicon, by_token: bool) -> Measures:
        """Only where it was asked for, and where the tier has every consonant."""
        text, measures = self.text, Measures()
        if not (text.root_set or text.place_classes) or text.consonants - set(self.corpus.alphabet):
            return measures
        consonants = skeletons(lexicon, text.vowel_set, by_token)
        if text.root_set:
            matched = match_roots(consonants, text.root_set)
            measures |= {f"root_{name}": value for name, value in matched._asdict().items()}
        for place, pairs in same_place_pairs(consonants, text.place_classes).items():
            measures |= {f"oe {place}": pairs.ratio, f"pairs {place}": pairs.observed}
        return measures


def _scores(corpus: Corpus, ends: WordEnds) -> Measures:
    scores, errors = corpus_scores(corpus, ends), error_classes(corpus, ends)
    return {
        f"{level}_{name}": value
        for level in ("token", "boundary", "lexicon")
        for name, value in getattr(scores, level)._asdict().items()
    } | {name: count / sum(errors) for name, count in errors._asdict().items()}


def measure(grid: Grid, store: Store) -> Iterator[Condition]:
    """By corpus and tier: the true words, the baselines, then each learner."""
    side, by_token = grid.design.restore, grid.design.count == "tokens"
    for text, tiers in grid.tiers.items():
        for name, tier in tiers.items():
            for is_restored in (False, True) if side and not tier.kept.all() else (False,):
                corpus = text.corpus if is_restored else tier.corpus
                place = text, name + RESTORED * is_restored, corpus
                assert corpus.gold is not None
                (gold := Condition(*place, TRUE_WORDS, "gold")).add(corpus.gold, by_token)
                yield gold
                for condition, runs in _segmentations(grid, store, name, place):
                    for ends in runs:
                        scored = tier.restored(ends, side) if side and is_restored else ends
                        condition.add(scored, by_token)
                    yield condition


def _segmentations(
    grid: Grid, store: Store, tier: str, place: tuple[Text, str, Corpus]
) -> Iterator[tuple[Condition, Iterable[WordEnds]]]:
    text = place[0]
    uncut = Reading.blank(grid.tiers[text][tier].corpus).ends
    yield Condition(*place, NO_CUTS, "baseline"), [uncut]
    yield Condition(*place, ALL_CUTS, "baseline"), [np.ones_like(uncut)]
    for index, entrant in enumerate(grid.entrants):
        seeds = [seed if entrant.learner.random else None for seed in grid.seeds(entrant)]
        condition = Condition(*place, entrant.label, "learner", entrant.is_supervised, seeds)
        yield condition, grid.results(store, text, tier, index)
