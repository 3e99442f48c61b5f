"""Messages about a study file, put in the words of the builder's controls."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import starmap
from typing import Any

from bidaku.app.building.form.study_form import StudyForm
from bidaku.errors import UserError
from bidaku.language.english import capitalised
from bidaku.options import Path
from bidaku.study.files.document import Document
from bidaku.study.files.editing import plain

_CODE = re.compile(r"`([^`]*)`")
_PLACE = re.compile(r"(?m)^[^\n:]{1,90}\.ya?ml:\d+: (?:[\w.\[\]-]+: )?")
_EXAMPLE_OF_SYNTAX = re.compile(
    r",? (?:such as|as in) (?:`[^`]*[{\[][^`]*`|\{name: value\}|\[a, b\])"
    r"| \(put it in quotes[^)]*\)|, or add `otherwise`"
)
_KEYS_OFFERED = re.compile(r"(?<=no such setting\.) Choose from: .*")
_GROUPS_IN_A_PHASE = ((), ("items",), ("items", "foils"), ("items", "stream"), ("order",))


def in_labels(message: str, path: Path, form: StudyForm) -> str:
    """Name each setting by its control's label, and leave out YAML and line numbers."""
    own_names = {each.title for each in form.phases} | form.factors.keys()

    def find(inner: Path, groups: Iterable[Path]) -> Path:
        return next(filter(form.label_at, ((*each, *inner) for each in groups)), ())

    def called(setting: Path) -> str:
        """A control in another part of the study is named with that part."""
        label, title = form.label_at(setting), form.title_at(setting)
        return label if title in (form.title_at(path), label) else f"{title} › {label}"

    def with_value(inner: Path, value: str) -> str:
        if not (setting := find(inner, [*_groups_near(path), ("voice",)])):
            return f"“{inner[-1]}” set to “{value}”"
        control = form.control_of(setting)
        choices = control.choices if control else {}
        return f"“{called(setting)}” set to “{choices.get(value, value)}”"

    def reworded(found: re.Match[str]) -> str:
        code = found[1]
        if ": " in code and (settings := _settings_in(code)):
            return " and ".join(starmap(with_value, settings))
        # A value, such as a column, is never a setting, even if one has its name.
        before = found.string[: found.start()]
        is_value = code in own_names or before.endswith(("mean ", "column ", "table "))
        steps = tuple(code.split("."))
        groups = [*[()] * (len(steps) > 1), *_groups_near(path)]
        setting = () if is_value else find(steps, groups)
        return f"“{called(setting) if setting else code}”"

    for of_the_file in (_PLACE, _EXAMPLE_OF_SYNTAX, _KEYS_OFFERED):
        message = of_the_file.sub("", message)
    text = _CODE.sub(reworded, message)
    # A file's name keeps its case.
    return text if re.match(r"\S*[./]\w", text) else capitalised(text)


def _groups_near(path: Path) -> Iterator[Path]:
    """Yield the groups of settings that a message may be speaking of, the nearest first."""
    yield from (path[:length] for length in range(len(path), 0, -1))
    if path[:1] == ("phases",) and path[1:]:
        yield from ((*path[:2], *inner) for inner in _GROUPS_IN_A_PHASE)
    yield ()


def _settings_in(code: str) -> list[tuple[Path, str]]:
    with suppress(UserError):
        return list(_leaves(plain(Document("", code).root), ()))
    return []


def _leaves(value: Any, path: Path) -> Iterator[tuple[Path, str]]:
    if isinstance(value, dict):
        for key, each in value.items():
            yield from _leaves(each, (*path, key))
    else:
        yield path, ", ".join(map(str, value)) if isinstance(value, list) else value
