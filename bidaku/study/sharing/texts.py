"""A study file and its Markdown files, fit to publish.

The study file is written afresh from its settings, so no comment, anchor or tag gets out.
"""

import io
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product
from math import prod
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.resolver import VersionedResolver

from bidaku.notes import note
from bidaku.options import Path
from bidaku.stimuli.item_tables import ItemTable
from bidaku.stimuli.items import MAX_ITEMS
from bidaku.study.export.used_columns import UsedColumns
from bidaku.study.files.document import Document
from bidaku.study.files.editing import inline
from bidaku.study.materials.tables import definitions_of, tables_in_use
from bidaku.study.sharing.lists import note_left_out
from bidaku.study.study import Study
from bidaku.study.wording import catalogue
from bidaku.tables import column_name
from bidaku.tasks.presentation.markdown import without_comments

_PROSE = {
    *("description", "departures", "references", "contact", "debrief"),
    *("wording", "text", "prompt", "ask"),
}
_PAGE_TEXTS = (("phases", "text"), ("sittings", "text"))
_NO_SECRET = re.compile(r"bar|sites?|name|.*parameter")
"""The settings of `recruitment` with which nobody could claim pay."""
_NUMBER = re.compile(r"-?[0-9.]+|true|false")
_BLOCK = re.compile(r"\S.*\n(.*\n)*.*(?<!\n\n)")
_SHORTEST_SECRET = 5
_REMOVED = "(removed)"
_TAG = "tag:yaml.org,2002:"
_RESOLVER = VersionedResolver()


def shared_texts(study: Study, used: UsedColumns) -> dict[str, str]:
    """Return the study's `files`, less comments, `recruitment`, and unused tables and columns."""
    own, cleaner = f"{study.name}.yaml", _Cleaner(study, used)

    def cleaned(name: str, text: str) -> str:
        if name == own:
            return _written(cleaner.node(Document(own, text).root, ()))
        is_catalogue = name.endswith(catalogue.SUFFIX)
        bare = catalogue.bare_text(text, name) if is_catalogue else _bare_markdown(text)
        return cleaner.prose(bare, name)

    files = {name: cleaned(name, text) for name, text in study.files.items()}
    note_left_out(own, cleaner.left_out)
    if cleaner.idle:
        listed = ", ".join(f"`{path[-1]}`" for path in cleaner.idle)
        note(f"{own}: the tables that no phase uses are left out: {listed}.")
    return files


class _Cleaner:
    """Copies YAML's nodes. A path counts no `{by: factor}`, so it is that of a setting."""

    def __init__(self, study: Study, used: UsedColumns) -> None:
        self.file, self.used = f"{study.name}.yaml", used
        self.secrets = sorted(_secrets(study.shared.recruitment.model_dump(exclude_defaults=True)))
        self.left_out: dict[str, None] = {}
        self.numbered: dict[Path, dict[str, str]] = {}
        """For tables that need their unused columns as numbers, each such column's new name."""
        self.numbers: dict[tuple[Path, str], dict[str, int]] = {}
        tables: dict[Path, bool] = {}
        for design in (cell.design for cell in study.cells):
            in_use = tables_in_use(design)
            for name, (table, path) in definitions_of(design).items():
                # Even an idle table's `variants` count towards the study's.
                tables[path] = tables.get(path) or name in in_use or bool(table.variants)
                if _needs_unused(table, used):
                    self.numbered[path] = {}
        self.idle = [path for path, is_needed in tables.items() if not is_needed]

    def node(self, node: Node, path: Path) -> Node:
        if isinstance(node, ScalarNode):
            return _scalar(self._value(node.value, path), node.style)
        if isinstance(node, SequenceNode):
            items = [self.node(each, (*path, index)) for index, each in enumerate(node.value)]
            return SequenceNode(_TAG + "seq", items, flow_style=node.flow_style)
        assert isinstance(node, MappingNode)
        pairs = []
        is_choice = bool(path) and any(key.value == "by" for key, _ in node.value)
        for key, value in node.value:
            if is_choice:
                its = _scalar(value.value) if key.value == "by" else self.node(value, path)
                pairs.append((_scalar(key.value), its))
            elif (name := self._name(key.value, path)) is not None:
                pairs.append((_scalar(name), self.node(value, (*path, key.value))))
        return MappingNode(_TAG + "map", pairs, flow_style=node.flow_style)

    def prose(self, text: str, file: str) -> str:
        """Remove completion codes from the text, since a reader could claim pay with them."""
        for secret in reversed(self.secrets):
            text, count = re.subn(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", _REMOVED, text)
            if count:
                note(f"{file}: a code from `recruitment` is replaced by “{_REMOVED}”.")
        return text

    def _name(self, key: str, parent: Path) -> str | None:
        """Return what a setting is called in the copy, or None if it is left out."""
        if (path := (*parent, key)) == ("recruitment",) or path in self.idle:
            return None
        if not (place := self._unused_cell(path)):
            return key
        table, column = place
        self.left_out[column] = None
        if (names := self.numbered.get(table)) is None:
            return None
        free = (name for name in self.used.neutral_names() if name not in names.values())
        return names.setdefault(column, next(free))

    def _value(self, text: str, path: Path) -> str:
        if place := self._unused_cell(path):
            numbers = self.numbers.setdefault(place, {})
            return str(numbers.setdefault(text, len(numbers) + 1))
        if path[0] in ("items", "tables") or "items" in path or _PROSE.isdisjoint(path):
            return text
        if text.lower().endswith(".md") and "\n" not in text:
            return text
        is_markdown = path == ("debrief",) or (path[0], *path[2:]) in _PAGE_TEXTS
        return self.prose(_bare_markdown(text) if is_markdown else text, self.file)

    def _unused_cell(self, path: Path) -> tuple[Path, str] | None:
        """Return the table and column, if the path is inside `rows` and the column is unused."""
        depth = 1 if path[0] == "items" else 2
        if path[0] not in ("items", "tables") or len(path) < depth + 3 or path[depth] != "rows":
            return None
        column = column_name(str(path[depth + 2]))
        return None if column in self.used else (path[:depth], column)


def _needs_unused(table: ItemTable, used: UsedColumns) -> bool:
    """Return whether dropping its unused columns would lose items, or merge two that differ."""
    rows: Sequence[Mapping[str, tuple[str, ...]]] = table.rows or ()
    bare = [{column: values for column, values in row.items() if column in used} for row in rows]
    return bare != list(rows) and (not all(bare) or _counts(bare) != _counts(rows))


def _counts(rows: Sequence[Mapping[str, tuple[str, ...]]]) -> tuple[int, int]:
    """Return how many items the rows make, and how many different ones."""
    total = sum(prod(map(len, row.values())) for row in rows)
    items = (item for row in rows for item in product(*(row[column] for column in sorted(row))))
    # Only a table that no phase uses can be over the limit.
    return total, len(set(islice(items, MAX_ITEMS)))


def _secrets(settings: Mapping[str, Any]) -> Iterator[str]:
    for name, value in settings.items():
        if isinstance(value, Mapping):
            yield from _secrets(value)
        elif isinstance(value, tuple):
            yield from (x for each in value if isinstance(each, Mapping) for x in _secrets(each))
        elif isinstance(value, str) and not _NO_SECRET.fullmatch(name):
            yield from [value] * (len(value) >= _SHORTEST_SECRET)


def _bare_markdown(text: str) -> str:
    # A page may not be empty, even if it held only a comment.
    return without_comments(text) or (text and "\n")


def _scalar(text: str, style: str | None = None) -> ScalarNode:
    """Return a node with the tag that YAML would guess, so that a number needs no quotes."""
    tag = (
        _RESOLVER.resolve(ScalarNode, text, (True, False))
        if _NUMBER.fullmatch(text)
        else _TAG + "str"
    )
    if style in ("|", ">") and _BLOCK.fullmatch(text) and text.replace("\n", "").isprintable():
        return ScalarNode(tag, text, style="|")
    # Left to itself the library leaves `?1` unquoted in a list, and reads that as a group.
    return ScalarNode(tag, text, style=None if inline(text) == text else '"')


def _written(root: Node) -> str:
    for allow_unicode in (True, False):
        yaml = YAML(typ="base", pure=True)
        yaml.allow_unicode, yaml.width = allow_unicode, 10**6
        yaml.indent(mapping=2, sequence=4, offset=2)
        yaml.serialize(root, file := io.StringIO())
        # Reading the file composes its accents, so any that stand apart must be escaped.
        if unicodedata.is_normalized("NFC", text := file.getvalue()):
            break
    return text
