"""Build the manual as a site, in build/site: python -m scripts.build_site

The pages are written to be read in the repository, so they link to files outside docs/. A site
cannot, and so it is built from a copy that has those files too, under project/.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
_THEME_FILES = ("docs/site.css", "bidaku/static/icon.svg")
_CODE_OR_LINK = re.compile(r"(?s:```.*?```)|`[^`]*`|\]\((?!\w+:)([^)#\s]+)")
_TABLE_ROW = re.compile(r"^ *\|.*", re.MULTILINE)


def build(folder: Path, root: Path = ROOT) -> Path:
    """Build in `folder`, and return the site. A broken link stops the build."""
    shutil.rmtree(source := folder / "docs", ignore_errors=True)
    waiting = [*root.glob("docs/**/*.md"), *(root / name for name in _THEME_FILES)]
    while waiting:
        file = waiting.pop()
        if (copy := source / _place_of(file, root)).exists():
            continue
        copy.parent.mkdir(parents=True, exist_ok=True)
        if file.suffix == ".md":
            text, linked = _relinked(file, root)
            copy.write_text(_TABLE_ROW.sub(_with_plain_bars, text), "utf-8")
            waiting += linked
        else:
            shutil.copyfile(file, copy)
    shutil.copy(root / "mkdocs.yml", folder)
    command = [sys.executable, "-m", "zensical", "build", "--strict", "--clean"]
    if subprocess.call(command, cwd=folder):
        sys.exit("The site has the faults above.")
    return folder / "site"


def _place_of(file: Path, root: Path) -> Path:
    path = file.relative_to(root)
    return path.relative_to("docs") if path.is_relative_to("docs") else "project" / path


def _relinked(page: Path, root: Path) -> tuple[str, list[Path]]:
    """Return the page with the links that it needs in the site, and the files that they lead to."""
    linked = []

    def relink(found: re.Match[str]) -> str:
        if not found[1]:
            return found[0]
        target = (page.parent / found[1]).resolve()
        if not (target := target / "README.md" if target.is_dir() else target).is_file():
            sys.exit(f"{page.relative_to(root)} links to {target}, which does not exist.")
        linked.append(target)
        way = os.path.relpath(_place_of(target, root), _place_of(page, root).parent)
        return f"]({Path(way).as_posix()}"

    return _CODE_OR_LINK.sub(relink, page.read_text("utf-8")), linked


def _with_plain_bars(row: re.Match[str]) -> str:
    """GitHub needs a backslash before a bar in a table's code, which the site would show."""
    return re.sub(r"`[^`]*`", lambda code: code[0].replace("\\|", "|"), row[0])


if __name__ == "__main__":
    site = build(ROOT / "build").relative_to(ROOT)
    print(f"To read and search it: python3 -m http.server --bind 127.0.0.1 --directory {site}")
