import json
from pathlib import Path

import pytest

from bidaku import __version__
from bidaku.tables import csv_chunks, read_table
from tests.analysis.fitting.test_fitting import tp_run
from tests.analysis.trial_rows import COLUMNS
from tests.support.figures import leave_undrawn

FIT = ("fit", "theirs.csv", "--out", "out", "--column", "participant=subject", "--learner", "tp")


@pytest.fixture(autouse=True)
def theirs(bidaku, monkeypatch):
    leave_undrawn(monkeypatch)
    rows = [row for n in range(6) for row in tp_run(n, settings={"count_first": False})]
    Path("theirs.csv").write_bytes(b"".join(csv_chunks(["subject", *COLUMNS[1:]], rows)))


def test_another_labs_table_is_fitted_on_two_settings_and_compared(bidaku):
    free = ("--free", "tp.threshold=0.3, 0.6", "--free", "tp.count_first")
    more = ("--seed", 5, "--set", "tp.unseen=0.5")
    said = bidaku(*FIT, *free, "--recovery", 2, "--resamples", 20, *more).stdout
    assert "0.000 (0.6, no)" in said
    assert "threshold 0.6 [0.6, 0.6], count_first no, basis cuts, temperature" in said
    assert "Noise ceiling" in said
    assert "100%" in said
    assert len(read_table("out/grid.csv").rows) == 4
    assert Path("out/recovery.pdf").read_text().startswith("Model recovery")

    record = json.loads(Path("out/fit-record.json").read_bytes())
    assert " ".join(said.split()).startswith(record["conclusion"])
    assert (record["version"], record["seed"], record["resamples"]) == (__version__, 5, 20)
    assert (record["repeats"], record["participants"]) == ({"all": 15}, {"all": 6})
    assert record["learners"]["tp"]["tried"][0] == "threshold 0.3, count_first no"
    assert record["learners"]["tp"]["fixed"]["all"]["unseen"] == 0.5
    assert "threshold" not in record["learners"]["tp"]["fixed"]["all"]
    assert "tried at threshold (0.3, 0.6) and count_first (no, yes)." in record["methods"]
    assert Path("out/fit-record.txt").read_text("utf-8").startswith(said.rstrip())

    # What the next fit does not write could pass for its own.
    Path("out/mine.csv").touch()
    bidaku(*FIT, *free, "--resamples", 0)
    left = {path.stem for path in Path("out").iterdir()}
    assert ("mine" in left, left & {"recovery", "comparison", "differences"}) == (True, set())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--free", "threshold"], "should be written learner.name"),
        (["--free", "tp.unseen", "--set", "tp.unseen=1"], "both --set and --free"),
        (["--free", "tp.unseen="], "tp.unseen: should be a number"),
        (["--fit-to", "choice"], "no `choice` trials"),
    ],
)
def test_a_mistake_gets_its_remedy(bidaku, options, message):
    assert message in bidaku(*FIT, *options, fails=True).stderr
