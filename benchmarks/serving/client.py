"""A client light enough to share two cores with the server. It can reach only this machine."""

import asyncio
import gzip
import json
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any, TypeVar
from urllib.parse import urlencode, urlsplit

HOST = "127.0.0.1"
T = TypeVar("T")
R = TypeVar("R")


class BadReply(Exception):
    def __init__(self, status: int, request: str) -> None:
        super().__init__(f"{request} was answered with {status}")
        self.status = status


@dataclass(frozen=True)
class Reply:
    status: int
    headers: dict[str, str]
    body: bytes
    path: str

    def json(self) -> Any:
        return json.loads(self.body)


class Client:
    """One browser: a kept-alive connection, and the last cookie that it was given."""

    patience_seconds = 60

    def __init__(self, port: int) -> None:
        self.port = port
        self.headers = {"Host": f"{HOST}:{port}", "User-Agent": "Mozilla/5.0"}
        self.connection: _Connection | None = None

    async def get(self, path: str) -> Reply:
        return await self.follow("GET", path)

    async def send(self, path: str, content: Any, method: str = "POST") -> Reply:
        return await self.follow(method, path, json.dumps(content), "application/json")

    async def submit(self, path: str, form: Iterable[tuple[str, str]] = ()) -> Reply:
        return await self.follow(
            "POST", path, urlencode([*form]), "application/x-www-form-urlencoded"
        )

    async def follow(self, method: str, path: str, body: str | bytes = "", kind: str = "") -> Reply:
        reply = await self.exchange(method, path, body, kind)
        for _ in range(5):
            if "location" not in reply.headers:
                break
            onward = urlsplit(reply.headers["location"])._replace(scheme="", netloc="")
            reply = await self.exchange("GET", onward.geturl(), "", "")
        return reply

    async def download(self, path: str) -> int:
        """Read the whole reply, and return only its length."""
        reply = await self.exchange("GET", path, "", "", keeps_body=False)
        return int(reply.headers["content-length"])

    async def exchange(
        self, method: str, path: str, body: str | bytes, kind: str, *, keeps_body: bool = True
    ) -> Reply:
        body = body if isinstance(body, bytes) else body.encode("ascii")
        head = {**self.headers, "Content-Type": kind or "text/plain", "Content-Length": len(body)}
        lines = "".join(f"{name}: {value}\r\n" for name, value in head.items())
        request = f"{method} {path} HTTP/1.1\r\n{lines}\r\n".encode("ascii") + body
        async with asyncio.timeout(self.patience_seconds):
            if self.connection is None or self.connection.transport.is_closing():
                loop = asyncio.get_running_loop()
                _, self.connection = await loop.create_connection(_Connection, HOST, self.port)
            status, headers, content = await self.connection.ask(request, keeps_body)
        if "set-cookie" in headers:
            self.headers["Cookie"] = headers["set-cookie"].partition(";")[0]
        if headers.get("connection") == "close":
            self.close()
        if status >= 400:
            raise BadReply(status, f"{method} {path}")
        is_packed = keeps_body and headers.get("content-encoding") == "gzip"
        return Reply(status, headers, gzip.decompress(content) if is_packed else content, path)

    def close(self) -> None:
        if self.connection:
            self.connection.transport.close()
            self.connection = None


class _Connection(asyncio.BufferedProtocol):
    """asyncio's own streams would copy every sound several times, on the server's cores."""

    _buffer = memoryview(bytearray(2**20))
    _reply: asyncio.Future[tuple[int, dict[str, str], bytes]] | None = None
    upgraded: asyncio.StreamReader | None = None
    """What arrives once this has become a WebSocket."""

    def connection_made(self, transport: Any) -> None:
        self.transport: asyncio.Transport = transport

    def ask(self, request: bytes, keeps_body: bool) -> Awaitable[tuple[int, dict[str, str], bytes]]:
        self._kept, self._length, self._status, self._keeps_body = bytearray(), 0, 0, keeps_body
        self._reply = asyncio.get_running_loop().create_future()
        self.transport.write(request)
        return self._reply

    def get_buffer(self, sizehint: int) -> memoryview:
        return self._buffer

    def buffer_updated(self, nbytes: int) -> None:
        if self.upgraded:
            self.upgraded.feed_data(self._buffer[:nbytes])
            return
        self._length += nbytes
        if self._keeps_body or not self._status:
            self._kept += self._buffer[:nbytes]
        if not self._status:
            if (end := self._kept.find(b"\r\n\r\n")) < 0:
                return
            status, *fields = self._kept[:end].decode().split("\r\n")
            pairs = (field.partition(": ") for field in fields)
            self._headers = {name.lower(): value for name, _, value in pairs}
            self._status, self._length = int(status.split()[1]), self._length - end - 4
            del self._kept[: end + 4]
            if self._status == HTTPStatus.SWITCHING_PROTOCOLS:
                self.upgraded = asyncio.StreamReader()
                self.upgraded.feed_data(self._kept)
        if self._headers.get("transfer-encoding") == "chunked":
            body = _unchunked(self._kept)
        else:
            is_whole = self._length >= int(self._headers.get("content-length", 0))
            body = bytes(self._kept if self._keeps_body else b"") if is_whole else None
        if body is not None and self._reply and not self._reply.done():
            self._kept = bytearray()
            self._reply.set_result((self._status, self._headers, body))

    def connection_lost(self, error: Exception | None) -> None:
        if self.upgraded:
            self.upgraded.feed_eof()
        if self._reply and not self._reply.done():
            self._reply.set_exception(error or ConnectionResetError("The reply broke off."))


def _unchunked(sent: bytearray) -> bytes | None:
    """Return the body, if all of it is here."""
    chunks, start = [], 0
    while sent.endswith(b"0\r\n\r\n") and (end := sent.find(b"\r\n", start)) >= 0:
        if not (size := int(sent[start:end], 16)):
            return b"".join(chunks)
        chunks.append(sent[end + 2 : end + 2 + size])
        start = end + 4 + size
    return None


async def at_once(limit: int, act: Callable[[T], Awaitable[R]], each: Iterable[T]) -> list[R]:
    turns = asyncio.Semaphore(limit)

    async def in_turn(one: T) -> R:
        async with turns:
            return await act(one)

    return await asyncio.gather(*map(in_turn, each))
