"""Power for times and ratings, from the dashboard."""

from playwright.sync_api import expect

from bidaku.app.building.launch import launch
from tests.analysis.power.test_power_families import BY_PERSON, judging
from tests.support.pages import on_sqlite
from tests.support.visitor import PATIENT, go_to, is_drawn, log_in_as_admin


@on_sqlite
def test_times_are_stated_in_milliseconds_and_a_slip_of_units_is_explained(lab, server, page):
    launch(lab, judging(f"log(rt_ms) {BY_PERSON}"))
    log_in_as_admin(page, lab, server.url)
    go_to(page, "Power")
    expect(page.get_by_label("True effects from")).to_have_value("stated")
    stated = {"changes": "legal=60", "baseline": "600", "sds": "residual=150", "experiments": "10"}
    for name, value in stated.items():
        page.locator(f"[name={name}]").fill(value)
    page.get_by_role("button", name="Estimate power").click()
    expect(page.get_by_text("state 0.25")).to_be_visible(**PATIENT)

    page.locator("[name=sds]").fill("residual=0.25")
    page.get_by_role("button", name="Estimate power").click()
    assert is_drawn(page.get_by_role("img", name="Power against sample size"))
    expect(page.get_by_text("legalyes makes a difference of 60")).to_be_visible()
