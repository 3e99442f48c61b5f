"""Who a link takes a visitor for, and whom it turns away."""

import pytest

from bidaku.app import studies
from bidaku.app.building.launch import launch
from bidaku.app.participants import enrolment, recovery
from bidaku.app.participants.enrolment import new_ticket
from bidaku.app.participants.recruiters import Identity
from bidaku.errors import UserError
from tests.support.dashboard import contents
from tests.support.studies import finish, join, link, run_of, tiny

on_sqlite = pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)
PROLIFIC = "{prolific: {completed: DONE1}}"


def agree(client, address):
    return client.post(address, json={"ticket": new_ticket(), "version": 1})


@on_sqlite
@pytest.mark.parametrize(
    ("session", "kind"),
    [
        ("0k3xq81mzp2d", "preview"),
        ("0123456789abcdef01234567", "person"),
        ("0123456789ab", "person"),
        ("somesession1", "person"),
        ("{{%SESSION_ID%}}", "person"),
        ("", "person"),
    ],
)
def test_only_prolifics_mock_session_makes_a_preview(lab, client, session, kind):
    address = link(lab, launch(lab, tiny(recruitment=PROLIFIC)), "prolific")
    reply = agree(client, f"{address}?PROLIFIC_PID=abc&SESSION_ID={session}")
    assert run_of(lab, reply.json["token"]).kind == kind


@on_sqlite
@pytest.mark.parametrize(("state", "status"), [("draft", 200), ("paused", 200), ("closed", 409)])
def test_prolific_can_preview_a_study_until_it_is_closed(lab, client, state, status):
    launched = launch(lab, tiny(recruitment=PROLIFIC))
    with lab.database.write() as connection:
        studies.set_state(connection, launched.id, state)
    address = link(lab, launched, "prolific") + "?PROLIFIC_PID=abc&SESSION_ID=0k3xq81mzp2d"
    assert agree(client, address).status_code == status


def test_nobody_starts_a_study_that_could_not_be_finished(lab, client, monkeypatch):
    launched = launch(lab, tiny(recruitment=PROLIFIC))
    under_way = join(lab, launched, identity=Identity("prolific", "early", "a-long-secret"))
    monkeypatch.setattr(enrolment, "can_admit", lambda *_: False)
    address = link(lab, launched, "prolific") + "?SESSION_ID=a-long-secret&PROLIFIC_PID="

    page = client.get(address + "late").text
    assert "cannot start just now" in page
    assert "https://app.prolific.com" in page
    assert "Do you agree?" not in page
    assert agree(client, address + "late").status_code == 409
    assert under_way in client.get(address + "early").text
    assert len(contents(lab)["runs"]) == 1


@on_sqlite
@pytest.mark.parametrize("query", ["?id=7", "?fbclid=x", "?PROLIFIC_PID={{%PROLIFIC_PID%}}"])
def test_parameters_that_name_no_recruiter_leave_a_link_plain(lab, launched, client, query):
    assert agree(client, link(lab, launched) + query).status_code == 200
    assert not contents(lab)["identities"]


@on_sqlite
@pytest.mark.parametrize("given", ["", "${e://Field/ResponseID}", "[ID]", "=1", "a,b", "x" * 201])
def test_another_service_must_give_an_id(lab, client, given):
    address = link(lab, launch(lab, tiny(recruitment="{other: {id_parameter: rid}}")), "other")
    assert client.get(address, query_string={"rid": given}).status_code == 400


@pytest.mark.parametrize(
    ("setting", "says"),
    [
        ("completed: 'javascript:alert(1)'", "begins with https://"),
        ("completed: 'example.org/done'", "begins with https://"),
        ("completed: 'https://{id}.example.org/'", "after the site's name"),
        ("completed: 'https://example.org/?a=${e://Field/id}'", "only in {id} and {code}"),
        ("completed: 'https://example.org/a b'", "no space"),
        ("screened_out: 'https://example.org/?c={code}'", "only in {id},"),
    ],
)
def test_a_bad_return_address_is_refused_with_its_place(setting, says):
    with pytest.raises(UserError, match=r"tiny.yaml:\d+: recruitment.other\.") as raised:
        tiny(recruitment=f"{{other: {{id_parameter: rid, {setting}}}}}")
    assert says in str(raised.value)


def test_a_participant_number_belongs_to_one_study_and_bars_nobody(lab, launched):
    join(lab, launched, identity=Identity("supervised", "1"))
    follow_up = launch(lab, tiny(name="follow-up", recruitment="{bar: [tiny]}"))
    for number in ("1", "10", "101"):
        assert run_of(lab, join(lab, follow_up, identity=Identity("supervised", number)))


def test_a_recovery_code_lapses_and_never_opens_a_finished_run(lab, launched, monkeypatch):
    token = join(lab, launched, identity=(who := Identity("supervised", "1")))

    def recovered_at(minutes):
        monkeypatch.setattr("time.time", lambda: 60.0 * minutes)
        with lab.database.read() as connection:
            return recovery.recovered(lab, connection, launched, who, code)

    monkeypatch.setattr("time.time", lambda: 60.0 * 14)
    with lab.database.read() as connection:
        [(_, code)] = recovery.unfinished_sittings(lab, connection, launched)
    assert [recovered_at(minutes) for minutes in (14, 29, 30)] == [token, token, None]
    finish(lab, token)
    assert recovered_at(14) is None


def test_an_own_link_recovers_a_run_only_at_its_own_study(lab, launched):
    token = join(lab, launched, identity=(who := Identity("sona", "1")))
    both = launched, launch(lab, tiny(name="other"))
    with lab.database.read() as connection:
        assert [recovery.recovered(lab, connection, x, who, token) for x in both] == [token, None]


def test_a_runs_page_keeps_its_versions_wording(lab, launched, client):
    launch(lab, tiny(seed=2, wording="{next: Onward}"))
    for edition, is_latest in [("1.1", False), ("2.1", True), ("9.1", True), ("9" * 99, True)]:
        page = client.get(link(lab, launched), query_string={"study-edition": edition})
        assert ("Onward" in page.text) == is_latest


def test_a_study_in_another_language_shows_no_new_english_under_its_trials():
    phrases = [
        tiny(wording=wording).shared.wording.for_scripts(False)["interrupted"]
        for wording in ("{language: sv}", "{language: sv, interrupted: Avbruten}")
    ]
    assert phrases == ["", "Avbruten"]


def test_a_recruiter_removed_from_a_version_still_leads_its_people_back(lab, client):
    launched = launch(
        lab, tiny(recruitment="{other: {id_parameter: rid, completed: 'https://a.example/{id}'}}")
    )
    token = finish(lab, join(lab, launched, identity=Identity("other", "early")))
    assert launch(lab, tiny()).version == 1
    address = link(lab, launched, "other") + "?rid="

    assert "has closed" in client.get(address + "late").text
    assert agree(client, address + "late").status_code == 409
    assert client.post(address + "early", json={"resume": token}).json["token"] == token
    ending = client.get(f"/run/{token}/screen").json["ending"]
    assert ending["completion_link"]["url"] == "https://a.example/early"
