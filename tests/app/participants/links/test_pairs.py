import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from bidaku.analysis.learner_choice import learner_for
from bidaku.app.building.launch import launch
from bidaku.app.participants import runs
from bidaku.app.participants.answers import ForeignAnswer
from bidaku.app.participants.enrolment import TurnedAway
from bidaku.app.participants.links import pairs
from bidaku.app.participants.links.blocks import skip_phase
from bidaku.app.participants.links.waiting import cues
from bidaku.app.results.erasure import erase
from tests.support.linked import (
    MATCH,
    TEST,
    TRAINING,
    attended,
    backdate,
    game,
    go_on,
    play,
    run_out_of_time,
    saying,
)
from tests.support.studies import exported, join, open_trials, right_answer, run_of, save

AFTERWARDS = "{name: bye, task: page, text: Thank you.}"


@pytest.fixture
def launched(lab):
    return launch(lab, game(TRAINING, TEST, MATCH, AFTERWARDS))


@pytest.fixture
def pair(lab, launched):
    """The first is to direct, and the second waits for that."""
    tokens = join(lab, launched), join(lab, launched)
    for token in tokens:
        go_on(lab, token)
    attended(lab, tokens[0])
    return tokens


def move(lab, token, answer=right_answer):
    [trial] = open_trials(lab, token)
    save(lab, token, trial.number, answer(trial))
    return trial


def wrongly(trial):
    if trial.task == "choice":
        return next(n for n, option in enumerate(trial.options, 1) if option != trial.key)
    return saying("mo")(trial)


def test_partners_take_turns_and_both_rows_of_a_turn_agree(lab, launched, pair):
    play(lab, {pair[0]: saying("ki"), pair[1]: wrongly})
    rows = [row for row in exported(lab, launched) if row["turn"]]
    turns = {(int(row["turn"]), row["role"]): row for row in rows}
    assert len(rows) == len(turns) == 16
    for turn in range(1, 9):
        director, matcher = turns[turn, "director"], turns[turn, "matcher"]
        assert director["participant"] == matcher["partner"] == str(2 - turn % 2)
        assert director["meaning"] == matcher["meaning"]
        assert director["response"] == director["message"] == matcher["message"]
        assert director["success"] == matcher["success"] == matcher["correct"] == str(1 - turn % 2)
    assert {(row["status"], row["pair"]) for row in rows} == {("complete", "1")}


def test_the_matcher_sees_the_message_and_nothing_that_gives_the_answer_away(lab, pair):
    assert attended(lab, pair[1])["waiting"]["for"] == "move"
    sent = move(lab, pair[0], lambda trial: "kiki")
    shown = attended(lab, pair[1])
    assert shown["trials"][0]["display"]["turn"]["message"] == "kiki"
    assert sent.properties["label"] not in json.dumps(shown)
    assert sent.properties["meaning"] not in json.dumps(shown["trials"][0]["display"])


def test_both_see_the_outcome_and_the_shared_score(lab, pair):
    move(lab, pair[0])
    assert "outcome" not in attended(lab, pair[1])
    move(lab, pair[1], wrongly)
    first, second = (attended(lab, token)["outcome"] for token in pair)
    assert first | {"role": "matcher"} == second
    assert (first["success"], first["score"]) == (False, 0)
    assert first["target"] != first["chosen"]
    move(lab, pair[1])
    attended(lab, pair[0])
    move(lab, pair[0])
    assert [attended(lab, token)["outcome"]["score"] for token in pair] == [1, 1]


def test_nobody_can_move_out_of_turn(lab, pair):
    with pytest.raises(ForeignAnswer):
        save(lab, pair[1], run_of(lab, pair[1]).open_first, 1)


def test_a_cue_changes_only_when_the_partner_acts(lab, pair):
    def cue():
        with lab.database.read() as connection:
            return cues(connection, [run_id := run_of(lab, pair[1]).id])[run_id]

    before = attended(lab, pair[1])["cue"]
    attended(lab, pair[0])
    assert cue() == before
    move(lab, pair[0])
    assert cue() != before


def test_somebody_who_finds_no_partner_is_let_go_with_a_code(lab, launched):
    go_on(lab, token := join(lab, launched))
    assert 290 < attended(lab, token)["waiting"]["seconds_left"] <= 300
    run_out_of_time(lab, token)
    shown = attended(lab, token)
    assert (shown["status"], shown["ending"]["code"]) == ("unpaired", run_of(lab, token).code)


def test_nobody_is_paired_with_a_page_that_has_been_closed(lab, launched):
    go_on(lab, gone := join(lab, launched))
    backdate(lab, gone, "runs", "last_seen_at", seconds=30)
    go_on(lab, second := join(lab, launched))
    assert attended(lab, second)["waiting"]["for"] == "partner"
    assert attended(lab, gone)["waiting"]["for"] == "move"


def test_a_partner_who_does_not_move_is_dropped_and_the_other_is_paid(lab, launched, pair):
    [trial] = open_trials(lab, pair[0])
    run_out_of_time(lab, pair[1])
    assert attended(lab, pair[1])["ending"]["code"]
    save(lab, pair[0], trial.number, "kiki")
    assert "code" not in attended(lab, pair[0])["ending"]
    assert [run_of(lab, token).status for token in pair] == ["dropped", "partner-left"]
    assert "kiki" in [row["response"] for row in exported(lab, launched)]


def test_a_move_that_comes_at_the_last_moment_counts(lab, pair):
    run_out_of_time(lab, pair[1])
    move(lab, pair[0])
    assert attended(lab, pair[1])["trials"]


def test_a_move_that_is_saved_while_its_time_is_being_checked_counts(lab, pair):
    with lab.database.read() as connection:
        before_the_move = pairs.seat_of(connection, run_of(lab, pair[1]).id)
    move(lab, pair[0])
    with lab.database.write() as connection:
        assert not pairs._drop_partner(connection, before_the_move)
    assert run_of(lab, pair[0]).status == "active"


def test_an_outage_counts_against_nobody(lab, pair):
    backdate(lab, pair[1], "places", "wait_until", minutes=10)
    backdate(lab, pair[1], "runs", "last_seen_at", minutes=10)
    assert attended(lab, pair[1])["waiting"]["seconds_left"] > 85


@pytest.mark.parametrize("is_erased", [False, True])
def test_losing_a_partner_who_stops_ends_the_wait_at_once(lab, launched, pair, is_erased):
    if is_erased:
        erase(lab, launched.id, run_of(lab, pair[0]).id)
    else:
        with lab.database.write() as connection:
            runs.quit_run(connection, run_of(lab, pair[0]).id)
    assert attended(lab, pair[1])["status"] == "partner-left"


def test_partners_share_a_cell_and_a_full_one_still_takes_a_missing_partner(lab):
    launched = launch(lab, game(factors="{group: [a, b]}", participants_per_cell=1))
    cells = [run_of(lab, join(lab, launched)).cell for _ in range(4)]
    assert cells in ([0, 0, 1, 1], [1, 1, 0, 0])
    with pytest.raises(TurnedAway):
        join(lab, launched)


def test_a_crowd_all_find_one_partner_and_finish(lab):
    launched = launch(lab, game(participants_per_cell=6))
    tokens = [join(lab, launched) for _ in range(6)]

    def visit(token):
        for _ in range(5000):
            go_on(lab, token)
            if run_of(lab, token).status != "active":
                return

    with ThreadPoolExecutor(6) as crowd:
        list(crowd.map(visit, tokens))
    people = {row["participant"]: row for row in exported(lab, launched, "participants.csv")}
    assert {row["status"] for row in people.values()} == {"complete"}
    assert all(people[row["partner"]]["partner"] == own for own, row in people.items())


def test_a_learner_stands_in_for_a_previews_partner(lab, launched):
    assert go_on(lab, token := join(lab, launched, "preview")) == 4 + 8 + 1
    assert run_of(lab, token).status == "complete"
    assert exported(lab, launched) == []


def test_a_preview_can_skip_the_game(lab, launched):
    token = join(lab, launched, "preview")
    for _ in range(2):
        with lab.database.write() as connection:
            skip_phase(connection, token)
    assert [trial.phase for trial in open_trials(lab, token)] == ["bye"]


def test_a_confederate_takes_no_place_and_is_never_exported_as_a_person(lab):
    name = learner_for(game()).name
    launched = launch(lab, game(pairs=f"{{confederate: {name}}}", participants_per_cell=2))
    for _ in range(2):
        assert go_on(lab, join(lab, launched)) == 4 + 8
    assert [row["partner"] for row in exported(lab, launched, "participants.csv")] == ["", ""]
    everybody = exported(lab, launched, "participants.csv", include_simulated=True)
    assert [(x["simulated"], x["status"]) for x in everybody[1::2]] == [("1", "complete")] * 2
