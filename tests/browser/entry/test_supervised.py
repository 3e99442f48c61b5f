"""A lab's own computer, with a supervisor who gives out participant numbers."""

import pytest
from playwright.sync_api import expect

from tests.support.device_faults import AN_HOUR_LATER
from tests.support.studies import exported
from tests.support.visitor import Participant, downloaded

STORED = "Object.keys(localStorage).concat(document.cookie || [])"


@pytest.fixture
def launched(put_up):
    return put_up()


def enter_number(page, number):
    page.get_by_label("Participant number").fill(number)
    page.keyboard.press("Enter")


def test_sittings_follow_each_other_by_number_and_the_computer_remembers_nothing(
    lab, launched, dashboard, page
):
    url = dashboard(launched).get_by_label("supervised sittings").input_value()
    page.goto(url)
    expect(page.get_by_role("button", name="I agree")).to_have_count(0)
    enter_number(page, " p07 ")
    first = Participant(page, lab).agree()
    first.answer()
    page.reload()
    assert first.trial().number == 3
    assert page.evaluate(STORED) == []
    first.finish().press("Next participant")

    for number, says in [("P7", "has been used"), ("=1, 2", "no spaces")]:
        enter_number(page, number)
        expect(page.get_by_text(says)).to_be_visible()
        expect(page.get_by_role("button", name="I agree")).to_have_count(0)
    Participant(page, lab).agree(f"{url}?participant=8").finish()

    assert page.evaluate(STORED) == []
    rows = downloaded(dashboard(launched, "pay"), "payments.csv")
    assert {(row["recruiter"], row["recruiter_id"]) for row in rows} == {
        ("supervised", "p07"),
        ("supervised", "8"),
    }


def test_only_the_supervisors_code_recovers_a_crashed_sitting(
    lab, put_up, address, dashboard, page
):
    launched = put_up(participants_per_cell=1)
    url = address(launched, "supervised")
    Participant(page, lab).agree(f"{url}?participant=1")
    crashed = Participant(page, lab).agree(f"{url}?participant=2")
    crashed.answer()
    crashed.trial()
    crashed.page = crashed.view = again = page.context.new_page()
    page.close()
    recruit = dashboard(launched)
    others, own = (recruit.locator(f"tr:has(th:text-is('{n}')) code").inner_text() for n in "12")

    again.goto(url)
    enter_number(again, "2")
    expect(again.get_by_role("button", name="That was me")).to_have_count(0)
    again.get_by_label("link or code").fill(others)
    crashed.press("Carry on")
    expect(again.get_by_text("does not fit")).to_be_visible()
    again.get_by_label("link or code").fill(own.lower())
    crashed.press("Carry on")

    assert crashed.answer().number == 3
    crashed.finish()
    statuses = [row["status"] for row in exported(lab, launched, "participants.csv")]
    assert statuses == ["active", "complete"]


def test_a_reload_after_a_long_stream_needs_no_recovery_code(lab, launched, address, page):
    person = Participant(page, lab).agree(address(launched, "supervised") + "?participant=1")
    person.answer()
    person.trial()
    page.add_init_script(AN_HOUR_LATER)
    page.reload()
    person.press("That was me")

    assert person.trial().number == 3
    assert page.evaluate(STORED) == []


def test_of_two_booths_given_one_number_the_second_is_told(lab, launched, address, new_page):
    (slower := new_page()).goto(url := address(launched, "supervised") + "?participant=5")
    Participant(new_page(), lab).agree(url)
    slower.get_by_role("button", name="I agree").click()

    expect(slower.get_by_text("has been used")).to_be_visible()
    enter_number(slower, "6")
    expect(slower.get_by_role("button", name="I agree")).to_be_enabled()
    expect(slower.get_by_text("has been used")).to_have_count(0)
