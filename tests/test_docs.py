"""The manual says what the product does."""

import re
from pathlib import Path

import pytest

from bidaku.analysis.simulation import simulated_rows
from bidaku.cli import main
from bidaku.language.features import built_in_features
from bidaku.study import check_study
from bidaku.study.source import built_in_names
from scripts import write_reference
from tests.support.studies import study_of

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", write_reference.PAGES, ids=lambda page: page.name)
def test_the_reference_is_up_to_date(page):
    assert page.read_text("utf-8") == write_reference.PAGES[page]()


@pytest.mark.parametrize("text", blocks("docs/study-file.md", "yaml"), ids=lambda text: text[7:20])
def test_each_example_study_can_be_launched_and_taken(text):
    check_study(study := study_of(text))
    assert simulated_rows(study, 1, "tp")


def test_the_notebook_example_runs():
    exec(blocks("docs/architecture.md", "python")[0], names := {})
    assert len(names["rows"]) > 100


def test_every_command_study_and_feature_is_named():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    names = [f"`{name}`" for name in (*built_in_names(), *built_in_features().names)]
    assert [
        name for name in (*names, *(f"bidaku {c}" for c in main.commands)) if name not in manual
    ] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
