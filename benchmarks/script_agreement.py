"""A report's models against its own R script, on random formulas and tables with holes.

python -m benchmarks.script_agreement [--formulas 300] [--seed 1]
"""

import argparse
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.random_formulas import Formulas, draw_table
from bidaku.analysis.declared.results import AnalysisResults, GroupFit, fit_analysis
from bidaku.analysis.declared.stated import stated_analysis
from bidaku.analysis.exclusions import Dataset
from bidaku.analysis.layout import Layout
from bidaku.analysis.mixed.variables import Factor
from bidaku.analysis.report.r_script import CONVERTED, r_script
from bidaku.analysis.result_table import ResultTable
from bidaku.analysis.trial_files import read_dataset
from bidaku.errors import UserError
from bidaku.study.settings.analyses import PlannedComparison

SETTINGS = ({"each": "g"}, {"where.dose": "1,4"}, {"coding": "sum"}, {"reference.b": "low"})
TOLERANCE = 2e-3
"""For log-likelihoods, χ², and estimates in standard errors. Those may differ by 5 times this."""


def draw_dataset(folder: Path, seed: int) -> Dataset:
    """Half of the trials with no answer are marked as having timed out."""
    table = draw_table(seed, 24, 20).replace("NA", "")
    table["participant"] = table.index // 20
    table["timed_out"] = 1 * (table["y"].isna() & (table.index % 2 == 0))
    table.assign(response="pressed").to_csv(folder / "theirs.csv", index=False)
    return read_dataset(folder / "theirs.csv", Layout(task="choice"))


def fitted_analyses(data: Dataset, count: int, seed: int) -> Iterator[AnalysisResults]:
    """Most have no random term, for R's speed. Those that bidaku cannot fit are drawn again."""
    formulas = Formulas(seed)
    while count:
        formula = formulas.formula(formulas.randint(1, 3), 2, slopes=False, random=not count % 10)
        settings = {"name": f"m{count}", "tests": formulas.choice(["drop", "sequential"])}
        for each in formulas.sample(SETTINGS, formulas.randint(0, 2)):
            settings |= each
        try:
            analysis = stated_analysis(data.table, formula, settings)
        except UserError:
            continue
        if not (results := fit_analysis(data.table, analysis)).problems:
            compared = {"comparisons": comparisons(results.fits[0])}
            if not (
                results := fit_analysis(data.table, analysis.model_copy(update=compared))
            ).problems:
                count -= 1
                yield results


def comparisons(fit: GroupFit) -> tuple[PlannedComparison, ...]:
    design = fit.model.design
    return tuple(
        PlannedComparison(factor=str(variable), levels=factor.levels[:1], against=factor.levels[1:])
        for variable, factor in design.values.items()
        if isinstance(factor, Factor) and (variable,) in design.formula.fixed
    )


def largest_gap(fit: GroupFit, theirs: pd.DataFrame) -> float:
    """The script may put an interaction's columns in another order, so they are sorted."""
    effects = sorted([*fit.model.coefficients, *fit.comparisons], key=lambda x: x.estimate)
    tests = [test.chisq for each in fit.tests.values() for test in each]
    estimates, ses = theirs.dropna(subset="se").sort_values("estimate")[["estimate", "se"]].T.values
    if (len(estimates), theirs["chisq"].count()) != (len(effects), len(tests)):
        return np.inf
    gaps = [
        *((each.estimate - x) / each.se for each, x in zip(effects, estimates, strict=True)),
        *((se / each.se - 1) / 5 for each, se in zip(effects, ses, strict=True)),
        *(theirs["chisq"].dropna() - tests),
        theirs["estimate"].iloc[0] - fit.model.log_likelihood,
    ]
    return np.abs(gaps).max()


def compare(count: int, seed: int) -> Counter[str]:
    """How many analyses agree. Those that do not are printed."""
    outcomes: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        data = draw_dataset(folder := Path(scratch), seed)
        analyses = list(fitted_analyses(data, count, seed))
        (folder / CONVERTED).write_bytes(ResultTable("", "", data.table.frame).csv())
        (folder / "analysis.R").write_text(r_script(data, analyses))
        command = ["Rscript", "analysis.R", ".", "."]
        ran = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stderr
        theirs = pd.read_csv(folder / "r-results.csv").fillna({"level": ""})
    print(*(line for line in ran.stdout.splitlines() if line.startswith("Not fitted")), sep="\n")
    for results in analyses:
        own = theirs[theirs["analysis"] == results.analysis.name]
        gap = max(largest_gap(fit, own[own["level"] == fit.level]) for fit in results.fits)
        gain = sum(fit.model.log_likelihood for fit in results.fits)
        gain -= own.loc[own["kind"] == "log-likelihood", "estimate"].sum()
        if gap <= TOLERANCE:
            outcomes["agree"] += 1
        else:
            outcomes["differ"] += 1
            print(f"Gap {gap:.2g}, with bidaku's log-likelihood higher by {gain:.2g}:")
            print("   ", results.analysis.model_dump(exclude_defaults=True))
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--formulas", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    print(dict(compare(given.formulas, given.seed)))


if __name__ == "__main__":
    main()
