"""Learners that judge how well formed a word is."""

from bidaku.models.phonotactics.maxent import MAXENT
from bidaku.models.phonotactics.mgl import MGL
from bidaku.models.phonotactics.ngram import NGRAM
from bidaku.models.phonotactics.stage import STAGE
from bidaku.models.phonotactics.training import train_maxent, train_mgl, train_ngram, train_stage

__all__ = ["PHONOTACTICS", "train_maxent", "train_mgl", "train_ngram", "train_stage"]

PHONOTACTICS = (NGRAM, MGL, MAXENT, STAGE)
