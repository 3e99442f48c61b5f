"""Small studies with chains and pairs, and people who take them."""

from datetime import timedelta

from sqlalchemy import select, update

from bidaku.app.participants.links.waiting import attend
from bidaku.app.participants.screens import screen
from bidaku.app.storage import schema
from tests.support.studies import open_trials, right_answer, run_of, save, study_of

ITEMS = """
title: Linked
language: {consonants: [k, l, m, n, p], words: {lengths: [2, 2, 2, 2, 2, 2], unlike: none}}
voice: {consonant_ms: 20, vowel_ms: 40}
items:
  rows: [{shape: [1, 2], number: [1, 2]}]
  labels: language
  columns: {meaning: "{shape}-{number}", picture: "{number} * shape-{shape}"}
"""
TRAINING = "{name: training, task: listen, play: none, show: [picture, label]}"
TEST = "{name: test, task: typed, play: none, show: picture, key: label, alphabet: a-z}"
MATCH = "{name: match, task: choice, mix: partner, items: {foils: {count: 3, of: picture}}}"


def linked(*phases, name="linked", **settings):
    lines = [ITEMS, *(f"{key}: {value}" for key, value in settings.items()), "phases:"]
    return study_of("\n".join([*lines, *(f"  - {phase}" for phase in phases)]), name)


def chain(*phases, more="", count=1, generations=3, **settings):
    chains = f"{{count: {count}, generations: {generations}, from: test, {more}}}"
    return linked(*(phases or (TRAINING, TEST)), chains=chains, **settings)


def game(*phases, **settings):
    return linked(*(phases or (TRAINING, TEST, MATCH)), **{"participants_per_cell": 4, **settings})


def saying(word):
    """Somebody whose label for each meaning begins with their word."""

    def answer(trial):
        if trial.task != "typed":
            return right_answer(trial)
        return word + trial.properties["meaning"].translate(str.maketrans("12", "ab", "-"))

    return answer


def taught(lab, token):
    trials = [trial for trial in open_trials(lab, token) if trial.phase == "training"]
    assert all({"text": x.properties["label"]} in x.display["shown"] for x in trials)
    return {trial.properties["label"] for trial in trials}


def language_of(word):
    return {word + end for end in ("aa", "ab", "ba", "bb")}


def attended(lab, token):
    with lab.database.write() as connection:
        attend(connection, token)
    with lab.database.read() as connection:
        return screen(connection, token)


def go_on(lab, token, answer=right_answer):
    """Answer until the run ends or must wait, and return how many trials that was."""
    count = 0
    while attended(lab, token)["trials"]:
        for trial in open_trials(lab, token):
            save(lab, token, trial.number, answer(trial))
            count += 1
    return count


def play(lab, players):
    """`players` has each token's way of answering."""
    idle = 0
    while idle < 2:
        idle = 0 if sum(go_on(lab, token, each) for token, each in players.items()) else idle + 1


def backdate(lab, token, table, column, **delta):
    table, run_id = schema.metadata.tables[table], run_of(lab, token).id
    own = table.c["id" if table is schema.runs else "run_id"] == run_id
    with lab.database.write() as connection:
        earlier = connection.scalar(select(table.c[column]).where(own)) - timedelta(**delta)
        connection.execute(update(table).where(own).values({column: earlier}))


def fall_silent(lab, token):
    backdate(lab, token, "runs", "last_seen_at", hours=1)


def run_out_of_time(lab, token):
    backdate(lab, token, "places", "wait_until", hours=1)
