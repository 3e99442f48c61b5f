"""Small artificial languages in the manner of Meylan et al. (2012)."""

import numpy as np

from bidaku.language.corpus import Corpus, word_ends
from bidaku.language.scores import token_tally
from bidaku.language.segmentation import Segmentation

SYLLABLES = [consonant + vowel for consonant in "ptkbdgmnsl" for vowel in "aeiou"]
QUICK = {
    "unigram-gibbs": {"sweeps": 20},
    "bigram-gibbs": {"sweeps": 20},
    "adaptor-grammar": {"sweeps": 6, "runs": 1},
}
"""Settings that are quick enough for the many runs that tests make."""


def lexicon(seed):
    """Twelve words of two to four syllables, shortest first, that share no syllable."""
    syllables = iter(np.random.default_rng(seed).permutation(SYLLABLES).tolist())
    return [tuple(next(syllables) for _ in range(length)) for length in sorted([2, 3, 4] * 4)]


def sentences(words, count, seed, slots=None):
    """Four words each: any four, or one from each of the categories whose sizes are `slots`."""
    rng = np.random.default_rng(seed)
    if slots is None:
        choices = [rng.permutation(len(words))[:4] for _ in range(count)]
    else:
        categories = np.repeat(np.argsort(slots, kind="stable"), sorted(slots))
        members = [np.flatnonzero(categories == slot) for slot in range(len(slots))]
        choices = [[rng.choice(each) for each in members] for _ in range(count)]
    return [Segmentation.parse(" ".join(".".join(words[i]) for i in row)) for row in choices]


def corpus_of(gold):
    return Corpus.of([sentence.units for sentence in gold])


def token_f(learner, gold, settings=None, seed=0):
    corpus = corpus_of(gold)
    return token_tally(learner.read(corpus, settings, seed).ends, word_ends(gold), corpus.offsets).f


def familiarities(learner, training, probes, settings=None, seed=0):
    corpus = Corpus.of([*training, *probes], [False] * len(training) + [True] * len(probes))
    return learner.read(corpus, settings, seed, probes_only=True).familiarity[len(training) :]
