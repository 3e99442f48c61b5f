"""Python's values as R constants, so that users' text stays text in a script."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

_UNSAFE = re.compile(r'[^ -~]|["\\]')
_RESERVED = {"if", "else", "repeat", "while", "function", "for", "in", "next", "break"}


class RCode(str):
    """R that we wrote, as opposed to text."""


def literal(value: Any) -> str:
    """Return text, numbers, flags and nested lists of them as R constants, in ASCII."""
    if isinstance(value, RCode):
        return value
    if isinstance(value, str):
        return f'"{_UNSAFE.sub(_escaped, value)}"'
    if value is None or isinstance(value, bool):
        return "NULL" if value is None else str(value).upper()
    if isinstance(value, int | float):
        return repr(value).removesuffix(".0").replace("inf", "Inf")
    if isinstance(value, Mapping):
        if all(map(is_plain, value)):
            return f"list({', '.join(f'{key} = {literal(each)}' for key, each in value.items())})"
        # A tag is translated to the locale's encoding, and a string is not.
        return f"setNames({_call('list', value.values())}, {literal(list(value))})"
    return _call("c" if all(isinstance(each, str) for each in value) else "list", value)


def _call(function: str, values: Iterable[Any]) -> str:
    return f"{function}({', '.join(map(literal, values))})"


def _escaped(match: re.Match[str]) -> str:
    return f"\\U{{{ord(match.group()):x}}}"


def is_plain(name: str) -> bool:
    """Return whether the name can stand in R as it is."""
    return bool(re.fullmatch(r"[a-z][a-z0-9_]*", name)) and name not in _RESERVED
