"""A model of a study's trials takes the same rows by every route."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bidaku.analysis.declared.results import fit_analysis
from bidaku.analysis.declared.stated import stated_analysis
from bidaku.analysis.mixed import glmm
from bidaku.analysis.trial_files import read_dataset
from bidaku.errors import UserError

PHASES = [("check", "sound-check", 1), *((x, "yes-no", 1) for x in "ab"), ("b", "yes-no", 2)]
TIMES = "log(rt_ms) ~ scale(trial) + (1 | stimulus)"


@pytest.fixture
def trials(bidaku):
    """Three people's screening and two tests, one taken twice. Each last trial timed out."""
    rows = [
        (who, 0, phase, attempt, 4 * place + n, task, word, "yes", 0, "", n, int(n == 4))
        for who in range(3)
        for place, (phase, task, attempt) in enumerate(PHASES)
        for n, word in enumerate(["NA", "ba", "ku", "di"], 1)
    ]
    names = "participant simulated phase attempt trial task stimulus response rt_ms correct"
    frame = pd.DataFrame(rows, columns=[*names.split(), "phase_trial", "timed_out"])
    frame["rt_ms"] = np.random.default_rng(0).integers(300, 900, len(frame))
    frame.loc[frame["timed_out"] == 1, "rt_ms"] = 5000
    Path("export").mkdir()
    frame.to_csv("export/trials.csv", index=False)
    return frame


def by_command(bidaku, source, formula, *options):
    shown = bidaku("glmm", source, "--formula", formula, "--family", "gaussian", "--json", *options)
    return json.loads(shown.stdout)


def test_a_report_a_command_and_a_notebook_fit_one_model(bidaku, trials):
    data = read_dataset("export")
    analysis = stated_analysis(data.table, TIMES, {"phase": "b", "trim.above": "4000"})
    reported = fit_analysis(data.table, analysis).fits[0].model
    in_python = glmm(data, TIMES, family="gaussian", phase="b")
    assert reported.observations == 3 * 3
    for found in in_python.to_dict(), by_command(bidaku, "export", TIMES, "--only", "phase=b"):
        assert found["observations"] == 3 * 3
        estimates = [each["estimate"] for each in found["fixed_effects"]]
        assert estimates == pytest.approx([each.estimate for each in reported.coefficients])


def test_tests_are_pooled_and_later_attempts_taken_only_on_request(bidaku, trials):
    refused = bidaku("glmm", "export", "--formula", "rt_ms ~ 1", "--family", "gaussian", fails=True)
    assert "--only phase=a" in " ".join(refused.stderr.split())
    with pytest.raises(UserError, match="The phases “a” and “b” all have"):
        glmm(read_dataset("export"), "rt_ms ~ 1", family="gaussian")
    for formula, options, attempts in [
        ("rt_ms ~ phase", [], 2),
        ("rt_ms ~ 1", ["--only", "phase=a,b"], 2),
        ("rt_ms ~ 1", ["--only", "phase=check"], 1),
        ("rt_ms ~ 1", ["--only", "attempt=2"], 1),
        ("rt_ms ~ attempt", ["--only", "phase=b"], 2),
    ]:
        assert by_command(bidaku, "export", formula, *options)["observations"] == attempts * 3 * 3


def test_a_file_of_simulated_trials_needs_no_flag_and_is_never_pooled_with_people(bidaku, trials):
    for simulated, whose in (1, "3 simulated"), (trials["participant"] // 2, "2"):
        trials.assign(simulated=simulated).to_csv("export/trials.csv", index=False)
        notes = by_command(bidaku, "export/trials.csv", "rt_ms ~ 1")["notes"]
        assert notes == [f"The trials are those of {whose} participants, in: a, b."]


def test_a_file_that_is_no_longer_an_export_is_a_plain_table(bidaku, trials):
    pd.concat([trials, trials]).to_csv("joined.csv", index=False)
    found = by_command(bidaku, "joined.csv", "rt_ms ~ 1")
    assert found["observations"] == 2 * len(trials)
    assert "for the second time" in found["notes"][0]
