"""The checks of `check_learner` for a learner that produces."""

from functools import partial
from itertools import product

from bidaku.language.learner_input import Event, Matching, Naming, Use
from bidaku.models import Learner
from bidaku.testing.rules import (
    Check,
    Settings,
    runs_over_its_grid,
    seed_decides,
    state_is_a_table,
    takes_every_case,
)

_MEANINGS = tuple(product(("square", "circle", "star"), ("red", "blue"), ("1", "2")))
_FORMS = ("kimu", "nola", "wape", "hulimo", "kimu", "pa", "moki la", "nene", "lowa", "pihu")
_USES = [Use(*pair) for pair in zip(_MEANINGS, _FORMS, strict=False)]
_USES += [Use(_MEANINGS[0], "mola"), Use(_MEANINGS[1], "hapo")]
_EVENTS: list[Event] = [*_USES * 2, *map(Naming, _MEANINGS)]
for _meaning, _form in zip(_MEANINGS[::-1], _FORMS, strict=False):
    _EVENTS += [
        Naming(_meaning, ("kimu", "mola", "zo"), to_partner=True),
        Matching(_form, _MEANINGS[:6]),
        Use(_meaning, _form, by_partner=True),
        Naming(_meaning, alphabet=tuple("aeiouhklmnpw "), to_partner=True),
    ]


def _takes_odd_events(learner: Learner, settings: Settings) -> str | None:
    asked: list[Event] = [Naming(("new",)), Naming(()), Matching("zo", (("new",), _MEANINGS[0]))]
    cases: dict[str, list[Event]] = {
        "a question before any training": [],
        "a form with no meaning": [Use((), "ba")],
        "meanings with different numbers of features": [*_USES, Use(("star",), "a")],
    }
    return takes_every_case(cases, lambda events: learner.respond([*events, *asked], settings))


def _seed_decides(learner: Learner, settings: Settings) -> str | None:
    """The server starts a stand-in afresh for each turn, and must get the same game again."""
    respond = partial(learner.respond, _EVENTS, settings)
    return seed_decides(learner, settings, respond, "produces different forms")


def _runs_over_its_grid(learner: Learner, settings: Settings) -> str | None:
    return runs_over_its_grid(learner, settings, partial(learner.respond, _EVENTS))


def _state_is_a_table(learner: Learner, settings: Settings) -> str | None:
    model = learner.train_on_pairs([(use.meaning, use.form) for use in _USES], settings)
    example = '{"meaning": [...], "form": [...]}'
    return state_is_a_table(lambda: model.state, "its producer's `state`", example)


PRODUCER_CHECKS: tuple[Check, ...] = (
    _takes_odd_events,
    _seed_decides,
    _runs_over_its_grid,
    _state_is_a_table,
)
