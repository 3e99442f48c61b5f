"""The keys that answer a trial."""

from typing import Annotated

from pydantic import AfterValidator

from bidaku.asking import Ask
from bidaku.options import ONE_OR_A_LIST, problem_at

NAMED_KEYS = ("space", "enter", "left", "right", "up", "down")


def _distinct_keys(given: tuple[str, ...]) -> tuple[str, ...]:
    keys = tuple(map(str.lower, given))
    if odd := [key for key in keys if len(key) != 1 and key not in NAMED_KEYS]:
        names = ", ".join(NAMED_KEYS)
        raise ValueError(f"“{odd[0]:.20}” is no key. Give one character, or one of: {names}.")
    if len(set(keys)) < len(keys):
        raise ValueError("a key can give only one answer. Make them all different.")
    return keys


Keys = Annotated[tuple[str, ...], ONE_OR_A_LIST, AfterValidator(_distinct_keys), Ask("Keys", "do")]


def require_key_count(keys: tuple[str, ...], count: int) -> None:
    """Raise a validator's error unless there is a key for each answer, or none at all."""
    if keys and len(keys) != count:
        raise problem_at(("keys",), f"give one key for each answer: {count}, not {len(keys)}.")
