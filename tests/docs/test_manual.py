"""The manual says what the product does."""

import re

import pytest
from ruamel.yaml import YAML

import bidaku
from bidaku.analysis.simulation import simulated_rows
from bidaku.cli import main
from bidaku.language.features import built_in_features
from bidaku.study import check_study
from bidaku.study.files.source import built_in_names
from scripts import write_reference
from tests.support.manual import PAGES, ROOT, fenced, name_of
from tests.support.studies import study_of

STUDIES = [
    pytest.param(text, id=f"{name_of(page)}-{number}")
    for page in PAGES
    if page not in write_reference.PAGES
    for number, (kind, text) in enumerate(fenced(page), 1)
    if kind == "yaml" and text.startswith("title:")
]
"""The whole studies. Any other block is a fragment, or needs files."""


@pytest.mark.parametrize("page", write_reference.PAGES, ids=name_of)
def test_the_reference_is_up_to_date(page):
    assert page.read_text("utf-8") == write_reference.PAGES[page]()


@pytest.mark.parametrize("text", STUDIES)
def test_each_example_study_can_be_launched_and_taken(text):
    check_study(study := study_of(text))
    assert simulated_rows(study, 1)


def test_every_command_study_and_feature_is_named():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    names = [f"`{name}`" for name in (*built_in_names(), *built_in_features().names)]
    assert [
        name for name in (*names, *(f"bidaku {c}" for c in main.commands)) if name not in manual
    ] == []


def test_the_dashboard_has_each_label_that_the_tutorial_names():
    sources = [*ROOT.glob("bidaku/**/*.html"), *ROOT.glob("bidaku/**/*.py")]
    product = "".join(each.read_text("utf-8") for each in sources)
    labels = re.findall(r"\*\*(.+?)\*\*", (ROOT / "docs/tutorials/browser.md").read_text("utf-8"))
    assert len(labels) > 30
    # The builder makes “Add a filter” from a setting's `entry="filter"`.
    declared = {x: re.sub(r"Add an? (\w+)", r'entry="\1"', x) for x in labels}
    assert [x for x in labels if x not in product and declared[x] not in product] == []


def test_the_citation_is_of_this_version():
    citation = YAML(typ="safe").load(ROOT / "CITATION.cff")
    assert citation["version"] == bidaku.__version__


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`!\[.*?`", "", page.read_text("utf-8"))
    for target, section in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        linked = page.parent / target if target else page
        assert linked.exists()
        if section:
            titles = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert section in {re.sub(r"[^\w -]", "", x.lower()).replace(" ", "-") for x in titles}
