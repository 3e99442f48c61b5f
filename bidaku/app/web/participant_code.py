"""The scripts and styles of a participant's pages, at addresses that a browser may keep."""

from functools import cache
from hashlib import sha256
from pathlib import Path

from flask import url_for

STATIC = Path(__file__).parents[2] / "static"
STYLES = ("base.css", "run/page.css", "run/trial.css", "run/answers.css", "run/sentence.css")


@cache
def names() -> tuple[str, ...]:
    scripts = (path.relative_to(STATIC).as_posix() for path in STATIC.glob("run/**/*.js"))
    return ("icon.svg", *STYLES, *sorted(scripts))


@cache
def edition() -> str:
    """Changes with any of the files, so that a browser never mixes two releases."""
    return sha256(b"".join((STATIC / name).read_bytes() for name in names())).hexdigest()[:12]


def address(name: str, *, spare: bool = False) -> str:
    """The spare address is a second chance for a module that the browser failed to fetch."""
    return url_for("participant.code", edition=edition() + "-spare" * spare, name=name)


def addresses() -> list[str]:
    folder = address("run/start.js").removesuffix("run/start.js")
    return [folder + name for name in names() if name != "icon.svg"]
