"""Small studies with chains and pairs, and people who take them."""

from bidaku.app.participants.links.waiting import attend
from tests.support.studies import finish, right_answer, run_of, study_of

MEANINGS = ["1-1", "1-2", "2-1", "2-2"]
_LANGUAGE = """\
title: Names
contact: lab@example.org
checks: {language: none}
tables:
  names: {rows: [{form: [kaka, kiki, momo, mumu]}]}
items:
  rows: [{shape: [1, 2], number: [1, 2]}]
  labels: names
  columns: {meaning: "{shape}-{number}", picture: "{number} * shape-{shape}"}
phases:
  - {name: training, task: listen, play: none, show: [picture, label], prompt: Learn this.}
  - {name: test, task: typed, play: none, show: picture, key: label, alphabet: a-z}
"""
_MATCH = "{name: match, task: choice, mix: partner, play: none, items: {foils: {of: picture}}}"


def chained(more="", name="tiny"):
    settings = ", ".join(filter(None, ["count: 1, generations: 3, from: test", more]))
    return study_of(f"chains: {{{settings}}}\n{_LANGUAGE}", name)


def game(settings="participants_per_cell: 4"):
    return study_of(f"{settings}\n{_LANGUAGE}  - {_MATCH}\n")


def named(*labels):
    """Answers as somebody who has these labels for the `MEANINGS`."""
    language = dict(zip(MEANINGS, labels, strict=True))
    return lambda trial: language[trial.properties["meaning"]] if trial.task == "typed" else None


def play(lab, *tokens, answer=right_answer):
    while any(run_of(lab, token).status == "active" for token in tokens):
        for token in tokens:
            with lab.database.write() as connection:
                attend(connection, token)
            finish(lab, token, answer)
