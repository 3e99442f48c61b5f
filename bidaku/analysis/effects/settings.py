"""Which learners take which experiments."""

from typing import Any

from pydantic import Field, field_validator

from bidaku.analysis.effects.catalogue import experiments
from bidaku.models import LEARNERS
from bidaku.models.learner import Chosen
from bidaku.models.variant import LearnerVariant, variants_of
from bidaku.options import Options, look_up
from bidaku.stimuli.items import OneOrMore

MOST_LEARNERS = 40
_OTHER_FORMS = {"tp": ("tp:measure=btp", "tp:measure=mi", "tp:attention=0.04,smoothing=32")}
"""The last is the limited TP of Frank et al. (2010)."""


def usual_learners() -> list[str]:
    """Return those that learn online from speech or from meanings, and one learner of words."""
    online = (x for x in LEARNERS.values() if not x.batch and x.learns_from == "speech")
    names = [name for each in online for name in (each.name, *_OTHER_FORMS.get(each.name, ()))]
    return [*names, "ngram:tier=each"]


class EffectsSettings(Options):
    learners: tuple[Chosen, ...] = Field(
        default_factory=lambda: tuple(usual_learners()), min_length=1, max_length=MOST_LEARNERS
    )
    """Each a name, perhaps with settings: `tp:measure=btp,attention=0.1`."""
    settings: dict[str, Any] = Field(default_factory=dict)
    """For every learner that has a setting of that name."""
    experiments: OneOrMore | None = None
    participants: int = Field(32, ge=8, le=4096)
    """The most in each cell of an experiment."""
    temperature: float | None = Field(None, gt=0, le=1000)
    seed: int = Field(0, ge=0)

    @field_validator("experiments")
    @classmethod
    def _are_known(cls, names: tuple[str, ...] | None) -> tuple[str, ...] | None:
        return names and tuple(look_up("experiment", name, experiments()).name for name in names)

    def variants(self) -> list[LearnerVariant]:
        return variants_of(self.learners, self.settings)

    def needed(self) -> set[str]:
        """Return the experiments that were asked for, and any that their effects presuppose."""
        asked = [experiments()[name] for name in self.experiments or experiments()]
        premises = {effect.if_reproduced for each in asked for effect in each.effects}
        others = (x for x in experiments().values() if premises & {y.name for y in x.effects})
        return {each.name for each in (*asked, *others)}
