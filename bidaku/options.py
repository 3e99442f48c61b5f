"""Declared settings: validated from text, with errors that a non-programmer can act on."""

import ast
import inspect
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from functools import cache
from itertools import pairwise
from typing import Any, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails, PydanticCustomError

from bidaku.errors import UserError
from bidaku.fixes import Fix

Path = tuple[str | int, ...]
"""Where a setting is, from the top of its file: `("phases", 2, "items")`."""

T = TypeVar("T")


def setting_name(path: Path) -> str:
    """Return the path as messages spell it: `phases[2].items`."""
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)
    return "".join(steps).removeprefix(".")


class SettingError(UserError):
    """A mistake in one setting. In a study file it is shown with that setting's line.

    Parameters
    ----------
    path : tuple
        The keys and positions that lead to the setting.
    problem : str
        The cause and the remedy.
    fix : Fix, optional
        A change that mends it, whose paths start where `path` does.

    Examples
    --------
    >>> print(bidaku.SettingError(("phases", 1, "key"), "it should name a column of numbers."))
    phases[1].key: it should name a column of numbers.
    """

    others: Sequence["SettingError"] = ()
    """The mistakes that were found along with it."""

    def __init__(self, path: Path, problem: str, fix: Fix | None = None) -> None:
        super().__init__(path, problem)
        self.path = path
        self.problem = problem
        self.fix = fix

    def under(self, path: Path) -> "SettingError":
        """Return it as seen from the top, given the path of the group that it is about."""
        error = SettingError((*path, *self.path), self.problem, self.fix and self.fix.under(path))
        error.others = [each.under(path) for each in self.others]
        return error

    def __str__(self) -> str:
        return f"{name}: {self.problem}" if (name := setting_name(self.path)) else self.problem


class LocatedError(UserError):
    """A mistake at a line of a study file. `path` is empty if it is about no one setting."""

    def __init__(self, file: str, line: int, problem: str, path: Sequence[str | int] = ()) -> None:
        super().__init__(file, line, problem, path)
        self.file, self.line, self.problem, self.path = file, line, problem, tuple(path)

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {SettingError(self.path, self.problem)}"


@contextmanager
def within(path: Path) -> Iterator[None]:
    """Attribute any `UserError` to the setting at `path`, or to a part of it."""
    try:
        yield
    except SettingError as error:
        raise error.under(path) from None
    except UserError as error:
        raise SettingError(path, str(error)) from None


class Options(BaseModel):
    """The base of a learner's settings, and of every group of settings in a study file.

    Fields are declared as in pydantic. Each one's docstring is its help in forms and the manual.

    Examples
    --------
    >>> class Settings(bidaku.Options):
    ...     decay: float = 0.1
    ...     '''The share of each weight that is lost on each trial.'''
    >>> Settings.read({"decay": "0.5"})
    Settings(decay=0.5)
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, Mapping) else ():
            if key not in (known := _keys(cls)):
                hint = suggest(str(key), known)
                raise problem_at((key,), f"there is no such setting. {hint}", removal(key))
        return given

    @classmethod
    def read(cls, given: Any) -> Self:
        """Validate `given`, or raise a `SettingError` for the first thing wrong with it."""
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            raise first_problem(error) from None

    @classmethod
    def help_for(cls, field: str) -> str:
        """Return a setting's description, or else its docstring, on one line."""
        owner = next(each for each in cls.__mro__ if field in inspect.get_annotations(each))
        docstring = _docstrings(owner.__module__).get((owner.__name__, field), "")
        return " ".join((cls.model_fields[field].description or docstring).split())


@cache
def _docstrings(module: str) -> dict[tuple[str, str], str]:
    """Return the docstrings of a module's attributes, by their class and name.

    Pydantic can read them too, but only as each class is made, which slows every import.
    """
    try:
        tree = ast.parse(inspect.getsource(sys.modules[module]))
    except (KeyError, OSError, TypeError):
        # A class from a notebook has no source file.
        return {}
    found = {}
    for group in (node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)):
        for pair in pairwise(group.body):
            match pair:
                case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    found[group.name, name] = text
    return found


@cache
def _keys(options: type[Options]) -> dict[str, None]:
    return dict.fromkeys(field.alias or name for name, field in options.model_fields.items())


def shorthand(expand: Callable[[str], Any]) -> BeforeValidator:
    """Let a setting that is usually a list or a group of settings be written as one word."""
    return BeforeValidator(lambda given: expand(given) if isinstance(given, str) else given)


ONE_OR_A_LIST = shorthand(lambda word: [word])
"""Lets a list of words be written as its only word."""


def listed_if_alone(given: Any) -> Any:
    """Let a list of groups of settings be written as its only group."""
    return [given] if isinstance(given, Mapping) else given


def removal(name: str) -> Fix:
    return Fix("Remove it", {(name,): None})


def problem_at(path: Path, problem: str, fix: Fix | None = None) -> PydanticCustomError:
    """Return the error that a validator raises about one of its own settings."""
    context = {"problem": problem, "path": path, "fix": fix}
    return PydanticCustomError("setting", "{problem}", context)


def first_problem(error: ValidationError) -> SettingError:
    """Return the first mistake, with the rest as its `others`."""
    first, *others = map(_as_mistake, error.errors())
    first.others = others
    return first


def _as_mistake(found: ErrorDetails) -> SettingError:
    context, path = found.get("ctx", {}), found["loc"]
    if found["type"] == "setting":
        return SettingError(context["path"], context["problem"], context["fix"]).under(path)
    if found["type"] == "value_error":
        return SettingError(path, str(context["error"]))
    if found["type"] == "missing":
        return SettingError(path, "this setting is needed. Add it.")
    if found["type"] in ("too_short", "string_too_short") and context["min_length"] == 1:
        return SettingError(path, "should not be empty.")
    plain = _PLAIN_WORDS.get(found["type"], "").format_map(context)
    expected = plain or found["msg"].removeprefix("Input ")
    given = f", not “{found['input']!s:.60}”" if isinstance(found["input"], str) else ""
    return SettingError(path, f"{expected}{given}.")


_PLAIN_WORDS = {
    "int_parsing": "should be a whole number",
    "int_type": "should be a whole number",
    "float_parsing": "should be a number, written with a point",
    "float_type": "should be a number",
    "bool_parsing": "should be yes or no",
    "bool_type": "should be yes or no",
    "string_type": "should be text (put it in quotes if it has brackets or a colon)",
    "tuple_type": "should be a list, such as [a, b]",
    "dict_type": "should be settings, such as {{name: value}}",
    "model_type": "should be settings, such as {{name: value}}",
    "too_short": "should list at least {min_length}",
    "too_long": "should list at most {max_length:,}",
    "string_too_short": "should have at least {min_length} characters",
    "string_too_long": "should have at most {max_length:,} characters",
    "string_pattern_mismatch": "should have the form {pattern}",
}


def suggest(unknown: str, known: Iterable[str]) -> str:
    """Return a sentence that offers the nearest known name, or else all of them."""
    names = list(known)
    if nearest := get_close_matches(unknown, names, n=1):
        return f"Did you mean `{nearest[0]}`?"
    return f"Choose from: {', '.join(names)}." if names else "There are none to choose from."


def look_up(kind: str, name: str, known: Mapping[str, T]) -> T:
    if name not in known:
        raise UserError(f"There is no {kind} `{name}`. {suggest(name, known)}")
    return known[name]
