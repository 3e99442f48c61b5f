import json
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from io import BytesIO
from urllib.parse import urlencode
from zipfile import ZipFile

import pytest
from sqlalchemy import update

from bidaku.app import studies
from bidaku.app.building.launch import launch
from bidaku.app.operations.maintenance import run_maintenance
from bidaku.app.participants import runs
from bidaku.app.participants.enrolment import TurnedAway, new_ticket
from bidaku.app.participants.recruiters import Identity
from bidaku.app.results.sharing import shared_zip
from bidaku.app.storage import schema
from bidaku.app.storage.database import now
from bidaku.errors import UserError
from tests.support.dashboard import Experimenter, contents
from tests.support.sittings import PHASES, TOMORROW, let_pass
from tests.support.studies import exported, finish, join, link, rows_of, run_of, tiny

on_sqlite = pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)
SONA = "site: 'https://school.example.org', experiment_id: 7"
RECRUITMENT = f"""
  prolific: {{completed: FIRSTCODE}}
  sona: {{{SONA}, credit_token: firsttoken}}
  other: {{id_parameter: rid, completed: 'https://example.org/one?id={{id}}'}}
  later_sittings:
    - prolific: {{completed: SECONDCODE}}
      sona: {{{SONA}, credit_token: secondtoken}}
      other: {{completed: 'https://example.org/two?id={{id}}'}}"""
MTURK = {"workerId": "W1", "turkSubmitTo": "https://www.mturk.com"}
VISITS = {
    "prolific": [{"PROLIFIC_PID": "ann", "SESSION_ID": digit * 24} for digit in "12"],
    "sona": [{"id": "123"}] * 2,
    "other": [{"rid": "R1"}] * 2,
    "mturk": [MTURK | {"assignmentId": letter * 12} for letter in "AB"],
    "supervised": [{"participant": "P07"}, {"participant": "p7"}],
}


def study(*phases, **settings):
    usual = {"sittings": TOMORROW, "recruitment": RECRUITMENT}
    return tiny(*phases or PHASES, **usual | settings)


@pytest.fixture
def launched(lab):
    return launch(lab, study())


def address(lab, launched, recruiter="plain", visit=0, **more):
    query = VISITS[recruiter][visit] if recruiter in VISITS else {}
    return f"{link(lab, launched, recruiter)}?{urlencode(query | more)}"


def first_sitting(lab, client, launched, recruiter="plain", **more):
    consent = {"ticket": new_ticket(), "version": launched.version, "revision": launched.revision}
    reply = client.post(address(lab, launched, recruiter, **more), json=consent)
    return finish(lab, reply.json["token"])


def screen(client, token):
    return client.get(f"/run/{token}/screen").json


def begin(client, token):
    return client.post(f"/run/{token}/sitting", json={}).json


def come_back(client, url, **fields):
    return client.post(url, json={"sitting": new_ticket(), **fields})


def setup_of(page):
    return json.loads(re.search(r'id="setup">(.*?)</script>', page.text)[1])


def way_back(client, token):
    ending = screen(client, token)["ending"]
    return json.dumps(ending.get("completion_link") or ending["code"])


def test_a_run_pauses_and_reopens_only_within_its_window(lab, client, launched):
    token = first_sitting(lab, client, launched)
    paused = screen(client, token)
    assert (paused["status"], paused["trials"]) == ("paused", [])
    assert "<strong>headphones</strong>" in paused["ending"]["sitting"]["text"]
    assert "debrief" not in paused["ending"]
    early = client.post(f"/run/{token}/answers", json={"trial": 4, "response": None})
    assert early.status_code == 409

    let_pass(lab, token, 11.9)
    assert begin(client, token)["status"] == "paused"
    let_pass(lab, token, 8.1)
    assert screen(client, token)["ending"]["sitting"]["is_open"]
    for again in (begin(client, token), begin(client, token)):
        assert [trial["number"] for trial in again["trials"]] == [4, 5]
        assert not again["reloaded"]

    # A sitting that was begun in time outlasts its window.
    let_pass(lab, token, 100)
    run_maintenance(lab)
    ended = screen(client, finish(lab, token))
    assert ended["status"] == "complete"
    assert ended["ending"]["code"] != paused["ending"]["code"]
    rows = exported(lab, launched)
    assert [row["sitting"] for row in rows] == list("11122")
    assert [row["delay_hours"] for row in rows[:3]] == [""] * 3
    assert [float(row["delay_hours"]) for row in rows[3:]] == pytest.approx([20, 20], abs=0.02)


def test_a_paused_run_holds_its_place_until_it_is_missed(lab, client):
    launched = launch(lab, study(factors="{}", participants_per_cell=1))
    token = first_sitting(lab, client, launched)
    code = screen(client, token)["ending"]["code"]
    with lab.database.write() as connection:
        connection.execute(update(schema.runs).values(last_seen_at=now() - timedelta(hours=30)))
    let_pass(lab, token, 30)
    run_maintenance(lab)
    with pytest.raises(TurnedAway, match="full"):
        join(lab, launched)

    let_pass(lab, token, 7)
    assert screen(client, token)["status"] == "missed"
    run_maintenance(lab)
    assert run_of(lab, token).status == "missed"
    late = begin(client, token)
    assert (late["status"], late["ending"]["code"]) == ("missed", code)
    assert join(lab, launched)


@on_sqlite
@pytest.mark.parametrize(
    ("recruiter", "first", "second"),
    [
        ("prolific", "cc=FIRSTCODE", "cc=SECONDCODE"),
        ("sona", "firsttoken&survey_code=123", "secondtoken&survey_code=123"),
        ("other", "one?id=R1", "two?id=R1"),
        ("mturk", "A" * 12, "B" * 12),
        ("supervised", '"', '"'),
    ],
)
def test_an_id_begins_a_sitting_that_is_due_and_does_nothing_else(
    lab, client, launched, recruiter, first, second
):
    token = first_sitting(lab, client, launched, recruiter)
    earlier, url = screen(client, token)["ending"], address(lab, launched, recruiter, 1)
    assert first in (first_way := way_back(client, token))

    def gives_nothing_away():
        before = contents(lab)
        told = client.get(url).text + come_back(client, url).text
        hidden = token, earlier["code"], run_of(lab, token).code, "FIRSTCODE", "SECONDCODE"
        return contents(lab) == before and not any(secret in told for secret in hidden)

    assert gives_nothing_away()
    assert not setup_of(client.get(url))["sitting"]["is_open"]
    let_pass(lab, token, 13)
    assert token not in (page := client.get(url)).text
    assert setup_of(page)["sitting"]["is_open"]
    # The same request again, as after a lost reply.
    fields = {"sitting": new_ticket()}
    assert [client.post(url, json=fields).json["token"] for _ in range(2)] == [token] * 2

    url = re.sub("2{24}|B{12}", "3" * 24, url)
    assert gives_nothing_away()
    client.post(f"/run/{token}/answers", json={"trial": 4, "response": None})
    assert client.post(url, json=fields).status_code == 409
    finish(lab, token)
    assert second in way_back(client, token) != first_way
    assert gives_nothing_away()


def test_of_several_who_show_one_id_at_once_only_one_gets_the_run(lab, app, client, launched):
    token = first_sitting(lab, client, launched, "sona")
    let_pass(lab, token, 13)
    url = address(lab, launched, "sona")
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda _: come_back(app.test_client(), url), range(6)))
    assert sorted(reply.status_code for reply in replies) == [200] + [409] * 5


@on_sqlite
def test_too_late_an_id_is_told_so_and_gets_no_code(lab, client, launched):
    token = first_sitting(lab, client, launched, "prolific")
    let_pass(lab, token, 37)
    url = address(lab, launched, "prolific", 1)
    assert come_back(client, url).json["token"] is None
    run_maintenance(lab)
    page = client.get(url)
    assert setup_of(page)["directions"]["returnable"]
    assert setup_of(page)["sitting"]["closes"] < setup_of(page)["sitting"]["now"]
    assert token not in page.text
    assert "FIRSTCODE" in way_back(client, token)


@on_sqlite
@pytest.mark.parametrize("state", ["paused", "closed"])
def test_people_come_back_to_their_version_of_a_study_that_has_moved_on(lab, client, state):
    first_only = "{prolific: {completed: FIRSTCODE}}"
    launched = launch(lab, study(recruitment=first_only))
    token = first_sitting(lab, client, launched, "prolific")
    # The second sitting's code comes only with the new version.
    assert launch(lab, study(*PHASES[::-1])).version == 2
    with lab.database.write() as connection:
        studies.set_state(connection, launched.id, state)
    let_pass(lab, token, 13)

    reply = come_back(client, address(lab, launched, "prolific", 1)).json
    assert (reply["token"], reply["edition"]) == (token, "1.1")
    assert "SECONDCODE" in way_back(client, finish(lab, token))


@on_sqlite
@pytest.mark.parametrize("recruiter", ["prolific", "sona", "other", "mturk"])
def test_a_sitting_never_ends_with_an_earlier_ones_way_back(lab, client, recruiter):
    launched = launch(lab, study(recruitment=RECRUITMENT.partition("\n  later")[0]))
    token = first_sitting(lab, client, launched, recruiter)
    let_pass(lab, token, 13)
    begin(client, token)
    assert way_back(client, finish(lab, token)) == json.dumps(run_of(lab, token).code)


@on_sqlite
def test_the_last_code_begins_a_sitting_on_another_device(lab, client, launched):
    token = first_sitting(lab, client, launched)
    code, url = screen(client, token)["ending"]["code"], address(lab, launched)
    assert 'id="return"' in client.get(url).text
    assert come_back(client, url, earlier=code).json["token"] is None
    let_pass(lab, token, 13)
    elsewhere = address(lab, launch(lab, study(name="another")))
    for at, typed in [(url, ""), (url, "WRONG234"), (url, "a\0"), (elsewhere, code)]:
        assert come_back(client, at, earlier=typed).status_code == 409
    assert come_back(client, elsewhere, earlier=token).status_code == 409

    assert come_back(client, url, earlier=f" {code.lower()} ").json["token"] == token
    assert come_back(client, url, earlier=code).status_code == 409
    assert come_back(client, url, earlier=f"https://a.org/run/{token}").json["token"] == token


@on_sqlite
def test_a_later_sittings_link_starts_nobody_and_credits_a_new_id(lab, client, launched):
    token = first_sitting(lab, client, launched, "sona")
    let_pass(lab, token, 13)
    url = address(lab, launched, "sona", id="456", **{"later-sitting": "yes"})
    assert 'id="join"' not in (page := client.get(url).text)
    assert "cannot tell which of them" in page
    assert client.post(url, json={"ticket": new_ticket(), "version": 1}).status_code == 409

    assert come_back(client, url, earlier=token).json["token"] == token
    assert "secondtoken&survey_code=456" in way_back(client, finish(lab, token))


@on_sqlite
def test_three_sittings_have_three_codes_and_two_delays(lab, app, client):
    launched = launch(lab, study(sittings="[{from: b, hours: [1, 3]}, {from: d, hours: [5, 9]}]"))
    token, codes = first_sitting(lab, client, launched), []
    for hours in (2, 6):
        codes.append(screen(client, token)["ending"]["code"])
        let_pass(lab, token, hours)
        begin(client, token)
        finish(lab, token)
    codes.append(screen(client, token)["ending"]["code"])

    delays = {row["sitting"]: row["delay_hours"] for row in exported(lab, launched)}
    assert [round(float(delays[number])) for number in "23"] == [2, 6]
    admin = Experimenter(app, "admin", is_admin=True)
    [row] = rows_of(admin.get("/studies/tiny/pay/payments.csv").data)
    assert [row[f"sitting_{n}_code"] for n in "12"] + [row["completion_code"]] == codes
    assert len(set(codes)) == 3
    found = admin.post("/studies/tiny/participants/find", {"wanted": codes[0]}, "/studies/tiny")
    assert found.location.endswith(f"/participants/{run_of(lab, token).id}")


@on_sqlite
def test_a_pilot_never_waits_and_a_preview_goes_straight_on(lab, client, launched):
    assert run_of(lab, finish(lab, join(lab, launched, "simulated"))).status == "complete"
    token = first_sitting(lab, client, launched, "prolific", SESSION_ID="0xyz456789")
    assert screen(client, token)["ending"]["sitting"]["at_once"]
    assert "FIRSTCODE" in way_back(client, token)
    assert begin(client, token)["status"] == "active"
    # Or anybody could have the second code without waiting for it.
    assert "SECONDCODE" not in json.dumps(screen(client, finish(lab, token)))


@on_sqlite
def test_a_preview_cannot_skip_to_a_sittings_code(lab, client, launched):
    consent = {"ticket": new_ticket(), "version": 1}
    url = address(lab, launched, "prolific", SESSION_ID="0xyz456789")
    token = client.post(url, json=consent).json["token"]
    for _ in "ab":
        client.post(f"/run/{token}/skip")
    assert screen(client, token)["status"] == "paused"
    assert "FIRSTCODE" not in json.dumps(screen(client, token))


def test_editors_get_who_is_due_and_viewers_only_counts(lab, app, launched):
    waited = {"early": 1, "soon": 10, "due": 13, "also": 35, "late": 37, "excluded": 13}
    for name, hours in waited.items():
        token = finish(lab, join(lab, launched, identity=Identity("prolific", name)))
        let_pass(lab, token, hours)
    with lab.database.write() as connection:
        runs.exclude(connection, runs.by_token(connection, token).id, "a bot")
    let_pass(lab, finish(lab, join(lab, launched, identity=Identity("sona", "123"))), 13)
    let_pass(lab, finish(lab, join(lab, launched, "preview")), 13)
    admin, viewer = Experimenter(app, "admin", is_admin=True), Experimenter(app, "viewer")
    with lab.database.write() as connection:
        member = {"study_id": launched.id, "user_id": viewer.account.id, "role": "viewer"}
        connection.execute(schema.members.insert(), member)

    rows = rows_of(admin.get("/studies/tiny/recruit/due.csv").data)
    due = {row["recruiter_id"]: row["due"] for row in rows}
    assert due == {"early": "0", "soon": "0", "due": "1", "also": "1", "123": "1"}
    assert ">also,due</textarea>" in admin.get("/studies/tiny/recruit").text
    assert viewer.get("/studies/tiny/recruit/due.csv").status_code in (403, 404)
    assert "Between sittings" in viewer.get("/studies/tiny").text


def test_two_sittings_cannot_share_a_prolific_code():
    with pytest.raises(UserError, match=r"later_sittings\[0\].prolific.completed: an earlier"):
        study(recruitment=RECRUITMENT.replace("SECONDCODE", "FIRSTCODE"))


@on_sqlite
def test_a_shared_study_has_no_sittings_code(lab):
    launched = launch(lab, study(sittings="[{from: c, hours: [1, 2], text: Use SECONDCODE.}]"))
    with lab.database.read() as connection:
        selection = studies.selection_of(connection, launched)
    with ZipFile(BytesIO(b"".join(shared_zip(lab, selection, with_data=False)))) as shared:
        [text] = [shared.read(name) for name in shared.namelist() if name.endswith("tiny.yaml")]
    assert b"hours" in text
    assert not re.search(rb"SECONDCODE|secondtoken", text)


def test_a_sittings_text_cannot_show_a_picture():
    with pytest.raises(UserError, match=r"sittings\[0\].text: cannot show a picture"):
        study(sittings="[{from: c, hours: [1, 2], text: '![a](a.png)'}]")


def test_a_sittings_text_can_be_kept_in_a_markdown_file():
    sittings = "[{from: c, hours: [1, 2], text: pause.md}]"
    study = tiny(*PHASES, sittings=sittings, assets={"pause.md": b"See you **tomorrow**."})
    assert study.shared.sittings[0].text == "See you **tomorrow**."
