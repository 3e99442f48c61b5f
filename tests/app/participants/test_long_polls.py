import json
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.request import Request, urlopen

import pytest

from bidaku.app.building.launch import launch
from bidaku.app.participants import long_polls
from bidaku.app.participants.links import waiting
from tests.support.games import short_game
from tests.support.preloaded import PreloadedServer
from tests.support.server import eventually
from tests.support.studies import join, open_trials, run_of, save, tiny

on_sqlite = pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)


@pytest.fixture
def game(lab):
    return launch(lab, short_game())


@pytest.fixture
def pool():
    with ThreadPoolExecutor(40) as threads:
        yield threads


@pytest.fixture
def polls(app, pool):
    yield app.extensions["long_polls"]
    app.extensions["long_polls"].close()


def agreed(lab, game):
    token = join(lab, game)
    for trial in open_trials(lab, token):
        save(lab, token, trial.number, trial.key)
    return token


def asleep(polls, pool, token):
    cue = polls.next_screen(token, None)["cue"]
    reply = pool.submit(polls.next_screen, token, cue)
    eventually(lambda: polls._sleepers)
    return reply


def post(url, content):
    request = Request(url, json.dumps(content).encode(), {"Content-Type": "application/json"})
    with urlopen(request, timeout=20) as reply:
        return json.load(reply)


def test_a_sleeper_has_no_connection_and_wakes_when_the_partner_moves(lab, game, polls, pool):
    director, matcher = agreed(lab, game), agreed(lab, game)
    [trial] = polls.next_screen(director, None)["trials"]
    reply = asleep(polls, pool, matcher)
    eventually(lambda: lab.database.engine.pool.checkedout() == 0, seconds=2)
    assert not reply.done()

    save(lab, director, trial["number"], "wug")

    assert reply.result()["trials"][0]["display"]["turn"]["message"] == "wug"
    eventually(lambda: "cue watcher" not in [each.name for each in threading.enumerate()])


@on_sqlite
def test_an_outcome_is_news_even_if_a_reload_has_seen_its_cue(lab, game, polls, client):
    director, matcher = agreed(lab, game), agreed(lab, game)
    for token, response in ((director, "wug"), (matcher, 1)):
        save(lab, token, polls.next_screen(token, None)["trials"][0]["number"], response)
    cue = client.get(f"/run/{director}/screen").json["cue"]
    # From now on, a request that tries to sleep is told to pause.
    polls.close()

    news = client.post(f"/run/{director}/wait", json={"cue": cue}).json
    assert (news["cue"], news["outcome"]["played"], "pause_ms" in news) == (cue, 1, False)
    assert client.post(f"/run/{director}/wait", json={"cue": cue, "played": 1}).json["pause_ms"]


@on_sqlite
def test_a_quiet_wait_ends_with_the_time_that_is_left(lab, game, polls, pool, monkeypatch):
    monkeypatch.setattr(long_polls, "_LONGEST_SLEEP_SECONDS", 0.3)
    screen = asleep(polls, pool, agreed(lab, game)).result()
    assert screen["waiting"]["for"] == "partner"
    assert 280 < screen["waiting"]["seconds_left"] <= 299.7
    assert "pause_ms" not in screen


def test_a_wait_that_follows_a_save_writes_nothing(lab, game, polls, client, monkeypatch):
    monkeypatch.setattr(long_polls, "_LONGEST_SLEEP_SECONDS", 60)
    director, _ = agreed(lab, game), agreed(lab, game)
    save(lab, director, polls.next_screen(director, None)["trials"][0]["number"], "wug")
    cue = client.get(f"/run/{director}/screen").json["cue"]
    saved_at = run_of(lab, director).last_seen_at
    polls.close()

    assert polls.next_screen(director, cue)["waiting"]["for"] == "move"
    assert run_of(lab, director).last_seen_at == saved_at


@on_sqlite
def test_beyond_the_limit_a_page_is_told_to_pause(lab, game, polls, pool, monkeypatch):
    monkeypatch.setattr(long_polls, "MOST_SLEEPERS", 1)
    other = agreed(lab, launch(lab, short_game(name="other")))
    token, cue = agreed(lab, game), polls.next_screen(other, None)["cue"]
    first = asleep(polls, pool, token)
    assert polls.next_screen(other, cue)["pause_ms"] > 0
    assert not first.done()


@on_sqlite
def test_a_reloaded_page_takes_the_place_of_its_earlier_request(lab, game, polls, pool):
    earlier = asleep(polls, pool, token := agreed(lab, game))
    later = asleep(polls, pool, token)
    assert earlier.result()["pause_ms"] > 0
    agreed(lab, game)
    assert later.result()["trials"]


@on_sqlite
def test_the_watcher_outlives_a_fault(lab, game, polls, pool, monkeypatch, caplog):
    first = asleep(polls, pool, token := agreed(lab, game))
    with monkeypatch.context() as broken:
        broken.setattr(waiting, "cues", lambda *_: 1 / 0)
        assert first.result()["pause_ms"] > 0
    assert "Cannot look for partners' moves" in caplog.text
    second = asleep(polls, pool, token)
    agreed(lab, game)
    assert second.result()["trials"]


@on_sqlite
def test_a_wait_with_nothing_to_wait_for_is_answered_at_once(lab, launched, client):
    address = f"/run/{join(lab, launched)}/wait"
    assert client.post(address, json={"cue": "any"}).json["trials"]
    assert client.get(address).status_code == 405
    assert client.post(address, json={"cue": ["a list"]}).status_code == 400
    assert client.post("/run/unknown/wait", json={}).status_code == 404


@pytest.mark.parametrize(
    ("new_settings", "stop"),
    [("sqlite", signal.SIGINT), ("postgresql", signal.SIGTERM)],
    indirect=["new_settings"],
)
def test_sleepers_hold_up_neither_other_requests_nor_the_servers_end(lab, game, pool, stop):
    other = join(lab, launch(lab, tiny()))
    with PreloadedServer(lab.settings, "--no-demo") as server:
        count = lab.database.requests_at_once + 2
        matchers = [agreed(lab, game) for _ in range(2 * count)][1::2]
        addresses = [f"{server.url}/run/{token}/wait" for token in matchers]
        cues = [{"cue": post(address, {})["cue"]} for address in addresses]
        replies = [pool.submit(post, *each) for each in zip(addresses, cues, strict=True)]
        time.sleep(0.5)

        assert post(f"{server.url}/run/{other}/screen", {})["trials"]
        assert not any(reply.done() for reply in replies)

        server.process.send_signal(stop)
        # Only a request that was sent away has this. One that slept to its end has not.
        assert all(reply.result()["pause_ms"] for reply in replies)
        assert server.process.wait(10) == 0
