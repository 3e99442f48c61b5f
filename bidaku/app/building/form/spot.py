"""One setting's place in a study file: what is declared and written there, and how to write it."""

import re
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import getitem
from types import FunctionType
from typing import Any, NamedTuple

from pydantic import BeforeValidator

from bidaku.app.building.form.contents import Contents, Settings, as_group
from bidaku.asking import Ask, Condition, Heading
from bidaku.language.english import capitalised
from bidaku.options import Options, Path
from bidaku.study.declarations import Declaration, SettingType, declarations, merged
from bidaku.study.wording import Wording

_UNITS = {"ms": "(ms)", "hz": "(Hz)", "s": "(s)", "db": "(dB)", "minutes": "(minutes)"}
_UNSET: tuple[Any, ...] = (None, "no", "false", [], {})
_EXAMPLE_WITH_BRACES = re.compile(r"(?:, such as|, as in|:) `[^`]*[{}][^`]*`(?=[.;])")


@dataclass
class Draft:
    """A study that a control is changing."""

    settings: Settings
    files: dict[str, str]
    focus: str = ""
    """The control to go to next."""


class Scope(NamedTuple):
    group: type[Options]
    given: Settings


@dataclass(frozen=True)
class Spot:
    study: Contents
    declared: Declaration
    given: Any = None
    """None if the file does not have it."""
    path: Path = ()
    """Where it is written, through the branches of any setting that differs by group."""
    setting: Path = ()
    """Its path as an error gives it, which is without those branches."""
    id: str = ""
    """An entry is told by its position, so that renaming it keeps the focus."""
    label: str = ""
    under: Heading = "do"
    scopes: tuple[Scope, ...] = ()
    """The groups that it is in, from the outermost."""
    key: str = ""
    """Its key in a mapping."""
    varied_by: tuple[str, ...] = ()
    anchor: int = 0
    """So much of its path stays in the file, even with nothing left in it."""
    implied: Mapping[Path, Any] = field(default_factory=dict)
    """What shorthands and defaults stand for, which must be written out before it can be set."""
    shorthands: Mapping[Path, str] = field(default_factory=dict)
    """The groups that go back to one word if they have only this setting."""

    @property
    def ask(self) -> Ask:
        return self.declared.ask

    @property
    def kind(self) -> SettingType:
        return asked_type(self.declared)

    @property
    def must_stay(self) -> bool:
        return self.anchor == len(self.path)

    @property
    def is_optional(self) -> bool:
        declared = self.declared
        return declared.default is None and not (declared.make_default or self.must_stay)

    def staying(self) -> "Spot":
        return replace(self, anchor=len(self.path))

    def asking(self, **changes: Any) -> "Spot":
        return replace(self, declared=replace(self.declared, ask=replace(self.ask, **changes)))

    def implying(self, given: Any) -> "Spot":
        return replace(self, given=given, implied={**self.implied, self.path: given})

    def member(self, group: type[Options], name: str) -> "Spot":
        declared, given = declarations(group)[name], as_group(self.given)
        inner = self._inside(name, name, declared, given.get(name))
        scopes = (*self.scopes, Scope(group, given))
        under = declared.ask.under or self.under
        # A fixed phrase is known by its English.
        is_phrase = group is Wording and not declared.ask.label
        label = declared.default if is_phrase else label_of(name, declared)
        inner = replace(inner, label=label, scopes=scopes, under=under, key="")
        return inner.staying() if declared.is_needed or declared.ask.one_of else inner

    def entry(self, step: str | int, position: int, kind: Any, label: str) -> "Spot":
        """Return the place of an entry of this list or mapping, which need not exist yet."""
        given = dict(enumerate(self.given)) if isinstance(self.given, list) else self.given or {}
        inner = self._inside(step, position, entry_of(self.declared, kind), given.get(step))
        return replace(inner, label=label, key=step if isinstance(step, str) else "").staying()

    def _inside(
        self, step: str | int, part: str | int, declared: Declaration, given: Any
    ) -> "Spot":
        path, setting = (*self.path, step), (*self.setting, step)
        id = f"{self.id}-{part}".removeprefix("-")
        return replace(self, declared=declared, given=given, path=path, setting=setting, id=id)

    def put(self, draft: Draft, value: Any) -> None:
        """Write the setting. None removes it, with any group that this leaves empty."""
        for path, implied in self.implied.items():
            set_at(draft.settings, path, deepcopy(implied))
        set_at(draft.settings, self.path, value)
        path = self.path
        while value is None and (path == self.path or len(path) > self.anchor):
            holder = get_at(draft.settings, path[:-1])
            if holder[path[-1]]:
                break
            del holder[path[-1]]
            path = path[:-1]
        for path, name in reversed(list(self.shorthands.items())):
            group = as_group(get_at(draft.settings, path))
            if list(group) == [name] and isinstance(group[name], str):
                set_at(draft.settings, path, group[name])

    def holds(self, condition: Condition | bool | None) -> bool:
        """Return whether the condition holds, in any group of participants."""
        if not isinstance(condition, Mapping):
            return condition is not False
        return all(
            any(_suits(x, wanted) for name in names.split("|") for x in self._values_of(name))
            for names, wanted in condition.items()
        )

    def _values_of(self, name: str) -> list[Any]:
        first, *steps = name.split(".")
        for group, given in reversed(self.scopes):
            if declared := declarations(group).get(first):
                values = self.study.each(given.get(first, as_plain(declared.default) or None))
                for step in steps:
                    values = [
                        x for each in values for x in self.study.each(as_group(each).get(step))
                    ]
                return values
            if first in group.__class_vars__:
                return [as_plain(getattr(group, first, None))]
        return [None]

    @property
    def hint(self) -> str:
        if self.ask.hint is not None:
            return self.ask.hint
        return as_help(self.declared.meaning, self.scopes[-1].group)


def as_help(docstring: str, group: type[Options]) -> str:
    """Word a docstring for somebody who sees a group's labels, and never its file."""
    text = re.sub(r"\[([^]]*)\]\(.*?\)", r"\1", _EXAMPLE_WITH_BRACES.sub("", docstring))
    text = " ".join(each for each in re.split(r"(?<=\.) ", text) if "{" not in each)
    known = declarations(group)

    def worded(code: re.Match[str]) -> str:
        name = code[1].strip("[]")
        return f"“{label_of(name, known[name])}”" if name in known else name

    return re.sub(r"`(.*?)`", worded, text)


def _suits(value: Any, wanted: bool | str | tuple[str, ...]) -> bool:
    if isinstance(wanted, bool):
        return (value not in _UNSET) == wanted
    return value in ((wanted,) if isinstance(wanted, str) else wanted)


def asked_type(declared: Declaration) -> SettingType:
    if (like := declared.ask.like) is None:
        return declared.kind
    return SettingType.of(like() if isinstance(like, FunctionType) else like)


def entry_of(declared: Declaration, annotation: Any) -> Declaration:
    """Declare an entry of a list or mapping. It offers what the whole does."""
    kind, whole = SettingType.of(annotation), declared.ask
    ask = merged([Ask(offers=whole.offers, control=whole.control, hint=""), *kind.marks])
    return Declaration(kind, "", True, None, ask)


def label_of(name: str, declared: Declaration) -> str:
    if declared.ask.label:
        return declared.ask.label
    *words, last = name.split("_")
    return capitalised(" ".join([*words, _UNITS.get(last, last) if words else last]))


def as_plain(value: Any) -> Any:
    """Return a default as a file would have it."""
    if isinstance(value, Options):
        value = value.model_dump(by_alias=True, exclude_unset=True)
    if isinstance(value, Mapping):
        return {key: as_plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(as_plain, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return None if value is None else f"{value:g}" if isinstance(value, float) else str(value)


def expanded(kind: SettingType, given: Any) -> Any:
    """Return what a shorthand stands for, or else what is written."""
    try:
        readers = [mark.func for mark in kind.marks if isinstance(mark, BeforeValidator)]
        return as_plain(reduce(lambda value, read: read(value), reversed(readers), given))  # type: ignore[call-arg]
    except ValueError:
        return given


def get_at(settings: Any, path: Path) -> Any:
    try:
        return reduce(getitem, path, settings)
    except (LookupError, TypeError):
        return None


def set_at(settings: Any, path: Path, value: Any) -> None:
    for step in path[:-1]:
        settings = settings[step] if isinstance(step, int) else settings.setdefault(step, {})
    settings[path[-1]] = value
