"""A page of the first release can stay open during an upgrade, and must get to its end."""

from bidaku.app.building.launch import launch
from bidaku.app.participants.enrolment import new_ticket
from tests.support.studies import link, open_trials, right_answer, tiny

PRACTICE = "{name: a, task: boundaries, items: {sentences: 1}, feedback: yes}"
MEASURES = {"rt_ms": 900.1, "output_latency_ms": None, "replays": 0, "focus_lost": 0}
MEASURES |= {"pasted": False, "stalls": 0, "reloaded": False}


def test_its_requests_are_taken_and_the_replies_have_what_it_reads(lab, client):
    launched = launch(lab, tiny(PRACTICE, recruitment="{prolific: {completed: DONE1}}"))
    address = link(lab, launched, "prolific") + "?PROLIFIC_PID="

    def agree(person):
        agreement = {"ticket": new_ticket(), "version": "1", "load": 5}
        reply = client.post(address + person, json=agreement).json
        assert {"status", "trials", "length", "reloaded"} <= reply["screen"].keys()
        return reply["token"]

    token = agree("ann")
    assert client.post(address + "ann", json={"resume": token, "load": 6}).json["token"] == token
    [shown] = client.post(f"/run/{token}/screen", json={"load": 6}).json["trials"]
    assert shown.keys() == {"number", "task", "retry", "display", "audio", "images"}
    answer = {"trial": 2, "response": right_answer(*open_trials(lab, token))} | MEASURES
    assert client.post(f"/run/{token}/answers", json=answer).json == {"stored": 2}
    assert {"correct", "scores", "text"} <= client.get(f"/run/{token}/feedback/2").json.keys()
    way_back = client.get(f"/run/{token}/screen").json["ending"]["way_back"]
    assert (way_back["url"].endswith("cc=DONE1"), way_back["fields"]) == (True, {})

    # Given a link, that page would not ask for the study to be returned.
    stopped = client.post(f"/run/{agree('bob')}/quit", json={}).json["ending"]
    assert (stopped["returnable"], stopped.get("way_back")) == (True, None)
