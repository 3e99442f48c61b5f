"""Learners of morphemes and phonological rules."""

from bidaku.models.learner import Learner

MORPHOPHONOLOGY: tuple[Learner, ...] = ()
