"""A later release may draw other materials from the same file. A launched study keeps its own."""

from pathlib import Path

from bidaku.app import jobs
from bidaku.app.operations import job_handlers
from bidaku.cli.finding import any_study, launched_study
from bidaku.cli.installation import open_lab
from bidaku.study import draw_materials
from bidaku.study.materials.stored import materials_of
from tests.support.figures import leave_undrawn
from tests.support.studies import QUICK_VOICE, TINY

STUDY = f"""
title: Sampled words
contact: lab@example.org
participants_per_cell: 4
items:
  rows: [{{onset: [p, t], legal: yes}}, {{onset: [s, m], legal: no}}]
  cross: {{vowel: [a, i, u]}}
  columns: {{form: "{{onset}}{{vowel}}.{{onset}}a"}}
{QUICK_VOICE}
phases:
  - {{name: consent, task: consent, text: Do you agree?}}
  - {{name: training, task: listen, items: {{where: {{legal: yes}}}}}}
  - {{name: test, task: yes-no, items: {{}}}}
analyses: [{{name: legal, phase: test, formula: response ~ legal + (1 | participant)}}]
"""


def test_a_launched_study_is_described_and_simulated_from_what_was_stored(bidaku, monkeypatch):
    Path("old.yaml").write_text(STUDY)
    bidaku("launch", "old.yaml")
    Path("old.yaml").unlink()
    power = ["power", "old", "--participants", 6, "--experiments", 2, "--effect", "legal=1"]
    before = bidaku(*power, "--workers", 1).stdout
    # Any use of the generator now fails, where a changed one would give other words.
    monkeypatch.delattr("bidaku.study.materials.making.VariantTables")
    leave_undrawn(monkeypatch)

    assert bidaku(*power, "--workers", 1).stdout == before
    assert "ngram on the tier" in bidaku("simulate", "old", "--participants", 1).stderr
    bidaku(
        "fit", "old", "--out", "fit", "--include-simulated", "--learner", "ngram", "--resamples", 0
    )
    bidaku("analyze", "old", "--out", "report")
    assert "heard 12 items and answered yes or no" in Path("report/methods.txt").read_text()

    asked = {
        "power": {
            "pilot": "",
            "settings": {"learner": "ngram", "experiments": 1, "participants": "6"},
        },
        "fit": {"kind": "simulated", "free": {"ngram": []}, "resamples": 0},
    }
    monkeypatch.setattr("bidaku.analysis.power.sources._LEARNERS", 12)
    with open_lab() as lab:
        for kind, arguments in asked.items():
            job = jobs.submit(lab, kind, kind, arguments, study_id=launched_study(lab, "old").id)
            job_handlers.perform(lab, job)
            with lab.database.read() as connection:
                assert jobs.of_topic(lab, connection, kind)[0].state == "done"


def test_each_cell_and_variant_has_its_own_stored_materials(bidaku):
    Path("tiny.yaml").write_text(TINY)
    bidaku("launch", "tiny.yaml")
    Path("tiny.yaml").unlink()
    for cell in any_study("tiny").cells:
        assert materials_of(cell, 1) != materials_of(cell, 2) == draw_materials(cell, 2)
