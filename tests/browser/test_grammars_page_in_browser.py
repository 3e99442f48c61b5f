from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.visitor import log_in_as_admin

SEARCH = {"timeout": 120_000}
"""The first search on a machine waits for the compiler."""


@pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)
def test_a_phonologist_watches_stops_and_questions_a_search_on_her_phone(lab, server, new_page):
    page = log_in_as_admin(new_page(viewport={"width": 360, "height": 700}), lab, server.url)
    page.get_by_role("link", name="Grammars").click()
    page.get_by_role("button", name="Try Catalan").click()
    page.get_by_role("button", name="Run").click()
    expect(page.get_by_role("heading", name="Best grammar so far")).to_be_visible(**SEARCH)
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_role("status")).to_contain_text("best grammar that had been found")

    page.get_by_label("Words to derive").fill("bo")
    page.get_by_label("A grammar of your own").fill("stem: bon\nsuffix: 0, a\nn -> 0 / _ #")
    page.get_by_role("button", name="Derive and score").click()
    own = page.get_by_role("group", name="Derivations by your grammar")
    expect(own).to_contain_text("/bon+∅/", **SEARCH)
    expect(page.get_by_text("cannot derive 68 of the words")).to_be_visible()
    expect(page.get_by_role("row", name="Plain word list")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    with page.expect_download() as download:
        page.get_by_role("link", name="Download as text").click()
    assert Path(download.value.path()).read_text("utf-8").startswith("Lexicon")
