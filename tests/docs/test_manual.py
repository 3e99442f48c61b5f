"""The manual says what the product does."""

import re

import pytest

from bidaku.analysis.simulation import simulated_rows
from bidaku.cli import main
from bidaku.language.features import built_in_features
from bidaku.study import check_study
from bidaku.study.files.source import built_in_names
from scripts import write_reference
from tests.support.manual import PAGES, ROOT, fenced
from tests.support.studies import study_of

STUDIES = [
    text
    for page in ("study-file.md", "grammars.md", "mixing.md", "speaking.md")
    for kind, text in fenced(ROOT / "docs/how-to" / page)
    if kind == "yaml"
]


@pytest.mark.parametrize("page", write_reference.PAGES, ids=lambda page: page.name)
def test_the_reference_is_up_to_date(page):
    assert page.read_text("utf-8") == write_reference.PAGES[page]()


@pytest.mark.parametrize("text", STUDIES, ids=lambda text: text[7:20])
def test_each_example_study_can_be_launched_and_taken(text):
    check_study(study := study_of(text))
    assert simulated_rows(study, 1, "tp")


def test_every_command_study_and_feature_is_named():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    names = [f"`{name}`" for name in (*built_in_names(), *built_in_features().names)]
    assert [
        name for name in (*names, *(f"bidaku {c}" for c in main.commands)) if name not in manual
    ] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`!\[.*?`", "", page.read_text("utf-8"))
    for target, section in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        linked = page.parent / target if target else page
        assert linked.exists()
        if section:
            titles = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert section in {re.sub(r"[^\w -]", "", x.lower()).replace(" ", "-") for x in titles}
