"""A JSON Schema of the study file, for completion in editors.

Pydantic's own schema describes the values after reading. This one describes what may be typed:
shorthands, `{by: factor}` anywhere, and text that an editor takes for a number.
"""

import json
from decimal import Decimal
from types import UnionType
from typing import Any, Literal, Union

from bidaku.options import Options, listed_if_alone
from bidaku.study.declarations import SettingType, declarations, summary
from bidaku.study.settings.coding import Templates
from bidaku.study.settings.design import Design
from bidaku.tasks import TASKS
from bidaku.tasks.base import Phase

Schema = dict[str, Any]
FILE = "study.schema.json"
_COMMENT = "# yaml-language-server:"
_TEXT: Schema = {"type": ["string", "number", "boolean"]}
_BOUNDS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum", "lt": "exclusiveMaximum"}


def study_schema() -> Schema:
    writer = _Writer()
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A bidaku study",
        **writer.group(Design),
        "definitions": writer.definitions,
    }


def schema_text() -> str:
    return json.dumps(study_schema(), ensure_ascii=False, indent=1) + "\n"


def naming_schema(text: str) -> str:
    """Return the study file with a comment that points editors to the schema beside it."""
    return text if _COMMENT in text else f"{_COMMENT} $schema={FILE}\n{text}"


class _Writer:
    def __init__(self) -> None:
        self.definitions: dict[str, Schema] = {}
        self._names: dict[str, str] = {}
        self._groups: dict[type[Options], str] = {}

    def group(self, group: type[Options]) -> Schema:
        settings = declarations(group)
        properties = {}
        for name, each in settings.items():
            # Draft 7 ignores whatever stands beside a reference.
            properties[name] = {"allOf": [self._varying(each.kind)], "description": each.meaning}
            if isinstance(each.default, str | int | float | tuple):
                properties[name]["default"] = json.loads(json.dumps(each.default))
        return {
            "type": "object",
            "properties": properties,
            "required": [name for name, each in settings.items() if each.is_needed],
            "additionalProperties": False,
        }

    def _varying(self, kind: SettingType) -> Schema:
        """Return a schema that allows one value, or one for each level of a factor."""
        fixed = self._fixed(kind)
        if kind.entry and kind.shorthand is listed_if_alone:
            fixed = {"anyOf": [fixed, self._fixed(kind.entry)]}
        elif kind.shorthand and kind.type is not Phase:
            fixed = {"anyOf": [fixed, _TEXT]}
        name = self._names.setdefault(json.dumps(fixed), f"value{len(self._names)}")
        by_factor = {
            "type": "object",
            "properties": {"by": {"type": "string", "description": "A factor's name."}},
            "required": ["by"],
            "additionalProperties": _reference(name),
        }
        self.definitions[name] = {"anyOf": [fixed, by_factor]}
        return _reference(name)

    def _fixed(self, kind: SettingType) -> Schema:
        if kind.type is Phase:
            return {"anyOf": [self._task(name) for name in TASKS]}
        if kind.is_group:
            return _reference(self._groups.get(kind.type) or self._define(kind.type))
        if kind.origin is Literal:
            return {"enum": list(kind.arguments)}
        if kind.origin in (Union, UnionType):
            return {"anyOf": [self._fixed(SettingType.of(each)) for each in kind.arguments]}
        if kind.entry:
            return {"type": "array", "items": self._varying(kind.entry)}
        if kind.origin is dict:
            values = self._varying(SettingType.of(kind.arguments[1]))
            mapping = {"type": "object", "additionalProperties": values}
            # Categories that have no templates are just listed.
            can_be_listed = kind.arguments[1] == Templates
            return (
                {"anyOf": [mapping, {"type": "array", "items": _TEXT}]}
                if can_be_listed
                else mapping
            )
        if kind.type is bool:
            return {"enum": ["yes", "no", True, False]}
        if kind.type in (int, float, Decimal):
            bounds = {
                word: getattr(mark, name)
                for mark in kind.marks
                for name, word in _BOUNDS.items()
                if hasattr(mark, name)
            }
            return {"type": "integer" if kind.type is int else "number", **bounds}
        return _TEXT

    def _define(self, group: type[Options]) -> str:
        name = group.__name__
        if name in self.definitions:
            # A plug-in's class may be named as one of ours is.
            name += str(len(self._groups))
        # Reserved first, since a set of items can hold another.
        self._groups[group], self.definitions[name] = name, {}
        self.definitions[name] = self.group(group)
        return name

    def _task(self, name: str) -> Schema:
        schema = self.group(TASKS[name])
        schema["properties"]["task"] = {"const": name, "description": summary(TASKS[name])}
        return schema


def _reference(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}
