"""The checks of `check_learner` for a cross-situational learner."""

from functools import partial
from random import Random

import numpy as np

from bidaku.language.learner_input import NameChoice, ReferentChoice, Situation, SituationEvent
from bidaku.models import Learner
from bidaku.testing.rules import (
    Check,
    Settings,
    runs_over_its_grid,
    seed_decides,
    state_is_a_table,
    takes_every_case,
)

_WORDS = ("bosa", "gasser", "manu", "colat", "kaki", "regli")
_REFERENTS = ("cup", "dog", "ball", "shoe", "key", "hat")
_RANDOM = Random(0)
_SITUATIONS: list[SituationEvent] = [
    Situation(tuple(_WORDS[x] for x in sorted(row)), tuple(_REFERENTS[x] for x in row))
    for row in (_RANDOM.sample(range(6), 2 + index % 3) for index in range(18))
]
_CHOICES: list[SituationEvent] = [ReferentChoice((word,), _REFERENTS) for word in _WORDS]
_CHOICES += [
    ReferentChoice(("zo",), ("pen", "cup")),
    NameChoice((("zo",), ("bosa",), ("manu", "kaki")), ("cup",)),
]
_LATER = Situation(("zo", "bosa"), ("pen", "box", "cup"))
"""It has new words and referents, so a learner that looked ahead would show it."""


def _takes_odd_situations(learner: Learner, settings: Settings) -> str | None:
    cases: dict[str, list[SituationEvent]] = {
        "a choice before any training": [],
        "one word with one referent": [Situation(("bosa",), ("cup",))],
        "more words than referents": [Situation(_WORDS, ("cup",))] * 2,
        "a choice with a new word or referent": _SITUATIONS,
    }
    return takes_every_case(cases, lambda events: learner.choose([*events, *_CHOICES], settings))


def _runs_over_its_grid(learner: Learner, settings: Settings) -> str | None:
    return runs_over_its_grid(learner, settings, partial(learner.choose, [*_SITUATIONS, *_CHOICES]))


def _seed_decides(learner: Learner, settings: Settings) -> str | None:
    def strengths(seed: int) -> object:
        return learner.choose([*_SITUATIONS, *_CHOICES], settings, seed).tolist()

    return seed_decides(learner, settings, strengths, "gives different strengths")


def _choices_leave_no_trace(learner: Learner, settings: Settings) -> str | None:
    unasked = learner.choose([*_SITUATIONS, *_CHOICES], settings, 4)
    early, late = _SITUATIONS[:5], _SITUATIONS[5:]
    asked = learner.choose([*_CHOICES[::-1], *early, *_CHOICES, *late, *_CHOICES], settings, 4)
    if np.allclose(asked[-len(unasked) :], unasked, rtol=1e-9, atol=0):
        return None
    return (
        "answers differently after a choice. In `strength`, store nothing, and draw nothing from "
        "`rng`."
    )


def _never_looks_ahead(learner: Learner, settings: Settings) -> str | None:
    events = [*_SITUATIONS[:4], *_CHOICES]
    whole = learner.choose([*events, _LATER, *_SITUATIONS], settings, 3)
    if np.array_equal(learner.choose(events, settings, 3), whole):
        return None
    return "answers differently when more situations follow. Use only what came before."


def _state_is_a_table(learner: Learner, settings: Settings) -> str | None:
    model = learner.train_on_situations(_SITUATIONS, settings)
    example = '{"word": [...], "referent": [...]}'
    return state_is_a_table(lambda: model.state, "its associator's `state`", example)


ASSOCIATOR_CHECKS: tuple[Check, ...] = (
    _takes_odd_situations,
    _runs_over_its_grid,
    _seed_decides,
    _choices_leave_no_trace,
    _never_looks_ahead,
    _state_is_a_table,
)
