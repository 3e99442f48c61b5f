import json
from pathlib import Path

import pandas as pd

from bidaku.analysis.power import sources

QUICK = "--participants", "6,12", "--experiments", 4, "--workers", 1


def test_stated_effects_give_a_table_and_a_plot(bidaku):
    stated = "--effect", "attested=0.8", "--sd", "pair=0.1"
    shown = bidaku("power", "linzen2014-identity", *stated, *QUICK, "--out", "power").stdout
    assert ["--sd", "pair", "0.100", "stated"] in [line.split() for line in shown.splitlines()]
    table = pd.read_csv("power/power.csv").set_index(["test", "participants"])
    assert table.loc[("attested", 12), "uncorrected"] == 1
    assert table.loc[("attested", 12), "power"] > 0.5
    assert "simulated experiments at each size" in Path("power/power.svg").read_text()


def test_with_no_effects_a_learner_is_used_and_named(bidaku, monkeypatch):
    monkeypatch.setattr(sources, "_LEARNERS", 30)
    result = bidaku("power", "linzen2014-identity", *QUICK)
    assert "--effect" in result.stderr
    assert "come from the learner ngram" in result.stdout


def test_a_launched_study_or_its_export_is_a_pilot(bidaku):
    bidaku("new", "mine", "--from", "linzen2014-control")
    (file,) = Path("mine").glob("*.yaml")
    file.write_text(
        file.read_text().replace("participants_per_cell: 70", "participants_per_cell: 2")
    )
    bidaku("launch", file)
    bidaku("simulate", file.stem, "--participants", 8)
    bidaku("export", file.stem, "--out", "data", "--include-simulated")
    arguments = "power", file, *QUICK, "--json", "--pilot"
    assert "--include-simulated" in bidaku(*arguments, file.stem, fails=True).stderr
    launched, exported = (
        json.loads(bidaku(*arguments, pilot, "--include-simulated").stdout)
        for pilot in (file.stem, "data/trials.csv")
    )
    assert "a pilot of 8 simulated participants" in launched["description"]
    assert launched["power"] == exported["power"]


def test_a_study_with_no_declared_model_is_told_what_to_give(bidaku):
    bidaku("new", "mine", "--from", "linzen2014-control")
    (file,) = Path("mine").glob("*.yaml")
    file.write_text(file.read_text().partition("analyses:")[0])
    message = " ".join(bidaku("power", file, fails=True).stderr.split())
    formula = message.split("“")[1].split("”")[0]
    assert formula in bidaku("power", file, "--formula", formula, *QUICK).stdout
