"""Joining two people's changes to one study, where they have changed different lines."""

from collections.abc import Callable, Mapping
from difflib import SequenceMatcher
from typing import Any, NamedTuple


class Clash(Exception):
    """Both have changed the same thing, in different ways."""


class _Hunk(NamedTuple):
    start: int
    stop: int
    lines: tuple[str, ...]


def merged(
    base: Mapping[str, str],
    mine: Mapping[str, str],
    theirs: Mapping[str, str],
    join: Callable[[str, str, str, str], str],
) -> dict[str, str]:
    """Return the files with both sides' changes. `join` gets the name and contents of one that
    both have changed."""
    result = {}
    for name in {**theirs, **mine}:
        before, own, other = base.get(name), mine.get(name), theirs.get(name)
        if own in (before, other) or other == before:
            content = own if other == before else other
        elif before is None or own is None or other is None:
            raise Clash
        else:
            content = join(name, before, own, other)
        if content is not None:
            result[name] = content
    return result


def merged_text(base: str, mine: str, theirs: str) -> str:
    lines = base.splitlines(keepends=True)
    result: list[str] = []
    last = None
    for hunk in sorted({*_hunks(lines, mine), *_hunks(lines, theirs)}):
        # Two additions at one place have no order.
        if last and (hunk.start < last.stop or hunk[:2] == last[:2]):
            raise Clash
        result += [*lines[last.stop if last else 0 : hunk.start], *hunk.lines]
        last = hunk
    return "".join([*result, *lines[last.stop if last else 0 :]])


def keeps_the_rest(base: Any, mine: Any, theirs: Any, joined: Any) -> bool:
    """Return whether each setting that one side left alone is as the other side has it.

    Lines know nothing of nesting: one that is added to a phase which a colleague has removed or
    moved would join the phase above.
    """
    if base in (mine, theirs):
        return bool(joined == (theirs if mine == base else mine))
    sides = list(map(_parts, (base, mine, theirs, joined)))
    return all(keeps_the_rest(*(side.get(key) for side in sides)) for key in sides[0])


def _parts(setting: Any) -> dict[str, Any]:
    """A list's entries are known by their names, or else by all that they hold."""
    if isinstance(setting, list):
        return {str(x.get("name", x) if isinstance(x, dict) else x): x for x in setting}
    return setting if isinstance(setting, dict) else {}


def _hunks(before: list[str], text: str) -> list[_Hunk]:
    after = text.splitlines(keepends=True)
    return [
        _Hunk(start, stop, tuple(after[first:last]))
        for kind, start, stop, first, last in SequenceMatcher(None, before, after).get_opcodes()
        if kind != "equal"
    ]
