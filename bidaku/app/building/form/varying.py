"""Settings that differ by group: a control for each level, and the buttons that make them."""

from dataclasses import replace
from typing import Any

from bidaku.app.building.form.contents import OTHERWISE, Settings, as_text
from bidaku.app.building.form.control import Build, Button, Control
from bidaku.app.building.form.inputs import blank, default_of
from bidaku.app.building.form.offers import columns_at
from bidaku.app.building.form.spot import Draft, Spot
from bidaku.language.english import comma_separated
from bidaku.stimuli.items import own_sound
from bidaku.study.cells import SHARED_SETTINGS

_FIXED = (*SHARED_SETTINGS, "factors", "within", "encoding")


def with_vary_buttons(control: Control) -> Control:
    spot = control.spot
    is_consent = spot.holds({"role": "consent"})
    if spot.setting[0] in _FIXED or is_consent or control.kind in ("name", "note", "stray"):
        return control
    for number, factor in enumerate(spot.study.crossed):
        if factor not in spot.varied_by:
            control.buttons.append(_vary_button(control, factor, number))
    return control


def _vary_button(control: Control, factor: str, number: int) -> Button:
    spot, levels = control.spot, control.spot.study.crossed[factor]

    def press(draft: Draft) -> None:
        value = _present_value(control)
        # A list's column that has the levels' names is there to tell the groups' items apart.
        own = {value.casefold(): value for value in control.choices}
        is_theirs = spot.ask.offers == "values" and all(x.casefold() in own for x in levels)
        values = {level: own[level.casefold()] if is_theirs else value for level in levels}
        spot.put(draft, {"by": factor, **values})
        draft.focus = f"{control.id}-for-0"

    text = f"Vary by {factor}"
    return Button(
        f"{control.id}-vary-{number}", text, f"{text}: {control.label}", press, varies=True
    )


def _present_value(control: Control) -> Any:
    spot = control.spot
    if control.kind == "prose":
        # Two groups that named one file could not have different texts.
        return control.value + "\n" * ("\n" in control.value)
    if spot.given is not None:
        return spot.given
    if spot.ask.start == "form":
        return own_sound(dict.fromkeys(columns_at(spot), "given"))
    return default_of(spot) or (not spot.ask.one_of and spot.ask.start) or blank(spot)


def branch_for(branches: Settings, level: str) -> Any:
    own = (
        value for key, value in branches.items() if key != "by" and level in comma_separated(key)
    )
    return next(own, branches.get(OTHERWISE))


def varied(spot: Spot, build: Build) -> Control:
    factor = as_text(spot.given["by"])
    levels = spot.study.crossed.get(factor, [])
    if len(spot.given) == 1:
        spot = spot.implying({"by": factor} | {level: level for level in levels})
    written = spot.given
    keys = [key for key in written if key != "by"]
    keys += [level for level in levels if branch_for(written, level) is None]

    def branch(position: int, key: str) -> Control:
        label = "Any other" if key == OTHERWISE else key
        inner = replace(spot, given=written.get(key), path=(*spot.path, key), label=label)
        inner = replace(inner, id=f"{spot.id}-for-{position}", varied_by=(*spot.varied_by, factor))
        control = build(inner.staying().asking(hint="", first=True))
        if not {*levels, OTHERWISE}.issuperset(comma_separated(key)):
            id = f"{inner.id}-remove"
            remove = Button(id, "Remove", f"Remove {key}", lambda draft: inner.put(draft, None))
            control.buttons.append(remove)
        return control

    def make_same(draft: Draft) -> None:
        first = branch_for(written, levels[0]) if levels else None
        value = first if first is not None else next(map(written.get, keys), None)
        spot.put(draft, value or (blank(spot) if spot.must_stay else None))

    def separate(draft: Draft) -> None:
        values = {level: branch_for(written, level) for level in levels}
        spot.put(
            draft, {"by": factor} | {x: blank(spot) if v is None else v for x, v in values.items()}
        )

    buttons = [Button(f"{spot.id}-same", "Same for all", f"Same for all: {spot.label}", make_same)]
    if any(key == OTHERWISE or "," in key for key in keys):
        text = "A value for each level"
        buttons.append(Button(f"{spot.id}-apart", text, f"{text}: {spot.label}", separate))
    children = [branch(*each) for each in enumerate(keys)]
    more = {"value": factor, "is_first": True, "is_set": True, "is_accessory": True}
    return Control.at(spot, "varied", children=children, buttons=buttons, **more)
