"""The manual builds as a site that is whole, and needs no other."""

import re
import shutil
from urllib.parse import unquote

import pytest
from ruamel.yaml import YAML

from scripts.build_site import build
from tests.support.manual import MANUAL, ROOT, name_of


def pages_in(navigation):
    if isinstance(navigation, str):
        return [navigation]
    entries = navigation.values() if isinstance(navigation, dict) else navigation
    return [page for entry in entries for page in pages_in(entry)]


def test_every_page_is_in_the_navigation_once():
    listed = pages_in(YAML().load(ROOT / "mkdocs.yml")["nav"])
    own = [page for page in listed if not page.startswith("project/")]
    assert sorted(own) == sorted(map(name_of, MANUAL))


def test_every_page_is_in_the_table_of_contents():
    indexes = [ROOT / "docs/index.md", ROOT / "docs/gallery/index.md"]
    linked = {
        index.parent / target
        for index in indexes
        for target in re.findall(r"\]\(([^)#]+)", index.read_text("utf-8"))
    }
    assert [name_of(page) for page in MANUAL if page not in {*indexes, *linked}] == []


def test_the_site_has_all_that_it_links_to_and_loads_nothing_from_elsewhere(tmp_path):
    site = build(tmp_path)
    assert (site / "project/CHANGELOG.html").exists()
    # The page for a missing address may be shown at any depth, so its links start at the root.
    for page in set(site.rglob("*.html")) - {site / "404.html"}:
        pattern = r'<(\w+)[^<>]* (?:href|src)="([^"#]+)'
        for tag, target in set(re.findall(pattern, page.read_text("utf-8"))):
            is_outward_link = tag == "a" and target.startswith(("https:", "http:", "mailto:"))
            assert is_outward_link or (page.parent / unquote(target)).exists(), (page, target)


@pytest.mark.parametrize("link", ["missing.md", "../notes.md#missing"])
def test_a_broken_link_stops_the_build(link, tmp_path):
    (root := tmp_path.resolve() / "project").mkdir()
    for name in ("docs/site.css", "bidaku/static/icon.svg"):
        (root / name).parent.mkdir(parents=True)
        shutil.copy(ROOT / name, root / name)
    (root / "mkdocs.yml").write_text((ROOT / "mkdocs.yml").read_text("utf-8").partition("nav:")[0])
    (root / "notes.md").write_text("# Notes")
    (index := root / "docs/index.md").write_text("[Notes](../notes.md#notes)")
    assert build(tmp_path / "built", root).is_dir()
    index.write_text(f"[Notes]({link})")
    with pytest.raises(SystemExit):
        build(tmp_path / "built", root)
