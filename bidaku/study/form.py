"""A study file as the fields of a form. It is read from the text, which need not be valid."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, Literal

from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from bidaku.options import Options
from bidaku.study.declarations import Declaration, Kind, declarations
from bidaku.study.design import Design
from bidaku.study.document import Document
from bidaku.study.editing import inline, plain
from bidaku.study.form_fields import Field, Section
from bidaku.study.tasks import TASKS

ENTRIES = {"analyses": "analysis", "bonuses": "bonus", "questions": "question"}
"""The lists that have fields for each entry, and what one is called."""
_SECTIONS = {
    "about": ("About", "title description contact departures seed timeout_minutes"),
    "conditions": ("Conditions", "factors participants_per_cell"),
    "language": ("Generated language", "language"),
    "lists": ("Items", "items tables spelling ipa_columns features"),
    "voice": ("Voice", "voice"),
    "phases": ("Phases", "phases"),
    "ending": ("Ending", "debrief"),
    "analyses": ("Analyses", "analyses"),
    "recruitment": ("Recruiting", "recruitment"),
    "bonuses": ("Bonuses", "bonuses"),
    "wording": ("Wording", "wording"),
    "checks": ("Design check and learners", "checks learners"),
}
_PROSE = ("text", "debrief", "description")


class StudyForm:
    def __init__(self, file: str, files: Mapping[str, str]) -> None:
        """Raises a `UserError` only if the study file is not YAML."""
        self.file, self.files = file, files
        given = _children(Document(file, files[file]).root)
        factors = plain(given["factors"]) if "factors" in given else {}
        self.factors: dict[str, Any] = factors if isinstance(factors, dict) else {}
        self.sections: list[Section] = []
        self.tied: dict[str, Field] = {}
        """The settings that depend on a factor, by their names."""
        for anchor, (title, names) in _SECTIONS.items():
            if anchor == "phases":
                self.sections += self._phases(given.get("phases"))
                continue
            fields = [
                each
                for name in names.split()
                for each in self._top_level(name, given.get(name), is_alone=name == names)
            ]
            self.sections.append(Section(anchor, title, fields))
        self.fields = {each.name: each for section in self.sections for each in section.fields}

    def field_at(self, problem: str) -> Field | None:
        """The field that an error about the study file is about, if there is one."""
        if not (found := re.match(rf"{re.escape(self.file)}:(\d+): (?:(\S+): )?", problem)):
            return None
        line, place = int(found[1]), found[2] or ""
        fields = [each for each in self.fields.values() if each.control not in ("entry", "add")]
        suspects = [each for each in fields if _is_within(place, each.place)]
        # A whole group may be at fault, or a level under `by`, which has only a line.
        suspects = suspects or [f for f in fields if f.is_common and _is_within(f.place, place)]
        suspects = suspects or [f for f in fields if f.line == line and f.condition]
        return min(suspects, key=lambda each: abs(each.line - line), default=None)

    def _top_level(self, name: str, node: Node | None, *, is_alone: bool) -> Iterator[Field]:
        declared = declarations(Design)[name]
        at = Field((name,), (name,), () if is_alone and declared.kind.is_group else (name,))
        if name not in ("factors", "tables"):
            yield from self._fields(declared, node, at)
            return
        entry = replace(declared, kind=Kind.of(declared.kind.arguments[1]))
        for key, child in _children(node).items():
            label = f"levels of {key}" if name == "factors" else key
            yield from self._fields(entry, child, replace(at.inside(key), label=(label,)))

    def _phases(self, phases: Node | None) -> Iterator[Section]:
        for index, node in enumerate(phases.value if isinstance(phases, SequenceNode) else ()):
            at, given = Field(("phases", index), ("phases", index)), plain(node)
            named = given if isinstance(given, dict) else {}
            task = TASKS.get(str(named.get("task")))
            whole = Declaration(Kind.of(dict), "The whole phase, as YAML.", True, None)
            fields = list(
                self._group(task, node, at)
                if task
                else self._fields(whole, node, replace(at, label=("phase",)))
            )
            title = str(named.get("name", f"Phase {index + 1}"))
            yield Section(f"phase-{index}", title, fields, str(named.get("task", "")), index)

    def _group(self, group: type[Options], node: Node | None, at: Field) -> Iterator[Field]:
        given = _children(node)
        for name, declared in declarations(group).items():
            is_text_page = "text" in group.model_fields
            if name == "task" or (name == "rule" and is_text_page and name not in given):
                continue
            if name == "plus" and name not in given:
                # It holds itself, so it opens out only once it has a table's name.
                declared = replace(declared, kind=Kind.of(str))
            declared = replace(declared, is_needed=declared.is_needed and bool(given))
            yield from self._fields(declared, given.get(name), at.inside(name))

    def _fields(self, declared: Declaration, node: Node | None, at: Field) -> Iterator[Field]:
        kind, branches = declared.kind, _children(node)
        at = replace(at, line=node.start_mark.line + 1 if node else at.line)
        at = replace(at, meaning=declared.meaning, is_needed=declared.is_needed)
        if by := branches.pop("by", None):
            factor = inline(plain(by))
            self.tied[at.name] = replace(at, label=at.label or tuple(map(str, at.setting[-1:])))
            if not branches:
                yield replace(at, control="level", default=factor)
            for levels, branch in branches.items():
                when = f"{factor} is {'anything else' if levels == 'otherwise' else levels}"
                condition = " and ".join(filter(None, [at.condition, when]))
                inner = replace(at, path=(*at.path, levels), condition=condition, is_branch=True)
                yield from self._fields(declared, branch, inner)
        elif kind.is_group and isinstance(node, ScalarNode) and node.value and kind.shorthand:
            expanded = kind.shorthand(node.value)
            pairs = [(_like(node, key), _like(node, value)) for key, value in expanded.items()]
            at = replace(at, expansions={**at.expansions, at.path: expanded})
            yield from self._group(kind.type, MappingNode(None, pairs), at)
        elif kind.is_group and (node is None or isinstance(node, MappingNode)):
            yield from self._group(kind.type, node, at)
        elif at.setting[-1] in ENTRIES and not branches:
            yield from self._entries(declared, node, at)
        else:
            yield self._leaf(declared, plain(node) if node else "", at)

    def _entries(self, declared: Declaration, node: Node | None, at: Field) -> Iterator[Field]:
        entries = node.value if isinstance(node, SequenceNode) else []
        if isinstance(node, ScalarNode):
            yield self._leaf(declared, node.value, at)
        each = replace(declared, kind=Kind.of(declared.kind.arguments[0]))
        for index, entry in enumerate([*entries, None]):
            label = f"{ENTRIES[str(at.setting[-1])]} {index + 1}"
            inner = replace(at.inside(index), label=(label,))
            if entry is None:
                yield replace(inner, control="add")
            else:
                yield from [replace(inner, control="entry")] * isinstance(entry, MappingNode)
                yield from self._fields(each, entry, inner)

    def _leaf(self, declared: Declaration, given: Any, at: Field) -> Field:
        kind, default = declared.kind, _shown(declared.default)
        at = replace(at, default=default, takes_a_word=kind.shorthand is not None)
        at = replace(at, label=at.label or tuple(map(str, at.setting[-1:])))
        is_text = isinstance(given, str)
        is_flat = kind.origin is tuple and Kind.of(kind.arguments[0]).type in (str, int, float)
        if is_flat and not isinstance(given, dict):
            return replace(at, control="list", value=given if is_text else inline(given)[1:-1])
        if not is_text or kind.origin not in (str, int, float, bool, Literal):
            return replace(at, control="yaml", value=given if is_text else inline(given))
        if kind.origin in (bool, Literal):
            choices = dict.fromkeys([*(kind.arguments or ("yes", "no")), given])
            return replace(at, control="choice", value=given, choices=tuple(filter(None, choices)))
        if at.setting[-1] in _PROSE and given.lower().endswith(".md") and given in self.files:
            return replace(at, control="prose", value=self.files[given], text_file=given)
        is_prose = at.setting[-1] in _PROSE or "\n" in given
        return replace(at, control="prose" if is_prose else "line", value=given)


def _children(node: Node | None) -> dict[str, Node]:
    return {key.value: value for key, value in node.value} if isinstance(node, MappingNode) else {}


def _like(node: Node, text: str) -> Node:
    return ScalarNode(None, text, node.start_mark, node.end_mark)


def _is_within(place: str, group: str) -> bool:
    return bool(group) and (place == group or place.startswith((f"{group}.", f"{group}[")))


def _shown(default: Any) -> str:
    if isinstance(default, bool):
        return "yes" if default else "no"
    if isinstance(default, tuple):
        return ", ".join(map(str, default))
    return "" if default is None else str(default)
