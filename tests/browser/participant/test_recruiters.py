"""Each recruiter, from the URL that the dashboard gives to the hand-back, against a stand-in."""

from urllib.parse import urlencode
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from bidaku.app.launch import launch
from tests.support.stand_ins import Recruiter, standing_in
from tests.support.studies import exported, link, rows_of, tiny
from tests.support.visitor import Participant, log_in_as_admin

PHASES = (
    "{name: sound, task: sound-check, rule: {attempts: 1}}",
    "{name: segment, task: boundaries, items: {sentences: 1}}",
)


@pytest.fixture
def service():
    with standing_in(Recruiter) as running:
        yield running


@pytest.fixture
def launched(lab, service):
    site = f"'{service.url}'"
    recruitment = f"""
      prolific: {{completed: DONE1, screened_out: OUT2, no_consent: NO3, site: {site}}}
      sona: {{site: {site}, experiment_id: 77, credit_token: creditsecret}}
      mturk: {{sites: [{site}], frame_height: 650}}"""
    return launch(lab, tiny(*PHASES, recruitment=recruitment))


@pytest.fixture
def dashboard(lab, server, launched, new_page):
    page = log_in_as_admin(new_page(), lab, server.url)
    page.get_by_role("link", name="Recruit", exact=True).click()
    return page


def prolific_url(dashboard, person, session):
    url = dashboard.get_by_label("Prolific study URL").input_value()
    for name, value in {"PROLIFIC_PID": person, "STUDY_ID": "s1", "SESSION_ID": session}.items():
        url = url.replace(f"{{{{%{name}%}}}}", value)
    return url


def go_back(page):
    page.get_by_role("link", name="Return to the site").click()
    expect(page.get_by_text("Received")).to_be_visible()


def codes(service):
    assert {path for _, path, _ in service.received} == {"/submissions/complete"}
    return [values["cc"] for *_, values in service.received]


def test_prolific_from_link_to_completion_across_devices(
    lab, launched, dashboard, service, new_page
):
    url = prolific_url(dashboard, "a" * 24, "b" * 24)
    laptop = Participant(new_page(), lab).agree(url)
    laptop.answer()
    laptop.trial()
    assert "DONE1" not in laptop.page.content()

    phone = Participant(new_page(), lab)
    phone.token = phone.page.goto(url).url.rsplit("/", 1)[1]
    go_back(phone.finish().page)
    laptop.page.goto(url)
    go_back(laptop.page)

    assert phone.token == laptop.token
    assert (codes(service), service.referrers) == (["DONE1", "DONE1"], [None, None])
    assert [row["status"] for row in exported(lab, launched, "participants.csv")] == ["complete"]
    dashboard.get_by_role("link", name="Pay").click()
    with dashboard.expect_download() as download:
        dashboard.get_by_role("link", name="payments.csv").click()
    [row] = rows_of(download.value.path().read_bytes())
    assert (row["recruiter_id"], row["status"]) == ("a" * 24, "complete")


def test_prolific_has_codes_for_no_consent_and_a_screen_out_that_sticks(
    lab, dashboard, service, new_page
):
    (page := new_page()).goto(url := prolific_url(dashboard, "a" * 24, "b" * 24))
    page.get_by_role("link", name="I do not want").click()
    go_back(page)

    failing = Participant(page, lab).agree(url).finish(lambda trial: "nothing")
    assert failing.ending == "screened-out"
    page.reload()
    assert failing.ending == "screened-out"
    (other_browser := new_page()).goto(url)
    go_back(other_browser)
    other_browser.goto(prolific_url(dashboard, "A" * 24, "c" * 24))
    other_browser.get_by_role("button", name="I agree").click()

    expect(other_browser.get_by_text("already started")).to_be_visible()
    assert codes(service) == ["NO3", "OUT2"]


def test_sona_grants_credit_and_an_id_alone_reveals_nothing(lab, dashboard, service, new_page):
    url = dashboard.get_by_label("SONA study URL").input_value().replace("%SURVEY_CODE%", "30039")
    student = Participant(new_page(), lab).agree(url).finish()
    go_back(student.page)
    credit = {"experiment_id": "77", "credit_token": "creditsecret", "survey_code": "30039"}
    assert service.received == [("GET", "/webstudy_credit.aspx", credit)]

    (guesser := new_page()).goto(url)
    guesser.get_by_role("button", name="I agree").click()
    expect(guesser.get_by_text("already started")).to_be_visible()
    assert not any(secret in guesser.content() for secret in ("creditsecret", student.token))

    student.page.goto(url.replace("30039", "555"))
    expect(student.page.get_by_role("button", name="carry on")).to_be_hidden()
    student.page.goto(url)
    student.page.get_by_role("button", name="carry on").click()
    assert student.ending == "complete"

    dashboard.get_by_role("link", name="Participants").click()
    dashboard.get_by_label("Recruiter ID").fill("30039")
    dashboard.get_by_role("button", name="Find").click()
    guesser.goto(dashboard.get_by_label("Their own link").input_value())
    expect(guesser.get_by_role("link", name="Return to the site")).to_be_visible()


def test_mechanical_turk_previews_then_runs_in_its_frame_and_submits(
    lab, launched, dashboard, service, page
):
    question = ElementTree.fromstring(dashboard.get_by_label("ExternalQuestion XML").input_value())
    url, height = (question.findtext(f"{{*}}{tag}") for tag in ("ExternalURL", "FrameHeight"))
    assert height == "650"

    def open_task(**query):
        page.goto(f"{service.url}/task?" + urlencode({"src": f"{url}?{urlencode(query)}"}))
        return page.frame("task")

    preview = open_task(assignmentId="ASSIGNMENT_ID_NOT_AVAILABLE", hitId="H1")
    expect(preview.get_by_text("Accept the task")).to_be_visible()
    expect(preview.get_by_role("button")).to_have_count(0)
    task = {"assignmentId": "A" * 30, "hitId": "H1", "workerId": "W1"}
    elsewhere = open_task(**task, turkSubmitTo="https://www.mturk.com.example.org")
    expect(elsewhere.get_by_text("link is incomplete")).to_be_visible()
    assert not exported(lab, launched, "participants.csv")

    worker = Participant(page, lab, open_task(**task, turkSubmitTo=f"{service.url}/"))
    worker.agree().finish().press("Submit")

    expect(worker.view.get_by_text("Received")).to_be_visible()
    [(method, path, fields)] = service.received
    assert (method, path, fields["assignmentId"]) == ("POST", "/mturk/externalSubmit", "A" * 30)
    assert len(fields) > 1


def test_a_link_that_the_recruiter_did_not_fill_in_enrols_nobody(dashboard, page):
    for label in ("Prolific study URL", "SONA study URL", "Mechanical Turk external URL"):
        page.goto(dashboard.get_by_label(label).input_value())
        expect(page.get_by_text("link is incomplete")).to_be_visible()
        expect(page.get_by_role("button")).to_have_count(0)


def test_on_a_plain_link_the_next_person_at_the_computer_gets_a_new_run(lab, dashboard, page):
    url = dashboard.get_by_label("Plain link").input_value()
    first = Participant(page, lab).agree(url).finish()
    first_code = first.code

    page.go_back()
    expect(page.get_by_role("button", name="carry on")).to_be_hidden()
    second = Participant(page, lab).agree().finish()

    assert second.code != first_code
    page.goto(url)
    expect(page.get_by_role("button", name="I agree")).to_be_enabled()
    expect(page.get_by_role("button", name="That was me")).to_have_count(0)


def test_a_plain_link_shows_a_finisher_the_code_again_unless_the_device_is_shared(lab, start, page):
    finisher = start(tiny("{name: a, task: page, text: Hi}")).finish()
    code, url = finisher.code, page.url.partition("/run/")[0] + link(lab, finisher.launched)

    page.goto(url)
    assert code not in page.content()
    finisher.press("show my code")
    assert finisher.code == code
    finisher.press("forget my code")
    page.reload()
    assert finisher.code == code
    page.goto(url)
    expect(page.get_by_role("button", name="I agree")).to_be_enabled()
    expect(page.get_by_role("button", name="That was me")).to_have_count(0)


def test_a_shared_device_forgets_the_codes_of_other_studies_too(lab, start, page):
    earlier = start(tiny("{name: a, task: page, text: Hi}")).finish()
    later = start(tiny("{name: a, task: page, text: Hi}", name="later")).finish()
    later.press("forget my code")

    page.goto(page.url.partition("/run/")[0] + link(lab, earlier.launched))
    expect(page.get_by_role("button", name="I agree")).to_be_enabled()
    assert not page.get_by_role("button", name="That was me").count()
