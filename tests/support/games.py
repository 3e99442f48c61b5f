"""A short game for two."""

from tests.support.studies import study_of

_GAME = """\
title: Names for shapes
participants_per_cell: 50
tables:
  names: {rows: [{form: [ka, ki, mo, mu]}]}
items:
  rows: [{shape: [1, 2, 3, 4]}]
  columns: {meaning: "{shape}", picture: "shape-{shape}"}
  labels: names
phases:
  - {name: consent, task: consent, text: Do you agree?}
  - name: direct
    task: typed
    prompt: Name this shape.
    play: none
    show: picture
    alphabet: a-z
    items: {count: 2}
  - name: match
    task: choice
    prompt: Which shape is meant?
    mix: partner
    play: none
    items: {foils: {count: 3, of: picture}}
"""


def short_game(pairs="{outcome_seconds: 0.5}", more="", name="game"):
    """It has four turns."""
    return study_of(f"{_GAME}pairs: {pairs}\n{more}", name)
