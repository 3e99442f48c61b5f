"""Learners that judge how well formed a word is."""

from bidaku.models.phonotactics.ngram import NGRAM

PHONOTACTICS = (NGRAM,)
