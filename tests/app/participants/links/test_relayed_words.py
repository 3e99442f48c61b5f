"""An erasure reaches the copies that others were shown of what a person typed, and no more."""

from functools import partial

import pytest

from bidaku.analysis.exclusions import Inclusion
from bidaku.analysis.links.generations import generation_measures, generations_in
from bidaku.app import jobs
from bidaku.app.building.launch import launch
from bidaku.app.participants import runs
from bidaku.app.participants.links import chains
from bidaku.app.results.anonymity import Anonymity
from bidaku.app.results.datasets import dataset
from bidaku.app.results.erasure import erase
from bidaku.errors import UserError
from tests.support.dashboard import Experimenter, contents
from tests.support.linked import (
    MATCH,
    TEST,
    TRAINING,
    attended,
    chain,
    fall_silent,
    game,
    go_on,
    language_of,
    play,
    saying,
    taught,
)
from tests.support.studies import exported, finish, join, open_trials, run_of

on_sqlite = pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)
SECRET = "zoeq"
PICK_LABEL = "{name: pick, task: choice, show: picture, written: yes, items: {foils: {of: label}}}"
PICK_PICTURE = "{name: see, task: choice, play: none, show: label, items: {foils: {of: picture}}}"
OWN = ("participant", "trial", "meaning", "picture", "correct", "similarity", "success", "status")


def erased(lab, launched, token):
    """Erase a run, and check that the word is gone and that all the others keep their results."""
    run_id = run_of(lab, token).id
    others = [row for row in exported(lab, launched) if row["participant"] != str(run_id)]
    erase(lab, launched.id, run_id)
    after = exported(lab, launched)
    assert SECRET not in repr(contents(lab))
    assert [list(map(x.get, OWN)) for x in after] == [list(map(x.get, OWN)) for x in others]
    for old, new in zip(others, after, strict=True):
        assert SECRET in old["response"] or new["response"] == old["response"]
    return after


def generation(lab, launched, word):
    return finish(lab, join(lab, launched), saying(word))


@pytest.mark.parametrize("words", [(SECRET, "mo"), ("mo", SECRET)])
def test_a_partner_keeps_their_own_messages_and_loses_only_the_erased_ones(lab, words):
    launched = launch(lab, game())
    tokens = {word: join(lab, launched) for word in words}
    play(lab, {token: saying(word) for word, token in tokens.items()})
    rows = erased(lab, launched, tokens[SECRET])
    assert {x["message"] for x in rows if x["role"] == "director"} == language_of("mo")
    assert {x["message"] for x in rows if x["role"] == "matcher"} == {""}
    assert {(x["pair"], x["partner"]) for x in rows} == {(rows[0]["participant"], "")}


@on_sqlite
def test_a_confederate_that_learnt_the_words_forgets_them(lab):
    launched = launch(lab, game(pairs="{confederate: generalizer}"))
    go_on(lab, token := join(lab, launched), saying(SECRET))
    erased(lab, launched, token)
    assert dataset(lab, launched, Inclusion()).runs["status"].tolist().count("erased") == 1


def test_a_chain_goes_on_without_the_labels_of_an_erased_generation(lab, app):
    launched = launch(lab, chain(TRAINING, PICK_LABEL, PICK_PICTURE, TEST, generations=5))
    tokens = [generation(lab, launched, word) for word in ("ki", SECRET, "mo", "pu")]
    heir = str(run_of(lab, tokens[2]).id)
    basis = {"basis": {"runs": [int(heir)]}}
    job = jobs.submit(lab, "charts", "of the heir", {"kind": "person"}, study_id=launched.id)
    jobs.finish(lab, jobs.claim(lab, job), jobs.Outcome(basis, {"a.csv": SECRET.encode()}))

    rows = erased(lab, launched, tokens[1])

    assert {x["label"] for x in rows if x["participant"] == heir} == {""}
    assert {x["label"] for x in rows if x["generation"] == "4"} == language_of("mo")
    data = dataset(lab, launched, Inclusion())
    errors = generation_measures(generations_in(data.table, data.study)).set_index("generation")
    assert errors["error"].isna().to_dict() == {0: True, 1: False, 3: True, 4: False}
    admin = Experimenter(app, "admin", is_admin=True)
    for page in ("chains/1", f"participants/{heir}"):
        assert admin.get(f"/studies/linked/{page}").status_code == 200
    assert taught(lab, join(lab, launched)) == language_of("pu")


@on_sqlite
def test_a_rerun_after_an_erased_generation_goes_back_to_a_language_that_is_whole(lab):
    launched = launch(lab, chain())
    tokens = [generation(lab, launched, word) for word in ("ki", SECRET, "mo")]
    erased(lab, launched, tokens[1])
    with lab.database.write() as connection:
        last = contents(lab)["generations"][-1]
        chains.rerun(connection, last.pool_id, last.id)
    assert taught(lab, token := join(lab, launched)) == language_of("ki")
    assert open_trials(lab, token)[0].properties["generation"] == "2"


@on_sqlite
def test_a_chain_whose_last_two_are_erased_goes_back_to_the_one_before_them(lab):
    launched = launch(lab, chain())
    for token in [generation(lab, launched, word) for word in ("ki", SECRET, "mo")][1:]:
        erased(lab, launched, token)
    assert [row.number for row in contents(lab)["generations"]] == [1]


@on_sqlite
def test_anonymous_data_has_what_a_matcher_picked_and_no_message(lab):
    launched = launch(lab, game())
    play(lab, {join(lab, launched): saying(SECRET) for _ in range(2)})
    rows = exported(lab, launched, anonymity=Anonymity())
    assert SECRET not in repr(rows)
    assert all(x["response"] == x["picture"] for x in rows if x["role"] == "matcher")


@on_sqlite
def test_after_a_rerun_only_those_who_learnt_the_erased_language_lose_it(lab):
    launched = launch(lab, chain())
    gone, _ = (generation(lab, launched, word) for word in (SECRET, "mo"))
    with lab.database.write() as connection:
        first = contents(lab)["generations"][0]
        chains.rerun(connection, first.pool_id, first.id)
    for word in ("ki", "pu"):
        generation(lab, launched, word)
    rows = erased(lab, launched, gone)
    assert {x["label"] for x in rows if x["generation"] == "2"} == {"", *language_of("ki")}


@on_sqlite
def test_a_word_that_somebody_else_also_typed_stays_with_their_heir(lab):
    launched = launch(lab, chain())
    gone = generation(lab, launched, "ki")
    with lab.database.write() as connection:
        [first] = contents(lab)["generations"]
        chains.rerun(connection, first.pool_id, first.id)

    def one_alike(trial):
        return saying("ki" if trial.properties["meaning"] == "1-1" else "mo")(trial)

    finish(lab, join(lab, launched), one_alike)
    generation(lab, launched, "pu")
    assert "kiaa" in {x["label"] for x in erased(lab, launched, gone) if x["generation"] == "2"}


@on_sqlite
def test_a_label_that_was_carried_on_unanswered_gives_way_to_the_one_before_it(lab):
    launched = launch(lab, chain(TRAINING, TEST[:-1] + ", time_limit_s: 9}", generations=5))

    def all_but_one(word, trial):
        is_late = trial.task == "typed" and trial.properties["meaning"] == "1-1"
        return {"timed_out": True} if is_late else saying(word)(trial)

    _, gone = (generation(lab, launched, word) for word in ("ki", SECRET))
    for word in ("mo", "pu"):
        finish(lab, join(lab, launched), partial(all_but_one, word))
    rows = erased(lab, launched, gone)
    kept = language_of("mo") - {"moaa"}
    assert {x["label"] for x in rows if x["generation"] == "4"} == {"", *kept}
    assert taught(lab, join(lab, launched)) == language_of("pu") - {"puaa"} | {"kiaa"}


@pytest.mark.parametrize("way_out", ["times out", "is excluded"])
def test_nothing_is_erased_from_under_somebody_who_is_learning_it(lab, way_out):
    launched = launch(lab, chain())
    _, gone = (generation(lab, launched, word) for word in ("ki", SECRET))
    heir, before = join(lab, launched), contents(lab)
    with pytest.raises(UserError, match="participant 3 is still learning"):
        erase(lab, launched.id, run_of(lab, gone).id)
    assert contents(lab) == before

    fall_silent(lab, heir)
    with lab.database.write() as connection:
        if way_out == "times out":
            runs.time_out_silent(connection, launched)
        else:
            runs.exclude(connection, run_of(lab, heir).id, "In the way")
    erased(lab, launched, gone)
    assert attended(lab, heir)["status"] == "quit"
    assert taught(lab, join(lab, launched)) == language_of("ki")


@on_sqlite
@pytest.mark.parametrize("passed_on", [True, False])
def test_of_a_pair_in_a_chain_only_the_one_whose_language_went_on_takes_it_away(lab, passed_on):
    launched = launch(lab, chain(TRAINING, TEST, MATCH))
    leader, last = join(lab, launched), join(lab, launched)
    play(lab, {leader: saying("ki"), last: saying(SECRET if passed_on else "ki")})
    play(lab, {join(lab, launched): saying(word) for word in ("mo", "pu")})
    rows = erased(lab, launched, last if passed_on else leader)
    labels = {x["label"] for x in rows if x["generation"] == "2"}
    assert labels == ({""} if passed_on else language_of("ki"))


@on_sqlite
@pytest.mark.parametrize("pairs", ["{}", "{confederate: regularizer}"])
def test_a_game_that_is_played_by_picking_inherited_labels_keeps_none(lab, pairs):
    match = "{name: match, task: typed, mix: partner, play: none, show: picture, key: label}"
    launched = launch(lab, chain(TRAINING, TEST, PICK_LABEL, match, pairs=pairs))
    size = launched.study.shared.group_size
    first = [join(lab, launched) for _ in range(size)]
    play(lab, {token: saying(SECRET if token == first[-1] else "ki") for token in first})
    play(lab, {join(lab, launched): saying("mo") for _ in range(size)})
    assert SECRET in repr([x["message"] for x in exported(lab, launched)])
    erased(lab, launched, first[-1])


@on_sqlite
def test_labels_that_were_chosen_among_the_studys_own_stay(lab):
    launched = launch(lab, chain(TRAINING, PICK_LABEL.replace("pick", "test", 1)))
    gone, _ = (finish(lab, join(lab, launched)) for _ in range(2))
    before = exported(lab, launched)[8:]
    assert erased(lab, launched, gone) == before
