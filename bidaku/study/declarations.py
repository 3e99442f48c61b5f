"""What the settings' declarations say, for the form and the JSON Schema that derive from them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, fields
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from pydantic import BeforeValidator
from pydantic.fields import FieldInfo

from bidaku.asking import Ask
from bidaku.options import Options


@dataclass(frozen=True)
class SettingType:
    """A setting's type, without any `Annotated` or `| None` around it."""

    type: Any
    marks: tuple[Any, ...]
    """The constraints and validators that it was annotated with."""

    @classmethod
    def of(cls, annotation: Any, marks: Iterable[Any] = ()) -> "SettingType":
        origin, arguments = get_origin(annotation), get_args(annotation)
        if origin is Annotated:
            return cls.of(arguments[0], [*marks, *arguments[1:]])
        if origin in (Union, UnionType) and len(arguments) == 2 and NoneType in arguments:
            return cls.of(next(each for each in arguments if each is not NoneType), marks)
        return cls(annotation, tuple(_flattened(marks)))

    @property
    def origin(self) -> Any:
        return get_origin(self.type) or self.type

    @property
    def arguments(self) -> tuple[Any, ...]:
        return get_args(self.type)

    @property
    def entry(self) -> "SettingType | None":
        """The type of each entry, if it is a list."""
        is_list = self.origin in (tuple, list) and self.arguments
        return SettingType.of(self.arguments[0]) if is_list else None

    @property
    def is_group(self) -> bool:
        return isinstance(self.type, type) and issubclass(self.type, Options)

    @property
    def shorthand(self) -> Callable[..., Any] | None:
        """The function that expands one word to the whole setting, if it has one."""
        return next((each.func for each in self.marks if isinstance(each, BeforeValidator)), None)


@dataclass(frozen=True)
class Declaration:
    kind: SettingType
    meaning: str
    is_needed: bool
    default: Any
    ask: Ask = field(default_factory=Ask)
    make_default: Callable[..., Any] | None = None


@cache
def declarations(group: type[Options]) -> dict[str, Declaration]:
    """Return the group's settings, by the names that a study file uses."""
    group.model_rebuild()
    validators = group.__pydantic_decorators__.field_validators.values()
    found = {}
    for name, its in group.model_fields.items():
        shorthands = [
            BeforeValidator(each.func)
            for each in validators
            if each.info.mode == "before" and name in each.info.fields
        ]
        found[its.alias or name] = Declaration(
            SettingType.of(its.annotation, [*its.metadata, *shorthands]),
            group.help_for(name),
            its.is_required(),
            None if its.is_required() or its.default_factory else its.default,
            _ask_of(group, name),
            its.default_factory,
        )
    return found


def merged(marks: Iterable[Any]) -> Ask:
    """Return all that the `Ask`s among the marks say. A later one overrides an earlier."""
    asks = [mark for mark in marks if isinstance(mark, Ask)]
    said = ((each, getattr(ask, each.name)) for ask in asks for each in fields(Ask))
    return Ask(**{each.name: value for each, value in said if value != each.default})


def _ask_of(group: type[Options], name: str) -> Ask:
    """A setting that is declared again, for another default, is still asked for as it was."""
    bases = (base for base in reversed(group.__mro__) if issubclass(base, Options))
    declared = (base.model_fields[name] for base in bases if name in base.model_fields)
    marks: list[Any] = []
    for each in declared:
        kind = SettingType.of(each.annotation)
        # A list offers what its entries do.
        marks += [Ask(offers=merged(kind.entry.marks).offers)] if kind.entry else []
        marks += [*kind.marks, *each.metadata]
    return merged(marks)


def summary(group: type[Options]) -> str:
    return " ".join((group.__doc__ or "").split())


def _flattened(marks: Iterable[Any]) -> Iterator[Any]:
    for mark in marks:
        yield from mark.metadata if isinstance(mark, FieldInfo) else [mark]
