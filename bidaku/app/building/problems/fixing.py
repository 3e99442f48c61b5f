"""Making a remedy's changes to the study file."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field, Json, TypeAdapter, ValidationError

from bidaku.app.building.form.contents import is_varied
from bidaku.app.building.form.spot import get_at
from bidaku.errors import UserError
from bidaku.fixes import Fix
from bidaku.options import Path
from bidaku.study.files.editing import parsed, plain, with_plain

_SENT: TypeAdapter[Any] = TypeAdapter(
    Json[tuple[str, list[tuple[Annotated[Path, Field(min_length=1)], Any]], bool]]
)


def as_sent(fix: Fix) -> Sequence[Any]:
    """Return the JSON that a button posts."""
    return fix.label, list(fix.changes.items()), fix.inserts


def from_sent(text: str) -> Fix:
    try:
        label, changes, inserts = _SENT.validate_python(text)
    except ValidationError:
        raise UserError("That remedy cannot be read. Reload the page.") from None
    return Fix(label, dict(changes), inserts)


def can_apply(fix: Fix, settings: dict[str, Any]) -> bool:
    """A value for each group, or a short form such as `items: words.csv`, would be overwritten."""
    for path in fix.changes:
        value: Any = settings
        for step in path:
            if isinstance(value, list) and isinstance(step, int) and 0 <= step < len(value):
                value = value[step]
            elif isinstance(value, dict) and isinstance(step, str):
                value = value.get(step, {})
            else:
                return False
            if is_varied(value):
                return False
    return all(map(_is_text, fix.changes.values()))


def is_applied(fix: Fix, settings: dict[str, Any]) -> bool:
    if fix.inserts:
        return all(
            value in (get_at(settings, path[:-1]) or ()) for path, value in fix.changes.items()
        )
    return all(get_at(settings, path) == value for path, value in fix.changes.items())


def with_fix(text: str, fix: Fix) -> str:
    settings = plain(parsed(text))
    if not can_apply(fix, settings):
        raise UserError("The study has changed, and this remedy no longer fits it.")
    for (*groups, last), value in fix.changes.items():
        inner: Any = settings
        for step in groups:
            inner = inner[step] if isinstance(step, int) else inner.setdefault(step, {})
        if fix.inserts and isinstance(inner, list):
            inner.insert(int(last), value)
        elif value is not None:
            inner[last] = value
        elif isinstance(inner, list):
            del inner[int(last)]
        else:
            inner.pop(last, None)
    return with_plain(text, settings)


def _is_text(value: Any, *, is_whole: bool = True) -> bool:
    if isinstance(value, dict | list):
        inner = value.values() if isinstance(value, dict) else value
        return all(_is_text(each, is_whole=False) for each in inner)
    return isinstance(value, str) or (value is None and is_whole)
