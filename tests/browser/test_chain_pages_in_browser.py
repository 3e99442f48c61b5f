"""An experimenter follows a chain, and approves and reruns its generations."""

import pytest
from playwright.sync_api import expect

from bidaku.app.building.launch import launch
from tests.support.accessibility import NARROW, faults
from tests.support.small_chains import chained, game, named
from tests.support.studies import finish, join
from tests.support.visitor import PATIENT, go_to, is_drawn, log_in_as_admin

pytestmark = pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)


@pytest.fixture
def phone(new_page):
    return new_page(**NARROW)


def test_a_generation_is_approved_as_it_comes_in_and_later_rerun(lab, server, phone):
    launched = launch(lab, chained("approve: yes, sample: 3, fewest_labels: 2"))
    finish(lab, join(lab, launched), named("ka", "ka", "ka", "ka"))
    log_in_as_admin(phone, lab, server.url).goto(f"{server.url}/studies/tiny")
    go_to(phone, "Chains")
    expect(phone.get_by_text("Generation 1: free; 1 not passed on")).to_be_attached()

    finish(lab, join(lab, launched), named("kamo", "ki", "mo", "mu"))
    held = phone.get_by_role("link", name="chain 1", exact=True)
    expect(held).to_be_visible(**PATIENT)
    assert faults(phone) == []
    held.click()
    is_drawn(phone.locator(".languages img").first)
    expect(phone.get_by_role("row", name="1-1")).to_contain_text("kamo")
    assert faults(phone) == []
    phone.get_by_role("button", name="Approve").click()
    expect(phone.get_by_text("Generation 2: free")).to_be_attached()

    phone.get_by_role("link", name="Chain 1").click()
    phone.get_by_role("link", name="Rerun generation 1").click()
    expect(phone.get_by_text("Generation 1: participant 2")).to_be_visible()
    assert faults(phone) == []
    phone.get_by_role("button", name="Rerun generation 1").click()
    expect(phone.get_by_text("Generation 1: free; 2 not passed on")).to_be_attached()


def test_the_overview_follows_the_waiting_room(lab, server, phone):
    launched = launch(lab, game("chains: {count: 2, generations: 2, from: test}"))
    log_in_as_admin(phone, lab, server.url).goto(f"{server.url}/studies/tiny")
    waiting = phone.locator(".tallies > div", has_text="In the waiting room").locator("dd")
    expect(waiting).to_have_text("0")

    finish(lab, join(lab, launched))

    expect(waiting).to_have_text("1", **PATIENT)
    assert faults(phone) == []
