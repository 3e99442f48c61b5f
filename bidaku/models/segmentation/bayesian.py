"""The declarations of the learners that sample a whole corpus's segmentation."""

from bidaku.models.learner import Learner

BAYESIAN: tuple[Learner, ...] = ()
