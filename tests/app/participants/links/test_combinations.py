"""Features that were built apart, used together."""

import pytest

from bidaku.analysis.learner_choice import learner_for
from bidaku.analysis.simulation import Simulator
from bidaku.app.building.launch import launch
from bidaku.app.lab import Lab
from bidaku.app.operations.backup import back_up, restore
from bidaku.app.operations.maintenance import run_maintenance
from bidaku.app.participants import payments, runs
from bidaku.app.participants.enrolment import TurnedAway, new_ticket
from bidaku.app.participants.pilot import Directly, clear_simulated, simulate
from bidaku.app.participants.recruiters import Identity
from bidaku.app.results.erasure import erase
from tests.support.dashboard import contents
from tests.support.linked import (
    MATCH,
    TEST,
    TRAINING,
    attended,
    backdate,
    chain,
    game,
    go_on,
    language_of,
    play,
    run_out_of_time,
    saying,
    taught,
)
from tests.support.sittings import PHASES, TOMORROW, let_pass
from tests.support.studies import (
    exported,
    finish,
    join,
    link,
    open_trials,
    rows_of,
    run_of,
    save,
    spoken_answers,
    tiny,
)

on_sqlite = pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)
SAY = "{name: say, task: speak, play: none, show: picture, record_s: 2, items: {count: 1}}"
AFTER = "{name: after, task: listen, play: none, show: picture}"
SONA = "{sona: {site: 'https://school.example.org', experiment_id: 7, credit_token: abc}}"


def next_day(lab, client, token):
    let_pass(lab, token, 13)
    return client.post(f"/run/{token}/sitting", json={}).json


def mid_game(lab, launched):
    """Two who have begun to play, and of whom the first waits for the second's move."""
    tokens = [join(lab, launched) for _ in range(2)]
    for token in (*tokens, *tokens):
        go_on(lab, token, saying("ki"))
    return sorted(tokens, key=lambda token: bool(attended(lab, token)["trials"]))


@on_sqlite
def test_a_recording_in_a_chain_is_kept_is_not_passed_on_and_is_erased(lab):
    launched = launch(lab, chain(TRAINING, SAY, TEST))
    first = finish(lab, join(lab, launched), saying("ki"))
    second = join(lab, launched)
    assert taught(lab, second) == language_of("ki")
    finish(lab, second, saying("mo"))
    assert [row["generation"] for row, _ in spoken_answers(lab, launched)] == ["1", "2"]
    erase(lab, launched.id, run_of(lab, first).id)
    [(row, samples)] = spoken_answers(lab, launched)
    assert (row["generation"], row["label"], samples.any()) == ("2", "", True)


def test_partners_of_two_revisions_each_keep_their_own_wording(lab):
    def worded(word):
        return game(TRAINING, *(f"{x[:-1]}, prompt: {word}}}" for x in (TEST, MATCH)))

    prompts = {"Old": set(), "New": set()}

    def noting(word):
        return lambda trial: prompts[word].add(trial.display.get("prompt")) or saying("ki")(trial)

    go_on(lab, early := join(lab, launch(lab, worded("Old"))))
    launched = launch(lab, worded("New"))
    play(lab, {early: noting("Old"), (late := join(lab, launched)): saying("mo")})
    assert (launched.version, launched.revision, prompts["Old"]) == (1, 2, {"Old"})
    assert {run_of(lab, token).status for token in (early, late)} == {"complete"}
    meanings = {(x["turn"], x["meaning"]) for x in exported(lab, launched) if x["turn"]}
    assert len(meanings) == 8


@on_sqlite
def test_approval_holds_the_language_of_a_run_that_began_in_an_earlier_wording(lab):
    token = join(lab, launch(lab, chain()))
    launched = launch(lab, chain(more="approve: yes", debrief="Goodbye."))
    finish(lab, token, saying("ki"))
    assert launched.revision == 2
    with pytest.raises(TurnedAway, match="in_use"):
        join(lab, launched)


@on_sqlite
def test_a_revision_between_sittings_leaves_the_second_as_it_was_drawn(lab, client):
    token = finish(lab, join(lab, launch(lab, tiny(*PHASES, sittings=TOMORROW))))
    launched = launch(lab, tiny(*(x.replace("Page", "Leaf") for x in PHASES), sittings=TOMORROW))
    run_maintenance(lab)
    assert "Page c" in next_day(lab, client, token)["trials"][0]["display"]["html"]
    finish(lab, token)
    assert {(x["revision"], x["status"]) for x in exported(lab, launched)} == {("1", "complete")}


def test_an_erasure_in_a_second_sitting_ends_it_and_frees_the_id(lab, client):
    launched = launch(lab, tiny(*PHASES, sittings=TOMORROW, recruitment=SONA))
    token = finish(lab, join(lab, launched, identity=Identity("sona", "4711")))
    trial = next_day(lab, client, token)["trials"][0]["number"]
    erase(lab, launched.id, run_of(lab, token).id)

    late = client.post(f"/run/{token}/answers", json={"trial": trial, "response": None})
    address = link(lab, launched, "sona") + "?id=4711"
    again = client.post(address, json={"sitting": new_ticket()})
    assert (late.status_code, again.status_code) == (404, 409)
    left = contents(lab)
    assert not any(left[name] for name in ("runs", "responses", "sittings", "identities"))
    assert sum(pool.filled for pool in left["pools"]) == 0
    assert 'id="join"' in client.get(address).text


@on_sqlite
def test_a_later_sitting_gives_no_feedback_on_an_earlier_one(lab, client):
    asked = (f"{{name: {x}, task: boundaries, items: {{words: 1}}, feedback: yes}}" for x in "ac")
    token = finish(lab, join(lab, launch(lab, tiny(*asked, sittings=TOMORROW))))
    assert client.get(f"/run/{token}/feedback/2").status_code == 200
    next_day(lab, client, token)
    finish(lab, token)
    assert [client.get(f"/run/{token}/feedback/{n}").status_code for n in (2, 3)] == [409, 200]


@on_sqlite
def test_a_new_id_keeps_its_credit_when_the_old_link_is_used_to_go_on(lab, client):
    settings = f"{SONA[:-1]}, later_sittings: [{SONA.replace('abc', 'xyz')}]}}"
    launched = launch(lab, tiny(*PHASES, sittings=TOMORROW, recruitment=settings))
    let_pass(lab, token := finish(lab, join(lab, launched, identity=Identity("sona", "1"))), 13)
    address = link(lab, launched, "sona") + "?id="
    client.post(address + "2", json={"sitting": new_ticket(), "earlier": token})
    client.post(address + "1", json={"resume": token})
    ending = attended(lab, finish(lab, token))["ending"]
    assert ending["completion_link"]["url"].endswith("xyz&survey_code=2")


@on_sqlite
@pytest.mark.parametrize("pairs", ["{}", "{confederate: regularizer}"])
def test_a_game_can_open_a_later_sitting(lab, client, pairs):
    launched = launch(lab, game(sittings="[{from: test, hours: [12, 36]}]", pairs=pairs))
    tokens = [finish(lab, join(lab, launched)) for _ in range(2)]
    for token in tokens:
        next_day(lab, client, token)
    play(lab, dict.fromkeys(tokens, saying("ki")))
    assert [run_of(lab, token).status for token in tokens] == ["complete"] * 2


@on_sqlite
@pytest.mark.parametrize("sittings", ["[]", "[{from: after, hours: [12, 36]}]"])
def test_a_games_last_outcome_is_not_shown_again_in_what_follows(lab, client, sittings):
    study = game(
        TRAINING, TEST, MATCH, AFTER, pairs="{confederate: regularizer}", sittings=sittings
    )
    token = join(lab, launch(lab, study))
    while attended(lab, token)["trials"] and (trial := open_trials(lab, token)[0]).phase != "after":
        save(lab, token, trial.number, saying("ki")(trial))
    assert attended(lab, token)["outcome"]["played"] == 8
    if run_of(lab, token).status == "paused":
        next_day(lab, client, token)
    else:
        save(lab, token, trial.number, None)
    assert "outcome" not in attended(lab, token)


def test_a_game_goes_on_from_a_backup_that_is_restored_an_hour_later(lab, new_settings, tmp_path):
    tokens = mid_game(lab, launched := launch(lab, game()))
    back_up(lab, tmp_path / "all.zip")
    with Lab.open(new_settings()) as fresh:
        restore(fresh, tmp_path / "all.zip")
        run_out_of_time(fresh, tokens[0])
        for token in tokens:
            backdate(fresh, token, "runs", "last_seen_at", hours=1)
        run_maintenance(fresh)
        play(fresh, dict.fromkeys(tokens, saying("ki")))
        rows = [row for row in exported(fresh, launched) if row["turn"]]
    assert [(row["status"], row["success"]) for row in rows] == [("complete", "1")] * 16


@on_sqlite
def test_whoever_lost_a_partner_is_paid_even_once_that_one_is_erased_unless_excluded(lab):
    bonus = "[{amount: 1, phase: match, measure: success, at_least: 0.5}]"
    waiter, mover = mid_game(lab, launched := launch(lab, game(bonuses=bonus)))
    run_out_of_time(lab, waiter)
    attended(lab, waiter)
    erase(lab, launched.id, run_of(lab, mover).id)

    def to_pay():
        with lab.database.read() as connection:
            [row] = rows_of(b"".join(payments.payment_export(lab, connection, launched)))
            return row["status"], row["bonus_owed"], payments.to_be_paid(connection, launched.id)

    assert to_pay() == ("partner-left", "1.00", {"Lost their partner": 1})
    with lab.database.write() as connection:
        runs.exclude(connection, run_of(lab, waiter).id, "A bot")
    assert to_pay() == ("excluded (partner-left)", "", {})
    assert sum(pool.filled for pool in contents(lab)["pools"]) == 0


@on_sqlite
def test_a_pilot_can_be_replaced_after_one_of_its_runs_was_erased(lab):
    launched = launch(lab, tiny(*PHASES, sittings=TOMORROW, factors="{}"))
    pilot = Directly(lab, launched), launched.study, Simulator(learner_for(launched.study)), 2
    simulate(*pilot)
    erase(lab, launched.id, contents(lab)["runs"][0].id)
    clear_simulated(lab, launched)
    assert simulate(*pilot) == {"complete": 2}
