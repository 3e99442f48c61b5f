import pytest
from playwright.sync_api import expect

from bidaku.app.building.launch import launch
from tests.support.studies import tiny
from tests.support.visitor import log_in_as_admin

# How a page looks does not depend on the database.
pytestmark = pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)


def test_the_check_fills_itself_in_and_plays_at_phone_width(lab, server, new_page):
    launch(lab, tiny())
    page = log_in_as_admin(new_page(viewport={"width": 360, "height": 700}), lab, server.url)
    page.goto(f"{server.url}/studies/tiny/check")
    expect(page.get_by_text("Nothing checks that participants can hear")).to_be_visible(
        timeout=90_000
    )
    expect(page.get_by_role("img", name="The language")).to_be_visible(timeout=90_000)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    with page.expect_response(lambda reply: reply.url.endswith(".flac")) as played:
        page.locator("[data-play]").first.click()
    assert played.value.ok
