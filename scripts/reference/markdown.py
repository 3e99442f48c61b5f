"""What the generated pages share."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"
_GUIDES = ("explanation", "how-to")
_NOTE = "<!-- Written by `python -m scripts.write_reference`. Change its source, not this page. -->"


def page(*blocks: str) -> str:
    return _linked("\n\n".join(each.strip("\n") for each in (*blocks, _NOTE) if each) + "\n")


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Return nothing if there are no rows."""
    if not (body := list(rows)):
        return ""
    lines = (headings, ["---"] * len(headings), *body)
    return "\n".join(f"| {' | '.join(map(_cell, line))} |" for line in lines)


def fenced(language: str, text: str) -> str:
    return f"```{language}\n{text.rstrip()}\n```"


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


def _linked(text: str) -> str:
    """Docstrings name a guide by its file alone. Of two with one name, they mean the how-to."""
    parts = {x.name: part for part in _GUIDES for x in (DOCS / part).glob("*.md")}
    return re.sub(r"\]\(([\w-]+\.md)", lambda link: f"](../{parts[link[1]]}/{link[1]}", text)
