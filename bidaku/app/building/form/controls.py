"""The controls for a setting, derived from its declaration and from what is written."""

from collections.abc import Sequence
from dataclasses import replace
from types import UnionType
from typing import Literal

from bidaku.app.building.form import inputs
from bidaku.app.building.form.amounts import with_amounts, with_source_stated
from bidaku.app.building.form.contents import (
    ONE_COLUMN,
    Columns,
    Settings,
    as_group,
    as_list,
    as_text,
    is_varied,
)
from bidaku.app.building.form.control import Button, Control, last
from bidaku.app.building.form.entries import entries, mapping, started
from bidaku.app.building.form.formulas import formula_controls
from bidaku.app.building.form.renaming import written_out
from bidaku.app.building.form.spot import Draft, Spot, as_plain, expanded
from bidaku.app.building.form.varying import varied, with_vary_buttons
from bidaku.language.english import capitalised
from bidaku.stimuli.file_columns import ROLES
from bidaku.stimuli.item_tables import ItemTable
from bidaku.stimuli.item_tables.made_columns import as_template
from bidaku.stimuli.ordering import Order, Spacing
from bidaku.stimuli.sets import ItemSet
from bidaku.stimuli.sets.sequences import Stream
from bidaku.study.declarations import SettingType, declarations
from bidaku.study.settings.analyses import Analysis
from bidaku.tables import column_name
from bidaku.tasks import TASKS
from bidaku.tasks.base import Phase

_IN_THE_GRID = "They are typed, pasted and recorded in the grid above."


def controls_for(spot: Spot) -> list[Control]:
    """Return a setting's controls. Those of a group with no label stand by themselves."""
    if spot.kind.is_group and not is_varied(spot.given):
        opened = _opened(spot)
        if isinstance(opened.given, dict | None):
            if spot.is_optional and (lead := _lead(spot)):
                return _led(opened, lead)
            if not spot.ask.label and not spot.is_optional:
                return members(opened)
    return [control_for(spot)]


def control_for(spot: Spot) -> Control:
    if spot.scopes[-1].group is ItemTable and spot.setting[-1] == "rows":
        return Control.at(spot, "note", hint=_IN_THE_GRID)
    if is_varied(spot.given):
        return varied(spot, control_for)
    if spot.kind.origin is UnionType:
        return _either(spot)
    kind = spot.kind
    is_pair = kind.entry and ... not in kind.arguments and kind.origin is tuple
    has_parts = kind.entry and (
        not _is_plain(kind.entry) or any(map(is_varied, as_list(spot.given)))
    )
    if kind.is_group or kind.origin is dict or has_parts:
        spot = _opened(spot)
        if not isinstance(spot.given, (list if has_parts else dict) | None):
            return stray(spot)
        if has_parts:
            return _halves(spot) if is_pair else entries(spot, control_for)
        return _box(spot) if kind.is_group else mapping(spot, control_for)
    given = as_template(spot.given) if spot.ask.control == "template" else spot.given
    is_text = all(
        isinstance(each, str) for each in (as_list(given) if kind.entry else [given or ""])
    )
    if not is_text or (is_pair and not isinstance(given, list | None)):
        return stray(spot)
    build = inputs.pair if is_pair else inputs.several if kind.entry else inputs.single
    return with_vary_buttons(build(spot))


def _is_plain(kind: SettingType) -> bool:
    is_template = any(getattr(mark, "control", None) == "template" for mark in kind.marks)
    return not (kind.is_group or kind.entry or kind.origin is dict or is_template)


def _opened(spot: Spot) -> Spot:
    """Return a list or a group with its shorthand, or a default that has entries, written out."""
    kind, given = spot.kind, spot.given
    make_default = spot.declared.make_default
    if given is None and make_default and (default := as_plain(make_default())):
        return spot.implying(default)
    if kind.is_group and (name := _shorthand(kind)):
        spot = replace(spot, shorthands={**spot.shorthands, spot.path: name})
    if given is None or (whole := written_out(kind, given)) == given:
        return spot
    if isinstance(given, str) and isinstance(whole, list) and kind.entry:
        whole = [inputs.in_its_language(spot.study, kind.entry.type, each) for each in whole]
    return spot.implying(whole)


def _shorthand(kind: SettingType) -> str:
    """Return the setting that a group stands for when it is written as one word."""
    return "" if kind.type is Phase else next(iter(as_group(expanded(kind, "word"))), "")


def _lead(spot: Spot) -> str:
    """Return the setting that chooses an optional group's kind, and so can turn it on."""
    name = _shorthand(spot.kind)
    return name if name and declarations(spot.kind.type)[name].kind.origin is Literal else ""


def _led(spot: Spot, lead: str) -> list[Control]:
    inner = spot.staying().member(spot.kind.type, lead)
    inner = replace(inner, label=spot.label).asking(first=spot.ask.first)
    if is_varied(inner.given) or not isinstance(inner.given, str | None):
        return [control_for(inner), *members(spot.staying(), but=lead)]
    control = inputs.choice(inner.staying())

    def edit(draft: Draft, posted: Sequence[str]) -> None:
        if kind := last(posted):
            inner.put(draft, kind)
        else:
            spot.put(draft, None)

    control.choices, control.edit = {"": "None", **control.choices}, edit
    control.is_set = spot.given is not None
    if not control.is_set:
        return [replace(control, value="")]
    return [with_vary_buttons(control), *members(spot.staying(), but=lead)]


def _box(spot: Spot) -> Control:
    if not spot.is_optional:
        children = members(spot)
        control = Control.at(spot, "box" if spot.must_stay else "fold", children=children)
        control.is_set = spot.given is not None
        return control

    def switch(draft: Draft, posted: Sequence[str]) -> None:
        spot.put(draft, started(spot, spot.ask.start) if "yes" in posted else None)

    is_on = spot.given is not None
    head = Control.at(spot, "flag", id=f"{spot.id}-on", value="yes" * is_on, edit=switch)
    children = members(spot.staying()) if is_on else []
    control = Control.at(spot, "box", head=head, children=children, is_set=is_on)
    # What is turned on is part of the design, and should be seen.
    control.is_first |= is_on
    return control


def _halves(spot: Spot) -> Control:
    labels = spot.ask.entry if isinstance(spot.ask.entry, tuple) else ("First", "Second")
    kinds = spot.kind.arguments
    if len(spot.given or ()) < len(kinds):
        halves = [inputs.blank(spot.entry(at, at, kind, "")) for at, kind in enumerate(kinds)]
        spot = spot.implying([*(spot.given or ()), *halves[len(spot.given or ()) :]])
    inner = (spot.entry(at, at, kind, labels[at]) for at, kind in enumerate(kinds))
    return Control.at(spot, "box", children=[replace(control_for(x), is_first=True) for x in inner])


def _either(spot: Spot) -> Control:
    """Return a mapping that can also be read from a file."""
    own = next((each for each in spot.kind.arguments if each is not str), str)
    from_file = inputs.single(
        replace(spot, given=spot.given if isinstance(spot.given, str) else None).asking(
            like=str, words={"": "None: it is typed here"}
        )
    )
    if isinstance(spot.given, str):
        return from_file
    control = control_for(spot.asking(like=own, offers=None))
    if not spot.given and len(from_file.choices) > 1:
        control.children.append(
            replace(from_file, id=f"{spot.id}-file", label="Or from a list", hint="")
        )
    return control


def stray(spot: Spot, problem: str = "This is not something that it can be.") -> Control:
    """Return what no control can hold, with a way to be rid of it."""

    def remove(draft: Draft) -> None:
        spot.put(draft, inputs.blank(spot) if spot.must_stay else None)

    button = Button(f"{spot.id}-clear", "Clear it", f"Clear {spot.label}", remove)
    value = spot.given if isinstance(spot.given, str) else ""
    return Control.at(spot, "stray", value=value, hint=problem, buttons=[button], is_first=True)


def members(spot: Spot, but: str = "") -> list[Control]:
    """Return the controls of a group's settings: those that apply, and any that are written."""
    group, given = spot.kind.type, as_group(spot.given)
    task = spot.study.task_of(given) if group is Phase else None
    group = task or group
    spot = with_source_stated(spot) if group is ItemSet else spot
    inner = {name: spot.member(group, name) for name in declarations(group) if name != but}
    if group is Stream:
        # The phase's order has the same settings, for its trials.
        within = {name: inner[name] for name in declarations(Spacing)}
        inner |= {name: _within_a_stream(each) for name, each in within.items()}
    controls = {name: _member(name, inner, given) for name in inner}
    if group is ItemSet:
        with_amounts(spot, controls, control_for)
    elif group is Order and _is_one_stream(spot):
        controls = {name: each if name in given else [] for name, each in controls.items()} | {
            "repeats": controls["repeats"]
        }
    elif group is ItemTable:
        _leave_roles_to_the_grid(controls["columns"][0], spot.study.listed_columns(given))
    elif group is Analysis:
        controls["formula"] = formula_controls(controls["formula"][0], controls["phase"])
    elif issubclass(group, Phase):
        controls["task"] = [_task(inner["task"], is_known=task is not None)]
    for name in getattr(group, "main_settings", ()):
        for control in (x for each in controls.values() for x in each):
            control.is_first |= control.spot.setting[len(spot.setting) :] == tuple(name.split("."))
    unknown = [name for name in given if name not in declarations(group) and group is not Phase]
    strays = [_unknown(spot, name, position) for position, name in enumerate(unknown)]
    return [*(control for each in controls.values() for control in each), *strays]


def _is_one_stream(spot: Spot) -> bool:
    """A single trial has no order."""
    others = {"items.stream.count|items.plus|items.stream.targets": True}
    return spot.holds({"items.stream": True}) and not spot.holds(others)


def _within_a_stream(spot: Spot) -> Spot:
    return replace(spot, label=f"Within the stream: {spot.label[0].lower()}{spot.label[1:]}")


def _leave_roles_to_the_grid(made: Control, listed: Columns) -> None:
    """The grid has menus for the columns that are the form, the sound and the picture."""
    rows = [each for each in made.children if each.kind == "row"]
    for row in rows:
        copied = ONE_COLUMN.fullmatch(as_text(as_template(row.spot.given)))
        is_role = row.spot.key.removeprefix("list_") in ROLES
        row.is_in_grid = bool(is_role and copied and column_name(copied[1]) in listed)
    if rows and all(each.is_in_grid for each in rows):
        made.is_first = made.is_set = False


def _member(name: str, inner: dict[str, Spot], given: Settings) -> list[Control]:
    spot, controls = inner[name], []
    if question := spot.ask.one_of:
        alike = {
            x: each for x, each in inner.items() if (each.ask.one_of or [""])[0] == question[0]
        }
        chosen = next((each for each in reversed(alike) if each in given), next(iter(alike)))
        controls += [_alternatives(alike, chosen)] if name == next(iter(alike)) else []
        if name != chosen and name not in given:
            return controls
    applies = spot.holds(spot.ask.when)
    if applies or name in given:
        controls += [
            replace(each, is_idle=each.is_idle or not applies) for each in controls_for(spot)
        ]
    return controls


def _alternatives(alike: dict[str, Spot], chosen: str) -> Control:
    first, answers = next(iter(alike.values())), {}
    for name, spot in alike.items():
        assert spot.ask.one_of
        question, answers[name] = spot.ask.one_of

    def edit(draft: Draft, posted: Sequence[str]) -> None:
        if (new := alike.get(last(posted))) and new is not alike[chosen]:
            # A number that has no start is what holds when none of them is written.
            is_unwritten = new.kind.type in inputs.NUMBERS and new.ask.start is None
            new.put(draft, None if is_unwritten else started(new, new.ask.start))
            for other in alike.values():
                if other is not new and other.given is not None:
                    replace(other, implied={}, anchor=len(other.path) - 1).put(draft, None)

    id = f"{first.id}-or"
    control = Control("choice", first, id, question, value=chosen, choices=answers, edit=edit)
    return replace(control, is_first=True, is_accessory=True)


def _task(spot: Spot, *, is_known: bool) -> Control:
    titles = {name: capitalised(name.replace("-", " ")) for name in TASKS}
    control = control_for(spot.asking(offers=titles))
    return replace(control, is_first=not is_known, is_set=False, is_open=False)


def _unknown(group: Spot, name: str, position: int) -> Control:
    spot = replace(group.entry(name, position, str, name), id=f"{group.id}-unknown-{position}")
    return stray(replace(spot, anchor=group.anchor), "There is no such setting here.")
