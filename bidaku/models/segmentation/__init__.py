"""Learners that find words in continuous speech."""

from bidaku.models.segmentation.bayesian import BAYESIAN
from bidaku.models.segmentation.parser import PARSER
from bidaku.models.segmentation.particle_filter import PARTICLE_FILTER
from bidaku.models.segmentation.tp import TP

SEGMENTATION = (TP, PARSER, PARTICLE_FILTER, *BAYESIAN)
