from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from sqlalchemy import select

from bidaku.analysis.learner_choice import learner_for
from bidaku.analysis.simulation import Simulator
from bidaku.app.building.launch import launch
from bidaku.app.participants import runs
from bidaku.app.participants.enrolment import TurnedAway, require_room
from bidaku.app.participants.links import chains
from bidaku.app.participants.pilot import Directly, clear_simulated, simulate
from bidaku.app.results.erasure import erase
from bidaku.app.storage.schema import generations
from bidaku.errors import UserError
from tests.support.linked import (
    MATCH,
    TEST,
    TRAINING,
    attended,
    chain,
    fall_silent,
    go_on,
    language_of,
    play,
    run_out_of_time,
    saying,
    taught,
)
from tests.support.studies import exported, finish, join, open_trials, right_answer, run_of, save


def refusal(lab, launched):
    with lab.database.read() as connection, pytest.raises(TurnedAway) as at_the_door:
        require_room(lab, connection, launched, "person")
    with pytest.raises(TurnedAway) as on_entering:
        join(lab, launched)
    assert at_the_door.value.reason == on_entering.value.reason
    return on_entering.value.reason


def places(lab, launched):
    rows = exported(lab, launched, "participants.csv")
    return [(row["generation"], row["chain_place"]) for row in rows]


def stored(lab):
    with lab.database.read() as connection:
        return connection.execute(select(generations).order_by(generations.c.id)).all()


def test_each_generation_learns_what_the_last_produced_until_the_chain_ends(lab):
    launched = launch(lab, chain(generations=2))
    first = join(lab, launched)
    assert refusal(lab, launched) == "in_use"
    finish(lab, first, saying("ki"))
    second = join(lab, launched)
    assert taught(lab, second) == language_of("ki")
    finish(lab, second, saying("mo"))
    assert refusal(lab, launched) == "full"
    rows = exported(lab, launched)
    said = {x["meaning"]: x["response"] for x in rows[:8] if x["phase"] == "test"}
    assert {x["meaning"]: x["label"] for x in rows[8:]} == said
    assert {(x["chain"], x["generation"], x["passed_on"]) for x in rows[8:]} == {("1", "2", "1")}


def test_arrivals_go_to_the_shortest_free_chain_and_each_has_its_own_language(lab):
    launched = launch(lab, chain(count=2, factors="{group: [a, b]}"))
    finish(lab, join(lab, launched))
    tokens = [join(lab, launched) for _ in range(4)]
    own = [open_trials(lab, token)[0].properties for token in tokens]
    assert [each["generation"] for each in own] == ["1", "1", "1", "2"]
    assert sorted(each["chain"] for each in own) == ["1", "2", "3", "4"]
    assert len({frozenset(taught(lab, token)) for token in tokens}) == 2


@pytest.mark.parametrize("late_finishes_first", [True, False])
def test_somebody_who_comes_back_late_finishes_but_is_not_passed_on(lab, late_finishes_first):
    launched = launch(lab, chain())
    fall_silent(lab, late := join(lab, launched))
    turns = [(late, "ki"), (join(lab, launched), "mo")]
    for token, word in turns if late_finishes_first else reversed(turns):
        finish(lab, token, saying(word))
    assert run_of(lab, late).status == "complete"
    assert places(lab, launched) == [("1", "late"), ("1", "passed")]
    assert taught(lab, join(lab, launched)) == language_of("mo")


def test_somebody_who_comes_back_before_the_place_is_taken_keeps_it(lab):
    launched = launch(lab, chain())
    fall_silent(lab, token := join(lab, launched))
    with lab.database.write() as connection:
        runs.time_out_silent(connection, launched)
    finish(lab, token, saying("ki"))
    assert taught(lab, join(lab, launched)) == language_of("ki")


CHOOSING = "{name: pick, task: choice, show: picture, written: yes, items: {foils: {of: label}}}"
FLAGGING = TEST[:-1] + ", rule: {otherwise: flag}}"


@pytest.mark.parametrize(
    ("study", "standing"),
    [
        (lambda: chain(more="fewest_labels: 2"), "few-labels"),
        (lambda: chain(TRAINING, FLAGGING), "failed"),
        (lambda: chain(TRAINING, TEST, CHOOSING), "unteachable"),
    ],
)
def test_a_language_that_misses_the_criterion_leaves_the_place_on_offer(lab, study, standing):
    launched = launch(lab, study())
    first = taught(lab, token := join(lab, launched))
    finish(lab, token, lambda trial: "ki" if trial.task == "typed" else right_answer(trial))
    assert taught(lab, join(lab, launched)) == first
    assert places(lab, launched) == [("1", standing), ("1", "held")]


def test_the_language_of_somebody_who_was_excluded_on_the_way_is_not_passed_on(lab):
    launched = launch(lab, chain())
    token = join(lab, launched)
    with lab.database.write() as connection:
        runs.exclude(connection, run_of(lab, token).id, "A bot")
    finish(lab, token, saying("ki"))
    assert (places(lab, launched), stored(lab)) == ([("1", "failed")], [])


def test_a_pair_is_passed_on_only_once_both_have_finished(lab):
    launched = launch(lab, chain(TRAINING, TEST, MATCH, "{name: bye, task: page, text: Bye}"))
    quick, slow = join(lab, launched), join(lab, launched)
    while run_of(lab, quick).status == "active":
        go_on(lab, quick)
        for trial in open_trials(lab, slow) if attended(lab, slow)["trials"] else ():
            if trial.phase != "bye":
                save(lab, slow, trial.number, right_answer(trial))
    assert not stored(lab)
    go_on(lab, slow)
    assert len(stored(lab)) == 1


def test_a_language_is_held_until_it_is_approved(lab):
    launched = launch(lab, chain(more="approve: yes"))
    finish(lab, join(lab, launched), saying("ki"))
    assert refusal(lab, launched) == "in_use"
    with lab.database.write() as connection:
        chains.approve(connection, stored(lab)[0].pool_id, stored(lab)[0].id)
    assert taught(lab, join(lab, launched)) == language_of("ki")


def test_a_rerun_sets_later_generations_aside_and_keeps_their_answers(lab):
    launched = launch(lab, chain(generations=5))
    for word in ("ki", "mo", "pu"):
        finish(lab, join(lab, launched), saying(word))
    under_way, second = join(lab, launched), stored(lab)[1]
    with lab.database.write() as connection:
        chains.rerun(connection, second.pool_id, second.id)
    finish(lab, under_way, saying("no"))
    again = join(lab, launched)
    assert taught(lab, again) == language_of("ki")
    finish(lab, again, saying("la"))
    assert [place for _, place in places(lab, launched)] == ["passed", *["rerun"] * 3, "passed"]
    assert len(exported(lab, launched)) == 5 * 8
    with pytest.raises(UserError, match="has been rerun"), lab.database.write() as connection:
        chains.rerun(connection, second.pool_id, second.id)


def test_erasing_the_last_generation_withdraws_its_language(lab):
    launched = launch(lab, chain())
    finish(lab, join(lab, launched), saying("ki"))
    erase(lab, launched.id, run_of(lab, finish(lab, join(lab, launched), saying("mo"))).id)
    assert taught(lab, join(lab, launched)) == language_of("ki")


def test_the_length_of_chains_can_be_raised_without_starting_again(lab):
    finish(lab, join(lab, launch(lab, chain(generations=1))), saying("ki"))
    assert taught(lab, join(lab, launch(lab, chain(generations=2)))) == language_of("ki")


def test_a_preview_takes_no_place_and_passes_nothing_on(lab):
    launched = launch(lab, chain())
    first = taught(lab, preview := join(lab, launched, "preview"))
    finish(lab, preview, saying("ki"))
    assert taught(lab, join(lab, launched)) == first


def test_a_pair_is_one_generation_and_one_of_its_languages_is_passed_on(lab):
    launched = launch(lab, chain(TRAINING, TEST, MATCH, count=2))
    first, second, other = (join(lab, launched) for _ in range(3))
    assert run_of(lab, first).pool_id == run_of(lab, second).pool_id != run_of(lab, other).pool_id
    play(lab, {first: saying("ki"), second: saying("mo")})
    join(lab, launched)
    heirs = join(lab, launched), join(lab, launched)
    assert taught(lab, heirs[0]) == taught(lab, heirs[1]) == language_of("mo")
    assert places(lab, launched)[:2] == [("1", "passed")] * 2


def test_a_broken_pair_leaves_both_places_on_offer(lab):
    launched = launch(lab, chain(TRAINING, TEST, MATCH))
    stays, goes = join(lab, launched), join(lab, launched)
    for token in (stays, goes, stays):
        go_on(lab, token)
    run_out_of_time(lab, stays)
    assert attended(lab, stays)["status"] == "partner-left"
    play(lab, {join(lab, launched): saying("ki"), join(lab, launched): saying("mo")})
    assert [place for _, place in places(lab, launched)] == ["late", "late", "passed", "passed"]


def test_a_crowd_neither_forks_nor_skips_a_chain(lab):
    launched = launch(lab, chain(count=2, generations=4))

    def visit(number):
        with suppress(TurnedAway):
            finish(lab, join(lab, launched), saying("k" + "a" * (number % 9)))

    with ThreadPoolExecutor(6) as crowd:
        while len(stored(lab)) < 8:
            list(crowd.map(visit, range(12)))
    rows = exported(lab, launched)
    said = {
        (x["chain"], int(x["generation"]), x["meaning"]): x["response"]
        for x in rows
        if x["phase"] == "test"
    }
    assert len({x["participant"] for x in rows}) == len(said) / 4 == 8
    for x in (row for row in rows if row["generation"] != "1"):
        assert x["label"] == said[x["chain"], int(x["generation"]) - 1, x["meaning"]]


@pytest.mark.parametrize("phases", [(), (TRAINING, TEST, MATCH)])
def test_a_pilot_takes_chains_to_their_end_and_can_be_repeated(lab, phases):
    study = chain(*phases, count=2, more="approve: yes, sample: 3")
    launched, simulator = launch(lab, study), Simulator(learner_for(study))
    pilots = []
    for _ in range(2):
        clear_simulated(lab, launched)
        endings = simulate(Directly(lab, launched), study, simulator, None)
        assert endings == {"complete": 12 if phases else 6}
        rows = exported(lab, launched, include_simulated=True)
        pilots.append([(x["chain"], x["generation"], x["label"], x["response"]) for x in rows])
    assert pilots[0] == pilots[1]
    with pytest.raises(UserError, match="reached their end"):
        simulate(Directly(lab, launched), study, simulator, 2)
    assert open_trials(lab, join(lab, launched))[0].properties["generation"] == "1"
