"""Time the built-in studies' analyses, and set their numbers beside those of the R script.

    python benchmarks/report.py STUDY [--participants N | --file CSV] [--skip A] [--no-tests A]

Model learners answer, unless --file names Linzen & Gallagher's responses. Needs R with lme4.
"""

import argparse
import resource
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from bidaku.analysis.exclusions import Dataset, Inclusion
from bidaku.analysis.layout import Layout
from bidaku.analysis.report import Report, report
from bidaku.analysis.simulation import simulated_rows
from bidaku.analysis.trial_files import read_dataset
from bidaku.study import Study, load_study
from bidaku.study.export.columns import ExportColumns
from bidaku.tables import csv_chunks, read_table


def simulated(study: Study, participants: int, folder: Path) -> Dataset:
    rows = simulated_rows(study, participants, lapse=0.3)
    path = folder / "trials.csv"
    path.write_bytes(b"".join(csv_chunks(list(ExportColumns.of([study]).trials), rows)))
    return read_dataset(path, None, Inclusion(simulated=True), study)


def published(study: Study, path: Path) -> Dataset:
    signed = {"attested", "identical"}.intersection(read_table(path).columns)
    recode = {"y": {"1": "yes", "0": "no"}} | {name: {"1": "yes", "-1": "no"} for name in signed}
    layout = Layout({"participant": "subject", "response": "y"}, recode=recode)
    return read_dataset(path, layout, study=study)


def differences(made: Report, theirs: pd.DataFrame) -> pd.DataFrame:
    """For each model, our log-likelihood less R's, and the largest differences in the rest."""
    found = {}
    for results in (section.results for section in made.sections):
        for fit in results.fits:
            assert fit.model, fit.problems
            own = theirs.loc[[(results.analysis.name, fit.level)]]
            wald = own.dropna(subset="se")
            effects = [*fit.model.coefficients, *fit.comparisons]
            tests = [test.chisq for each in fit.tests.values() for test in each]
            found[results.analysis.name, fit.level] = {
                "log-likelihood": fit.model.log_likelihood - own["estimate"].iloc[0],
                "estimate": np.abs(wald["estimate"] - [each.estimate for each in effects]).max(),
                "SE, relative": np.abs(wald["se"] / [each.se for each in effects] - 1).max(),
                "χ²": np.abs(own["chisq"].dropna() - tests).max(),
            }
    return pd.DataFrame(found).T


def main(folder: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study")
    parser.add_argument("--participants", type=int, default=70)
    parser.add_argument("--file", type=Path)
    parser.add_argument("--no-tests", action="append", default=[], help="Spares R a long wait.")
    parser.add_argument("--skip", action="append", default=[], help="An analysis to leave out.")
    given = parser.parse_args()
    study = load_study(given.study)
    data = (
        published(study, given.file) if given.file else simulated(study, given.participants, folder)
    )
    analyses = [
        each.model_copy(update={"tests": ()}) if each.name in given.no_tests else each
        for each in study.shared.analyses
        if each.name not in given.skip
    ]
    start = time.process_time()
    files = (made := report(data, analyses)).files()
    print(f"{made.sample}: the report took {time.process_time() - start:.1f} CPU s", flush=True)
    for name in (name for name in files if "/" not in name):
        (folder / name).write_bytes(files[name])
    subprocess.run(
        ["Rscript", "analysis.R", ".", "."], cwd=folder, check=True, stdout=subprocess.PIPE
    )
    print(f"The R script took {resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime:.1f} CPU s")
    theirs = pd.read_csv(folder / "r-results.csv", dtype={"level": str}).fillna({"level": ""})
    table = differences(made, theirs.set_index(["analysis", "level"]))
    print(table.to_string(float_format="{:.1e}".format))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
