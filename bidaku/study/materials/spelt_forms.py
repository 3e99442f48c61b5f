"""The forms that participants see or type, and the pictures that a variant spells them in."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from random import Random

from bidaku.language.spelling import Spelling
from bidaku.stimuli.context import blaming
from bidaku.stimuli.invented_script import SCRIPT_COLUMN, in_pictures, pictures_of
from bidaku.stimuli.items import Item, foil_columns, form_of, is_file_name
from bidaku.study.settings.design import Design
from bidaku.tasks.item_phase import ItemPhase
from bidaku.tasks.keyed_phase import KeyedPhase
from bidaku.tasks.trial import Content


def ipa_columns_of(design: Design) -> set[str]:
    phases = [phase for phase in design.phases if isinstance(phase, ItemPhase)]
    targets = ["target" for phase in phases if phase.response_kind == "presses"]
    return {"form", *design.ipa_columns, *targets}.union(*(x.play_columns or () for x in phases))


def variant_spelling(
    design: Design, given: Spelling, items: Mapping[str, Sequence[Item]], rng: Random
) -> dict[str, str]:
    """Return the study's spelling or draw its script. `items` are each phase's, by its name."""
    if design.script:
        return design.script.draw(_written_forms(design, items), rng)
    if pictures_of(given.letters):
        with blaming(("spelling",)):
            for form in dict.fromkeys(_written_forms(design, items)):
                in_pictures(form, given)
    return dict(given.letters)


def redealt(letters: Mapping[str, str], rng: Random) -> dict[str, str]:
    """Sorted first, since a database may give a stored spelling back in another order."""
    pictures = rng.sample(sorted(letters.values()), len(letters))
    return dict(zip(sorted(letters), pictures, strict=True))


def with_script(contents: Sequence[Content], letters: Mapping[str, str]) -> list[Content]:
    """Record the participant's script on each trial that shows any of it."""
    record = {SCRIPT_COLUMN: " ".join(f"{unit}={letters[unit]}" for unit in sorted(letters))}
    pictures = set(letters.values())
    return [
        x if pictures.isdisjoint(x.pictures) else replace(x, properties=x.properties | record)
        for x in contents
    ]


def _written_forms(design: Design, items: Mapping[str, Sequence[Item]]) -> Iterator[str]:
    ipa = {"sound", *ipa_columns_of(design)}
    for phase in (each for each in design.phases if isinstance(each, ItemPhase)):
        own = [phase.key] if isinstance(phase, KeyedPhase) and phase.response_kind == "text" else []
        own += ["form"] * (phase.response_kind == "segmentation")
        has_forms_as_foils = all(
            (x.foils.of or "form") in ipa for x in phase.items.parts if x.foils
        )
        for item in items[phase.name]:
            foils = foil_columns(item) if has_forms_as_foils else []
            for column in (*phase.shown(item), *filter(None, own)):
                if (column in ipa or column in foils) and not is_file_name(form_of(item, column)):
                    yield form_of(item, column)
