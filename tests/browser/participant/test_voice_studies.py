"""The built-in studies of tone, stress and a continuum, taken from consent to the end."""

import re

import pytest

from bidaku.app.building.launch import launch
from bidaku.study import load_study
from bidaku.study.files.source import Source
from tests.support.studies import exported, link
from tests.support.visitor import Participant, hurry


@pytest.mark.parametrize(
    ("name", "tests"),
    [
        ("stress-cue", {"test": 2}),
        ("tone-language", {"boundaries": 2, "tones": 4}),
        ("distributional-continuum", {"test": 8}),
    ],
)
def test_a_participant_takes_it(lab, server, new_page, name, tests):
    files = dict(load_study(name).files)
    shorter = {r"stream: \d+": "stream: 24", "words: 8": "words: 2", r"repeats: \d": "repeats: 1"}
    shorter[r"variants: \d+"] = "variants: 1"
    for pattern, short in shorter.items():
        files[f"{name}.yaml"] = re.sub(pattern, short, files[f"{name}.yaml"])
    launched = launch(lab, load_study(Source.frozen(name, files)))

    participant = Participant(hurry(new_page(), 10), lab).agree(server.url + link(lab, launched))

    assert participant.finish().ending == "complete"
    rows = exported(lab, launched)
    right = {x: sum(row["phase"] == x and row["correct"] == "1" for row in rows) for x in tests}
    assert right == tests
