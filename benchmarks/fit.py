"""Wall time of the whole `bidaku fit` command, and of one redraw of the learning curves.

Run from the repository's root: python -m benchmarks.fit [--timings N] [--large]
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from bidaku.analysis.figures.overview import overview
from bidaku.analysis.simulation import simulated_rows
from bidaku.analysis.trial_table import TrialTable
from bidaku.study import load_study
from bidaku.study.export.columns import ExportColumns
from bidaku.tables import csv_chunks
from tests.analysis.click_study import PAPERS_SAMPLE, simulated_table

TARGET_SECONDS = 15
WORKERS = 2
CLICK = "meylan2012-click"
JUDGMENTS = "linzen2014-identity"
CASES = [
    (CLICK, 21, ""),
    (CLICK, PAPERS_SAMPLE, ""),
    ("meylan2012-2afc", PAPERS_SAMPLE, ""),
    (JUDGMENTS, 350, ""),
]
LARGE_CASES = [
    (CLICK, PAPERS_SAMPLE, "--recovery 40"),
    (CLICK, PAPERS_SAMPLE, "--free parser.forgetting --free parser.gain"),
    (CLICK, 10 * PAPERS_SAMPLE, ""),
    (JUDGMENTS, 350, "--recovery 40"),
    (JUDGMENTS, 3500, ""),
]


def timed(work: Callable[[], object], timings: int) -> str:
    """Median wall time, and median CPU time, which other work on the machine disturbs less."""
    wall, cpu = [], []
    for _ in range(timings):
        start, used = time.perf_counter(), sum(os.times()[:4])
        work()
        wall.append(time.perf_counter() - start)
        cpu.append(sum(os.times()[:4]) - used)
    return f"{median(wall):.1f} s | {median(cpu):.1f} s | {os.getloadavg()[0]:.1f}"


def command(folder: str, study: str, participants: int, options: str) -> Callable[[], object]:
    design, file = load_study(study), Path(folder, "trials.csv")
    rows = simulated_rows(design, participants, lapse=0.1)
    file.write_bytes(b"".join(csv_chunks(list(ExportColumns.of([design]).trials), rows)))
    words = f"--study {study} --include-simulated --workers {WORKERS} {options}".split()
    line = [sys.executable, "-m", "bidaku", "fit", str(file), "--out", folder, *words]
    return partial(subprocess.run, line, check=True, capture_output=True)


def redraw(table: TrialTable) -> list[bytes]:
    return [chart.render("svg") for chart in overview(table)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--timings", type=int, default=3)
    parser.add_argument("--large", action="store_true", help="add the slower options")
    given = parser.parse_args()
    # Compiling is not what is timed.
    simulated_table(1, "parser")
    table = simulated_table(PAPERS_SAMPLE, "particle-filter", lapse=0.1)
    redraw(table)
    print(f"Target: each paper's sample within {TARGET_SECONDS} s on {WORKERS} cores.\n")
    print("| study | participants | options | wall | CPU | load |\n" + "| --- " * 6 + "|")
    for case in CASES + (LARGE_CASES if given.large else []):
        with TemporaryDirectory() as folder:
            times = timed(command(folder, *case), given.timings)
        print(f"| {' | '.join(map(str, case))} | {times} |", flush=True)
    times = timed(partial(redraw, table), given.timings)
    print(f"| {CLICK} | {PAPERS_SAMPLE} | the dashboard's curves alone | {times} |")


if __name__ == "__main__":
    main()
