"""People finish a study while its server is killed again and again, and replies go missing.

Run from the repository's root: python -m benchmarks.serving.faults
"""

import argparse
import asyncio
from collections import Counter
from random import Random

from sqlalchemy import select

from benchmarks.serving.client import BadReply, Client, Reply
from benchmarks.serving.person import SENTENCES, Person, wrongly_stored
from benchmarks.serving.report import Report
from benchmarks.serving.study_site import DATABASES, Site, open_site, scratch_database
from bidaku.app.participants.runs import RUNS
from bidaku.app.storage.schema import pools, runs
from tests.support.server import Server

PEOPLE = 200
KILLS = 20
DROPPED_SHARE = 0.05
LONGEST_SECONDS = 600


class UnluckyClient(Client):
    """Loses some replies after the server has sent them, and retries as a browser does."""

    def __init__(self, port: int, rng: Random, mishaps: Counter[str]) -> None:
        super().__init__(port)
        self.rng, self.mishaps = rng, mishaps

    async def exchange(self, method: str, path: str, body: str | bytes, kind: str) -> Reply:
        while True:
            try:
                reply = await super().exchange(method, path, body, kind)
            except BadReply as error:
                if error.status != 503:
                    raise
                self.mishaps["told to retry"] += 1
            except ConnectionRefusedError:
                pass
            except OSError:
                self.mishaps["requests cut off"] += 1
            else:
                if self.rng.random() >= DROPPED_SHARE:
                    return reply
                self.mishaps["replies dropped"] += 1
            self.close()
            await asyncio.sleep(self.rng.uniform(0.02, 0.2))


async def endure(server: Server, people: list[Person], rng: Random) -> None:
    """Kills are spread by answers, not by the clock, and each falls on a group of arrivals."""
    group = len(people) // KILLS
    async with asyncio.timeout(LONGEST_SECONDS), asyncio.TaskGroup() as visits:
        for kill in range(KILLS):
            for person in people[kill * group : (kill + 1) * group]:
                visits.create_task(person.take_study())
            await asyncio.sleep(rng.uniform(0.01, 0.1))
            server.kill()
            await asyncio.to_thread(server.start)
            goal = (kill + 1) * group * SENTENCES * 2 // 3
            while sum(len(person.acknowledged) for person in people) < goal:
                await asyncio.sleep(0.01)


def audit(site: Site, people: list[Person], report: Report) -> None:
    with site.lab.database.read() as connection:
        # Arrivals take turns, so ids are in the order of assignment.
        assigned = connection.execute(RUNS.order_by(runs.c.id)).all()
        places = connection.execute(select(pools).filter_by(kind="person")).all()
    filled = {pool.cell: {} for pool in places}
    for pool in places:
        filled[pool.cell][pool.variant] = 0
    unbalanced = 0
    for run in assigned:
        cell, emptiest = filled[run.cell], min(sum(each.values()) for each in filled.values())
        unbalanced += sum(cell.values()) > emptiest or cell[run.variant] > min(cell.values())
        cell[run.variant] += 1
    complete = sum(run.status == "complete" for run in assigned)
    miscounted = sum(pool.filled != filled[pool.cell][pool.variant] for pool in places)
    report.at_most("answers lost, changed or doubled", wrongly_stored(site, people), 0)
    report.at_most("runs", len(assigned), PEOPLE)
    report.at_least("complete runs", complete, PEOPLE)
    report.at_most("assignments not to a least-filled cell and variant", unbalanced, 0)
    report.at_most("variants whose count of places is wrong", miscounted, 0)


def try_database(name: str, seed: int, report: Report) -> None:
    rng, mishaps = Random(seed), Counter[str]()
    with scratch_database(name) as url, open_site(url) as site:
        with site.serve() as server:
            people = [
                Person(site, UnluckyClient(server.port, rng, mishaps), rng.getrandbits(32))
                for _ in range(PEOPLE)
            ]
            asyncio.run(endure(server, people, rng))
        mishaps["answers acknowledged"] = sum(len(person.acknowledged) for person in people)
        print(f"\n{name}: {KILLS} kills", *(f"{n} {what}" for what, n in mishaps.items()), sep=", ")
        audit(site, people, report)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=DATABASES, help="by default, both")
    parser.add_argument("--seed", type=int, default=0)
    arguments, report = parser.parse_args(), Report()
    for name in [arguments.database] if arguments.database else DATABASES:
        try_database(name, arguments.seed, report)
    report.finish()


if __name__ == "__main__":
    main()
