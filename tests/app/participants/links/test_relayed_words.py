"""An erasure reaches the copies that others were shown of what a person typed, and no more."""

import re
from contextlib import suppress
from functools import partial
from random import Random
from string import ascii_lowercase

import pytest

from bidaku.analysis.exclusions import Inclusion
from bidaku.analysis.links.generations import generation_measures, generations_in
from bidaku.app import jobs
from bidaku.app.building.launch import launch
from bidaku.app.participants import runs
from bidaku.app.participants.enrolment import TurnedAway
from bidaku.app.participants.links import chains
from bidaku.app.results.anonymity import Anonymity
from bidaku.app.results.datasets import dataset
from bidaku.app.results.erasure import erase
from bidaku.errors import UserError
from tests.support.dashboard import Experimenter, contents
from tests.support.linked import (
    ITEMS,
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
from tests.support.studies import (
    exported,
    finish,
    join,
    open_trials,
    right_answer,
    run_of,
    save,
    study_of,
)

on_sqlite = pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)
SECRET = "zoeq"
PICK_LABEL = "{name: pick, task: choice, show: picture, written: yes, items: {foils: {of: label}}}"
PICK_PICTURE = "{name: see, task: choice, play: none, show: label, items: {foils: {of: picture}}}"
TIMED_TEST = TEST[:-1] + ", time_limit_s: 9}"
MEANINGS = ("1-1", "1-2", "2-1", "2-2")
WORD = re.compile(r"\bzq[a-z]{2}\b")
OWN = ("participant", "trial", "meaning", "picture", "correct", "similarity", "success", "status")


def text_of(*tables):
    """A row's own `repr` leaves out the middle of a long value."""
    return repr([tuple(row) for rows in tables for row in rows])


def erased(lab, launched, token):
    """Erase a run, and check that the word is gone and that all the others keep their results."""
    run_id = run_of(lab, token).id
    others = [row for row in exported(lab, launched) if row["participant"] != str(run_id)]
    erase(lab, launched.id, run_id)
    after = exported(lab, launched)
    assert SECRET not in text_of(*contents(lab).values())
    assert [list(map(x.get, OWN)) for x in after] == [list(map(x.get, OWN)) for x in others]
    for old, new in zip(others, after, strict=True):
        assert SECRET in old["response"] or new["response"] == old["response"]
    return after


def rerun(lab, index):
    made = contents(lab)["generations"][index]
    with lab.database.write() as connection:
        chains.rerun(connection, made.pool_id, made.id)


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
    rerun(lab, -1)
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
    rerun(lab, 0)
    for word in ("ki", "pu"):
        generation(lab, launched, word)
    rows = erased(lab, launched, gone)
    assert {x["label"] for x in rows if x["generation"] == "2"} == {"", *language_of("ki")}


@on_sqlite
def test_a_word_that_somebody_else_also_typed_stays_with_their_heir(lab):
    launched = launch(lab, chain())
    gone = generation(lab, launched, "ki")
    rerun(lab, 0)

    def one_alike(trial):
        return saying("ki" if trial.properties["meaning"] == "1-1" else "mo")(trial)

    finish(lab, join(lab, launched), one_alike)
    generation(lab, launched, "pu")
    assert "kiaa" in {x["label"] for x in erased(lab, launched, gone) if x["generation"] == "2"}


@on_sqlite
def test_a_label_that_was_carried_on_unanswered_gives_way_to_the_one_before_it(lab):
    launched = launch(lab, chain(TRAINING, TIMED_TEST, generations=5))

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


def labels_of(lab, launched, token):
    own = str(run_of(lab, token).id)
    return {x["meaning"]: x["label"] for x in exported(lab, launched) if x["participant"] == own}


def naming(words):
    """Somebody who types these words for these meanings, and runs out of time on the others."""

    def answer(trial):
        if trial.task != "typed":
            return right_answer(trial)
        return words.get(trial.properties["meaning"], {"timed_out": True})

    return answer


@on_sqlite
def test_a_label_goes_by_whose_it_is_and_not_by_how_it_looks(lab):
    launched = launch(lab, chain(TRAINING, TIMED_TEST, generations=4))
    gone = finish(lab, join(lab, launched), naming({"1-1": "o"}))
    finish(lab, join(lab, launched), naming({"1-2": "o", "2-1": "moab", "2-2": "pu"}))
    heir = generation(lab, launched, "ki")
    erase(lab, launched.id, run_of(lab, gone).id)
    assert labels_of(lab, launched, heir) == {"1-1": "", "1-2": "o", "2-1": "moab", "2-2": "pu"}


@on_sqlite
def test_a_language_that_somebody_else_typed_alike_after_a_rerun_stays(lab):
    launched = launch(lab, chain())
    gone = generation(lab, launched, "ki")
    rerun(lab, 0)
    _, heir = (generation(lab, launched, word) for word in ("ki", "mo"))
    erase(lab, launched.id, run_of(lab, gone).id)
    assert set(labels_of(lab, launched, heir).values()) == language_of("ki")


@on_sqlite
def test_a_word_that_is_also_in_the_list_goes_only_where_it_is_the_label(lab):
    items = ITEMS.replace(
        "[{shape: [1, 2],", "[{shape: 1, colour: blue, number: [1, 2]}, {shape: 2, colour: red,"
    )
    ask = PICK_PICTURE.replace("picture}}", "colour}}, written: yes")
    test = TEST.replace("show: picture", "show: colour")
    settings = (
        f"chains: {{count: 1, generations: 3, from: test}}\nphases: [{TRAINING}, {ask}, {test}]"
    )
    launched = launch(lab, study_of(items + settings))
    words = {"1-1": "blue", "1-2": "ki", "2-1": "mo", "2-2": "pu"}
    gone = finish(lab, join(lab, launched), naming(words))
    generation(lab, launched, "la")
    before = exported(lab, launched)[12:]
    after = erased(lab, launched, gone)
    assert {x["label"] for x in after} == {""}
    assert not any("blue" in x["stimulus"] for x in after[:4])
    assert [(x["stimulus"], x["colour"]) for x in after[4:]] == [
        (x["stimulus"], x["colour"]) for x in before[4:]
    ]


@on_sqlite
@pytest.mark.parametrize(
    "phase",
    [
        "{name: maze, task: word-by-word, play: none, options: [label, meaning]}",
        f"{PICK_LABEL}\n  - {{name: sure, task: rating, mix: same-item}}",
        "{name: both, task: listen, play: none, show: [picture, label], together: 2}",
    ],
)
def test_a_trial_with_several_labels_keeps_those_of_other_people(lab, phase):
    launched = launch(lab, chain(TRAINING, phase, TIMED_TEST))
    gone = finish(lab, join(lab, launched), naming({"1-1": SECRET}))
    finish(lab, join(lab, launched), naming({"1-2": "zqaa", "2-1": "zqab", "2-2": "zqac"}))
    generation(lab, launched, "ki")
    before, after = (
        WORD.findall(repr([x[name] for x in rows for name in x if not name.startswith("trial_")]))
        for rows in (exported(lab, launched), erased(lab, launched, gone))
    )
    assert after == before


def random_history(lab, launched, rng, steps):
    """Do things to a chain at random. After each, yield the words of everybody not yet erased."""
    words, under_way = {}, []
    for step in range(steps):
        action = rng.choices(("type", "finish", "rerun", "time out", "exclude"), (14, 2, 2, 1, 1))[
            0
        ]
        if action == "type":
            with suppress(TurnedAway):
                token, name = join(lab, launched), f"zq{ascii_lowercase[step]}"
                named = rng.sample(MEANINGS, rng.randint(1, 3))
                words[token] = {x: f"{name}{'abcd'[MEANINGS.index(x)]}" for x in named}
                is_slow = rng.random() < 0.2
                for trial in open_trials(lab, token)[: -1 if is_slow else None]:
                    save(lab, token, trial.number, naming(words[token])(trial))
                under_way += [token] * is_slow
        elif action == "rerun" and (made := contents(lab)["generations"]):
            rerun(lab, rng.randrange(len(made)))
        elif action == "exclude" and words:
            with lab.database.write() as connection:
                runs.exclude(connection, run_of(lab, rng.choice(list(words))).id, "At random")
        elif action == "time out" and (waiting := [x for x in under_way if x in words]):
            fall_silent(lab, waiting[-1])
            with lab.database.write() as connection:
                runs.time_out_silent(connection, launched)
        elif action == "finish" and under_way and (token := under_way.pop()) in words:
            finish(lab, token, naming(words[token]))
        yield words


def erase_exactly(lab, launched, token, words):
    """Erase a run, and check that its words go, and that all other words and answers stay."""
    gone, before = run_of(lab, token), contents(lab)
    learning = {x.plan_id for x in before["runs"] if x.status == "active" and not x.excluded}
    in_use = WORD.findall(text_of(x for x in before["trials"] if x.plan_id in learning))
    if set(in_use) & set(words[token].values()):
        with pytest.raises(UserError, match="still learning"):
            erase(lab, launched.id, gone.id)
        assert contents(lab) == before
        return
    erase(lab, launched.id, gone.id)
    own, after = set(words.pop(token).values()), contents(lab)
    assert not own & set(WORD.findall(text_of(*after.values())))
    others = [row for row in before["trials"] if row.plan_id != gone.plan_id]
    for old, new in zip(others, after["trials"], strict=True):
        had = WORD.findall(repr((old.stimulus, old.detail["options"], old.detail["properties"])))
        has = WORD.findall(repr((new.stimulus, new.detail["options"], new.detail["properties"])))
        assert has == [word for word in had if word not in own]
        assert new == old or own & set(had)
    others = [row for row in before["responses"] if row.run_id != gone.id]
    for old, new in zip(others, after["responses"], strict=True):
        assert new._asdict() == old._asdict() | ({"response": ""} if old.response in own else {})
    languages = {row.id: row.language for row in before["generations"]}
    for row in after["generations"]:
        assert row.language == [[x, "" if word in own else word] for x, word in languages[row.id]]


@pytest.mark.parametrize("seed", range(2))
def test_in_any_history_an_erasure_takes_its_own_words_and_no_others(lab, seed):
    launched = launch(lab, chain(TRAINING, PICK_LABEL, TIMED_TEST, generations=20))
    rng = Random(f"{seed} {lab.database.engine.name}")
    for words in random_history(lab, launched, rng, 16):
        if words and rng.random() < 0.25:
            erase_exactly(lab, launched, rng.choice(list(words)), words)
    for token in rng.sample(list(words), len(words)):
        erase_exactly(lab, launched, token, words)


def test_an_upgrade_finds_the_authors_in_a_chain_that_was_stored_without_them(lab):
    launched = launch(lab, chain(TRAINING, TIMED_TEST, generations=20))
    list(random_history(lab, launched, Random(1), 20))
    before = contents(lab)
    assert {"passed", "rerun"} <= {x.standing for x in before["places"] if x.authors}
    with lab.database.write() as connection:
        for table, column in (
            ("places", "authors"),
            ("generations", "authors"),
            ("revisions", "corrections"),
        ):
            connection.exec_driver_sql(f"ALTER TABLE {table} DROP COLUMN {column}")
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '0003'")
    lab.database.migrate()
    after = contents(lab)
    for table in ("places", "generations"):
        assert [x.authors for x in after[table]] == [x.authors for x in before[table]]
