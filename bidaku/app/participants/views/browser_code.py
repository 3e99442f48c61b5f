"""The scripts and styles of a participant's pages, at addresses that a browser may keep."""

import gzip
from collections.abc import Iterable
from functools import cache, lru_cache, partial
from hashlib import sha256
from pathlib import Path
from typing import Any

from flask import Response, abort, request, url_for

from bidaku.app.participants.views.bundle import bundle, without_comments
from bidaku.tasks.base import OWN_MODULES, Phase
from bidaku.tasks.catalogue import TASKS, browser_entry
from bidaku.tasks.stored import MissingTask

STATIC = Path(__file__).parents[3] / "static"
STYLES = (
    "base.css",
    "run/styles/page.css",
    "run/styles/trial.css",
    "run/styles/answers.css",
    "run/styles/sentence.css",
    "run/styles/pictures.css",
    "run/styles/entry.css",
    "run/styles/pairs.css",
)
FOR_EVER = "public, max-age=31536000, immutable"
_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_PLUG_INS = "plug-ins/"
_BUNDLE = "run/study.js"
_ALL_STYLES = "run/study.css"
_LAST_RULE = ":root { --has-styles: 1; }\n"
"""By this, loader.js knows that the whole style sheet came."""
_compressed = lru_cache(maxsize=128)(gzip.compress)


class _Edition:
    """Files read at one moment, so that an upgrade under a running server cannot mix releases."""

    def __init__(self, folder: Path, files: Iterable[Path]) -> None:
        self.files = {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}
        self.name = sha256(b"".join(self.files.values())).hexdigest()[:12]


@cache
def _own() -> _Edition:
    named = [STATIC / name for name in ("icon.svg", *STYLES)]
    own = _Edition(STATIC, [*named, *sorted(STATIC.glob("run/**/*.js"))])
    styles = "".join(without_comments(own.files[name].decode()) for name in STYLES)
    own.files[_ALL_STYLES] = (styles + _LAST_RULE).encode()
    return own


@cache
def _plug_in(module: Path) -> _Edition:
    """Return the declared file, or the scripts, styles and drawings in the declared folder."""
    if module.is_file():
        return _Edition(module.parent, [module])
    found = (file for file in sorted(module.rglob("*")) if file.suffix[1:] in _TYPES)
    return _Edition(module, filter(Path.is_file, found))


@lru_cache(maxsize=32)
def _bundle(modules: tuple[str, ...]) -> bytes:
    """Return the script of a page that needs these modules, named from within `run/`."""
    sources = {
        f"./{name.removeprefix('run/')}": content.decode().replace("\r\n", "\n")
        for name, content in _own().files.items()
        if name.endswith(".js")
    }
    if not sources.keys() >= set(wanted := [f"./{name}.js" for name in modules]):
        abort(404)
    return bundle(sources, "./loader.js", wanted).encode()


def address(name: str) -> str:
    return url_for("participant.code", edition=_own().name, name=name)


def needed_by(phases: Iterable[Phase], entry: str = "main.js") -> dict[str, Any]:
    """Return a page's script, the modules of its entry and its tasks, and its plug-ins' files."""
    own, tasks, plugged_in = {entry}, {}, list[str]()
    for name, task in {x.task: type(x) for x in phases if not isinstance(x, MissingTask)}.items():
        if (module := browser_entry(task)).parent == OWN_MODULES:
            own.add(inside := module.relative_to(STATIC / "run").as_posix())
            tasks[name] = f"./{inside}"
        else:
            edition = _plug_in(Path(task.browser_module))
            at = partial(url_for, "participant.code", edition=edition.name)
            tasks[name] = at(name=f"{_PLUG_INS}{name}/{module.name}")
            plugged_in += (at(name=f"{_PLUG_INS}{name}/{file}") for file in edition.files)
    modules = ",".join(sorted(name.removesuffix(".js") for name in own))
    script = f"{address(_BUNDLE)}?with={modules}"
    return {"script": script, "entry": f"./{entry}", "tasks": tasks, "files": plugged_in}


def reply(edition: str, name: str) -> Response:
    present = _own()
    if name.startswith(_PLUG_INS):
        task, _, name = name.removeprefix(_PLUG_INS).partition("/")
        present = _plug_in(Path((TASKS.get(task) or abort(404)).browser_module))
    if present is _own() and name == _BUNDLE:
        content = _bundle(tuple(sorted(set(request.args.get("with", "").split(",")))))
    else:
        content = present.files[name] if name in present.files else abort(404)
    # A page that was opened just before an upgrade still asks for the last edition.
    is_present = edition == present.name
    headers = {"Cache-Control": FOR_EVER if is_present else "no-cache", "Vary": "Accept-Encoding"}
    if request.accept_encodings["gzip"]:
        content, headers["Content-Encoding"] = _compressed(content), "gzip"
    return Response(content, headers=headers, mimetype=_TYPES[name.rpartition(".")[2]])
