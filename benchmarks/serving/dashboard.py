"""Every dashboard page with 10,000 participants, and how export, backup and restore grow.

Run from the repository's root: python -m benchmarks.serving.dashboard
"""

import asyncio
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.serving.crowd import finish_runs, multiply_runs, recruit_everyone
from benchmarks.serving.experimenter import OVERVIEW, Experimenter
from benchmarks.serving.processes import Cost, command_cost
from benchmarks.serving.report import Report
from benchmarks.serving.study_site import STUDY, Site, open_site
from bidaku.app.lab import Lab
from bidaku.app.settings import Settings
from bidaku.app.web import create_app
from tests.support.postgresql import PostgreSQL
from tests.support.server import Server, environment

SMALL, LARGE = 1_000, 10_000
VISITS = 5
MOST_MS = 300
MOST_MEMORY_GROWTH = 1.25
_NOT_PAGES = {"data.share", "paying.payment_export", "uploading.content", "uploading.as_read"}
_NOT_PAGES |= {"grid.marks", "grid.sound", "grid.picture", "design.former_address"}
"""Downloads, and views of an uploaded file, which this study has none of."""
_FORMS = {f"{OVERVIEW}/live": {}, f"{OVERVIEW}/participants/find": {"wanted": "person1"}}


def pages(lab: Lab) -> list[str]:
    """From the routes, so that a new page is timed too."""
    known = {"name": STUDY, "run_id": 1}
    return [
        rule.build({name: known[name] for name in rule.arguments})[1]
        for rule in create_app(lab).url_map.iter_rules()
        if "GET" in rule.methods
        and rule.arguments <= known.keys()
        and rule.endpoint not in _NOT_PAGES
        and not rule.endpoint.startswith(("entry.", "participant.", "media."))
    ]


async def time_pages(site: Site, database: str, report: Report) -> None:
    # With one worker, only a page's first visit finds it cold.
    with Server(site.lab.settings, workers=1) as server:
        client = (await Experimenter.log_in(site, server)).client
        for path in [*pages(site.lab), *_FORMS]:
            waits = []
            for _ in range(1 + VISITS):
                start = time.perf_counter()
                form = _FORMS.get(path)
                await (client.get(path) if form is None else client.submit(path, form.items()))
                waits.append(1000 * (time.perf_counter() - start))
            first, later = waits[0], median(waits[1:])
            label = f"{database} {path.replace(STUDY, '…')}, ms ({first:.0f}, then {later:.0f})"
            report.at_most(label, max(first, later), MOST_MS)
        client.close()


@contextmanager
def restored(site: Site, backup: Path, url: str | None) -> Iterator[tuple[Site, dict[str, Cost]]]:
    """A copy of the site on another database, and what each command costs there."""
    with TemporaryDirectory(prefix="bidaku-restored-") as folder:
        settings = Settings(home=Path(folder, "home"), database_url=url, url=None)
        costs = {
            "restore": command_cost(settings, "restore", backup),
            "backup": command_cost(settings, "backup", Path(folder, "again.zip")),
            "export": command_cost(settings, "export", STUDY, "--out", Path(folder, "export")),
        }
        Path(folder, "again.zip").unlink()
        shutil.rmtree(Path(folder, "export"))
        with Lab.open(settings) as lab:
            yield replace(site, lab=lab), costs


def judge_growth(
    database: str, small: dict[str, Cost], large: dict[str, Cost], report: Report
) -> None:
    for command, after in large.items():
        before, label = small[command], f"{database} {command}"
        print(f"{label}: {before} for {SMALL:,} people; {after} for {LARGE:,}")
        report.at_most(f"{label}, growth in CPU", after.cpu / before.cpu, LARGE / SMALL)
        growth = after.megabytes / before.megabytes
        report.at_most(f"{label}, growth in memory", growth, MOST_MEMORY_GROWTH)


def judge_waits(settings: Settings, database: str, export: Cost, report: Report) -> None:
    command = [sys.executable, "-m", "benchmarks.serving.figures"]
    printed = subprocess.check_output(command, env=environment(settings))
    seconds, megabytes = map(float, printed.split())
    report.at_most(f"{database} export, CPU seconds", export.cpu, 4)
    report.at_most(f"{database} overview figures, CPU seconds", seconds, 2)
    report.at_most(f"{database} overview figures, MB", megabytes, 250)


def measure(site: Site, postgresql: PostgreSQL, report: Report) -> None:
    backups = {size: site.lab.home / f"{size}.zip" for size in (SMALL, LARGE)}
    for size, backup in backups.items():
        multiply_runs(site, size)
        recruit_everyone(site)
        command_cost(site.lab.settings, "backup", backup)
    for database, new_url in {
        "SQLite": lambda: None,
        "PostgreSQL": postgresql.new_database,
    }.items():
        with restored(site, backups[SMALL], new_url()) as (_, small):
            pass
        with restored(site, backups[LARGE], new_url()) as (copy, large):
            judge_growth(database, small, large, report)
            judge_waits(copy.lab.settings, database, large["export"], report)
            asyncio.run(time_pages(copy, database, report))


def main() -> None:
    report = Report()
    with open_site() as site, PostgreSQL(durable=True) as postgresql:
        with site.serve() as server:
            asyncio.run(finish_runs(site, server.port, 28))
        measure(site, postgresql, report)
    report.finish()


if __name__ == "__main__":
    main()
