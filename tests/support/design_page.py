"""An experimenter at a study's Design page, who knows only what it shows."""

import re

from playwright.sync_api import expect

from tests.support.visitor import once_shown

_PATIENT = {"timeout": 60_000}


def settled(page):
    """Wait until every change is saved, and the page shows it."""
    once_shown(page, "#design:not([aria-busy], :has(#controls[aria-busy]))", **_PATIENT)


def reviewed(page):
    """Wait also for the design check."""
    settled(page)
    expect(page.get_by_text("Checking the design…")).to_have_count(0, **_PATIENT)


def open_part(page, title):
    parts = page.get_by_role("navigation", name="Parts of the study")
    parts.get_by_role("link", name=re.compile(f"^{re.escape(title)}")).click()
    settled(page)


def blocks(page):
    """The links of the timeline's first row."""
    return (
        page.get_by_role("region", name="Timeline").get_by_role("group").first.get_by_role("link")
    )


def block(page, name):
    return blocks(page).filter(has=page.locator("strong").get_by_text(name, exact=True))


def phase_names(page):
    settled(page)
    return blocks(page).locator("strong").all_inner_texts()


def open_phase(page, name):
    settled(page)
    block(page, name).click()
    settled(page)


def add_phase(page, offer):
    settled(page)
    page.get_by_role("button", name="Add a phase").click()
    page.get_by_role("dialog").get_by_role("button", name=offer, exact=True).click()
    settled(page)


def problems(page):
    settled(page)
    listed = page.get_by_role("region", name="Problems").get_by_role("listitem")
    return [" ".join(each.split()) for each in listed.all_inner_texts()]


def screen(page):
    return page.frame_locator("iframe[title*=screen]")
