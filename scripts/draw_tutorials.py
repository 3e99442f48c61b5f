"""Follow the tutorials, and draw their pictures: python -m scripts.draw_tutorials

Every control is found by the label that the tutorial gives, so this stops at one that has changed.
"""

import contextlib
import re
import tempfile
from typing import Any

from playwright.sync_api import Locator, Page

from scripts.pictures import FIGURE_SCALE, dashboard, save_small
from scripts.reference.markdown import DOCS
from tests.support.controls import Controls
from tests.support.design_page import add_phase, open_part, open_phase, problems, reviewed, screen
from tests.support.grid import type_list
from tests.support.manual import fenced
from tests.support.visitor import go_to, is_drawn, start_from_nothing

PICTURES = DOCS / "images/tutorials"


def shoot(name: str, part: Locator, height: int = 2000) -> None:
    """Save a part of the page, or its top."""
    part.page.evaluate("document.activeElement.blur(); scrollTo(0, 0)")
    box = part.bounding_box()
    png = part.page.screenshot(full_page=True, clip=box | {"height": min(box["height"], height)})
    save_small(png, PICTURES / f"{name}.png")


def design(page: Page) -> None:
    do = Controls(page)
    start_from_nothing(page, "harmony")
    open_part(page, "About")
    do.type("Title", "Words of a new language")
    do.type("Contact", "lab@example.org")
    open_phase(page, "consent")
    do.type("Text", "You will hear made-up words for two minutes. Do you agree to take part?")
    open_phase(page, "instructions")
    do.type("Text", "Listen to some words of a new language. Then you will judge new ones.")
    reviewed(page)
    shoot("design", page.locator("body"), 900)

    open_part(page, "Words and items")
    tutorial = (DOCS / "tutorials/browser.md").read_text("utf-8")
    type_list(page, re.findall(r"^\| ([^-|]+) \| (\w+) \| (\w+) \|$", tutorial, re.MULTILINE))
    open_part(page, "Groups")
    do.press("Add a factor")
    do.type("Level 1", "agree")
    do.type("Level 2", "disagree")

    add_phase(page, "Check their sound")
    add_phase(page, "Hear words or sentences one by one")
    where = do.within("Only items where")
    where.choose("Add a filter", "block")
    where.choose("Add a filter", "pattern")
    where.press("Vary by group: pattern")
    do.type("Times that each trial comes", "4")
    reviewed(page)
    shoot("training", page.locator("#design"), 1110)

    add_phase(page, "Say yes or no to each item")
    where.choose("Add a filter", "block")
    where.tick("test")
    where.tick("training", on=False)
    reviewed(page)
    screen(page).get_by_role("button", name="Yes", include_hidden=True).wait_for()
    shoot("test", page.locator("#example"))

    open_part(page, "Analyses")
    do.press("Add an analysis")
    do.within("Compare").tick("group", "pattern")
    reviewed(page)
    assert do.field("Formula").input_value() in tutorial
    assert not problems(page)


def pilot(page: Page) -> None:
    page.get_by_role("link", name="Check and launch").click()
    page.get_by_role("button", name="Check and prepare").click()
    page.get_by_role("button", name="Try it as a participant").wait_for()
    page.get_by_text("Looking for warnings").wait_for(state="hidden")
    shoot("launch", page.locator("ol.steps"))
    page.get_by_role("link", name="Pilot it").click()
    page.get_by_label("Participants", exact=True).fill("40")
    page.get_by_role("button", name="Simulate").click()
    page.get_by_role("link", name="See their results").click()

    go_to(page, "Report")
    page.get_by_role("link", name="Simulated", exact=True).click()
    page.get_by_role("button", name="Write the report").click()
    page.get_by_role("link", name="Open the whole report").wait_for()
    model = page.locator("#written > .card").nth(1)
    is_drawn(model.get_by_role("img").first)
    shoot("report", model, 800)

    go_to(page, "Launch")
    page.get_by_role("button", name="Launch", exact=True).click()
    page.get_by_label("Participant link").wait_for()


def notebook() -> None:
    names: dict[str, Any] = {}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for language, code in fenced(DOCS / "tutorials/notebook.md"):
            if language == "python":
                exec(code, names)
    for name, result in {"accuracy": names["report"], "fit": names["fit"]}.items():
        save_small(result.charts[0].render("png"), PICTURES / f"{name}.png", FIGURE_SCALE)


if __name__ == "__main__":
    with dashboard(1100, 760) as (admin, _):
        design(admin)
        pilot(admin)
    notebook()
