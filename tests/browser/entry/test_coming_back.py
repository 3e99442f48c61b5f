"""Going in by a study's link when requests are lost, or the study changes meanwhile."""

from playwright.sync_api import expect

from bidaku.app.results.erasure import erase
from tests.support.server import eventually
from tests.support.studies import run_of
from tests.support.visitor import Participant, hold_back


def test_the_next_person_at_a_computer_sends_what_the_last_one_could_not(
    lab, put_up, address, page
):
    hold_back(page, "**/answers")
    first = Participant(page, lab).agree(url := address(put_up()))
    first.answer()
    first.answer()
    later = page.context.new_page()
    page.close()
    Participant(later, lab).agree(url)

    eventually(lambda: later.wait_for_timeout(20) or run_of(lab, first.token).answered == 3)


def test_somebody_who_is_erased_in_mid_run_is_told_that_they_have_left(lab, put_up, address, page):
    participant = Participant(page, lab).agree(url := address(launched := put_up()))
    participant.trial()
    erase(lab, launched.id, run_of(lab, participant.token).id)
    participant.press("Next")
    expect(page.get_by_text("You have left the study")).to_be_visible()
    page.goto(url)
    expect(page.get_by_role("button", name="I agree")).to_be_enabled()
    expect(page.locator("#offer")).to_have_count(0)


def test_a_lost_reply_is_not_counted_as_a_reload(lab, put_up, address, page):
    def lose(route):
        route.fetch()
        route.abort()

    page.goto(url := address(put_up()))
    for lost in (url, "**/screen"):
        page.route(lost, lose, times=1)
    participant = Participant(page, lab).agree()
    participant.trial()
    assert run_of(lab, participant.token).page_loads == 1
    page.reload()
    participant.trial()
    assert run_of(lab, participant.token).page_loads == 2


def test_two_requests_besides_files_lead_to_the_first_trial(lab, put_up, address, page):
    asked = []
    page.on("request", lambda request: asked.append((request.method, request.url)))
    Participant(page, lab).agree(url := address(put_up())).trial()

    assert [each for each in asked if "/code/" not in each[1]] == [("GET", url), ("POST", url)]


def test_a_consent_page_that_changed_is_read_again_and_its_run_survives_a_reload(
    lab, put_up, address, page
):
    page.goto(address(put_up()))
    put_up("{name: a, task: page, text: Changed}")
    page.get_by_role("button", name="I agree").click()
    expect(page.get_by_text("read it again")).to_be_visible()
    Participant(page, lab).agree()
    page.reload()

    expect(page.get_by_text("Changed")).to_be_visible()
