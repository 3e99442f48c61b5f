"""A study file's YAML as plain text values, for one cell, with the line of each."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from bidaku.fixes import Fix
from bidaku.language.english import comma_separated
from bidaku.options import LocatedError, Path, SettingError, suggest

MAX_DEPTH = 30
_PASTED = {
    r"\A\s*```": "Remove the lines of ``` around it.",
    r"(?m)^[ -]*(\w+:)?\xa0": "It has non-breaking spaces, as pasted text may. Type them again.",
}
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
# `Study #2`, and a rule's word edge: `t -> d / _ #` or `t -> d / # _`.
_MEANT_HASH = re.compile(r"(?m) #(\d|[ \t\r]*$)|(?<= [/_]) +#")


class Mistake(LocatedError):
    """A setting's mistake with its remedy, and the others that were found along with it."""

    # Slots, so that `vars` still gives just the arguments from which the error is made.
    __slots__ = ("fix", "others")
    fix: Fix | None
    others: Sequence["Mistake"]


@dataclass(frozen=True)
class Lines:
    """The line of each setting in a file."""

    file: str
    of_path: Mapping[Path, int]
    phases: Sequence[int] = ()
    """Each phase's index in the file, where a cell skips or reorders some."""

    def in_file(self, path: Path) -> Path:
        """Return the path with its phase numbered as the file is written."""
        match path:
            case ("phases", int(index), *rest) if index < len(self.phases):
                return ("phases", self.phases[index], *rest)
        return path

    def fix_in_file(self, fix: Fix | None) -> Fix | None:
        return fix and replace(fix, changes={self.in_file(at): x for at, x in fix.changes.items()})

    def locate(self, error: SettingError) -> Mistake:
        """Give the error the line of its setting, or of the nearest group that is written."""
        paths = (error.path[:length] for length in range(len(error.path), -1, -1))
        line = next((self.of_path[path] for path in paths if path in self.of_path), 1)
        mistake = Mistake(self.file, line, error.problem, self.in_file(error.path))
        mistake.fix = self.fix_in_file(error.fix)
        mistake.others = [self.locate(each) for each in error.others]
        return mistake


@lru_cache(maxsize=4)
def _composed(text: str) -> Any:
    """Parsing is slow, and one edit or launch reads the same text many times."""
    return YAML(typ="base").compose(text)


class Document:
    """A parsed study file. Every scalar stays text, since `no` and `on` may be syllables."""

    def __init__(self, file: str, text: str) -> None:
        self.file, self.text = file, text
        try:
            root = _composed(text)
        except YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            problem = getattr(error, "problem", None) or "it has a control character"
            pasted = (remedy for sign, remedy in _PASTED.items() if re.search(sign, text))
            remedy = (
                "Check the indentation (spaces, not tabs), brackets and quotes up to this line."
            )
            problem = f"this is not valid YAML: {problem}. {next(pasted, remedy)}"
            raise LocatedError(file, mark.line + 1 if mark else 1, problem) from None
        except (AssertionError, OverflowError, ValueError):
            problem = "it has a \\U escape or a %YAML line that cannot be read. Remove that."
            raise LocatedError(file, 1, f"this is not valid YAML: {problem}") from None
        except RecursionError:
            raise LocatedError(file, 1, "the settings are nested too deeply.") from None
        if not isinstance(root, MappingNode):
            raise LocatedError(file, 1, "a study file lists settings, such as `title: My study`.")
        self.root = root
        self._refuse_common_mistakes(root, set(), 0)

    def setting(self, name: str) -> tuple[dict[str, Any], Lines]:
        """Return one top-level setting that depends on no factor."""
        pairs = [pair for pair in self.root.value if pair[0].value == name]
        return self._read(MappingNode(self.root.tag, pairs, self.root.start_mark), {}, {})

    def settings(
        self,
        factors: Mapping[str, Sequence[str]],
        levels: Mapping[str, str],
        mistakes: list[LocatedError] | None = None,
    ) -> tuple[dict[str, Any], Lines]:
        """Return all settings, each `{by: factor, ...}` replaced by its value at these levels.

        If `mistakes` is given, a setting that has no such value is listed there and left blank.
        """
        return self._read(self.root, factors, levels, mistakes)

    def _read(
        self,
        root: Node,
        factors: Mapping[str, Sequence[str]],
        levels: Mapping[str, str],
        mistakes: list[LocatedError] | None = None,
    ) -> tuple[dict[str, Any], Lines]:
        lines: dict[Path, int] = {}

        def read(node: Node, path: Path, anchor: Node) -> Any:
            lines[path] = anchor.start_mark.line + 1
            if isinstance(node, ScalarNode):
                return node.value
            if isinstance(node, SequenceNode):
                return [read(item, (*path, index), item) for index, item in enumerate(node.value)]
            if path and any(key.value == "by" for key, _ in node.value):
                try:
                    if path[0] == "analyses" and {"trim", "simple_effects"}.intersection(path):
                        raise self._error(node, "`by` is for conditions. Here, write `within`.")
                    branch = self._branch(node, factors, levels)
                except LocatedError as error:
                    if mistakes is None:
                        raise
                    mistakes.append(LocatedError(self.file, error.line, error.problem, path))
                    return ""
                return branch if isinstance(branch, str) else read(branch, path, branch)
            return {key.value: read(value, (*path, key.value), key) for key, value in node.value}

        return read(root, (), root), Lines(self.file, lines)

    def _branch(
        self, node: Node, factors: Mapping[str, Sequence[str]], levels: Mapping[str, str]
    ) -> Node | str:
        by = next(value for key, value in node.value if key.value == "by")
        factor = by.value if isinstance(by, ScalarNode) else ""
        if factor not in factors:
            raise self._error(by, f"`by` should name one factor. {suggest(factor, factors)}")
        branches: dict[str, Node] = {}
        for key, value in node.value:
            for level in comma_separated(key.value):
                if level not in (*factors[factor], "by", "otherwise"):
                    hint = suggest(level, factors[factor])
                    raise self._error(key, f"`{factor}` has no level “{level}”. {hint}")
                if level in branches:
                    raise self._error(key, f"“{level}” is given two values. Remove one.")
                branches[level] = value
        if len(branches) == 1:
            return levels[factor]
        if levels[factor] not in branches and "otherwise" not in branches:
            missing = f"there is no value for “{levels[factor]}”."
            raise self._error(node, f"{missing} Add one, or add `otherwise`.")
        return branches.get(levels[factor]) or branches["otherwise"]

    def _refuse_common_mistakes(self, node: Node, seen: set[int], depth: int) -> None:
        # A few aliases can expand to billions of values.
        if id(node) in seen:
            raise self._error(node, "aliases (`*name`) are not read. Write the value out again.")
        if depth > MAX_DEPTH:
            raise self._error(node, "the settings are nested too deeply.")
        seen.add(id(node))
        if isinstance(node, ScalarNode):
            self._require_intact(node)
        children = node.value if isinstance(node, SequenceNode) else []
        if isinstance(node, MappingNode):
            names: set[str] = set()
            for key, value in node.value:
                if not isinstance(key, ScalarNode):
                    raise self._error(key, "a setting's name must be plain text. Quote it.")
                if key.value in names:
                    raise self._error(key, f"`{key.value}` is set twice. Remove one.")
                if node.flow_style and names and " " in key.value and value.value == "":
                    problem = f"“{key.value:.60}” follows a comma, and so reads as a setting."
                    raise self._error(key, f"{problem} Put the whole text in quotes.")
                names.add(key.value)
                self._require_intact(key)
                children.append(value)
        for child in children:
            self._refuse_common_mistakes(child, seen, depth + 1)

    def _require_intact(self, scalar: ScalarNode) -> None:
        if _HALF_CHARACTER.search(scalar.value):
            raise self._error(
                scalar, "a \\u escape is half a character. Type the character itself."
            )
        if (
            not scalar.style
            and scalar.value
            and _MEANT_HASH.match(self.text, scalar.end_mark.index)
        ):
            problem = f"the # after “{scalar.value:.60}” starts a comment, and is not read."
            raise self._error(scalar, f"{problem} Put the whole text in quotes, or remove the #.")

    def _error(self, node: Node, problem: str) -> LocatedError:
        return LocatedError(self.file, node.start_mark.line + 1, problem)
