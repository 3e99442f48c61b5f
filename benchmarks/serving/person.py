"""A participant who makes the requests that a browser makes, and remembers every receipt."""

import json
import re
from collections import deque
from collections.abc import Sequence
from random import Random
from typing import Any

from sqlalchemy import select

from benchmarks.serving.client import Client
from benchmarks.serving.study_site import Site
from bidaku.app.storage.schema import responses, runs

SENTENCES = 60
_CONSENT_TRIAL = 1


def answer_to(trial: int, response: Any, rng: Random) -> dict[str, Any]:
    """With every field that the browser sends."""
    return {
        "trial": trial,
        "response": response,
        "rt_ms": round(rng.uniform(300, 9000), 3),
        "replays": 0,
        "reloaded": False,
        "focus_lost": 0,
        "pasted": False,
        "output_latency_ms": 20.0,
        "stalls": 0,
        "signs": [],
    }


def guess_cuts(syllables: int, rng: Random) -> list[int]:
    return [gap for gap in range(1, syllables) if rng.random() < 0.3]


class Person:
    def __init__(self, site: Site, client: Client, seed: int) -> None:
        self.site, self.client, self.rng = site, client, Random(seed)
        self.trials: deque[dict[str, Any]] = deque()
        self.acknowledged: dict[int, tuple[str, float | None]] = {}
        """For each trial, the response and reaction time that must now be in the database."""

    async def take_study(self) -> None:
        await self.arrive()
        while self.trials:
            await self.answer()
        self.client.close()

    async def arrive(self) -> None:
        await self.agree((await self.client.get(self.site.link)).body.decode())

    async def agree(self, page: str) -> None:
        [ticket] = re.findall(r'"ticket":"(.+?)"', page)
        [version] = re.findall(r'name="version" value="(.+?)"', page)
        consent = {"ticket": ticket, "version": version, "load": self.rng.randrange(10**9)}
        begun = (await self.client.send(self.site.link, consent)).json()
        self.run = f"/run/{begun['token']}"
        self.acknowledged[_CONSENT_TRIAL] = "agreed", None
        self.trials += begun["screen"]["trials"]

    async def reach_sentences(self) -> None:
        while self.trials[0]["task"] != "boundaries":
            await self.answer()

    async def answer(self) -> None:
        trial = self.trials.popleft()
        response, stored = self._respond(trial)
        answer = answer_to(trial["number"], response, self.rng)
        receipt = (await self.client.send(f"{self.run}/answers", answer)).json()
        self.acknowledged[receipt["stored"]] = stored, answer["rt_ms"]
        if not self.trials:
            self.trials += (await self.client.get(f"{self.run}/screen")).json()["trials"]

    def _respond(self, trial: dict[str, Any]) -> tuple[Any, str]:
        """What is sent, and how it should be stored, worked out without the server's code."""
        display = trial["display"]
        match trial["task"]:
            case "sound-check":
                word = self.site.heard[trial["audio"][0][0]]
                return word, word
            case "boundaries":
                cuts = guess_cuts(len(display["syllables"]), self.rng)
                numbered = enumerate(display["syllables"], 1)
                return cuts, "".join(s + (" " if n in cuts else ".") for n, s in numbered)[:-1]
            case "form":
                typed = f'ǃXóõ, "{self.rng.random()}"'
                form = {q["name"]: typed if q["required"] else "" for q in display["questions"]}
                return form, json.dumps(form, ensure_ascii=False)
        return None, ""


def wrongly_stored(site: Site, people: Sequence[Person]) -> int:
    """How many of their answers are missing, changed, doubled, or stored but never given."""
    query = select(*responses.c["trial", "response", "rt_ms"]).join(runs)
    wrong = 0
    with site.lab.database.read() as connection:
        for person in people:
            token = person.run.rpartition("/")[2]
            rows = connection.execute(query.where(runs.c.token == token)).all()
            stored = {row.trial: (row.response, row.rt_ms) for row in rows}
            differing = {trial for trial, _ in stored.items() ^ person.acknowledged.items()}
            wrong += len(differing) + len(rows) - len(stored)
    return wrong
