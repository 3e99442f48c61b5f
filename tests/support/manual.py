"""The pages of the manual."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
MANUAL = sorted(ROOT.glob("docs/**/*.md"))
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", ROOT / "benchmarks/README.md", *MANUAL]


def name_of(page):
    """Its path, since pages in different folders may have one name."""
    return page.relative_to(ROOT).as_posix().removeprefix("docs/")


def fenced(page):
    """Each fenced block's language and text."""
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
