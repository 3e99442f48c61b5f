"""Trying a built-in design, and starting from it."""

import pytest
from playwright.sync_api import expect

from tests.support.dashboard import contents
from tests.support.visitor import PATIENT, WATCH_AUDIO, hurry, is_drawn, log_in_as_admin


@pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)
def test_a_design_is_played_to_its_end_and_leaves_nothing_behind(lab, server, page):
    page.add_init_script(WATCH_AUDIO)
    log_in_as_admin(hurry(page, 10), lab, server.url)
    page.get_by_role("link", name="Start a study").click()
    before = contents(lab)
    card = page.get_by_role("article", name="Words in a stream")
    assert is_drawn(card.locator("img"))
    card.get_by_role("link", name="Try it").click()

    screen = page.frame_locator("iframe")
    for name in ("Play", "Next", "Play", "Next"):
        screen.get_by_role("button", name=name, exact=True).click(**PATIENT)
    expect(screen.get_by_text("Pick the one that is more familiar")).to_be_visible()
    screen.get_by_role("button", name="Next").click()
    for number in range(4, 12):
        screen.locator(f"[data-trial='{number}'] .option").first.click()
    expect(screen.get_by_text("That was the last trial")).to_be_visible()
    seconds = page.frames[1].evaluate("played.reduce((sum, x) => sum + x.buffer.duration, 0)")
    assert 30 < seconds < 60
    assert contents(lab) == before
    assert not list(lab.media.folder.rglob("*.*"))

    page.get_by_role("link", name="Start from this").click()
    page.get_by_label("Name of your study").fill("Stream one")
    page.get_by_role("button", name="Start from this").click()
    expect(page).to_have_title("Design · Stream one · bidaku")
    expect(page.get_by_role("region", name="Timeline")).to_contain_text("exposure")
