"""Learner models, by name. A compiled kernel is loaded only when its learner is run."""

from bidaku.models.learner import Learner
from bidaku.models.morphophonology import MORPHOPHONOLOGY
from bidaku.models.phonotactics import PHONOTACTICS
from bidaku.models.segmentation import SEGMENTATION
from bidaku.options import look_up

LEARNERS: dict[str, Learner] = {
    each.name: each for each in (*SEGMENTATION, *PHONOTACTICS, *MORPHOPHONOLOGY)
}


def learner_named(name: str) -> Learner:
    return look_up("learner", name, LEARNERS)
