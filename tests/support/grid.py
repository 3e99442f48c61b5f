"""An experimenter at the Design page's grid. Open the part “Words and items” first."""

import csv
import io

from playwright.sync_api import expect

from tests.support.visitor import PATIENT

_PASTE = """(cell, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    const options = { clipboardData, bubbles: true, cancelable: true };
    cell.dispatchEvent(new ClipboardEvent("paste", options));
}"""


def panel(page):
    return page.get_by_role("region", name="Lists", exact=True)


def cell(page, column, row):
    return panel(page).get_by_label(f"{column}, row {row}", exact=True)


def loaded(page):
    expect(page.locator("#grid-panel:is([aria-busy], [data-unsaved])")).to_have_count(0, **PATIENT)


def press(page, name):
    loaded(page)
    panel(page).get_by_role("button", name=name, exact=True).click()


def paste(page, rows, at, first_row_is=None):
    """Paste rows as Excel copies them, and answer if asked what the first row is."""
    csv.writer(text := io.StringIO(), "excel-tab").writerows(rows)
    loaded(page)
    at.focus()
    at.evaluate(_PASTE, text.getvalue())
    if first_row_is:
        page.get_by_role("dialog").get_by_role("button", name=first_row_is).click()
        page.wait_for_function("!document.querySelector('dialog[open]')")
        page.evaluate("new Promise(requestAnimationFrame)")
    loaded(page)


def type_list(page, rows, name=""):
    """Make the main list, or a second one of this name. The first row names the columns."""
    loaded(page)
    adds = panel(page).get_by_role("button", name="Add a list")
    adds.or_(panel(page).get_by_role("button", name="Type or paste a list")).click()
    if name:
        page.get_by_label("Name of the new list").first.fill(name)
        page.keyboard.press("Enter")
    expect(cell(page, "form", 1)).to_be_focused(**PATIENT)
    paste(page, rows, cell(page, "form", 1), "Column names")


def own_words(page, forms, button="Type my own words"):
    press(page, button)
    expect(cell(page, "form", 1)).to_be_focused(**PATIENT)
    page.keyboard.press("Control+Shift+End")
    press(page, "Remove row")
    paste(page, [[form] for form in forms], cell(page, "form", 1), "An item" if forms[1:] else None)


def own_syllables(page, syllables):
    own_words(page, syllables, "Type my own syllables")
