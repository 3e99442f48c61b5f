"""oTree under `prodserver`, saving by its quickest route: a live page's WebSocket."""

import asyncio
import html
import json
import re
import shutil
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from benchmarks.serving.client import HOST, Client, Reply
from benchmarks.serving.contenders.base import Guesser, Outsider

_UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ==",
}
_TEXT, _PONG = 0x81, 0x8A


class OnLivePage(Guesser):
    link: str

    async def connect(self, page: Reply) -> None:
        [address] = re.findall(r'id="otree-live" data-socket-url="([^"]+)"', page.body.decode())
        self.client.headers |= _UPGRADE
        await self.client.get(html.unescape(address))

    def send(self, content: Any) -> None:
        self._send(_TEXT, json.dumps(content).encode())

    async def receive(self) -> Any:
        """The next message, which is under 126 bytes."""
        async with asyncio.timeout(self.client.patience_seconds):
            while True:
                kind, length = await self.client.connection.upgraded.readexactly(2)
                message = await self.client.connection.upgraded.readexactly(length)
                if kind == _TEXT:
                    return json.loads(message)["live_method_payload"]
                self._send(_PONG, message)

    def _send(self, kind: int, message: bytes) -> None:
        """RFC 6455, with a mask of zeros."""
        size = len(message)
        length = bytes([0x80 | size]) if size < 126 else b"\xfe" + size.to_bytes(2)
        self.client.connection.transport.write(bytes([kind]) + length + bytes(4) + message)


class OtreeVisitor(OnLivePage):
    async def arrive(self) -> None:
        consent = await self.client.get(self.link)
        await self.connect(await self.client.submit(consent.path))

    async def answer(self) -> None:
        self.send(self.next_answer())
        if (receipt := await self.receive()) != self.trial:
            raise RuntimeError(f"oTree did not store an answer: {receipt!r}")


class OtreePartner(OnLivePage):
    async def join(self) -> bool:
        await self.connect(await self.client.get(self.link))
        self.send({"present": True})
        return (await self.receive())["directs"]

    async def direct(self, message: str) -> None:
        await self._move(message)

    async def hear(self) -> str:
        return (await self.receive())["message"]

    async def match(self) -> None:
        await self._move(self.rng.randint(1, 6))

    async def _move(self, response: str | int) -> None:
        self.send(self.next_answer() | {"response": response})
        if "score" not in (outcome := await self.receive()):
            raise RuntimeError(f"oTree sent no outcome: {outcome!r}")


class Otree(Outsider):
    name = "oTree"
    count_stored = "SELECT count(*) FROM segment_answer"

    def launch(self) -> None:
        shutil.copytree(Path(__file__).with_name("otree_project"), self.folder, dirs_exist_ok=True)
        (self.folder / "_static").mkdir()
        self.run(["otree", "prodserver", f"{HOST}:{self.port}"], {"OTREE_PRODUCTION": "1"})

    async def prepare(self, people: int) -> None:
        self.link = await self._new_session("segment", people)

    async def prepare_pairs(self, pairs: int) -> None:
        self.game_link = await self._new_session("game", 2 * pairs)

    def visitor(self, number: int) -> OtreeVisitor:
        visitor = OtreeVisitor(self.port, number)
        visitor.link = self.link
        return visitor

    def partner(self, number: int) -> OtreePartner:
        partner = OtreePartner(self.port, number)
        partner.link = self.game_link
        return partner

    def moves_stored(self) -> int:
        return self._query("SELECT count(*) FROM game_move")

    async def _new_session(self, app: str, people: int) -> str:
        client = Client(self.port)
        wanted = {"session_config_name": app, "num_participants": people}
        session = (await client.send("/api/sessions", wanted)).json()
        client.close()
        return urlsplit(session["session_wide_url"]).path
