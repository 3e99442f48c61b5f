import gzip
import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bidaku.app.building.launch import launch
from tests.support.dashboard import contents
from tests.support.studies import (
    exported,
    finish,
    join,
    link,
    open_trials,
    right_answer,
    run_of,
    save,
    tiny,
)


def test_the_first_answer_stands_whatever_is_repeated_or_reordered(lab, launched, client):
    token = join(lab, launched)
    for trial, cuts in [(3, [1]), (2, [2]), (3, []), (4, [3]), (2, []), (4, [1, 2])]:
        reply = client.post(f"/run/{token}/answers", json={"trial": trial, "response": cuts})
        assert reply.json == {"stored": trial}

    first_words = [row["response"].split()[0] for row in exported(lab, launched)[1:]]
    assert [len(word.split(".")) for word in first_words] == [2, 1, 3]
    assert (run_of(lab, token).answered, run_of(lab, token).status) == (4, "complete")


def test_simultaneous_copies_of_an_answer_are_stored_once(lab, launched):
    token = join(lab, launched)
    with ThreadPoolExecutor(9) as pool:
        list(pool.map(lambda trial: save(lab, token, trial, []), [2, 3, 4] * 6))
    assert [row["trial"] for row in exported(lab, launched)] == ["1", "2", "3", "4"]
    assert (run_of(lab, token).answered, run_of(lab, token).status) == (4, "complete")


def test_a_run_with_a_hole_is_not_complete_and_shows_no_code(lab, launched, client):
    token = join(lab, launched)
    save(lab, token, 2, [])
    save(lab, token, 4, [])

    shown = client.get(f"/run/{token}/screen")
    assert [trial["number"] for trial in shown.json["trials"]] == [3]
    assert run_of(lab, token).code not in shown.text + client.get(f"/run/{token}").text
    save(lab, token, 3, [])
    assert client.get(f"/run/{token}/screen").json["ending"]["code"] == run_of(lab, token).code


def test_answers_that_come_after_stopping_are_kept_and_the_run_stays_stopped(lab, launched, client):
    token = join(lab, launched)
    assert client.post(f"/run/{token}/quit").json["status"] == "quit"
    for trial in (2, 3, 4):
        save(lab, token, trial, [])

    assert [row["status"] for row in exported(lab, launched)] == ["quit"] * 4
    assert "code" not in client.get(f"/run/{token}/screen").json["ending"]


def test_a_malformed_or_foreign_answer_is_refused_and_changes_nothing(lab, client):
    study = tiny("{name: sound, task: sound-check}", "{name: end, task: page, text: Bye}")
    token = join(lab, launch(lab, study))
    good = {"trial": 2, "response": "word"}
    before = contents(lab)
    for run, body, status, says in [
        (token, "{", 400, "not valid JSON"),
        (token, "[" * 100_000, 400, "not valid JSON"),
        (token, "", 400, "not valid JSON"),
        (token, '{"trial": ' + "9" * 9000 + "}", 400, "not valid JSON"),
        (token, good | {"response": "\ud800"}, 400, "not valid JSON"),
        (token, [], 400, "a JSON object"),
        (token, good | {"response": [""] * 200_000}, 400, "more than 5000 parts"),
        (token, good | {"response": {"k" * 900_000: 1}}, 400, "over 100 characters"),
        (token, good | {"k" * 900_000: 1}, 400, "over 100 characters"),
        (token, {"trial": 2}, 400, "response"),
        (token, good | {"response": [1]}, 400, "malformed"),
        (token, good | {"correct": True}, 400, "no such setting"),
        (token, good | {"rt_ms": float("nan")}, 400, "finite"),
        (token, good | {"rt_ms": -1}, 400, "rt_ms"),
        (token, good | {"trial": 10**30}, 400, "trial"),
        (token, good | {"response": "x" * 2_000_000}, 413, "too large"),
        (token, good | {"trial": 99}, 409, "no trial 99"),
        (token, good | {"trial": 3}, 409, "not open"),
        (token, {"trial": 5, "response": None}, 409, "not open"),
        ("0" * 32, good, 404, "no such run"),
        ("%00", good, 400, "not allowed"),
    ]:
        data = body if isinstance(body, str) else json.dumps(body)
        reply = client.post(f"/run/{run}/answers", data=data, content_type="application/json")
        assert (reply.status_code, says in reply.json["error"]) == (status, True), reply.json
        assert len(reply.data) < 300
    assert contents(lab) == before
    assert client.post(f"/run/{token}/answers", json=good).json == {"stored": 2}


def test_whatever_is_sent_is_stored_once_or_refused_with_its_cause(lab, client):
    launched = launch(
        lab,
        tiny(
            "{name: a, task: boundaries, items: {sentences: 1}}",
            "{name: b, task: typed, key: form, items: {words: 1}}",
            "{name: c, task: form, questions: [{name: age, ask: How old?}]}",
            "{name: d, task: detect, items: {stream: {words: 8, count: 1, targets: syllables}}}",
            "{name: e, task: rating, items: {words: 1}, time_limit_s: 5}",
            "{name: f, task: yes-no, items: {words: 1}}",
        ),
    )
    text = st.text(st.characters() | st.sampled_from("\0\ud800"), max_size=5)
    names = st.sampled_from(["age", "timed_out"]) | text
    plain = st.none() | st.booleans() | st.integers() | st.floats() | text
    anything = st.recursive(plain, lambda x: st.lists(x) | st.dictionaries(names, x), max_leaves=4)
    outcomes = set()

    @given(anything)
    def check(response):
        token, accepted = join(lab, launched, "preview"), 0
        for trial in range(2, 8):
            body = json.dumps({"trial": trial, "response": response})
            reply = client.post(f"/run/{token}/answers", data=body, mimetype="application/json")
            outcomes.add(reply.status_code)
            accepted += reply.json == {"stored": trial}
            assert reply.status_code == 200 or re.search("malformed|JSON", reply.json["error"])
        assert run_of(lab, token).answered == accepted

    check()
    assert outcomes == {200, 400}


def test_an_answer_that_arrives_in_part_is_asked_for_again(lab, launched, client):
    # As gunicorn passes on what came before a connection broke.
    broken = {"CONTENT_LENGTH": "99", "wsgi.input_terminated": True}
    address = f"/run/{join(lab, launched)}/answers"
    reply = client.post(address, data='{"trial": 2, "resp', environ_overrides=broken)
    assert reply.status_code == 408


def test_only_a_token_can_be_resumed(lab, launched, client):
    for token in ("a\0" * 16, "../" * 16, ""):
        assert client.post(link(lab, launched), data={"resume": token}).status_code == 400


def test_a_browser_may_keep_the_present_code_and_gets_nothing_else_that_way(lab, launched, client):
    address = re.search(r'src="(.*?start.js)"', client.get(link(lab, launched)).text)[1]
    with client.get(address) as present, client.get("/code/earlier/run/start.js") as earlier:
        assert present.data == earlier.data
        assert present.cache_control.immutable
        assert earlier.cache_control.no_cache
    packed = client.get(address, headers={"Accept-Encoding": "gzip, br"})
    assert (packed.content_encoding, gzip.decompress(packed.data)) == ("gzip", present.data)
    assert client.get(address.replace("run/start.js", "../errors.py")).status_code == 404


def test_scores_are_worked_out_on_the_server(lab, launched):
    token = join(lab, launched)
    trial = open_trials(lab, token)[0]
    first_word = len(trial.stimulus.split()[0].split("."))
    save(lab, token, trial.number, [1, first_word])

    row = exported(lab, launched)[1]
    assert (row["correct"], row["boundary_precision"], row["boundary_recall"]) == (
        "0",
        "0.5",
        "1.0",
    )
    assert float(row["token_f"]) == pytest.approx(0.4)


@pytest.mark.parametrize(
    ("otherwise", "status", "trials"),
    [("screen-out", "screened-out", 5), ("flag", "complete", 6)],
)
def test_a_failed_rule_repeats_then_ends_or_flags_the_run(lab, otherwise, status, trials):
    rule = f"rule: {{at_least: {{correct: 0.5}}, attempts: 2, otherwise: {otherwise}}}"
    practice = f"{{name: practice, task: boundaries, items: {{sentences: 2}}, {rule}}}"
    launched = launch(lab, tiny(practice, "{name: end, task: page, text: Bye}"))

    finish(lab, join(lab, launched), lambda trial: [] if trial.key else None)

    [row] = exported(lab, launched, "participants.csv")
    assert (row["status"], row["failed"], row["answered"]) == (status, "practice", str(trials))


def test_an_attempt_that_was_not_needed_takes_no_answer(lab, client):
    practice = "{name: a, task: boundaries, items: {sentences: 1}, rule: {attempts: 2}}"
    token = join(lab, launch(lab, tiny(practice, "{name: end, task: page, text: Bye}")))
    save(lab, token, 2, right_answer(*open_trials(lab, token)))
    skipped = client.post(f"/run/{token}/answers", json={"trial": 3, "response": []})
    assert (skipped.status_code, run_of(lab, token).status) == (409, "active")


def test_the_browser_is_sent_no_key_and_no_telling_name(lab, client):
    phases = (
        "{name: sound, task: sound-check, rule: {otherwise: flag}}",
        "{name: segment, task: boundaries, items: {sentences: 3}}",
        "{name: pick, task: choice, items: {words: 3, foils: non-words}}",
    )
    token = join(lab, launch(lab, tiny(*phases)))
    while trials := open_trials(lab, token):
        sent = client.get(f"/run/{token}/screen").text + client.get(f"/run/{token}").text
        for trial in trials:
            assert not any(
                word in sent for text in (trial.key, *trial.sounds) for word in text.split()
            )
            save(lab, token, trial.number, {"sound": "", "segment": [], "pick": 1}[trial.phase])
    assert run_of(lab, token).answered == 8


def test_a_person_can_neither_skip_nor_get_feedback_that_the_study_does_not_give(lab, client):
    practice = "{name: a, task: boundaries, items: {sentences: 2}, feedback: yes}"
    token = join(lab, launch(lab, tiny(practice, "{name: b, task: boundaries, items: {words: 1}}")))
    for trial in (2, 4):
        save(lab, token, trial, [])

    statuses = [client.get(f"/run/{token}/feedback/{trial}").status_code for trial in (2, 3, 4)]
    assert statuses == [200, 409, 409]
    assert client.post(f"/run/{token}/skip").status_code == 400


def test_a_page_that_repeats_its_first_request_is_one_load(lab, launched, client):
    token = join(lab, launched)
    shown = [client.post(f"/run/{token}/screen", json={"load": load}).json for load in (5, 5, 6)]
    assert [each["reloaded"] for each in shown] == [False, False, True]
