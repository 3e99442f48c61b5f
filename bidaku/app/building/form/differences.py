"""How two states of a study differ, in the words of the builder's controls."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from bidaku.app.building.form.control import Control
from bidaku.app.building.form.study_form import Section, StudyForm

_Trail = tuple[str, ...]
"""The labels that lead to a control."""


class Difference(NamedTuple):
    label: str
    """Such as “test › Number of trials”."""
    old: str
    new: str
    section: Section | None = None
    control: Control | None = None
    """The control as it was, if there was one."""


def differences(before: StudyForm, after: StudyForm) -> list[Difference]:
    """A phase that is added or removed is only named, and its settings are not listed."""
    old, new = (", ".join(each.title for each in form.phases) for form in (before, after))
    found = [Difference("Timeline", old, new)] * (old != new)
    has_same_texts = {**before.files, before.file: ""} == {**after.files, after.file: ""}
    for was, now in _pairs(before, after):
        if not (has_same_texts and _written(before, was) == _written(after, now)):
            found += _between(_controls(before, was), _controls(after, now), now)
    return found


def _pairs(before: StudyForm, after: StudyForm) -> Iterator[tuple[Section, Section]]:
    yield from zip(before.parts, after.parts, strict=True)
    earlier = {each.title: each for each in before.phases}
    for now in after.phases:
        there = before.sections.get(now.key)
        is_renamed = there and there.task is now.task and there.title not in after.named_phases
        if was := earlier.get(now.title) or (there if is_renamed else None):
            yield was, now


def _written(form: StudyForm, section: Section) -> Any:
    if section.phase is not None:
        return form.settings["phases"][section.phase]
    return [form.settings.get(name) for name in section.settings]


def _controls(form: StudyForm, section: Section) -> dict[_Trail, Control]:
    parts = form.panel(section.key).parts
    return dict(_with_trails((each for part in parts for each in (*part.first, *part.more)), ()))


def _with_trails(controls: Iterable[Control], trail: _Trail) -> Iterator[tuple[_Trail, Control]]:
    for control in controls:
        # A row's value has its key as its label.
        own = trail if control.kind == "row" else (*trail, control.label)
        if control.kind == "row":
            yield from _with_trails(control.children or filter(None, [control.head]), own)
        else:
            is_value = control.edit or control.kind in ("note", "stray")
            yield from [(own, control.head or control)] * bool(control.head or is_value)
            yield from _with_trails(control.children, own)


def _between(
    before: dict[_Trail, Control], after: dict[_Trail, Control], section: Section
) -> Iterator[Difference]:
    for trail in before | after:
        was, now = before.get(trail), after.get(trail)
        old, new = (each.said or each.placeholder if each else "" for each in (was, now))
        if was and now and was.kind == "note" and was.spot.given != now.spot.given:
            new = "edited"
        # A control that comes or goes with another, and was never set, is no change of its own.
        if old != new and ((was and now) or any(each.is_set for each in (was, now) if each)):
            yield Difference(" › ".join([section.title, *trail]), old, new, section, was)
