"""Changing settings in a study file's text. Everything else, comments included, stays as typed.

A YAML library's round trip would refold long lines and realign lists, so each change is spliced
in at the place where the parser found the setting.
"""

import json
import re
from collections.abc import Iterator, Mapping
from functools import reduce
from operator import getitem
from typing import Any

from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from bidaku.errors import UserError
from bidaku.options import Path
from bidaku.study.files.document import Document

_NEEDS_NO_QUOTES = re.compile(r"(?:\w|-\d)(?:[^:#,\[\]{}]|:(?=/))*(?<! )")


def plain(node: Node) -> Any:
    """Return text, lists and dictionaries, with each `{by: factor}` as it is written."""
    if isinstance(node, MappingNode):
        return {key.value: plain(value) for key, value in node.value}
    return [plain(item) for item in node.value] if isinstance(node, SequenceNode) else node.value


def inline(value: Any) -> str:
    """Return the value as YAML on one line."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{inline(k)}: {inline(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(inline, value)) + "]"
    if value.isprintable() and _NEEDS_NO_QUOTES.fullmatch(value):
        return str(value)
    quoted = json.dumps(value, ensure_ascii=False)
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in quoted)


def with_settings(text: str, changes: Mapping[Path, Any]) -> str:
    """Set each path to a text, list or dictionary. None removes the setting or list entry."""
    for path, value in changes.items():
        text = _changed(text, path, value)
    return text


def with_plain(text: str, settings: Mapping[str, Any]) -> str:
    """Return the text with these `plain` settings, rewriting only what differs."""
    return _made_equal(text, (), plain(parsed(text)), settings)


def _made_equal(text: str, path: Path, old: Any, new: Any) -> str:
    if old == new:
        return text
    if not (old and new and type(old) is type(new)) or isinstance(new, str):
        return _changed(text, path, new)
    if isinstance(new, list):
        return _list_made_equal(text, path, old, new)
    # A key that takes the place of another is a renaming, and the rest of its lines can stay.
    for before, after in zip(list(old), new, strict=True) if len(old) == len(new) else ():
        if path and before not in new and after not in old:
            text = _with_key(text, (*path, before), after)
            old = {after if key == before else key: each for key, each in old.items()}
    for key, value in new.items():
        text = _made_equal(text, (*path, key), old.get(key), value)
    return with_settings(text, {(*path, key): None for key in old if key not in new})


def _list_made_equal(text: str, path: Path, old: list[Any], new: list[Any]) -> str:
    pairs = list(zip(old, new, strict=False))
    index = next((index for index, (a, b) in enumerate(pairs) if a != b), len(pairs))
    if old[:index] + old[index + 1 :] == new:
        return _changed(text, (*path, index), None)
    if new[:index] + new[index + 1 :] == old:
        text = with_item(text, (*path, max(index - 1, 0)), new[index])
        return text if index else with_swapped(text, (*path, 0))
    if len(old) != len(new):
        return _changed(text, path, new)
    if [*old[:index], *old[index : index + 2][::-1], *old[index + 2 :]] == new:
        return with_swapped(text, (*path, index))
    for index, (before, after) in enumerate(pairs):
        text = _made_equal(text, (*path, index), before, after)
    return text


def _with_key(text: str, path: Path, name: str) -> str:
    root = parsed(text)
    expected, (key, _) = plain(root), _entries(_descend(root, path[:-1])[0])[path[-1]]
    siblings = reduce(getitem, path[:-1], expected)
    siblings[name] = siblings.pop(path[-1])
    start, end = key.start_mark.index, key.end_mark.index
    return _verified(text[:start] + inline(name) + text[end:], expected)


def line_of(root: Node, path: Path) -> int:
    """Return the line of a setting, or of the nearest group that is written."""
    line = 0
    for step in path:
        if not (entry := _entries(root).get(step)):
            break
        line, root = entry[0].start_mark.line, entry[1]
    return line + 1


def with_item(text: str, path: Path, value: Any) -> str:
    """Insert into a list, after the item at `path` and in its style."""
    root = parsed(text)
    expected, items = plain(root), _descend(root, path[:-1])[0]
    reduce(getitem, path[:-1], expected).insert(int(path[-1]) + 1, value)
    before, entry = items.value[path[-1]], inline(value)
    if isinstance(value, dict) and isinstance(before, MappingNode) and not _is_inline(before):
        column = _dash(text, before) - _line_start(text, _dash(text, before))
        entry = _on_lines(value, column + 2).lstrip()
    return _verified(_added(text, items, before, entry), expected)


def with_swapped(text: str, path: Path) -> str:
    """Exchange a list's item at `path` with the next, each with the comments just above it."""
    root, index = parsed(text), int(path[-1])
    expected, items = plain(root), _descend(root, path[:-1])[0]
    siblings = reduce(getitem, path[:-1], expected)
    siblings[index : index + 2] = siblings[index + 1], siblings[index]
    (a, b), (c, d) = (_span(text, items, item) for item in items.value[index : index + 2])
    ending = "" if text.endswith("\n") else "\n"
    return _verified(text[:a] + text[c:d] + text[b:c] + text[a:b] + text[d:] + ending, expected)


def _span(text: str, parent: Node, item: Node) -> tuple[int, int]:
    if _is_inline(parent):
        return item.start_mark.index, _end(text, item)
    dash = _dash(text, item)
    start = _line_start(text, dash)
    comment = " " * (dash - start) + "#"
    while text.startswith(comment, _line_start(text, start - 1)):
        start = _line_start(text, start - 1)
    return start, _line_end(text, _end(text, item))


def parsed(text: str, file: str = "The study file") -> Node:
    return Document(file, text).root


def _entries(node: Node) -> dict[str | int, tuple[Node, Node]]:
    """Return each child, after the node with which its entry starts."""
    if isinstance(node, MappingNode):
        return {key.value: (key, value) for key, value in node.value}
    items = node.value if isinstance(node, SequenceNode) else ()
    return {index: (item, item) for index, item in enumerate(items)}


def _descend(node: Node, path: Path) -> tuple[Node, Path]:
    """Return the deepest list or group that exists on the path, and the rest of the path."""
    while path and (entry := _entries(node).get(path[0])) and _entries(entry[1]):
        node, path = entry[1], path[1:]
    return node, path


def _changed(text: str, path: Path, value: Any) -> str:
    root = parsed(text)
    parent, missing = _descend(root, path[:-1])
    step, *inner = *missing, path[-1]
    place, entries = path[: -len(inner) - 1], _entries(parent)
    expected = plain(root)
    siblings = reduce(getitem, place, expected)
    if value is None:
        if inner or step not in entries:
            return text
        del siblings[step]
        if place and not siblings:
            return _changed(text, place, siblings)
        return _verified(_removed(text, parent, *entries[step]), expected)
    siblings[step] = value = reduce(lambda held, key: {key: held}, reversed(inner), value)
    if step not in entries:
        last = list(entries.values())[-1][1]
        entry = _pair(inline(step), value, parent)
        return _verified(_added(text, parent, last, entry), expected)
    first, old = entries[step]
    start, end = first.start_mark.index, _end(text, old)
    written = inline(value)
    if first is not old:
        written = _pair(text[start : first.end_mark.index], value, parent)
    # A comment after the old value must not become part of a block of text.
    head, newline, block = written.partition("\n")
    line_end = _line_end(text, end)
    new = f"{head}{text[end:line_end]}{newline}{block}"
    before = _with_comments(text, first, old)
    return _verified(before + new + text[line_end:], expected)


def _pair(key: str, value: Any, parent: Node) -> str:
    written = _written(value, parent)
    return f"{key}:{written}" if written.startswith("\n") else f"{key}: {written}"


def _on_lines(group: Mapping[str, Any], indent: int) -> str:
    return "".join(f"\n{' ' * indent}{inline(key)}: {inline(each)}" for key, each in group.items())


def _written(value: Any, parent: Node) -> str:
    if isinstance(value, dict) and value and not (parent.start_mark.column or _is_inline(parent)):
        return _on_lines(value, 2)
    if isinstance(value, list) and value and isinstance(value[0], dict) and not _is_inline(parent):
        return "".join(f"\n{' ' * parent.start_mark.column}  - {inline(each)}" for each in value)
    is_block = isinstance(value, str) and re.fullmatch(r"\S.*\n(.*\n)*(?<!\n\n)", value)
    if _is_inline(parent) or not is_block or not value.replace("\n", "").isprintable():
        return inline(value)
    indent = " " * (parent.start_mark.column + 2)
    return "|" + "".join(f"\n{line and indent + line}" for line in value.splitlines())


def _added(text: str, parent: Node, after: Node, entry: str) -> str:
    end = _end(text, after)
    if _is_inline(parent):
        return f"{text[:end]}, {entry}{text[end:]}"
    end = _line_end(text, end)
    if isinstance(parent, SequenceNode):
        line = " " * (_dash(text, after) - _line_start(text, _dash(text, after))) + f"- {entry}"
    else:
        line = " " * parent.start_mark.column + entry
    return f"{text[:end]}\n{line}" + (text[end:] or "\n")


def _removed(text: str, parent: Node, first: Node, node: Node) -> str:
    end = _end(text, node)
    if _is_inline(parent):
        before = text[: first.start_mark.index]
        if comma := re.match(r"\s*, *", text[end:]):
            return before + text[end + comma.end() :]
        return re.sub(r", *\Z", "", before) + text[end:]
    if first is node:
        before = text[: _dash(text, node)]
    elif isinstance(node, MappingNode):
        # A group takes its comments along: they may quote what it held.
        before, end = text[: first.start_mark.index], _line_end(text, end)
    else:
        before = _with_comments(text, first, node)
    after = text[end:].lstrip(" \r")
    if after.startswith("#"):
        return before + after
    if before[_line_start(before, len(before)) :].strip():
        return before + after.lstrip()
    return before.rstrip(" ") + after[1:]


def _with_comments(text: str, first: Node, node: Node) -> str:
    """Return the text before an entry, with the comments inside the entry moved above it."""
    comments, position = [], first.end_mark.index if first is not node else node.start_mark.index
    for scalar in _scalars(node):
        start = scalar.start_mark.index
        start = _line_end(text, start) if scalar.style in ("|", ">") else start
        comments += re.findall(r"#.*", text[position:start])
        position = scalar.end_mark.index
    comments += re.findall(r"#.*", text[position : _end(text, node)])
    line = _line_start(text, first.start_mark.index)
    lead = text[line : first.start_mark.index]
    indent = " " * (len(lead) - len(lead.lstrip()))
    return text[:line] + "".join(f"{indent}{comment}\n" for comment in comments) + lead


def _scalars(node: Node) -> Iterator[ScalarNode]:
    if isinstance(node, ScalarNode):
        yield node
    for first, child in _entries(node).values():
        yield from _scalars(first) if first is not child else ()
        yield from _scalars(child)


def _end(text: str, node: Node) -> int:
    """Return where a node's text ends. The parser's mark lies beyond the comments after it."""
    if not isinstance(node, ScalarNode) and not _is_inline(node):
        return _end(text, list(_entries(node).values())[-1][1])
    return len(text[: node.end_mark.index].rstrip())


def _is_inline(node: Node) -> bool:
    return bool(getattr(node, "flow_style", False))


def _dash(text: str, item: Node) -> int:
    return text.rfind("-", 0, item.start_mark.index)


def _line_start(text: str, index: int) -> int:
    return text.rfind("\n", 0, index) + 1


def _line_end(text: str, index: int) -> int:
    return (text + "\n").index("\n", index)


def _verified(text: str, expected: Any) -> str:
    try:
        if plain(parsed(text)) == expected:
            return text
    except UserError:
        pass
    raise UserError("This setting is laid out in an unusual way. Change it in the study file.")
