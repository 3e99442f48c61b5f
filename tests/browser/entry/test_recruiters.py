"""Each recruiter, from the URL that the dashboard gives to the hand-back, against a stand-in."""

from urllib.parse import urlencode
from urllib.request import urlopen
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from bidaku.app import studies
from bidaku.app.building import drafts
from bidaku.app.participants.recruiters import Identity
from bidaku.study import load_study
from tests.support.design_page import settled
from tests.support.device_faults import BLOCK_STORAGE
from tests.support.studies import exported, finish, join, run_of
from tests.support.visitor import Participant, downloaded

SOUND_CHECK = "{name: sound, task: sound-check, rule: {attempts: 1}}"
CONSENT = "Do you agree?"
PERSON, SESSION = "a" * 24, "b" * 24
PROLIFIC = f"?PROLIFIC_PID={PERSON}&STUDY_ID=s1&SESSION_ID={SESSION}"


@pytest.fixture
def recruitment(service):
    return f"""
      prolific: {{completed: DONE1, screened_out: OUT2, no_consent: NO3, site: '{service.url}'}}
      sona: {{site: '{service.url}', experiment_id: 77, credit_token: creditsecret}}
      mturk: {{sites: ['{service.url}'], frame_height: 650}}
      other:
        id_parameter: participantId
        completed: {service.url}/done/{{id}}?who={{id}}&code={{code}}
        screened_out: {service.url}/out?who={{id}}
        no_consent: {service.url}/no?who={{id}}
        stopped: {service.url}/stopped?who={{id}}
        turned_away: {service.url}/away?who={{id}}"""


@pytest.fixture
def launched(put_up, recruitment):
    return put_up(recruitment=recruitment)


def go_back(page):
    page.get_by_role("link", name="Return to the site").click()
    expect(page.get_by_text("Received")).to_be_visible()


def claim(view):
    view.get_by_role("button", name="That was me").click()


def codes(service):
    assert {path for _, path, _ in service.received} == {"/submissions/complete"}
    return [values["cc"] for *_, values in service.received]


def people(lab, launched):
    return [row["status"] for row in exported(lab, launched, "participants.csv")]


def open_task(page, service, url, **query):
    page.goto(f"{service.url}/task?" + urlencode({"src": f"{url}?{urlencode(query)}"}))
    return page.frame("task")


def test_prolific_from_link_to_completion_across_devices(
    lab, launched, dashboard, service, new_page
):
    url = dashboard(launched).get_by_label("Prolific study URL").input_value()
    for name, value in {"PROLIFIC_PID": PERSON, "STUDY_ID": "s1", "SESSION_ID": SESSION}.items():
        url = url.replace(f"{{{{%{name}%}}}}", value)
    laptop = Participant(new_page(), lab).agree(url)
    laptop.answer()
    laptop.trial()
    assert "DONE1" not in laptop.page.content()

    phone = Participant(new_page(), lab)
    phone.token = laptop.token
    phone.page.goto(url)
    claim(phone.page)
    go_back(phone.finish().page)
    laptop.page.goto(url)
    claim(laptop.page)
    go_back(laptop.page)

    assert (codes(service), service.referrers) == (["DONE1", "DONE1"], [None, None])
    assert people(lab, launched) == ["complete"]
    [row] = downloaded(dashboard(launched, "pay"), "payments.csv")
    assert (row["recruiter_id"], row["status"]) == (PERSON, "complete")


def test_prolific_has_codes_for_no_consent_and_a_screen_out_that_sticks(
    lab, put_up, recruitment, address, service, new_page
):
    url = address(put_up(SOUND_CHECK, recruitment=recruitment), "prolific") + PROLIFIC
    (page := new_page()).goto(url)
    page.get_by_role("link", name="I do not want").click()
    go_back(page)

    failing = Participant(page, lab).agree(url).finish(lambda trial: "nothing")
    assert failing.ending == "screened-out"
    page.reload()
    assert failing.ending == "screened-out"
    (other_browser := new_page()).goto(url)
    claim(other_browser)
    go_back(other_browser)

    assert codes(service) == ["NO3", "OUT2"]


def test_prolifics_preview_is_nobody_and_cannot_skip_to_the_code(
    lab, put_up, recruitment, address, service, page
):
    launched = put_up(recruitment=recruitment, participants_per_cell=1, factors="{}")
    url = address(launched, "prolific") + PROLIFIC
    page.goto(url.replace(SESSION, "0k3xq81mzp2d"))
    expect(page.get_by_text("not counted")).to_be_visible()
    go_back(Participant(page, lab).agree().finish().page)

    skipper = Participant(page, lab).agree(url.replace(SESSION, "0w7hh2c9rty"))
    for name in "abc":
        expect(page.get_by_text(f"Page {name}")).to_be_visible()
        skipper.press("Skip this phase")
    assert skipper.ending == "complete"
    assert "DONE1" not in page.content()

    assert (people(lab, launched), codes(service)) == ([], ["DONE1"])
    assert run_of(lab, Participant(page, lab).agree(url).token).kind == "person"


def test_sona_grants_credit_and_an_id_alone_reveals_nothing(
    lab, launched, dashboard, service, new_page
):
    pasted = dashboard(launched).get_by_label("SONA study URL").input_value()
    student = Participant(new_page(), lab).agree(url := pasted.replace("%SURVEY_CODE%", "30039"))
    go_back(student.finish().page)
    credit = {"experiment_id": "77", "credit_token": "creditsecret", "survey_code": "30039"}
    assert service.received == [("GET", "/webstudy_credit.aspx", credit)]

    (guesser := new_page()).goto(url)
    expect(guesser.get_by_text("This ID has already started")).to_be_visible()
    assert not any(secret in guesser.content() for secret in ("creditsecret", student.token))

    student.page.goto(url.replace("30039", "555"))
    expect(student.page.get_by_role("button", name="I agree")).to_be_enabled()
    expect(student.page.get_by_role("button", name="That was me")).to_have_count(0)
    student.page.goto(url)
    expect(student.page.get_by_text("This ID has already started")).to_be_hidden()
    claim(student.page)
    assert student.ending == "complete"

    found = dashboard(launched, "participants")
    found.get_by_label("Recruiter ID").fill("30039")
    found.get_by_role("button", name="Find").click()
    guesser.goto(found.get_by_label("Their own link").input_value())
    go_back(guesser)
    assert service.received[1:] == service.received[:1]


def test_mechanical_turk_previews_then_runs_in_its_frame_and_submits(
    lab, launched, dashboard, service, page
):
    xml = dashboard(launched).get_by_label("ExternalQuestion XML").input_value()
    question = ElementTree.fromstring(xml)
    url, height = (question.findtext(f"{{*}}{tag}") for tag in ("ExternalURL", "FrameHeight"))
    assert height == "650"

    preview = open_task(page, service, url, assignmentId="ASSIGNMENT_ID_NOT_AVAILABLE", hitId="H1")
    expect(preview.get_by_text("Accept the task")).to_be_visible()
    expect(preview.get_by_role("button")).to_have_count(0)
    task = {"assignmentId": "A" * 30, "hitId": "H1", "workerId": "W1"}
    elsewhere = open_task(page, service, url, **task, turkSubmitTo="https://mturk.example.org")
    expect(elsewhere.get_by_text("link is incomplete")).to_be_visible()
    assert not people(lab, launched)

    frame = open_task(page, service, url, **task, turkSubmitTo=f"{service.url}/")
    Participant(page, lab, frame).agree().finish().press("Submit")

    expect(frame.get_by_text("Received")).to_be_visible()
    [(method, path, fields)] = service.received
    assert (method, path, fields["assignmentId"]) == ("POST", "/mturk/externalSubmit", "A" * 30)
    assert len(fields) > 1


def test_a_turk_worker_without_storage_who_accepts_again_submits_the_new_assignment(
    lab, server, launched, address, service, page
):
    page.add_init_script(BLOCK_STORAGE)
    url, task = address(launched, "mturk"), {"workerId": "W1", "turkSubmitTo": service.url}
    worker = Participant(page, lab, open_task(page, service, url, assignmentId="A" * 30, **task))
    worker.agree().answer()
    worker.trial()

    worker.view = frame = open_task(page, service, url, assignmentId="B" * 30, **task)
    expect(frame.get_by_text("Please return the study")).to_be_visible()
    expect(frame.get_by_text(CONSENT)).to_have_count(0)
    frame.get_by_label("link or code").fill(f"{server.url}/run/{join(lab, launched)}")
    worker.press("Carry on")
    expect(frame.get_by_text("does not fit")).to_be_visible()
    frame.get_by_label("link or code").fill(f"{server.url}/run/{worker.token}")
    worker.press("Carry on")
    worker.finish().press("Submit")

    expect(frame.get_by_text("Received")).to_be_visible()
    assert [fields["assignmentId"] for *_, fields in service.received] == ["B" * 30]


def test_another_service_is_told_of_each_ending_with_the_id_escaped(
    lab, put_up, recruitment, dashboard, service, page
):
    launched = put_up(SOUND_CHECK, recruitment=recruitment)
    url = dashboard(launched).get_by_label("Link for another service").input_value()
    connect = "5F3A" * 8

    def arrive(person):
        page.goto(f"{url}?" + urlencode({"participantId": person, "projectId": "P"}))
        return Participant(page, lab)

    finisher = arrive("a+b@c=").agree().finish()
    go_back(page)
    arrive(connect).agree().finish(lambda trial: "nothing")
    go_back(page)
    arrive("R_3fR8kQx1ZpL9mWd")
    expect(page.get_by_role("button", name="I agree")).to_be_enabled()
    page.get_by_role("link", name="I do not want").click()
    go_back(page)
    arrive("R_2").agree().press("Stop taking part")
    page.get_by_role("dialog").get_by_role("button", name="Stop taking part").click()
    go_back(page)

    code = run_of(lab, finisher.token).code
    assert [(path, values) for _, path, values in service.received] == [
        ("/done/a%2Bb%40c%3D", {"who": "a+b@c=", "code": code}),
        ("/out", {"who": connect}),
        ("/no", {"who": "R_3fR8kQx1ZpL9mWd"}),
        ("/stopped", {"who": "R_2"}),
    ]


def test_another_service_is_set_up_in_the_builder(lab, put_up, dashboard):
    page = dashboard(launched := put_up())
    page.get_by_role("link", name="fill in the name of the ID").click()
    settled(page)
    page.get_by_role("checkbox", name="Recruit on another service").check()
    page.get_by_label("Name of the ID in the link").fill("rid")
    settled(page)
    address = page.get_by_role("group", name="Address for finishers").get_by_role("textbox").first
    address.fill(back := "https://a.example/?r={id}&x=1,2#end")
    address.blur()
    settled(page)

    with lab.database.read() as connection:
        copy = drafts.working_copy(connection, launched)
    other = load_study(copy.source(lab.media)).shared.recruitment.other
    assert (other.id_parameter, other.completed) == ("rid", back)


def test_a_link_that_the_recruiter_did_not_fill_in_enrols_nobody(launched, dashboard, page):
    links = dashboard(launched)
    for label in ("Prolific study", "SONA study", "Turk external", "another service"):
        page.goto(links.get_by_label(label).first.input_value())
        expect(page.get_by_text("link is incomplete")).to_be_visible()
        expect(page.get_by_role("button")).to_have_count(0)


@pytest.mark.parametrize(
    ("query", "path"),
    [
        (PROLIFIC, "/submissions/complete"),
        ("?id=31", "/webstudy_credit.aspx"),
        ("?participantId=x", "/done/x"),
    ],
)
def test_a_plain_link_pasted_into_a_service_leads_back_to_it(
    lab, launched, address, service, page, query, path
):
    go_back(Participant(page, lab).agree(address(launched) + query).finish().page)
    assert [reached for _, reached, _ in service.received] == [path]


def test_prolifics_people_can_be_paid_though_it_was_never_set_up(
    lab, put_up, address, dashboard, page
):
    finisher = Participant(page, lab).agree(address(launched := put_up()) + PROLIFIC).finish()

    [row] = downloaded(dashboard(launched, "pay"), "payments.csv")
    assert (row["recruiter_id"], row["completion_code"]) == (PERSON, finisher.code)


@pytest.mark.parametrize(
    ("cause", "says"),
    [
        ("barred", "related study"),
        ("repeat", "This ID has already started"),
        ("full", "all the participants"),
        ("paused", "paused"),
        ("closed", "has closed"),
    ],
)
def test_whoever_cannot_take_part_is_told_before_consent_and_led_back(
    lab, put_up, recruitment, address, service, page, cause, says
):
    earlier = put_up(suffix="-earlier")
    settings = {"participants_per_cell": 1 if cause == "full" else 9, "factors": "{}"}
    launched = put_up(recruitment=f"{recruitment}\n      bar: [{earlier.name}]", **settings)
    visits = {
        "prolific": (PROLIFIC, PERSON),
        "sona": ("?id=8", "8"),
        "other": ("?participantId=x", "x"),
    }
    if cause in ("barred", "repeat"):
        for recruiter, (_, person) in visits.items():
            taken = earlier if cause == "barred" else launched
            join(lab, taken, identity=Identity(recruiter, person))
    elif cause == "full":
        join(lab, launched)
    else:
        with lab.database.write() as connection:
            studies.set_state(connection, launched.id, cause)

    for recruiter, (query, _) in visits.items():
        page.goto(address(launched, recruiter) + query)
        expect(page.get_by_role("status").get_by_text(says)).to_be_visible()
        assert CONSENT not in page.content()
        go_back(page)

    assert service.received == [("GET", "/", {})] * 2 + [("GET", "/away", {"who": "x"})]


def test_whoever_loses_the_last_place_while_reading_is_led_back(
    lab, put_up, recruitment, address, service, page
):
    launched = put_up(recruitment=recruitment, participants_per_cell=1, factors="{}")
    page.goto(address(launched, "prolific") + PROLIFIC)
    join(lab, launched)
    page.get_by_role("button", name="I agree").click()

    expect(page.get_by_text("all the participants")).to_be_visible()
    expect(page.get_by_text("Please return the study")).to_be_visible()
    go_back(page)


@pytest.mark.parametrize(
    ("recruiter", "query"), [("prolific", PROLIFIC), ("other", "?participantId=x")]
)
def test_a_removed_recruiter_still_takes_its_people_back_but_no_newcomers(
    lab, put_up, launched, address, service, page, recruiter, query
):
    person = Participant(page, lab).agree(url := address(launched, recruiter) + query)
    put_up(seed=2)

    assert page.goto(url.replace(PERSON, "c" * 24).replace("=x", "=y")).status == 200
    expect(page.get_by_text("has closed")).to_be_visible()
    go_back(page)
    page.goto(url)
    claim(page)
    go_back(person.finish().page)

    assert service.received[-1][1] in ("/submissions/complete", "/done/x")


def test_prolific_takes_every_bonus_list_and_pays_each_person_once(
    lab, put_up, recruitment, dashboard, service
):
    launched = put_up(
        "{name: a, task: yes-no, show: text, key: key, items: {from: items}}",
        items="{rows: [{text: one, key: 'yes'}]}",
        recruitment=recruitment,
        bonuses="[{amount: 1.5, phase: a, at_least: 1}]",
        participants_per_cell=101,
    )
    everyone = [f"{number:024x}" for number in range(201)]
    for person in everyone:
        finish(lab, join(lab, launched, identity=Identity("prolific", person)))
    page = dashboard(launched, "pay")
    page.get_by_role("button", name="Make the list").click()

    expect(lists := page.get_by_role("link", name="bonuses-")).to_have_count(2)
    for each in lists.all():
        with page.expect_download() as download:
            each.click()
        urlopen(f"{service.url}/bonuses", download.value.path().read_bytes()).close()
    assert service.paid == dict.fromkeys(everyone, 150)
