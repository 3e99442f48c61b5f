"""What axe finds in a page at the width of a phone, in both themes."""

from functools import cache
from pathlib import Path

from tests.conftest import missing

NARROW = {"viewport": {"width": 360, "height": 700}, "reduced_motion": "reduce"}
_AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
# Describing all that passed, and sending that out of the page, takes longer than the checks.
_RUN = """async (more) => {
    const { violations } = await axe.run({ preload: false, resultTypes: ["violations"], ...more });
    return violations.map(({ id, nodes }) => [id, nodes[0].html]);
}"""
_COLOUR_RULES = ["color-contrast", "link-in-text-block"]
"""The dark theme changes only colours."""


@cache
def _axe():
    return _AXE.read_text("utf-8") if _AXE.exists() else missing("axe, which `make check` fetches,")


def faults(page):
    if page.evaluate("!window.axe"):
        page.evaluate(_axe())
    found = page.evaluate(_RUN, {})
    page.emulate_media(color_scheme="dark")
    found += [["dark", *each] for each in page.evaluate(_RUN, {"runOnly": _COLOUR_RULES})]
    page.emulate_media(color_scheme="light")
    width = page.evaluate("document.documentElement.scrollWidth")
    return found + ["scrolls sideways"] * (width > NARROW["viewport"]["width"])
