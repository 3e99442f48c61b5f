"""A control of the builder: what a page shows of it, and what it does to the study."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from bidaku.app.building.form.spot import Draft, Spot
from bidaku.asking import Heading

HEADINGS: dict[Heading, str] = {
    "get": "What people get",
    "do": "What they do",
    "many": "How many",
    "order": "In what order",
}
Input = Literal[
    "line", "numeric", "name", "new", "prose", "lines", "choice", "flag", "ticks", "template"
]
"""A `name`, and the name of something `new`, are sent only once they are finished."""
Layout = Literal["note", "stray", "pair", "varied", "entries", "row", "box", "fold"]
"""A `stray` is something written that no setting can have. A `row` is a key and its value."""
Edit = Callable[[Draft, Sequence[str]], None]
"""Takes all that the browser sent under the control's name."""
Build = Callable[[Spot], "Control"]


class Button(NamedTuple):
    id: str
    text: str
    label: str
    """Its name for somebody who cannot see what it stands beside."""
    press: Callable[[Draft], None]
    varies: bool = False
    """Whether it makes a setting differ by group, which most never will."""


@dataclass
class Control:
    kind: Input | Layout
    spot: Spot
    id: str
    label: str
    hint: str = ""
    value: str = ""
    placeholder: str = ""
    choices: Mapping[str, str] = field(default_factory=dict)
    """Each value that it offers, and what that is called."""
    chosen: Sequence[str] = ()
    """The ticks, in their order; or a template's texts, columns and parts."""
    is_open: bool = False
    """Whether a value that it does not offer can be typed."""
    edit: Edit | None = None
    head: "Control | None" = None
    """The key of a row, or the switch of a box."""
    children: list["Control"] = field(default_factory=list)
    buttons: list[Button] = field(default_factory=list)
    is_first: bool = False
    is_set: bool = False
    is_accessory: bool = False
    """Whether it only leads to the control that holds its setting, where a mistake is shown."""
    is_idle: bool = False
    """Whether it is written, though the other settings leave it nothing to do."""
    is_in_grid: bool = False
    """Whether the grid has a menu for it, which is shown in its place."""

    @classmethod
    def at(cls, spot: Spot, kind: Input | Layout, **more: Any) -> "Control":
        is_set = spot.given is not None and spot.path not in spot.implied
        is_first = spot.declared.is_needed or spot.holds(spot.ask.first)
        is_first |= spot.given is not None and bool(spot.ask.first)
        usual = cls(kind, spot, spot.id, spot.label, spot.hint, is_first=is_first, is_set=is_set)
        return replace(usual, **more)

    def has(self, posted: Sequence[str]) -> bool:
        """Return whether this is what the browser sends for it when it is left alone."""
        if self.kind == "template":
            return list(posted) == [*self.chosen, ""]
        if self.kind == "ticks":
            return set(filter(None, posted)) == set(self.chosen)
        return last(posted) == self.value.strip()

    @property
    def layout(self) -> "Part":
        return Part.of(f"{self.id}-more", "", self.children)

    @property
    def said(self) -> str:
        """Its value, as it is shown."""
        if self.kind == "flag":
            return "yes" if self.value else "no"
        if self.kind == "ticks":
            return ", ".join(self.choices.get(each, each) for each in self.chosen)
        if self.kind == "template":
            return " + ".join(filter(None, self.chosen))
        return self.choices.get(self.value, self.value) if self.kind == "choice" else self.value

    @property
    def summary(self) -> str:
        """What it is set to, in a few words."""
        is_brief = self.kind == "choice" or 0 < len(self.said) < 20
        return f"{self.label}: {self.said}" if is_brief else self.label


def last(posted: Sequence[str]) -> str:
    """Return a control's one value. What is typed as something else comes after the choice."""
    return re.sub(r"\r\n?", "\n", posted[-1]).strip() if posted else ""


def flattened(controls: Iterable[Control]) -> Iterator[Control]:
    for control in controls:
        yield control
        yield from flattened([*filter(None, [control.head]), *control.children])


class Part(NamedTuple):
    """The controls under one heading: those that show, and those that are a click away."""

    id: str
    heading: str
    first: list[Control]
    more: list[Control]

    @classmethod
    def of(cls, id: str, heading: str, controls: Sequence[Control]) -> "Part":
        first = [each for each in controls if each.is_first]
        return cls(id, heading, first, [each for each in controls if not each.is_first])

    def holds(self, ids: Iterable[str]) -> bool:
        return not {each.id for each in flattened([*self.first, *self.more])}.isdisjoint(ids)

    def hides(self, ids: Iterable[str]) -> bool:
        return not {each.id for each in flattened(self.more)}.isdisjoint(ids)


class Panel(NamedTuple):
    parts: list[Part]

    @property
    def controls(self) -> list[Control]:
        return list(flattened(each for part in self.parts for each in (*part.first, *part.more)))
