"""StaGe: statistical learning and generalization, in Optimality Theory.

A pair that is observed O(xy) times is expected E(xy) = O(x·)·O(·y) / O(··) times. A low O/E gives
the markedness constraint *xy, and a high one gives Contig(xy). Two constraints of a kind that
differ in one feature give a third that leaves it out. A constraint's rank is

    Σ E(xy) over the specific constraints that it covers / the number of pairs that it covers,

and a pair is cut if that is best under strict domination. Judging words is our adaptation.

Adriaans & Kager (2010). Adding generalization to statistical learning: The induction of
phonotactics from continuous speech. Journal of Memory and Language, 62, 311–331. The formulas
have not been checked against that paper's text.
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import compress, pairwise
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from bidaku.language.corpus import Corpus
from bidaku.language.segmentation import Units
from bidaku.models.alphabet import utterance_of_each_unit
from bidaku.models.learner import Learner
from bidaku.models.phonotactics.sample import Floats, TierSample
from bidaku.models.phonotactics.stage.ranking import abstractions, cohesion, ranks, strongest_first
from bidaku.models.phonotactics.tiered_grammar import (
    TieredGrammar,
    WeightedConstraint,
    list_training,
    model_of,
    table_of,
    unit_segments,
    utterances_of,
)
from bidaku.models.phonotactics.tiers import TierName, TierSettings, tiers_of
from bidaku.models.reading import Judgment, Reading
from bidaku.options import problem_at

Indices = NDArray[np.int64]


class StageSettings(TierSettings):
    has_readable_grammar: ClassVar[bool] = True

    contiguity: float = Field(2.0, ge=0, le=1000)
    """A pair whose observed/expected ratio is above this is to be kept together."""
    markedness: float = Field(0.5, ge=0, le=1000)
    """A pair whose observed/expected ratio is below this is to be broken up."""
    generalize: bool = True
    """Whether constraints that differ in one feature give rise to one that leaves it out."""
    one_place: bool = True
    """Whether a consonant's place of articulation counts as one feature."""
    stream_tier: TierName = "all"
    """The tier on which it segments. `tier` is the one on which it judges words."""

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.markedness > self.contiguity:
            raise problem_at(("markedness",), f"should not be above contiguity, {self.contiguity}.")
        return self


def read(corpus: Corpus, settings: StageSettings, rng: np.random.Generator) -> Reading:
    reading, utterances = Reading.blank(corpus), utterances_of(corpus, settings)
    heard = Counter(compress(utterances, (~corpus.probes).tolist()))
    grammar, segmenting = TieredGrammar(StageModel, heard, settings), {}
    for index in np.flatnonzero(corpus.probes).tolist():
        reading.familiarity[index] = grammar.judge(utterances[index]).familiarity
    [tier] = tiers_of(settings, settings.stream_tier)
    if (sample := TierSample.of(heard, tier, settings)).words:
        units = [tier.project(segments) for segments in unit_segments(corpus, settings)]
        segmenting[tier] = model = model_of(StageModel, sample, settings)
        reading.ends[_cuts(model, corpus, units, tier.name == "vowels", rng)] = True
    state = grammar.state()._replace(table=lambda: table_of(segmenting | grammar.models))
    return reading.with_learned(state)


class StageModel:
    def __init__(self, sample: TierSample, settings: StageSettings) -> None:
        observed = sample.windows(2)[:-1, :-1]
        expected = np.outer(observed.sum(axis=1), observed.sum(axis=0)) / max(observed.sum(), 1)
        self.known = abstractions(sample.inventory, sample.features, settings.one_place)
        # A hair's breadth keeps a ratio that is exactly at a threshold from falling either way.
        contiguous = observed > settings.contiguity * expected * (1 + 1e-12)
        marked = observed < settings.markedness * expected * (1 - 1e-12)
        # By kind and two descriptions, with markedness below zero. The last row is a blank.
        self.ranks = np.zeros((2, len(self.known.members) + 1, len(self.known.members) + 1))
        self.ranks[0, :-1, :-1] = ranks(contiguous, expected, self.known)
        self.ranks[1, :-1, :-1] = -ranks(marked, expected, self.known)
        if not settings.generalize:
            self.ranks[:, len(observed) :] = self.ranks[:, :, len(observed) :] = 0
        self._top = cache(self._top_constraint)

    def rows(self) -> list[WeightedConstraint]:
        found = {
            WeightedConstraint(self._named(*place), abs(float(self.ranks[tuple(place)])))
            for place in np.argwhere(self.ranks).tolist()
        }
        return sorted(found, key=lambda each: (-each.weight, each.constraint))

    def judge(self, word: Units) -> Judgment:
        """Each pair adds the rank of its top constraint, or subtracts it if that is markedness.

        The model has no probabilities, so the log odds are ±ln(1 + |score|).
        """
        tops = [self._top(*pair) for pair in pairwise(word)]
        score = math.fsum(rank for _, rank in tops)
        reason = "; ".join(f"{name} = {abs(rank):.4g}" for name, rank in tops if rank)
        return Judgment(score, math.copysign(math.log1p(abs(score)), score), reason)

    def applying(self, segments: Sequence[str], firsts: Indices, seconds: Indices) -> Floats:
        """For each pair of places in `segments`, the ranks of its constraints, strongest first."""
        holding = [np.flatnonzero(self.known.holding(segment)) for segment in segments]
        padded = np.full((len(segments), max([1, *map(len, holding)])), -1)
        for row, found in zip(padded, holding, strict=True):
            row[: len(found)] = found
        gathered = self.ranks[:, padded[firsts, :, None], padded[seconds, None, :]]
        by_kind = gathered.reshape(2, len(firsts), padded.shape[1] ** 2)
        return strongest_first(np.hstack(list(by_kind)))

    def _top_constraint(self, first: str, second: str) -> WeightedConstraint:
        rank = float(self.applying((first, second), np.array([0]), np.array([1]))[0, 0])
        if not rank:
            return WeightedConstraint("", 0.0)
        covering = np.outer(self.known.holding(first), self.known.holding(second))
        place = np.argwhere((self.ranks[:, :-1, :-1] == rank) & covering)[-1]
        return WeightedConstraint(self._named(*place), rank)

    def _named(self, is_marked: int, *descriptions: int) -> str:
        sets = [list(compress(self.known.inventory, self.known.members[at])) for at in descriptions]
        pair = " ".join(each[0] if len(each) == 1 else f"{{{','.join(each)}}}" for each in sets)
        return f"*{pair}" if is_marked else f"Contig({pair})"


def _cuts(
    model: StageModel, corpus: Corpus, units: Sequence[Units], early: bool, rng: np.random.Generator
) -> Indices:
    """Return the units that end a word: xy is cut if wx.yz beats w.xyz, wxy.z and wxyz.

    A cut mends a pair's markedness and breaks its contiguity, so the weakest pair wins, or none.
    A unit is never split. Across units that are off the tier, the cut comes `early` or late.
    """
    segments = sorted(set().union(*units))
    ids = [[segments.index(segment) for segment in unit] for unit in units]
    stream = np.array([each for unit in corpus.units.tolist() for each in ids[unit]], np.int64)
    unit = np.repeat(np.arange(len(corpus.units)), np.array([*map(len, ids)])[corpus.units])
    utterance = utterance_of_each_unit(corpus)[unit]
    gaps = np.flatnonzero((utterance[:-1] == utterance[1:]) & (unit[:-1] != unit[1:]))
    pairs, pair = np.unique(stream[gaps] * len(segments) + stream[gaps + 1], return_inverse=True)
    strength = np.full(len(stream) + 1, np.inf)
    strength[gaps + 1] = cohesion(model.applying(segments, *np.divmod(pairs, len(segments))))[pair]
    rivals = np.array([strength[gaps], strength[gaps + 2], np.zeros(len(gaps))])
    own = strength[gaps + 1]
    chance = (own <= rivals).all(axis=0) / (1 + (own == rivals).sum(axis=0))
    won = gaps[rng.random(len(gaps)) < chance]
    cuts: Indices = unit[won] if early else unit[won + 1] - 1
    return cuts


STAGE = Learner(
    name="stage",
    title="StaGe",
    settings=StageSettings,
    kernel=f"{__name__}:read",
    free="contiguity",
    grid=(1, 1.5, 2, 3, 5),
    other_grids={"markedness": (0.1, 0.25, 0.5, 0.75, 1)},
    batch=True,
    random_only_in_cuts=True,
    learns_from="words",
    attends_to_tier=True,
    on_lists=list_training(StageModel),
)
