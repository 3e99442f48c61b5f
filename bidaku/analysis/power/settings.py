"""What a power analysis is told. Every setting can be given as the text of a form's field."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, model_validator

from bidaku.models.learner import Chosen
from bidaku.options import Options

RESIDUAL = "residual"
"""The name of the SD from trial to trial."""

# A term such as poly(x, 2) or scale(x, scale = FALSE) has commas and an = of its own.
_BRACKETED = r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
_PART = re.compile(rf"(?:{_BRACKETED}|[^,;\n])+")
_NAME = re.compile(rf"(?:{_BRACKETED}|[^=])+")


def _parts(given: Any) -> Any:
    if not isinstance(given, str):
        return given
    return [part.strip() for part in _PART.findall(given) if part.strip()]


def _assignments(given: Any) -> Any:
    if not isinstance(given, str):
        return given
    assigned = {}
    for part in _parts(given):
        if not (name := _NAME.match(part)) or name.end() == len(part):
            raise ValueError(
                f"“{part:.60}” should be written name=value, with a point for decimals."
            )
        assigned[name[0].strip()] = part[name.end() + 1 :].strip()
    return assigned


_ASSIGNED = BeforeValidator(_assignments)
Size = Annotated[int, Field(ge=2, le=5000)]
Amount = Annotated[float, Field(ge=-1e9, le=1e9)]
Spread = Annotated[float, Field(ge=0, le=1e9)]
Share = Annotated[float, Field(gt=0, le=1e9)]


class PowerSettings(Options):
    analysis: str | None = None
    """The name of a declared analysis. By default, the first."""
    formula: str | None = Field(None, max_length=1000)
    """A model to use in place of the declared one, as in lme4."""
    phase: str | None = None
    """The phase that `formula` is about. By default, the analysis's, or the last with answers."""
    where: Annotated[dict[str, str], _ASSIGNED] = Field(default_factory=dict)
    """Simulate only this condition, as in exposures=4."""
    effects: Annotated[dict[str, Amount], _ASSIGNED] = Field(default_factory=dict)
    """True coefficients on the model's scale, as in attested=0.3. They override a pilot's or a
    learner's."""
    changes: Annotated[dict[str, Amount], _ASSIGNED] = Field(default_factory=dict)
    """Effects as differences in the outcome's own units: attested=30 puts two levels 30 ms apart,
    however they are coded."""
    baseline: Amount | None = None
    """The outcome at the intercept, in its own units: 600 ms, a rating of 4, or 0.7 correct."""
    sds: Annotated[dict[str, Spread], _ASSIGNED] = Field(default_factory=dict)
    """SDs on the model's scale: participant=0.8 for an intercept, attested|participant=0.4 for
    a slope, and residual=0.3 for a gaussian or gamma outcome."""
    shares: Annotated[tuple[Share, ...], BeforeValidator(_parts)] = ()
    """How often each step of a rating scale is chosen at the intercept, as in 1,2,4,2,1."""
    kept: float | None = Field(None, gt=0, le=1)
    """The share of the rows that are left after errors, misses and trimming by other measures."""
    learner: Chosen | None = None
    """Take the effects from this learner's answers. It is a name, or from Python any `Learner`."""
    learner_settings: Annotated[dict[str, str], _ASSIGNED] = Field(default_factory=dict)
    """These override the study's settings for the learner."""
    lapse: float = Field(0.05, ge=0, le=1)
    """The learner's chance of guessing on each trial."""
    participants: Annotated[tuple[Size, ...], BeforeValidator(_parts)] = Field((), max_length=20)
    """The sample sizes to try, each a total over the model's conditions. By default, from a
    quarter of the planned size to twice it."""
    experiments: int = Field(200, ge=1, le=100_000)
    """How many experiments to simulate at each size."""
    test: Literal["wald", "anova", "sequential", "drop"] | None = None
    """Wald tests, their type III form, or likelihood-ratio tests, which take much longer. By
    default, type III if the analysis declares `anova`, or else Wald."""
    alpha: float = Field(0.05, gt=0, lt=1)
    """The significance level."""
    seed: int = Field(0, ge=0)
    """The same seed gives the same result."""

    @property
    def states_sizes(self) -> bool:
        return bool(self.effects or self.changes) or self.baseline is not None

    @model_validator(mode="before")
    @classmethod
    def _blank_is_unstated(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        return {name: value for name, value in given.items() if value not in ("", None)}
