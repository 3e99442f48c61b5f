"""The export and the overview's figures of 10,000 people, beside a bare read of their answers.

Run from the repository's root: python -m benchmarks.serving.waits FOLDER
Two SQLite homes, of 0.8 GB each, are built in FOLDER and kept for the next run.
"""

import asyncio
import shutil
import sys
import time
from collections import deque
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from sqlalchemy import bindparam, update

from benchmarks.serving.crowd import finish_runs, multiply_runs, recruit_everyone
from benchmarks.serving.dashboard import LARGE, judge_waits
from benchmarks.serving.person import answer_to, guess_cuts
from benchmarks.serving.processes import command_cost
from benchmarks.serving.report import Report
from benchmarks.serving.study_site import STUDY, open_site
from bidaku.app.lab import Lab
from bidaku.app.participants.pools import ANSWERED_TRIALS
from bidaku.app.settings import Settings
from bidaku.app.storage.schema import responses, trials
from bidaku.language.segmentation import Segmentation


def vary_answers(lab: Lab) -> None:
    """Draw every sentence's cuts and time anew. Its stored scores stay as they were."""
    rng, changes = Random(0), []
    sentences = ANSWERED_TRIALS.where(trials.c.task == "boundaries").with_only_columns(
        *responses.c["run_id", "trial"], trials.c.stimulus
    )
    with lab.database.write() as connection:
        for run_id, trial, sentence in connection.execute(sentences):
            units = Segmentation.parse(sentence).units
            response = str(Segmentation(units, tuple(guess_cuts(len(units), rng))))
            rt_ms = answer_to(trial, response, rng)["rt_ms"]
            changes.append({"run": run_id, "number": trial, "response": response, "rt_ms": rt_ms})
        each = update(responses).filter_by(run_id=bindparam("run"), trial=bindparam("number"))
        connection.execute(each, changes)


def build(copies: Path, varied: Path) -> None:
    with open_site() as site:
        with site.serve() as server:
            asyncio.run(finish_runs(site, server.port, 28))
        multiply_runs(site, LARGE)
        recruit_everyone(site)
        site.lab.database.checkpoint(emptying=True)
        shutil.copytree(site.lab.home, copies)
        vary_answers(site.lab)
        site.lab.database.checkpoint(emptying=True)
        shutil.copytree(site.lab.home, varied)


def bare_read_seconds(settings: Settings) -> float:
    """Of the driver alone, giving the columns that the export has."""
    of_trials = trials.c["phase", "attempt", "phase_trial", "task", "stimulus"]
    with Lab.open(settings) as lab, lab.database.read() as connection:
        start = time.process_time()
        with connection.execute(ANSWERED_TRIALS.with_only_columns(responses, *of_trials)) as result:
            deque(result.cursor, maxlen=0)
        return time.process_time() - start


def main(folder: Path) -> None:
    report, homes = Report(), (folder / "copies", folder / "varied")
    if not any(home.exists() for home in homes):
        build(*homes)
    for home in homes:
        settings = Settings(home=home, database_url=None, url=None)
        with TemporaryDirectory(prefix="bidaku-export-") as out:
            export = command_cost(settings, "export", STUDY, "--out", out)
        print(f"{home.name}: export {export}; bare read {bare_read_seconds(settings):.1f} s of CPU")
        judge_waits(settings, home.name, export, report)
    report.finish()


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
