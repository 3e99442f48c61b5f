"""5,000 people answer every 5 s, while the dashboard is open and models are being fitted.

Each fetches all that a browser does: the page, its code, and the sounds, well ahead of need.

Run from the repository's root: python -m benchmarks.serving.load
"""

import argparse
import asyncio
import gc
import resource
import time
from dataclasses import dataclass, field
from statistics import median

from benchmarks.serving.browser import Browser
from benchmarks.serving.client import Client
from benchmarks.serving.crowd import finish_runs, multiply_runs
from benchmarks.serving.experimenter import Experimenter
from benchmarks.serving.person import wrongly_stored
from benchmarks.serving.processes import Others, cpu_seconds, usages, web_megabytes
from benchmarks.serving.report import Report, p99_ms
from benchmarks.serving.study_site import Site, open_site
from tests.support.server import Server

PEOPLE = 5000
FINISHED_BEFORE = 224
THINK_SECONDS = 5
ARRIVALS_PER_MINUTE = 1200
"""As many as a server admits by default."""
TOGETHER_SECONDS = 60


@dataclass
class Waits:
    """In seconds from when each was due, so that a stall cannot hide by delaying requests."""

    start: float = field(default_factory=time.monotonic)
    arrivals: list[float] = field(default_factory=list)
    answers: list[float] = field(default_factory=list)


async def take_part(person: Browser, waits: Waits, arriving_seconds: float) -> None:
    due = waits.start + person.rng.uniform(0, arriving_seconds)
    await asyncio.sleep(due - time.monotonic())
    await person.arrive()
    waits.arrivals.append(time.monotonic() - due)
    await person.report_device()
    end = waits.start + arriving_seconds + TOGETHER_SECONDS
    while (due := due + THINK_SECONDS) < end and person.trials:
        await person.load_ahead()
        await asyncio.sleep(due - time.monotonic())
        await person.answer()
        waits.answers.append(time.monotonic() - due)
    person.client.close()


async def measure(site: Site, server: Server, report: Report, asked: argparse.Namespace) -> None:
    await finish_runs(site, server.port, 28)
    multiply_runs(site, FINISHED_BEFORE)
    experimenter = await Experimenter.log_in(site, server)
    colleague = await Experimenter.log_in(site, server) if asked.pilot else None
    people = [Browser(site, Client(server.port), seed) for seed in range(asked.people)]
    leader, waits = server.process.pid, Waits()
    web_cpu, others = cpu_seconds(leader, background=False), Others(leader)
    # A full collection would stop every one of these people at once, as no real crowd is stopped.
    gc.disable()
    own_cpu = time.process_time()
    async with asyncio.timeout(600), asyncio.TaskGroup() as tasks:
        meanwhile = [tasks.create_task(experimenter.watch_and_fit())]
        meanwhile += [tasks.create_task(colleague.pilot_and_launch())] if colleague else []
        arriving = 60 * asked.people / asked.per_minute
        await asyncio.gather(*(take_part(person, waits, arriving) for person in people))
        for task in meanwhile:
            task.cancel()
    seconds = time.monotonic() - waits.start
    cores = (cpu_seconds(leader, background=False) - web_cpu) / seconds
    own_cores = (time.process_time() - own_cpu) / seconds
    for each in filter(None, (experimenter, colleague)):
        each.client.close()
    states = experimenter.fit_states
    print(f"{len(waits.answers)} answers, median {1000 * median(waits.answers):.1f} ms")
    print(f"{len(waits.arrivals)} arrivals, p99 {p99_ms(waits.arrivals):.0f} ms")
    print(f"{sum(each.downloaded_bytes for each in people) / 1e9:.1f} GB of code and sounds")
    print(f"the web workers used {cores:.2f} of a core, and these people {own_cores:.2f}")
    print(f"other programs used {others.cores():.2f}")
    for each in filter(lambda each: each.is_background, usages(leader)):
        name = each.command.partition("\0-m\0")[2].partition("\0")[0] or "a helper"
        print(f"{name} has used {each.cpu_seconds:.0f} s of CPU, at niceness {each.niceness}")
    report.at_most("p99 of an answer, ms", p99_ms(waits.answers), 250)
    report.at_most("answers lost, changed or doubled", wrongly_stored(site, people), 0)
    report.at_least("share of polls with a fit running", states.count("running") / len(states), 0.8)
    report.at_most("fits that failed", states.count("failed"), 0)
    report.at_most("largest web worker, MB", web_megabytes(leader), 120)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--per-minute", type=int, default=ARRIVALS_PER_MINUTE, help="arrivals")
    parser.add_argument("--pilot", action="store_true", help="also pilot and launch meanwhile")
    parser.add_argument("--people", type=int, default=PEOPLE)
    arguments, report = parser.parse_args(), Report()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    with open_site() as site, site.serve() as server:
        # Only now, so that the server has the limit that a user's would have.
        resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
        asyncio.run(measure(site, server, report, arguments))
    report.finish()


if __name__ == "__main__":
    main()
