"""Forms generated from a shape such as `CV.CV`, under constraints on their features."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import combinations, product
from math import prod
from random import Random
from typing import Annotated, Self

from pydantic import Field, model_validator

from bidaku.asking import Ask
from bidaku.language.features import Features
from bidaku.language.marks import unenclosed
from bidaku.language.patterns import Classes, Pattern, natural_class
from bidaku.language.phones import normalise, without_voice
from bidaku.options import Options, Path, SettingError, problem_at
from bidaku.stimuli.context import StimulusContext, blaming
from bidaku.stimuli.items import MAX_ITEMS, Item, is_file_name

WHOLE_SOUND = "sound"
_FEW = 5000
_SPARE = 40
_MOST_TRIES = 200_000
FormTest = Callable[[Sequence[str]], Item | None]
"""Takes a form's segments, and returns None if it fails, or else any columns that describe it."""


_KIND = "Kind of constraint"


class FormConstraint(Options):
    agree: Annotated[
        str | None,
        Ask(
            "Feature",
            first=True,
            one_of=(_KIND, "Sounds agree"),
            start="back",
            hint="Such as back; or “sound” for being the same.",
        ),
    ] = None
    """A feature that the sounds share, or `sound` for identity. It becomes a column."""
    differ: Annotated[
        str | None,
        Ask(
            "Feature",
            first=True,
            one_of=(_KIND, "Sounds differ"),
            start="sound",
            hint="Such as voice; or “sound” for being unlike.",
        ),
    ] = None
    """A feature in which the sounds differ, or `sound`."""
    among: Annotated[
        str | None,
        Ask(
            "Among",
            first=True,
            when={"agree|differ": True},
            hint="A class's letter, such as V; or a feature, such as +strident.",
        ),
    ] = None
    """Which sounds are compared: all that a letter stands for, or a class such as `+strident`."""
    distance: Annotated[int | None, Ask("Only so far apart", when={"agree|differ": True})] = Field(
        None, ge=1
    )
    """Compare only those that are this far apart among them. By default, at any distance."""
    ban: Annotated[
        str | None,
        Ask(
            "Pattern",
            first=True,
            one_of=(_KIND, "No form has a pattern"),
            hint="Such as: [+nasal] ... [-voice] #",
        ),
    ] = None
    """A pattern that no form has, such as `"[+nasal] ... [-voice] #"`."""
    require: Annotated[
        str | None, Ask("Pattern", first=True, one_of=(_KIND, "Every form has a pattern"), hint="")
    ] = None
    """A pattern that every form has."""

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        if sum(map(bool, (self.agree, self.differ, self.ban, self.require))) != 1:
            raise problem_at((), "give one of `agree`, `differ`, `ban` and `require`.")
        if bool(self.agree or self.differ) != bool(self.among) or (
            self.distance and not self.among
        ):
            raise problem_at((), "`agree` and `differ` need `among`, and the others take none.")
        return self

    def test(self, features: Features, classes: Classes) -> FormTest:
        if self.among is None:
            pattern = Pattern.parse(self.ban or self.require or "", features, classes)
            return lambda segments: {} if pattern.occurs_in(segments) != bool(self.ban) else None
        tier, name = natural_class(self.among, features, classes), self.agree or self.differ or ""
        feature = None if name == WHOLE_SOUND else features.name(name)

        def test(segments: Sequence[str]) -> Item | None:
            values = [features.rows[s][feature] if feature else s for s in segments if s in tier]
            for (i, one), (j, other) in combinations(enumerate(values), 2):
                if self.distance in (None, j - i) and (one == other) != bool(self.agree):
                    return None
            if not (self.agree and feature):
                return {}
            shared = values[0] if len(set(values)) == 1 else ""
            return {feature: {"+": "yes", "-": "no"}.get(shared, shared)}

        return test


def generate_forms(
    shape: str,
    sounds: Mapping[str, Sequence[str]],
    constraints: Sequence[FormConstraint],
    context: StimulusContext,
    *,
    wanted: int | None,
    rng: Random,
    path: Path,
) -> list[Item]:
    """Return every form that passes or, if only some are `wanted` of very many, a random sample."""
    tests = _tests(constraints, sounds, context, path)
    if unknown := [letter for letter in shape if letter.isupper() and letter not in sounds]:
        raise SettingError((*path, "shape"), f"`sounds` does not say what {unknown[0]} stands for.")
    places = [sounds.get(letter, [letter]) for letter in shape]
    candidates: Iterable[Sequence[str]] = product(*places)
    enough = MAX_ITEMS
    if (count := prod(map(len, places))) > (_FEW if wanted else MAX_ITEMS):
        if not wanted:
            raise SettingError(path, f"this shape makes {count:,} forms. Add a `count`.")
        # Several times what is wanted, since real words and `where` and `per` take their share.
        enough = _SPARE * (wanted + 10)
        candidates = ([rng.choice(place) for place in places] for _ in range(_MOST_TRIES))
    found: dict[str, Item | None] = {}
    items = []
    with blaming((*path, "sounds")):
        for form in map("".join, candidates):
            if form not in found and (
                item := found.setdefault(form, _described(form, tests, context.features))
            ):
                items.append(item)
            if len(items) >= enough or len(found) == count:
                break
    return items


def constrained(
    items: Sequence[Item],
    sounds: Classes,
    constraints: Sequence[FormConstraint],
    context: StimulusContext,
    path: Path,
) -> list[Item]:
    """Keep the items whose forms pass. Their own columns win over those that `agree` makes."""
    tests, path = _tests(constraints, sounds, context, path), (*path, "constraints")
    if not all(item.get("form") for item in items):
        problem = "every row needs a `form` first. Make it in one table, and take this `from` that."
        raise SettingError(path, problem)
    with blaming(path):
        forms = (without_voice(normalise(unenclosed(item["form"]))) for item in items)
        found = [_described(form, tests, context.features) for form in forms]
    if not any(found):
        raise SettingError(path, "no item meets all of these. Drop one.")
    return [columns | item for item, columns in zip(items, found, strict=True) if columns]


def _tests(
    constraints: Sequence[FormConstraint], sounds: Classes, context: StimulusContext, path: Path
) -> list[FormTest]:
    tests = []
    for index, constraint in enumerate(constraints):
        with blaming((*path, "constraints", index)):
            tests.append(constraint.test(context.features, sounds))
    return tests


def _described(form: str, tests: Sequence[FormTest], features: Features) -> Item | None:
    if is_file_name(form):  # Such as `ba.gif`.
        return None
    item, segments = {"form": form}, features.split(form) if tests else []
    for test in tests:
        if (columns := test(segments)) is None:
            return None
        # Of two constraints on one feature, the first gives the column.
        item |= {name: value for name, value in columns.items() if name not in item}
    return item
