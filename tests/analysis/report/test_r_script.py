import json
import subprocess

import pandas as pd
import pytest

from benchmarks import script_agreement
from bidaku.analysis.declared.stated import stated_analysis
from bidaku.analysis.exclusions import Inclusion
from bidaku.analysis.layout import Layout
from bidaku.analysis.report import report
from bidaku.analysis.trial_files import read_dataset
from bidaku.app.results.datasets import dataset
from bidaku.study.settings.analyses import Analysis
from tests.analysis.click_study import simulated_table
from tests.analysis.report.awkward_study import CODE, COUNTED
from tests.support.studies import rows_of

pytestmark = pytest.mark.usefixtures("lme4")


def assert_r_agrees(made, data_folder, folder):
    (folder / "analysis.R").write_text(made.r_script)
    command = ["Rscript", "analysis.R", data_folder, "new/folder"]
    ran = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    assert "other data" not in ran.stderr
    theirs = rows_of((folder / "new/folder/r-results.csv").read_bytes())
    for results in (section.results for section in made.sections):
        assert not results.problems
        for fit in results.fits:
            place = results.analysis.name, fit.level
            own = [row for row in theirs if (row["analysis"], row["level"]) == place]
            own = [row for row in own if row["kind"] != "chance"]
            effects = [*fit.model.coefficients, *fit.comparisons]
            tests = [test.chisq for each in fit.tests.values() for test in each]
            estimates = [fit.model.log_likelihood, *(each.estimate for each in effects)]
            assert numbers(own, "estimate") == pytest.approx(estimates, abs=1e-3), ran.stdout
            assert numbers(own, "se") == pytest.approx([each.se for each in effects], rel=0.01)
            assert numbers(own, "chisq") == pytest.approx(tests, abs=1e-3)
    return ran.stdout


def numbers(rows, column):
    return [float(row[column]) for row in rows if row[column]]


def test_r_repeats_the_exclusions_and_models_whatever_the_text(
    awkward_report, awkward_export, tmp_path, monkeypatch
):
    monkeypatch.setenv("LC_ALL", "C")
    assert f"Participants: {COUNTED}" in assert_r_agrees(awkward_report, awkward_export, tmp_path)
    assert not (tmp_path / "injected").exists()


def test_r_makes_the_same_tokens_from_a_converted_table(tmp_path):
    frame = simulated_table(4, "tp", lapse=0.3).frame
    frame = frame[(frame["task"] == "boundaries") & (frame["phase_trial"] <= 20)]
    frame[["participant", "simulated", "stimulus", "response"]].to_csv(tmp_path / "theirs.csv")
    layout, inclusion = Layout(task="boundaries"), Inclusion(simulated=True)
    formula = "correct ~ log(occurrences) + length + factor(position) + (1 | word)"
    analysis = Analysis(name="tokens", phase="boundaries", rows="tokens", formula=formula)
    made = report(read_dataset(tmp_path / "theirs.csv", layout, inclusion), [analysis])
    (tmp_path / "converted-trials.csv").write_bytes(made.converted.csv())
    assert "SIMULATED" in assert_r_agrees(made, tmp_path, tmp_path)


def test_text_in_a_formula_stays_text(awkward, awkward_export, tmp_path):
    label = json.dumps(CODE, ensure_ascii=False)
    formula = (
        f"response == 'yes' ~ I(`item-kind` == {label} | word == 'NA')"
        " + scale(phase_trial, scale = F) + offset(qlogis(1 / 3)) + (1 | participant)"
    )
    analyses = [
        Analysis(name="text", phase="test", formula=formula, tests="drop"),
        Analysis(name="alone", phase="test", formula="response ~ 1"),
    ]
    made = report(dataset(*awkward, Inclusion()), analyses)
    assert_r_agrees(made, awkward_export, tmp_path)
    assert not (tmp_path / "injected").exists()


def test_r_reads_thousands_separators_as_the_report_does(tmp_path):
    counts = ["31", "1,500", "250", "12,000", "null"]
    rows = [(n % 7, n * n % 11 % 2, counts[n % 5]) for n in range(70)]
    table = pd.DataFrame(rows, columns=["participant", "correct", "freq"])
    table.to_csv(tmp_path / "theirs.csv", index=False)
    data = read_dataset(tmp_path / "theirs.csv", Layout(task="choice"))
    analyses = [
        stated_analysis(data.table, "correct ~ log(freq)", {}),
        Analysis(name="labels", phase="choice", formula="correct ~ log(freq)"),
    ]
    made = report(data, analyses)
    (tmp_path / "converted-trials.csv").write_bytes(made.converted.csv())
    assert_r_agrees(made, tmp_path, tmp_path)


def test_r_repeats_random_formulas_on_subsets_of_a_table_with_holes():
    assert script_agreement.compare(9, seed=0) == {"agree": 9}
