"""Learners of morphemes and phonological rules."""

from bidaku.models.learner import Learner
from bidaku.models.morphophonology.mdl import MDL

MORPHOPHONOLOGY: tuple[Learner, ...] = (MDL,)
