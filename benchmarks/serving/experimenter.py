"""An experimenter who is logged in to the dashboard."""

import asyncio
import re
from typing import Self

from sqlalchemy import Connection

from benchmarks.serving.client import Client
from benchmarks.serving.processes import forget_peaks, web_megabytes
from benchmarks.serving.study_site import STUDY, Site
from bidaku.app import accounts, jobs, schema
from tests.support.server import Server

OVERVIEW = f"/studies/{STUDY}"
_POLL_SECONDS = 1.5


class Experimenter:
    def __init__(self, site: Site, client: Client) -> None:
        self.site, self.client = site, client
        self.fit_states: list[str] = []
        """At each poll."""

    @classmethod
    async def log_in(cls, site: Site, server: Server) -> Self:
        """Hashing a password takes memory on purpose, so that peak is reported apart."""
        with site.lab.database.write() as connection:
            invitation = f"/invitation/{accounts.invite(connection, is_admin=True)}"
        experimenter = cls(site, Client(server.port))
        await experimenter._open(invitation)
        account = {"name": f"admin{server.port}", "password": "a scratch password"}
        await experimenter.client.submit(invitation, account.items())
        await experimenter._open(OVERVIEW)
        print(f"a web worker peaked at {web_megabytes(server.process.pid):.0f} MB in the login")
        forget_peaks(server.process.pid)
        return experimenter

    async def watch_and_fit(self) -> None:
        """Poll as the overview page does, and start another fit whenever one ends."""
        page = (await self.client.get(f"{OVERVIEW}/models")).body.decode()
        ticked = re.findall(r'name="([^"]+)" value="([^"]+)" checked', page)
        while True:
            await self.client.submit(f"{OVERVIEW}/live")
            with self.site.lab.database.read() as connection:
                self.fit_states.append(self._fit_state(connection))
            if self.fit_states[-1] not in jobs.UNDER_WAY:
                await self.client.submit(f"{OVERVIEW}/fit", ticked)
            await asyncio.sleep(_POLL_SECONDS)

    def _fit_state(self, connection: Connection) -> str:
        fit = jobs.latest(self.site.lab, connection, schema.jobs.c.kind == "fit")
        return fit.state if fit else "none"

    async def _open(self, path: str) -> None:
        page = (await self.client.get(path)).body.decode()
        self.client.headers["X-CSRFToken"] = re.findall(r'"csrf_token" value="([^"]+)"', page)[0]
