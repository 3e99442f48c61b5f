"""Our own ES modules as one script, so that a page needs one request and the project no build.

It reads only what those modules use, as Biome formats it: named imports at the top, `export`
before a declaration, and `import()` of a path from the folder that holds them all.
"""

import json
import posixpath
import re
from collections.abc import Iterable, Mapping
from graphlib import TopologicalSorter

_IMPORT = re.compile(r'^import \{([^}]*)\} from "([^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:async function|function|class|const) (\w+))", re.MULTILINE)
_DEFAULT = re.compile(r"^export default ", re.MULTILINE)
_UNREAD = re.compile(r"^(?:import|export) .*", re.MULTILINE)
_COMMENT_LINES = re.compile(r"^[ \t]*(?://.*|/\*(?:(?!\*/)[\s\S])*\*/)$", re.MULTILINE)
_TYPE_COMMENT = re.compile(r"/\*\* @type .*?\*/ ")
_LOADER = """\
const $evaluated = {};
const $use = (name) => ($evaluated[name] ??= $modules[name]());
const $import = async (name) => (name in $modules ? $use(name) : import(name));
"""


def without_comments(source: str) -> str:
    """Drop indentation, blank lines and whole lines of comment, from a script or a style sheet."""
    bare = _TYPE_COMMENT.sub("", _COMMENT_LINES.sub("", source))
    return "".join(f"{line.strip()}\n" for line in bare.split("\n") if line.strip())


def bundle(sources: Mapping[str, str], first: str, others: Iterable[str]) -> str:
    """Return a module that runs `first`, and holds the `others` ready for its `import()`.

    Names are like `./tasks/choice.js`. Each module runs once, when it is first imported.
    """
    functions, needs = {}, dict[str, list[str]]()
    wanted = [first, *others]
    for name in wanted:
        if name not in functions:
            functions[name], needs[name] = _as_function(name, sources[name])
            wanted += needs[name]
    # This refuses a circle of imports, which would never end.
    in_order = TopologicalSorter(needs).static_order()
    modules = "".join(f"{json.dumps(name)}: {functions[name]},\n" for name in in_order)
    return f"const $modules = {{\n{modules}}};\n{_LOADER}$use({json.dumps(first)});\n"


def _as_function(name: str, source: str) -> tuple[str, list[str]]:
    """Return a function that runs the module and gives its exports, and the modules it needs."""
    needs = []

    def use(found: re.Match[str]) -> str:
        needs.append("./" + posixpath.normpath(posixpath.join(name, "..", found[2])))
        return f"const {{{found[1].replace(' as ', ': ')}}} = $use({json.dumps(needs[-1])});"

    exported = _EXPORT.findall(source)
    body = _EXPORT.sub("", _IMPORT.sub(use, source))
    body, has_default = _DEFAULT.subn("const $default = ", body)
    # A function that was a declaration is now a value, and its statement has to end.
    body = re.sub(r"(?ms)^(const \$default = (?:async )?function.*?^\})$", r"\1;", body)
    if unread := _UNREAD.search(body):
        raise ValueError(f"{name} cannot be bundled: {unread[0]}")
    body = re.sub(r"\bimport\(", "$import(", without_comments(body))
    body = body.replace("import.meta.url", f"new URL({json.dumps(name)}, import.meta.url)")
    exported += ["default: $default"] * has_default
    return f"() => {{\n{body}return {{{', '.join(exported)}}};\n}}", needs
