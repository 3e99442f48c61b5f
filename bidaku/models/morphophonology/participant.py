"""The MDL learner in a study: it learns a grammar from whole words, then prices each test word."""

from collections import Counter
from functools import lru_cache, partial
from itertools import pairwise
from math import log2
from statistics import fmean

import numpy as np

from bidaku.language.corpus import Corpus
from bidaku.language.features import Features, built_in_features
from bidaku.language.word_lists.transcriptions import MAX_SEGMENTS
from bidaku.models.morphophonology.grammar import Form, Grammar
from bidaku.models.morphophonology.inventory import inventory, own_inventory
from bidaku.models.morphophonology.mdl import ParticipantSettings
from bidaku.models.morphophonology.new_words import NewWords
from bidaku.models.morphophonology.notation import slots, written_grammar, written_rule
from bidaku.models.morphophonology.search import induce
from bidaku.models.phonotactics.tiers import segments_of
from bidaku.models.progress import warn_once
from bidaku.models.reading import Columns, LearnedState, Reading, by_column

_DIGITS = 6
"""Costs that agree to this many decimals are a tie, whatever the order of their sums."""


def read(corpus: Corpus, settings: ParticipantSettings, rng: np.random.Generator) -> Reading:
    """Take each utterance as one word, with no syllables or morphemes marked.

    A probe that costs c bits has the familiarity 1 / (1 + 2^(c − l)), where l is what a word of
    the usual length would cost to add to the plain word list.
    """
    reading, probes = Reading.blank(corpus), np.flatnonzero(corpus.probes)
    reading.familiarity[probes] = 0.5
    words = _words(corpus, settings)
    heard = [word for word, is_probe in zip(words, corpus.probes, strict=True) if not is_probe]
    if any(len(word) > settings.longest_word for word in heard):
        warn_once(
            "`mdl` learns from single words, and passes over utterances of more than "
            f"{settings.longest_word} segments. For sentences, choose a learner that segments. "
            "For long words, raise `longest_word`."
        )
    counts = Counter(word for word in heard if 0 < len(word) <= settings.longest_word)
    if not counts:
        return reading
    # A table of the user's keeps the rows that the test needs, since it cannot be widened later.
    needed = frozenset().union(*(words if settings.own_table else counts))
    features = partial(_table, needed, settings)
    grammar = partial(_learned, tuple(sorted(counts.items())), needed, settings)
    state = LearnedState(
        lambda: _entries(grammar(), features()), lambda: written_grammar(grammar(), features())
    )
    if not len(probes):
        return reading.with_learned(state)
    new_words = NewWords(grammar(), table := features(), settings)
    listed = log2(len(table.rows) + 1) * (fmean(map(len, counts)) + 1) + log2(len(counts) + 1)
    for index in probes:
        added = len(words[index]) <= MAX_SEGMENTS and new_words.add(words[index])
        excess = round(added.bits, _DIGITS) - listed if added else np.inf
        reading.familiarity[index] = np.exp2(-np.logaddexp2(0, excess))
    return reading.with_learned(state)


def _entries(grammar: Grammar, features: Features) -> Columns:
    """Return the rules in order, and then each morpheme with the name of its list."""
    rows = [(f"rule {number}", written_rule(rule)) for number, rule in enumerate(grammar.rules, 1)]
    rows += [(name, x) for name, forms in slots(grammar.lexicon, features).items() for x in forms]
    return by_column(("part", "entry"), rows)


def _words(corpus: Corpus, settings: ParticipantSettings) -> list[Form]:
    """Return each utterance as segments. Pictures are left out, since the model has no meanings."""
    table = settings.own_table or built_in_features()
    units = [
        [segment for segment in segments_of(unit, table, False) if segment in table.rows]
        for unit in corpus.alphabet
    ]
    return [
        tuple(segment for unit in corpus.units[start:stop] for segment in units[unit])
        for start, stop in pairwise(corpus.offsets)
    ]


def _table(segments: frozenset[str], settings: ParticipantSettings) -> Features:
    return own_inventory(table, segments) if (table := settings.own_table) else inventory(segments)


@lru_cache(maxsize=256)
def _learned(
    counts: tuple[tuple[Form, int], ...], segments: frozenset[str], settings: ParticipantSettings
) -> Grammar:
    """The grammar depends on what was heard alone, so people who heard the same share one."""
    found = induce(dict(counts), _table(segments, settings), settings)
    if found.stopped == "interrupted":
        raise KeyboardInterrupt
    if found.stopped == "time limit":
        warn_once(
            "`mdl` reached its `time_limit`, so its answers depend on this computer's speed. "
            "Raise the limit, or leave it out."
        )
    return found.grammar
