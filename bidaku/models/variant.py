"""A learner with its settings, as a command names it: `tp:measure=btp,attention=0.1`."""

import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from bidaku.errors import UserError, prefixed
from bidaku.models import learner_named
from bidaku.models.declaration import Value
from bidaku.models.learner import Learner, spelled
from bidaku.options import Options, suggest


@dataclass(frozen=True)
class LearnerVariant:
    """A learner with its settings."""

    learner: Learner
    settings: Options
    stated: tuple[str, ...]
    """The settings that its label gives."""

    @property
    def is_supervised(self) -> bool:
        return self.learner.supervised(self.settings)

    @property
    def is_random(self) -> bool:
        return self.learner.is_random(self.settings)

    @property
    def label(self) -> str:
        return self.learner.title + self._remarks

    @property
    def short_label(self) -> str:
        return self.learner.name + self._remarks

    @property
    def _remarks(self) -> str:
        values = {name: getattr(self.settings, name) for name in self.stated}
        remarks = [f"{name}={_brief(value)}" for name, value in values.items() if value is not None]
        remarks += ["supervised"] * self.is_supervised
        return f" ({', '.join(remarks)})" if remarks else ""


def variants_of(
    learners: Iterable[str | Learner], shared: Mapping[str, Any]
) -> list[LearnerVariant]:
    """Return each once. A shared setting goes to every learner that has one of its name."""
    variants = [_variant(stated, shared) for stated in learners]
    named = {each.learner.name: each.learner for each in variants}
    if twin := next((x.learner.name for x in variants if x.learner != named[x.learner.name]), None):
        raise UserError(f"Two different learners are called `{twin}`. Give each its own `name`.")
    known = dict.fromkeys(x for own in variants for x in own.learner.all_settings.model_fields)
    if odd := next((name for name in shared if name not in known), None):
        raise UserError(f"None of the learners has a setting `{odd}`. {suggest(odd, known)}")
    return list({(x.learner.name, x.settings.model_dump_json()): x for x in variants}.values())


def _brief(value: Value) -> str:
    """Shorten a setting for a label, since it can be a whole table."""
    return textwrap.shorten(spelled(value), 40, placeholder="…")


def _variant(stated: str | Learner, shared: Mapping[str, Any]) -> LearnerVariant:
    if isinstance(stated, Learner):
        learner, pairs = stated, ""
    else:
        name, _, pairs = stated.partition(":")
        learner = learner_named(name.strip())
    fields = learner.all_settings.model_fields
    given = {key: value for key, value in shared.items() if key in fields}
    for pair in filter(str.strip, pairs.split(",")):
        key, equals, value = map(str.strip, pair.partition("="))
        if not equals:
            raise UserError(f"“{stated:.60}” should be written NAME:setting=value,setting=value.")
        given[key] = value
    with prefixed(f"Learner {learner.name}"):
        settings = learner.checked(given)
    # A sampler's scores depend on how long it ran, so that is always said.
    shown = tuple(x for x in fields if x in given or x == "sweeps")
    return LearnerVariant(learner, settings, shown)
