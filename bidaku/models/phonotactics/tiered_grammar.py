"""What the phonotactic learners share: one model for each tier, whose scores add up."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import chain, pairwise
from typing import Any, NamedTuple, Protocol

import numpy as np

from bidaku.errors import UserError
from bidaku.language.corpus import Corpus
from bidaku.language.segmentation import Units
from bidaku.models.declaration import ListTraining
from bidaku.models.phonotactics.sample import TierSample
from bidaku.models.phonotactics.tiers import Tier, TierSettings, segments_of, tiers_of
from bidaku.models.reading import Columns, Judgment, LearnedState, Reading, by_column
from bidaku.options import SettingError

_CACHED_INVENTORY = 16
"""Models of small languages are kept, since a study's participants often hear the same."""
_CONSTRAINTS_WRITTEN = 100


class WeightedConstraint(NamedTuple):
    constraint: str
    weight: float


class TierModel(Protocol):
    def judge(self, word: Units) -> Judgment:
        """Judge a word's segments on the model's tier. They need not all have been heard."""

    def rows(self) -> list[Any]:
        """Return the model's state as named tuples, strongest first."""


Trainer = Callable[[TierSample, Any], TierModel]


@dataclass(frozen=True)
class TieredGrammar:
    """The models that `train` makes of the words heard. They are made when first needed."""

    train: Trainer
    heard: Mapping[Units, float]
    settings: TierSettings

    @cached_property
    def models(self) -> dict[Tier, TierModel]:
        """A tier that is empty, or that holds just what an earlier one does, gets no model."""
        models, seen = {}, []
        for tier in tiers_of(self.settings):
            sample = TierSample.of(self.heard, tier, self.settings)
            if sample.words and self.settings.wants(tier.name, repeats=sample.words in seen):
                models[tier] = model_of(self.train, sample, self.settings)
                seen.append(sample.words)
        return models

    def judge(self, segments: Units) -> Judgment:
        """Add the tiers' scores. They see the same segments, so their log odds are averaged."""
        score, log_odds, reasons = 0.0, 0.0, []
        for tier, model in self.models.items():
            found = model.judge(tier.project(segments))
            score, log_odds = score + found.score, log_odds + found.log_odds
            if found.reason:
                reasons.append(f"{tier.name}: " * (len(self.models) > 1) + found.reason)
        return Judgment(score, log_odds / max(1, len(self.models)), " | ".join(reasons))

    def state(self) -> LearnedState:
        """Return the state after a corpus, whose units may each hold several segments."""
        return LearnedState(self.table, self.written, self._judge_units)

    def table(self) -> Columns:
        return table_of(self.models)

    def written(self) -> str:
        """Return each tier's strongest constraints, if the learner's grammar is one to read."""
        lines = []
        for tier, model in self.models.items() if self.settings.has_readable_grammar else ():
            shown = (rows := model.rows())[:_CONSTRAINTS_WRITTEN]
            part = f", the strongest {len(shown)} shown" * (len(shown) < len(rows))
            lines.append(f"Tier {tier.name}: {len(rows)} in all{part}")
            lines += [f"{weight:10.3f}  {constraint}" for constraint, weight in shown]
        return "\n".join(lines)

    def _judge_units(self, units: Units) -> Judgment:
        table, keep = self.settings.table, self.settings.unknown == "keep"
        return self.judge(_joined(segments_of(unit, table, keep) for unit in units))


def table_of(models: Mapping[Tier, TierModel]) -> Columns:
    rows = [(tier.name, row) for tier, model in models.items() for row in model.rows()]
    headings = rows[0][1]._fields if rows else WeightedConstraint._fields
    return by_column(("tier", *headings), [(tier, *row) for tier, row in rows])


def list_training(train: Trainer, **defaults: Any) -> ListTraining:
    """A lexicon has no template that says which tier matters, so each is learned."""
    return ListTraining(partial(_state_after_list, train), {"tier": "each", **defaults})


def _state_after_list(
    train: Trainer, counts: Mapping[Units, float], settings: TierSettings
) -> LearnedState:
    grammar = TieredGrammar(train, counts, settings)
    if not grammar.models:
        raise SettingError(
            ("only" if settings.only else "tier",),
            "no training word has a segment on this tier. Choose another, or tell vowels from "
            "consonants by a feature named `syllabic`.",
        )
    return LearnedState(grammar.table, grammar.written, grammar.judge)


def model_of(train: Trainer, sample: TierSample, settings: TierSettings) -> Any:
    is_small = len(sample.inventory) <= _CACHED_INVENTORY
    return _remembered(train, sample, settings) if is_small else train(sample, settings)


@lru_cache(maxsize=512)
def _remembered(train: Trainer, sample: TierSample, settings: TierSettings) -> TierModel:
    return train(sample, settings)


def unit_segments(corpus: Corpus, settings: TierSettings) -> list[Units]:
    """Return the segments of each unit in the corpus's alphabet."""
    table, keep = settings.table, settings.unknown == "keep"
    found: list[Units] = []
    try:
        found.extend(segments_of(unit, table, keep) for unit in corpus.alphabet)
    except UserError as error:
        first = np.searchsorted(corpus.offsets, np.argmax(corpus.units == len(found)), "right")
        raise UserError(
            f"Utterance {first}: {error} Or set unknown=keep, to learn it with no features."
        ) from None
    return found


def utterances_of(corpus: Corpus, settings: TierSettings) -> list[Units]:
    """Return each utterance as segments."""
    segments = unit_segments(corpus, settings)
    units = [segments[unit] for unit in corpus.units.tolist()]
    return [_joined(units[start:stop]) for start, stop in pairwise(corpus.offsets.tolist())]


def read_as_words(train: Trainer, corpus: Corpus, settings: TierSettings) -> Reading:
    """Take each utterance as one word, and judge each probe on the training before it."""
    reading, grammar = Reading.blank(corpus), None
    heard: Counter[Units] = Counter()
    words = zip(utterances_of(corpus, settings), corpus.probes.tolist(), strict=True)
    for index, (word, is_probe) in enumerate(words):
        if is_probe:
            grammar = grammar or TieredGrammar(train, heard, settings)
            reading.familiarity[index] = grammar.judge(word).familiarity
        else:
            heard[word] += 1
            grammar = None
    return reading.with_learned((grammar or TieredGrammar(train, heard, settings)).state())


def _joined(units: Iterable[Units]) -> Units:
    return tuple(chain.from_iterable(units))
