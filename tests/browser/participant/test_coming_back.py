"""Going in by a study's link, and coming back to it."""

from playwright.sync_api import expect

from bidaku.app.launch import launch
from tests.support.server import eventually
from tests.support.studies import link, run_of, tiny
from tests.support.visitor import Participant, hold_back

WRITTEN = "{from: items}"
LIST = "{rows: [{text: one, key: 'yes'}, {text: two, key: 'yes'}, {text: three, key: 'yes'}]}"


def written(settings=""):
    return tiny(
        f"{{name: a, task: yes-no, show: text, key: key, items: {WRITTEN}, {settings}}}", items=LIST
    )


def test_the_next_person_at_a_computer_sends_what_the_last_one_could_not(lab, server, start, page):
    hold_back(page, "**/answers")
    first = start(written())
    first.answer()
    first.answer()
    later = page.context.new_page()
    page.close()
    Participant(later, lab).agree(server.url + link(lab, first.launched))

    eventually(lambda: later.wait_for_timeout(20) or run_of(lab, first.token).answered == 3)


def test_a_lost_reply_is_not_counted_as_a_reload(lab, server, page):
    def lose(route):
        route.fetch()
        route.abort()

    page.goto(url := server.url + link(lab, launch(lab, written())))
    for address in (url, "**/screen"):
        page.route(address, lose, times=1)
    participant = Participant(page, lab).agree()
    participant.trial()
    assert run_of(lab, participant.token).page_loads == 1
    page.reload()
    participant.trial()
    assert run_of(lab, participant.token).page_loads == 2


def test_two_requests_besides_files_lead_to_the_first_trial(lab, server, page):
    asked = []
    page.on("request", lambda request: asked.append((request.method, request.url)))
    url = server.url + link(lab, launch(lab, written()))
    Participant(page, lab).agree(url).trial()

    assert [each for each in asked if "/code/" not in each[1]] == [("GET", url), ("POST", url)]


def test_a_consent_page_that_changed_is_read_again_and_its_run_survives_a_reload(lab, server, page):
    page.goto(server.url + link(lab, launch(lab, written())))
    launch(lab, written("prompt: Sure?"))
    page.get_by_role("button", name="I agree").click()
    expect(page.get_by_text("read it again")).to_be_visible()
    participant = Participant(page, lab).agree()
    page.reload()

    assert participant.trial().display["prompt"] == "Sure?"
